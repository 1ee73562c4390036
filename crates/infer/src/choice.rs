//! Chooses a plan. Each credible one gets a trial run, and counted work decides.

use gibbous_tape::{BATCH, Machine, NodeId};

use crate::explain::PlanReport;
use crate::joint::{Form, Joint, Unknown};
use crate::pilot::{Pilot, Trials};
use crate::plan::effects::is_effect;
use crate::update::Filter;
use crate::warmup::Tuned;
use crate::{Failure, PlanKind, rules};

/// With this few unknowns left, the collapsed plan has no rival worth a trial.
const FEW: usize = 6;
/// A plan that takes this many evaluations of the density for an effective draw is checked against the fallback,
const POOR: f64 = 400.0;
/// and one that takes this many, against other coordinates for its effects.
const MIDDLING: f64 = 150.0;
/// A second opinion must be this many times cheaper.
const MARGIN: f64 = 3.0;
const MOST_FOR_SECOND_OPINION: usize = 3000;
const MOST_INDICATORS: usize = 12;

impl Pilot {
    /// Whether it is much the cheaper, by a trial that was long enough to tell.
    fn beats(&self, other: &Self) -> bool {
        self.tuned.as_ref().zip(other.tuned.as_ref()).is_some_and(|(own, other)| {
            MARGIN * own.price < other.price
                && 15.0 * own.window.autocorrelation < own.window.length as f64
        })
    }
}

