//! Chooses what goes into each draw of a tuned plan, by counted work.

use gibbous_tape::ABREAST;

use crate::update::{Coverage, Lessons, Quarry, Schedule, Stage, Sweep};
use crate::warmup::{Walker, Window, longest_time};

/// Rough nanoseconds to record, summarise and write one draw, and to draw back each count that was summed out.
const RECORDING_COST: f64 = 800.0;
const DRAWING_COST: f64 = 5.0;
/// Tuning ends early if a first proposal fits this well. That is tried after the second window,
/// which has fitted the bends, or after the first if the density is dear.
const CLOSE_FIT: f64 = 1.4;
const DEAR: f64 = 20_000.0;
/// Walkers abreast are thinned to this autocorrelation time, which a run of draws must well exceed.
const LONGEST_TIME_ABREAST: f64 = 4.0;

const FEW_DIMENSIONS: usize = 8;
/// Beyond this, a proposal could not be fitted to what a survey finds.
const MOST_SURVEYED: usize = 20;
const SCOUTING_REACHES: [f64; 8] = [1.0, 3.0, 1.0, 20.0, 1.0, 3.0, 1.0, 20.0];

/// The steps for each draw that make an effective draw cheapest, given a step's cost and its autocorrelation time.
fn best_steps(cost: f64, time: f64, drawn_back: usize) -> f64 {
    let (recording, lag) =
        (RECORDING_COST + DRAWING_COST * drawn_back as f64, (time - 1.0) / (time + 1.0));
    let price = |&steps: &f64| {
        (recording + steps * cost) * (1.0 + lag.powf(steps)) / (1.0 - lag.powf(steps))
    };
    (1..=50).map(f64::from).min_by(|a, b| price(a).total_cmp(&price(b))).unwrap_or(1.0)
}

impl Walker {
    /// Takes to independence proposals after so many windows if the posterior is about Gaussian, and returns their price.
    pub fn schedule_early(&mut self, window: &Window, windows: usize) -> Option<f64> {
        let Sweep { leaper, drawn_back, .. } = &self.sweep;
        let is_plain = leaper.dimension() <= if *drawn_back == 0 { FEW_DIMENSIONS } else { 2 };
        let is_due = if leaper.cost() > DEAR { windows == 1 } else { windows == 2 && is_plain };
        self.sweep.only_block().filter(|_| is_due)?;
        self.schedule_leaps(window, f64::INFINITY, Some(CLOSE_FIT))
    }

    /// Sets the schedule, and returns the price of an effective draw.
    pub fn schedule(&mut self, window: &Window) -> f64 {
        let local_price = self.schedule_local(window);
        self.schedule_leaps(window, local_price, None).unwrap_or(local_price)
    }

    fn schedule_local(&mut self, window: &Window) -> f64 {
        let Self { sweep, rng, .. } = self;
        // Tails mix more slowly than the bulk under NUTS.
        let (mut cost, mut time) = (window.cost, window.autocorrelation.max(1.6));
        let (watched, states) = (sweep.watched.clone(), &window.states[window.states.len() / 3..]);
        let mut fixed = None;
        sweep.smooth_blocks().for_each(|smooth| fixed = smooth.fix_length(states, &watched, rng));
        let (is_filtered, mut is_abreast) = (sweep.filter.is_some(), false);
        if let Some(smooth) = sweep.only_block() {
            is_abreast = !is_filtered && smooth.fits_abreast();
            // One lag is trusted unless the window mixed much more slowly.
            match fixed.filter(|fixed| !is_abreast || time < 2.0 * fixed.1) {
                Some((_, own_time)) if is_abreast => {
                    (cost, time) = (smooth.cost_abreast(), own_time)
                }
                Some((own_cost, own_time)) => (cost, time) = (own_cost, own_time.max(0.5 * time)),
                None if is_abreast => {
                    let count = (12.0 * time).clamp(48.0, 500.0) as usize;
                    let (own_cost, traces) = smooth.try_abreast(states, &watched, count, rng);
                    let own_time = longest_time(traces.iter().map(Vec::as_slice), ABREAST, count);
                    is_abreast =
                        1.2 * own_cost * own_time < cost * time && 6.0 * own_time < count as f64;
                    if is_abreast {
                        (cost, time) = (own_cost, own_time.max(1.6));
                    } else {
                        smooth.free_length(false);
                    }
                }
                None => {}
            }
        }
        let least = if is_abreast { time / LONGEST_TIME_ABREAST } else { 0.0 };
        let repeats = best_steps(cost, time, sweep.drawn_back).max(least.round());
        sweep.schedule = Schedule { repeats: repeats as u32, is_abreast, ..Schedule::LOCAL };
        cost * time
    }

