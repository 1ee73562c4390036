//! Geweke's (2004) comparison of two ways to draw from the joint distribution. Parameters and data come
//! from the prior; a sampler then redraws the parameters given the data. If it is right, any function of
//! both has the same mean either way. Each test also plants a bias, and must see it.

use gibbous_data::{Array, Data};
use gibbous_infer::PlanKind;
use gibbous_stats::mean_and_variance;

use crate::harness::{draws, methods, sampler};

const REPLICATES: usize = 150;
const DRAWS: usize = 120;
const LIMIT: f64 = 4.0;

struct Case {
    plan: PlanKind,
    /// Part of the method that the case is there to test.
    method: &'static str,
    /// The data are the vector `y`.
    model: &'static str,
    functions: &'static [&'static str],
    /// A change to the model that biases the sampler and keeps its method.
    planted: (&'static str, &'static str),
}

impl Case {
    /// The largest standardised difference between the prior's draws and the sampler's.
    fn worst_score(&self, fitted: &str) -> f64 {
        let formulas = [self.functions, &["y"]].concat();
        let prior =
            draws(&mut sampler(self.model, &Data::new(), PlanKind::Auto, 1), &formulas, REPLICATES);
        let (truths, responses) = prior.split_at(self.functions.len());
        let mut differences = vec![Vec::new(); 2 * truths.len()];
        for replicate in 0..REPLICATES {
            let data = Data::from([(
                "y".into(),
                Array::vector(responses.iter().map(|y| y[replicate]).collect()),
            )]);
            let mut sampler = sampler(fitted, &data, self.plan, replicate as u64);
            let posterior = draws(&mut sampler, self.functions, DRAWS);
            for ((draws, truth), differences) in
                posterior.iter().zip(truths).zip(differences.chunks_mut(2))
            {
                // The truth's rank among the draws tests the location, and its distance from the middle the spread.
                let rank = |x: f64| {
                    draws
                        .iter()
                        .map(|&other| f64::from(other < x) + f64::from(other <= x))
                        .sum::<f64>()
                        / (2 * DRAWS) as f64
                };
                let own_distance =
                    draws.iter().map(|&x| (rank(x) - 0.5).abs()).sum::<f64>() / DRAWS as f64;
                differences[0].push(rank(truth[replicate]) - 0.5);
                differences[1].push((rank(truth[replicate]) - 0.5).abs() - own_distance);
            }
            if replicate == 0 {
                let described =
                    format!("{:?} {:?}", methods(&mut sampler), sampler.explanation().schedule);
                assert!(described.contains(self.method), "{described}");
            }
        }
        let score = |differences: &Vec<f64>| {
            let (mean, variance) = mean_and_variance(differences);
            mean.abs() / (variance / REPLICATES as f64).sqrt()
        };
        differences.iter().map(score).fold(0.0, f64::max)
    }

    fn check(&self) {
        let score = self.worst_score(self.model);
        assert!(score < LIMIT, "the sampler is off by {score} standard errors");
        let score = self.worst_score(&self.model.replace(self.planted.0, self.planted.1));
        assert!(score > LIMIT, "the planted bias shows at only {score} standard errors");
    }
}

const GROUPS: &str = "mu ~ dnorm(0, 1); tau ~ dgamma(3, 3); noise ~ dgamma(4, 2)
    for (j in 1:3) { a[j] ~ dnorm(mu, tau); for (i in 1:2) { y[2 * j - 2 + i] ~ dnorm(a[j], noise) } }";

const COUNTS: &str = "mu ~ dnorm(0, 2); sigma ~ dunif(0, 1.5)
    for (j in 1:5) { a[j] ~ dnorm(mu, sigma^-2); y[j] ~ dpois(3 * exp(a[j])) }";

const OCCUPANCY: &str = "psi ~ dbeta(2, 2); p ~ dbeta(2, 2)
    for (i in 1:6) { z[i] ~ dbern(psi); y[i] ~ dbin(p * z[i], 3) }";

macro_rules! cases {
    ($($name:ident: $plan:ident, $method:expr, $model:expr, $functions:expr, $planted:expr;)*) => {
        $(#[test]
        fn $name() {
            Case { plan: PlanKind::$plan, method: $method, model: $model, functions: &$functions, planted: $planted }.check();
        })*
    };
}

