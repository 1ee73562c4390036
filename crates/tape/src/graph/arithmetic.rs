//! Sums, products and powers, in a canonical form so that equal expressions meet.

use std::collections::BinaryHeap;

use foldhash::HashMap;
use gibbous_math::Unary;
use smallvec::SmallVec;

use super::{Graph, NodeId, Op, Value};

/// A sum with more terms stays one shared node inside other sums, or recurrences would be quadratic.
const INLINED_TERMS: usize = 8;

type Terms = SmallVec<[(NodeId, f64); 12]>;

impl Graph {
    /// `a + b`.
    pub fn add(&mut self, a: Value, b: Value) -> Value {
        self.sum([a, b])
    }

    /// `a - b`.
    pub fn subtract(&mut self, a: Value, b: Value) -> Value {
        self.sum([a, -b])
    }

    /// The sum of any number of values, with like terms merged.
    pub fn sum(&mut self, parts: impl IntoIterator<Item = Value>) -> Value {
        let (mut terms, mut offset) = (Terms::new(), 0.0);
        for part in parts {
            offset += part.offset;
            if part.node != NodeId::ONE {
                terms.push((part.node, part.scale));
            }
        }
        if terms.len() > 1 && offset.is_finite() {
            for (node, scale) in std::mem::take(&mut terms) {
                offset += self.spell_out(node, scale, &mut terms);
            }
        }
        self.gather(terms, offset)
    }

    /// The sum with every nested sum opened, so that [`Self::terms`] lists its nonlinear atoms.
    pub fn flat_sum(&mut self, parts: impl IntoIterator<Item = Value>) -> Value {
        let (mut terms, mut offset) = (Terms::new(), 0.0);
        let mut totals: HashMap<NodeId, f64> = HashMap::default();
        // Opening the latest sum first means that each is opened once, however often it is shared.
        let mut sums = BinaryHeap::new();
        let mut enter = |node: NodeId,
                         weight: f64,
                         totals: &mut HashMap<NodeId, f64>,
                         sums: &mut BinaryHeap<NodeId>| {
            match self.op(node) {
                Op::One => offset += weight,
                op @ (Op::Linear | Op::Input) => {
                    *totals.entry(node).or_insert_with(|| {
                        sums.extend((op == Op::Linear).then_some(node));
                        0.0
                    }) += weight;
                }
                _ => terms.push((node, weight)),
            }
        };
        for part in parts {
            enter(NodeId::ONE, part.offset, &mut totals, &mut sums);
            enter(part.node, part.scale, &mut totals, &mut sums);
        }
        while let Some(sum) = sums.pop() {
            let total = totals.remove(&sum).unwrap_or_default();
            for (&node, weight) in self.operands(sum).iter().zip(self.weights(sum)) {
                enter(node, total * weight, &mut totals, &mut sums);
            }
        }
        terms.extend(totals);
        self.gather(terms, offset)
    }

    /// The weighted nodes that a value adds to its offset, one level deep.
    pub fn terms(&self, value: Value) -> impl Iterator<Item = (NodeId, f64)> {
        let is_sum = self.op(value.node) == Op::Linear;
        let alone = (!is_sum && value.node != NodeId::ONE).then_some((value.node, value.scale));
        let inner = self.operands(value.node).iter().zip(self.weights(value.node));

        inner.map(move |(&node, weight)| (node, weight * value.scale)).chain(alone)
    }

    /// `a * b`, where zero times anything is zero.
    pub fn multiply(&mut self, a: Value, b: Value) -> Value {
        match (a.known(), b.known()) {
            (Some(factor), known) if factor.is_finite() || known.is_some() => return b * factor,
            (_, Some(factor)) if factor.is_finite() => return a * factor,
            _ => {}
        }
        let ((a_scale, a), (b_scale, b)) = (self.factored(a), self.factored(b));
        let product = if a == b {
            self.unary(Unary::Square, a.into())
        } else if let Some(link) = self.fused_odds(a.min(b), a.max(b)) {
            link
        } else if let Some(hinge) = self.hinge(a, b).or_else(|| self.hinge(b, a)) {
            hinge
        } else {
            self.find_or_push(Op::Product, &[a.min(b), a.max(b)], &[]).into()
        };
        let product = product * (a_scale * b_scale);
        // Factors taken out of exponentials cancel only to rounding, and `1 - p` must still be recognised.
        if (product.scale - 1.0).abs() < 1e-14 { Value { scale: 1.0, ..product } } else { product }
    }

