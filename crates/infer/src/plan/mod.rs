//! Gives the unknowns that are left their coordinates and their updates.
//!
//! Every update of a plan leaves one and the same density invariant: the joint with the exact rules
//! applied. What those rules integrated out is no input of any update, so none can read a stale value.

mod assembly;
mod chart;
mod classes;
pub(crate) mod coordinates;
mod division;
pub mod effects;
mod gibbs;
mod layout;
mod stages;
mod start;

use assembly::Assembly;
use chart::Chart;
use division::{Division, divide};
use gibbous_model::Model;
use gibbous_syntax::Diagnostic;
use gibbous_tape::{Graph, Machine, NodeId, Op, Range, Value};
pub use layout::Layout;

use crate::joint::{Claim, Joint, Substitution, atoms};
use crate::update::{Guesser, Single, Sweep};

/// Which updates a plan may use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Updates {
    /// NUTS and independence proposals where the density allows them.
    Gradient,
    /// Conjugate draws first, then the same.
    Conjugate,
    /// NUTS only where the density is smooth, with no independence proposals.
    Nuts,
    /// Slice and discrete updates alone.
    Single,
}

pub struct Plan {
    pub layout: Layout,
    /// The model's unknowns in terms of the coordinates and of random draws.
    substitution: Substitution,
    /// The terms of the coordinates' log density, before the substitution: the joint's, then the Jacobian.
    terms: [Value; 2],
    pub claims: Vec<Claim>,
    /// Ways to restart one component of a mixture from another.
    pub splits: Vec<start::Split>,
    /// Each coordinate that is guessed, in terms of the model's unknowns.
    inverses: Vec<(NodeId, Value)>,
    /// The coordinates that updates move.
    pub coordinates: Vec<NodeId>,
    pub rescales_block: bool,
    pub is_mixture: bool,
    reach: NodeId,
}

impl Plan {
    pub fn new(
        model: &mut Model,
        mut joint: Joint,
        updates: Updates,
    ) -> Result<(Self, Sweep), Diagnostic> {
        let stages = stages::split(model, &joint)?;
        let divisions: Vec<Division> =
            stages.iter().map(|unknowns| divide(model, &mut joint, unknowns, updates)).collect();
        let (chart, mut layout) = Chart::new(model, &joint, &divisions);
        let graph = model.parts().0;
        let (reach, passed_key) =
            (graph.input(Range::between(0.0, f64::INFINITY)), graph.input(Range::REAL));
        layout.add(joint.copies.iter().map(|copy| copy.0).chain([reach, passed_key]));

        let mut substitution = Substitution::default();
        substitution.definitions = std::mem::take(&mut joint.definitions);
        substitution.definitions.extend(chart.definitions());
        let terms = [joint.density, graph.sum(chart.ln_jacobian(&joint.unknowns))];
        let is_mixture = graph
            .subgraph([joint.density])
            .into_iter()
            .any(|node| matches!(graph.op(node), Op::LnAddExp | Op::LnSumExp));
        let variables = if is_mixture { &chart.variables[..] } else { &[] };
        let mut originals =
            Substitution::new(joint.stand_ins.iter().map(|(&x, &of)| (x, of.into())));
        for unknown in joint.claims.iter_mut().flat_map(|claim| &mut claim.unknowns) {
            unknown.first = *joint.stand_ins.get(&unknown.first).unwrap_or(&unknown.first);
        }
        let mut plan = Self {
            splits: start::splits(variables, |unknown| layout.slots(&chart.moved(&[*unknown]))),
            inverses: joint
                .unknowns
                .iter()
                .flat_map(|unknown| chart.inverses(unknown.first))
                .map(|(input, inverse)| (input, originals.apply(graph, inverse)))
                .collect(),
            coordinates: chart.moved(&joint.unknowns),
            rescales_block: chart.effects.iter().any(|found| found.has_block),
            claims: std::mem::take(&mut joint.claims),
            is_mixture,
            layout,
            substitution,
            terms,
            reach,
        };
        let sweep = Assembly { plan: &mut plan, joint: &joint, chart: &chart }
            .sweep(model, &divisions, updates, passed_key)?;
        plan.substitution.forget();
        Ok((plan, sweep))
    }

