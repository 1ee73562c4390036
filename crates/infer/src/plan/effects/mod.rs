//! Rescales random effects so that their hyperparameters make no funnel.
//!
//! The data's pull on each effect is summarised as a Gaussian with precision `I` and linear term `h`.
//! For one effect with prior mean `m` and precision `T`, the coordinate `u` is given by
//! `x = (Tm + h) / (T + I) + u / sqrt(T + I)`: the non-centred form where the prior dominates, and the
//! centred one where the data do. Warm-up learns `I` and `h`; any values give the right posterior.

mod block;
mod likeness;
mod observations;
mod predictors;
mod products;
mod sequence;

use foldhash::HashMap;
use gibbous_math::Unary;
use gibbous_model::Model;
use gibbous_tape::{Graph, NodeId, Op, Range, Value};
use sequence::Sequence;

use super::coordinates::Coordinates;
use crate::joint::{Joint, Unknown, triangle};

/// The data's pull on some effects, or on a product that the model makes of them.
pub struct Pull {
    pub variable: u32,
    /// Each node that is pulled, after the input that stands for it while the pull is measured.
    pub targets: Vec<(NodeId, NodeId)>,
    /// The lower triangle of `I`, then `h`.
    pub terms: Vec<NodeId>,
}

/// One effect's change of coordinates.
pub struct Effect {
    /// Its plain coordinate.
    pub input: NodeId,
    /// The coordinate `u`.
    pub standard: NodeId,
    /// The effect in terms of the coordinate and of other effects.
    pub value: Value,
    /// The coordinate in terms of the effects.
    pub inverse: Value,
    pub ln_jacobian: Value,
}

#[derive(Default)]
pub struct Effects {
    pub effects: Vec<Effect>,
    pub pulls: Vec<Pull>,
    /// The positions of the nodes whose densities the coordinates allow for without a pull.
    pub nodes: Vec<u32>,
    /// What the model multiplies effects by.
    pub factors: Vec<NodeId>,
    /// The model's own inputs for the effects whose plain coordinates are other inputs.
    pub bounded: Vec<NodeId>,
    /// Whether some of the effects make a Gaussian block.
    pub has_block: bool,
}

/// Whether the unknown has a location and a spread, and the spread is unknown.
pub fn is_effect(model: &Model, unknown: &Unknown) -> bool {
    block::has_unknown_precision(model, unknown) || likeness::has_unknown_spread(model, unknown)
}

impl Pull {
    fn new(graph: &mut Graph, variable: u32, nodes: &[NodeId]) -> Self {
        let range = |(row, column)| {
            if row == column { Range::between(0.0, f64::INFINITY) } else { Range::REAL }
        };
        let ranges = triangle(nodes.len()).map(range).chain(nodes.iter().map(|_| Range::REAL));
        let terms = ranges.map(|range| graph.input(range)).collect();
        let target = |&node: &NodeId| {
            (if graph.op(node) == Op::Input { node } else { graph.input(Range::REAL) }, node)
        };
        Self { variable, targets: nodes.iter().map(target).collect(), terms }
    }
}

impl Effect {
    fn new(
        graph: &mut Graph,
        [input, standard]: [NodeId; 2],
        mean: Value,
        precision: Value,
    ) -> Self {
        let root = graph.unary(Unary::Sqrt, precision);
        let (deviation, residual) =
            (graph.divide(standard.into(), root), graph.subtract(input.into(), mean));
        let (value, inverse) = (graph.add(mean, deviation), graph.multiply(residual, root));
        Self { input, standard, value, inverse, ln_jacobian: graph.ln(precision) * -0.5 }
    }
}

impl Effects {
    /// Rescales as one Gaussian block the effects that make one, and the others one after another.
    pub fn find(
        model: &mut Model,
        joint: &Joint,
        unknowns: &[Unknown],
        plain: &HashMap<NodeId, Coordinates>,
    ) -> Self {
        let graph = model.graph();
        let is_stale = graph.dependents(joint.definitions.keys().copied());
        // Were another unknown's limit rescaled, two coordinates could each be defined by the other.
        let is_limit = graph.reachable(plain.values().flat_map(|x| &x.definitions).map(|x| x.1));
        let mut unknowns =
            Vec::from_iter(unknowns.iter().copied().filter(|x| !is_limit[x.first.index()]));
        let sequence = Sequence { is_stale: &is_stale, plain };
        let mut steps = sequence.innovations(model, &mut unknowns);
        let mut found = block::find(model, joint, &unknowns, &is_stale);
        // A block that is too dense for pulls on its predictors is better left centred than pulled amiss.
        if joint.pulls_predictors && found.effects.is_empty() {
            return found;
        }
        unknowns.retain(|unknown| found.nodes.binary_search(&unknown.node).is_err());
        steps.extend(sequence.effects(model, &unknowns));
        steps.sort_by_key(|unknown| unknown.node);
        sequence.extend(model, &mut found, steps);
        found
    }
}
