//! The Weibull distribution, whose survival function is `exp(-rate x^shape)`.

use crate::family::prelude::*;

pub struct Weibull;

impl Univariate<2> for Weibull {
    const NAMES: &[&str] = &["dweib", "dweibull"];
    const PARAMETERS: &[Parameter; 2] =
        &[Domain::Positive.scalar("shape"), Domain::Positive.scalar("rate")];
    const VALUES: Domain = Domain::NonNegative;

    fn kernel<R: Real>(x: R, [shape, rate]: [R; 2]) -> R {
        R::sum(&[shape.ln(), rate.ln(), (shape - 1.0).times_ln(x), -hazard(x, shape, rate)])
    }

    fn tails(x: f64, [shape, rate]: [f64; 2]) -> Tails {
        Tails::from_ln_hazard(rate.ln() + shape * x.ln())
    }

    fn invert(tails: Tails, [shape, rate]: [f64; 2]) -> Option<f64> {
        Some(((tails.ln_hazard() - rate.ln()) / shape).exp())
    }

    fn ln_interval<R: Real>(ends: Ends<R>, [shape, rate]: [R; 2]) -> Option<R> {
        Some(ln_hazard_interval(ends.map(|end| hazard(positive_part(end), shape, rate))))
    }

    fn draw<G: Rng>([shape, rate]: [f64; 2], rng: &mut G) -> f64 {
        random::keep_positive((random::exponential(rng) / rate).powf(shape.recip()))
    }
}

/// The cumulative hazard.
fn hazard<R: Real>(x: R, shape: R, rate: R) -> R {
    if x.known() == Some(0.0) { x } else { (rate.ln() + shape * x.ln()).exp() }
}
