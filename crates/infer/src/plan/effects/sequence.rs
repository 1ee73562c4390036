//! Rescales effects one after another, each given those before it. That needs no Gaussian block, so it suits
//! bounded effects, nonlinear series, and pedigrees whose factor would fill in.

use foldhash::HashMap;
use gibbous_model::Model;
use gibbous_tape::{NodeId, Range, Value};

use super::likeness::{has_likeness, has_unknown_spread, likeness};
use super::observations::{self, Observation};
use super::{Effect, Effects, Pull};
use crate::joint::Unknown;
use crate::plan::coordinates::Coordinates;
use crate::rules::affine::by_variable;

/// Fewer effects make no funnel worth the work.
pub const FEWEST: usize = 4;

pub struct Sequence<'a> {
    /// Whether each node reads what was integrated out.
    pub is_stale: &'a [bool],
    pub plain: &'a HashMap<NodeId, Coordinates>,
}

impl Sequence<'_> {
    /// Takes out the innovations of recurrences whose steps are mostly observed with Gaussian errors.
    pub fn innovations(&self, model: &mut Model, unknowns: &mut Vec<Unknown>) -> Vec<Unknown> {
        let states = model.recurrences();
        if states.is_empty() {
            return Vec::new();
        }
        let is_read = model.graph().reachable(states.into_iter().map(Value::from));
        let read = Vec::from_iter(unknowns.iter().copied().filter(|x| is_read[x.first.index()]));
        let mut found = Vec::new();
        for series in self.variables(model, &read) {
            let mut observed =
                Vec::from_iter(self.observations(model, &series).iter().map(|x| x.effect));
            observed.sort_unstable();
            observed.dedup();
            if 2 * observed.len() > series.len() {
                unknowns.retain(|unknown| unknown.variable != series[0].variable);
                found.extend(series);
            }
        }
        found
    }

    /// The elements of the variables that are mostly effects.
    pub fn effects(&self, model: &Model, unknowns: &[Unknown]) -> Vec<Unknown> {
        let is_wanted = |variable: &Vec<Unknown>| {
            2 * variable.iter().filter(|x| has_unknown_spread(model, x)).count() > variable.len()
        };
        self.variables(model, unknowns).filter(is_wanted).flatten().collect()
    }

    fn variables(
        &self,
        model: &Model,
        unknowns: &[Unknown],
    ) -> impl Iterator<Item = Vec<Unknown>> + use<> {
        let nodes = model.nodes();
        let is_fit = |unknown: &Unknown| {
            let parents = nodes.arguments(&nodes.list()[unknown.node as usize]);
            has_likeness(model, unknown) && parents.iter().all(|x| !self.is_stale[x.node.index()])
        };
        let fit = Vec::from_iter(unknowns.iter().copied().filter(is_fit));
        by_variable(&fit).into_iter().filter(|variable| variable.len() >= FEWEST)
    }

    fn observations(&self, model: &mut Model, effects: &[Unknown]) -> Vec<Observation> {
        let coordinate = |x: &Unknown| (x.first, self.plain[&x.first].inverses[0]);
        observations::find(model, &Vec::from_iter(effects.iter().map(coordinate)), self.is_stale)
    }

    /// Adds these effects, which are in order, to those of a block.
    pub fn extend(&self, model: &mut Model, found: &mut Effects, mut steps: Vec<Unknown>) {
        if steps.is_empty() {
            return;
        }
        // If the block is scaled by these effects, they cannot be scaled by it in turn.
        let is_read = model.graph().reachable(found.effects.iter().map(|effect| effect.value));
        let is_above = steps.iter().any(|step| is_read[step.first.index()]);
        let is_barred =
            model.graph().dependents(found.effects.iter().filter(|_| is_above).map(|x| x.input));
        let is_free = |model: &Model, position: u32| {
            let parents = model.nodes().arguments(&model.nodes().list()[position as usize]);
            parents.iter().all(|parent| !is_barred[parent.node.index()])
        };
        steps.retain(|step| is_free(model, step.node));
        let mut exact = vec![Vec::new(); steps.len()];
        for Observation { node, effect, pull } in self.observations(model, &steps) {
            if is_free(model, node) {
                exact[effect].push(pull);
                found.nodes.push(node);
            }
        }
        for (step, mut pulls) in steps.iter().zip(exact) {
            let Some((mean, precision)) = likeness(model, step) else { continue };
            let (graph, input) = (model.parts().0, self.plain[&step.first].inputs[0]);
            let learnt = found.pulls.push_mut(Pull::new(graph, step.variable, &[input]));
            pulls.push([0, 1].map(|at| learnt.terms[at].into()));
            let [information, linear] =
                [0, 1].map(|at| graph.sum(pulls.iter().map(|pull| pull[at])));
            let (total, offset) =
                (graph.add(precision, information), graph.multiply(information, mean));
            let slope = graph.subtract(linear, offset);
            let shift = graph.divide(slope, total);
            let (centre, standard) = (graph.add(mean, shift), graph.input(Range::REAL));
            found.effects.push(Effect::new(graph, [input, standard], centre, total));
            found.nodes.push(step.node);
            found.bounded.extend(Some(step.first).filter(|&own| own != input));
        }
    }
}
