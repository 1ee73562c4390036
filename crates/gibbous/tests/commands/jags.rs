//! Scripts written for JAGS, and the session under them.

use std::fs::{self, File};

use gibbous::session::{MonitorKind, Request, Session};
use gibbous::{Array, Control, Data, Model};

use crate::folder::{Finished, Folder};

const START: &str = "model in robust.bug\ndata in trees.csv\ncompile, nchains(2)\n";

fn run(folder: &Folder, script: &str) -> Finished {
    folder.write("script.cmd", script);
    folder.run("jags script.cmd")
}

fn column(text: &str, position: usize) -> Vec<&str> {
    text.lines().map(|line| line.split_whitespace().nth(position).unwrap()).collect()
}

#[test]
fn coda_files_count_iterations_as_jags_does() {
    let folder = Folder::new();
    let script = "initialize\nadapt 100\nupdate 20000\nmonitor tau, thin(2)\nmonitor a[2]\n\
        monitor a, type(mean)\nmonitor deviance\nmonitor deviance, type(mean)\nmonitor pD\n\
        monitor nope\nupdate 3\ncoda *, stem(out)";
    let finished = run(&folder, &format!("{START}{script}")).expect(0);
    assert!(finished.stderr.contains("Failed to set trace monitor for nope"));
    assert_eq!(folder.read("outindex.txt"), "tau 1 2\na[2] 3 5\ndeviance 6 8\n");
    assert_eq!(folder.read("outindex0.txt"), "pD 1 3\n");
    let chain = folder.read("outchain2.txt");
    assert_eq!(column(&chain, 0)[..5], ["20101", "20103", "20101", "20102", "20103"]);

    let sum = |values: &[&str]| values.iter().map(|x| x.parse::<f64>().unwrap()).sum::<f64>();
    let table = folder.read("outtable2.txt");
    assert_eq!(column(&table, 0), ["a[1]", "a[2]"]);
    assert!((3.0 * sum(&column(&table, 1)[1..]) - sum(&column(&chain, 1)[2..5])).abs() < 1e-9);
    let deviances =
        sum(&column(&chain, 1)[5..]) + sum(&column(&folder.read("outchain1.txt"), 1)[5..]);
    assert!((6.0 * sum(&column(&folder.read("outtable0.txt"), 1)) - deviances).abs() < 1e-9);
}

#[test]
fn a_written_state_starts_and_seeds_another_run() {
    let folder = Folder::new();
    run(&folder, &format!("{START}initialize\nupdate 10\nparameters to state.R, chain(2)"))
        .expect(0);
    for stem in ["first", "second"] {
        let script = "parameters in state.R\ninitialize\nmonitor a\nupdate 5\ncoda a, stem";
        assert_eq!(run(&folder, &format!("{START}{script}({stem})")).expect(0).stderr, "");
    }
    folder.assert_same("firstchain1.txt", "secondchain1.txt");
    assert_ne!(folder.read("firstchain1.txt"), folder.read("firstchain2.txt"));
}

#[test]
fn a_fault_ends_a_script_but_not_a_conversation() {
    let folder = Folder::new();
    let script = "model in robust.bug\ncompile\ninitialize\nupdate 0\nmodel clear\n";
    let stopped = run(&folder, script).expect(1);
    assert!(stopped.stderr.contains("error") && !stopped.stderr.contains("Can't"));
    assert!(stopped.stdout.ends_with("\nDeleting model\n"));

    let input = File::open(folder.path("script.cmd")).unwrap();
    let finished = Finished::from(folder.command("jags").stdin(input).output().unwrap()).expect(0);
    assert!(finished.stderr.contains("Can't update. No model!"));
    assert!(finished.stdout.contains(" Deleting model") && !finished.stdout.contains("Updating 0"));
}

#[test]
fn a_script_that_runs_itself_is_stopped() {
    assert!(run(&Folder::new(), "run script.cmd").expect(1).stderr.contains("more than 32 deep"));
}

#[test]
fn the_program_answers_to_the_name_jags() {
    let folder = Folder::new();
    folder.write("script.cmd", "exit\nnot read");
    let link = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let jags = link.path().join("jags").with_extension(std::env::consts::EXE_EXTENSION);
    fs::hard_link(env!("CARGO_BIN_EXE_gibbous"), &jags).unwrap();
    let output = std::process::Command::new(jags).arg(folder.path("script.cmd")).output().unwrap();
    assert!(Finished::from(output).expect(0).stdout.starts_with("Welcome to JAGS 4.3.2 "));
}

/// The steps really taken by a burn-in of 2,000 and by a thinning of 100, found by comparing with
/// a chain that records every step.
fn real_steps(text: &str) -> (usize, usize) {
    let model = Model::new(text, Data::from([("y".into(), Array::scalar(9.0))])).unwrap();
    let control = &mut Control::default();
    let mut draws = |burn_in, thin, length| {
        let mut session = Session::compile(&model, 8, Some(1))?.initialize(None, control)?;
        session.update(burn_in, control)?;
        session.monitor(Request { thin, ..Request::new("x", MonitorKind::Trace) })?;
        session.update(length, control)?;
        session.monitors()[0].values(0, 0..1)
    };
    let (all, after) = (draws(0, 1, 3000).unwrap(), draws(2000, 1, 10).unwrap());
    let burn_in = all.windows(10).position(|window| window == after).unwrap();
    let thinned = draws(2000, 100, 1000).unwrap();
    let fits = |&gap: &usize| all[burn_in..].iter().step_by(gap).take(10).eq(&thinned);
    (burn_in, (1..=100).find(fits).unwrap())
}

#[test]
fn unrecorded_iterations_are_cut_short_only_for_chains_that_agree() {
    let (burn_in, thinning) = real_steps("model { x ~ dt(0, 1, 3)  y ~ dt(x, 4, 9) }");
    assert!((100..1000).contains(&burn_in) && (5..50).contains(&thinning), "{burn_in} {thinning}");
    let many_modes = "model { x ~ dnorm(0, 1e-6)  y ~ dnorm(9 + sin(x), 1e8) }";
    assert_eq!(real_steps(many_modes), (2000, 100));
}

#[test]
fn only_a_session_settles_a_range_that_runs_in_both_dialects() {
    let model = Model::new("model { for (i in 1:2+1) { x[i] ~ dexp(1) } }", Data::new()).unwrap();
    assert!(model.check().unwrap_err().to_string().contains("runs either way"));
    let warnings = Session::compile(&model, 1, Some(1)).unwrap().warnings();
    assert!(warnings[0].to_string().contains("as in JAGS"));
}
