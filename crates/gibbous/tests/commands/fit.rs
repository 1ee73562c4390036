use serde_json::json;

use crate::folder::{Folder, assert_near};

#[test]
fn it_runs_until_the_checks_pass() {
    let report =
        Folder::new().fit("--seed 1 --min-ess 3000 --plan fallback --json").expect(0).json();
    assert_eq!((&report["method"], &report["converged"]), (&json!("mcmc"), &json!(true)));
    let summary = report["summary"].as_object().unwrap();
    assert_eq!(summary.keys().collect::<Vec<_>>(), ["a[1]", "a[2]", "tau"]);
    for figures in summary.values() {
        let figure = |key: &str| figures[key].as_f64().unwrap();
        assert!(figure("ess_bulk").min(figure("ess_tail")) >= 3000.0 && figure("rhat") <= 1.01);
        assert_eq!(figures["hpd"].as_array().unwrap().len(), 1);
    }
    assert_eq!(summary["a[2]"]["label"], "a[oak]");
}

#[test]
fn a_seed_repeats_whatever_the_threads_and_monitors() {
    let folder = Folder::new();
    let seed =
        &folder.fit("--threads 1 --draws 3000 --monitor tau --out one.csv --json").json()["seed"];
    folder.fit(&format!("--seed {seed} --threads 3 --draws 3000 --monitor tau,a --out three.csv"));
    let (one, three) = (folder.read("one.csv"), folder.read("three.csv"));
    assert_eq!(one.lines().count(), 1 + 4 * 3000);
    assert!(
        one.lines().zip(three.lines()).all(|(one, three)| three.starts_with(&format!("{one},")))
    );
}

