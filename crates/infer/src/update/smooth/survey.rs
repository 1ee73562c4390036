//! Looks for the parts of a posterior that a chain would seldom or never reach: plateaus, the far ends of ridges, other modes.
//!
//! Each coordinate is walked outwards in growing strides, with the others kept at their best, as for a profile likelihood.
//! Such a path follows ridges, and crosses a valley where it is shallowest.

use std::sync::Arc;

use gibbous_math::{axpy, dot};

use super::Smooth;
use crate::update::climb::Climb;
use crate::update::leap::{Ground, Outpost};
use crate::update::metric::Metric;
use crate::update::nuts::Point;
use crate::update::{gathered, scatter};

/// The first distance in standard deviations, and its growth while the path is shallow and once it is deep.
const FIRST_DISTANCE: f64 = 3.0;
const GROWTH: [f64; 2] = [1.6, 2.4];
const MOST_STRIDES: usize = 14;
/// Falls in log density below the top. A chain seldom gets past the first, and beyond the second there is no mass.
/// A path ends beyond the third unless it is flattening, and then beyond the last.
const BARRIER: f64 = 5.0;
const SHALLOW: f64 = 16.0;
const DEEP: f64 = 30.0;
const BOTTOMLESS: f64 = 150.0;
/// A path that falls less than this in one stride is on a plateau: its longer strides make up for the fall.
const LEVEL: f64 = 0.7;
/// Where the nanoseconds of the density times its dimension are fewer, a path also goes on through a valley of any depth.
const CHEAP: f64 = 10_000.0;
/// No proposal could cover more modes.
const MOST_MODES: usize = 8;

/// What a survey looks for, beside plateaus.
#[derive(Clone, Copy)]
pub struct Quarry {
    pub ridges: bool,
    pub modes: bool,
}

struct Survey<'a> {
    block: &'a mut Smooth,
    quarry: Quarry,
    /// It gives the fixed inputs.
    state: Vec<f64>,
    top: f64,
    /// Each is surveyed from in turn.
    modes: Vec<(Vec<f64>, Arc<Metric>)>,
    found: Vec<Outpost>,
}

impl Smooth {
    /// Whether the density is cheap enough to be searched far and wide.
    pub fn is_cheap(&self) -> bool {
        self.target.machine.run_cost() * (self.slots.len() as f64) < CHEAP
    }

    /// Gaussians around what was found, from the state's mode and by climbing from the guesses.
    pub fn survey(&mut self, state: &[f64], guesses: &[Vec<f64>], quarry: Quarry) -> Vec<Outpost> {
        let (size, curvature) = (self.slots.len(), self.curvature.clone());
        let modes = vec![(self.tuning.centre.clone(), self.target.metric.clone())];
        let (state, top) = (state.to_vec(), self.tuning.height + 0.5 * size as f64);
        self.target.machine.load(&state);
        let mut survey = Survey { block: self, quarry, state, top, modes, found: Vec::new() };
        for guess in guesses.iter().filter(|_| quarry.modes) {
            survey.summit(Point { x: gathered(guess, &survey.block.slots), ..Point::new(size) });
        }
        for mode in 0..MOST_MODES {
            let Some((centre, metric)) = survey.modes.get(mode).cloned() else { break };
            for (held, direction) in (0..size).flat_map(|held| [(held, -1.0), (held, 1.0)]) {
                survey.block.target.metric = metric.clone();
                survey.trace(Point { x: centre.clone(), ..Point::new(size) }, held, direction);
            }
            // Covering some of many modes would hide the rest, where chains that stay apart show them.
            if survey.modes.len() > MOST_MODES {
                survey.found.clear();
                break;
            }
        }
        let Survey { modes, found, .. } = survey;
        (self.target.metric, self.curvature) = (modes[0].1.clone(), curvature);
        found
    }
}

