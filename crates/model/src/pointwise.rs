//! The likelihood, one observation at a time.

use std::collections::BTreeSet;

use gibbous_math::{ArrayFunction, Family, Unary};
use gibbous_syntax::Diagnostic;
use gibbous_tape::{Graph, NodeId, Op, Rewriter, Rule, Symbols, Value, split_parameters};

use crate::{Law, Model, Node, Nodes};

/// A latent state with more values than this is not summed out.
const MOST_STATES: f64 = 200.0;

/// One unit that cross-validation can leave out.
pub struct Observation {
    /// Its node's name.
    pub name: String,
    /// What was seen: its values, or the ends of its interval. NaN stands for what is not known.
    pub seen: Vec<f64>,
    /// Its log likelihood.
    pub term: Value,
}

/// The observations of a model, in the order of their variables' names and then of their elements.
#[derive(Default)]
pub struct Pointwise {
    /// The observations.
    pub observations: Vec<Observation>,
    /// The variables with elements that belong to one observation, and are summed out of its term.
    pub summed_out: BTreeSet<String>,
    /// The other variables with such elements, and discrete states that several observations share.
    pub conditioned_on: BTreeSet<String>,
    /// The variables observed through constraints that have no probability of their own.
    pub uncounted: BTreeSet<String>,
}

/// Which random nodes read an expression.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Readers {
    None,
    One(usize),
    Many,
}

impl Readers {
    fn add(&mut self, other: Self) {
        *self = match (*self, other) {
            (Self::None, x) | (x, Self::None) => x,
            (a, b) if a == b => a,
            _ => Self::Many,
        };
    }

    /// The readers of every expression, among the distributions that bear on the data.
    fn of(graph: &Graph, nodes: &Nodes) -> Vec<Self> {
        let mut readers = vec![Self::None; graph.size()];
        let mut pending = Vec::new();
        let constraints = nodes.list().iter().filter(|node| node.law == Law::Constraint);
        let is_constrained = graph.reachable(constraints.map(|node| nodes.parameters(node)[0]));
        for (position, node) in nodes.list().iter().enumerate().rev() {
            let matters = |x: NodeId| readers[x.index()] != Self::None || is_constrained[x.index()];
            if node.law == Law::Constraint
                || !(nodes.is_evidence(node) || nodes.unknowns(node).any(matters))
            {
                continue;
            }
            pending.extend(nodes.arguments(node).iter().map(|value| value.node));
            // An expression changes at most twice, so all the walks together take linear time.
            while let Some(next) = pending.pop() {
                let before = readers[next.index()];
                readers[next.index()].add(Self::One(position));
                if readers[next.index()] != before {
                    pending.extend(graph.operands(next));
                }
            }
        }
        readers
    }
}

impl Nodes {
    /// Whether any of the node is observed.
    pub fn has_data(&self, node: &Node) -> bool {
        let is_proper = matches!(node.law, Law::Family(family) if family.is_proper());
        self.is_observed(node) || (is_proper && self.is_evidence(node))
    }

    /// The log density of what is observed of a node. Missing elements are left out of a normal or
    /// t vector, and count at their values in any other.
    pub fn log_likelihood(&self, graph: &mut Graph, node: &Node) -> Value {
        let part = match node.law {
            Law::Family(family) if !self.is_observed(node) => {
                observed_part(graph, self, node, family)
            }
            _ => None,
        };
        part.unwrap_or_else(|| self.log_density(graph, node))
    }
}

impl Model {
    /// Each observation's log likelihood. Missing values are left out, and censored ones count by
    /// their probability.
    pub fn pointwise(&mut self) -> Result<Pointwise, Diagnostic> {
        let readers = Readers::of(self.graph(), &self.nodes);
        let (mut found, mut pointwise) = (Vec::new(), Pointwise::default());
        let mut term_of = vec![None; self.nodes.list().len()];
        for position in 0..term_of.len() {
            let (graph, nodes) = self.parts();
            let node = nodes.list()[position];
            let seen = nodes.values(&node).iter().map(|x| x.known().unwrap_or(f64::NAN)).collect();
            let (owner, seen, term) = match node.law {
                Law::Constraint => match censored(graph, nodes, &node, &readers) {
                    Some((.., term)) if term.known().is_some() => continue,
                    Some(found) => found,
                    None => {
                        if !self.data_of(self.variable_name(&node)).is_empty() {
                            pointwise.uncounted.insert(self.variable_name(&node).into());
                        }
                        continue;
                    }
                },
                Law::Family(_) | Law::Potential if nodes.is_observed(&node) => {
                    (position, seen, nodes.log_density(graph, &node))
                }
                Law::Family(family) if nodes.has_data(&node) => {
                    let Some(term) = observed_part(graph, nodes, &node, family) else {
                        let name = self.node_name(&node);
                        let message =
                            format!("{name} is partly observed, and has no likelihood of its own");
                        return Err(Diagnostic::at(self.span(&node), message));
                    };
                    (position, seen, term)
                }
                _ => continue,
            };
            term_of[owner] = Some(found.len());
            let owner = self.nodes.list()[owner];
            found.push((owner, Observation { name: self.node_name(&owner), seen, term }));
        }
        let has_several = found.len() > 1;
        // A rewriter remembers what reads no replaced state, so each visits an observation only once.
        let (mut rewriters, mut rounds) = (Vec::new(), vec![0; found.len()]);
        // Children come first, so that a state is summed out before the state that chose it.
        for position in (0..term_of.len()).rev().filter(|_| has_several) {
            let (graph, nodes) = self.parts();
            let node = nodes.list()[position];
            let Some(input) = nodes.unknowns(&node).next() else { continue };
            let range = graph.range(input.into());
            let own = match readers[input.index()] {
                Readers::One(reader) => term_of[reader],
                Readers::Many if range.whole => None,
                _ => continue,
            };
            let is_finite = range.whole && range.upper - range.lower < MOST_STATES;
            let list = match own {
                Some(own) if is_finite && nodes.values(&node).len() == 1 => {
                    let (term, round) = (&mut found[own].1.term, &mut rounds[own]);
                    rewriters.resize_with(rewriters.len().max(*round + 1), Rewriter::default);
                    *term = sum_out(graph, nodes, &node, *term, &mut rewriters[*round]);
                    *round += 1;
                    term_of[position] = Some(own);
                    &mut pointwise.summed_out
                }
                None if !range.whole => continue,
                _ => &mut pointwise.conditioned_on,
            };
            list.insert(self.variable_name(&node).into());
        }
        found.sort_by_key(|(node, _)| (self.variable_name(node), self.nodes.offsets(node)[0]));
        pointwise.observations = found.into_iter().map(|pair| pair.1).collect();
        Ok(pointwise)
    }
}

