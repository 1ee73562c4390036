//! `gibbous predict` against closed forms. Tolerances are about five Monte Carlo errors.

use crate::folder::{Folder, assert_near};

const COIN: &str = "predict coin.bug --data coin.json --seed 1 --draws 10000 --json";
const GROUPS: &str = "model {
  for (i in 1:N) { y[i] ~ dnorm(a[site[i]] + 2 * (x[i] - mean(x[])), 1) }
  for (j in 1:J) { a[j] ~ dnorm(10, 0.25) }
}";

#[test]
fn a_binomial_is_predicted_by_the_beta_binomial() {
    let result =
        Folder::new().run(&format!("{COIN} --stat same=y --derive half=y/2")).expect(0).json();
    // theta is Beta(7, 15).
    let (mean, variance) = (7.0 / 22.0, 7.0 * 15.0 / (22.0 * 22.0 * 23.0));
    assert_near(&result["summary"]["y"]["mean"], 20.0 * mean, 0.07);
    assert_near(&result["summary"]["half"]["mean"], 10.0 * mean, 0.035);
    assert_near(&result["variance"]["y"]["noise"], 20.0 * (mean * (1.0 - mean) - variance), 0.04);
    assert_near(&result["variance"]["y"]["parameters"], 400.0 * variance, 0.14);
    let first: f64 = (0..20).map(|k| f64::from(15 + k) / f64::from(22 + k)).product();
    let next = |p: &mut f64, k: f64| {
        Some(std::mem::replace(p, *p * (20.0 - k) * (7.0 + k) / ((k + 1.0) * (34.0 - k))))
    };
    let below: f64 = (0..6).map(f64::from).scan(first, next).sum();
    assert_eq!(result["checks"]["same"]["observed"], 6.0);
    assert_near(&result["checks"]["same"]["p_value"], 1.0 - below, 0.013);
}

#[test]
fn a_flat_prior_predicts_every_count_alike() {
    let result = Folder::new().run(&format!("{COIN} --prior --stat same=y")).expect(0).json();
    assert_near(&result["summary"]["y"]["mean"], 10.0, 0.15);
    assert_near(&result["checks"]["same"]["p_value"], 15.0 / 21.0, 0.012);
}

#[test]
fn known_groups_keep_their_effects_and_new_ones_get_fresh_effects() {
    let folder = Folder::new();
    folder.write("groups.bug", GROUPS);
    folder.write("old.csv", "site,x,y\noak,1,2\noak,3,6\npine,2,20\n");
    folder.write("new.csv", "x,Site\n12,Oak\n2,ash\n2,pine\n");
    let command = "predict groups.bug --data old.csv --new new.csv --seed 1 --draws 10000 --json";
    let finished = folder.run(command).expect(0);
    assert!(finished.stderr.contains("fresh effects: \"ash\""), "{}", finished.stderr);
    // x stays centred on the 2 of the fitted rows.
    let expected = [(10.5 / 2.25 + 20.0, 1.0 / 2.25), (10.0, 4.0), (22.5 / 1.25, 1.0 / 1.25)];
    let summary = &finished.json()["summary"];
    assert_eq!(summary.as_object().unwrap().len(), 3);
    for (row, (mean, variance)) in (1..).zip(expected) {
        assert_near(&summary[format!("y[{row}]")]["mean"], mean, 0.06);
        assert_near(&summary[format!("y[{row}]")]["sd"], (1.0_f64 + variance).sqrt(), 0.04);
    }
    folder.write("new.csv", "x\n1\n");
    assert!(folder.run(command).expect(1).stderr.contains("lack `site`"));
}

#[test]
fn a_forecast_feeds_on_its_own_draws_and_a_constant_can_be_replaced() {
    let folder = Folder::new();
    let options = "--new new.R --seed 1 --draws 10000 --json";
    folder.write("new.R", "N <- 4");
    let walk = "y[1] ~ dnorm(0, 1)  for (t in 2:N) { y[t] ~ dnorm(y[t - 1], 1) }";
    let result = folder.solve("predict", walk, "N <- 3; y <- c(0, 1, 5)", options).expect(0).json();
    assert_near(&result["summary"]["y[4]"]["mean"], 5.0, 0.05);
    assert_near(&result["summary"]["y[4]"]["sd"], 2.0, 0.04);

    folder.write("new.R", "n <- 220");
    let coin = "y ~ dbin(p, n)  p ~ dbeta(1, 1)";
    let result = folder.solve("predict", coin, "n <- 20; y <- 6", options).expect(0).json();
    assert_near(&result["summary"]["y"]["mean"], 70.0, 0.6);
}

#[test]
fn a_saved_fit_gives_the_same_draws_whatever_it_monitored() {
    let folder = Folder::new();
    let run = "--seed 3 --draws 200 --thin 2 --min-ess 10";
    folder.run(&format!("predict robust.bug --data trees.csv {run} --out direct.csv"));
    for monitor in ["a,tau", "tau"] {
        folder.fit(&format!("{run} --monitor {monitor} --save run.fit"));
        folder.run("predict run.fit --threads 1 --out saved.csv");
        folder.assert_same("direct.csv", "saved.csv");
    }
    folder.run("predict run.fit --draws 5").expect(2);
}

#[test]
fn what_cannot_be_predicted_is_refused() {
    let folder = Folder::new();
    let refusal =
        |model, data, options| folder.solve("predict", model, data, options).expect(1).stderr;
    let flat = "y ~ dnorm(mu, 1)  mu ~ dflat()  r <- y - mu";
    assert!(refusal(flat, "y <- 1", "--prior").contains("improper"));
    assert!(refusal(flat, "y <- 1", "--stat s=r").contains("names no observed node"));
    folder.write("new.R", "x <- 9");
    let shares = "for (i in 1:N) { y[i] ~ dnorm(b * x[i] / sum(x), 1) }  b ~ dnorm(0, 1)";
    let data = "N <- 2; x <- c(1, 2); y <- c(1, 1)";
    assert!(refusal(shares, data, "--new new.R").contains("rows that were fitted"));
}

#[test]
fn counts_grow_however_they_were_given() {
    let folder = Folder::new();
    folder.write("new.R", "g <- 5");
    let model =
        "for (i in 1:N) { y[i] ~ dnorm(a[g[i]], 1) }  for (j in 1:J) { a[j] ~ dnorm(7, 1) }";
    let (data, options) = ("g <- c(1, 2); y <- c(0, 0)", "--new new.R --seed 1 --json");
    for counts in ["", " --set N=2 --set J=2", " --set N=length(y)"] {
        let result =
            folder.solve("predict", model, data, &format!("{options}{counts}")).expect(0).json();
        assert_near(&result["summary"]["y[1]"]["mean"], 7.0, 0.12);
    }
    let fixed = folder.solve("predict", &model.replace("1:N", "1:2"), data, options).expect(1);
    assert!(fixed.stderr.contains("do not reach the new rows"), "{}", fixed.stderr);
}

#[test]
fn a_response_that_set_makes_gets_new_rows() {
    let folder = Folder::new();
    folder.write("new.R", "x <- 10");
    let model = "for (i in 1:N) { for (j in 1:2) { y[i, j] ~ dnorm(b * x[i], 1e6) } }  b ~ dflat()";
    let data = "x <- 1:3; y1 <- c(2, 4, 6); y2 <- c(2, NA, 6)";
    let options = "--set y=cbind(y1,y2) --new new.R --json";
    let result = folder.solve("predict", model, data, options).expect(0).json();
    assert_near(&result["summary"]["y[1,2]"]["mean"], 20.0, 0.01);
}