impl Survey<'_> {
    fn trace(&mut self, mut point: Point, held: usize, direction: f64) {
        let spread = self.block.target.axis(held).1;
        let (mut distance, mut fall, mut steepness, mut deepest) = (0.0, 0.0, 0.0, 0.0);
        // Far enough to find a mirror image.
        let (reach, mut was_rising) = (2.0 + 2.0 * point.x[held].abs(), false);
        for _ in 0..MOST_STRIDES {
            let growth = GROWTH[usize::from(fall > SHALLOW)];
            let stride = FIRST_DISTANCE.max(distance * growth) - distance;
            distance += stride;
            self.stride(&mut point, held, direction * stride * spread);
            let limit = Some((held, 0.25 * distance * spread));
            // A climb that gains much shows that the curvature has changed.
            if self.ascend(&mut point, Some(held)) > 2.0 && self.fall(&point) < BOTTOMLESS {
                self.remeasure(&point.x, limit);
                self.ascend(&mut point, Some(held));
            }
            let (further, earlier_steepness) = (self.fall(&point) - fall, steepness);
            (fall, steepness) = (fall + further, further / stride);
            deepest = fall.max(deepest);
            let is_beyond = deepest > BARRIER && further < LEVEL;
            let is_rising = deepest > BARRIER
                && (further < 0.0 || self.block.target.slope(held, &point) * direction > 0.0);
            if !fall.is_finite() || is_rising && !self.quarry.modes {
                break;
            }
            let is_ridge = self.quarry.ridges && fall < 0.3 * distance * distance;
            if fall < SHALLOW && (is_beyond || is_ridge) {
                self.note(&point, limit, if is_beyond { Ground::Plateau } else { Ground::Ridge });
            }
            if is_rising && !was_rising {
                self.summit(point.clone());
            }
            was_rising = is_rising;
            let is_flattening = is_rising || steepness < 0.9 * earlier_steepness;
            let is_within_reach = self.block.is_cheap() && distance * spread < reach;
            if !is_within_reach && fall > if is_flattening { BOTTOMLESS } else { DEEP } {
                break;
            }
        }
    }

    fn fall(&self, point: &Point) -> f64 {
        self.top - point.log_density
    }

    /// Moves one coordinate, alone or with the others following as the metric expects.
    fn stride(&mut self, point: &mut Point, held: usize, length: f64) {
        let target = &mut self.block.target;
        let (mut alone, (axis, spread)) = (point.x.clone(), target.axis(held));
        alone[held] += length;
        target.advance(length / spread, &axis, &mut point.x);
        let followed = target.machine.run(&point.x);
        if followed.is_nan() || target.machine.run(&alone) > followed {
            point.x = alone;
        }
    }

    /// Past a valley, a free climb finds a top that the next stride might clear.
    fn summit(&mut self, mut point: Point) {
        let metric = self.block.target.metric.clone();
        for _ in 0..3 {
            self.ascend(&mut point, None);
            self.remeasure(&point.x, None);
        }
        let is_near = |(centre, metric): &(Vec<f64>, Arc<Metric>)| {
            let mut gap = point.x.clone();
            axpy(-1.0, centre, &mut gap);
            let gap = metric.whiten(&gap);
            dot(&gap, &gap) < 2.0 * BARRIER
        };
        if self.fall(&point) < SHALLOW
            && !self.modes.iter().any(is_near)
            && self.note(&point, None, Ground::Summit)
            && self.fall(&point) < BARRIER
        {
            self.modes.push((point.x, self.block.target.metric.clone()));
        }
        self.block.target.metric = metric;
    }

    fn ascend(&mut self, point: &mut Point, held: Option<usize>) -> f64 {
        let climb = Climb { steps: 15, enough: 2.0, ceiling: f64::INFINITY, held };
        climb.run(&mut self.block.target, point)
    }

    /// Sets the metric from the curvature at a point, with one coordinate's spread limited.
    fn remeasure(&mut self, x: &[f64], limit: Option<(usize, f64)>) {
        let Smooth { slots, curvature, target, .. } = &mut *self.block;
        scatter(x, slots, &mut self.state);
        let Some(mut matrix) = curvature.measure(&mut target.machine, slots, &[&self.state]) else {
            return;
        };
        if let Some((coordinate, spread)) = limit {
            let column = &mut matrix[coordinate];
            let own: f64 = column.extract_if(.., |x| x.0 as usize == coordinate).map(|x| x.1).sum();
            column.push((coordinate as u32, own.max(0.0) + spread.powi(-2)));
        }
        target.metric = Metric::new(&matrix, usize::MAX).into();
    }

    /// Makes an outpost, unless the height is only the rounding error of huge terms that cancel.
    fn note(&mut self, point: &Point, limit: Option<(usize, f64)>, ground: Ground) -> bool {
        let is_steady = [-1e-11, 1e-11, 2e-11].iter().all(|nudge| {
            let nudged = Vec::from_iter(point.x.iter().map(|x| x * (1.0 + nudge)));
            (self.block.target.machine.run(&nudged) - point.log_density).abs() < 1e-3
        });
        if is_steady {
            self.remeasure(&point.x, limit);
            let ln_normal = 0.5 * point.x.len() as f64 * std::f64::consts::TAU.ln();
            self.found.push(Outpost {
                mean: point.x.clone(),
                covariance: self.block.gaussian().1,
                ln_density: point.log_density,
                ln_mass: point.log_density + self.block.ln_volume() + ln_normal,
                ground,
            });
        }
        is_steady
    }
}