    /// `a / b`.
    pub fn divide(&mut self, a: Value, b: Value) -> Value {
        // 49 * (1 / 49) is below 1, which matters once a count is truncated or compared.
        let is_count = a.known().is_none() && self.range(a).whole;
        match b.known() {
            Some(divisor) if a.known().is_some() => a / divisor,
            Some(divisor) if divisor.abs().log2().fract() == 0.0 => a / divisor,
            _ if is_count || (self.range(a).whole && self.range(b).whole && a != Value::ZERO) => {
                self.operation(Op::Quotient, &[a, b])
            }
            _ => {
                let reciprocal = self.unary(Unary::Recip, b);
                self.multiply(a, reciprocal)
            }
        }
    }

    /// `base ^ exponent`.
    pub fn power(&mut self, base: Value, exponent: Value) -> Value {
        match (base.known(), exponent.known()) {
            (Some(base), Some(exponent)) => base.powf(exponent).into(),
            (_, Some(0.0)) | (Some(1.0), _) => Value::ONE,
            (_, Some(1.0)) => base,
            (_, Some(2.0)) => self.unary(Unary::Square, base),
            (_, Some(0.5)) => self.unary(Unary::Sqrt, base),
            (_, Some(3.0 | 4.0)) => {
                let lower = self.power(base, exponent - 1.0);
                self.multiply(lower, base)
            }
            (_, Some(-2.0 | -1.0 | -0.5)) => {
                let positive = self.power(base, -exponent);
                self.unary(Unary::Recip, positive)
            }
            _ if self.range(base).lower >= 0.0
                && !(self.range(base).whole && self.range(exponent).whole) =>
            {
                let ln_base = self.unary(Unary::Ln, base);
                let ln_power = self.multiply(exponent, ln_base);
                self.unary(Unary::Exp, ln_power)
            }
            _ => self.operation(Op::Power, &[base, exponent]),
        }
    }

    /// `weight * a * b`, kept whole so that Gaussian structure stays visible.
    pub fn quadratic(&mut self, weight: Value, a: Value, b: Value) -> Value {
        if a.known().is_some() || b.known().is_some() || weight == Value::ZERO {
            let product = self.multiply(a, b);
            return self.multiply(weight, product);
        }
        let (scale, weight) = self.factored(weight);
        let a_node = self.node_for(a);
        let b_node = if a == b { a_node } else { self.node_for(b) };
        let operands = [weight, a_node.min(b_node), a_node.max(b_node)];
        Value::from(self.find_or_push(Op::Quadratic, &operands, &[])) * scale
    }

    /// The sum of each weight times its `a`, times `b`. Where the weights are made of a few nodes, as in a known
    /// matrix times a precision, there is one product for each of those, and the rest is a matrix product.
    pub fn bilinear(&mut self, weights: &[Value], a: &[Value], b: Value) -> Value {
        let mut pairs: Vec<(Value, Value)> =
            weights.iter().copied().zip(a.iter().copied()).collect();
        pairs.retain(|pair| pair.0 != Value::ZERO);
        let parts = |&(weight, a): &(Value, Value)| {
            let all = self.terms(weight).chain([(NodeId::ONE, weight.offset)]);
            all.filter(|term| term.1 != 0.0).map(move |(node, scale)| (node, a * scale))
        };
        let mut parts: Vec<(NodeId, Value)> = pairs.iter().flat_map(parts).collect();
        parts.sort_by_key(|part| part.0);
        let groups = || parts.chunk_by(|a, b| a.0 == b.0);
        if 2 * groups().count() <= pairs.len() && weights.iter().all(|x| x.offset.is_finite()) {
            pairs = groups()
                .map(|group| (group[0].0.into(), self.sum(group.iter().map(|x| x.1))))
                .collect();
        }
        let products: Vec<Value> =
            pairs.into_iter().map(|(weight, a)| self.quadratic(weight, a, b)).collect();
        self.sum(products)
    }

