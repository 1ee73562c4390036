//! Functions that data can observe, with likelihood 1 where they agree and 0 elsewhere.

use gibbous_math::Unary;
use gibbous_tape::{Graph, Value};

use super::functions::{compare, elementwise};
use super::{Tensor, arrays};
use crate::variable::describe_number;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Observable {
    Interval,
    Round,
    /// `dsum`, element by element.
    Sum,
    /// `sum`, of everything.
    Total,
    /// NIMBLE's `dconstraint`.
    Condition,
}

impl Observable {
    pub const NAMES: [(&str, Self); 5] = [
        ("dinterval", Self::Interval),
        ("dround", Self::Round),
        ("dsum", Self::Sum),
        ("sum", Self::Total),
        ("dconstraint", Self::Condition),
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.into_iter().find(|entry| entry.0 == name).map(|entry| entry.1)
    }

    pub fn arity(self) -> (usize, usize) {
        match self {
            Self::Interval | Self::Round => (2, 2),
            Self::Sum | Self::Total => (1, usize::MAX),
            Self::Condition => (1, 1),
        }
    }

    pub fn value(self, graph: &mut Graph, arguments: &[Tensor]) -> Result<Tensor, String> {
        match self {
            Self::Interval => {
                let (x, cuts) = Self::interval_arguments(arguments)?;
                let passed: Vec<Value> =
                    cuts.iter().map(|&cut| -compare(graph, Unary::Step, cut, x) + 1.0).collect();
                Ok(Tensor::scalar(graph.sum(passed)))
            }
            Self::Round => {
                let (x, scale) = Self::round_arguments(arguments)?;
                let rounded = graph.unary(Unary::RoundEven, x * scale);
                Ok(Tensor::scalar(graph.divide(rounded, scale.into())))
            }
            Self::Sum => elementwise(arguments, |x| graph.sum(x.iter().copied())),
            Self::Total => Ok(Tensor::scalar(graph.sum(arrays::elements(arguments)))),
            Self::Condition => elementwise(arguments, |x| -graph.unary(Unary::IsZero, x[0]) + 1.0),
        }
    }

    /// Zero where the function equals `seen`, and minus infinity elsewhere.
    pub fn log_density(
        self,
        graph: &mut Graph,
        seen: &Tensor,
        arguments: &[Tensor],
    ) -> Result<Value, String> {
        let guards: Vec<Value> = match (self, seen.values[0].known().filter(|_| seen.len() == 1)) {
            (Self::Interval, Some(band)) => {
                let (x, cuts) = Self::interval_arguments(arguments)?;
                if band.fract() != 0.0 || !(0.0..=cuts.len() as f64).contains(&band) {
                    return Ok(f64::NEG_INFINITY.into());
                }
                let (passed, ahead) = cuts.split_at(band as usize);
                let above =
                    passed.last().map(|&cut| compare(graph, Unary::RequirePositive, x, cut));
                above
                    .into_iter()
                    .chain(
                        ahead.first().map(|&cut| compare(graph, Unary::RequireNonNegative, cut, x)),
                    )
                    .collect()
            }
            (Self::Round, Some(rounded))
                if arguments[0]
                    .values
                    .iter()
                    .all(|&x| !graph.range(x).lumpy && x.known().is_none()) =>
            {
                let (x, scale) = Self::round_arguments(arguments)?;
                let on_grid = Value::constant(rounded * scale - (rounded * scale).round());
                let half = 0.5 / scale;
                let rooms =
                    [x - (rounded - half), -x + (rounded + half), on_grid + 1e-6, -on_grid + 1e-6];
                rooms.map(|room| graph.unary(Unary::RequireNonNegative, room)).into()
            }
            _ => {
                let value = self.value(graph, arguments)?;
                if !value.has_shape(&seen.shape) {
                    return Err(format!(
                        "the left side is {}, but the right side is {}",
                        seen.describe(),
                        value.describe()
                    ));
                }
                value
                    .values
                    .iter()
                    .zip(&seen.values)
                    .map(|(&x, &seen)| compare(graph, Unary::RequireZero, x, seen))
                    .collect()
            }
        };
        Ok(graph.sum(guards))
    }

    fn interval_arguments(arguments: &[Tensor]) -> Result<(Value, &[Value]), String> {
        let cuts = &arguments[1].values;
        if let Some((a, b)) = cuts
            .windows(2)
            .filter_map(|pair| pair[0].known().zip(pair[1].known()))
            .find(|(a, b)| a > b)
        {
            return Err(format!(
                "the cut points of `dinterval` must rise, but {} follows {}",
                describe_number(b),
                describe_number(a)
            ));
        }
        Ok((arguments[0].single("the first argument of `dinterval`")?, cuts))
    }

    fn round_arguments(arguments: &[Tensor]) -> Result<(Value, f64), String> {
        let digits = arguments[1]
            .single("the digits of `dround`")?
            .known()
            .filter(|digits| digits.abs() < 300.0);
        let digits = digits.ok_or("the digits of `dround` must be fixed by the data")?;
        Ok((arguments[0].single("the first argument of `dround`")?, 10f64.powf(digits)))
    }
}
