//! Functions of one value. Fusing a logarithm with the link under it saves work and keeps tails finite.

use gibbous_math::Unary::{self, *};

use super::{Graph, NodeId, Op, Value};

impl Graph {
    /// A function of one value.
    pub fn unary(&mut self, op: Unary, x: Value) -> Value {
        if let Some(number) = x.known() {
            return op.apply(number).into();
        }
        let x = if self.op(x.node) == Op::Linear {
            self.unwrapped(x.node) * x.scale + x.offset
        } else {
            x
        };
        let range = self.range(x);
        let simpler = match op {
            Ln => self.fused_ln(x),
            Exp => self.fused_exp(x),
            Recip if self.ln_odds(x).is_some() => {
                self.ln_odds(x).map(|ln_odds| self.unary(Ilogit, -ln_odds) / x.offset)
            }
            Recip | Square | Sqrt => self.fused_power(op, x),
            Ilogit => self.undone_logit(x),
            Probit => self.inside(Phi, x),
            Phi => self.inside(Probit, x),
            Abs if range.lower >= 0.0 => Some(x),
            Floor | Trunc | RoundEven if range.whole => Some(x),
            Step if range.lower >= 0.0 => Some(Value::ONE),
            Step if range.upper < 0.0 => Some(Value::ZERO),
            IsZero if range.lower > 0.0 || range.upper < 0.0 => Some(Value::ZERO),
            IsZero if range.whole && range.lower == 0.0 && range.upper == 1.0 => Some(-x + 1.0),
            RequireWhole if range.whole => Some(Value::ZERO),
            RequireNonNegative | RequirePositive => self.simpler_guard(op, x),
            _ => None,
        };
        simpler.unwrap_or_else(|| self.operation(Op::Unary(op), &[x]))
    }

    /// `ln x`.
    pub fn ln(&mut self, x: Value) -> Value {
        self.unary(Ln, x)
    }

    /// `exp x`.
    pub fn exp(&mut self, x: Value) -> Value {
        self.unary(Exp, x)
    }

    /// `ln (x / (1 - x))`.
    pub fn logit(&mut self, x: Value) -> Value {
        let (ln_x, ln_rest) = (self.ln(x), self.ln(-x + 1.0));
        self.subtract(ln_x, ln_rest)
    }

    /// The argument, if the value is exactly this function of something.
    pub fn inside(&self, op: Unary, value: Value) -> Option<Value> {
        value.as_node().and_then(|node| self.argument(op, node))
    }

    fn argument(&self, op: Unary, node: NodeId) -> Option<Value> {
        (self.op(node) == Op::Unary(op)).then(|| self.operand(node, 0))
    }

    /// `e` if the value is a positive multiple of `1 + exp(e)`.
    fn ln_odds(&self, x: Value) -> Option<Value> {
        self.argument(Exp, x.node)
            .filter(|_| x.offset > 0.0 && x.scale > 0.0)
            .map(|inner| inner + (x.scale / x.offset).ln())
    }

    /// The product as one link, if it is `exp(e)` times `1 / (1 + exp(e))`.
    pub(super) fn fused_odds(&mut self, odds: NodeId, complement: NodeId) -> Option<Value> {
        let (ln_odds, negated) = (self.argument(Exp, odds)?, self.argument(Ilogit, complement)?);
        let shift = self.add(ln_odds, negated).known()?;
        Some(self.unary(Ilogit, -negated) * shift.exp())
    }

    fn fused_ln(&mut self, x: Value) -> Option<Value> {
        if x.offset == 0.0 && x.scale > 0.0 {
            let ln_node = self.ln_of_node(x.node);
            return Some(ln_node + x.scale.ln());
        }
        if let Some(ln_odds) = self.ln_odds(x) {
            return Some(self.unary(Softplus, ln_odds) + x.offset.ln());
        }
        if x.offset != -x.scale || x.offset <= 0.0 {
            return None;
        }
        let Op::Unary(link) = self.op(x.node) else { return None };
        let inner = self.operand(x.node, 0);
        let ln_complement = match link {
            Ilogit => -self.unary(Softplus, inner),
            Phi => self.unary(LnPhi, -inner),
            Icloglog => -self.exp(inner),
            Step => self.unary(RequirePositive, -inner),
            Exp => self.unary(Ln1mExp, inner),
            _ => return None,
        };
        Some(ln_complement + x.offset.ln())
    }

    /// Whether the node is a sum or product of something that is sampled on a logarithmic scale.
    fn may_be_huge(&self, node: NodeId, depth: usize) -> bool {
        let range = self.node_range(node);
        match self.op(node) {
            Op::Input | Op::Unary(Exp) => {
                !range.whole && range.lower.is_finite() != range.upper.is_finite()
            }
            Op::Linear | Op::Product if depth > 0 => self
                .operands(node)
                .iter()
                .take(32)
                .any(|&operand| self.may_be_huge(operand, depth - 1)),
            _ => false,
        }
    }

