//! Incomplete gamma and beta ratios, as logs of both tails.

use super::gamma::half_deviance;
use super::{Tails, ln_gamma_ratio, ln_poisson_term, normal_tails};

const MOST_TERMS: u32 = 1_000_000;

/// Beyond this shape the series are slow and the saddle-point formula is as precise.
const HUGE_SHAPE: f64 = 1e8;

/// Below this shape the lower tail is so near 1 that its log needs a form of its own.
const TINY_SHAPE: f64 = 1e-5;

/// The tails from a power series in which every part of the log is in proportion to the shape
/// (DLMF 8.7.3 and 8.17.7). `ratio(n)` takes the series' coefficient `n - 1` to coefficient `n`.
fn tiny_shape_tails(shape: f64, ln_front: f64, ratio: impl Fn(f64) -> f64) -> Tails {
    let (mut coefficient, mut total) = (1.0, 0.0);
    for n in (1..64).map(f64::from) {
        coefficient *= ratio(n);
        total += coefficient / (shape + n);
    }
    Tails::from_below(ln_front - ln_gamma_ratio(1.0, shape) + (shape * total).ln_1p())
}

/// `first + a1 / (b1 + a2 / (b2 + ...))` by Lentz's method, where `term(m)` is `(am, bm)`.
fn continued_fraction(first: f64, term: impl Fn(f64) -> (f64, f64)) -> f64 {
    let nonzero = |x: f64| if x == 0.0 { 1e-300 } else { x };
    let (mut value, mut c, mut d) = (nonzero(first), nonzero(first), 0.0);
    for m in 1..MOST_TERMS {
        let (a, b) = term(f64::from(m));
        d = nonzero(b + a * d).recip();
        c = nonzero(b + a / c);
        value *= c * d;
        if (c * d - 1.0).abs() <= 2.0 * f64::EPSILON || value.is_nan() {
            return value;
        }
    }
    f64::NAN
}

/// The tails of a gamma variable with rate 1 (DLMF 8.7.1 and 8.9.2).
pub(crate) fn gamma_tails(shape: f64, x: f64) -> Tails {
    if x == f64::INFINITY {
        return Tails::NOTHING_ABOVE;
    }
    if shape > HUGE_SHAPE && (x / shape - 1.0).abs() < 0.01 {
        // Barndorff-Nielsen's adjusted signed root.
        let root = (2.0 * half_deviance(shape, x)).sqrt().copysign(x - shape);
        let score = (x - shape) / shape.sqrt();
        let shift =
            if root.abs() < 0.01 { 1.0 / (3.0 * shape.sqrt()) } else { (score / root).ln() / root };
        return normal_tails(root + shift);
    }
    if shape < TINY_SHAPE && x < shape + 1.0 {
        return tiny_shape_tails(shape, shape * x.ln(), |n| -x / n);
    }
    let front = ln_poisson_term(shape, x);
    if x < shape + 1.0 {
        let (mut term, mut total, mut divisor) = (1.0, 1.0, shape);
        while term > total * 1e-17 {
            divisor += 1.0;
            term *= x / divisor;
            total += term;
        }
        return Tails::from_below(front + total.ln());
    }
    let gap = x - shape + 1.0;
    let fraction = continued_fraction(gap, |m| (m * (shape - m), gap + 2.0 * m));
    Tails::from_above(front + shape.ln() - fraction.ln())
}

/// The tails of a beta variable at `x`, where `y` is `1 - x` to full precision. The continued
/// fraction is that of DiDonato and Morris (1992), which does not cancel when one shape is huge.
pub(crate) fn beta_tails(a: f64, b: f64, x: f64, y: f64) -> Tails {
    if x * (b + 1.0) > y * (a + 1.0) {
        return beta_tails(b, a, y, x).flipped();
    }
    if a < TINY_SHAPE {
        return tiny_shape_tails(a, a * x.ln() + ln_gamma_ratio(b, a), |n| (n - b) * x / n);
    }
    let (n, gap) = (a + b, a * y - b * x + 1.0);
    let front = ln_poisson_term(a, n * x) + ln_poisson_term(b, n * y) - ln_poisson_term(n, n);
    let fraction = continued_fraction(a * gap / (a + 1.0), |m| {
        let odd = a + (2.0 * m - 1.0);
        let shared = m * (b - m) * x / odd;
        let numerator = (a + (m - 1.0)) / odd * (n + (m - 1.0)) * x * shared;
        (numerator, m + shared + (a + m) / (odd + 2.0) * (gap + m * (1.0 + y)))
    });
    Tails::from_below(front + (a / n * b / fraction).ln())
}
