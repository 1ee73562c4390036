//! Brings a smooth block to its posterior, and fits its coordinates and its metric there.

use std::sync::Arc;

use gibbous_math::{axpy, dot};

use super::Smooth;
use crate::Rng;
use crate::update::climb::Climb;
use crate::update::metric::Metric;
use crate::update::{gathered, scatter};

/// The states at which the curvature is averaged.
const CURVATURE_STATES: usize = 10;
/// A climb that loses this much log mass has left the posterior behind.
const NECK: f64 = 5.0;
const FEWEST_FOR_WARPS: usize = 30;

impl Smooth {
    /// Sets the bent and rescaled coordinates from guesses of the plain ones.
    pub fn adopt_guess(&mut self, state: &mut [f64]) {
        self.warps.iter().for_each(|warp| warp.adopt(&self.slots, state));
        self.rescaler.iter_mut().for_each(|rescaler| rescaler.adopt(state));
    }

    /// Climbs from a guess to where the posterior lies. With `relearns`, it fits the tuning on the way.
    pub fn approach(&mut self, state: &mut Vec<f64>, relearns: bool, rng: &mut Rng) {
        // The bulk of a posterior lies half its dimension below the mode, so there is no need to reach the top.
        let enough = 0.1 + 0.02 * self.slots.len() as f64;
        // A large block whose mode is a funnel's neck would climb for ever, and sampling does the rest as well.
        let limit = self.target.machine.work()
            + self.target.machine.run_cost() * (6000 + 8 * self.slots.len()) as f64;
        let ceiling = if relearns {
            f64::INFINITY
        } else {
            self.tuning.height + 0.4 * self.slots.len() as f64
        };
        let (mut heaviest, mut unmeasured) = (None, 0.0);
        for round in 1..=12u32 {
            if relearns && (self.slots.len() < 50 || round.is_power_of_two()) {
                unmeasured = 0.0;
                if !self.relearn(state, &mut heaviest, rng) {
                    break;
                }
            }
            self.target.machine.load(state);
            self.current.x = gathered(state, &self.slots);
            let steps = if relearns { (10 + self.slots.len() / 4).min(60) } else { 100 };
            let gain = Climb { steps, enough, ceiling, held: None }
                .run(&mut self.target, &mut self.current);
            scatter(&self.current.x, &self.slots, state);
            unmeasured += gain;
            if gain.is_nan() || gain < 5.0 * enough || self.target.machine.work() > limit {
                break;
            }
        }
        if relearns && unmeasured > NECK + self.slots.len() as f64 {
            self.relearn(state, &mut heaviest, rng);
        }
        self.current.log_density = f64::NAN;
    }

    /// Fits the tuning to a point of a climb, and says whether to go on. Down a funnel's neck the density rises
    /// without end but the mass around the point falls, and the state then goes back to where that was heaviest.
    fn relearn(
        &mut self,
        state: &mut Vec<f64>,
        heaviest: &mut Option<(f64, Vec<f64>)>,
        rng: &mut Rng,
    ) -> bool {
        let states = std::slice::from_mut(state);
        self.rescaler.iter_mut().for_each(|rescaler| rescaler.refit(states, rng));
        self.measure(&[state]);
        self.visit(state);
        let ln_mass = self.current.log_density + self.ln_volume();
        match heaviest {
            Some((most, earlier)) if ln_mass < *most - NECK => {
                state.clone_from(earlier);
                self.measure(&[state]);
                return false;
            }
            Some((most, _)) if ln_mass <= *most => {}
            _ => *heaviest = Some((ln_mass, state.clone())),
        }
        true
    }

    /// Steps off a mode into the bulk: from the very top of a large block, every trajectory would be rejected.
    pub fn disperse(&mut self, state: &mut [f64], rng: &mut Rng) {
        self.target.machine.load(state);
        let x = gathered(state, &self.slots);
        let floor = self.target.machine.run(&x) - 3.0 - x.len() as f64;
        self.current.draw_momentum(rng);
        for size in [1.0, 0.5, 0.2] {
            let mut moved = x.clone();
            self.target.advance(size, &self.current.momentum, &mut moved);
            if self.target.machine.run(&moved) > floor {
                return scatter(&moved, &self.slots, state);
            }
        }
    }