fn sum_out(
    graph: &mut Graph,
    nodes: &Nodes,
    state: &Node,
    term: Value,
    rewriter: &mut Rewriter,
) -> Value {
    let input = nodes.values(state)[0].node;
    let range = graph.range(input.into());
    let given = |value: i64| {
        let prior = nodes.log_density_at(graph, state, &[(value as f64).into()]);
        let rule =
            |node| if node == input { Rule::Replace((value as f64).into()) } else { Rule::Descend };
        rewriter.forget_replacements();
        let likelihood = rewriter.apply(graph, term, rule);
        graph.add(prior, likelihood)
    };
    let terms: Vec<Value> = (range.lower as i64..=range.upper as i64).map(given).collect();
    graph.ln_sum_exp(&terms)
}

/// If a constraint confines a value that nothing else reads: its node, its interval and the
/// interval's log probability.
fn censored(
    graph: &mut Graph,
    nodes: &Nodes,
    constraint: &Node,
    readers: &[Readers],
) -> Option<(usize, Vec<f64>, Value)> {
    let guards = graph.flat_sum([nodes.parameters(constraint)[0]]);
    let is_latent = |x: &NodeId| graph.op(*x) == Op::Input && readers[x.index()] == Readers::None;
    let input = graph.subgraph([guards]).into_iter().rfind(is_latent)?;
    let position = nodes.position_of(input)?;
    let node = &nodes.list()[position];
    let Law::Family(family) = node.law else { return None };
    family.has_cdf().then_some(())?;
    let open = (f64::NEG_INFINITY.into(), f64::INFINITY.into());
    let (mut lower, mut upper) = nodes.limits(node).unwrap_or(open);
    for (guard, _) in graph.terms(guards).collect::<Vec<_>>() {
        let Op::Unary(kind @ (Unary::RequirePositive | Unary::RequireNonNegative)) =
            graph.op(guard)
        else {
            return None;
        };
        let room = graph.operand(guard, 0);
        let room = graph.flat_sum([room]);
        let slope = graph.terms(room).find(|term| term.0 == input)?.1;
        let rest = graph.flat_sum([room, Value::from(input) * -slope]);
        graph.subgraph([rest]).binary_search(&input).err()?;
        // The edge, with its sign turned for an upper one.
        let mut edge = -rest / slope.abs();
        if family.is_discrete() && kind == Unary::RequirePositive {
            edge = (edge.known()?.floor() + 1.0).into();
        }
        if slope > 0.0 {
            lower = graph.max(lower, edge);
        } else {
            upper = -graph.max(-upper, edge);
        }
    }
    let symbols = Symbols::new(graph);
    let parameters: Vec<_> = nodes.parameters(node).iter().map(|&x| symbols.of(x)).collect();
    let mass = |(from, to)| family.ln_interval(symbols.of(from), symbols.of(to), &parameters);
    let inside = mass((lower, upper));
    let term = nodes.limits(node).map_or(inside, |limits| inside - mass(limits)).value;
    Some((position, [lower, upper].map(|end| end.known().unwrap_or(f64::NAN)).into(), term))
}

/// The marginal log density of the observed elements of a normal or t vector.
fn observed_part(graph: &mut Graph, nodes: &Nodes, node: &Node, family: Family) -> Option<Value> {
    let has_precision = matches!(family, Family::MultiNormal | Family::MultiT);
    (has_precision || family == Family::MultiNormalCovariance).then_some(())?;
    let (values, parameters) = (nodes.values(node), nodes.parameters(node));
    let size = values.len();
    let kept: Vec<usize> = (0..size).filter(|&at| values[at].known().is_some()).collect();
    let mut turned = |matrix: &[Value]| match has_precision {
        true => graph.array(ArrayFunction::Inverse, matrix),
        false => matrix.to_vec(),
    };
    let (matrix, freedom) = parameters[size..].split_at(size * size);
    let covariance = turned(matrix);
    let cells = kept.iter().flat_map(|column| kept.iter().map(move |row| row + column * size));
    let matrix = turned(&cells.map(|at| covariance[at]).collect::<Vec<_>>());
    let symbols = Symbols::new(graph);
    let x: Vec<_> = kept.iter().map(|&at| symbols.of(values[at])).collect();
    let own = kept.iter().map(|&at| &parameters[at]).chain(&matrix).chain(freedom);
    let own: Vec<_> = own.map(|&value| symbols.of(value)).collect();
    Some(family.log_density(&x, &split_parameters(family, &own)).value)
}
