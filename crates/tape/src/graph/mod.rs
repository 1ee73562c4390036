//! The store of expressions: flat arrays in which each distinct expression occurs once.

mod arithmetic;
mod binding;
mod functions;
mod hinge;
mod range;
mod rewrite;
mod store;
mod symbol;
mod unary;
mod value;

pub use binding::Bound;

use foldhash::HashMap;
use gibbous_math::{ArrayFunction, Family, Unary};

pub use range::Range;
pub use rewrite::{Rewriter, Rule};
use store::Store;
pub use symbol::{Symbol, Symbols};
pub use value::{NodeId, Value};

/// What a node computes from its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Op {
    /// The constant 1; a `Linear` node of it alone is any other constant.
    One,
    /// A value supplied at run time.
    Input,
    /// A weighted sum.
    Linear,
    /// A function of one operand.
    Unary(Unary),
    /// `a * b`, where zero times anything is zero.
    Product,
    /// `a / b`, rounded once, for counts that may be compared or truncated next.
    Quotient,
    /// `a ^ b`.
    Power,
    /// The larger of two.
    Max,
    /// `weight * a * b`, the kernel of a Gaussian density.
    Quadratic,
    /// The logarithm of the summed exponentials of two operands.
    LnAddExp,
    /// The same for three or more.
    LnSumExp,
    /// The first operand, from 1, picks one of the others.
    Select,
    /// A function with several results, read through the `Part` nodes that follow it.
    Array(ArrayFunction),
    /// The value and slope of a [`spline`](crate::spline), as `Part` nodes. Its control points follow its argument, and have no gradient.
    Spline,
    /// A random draw, read through the `Part` nodes that follow it. The first operand numbers its stream.
    Draw(Draw),
    /// One result of the `Array` or `Draw` node that is its operand.
    Part,
}

/// The kinds of random draw, with the operands that follow the stream's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Draw {
    /// A standard normal.
    Normal,
    /// A uniform, strictly between 0 and 1.
    Uniform,
    /// The logarithm of a gamma variate of unit rate: the shape.
    LnGamma,
    /// A position, from 0: the probability of each.
    Category,
    /// A vector with the log density `b'x - x'Qx / 2`: `b`, then `Q`.
    Gaussian,
    /// Any distribution: its parameters, end to end.
    Family(Family),
    /// A truncated scalar distribution: the lower end, the upper end, the parameters.
    Between(Family),
}

/// Scalar expressions, simplified as they are built.
#[derive(Clone, Default)]
pub struct Graph {
    store: Store,
    /// The size of each run of inputs that sums to one, by its first.
    simplexes: HashMap<NodeId, u32>,
    streams: u32,
}

impl Graph {
    /// The number of nodes.
    #[inline]
    pub fn size(&self) -> usize {
        self.store.size()
    }

    /// The number of operands over all nodes, which measures the graph's memory.
    pub fn edges(&self) -> usize {
        self.store.edges
    }

    /// The number of operands over the nodes that a value reads, which measures its cost.
    pub fn edges_under(&self, root: Value) -> usize {
        self.subgraph([root]).iter().map(|&node| self.operands(node).len()).sum()
    }

