//! A model with its plan chosen and tuned, from which chains are started.

use std::sync::atomic::AtomicBool;

use gibbous_data::Data;
use gibbous_model::{Model, Value};
use gibbous_syntax::Diagnostic;
use rand::{Rng as _, SeedableRng};
use serde::{Deserialize, Serialize};

use crate::explain::{PlanReport, explain};
use crate::pilot::{Pilot, Trials};
use crate::update::Smooth;
use crate::warmup::{Patience, Tuned, Walker, check};
use crate::{Chain, ChainState, Explanation, Marginal, Recorder, Rng};

/// Chains need only a few of the pilot's states, and past this many numbers in each, only a few are kept.
const LARGE_STATE: usize = 1000;
/// The windows in which a chain may find its way to where the pilot was.
const MOST_RETURNS: usize = 4;

/// The ways to solve a model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PlanKind {
    /// The credible plan that does the least work for each effective draw.
    #[default]
    Auto,
    /// Integrates out all that it can, and samples the rest.
    Collapsed,
    /// Draws from conjugate full conditionals wherever there are any.
    Gibbs,
    /// Sums out discrete unknowns, and runs NUTS on the rest.
    Nuts,
    /// Slice and discrete updates, one unknown at a time.
    Fallback,
}

/// Choices that affect the draws.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Decides every random choice.
    pub seed: u64,
    /// The plan to use.
    pub plan: PlanKind,
    /// Sweeps that each chain discards, beyond those that it needs.
    pub warmup: Option<usize>,
    /// Initial values: none, one set for all chains, or one for each.
    pub inits: Vec<Data>,
}

/// Why there is no sampler or no chain.
#[derive(Clone, Debug)]
pub enum Failure {
    /// The model, its data or its initial values are at fault.
    Model(Diagnostic),
    /// The caller asked to stop.
    Cancelled,
}

impl From<Diagnostic> for Failure {
    fn from(fault: Diagnostic) -> Self {
        Self::Model(fault)
    }
}

/// A model with its plan chosen and tuned.
pub struct Sampler {
    model: Model,
    pub(crate) pilot: Pilot,
    reports: Vec<PlanReport>,
    seed: u64,
    warmup: usize,
    warnings: Vec<Diagnostic>,
}

impl Sampler {
    /// Plans and tunes. The outcome depends on the model and the settings alone.
    pub fn new(
        mut model: Model,
        settings: &Settings,
        cancel: &AtomicBool,
    ) -> Result<Self, Failure> {
        let mut warnings = Vec::new();
        let inits = settings
            .inits
            .iter()
            .map(|inits| model.initial_values(inits, &mut warnings))
            .collect::<Result<Vec<_>, _>>()?;
        warnings.dedup();
        let mut trials = Trials {
            model: &mut model,
            seed: settings.seed,
            inits: &inits,
            cancel,
            reports: Vec::new(),
            budget: f64::INFINITY,
        };
        let (mut pilot, reports) = (trials.choose(settings.plan)?, trials.reports);
        let modes = pilot.walker.sweep.modes;
        warnings.extend((modes > 1).then(|| {
    Diagnostic::new(format!("the posterior has {modes} separate modes; the draws cover them, so a mean may lie between"))
        .with_help("if they are a mixture's components with their labels swapped, put those in order")
}));
        // Clones have no buffers until they run, and the pilot's own runs are over.
        pilot.walker = pilot.walker.clone();
        pilot.walker.sweep.smooth_blocks().for_each(Smooth::end_trial);
        if let Some(Tuned { window, .. }) =
            pilot.tuned.as_mut().filter(|_| pilot.walker.state.len() > LARGE_STATE)
        {
            window.states = window.states.iter().step_by(4).cloned().collect();
        }
        Ok(Self {
            model,
            pilot,
            reports,
            seed: settings.seed,
            warmup: settings.warmup.unwrap_or(0),
            warnings,
        })
    }

    /// The model.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The model, to add monitors to.
    pub fn model_mut(&mut self) -> &mut Model {
        &mut self.model
    }

    /// What the user should know about their initial values, and about the shape of the posterior.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Whether the posterior is solved, so that draws are independent.
    pub fn is_exact(&self) -> bool {
        self.pilot.plan.is_exact()
    }

    /// The log probability of the data, if the posterior is solved and the prior is proper.
    pub fn log_evidence(&self) -> Option<f64> {
        self.pilot.plan.constant_density().filter(|_| self.pilot.is_proper)
    }

    /// The posterior of one value in closed form, if it has one that is known.
    pub fn exact_marginal(&mut self, value: Value) -> Option<Marginal> {
        let graph = self.model.parts().0;
        let resolved = self.pilot.plan.is_exact().then(|| self.pilot.plan.resolve(graph, value))?;
        Marginal::of(graph, resolved)
    }

