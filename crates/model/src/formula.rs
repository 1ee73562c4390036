//! Expressions on their own, outside any model.

use std::collections::BTreeSet;

use gibbous_data::{Array, Data};
use gibbous_syntax::{Diagnostic, Expr};
use gibbous_tape::{Machine, Range, Value};

use crate::expression::{Resolver, Scope, Stop, Tensor};

impl Scope {
    /// An expression outside all loops, and the variables that it names.
    pub(crate) fn formula(&mut self, formula: &Expr) -> Result<(Tensor, Vec<usize>), Diagnostic> {
        let mut resolver = Resolver::new(self);
        let (term, reads) = (resolver.term(formula)?, resolver.reads);
        let cuts = self.cuts.len();
        let tensor = self.evaluate(&term, &[]).map_err(Stop::into_fault)?;
        if self.cuts.len() > cuts {
            return Err(Diagnostic::at(formula.span, "`cut` has no meaning outside the model"));
        }
        Ok((tensor, reads))
    }
}

/// The value of a formula of the data.
pub fn evaluate(formula: &Expr, data: &Data) -> Result<Array, Diagnostic> {
    evaluate_noting(formula, data, &mut BTreeSet::new())
}

pub(crate) fn evaluate_noting(
    formula: &Expr,
    data: &Data,
    read: &mut BTreeSet<String>,
) -> Result<Array, Diagnostic> {
    let mut scope = Scope::default();
    scope.declare_values("NA", &[], vec![f64::NAN.into()]);
    for (name, array) in data {
        // Missing values pass through a formula, so that it can transform a response.
        let cells = array.values.iter().map(|&x| x.into()).collect();
        scope.declare_values(name, &array.shape, cells);
    }
    let (tensor, reads) = scope.formula(formula)?;
    read.extend(reads.into_iter().map(|id| scope.variables[id].name.clone()));
    let shape = if tensor.shape.is_empty() { vec![1] } else { tensor.shape.to_vec() };
    Ok(Array::new(shape, tensor.values.iter().map(|value| value.offset).collect()))
}

/// A formula of some arrays, compiled to be evaluated many times.
#[derive(Clone)]
pub struct Formula {
    machine: Machine,
    shape: Vec<usize>,
}

impl Formula {
    /// Compiles a formula of variables with these names, shapes and labels.
    pub fn compile<'a>(
        formula: &Expr,
        variables: impl IntoIterator<Item = (&'a str, &'a [usize], &'a [Vec<String>])>,
    ) -> Result<Self, Diagnostic> {
        let mut scope = Scope::default();
        for (name, shape, labels) in variables {
            let input = |_| Value::from(scope.graph.input(Range { lumpy: true, ..Range::REAL }));
            let cells = (0..shape.iter().product()).map(input).collect();
            let id = scope.declare_values(name, shape, cells);
            scope.variables[id].labels = labels.to_vec();
        }
        let (tensor, _) = scope.formula(formula)?;
        // The inputs are the first nodes after the constant 1.
        let machine = Machine::new(&scope.graph, &tensor.values, &[], |input| input.index() - 1);
        Ok(Self { machine, shape: tensor.shape.to_vec() })
    }

    /// The result's shape; empty for a single number.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// Evaluates the formula on the variables' elements, laid end to end.
    pub fn evaluate(&mut self, inputs: &[f64], out: &mut [f64]) {
        self.machine.load(inputs);
        out.iter_mut().zip(self.machine.outputs()).for_each(|(out, value)| *out = value);
    }
}