    /// Every node, operands first.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        (0..self.size() as u32).map(NodeId)
    }

    /// What a node computes.
    #[inline]
    pub fn op(&self, node: NodeId) -> Op {
        self.store.op(node)
    }

    /// What a node reads.
    #[inline]
    pub fn operands(&self, node: NodeId) -> &[NodeId] {
        self.store.operands(node)
    }

    /// The weights of a `Linear` node's operands; none for any other node.
    #[inline]
    pub fn weights(&self, node: NodeId) -> &[f64] {
        self.store.weights(node)
    }

    /// A node's operand as a value, with constants and single terms unwrapped.
    pub fn operand(&self, node: NodeId, position: usize) -> Value {
        self.unwrapped(self.operands(node)[position])
    }

    /// A node as a value, with constants and single terms unwrapped.
    pub fn unwrapped(&self, node: NodeId) -> Value {
        if self.op(node) != Op::Linear {
            return node.into();
        }
        match (self.operands(node), self.weights(node)) {
            (&[NodeId::ONE], &[constant]) => constant.into(),
            (&[term], &[scale]) => Value::from(term) * scale,
            (&[NodeId::ONE, term], &[offset, scale]) => Value::from(term) * scale + offset,
            _ => node.into(),
        }
    }

    /// A new run-time value.
    pub fn input(&mut self, range: Range) -> NodeId {
        self.store.push(Op::Input, &[], &[], range)
    }

    /// New inputs that are known to sum to one.
    pub fn simplex(&mut self, size: usize) -> Vec<NodeId> {
        self.simplexes.insert(NodeId(self.size() as u32), size as u32);
        (0..size).map(|_| self.input(Range::between(0.0, 1.0))).collect()
    }

    /// Records that an input is confined to a smaller range than it was given.
    pub fn narrow(&mut self, input: NodeId, lower: f64, upper: f64) {
        let range = self.node_range(input);
        let (lower, upper) = (range.lower.max(lower), range.upper.min(upper));
        self.store.set_range(input, Range { lower, upper, ..range });
    }

    /// Marks the nodes that the values read, directly or not.
    pub fn reachable(&self, roots: impl IntoIterator<Item = Value>) -> Vec<bool> {
        let mut marks = vec![false; self.size()];
        roots.into_iter().for_each(|root| marks[root.node.index()] = true);
        for node in self.nodes().rev() {
            if marks[node.index()] {
                self.operands(node).iter().for_each(|operand| marks[operand.index()] = true);
            }
        }
        marks
    }

    /// The nodes that the values read, in order. Costs nothing for the rest of the graph.
    pub fn subgraph(&self, roots: impl IntoIterator<Item = Value>) -> Vec<NodeId> {
        self.subgraph_through(roots, |operand| operand)
    }

    /// The same, with each operand read as `alias` says.
    pub(crate) fn subgraph_through(
        &self,
        roots: impl IntoIterator<Item = Value>,
        alias: impl Fn(NodeId) -> NodeId,
    ) -> Vec<NodeId> {
        let mut seen = vec![0u64; self.size().div_ceil(64)];
        let mut pending = Vec::new();
        let mut visit = |node: NodeId, pending: &mut Vec<NodeId>| {
            let (word, bit) = (&mut seen[node.index() / 64], 1 << (node.0 % 64));
            if *word & bit == 0 {
                *word |= bit;
                pending.push(node);
            }
        };
        roots.into_iter().for_each(|root| visit(alias(root.node), &mut pending));
        while let Some(node) = pending.pop() {
            self.operands(node).iter().for_each(|&operand| visit(alias(operand), &mut pending));
        }
        for (position, mut word) in seen.into_iter().enumerate() {
            while word != 0 {
                pending.push(NodeId(position as u32 * 64 + word.trailing_zeros()));
                word &= word - 1;
            }
        }
        pending
    }

    /// Marks the nodes that read any of the sources, directly or not, and the sources themselves.
    pub fn dependents(&self, sources: impl IntoIterator<Item = NodeId>) -> Vec<bool> {
        let mut marks = vec![false; self.size()];
        sources.into_iter().for_each(|source| marks[source.index()] = true);
        for node in self.nodes() {
            marks[node.index()] |= self.operands(node).iter().any(|operand| marks[operand.index()]);
        }
        marks
    }

    /// The `Part` nodes of an `Array` or `Draw` node.
    pub fn parts(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let is_part =
            move |&part: &NodeId| self.op(part) == Op::Part && self.operands(part) == [node];
        (node.0 + 1..self.size() as u32).map(NodeId).take_while(is_part)
    }

    fn node_range(&self, node: NodeId) -> Range {
        self.store.range(node)
    }

    /// The node for an operation, which is made only if the graph does not have it yet.
    fn find_or_push(&mut self, op: Op, operands: &[NodeId], weights: &[f64]) -> NodeId {
        self.store.find(op, operands, weights).unwrap_or_else(|vacancy| {
            let node =
                self.store.push(op, operands, weights, self.deduce_range(op, operands, weights));
            self.store.enter(vacancy, node);
            node
        })
    }
}
