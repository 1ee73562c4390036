//! The quantities that a user can ask for.

use gibbous_math::ArrayFunction;
use gibbous_syntax::{Diagnostic, Expr, ExprKind, nearest};
use gibbous_tape::{Op, Value};

use crate::expression::{Resolver, Stop, Subscript};
use crate::{Law, Model};

/// Arrays with more elements are reported only when asked for.
const MOST_DEFAULT_ELEMENTS: usize = 1000;
/// The same for arrays of discrete states, which are seldom of interest one by one.
const MOST_DEFAULT_STATES: usize = 20;

/// A variable, or part of one, to be recorded.
#[derive(Clone, Debug)]
pub struct Monitor {
    /// The variable's name.
    pub name: String,
    /// The whole variable's shape; empty for a scalar.
    pub shape: Vec<usize>,
    /// For each dimension, the labels of its positions, if it has any.
    pub labels: Vec<Vec<String>>,
    /// The elements that have a value.
    pub elements: Vec<Element>,
}

/// One number to be recorded.
#[derive(Clone, Debug)]
pub struct Element {
    /// As files name it: `a[2]`.
    pub name: String,
    /// As tables name it: `a[oak]`.
    pub label: String,
    /// Its place in the variable, first index fastest.
    pub offset: usize,
    /// Its expression.
    pub value: Value,
    /// Whether it takes only whole values.
    pub is_discrete: bool,
}

impl Model {
    /// The names of all variables, data included.
    pub fn variable_names(&self) -> impl Iterator<Item = &str> {
        self.scope.variables.iter().map(|variable| variable.name.as_str())
    }

    /// The parameters, and the named scalars that depend on them, in the order of the text.
    pub fn default_monitors(&self) -> Vec<String> {
        let variables = &self.scope.variables;
        let mut is_random = vec![false; variables.len()];
        let unknown = self
            .nodes
            .list()
            .iter()
            .filter(|node| node.law != Law::Cut && !self.nodes.is_observed(node));
        unknown.for_each(|node| is_random[node.variable as usize] = true);
        // What is sorted has no order of its own, so its elements swap between chains and mean nothing singly.
        let graph = self.graph();
        for sort in
            graph.nodes().filter(|&node| graph.op(node) == Op::Array(ArrayFunction::Sort)).take(100)
        {
            let sorted = graph.parts(sort).map(Value::from).collect::<Vec<_>>();
            let named = variables.iter().position(|variable| variable.cells == sorted);
            let owners = graph
                .operands(sort)
                .iter()
                .filter_map(|&input| self.nodes.owner(input))
                .filter(|_| named.is_some());
            owners.for_each(|node| is_random[node.variable as usize] = false);
            named.into_iter().for_each(|id| is_random[id] = true);
        }
        let is_wanted = |&id: &usize| {
            let variable = &variables[id];
            let Some(&first) = variable.cells.iter().find(|cell| cell.known().is_none()) else {
                return false;
            };
            let most = if self.graph().range(first).whole {
                MOST_DEFAULT_STATES
            } else {
                MOST_DEFAULT_ELEMENTS
            };
            let is_response = !self.scope.withholds && variable.data.iter().any(|x| !x.is_nan());
            variable.len() == 1 || (is_random[id] && !is_response && variable.len() <= most)
        };
        let mut chosen: Vec<usize> = (0..variables.len()).filter(is_wanted).collect();
        if chosen.is_empty() {
            let any_random = is_random.contains(&true);
            chosen.extend((0..variables.len()).filter(|&id| {
                if any_random { is_random[id] } else { !variables[id].cells.is_empty() }
            }));
        }
        chosen.sort_by_key(|&id| variables[id].definers.iter().min());
        chosen.into_iter().map(|id| variables[id].name.clone()).collect()
    }

