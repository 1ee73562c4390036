//! Special functions of single values.

pub(crate) mod coefficients;
mod gamma;
mod incomplete;
mod normal;
mod series;
mod tails;

pub use gamma::{digamma, ln_gamma};
pub(crate) use gamma::{ln_gamma_ratio, ln_poisson_term};
pub(crate) use incomplete::{beta_tails, gamma_tails};
pub use normal::normal_quantile;
pub(crate) use normal::{ln_phi, normal_from_tails, normal_tails, phi};
pub(crate) use series::{first_whole_where, ln_sum_unimodal};
pub(crate) use tails::Tails;

pub(crate) const LN_SQRT_2PI: f64 = 0.918_938_533_204_672_8;
pub(crate) const FRAC_1_SQRT_2PI: f64 = 0.398_942_280_401_432_7;
pub(crate) const LN_PI: f64 = 1.144_729_885_849_400_2;

/// A polynomial with its lowest power first.
#[inline]
fn polynomial(x: f64, coefficients: &[f64]) -> f64 {
    coefficients.iter().rfold(0.0, |total, coefficient| total * x + coefficient)
}

/// `ln(1 - exp(x))`, switching forms where Mächler (2012) does.
pub(crate) fn ln_1m_exp(x: f64) -> f64 {
    if x > -std::f64::consts::LN_2 { (-x.exp_m1()).ln() } else { (-x.exp()).ln_1p() }
}

pub(crate) fn ilogit(x: f64) -> f64 {
    let decay = (-x.abs()).exp();
    (if x < 0.0 { decay } else { 1.0 }) / (1.0 + decay)
}
