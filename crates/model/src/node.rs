//! Random nodes: each with its values, its law and the expressions of its parameters.

use gibbous_math::{Family, Real, Unary, axpy};
use gibbous_syntax::Span;
use gibbous_tape::{Graph, NodeId, Symbol, Symbols, Value, split_parameters};
use smallvec::SmallVec;

/// The logarithm of the least probability that the limits of a truncation may leave.
const LEAST_LN_MASS: f64 = -1e14;

use crate::variates;

/// How a node enters the joint density.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Law {
    /// A distribution.
    Family(Family),
    /// Zero or minus infinity, given as the only parameter: `dinterval`, `dsum`, censoring limits.
    Constraint,
    /// A log density given as the only parameter: `dloglik`, `car.normal`.
    Potential,
    /// A copy of the only parameter, through which no information flows back.
    Cut,
    /// A named formula, kept apart from its users so that the model's graph can be read.
    Formula,
}

/// One pass of a `~` statement.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    /// Its law.
    pub law: Law,
    /// Whether the law is truncated by `T(,)`.
    pub is_truncated: bool,
    /// Numbers the statement, which the nodes of one plate share.
    pub statement: u32,
    /// Numbers the variable.
    pub variable: u32,
    first_value: u32,
    first_argument: u32,
    size: u32,
    arguments: u32,
}

/// All random nodes, parents first, in flat arrays.
#[derive(Clone, Default)]
pub struct Nodes {
    list: Vec<Node>,
    values: Vec<Value>,
    offsets: Vec<u32>,
    /// For each node: its parameters, then any limits. Neighbours that have the same share them.
    arguments: Vec<Value>,
    /// Each unknown and its node, in the order of both.
    owners: Vec<(NodeId, u32)>,
    pub(crate) spans: Vec<Span>,
}

/// Where a node stands in the model.
pub(crate) struct Site<'a> {
    pub statement: u32,
    pub variable: u32,
    pub offsets: &'a [u32],
}

impl Nodes {
    pub(crate) fn push(
        &mut self,
        site: &Site,
        law: Law,
        values: &[Value],
        parameters: &[Value],
        limits: Option<(Value, Value)>,
    ) {
        let first_value = self.values.len() as u32;
        self.values.extend_from_slice(values);
        self.offsets.extend_from_slice(site.offsets);
        let ends = limits.map(<[Value; 2]>::from);
        let own = || parameters.iter().chain(ends.iter().flatten());
        let arguments = own().count() as u32;
        if self.list.last().is_none_or(|last| !self.arguments(last).iter().eq(own())) {
            self.arguments.extend(own());
        }
        let first_argument = self.arguments.len() as u32 - arguments;
        for value in values.iter().filter(|value| value.known().is_none()) {
            if self.owners.last().is_none_or(|last| last.0 < value.node) {
                self.owners.push((value.node, self.list.len() as u32));
            }
        }
        let (statement, variable, size) = (site.statement, site.variable, values.len() as u32);

        let is_truncated = limits.is_some();
        self.list.push(Node {
            law,
            is_truncated,
            statement,
            variable,
            first_value,
            first_argument,
            size,
            arguments,
        });
    }

    /// The nodes, parents first.
    pub fn list(&self) -> &[Node] {
        &self.list
    }

    /// The position in [`Self::list`] of the node that an unknown belongs to.
    pub fn position_of(&self, unknown: NodeId) -> Option<usize> {
        self.owners
            .binary_search_by_key(&unknown, |owner| owner.0)
            .ok()
            .map(|found| self.owners[found].1 as usize)
    }

    /// The node that an unknown belongs to.
    pub fn owner(&self, unknown: NodeId) -> Option<&Node> {
        self.position_of(unknown).map(|position| &self.list[position])
    }

    /// A node's elements: constants where observed, inputs where unknown.
    pub fn values(&self, node: &Node) -> &[Value] {
        &self.values[node.first_value as usize..][..node.size as usize]
    }

    /// The place of each of a node's elements in its variable.
    pub fn offsets(&self, node: &Node) -> &[u32] {
        &self.offsets[node.first_value as usize..][..node.size as usize]
    }

    /// Everything that a node reads: its parameters, then any limits.
    pub fn arguments(&self, node: &Node) -> &[Value] {
        &self.arguments[node.first_argument as usize..][..node.arguments as usize]
    }

    /// A node's parameters, end to end.
    pub fn parameters(&self, node: &Node) -> &[Value] {
        &self.arguments(node)[..node.arguments as usize - 2 * usize::from(node.is_truncated)]
    }

    /// The limits of `T(,)`, infinite where blank.
    pub fn limits(&self, node: &Node) -> Option<(Value, Value)> {
        self.arguments(node)
            .last_chunk()
            .filter(|_| node.is_truncated)
            .map(|&[lower, upper]| (lower, upper))
    }

    /// A node's distinct unknowns, in order.
    pub fn unknowns(&self, node: &Node) -> impl Iterator<Item = NodeId> {
        // The upper triangle of a symmetric matrix repeats the lower.
        let mut latest = NodeId::ONE;
        self.values(node).iter().map(|value| value.node).filter(move |&id| {
            let is_new = id > latest;
            latest = latest.max(id);
            is_new
        })
    }