    /// A value in terms of the coordinates and of random draws.
    pub fn resolve(&mut self, graph: &mut Graph, value: Value) -> Value {
        self.substitution.apply(graph, value)
    }

    /// A tape from a chain's state to these values of the model.
    pub fn compile(&self, graph: &mut Graph, values: &[Value]) -> Machine {
        let bound = self.substitution.bind(graph, values);
        self.layout.machine(graph, bound, &[])
    }

    /// The log density of the coordinates.
    pub fn density(&mut self, graph: &mut Graph) -> Value {
        let terms = self.terms.map(|term| self.resolve(graph, term));
        graph.flat_sum(terms)
    }

    /// A tape of the same, in which all the coordinates move.
    pub fn density_tape(&mut self, graph: &mut Graph) -> Machine {
        let terms: Vec<Value> = (self.terms.iter())
            .flat_map(|&sum| atoms(graph, sum).into_iter().chain([sum.offset.into()]))
            .collect();
        let bound = self.substitution.bind(graph, &{ terms }).summed(graph);
        self.layout.machine(graph, bound, &self.coordinates)
    }

    /// The log density, if nothing is left in it.
    pub fn constant_density(&self) -> Option<f64> {
        self.terms[0].known().filter(|_| self.is_exact())
    }

    /// Whether nothing is left to sample.
    pub fn is_exact(&self) -> bool {
        self.coordinates.is_empty()
    }

    /// Guesses of the coordinates, which keep any values given.
    pub fn guesser(&self, model: &mut Model, given: &[(NodeId, f64)]) -> Guesser {
        let (inputs, inverses): (Vec<NodeId>, Vec<Value>) = self.inverses.iter().copied().unzip();
        let guesses = start::guesses(model, &inverses, given, self.reach.into());
        let graph = model.parts().0;
        let outputs = guesses.bind(graph, &inverses);
        let ranges = inputs.iter().map(|&input| graph.range(input.into())).collect();
        Guesser::new(
            self.layout.machine(graph, outputs, &[]),
            self.layout.slots(&inputs),
            ranges,
            self.layout.slot(self.reach),
        )
    }

    /// Updates that lead from an impossible state to a possible one.
    pub fn repairs(&mut self, graph: &mut Graph) -> Result<Vec<Single>, Diagnostic> {
        let density = self.density(graph);
        let terms = start::relaxed(graph, density);
        self.singles(graph, &terms, &self.coordinates)
    }

    fn singles(
        &self,
        graph: &mut Graph,
        terms: &[Value],
        coordinates: &[NodeId],
    ) -> Result<Vec<Single>, Diagnostic> {
        let mut updates = Vec::new();
        let kind_of = |input: &NodeId| Single::kind(graph.range((*input).into()));
        let mut sorted: Vec<_> = coordinates.iter().map(|input| (kind_of(input), *input)).collect();
        sorted.sort_unstable();
        for alike in sorted.chunk_by(|a, b| a.0 == b.0) {
            let inputs: Vec<NodeId> = alike.iter().map(|x| x.1).collect();
            let too_entangled = || {
                Diagnostic::new(format!(
                    "{} unknowns must be updated one by one, and too many terms tie them together",
                    inputs.len()
                ))
            };
            for class in classes::classes(graph, terms, &inputs).ok_or_else(too_entangled)? {
                let (members, densities): (Vec<NodeId>, Vec<Value>) = class.into_iter().unzip();
                let ranges = members.iter().map(|&member| graph.range(member.into())).collect();
                updates.push(Single::new(
                    self.layout.machine(graph, &densities, &members),
                    self.layout.slots(&members),
                    ranges,
                ));
            }
        }
        Ok(updates)
    }
}
