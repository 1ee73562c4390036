//! The filled cells of one sheet of a workbook. They are kept sparse, since one stray cell can
//! make the rectangle around them take gigabytes.

use std::io::Cursor;

use calamine::{CellType, Data, Range, Reader, Sheets};

pub(super) type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;

/// A row and a column, from 0.
pub(super) type Place = (u32, u32);

/// The cells that hold something, row by row.
pub(super) fn values(
    workbook: &mut Workbook,
    sheet: &str,
) -> Result<Vec<(Place, Data)>, calamine::Error> {
    let mut cells = Vec::new();
    if let Sheets::Xlsx(workbook) = workbook {
        let mut reader = workbook.worksheet_cells_reader(sheet)?;
        while let Some(cell) = reader.next_cell()? {
            let value = Data::from(cell.get_value().clone());
            cells.extend((value != Data::Empty).then(|| (cell.get_position(), value)));
        }
        cells.sort_by_key(|cell| cell.0);
        cells.dedup_by_key(|cell| cell.0);
    } else {
        let range = workbook.worksheet_range(sheet)?;
        cells.extend(used(&range).map(|(place, value)| (place, value.clone())));
    }
    Ok(cells)
}

/// The places of the formulas.
pub(super) fn formulas(
    workbook: &mut Workbook,
    sheet: &str,
) -> Result<Vec<Place>, calamine::Error> {
    let Sheets::Xlsx(workbook) = workbook else {
        return Ok(used(&workbook.worksheet_formula(sheet)?).map(|cell| cell.0).collect());
    };
    let (mut reader, mut places) = (workbook.worksheet_cells_reader(sheet)?, Vec::new());
    while let Some(cell) = reader.next_formula()? {
        places.extend((!cell.get_value().is_empty()).then(|| cell.get_position()));
    }
    Ok(places)
}

fn used<T: CellType>(range: &Range<T>) -> impl Iterator<Item = (Place, &T)> {
    let (top, left) = range.start().unwrap_or_default();
    range.used_cells().map(move |(row, column, x)| ((top + row as u32, left + column as u32), x))
}
