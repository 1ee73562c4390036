//! Gathers the rows below a header into columns.

use std::collections::{BTreeMap, BTreeSet};

use super::cell::Notation;
use super::header::Row;
use super::plain::push_row;
use super::{Column, Lines, Table, cell};
use crate::{Error, MAX_ELEMENTS};

/// The columns that keep their values and not their text, with the notation of each.
pub(super) type Numeric = BTreeMap<usize, Notation>;

/// A table being filled row by row.
pub(super) struct Builder {
    table: Table,
    /// Rows that end before the last named column, and the line of the first.
    short_rows: (usize, u32),
    /// The columns that were to hold numbers, and met another kind of cell.
    pub spoilt: BTreeSet<usize>,
}

impl Builder {
    pub fn new(header: &Row, numeric: &Numeric) -> Result<Self, Error> {
        if header.numbers() > 0
            && header.cells.iter().all(|c| cell::is_missing(c) || cell::is_number(c))
        {
            return Err(Error::new(
                "the table starts with numbers, not with the names of its columns",
            )
            .at_line(header.line as usize)
            .with_help("add a first row that names each column"));
        }
        let empty = |(position, name)| match numeric.get(&position) {
            Some(&notation) => {
                let mut column = Column::from_numbers(name, Vec::new());
                column.notation = notation;
                column
            }
            None => Column::from_text(name, [""; 0]),
        };
        let mut columns: Vec<_> = header.cells.iter().enumerate().map(empty).collect();
        if header.is_comment() {
            // NumPy writes its header as a comment.
            columns[0].name = columns[0].name.trim_start_matches(['#', ' ']).to_owned();
        }
        let table = Table { columns, ..Table::default() };
        Ok(Self { table, short_rows: (0, 0), spoilt: BTreeSet::new() })
    }

    #[inline]
    fn start_row(&mut self, line: u32) -> Result<(), Error> {
        self.table.rows.push(line);
        if self.table.rows.len() * self.table.columns.len() > MAX_ELEMENTS {
            return Err(Error::too_many_elements().at_line(line as usize));
        }
        Ok(())
    }

    /// Adds the rows that come next, for as long as they are plain.
    pub fn push_plain(&mut self, lines: &mut Lines) -> Result<(), Error> {
        while let Some(line) =
            lines.take_line(|text, delimiter| push_row(text, delimiter, &mut self.table.columns))
        {
            self.start_row(line)?;
        }
        self.table.columns.iter_mut().for_each(|column| column.truncate(self.table.rows.len()));
        Ok(())
    }

    pub fn push<'a>(
        &mut self,
        line: u32,
        mut cells: impl Iterator<Item = &'a str>,
    ) -> Result<(), Error> {
        self.start_row(line)?;
        let columns = &mut self.table.columns;
        let mut is_short = false;
        for (position, column) in columns.iter_mut().enumerate() {
            let cell = cells.next();
            is_short |= cell.is_none() && !column.name.is_empty();
            if column.push(cell.unwrap_or("")).is_none() {
                self.spoilt.insert(position);
            }
        }
        if let Some(extra) = cells.find(|cell| !cell.is_empty()) {
            let (extra, width) = (cell::excerpt(extra), columns.len());
            return Err(Error::new(format!(
                "the cell {extra} lies beyond the header's {width} columns"
            ))
            .at_line(line as usize)
            .with_help("put quotes around any cell that holds the separator, or name the column"));
        }
        if is_short {
            let (count, first) = self.short_rows;
            self.short_rows = (count + 1, if count == 0 { line } else { first });
        }
        Ok(())
    }

    /// Whether any cell so far holds a comma.
    pub fn has_commas(&self) -> bool {
        self.table.columns.iter().any(Column::has_commas)
    }

    pub fn finish(mut self) -> Table {
        let (count, first) = self.short_rows;
        if count > 0 {
            let others =
                if count > 1 { format!(", like {} more,", count - 1) } else { String::new() };
            self.table.warnings.push(format!(
                "row {first}{others} has fewer cells than the header; its last ones count as empty"
            ));
        }
        let is_used = |column: &Column| {
            !column.name.is_empty() || (0..column.len()).any(|row| !column.is_blank(row))
        };
        self.table.columns.retain(is_used);
        self.table
    }
}
