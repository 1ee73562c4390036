//! The maximum of the posterior density in the parameters as the model writes them.

mod runaway;
mod soften;

use std::sync::atomic::AtomicBool;

use gibbous_model::{Law, Model, Value};
use gibbous_stats::mean_and_variance;
use gibbous_syntax::Diagnostic;
use gibbous_tape::{Graph, NodeId, Op};

use self::runaway::{FAR, Gauge, is_level};
use crate::joint::{Form, Joint, Unknown};
use crate::pilot::{Pilot, Trials};
use crate::update::Landscape;
use crate::warmup::check;
use crate::{Failure, PlanKind, Settings, rules};

/// Climbs begin at this many posterior draws, and as many fresh guesses.
const STARTS: usize = 4;
/// Walls and kinks are softened over each of these widths in turn.
const WIDTHS: [f64; 6] = [1e-1, 1e-2, 1e-3, 1e-4, 1e-6, 1e-8];
/// Draws from which the likeliest value of a summed-out unknown is taken.
const VOTES: u64 = 2000;

/// The highest point found.
pub struct Peak {
    /// The log density there, with all its constants.
    pub log_density: f64,
    /// Each value asked for; `None` for a real that reads an unknown which is not maximised over.
    pub values: Vec<Option<f64>>,
    /// The variables with discrete unknowns that were summed out.
    pub summed_out: Vec<String>,
    /// An unknown along which the density is unbounded, away from this peak.
    pub unbounded: Option<String>,
    /// If the peak is far from the posterior's draws: the log density of a lower one among them.
    pub typical: Option<f64>,
    /// Whether the density there is far above that of the posterior's draws.
    pub is_spike: bool,
}

impl Peak {
    /// Maximises the density, and computes some values there.
    pub fn find(
        model: &mut Model,
        values: &[Value],
        settings: &Settings,
        cancel: &AtomicBool,
    ) -> Result<Self, Failure> {
        let (joint, summed_out) = objective(model)?;
        let (density, unknowns) = (joint.density, joint.unknowns.clone());
        let given = |inits| model.initial_values(inits, &mut Vec::new());
        let inits = settings.inits.iter().map(given).collect::<Result<Vec<_>, _>>()?;
        let mut trials = Trials {
            model,
            seed: settings.seed,
            inits: &inits,
            cancel,
            reports: vec![],
            budget: f64::INFINITY,
        };
        let mut pilot = trials.run(PlanKind::Nuts, joint)?;
        let graph = model.parts().0;
        let density = pilot.plan.resolve(graph, density);
        let density = soften::with_tests_as_limits(graph, density);
        let density = graph.flat_sum([density]);
        let mut landscape = landscape(graph, &pilot, density);

        let starts = starts(&mut pilot, &mut landscape);
        let corners = soften::corners(model.graph(), density);
        let is_smooth = corners.is_empty();
        let mut gauge = Gauge::new(model.parts().0, &pilot, &unknowns, &starts[0], is_smooth);
        let mut likenesses = Vec::new();
        let (mut tops, mut runaway) = (Vec::new(), None);
        for start in &starts {
            check(cancel)?;
            let mut state = start.clone();
            let mut height = landscape.ascend(&mut state);
            let is_lost = gauge.is_extreme(&state) && gauge.is_high(&mut landscape, &state);
            if !(is_smooth || is_lost || is_level(&mut landscape, &state)) {
                if likenesses.is_empty() {
                    likenesses = soften_by_stages(model.graph(), &pilot, density, &corners);
                }
                let mut slid = start.clone();
                for stage in likenesses.iter_mut().chain([&mut landscape]) {
                    check(cancel)?;
                    stage.ascend(&mut slid);
                }
                if landscape.height(&slid) > height {
                    (height, state) = (landscape.height(&slid), slid);
                }
            }
            match gauge.runaway(&mut landscape, &state) {
                None => tops.push((height, state)),
                culprit => runaway = culprit,
            }
        }
        tops.sort_by(|a, b| a.0.total_cmp(&b.0));
        let Some((log_density, state)) = tops.pop() else {
            return Err(runaway
                .map_or_else(|| Diagnostic::new("no mode was found"), |x| no_mode(model, x))
                .into());
        };
        let is_spike = gauge.is_high(&mut landscape, &state);
        let is_near = |state: &[f64]| landscape.distance(state, &starts[0]) <= FAR;
        let nearer = tops.iter().rfind(|top| is_near(&top.1) && top.0 < log_density - 1e-3);
        let typical = nearer.filter(|_| !is_near(&state)).map(|top| top.0);
        let unbounded = runaway.map(|input| model.unknown_name(input));
        Ok(Self {
            log_density,
            values: values_at(model, &mut pilot, values, &state),
            summed_out,
            unbounded,
            typical,
            is_spike,
        })
    }
}