    /// Takes to independence proposals if they are cheaper than the local updates, and returns their price.
    fn schedule_leaps(
        &mut self,
        window: &Window,
        local_price: f64,
        most_needed: Option<f64>,
    ) -> Option<f64> {
        let Self { sweep, rng, scout, state } = self;
        if !sweep.leaper.is_allowed {
            return None;
        }
        // Proposals find thin tails and far modes that a short trial of the local updates has not, and pay for them in
        // their price. In a few dimensions they cross those far better, too.
        let dimension = sweep.leaper.dimension();
        let local_price = local_price * if dimension <= FEW_DIMENSIONS { 6.0 } else { 1.0 };
        let gaussian = sweep.only_block().map(|smooth| smooth.gaussian());
        // In many dimensions a proposal fits the points that it is judged on better than it fits the posterior.
        let optimism = 1.1 + (dimension as f64 / 16.0).powi(2);
        // With no rival, the first fit is the only one.
        let rival = if most_needed.is_some() { 0.0 } else { local_price / optimism };
        let Sweep { stages, leaper, filter, sorts, .. } = sweep;
        let mut lessons =
            Lessons { states: &window.states, gaussian, filter: filter.as_mut(), rival };
        let needed = leaper.learn(&mut lessons, rng);
        let mut coverage = Coverage { needed, is_vital: false, modes: 1 };
        let is_surveyed =
            dimension <= MOST_SURVEYED && most_needed.is_none_or(|most| needed <= most);
        if let Some(smooth) = Stage::only_block(stages).filter(|_| is_surveyed) {
            let quarry = Quarry { ridges: dimension <= FEW_DIMENSIONS, modes: !*sorts };
            let mut guesses = Vec::new();
            if let Some(scout) = scout.as_mut().filter(|_| smooth.is_cheap()) {
                for reach in SCOUTING_REACHES {
                    let guess = guesses.push_mut(state.clone());
                    scout.guess(guess, reach, rng);
                    smooth.adopt_guess(guess);
                }
            }
            let outposts = smooth.survey(&window.states[0], &guesses, quarry);
            coverage = leaper.extend(outposts, &mut lessons, rng).unwrap_or(coverage);
        }
        let Coverage { needed, is_vital, modes } = coverage;
        let cost = leaper.cost();
        let price = (optimism + 0.05 * needed) * needed * cost;
        // In many dimensions a loose fit has thin places, which only a far dearer rival makes worth the risk.
        let is_risky = dimension > 12 && 20.0 * price > local_price;
        let fits = needed <= most_needed.unwrap_or(if is_risky { 7.0 } else { 40.0 });
        if !(fits && price <= local_price || is_vital && most_needed.is_none() && price.is_finite())
        {
            return None;
        }
        let leaps = best_steps(cost, optimism.min(1.7) * needed, sweep.drawn_back);
        // Local updates go on now and then for the tails, which fixed lengths cross slowly.
        sweep.smooth_blocks().for_each(|smooth| smooth.free_length(true));
        let local_share = if fits { 0.15 } else { 2.0 };
        let local_every =
            (window.cost / (local_share * leaps * cost)).ceil().clamp(1.0, 100.0) as u32;
        // A rescue is worth its cost only where leaps would take about as long to get away.
        let stuck_weight =
            (sweep.leaper.rescue_cost() / cost * 0.5).clamp(3.0 * leaps, 20.0 * leaps);
        // One metric cannot suit parts that lie apart, and a proposal that fits has seen their tails.
        let repeats = u32::from(!(is_vital && fits));
        sweep.schedule =
            Schedule { leaps: leaps as u32, stuck_weight, local_every, repeats, is_abreast: false };
        sweep.modes = modes;
        Some(price)
    }
}
