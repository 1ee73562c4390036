//! The gamma function and its relatives.

use super::coefficients::{STIRLING, STIRLING_FROM, STIRLING_SLOPE};
use super::{LN_SQRT_2PI, polynomial};

/// The log of the gamma function; NaN for negative `x`.
#[inline]
pub fn ln_gamma(x: f64) -> f64 {
    if x < 0.0 { f64::NAN } else { libm::lgamma(x) }
}

/// The derivative of [`ln_gamma`]; NaN for negative `x`.
pub fn digamma(mut x: f64) -> f64 {
    if x < 0.0 {
        return f64::NAN;
    }
    let mut shift = 0.0;
    while x < STIRLING_FROM {
        shift += x.recip();
        x += 1.0;
    }
    let z = (x * x).recip();
    x.ln() - 0.5 / x - z * polynomial(z, &STIRLING_SLOPE) - shift
}

/// `ln(x!)` minus Stirling's approximation to it.
fn stirling_error(x: f64) -> f64 {
    if x < STIRLING_FROM {
        ln_gamma(x + 1.0) - (x + 0.5) * x.ln() + x - LN_SQRT_2PI
    } else {
        polynomial((x * x).recip(), &STIRLING) / x
    }
}

/// `ln Γ(start + step) - ln Γ(start)`, without cancellation where the step is tiny or the start huge.
pub(crate) fn ln_gamma_ratio(start: f64, step: f64) -> f64 {
    let end = start + step;
    if step.abs() < 1e-5 * start.min(1.0) {
        step * digamma(start + 0.5 * step)
    } else if start > 1e3 && end > 1e3 {
        let errors = stirling_error(end) - stirling_error(start);
        (start - 0.5) * (step / start).ln_1p() + step * (end.ln() - 1.0) + errors
    } else {
        ln_gamma(end) - ln_gamma(start)
    }
}

/// `k ln(k / mean) + mean - k`, without cancellation where the two are close.
pub(super) fn half_deviance(k: f64, mean: f64) -> f64 {
    let v = (k - mean) / (k + mean);
    if v.abs() < 0.1 {
        let series = (1..9).rfold(0.0, |total, j| (total + 1.0 / f64::from(2 * j + 1)) * v * v);
        return v * (k - mean + 2.0 * k * series);
    }
    let ratio = k / mean;
    k * (if ratio.is_normal() { ratio.ln() } else { k.ln() - mean.ln() }) + mean - k
}

/// `ln(mean^k exp(-mean) / k!)` for any real `k >= 0`, in the saddle-point form of Loader (2000)
/// that stays precise for huge arguments.
pub(crate) fn ln_poisson_term(k: f64, mean: f64) -> f64 {
    if k == 0.0 || mean == f64::INFINITY {
        -mean
    } else if k < STIRLING_FROM {
        k * mean.ln() - mean - ln_gamma(k + 1.0)
    } else {
        -half_deviance(k, mean) - stirling_error(k) - 0.5 * k.ln() - LN_SQRT_2PI
    }
}