/// The density to maximise, and the variables summed out of it.
fn objective(model: &mut Model) -> Result<(Joint, Vec<String>), Diagnostic> {
    if let Some(cut) = model.nodes().list().iter().find(|node| node.law == Law::Cut) {
        let message = "a model with `cut` has no joint density, and so no mode";
        return Err(Diagnostic::at(model.span(cut), message));
    }
    let mut joint = Joint::new(model)?;
    if !model.nodes().list().iter().any(|node| model.nodes().is_evidence(node)) {
        // Without data the prior is the posterior, and nothing is a mere prediction.
        let (graph, nodes) = model.parts();
        let terms: Vec<_> =
            nodes.list().iter().map(|node| nodes.log_density(graph, node)).collect();
        joint.density = graph.flat_sum(terms);
        joint.unknowns = joint.claims.drain(..).flat_map(|claim| claim.unknowns).collect();
        joint.definitions.clear();
    }
    let earlier = joint.claims.len();
    if joint.unknowns.iter().any(|unknown| unknown.form != Form::Count) {
        rules::sum_out(model, &mut joint);
    }
    let summed = joint.claims[earlier..].iter().flat_map(|claim| &claim.unknowns);
    let name = |x: &Unknown| model.variable_name(&model.nodes().list()[x.node as usize]);
    let names: std::collections::BTreeSet<&str> = summed.map(name).collect();
    Ok((joint, names.into_iter().map(String::from).collect()))
}

/// The density over the plan's coordinates, without their Jacobian.
fn landscape(graph: &mut Graph, pilot: &Pilot, density: Value) -> Landscape {
    let plan = &pilot.plan;
    let (counts, moving): (Vec<NodeId>, Vec<NodeId>) =
        plan.coordinates.iter().partition(|&&input| graph.range(input.into()).whole);
    let reals = plan.layout.slots(&moving);
    let states = || pilot.tuned.iter().flat_map(|tuned| &tuned.window.states);
    let scale = |&slot: &usize| {
        let sd = mean_and_variance(&states().map(|state| state[slot]).collect::<Vec<_>>()).1.sqrt();
        if sd.is_normal() { sd } else { 1.0 }
    };
    let ranges = counts.iter().map(|&input| graph.range(input.into()));
    Landscape {
        machine: plan.layout.machine(graph, [density], &moving),
        scales: reals.iter().map(scale).collect(),
        counts: plan.layout.slots(&counts).into_iter().zip(ranges).collect(),
        reals,
    }
}

/// Ever closer smooth likenesses of a density that has walls or kinks.
fn soften_by_stages(
    graph: &Graph,
    pilot: &Pilot,
    density: Value,
    corners: &[NodeId],
) -> Vec<Landscape> {
    let stage = |width| {
        let mut graph = graph.clone();
        let likeness = soften::softened(&mut graph, density, corners, width);
        landscape(&mut graph, pilot, likeness)
    };
    WIDTHS.map(stage).into()
}

/// The highest of the pilot's draws, then fresh guesses brought into the posterior.
fn starts(pilot: &mut Pilot, landscape: &mut Landscape) -> Vec<Vec<f64>> {
    let Pilot { walker, guessers, tuned, .. } = pilot;
    let Some(tuned) = tuned else { return vec![walker.state.clone()] };
    let mut draws: Vec<_> = tuned.window.states.iter().map(|x| (landscape.height(x), x)).collect();
    draws.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut starts: Vec<_> = draws.into_iter().take(STARTS).map(|draw| draw.1.clone()).collect();
    for attempt in 0..STARTS {
        let count = guessers.len();
        if walker.guess(&mut guessers[attempt % count], attempt) {
            // Initial values are climbed from as they are; the last guesser has none.
            if attempt + 1 >= count {
                walker.approach(false);
            }
            starts.push(walker.state.clone());
        }
    }
    starts
}

fn no_mode(model: &Model, input: NodeId) -> Diagnostic {
    let name = model.unknown_name(input);
    let message =
        format!("there is no mode: the density grows without bound as {name} goes to an extreme");
    let fault = match model.nodes().owner(input) {
        Some(node) => Diagnostic::at(model.span(node), message),
        None => Diagnostic::new(message),
    };
    fault
        .with_notes(["this happens when the scale of some effects can shrink to 0, or a prior is infinite at its edge".to_owned()])
        .with_help("use `gibbous fit`, or give it a prior that vanishes there")
}

fn values_at(
    model: &mut Model,
    pilot: &mut Pilot,
    values: &[Value],
    state: &[f64],
) -> Vec<Option<f64>> {
    let graph = model.parts().0;
    let resolved: Vec<Value> = values.iter().map(|&x| pilot.plan.resolve(graph, x)).collect();
    let is_random = graph.dependents(graph.nodes().filter(|&x| matches!(graph.op(x), Op::Draw(_))));
    let mut machine = pilot.plan.layout.machine(graph, &resolved, &[]);
    machine.draw(state, 0);
    let fixed = |(x, value): (f64, &Value)| (!is_random[value.node.index()]).then_some(x);
    let mut found: Vec<Option<f64>> = machine.outputs().zip(&resolved).map(fixed).collect();
    let is_voted = |&at: &usize| found[at].is_none() && graph.range(values[at]).whole;
    let mut ballots: Vec<_> =
        (0..values.len()).filter(is_voted).map(|at| (at, Vec::new())).collect();
    for vote in 0..if ballots.is_empty() { 0 } else { VOTES } {
        machine.draw(state, gibbous_model::substream(0, vote));
        ballots.iter_mut().for_each(|(at, votes)| votes.push(machine.output(*at)));
    }
    for (at, mut votes) in ballots {
        votes.sort_by(f64::total_cmp);
        found[at] = votes.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).map(|run| run[0]);
    }
    found
}
