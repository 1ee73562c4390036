//! Evaluates the model's expressions, for one pass of their loops, into graph values.

mod arrays;
mod functions;
mod named_parameters;
mod observables;
mod parameter_shapes;
mod reference;
mod tensor;
mod term;

use foldhash::HashMap;
pub use functions::Function;
use gibbous_data::Array;
use gibbous_syntax::{Diagnostic, Span};
use gibbous_tape::{Graph, NodeId, Range, Value};
pub use named_parameters::positional;
pub use observables::Observable;
pub use parameter_shapes::check_parameters;
pub use reference::{Subscript, whole_number};
use smallvec::SmallVec;
pub use tensor::Tensor;
use term::Application;
pub use term::{Place, Resolver, Term, TermKind};

use crate::variable::Variable;

/// How far one pass of a relation has come.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    Pending,
    /// Tried, and waiting for passes that it reads.
    Waiting,
    Done,
    Failed,
}

/// Why an evaluation has no result.
pub enum Stop {
    Fault(Box<Diagnostic>),
    /// It reads the passes in [`Scope::awaited`], which have yet to be evaluated.
    Wait,
    /// It reads something whose fault is already reported.
    Inherited,
}

impl From<Diagnostic> for Stop {
    fn from(fault: Diagnostic) -> Self {
        Self::Fault(Box::new(fault))
    }
}

impl Stop {
    pub fn at(span: Span, message: impl Into<String>) -> Self {
        Diagnostic::at(span, message).into()
    }

    /// The fault, where nothing can be pending any more.
    pub fn into_fault(self) -> Diagnostic {
        match self {
            Self::Fault(fault) => *fault,
            Self::Wait | Self::Inherited => Diagnostic::new("this reads a node that has no value"),
        }
    }
}

/// The variables in view, and the graph that their expressions live in.
#[derive(Clone, Default)]
pub struct Scope {
    pub graph: Graph,
    pub variables: Vec<Variable>,
    pub names: HashMap<String, usize>,
    pub progress: Vec<Progress>,
    pub awaited: Vec<u32>,
    /// Whether the data of random nodes are passed over.
    pub withholds: bool,
    /// The copy that stands for each value under `cut`.
    pub cuts: Vec<(NodeId, Value)>,
    /// For each call on whole arrays: the counters it last saw, and its result.
    remembered: Vec<Option<(SmallVec<[i32; 4]>, Tensor)>>,
}

impl Scope {
    pub fn declare(&mut self, name: &str, data: Option<Array>) -> usize {
        self.names.insert(name.into(), self.variables.len());
        self.variables.push(Variable::new(name, data));
        self.variables.len() - 1
    }

    /// Declares a variable whose elements are already known as expressions.
    pub fn declare_values(&mut self, name: &str, shape: &[usize], cells: Vec<Value>) -> usize {
        let id = self.declare(name, None);
        self.variables[id].shape = if shape.is_empty() { vec![1] } else { shape.to_vec() };
        self.variables[id].cells = cells;
        id
    }

    pub fn evaluate(&mut self, term: &Term, counters: &[i32]) -> Result<Tensor, Stop> {
        match &term.kind {
            TermKind::Number(number) => Ok(Tensor::scalar((*number).into())),
            TermKind::Counter(depth) => Ok(Tensor::scalar(f64::from(counters[*depth]).into())),
            TermKind::Place(place) => self.read(place, counters),
            TermKind::Call(call) => {
                let Application { function, arguments, memory } = &**call;
                let Some(slot) = memory else {
                    return self.call(function, arguments, term.span, counters);
                };
                // Without this, `x[i] - mean(x)` in a loop would take quadratic time.
                let key = (0..counters.len())
                    .filter(|depth| term.counters >> depth & 1 == 1)
                    .map(|depth| counters[depth])
                    .collect();
                if let Some((_, result)) =
                    self.remembered[*slot].as_ref().filter(|(seen, _)| *seen == key)
                {
                    return Ok(result.clone());
                }
                let result = self.call(function, arguments, term.span, counters)?;
                self.remembered[*slot] = Some((key, result.clone()));
                Ok(result)
            }
        }
    }

    /// Evaluates every term, so that all the passes they wait for are found at once.
    pub fn evaluate_all(
        &mut self,
        terms: &[Term],
        counters: &[i32],
    ) -> Result<SmallVec<[Tensor; 3]>, Stop> {
        let mut results = SmallVec::new();
        for term in terms {
            match self.evaluate(term, counters) {
                Ok(result) => results.push(result),
                Err(Stop::Wait) => {}
                Err(stop) => return Err(stop),
            }
        }
        if results.len() == terms.len() { Ok(results) } else { Err(Stop::Wait) }
    }

    fn call(
        &mut self,
        function: &Function,
        arguments: &[Term],
        span: Span,
        counters: &[i32],
    ) -> Result<Tensor, Stop> {
        if let Function::Shape(measure) = function {
            let shape = match &arguments[0].kind {
                TermKind::Place(place) => {
                    self.subscripts(place, counters)?.iter().map(Subscript::len).collect()
                }
                _ => self.evaluate(&arguments[0], counters)?.shape.to_vec(),
            };
            return Ok(Tensor::vector(
                measure(&shape).into_iter().map(|extent| Value::constant(extent as f64)),
            ));
        }
        let mut values = self.evaluate_all(arguments, counters)?;
        if let Function::Cut = function {
            let mut copies = values.remove(0);
            copies
                .values
                .iter_mut()
                .filter(|value| value.known().is_none())
                .for_each(|value| *value = self.cut(*value));
            return Ok(copies);
        }
        function.apply(&mut self.graph, &values).map_err(|message| Stop::at(span, message))
    }

    fn cut(&mut self, value: Value) -> Value {
        let recent = self.cuts.iter().rev().take(1000).find(|cut| cut.1 == value).map(|cut| cut.0);
        let copy = recent.unwrap_or_else(|| {
            let range: Range = self.graph.range(value);
            self.cuts.push_mut((self.graph.input(range), value)).0
        });
        copy.into()
    }
}
