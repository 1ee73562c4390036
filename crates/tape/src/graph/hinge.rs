//! `x * step(x)` is `max(x, 0)`, which has no jump, so a broken stick with an unknown knot can follow gradients.

use gibbous_math::Unary;

use super::{Graph, NodeId, Op, Value};

impl Graph {
    /// The product as a hinge, if a factor of the first node is a step and one of the second is zero at its edge.
    pub(super) fn hinge(&mut self, stepped: NodeId, other: NodeId) -> Option<Value> {
        let is_step = |split: &(NodeId, NodeId)| self.op(split.0) == Op::Unary(Unary::Step);
        let (step, first) = self.splits(stepped).find(is_step)?;
        let edge = self.operands(step)[0];
        let (multiple, is_square, second) = self.splits(other).find_map(|(factor, rest)| {
            let is_square = self.op(factor) == Op::Unary(Unary::Square);
            let line = if is_square { self.operands(factor)[0] } else { factor };
            Some((self.multiple(line, edge)?, is_square, rest))
        })?;
        let hinge = self.max(self.unwrapped(edge), Value::ZERO) * multiple;
        let hinge = if is_square { self.unary(Unary::Square, hinge) } else { hinge };
        let rest = self.multiply(self.unwrapped(first), self.unwrapped(second));
        Some(self.multiply(rest, hinge))
    }

    /// The ways to write a node as one factor times the rest.
    fn splits(&self, node: NodeId) -> impl Iterator<Item = (NodeId, NodeId)> {
        let pair = (self.op(node) == Op::Product).then(|| self.operands(node));
        [(node, NodeId::ONE)]
            .into_iter()
            .chain(pair.into_iter().flat_map(|x| [(x[0], x[1]), (x[1], x[0])]))
    }

    /// The number that `of` must be multiplied by to give the node.
    fn multiple(&self, node: NodeId, of: NodeId) -> Option<f64> {
        let terms = |node: NodeId| self.terms(node.into());
        let multiple = terms(node).next()?.1 / terms(of).next()?.1;
        terms(node)
            .eq(terms(of).map(|(term, weight)| (term, weight * multiple)))
            .then_some(multiple)
    }
}
