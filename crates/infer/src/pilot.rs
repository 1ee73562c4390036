//! Gives a plan a trial run, from the seed alone.

use std::sync::atomic::AtomicBool;

use gibbous_model::Model;
use gibbous_syntax::Diagnostic;
use gibbous_tape::NodeId;
use rand::SeedableRng;

use crate::explain::PlanReport;
use crate::joint::Joint;
use crate::plan::{Plan, Updates};
use crate::update::{Guesser, Single};
use crate::warmup::{Patience, Tuned, Walker};
use crate::{Failure, PlanKind, Rng};

/// No update with a rival gets an effective draw from fewer evaluations of the density.
const FEWEST_EVALUATIONS: f64 = 3.0;

/// A plan with its trial run.
pub struct Pilot {
    pub plan: Plan,
    pub walker: Walker,
    /// One for each set of initial values, then one that uses none.
    pub guessers: Vec<Guesser>,
    /// Empty unless guesses alone found no possible state.
    pub repairs: Vec<Single>,
    /// `None` if nothing is left to sample.
    pub tuned: Option<Tuned>,
    pub is_proper: bool,
}

pub struct Trials<'a> {
    pub model: &'a mut Model,
    pub seed: u64,
    pub inits: &'a [Vec<(NodeId, f64)>],
    pub cancel: &'a AtomicBool,
    pub reports: Vec<PlanReport>,
    /// The counted work after which tuning stops lengthening its windows.
    pub budget: f64,
}

impl Trials<'_> {
    /// Finishes a trial that gave up. Its report is at this position.
    pub fn persevere(&mut self, pilot: &mut Pilot, position: usize) -> Result<(), Failure> {
        if pilot.tuned.as_ref().is_some_and(|tuned| tuned.gave_up) {
            let tuned = pilot
                .walker
                .tune(Patience { budget: self.budget, ..Patience::ENDLESS }, self.cancel)?;
            self.reports[position].price = Some(pilot.tuned.insert(tuned).price);
        }
        Ok(())
    }

    /// `patience` gives the price at which it gives up, from the cost of the density.
    pub fn trial(
        &mut self,
        kind: PlanKind,
        joint: Joint,
        patience: &dyn Fn(f64) -> f64,
    ) -> Result<Pilot, Failure> {
        let updates = match kind {
            PlanKind::Auto | PlanKind::Collapsed => Updates::Gradient,
            PlanKind::Gibbs => Updates::Conjugate,
            PlanKind::Nuts => Updates::Nuts,
            PlanKind::Fallback => Updates::Single,
        };
        let is_proper = joint.is_proper;
        if joint.density.is_impossible() {
            return Err(self.blame_discrete());
        }
        let (plan, sweep) = Plan::new(self.model, joint, updates)?;
        let price = patience(sweep.leaper.cost());
        if price < FEWEST_EVALUATIONS * sweep.leaper.cost() {
            return Err(Diagnostic::new("the plan could not be cheaper than its rival").into());
        }
        let walker = Walker {
            state: vec![0.0; sweep.size],
            sweep,
            rng: Rng::seed_from_u64(self.seed),
            scout: None,
        };
        let mut pilot = Pilot {
            plan,
            walker,
            guessers: Vec::new(),
            repairs: Vec::new(),
            tuned: None,
            is_proper,
        };
        if !pilot.plan.is_exact() {
            let given = self.inits.iter().map(Vec::as_slice).chain([&[][..]]);
            pilot.guessers = given.map(|given| pilot.plan.guesser(self.model, given)).collect();
            self.find_start(&mut pilot)?;
            let is_scouted = pilot.plan.is_mixture && pilot.walker.sweep.leaper.is_allowed;
            pilot.walker.scout = pilot.guessers.last().filter(|_| is_scouted).cloned();
            pilot.tuned =
                Some(pilot.walker.tune(Patience { budget: self.budget, price }, self.cancel)?);
        }
        self.reports.insert(
            0,
            PlanReport {
                plan: kind,
                price: pilot.tuned.as_ref().map(|tuned| tuned.price),
                verdict: String::new(),
            },
        );
        Ok(pilot)
    }

    /// Summing out showed the data impossible. A search that does not sum out can say where.
    fn blame_discrete(&mut self) -> Failure {
        let searched = match Joint::new(self.model) {
            Ok(joint) if joint.density.is_impossible() => None,
            Ok(joint) => self.run(PlanKind::Fallback, joint).err(),
            Err(fault) => Some(fault.into()),
        };
        let message = "the data have probability zero under the model, whatever the unknowns are";
        searched.unwrap_or_else(|| Diagnostic::new(message).into())
    }
}
