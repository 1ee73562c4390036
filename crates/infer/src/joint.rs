//! The joint density of the unknowns still to be dealt with, and how to recover those that have been.

use foldhash::HashMap;
use gibbous_math::Family;
use gibbous_model::{Law, Model, Nodes};
use gibbous_syntax::Diagnostic;
use gibbous_tape::{Bound, Graph, NodeId, Rewriter, Rule, Value};

use crate::rules::{bounds, squares};

/// One unknown number, or several that are tied together. Its inputs are consecutive.
#[derive(Clone, Copy)]
pub struct Unknown {
    pub first: NodeId,
    pub form: Form,
    /// The position of its node in the model.
    pub node: u32,
    pub variable: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Real,
    Count,
    /// Probabilities that sum to one.
    Simplex(usize),
    /// A positive definite matrix of this side, as its lower triangle.
    Matrix(usize),
}

impl Unknown {
    pub fn len(&self) -> usize {
        match self.form {
            Form::Real | Form::Count => 1,
            Form::Simplex(size) => size,
            Form::Matrix(side) => side * (side + 1) / 2,
        }
    }

    pub fn inputs(&self) -> impl Iterator<Item = NodeId> + Clone + use<> {
        (self.first.0..self.first.0 + self.len() as u32).map(NodeId)
    }
}

/// The row and column of each entry of a lower triangle, in the order of a matrix unknown's inputs.
pub fn triangle(side: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..side).flat_map(move |column| (column..side).map(move |row| (row, column)))
}

/// A full symmetric matrix from its lower triangle.
pub fn symmetric<T: Copy + From<f64>>(side: usize, lower: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut matrix = vec![T::from(0.0); side * side];
    for ((row, column), value) in triangle(side).zip(lower) {
        (matrix[row + column * side], matrix[column + row * side]) = (value, value);
    }
    matrix
}

/// What was done with some unknowns, and why.
#[derive(Clone)]
pub struct Claim {
    pub unknowns: Vec<Unknown>,
    pub method: &'static str,
    pub reason: &'static str,
}

#[derive(Clone)]
pub struct Joint {
    /// A flat sum.
    pub density: Value,
    pub unknowns: Vec<Unknown>,
    /// For each unknown dealt with: a draw of it, given those that were left at the time.
    pub definitions: HashMap<NodeId, Value>,
    /// The unknown that each stand-in is named and guessed after.
    pub stand_ins: HashMap<NodeId, NodeId>,
    /// The `cut` copies that the density reads, and what they copy.
    pub copies: Vec<(NodeId, Value)>,
    /// Constraints left out of the density, which updates obey by undoing any move that breaks them.
    pub filter: Vec<Value>,
    pub claims: Vec<Claim>,
    /// Whether the density is normalised, so that integrating everything out leaves the evidence.
    pub is_proper: bool,
    /// Whether random effects are rescaled by pulls on their linear predictors.
    pub pulls_predictors: bool,
}

/// Marks everything that a value reads.
pub fn mark(graph: &Graph, value: Value, marks: &mut [bool]) {
    let mut pending = smallvec::SmallVec::<[NodeId; 16]>::from_elem(value.node, 1);
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut marks[node.index()], true) {
            pending.extend(
                graph.operands(node).iter().copied().filter(|operand| !marks[operand.index()]),
            );
        }
    }
}

fn unknowns_of(graph: &Graph, nodes: &Nodes, position: usize) -> impl Iterator<Item = Unknown> {
    let node = &nodes.list()[position];
    let whole = match node.law {
        Law::Family(Family::Dirichlet) => Some(Form::Simplex(nodes.unknowns(node).count())),
        Law::Family(Family::Wishart | Family::InverseWishart | Family::ScaledWishart) => {
            Some(Form::Matrix(nodes.values(node).len().isqrt()))
        }
        _ => None,
    };
    nodes.unknowns(node).take(if whole.is_some() { 1 } else { usize::MAX }).map(move |first| {
        let scalar = if graph.range(first.into()).whole { Form::Count } else { Form::Real };
        Unknown {
            first,
            form: whole.unwrap_or(scalar),
            node: position as u32,
            variable: node.variable,
        }
    })
}

