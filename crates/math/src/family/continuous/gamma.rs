//! The gamma distribution, by shape and rate.

use crate::family::prelude::*;

pub struct Gamma;

impl Univariate<2> for Gamma {
    const NAMES: &[&str] = &["dgamma"];
    const PARAMETERS: &[Parameter; 2] =
        &[Domain::Positive.scalar("shape"), Domain::Positive.scalar("rate")];
    const VALUES: Domain = Domain::NonNegative;

    fn kernel<R: Real>(x: R, [shape, rate]: [R; 2]) -> R {
        R::sum(&[shape * rate.ln(), -shape.ln_gamma(), (shape - 1.0).times_ln(x), -(rate * x)])
    }

    fn tails(x: f64, [shape, rate]: [f64; 2]) -> Tails {
        gamma_tails_from_log(shape, rate * x, rate.ln() + x.ln())
    }

    fn draw<G: Rng>([shape, rate]: [f64; 2], rng: &mut G) -> f64 {
        random::gamma(shape, rate, rng)
    }
}

/// The tails at rate 1, still precise when `x` has underflowed: a small shape puts much there.
pub fn gamma_tails_from_log(shape: f64, x: f64, ln_x: f64) -> Tails {
    if x < f64::MIN_POSITIVE {
        Tails::from_below(shape * ln_x - ln_gamma_ratio(1.0, shape))
    } else {
        gamma_tails(shape, x)
    }
}
