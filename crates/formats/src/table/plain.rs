//! The quick way through a row with nothing unusual in it, as nearly all rows of large files are.

use super::Column;
use super::cell::Notation;

/// Adds the line that `text` starts with to the columns, and gives its length. If it needs any
/// care, gives `None` and may leave some of its cells behind.
#[inline]
pub(super) fn push_row(text: &str, delimiter: u8, columns: &mut [Column]) -> Option<usize> {
    let (bytes, width, mut at) = (text.as_bytes(), columns.len(), 0);
    for (position, column) in columns.iter_mut().enumerate() {
        at += match push_number(&bytes[at..], delimiter, column) {
            Some(length) => length,
            // A lone cell may be a blank line.
            None if width == 1 => return None,
            None => {
                let (cell, length) = leading_cell(&text[at..], delimiter)?;
                column.push(cell.trim()).map(|()| length)?
            }
        };
        let expected = if position + 1 == width { b'\n' } else { delimiter };
        (*bytes.get(at)? == expected).then_some(())?;
        at += 1;
    }
    Some(at)
}

/// Adds the number that `text` starts with, bare or in quotes, and gives its length as written.
#[inline]
fn push_number(text: &[u8], delimiter: u8, column: &mut Column) -> Option<usize> {
    match text {
        [b'"', inside @ ..] => {
            let is_closed = |length: usize| inside.get(length) == Some(&b'"');
            column.push_leading_number(inside, is_closed).map(|length| length + 2)
        }
        // Only quotes keep a decimal comma from being the delimiter.
        _ if delimiter == b',' && column.notation == Notation::Comma => None,
        _ => column.push_leading_number(text, |_| true),
    }
}

/// A cell with no quotes or with just two around it, and its length as written.
#[inline]
fn leading_cell(text: &str, delimiter: u8) -> Option<(&str, usize)> {
    let Some(inside) = text.strip_prefix('"') else {
        let end = memchr::memchr3(delimiter, b'\n', b'"', text.as_bytes())?;
        return Some((&text[..end], end));
    };
    let end = memchr::memchr2(b'"', b'\n', inside.as_bytes())?;
    inside[end..].starts_with('"').then(|| (&inside[..end], end + 2))
}
