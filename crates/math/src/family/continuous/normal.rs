//! The normal distribution, by mean and precision.

use crate::family::prelude::*;
use crate::special::{normal_from_tails, normal_tails};

/// Intervals that may be wider than this are left to the numeric routine: reflecting one costs as
/// many digits as its width has.
const WIDEST: f64 = 1e5;

pub struct Normal;

impl Univariate<2> for Normal {
    const NAMES: &[&str] = &["dnorm"];
    const PARAMETERS: &[Parameter; 2] =
        &[Domain::Real.scalar("mean"), Domain::Positive.scalar("precision")];
    const VALUES: Domain = Domain::Real;

    fn kernel<R: Real>(x: R, [mean, precision]: [R; 2]) -> R {
        let residual = x - mean;
        R::sum(&[
            precision.ln() * 0.5,
            R::quadratic(precision, residual, residual) * -0.5,
            x.constant(-LN_SQRT_2PI),
        ])
    }

    fn tails(x: f64, [mean, precision]: [f64; 2]) -> Tails {
        normal_tails((x - mean) * precision.sqrt())
    }

    fn invert(tails: Tails, [mean, precision]: [f64; 2]) -> Option<f64> {
        Some(mean + normal_from_tails(tails) / precision.sqrt())
    }

    fn ln_interval<R: Real>(ends: Ends<R>, [mean, precision]: [R; 2]) -> Option<R> {
        if let Ends::Between(lower, upper) = ends {
            let huge = |length: R| length.known().map(|length| length.abs() > WIDEST);
            if huge(upper - lower).or(huge(lower)).or(huge(upper)) == Some(true) {
                return None;
            }
        }
        let root = precision.sqrt();
        Some(match ends {
            Ends::From(lower) => ((mean - lower) * root).ln_phi(),
            Ends::UpTo(upper) => ((upper - mean) * root).ln_phi(),
            Ends::Between(lower, upper) => {
                // Reflected to the left of the mean, where the tail's log never rounds to 0.
                let (centre, reach) =
                    (-((lower + upper) * 0.5 - mean).abs(), (upper - lower) * 0.5);
                // Under a huge spread the two tails would round to one. The mass is then in proportion to the root.
                let farthest = reach - centre;
                let floored = precision + mean.constant(1e-12) / (farthest * farthest);
                let root = floored.sqrt();
                let outer = ((centre + reach) * root).ln_phi();
                let ln_mass = outer + (((centre - reach) * root).ln_phi() - outer).ln_1m_exp();
                ln_mass + (precision.ln() - floored.ln()) * 0.5
            }
        })
    }

    fn draw<G: Rng>([mean, precision]: [f64; 2], rng: &mut G) -> f64 {
        mean + random::normal(rng) / precision.sqrt()
    }
}

/// A truncated draw by the rejection methods of Robert (1995).
pub fn draw_between<G: Rng>(lower: f64, upper: f64, mean: f64, precision: f64, rng: &mut G) -> f64 {
    if mean - lower > upper - mean {
        return -draw_between(-upper, -lower, -mean, precision, rng);
    }
    let root = precision.sqrt();
    let (start, width) = ((lower - mean) * root, (upper - lower) * root);
    if start == f64::INFINITY || width.is_nan() {
        return if lower.is_finite() { lower } else { f64::NAN };
    }
    if start < -0.3 && width > 2.0 {
        loop {
            let x = mean + random::normal(rng) / root;
            if (lower..=upper).contains(&x) {
                return x;
            }
        }
    }
    let rate = 0.5 * start + (0.5 * start).hypot(1.0);
    loop {
        let (offset, penalty) = if width * rate < 1.5 {
            let offset = width * random::uniform(rng);
            (offset, offset * (start + 0.5 * offset) + 0.5 * start.min(0.0).powi(2))
        } else {
            let offset = random::exponential(rng) / rate;
            (offset, 0.5 * (offset - rate.recip()).powi(2))
        };
        if offset <= width && random::exponential(rng) >= penalty {
            return (lower + offset / root).min(upper);
        }
    }
}
