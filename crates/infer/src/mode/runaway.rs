//! Tells a climb that found a top from one that ran up an unbounded density until rounding stopped it.

use gibbous_tape::{Graph, Machine, NodeId, Range, Value};

use crate::joint::{Form, Unknown};
use crate::pilot::Pilot;
use crate::update::Landscape;

/// This many standard deviations from a posterior draw is far.
pub const FAR: f64 = 8.0;
/// A slope that gains less than this in a standard deviation is level.
const LEVEL: f64 = 1e-4;
/// A climb that kinks hinder may end on a slope this steep.
const GENTLE: f64 = 1e-2;
/// One that gains more than this is the side of a spike, not a limit that the top leans on.
const SHEER: f64 = 1e5;
/// A spike rises above the draws by more than this much, and this much for each unknown.
const HIGH: (f64, f64) = (16.0, 2.0);
/// Only an overflow rises this much, and its slopes mean nothing.
const OVERFLOW: f64 = 1e9;
/// An unknown whose log size changes by this much has gone to an extreme.
const EXTREME: f64 = 10.0;

pub fn is_level(landscape: &mut Landscape, state: &[f64]) -> bool {
    landscape.steepness(state) < LEVEL
}

/// Measures the ends of climbs against a draw from the posterior.
pub struct Gauge<'a> {
    draw: &'a [f64],
    is_smooth: bool,
    /// The unknowns that could be to blame, and a tape of their values.
    suspects: Vec<(NodeId, Range)>,
    machine: Machine,
}

impl<'a> Gauge<'a> {
    pub fn new(
        graph: &mut Graph,
        pilot: &Pilot,
        unknowns: &[Unknown],
        draw: &'a [f64],
        is_smooth: bool,
    ) -> Self {
        let reals = unknowns.iter().filter(|unknown| unknown.form != Form::Count);
        let mut suspects: Vec<_> =
            reals.flat_map(Unknown::inputs).map(|x| (x, graph.range(x.into()))).collect();
        // A scale that vanishes takes its effects with it, and is the cause.
        if suspects.iter().any(|suspect| suspect.1.lower >= 0.0) {
            suspects.retain(|suspect| suspect.1.lower >= 0.0);
        }
        let values: Vec<Value> = suspects.iter().map(|suspect| suspect.0.into()).collect();
        Self { draw, is_smooth, suspects, machine: pilot.plan.compile(graph, &values) }
    }

    /// The unknown to blame, if this end is no top.
    pub fn runaway(&mut self, landscape: &mut Landscape, end: &[f64]) -> Option<NodeId> {
        let (culprit, change) = self.most_changed(end)?;
        let is_high = self.is_high(landscape, end);
        // A top on a wall or a kink has a slope too, so there it takes more to tell.
        let slope_tells = self.is_smooth || change > EXTREME;
        let has_run = landscape.height(end) - landscape.height(self.draw) > OVERFLOW
            || (is_high && slope_tells && landscape.steepness(end) > GENTLE)
            || ((is_high || slope_tells) && self.is_far_on_a_slope(landscape, end));
        has_run.then_some(culprit)
    }

    /// Whether a state is much higher than the top of an ordinary posterior would be.
    pub fn is_high(&self, landscape: &mut Landscape, state: &[f64]) -> bool {
        let size = landscape.reals.len() + landscape.counts.len();
        landscape.height(state) - landscape.height(self.draw) > HIGH.0 + HIGH.1 * size as f64
    }

    /// Whether some unknown has gone to an extreme.
    pub fn is_extreme(&mut self, state: &[f64]) -> bool {
        self.most_changed(state).is_some_and(|(_, change)| change > EXTREME)
    }

    /// The unknown whose size, or distance from its nearer limit, has changed most, and the log of the factor.
    fn most_changed(&mut self, end: &[f64]) -> Option<(NodeId, f64)> {
        let size = |(x, (_, range)): (f64, &(NodeId, Range))| {
            let room = (x - range.lower).min(range.upper - x);
            if room.is_finite() { room } else { x }.abs().ln()
        };
        let [before, after] = [self.draw, end].map(|state| {
            self.machine.draw(state, 0);
            self.machine.outputs().zip(&self.suspects).map(size).collect::<Vec<_>>()
        });
        let changes = before.iter().zip(after).map(|(a, b)| (a - b).abs().max(0.0));
        self.suspects
            .iter()
            .map(|suspect| suspect.0)
            .zip(changes)
            .max_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// A top on the edge of an unknown's range is far too, but level in that unknown, though others
    /// may rest on a wall or a kink.
    fn is_far_on_a_slope(&self, landscape: &mut Landscape, end: &[f64]) -> bool {
        let Landscape { machine, reals, scales, .. } = landscape;
        let position: Vec<f64> = reals.iter().map(|&slot| end[slot]).collect();
        let mut gradient = vec![0.0; reals.len()];
        machine.load(end);
        machine.gradient(&position, &mut gradient);
        let is_far = |at: usize| (position[at] - self.draw[reals[at]]).abs() > FAR * scales[at];
        let is_gentle = |at| {
            let gain: f64 = gradient[at] * scales[at];
            gain.abs() < if is_far(at) { GENTLE } else { SHEER }
        };
        (0..reals.len()).any(is_far) && !(0..reals.len()).all(is_gentle)
    }
}
