//! Users' files and text come to no harm, and do none.

use crate::sandbox::{PLAIN, Sandbox};

fn trained() -> Sandbox {
    let case = Sandbox::case("unseen-category");
    case.run(&format!("train train.csv -o model.json {PLAIN}"));
    case
}

#[test]
fn an_input_is_never_overwritten() {
    let case = trained();
    std::fs::hard_link(case.path("train.csv"), case.path("link.csv")).unwrap();
    let before = ["train.csv", "model.json"].map(|name| case.read(name));
    for arguments in [
        "train train.csv -o train.csv",
        "train train.csv -o ./link.csv",
        "train train.csv -o new.json --report train.csv",
        "train score.csv --labels train.csv -o train.csv",
        "audit train.csv -o train.csv",
        "predict model.json train.csv -o train.csv",
        "predict model.json train.csv -o model.json",
        "evaluate model.json train.csv --report model.json",
        "export model.json --onnx model.json",
    ] {
        case.refuses(arguments, &["is an input"]);
    }
    case.refuses("train train.csv -o same --report ./same", &["two outputs"]);
    assert_eq!(["train.csv", "model.json"].map(|name| case.read(name)), before);
}

#[test]
fn a_failure_leaves_the_old_output_in_place() {
    let case = trained();
    case.write(
        "late-fault.csv",
        format!("size,colour\n{}big,red\n", "1.5,red\n".repeat(1_500_000)),
    );
    case.write("out.csv", "old");
    case.refuses("predict model.json late-fault.csv -o out.csv", &["line 1500002", "size"]);
    assert_eq!(case.read("out.csv"), "old");
    case.refuses("train train.csv -o absent/model.json", &["cannot write absent/model.json"]);
    case.refuses("train train.csv -o .", &["cannot write ."]);
}

#[test]
fn formulas_are_defused_but_signed_numbers_keep_their_spelling() {
    let case = trained();
    let cells =
        ["=1+1", "@SUM(A1)", "+cmd|x", "-2+3", "-inf", "-1", "+1", "-1e-5", "-12.5%", "-", "a=b"];
    case.write(
        "new.csv",
        format!(
            "=name,size,colour\n{}",
            String::from_iter(cells.map(|cell| format!("{cell},1,red\n")))
        ),
    );
    let kept = case.run("predict model.json new.csv --keep 1").table().texts("'=name");
    assert_eq!(
        kept,
        [
            "'=1+1",
            "'@SUM(A1)",
            "'+cmd|x",
            "'-2+3",
            "'-inf",
            "-1",
            "+1",
            "-1e-5",
            "-12.5%",
            "-",
            "a=b"
        ]
    );
}

#[test]
fn markup_and_escapes_stay_text() {
    let sandbox = Sandbox::empty();
    let (markup, escape) = ("<script>alert(1)</script>", "=\u{1b}[2J\u{202e}x");
    let rows = (0..60).map(|row| {
        format!(
            "{},{},{}\n",
            row % 7,
            [markup, escape][row % 2],
            [escape, markup][usize::from(row % 2 == 0 || row % 9 == 0)]
        )
    });
    sandbox.write("odd.csv", format!("{escape},{markup},<i>label\n{}", String::from_iter(rows)));
    let commands = [
        "train odd.csv --label 3 -o model.json --report page.html",
        "evaluate model.json odd.csv --report page.html",
        "audit odd.csv --label 3 -o doubts.csv --report page.html",
        "inspect model.json",
    ];
    for arguments in commands {
        let printed = sandbox.run(&format!(
            "{arguments} {}",
            if arguments.contains("odd") { "--header yes" } else { "" }
        ));
        assert!(!printed.says(&["\\u{1b}[2J"]).all().contains(['\u{1b}', '\u{202e}']));
        let page = sandbox.read("page.html");
        assert!(
            page.contains("&lt;script&gt;") && !page.contains("<script") && !page.contains("<i>")
        );
    }
    assert!(sandbox.table("doubts.csv").texts("label").contains(&format!("'{escape}")));
    sandbox.refuses("predict \u{1b}[2J odd.csv", &["\\u{1b}[2J"]);
}

