//! Probabilities of intervals, for truncation, censoring and distribution functions.

use super::as_slices;
use super::prelude::*;
use crate::unary::is_whole;

/// The ends of an interval that cut into the support.
#[derive(Clone, Copy)]
pub enum Ends<R> {
    From(R),
    UpTo(R),
    Between(R, R),
}

impl<R: Real> Ends<R> {
    /// Whether they are those of a zero-truncated count.
    pub fn leave_out_only_zero(self) -> bool {
        matches!(self, Self::From(lower) if lower.known() == Some(1.0))
    }

    /// The ends after a rising transformation.
    pub fn map(self, rising: impl Fn(R) -> R) -> Self {
        match self {
            Self::From(lower) => Self::From(rising(lower)),
            Self::UpTo(upper) => Self::UpTo(rising(upper)),
            Self::Between(lower, upper) => Self::Between(rising(lower), rising(upper)),
        }
    }
}

/// The log probability of an interval whose ends are cumulative hazards.
pub fn ln_hazard_interval<R: Real>(hazards: Ends<R>) -> R {
    match hazards {
        Ends::From(lower) => -lower,
        Ends::UpTo(upper) => (-upper).ln_1m_exp(),
        Ends::Between(lower, upper) => (lower - upper).ln_1m_exp() - lower,
    }
}

impl Family {
    /// `ln P(lower <= X <= upper)`, for a family that [has a cdf](Family::has_cdf). An absent end is
    /// a known infinity. The result has no guards; it may be NaN if the interval is empty.
    pub fn ln_interval<R: Real>(self, lower: R, upper: R, parameters: &[R]) -> R {
        let (low, high) = self.support(lower, &as_slices(parameters));
        let open_below =
            lower.known().is_some_and(|end| end <= low.known().unwrap_or(f64::NEG_INFINITY));
        let open_above =
            upper.known().is_some_and(|end| end >= high.known().unwrap_or(f64::INFINITY));
        let ends = match (open_below, open_above) {
            (true, true) => return lower.constant(0.0),
            (false, true) => Ends::From(lower),
            (true, false) => Ends::UpTo(upper),
            (false, false) => Ends::Between(lower, upper),
        };
        let args: Terms<R> = [lower, upper].iter().chain(parameters).copied().collect();
        let all_known = args.iter().all(|arg| arg.known().is_some());
        let closed = if all_known {
            None
        } else {
            with_family!(self, D => D::ln_interval(ends, parameters))
        };
        closed.unwrap_or_else(|| R::array(ArrayFunction::LnInterval(self), &args)[0])
    }

    pub(crate) fn numeric_ln_interval(self, lower: f64, upper: f64, parameters: &[f64]) -> f64 {
        if !self.accepts_scalars(parameters) || lower.is_nan() || upper.is_nan() {
            return f64::NAN;
        }
        let (start, end) = self.interval_tails(lower, upper, parameters);
        start.ln_mass_up_to(end)
    }

    pub(super) fn has_whole_values(self) -> bool {
        with_family!(self, D => D::VALUES.is_whole())
    }

    /// The least and greatest value in an interval that the family's values could have.
    pub(super) fn inner_ends(self, lower: f64, upper: f64) -> (f64, f64) {
        let snap = |end: f64| if is_whole(end) { end.round() } else { end };
        if self.has_whole_values() {
            (snap(lower).ceil(), snap(upper).floor())
        } else {
            (lower, upper)
        }
    }

    /// The tails just before the interval and at its end.
    pub(super) fn interval_tails(
        self,
        lower: f64,
        upper: f64,
        parameters: &[f64],
    ) -> (Tails, Tails) {
        let (lower, upper) = self.inner_ends(lower, upper);
        let before = match (self.has_whole_values(), self.is_discrete()) {
            (true, _) => lower - 1.0,
            (false, true) => lower.next_down(),
            (false, false) => lower,
        };
        (self.tails(before, parameters), self.tails(upper, parameters))
    }

    /// The tails at any `x` (a whole one for counts), given valid parameters.
    pub(super) fn tails(self, x: f64, parameters: &[f64]) -> Tails {
        let (low, high) = self.support(x, &as_slices(parameters));
        if x < low || (x == low && !self.is_discrete()) {
            Tails::NOTHING_BELOW
        } else if x >= high {
            Tails::NOTHING_ABOVE
        } else {
            with_family!(self, D => D::tails(x, parameters))
        }
    }
}
