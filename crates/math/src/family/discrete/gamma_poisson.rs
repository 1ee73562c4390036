//! A Poisson count whose mean has a gamma distribution: the negative binomial by its mean.

use super::negative_binomial::ln_rising_factorial;
use crate::family::prelude::*;

pub struct GammaPoisson;

impl Univariate<2> for GammaPoisson {
    const NAMES: &[&str] = &["dgampois"];
    const PARAMETERS: &[Parameter; 2] =
        &[Domain::NonNegative.scalar("mean"), Domain::Positive.scalar("size")];
    const VALUES: Domain = Domain::Count;

    fn kernel<R: Real>(x: R, [mean, size]: [R; 2]) -> R {
        R::sum(&[
            x.times_ln(mean),
            -(x * size.ln()),
            -((size + x) * (mean / size).ln_1p()),
            ln_rising_factorial(size, x),
            -ln_factorial(x),
        ])
    }

    fn tails(x: f64, [mean, size]: [f64; 2]) -> Tails {
        beta_tails(size, x + 1.0, size / (size + mean), mean / (size + mean))
    }

    fn ln_interval<R: Real>(ends: Ends<R>, [mean, size]: [R; 2]) -> Option<R> {
        // The probability of the other form would round to 1 for a huge size.
        ends.leave_out_only_zero().then(|| (-(size * (mean / size).ln_1p())).ln_1m_exp())
    }

    fn draw<G: Rng>([mean, size]: [f64; 2], rng: &mut G) -> f64 {
        random::poisson(mean * random::gamma(size, size, rng), rng)
    }
}
