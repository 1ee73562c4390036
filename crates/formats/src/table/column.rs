//! One column of a table.

use std::borrow::Cow;

use super::cell::{self, Notation};

/// A named column whose cells can be read as text or as numbers.
#[derive(Clone, Debug)]
pub struct Column {
    /// The header, without surrounding spaces.
    pub name: String,
    cells: Cells,
    pub(crate) notation: Notation,
}

#[derive(Clone, Debug)]
enum Cells {
    /// All the cells end to end, and where each ends.
    Text {
        joined: String,
        ends: Vec<u32>,
    },
    Numbers(Vec<f64>),
}

/// Among numbers, a missing value that is spelt out. Any other NaN is an empty cell.
const SPELT_MISSING: f64 = f64::from_bits(f64::NAN.to_bits() | 1);

impl Column {
    /// A column of text cells.
    pub fn from_text<S: AsRef<str>>(
        name: impl Into<String>,
        cells: impl IntoIterator<Item = S>,
    ) -> Self {
        let empty = Cells::Text { joined: String::new(), ends: Vec::new() };
        let mut column = Self { name: name.into(), cells: empty, notation: Notation::Point };
        for cell in cells {
            column.push(cell.as_ref());
        }
        column
    }

    /// A column of numbers, with NaN for a missing one.
    pub fn from_numbers(name: impl Into<String>, values: Vec<f64>) -> Self {
        Self { name: name.into(), cells: Cells::Numbers(values), notation: Notation::Point }
    }

    /// Adds a cell. A column of numbers takes only a missing value or a plain number in its notation.
    #[inline]
    pub(crate) fn push(&mut self, cell: &str) -> Option<()> {
        match &mut self.cells {
            Cells::Text { joined, ends } => {
                joined.push_str(cell);
                ends.push(joined.len() as u32);
            }
            Cells::Numbers(values) => values.push(match cell::plain_number(cell, self.notation) {
                Some(value) if !value.is_nan() => value,
                _ if cell.is_empty() => f64::NAN,
                _ => cell::is_missing(cell).then_some(SPELT_MISSING)?,
            }),
        }
        Some(())
    }

    /// In a column of numbers, adds the one that `text` starts with if its length `fits`, and
    /// gives that length.
    #[inline(always)]
    pub(super) fn push_leading_number(
        &mut self,
        text: &[u8],
        fits: impl FnOnce(usize) -> bool,
    ) -> Option<usize> {
        let Cells::Numbers(values) = &mut self.cells else { return None };
        let (value, length) = cell::leading_number(text, self.notation)?;
        (!value.is_nan() && fits(length)).then(|| values.push(value)).map(|()| length)
    }

    /// Drops any cells after the first `length`.
    pub(super) fn truncate(&mut self, length: usize) {
        match &mut self.cells {
            Cells::Text { joined, ends } => {
                ends.truncate(length);
                joined.truncate(ends.last().map_or(0, |&end| end as usize));
            }
            Cells::Numbers(values) => values.truncate(length),
        }
    }

    #[cfg(feature = "parquet")]
    #[inline]
    pub(crate) fn push_number(&mut self, value: f64) {
        match &mut self.cells {
            Cells::Text { .. } => drop(self.push(&value.to_string())),
            Cells::Numbers(values) => values.push(value),
        }
    }

    /// Keeps only the cells at `indices`.
    pub(crate) fn keep(&mut self, indices: &[usize]) {
        self.cells = match &self.cells {
            Cells::Text { .. } => Self::from_text("", indices.iter().map(|&i| self.text(i))).cells,
            Cells::Numbers(values) => Cells::Numbers(indices.iter().map(|&i| values[i]).collect()),
        };
    }

    /// Whether any cell was written with a comma.
    pub(super) fn has_commas(&self) -> bool {
        match &self.cells {
            Cells::Text { joined, .. } => memchr::memchr(b',', joined.as_bytes()).is_some(),
            Cells::Numbers(_) => self.notation == Notation::Comma,
        }
    }

    /// The notation that the column's own cells show. One of numbers was given it beforehand.
    pub(super) fn notation_shown(&self) -> Option<Notation> {
        match &self.cells {
            Cells::Text { .. } => self.texts().find_map(|cell| cell::notation_shown(&cell)),
            Cells::Numbers(_) => Some(self.notation).filter(|&own| own != Notation::Unsettled),
        }
    }

    /// The number of cells.
    pub fn len(&self) -> usize {
        match &self.cells {
            Cells::Text { ends, .. } => ends.len(),
            Cells::Numbers(values) => values.len(),
        }
    }

    /// Whether there are no cells.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A cell as written, without quotes or surrounding spaces: `NA` and `01` stay as they are.
    /// A column of numbers gives their shortest digits. `index` counts from 0.
    #[inline(always)]
    pub fn text(&self, index: usize) -> Cow<'_, str> {
        match &self.cells {
            Cells::Text { joined, ends } => {
                let start = index.checked_sub(1).map_or(0, |previous| ends[previous]);
                joined[start as usize..ends[index] as usize].into()
            }
            Cells::Numbers(_) if self.is_blank(index) => "".into(),
            Cells::Numbers(values) => values[index].to_string().into(),
        }
    }

    /// Every cell, as [`Column::text`] gives it.
    pub fn texts(&self) -> impl Iterator<Item = Cow<'_, str>> + Clone {
        (0..self.len()).map(|index| self.text(index))
    }

    /// Whether a cell is empty.
    #[inline]
    pub(crate) fn is_blank(&self, index: usize) -> bool {
        match &self.cells {
            Cells::Text { .. } => self.text(index).is_empty(),
            Cells::Numbers(values) => {
                values[index].is_nan() && values[index].to_bits() != SPELT_MISSING.to_bits()
            }
        }
    }

    /// Whether every cell was read as a number, and none can be the column's name.
    pub(crate) fn is_all_data(&self) -> bool {
        matches!(&self.cells, Cells::Numbers(values) if values.iter().all(|x| x.is_finite()))
            && !cell::is_number(&self.name)
    }

    /// Whether a cell repeats the column's name.
    #[inline]
    pub(crate) fn holds_name(&self, index: usize) -> bool {
        match &self.cells {
            Cells::Numbers(values) if values[index].is_finite() => {
                fast_float2::parse(&self.name).is_ok_and(|name: f64| name == values[index])
            }
            _ => self.text(index) == self.name,
        }
    }

    /// Whether a cell is empty or spells a missing value, as `NA` does.
    pub fn is_missing(&self, index: usize) -> bool {
        cell::is_missing(&self.text(index))
    }

    /// A cell as a number: NaN if it is missing, `None` if it is text.
    #[inline]
    pub fn number(&self, index: usize) -> Option<f64> {
        match &self.cells {
            Cells::Text { .. } => cell::number(&self.text(index), self.notation),
            Cells::Numbers(values) => Some(values[index]),
        }
    }

    /// Every cell as a number, or else the index of the first that is text.
    pub fn numbers(&self) -> Result<Cow<'_, [f64]>, usize> {
        if let Cells::Numbers(values) = &self.cells {
            return Ok(values.into());
        }
        let mut values = Vec::with_capacity(self.len());
        for index in 0..self.len() {
            values.push(self.number(index).ok_or(index)?);
        }
        Ok(values.into())
    }

    /// Like [`Column::numbers`], but may empty the column to save a copy.
    pub(crate) fn take_numbers(&mut self) -> Result<Vec<f64>, usize> {
        let Cells::Numbers(values) = &mut self.cells else {
            return self.numbers().map(Cow::into_owned);
        };
        values.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = f64::NAN);
        Ok(std::mem::take(values))
    }
}