impl Joint {
    /// The density of the unknowns that the data bear on; the rest are drawn forward.
    pub fn new(model: &mut Model) -> Result<Self, Diagnostic> {
        let (graph, nodes) = model.parts();
        let (definitions, claims) = (HashMap::default(), Vec::new());
        let mut joint = Self {
            density: Value::ZERO,
            unknowns: vec![],
            definitions,
            stand_ins: HashMap::default(),
            copies: vec![],
            filter: vec![],
            claims,
            is_proper: true,
            pulls_predictors: false,
        };
        let mut is_read = vec![false; graph.size()];
        let mut is_needed = vec![false; nodes.list().len()];
        for (position, node) in nodes.list().iter().enumerate().rev() {
            is_needed[position] =
                nodes.is_evidence(node) || nodes.unknowns(node).any(|input| is_read[input.index()]);
            if is_needed[position] && node.law != Law::Cut {
                nodes
                    .arguments(node)
                    .iter()
                    .for_each(|&argument| mark(graph, argument, &mut is_read));
            }
        }
        let mut forward = Vec::new();
        for (position, node) in
            nodes.list().iter().enumerate().filter(|(_, node)| !nodes.is_observed(node))
        {
            match (is_needed[position], node.law) {
                (true, Law::Cut) => {
                    joint.copies.push((nodes.values(node)[0].node, nodes.parameters(node)[0]))
                }
                (true, law) => {
                    joint.is_proper &= matches!(law, Law::Family(family) if family.is_proper());
                    joint.unknowns.extend(unknowns_of(graph, nodes, position));
                }
                (false, law) => {
                    forward.extend(unknowns_of(graph, nodes, position).filter(|_| law != Law::Cut));
                    let draws = nodes.draw(graph, node).unwrap_or_default();
                    let pairs = nodes
                        .values(node)
                        .iter()
                        .zip(draws)
                        .filter(|(value, _)| value.known().is_none());
                    joint.definitions.extend(pairs.map(|(value, draw)| (value.node, draw)));
                }
            }
        }
        joint.is_proper &= joint.copies.is_empty();
        joint.note(forward, "forward draws", "no data lie at or below it");
        let mut terms = bounds::censor(model, &mut joint, &mut is_needed)?;
        let mut position = 0;
        while let Some(&node) = model.nodes().list().get(position) {
            let (graph, nodes) = model.parts();
            let rest = &nodes.list()[position..];
            let size =
                1 + rest[1..].iter().take_while(|other| nodes.are_one_sample(&node, other)).count();
            position += size;
            if !is_needed[position - size] {
                continue;
            }
            terms.push(nodes.sample_log_density(graph, &rest[..size]));
            if terms[terms.len() - 1].known().is_some_and(|term| !term.is_finite()) {
                let problem = if terms[terms.len() - 1].is_impossible() {
                    "has probability zero"
                } else {
                    "has infinite density"
                };
                let message =
                    format!("{} {problem}, whatever the unknowns are", model.node_name(&node));
                return Err(Diagnostic::at(model.span(&node), message));
            }
        }
        joint.density = model.parts().0.flat_sum(terms);
        bounds::tighten(model, &mut joint)?;
        bounds::solve_equalities(model, &mut joint)?;
        joint.density = squares::compress(model.parts().0, joint.density);
        Ok(joint)
    }

    pub fn note(&mut self, unknowns: Vec<Unknown>, method: &'static str, reason: &'static str) {
        if !unknowns.is_empty() {
            self.claims.push(Claim { unknowns, method, reason });
        }
    }

    /// Takes out the unknowns that now have definitions.
    pub fn claim(&mut self, method: &'static str, reason: &'static str) {
        let claimed = self
            .unknowns
            .extract_if(.., |unknown| self.definitions.contains_key(&unknown.first))
            .collect();
        self.note(claimed, method, reason);
    }

    pub fn has_counts(&self) -> bool {
        self.unknowns.iter().any(|unknown| unknown.form == Form::Count)
    }

    /// The number of free numbers left.
    pub fn dimension(&self) -> usize {
        self.unknowns.iter().map(Unknown::len).sum()
    }
}

/// Replaces inputs by their definitions, and those of the inputs that these read in turn.
#[derive(Clone, Default)]
pub struct Substitution {
    pub definitions: HashMap<NodeId, Value>,
    rewriter: Rewriter,
}

impl Substitution {
    pub fn new(definitions: impl IntoIterator<Item = (NodeId, Value)>) -> Self {
        Self { definitions: definitions.into_iter().collect(), rewriter: Rewriter::default() }
    }

    pub fn apply(&mut self, graph: &mut Graph, value: Value) -> Value {
        if self.definitions.is_empty() {
            return value;
        }
        self.rewriter.apply(graph, value, |node| {
            self.definitions.get(&node).map_or(Rule::Descend, |&x| Rule::Replace(x))
        })
    }

    /// The values with the definitions in force, for a tape. It adds far less to the graph than [`Self::apply`].
    pub fn bind(&self, graph: &mut Graph, values: &[Value]) -> Bound {
        Bound::new(graph, values, |node| self.definitions.get(&node).copied())
    }

    /// Frees what was remembered of earlier values.
    pub fn forget(&mut self) {
        self.rewriter = Rewriter::default();
    }
}

/// The terms of a flat sum as values, without its constant.
pub fn atoms(graph: &Graph, sum: Value) -> Vec<Value> {
    graph.terms(sum).map(|(node, weight)| Value::from(node) * weight).collect()
}
