//! The rows of a table that hold no data.

use crate::table::cell::{self, excerpt};
use crate::{Column, Error, Table};

/// Drops empty rows, repeats of the header, and the notes and totals under the table.
pub(super) fn drop_other_rows(table: &mut Table) {
    let columns = &table.columns;
    // Most large tables start with a full column of numbers, which leaves no room for such rows.
    if columns.first().is_none_or(|first| columns.len() > 1 && first.is_all_data()) {
        return;
    }
    // With one column, an empty cell that the file troubles to write is a missing value.
    let is_empty =
        |row: usize| columns.len() > 1 && columns.iter().all(|column| column.is_blank(row));
    let is_header =
        |row: usize| columns.len() > 1 && columns.iter().all(|column| column.holds_name(row));
    let is_data = |&row: &usize| !is_empty(row) && !is_header(row);
    let mut kept = Vec::with_capacity(table.rows.len());
    kept.extend((0..table.rows.len()).filter(is_data));
    let footer = footer_start(table, &kept);
    for &row in &kept[footer..] {
        let (line, start) = (table.rows[row], excerpt(&first_filled(&table.columns, row)));
        table.warnings.push(format!("row {line}, which starts {start}, is not read as data"));
    }
    kept.truncate(footer);
    let inner_gap = kept
        .array_windows()
        .find_map(|[above, below]| (above + 1..*below).find(|&row| is_empty(row)));
    // A spreadsheet saves an empty cell of a lone column as a blank line.
    let blank_line = || {
        let gap = table.rows[..footer].array_windows().find(|[above, below]| *below > above + 1);
        gap.filter(|_| columns.len() == 1).map(|[above, _]| above + 1)
    };
    if let Some(line) = inner_gap.map(|row| table.rows[row]).or_else(blank_line) {
        table.warnings.push(format!(
            "empty rows such as row {line} are skipped; write NA in a row to keep it"
        ));
    }
    if kept.len() < table.rows.len() {
        table.columns.iter_mut().for_each(|column| column.keep(&kept));
        table.rows = kept.iter().map(|&row| table.rows[row]).collect();
    }
}

fn first_filled(columns: &[Column], row: usize) -> String {
    columns
        .iter()
        .map(|column| column.text(row))
        .find(|cell| !cell.is_empty())
        .unwrap_or_default()
        .into_owned()
}

/// The position in `rows` at which notes and totals start.
fn footer_start(table: &Table, rows: &[usize]) -> usize {
    let [first, others @ ..] = &table.columns[..] else { return rows.len() };
    let is_total = |row: usize| {
        let label = first_filled(&table.columns, row).to_lowercase();
        ["total", "totals", "grand total", "sum"].contains(&label.trim_end_matches(':'))
    };
    let is_note = |row: usize| {
        let text = first.text(row);
        others.iter().all(|column| column.is_blank(row))
            && !cell::is_missing(&text)
            && !cell::is_number(&text)
    };
    let start = rows
        .iter()
        .rposition(|&row| !is_note(row) && !is_total(row))
        .map_or(rows.len(), |last| last + 1);
    // `oak,,` may be a row with missing values. A footer stands apart, or reads as one.
    let begins_footer = |&at: &usize| {
        let (row, above) = (rows[at], rows[at - 1]);
        let is_only_total = is_total(row) && !rows[..at].iter().any(|&other| is_total(other));
        let stands_apart = table.rows[row] > table.rows[above] + 1
            && table.rows[above] - table.rows[rows[0]] == at as u32 - 1;
        let is_prose = first.text(row).contains(": ") && !first.text(above).contains(": ");
        !others.is_empty() && (is_only_total || (is_note(row) && (stands_apart || is_prose)))
    };
    (start..rows.len().min(start + 20)).find(begins_footer).unwrap_or(rows.len())
}

/// Whether the first row could hold units or further names.
pub(super) fn starts_without_numbers(table: &Table) -> bool {
    !table.rows.is_empty() && !named(table).any(|column| cell::is_number(&column.text(0)))
}

fn named(table: &Table) -> impl Iterator<Item = &Column> {
    table.columns.iter().filter(|column| !column.name.is_empty())
}

/// The fault of a first row that plainly belongs to the header. One word above a column of
/// numbers may as well be a stray cell, unless the row holds nothing else.
pub(super) fn second_header(table: &Table) -> Option<Error> {
    starts_without_numbers(table).then_some(())?;
    let filled = || named(table).filter(|column| !column.is_blank(0));
    let words: Vec<_> = filled().filter(|column| heads_numbers(column)).take(2).collect();
    let place = match words[..] {
        [_, _] => "columns",
        [_] if filled().count() == 1 && named(table).count() > 1 => "a column",
        _ => return None,
    };
    let words: Vec<_> = words.iter().map(|column| excerpt(&column.text(0))).collect();
    let words = words.join(" and ");
    let message =
        format!("the header takes two rows: this one has {words} above {place} of numbers");
    let help = "keep one row of names, and delete the row of units or descriptions";
    Some(Error::new(message).at_line(table.rows[0] as usize).with_help(help))
}

/// Whether the first cell is the only one that is no number.
pub(super) fn heads_numbers(column: &Column) -> bool {
    let others = || (1..column.len()).map(|row| column.number(row));
    column.number(0).is_none()
        && !cell::is_number(cell::bare_amount(&column.text(0)))
        && others().all(|value| value.is_some())
        && others().flatten().any(f64::is_finite)
}
