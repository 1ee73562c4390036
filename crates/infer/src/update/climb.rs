//! Climbs towards a mode by L-BFGS, preconditioned by the metric.

use std::collections::VecDeque;

use gibbous_math::{axpy, dot};

use super::nuts::{Point, Target};

const MEMORY: usize = 8;
const WINDFALL: f64 = 100.0;

pub struct Climb {
    pub steps: usize,
    /// It stops once several steps together gain less than this,
    pub enough: f64,
    /// or it passes this height.
    pub ceiling: f64,
    /// A coordinate that stays as it is.
    pub held: Option<usize>,
}

impl Climb {
    /// Climbs from a point, and returns the gain.
    pub fn run(&self, target: &mut Target, point: &mut Point) -> f64 {
        let Self { steps, enough, ceiling, held } = *self;
        let axis = held.map(|held| target.axis(held).0);
        let evaluate = |target: &mut Target, point: &mut Point| {
            target.evaluate(point);
            axis.iter()
                .for_each(|axis| axpy(-dot(axis, &point.gradient), axis, &mut point.gradient));
        };
        evaluate(target, point);
        let mut heights = vec![point.log_density];
        let mut history: VecDeque<(Vec<f64>, Vec<f64>, f64)> = VecDeque::new();
        let (mut trial, mut further) = (point.clone(), point.clone());
        for _ in 0..steps {
            let mut direction = point.gradient.clone();
            let mut shares = Vec::new();
            for (step, change, curvature) in history.iter().rev() {
                shares.push(dot(step, &direction) / curvature);
                axpy(-shares[shares.len() - 1], change, &mut direction);
            }
            let scale = history
                .back()
                .map_or(1.0, |(_, change, curvature)| curvature / dot(change, change));
            direction.iter_mut().for_each(|x| *x *= scale);
            for ((step, change, curvature), share) in history.iter().zip(shares.into_iter().rev()) {
                axpy(share - dot(change, &direction) / curvature, step, &mut direction);
            }
            let slope = dot(&direction, &point.gradient);
            if point.log_density > ceiling || !slope.is_finite() || slope < 1e-3 * enough {
                break;
            }
            // Asking for a fair share of the promised gain keeps a step from landing on some distant plateau.
            // Far more than was promised comes of an overflow.
            let gains = |&length: &f64| {
                trial.x.copy_from_slice(&point.x);
                target.advance(length, &direction, &mut trial.x);
                evaluate(target, &mut trial);
                let (gain, promise) = (trial.log_density - point.log_density, length * slope);
                (0.1 * promise..WINDFALL * (1.0 + promise)).contains(&gain)
                    && trial.gradient.iter().all(|x| x.is_finite())
            };
            let Some(mut length) = (0..40).map(|attempt| 0.3f64.powi(attempt)).find(gains) else {
                break;
            };
            // Far up an exponential wall, a Newton step gains only a factor of e, and longer ones go on gaining.
            while length >= 1.0 && slope > 1e4 && dot(&direction, &trial.gradient) > 0.0 {
                further.x.copy_from_slice(&point.x);
                target.advance(2.0 * length, &direction, &mut further.x);
                evaluate(target, &mut further);
                if further.log_density <= trial.log_density
                    || dot(&direction, &further.gradient) <= 1e3 / length
                {
                    break;
                }
                std::mem::swap(&mut trial, &mut further);
                length *= 2.0;
            }
            direction.iter_mut().for_each(|x| *x *= length);
            let change: Vec<f64> = point
                .gradient
                .iter()
                .zip(&trial.gradient)
                .map(|(before, after)| before - after)
                .collect();
            let curvature = dot(&direction, &change);
            if curvature > 1e-10 * length * slope {
                history.push_back((direction, change, curvature));
                history.drain(..history.len().saturating_sub(MEMORY));
            }
            std::mem::swap(point, &mut trial);
            heights.push(point.log_density);
            if heights.len() > 5 && point.log_density - heights[heights.len() - 6] < enough {
                break;
            }
        }
        point.log_density - heights[0]
    }
}
