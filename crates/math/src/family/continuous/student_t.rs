//! Student's t distribution, shifted and scaled.

use crate::family::prelude::*;

pub struct StudentT;

impl Univariate<3> for StudentT {
    const NAMES: &[&str] = &["dt"];
    const PARAMETERS: &[Parameter; 3] = &[
        Domain::Real.scalar("location"),
        Domain::Positive.scalar("precision"),
        Domain::Positive.scalar("degrees of freedom"),
    ];
    const VALUES: Domain = Domain::Real;

    fn kernel<R: Real>(x: R, [location, precision, freedom]: [R; 3]) -> R {
        let residual = x - location;
        ln_t_density(R::quadratic(precision, residual, residual), precision.ln(), freedom, 1.0)
    }

    fn tails(x: f64, [location, precision, freedom]: [f64; 3]) -> Tails {
        let t = (x - location) * (precision / freedom).sqrt();
        let outside = if t.abs() > 1e100 {
            // It or its square may overflow, and the leading term is exact.
            let ln_t = (x - location).abs().ln() + 0.5 * (precision.ln() - freedom.ln());
            -freedom * ln_t - (0.5 * freedom).ln() - ln_beta(0.5 * freedom, 0.5)
        } else {
            beta_tails(0.5 * freedom, 0.5, 1.0 / (1.0 + t * t), t * t / (1.0 + t * t)).below
        };
        let left = Tails::from_below(outside - LN_2);
        if t < 0.0 { left } else { left.flipped() }
    }

    fn draw<G: Rng>([location, precision, freedom]: [f64; 3], rng: &mut G) -> f64 {
        location + random::normal(rng) / precision.sqrt() / random::mean_square(freedom, rng).sqrt()
    }
}

/// The log density of a t vector at a squared Mahalanobis `distance`, given the log determinant of
/// its precision.
pub fn ln_t_density<R: Real>(distance: R, log_det: R, freedom: R, dimension: f64) -> R {
    let power = (freedom + dimension) * 0.5;
    R::sum(&[
        ln_gamma_ratio(freedom * 0.5, freedom.constant(0.5 * dimension)),
        (freedom.ln() + LN_PI) * (-0.5 * dimension),
        log_det * 0.5,
        -(power * (distance / freedom).ln_1p()),
    ])
}
