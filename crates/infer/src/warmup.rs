//! Brings a state from a guess into the posterior, and tunes the updates there.

use gibbous_stats::{Summariser, mean_and_variance};
use rand::Rng as _;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::update::{Guesser, Schedule, Single, Sweep, Update};
use crate::{Failure, Rng};

/// How far from their centres successive guesses may lie. Narrow ones avoid overflow, and wide ones find other modes.
const REACHES: [f64; 8] = [1.0, 0.1, 20.0, 1.0, 0.01, 3.0, 1e-4, 100.0];
const ASTRONOMICAL: f64 = 1e9;
const SHORTEST_TO_GIVE_UP: usize = 80;
const LONGEST_WINDOW: usize = 1280;
/// The states kept from a window, to learn from.
const KEPT: std::ops::RangeInclusive<usize> = 32..=64;
const MOST_KEPT_NUMBERS: usize = 1 << 16;

/// A state with the updates and the generator that move it.
#[derive(Clone)]
pub struct Walker {
    pub sweep: Sweep,
    pub state: Vec<f64>,
    pub rng: Rng,
    /// For a mixture, whose modes can differ in many coordinates at once, guesses from which to look for them.
    pub scout: Option<Guesser>,
}

/// What a run of local sweeps showed.
pub struct Window {
    pub length: usize,
    pub states: Vec<Vec<f64>>,
    /// The longest autocorrelation time, in sweeps.
    pub autocorrelation: f64,
    /// Rough nanoseconds for one sweep.
    pub cost: f64,
    /// The mean and standard deviation of the log density.
    pub height: (f64, f64),
    pub divergences: usize,
}

/// The outcome of tuning.
pub struct Tuned {
    pub window: Window,
    /// Rough nanoseconds for one effective draw.
    pub price: f64,
    pub sweeps: usize,
    /// The log mass of the mode, up to a constant.
    pub ln_mass: f64,
    /// Whether it stopped early, at a price beyond its patience.
    pub gave_up: bool,
}

/// When tuning stops short.
#[derive(Clone, Copy)]
pub struct Patience {
    /// The counted work after which it stops lengthening its windows.
    pub budget: f64,
    /// The price of an effective draw beyond which it gives up on a chain that is not mixing.
    pub price: f64,
}

impl Patience {
    pub const ENDLESS: Self = Self { budget: f64::INFINITY, price: f64::INFINITY };
}

pub fn check(cancel: &AtomicBool) -> Result<(), Failure> {
    if cancel.load(Ordering::Relaxed) { Err(Failure::Cancelled) } else { Ok(()) }
}

/// The longest autocorrelation time among traces, each of so many chains of this length.
pub fn longest_time<'a>(
    traces: impl Iterator<Item = &'a [f64]>,
    chains: usize,
    length: usize,
) -> f64 {
    let mut summariser = Summariser::new(chains, length, 0.9).with_hpd(false);
    let time = |trace: &[f64]| trace.len() as f64 / summariser.summarise(trace).ess_bulk;
    let mut times: Vec<f64> = traces.map(time).filter(|x| x.is_finite()).collect();
    // The least of many noisy estimates runs low, so the worst few are averaged.
    times.sort_by(|a, b| b.total_cmp(a));
    times.truncate(1 + times.len() / 6);
    (times.iter().sum::<f64>() / times.len().max(1) as f64).max(1.0)
}

impl Walker {
    pub fn log_density(&mut self) -> f64 {
        self.sweep.leaper.log_density(&self.state)
    }

