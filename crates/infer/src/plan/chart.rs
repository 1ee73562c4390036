//! The coordinates of all the unknowns together: freed from their limits, bent, and rescaled.

use foldhash::{HashMap, HashSet};
use gibbous_model::Model;
use gibbous_tape::{Graph, NodeId, Value};

use super::coordinates::{Bend, Coordinates};
use super::division::Division;
use super::effects::{Effect, Effects};
use super::layout::Layout;
use crate::joint::{Form, Joint, Unknown};
use crate::rules::affine::by_variable;

/// Variables with more elements are latent detail, which is neither bent nor much watched.
const MOST_TOP_LEVEL: usize = 12;
const MOST_BENT: usize = 40;
const MOST_WATCHED: usize = 48;

pub struct Chart {
    /// The unknowns of each variable.
    pub variables: Vec<Vec<Unknown>>,
    /// Each unknown's plain coordinates, by its first input.
    plain: HashMap<NodeId, Coordinates>,
    /// For each stage.
    pub effects: Vec<Effects>,
    pub bends: Vec<Bend>,
    /// For each plain coordinate that is bent or rescaled, the one that updates move instead.
    replacements: HashMap<NodeId, NodeId>,
}

impl Chart {
    pub fn new(model: &mut Model, joint: &Joint, divisions: &[Division]) -> (Self, Layout) {
        let draws = || divisions.iter().flat_map(|division| division.gibbs.iter().flatten());
        let is_drawn = model.graph().reachable(draws().map(|draw| draw.0.into()));
        let (mut layout, mut plain) = (Layout::default(), HashMap::default());
        for unknown in &joint.unknowns {
            let stays = matches!(unknown.form, Form::Matrix(_)) && is_drawn[unknown.first.index()];
            let own = if stays {
                Coordinates::identity(unknown)
            } else {
                Coordinates::free(model, joint, unknown)
            };
            layout.add(own.inputs.iter().copied());
            plain.insert(unknown.first, own);
        }
        let (variables, effects) =
            (by_variable(&joint.unknowns), divisions.iter().map(|_| Effects::default()).collect());
        let mut chart =
            Self { variables, plain, effects, bends: Vec::new(), replacements: HashMap::default() };
        // Other updates hold the effects' coordinates still, which a conjugate draw of a parent does not.
        if draws().next().is_none() {
            chart.rescale(model, joint, divisions, &mut layout);
            chart.bend(model.parts().0, divisions, &mut layout);
        }
        (chart, layout)
    }

    fn rescale(
        &mut self,
        model: &mut Model,
        joint: &Joint,
        divisions: &[Division],
        layout: &mut Layout,
    ) {
        self.effects = divisions
            .iter()
            .map(|division| Effects::find(model, joint, &division.smooth, &self.plain))
            .collect();
        self.replacements =
            self.each_effect().map(|effect| (effect.input, effect.standard)).collect();
        layout.add(self.each_effect().map(|effect| effect.standard));
        let pulls = self.effects.iter().flat_map(|found| &found.pulls);
        layout.add(pulls.clone().flat_map(|pull| pull.terms.iter().copied()));
        layout.add(pulls.flat_map(|pull| &pull.targets).filter(|x| x.0 != x.1).map(|x| x.0));
    }

    fn bend(&mut self, graph: &mut Graph, divisions: &[Division], layout: &mut Layout) {
        let is_smooth = graph.reachable(
            divisions.iter().flat_map(|x| &x.smooth).map(|unknown| unknown.first.into()),
        );
        let top_level =
            self.variables.iter().filter(|group| group.len() <= MOST_TOP_LEVEL).flatten();
        // Rescaling leaves a factor of effects with the long tail that was their funnel.
        let is_factor =
            graph.reachable(self.effects.iter().flat_map(|x| &x.factors).map(|&x| x.into()));
        let is_bent = |x: &&Unknown| {
            let is_bounded = !self.plain[&x.first].definitions.is_empty();
            is_smooth[x.first.index()] && (is_bounded || is_factor[x.first.index()])
        };
        let inputs = top_level.filter(is_bent).flat_map(|x| &self.plain[&x.first].inputs);
        let inputs = inputs.filter(|input| !self.replacements.contains_key(input));
        for plain in Vec::from_iter(inputs.copied().take(MOST_BENT)) {
            let bend = self.bends.push_mut(Bend::new(graph, plain));
            // A guess of the plain coordinate lands in the bent one's slot, and is converted there.
            layout.share(plain, bend.input);
            layout.add(bend.control.iter().copied());
            self.replacements.insert(plain, bend.input);
        }
    }

    fn each_effect(&self) -> impl Iterator<Item = &Effect> {
        self.effects.iter().flat_map(|found| &found.effects)
    }

    /// The coordinates that updates of these unknowns move.
    pub fn moved(&self, unknowns: &[Unknown]) -> Vec<NodeId> {
        let plain = unknowns.iter().flat_map(|unknown| &self.plain[&unknown.first].inputs);
        plain.map(|input| *self.replacements.get(input).unwrap_or(input)).collect()
    }

    /// The coordinates by which mixing is judged.
    pub fn watched(&self) -> Vec<NodeId> {
        let sample = |group: &Vec<Unknown>| {
            self.moved(&group[..if group.len() <= MOST_TOP_LEVEL { group.len() } else { 2 }])
        };
        self.variables.iter().flat_map(sample).take(MOST_WATCHED).collect()
    }

    /// The plain coordinates of the unknown that starts at this input, each in terms of the model's unknowns.
    pub fn inverses(&self, first: NodeId) -> impl Iterator<Item = (NodeId, Value)> {
        self.plain
            .get(&first)
            .into_iter()
            .flat_map(|own| own.inputs.iter().copied().zip(own.inverses.iter().copied()))
    }

    /// The effects, which other coordinates stand for.
    pub fn rescaled(&self) -> HashSet<NodeId> {
        self.each_effect().map(|effect| effect.input).collect()
    }

    /// The model's unknowns in terms of the coordinates that updates move.
    pub fn definitions(&self) -> impl Iterator<Item = (NodeId, Value)> {
        let plain = self.plain.values().flat_map(|own| own.definitions.iter().copied());
        let bent = self.bends.iter().map(|bend| (bend.plain, bend.value));
        plain.chain(bent).chain(self.each_effect().map(|effect| (effect.input, effect.value)))
    }

    /// The terms of the log Jacobian of those definitions.
    pub fn ln_jacobian(&self, unknowns: &[Unknown]) -> impl Iterator<Item = Value> {
        let plain = unknowns.iter().flat_map(|unknown| &self.plain[&unknown.first].ln_jacobian);
        let bent = self.bends.iter().map(|bend| bend.ln_jacobian);
        plain.copied().chain(bent).chain(self.each_effect().map(|effect| effect.ln_jacobian))
    }
}
