//! What the text of one cell means.

use super::short_number::short_number;

/// How a column writes its numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Notation {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
    /// Nothing shows which, so `1,234` and `1.234` are not read.
    Unsettled,
}

/// Whether a cell spells a missing value, in a column of any kind.
pub(crate) fn is_missing(cell: &str) -> bool {
    matches!(cell, "" | "NA" | "<NA>" | "NaN" | "nan" | "N/A" | "#N/A" | "n/a" | "NULL" | ".")
}

/// The number in a cell, NaN if it is missing, or `None` if it is text.
#[inline]
pub(crate) fn number(cell: &str, notation: Notation) -> Option<f64> {
    plain_number(cell, notation).or_else(|| unusual_number(cell, notation))
}

/// The number in a cell, if it has no groups of digits or other ornament.
#[inline]
pub(super) fn plain_number(cell: &str, notation: Notation) -> Option<f64> {
    let (value, length) = leading_number(cell.as_bytes(), notation)?;
    (length == cell.len()).then_some(value)
}

/// The plain number that `text` starts with, and its length.
#[inline(always)]
pub(super) fn leading_number(text: &[u8], notation: Notation) -> Option<(f64, usize)> {
    // Signs fall at random, so the library's branches on them would often be mispredicted.
    let minus = usize::from(*text.first()? == b'-');
    let size = &text[minus..];
    let is_comma = notation == Notation::Comma;
    let (value, length) = match short_number(size, if is_comma { b',' } else { b'.' }) {
        Some(short) => short,
        None if minus == 1 && matches!(size.first()?, b'-' | b'+') => return None,
        None if is_comma => with_decimal_comma(size)?,
        None => fast_float2::parse_partial(size).ok()?,
    };
    let value = f64::from_bits(value.to_bits() | (minus as u64) << 63);
    (notation != Notation::Unsettled || !size[..length].contains(&b'.'))
        .then_some((value, minus + length))
}

/// A number such as `1,5e-3`. A window of fixed size is translated in a few vector steps.
fn with_decimal_comma(text: &[u8]) -> Option<(f64, usize)> {
    let mut window = text.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; 32];
        padded[..text.len()].copy_from_slice(text);
        padded
    });
    for byte in &mut window {
        *byte ^= if matches!(byte, b',' | b'.') { b',' ^ b'.' } else { 0 };
    }
    fast_float2::parse_partial(window).ok().filter(|&(_, length)| length < window.len())
}

fn unusual_number(cell: &str, notation: Notation) -> Option<f64> {
    if is_missing(cell) || ["na", "null"].iter().any(|word| cell.eq_ignore_ascii_case(word)) {
        return Some(f64::NAN);
    }
    match notation {
        Notation::Point => formatted(cell, '.', ','),
        Notation::Comma => formatted(cell, ',', '.'),
        Notation::Unsettled => None,
    }
}

/// A number with the given decimal mark, and perhaps a typeset minus or digits in groups.
fn formatted(cell: &str, decimal: char, group: char) -> Option<f64> {
    let (sign, size) = match cell.strip_prefix(['-', '\u{2212}', '\u{2013}']) {
        Some(size) => (-1.0, size),
        None => (1.0, cell.strip_prefix('+').unwrap_or(cell)),
    };
    if !size.starts_with(|c: char| c.is_ascii_digit() || c == decimal) {
        return None;
    }
    let (whole, fraction) = size.split_once(decimal).unwrap_or((size, ""));
    let mut groups = whole.split([group, ' ', '\u{a0}', '\u{202f}', '\'', '\u{2019}']);
    let mut plain = String::with_capacity(size.len());
    plain.push_str(groups.next()?);
    let can_lead = (1..=3).contains(&plain.len()) && !plain.starts_with('0');
    for digits in groups {
        if !can_lead || digits.len() != 3 || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        plain.push_str(digits);
    }
    if !fraction.is_empty() {
        plain.extend([".", fraction]);
    }
    plain.parse().ok().map(|size: f64| sign * size)
}

/// The only notation in which a cell is a number, if there is just one.
pub(crate) fn notation_shown(cell: &str) -> Option<Notation> {
    if !cell.contains([',', '.']) {
        return None;
    }
    match (number(cell, Notation::Point), number(cell, Notation::Comma)) {
        (Some(_), None) => Some(Notation::Point),
        (None, Some(_)) => Some(Notation::Comma),
        _ => None,
    }
}

/// Whether a cell holds a finite number in either notation.
pub(crate) fn is_number(cell: &str) -> bool {
    let value = number(cell, Notation::Point).or_else(|| number(cell, Notation::Comma));
    value.is_some_and(f64::is_finite)
}

/// A cell without the signs that a spreadsheet puts around an amount.
pub(crate) fn bare_amount(text: &str) -> &str {
    text.trim_matches([
        '%', '$', '\u{20ac}', '\u{a3}', '\u{a5}', '(', ')', '\'', '-', ' ', '\u{a0}',
    ])
}

/// A cell's text cut to a length that suits a message.
pub(crate) fn excerpt(cell: &str) -> String {
    match cell.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}", format!("{}...", &cell[..end])),
        None => format!("{cell:?}"),
    }
}
