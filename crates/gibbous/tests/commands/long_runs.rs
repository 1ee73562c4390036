use std::process::{Child, Stdio};
use std::thread::sleep;
use std::time::Duration;

use gibbous::Fit;

use crate::folder::{FIT, Folder};

/// Starts a run far too long to finish, and waits until its checkpoint holds some draws.
fn start_endless_run(folder: &Folder, arguments: &str) -> Child {
    let endless = "--seed 5 --thin 7 --draws 1000000000 --checkpoint run.fit --checkpoint-every 0";
    let mut command = folder.command(&format!("{FIT} {endless} {arguments}"));
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    while !Fit::load(folder.path("run.fit")).is_ok_and(|fit| fit.draws().per_chain() >= 5) {
        assert!(child.try_wait().unwrap().is_none(), "the run ended by itself");
        sleep(Duration::from_millis(2));
    }
    child
}

#[test]
fn a_killed_run_resumes_to_the_draws_of_an_unbroken_one() {
    let folder = Folder::new();
    let mut child = start_endless_run(&folder, "--out resumed.csv");
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(!folder.path("resumed.csv").exists());

    let saved = Fit::load(folder.path("run.fit")).unwrap();
    assert!(saved.is_interrupted());
    let options = format!("--thin 7 --draws {} --min-ess 1", saved.draws().per_chain() + 500);
    let resumed = folder.fit(&format!("{options} --checkpoint run.fit --out resumed.csv"));
    let unbroken = folder.fit(&format!("{options} --seed 5 --out unbroken.csv"));
    folder.assert_same("resumed.csv", "unbroken.csv");
    assert_eq!(resumed.stdout, unbroken.stdout);
}

#[cfg(unix)]
#[test]
fn ctrl_c_writes_the_draws_so_far() {
    let folder = Folder::new();
    let child = start_endless_run(&folder, "--threads 1 --out draws.csv --json");
    let kill = format!("kill -INT {}", child.id());
    assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    let output = child.wait_with_output().unwrap();
    let report = crate::folder::Finished::from(output).expect(130).json();
    let draws = report["draws"].as_u64().unwrap() as usize;
    assert_eq!(folder.read("draws.csv").lines().count(), 1 + 4 * draws);
    assert_eq!(Fit::load(folder.path("run.fit")).unwrap().draws().per_chain(), draws);
}

#[test]
fn an_extended_fit_equals_a_longer_one() {
    let folder = Folder::new();
    folder.fit("--seed 2 --draws 100 --derive gap=a[2]-a[1] --save short.fit").expect(3);
    let extended = folder.run("extend short.fit --draws 301 --out extended.csv --save short.fit");
    let longer = folder.fit("--seed 2 --draws 301 --derive gap=a[2]-a[1] --out longer.csv");
    folder.assert_same("extended.csv", "longer.csv");
    assert_eq!(extended.stdout, longer.stdout);
    let report = folder.run("extend short.fit --min-ess 2500 --json").expect(0).json();
    assert!(report["summary"]["gap"]["ess_bulk"].as_f64().unwrap() >= 2500.0);
}

#[test]
fn merged_chains_equal_one_run() {
    let folder = Folder::new();
    let options = "--seed 3 --chains 3 --draws 2000";
    for chain in 1..=3 {
        folder.fit(&format!("{options} --chain {chain} --save {chain}.fit")).expect(0);
    }
    let merged = folder.run("merge 3.fit 1.fit 2.fit --out merged.csv --json").expect(0);
    let whole = folder.fit(&format!("{options} --out whole.csv --json")).expect(0);
    folder.assert_same("merged.csv", "whole.csv");
    assert_eq!(merged.stdout, whole.stdout);
}