    /// Fits the coordinates and the metric to states drawn from the posterior, and moves them all to the new coordinates.
    pub fn learn(&mut self, states: &mut [Vec<f64>], rng: &mut Rng) {
        self.rescaler.iter_mut().for_each(|rescaler| rescaler.refit(states, rng));
        if states.len() >= FEWEST_FOR_WARPS {
            let mut machine = self.target.machine.with_lanes();
            self.warps.iter().for_each(|warp| warp.refit(&mut machine, &self.slots, states));
        }
        let spaced: Vec<&[f64]> = states
            .iter()
            .rev()
            .step_by(states.len().div_ceil(CURVATURE_STATES))
            .map(Vec::as_slice)
            .collect();
        self.measure(&spaced);
        // Curvature misses what is not Gaussian. Matching the spread of the draws to that of the gradients makes it up.
        let (size, share) = (self.slots.len(), (states.len() as f64).recip());
        let (mut centre, mut mean_slope) = (vec![0.0; size], vec![0.0; size]);
        states.iter().for_each(|state| axpy(share, &gathered(state, &self.slots), &mut centre));
        let (mut spreads, mut slope_spreads) = (vec![0.0; size], vec![0.0; size]);
        self.tuning.height = 0.0;
        for state in states.iter() {
            self.visit(state);
            axpy(share, &self.current.gradient, &mut mean_slope);
            self.tuning.height += share * self.current.log_density;
            axpy(-1.0, &centre, &mut self.current.x);
            let whitened = self.target.metric.whiten(&self.current.x);
            spreads.iter_mut().zip(whitened).for_each(|(spread, z)| *spread += share * z * z);
            slope_spreads
                .iter_mut()
                .zip(&self.current.gradient)
                .for_each(|(spread, slope)| *spread += share * slope * slope);
        }
        let ratio =
            |at: usize| (spreads[at] / (slope_spreads[at] - mean_slope[at].powi(2))).powf(0.25);
        let ratios: Vec<f64> = (0..size)
            .map(|at| Some(ratio(at)).filter(|ratio| ratio.is_normal()).unwrap_or(1.0))
            .collect();
        // For a Gaussian, the mean gradient tells exactly how far the draws' mean is from the true one.
        mean_slope.iter_mut().zip(&ratios).for_each(|(slope, ratio)| *slope *= ratio);
        Arc::make_mut(&mut self.target.metric)
            .scales
            .iter_mut()
            .zip(&ratios)
            .for_each(|(scale, ratio)| *scale *= ratio);
        if dot(&mean_slope, &mean_slope) < size as f64 {
            self.target.advance(1.0, &mean_slope, &mut centre);
        }
        (self.tuning.centre, self.adapted, self.current.log_density) = (centre, (0, 0), f64::NAN);
        self.free_length(false);
        self.tuning.step = self.tuning.step.max(0.25 * (size as f64).powf(-0.25));
    }

    /// The mean squared distance of a state from the centre, in standard deviations.
    pub fn remoteness(&self, state: &[f64]) -> f64 {
        let mut x = gathered(state, &self.slots);
        axpy(-1.0, &self.tuning.centre, &mut x);
        let z = self.target.metric.whiten(&x);
        dot(&z, &z) / z.len() as f64
    }

    /// The mean and covariance that the tuning implies.
    pub fn gaussian(&mut self) -> (Vec<f64>, Vec<f64>) {
        let size = self.slots.len();
        let mut covariance = vec![0.0; size * size];
        for direction in 0..size {
            let (mut unit, mut axis) = (vec![0.0; size], vec![0.0; size]);
            unit[direction] = 1.0;
            self.target.advance(1.0, &unit, &mut axis);
            covariance.chunks_mut(size).zip(&axis).for_each(|(column, &x)| axpy(x, &axis, column));
        }
        (self.tuning.centre.clone(), covariance)
    }

    /// Sets the metric from the curvature averaged over the states.
    fn measure(&mut self, states: &[&[f64]]) {
        if let Some(curvature) =
            self.curvature.measure(&mut self.target.machine, &self.slots, states)
        {
            self.target.metric = Metric::new(
                &curvature,
                20_000 + 20 * self.slots.len() + 6 * self.target.machine.run_cost() as usize,
            )
            .into();
            self.adapted = (0, 0);
        }
    }

    /// The logarithm of the volume that the metric takes for a unit cube.
    pub fn ln_volume(&self) -> f64 {
        self.target.metric.scales.iter().map(|scale| scale.ln()).sum()
    }
}
