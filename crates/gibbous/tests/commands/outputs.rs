use std::fs;

use crate::folder::Folder;

#[test]
fn a_failed_run_leaves_an_earlier_output_and_nothing_else() {
    let folder = Folder::new();
    folder.write("draws.csv", "earlier");
    let files = || fs::read_dir(folder.path("")).unwrap().count();
    let before = files();
    folder.fit("--monitor nothing --out draws.csv --save new.fit").expect(1);
    assert_eq!((folder.read("draws.csv"), files()), ("earlier".into(), before));
}

#[test]
fn an_unwritable_output_is_found_before_sampling() {
    for option in ["--out", "--save", "--checkpoint"] {
        // The run would take hours.
        let run =
            Folder::new().fit(&format!("--draws 1000 --thin 1000000000 {option} absent/x.csv"));
        assert!(run.expect(1).stderr.contains("cannot write absent/x.csv"));
    }
}

#[test]
fn a_result_that_cannot_take_its_name_is_kept() {
    let folder = Folder::new();
    let output = gibbous::Output::new(folder.path("draws.csv")).unwrap();
    fs::create_dir(folder.path("draws.csv")).unwrap();
    let error = output.write(|out| out.write_all(b"hours of work")).unwrap_err().to_string();
    let name = &error[error.find(".gibbous-").unwrap()..error.find("; close").unwrap()];
    assert_eq!(folder.read(name), "hours of work");
}

#[test]
fn no_output_replaces_an_input() {
    let folder = Folder::new();
    let trees = folder.read("trees.csv");
    folder.fit("--out ./trees.csv").expect(2);
    folder.fit("--checkpoint trees.csv").expect(1);
    assert_eq!(folder.read("trees.csv"), trees);
}

#[test]
fn two_outputs_cannot_share_a_new_file() {
    let folder = Folder::new();
    fs::create_dir(folder.path("other")).unwrap();
    folder.fit("--draws 10 --out new.csv --save other/../new.csv").expect(2);
    folder.fit("--draws 10 --out new.csv --save other/new.csv").expect(3);
}

#[test]
fn a_report_on_standard_output_moves_the_table_aside() {
    let run = Folder::new().run("predict coin.bug --data coin.json --report -").expect(0);
    assert!(run.stdout.starts_with("<!DOCTYPE") && run.stderr.contains("variance of"));
}

#[test]
fn draws_on_standard_output_move_the_table_aside() {
    let run = Folder::new().fit("--draws 10 --out -").expect(3);
    assert!(run.stdout.starts_with(".chain,.iteration,") && run.stdout.lines().count() == 41);
    assert!(run.stderr.contains("ess_bulk"));
}

#[test]
fn a_closed_pipe_is_no_fault() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let folder = Folder::new();
    let output = folder.command("fit coin.bug --data coin.json").stdout(writer).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_a_clear_error_and_costs_no_other_result() {
    let folder = Folder::new();
    let run = folder.fit("--seed 1 --out /dev/full --save kept.fit").expect(1);
    assert!(run.stderr.contains("cannot write /dev/full: No space left"), "{}", run.stderr);
    assert_eq!(folder.run("summary kept.fit").stdout, run.stdout);
}

#[cfg(unix)]
#[test]
fn an_output_behind_a_link_stays_linked_and_private() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::new();
    folder.write("real.csv", "earlier");
    fs::set_permissions(folder.path("real.csv"), fs::Permissions::from_mode(0o600)).unwrap();
    symlink("real.csv", folder.path("link.csv")).unwrap();
    folder.fit("--draws 10 --out link.csv").expect(3);
    assert!(folder.read("real.csv").starts_with(".chain"));
    assert_eq!(folder.path("real.csv").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}