impl Trials<'_> {
    pub fn choose(&mut self, kind: PlanKind) -> Result<Pilot, Failure> {
        let mut whole = Joint::new(self.model)?;
        if matches!(kind, PlanKind::Auto | PlanKind::Collapsed) {
            self.give_pseudo_priors(&mut whole)?;
        }
        let spare = (kind == PlanKind::Auto && whole.dimension() <= MOST_FOR_SECOND_OPINION)
            .then(|| whole.clone());
        let pilot = self.structured(kind, whole)?;
        let Some((whole, tuned)) = spare.zip(pilot.tuned.as_ref()) else { return Ok(pilot) };
        if tuned.price < POOR * pilot.walker.sweep.leaper.cost() && tuned.window.divergences == 0 {
            return Ok(pilot);
        }
        // Slices need no one scale to fit the whole posterior, so they can win where gradients do badly.
        self.budget = 200.0 * tuned.price;
        match optional(self.trial(PlanKind::Fallback, whole, &|_| tuned.price / MARGIN))? {
            Some(rival) if rival.beats(&pilot) => return Ok(rival),
            Some(_) => self.reports.rotate_left(1),
            None => {}
        }
        Ok(pilot)
    }

    /// The best of the plans that use the model's structure.
    pub fn structured(&mut self, kind: PlanKind, whole: Joint) -> Result<Pilot, Failure> {
        if matches!(kind, PlanKind::Fallback | PlanKind::Gibbs) {
            return self.run(kind, whole);
        }
        let counts = whole.unknowns.iter().filter(|unknown| unknown.form == Form::Count).count();
        let spare = (1..=MOST_INDICATORS).contains(&counts).then(|| whole.clone());
        let mut summed = whole;
        rules::sum_out(self.model, &mut summed);
        if kind == PlanKind::Nuts {
            return self.run(kind, summed);
        }
        if let Some(pilot) = self.filtered(&summed)? {
            return Ok(pilot);
        }
        let mut collapsed = summed.clone();
        rules::collapse(self.model, &mut collapsed);
        // Summing out a few indicators first can hide a Gaussian block that would have solved the model.
        if let Some(mut solved) = spare.filter(|whole| {
            !collapsed.unknowns.is_empty() && summed.dimension() < whole.dimension()
        }) {
            rules::collapse(self.model, &mut solved);
            collapsed = if solved.unknowns.is_empty() { solved } else { collapsed };
        }
        let is_collapsed = collapsed.dimension() < summed.dimension();
        let has_rival = collapsed.has_counts() || (is_collapsed && collapsed.dimension() > FEW);
        if kind == PlanKind::Auto && has_rival {
            return self.race(summed, collapsed);
        }
        match self.run(PlanKind::Collapsed, collapsed) {
            Err(Failure::Model(_)) if is_collapsed && kind == PlanKind::Auto => {
                self.run(PlanKind::Nuts, summed)
            }
            outcome => outcome,
        }
    }

    /// The plan that sums out what only constraints keep in, if its draws mostly meet them.
    fn filtered(&mut self, summed: &Joint) -> Result<Option<Pilot>, Failure> {
        let Some(joint) =
            summed.has_counts().then(|| rules::filtered(self.model, summed)).flatten()
        else {
            return Ok(None);
        };
        let passes = |Pilot { walker, tuned, .. }: &Pilot| {
            walker.sweep.filter.as_ref().is_some_and(Filter::is_mostly_passed)
                && tuned.iter().all(|tuned| walker.passes_filter(&tuned.window.states[0]))
        };
        let pilot = self.attempt(PlanKind::Collapsed, joint)?.filter(passes);
        if pilot.is_none() {
            self.reports.clear();
        }
        Ok(pilot)
    }

    /// Conjugate sweeps are cheap to try, and when they mix well nothing that needs gradients can beat them.
    fn race(&mut self, summed: Joint, collapsed: Joint) -> Result<Pilot, Failure> {
        let is_collapsed = collapsed.dimension() < summed.dimension();
        let Some(mut gibbs) =
            optional(self.trial(PlanKind::Gibbs, summed, &poor_if(is_collapsed)))?
        else {
            return self.run(PlanKind::Collapsed, collapsed);
        };
        let inputs: Vec<NodeId> = collapsed.unknowns.iter().flat_map(Unknown::inputs).collect();
        let tape = Machine::new(self.model.graph(), [collapsed.density], &inputs, |_| 0);
        // Evaluations for an effective draw, with a share of those that a trial would take.
        let evaluations = 6.0 + 0.6 * inputs.len().min(40) as f64;
        let least_price = evaluations * tape.with_lanes::<BATCH>().run_cost();
        let verdict = |pilot: &Pilot| {
            pilot.tuned.as_ref().map_or((0.0, true), |x| (x.price, x.window.autocorrelation < 10.0))
        };
        let (price, is_mixing) = verdict(&gibbs);
        if !is_collapsed || (is_mixing && price < least_price) {
            let verdict = if is_collapsed {
                "not tried: it could not have been cheaper"
            } else {
                "not tried: no exact rule adds anything"
            };
            self.reports.push(PlanReport {
                plan: PlanKind::Collapsed,
                price: None,
                verdict: verdict.into(),
            });
            return Ok(gibbs);
        }
        let rival = self.attempt(PlanKind::Collapsed, collapsed)?;
        if !rival.as_ref().is_some_and(|rival| rival.beats(&gibbs)) {
            self.persevere(&mut gibbs, usize::from(rival.is_some()))?;
        }
        let Some(rival) = rival else { return Ok(gibbs) };
        let (price, is_mixing) = verdict(&gibbs);
        // A chain stuck in a funnel looks efficient, so slow mixing counts against it beyond its price.
        // So does a funnel that only the rival has rescaled away, which a short trial may not have met.
        let has_funnel = rival.plan.rescales_block && !gibbs.plan.rescales_block;
        let handicap = if is_mixing && !has_funnel { 1.3 } else { 4.0 };
        let (rival_price, diverges) =
            rival.tuned.as_ref().map_or((0.0, false), |x| (x.price, x.window.divergences > 0));
        if handicap * price < rival_price || (diverges && is_mixing) {
            self.reports.reverse();
            return Ok(gibbs);
        }
        Ok(rival)
    }

    /// A trial of a plan that has a rival, and so may fail.
    fn attempt(&mut self, kind: PlanKind, joint: Joint) -> Result<Option<Pilot>, Failure> {
        optional(self.run(kind, joint))
    }

    /// A whole trial of a plan. The pull on each effect is no guide where the data only tell differences between
    /// effects, so if that does badly, pulls on the linear predictors are tried.
    pub fn run(&mut self, kind: PlanKind, joint: Joint) -> Result<Pilot, Failure> {
        let may_rescale = kind != PlanKind::Fallback
            && joint.dimension() <= MOST_FOR_SECOND_OPINION
            && joint.unknowns.iter().any(|unknown| is_effect(self.model, unknown));
        let linked = may_rescale.then(|| Joint { pulls_predictors: true, ..joint.clone() });
        let mut pilot = self.trial(kind, joint, &poor_if(may_rescale))?;
        let price = pilot.tuned.as_ref().map_or(0.0, |tuned| tuned.price);
        // Any other update would have to factor the whole block for each of its proposals.
        let is_alone = pilot.walker.sweep.only_block().is_some();
        // Proposals that fit only loosely can hide coordinates that do not fit at all.
        let is_middling = pilot.tuned.as_ref().is_some_and(|Tuned { window, .. }| {
            let local_price = window.cost * window.autocorrelation;
            price.max(local_price.min(5.0 * price)) > MIDDLING * pilot.walker.sweep.leaper.cost()
        });
        if let Some(linked) =
            linked.filter(|_| pilot.plan.rescales_block && is_alone && is_middling)
            && let Some(rival) = optional(self.trial(kind, linked, &|_| price / MARGIN))?
        {
            let wins = rival.beats(&pilot) && rival.tuned.iter().all(|x| x.window.divergences == 0);
            self.reports.remove(usize::from(wins));
            if wins {
                return Ok(rival);
            }
        }
        self.persevere(&mut pilot, 0)?;
        Ok(pilot)
    }
}

/// The patience of a trial that may have a rival.
fn poor_if(has_rival: bool) -> impl Fn(f64) -> f64 {
    move |cost| if has_rival { POOR * cost } else { f64::INFINITY }
}

/// `None` if the model defeated the trial.
fn optional(outcome: Result<Pilot, Failure>) -> Result<Option<Pilot>, Failure> {
    match outcome {
        Err(Failure::Model(_)) => Ok(None),
        outcome => outcome.map(Some),
    }
}
