//! The generalised extreme value distribution.

use crate::family::prelude::*;

pub struct Gev;

impl Univariate<3> for Gev {
    const NAMES: &[&str] = &["dgev"];
    const PARAMETERS: &[Parameter; 3] = &[
        Domain::Real.scalar("location"),
        Domain::Positive.scalar("scale"),
        Domain::Real.scalar("shape"),
    ];
    const VALUES: Domain = Domain::Real;

    fn kernel<R: Real>(x: R, parameters: [R; 3]) -> R {
        let ([_, scale, shape], reduced) = (parameters, reduce(x, parameters));
        R::sum(&[-scale.ln(), -((shape + 1.0) * reduced), -(-reduced).exp()])
    }

    fn value_rules<R: Real>(x: R, parameters: [R; 3], require: &mut impl FnMut(Rule<R>)) {
        require(within_endpoint(x, parameters));
    }

    fn support<R: Real>(_: (R, R), parameters: [R; 3]) -> (R, R) {
        endpoints(parameters)
    }

    fn tails(x: f64, parameters: [f64; 3]) -> Tails {
        Tails::from_ln_hazard(-reduce(x, parameters)).flipped()
    }

    fn invert(tails: Tails, parameters: [f64; 3]) -> Option<f64> {
        Some(restore(-tails.flipped().ln_hazard(), parameters))
    }

    fn draw<G: Rng>(parameters: [f64; 3], rng: &mut G) -> f64 {
        restore(-random::exponential(rng).ln(), parameters)
    }
}

/// Below this, a known shape has the formulas of shape 0 to full precision.
const NEGLIGIBLE_SHAPE: f64 = 1e-50;

/// An unknown shape often starts at 0, near which the derivative is rounding noise. The mean of the
/// two sides, this far off, is wrong only by the square. A test for 0 would count as a jump.
const SHAPE_STEP: f64 = 1.0 / (1 << 30) as f64;

/// Maps `x` to the variable with location 0, scale 1 and shape 0.
pub fn reduce<R: Real>(x: R, [location, scale, shape]: [R; 3]) -> R {
    let z = (x - location) / scale;
    let with = |shape: R| (shape * z).ln_1p() / shape;
    match shape.known() {
        Some(known) if known.abs() < NEGLIGIBLE_SHAPE => z,
        Some(_) => with(shape),
        None => (with(shape + SHAPE_STEP) + with(shape - SHAPE_STEP)) * 0.5,
    }
}

/// The inverse of [`reduce`].
pub fn restore(reduced: f64, [location, scale, shape]: [f64; 3]) -> f64 {
    let is_negligible = shape.abs() < NEGLIGIBLE_SHAPE;
    location + scale * if is_negligible { reduced } else { (shape * reduced).exp_m1() / shape }
}

pub fn within_endpoint<R: Real>(x: R, [location, scale, shape]: [R; 3]) -> Rule<R> {
    Rule::positive(scale + shape * (x - location), Subject::VALUE, "beyond the end of its range")
}

/// A positive shape bounds the values below, and a negative one above.
pub fn endpoints<R: Real>([location, scale, shape]: [R; 3]) -> (R, R) {
    let edge = location - scale / shape;
    let bound = |side: R, edge: R| {
        complement((-side).step()).times(edge) + side.apply(Unary::RequirePositive)
    };
    (bound(shape, edge), -bound(-shape, -edge))
}
