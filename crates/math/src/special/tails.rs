//! A probability kept precise near both 0 and 1.

use super::ln_1m_exp;

/// Below this log, a hazard equals its probability in every digit.
const LN_NEGLIGIBLE: f64 = -40.0;

/// The logs of `P(X <= x)` and `P(X > x)`.
#[derive(Clone, Copy, Debug)]
pub struct Tails {
    pub below: f64,
    pub above: f64,
}

impl Tails {
    pub const NOTHING_BELOW: Self = Self { below: f64::NEG_INFINITY, above: 0.0 };
    pub const NOTHING_ABOVE: Self = Self { below: 0.0, above: f64::NEG_INFINITY };

    pub fn from_probability(p: f64) -> Self {
        Self { below: p.ln(), above: (-p).ln_1p() }
    }

    pub fn from_below(below: f64) -> Self {
        let below = if below > 0.0 { 0.0 } else { below };
        Self { below, above: ln_1m_exp(below) }
    }

    pub fn from_above(above: f64) -> Self {
        Self::from_below(above).flipped()
    }

    /// The tails where `P(X > x)` is `exp(-hazard)`, even if the hazard itself would underflow.
    pub fn from_ln_hazard(ln: f64) -> Self {
        if ln < LN_NEGLIGIBLE { Self::from_below(ln) } else { Self::from_above(-ln.exp()) }
    }

    /// The inverse of [`Self::from_ln_hazard`].
    pub fn ln_hazard(self) -> f64 {
        if self.below < LN_NEGLIGIBLE { self.below } else { (-self.above).ln() }
    }

    /// Trusts the smaller of two tails that were computed apart.
    pub fn from_smaller(below: f64, above: f64) -> Self {
        if below < above { Self::from_below(below) } else { Self::from_above(above) }
    }

    /// The tails of a decreasing function of the variable.
    pub fn flipped(self) -> Self {
        Self { below: self.above, above: self.below }
    }

    /// Whether less lies below than above.
    pub fn is_left(self) -> bool {
        self.below < self.above
    }

    /// The log of the probability between this point and a later one.
    pub fn ln_mass_up_to(self, end: Self) -> f64 {
        let (outer, inner) =
            if self.is_left() { (end.below, self.below) } else { (self.above, end.above) };
        if inner >= outer { f64::NEG_INFINITY } else { outer + ln_1m_exp(inner - outer) }
    }
}
