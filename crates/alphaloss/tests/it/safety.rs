//! Users' files and text come to no harm, and do none.

use crate::sandbox::{PLAIN, Sandbox};

pub fn trained() -> Sandbox {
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
        format!("size,colour\n{}inf,red\n", "1.5,red\n".repeat(1_500_000)),
    );
    case.write("out.csv", "old");
    case.refuses("predict model.json late-fault.csv -o out.csv", &["line 1500002", "size"]);
    assert_eq!(case.read("out.csv"), "old");
    case.refuses("train train.csv -o absent/model.json", &["cannot write absent/model.json"]);
    case.refuses("train train.csv -o .", &["cannot write ."]);
    case.refuses("train absent.csv -o new/", &["cannot write new/"]);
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
    let json = sandbox.run("inspect model.json --json");
    assert!(!json.out.contains('\u{202e}') && json.json()["classes"][1] == escape);
    assert!(sandbox.table("doubts.csv").texts("label").contains(&format!("'{escape}")));
    sandbox.refuses("predict \u{1b}[2J odd.csv", &["\\u{1b}[2J"]);
}

#[test]
#[cfg(unix)]
fn links_permissions_and_redirected_inputs_are_respected() {
    use crate::sandbox::Printed;
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    let case = trained();
    case.write("private.csv", "old");
    fs::set_permissions(case.path("private.csv"), fs::Permissions::from_mode(0o600)).unwrap();
    std::os::unix::fs::symlink("private.csv", case.path("link.csv")).unwrap();
    case.run("predict model.json train.csv -o link.csv");
    assert!(
        case.path("link.csv").is_symlink() && case.read("private.csv").starts_with("prediction")
    );
    assert_eq!(fs::metadata(case.path("private.csv")).unwrap().permissions().mode() & 0o777, 0o600);
    Printed::of(&mut case.shell("alphaloss predict model.json - -o train.csv < train.csv"), &[1])
        .says(&["is an input"]);

    case.write("log", "earlier\n");
    let script = "ln -s later.csv dangling.csv
            alphaloss predict model.json train.csv -o dangling.csv
            alphaloss predict model.json train.csv -o /dev/stdout >> log";
    Printed::of(&mut case.shell(script), &[0]);
    assert_eq!(case.read("log"), format!("earlier\n{}", case.read("later.csv")));
}
