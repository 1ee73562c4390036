//! Fisher's non-central hypergeometric distribution: how many of the items drawn from two groups
//! come from the first.

use crate::family::prelude::*;
use crate::special::{first_whole_where, ln_sum_unimodal};

/// A draw lists the likely values, and is refused if there are this many.
const MOST_LISTED: usize = 1_000_000;

pub struct Hypergeometric;

impl Univariate<4> for Hypergeometric {
    const NAMES: &[&str] = &["dhyper"];
    const PARAMETERS: &[Parameter; 4] = &[
        Domain::Count.scalar("size of the first group"),
        Domain::Count.scalar("size of the second group"),
        Domain::Count.scalar("number drawn"),
        Domain::Positive.scalar("odds ratio"),
    ];
    const VALUES: Domain = Domain::Count;

    fn kernel<R: Real>(x: R, [first, second, drawn, odds]: [R; 4]) -> R {
        numeric_only(Family::Hypergeometric, &[x, first, second, drawn, odds])
    }

    fn numeric_kernel(x: f64, parameters: [f64; 4]) -> f64 {
        let (low, high) = range(parameters);
        ln_weight(x, parameters) - ln_total(low, high, parameters)
    }

    fn parameter_rules<R: Real>(
        [first, second, drawn, _]: [R; 4],
        require: &mut impl FnMut(Rule<R>),
    ) {
        require(Rule::non_negative(
            first + second - drawn,
            Subject::scalar(2),
            "more than the two groups hold",
        ));
    }

    fn value_rules<R: Real>(
        x: R,
        [first, second, drawn, _]: [R; 4],
        require: &mut impl FnMut(Rule<R>),
    ) {
        let rules = [
            (first - x, "above the size of the first group", 0),
            (drawn - x, "above the number drawn", 2),
            (x + second - drawn, "which leaves more to draw than the second group holds", 1),
        ];
        for (slack, text, position) in rules {
            require(
                Rule::non_negative(slack, Subject::VALUE, text).against(Subject::scalar(position)),
            );
        }
    }

    fn support<R: Real>(_: (R, R), parameters: [R; 4]) -> (R, R) {
        range(parameters)
    }

    fn tails(x: f64, parameters: [f64; 4]) -> Tails {
        let (low, high) = range(parameters);
        let log_odds = ln_total(low, x, parameters) - ln_total(x + 1.0, high, parameters);
        Tails { below: -(-log_odds).softplus(), above: -log_odds.softplus() }
    }

    fn draw<G: Rng>(parameters: [f64; 4], rng: &mut G) -> f64 {
        let ([first, second, drawn, odds], (low, high)) = (parameters, range(parameters));
        // The mass of x + 1 over that of x.
        let ratio =
            |x: f64| (first - x) / (x + 1.0) * (drawn - x) / (second - drawn + x + 1.0) * odds;
        let (low, high) = (low.round(), high.round());
        let mode = first_whole_where(low, high, |x| ratio(x) <= 1.0);
        let mut masses = Buffer::from_slice(&[1.0]);
        let (mut least, mut most) = (mode, mode);
        let matters = |masses: &[f64]| {
            masses.last().filter(|&&mass| mass > 1e-18 && masses.len() < MOST_LISTED).copied()
        };
        while let Some(mass) = matters(&masses)
            && least > low
        {
            least -= 1.0;
            masses.push(mass / ratio(least));
        }
        masses.reverse();
        while let Some(mass) = matters(&masses)
            && most < high
        {
            masses.push(mass * ratio(most));
            most += 1.0;
        }
        if masses.len() == MOST_LISTED {
            f64::NAN
        } else {
            least + random::category(&masses, rng) as f64
        }
    }
}

fn range<R: Real>([first, second, drawn, _]: [R; 4]) -> (R, R) {
    (positive_part(drawn - second), drawn - positive_part(drawn - first))
}

fn ln_weight(x: f64, [first, second, drawn, odds]: [f64; 4]) -> f64 {
    ln_choose(first, x) + ln_choose(second, drawn - x) + x * odds.ln()
}

fn ln_total(low: f64, high: f64, parameters: [f64; 4]) -> f64 {
    ln_sum_unimodal(low.round(), high.round(), |x| ln_weight(x, parameters))
}
