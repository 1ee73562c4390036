//! A named array: its data, its expressions, and the names of its elements.

use gibbous_data::{Array, Origin};
use gibbous_tape::Value;

/// Marks an element that no relation defines.
pub const UNDEFINED: u32 = u32::MAX;

#[derive(Clone, Default)]
pub struct Variable {
    pub name: String,
    /// Empty until known.
    pub shape: Vec<usize>,
    /// Whether the data or a `var` line fixed the shape.
    pub is_sized: bool,
    /// Empty without data; NaN where missing.
    pub data: Vec<f64>,
    pub levels: Vec<String>,
    pub origin: Origin,
    /// Beside `data`: whether the model has read or observed the element.
    pub used: Vec<bool>,
    /// The pass of a relation that defines each element; empty if none does.
    pub definers: Vec<u32>,
    /// Each defined element's expression; empty if all are data.
    pub cells: Vec<Value>,
    /// Whether a formula defines some of its elements from others.
    pub is_recurrent: bool,
    /// Labels for each dimension, taken from the factor that indexes it.
    pub labels: Vec<Vec<String>>,
}

impl Variable {
    pub fn new(name: &str, data: Option<Array>) -> Self {
        let is_sized = data.is_some();
        let Array { shape, values, levels, origin } = data.unwrap_or_default();
        let used = vec![false; values.len()];
        Self {
            name: name.into(),
            shape,
            is_sized,
            data: values,
            levels,
            origin,
            used,
            ..Self::default()
        }
    }

    pub fn len(&self) -> usize {
        if self.shape.is_empty() { 0 } else { self.shape.iter().product() }
    }

    pub fn datum(&self, offset: usize) -> Option<f64> {
        self.data.get(offset).copied().filter(|x| !x.is_nan())
    }

    pub fn definer(&self, offset: usize) -> Option<u32> {
        self.definers.get(offset).copied().filter(|&pass| pass != UNDEFINED)
    }

    pub fn set(&mut self, offset: usize, value: Value) {
        if self.cells.is_empty() {
            let length = self.len();
            self.cells =
                (0..length).map(|offset| self.datum(offset).unwrap_or(f64::NAN).into()).collect();
        }
        self.cells[offset] = value;
    }

    /// An element's expression once compiling is over, unless nothing defines it.
    pub fn value(&self, offset: usize) -> Option<Value> {
        let cell = self
            .cells
            .get(offset)
            .copied()
            .filter(|_| self.definers.is_empty() || self.definer(offset).is_some());
        cell.or_else(|| self.datum(offset).map(Value::constant))
    }

    /// Every element's [value](Self::value), with NaN for the holes.
    pub fn values(&self) -> impl Iterator<Item = Value> {
        (0..self.len()).map(|offset| self.value(offset).unwrap_or(f64::NAN.into()))
    }

    /// An element's subscripts, from 0.
    pub fn subscripts(&self, offset: usize) -> impl Iterator<Item = usize> {
        self.shape
            .iter()
            .scan(offset, |rest, &extent| Some(std::mem::replace(rest, *rest / extent) % extent))
    }

    pub fn element_name(&self, offset: usize) -> String {
        self.subscripted(self.subscripts(offset).map(|index| (index + 1).to_string()))
    }

    /// The name with labels in place of numbers, where there are any.
    pub fn element_label(&self, offset: usize) -> String {
        self.subscripted(self.subscripts(offset).enumerate().map(|(dimension, index)| {
            let label = self.labels.get(dimension).and_then(|labels| labels.get(index));
            label.cloned().unwrap_or_else(|| (index + 1).to_string())
        }))
    }

    /// The name of the block between the first and the last of these elements.
    pub fn block_name(&self, offsets: &[u32]) -> String {
        let corners = self
            .subscripts(offsets[0] as usize)
            .zip(self.subscripts(offsets[offsets.len() - 1] as usize));
        self.subscripted(corners.map(|(a, b)| {
            if a == b { format!("{}", a + 1) } else { format!("{}:{}", a + 1, b + 1) }
        }))
    }

    /// Where the user can find an element's value.
    pub fn provenance(&self, offset: usize) -> Option<String> {
        let (file, name) = (&self.origin.file, self.element_name(offset));
        match self.origin.rows.get(offset) {
            Some(row) => Some(format!("{name} comes from row {row} of {file}")),
            None => (!file.is_empty()).then(|| format!("{name} comes from {file}")),
        }
    }

    fn subscripted(&self, subscripts: impl Iterator<Item = String>) -> String {
        if self.len() <= 1 {
            return self.name.clone();
        }
        format!("{}[{}]", self.name, subscripts.collect::<Vec<_>>().join(","))
    }
}

/// Whether two shapes are the same once extents of 1 are dropped.
pub fn shapes_agree(a: &[usize], b: &[usize]) -> bool {
    let is_wide = |extent: &&usize| **extent != 1;
    a.iter().filter(is_wide).eq(b.iter().filter(is_wide))
}

/// A shape in words, for messages.
pub fn describe_shape(shape: &[usize]) -> String {
    match shape {
        [] | [1] => "a single number".into(),
        [length] => format!("a vector of length {length}"),
        _ => format!(
            "a {} array",
            shape.iter().map(usize::to_string).collect::<Vec<_>>().join(" by ")
        ),
    }
}

/// A number as a user would write it, for messages.
pub fn describe_number(x: f64) -> String {
    if x == 0.0 || (1e-5..1e11).contains(&x.abs()) { x.to_string() } else { format!("{x:e}") }
}
