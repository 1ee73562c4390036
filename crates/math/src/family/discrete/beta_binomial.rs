//! A binomial count whose probability has a beta distribution.

use super::binomial::within_size;
use crate::family::prelude::*;

/// The tails are sums over the whole support, so they are refused for a larger size.
const LARGEST_SUMMED: f64 = 1e8;

pub struct BetaBinomial;

impl Univariate<3> for BetaBinomial {
    const NAMES: &[&str] = &["dbetabin", "dbetabinom"];
    const PARAMETERS: &[Parameter; 3] = &[
        Domain::Positive.scalar("first shape"),
        Domain::Positive.scalar("second shape"),
        Domain::Count.scalar("size"),
    ];
    const VALUES: Domain = Domain::Count;

    fn kernel<R: Real>(x: R, [a, b, size]: [R; 3]) -> R {
        R::sum(&[
            ln_choose(size, x),
            ln_gamma_ratio(a, x),
            ln_gamma_ratio(b, size - x),
            -ln_gamma_ratio(a + b, size),
        ])
    }

    fn value_rules<R: Real>(x: R, [_, _, size]: [R; 3], require: &mut impl FnMut(Rule<R>)) {
        require(within_size(x, size, 2));
    }

    fn support<R: Real>((low, _): (R, R), [_, _, size]: [R; 3]) -> (R, R) {
        (low, size)
    }

    fn tails(x: f64, [a, b, size]: [f64; 3]) -> Tails {
        if size > LARGEST_SUMMED {
            return Tails::from_probability(f64::NAN);
        }
        Tails::from_smaller(ln_up_to(x, [a, b, size]), ln_up_to(size - x - 1.0, [b, a, size]))
    }

    fn draw<G: Rng>([a, b, size]: [f64; 3], rng: &mut G) -> f64 {
        random::binomial(random::beta(a, b, rng), size.round(), rng)
    }
}

/// `ln P(X <= last)`, from the ratios of successive masses.
fn ln_up_to(last: f64, [a, b, size]: [f64; 3]) -> f64 {
    let (mut ln_scale, mut term, mut total) = (BetaBinomial::kernel(0.0, [a, b, size]), 1.0, 1.0);
    for j in (0..last.round() as u32).map(f64::from) {
        term *= (size - j) / (j + 1.0) * (a + j) / (b + (size - j - 1.0));
        total += term;
        if total > 1e100 {
            (ln_scale, term, total) = (ln_scale + total.ln(), term / total, 1.0);
        }
    }
    ln_scale + total.ln()
}
