//! Decides each column's decimal mark.

use super::Column;
use super::cell::Notation;

/// A column's own cells decide where they can; `1,234` alone cannot, and the other columns then
/// do. Failing those, a comma is decimal only where `comma_is_usual`, as it is among semicolons.
pub(crate) fn settle_notation(columns: &mut [Column], comma_is_usual: bool) {
    if !columns.iter().any(Column::has_commas) {
        return;
    }
    let shown: Vec<_> = columns.iter().map(Column::notation_shown).collect();
    let [points, commas] = [Notation::Point, Notation::Comma].map(|n| shown.contains(&Some(n)));
    for (column, own) in columns.iter_mut().zip(shown) {
        column.notation = own.unwrap_or_else(|| match (column.has_commas(), points, commas) {
            (true, true, false) | (false, _, false) => Notation::Point,
            (true, false, _) if commas || comma_is_usual => Notation::Comma,
            _ => Notation::Unsettled,
        });
    }
}