cases! {
    gaussian_gibbs: Gibbs, "Gibbs, as one Gaussian block", GROUPS, ["mu", "a[1] - mu", "tau", "noise"], ("mu ~ dnorm(0,", "mu ~ dnorm(0.8,");
    gaussian_collapse: Collapsed, "integrated out as one Gaussian block", GROUPS, ["mu", "a[1] - mu", "tau", "noise"], ("dgamma(3, 3)", "dgamma(4, 3)");
    slice: Fallback, "slice sampling", GROUPS, ["mu", "tau", "noise"], ("dgamma(4, 2)", "dgamma(5.5, 2)");
    walkers_with_rescaled_effects: Nuts, "abreast", COUNTS, ["mu", "sigma", "a[2]"], ("3 * exp", "4 * exp");
    nuts_with_effects_scaled_by_hand: Nuts, "NUTS",
        "sigma ~ dexp(1); for (j in 1:5) { z[j] ~ dnorm(0, 1); y[j] ~ dbin(ilogit(sigma * z[j]), 8) }",
        ["sigma", "z[1]"], ("dexp(1)", "dexp(2.2)");
    a_slope_on_latent_covariates: Nuts, "NUTS",
        "b ~ dnorm(0, 1); for (j in 1:4) { x[j] ~ dnorm(j - 2, 1); y[j] ~ dbin(ilogit(b * (x[j] - mean(x))), 8) }",
        ["b", "x[1]", "b * x[4]"], ("b ~ dnorm(0, 1)", "b ~ dnorm(0, 4)");
    trajectories_between_other_updates: Nuts, "slice sampling",
        "a ~ dnorm(0, 1); b ~ dgamma(3, 3); edge ~ dunif(0, 5); for (i in 1:4) { y[i] ~ dpois(b * exp(a * step(i - edge)) * 4) }",
        ["a", "b", "edge"], ("dgamma(3, 3)", "dgamma(4.5, 3)");
    dense_gaussian_gibbs: Gibbs, "Gibbs, as one Gaussian block",
        "tau ~ dgamma(4, 4); for (k in 1:20) { b[k] ~ dnorm(0, tau) }
         for (i in 1:4) { for (k in 1:20) { X[i, k] <- 0.3 * cos(i * k) }; y[i] ~ dnorm(inprod(X[i, ], b), 4) }",
        ["tau", "b[3]", "inprod(X[1, ], b)"], ("b), 4)", "b), 16)");
    independence_proposals: Collapsed, "independence proposal",
        "a ~ dnorm(0, 1); b ~ dlnorm(0, 4); for (i in 1:4) { y[i] ~ dbin(ilogit(a + b * (i - 2)), 6) }",
        ["a", "b"], ("dlnorm(0, 4)", "dlnorm(0.35, 4)");
    pseudo_priors: Auto, "pseudo-prior",
        "tau ~ dgamma(3, 3); for (k in 1:2) { used[k] ~ dbern(0.5); b[k] ~ dnorm(0, tau) }
         for (i in 1:3) { y[i] ~ dpois(4 * exp(used[1] * b[1] + used[2] * b[2] * (i - 2))) }",
        ["tau", "used[1]", "b[1]", "b[2]^2"], ("dgamma(3, 3)", "dgamma(4.5, 3)");
    discrete_gibbs_and_beta: Gibbs, "discrete updates", OCCUPANCY, ["psi", "p", "sum(z)"], ("psi ~ dbeta(2,", "psi ~ dbeta(4,");
    summing_out: Collapsed, "summed out", OCCUPANCY, ["psi", "p", "sum(z)"], ("p ~ dbeta(2, 2)", "p ~ dbeta(2, 4)");
    hidden_markov_chain: Collapsed, "summed out",
        "for (k in 1:2) { P[k, 1:2] ~ ddirch(c(2, 2)) }; gap ~ dgamma(4, 2); s[1] ~ dcat(c(1, 1))
         for (t in 2:6) { s[t] ~ dcat(P[s[t - 1], ]) }; for (t in 1:6) { y[t] ~ dnorm(gap * (s[t] - 1), 1) }",
        ["P[1, 1]", "gap", "sum(s)", "equals(s[3], s[4])"], ("c(2, 2)", "c(4, 2)");
    thinned_counts: Collapsed, "summed out exactly",
        "rate ~ dgamma(6, 1); p ~ dbeta(3, 3); for (i in 1:2) { N[i] ~ dpois(rate); for (j in 1:3) { y[3 * i - 3 + j] ~ dbin(p, N[i]) } }",
        ["rate", "p", "N[1]"], ("dgamma(6, 1)", "dgamma(8, 1)");
    sliced_counts: Fallback, "discrete updates",
        "N ~ dpois(8); for (j in 1:2) { y[j] ~ dbin(0.4, N) }", ["N"], ("dpois(8)", "dpois(10)");
    dirichlet_and_gamma_gibbs: Gibbs, "conjugate Gibbs",
        "w ~ ddirch(c(1, 2, 0.5)); y[1:3] ~ dmulti(w, 6); rate ~ dgamma(0.5, 1); y[4] ~ dpois(2 * rate)",
        ["w[1]", "w[3]", "rate"], ("c(1, 2, 0.5)", "c(1, 2, 1.2)");
    wishart_gibbs: Gibbs, "conjugate Gibbs", PAIRS, ["W[1, 1]", "W[1, 2]", "logdet(W)", "mu[2]"], ("dwish(R, 4)", "dwish(R, 6)");
    wishart_coordinates: Nuts, "NUTS", PAIRS, ["W[2, 2]", "W[1, 2]", "logdet(W)"], ("dwish(R, 4)", "dwish(R, 6)");
    censoring: Collapsed, "through its cdf",
        "shape ~ dgamma(6, 4); rate ~ dgamma(3, 3); for (i in 1:5) { t[i] ~ dweib(shape, rate); y[i] ~ dinterval(t[i], c(0.5, 1.2)) }",
        ["shape", "rate", "t[1]"], ("dgamma(3, 3)", "dgamma(4.5, 3)");
    fixed_sums: Auto, "solved for",
        "rate ~ dgamma(4, 2); for (i in 1:2) { a[i] ~ dgamma(2, rate); b[i] ~ dexp(1); y[i] ~ dsum(a[i], b[i]) }",
        ["rate", "a[1]", "b[2]"], ("dexp(1)", "dexp(2)");
    moving_limits: Nuts, "NUTS",
        "top ~ dgamma(3, 1); x ~ dunif(0, top); z ~ dnorm(0, 1) T(-x, ); y[1] ~ dnorm(x, 2); y[2] ~ dnorm(z, 1)",
        ["top", "x", "z"], ("dgamma(3, 1)", "dgamma(4.2, 1)");
    a_share_of_a_moving_limit: Auto, "NUTS",
        "top ~ dunif(0, 1); x ~ dunif(0, top); y[1] ~ dbin(top, 10); y[2] ~ dbin(x, 10)",
        ["top", "x", "x / top"], ("dbin(x, 10)", "dbin(x^1.4, 10)");
    bounded_effects: Nuts, "NUTS",
        "sigma ~ dunif(0.1, 1); k ~ dgamma(4, 1)
         for (j in 1:4) { p[j] ~ dnorm(0.6, sigma^-2) T(0, 1); w[j] ~ dgamma(k, k); y[j] ~ dpois(12 * p[j] * w[j]) }",
        ["sigma", "k", "p[1]", "w[2]"], ("dgamma(4, 1)", "dgamma(5.5, 1)");
    steps_of_a_nonlinear_series: Auto, "NUTS",
        "sigma ~ dunif(0, 0.3); noise ~ dunif(0, 2); n[1] <- 10
         for (t in 1:6) { growth[t] ~ dnorm(1, sigma^-2); n[t + 1] <- n[t] * growth[t]; y[t] ~ dnorm(n[t + 1], noise^-2) }",
        ["sigma", "noise", "growth[3]", "n[7]"], ("dunif(0, 2)", "dunif(0, 3.5)");
    series_of_innovations: Collapsed, "Gaussian block",
        "drift ~ dnorm(0, 4); tau ~ dgamma(4, 2); x[1] ~ dnorm(0, 1); for (t in 2:12) { e[t] ~ dnorm(0, tau); x[t] <- 0.9 * x[t - 1] + drift + e[t] }
         for (t in 1:12) { y[t] ~ dnorm(x[t], 2) }",
        ["drift", "tau", "e[5]", "x[12]"], ("dgamma(4, 2)", "dgamma(6, 2)");
}

const PAIRS: &str = "R[1, 1:2] <- c(2, 0.5); R[2, 1:2] <- c(0.5, 1); W[1:2, 1:2] ~ dwish(R, 4); mu[1:2] ~ dmnorm(c(0, 0), R)
    for (i in 1:3) { y[(2 * i - 1):(2 * i)] ~ dmnorm(mu, W) }";
