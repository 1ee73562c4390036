//! Tables with a header, as spreadsheets and statistical programs save them.

mod builder;
pub(crate) mod cell;
mod column;
#[cfg(any(feature = "parquet", feature = "xlsx"))]
mod contain;
mod delimited;
mod header;
mod lines;
mod notation;
#[cfg(feature = "parquet")]
mod parquet;
#[cfg(feature = "parquet")]
mod parquet_pages;
mod plain;
mod separator;
#[cfg(feature = "xlsx")]
mod sheet;
mod short_number;
#[cfg(feature = "xlsx")]
mod workbook;

use std::path::Path;

pub use column::Column;
#[cfg(any(feature = "parquet", feature = "xlsx"))]
use contain::contained;
pub use delimited::parse_delimited;
pub(crate) use lines::Lines;
pub(crate) use notation::settle_notation;

use crate::{Error, format_extension, read_text};

/// Named columns of equal length.
#[derive(Clone, Debug, Default)]
pub struct Table {
    /// The columns, left to right. Names may repeat, and an unnamed column has an empty name.
    pub columns: Vec<Column>,
    /// The file's line or spreadsheet row of each row, from 1.
    pub rows: Vec<u32>,
    /// What was left out or filled in, in words.
    pub warnings: Vec<String>,
}

impl Table {
    /// The first column with exactly this name.
    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }
}

/// What is kept of a column of numbers in a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    /// The cells as written, since `01` may be a name.
    Text,
    /// Perhaps only the values, which is quicker.
    Numbers,
}

/// Reads a table in the format that its extension names, with its cells as written.
///
/// Titles above the header and blank lines are skipped. A row of empty cells (`,,`) is kept.
pub fn read_table(path: impl AsRef<Path>) -> Result<Table, Error> {
    read(path.as_ref(), Keep::Text).map_err(|error| error.in_file(path))
}

fn read(path: &Path, keep: Keep) -> Result<Table, Error> {
    read_binary(path).unwrap_or_else(|| parse_delimited(&read_text(path)?, keep))
}

/// Reads a table of numbers in parts where its format has them, so that it need not fit in memory.
pub(crate) fn for_each_part(
    path: &Path,
    mut visit: impl FnMut(Table) -> Result<(), Error>,
) -> Result<(), Error> {
    #[cfg(feature = "parquet")]
    if matches!(format_extension(path).as_str(), "parquet" | "pq") {
        let file = contained(|| parquet::Reader::open(path))?;
        let part = |group| contained(|| file.read(group..group + 1));
        return (0..file.groups()).try_for_each(|group| visit(part(group)?));
    }
    visit(read(path, Keep::Numbers)?)
}

/// Reads a table if its extension names a format that is not text.
pub(crate) fn read_binary(path: &Path) -> Option<Result<Table, Error>> {
    Some(match format_extension(path).as_str() {
        #[cfg(feature = "xlsx")]
        "xlsx" | "xlsm" | "xlsb" | "xls" | "ods" => {
            crate::read_bytes(path).and_then(|bytes| contained(|| workbook::parse(&bytes)))
        }
        #[cfg(not(feature = "xlsx"))]
        "xlsx" | "xlsm" | "xlsb" | "xls" | "ods" => Err(Error::not_built_in("xlsx")),
        #[cfg(feature = "parquet")]
        "parquet" | "pq" => {
            contained(|| parquet::Reader::open(path).and_then(|file| file.read(0..file.groups())))
        }
        #[cfg(not(feature = "parquet"))]
        "parquet" | "pq" => Err(Error::not_built_in("parquet")),
        _ => return None,
    })
}
