//! The value of an expression: an array of graph values, first index fastest.

use gibbous_tape::Value;
use smallvec::SmallVec;

use crate::variable::{describe_shape, shapes_agree};

pub type Shape = SmallVec<[usize; 2]>;

#[derive(Clone)]
pub struct Tensor {
    /// Without extents of 1, except in a transposed vector.
    pub shape: Shape,
    pub values: SmallVec<[Value; 1]>,
}

impl Tensor {
    pub fn scalar(value: Value) -> Self {
        Self { shape: Shape::new(), values: SmallVec::from_buf([value]) }
    }

    pub fn vector(values: impl IntoIterator<Item = Value>) -> Self {
        let values: SmallVec<[Value; 1]> = values.into_iter().collect();
        Self::new([values.len()], values)
    }

    pub fn new(
        shape: impl IntoIterator<Item = usize>,
        values: impl IntoIterator<Item = Value>,
    ) -> Self {
        Self {
            shape: shape.into_iter().filter(|&extent| extent != 1).collect(),
            values: values.into_iter().collect(),
        }
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn has_shape(&self, shape: &[usize]) -> bool {
        shapes_agree(&self.shape, shape)
    }

    pub fn describe(&self) -> String {
        describe_shape(&self.shape)
    }

    /// The only element; `what` names the value in the message otherwise.
    pub fn single(&self, what: &str) -> Result<Value, String> {
        match self.values[..] {
            [value] => Ok(value),
            _ => Err(format!("{what} must be a single number, but is {}", self.describe())),
        }
    }

    /// The side of a square matrix, of which a single number is the smallest.
    pub fn side(&self) -> Option<usize> {
        match self.shape[..] {
            [] => Some(1),
            [rows, columns] if rows == columns => Some(rows),
            _ => None,
        }
    }
}
