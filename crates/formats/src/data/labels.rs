//! The distinct labels of a column of text, and their codes.

use std::borrow::Cow;
use std::cmp::Reverse;

use foldhash::{HashMap, HashMapExt};
use gibbous_data::Array;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::Column;
use crate::table::cell;

const MISSING: u32 = u32::MAX;

pub(super) struct Label {
    /// As it is most often spelt.
    pub text: String,
    /// The index of its first cell.
    pub first: usize,
    pub count: usize,
}

pub(super) struct Labels {
    /// In order of appearance.
    pub distinct: Vec<Label>,
    /// For each cell, the position of its label, or [`MISSING`].
    positions: Vec<u32>,
}

impl Labels {
    pub fn of(column: &Column) -> Self {
        // Each spelling is a label at first, and those with one identity are then joined.
        let (mut by_spelling, mut spellings) = (HashMap::<Cow<str>, u32>::new(), Vec::new());
        let mut positions = Vec::with_capacity(column.len());
        for (first, text) in column.texts().enumerate() {
            let position = by_spelling.get(&*text).copied().unwrap_or_else(|| {
                let composed =
                    if text.is_ascii() { text.to_string() } else { text.nfc().collect() };
                spellings.push(Label { text: composed, first, count: 0 });
                *by_spelling.entry(text).or_insert(spellings.len() as u32 - 1)
            });
            spellings[position as usize].count += 1;
            positions.push(position);
        }
        let (mut by_identity, mut distinct) = (HashMap::new(), Vec::<Label>::new());
        let join = |spelling: Label| {
            if cell::is_missing(&spelling.text) {
                return MISSING;
            }
            let (position, most) =
                by_identity.entry(identity(&spelling.text)).or_insert_with(|| {
                    distinct.push(Label { text: String::new(), first: spelling.first, count: 0 });
                    (distinct.len() - 1, 0)
                });
            distinct[*position].count += spelling.count;
            if spelling.count > *most {
                (*most, distinct[*position].text) = (spelling.count, spelling.text);
            }
            *position as u32
        };
        let joined: Vec<u32> = spellings.into_iter().map(join).collect();
        positions.iter_mut().for_each(|position| *position = joined[*position as usize]);
        Self { distinct, positions }
    }

    /// The labels that pass `test`, and the others.
    pub fn split(&self, test: impl Fn(&str) -> bool) -> (Vec<&Label>, Vec<&Label>) {
        self.distinct.iter().partition(|label| test(&label.text))
    }

    /// The array in which each label has the value at its position in `codes`.
    pub fn coded(&self, codes: &[f64], levels: Vec<String>) -> Array {
        let value = |&position: &u32| codes.get(position as usize).copied().unwrap_or(f64::NAN);
        Array { levels, ..Array::vector(self.positions.iter().map(value).collect()) }
    }

    /// Codes from 1 in dictionary order: accents and letter case only break ties.
    pub fn sorted(mut self) -> Array {
        let mut order: Vec<usize> = (0..self.distinct.len()).collect();
        order.sort_by_cached_key(|&at| {
            let text = &self.distinct[at].text;
            let lower = text.to_lowercase();
            let letters = match lower.is_ascii() {
                true => (lower, String::new()),
                false => (lower.nfkd().filter(|&c| !is_combining_mark(c)).collect(), lower),
            };
            (letters, Reverse(text.as_str()))
        });
        let mut codes = vec![0.0; order.len()];
        let mut levels = Vec::with_capacity(order.len());
        for at in order {
            levels.push(std::mem::take(&mut self.distinct[at].text));
            codes[at] = levels.len() as f64;
        }
        self.coded(&codes, levels)
    }
}

/// What two spellings of one label share. `Oak`, `oak` and `OAK` are one word, but in short codes,
/// generated keys and genotypes (`Aa`, `xK3b`, `aabb`) letter case carries meaning.
fn identity(text: &str) -> String {
    let mut plain = if text.is_ascii() { text.to_owned() } else { text.nfkc().collect() };
    if plain.contains("  ") {
        plain = plain.split_whitespace().collect::<Vec<_>>().join(" ");
    }
    let lower = plain.to_lowercase();
    let is_word = plain.chars().filter(|c| c.is_alphabetic()).count() >= 3
        && !plain
            .chars()
            .zip(plain.chars().skip(1))
            .any(|(a, b)| a.is_alphanumeric() && !a.is_uppercase() && b.is_uppercase());
    let is_genotype = lower.as_bytes().chunks(2).all(|pair| matches!(pair, [a, b] if a == b));
    if is_word && !is_genotype { lower.trim_end_matches('.').to_owned() } else { plain }
}
