use gibbous_data::Data;
use gibbous_infer::PlanKind;

use crate::harness::{assert_mean, data, draws, estimate, methods, sampler};

const X: [f64; 6] = [-1.0, -0.5, 0.0, 0.5, 1.0, 1.5];

#[test]
fn one_model_written_in_several_ways_gets_the_same_draws() {
    let data = data(&[("x", &X), ("y", &[0.0, 0.0, 1.0, 0.0, 1.0, 1.0])]);
    let priors = "for (k in 1:2) { b[k] ~ dnorm(0, 0.5) }";
    let likelihoods = [
        "for (i in 1:6) { logit(p[i]) <- b[1] + b[2] * x[i]; y[i] ~ dbern(p[i]) }",
        "for (i in 1:6) { y[i] ~ dbin(ilogit(inprod(b, c(1, x[i]))), 1) }",
        "eta <- x * b[2] + b[1]; for (i in 1:6) { y[7 - i] ~ dbern(1 / (1 + exp(-eta[7 - i]))) }",
        "for (i in 1:6) { odds[i] <- exp(b[1] + b[2] * x[i]); y[i] ~ dbern(odds[i] / (1 + odds[i])) }",
    ];
    let slopes = likelihoods.map(|text| {
        draws(&mut sampler(&format!("{priors}\n{text}"), &data, PlanKind::Auto, 3), &["b[2]"], 20)
            .remove(0)
    });
    for other in &slopes[1..] {
        assert!(slopes[0].iter().zip(other).all(|(a, b)| (a - b).abs() < 1e-4), "{slopes:?}");
    }
}

#[test]
fn unknowns_without_data_below_them_are_drawn_forward() {
    let mut sampler = sampler(
        "a ~ dlogis(0, 1); y ~ dnorm(a, 1); b ~ dnorm(a, 1); c ~ dpois(exp(b))",
        &data(&[("y", &[1.0])]),
        PlanKind::Auto,
        1,
    );
    assert_eq!(methods(&mut sampler), ["b, c: forward draws", "a: NUTS"]);
}

#[test]
fn a_density_that_jumps_is_sliced() {
    let mut sampler = sampler(
        "a ~ dnorm(0, 1); y ~ dnorm(step(a), 1)",
        &data(&[("y", &[1.5])]),
        PlanKind::Auto,
        1,
    );
    assert_eq!(methods(&mut sampler), ["a: slice sampling"]);
    assert_mean(
        &draws(&mut sampler, &["a > 0"], 20_000)[0],
        1.0 / (1.0 + (-1f64).exp()),
        "the chance of a positive value",
    );
}

/// Five normals by NUTS and their precision by Gibbs: a sampler that keeps a stale gradient gives 0.7.
#[test]
fn nuts_within_gibbs_sees_the_other_updates() {
    let model =
        "tau ~ dgamma(3, 3); for (j in 1:5) { x[j] ~ dnorm(0, tau); y[j] ~ dlogis(x[j], 1e-6) }";
    let mut sampler = sampler(model, &data(&[("y", &[0.0; 5])]), PlanKind::Gibbs, 1);
    assert_eq!(methods(&mut sampler), ["tau: conjugate Gibbs", "x (5): NUTS"]);
    assert_mean(&draws(&mut sampler, &["tau"], 40_000)[0], 1.0, "tau");
}

#[test]
fn a_funnel_is_explored_to_its_neck() {
    let model = "v ~ dnorm(0, 1 / 9); for (j in 1:9) { x[j] ~ dnorm(0, exp(-v)); y[j] ~ dlogis(x[j], 1e-9) }";
    let found = draws(
        &mut sampler(model, &data(&[("y", &[0.0; 9])]), PlanKind::Auto, 1),
        &["v < -6", "v"],
        20_000,
    );
    assert_mean(&found[0], 0.022750, "the neck");
    assert!(estimate(&found[1]).1 < 0.06);
}

#[test]
fn a_constraint_on_many_states_becomes_a_filter() {
    let model = "p ~ dunif(0, 1); for (i in 1:30) { z[i] ~ dbern(p) }; many ~ dinterval(sum(z), 9)";
    let mut sampler = sampler(model, &data(&[("many", &[1.0])]), PlanKind::Auto, 1);
    assert!(methods(&mut sampler)[0].starts_with("z (30): summed out"));
    // The total is uniform on 10 to 30.
    let found = draws(&mut sampler, &["sum(z)", "p"], 20_000);
    assert!(found[0].iter().all(|&total| total >= 10.0));
    assert_mean(&found[0], 20.0, "the total");
    assert_mean(&found[1], 21.0 / 32.0, "p");
}

#[test]
fn starting_values_are_found_inside_a_narrow_constraint() {
    let model = "for (k in 1:3) { a[k] ~ dnorm(0, 1) }; for (k in 1:2) { gap[k] ~ dinterval(a[k + 1] - a[k], 9) }";
    let found = draws(
        &mut sampler(model, &data(&[("gap", &[1.0, 1.0])]), PlanKind::Auto, 1),
        &["a[2] - a[1]", "a[2]"],
        10_000,
    );
    assert!(found[0].iter().all(|&gap| gap > 9.0));
    assert_mean(&found[1], 0.0, "the middle one");
}