    /// A node that equals the value.
    pub fn node_for(&mut self, value: Value) -> NodeId {
        if let Some(node) = value.as_node() {
            return node;
        }
        let mut terms = Terms::new();
        let mut offset = value.offset;
        if value.node != NodeId::ONE {
            offset += self.spell_out(value.node, value.scale, &mut terms);
        }
        if offset != 0.0 || terms.is_empty() {
            terms.insert(0, (NodeId::ONE, offset));
        }
        self.linear_node(&terms)
    }

    /// The node of an operation with no simplification left to do.
    pub(super) fn operation(&mut self, op: Op, operands: &[Value]) -> Value {
        let nodes: SmallVec<[NodeId; 8]> =
            operands.iter().map(|&value| self.node_for(value)).collect();
        self.find_or_push(op, &nodes, &[]).into()
    }

    /// A value as a finite multiple of a node.
    fn factored(&mut self, value: Value) -> (f64, NodeId) {
        match value.known() {
            Some(number) if number.is_finite() => (number, NodeId::ONE),
            None if value.offset == 0.0 => (value.scale, value.node),
            _ => (1.0, self.node_for(value)),
        }
    }

    /// Appends a multiple of a node, opened if it is a short sum, and returns its constant part.
    fn spell_out(&self, node: NodeId, scale: f64, terms: &mut Terms) -> f64 {
        if self.op(node) != Op::Linear || self.operands(node).len() > INLINED_TERMS {
            terms.push((node, scale));
            return 0.0;
        }
        let mut offset = 0.0;
        for (&term, weight) in self.operands(node).iter().zip(self.weights(node)) {
            if term == NodeId::ONE {
                offset = weight * scale;
            } else {
                terms.push((term, weight * scale));
            }
        }
        offset
    }

    fn gather(&mut self, mut terms: Terms, offset: f64) -> Value {
        if !offset.is_finite() {
            return offset.into();
        }
        terms.sort_unstable_by_key(|&(node, _)| node);
        terms.dedup_by(|later, earlier| {
            let alike = later.0 == earlier.0;
            if alike {
                // What is left when terms cancel is rounding, and would tie together what is independent.
                let total = earlier.1 + later.1;
                earlier.1 =
                    if total.abs() <= 4.0 * f64::EPSILON * later.1.abs() { 0.0 } else { total };
            }
            alike
        });
        terms.retain(|&mut (_, weight)| weight != 0.0);
        match terms[..] {
            [] => offset.into(),
            [(node, scale)] => Value { scale, node, offset },
            [(first, weight), ..] if self.is_whole_simplex(first, &terms) => {
                (offset + weight).into()
            }
            _ => Value::from(self.linear_node(&terms)) + offset,
        }
    }

    fn is_whole_simplex(&self, first: NodeId, terms: &[(NodeId, f64)]) -> bool {
        terms[terms.len() - 1].0.index() == first.index() + terms.len() - 1
            && self.simplexes.get(&first) == Some(&(terms.len() as u32))
            && terms.iter().all(|term| term.1 == terms[0].1)
    }

    fn linear_node(&mut self, terms: &[(NodeId, f64)]) -> NodeId {
        if let [(node, 1.0)] = *terms {
            return node;
        }
        let nodes: SmallVec<[NodeId; 12]> = terms.iter().map(|term| term.0).collect();
        let weights: SmallVec<[f64; 12]> = terms.iter().map(|term| term.1).collect();
        self.find_or_push(Op::Linear, &nodes, &weights)
    }
}
