//! Excel and OpenDocument workbooks.

use std::collections::BTreeSet;
use std::io::{self, Cursor, Read};
use std::ops::RangeInclusive;

use calamine::{Data, Reader, SheetType, SheetVisible, open_workbook_auto_from_rs};

use super::builder::{Builder, Numeric};
use super::header::{Row, SAMPLE_ROWS, find_header};
use super::sheet::{self, Place, Workbook};
use super::{Table, cell, settle_notation};
use crate::file::check_size;
use crate::{Error, MAX_FILE_BYTES};

/// The most that Excel allows.
const MAX_ROWS: u32 = 1 << 20;

/// Reads the first visible sheet that holds numbers, or else the first that holds anything.
pub(super) fn parse(bytes: &[u8]) -> Result<Table, Error> {
    if bytes.is_empty() {
        return Err(Error::new("the file is empty"));
    }
    check_unpacked_size(bytes)?;
    let mut workbook = open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(unreadable)?;
    let sheets = workbook.sheets_metadata().iter();
    let names: Vec<_> = sheets
        .filter(|sheet| sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet)
        .map(|sheet| sheet.name.clone())
        .collect();
    let mut chosen = None;
    for name in &names {
        let cells = sheet::values(&mut workbook, name).map_err(unreadable)?;
        let has_numbers = cells.iter().any(|(_, value)| cell::is_number(&text(value)));
        if has_numbers || (chosen.is_none() && !cells.is_empty()) {
            chosen = Some((name, cells));
        }
        if has_numbers {
            break;
        }
    }
    let (name, cells) = chosen.ok_or_else(|| Error::new("the workbook is empty"))?;
    let grid = Grid::of(&cells)?;
    check_formulas(&mut workbook, name, &grid)?;
    let mut table = read_sheet(&grid)?;
    if names.len() > 1 {
        table.warnings.push(format!(
            "of {} sheets, only {} is read",
            names.len(),
            cell::excerpt(name)
        ));
    }
    Ok(table)
}

fn unreadable(error: impl std::fmt::Display) -> Error {
    Error::new(format!("cannot read the workbook: {error}"))
        .with_help("save it again from the spreadsheet, without a password")
}

/// Unpacks the archive into nothing, since the sizes that it declares may be false.
fn check_unpacked_size(bytes: &[u8]) -> Result<(), Error> {
    let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(bytes)) else { return Ok(()) };
    check_size(archive.decompressed_size().map_or(0, |size| size.min(u64::MAX.into()) as u64))?;
    let mut total = 0;
    for index in 0..archive.len() {
        let mut part =
            archive.by_index(index).map_err(unreadable)?.take(MAX_FILE_BYTES + 1 - total);
        total += io::copy(&mut part, &mut io::sink()).map_err(unreadable)?;
        check_size(total)?;
    }
    Ok(())
}

/// The rectangle around a sheet's cells, less its empty columns.
struct Grid<'a> {
    cells: &'a [(Place, Data)],
    rows: RangeInclusive<u32>,
    columns: Vec<u32>,
}

impl<'a> Grid<'a> {
    /// There must be at least one cell.
    fn of(cells: &'a [(Place, Data)]) -> Result<Self, Error> {
        let (((top, _), _), ((bottom, _), _)) = (&cells[0], &cells[cells.len() - 1]);
        if *bottom >= MAX_ROWS {
            return Err(unreadable(format!("a cell lies below the last row, {MAX_ROWS}")));
        }
        let mut columns = BTreeSet::new();
        columns.extend(cells.iter().map(|((_, column), _)| column));
        Ok(Self { cells, rows: *top..=*bottom, columns: columns.into_iter().collect() })
    }

    fn is_gap(&self, place @ (row, column): Place) -> bool {
        self.rows.contains(&row)
            && self.columns.binary_search(&column).is_ok()
            && self.cells.binary_search_by_key(&place, |cell| cell.0).is_err()
    }

    /// The rows that hold anything.
    fn filled_rows(&self) -> impl Iterator<Item = Row> {
        self.cells.chunk_by(|((a, _), _), ((b, _), _)| a == b).map(|filled| {
            let mut cells = vec![String::new(); self.columns.len()];
            for ((_, column), value) in filled {
                cells[self.columns.partition_point(|other| other < column)] = text(value);
            }
            Row { line: filled[0].0.0 + 1, cells, starts_quoted: false }
        })
    }
}

/// Scripts write formulas without their results, which would pass for missing values.
fn check_formulas(workbook: &mut Workbook, sheet: &str, grid: &Grid) -> Result<(), Error> {
    if grid.cells.len() == grid.rows.clone().count() * grid.columns.len() {
        return Ok(());
    }
    let formulas = sheet::formulas(workbook, sheet).unwrap_or_default();
    match formulas.into_iter().find(|&place| grid.is_gap(place)) {
        None => Ok(()),
        Some((row, _)) => Err(Error::new("a formula in this row has no saved result")
            .at_line(row as usize + 1)
            .with_help("open the workbook in a spreadsheet and save it again")),
    }
}

fn read_sheet(grid: &Grid) -> Result<Table, Error> {
    let sample = grid.filled_rows().filter(|row| row.filled() > 0).take(SAMPLE_ROWS);
    let sample: Vec<_> = sample.collect();
    let header = &sample[find_header(&sample)?];
    let (mut builder, mut last) = (Builder::new(header, &Numeric::new())?, header.line);
    for row in grid.filled_rows().filter(|row| row.line > header.line) {
        for empty in last + 1..row.line {
            builder.push(empty, grid.columns.iter().map(|_| ""))?;
        }
        builder.push(row.line, row.cells.iter().map(String::as_str))?;
        last = row.line;
    }
    let mut table = builder.finish();
    settle_notation(&mut table.columns, false);
    Ok(table)
}

/// A cell as a CSV file would hold it.
fn text(value: &Data) -> String {
    match value {
        Data::Float(number) => {
            // A fourth decimal shows that the point does not mark thousands.
            let text = number.to_string();
            if text.split_once('.').is_some_and(|(_, decimals)| decimals.len() == 3) {
                text + "0"
            } else {
                text
            }
        }
        Data::Bool(truth) => if *truth { "TRUE" } else { "FALSE" }.to_owned(),
        Data::DateTime(time) if time.is_datetime() && time.as_f64() >= 1.0 => {
            match time.to_ymd_hms_milli() {
                (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
                (year, month, day, hour, minute, second, _) => {
                    format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
                }
            }
        }
        other => other.to_string().trim().to_owned(),
    }
}
