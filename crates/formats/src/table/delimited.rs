//! CSV and its relatives.

use std::collections::BTreeSet;

use super::builder::{Builder, Numeric};
use super::cell::Notation;
use super::header::{Row, find_header};
use super::lines::{Lines, blanks_to_tabs};
use super::separator::{declared_delimiter, is_split_by_blanks, likeliest_delimiter};
use super::{Keep, Table, cell, settle_notation};
use crate::Error;
use crate::file::with_plain_newlines;

/// Stands for the separator of a file with one column.
const NO_DELIMITER: u8 = 0x1f;

/// Reads a table whose cells are separated by commas, semicolons, tabs, bars or spaces.
pub fn parse_delimited(text: &str, keep: Keep) -> Result<Table, Error> {
    let text = &*with_plain_newlines(text.trim_start_matches('\u{feff}'));
    let source = if let Some(delimiter) = declared_delimiter(text) {
        let text = &text[text.find('\n').unwrap_or(text.len())..];
        Source { text, delimiter, needs_full_rows: false }
    } else if let Some(delimiter) = likeliest_delimiter(text) {
        Source { text, delimiter, needs_full_rows: false }
    } else if is_split_by_blanks(text) {
        Source { text: &blanks_to_tabs(text), delimiter: b'\t', needs_full_rows: true }
    } else {
        Source { text, delimiter: NO_DELIMITER, needs_full_rows: false }
    };
    source.read(keep)
}

/// A text whose separator is known.
struct Source<'a> {
    text: &'a str,
    delimiter: u8,
    /// Where blanks separate the cells, a short row does not show which of them is absent.
    needs_full_rows: bool,
}

impl Source<'_> {
    fn lines(&self) -> Lines<'_> {
        Lines::new(self.text, self.delimiter)
    }

    fn read(&self, keep: Keep) -> Result<Table, Error> {
        let mut sample = self.lines().sample();
        if sample.is_empty() {
            self.lines().advance()?;
        }
        let position = find_header(&sample)?;
        let (header, body) =
            sample[position..].split_first_mut().expect("the header is in the sample");
        if has_row_names(header, body, self.needs_full_rows) {
            header.cells.insert(0, String::new());
        }
        let mut has_commas = data_rows(body).flat_map(|row| &row.cells).any(|x| x.contains(','));
        let mut numeric = match keep {
            Keep::Text => Numeric::new(),
            Keep::Numbers => plainly_numeric(header, body, has_commas),
        };
        let mut builder = self.fill(header, &numeric)?;
        loop {
            // Where the first rows misled, the text of those columns is needed after all.
            let before = numeric.clone();
            numeric.retain(|column, _| !builder.spoilt.contains(column));
            if !has_commas && builder.has_commas() {
                has_commas = true;
                let among_commas = plainly_numeric(header, body, has_commas).into_iter();
                numeric = among_commas.filter(|(column, _)| numeric.contains_key(column)).collect();
            }
            if numeric == before {
                break;
            }
            drop(builder);
            builder = self.fill(header, &numeric)?;
        }
        let mut table = builder.finish();
        settle_notation(&mut table.columns, self.delimiter == b';');
        Ok(table)
    }

    fn fill(&self, header: &Row, numeric: &Numeric) -> Result<Builder, Error> {
        let (mut lines, mut builder) = (self.lines(), Builder::new(header, numeric)?);
        while lines.line < header.line && lines.advance()? {}
        let width = header.cells.len();
        loop {
            if !numeric.is_empty() {
                builder.push_plain(&mut lines)?;
            }
            if !lines.advance()? {
                return Ok(builder);
            }
            let is_comment = || lines.cells().next().is_some_and(|first| first.starts_with('#'));
            if lines.width() != width && is_comment() {
                continue;
            }
            if self.needs_full_rows && lines.width() < width {
                let found = lines.width();
                return Err(Error::new(format!(
                    "this row has {found} of the header's {width} cells"
                ))
                .at_line(lines.line as usize)
                .with_help("write NA for a missing value"));
            }
            builder.push(lines.line, lines.cells())?;
        }
    }
}

fn data_rows(body: &[Row]) -> impl Iterator<Item = &Row> {
    body.iter().filter(|row| !row.is_comment())
}

/// The columns that start with nothing but plain numbers. In a table whose cells hold commas, a
/// column must also show what its own marks mean, or have none.
fn plainly_numeric(header: &Row, body: &[Row], has_commas: bool) -> Numeric {
    let notation = |column: usize| {
        let cells = || data_rows(body).filter_map(|row| row.cells.get(column));
        let shown = || cells().find_map(|x| cell::notation_shown(x)).unwrap_or(Notation::Unsettled);
        let notation = if has_commas { shown() } else { Notation::Point };
        let is_plain =
            |x: &String| cell::is_missing(x) || cell::plain_number(x, notation).is_some();
        cells().all(is_plain).then_some((column, notation))
    };
    (0..header.cells.len()).filter_map(notation).collect()
}

/// R's `write.table` starts each row with its name, and gives that column no header cell.
fn has_row_names(header: &Row, body: &[Row], is_split_by_blanks: bool) -> bool {
    let names: BTreeSet<_> = body.iter().map(|row| &row.cells[0]).collect();
    let is_named = |(index, row): (usize, &Row)| {
        let is_counted = row.cells[0].parse() == Ok(index + 1);
        row.cells.len() == header.cells.len() + 1
            && ((row.starts_quoted && header.starts_quoted) || (is_split_by_blanks && is_counted))
    };
    let ends_in_values =
        body.iter().any(|row| row.cells.last().is_some_and(|cell| !cell.is_empty()));
    ends_in_values && names.len() == body.len() && body.iter().enumerate().all(is_named)
}