    /// Guesses until the state is possible, beginning with the reach of this number. A guess that is
    /// astronomically worse than the next one gives way to it, as no climb might recover from there.
    pub fn guess(&mut self, guesser: &mut Guesser, attempt: usize) -> bool {
        let mut best: Option<(f64, Vec<f64>)> = None;
        for attempt in attempt..attempt + 2 * REACHES.len() {
            guesser.guess(&mut self.state, REACHES[attempt % REACHES.len()], &mut self.rng);
            self.sweep.smooth_blocks().for_each(|smooth| smooth.adopt_guess(&mut self.state));
            let copies = self.sweep.stages.iter_mut().filter_map(|stage| stage.copies.as_mut());
            copies.for_each(|copies| copies.step(&mut self.state, self.rng.next_u64()));
            let height = self.log_density();
            if height > -ASTRONOMICAL {
                return true;
            }
            if height > best.as_ref().map_or(f64::NEG_INFINITY, |best| best.0) {
                best = Some((height, self.state.clone()));
            }
        }
        best.map(|best| self.state = best.1).is_some()
    }

    /// Samples a density in which broken constraints are only costly, until none is broken.
    pub fn repair(&mut self, repairs: &mut [Single], cancel: &AtomicBool) -> Result<bool, Failure> {
        for _ in 0..if repairs.is_empty() { 0 } else { 200 } {
            check(cancel)?;
            repairs.iter_mut().for_each(|repair| repair.step(&mut self.state, true, &mut self.rng));
            if self.log_density().is_finite() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Climbs from a possible state to the posterior's neighbourhood, and returns the log density there.
    pub fn approach(&mut self, relearns: bool) -> f64 {
        let is_mixed = self.sweep.updates().any(|update| !matches!(update, Update::Smooth(_)));
        let Self { sweep, state, rng, .. } = self;
        sweep.filter.iter().for_each(|filter| filter.forget(state));
        for _ in 0..if is_mixed { 3 } else { 1 } {
            for update in sweep.updates_mut() {
                match update {
                    Update::Smooth(smooth) => {
                        smooth.approach(state, relearns, rng);
                        // Given effects that sit at their mode, their variance would be drawn far too small.
                        if is_mixed {
                            smooth.disperse(state, rng);
                        }
                    }
                    Update::Gibbs(gibbs) => gibbs.step(state, rng.next_u64()),
                    Update::Single(single) => {
                        (0..3).for_each(|_| single.step(state, relearns, rng))
                    }
                }
            }
        }
        self.log_density()
    }

    /// Whether the state obeys the constraints that the density leaves out.
    pub fn passes_filter(&self, state: &[f64]) -> bool {
        self.sweep.filter.as_ref().is_none_or(|filter| filter.key(state).is_some())
    }

    /// What to add to a log density to get the log mass of the mode around it, up to a constant.
    pub fn ln_volume(&mut self) -> f64 {
        self.sweep.smooth_blocks().map(|smooth| smooth.ln_volume()).sum()
    }

    /// Whether independence proposals soon leave the state, and so join its mode to the others.
    pub fn is_within_leap(&mut self) -> bool {
        self.sweep.schedule.leaps > 0 && self.sweep.leaper.ln_excess(&self.state) < 3.0
    }

    /// Whether a window lies wholly beyond the region that another covers.
    pub fn is_remote(&mut self, window: &Window, other: &Window) -> bool {
        self.sweep.smooth_blocks().any(|smooth| {
            let usual =
                other.states.iter().map(|state| smooth.remoteness(state)).fold(0.0, f64::max);
            window.states.iter().all(|state| smooth.remoteness(state) > 2.0 * usual + 2.0)
        })
    }

    /// Whether some watched slot stays, throughout a window, far from where it was in another.
    pub fn is_in_tail(&self, window: &Window, other: &Window) -> bool {
        self.sweep.watched.iter().any(|&slot| {
            let (mean, variance) =
                mean_and_variance(&Vec::from_iter(other.states.iter().map(|x| x[slot])));
            window.states.iter().all(|state| (state[slot] - mean).powi(2) > 7.0 * variance)
        })
    }

    pub fn disperse(&mut self) {
        self.sweep
            .smooth_blocks()
            .for_each(|smooth| smooth.disperse(&mut self.state, &mut self.rng));
    }

    /// Runs local sweeps, and describes those after the first `skipped`.
    pub fn window(
        &mut self,
        skipped: usize,
        length: usize,
        adapts: bool,
        cancel: &AtomicBool,
    ) -> Result<Window, Failure> {
        let mut traces = vec![0.0; self.sweep.watched.len() * length];
        let (mut states, mut divergences) = (Vec::new(), 0);
        let mut work = 0.0;
        let kept = (MOST_KEPT_NUMBERS / self.state.len()).clamp(*KEPT.start(), *KEPT.end());
        for sweep in 0..skipped + length {
            check(cancel)?;
            work = if sweep == skipped { self.sweep.local_work() } else { work };
            let diverged =
                self.sweep.local(&mut self.state, self.rng.next_u64(), adapts, &mut self.rng);
            let Some(at) = sweep.checked_sub(skipped) else { continue };
            divergences += usize::from(diverged);
            self.sweep
                .watched
                .iter()
                .enumerate()
                .for_each(|(trace, &slot)| traces[trace * length + at] = self.state[slot]);
            if (length - 1 - at).is_multiple_of(length.div_ceil(kept)) {
                states.push(self.state.clone());
            }
        }
        let autocorrelation = if divergences == length {
            length as f64
        } else {
            longest_time(traces.chunks(length), 1, length)
        };
        let height = self.heights(&states);
        let cost = (self.sweep.local_work() - work) / length as f64;
        Ok(Window { length, states, autocorrelation, cost, height, divergences })
    }

    /// The mean and standard deviation of the log density over some states.
    fn heights(&mut self, states: &[Vec<f64>]) -> (f64, f64) {
        let heights =
            Vec::from_iter(states.iter().map(|state| self.sweep.leaper.log_density(state)));
        let (mean, variance) = mean_and_variance(&heights);
        (mean, variance.sqrt())
    }

    /// Learns from ever longer windows until one has mixed and the next gains little, then sets the schedule.
    pub fn tune(&mut self, patience: Patience, cancel: &AtomicBool) -> Result<Tuned, Failure> {
        let Patience { budget, .. } = patience;
        self.sweep.schedule = Schedule::LOCAL;
        let (mut length, mut sweeps, mut earlier_cost) = (20, 0, f64::INFINITY);
        let mut is_promising = true;
        for windows in 1.. {
            let mut window = self.window(8, length, true, cancel)?;
            sweeps += 8 + length;
            self.sweep
                .smooth_blocks()
                .for_each(|smooth| smooth.learn(&mut window.states, &mut self.rng));
            self.state.clone_from(window.states.last().expect("a window keeps its last state"));
            if let Some(price) = self.schedule_early(&window, windows) {
                // The coordinates have changed, and the heights with them.
                window.height = self.heights(&window.states);
                return Ok(self.tuned(window, price, sweeps));
            }
            let price = window.cost * window.autocorrelation;
            is_promising = price < patience.price;
            if length >= SHORTEST_TO_GIVE_UP
                && 6.0 * window.autocorrelation > length as f64
                && !is_promising
            {
                return Ok(Tuned { gave_up: true, ..self.tuned(window, price, sweeps) });
            }
            let has_settled =
                window.cost > 0.6 * earlier_cost && length as f64 >= 12.0 * window.autocorrelation;
            if has_settled || length >= LONGEST_WINDOW || self.sweep.local_work() > budget {
                break;
            }
            (length, earlier_cost) = (2 * length, window.cost);
        }
        // A trial with a budget has a rival to beat, and uses what is left of it to measure itself well.
        let affordable = if budget.is_finite() && is_promising {
            (budget / earlier_cost.min(budget)) as usize
        } else {
            0
        };
        let length = length.clamp(64, 400).max(affordable.min(5000));
        let window = self.window(12, length, true, cancel)?;
        let price = self.schedule(&window);
        Ok(self.tuned(window, price, sweeps + 12 + length))
    }

    fn tuned(&mut self, window: Window, price: f64, sweeps: usize) -> Tuned {
        self.sweep.release();
        Tuned { ln_mass: window.height.0 + self.ln_volume(), window, price, sweeps, gave_up: false }
    }
}
