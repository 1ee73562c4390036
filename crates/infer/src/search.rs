//! Finds the state from which a trial run starts, or says why there is none.

use gibbous_syntax::Diagnostic;
use gibbous_tape::Value;

use crate::Failure;
use crate::pilot::{Pilot, Trials};
use crate::update::Update;

/// With a longer state, the search for a possible one ends after a few attempts.
const DEAR_TO_REPAIR: usize = 300;

impl Trials<'_> {
    /// Climbs from several guesses, and keeps the mode with most mass, so that a minor mode does not set the tuning.
    pub fn find_start(&mut self, pilot: &mut Pilot) -> Result<(), Failure> {
        let fresh = pilot.walker.sweep.tuning();
        let is_conjugate =
            pilot.walker.sweep.updates().all(|update| matches!(update, Update::Gibbs(_)));
        let mut best: Option<(f64, Vec<f64>, _)> = None;
        let mut confirmations = 0;
        for attempt in 0..8 {
            crate::warmup::check(self.cancel)?;
            let walker = &mut pilot.walker;
            walker.state.fill(0.0);
            walker.sweep.set_tuning(&fresh);
            let mut is_possible = walker.guess(&mut pilot.guessers[0], attempt);
            if !is_possible && pilot.repairs.is_empty() {
                pilot.repairs = pilot.plan.repairs(self.model.parts().0)?;
            }
            let free =
                pilot.guessers.last_mut().expect("there is a guesser that uses no initial values");
            is_possible = is_possible
                || walker.repair(&mut pilot.repairs, self.cancel)?
                || (attempt > 0 && walker.guess(free, attempt));
            if !is_possible {
                if attempt >= 2 && best.is_none() && walker.state.len() > DEAR_TO_REPAIR {
                    break;
                }
                continue;
            }
            let height = walker.approach(true) + walker.ln_volume();
            let (highest, slack) = (
                best.as_ref().map_or(f64::NEG_INFINITY, |best| best.0),
                2.0 + (walker.state.len() as f64).sqrt(),
            );
            confirmations = if height > highest + slack {
                0
            } else {
                confirmations + usize::from(height > highest - slack)
            };
            if height > highest || best.is_none() {
                best = Some((height, walker.state.clone(), walker.sweep.tuning()));
            }
            // More starts are made while they are cheap, or while they disagree.
            let work = walker.sweep.local_work();
            if is_conjugate
                || confirmations >= if work < 1e6 { 3 } else { 1 }
                || (attempt >= 1 && work > 1e9)
            {
                break;
            }
        }
        let Some(mut best) = best else { return Err(self.blame(pilot).into()) };
        // A climb often leaves a mixture with one component empty. Splitting another into it finds the better mode.
        for copies in &pilot.plan.splits {
            let walker = &mut pilot.walker;
            walker.state.clone_from(&best.1);
            walker.sweep.set_tuning(&best.2);
            copies.iter().for_each(|&(from, to)| {
                walker.state[to] = from.map_or(0.0, |from| walker.state[from])
            });
            if walker.log_density().is_finite() && walker.sweep.local_work() < 3e8 {
                walker.approach(true);
                walker.disperse();
                let height = walker.approach(true) + walker.ln_volume();
                if height > best.0 + 1.0 {
                    best = (height, walker.state.clone(), walker.sweep.tuning());
                }
            }
        }
        let (_, state, tuning) = best;
        pilot.walker.state = state;
        pilot.walker.sweep.set_tuning(&tuning);
        pilot.walker.disperse();
        Ok(())
    }

    /// Names a node that is impossible in the best state found.
    fn blame(&mut self, pilot: &mut Pilot) -> Diagnostic {
        let (graph, nodes) = self.model.parts();
        let terms: Vec<Value> =
            nodes.list().iter().map(|node| nodes.log_density(graph, node)).collect();
        let mut machine = pilot.plan.compile(graph, &terms);
        machine.draw(&pilot.walker.state, self.seed);
        let mut faulty = machine
            .outputs()
            .zip(self.model.nodes().list())
            .filter(|(term, _)| !term.is_finite())
            .map(|(_, node)| node);
        let first = faulty.next();
        let node = first
            .into_iter()
            .chain(faulty)
            .find(|node| self.model.nodes().is_evidence(node))
            .or(first);
        let help =
            "check that the data are possible under the model; if they are, give initial values";
        match node {
            Some(node) => {
                let message = format!(
                    "no values of the unknowns were found that make {} possible",
                    self.model.node_name(node)
                );
                Diagnostic::at(self.model.span(node), message).with_help(help)
            }
            None => {
                Diagnostic::new("no values of the unknowns were found that make the data possible")
                    .with_help(help)
            }
        }
    }
}
