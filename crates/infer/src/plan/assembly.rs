//! Compiles the tapes of a plan's updates, and puts them together as a sweep.

use foldhash::HashMap;
use gibbous_math::ArrayFunction;
use gibbous_model::Model;
use gibbous_syntax::Diagnostic;
use gibbous_tape::{Bound, Graph, NodeId, Op, Value};

use super::chart::Chart;
use super::coordinates::Bend;
use super::division::Division;
use super::effects::{Effects, Pull};
use super::{Plan, Updates};
use crate::joint::{Joint, Substitution, atoms};
use crate::update::{
    Filter, Gibbs, Leaper, Rescaler, Schedule, Smooth, Stage, Sweep, Update, Warp,
};

/// Independence proposals are hopeless in more dimensions than this.
const MOST_LEAPING: usize = 50;

pub struct Assembly<'a> {
    pub plan: &'a mut Plan,
    pub joint: &'a Joint,
    pub chart: &'a Chart,
}

impl Assembly<'_> {
    /// `passed_key` is the input whose slot a filter may use.
    pub fn sweep(
        mut self,
        model: &mut Model,
        divisions: &[Division],
        updates: Updates,
        passed_key: NodeId,
    ) -> Result<Sweep, Diagnostic> {
        let mut stages: Vec<Stage> = Vec::new();
        for (division, effects) in divisions.iter().zip(&self.chart.effects) {
            let graph = model.parts().0;
            let copies = (!stages.is_empty())
                .then(|| self.assignment(graph, self.joint.copies.iter().copied()));
            let mut updates: Vec<Update> = division
                .gibbs
                .iter()
                .map(|draws| Update::Gibbs(self.gibbs(graph, draws)))
                .collect();
            if !division.smooth.is_empty() {
                updates.push(Update::Smooth(Box::new(self.smooth(model, division, effects))));
            }
            if !division.single.is_empty() {
                let graph = model.parts().0;
                let density = self.plan.density(graph);
                let moved = self.chart.moved(&division.single);
                let singles = self.plan.singles(graph, &atoms(graph, density), &moved)?;
                updates.extend(singles.into_iter().map(Update::Single));
            }
            stages.push(Stage { copies, updates });
        }
        let (plan, joint, graph) = (self.plan, self.joint, model.parts().0);
        // With one smooth block and nothing else, its tape is the whole density's.
        let whole = match (&stages[..], &stages[0].updates[..]) {
            ([_], [Update::Smooth(smooth)]) => smooth.machine().clone(),
            _ => plan.density_tape(graph),
        };
        let may_leap = updates == Updates::Gradient
            && !joint.has_counts()
            && stages.len() == 1
            && (1..=MOST_LEAPING).contains(&plan.coordinates.len());
        let leaper = Leaper::new(whole, plan.layout.slots(&plan.coordinates), may_leap);
        let is_drawn = |&(&input, draw): &(&NodeId, &Value)| {
            graph.range(input.into()).whole && draw.known().is_none()
        };
        let drawn_back = plan.substitution.definitions.iter().filter(is_drawn).count();
        let watched = plan.layout.slots(&self.chart.watched());
        let filter = (!joint.filter.is_empty()).then(|| {
            let constraints = graph.sum(joint.filter.iter().copied());
            Filter::new(plan.compile(graph, &[constraints]), plan.layout.slot(passed_key))
        });
        let is_sort = |&node: &NodeId| graph.op(node) == Op::Array(ArrayFunction::Sort);
        let sorts = may_leap && graph.subgraph([joint.density]).iter().any(is_sort);
        let (size, schedule) = (plan.layout.size, Schedule::LOCAL);
        Ok(Sweep { size, stages, leaper, filter, schedule, watched, drawn_back, sorts, modes: 1 })
    }

    /// Sets inputs to values of the model.
    fn assignment(&self, graph: &mut Graph, pairs: impl Iterator<Item = (NodeId, Value)>) -> Gibbs {
        let (inputs, values): (Vec<NodeId>, Vec<Value>) = pairs.unzip();
        Gibbs::new(self.plan.compile(graph, &values), self.plan.layout.slots(&inputs))
    }

    fn gibbs(&self, graph: &mut Graph, draws: &[(NodeId, Value)]) -> Gibbs {
        let mut drawn = Substitution::new(draws.iter().copied());
        let inverses = draws.iter().flat_map(|draw| self.chart.inverses(draw.0));
        let pairs: Vec<_> =
            inverses.map(|(input, inverse)| (input, drawn.apply(graph, inverse))).collect();
        self.assignment(graph, pairs.into_iter())
    }

    fn smooth(&mut self, model: &mut Model, division: &Division, effects: &Effects) -> Smooth {
        let inputs = self.chart.moved(&division.smooth);
        let rescaler = (!effects.effects.is_empty()).then(|| self.rescaler(model, effects));
        let graph = model.parts().0;
        let machine = if inputs == self.plan.coordinates {
            self.plan.density_tape(graph)
        } else {
            let density = self.plan.density(graph);
            let depends = graph.dependents(inputs.iter().copied());
            let own = atoms(graph, density).into_iter().filter(|term| depends[term.node.index()]);
            let own = graph.sum(own);
            self.plan.layout.machine(graph, [own], &inputs)
        };
        let layout = &self.plan.layout;
        let warp = |bend: &Bend| {
            Some(Warp {
                position: inputs.iter().position(|&x| x == bend.input)?,
                control: layout.slot(bend.control[0]),
            })
        };
        let warps = self.chart.bends.iter().filter_map(warp).collect();
        Smooth::new(machine, layout.slots(&inputs), rescaler, warps, division.has_walls)
    }

    fn rescaler(&self, model: &mut Model, found: &Effects) -> Rescaler {
        let (inputs, targets): (Vec<NodeId>, Vec<NodeId>) =
            found.pulls.iter().flat_map(|pull| pull.targets.iter().copied()).unzip();
        let likelihood = self.likelihood(model, found, &targets);
        let (graph, layout) = (model.parts().0, &self.plan.layout);
        // These tapes read the effects themselves, not their coordinates.
        let rescaled = self.chart.rescaled();
        let natural = |node| {
            self.plan
                .substitution
                .definitions
                .get(&node)
                .copied()
                .filter(|_| !rescaled.contains(&node))
        };
        let (inverses, standard): (Vec<Value>, Vec<NodeId>) =
            found.effects.iter().map(|effect| (effect.inverse, effect.standard)).unzip();
        let inverses = Bound::new(graph, &inverses, natural);
        let scale = Gibbs::new(layout.machine(graph, inverses, &[]), layout.slots(&standard));

        let products =
            || inputs.iter().copied().zip(targets.iter().copied()).filter(|x| x.0 != x.1);
        let stand_ins: HashMap<NodeId, Value> =
            products().map(|(input, node)| (node, input.into())).collect();
        let likelihood = Bound::new(graph, &[likelihood], |node| {
            stand_ins.get(&node).copied().or_else(|| natural(node))
        });
        let likelihood = layout.machine(graph, likelihood, &inputs);
        let written =
            found.effects.iter().map(|effect| (effect.input, effect.input)).chain(products());
        let unscale = self.assignment(graph, written.map(|(input, node)| (input, node.into())));
        let pull = |pull: &Pull| (pull.variable, pull.targets.len(), layout.slot(pull.terms[0]));
        let pulls = found.pulls.iter().map(pull).collect();
        Rescaler::new(
            unscale,
            scale,
            likelihood,
            layout.slots(&inputs),
            pulls,
            self.joint.pulls_predictors,
        )
    }

    /// The terms of the density that read what is pulled, less the effects' priors.
    fn likelihood(&self, model: &mut Model, found: &Effects, targets: &[NodeId]) -> Value {
        let (graph, nodes) = model.parts();
        // A prior whose degrees of freedom were summed out cannot be subtracted, but its terms are those that read its scale.
        let defined = self.plan.substitution.definitions.keys().copied();
        let is_drawn = graph.dependents(defined.filter(|&input| graph.range(input.into()).whole));
        let (mut terms, mut scales) = (vec![self.joint.density], vec![]);
        for node in found.nodes.iter().map(|&position| &nodes.list()[position as usize]) {
            if nodes.parameters(node).iter().any(|parameter| is_drawn[parameter.node.index()]) {
                scales.push(nodes.parameters(node)[nodes.values(node).len()].node);
            } else {
                terms.push(-nodes.log_density(graph, node));
            }
        }
        let likelihood = graph.flat_sum(terms);
        let depends = graph.dependents(targets.iter().chain(&found.bounded).copied());
        let is_prior = graph.dependents(scales.into_iter().filter(|&node| node != NodeId::ONE));
        let own = |term: &Value| depends[term.node.index()] && !is_prior[term.node.index()];
        graph.sum(atoms(graph, likelihood).into_iter().filter(own))
    }
}
