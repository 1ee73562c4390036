//! Finds the Gaussian observations whose pull on an effect is known exactly, given the effects before it.
//! Where their precision is unknown, no learnt pull could follow it.

use gibbous_math::Family;
use gibbous_model::{Law, Model};
use gibbous_tape::{Graph, NodeId, Op, Value};

/// Expressions between an effect and its observation are shallower than this.
const DEEPEST: usize = 6;

/// An observation whose mean is linear in the last effect that it reads.
pub struct Observation {
    /// The position of its node.
    pub node: u32,
    /// The rank of that effect, from 0.
    pub effect: usize,
    /// Its `I` and its `h`.
    pub pull: [Value; 2],
}

/// `effects` are in order, each as its input and the expression of that which is its plain coordinate.
pub fn find(model: &mut Model, effects: &[(NodeId, Value)], is_stale: &[bool]) -> Vec<Observation> {
    let (graph, nodes) = model.parts();
    // For each node, the rank from 1 of the last effect that it reads.
    let mut latest = vec![0u32; graph.size()];
    effects.iter().zip(1..).for_each(|(effect, rank)| latest[effect.0.index()] = rank);
    for node in graph.nodes() {
        let read = graph.operands(node).iter().map(|operand| latest[operand.index()]);
        latest[node.index()] = read.fold(latest[node.index()], u32::max);
    }
    let mut found = Vec::new();
    for (node, position) in nodes.list().iter().zip(0..) {
        let y = match (node.law, nodes.values(node).first().and_then(|y| y.known())) {
            (Law::Family(Family::Normal), Some(y)) => y,
            (Law::Family(Family::LogNormal), Some(y)) => y.ln(),
            _ => continue,
        };
        let [mean, precision] = [0, 1].map(|at| nodes.parameters(node)[at]);
        let rank = latest[mean.node.index()];
        if precision.known().is_some()
            || latest[precision.node.index()] >= rank
            || nodes.arguments(node).iter().any(|x| is_stale[x.node.index()])
        {
            continue;
        }
        let effect = rank as usize - 1;
        let line = Line { latest: &latest, rank, coordinate: effects[effect].1 };
        if let Some([slope, intercept]) = line.of(graph, mean, DEEPEST) {
            let weight = graph.multiply(precision, slope);
            let pull = [slope, -intercept + y].map(|factor| graph.multiply(weight, factor));
            found.push(Observation { node: position, effect, pull });
        }
    }
    found
}

/// Reads values as straight lines in one effect's coordinate.
struct Line<'a> {
    latest: &'a [u32],
    rank: u32,
    coordinate: Value,
}

impl Line<'_> {
    fn reads(&self, node: NodeId) -> bool {
        self.latest[node.index()] == self.rank
    }

    /// The slope and the intercept.
    fn of(&self, graph: &mut Graph, value: Value, depth: usize) -> Option<[Value; 2]> {
        let node = value.node;
        let [slope, intercept] = match (graph.op(node), graph.operands(node)) {
            _ if !self.reads(node) => return Some([Value::ZERO, value]),
            _ if Value::from(node) == self.coordinate => [Value::ONE, Value::ZERO],
            (Op::Product, &[a, b]) if self.reads(a) != self.reads(b) => {
                let (own, factor) = if self.reads(a) { (a, b) } else { (b, a) };
                let line = self.of(graph, own.into(), depth.checked_sub(1)?)?;
                line.map(|part| graph.multiply(part, factor.into()))
            }
            (Op::Linear, operands) => {
                let terms = Vec::from_iter(
                    operands.iter().copied().zip(graph.weights(node).iter().copied()),
                );
                let line = |(node, weight)| {
                    let term = if node == NodeId::ONE { Value::ONE } else { Value::from(node) };
                    self.of(graph, term * weight, depth.checked_sub(1)?)
                };
                let lines: Vec<[Value; 2]> = terms.into_iter().map(line).collect::<Option<_>>()?;
                [0, 1].map(|part| graph.sum(lines.iter().map(|line| line[part])))
            }
            _ => return None,
        };
        Some([slope * value.scale, intercept * value.scale + value.offset])
    }
}
