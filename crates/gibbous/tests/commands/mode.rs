//! `gibbous mode` against closed forms.

use serde_json::Value;

use crate::folder::{Folder, assert_near};

fn mode(model: &str, data: &str) -> Value {
    Folder::new().solve("mode", model, data, "--json").expect(0).json()
}

#[test]
fn the_mode_has_no_jacobian_and_keeps_its_constants() {
    let result = Folder::new().run("mode coin.bug --data coin.json --json").expect(0).json();
    assert_near(&result["mode"]["theta"], 0.3, 1e-6);
    assert_near(&result["log_density"], (38760.0 * 0.3_f64.powi(6) * 0.7_f64.powi(14)).ln(), 1e-9);
    let result = mode("y ~ dmulti(p, 10)  p ~ ddirch(c(2, 2, 2))", "y <- c(1, 2, 7)");
    assert_near(&result["mode"]["p[3]"], 8.0 / 13.0, 1e-6);
    assert_near(&mode("x ~ dgamma(3, 4)", "")["mode"]["x"], 0.5, 1e-6);
}

#[test]
fn nothing_continuous_is_integrated_out_but_predictions() {
    let model =
        "for (i in 1:4) { y[i] ~ dnorm(mu, 1 / sigma^2) }  mu ~ dflat()  sigma ~ dunif(0, 50)";
    let result = mode(&format!("{model}  next ~ dnorm(mu, 1 / sigma^2)"), "y <- c(1, 2, 3, 6)");
    assert_near(&result["mode"]["mu"], 3.0, 1e-5);
    assert_near(&result["mode"]["sigma"], 3.5_f64.sqrt(), 1e-5);
    assert_eq!(result["left_out"][0], "next");
}

#[test]
fn a_mode_may_lie_on_an_edge_or_a_kink() {
    assert_near(&mode("y ~ dbin(p, 10)  p ~ dunif(0, 1)", "y <- 0")["mode"]["p"], 0.0, 1e-6);
    assert_near(&mode("y ~ dnorm(b, 1)  b ~ ddexp(0, 2)", "y <- 1")["mode"]["b"], 0.0, 1e-6);
}

#[test]
fn a_mode_may_lean_on_a_wall_or_a_kink_that_joins_several_unknowns() {
    let means = "for (j in 1:4) { y[j] ~ dnorm(b[j], 1)  b[j] ~ dflat() }";
    let solve =
        |more: &str| mode(&format!("{means}  {more}"), "y <- c(1, 3, 2, 0); k <- c(0, 0, 0)");
    for (more, expected) in [
        (
            "for (j in 1:3) { k[j] ~ dbern(b[j] > b[j + 1]) }",
            [1.0, 5.0 / 3.0, 5.0 / 3.0, 5.0 / 3.0],
        ),
        ("for (j in 1:3) { k[j] ~ ddexp(b[j] - b[j + 1], 2) }", [1.5; 4]),
        ("k[1] ~ dconstraint(b[2] > b[4])", [1.0, 1.5, 2.0, 1.5]),
        ("k[1] ~ dbern(inprod(b, b) > 3.5)", [0.5, 1.5, 1.0, 0.0]),
    ] {
        let result = solve(more);
        for (j, expected) in (1..).zip(expected) {
            assert_near(&result["mode"][format!("b[{j}]")], expected, 1e-4);
        }
    }
}

#[test]
fn an_edge_beside_a_kink_is_no_runaway() {
    let result = mode(
        "y ~ dbin(p, 10)  p ~ dunif(0, 1)  z ~ dnorm(b, 1)  b ~ ddexp(0, 2)",
        "y <- 0; z <- 1",
    );
    assert_near(&result["mode"]["p"], 0.0, 1e-6);
    assert_near(&result["mode"]["b"], 0.0, 1e-6);
}