    /// A variable, a part such as `B[1, 1:2]`, or `deviance`.
    pub fn monitor(&mut self, what: &Expr) -> Result<Monitor, Diagnostic> {
        let ExprKind::Reference(reference) = &what.kind else {
            return Err(Diagnostic::at(what.span, "only a node can be monitored")
                .with_help("derive a formula under a name of its own"));
        };
        let name = reference.name.text.as_str();
        if name == "deviance" && !self.scope.names.contains_key(name) {
            let deviance = self.deviance().ok_or_else(|| {
                Diagnostic::at(what.span, "there is no deviance, as nothing is observed")
            })?;
            self.scope.declare_values(name, &[], vec![deviance]);
        }
        if !self.scope.names.contains_key(name) {
            let fault =
                Diagnostic::at(what.span, format!("the model has no node `{name}` to monitor"));
            return Err(match nearest(name, self.variable_names()).first() {
                Some(near) => fault.with_help(format!("did you mean `{near}`?")),
                None => fault,
            });
        }
        let place = Resolver::new(&mut self.scope).place(reference)?;
        let subscripts = self.scope.subscripts(&place, &[]).map_err(Stop::into_fault)?;
        if subscripts.iter().any(|subscript| matches!(subscript, Subscript::Unknown(_))) {
            return Err(Diagnostic::at(
                what.span,
                "a monitor's subscripts must be fixed by the data",
            ));
        }
        let offsets = Subscript::offsets(&subscripts, &self.scope.variables[place.variable].shape);
        Ok(self.watch(place.variable, offsets.into_iter().map(|offset| offset as usize)))
    }

    /// A new named quantity: any formula of the model's nodes and of earlier ones like it.
    pub fn derive(&mut self, name: &str, formula: &Expr) -> Result<Monitor, Diagnostic> {
        if self.scope.names.contains_key(name) {
            return Err(Diagnostic::at(
                formula.span,
                format!("the name `{name}` is taken, so it cannot be derived"),
            ));
        }
        let (tensor, _) = self.scope.formula(formula)?;
        let id = self.scope.declare_values(name, &tensor.shape, tensor.values.to_vec());
        Ok(self.watch(id, 0..tensor.len()))
    }

    /// A formula's elements, with some variables' elements standing in for their own.
    pub fn evaluate_with(
        &mut self,
        formula: &Expr,
        stand_ins: &[Monitor],
    ) -> Result<Vec<Value>, Diagnostic> {
        if let ExprKind::Reference(reference) = &formula.kind
            && let Some(&id) = self
                .scope
                .names
                .get(&reference.name.text)
                .filter(|_| reference.indices.is_empty() && stand_ins.is_empty())
        {
            // A whole variable may have holes, which nothing reads.
            return Ok(self.scope.variables[id].values().collect());
        }
        let mut originals = Vec::new();
        for monitor in stand_ins {
            let Some(&id) = self.scope.names.get(&monitor.name) else { continue };
            let variable = &self.scope.variables[id];
            let mut cells: Vec<Value> = variable.values().collect();
            monitor.elements.iter().for_each(|element| cells[element.offset] = element.value);
            let (shape, labels) = (variable.shape.clone(), variable.labels.clone());
            let stand_in = self.scope.declare_values(&monitor.name, &shape, cells);
            self.scope.variables[stand_in].labels = labels;
            originals.push((monitor.name.clone(), id));
        }
        let result = self.scope.formula(formula);
        self.scope.variables.truncate(self.scope.variables.len() - originals.len());
        self.scope.names.extend(originals);
        Ok(result?.0.values.to_vec())
    }

    /// Minus twice the log density of the observed nodes.
    fn deviance(&mut self) -> Option<Value> {
        let (graph, nodes) = self.parts();
        let observed = || nodes.list().iter().filter(|node| nodes.has_data(node));
        observed().next()?;
        let terms: Vec<Value> = observed()
            .filter(|node| node.law != Law::Constraint)
            .map(|node| nodes.log_likelihood(graph, node))
            .collect();
        Some(graph.flat_sum(terms) * -2.0)
    }

    pub(crate) fn watch(&self, id: usize, offsets: impl Iterator<Item = usize>) -> Monitor {
        let variable = &self.scope.variables[id];
        let element = |offset| {
            let value = variable.value(offset)?;
            let name = variable.element_name(offset);
            let label = if variable.labels.is_empty() {
                name.clone()
            } else {
                variable.element_label(offset)
            };
            Some(Element {
                name,
                label,
                offset,
                value,
                is_discrete: self.graph().range(value).whole,
            })
        };
        let shape = if variable.len() == 1 { Vec::new() } else { variable.shape.clone() };
        let mut labels = variable.labels.clone();
        labels.resize(shape.len(), Vec::new());
        Monitor {
            name: variable.name.clone(),
            shape,
            labels,
            elements: offsets.filter_map(element).collect(),
        }
    }
}
