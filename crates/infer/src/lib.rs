//! Works out how to solve a model, and runs the chains.
//!
//! [`rules`] integrate out of the joint density whatever can be done exactly. A [`plan`] gives the
//! unknowns that are left coordinates and [`update`]s. A pilot run, which depends on the seed alone,
//! tunes each credible plan and keeps the one that does the least counted work for each effective draw.

mod chain;
mod choice;
mod evidence;
mod explain;
mod joint;
mod marginal;
mod mode;
mod pilot;
mod plan;
mod printer;
mod recorder;
mod rules;
mod sampler;
mod schedule;
mod search;
mod switches;
mod update;
mod warmup;

pub use chain::{Chain, ChainState};
pub use explain::{BlockReport, Explanation, PlanReport};
pub use marginal::Marginal;
pub use mode::Peak;
pub use recorder::Recorder;
pub use sampler::{Failure, PlanKind, Sampler, Settings};

type Rng = rand_xoshiro::Xoshiro256PlusPlus;