    fn ln_of_node(&mut self, node: NodeId) -> Value {
        let is_non_negative =
            |graph: &Self| graph.operands(node).iter().all(|&x| graph.node_range(x).lower >= 0.0);
        if let Some((upper, lower)) = self.difference_of(Ilogit, node.into()) {
            // The difference of two probabilities near 1 would cancel.
            let gap = self.subtract(lower, upper);
            let parts = [
                upper,
                -self.unary(Softplus, upper),
                -self.unary(Softplus, lower),
                self.unary(Ln1mExp, gap),
            ];
            return self.sum(parts);
        }
        let inner = self.operands(node).first().map_or(Value::ZERO, |&first| self.unwrapped(first));
        match self.op(node) {
            Op::Unary(Exp) => inner,
            Op::Unary(Step) => self.unary(RequireNonNegative, inner),
            // The form below shares its softplus with the complement's, but at a huge logit cancels to rounding errors.
            Op::Unary(Ilogit) if self.may_be_huge(inner.node, 3) => -self.unary(Softplus, -inner),
            Op::Unary(Ilogit) => {
                let softplus = self.unary(Softplus, inner);
                self.subtract(inner, softplus)
            }
            Op::Unary(Phi) => self.unary(LnPhi, inner),
            Op::Unary(Icloglog) => {
                let hazard = self.exp(inner);
                self.unary(Ln1mExp, -hazard)
            }
            Op::Unary(Sqrt) => self.ln(inner) * 0.5,
            Op::Unary(Recip) => -self.ln(inner),
            Op::Unary(Square) if is_non_negative(self) => self.ln(inner) * 2.0,
            Op::Product if is_non_negative(self) && self.is_shallow(node) => {
                let parts = [self.ln(inner), self.ln(self.operand(node, 1))];
                self.sum(parts)
            }
            _ => self.operation(Op::Unary(Ln), &[node.into()]),
        }
    }

    /// Whether a nest of products and powers ends soon, so that opening it cannot recurse far.
    fn is_shallow(&self, product: NodeId) -> bool {
        let mut pending = smallvec::SmallVec::<[NodeId; 8]>::from_elem(product, 1);
        for _ in 0..64 {
            let Some(node) = pending.pop() else { return true };
            if matches!(self.op(node), Op::Product | Op::Unary(Sqrt | Recip | Square)) {
                pending.extend_from_slice(self.operands(node));
            }
        }
        false
    }

    /// `(a, b)` if the value is `link(a) - link(b)`.
    fn difference_of(&self, link: Unary, value: Value) -> Option<(Value, Value)> {
        let node = value.as_node().filter(|&node| self.op(node) == Op::Linear)?;
        match (self.operands(node), self.weights(node)) {
            (&[a, b], [1.0, -1.0]) | (&[b, a], [-1.0, 1.0]) => {
                self.argument(link, a).zip(self.argument(link, b))
            }
            _ => None,
        }
    }

    fn fused_exp(&mut self, x: Value) -> Option<Value> {
        // Rows that differ only in an offset then share one exponential.
        if x.offset != 0.0 && x.offset.abs() < 40.0 {
            return Some(self.exp(x - x.offset) * x.offset.exp());
        }
        self.inside(Ln, x).filter(|&inner| self.range(inner).lower >= 0.0)
    }

    fn fused_power(&mut self, op: Unary, x: Value) -> Option<Value> {
        let factor = op.apply(x.scale);
        if x.offset != 0.0 || !factor.is_normal() {
            return None;
        }
        let Op::Unary(below) = self.op(x.node) else {
            return Some(self.operation(Op::Unary(op), &[x.node.into()]) * factor);
        };
        let inner = self.operand(x.node, 0);
        let fused = match (op, below) {
            (Recip, Exp) => self.exp(-inner),
            (Square, Exp) => self.exp(inner * 2.0),
            (Sqrt, Exp) => self.exp(inner * 0.5),
            (Recip, Recip) => inner,
            (Square, Sqrt) | (Sqrt, Square) if self.range(inner).lower >= 0.0 => inner,
            // Reciprocals go outermost, so that 1 / (1 / sqrt(tau))^2 comes back to tau.
            (Square | Sqrt, Recip) => {
                let power = self.unary(op, inner);
                self.unary(Recip, power)
            }
            _ => self.operation(Op::Unary(op), &[x.node.into()]),
        };
        Some(fused * factor)
    }

    /// `p` if the value is `ln p - ln (1 - p)`.
    fn undone_logit(&self, x: Value) -> Option<Value> {
        let (p, rest) = self.difference_of(Ln, x)?;
        (rest == -p + 1.0).then_some(p)
    }

    fn simpler_guard(&mut self, guard: Unary, x: Value) -> Option<Value> {
        let range = self.range(x);
        if range.lower > 0.0
            || (range.lower == 0.0 && (guard == RequireNonNegative || !range.lumpy))
        {
            return Some(Value::ZERO);
        }
        if range.upper < 0.0 {
            return Some(f64::NEG_INFINITY.into());
        }
        // Rising functions are compared by their arguments.
        if let Some((a, b)) =
            [Ilogit, Phi, Icloglog].into_iter().find_map(|link| self.difference_of(link, x))
        {
            let gap = self.subtract(a, b);
            return Some(self.unary(guard, gap));
        }
        let edge = -x.offset / x.scale;
        let inner_edge = match self.op(x.node) {
            Op::Unary(Exp) if edge > 0.0 => edge.ln(),
            Op::Unary(Ln) if !range.lumpy => edge.exp(),
            _ => return None,
        };
        Some(self.unary(guard, (self.operand(x.node, 0) - inner_edge) * x.scale.signum()))
    }
}
