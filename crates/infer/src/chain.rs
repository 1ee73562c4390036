//! A chain is a value: it can be stepped, saved and restored.

use rand::{Rng as _, SeedableRng};
use rand_xoshiro::SplitMix64;
use serde::{Deserialize, Serialize};

use crate::Rng;
use crate::update::Tuning;
use crate::warmup::Walker;

/// One Markov chain, warmed up. Nothing in it adapts any more.
#[derive(Clone)]
pub struct Chain {
    pub(crate) walker: Walker,
    /// Seeds the values drawn for each kept state, apart from the generator that moves the chain.
    stream: u64,
    iterations: u64,
    divergences: u64,
}

/// All that a chain needs, beside its sampler, to go on as if it had never stopped.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ChainState {
    state: Vec<f64>,
    tuning: Tuning,
    rng: Rng,
    stream: u64,
    iterations: u64,
    divergences: u64,
}

impl Chain {
    pub(crate) fn new(walker: Walker, stream: u64) -> Self {
        Self { walker, stream, iterations: 0, divergences: 0 }
    }

    /// `None` if the state is of another model or plan.
    pub(crate) fn restore(mut walker: Walker, saved: &ChainState) -> Option<Self> {
        walker
            .sweep
            .set_tuning(&saved.tuning)
            .filter(|()| saved.state.len() == walker.state.len())?;
        (walker.state, walker.rng) = (saved.state.clone(), saved.rng.clone());
        Some(Self {
            walker,
            stream: saved.stream,
            iterations: saved.iterations,
            divergences: saved.divergences,
        })
    }

    /// Moves on to the next draw.
    pub fn step(&mut self) {
        self.iterations += 1;
        let key = self.key();
        let Walker { sweep, state, rng, .. } = &mut self.walker;
        self.divergences += u64::from(sweep.draw(state, self.iterations, key, rng));
    }

    /// Frees its largest buffers until its next step, for other chains to use.
    pub fn rest(&mut self) {
        self.walker.sweep.release();
    }

    /// The number of steps so far.
    pub fn iterations(&self) -> u64 {
        self.iterations
    }

    /// The number of those in which NUTS diverged.
    pub fn divergences(&self) -> u64 {
        self.divergences
    }

    /// The chain as plain data.
    pub fn save(&self) -> ChainState {
        let Self { walker: Walker { sweep, state, rng, .. }, stream, iterations, divergences } =
            self;
        let (state, tuning, rng) = (state.clone(), sweep.tuning(), rng.clone());
        ChainState {
            state,
            tuning,
            rng,
            stream: *stream,
            iterations: *iterations,
            divergences: *divergences,
        }
    }

    /// Seeds the values that are drawn for the present state.
    pub(crate) fn key(&self) -> u64 {
        let passed =
            self.walker.sweep.filter.as_ref().and_then(|filter| filter.key(&self.walker.state));
        passed.unwrap_or_else(|| {
            SplitMix64::from_seed(self.stream.wrapping_add(self.iterations).to_le_bytes())
                .next_u64()
        })
    }
}