#[test]
fn formulas_and_the_deviance_do_not_change_the_draws() {
    let folder = Folder::new();
    let model = "p ~ dunif(0, 1)  b ~ ddexp(1, 1 + p)  u ~ dt(b, p, 5)  v ~ dbin(ilogit(p), 6)
      w ~ dlnorm(p, 1.2 + abs(p))  x ~ dnorm(b * b * b, p)";
    let draws = |options: &str| {
        let options = format!("--seed 1 --plan gibbs --draws 100 --out d.csv --monitor {options}");
        folder.solve("fit", model, "u <- 0.01; v <- 4; w <- 3; x <- -2.7", &options);
        let text = folder.read("d.csv");
        text.lines().map(|line| line.split(',').nth(2).unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert!(draws("p") == draws("p,deviance"));
    assert!(draws("p") == draws("p --derive d=logdensity.norm(-2.7,b*b*b,p)"));
}

#[test]
fn the_deviance_counts_the_observed_part_of_a_vector() {
    let model = "y[1:2] ~ dmnorm.vcov(c(m, m), S)  m ~ dnorm(0, 1)";
    let data = "y <- c(1, NA); S <- matrix(c(4, 1, 1, 2), 2)";
    let options = "--monitor deviance --derive own=-2*logdensity.norm(1,m,1/4) --json";
    let summary = &Folder::new().solve("fit", model, data, options).expect(0).json()["summary"];
    assert_near(&summary["deviance"]["mean"], summary["own"]["mean"].as_f64().unwrap(), 1e-9);
}

#[test]
fn formulas_take_the_labels_that_results_show() {
    let folder = Folder::new();
    let fit = folder.fit("--monitor a[oak] --derive gap=a[oak]-a[2] --json").expect(0).json();
    assert_eq!(fit["summary"]["a[2]"]["label"], "a[oak]");
    assert_eq!(fit["summary"]["gap"]["mean"], 0.0);
    folder.fit("--save run.fit");
    let saved = folder.run("summary run.fit --derive gap=a[ash]-a[1] --json").json();
    assert_eq!(saved["summary"]["gap"]["mean"], 0.0);
}

#[test]
fn columns_are_joined_and_blanked_by_set() {
    let model = "for (i in 1:2) { for (j in 1:3) { y[i, j] ~ dbern(p[i]) }  p[i] ~ dbeta(1, 1) }";
    let data = "y1 <- c(1, NA); y2 <- c(1, 0)";
    let solve = |set: &str| Folder::new().solve("fit", model, data, &format!("--json --set {set}"));
    let fit = solve("y=cbind(y1,ifelse(y2,1,NA),0)").expect(0).json();
    assert_eq!(fit["summary"]["p[1]"]["closed_form"], "Beta(3, 2)");
    assert_eq!(fit["summary"]["p[2]"]["closed_form"], "Beta(1, 2)");
    assert!(solve("y=cbind(y1,1:3)").expect(1).stderr.contains("columns of 2 rows"));
}

#[test]
fn a_table_of_groups_in_another_order_than_their_labels_is_refused() {
    let folder = Folder::new();
    let model = "model { for (i in 1:8) { y[i] ~ dnorm(b * cover[site[i]], 1) }  b ~ dnorm(0, 1) }";
    folder.write("m.bug", model);
    let fit = |groups: &str| {
        folder.write("groups.csv", groups);
        folder.run("fit m.bug --data trees.csv --data groups.csv")
    };
    fit("name,cover\nash,1\noak,2\n").expect(0);
    for groups in ["name,cover\noak,2\nash,1\n", "name,cover\nash,1\nelm,3\noak,2\n"] {
        assert!(fit(groups).expect(1).stderr.contains("not in the order of the labels of `site`"));
    }
}

#[test]
fn thinning_keeps_the_last_of_each_few_iterations() {
    let folder = Folder::new();
    folder.fit("--seed 1 --chains 1 --draws 12 --monitor tau --out all.csv");
    folder.fit("--seed 1 --chains 1 --draws 4 --thin 3 --monitor tau --out thin.csv");
    let values = |name| -> Vec<String> {
        folder
            .read(name)
            .lines()
            .skip(1)
            .map(|line| line.rsplit(',').next().unwrap().into())
            .collect()
    };
    assert_eq!(
        values("thin.csv"),
        values("all.csv").into_iter().skip(2).step_by(3).collect::<Vec<_>>()
    );
}

#[test]
fn too_few_draws_fail_but_are_written() {
    let folder = Folder::new();
    let run = folder.fit("--seed 1 --draws 50 --out draws.csv").expect(3);
    for words in ["Not converged", "ESS is below 1000 for", "a[oak] (", "Raise --draws"] {
        assert!(run.stdout.contains(words), "{}", run.stdout);
    }
    assert_eq!(folder.read("draws.csv").lines().count(), 201);
}

#[test]
fn the_cap_ends_a_run_that_falls_short() {
    let report =
        Folder::new().fit("--seed 1 --min-ess 9000 --max-iterations 600 --json").expect(3).json();
    assert_eq!((&report["draws"], &report["converged"]), (&json!(600), &json!(false)));
    assert!(report["verdict"].as_str().unwrap().contains("--max-iterations"));
}

#[test]
fn a_closed_form_gives_exact_figures_and_independent_draws() {
    let folder = Folder::new();
    let command =
        "fit coin.bug --data coin.json --seed 1 --derive odds=theta/(1-theta) --out d.csv --json";
    let report = folder.run(command).expect(0).json();
    assert_eq!(report["method"], "exact");
    let figure = |name: &str, key: &str| report["summary"][name][key].as_f64().unwrap();
    assert!(
        (figure("theta", "mean") - 7.0 / 22.0).abs() < 1e-12 && figure("theta", "mcse_mean") == 0.0
    );
    assert!((figure("odds", "mean") - 0.5).abs() < 5.0 * figure("odds", "mcse_mean"));
    assert!((report["log_evidence"].as_f64().unwrap() + 21f64.ln()).abs() < 1e-12);
    assert!(folder.read("d.csv").lines().count() > 1000);
    folder.run("fit coin.bug --data coin.json --draws 8").expect(0);
}

#[test]
fn constants_are_columns_and_names_with_commas_are_quoted() {
    let folder = Folder::new();
    folder.write("m.bug", "model { for (i in 1:N) { for (j in 1:2) { B[i, j] <- i + j / 2 } } }");
    folder
        .run("fit m.bug --set N=1+1 --monitor B[1,1:2],B[,2] --chains 1 --draws 2 --out d.csv")
        .expect(0);
    let expected = ".chain,.iteration,\"B[1,1]\",\"B[1,2]\",\"B[2,2]\"\n1,1,1.5,2,3\n1,2,1.5,2,3\n";
    assert_eq!(folder.read("d.csv"), expected);
}

#[test]
fn explain_names_the_closed_form() {
    let folder = Folder::new();
    assert!(
        folder.run("explain coin.bug --data coin.json").expect(0).stdout.contains("Beta(7, 15)")
    );
    assert!(folder.run("explain robust.bug --data trees.csv --json").expect(0).json().is_object());
}

#[test]
fn completions_know_the_options() {
    assert!(Folder::new().run("completions bash").expect(0).stdout.contains("--min-ess"));
}

#[test]
fn an_extreme_value_shape_can_start_at_zero() {
    let folder = Folder::new();
    folder.write("start.R", "shape <- 0");
    let data = "y <- c(0.3, 1.7, 0.9, 2.6, 0.1, 1.1, 0.6, 4.3)";
    for family in ["dgev", "dgpar"] {
        let model =
            format!("for (i in 1:8) {{ y[i] ~ {family}(0, 1.3, shape) }} shape ~ dnorm(0, 100)");
        folder.solve("fit", &model, data, "--inits start.R --plan nuts --seed 1").expect(0);
    }
}
