//! The penalties of Plummer (2008), "Penalized loss functions for Bayesian model comparison".
//!
//! Both rest on J, the symmetric Kullback-Leibler divergence between the laws that two chains give
//! an observed node. pD is half its mean. The optimism is its mean with that node left out of the
//! posterior, by importance weights.

use std::ops::Range;

use gibbous_math::Family;
use gibbous_model::{Law, Model, Node, Value};
use gibbous_tape::split_parameters;
use rand::{Rng, SeedableRng};
use rand_xoshiro::SplitMix64;

use crate::{Error, ErrorKind, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Measure {
    /// The mean pD of each node.
    Pd,
    /// The trace of pD over all nodes.
    TotalPd,
    /// The optimism of each node.
    Optimism,
}

pub struct Penalty {
    measure: Measure,
    /// `None` for a constraint, which adds nothing to the deviance.
    terms: Vec<Option<Term>>,
    means: Vec<WeightedMean>,
    totals: Vec<f64>,
    /// The length of a chain's row: the arguments of all terms.
    width: usize,
    rng: SplitMix64,
}

/// One observed node.
struct Term {
    family: Family,
    is_truncated: bool,
    observed: Vec<f64>,
    /// Its parameters and then any limits, within a row.
    arguments: Range<usize>,
}

impl Penalty {
    /// The penalty, and the values that it needs from each chain.
    pub fn new(
        model: &Model,
        observed: &[Node],
        measure: Measure,
        seed: u64,
    ) -> Result<(Self, Vec<Value>)> {
        let (nodes, mut inputs) = (model.nodes(), Vec::new());
        let term = |node: &Node| match node.law {
            _ if !nodes.is_observed(node) => {
                let name = model.node_name(node);
                let text = format!("there is no pD or popt, as {name} is partly observed");
                Err(Error::new(ErrorKind::Model, text))
            }
            Law::Family(family) if family.is_proper() => {
                let start = inputs.len();
                inputs.extend_from_slice(nodes.arguments(node));
                Ok(Some(Term {
                    family,
                    is_truncated: node.is_truncated,
                    observed: nodes.values(node).iter().filter_map(|x| x.known()).collect(),
                    arguments: start..inputs.len(),
                }))
            }
            Law::Constraint => Ok(None),
            _ => {
                let name = model.node_name(node);
                let text = format!("there is no pD or popt, as {name} has no proper distribution");
                Err(Error::new(ErrorKind::Model, text))
            }
        };
        let terms = observed.iter().map(term).collect::<Result<_>>()?;
        let (means, rng) =
            (vec![WeightedMean::EMPTY; observed.len()], SplitMix64::seed_from_u64(seed));
        Ok((Self { measure, terms, means, totals: Vec::new(), width: inputs.len(), rng }, inputs))
    }

    /// The number of iterations taken in.
    pub fn rows(&self) -> usize {
        self.totals.len()
    }

    /// Takes in each chain's rows for the same iterations. Each chain is compared with the next.
    pub fn absorb(&mut self, chains: &[Vec<f64>]) {
        let pairs = if chains.len() == 2 { 1 } else { chains.len() };
        let mut replicate = Vec::new();
        for start in (0..chains[0].len()).step_by(self.width.max(1)) {
            let mut total = 0.0;
            for pair in 0..pairs {
                let rows = [pair, (pair + 1) % chains.len()].map(|chain| &chains[chain][start..]);
                for (term, mean) in self.terms.iter().zip(&mut self.means) {
                    let Some(term) = term else { continue };
                    let [a, b] = rows.map(|row| &row[term.arguments.clone()]);
                    let divergence = term.divergence(a, b, self.rng.next_u64(), &mut replicate);
                    total += divergence / 2.0;
                    if self.measure == Measure::Optimism {
                        let fit = |arguments| term.log_density(&term.observed, arguments);
                        mean.add(divergence, -fit(a) - fit(b));
                    } else {
                        mean.add(divergence / 2.0, 0.0);
                    }
                }
            }
            self.totals.push(total / pairs as f64);
        }
    }

    pub fn values(&self, columns: Range<usize>) -> Vec<f64> {
        match self.measure {
            Measure::TotalPd => self.totals.clone(),
            _ => self.means[columns].iter().map(|mean| mean.value).collect(),
        }
    }
}

impl Term {
    /// An unbiased estimate of J. Both replicates use the same random numbers, which cancels most
    /// of the noise, and all of it for a shift of a normal.
    fn divergence(&self, a: &[f64], b: &[f64], seed: u64, replicate: &mut Vec<f64>) -> f64 {
        replicate.resize(self.observed.len(), 0.0);
        let mut one_way = |from: &[f64], to: &[f64]| {
            let rng = &mut SplitMix64::seed_from_u64(seed);
            match self.split(from) {
                (parameters, Some(&[lower, upper])) => {
                    replicate[0] = self.family.draw_between(lower, upper, parameters, rng);
                }
                _ => self.family.draw(&split_parameters(self.family, from), rng, replicate),
            }
            self.log_density(replicate, from) - self.log_density(replicate, to)
        };
        if a == b { 0.0 } else { one_way(a, b) + one_way(b, a) }
    }

    fn split<'a>(&self, arguments: &'a [f64]) -> (&'a [f64], Option<&'a [f64; 2]>) {
        let split = arguments.split_last_chunk().filter(|_| self.is_truncated);
        split.map_or((arguments, None), |(parameters, limits)| (parameters, Some(limits)))
    }

    fn log_density(&self, x: &[f64], arguments: &[f64]) -> f64 {
        let (parameters, limits) = self.split(arguments);
        let density = self.family.log_density(x, &split_parameters(self.family, parameters));
        match limits {
            None => density,
            Some(&[lower, upper]) if (lower..=upper).contains(&x[0]) => {
                density - self.family.ln_interval(lower, upper, parameters)
            }
            Some(_) => f64::NEG_INFINITY,
        }
    }
}

/// A mean whose weights come as logs, which may be far beyond the range of `f64`.
#[derive(Clone)]
struct WeightedMean {
    value: f64,
    /// The sum of the weights, divided by the largest.
    weight: f64,
    ln_largest: f64,
}

impl WeightedMean {
    const EMPTY: Self = Self { value: 0.0, weight: 0.0, ln_largest: f64::NEG_INFINITY };

    fn add(&mut self, value: f64, ln_weight: f64) {
        if ln_weight > self.ln_largest {
            self.weight *= (self.ln_largest - ln_weight).exp();
            self.ln_largest = ln_weight;
        }
        let weight = (ln_weight - self.ln_largest).exp();
        self.value = (self.value * self.weight + value * weight) / (self.weight + weight);
        self.weight += weight;
    }
}