    /// A tape that computes these values of the model for any chain of this sampler.
    pub fn recorder(&mut self, values: &[Value]) -> Recorder {
        Recorder::new(self.pilot.plan.compile(self.model.parts().0, values))
    }

    /// The model's size, and each block of unknowns with its method and the reason.
    pub fn explanation(&mut self) -> Explanation {
        explain(&mut self.model, &mut self.pilot, &self.reports)
    }

    /// A chain from its own dispersed start, warmed up. It depends on the seed and its number, from 0, alone.
    pub fn start(&self, chain: usize, cancel: &AtomicBool) -> Result<Chain, Failure> {
        let mut walker = self.pilot.walker.clone();
        let mut seeds = rand_xoshiro::SplitMix64::seed_from_u64(self.seed);
        walker.rng = Rng::seed_from_u64(
            seeds.next_u64() ^ (chain as u64).wrapping_mul(0xD1B5_4A32_D192_ED03),
        );
        let stream = walker.rng.next_u64();
        if let Some(tuned) = &self.pilot.tuned {
            let autocorrelation = self.settle(&mut walker, tuned, chain, cancel)?;
            let schedule = walker.sweep.schedule;
            let needed = if schedule.leaps > 0 {
                30.0
            } else if schedule.is_abreast {
                0.0
            } else {
                5.0 * autocorrelation / f64::from(schedule.repeats)
            };
            for iteration in 0..(needed as usize).saturating_add(self.warmup) {
                check(cancel)?;
                walker.sweep.draw(
                    &mut walker.state,
                    iteration as u64,
                    walker.rng.next_u64(),
                    &mut walker.rng,
                );
            }
        }
        walker.sweep.release();
        Ok(Chain::new(walker, stream))
    }

    /// A saved chain of a sampler made from the same model and settings.
    pub fn restore(&self, saved: &ChainState) -> Result<Chain, Failure> {
        Chain::restore(self.pilot.walker.clone(), saved)
            .ok_or_else(|| Diagnostic::new("the saved chain is of another model or plan").into())
    }

    /// Takes a walker from a guess of its own into the posterior, and returns its autocorrelation time there.
    /// A mode far below the pilot's is left for another guess; any other is kept, so that R-hat can see it.
    fn settle(
        &self,
        walker: &mut Walker,
        tuned: &Tuned,
        chain: usize,
        cancel: &AtomicBool,
    ) -> Result<f64, Failure> {
        let (guessers, pilot) = (&self.pilot.guessers, &tuned.window);
        let (mut guesser, mut repairs) =
            (guessers[chain % (guessers.len() - 1).max(1)].clone(), self.pilot.repairs.clone());
        let (height, spread) = pilot.height;
        let floor = height - 4.0 - 3.0 * spread;
        for attempt in 0..3 {
            if !(walker.guess(&mut guesser, chain + 4 * attempt)
                || walker.repair(&mut repairs, cancel)?)
            {
                continue;
            }
            walker.approach(false);
            walker.disperse();
            if walker.is_within_leap() && walker.passes_filter(&walker.state) {
                return Ok(pilot.autocorrelation);
            }
            let mut window =
                walker.window(4 + (2.0 * pilot.autocorrelation) as usize, 8, false, cancel)?;
            if window.height.0 < floor || !walker.passes_filter(&walker.state) {
                continue;
            }
            // A climb can end in a funnel's neck or far along a tail, which takes shorter steps to leave.
            for _ in 0..MOST_RETURNS {
                if !(walker.is_remote(&window, pilot) || walker.is_in_tail(&window, pilot)) {
                    break;
                }
                window = walker.window(24, 8, true, cancel)?;
            }
            walker.sweep.set_tuning(&self.pilot.walker.sweep.tuning());
            // Another mode of like height, such as one with a mixture's labels swapped, needs its own tuning.
            let is_remote = walker.is_remote(&window, pilot);
            if is_remote || window.height.0 > height + 4.0 + 3.0 * spread {
                // Coordinates that suit the pilot's mode may be all that holds the walker here.
                walker.approach(true);
                walker.disperse();
                let own = walker.tune(Patience::ENDLESS, cancel)?;
                if own.ln_mass > tuned.ln_mass - 1.5 - spread {
                    return Ok(own.window.autocorrelation);
                }
                *walker = Walker { rng: walker.rng.clone(), ..self.pilot.walker.clone() };
                break;
            }
            return Ok(pilot.autocorrelation);
        }
        walker.state.clone_from(&pilot.states[chain * 17 % pilot.states.len()]);
        Ok(2.0 * pilot.autocorrelation + 5.0)
    }
}
