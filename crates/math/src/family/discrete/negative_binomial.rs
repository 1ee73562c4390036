//! The number of failures before a given number of successes, which need not be whole.

use crate::family::prelude::*;

pub struct NegativeBinomial;

impl Univariate<2> for NegativeBinomial {
    const NAMES: &[&str] = &["dnegbin", "dnbinom"];
    const PARAMETERS: &[Parameter; 2] =
        &[Domain::Probability.scalar("probability"), Domain::NonNegative.scalar("size")];
    const VALUES: Domain = Domain::Count;

    fn kernel<R: Real>(x: R, [p, size]: [R; 2]) -> R {
        R::sum(&[
            size.times_ln(p),
            x.times_ln_1m(p),
            ln_rising_factorial(size, x),
            -ln_factorial(x),
        ])
    }

    fn parameter_rules<R: Real>([p, _]: [R; 2], require: &mut impl FnMut(Rule<R>)) {
        require(Rule::positive(p, Subject::scalar(0), "but must be positive"));
    }

    fn tails(x: f64, [p, size]: [f64; 2]) -> Tails {
        if size == 0.0 { Tails::NOTHING_ABOVE } else { beta_tails(size, x + 1.0, p, 1.0 - p) }
    }

    fn ln_interval<R: Real>(ends: Ends<R>, [p, size]: [R; 2]) -> Option<R> {
        ends.leave_out_only_zero().then(|| (size * p.ln()).ln_1m_exp())
    }

    fn draw<G: Rng>([p, size]: [f64; 2], rng: &mut G) -> f64 {
        if size == 0.0 || p == 1.0 {
            0.0
        } else {
            random::poisson(random::gamma(size, p / (1.0 - p), rng), rng)
        }
    }
}

/// `ln(start (start + 1) ... (start + count - 1))`, which is 0 for no factors even if `start` is 0.
pub fn ln_rising_factorial<R: Real>(start: R, count: R) -> R {
    if count.known() == Some(0.0) {
        return count;
    }
    let ratio = ln_gamma_ratio(start, count);
    let regular = count.known().is_some() || start.known().is_some_and(|start| start > 0.0);
    if regular { ratio } else { complement(count.is_zero()).times(ratio) }
}
