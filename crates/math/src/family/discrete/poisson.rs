//! The Poisson distribution.

use crate::family::prelude::*;

pub struct Poisson;

impl Univariate<1> for Poisson {
    const NAMES: &[&str] = &["dpois"];
    const PARAMETERS: &[Parameter; 1] = &[Domain::NonNegative.scalar("mean")];
    const VALUES: Domain = Domain::Count;

    fn kernel<R: Real>(x: R, [mean]: [R; 1]) -> R {
        R::sum(&[x.times_ln(mean), -mean, -ln_factorial(x)])
    }

    fn tails(x: f64, [mean]: [f64; 1]) -> Tails {
        gamma_tails(x + 1.0, mean).flipped()
    }

    fn ln_interval<R: Real>(ends: Ends<R>, [mean]: [R; 1]) -> Option<R> {
        ends.leave_out_only_zero().then(|| (-mean).ln_1m_exp())
    }

    fn draw<G: Rng>([mean]: [f64; 1], rng: &mut G) -> f64 {
        random::poisson(mean, rng)
    }
}
