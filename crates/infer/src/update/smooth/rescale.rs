//! Learns how hard the data pull on each random effect, which sets the effect's coordinates.

use gibbous_math::{ArrayFunction, axpy, dot};
use gibbous_tape::Machine;
use rand::RngExt;

use crate::Rng;
use crate::joint::{symmetric, triangle};
use crate::update::{Gibbs, gathered};

/// Effects that share a pull: their variable, their number, and the pull's first slot.
type Pull = (u32, usize, usize);

/// The effects of further variables are nudged together with those of earlier ones.
const MOST_PROBED_VARIABLES: usize = 8;
/// A tape of so many nanoseconds takes megabytes.
const DEAR: f64 = 50_000.0;

#[derive(Clone)]
pub struct Rescaler {
    /// Writes the effects and those products, from their coordinates.
    unscale: Gibbs,
    /// Writes the coordinates, from the effects.
    scale: Gibbs,
    /// The density without the effects' priors, in what is pulled: the effects, or products of them.
    likelihood: Option<Machine>,
    slots: Vec<usize>,
    pulls: Vec<Pull>,
    /// Whether some pulls are on sums of what others pull, and so give those their curvature.
    are_linked: bool,
}

impl Rescaler {
    pub fn new(
        unscale: Gibbs,
        scale: Gibbs,
        likelihood: Machine,
        slots: Vec<usize>,
        pulls: Vec<Pull>,
        are_linked: bool,
    ) -> Self {
        Self { unscale, scale, likelihood: Some(likelihood), slots, pulls, are_linked }
    }

    /// Frees a large tape. A chain that tunes itself then keeps the pilot's pulls.
    pub fn drop_dear_likelihood(&mut self) {
        self.likelihood.take_if(|machine| machine.run_cost() > DEAR);
    }

    /// Sets the coordinates of a state whose effects were guessed.
    pub fn adopt(&mut self, state: &mut [f64]) {
        self.scale.step(state, 0);
    }

    /// Fits the pulls to the states, and moves them to the new coordinates. `I` is the likelihood's mean
    /// curvature, and `h` its mean slope plus `I` times the mean effect.
    pub fn refit(&mut self, states: &mut [Vec<f64>], rng: &mut Rng) {
        let Some(likelihood) = self.likelihood.clone() else { return };
        states.iter_mut().for_each(|state| self.unscale.step(state, 0));
        let (centres, slopes, curvatures) = self.measure(likelihood, states, rng);
        let mut first = 0;
        for (&(_, size, slot), matrix) in self.pulls.iter().zip(curvatures) {
            let mut terms = positive_part(size, &matrix);
            let full = symmetric(size, terms.iter().copied());
            // Without curvature, a slope over a prior precision near zero would shift the effect without limit.
            let linear = |(row, slope): (&[f64], &f64)| {
                if !self.are_linked && row.iter().all(|&x| x == 0.0) {
                    0.0
                } else {
                    slope + dot(row, &centres[first..])
                }
            };
            terms.extend(full.chunks(size).zip(&slopes[first..]).map(linear));
            if terms.iter().all(|term| term.is_finite()) {
                states
                    .iter_mut()
                    .for_each(|state| state[slot..slot + terms.len()].copy_from_slice(&terms));
            }
            first += size;
        }

        states.iter_mut().for_each(|state| self.scale.step(state, 0));
    }

    /// The mean effects and slopes, and each pull's mean curvature.
    fn measure(
        &self,
        mut likelihood: Machine,
        states: &[Vec<f64>],
        rng: &mut Rng,
    ) -> (Vec<f64>, Vec<f64>, Vec<Vec<f64>>) {
        let share = (states.len() as f64).recip();
        let [mut centres, mut slopes, mut slope, mut nudged_slope] =
            [(); 4].map(|()| vec![0.0; self.slots.len()]);
        let mut curvatures: Vec<Vec<f64>> =
            self.pulls.iter().map(|pull| vec![0.0; pull.1 * pull.1]).collect();
        // The effects of one variable hardly share data, so one element of each is nudged at once.
        // Random signs average out what they do share.
        let mut probes: Vec<Vec<Vec<(usize, usize)>>> = vec![Vec::new(); MOST_PROBED_VARIABLES];
        let (mut variables, mut first) = (foldhash::HashMap::default(), 0);
        for (number, &(variable, size, _)) in self.pulls.iter().enumerate() {
            let next = variables.len() % MOST_PROBED_VARIABLES;
            let own = &mut probes[*variables.entry(variable).or_insert(next)];
            own.resize(own.len().max(size), Vec::new());
            own[..size].iter_mut().for_each(|probe| probe.push((number, first)));
            first += size;
        }
        for state in states {
            likelihood.load(state);
            let x = gathered(state, &self.slots);
            likelihood.gradient(&x, &mut slope);
            axpy(share, &x, &mut centres);
            axpy(share, &slope, &mut slopes);
            for (element, probe) in probes.iter().flat_map(|own| own.iter().enumerate()) {
                let mut nudged = x.clone();
                for &(_, first) in probe {
                    nudged[first + element] +=
                        if rng.random() { 1e-6 } else { -1e-6 } * (x[first + element].abs() + 1e-2);
                }
                likelihood.gradient(&nudged, &mut nudged_slope);
                for &(number, first) in probe {
                    let (size, nudge) =
                        (self.pulls[number].1, nudged[first + element] - x[first + element]);
                    let column =
                        curvatures[number][element * size..][..size].iter_mut().zip(first..);
                    column.for_each(|(entry, at)| {
                        *entry -= share * (nudged_slope[at] - slope[at]) / nudge
                    });
                }
            }
        }
        (centres, slopes, curvatures)
    }
}

/// The lower triangle of a positive semidefinite matrix near this one, found by shrinking its correlations.
fn positive_part(size: usize, matrix: &[f64]) -> Vec<f64> {
    let entry = |(row, column): (usize, usize), kept: f64| {
        if row == column {
            matrix[row * (size + 1)].max(0.0)
        } else {
            0.5 * kept * (matrix[row + column * size] + matrix[column + row * size])
        }
    };
    let shrunk = |kept: f64| triangle(size).map(|at| entry(at, kept)).collect::<Vec<f64>>();
    let is_positive = |lower: &Vec<f64>| {
        let mut ln_determinant = [0.0];
        ArrayFunction::LogDet
            .evaluate(&symmetric(size, lower.iter().copied()), &mut ln_determinant);
        ln_determinant[0].is_finite()
    };
    [0.99999, 0.99, 0.9, 0.5]
        .into_iter()
        .filter(|_| size > 1)
        .map(shrunk)
        .find(is_positive)
        .unwrap_or_else(|| shrunk(0.0))
}
