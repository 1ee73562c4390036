//! The arithmetic that densities are written in.

use crate::{ArrayFunction, Unary, special, unary::is_whole};
use std::ops::{Add, Div, Mul, Neg, Sub};

macro_rules! unary_methods {
    ($($method:ident: $op:ident,)*) => {$(
        #[doc = concat!("Applies [`Unary::", stringify!($op), "`].")]
        #[inline]
        fn $method(self) -> Self {
            self.apply(Unary::$op)
        }
    )*};
}

/// A number, or an expression that stands for one.
pub trait Real:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + Add<f64, Output = Self>
    + Sub<f64, Output = Self>
    + Mul<f64, Output = Self>
    + Div<f64, Output = Self>
{
    /// A constant in the same context as `self`.
    fn constant(self, value: f64) -> Self;
    /// The value, if it is fixed before the model runs.
    fn known(self) -> Option<f64>;
    /// A function of one argument.
    fn apply(self, op: Unary) -> Self;
    /// A product in which zero times anything, even infinity or NaN, is zero.
    fn times(self, other: Self) -> Self;
    /// The same with `ln x`, for which no expression is made if `self` is zero.
    #[inline]
    fn times_ln(self, x: Self) -> Self {
        if self.known() == Some(0.0) { self } else { self.times(x.ln()) }
    }
    /// The same with `ln(1 - x)`.
    #[inline]
    fn times_ln_1m(self, x: Self) -> Self {
        if self.known() == Some(0.0) { self } else { self.times(x.ln_1m()) }
    }
    /// `self` to a power.
    fn pow(self, exponent: Self) -> Self;
    /// `ln(1 - self)`.
    fn ln_1m(self) -> Self;
    /// The sum of one or more parts.
    fn sum(parts: &[Self]) -> Self;
    /// The log of the sum of the exponentials; NaN parts count as minus infinity.
    fn ln_sum_exp(parts: &[Self]) -> Self;
    /// `weight * a * b`, as a term of a Gaussian kernel.
    fn quadratic(weight: Self, a: Self, b: Self) -> Self;
    /// The sum of each weight times its `a`, times `b`: a column of a Gaussian kernel.
    fn bilinear(weights: &[Self], a: &[Self], b: Self) -> Self {
        weights
            .iter()
            .zip(a)
            .fold(b.constant(0.0), |sum, (&weight, &a)| sum + Self::quadratic(weight, a, b))
    }
    /// The option numbered `self`, counting from 1; NaN if there is none.
    fn select(self, options: &[Self]) -> Self;
    /// A function of many arguments with many results.
    fn array(op: ArrayFunction, args: &[Self]) -> Vec<Self>;

    unary_methods! {
        exp: Exp,
        ln: Ln,
        ln_1p: Ln1p,
        sqrt: Sqrt,
        recip: Recip,
        square: Square,
        abs: Abs,
        softplus: Softplus,
        ilogit: Ilogit,
        phi: Phi,
        ln_phi: LnPhi,
        ln_1m_exp: Ln1mExp,
        ln_gamma: LnGamma,
        step: Step,
        is_zero: IsZero,
    }
}

impl Real for f64 {
    #[inline]
    fn constant(self, value: f64) -> f64 {
        value
    }

    #[inline]
    fn known(self) -> Option<f64> {
        Some(self)
    }

    #[inline]
    fn apply(self, op: Unary) -> f64 {
        op.apply(self)
    }

    #[inline]
    fn times(self, other: f64) -> f64 {
        if self == 0.0 || other == 0.0 { 0.0 } else { self * other }
    }

    #[inline]
    fn pow(self, exponent: f64) -> f64 {
        self.powf(exponent)
    }

    #[inline]
    fn ln_1m(self) -> f64 {
        (-self).ln_1p()
    }

    #[inline]
    fn sum(parts: &[f64]) -> f64 {
        parts.iter().sum()
    }

    fn ln_sum_exp(parts: &[f64]) -> f64 {
        let top = parts.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        if top.is_infinite() {
            return top;
        }
        let scaled = parts.iter().filter(|part| !part.is_nan()).map(|part| (part - top).exp());
        top + scaled.sum::<f64>().ln()
    }

    #[inline]
    fn quadratic(weight: f64, a: f64, b: f64) -> f64 {
        weight * a * b
    }

    fn select(self, options: &[f64]) -> f64 {
        position(self, options.len()).map_or(f64::NAN, |at| options[at])
    }

    fn array(op: ArrayFunction, args: &[f64]) -> Vec<f64> {
        let mut out = vec![0.0; op.output_len(args.len())];
        op.evaluate(args, &mut out);
        out
    }
}

/// Where the item with a 1-based `number` sits among `len` items.
pub(crate) fn position(number: f64, len: usize) -> Option<usize> {
    let inside = number > 0.5 && number < len as f64 + 0.5;
    (inside && is_whole(number)).then_some((number - 0.5) as usize)
}

/// `1 - x`.
pub(crate) fn complement<R: Real>(x: R) -> R {
    x.constant(1.0) - x
}

/// `max(x, 0)`, written without a jump so that samplers see a continuous function.
pub(crate) fn positive_part<R: Real>(x: R) -> R {
    x.known().map_or_else(|| (x + x.abs()) * 0.5, |value| x.constant(value.max(0.0)))
}

/// The log of `x` factorial.
pub(crate) fn ln_factorial<R: Real>(x: R) -> R {
    (x + 1.0).ln_gamma()
}

/// `ln Γ(start + step) - ln Γ(start)`, to full precision where both are known.
pub(crate) fn ln_gamma_ratio<R: Real>(start: R, step: R) -> R {
    match start.known().zip(step.known()) {
        Some((known, step)) => start.constant(special::ln_gamma_ratio(known, step)),
        None => (start + step).ln_gamma() - start.ln_gamma(),
    }
}

/// The two in rising order, if both are known.
fn sorted_if_known<R: Real>(a: R, b: R) -> Option<(R, R)> {
    Some(if a.known()? < b.known()? { (a, b) } else { (b, a) })
}

/// The log of the binomial coefficient.
pub(crate) fn ln_choose<R: Real>(n: R, k: R) -> R {
    match sorted_if_known(k, n - k) {
        Some((few, many)) => ln_gamma_ratio(many + 1.0, few) - ln_factorial(few),
        None => R::sum(&[ln_factorial(n), -ln_factorial(k), -ln_factorial(n - k)]),
    }
}

/// The log of the beta function.
pub(crate) fn ln_beta<R: Real>(a: R, b: R) -> R {
    match sorted_if_known(a, b) {
        Some((small, large)) => small.ln_gamma() - ln_gamma_ratio(large, small),
        None => R::sum(&[a.ln_gamma(), b.ln_gamma(), -(a + b).ln_gamma()]),
    }
}
