//! Posteriors with mass where no local update would find it. Each is checked from one chain, on several seeds.

use gibbous_data::Data;
use gibbous_infer::PlanKind;
use gibbous_math::Unary;

use crate::harness::{assert_mean, data, draws, methods, sampler};

fn check(model: &str, data: &Data, event: &str, chance: f64) {
    for seed in 1..=4 {
        let found = draws(&mut sampler(model, data, PlanKind::Auto, seed), &[event], 10_000);
        assert!(found[0].contains(&0.0) && found[0].contains(&1.0), "seed {seed} never crossed");
        assert_mean(&found[0], chance, event);
    }
}

/// The integral of a function times a normal density around zero, from `lower` up.
fn integral(spread: f64, lower: f64, f: impl Fn(f64) -> f64) -> f64 {
    let step = 0.01;
    let points = (0..).map(|at| lower + (f64::from(at) + 0.5) * step);
    let weight =
        |x: f64| (-0.5 * (x / spread).powi(2)).exp() / spread / std::f64::consts::TAU.sqrt();
    points.take_while(|&x| x < 8.0 * spread).map(|x| f(x) * weight(x) * step).sum()
}

#[test]
fn separate_modes_get_their_shares_and_a_warning() {
    let model = "m ~ dnorm(0, 0.01); for (i in 1:6) { y[i] ~ dt(m, 4, 1) }";
    let y = [-5.2, -4.9, -5.1, 5.0, 5.3, 4.5];
    let likelihood = |m: f64| y.iter().map(|y| (1.0 + 4.0 * (y - m).powi(2)).recip()).product();
    let chance = integral(10.0, 0.0, likelihood) / integral(10.0, -80.0, likelihood);
    check(model, &data(&[("y", &y)]), "m > 0", chance);
    let sampler = sampler(model, &data(&[("y", &y)]), PlanKind::Auto, 1);
    assert!(sampler.warnings()[0].message.contains("2 separate modes"));
}

#[test]
fn a_plateau_under_a_vague_prior_is_found() {
    let model = "w ~ dnorm(0, 1e-6); y ~ dbin(0.5 * ilogit(w), 50)";
    let likelihood = |w: f64| {
        let p = 0.5 * Unary::Ilogit.apply(w);
        p.powi(10) * (1.0 - p).powi(40)
    };
    let chance = integral(1000.0, 20.0, likelihood) / integral(1000.0, -8000.0, likelihood);
    check(model, &data(&[("y", &[10.0])]), "w > 20", chance);
}

/// The count is about Poisson with mean 3, whatever the population is.
#[test]
fn a_huge_population_that_is_seldom_seen_loses_no_precision() {
    let model = "a ~ dunif(2, 62); n ~ dpois(exp(a)); y ~ dbin(ilogit(log(3) - a), n)";
    let likelihood = |a: f64| {
        let mean = a.exp() * Unary::Ilogit.apply(3f64.ln() - a);
        mean.powi(2) * (-mean).exp()
    };
    let mass = |from: i32| {
        (from * 100..6200).map(|a| likelihood(f64::from(a) / 100.0 + 0.005)).sum::<f64>()
    };
    check(model, &data(&[("y", &[2.0])]), "a > 40", mass(40) / mass(2));
}

#[test]
fn an_indicator_moves_freely_however_vague_its_coefficient_is() {
    let model = "used ~ dbern(0.5); b ~ dnorm(0, 1e-6); y ~ dbin(ilogit(used * b), 100)";
    let data = data(&[("y", &[70.0])]);
    let likelihood = |b: f64| {
        let p = Unary::Ilogit.apply(b);
        p.powi(70) * (1.0 - p).powi(30)
    };
    let (off, on) = (likelihood(0.0), integral(1000.0, -8000.0, likelihood));
    check(model, &data, "used", on / (on + off));
    check(model, &data, "b < -1000", Unary::Phi.apply(-1.0) * off / (on + off));
    assert!(
        methods(&mut sampler(model, &data, PlanKind::Auto, 1))[0].starts_with("b: a pseudo-prior")
    );
}

#[test]
fn a_choice_between_models_with_bounded_parameters_has_its_odds() {
    let model = "m ~ dcat(c(1, 1)); a ~ dunif(0, 40); b ~ dexp(0.01)
        rate[1] <- a * a; rate[2] <- 3 * sqrt(b); y ~ dpois(rate[m])";
    let poisson = |rate: f64| rate.powi(4) * (-rate).exp();
    let points = || (0..400_000).map(|at| (f64::from(at) + 0.5) * 1e-4);
    let first: f64 = points().map(|a| poisson(a * a) / 40.0).sum();
    let second: f64 = points().map(|r| poisson(3.0 * r) * 0.02 * r * (-0.01 * r * r).exp()).sum();
    check(model, &data(&[("y", &[4.0])]), "m == 1", first / (first + second));
}

#[test]
fn a_plateau_of_huge_logits_keeps_its_prior() {
    let model = "c ~ dnorm(0, 1e-4); for (j in 1:2) { y[j] ~ dbern(ilogit(exp(c) + j - 2)) }";
    let likelihood = |c: f64| Unary::Ilogit.apply(c.exp() - 1.0) * Unary::Ilogit.apply(c.exp());
    let mass = |from: f64| integral(100.0, from, likelihood);
    check(model, &data(&[("y", &[1.0, 1.0])]), "c > 60", mass(60.0) / mass(-800.0));
}
