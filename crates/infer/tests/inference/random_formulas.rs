//! Random models with links, products, moving limits and effects. Forward draws from the prior, weighted by the
//! likelihood, use no rule and no coordinates, and so check all of those together.

use gibbous_data::{Array, Data};
use gibbous_infer::PlanKind;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Rng;

use crate::harness::{draws, estimate, sampler};

const MODELS: u64 = 300;
const PRIOR_DRAWS: usize = 20_000;
const LEAST_WEIGHTED_DRAWS: f64 = 1000.0;

/// Each with the set of its values. In a template, `R` stands for a real, `P` a positive and `U` a probability.
const CONSTANTS: &[(char, &str)] = &[('R', "0"), ('P', "2"), ('P', "1"), ('U', "0.6")];
const OPERATIONS: &[(char, &str)] = &[
    ('R', "(R - R)"),
    ('R', "(R * P)"),
    ('R', "log(P)"),
    ('R', "logit(U)"),
    ('P', "exp(R / 3)"),
    ('P', "(P * P)"),
    ('P', "(P / (1 + P))"),
    ('P', "sqrt(P)"),
    ('U', "ilogit(R)"),
    ('U', "(U * U)"),
    ('U', "(1 - U)"),
];
const PRIORS: &[(char, &str)] = &[
    ('R', "dnorm(R, 1 + P)"),
    ('R', "dlogis(R, 2 + P)"),
    ('R', "dnorm(R, 1 + P) T(R, )"),
    ('P', "dnorm(R, 1 + P) T(0, )"),
    ('P', "dlnorm(U, 3 + P)"),
    ('P', "dgamma(2 + P, 2 + P)"),
    ('P', "dunif(0, P)"),
    ('U', "dunif(0, U)"),
    ('U', "dunif(U, 1)"),
    ('U', "dbeta(2 + P, 2 + P)"),
];
const LIKELIHOODS: &[&str] = &["norm(R, P)", "lnorm(R, 2)", "pois(3 * P)", "bin(U, 8)", "exp(P)"];

struct Writer {
    rng: Rng,
    /// The unknowns that a formula may read.
    parents: Vec<(char, String)>,
}

impl Writer {
    fn choose<T: Clone>(&mut self, options: &[(char, T)], set: char) -> Option<T> {
        let rank = |set| "UPR".find(set);
        let fitting = Vec::from_iter(options.iter().filter(|option| rank(option.0) <= rank(set)));
        fitting.choose(&mut self.rng).map(|option| option.1.clone())
    }

    fn fill(&mut self, template: &str, depth: usize) -> String {
        let part = |letter: char| match letter {
            'R' | 'P' | 'U' if depth > 0 && self.rng.random_bool(0.4) => {
                let operation = self.choose(OPERATIONS, letter).unwrap();
                self.fill(operation, depth - 1)
            }
            'R' | 'P' | 'U' => (self.choose(&self.parents.clone(), letter))
                .unwrap_or_else(|| self.choose(CONSTANTS, letter).unwrap().into()),
            _ => letter.into(),
        };
        template.chars().map(part).collect()
    }

    fn prior(&mut self, name: &str) -> String {
        let &(set, template) = PRIORS.choose(&mut self.rng).unwrap();
        let statement = format!("{name} ~ {}\n", self.fill(template, 1));
        self.parents.push((set, name.into()));
        statement
    }
}

/// The model and the formula of its log likelihood, in which `@` stands for the data.
fn generate(seed: u64) -> (String, String, Vec<String>) {
    let mut writer = Writer { rng: Rng::seed_from_u64(seed), parents: Vec::new() };
    let mut names = Vec::from_iter((0..writer.rng.random_range(2..4)).map(|at| format!("x{at}")));
    let mut text: String = names.iter().map(|name| writer.prior(name)).collect();
    let effect = writer.rng.random_bool(0.5).then(|| writer.prior("a[#]"));
    names.extend(effect.iter().map(|_| "a[1]".into()));
    let template = LIKELIHOODS.choose(&mut writer.rng).unwrap();
    let likelihood = writer.fill(template, 2);
    let mut terms = Vec::new();
    for row in (1..=4).map(|row: u8| row.to_string()) {
        text += &format!("{}y[#] ~ d{likelihood}\n", effect.as_deref().unwrap_or(""))
            .replace('#', &row);
        terms.push(
            format!("logdensity.{}", likelihood.replacen('(', "(@[#], ", 1)).replace('#', &row),
        );
    }
    (text, terms.join(" + "), names)
}

#[test]
fn the_planner_agrees_with_weighted_draws_from_the_prior() {
    let mut checked = 0;
    for seed in 0..MODELS {
        let (text, likelihood, names) = generate(seed);
        let y = draws(&mut sampler(&text, &Data::new(), PlanKind::Auto, seed), &["y"], 1).concat();
        let given =
            format!("given <- c({})", Vec::from_iter(y.iter().map(f64::to_string)).join(", "));
        let (names, likelihood) =
            (Vec::from_iter(names.iter().map(String::as_str)), likelihood.replace('@', "given"));
        let mut prior =
            sampler(&(text.clone() + &given), &Data::new(), PlanKind::Auto, MODELS + seed);
        let mut columns = draws(&mut prior, &[&names[..], &[&likelihood]].concat(), PRIOR_DRAWS);
        let weights = Vec::from_iter(columns.pop().unwrap().iter().map(|x| x.exp().max(0.0)));
        let total: f64 = weights.iter().sum();
        let weights = Vec::from_iter(weights.iter().map(|weight| weight / total));
        if total == 0.0 || weights.iter().map(|x| x * x).sum::<f64>() * LEAST_WEIGHTED_DRAWS > 1.0 {
            continue;
        }
        let data = Data::from([("y".into(), Array::vector(y))]);
        let posterior = draws(&mut sampler(&text, &data, PlanKind::Auto, seed), &names, 4000);
        for ((name, own), prior) in names.iter().zip(posterior).zip(columns) {
            // A bounded function, so that long tails do not hide in the errors.
            let weighted = || weights.iter().zip(&prior).map(|(weight, x)| (weight, x.atan()));
            let expected: f64 = weighted().map(|(weight, x)| weight * x).sum();
            let variance: f64 =
                weighted().map(|(weight, x)| (weight * (x - expected)).powi(2)).sum();
            let (mean, error) = estimate(&Vec::from_iter(own.iter().map(|x| x.atan())));
            let score = (mean - expected) / (variance + error * error).sqrt();
            assert!(
                score.abs() < 5.0,
                "{name} is off by {score} standard errors in\n{text}{data:?}"
            );
        }
        checked += 1;
    }
    assert!(checked > MODELS / 2, "only {checked} models were checked");
}