#[cfg(unix)]
mod unix {
    use std::fs;
    use std::io::Write;
    use std::os::unix::fs::PermissionsExt;
    use std::os::unix::process::ExitStatusExt;
    use std::process::Stdio;
    use std::time::Duration;

    use super::trained;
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
    fn a_signal_ends_quietly_and_leaves_no_file() {
        let case = trained();
        let before = case.files();
        for (arguments, signal) in
            [("predict model.json - -o out.csv", 2), ("train - -o new.json --report page.html", 15)]
        {
            let mut child = case
                .command(arguments)
                .stdin(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()
                .unwrap();
            let mut input = child.stdin.take().unwrap();
            input.write_all(b"size,colour\n1.5,red\n").unwrap();
            while case.files() == before {
                assert!(child.try_wait().unwrap().is_none());
                std::thread::sleep(Duration::from_millis(5));
            }
            Printed::of(&mut case.shell(&format!("kill -{signal} {}", child.id())), &[0]);
            let output = child.wait_with_output().unwrap();
            assert_eq!((output.status.signal(), output.stderr), (Some(signal), vec![]));
            assert_eq!(case.files(), before);
        }
    }

    #[test]
    fn running_out_of_space_is_an_error_that_leaves_no_file() {
        let case = trained();
        let before = case.files();
        let script = "trap '' XFSZ; ulimit -f 1; alphaloss predict model.json train.csv -o out.csv";
        Printed::of(&mut case.shell(script), &[1]).says(&["cannot write out.csv"]);
        assert_eq!(case.files(), before);
        #[cfg(target_os = "linux")]
        Printed::of(&mut case.shell("alphaloss predict model.json train.csv > /dev/full"), &[1])
            .says(&["No space left"]);
    }

    #[test]
    fn links_permissions_and_redirected_inputs_are_respected() {
        let case = trained();
        case.write("private.csv", "old");
        fs::set_permissions(case.path("private.csv"), fs::Permissions::from_mode(0o600)).unwrap();
        std::os::unix::fs::symlink("private.csv", case.path("link.csv")).unwrap();
        case.run("predict model.json train.csv -o link.csv");
        assert!(
            case.path("link.csv").is_symlink()
                && case.read("private.csv").starts_with("prediction")
        );
        assert_eq!(
            fs::metadata(case.path("private.csv")).unwrap().permissions().mode() & 0o777,
            0o600
        );
        Printed::of(
            &mut case.shell("alphaloss predict model.json - -o train.csv < train.csv"),
            &[1],
        )
        .says(&["is an input"]);
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn input_past_the_limits_is_refused_within_a_gigabyte() {
        let sandbox = Sandbox::empty();
        sandbox.write("index.svm", "1 1:1 4000000000:1\n0 2:1\n");
        sandbox.write("hashed.svm", "1 1:1 2000000000:1\n0 2:1\n".repeat(20));
        sandbox.write(
            "terabyte-idx3",
            [
                [0, 0, 8, 3],
                2_000_000_000u32.to_be_bytes(),
                28u32.to_be_bytes(),
                28u32.to_be_bytes(),
            ]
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
            ("train terabyte-idx3 --labels labels-idx1 -o model.json", "promises"),
            ("train names.csv --label 2 -o model.json", "too many to be classes"),
            ("train /dev/zero -o model.json", "/dev/zero"),
            ("inspect /dev/zero", "not an alphaloss model"),
        ] {
            Printed::of(&mut capped(arguments), &[1]).says(&[phrase]);
        }
        Printed::of(&mut capped("train hashed.svm -o model.json"), &[0])
            .says(&["feature 2000000000"]);
    }
}
