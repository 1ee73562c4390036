//! Substitution. Rebuilt expressions are simplified afresh, so a known state folds what it decides.

use foldhash::HashMap;
use smallvec::SmallVec;

use super::{Graph, NodeId, Op, Value};

/// What a [`Rewriter`] does with a node.
pub enum Rule {
    /// Leave it, and everything it reads.
    Keep,
    /// Rewrite its operands.
    Descend,
    /// Put this in its place, itself rewritten.
    Replace(Value),
}

/// Applies one substitution to many values, remembering the work they share.
#[derive(Clone, Default)]
pub struct Rewriter {
    changed: HashMap<NodeId, Value>,
    unchanged: Vec<bool>,
    pending: Vec<NodeId>,
    /// If present, a node that cannot simplify is kept, and its changed operands are noted here.
    aliases: Option<HashMap<NodeId, NodeId>>,
}

impl Rewriter {
    pub(super) fn aliasing() -> Self {
        Self { aliases: Some(HashMap::default()), ..Self::default() }
    }

    pub(super) fn into_aliases(self) -> HashMap<NodeId, NodeId> {
        self.aliases.unwrap_or_default()
    }

    /// Prepares for other replacements of the same nodes.
    pub fn forget_replacements(&mut self) {
        if self.changed.capacity() > 8 * self.changed.len() + 64 {
            self.changed = HashMap::default();
        }
        self.changed.clear();
    }

    /// The value with the rule applied throughout.
    pub fn apply(
        &mut self,
        graph: &mut Graph,
        value: Value,
        rule: impl Fn(NodeId) -> Rule,
    ) -> Value {
        self.unchanged.resize(graph.size(), false);
        self.pending.push(value.node);
        while let Some(&node) = self.pending.last() {
            let depth = self.pending.len();
            if !self.is_done(node) {
                match rule(node) {
                    Rule::Keep => self.unchanged[node.index()] = true,
                    Rule::Replace(other) if self.is_done(other.node) => {
                        let result = self.result(graph, other);
                        self.changed.insert(node, result);
                        // A simplification can open a kept node to any depth, and so read what is replaced under it.
                        if let Some(aliases) = &mut self.aliases {
                            aliases.insert(node, graph.node_for(result));
                        }
                    }
                    Rule::Replace(other) => self.pending.push(other.node),
                    Rule::Descend => self.descend(graph, node),
                }
            }
            if self.pending.len() == depth {
                self.pending.pop();
            }
        }
        self.result(graph, value)
    }

    fn is_done(&self, node: NodeId) -> bool {
        self.unchanged[node.index()] || self.changed.contains_key(&node)
    }

    fn result(&self, graph: &Graph, value: Value) -> Value {
        if self.unchanged[value.node.index()] {
            // An operand's wrapper is opened so that the rules see what is inside.
            return graph.unwrapped(value.node) * value.scale + value.offset;
        }
        self.changed[&value.node] * value.scale + value.offset
    }

    /// Whether the node stays, with aliases for its operands. Functions of one value fuse with what
    /// they are given, and constants fold, so those nodes are rebuilt.
    fn keeps(&mut self, graph: &mut Graph, node: NodeId) -> bool {
        let Some(aliases) = &mut self.aliases else { return false };
        let is_constant = |operand| self.changed.get(operand).is_some_and(|x| x.known().is_some());
        if matches!(graph.op(node), Op::Unary(_))
            || graph.unwrapped(node).node != node
            || graph.operands(node).iter().any(is_constant)
        {
            return false;
        }
        for position in 0..graph.operands(node).len() {
            let operand = graph.operands(node)[position];
            if !self.unchanged[operand.index()] {
                aliases.entry(operand).or_insert_with(|| graph.node_for(self.changed[&operand]));
            }
        }
        true
    }

    fn descend(&mut self, graph: &mut Graph, node: NodeId) {
        let depth = self.pending.len();
        for &operand in graph.operands(node).iter().rev() {
            if !self.is_done(operand) {
                self.pending.push(operand);
            }
        }
        if self.pending.len() > depth {
            return;
        }
        if graph.operands(node).iter().all(|operand| self.unchanged[operand.index()])
            || self.keeps(graph, node)
        {
            self.unchanged[node.index()] = true;
            return;
        }
        let x: SmallVec<[Value; 8]> =
            graph.operands(node).iter().map(|&x| self.result(graph, x.into())).collect();
        let rebuilt = match graph.op(node) {
            Op::One | Op::Input | Op::Part => {
                unreachable!("inputs have no operands, and parts change with their whole")
            }
            Op::Linear => {
                let parts: SmallVec<[Value; 8]> =
                    x.iter().zip(graph.weights(node)).map(|(&x, &w)| x * w).collect();
                graph.sum(parts)
            }
            Op::Unary(op) => graph.unary(op, x[0]),
            Op::Product => graph.multiply(x[0], x[1]),
            Op::Quotient => graph.divide(x[0], x[1]),
            Op::Power => graph.power(x[0], x[1]),
            Op::Max => graph.max(x[0], x[1]),
            Op::Quadratic => graph.quadratic(x[0], x[1], x[2]),
            Op::LnAddExp | Op::LnSumExp => graph.ln_sum_exp(&x),
            Op::Select => graph.select(x[0], &x[1..]),
            op @ (Op::Array(_) | Op::Spline | Op::Draw(_)) => {
                let parts: Vec<NodeId> = graph.parts(node).collect();
                let results = match op {
                    Op::Array(function) => graph.array(function, &x),
                    _ => graph.with_parts(op, &x, parts.len()),
                };
                self.changed.extend(parts.into_iter().zip(results));
                Value::ZERO
            }
        };
        self.changed.insert(node, rebuilt);
    }
}
