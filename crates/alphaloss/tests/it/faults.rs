//! The machine fails or the input is enormous: there is a clear error, and earlier files are intact.
#![cfg(unix)]

use std::io::Write;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use crate::safety::trained;
use crate::sandbox::{Printed, Sandbox};

#[test]
fn a_closed_pipe_ends_quietly() {
    let case = trained();
    case.write("long.csv", format!("size,colour\n{}", "1.5,red\n".repeat(50_000)));
    for arguments in ["predict model.json long.csv", "inspect model.json", "completions bash"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(Printed::of(case.command(arguments).stdout(writer), &[0]).err, "");
    }
}

#[test]
fn a_signal_leaves_the_old_outputs_and_nothing_else() {
    let case = trained();
    case.write("out", "old");
    let before = case.files();
    // Several batches, and far more than a pipe holds, so that `predict` is writing when the signal comes.
    let rows = format!("size,colour,label\n{}", format!("1.5{:100},red,1\n", "").repeat(200_000));
    for (arguments, signal) in [
        ("predict model.json - -o out", 9),
        ("predict model.json - -o out", 15),
        ("train - -o out --report page.html", 9),
    ] {
        let mut command = case.command(arguments);
        let mut child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut input = child.stdin.take().unwrap();
        input.write_all(rows.as_bytes()).unwrap();
        Printed::of(&mut case.shell(&format!("kill -{signal} {}", child.id())), &[0]);
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.signal(), output.stderr), (Some(signal), vec![]));
        assert_eq!((case.files(), case.read("out")), (before.clone(), "old".into()));
    }
}

/// Checks that a script fails with `phrase`, and leaves the file `out` as it was and no other.
#[track_caller]
fn fails_cleanly(case: &Sandbox, script: &str, phrase: &str) {
    case.write("out", "old");
    let before = case.files();
    Printed::of(&mut case.shell(script), &[1]).says(&[phrase]);
    assert_eq!((case.files(), case.read("out")), (before, "old".into()));
}

#[test]
fn without_room_for_every_output_none_is_replaced() {
    let case = trained();
    // Eight blocks hold the model, but not the predictions or a page.
    for (arguments, phrase) in [
        ("predict model.json train.csv -o out", "cannot write out"),
        ("train train.csv -o out --report page.html", "cannot write page.html"),
        ("audit train.csv -o doubts.csv --report out", "cannot write out"),
    ] {
        fails_cleanly(&case, &format!("ulimit -f 8; alphaloss {arguments}"), phrase);
    }
    #[cfg(target_os = "linux")]
    for arguments in
        ["predict model.json train.csv > /dev/full", "audit train.csv -o /dev/full --report out"]
    {
        fails_cleanly(&case, &format!("alphaloss {arguments}"), "No space left");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn running_out_of_memory_or_threads_is_an_error() {
    let case = trained();
    for (script, phrase) in [
        ("yes 1.1,2.2,3.3,4.4,0 | alphaloss train - --threads 2 -o out", "out of memory"),
        ("RUST_MIN_STACK=1000000000 alphaloss train train.csv --threads 2 -o out", "--threads 1"),
    ] {
        fails_cleanly(&case, &format!("ulimit -v 200000; {script}"), phrase);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn input_past_the_limits_is_refused_within_a_gigabyte() {
    let sandbox = Sandbox::empty();
    sandbox.write("index.svm", "1 1:1 4000000000:1\n0 2:1\n");
    sandbox.write("hashed.svm", "1 1:1 2000000000:1\n0 2:1\n".repeat(20));
    sandbox.write(
        "terabyte-idx3",
        [[0, 0, 8, 3], 2_000_000_000u32.to_be_bytes(), 28u32.to_be_bytes(), 28u32.to_be_bytes()]
            .concat(),
    );
    sandbox.write("labels-idx1", [0, 0, 8, 1, 0, 0, 0, 2, 0, 1]);
    sandbox.write(
        "names.csv",
        String::from_iter((0..50_000).map(|row| format!("{},n{row}\n", row % 7))),
    );
    let capped = |arguments: &str| {
        sandbox.shell(&format!("ulimit -v 1000000; alphaloss --threads 2 {arguments}"))
    };
    for (arguments, phrase) in [
        ("train index.svm -o model.json", "limit"),
        ("train terabyte-idx3 --labels labels-idx1 -o model.json", "by its header"),
        ("train names.csv --label 2 -o model.json", "too many to be classes"),
        ("train /dev/zero -o model.json", "/dev/zero"),
        ("inspect /dev/zero", "not an alphaloss model"),
    ] {
        Printed::of(&mut capped(arguments), &[1]).says(&[phrase]);
    }
    Printed::of(&mut capped("train hashed.svm -o model.json"), &[0]).says(&["feature 2000000000"]);
}