#[test]
fn discrete_unknowns_are_maximised_alone_and_summed_out_beside_reals() {
    assert_eq!(mode("y ~ dbin(0.3, n)  n ~ dpois(25)", "y <- 4")["mode"]["n"], 21.0);
    let model = "y ~ dbern(0.1 + 0.8 * z)  z ~ dbern(p)  p ~ dbeta(2, 2)";
    let result = mode(model, "y <- 1");
    // The top of p (1 - p) (0.1 + 0.8 p).
    assert_near(&result["mode"]["p"], (1.4 + 2.92_f64.sqrt()) / 4.8, 1e-6);
    assert_eq!((&result["mode"]["z"], &result["summed_out"][0]), (&1.0.into(), &"z".into()));
}

#[test]
fn an_unbounded_density_is_refused() {
    let funnel = "for (j in 1:5) { y[j] ~ dnorm(a[j], 1)  a[j] ~ dnorm(mu, 1 / s^2) }  mu ~ dnorm(0, 0.1)  s ~ dunif(0, 9)";
    for (model, data, name) in [
        (funnel, "y <- c(0.1, -0.3, 0.5, 1, 0)", "s"),
        ("y ~ dbin(p, 10)  p ~ dbeta(0.5, 0.5)", "y <- 0", "p"),
        ("y ~ dbin(p, 10)  p ~ dbeta(0.5, 0.5)", "y <- 10", "p"),
    ] {
        let stderr = Folder::new().solve("mode", model, data, "").expect(1).stderr;
        assert!(stderr.contains(&format!("without bound as {name} goes")), "{stderr}");
    }
}

#[test]
fn a_climb_that_stalls_deep_in_a_funnel_has_found_no_mode() {
    let model = "x[1] ~ dnorm(4.6, 1)  for (t in 2:20) { x[t] ~ dnorm(x[t - 1] + r, 1 / s^2) }
      for (t in 1:20) { y[t] ~ dpois(exp(x[t])) }  r ~ dnorm(0, 1)  s ~ dunif(0, 1)";
    let data = "y <- c(93, 94, 79, 86, 87, 107, 119, 128, 104, 105, 111, 106, 125, 150, 117, 116, 115, 118, 116, 111)";
    for seed in 1..=4 {
        let stderr = Folder::new().solve("mode", model, data, &format!("--seed {seed}")).stderr;
        assert!(stderr.contains("without bound as s goes"), "{stderr}");
    }
}

#[test]
fn a_spike_that_is_the_only_mode_comes_with_a_warning() {
    let model = "for (j in 1:2) { y[j] ~ dnorm(a[j], 1)  a[j] ~ dnorm(0, exp(-2 * l)) }  l ~ dnorm(0, 0.05)";
    let finished = Folder::new().solve("mode", model, "y <- c(1, -1)", "--json").expect(0);
    assert_near(&finished.json()["mode"]["l"], -40.0, 1e-3);
    assert!(finished.stderr.contains("a spike"), "{}", finished.stderr);
}

#[test]
fn a_spike_far_from_the_posterior_comes_with_a_warning() {
    let model =
        "for (i in 1:60) { y[i] ~ dnorm(a[g[i]], t) }  for (j in 1:20) { a[j] ~ dnorm(mu, s) }
      mu ~ dnorm(0, 0.01)  t ~ dgamma(1, 1)  s ~ dgamma(0.001, 0.001)";
    let list = |f: fn(i32) -> f64| (0..60).map(|i| f(i).to_string()).collect::<Vec<_>>().join(",");
    let y = list(|i| 3.0 * f64::from(i / 3).sin() + f64::from(i % 3));
    let data = format!("y <- c({y}); g <- c({})", list(|i| f64::from(1 + i / 3)));
    let folder = Folder::new();
    folder.write("spike.R", "s <- 9000; t <- 0.2; mu <- 1; a <- rep(1, 20)");
    let finished = folder.solve("mode", model, &data, "--inits spike.R --json").expect(0);
    assert!(finished.json()["mode"]["s"].as_f64().unwrap() > 1000.0);
    assert!(finished.stderr.contains("far from a lower one"), "{}", finished.stderr);
}