    /// Whether the data give every element.
    pub fn is_observed(&self, node: &Node) -> bool {
        self.unknowns(node).next().is_none()
    }

    /// Whether the node says something about its parents, whatever lies below it.
    pub fn is_evidence(&self, node: &Node) -> bool {
        match node.law {
            Law::Constraint | Law::Potential => true,
            Law::Cut | Law::Formula => false,
            // A Dirichlet's structural zeros are not observations.
            Law::Family(Family::Dirichlet) => self.is_observed(node),
            Law::Family(family) => {
                !family.is_proper() || self.values(node).iter().any(|x| x.known().is_some())
            }
        }
    }

    /// A node's log density.
    pub fn log_density(&self, graph: &mut Graph, node: &Node) -> Value {
        self.log_density_at(graph, node, self.values(node))
    }

    /// Whether two nodes are observations of one multivariate normal.
    pub fn are_one_sample(&self, a: &Node, b: &Node) -> bool {
        let is_member =
            |node: &Node| node.law == Law::Family(Family::MultiNormal) && self.is_observed(node);
        (a.first_argument, a.size) == (b.first_argument, b.size) && is_member(a) && is_member(b)
    }

    /// The log density of nodes that [are one sample](Self::are_one_sample), from their mean and their scatter.
    pub fn sample_log_density(&self, graph: &mut Graph, sample: &[Node]) -> Value {
        let (node, size, count) = (&sample[0], sample[0].size as usize, sample.len() as f64);
        if sample.len() == 1 {
            return self.log_density(graph, node);
        }
        let row = |node: &Node| Vec::from_iter(self.values(node).iter().map(|x| x.offset));
        let (mut mean, mut scatter) = (vec![0.0; size], vec![0.0; size * size]);
        sample.iter().for_each(|node| axpy(count.recip(), &row(node), &mut mean));
        for mut row in sample.iter().map(row) {
            axpy(-1.0, &mean, &mut row);
            scatter.chunks_mut(size).zip(&row).for_each(|(column, &x)| axpy(x, &row, column));
        }
        let at_mean = self.log_density_at(
            graph,
            node,
            &Vec::from_iter(mean.into_iter().map(Value::constant)),
        );
        let spread = self.parameters(node)[size..]
            .iter()
            .zip(scatter)
            .map(|(&precision, x)| precision * (-0.5 * x));
        graph.sum(spread.chain([at_mean * count]))
    }

    /// A node's log density at other values than its own.
    pub fn log_density_at(&self, graph: &mut Graph, node: &Node, values: &[Value]) -> Value {
        let family = match node.law {
            Law::Family(family) => family,
            Law::Constraint | Law::Potential => return self.parameters(node)[0],
            Law::Cut | Law::Formula => return Value::ZERO,
        };
        let symbols = Symbols::new(graph);
        let lift = |values: &[Value]| {
            values.iter().map(|&value| symbols.of(value)).collect::<SmallVec<[Symbol; 4]>>()
        };
        let (x, parameters) = (lift(values), lift(self.parameters(node)));
        let density = family.log_density(&x, &split_parameters(family, &parameters));
        let Some((lower, upper)) = self.limits(node) else { return density.value };
        let (lower, upper) = (symbols.of(lower), symbols.of(upper));
        let guards = [x[0] - lower, upper - x[0]].map(|room| room.apply(Unary::RequireNonNegative));
        let ln_mass = family.ln_interval(lower, upper, &parameters);
        let truncated = Symbol::sum(&[density, guards[0], guards[1], -ln_mass]).value;
        // So far out, the density and the mass cancel to nothing but rounding errors, which could pass for a mode.
        let ln_mass = ln_mass.value;
        drop((x, parameters));
        let excess = graph.max(-ln_mass + LEAST_LN_MASS, Value::ZERO);
        graph.subtract(truncated, excess)
    }

    /// A fresh draw from a node's law, given its parents. `None` if the law is not a distribution.
    pub fn draw(&self, graph: &mut Graph, node: &Node) -> Option<Vec<Value>> {
        match node.law {
            Law::Family(family) if family.is_proper() => Some(variates::any(
                graph,
                family,
                self.parameters(node),
                self.limits(node),
                node.size as usize,
            )),
            Law::Cut | Law::Formula => Some(self.parameters(node).to_vec()),
            _ => None,
        }
    }

    /// The lowest and highest value of each element, as expressions of the parents.
    pub fn support(&self, graph: &mut Graph, node: &Node) -> (Value, Value) {
        match node.law {
            Law::Family(family) => support(graph, family, self.parameters(node), self.limits(node)),
            _ => (f64::NEG_INFINITY.into(), f64::INFINITY.into()),
        }
    }
}

pub(crate) fn support(
    graph: &mut Graph,
    family: Family,
    parameters: &[Value],
    limits: Option<(Value, Value)>,
) -> (Value, Value) {
    let symbols = Symbols::new(graph);
    let parameters: SmallVec<[Symbol; 4]> =
        parameters.iter().map(|&value| symbols.of(value)).collect();
    let (lowest, highest) = family.support(symbols.of(0.0), &split_parameters(family, &parameters));
    let (lowest, highest) = (lowest.value, highest.value);
    drop(parameters);
    limits.map_or((lowest, highest), |(lower, upper)| {
        (graph.max(lowest, lower), -graph.max(-highest, -upper))
    })
}
