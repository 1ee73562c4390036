//! The generalised gamma distribution: `(rate x)^power` is gamma with rate 1.

use super::gamma::gamma_tails_from_log;
use crate::family::prelude::*;

pub struct GeneralizedGamma;

impl Univariate<3> for GeneralizedGamma {
    const NAMES: &[&str] = &["dgen.gamma", "dggamma"];
    const PARAMETERS: &[Parameter; 3] = &[
        Domain::Positive.scalar("shape"),
        Domain::Positive.scalar("rate"),
        Domain::Positive.scalar("power"),
    ];
    const VALUES: Domain = Domain::Positive;

    fn kernel<R: Real>(x: R, [shape, rate, power]: [R; 3]) -> R {
        let ln_gamma_value = power * (rate.ln() + x.ln());
        R::sum(&[
            power.ln(),
            shape * ln_gamma_value,
            -x.ln(),
            -ln_gamma_value.exp(),
            -shape.ln_gamma(),
        ])
    }

    fn tails(x: f64, [shape, rate, power]: [f64; 3]) -> Tails {
        let ln_gamma_value = power * (rate.ln() + x.ln());
        gamma_tails_from_log(shape, ln_gamma_value.exp(), ln_gamma_value)
    }

    fn draw<G: Rng>([shape, rate, power]: [f64; 3], rng: &mut G) -> f64 {
        random::keep_positive((random::draw_ln_gamma(shape, rng) / power).exp() / rate)
    }
}