#[test]
fn nothing_flows_back_through_cut() {
    for prior in ["dnorm(0, 1)", "dt(0, 1, 1e7)"] {
        let model = format!("a ~ {prior}; y ~ dnorm(a, 1); b ~ {prior}; z ~ dnorm(cut(a) + b, 1)");
        let found = draws(
            &mut sampler(&model, &data(&[("y", &[2.0]), ("z", &[9.0])]), PlanKind::Auto, 1),
            &["a", "b", "(a - 1) * (b - 4)"],
            8000,
        );
        for (draws, expected) in found.iter().zip([1.0, 4.0, -0.25]) {
            assert_mean(draws, expected, prior);
        }
    }
}

#[test]
fn censoring_limits_do_not_renormalise_and_truncation_does() {
    let mean_with = |limits: &str| {
        let model = format!("rate ~ dgamma(2, 1); t ~ dexp(rate) {limits}");
        draws(&mut sampler(&model, &Data::new(), PlanKind::Auto, 1), &["rate"], 20_000).remove(0)
    };
    assert_mean(&mean_with("C(3, )"), 0.5, "censored");
    assert_mean(&mean_with("T(3, )"), 2.0, "truncated");
}

#[test]
fn a_conditional_autoregression_sums_to_zero() {
    let model = "s[1:3] ~ car.normal(c(2, 1, 3, 2), c(1, 1, 1, 1), c(1, 2, 1), 1); level ~ dflat()
        for (i in 1:3) { y[i] ~ dnorm(level + s[i], 1) }";
    let found = draws(
        &mut sampler(model, &data(&[("y", &[1.0, 2.0, 3.0])]), PlanKind::Auto, 1),
        &["sum(s)", "s[3]", "level"],
        20_000,
    );
    assert!(found[0].iter().all(|total| total.abs() < 1e-12));
    // The trend is an eigenvector of the penalty, with eigenvalue 1, so it is halved.
    assert_mean(&found[1], 0.5, "s[3]");
    assert_mean(&found[2], 2.0, "level");
}

/// Noise of ten billion leaves the precision of the effects flat over twenty orders of magnitude.
#[test]
fn a_gaussian_block_keeps_its_digits_where_the_prior_is_tight() {
    let model = "mu ~ dnorm(0, 1e-24); ln.tau ~ dunif(-40, 8)
        for (j in 1:6) { a[j] ~ dnorm(mu, exp(ln.tau)); y[j] ~ dnorm(a[j], 1e-20) }";
    let mut sampler = sampler(model, &data(&[("y", &X.map(|x| 1e10 * x))]), PlanKind::Auto, 1);
    assert_mean(&draws(&mut sampler, &["ln.tau"], 20_000)[0], -16.0, "the middle of its prior");
}

#[test]
fn many_effects_mix_with_the_pattern_that_a_search_finds() {
    let y: Vec<f64> = (0..1500).map(|i| f64::from(20 + (i % 500 * 7) % 11 + i / 500)).collect();
    let model = "for (j in 1:500) { u[j] ~ dnorm(0, 100); for (k in 1:3) { y[j + 500 * k - 500] ~ dpois(exp(a + u[j] + b * (k + 20))) } }
        a ~ dnorm(0, 0.01); b ~ dnorm(0, 0.01)";
    let mut sampler = sampler(model, &data(&[("y", &y)]), PlanKind::Auto, 1);
    let slope = &draws(&mut sampler, &["b"], 400)[0];
    // The totals of the three columns rise by a factor that the effects do not touch.
    let total = |column: usize| y[500 * column..][..500].iter().sum::<f64>();
    let (mean, error) = estimate(slope);
    assert!(
        (mean - 0.5 * (total(2) / total(0)).ln()).abs() < 5.0 * error && error < 0.001,
        "{mean} ± {error}"
    );
}

#[test]
fn a_redundant_mean_changes_neither_the_posterior_nor_the_mixing() {
    let model = |mean: &str, precision: f64| {
        format!(
            "m ~ dnorm(0, {precision}); shift ~ dnorm(0, 1e-4); sigma ~ dunif(0, 5)
             for (j in 1:12) {{ a[j] ~ dnorm({mean}, sigma^-2); y[j] ~ dbin(ilogit(m + a[j]), 20) }}"
        )
    };
    let data =
        data(&[("y", &[9.0, 12.0, 7.0, 14.0, 10.0, 11.0, 6.0, 13.0, 12.0, 8.0, 15.0, 10.0])]);
    let formulas = ["sigma", "m + a[4]"];
    let [plain, redundant] = [model("0", 5e-5), model("shift", 1e-4)]
        .map(|model| draws(&mut sampler(&model, &data, PlanKind::Auto, 1), &formulas, 8000));
    for (plain, redundant) in plain.iter().zip(redundant) {
        let [(expected, error), (mean, own_error)] = [plain, &redundant].map(|x| estimate(x));
        assert!(own_error < 2.0 * error, "an error of {own_error} against {error}");
        assert!(
            (mean - expected).abs() < 5.0 * error.hypot(own_error),
            "{mean} against {expected}"
        );
    }
}
