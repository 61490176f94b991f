//! Finding wrong labels, and training through them.

use crate::sandbox::{Sandbox, number};

#[test]
fn the_audit_finds_planted_flips() {
    let case = Sandbox::case("planted-label-flips");
    let printed = case.run("audit train.csv --label label");
    printed.says(&["look wrong", "may prove right", "follow a pattern", "95% interval"]);
    let audit = printed.table();
    assert_eq!(audit.header, ["row", "label", "suggested", "p_wrong", "flagged", "checked"]);
    assert!(audit.numbers("p_wrong").is_sorted_by(|a, b| a >= b));

    let (truth, given) = (case.table("truth.csv"), case.table("train.csv").texts("label"));
    let mut rows: Vec<usize> = audit.numbers("row").iter().map(|&row| row as usize - 1).collect();
    assert!(rows[..60].iter().filter(|&&row| &truth.rows[row][2] == "1").count() >= 40);
    for (line, &row) in audit.rows.iter().zip(&rows) {
        assert_eq!(line[1], given[row]);
        assert_eq!(line[1] != line[2], &line[4] == "true");
    }
    rows.sort_unstable();
    assert_eq!(rows, Vec::from_iter(0..600));

    let summary = case.run("audit train.csv -o doubts.csv --json --threads 1").json();
    assert_eq!(summary["flagged_rows"].as_array().unwrap().len(), summary["audit"]["flagged"]);
    assert_eq!(case.read("doubts.csv"), printed.out);
}

#[test]
fn rows_without_a_label_keep_their_numbers_and_come_last() {
    let case = Sandbox::case("missing-values");
    let audit = case.run("audit train.csv --keep plan,label").table();
    assert_eq!(audit.header[6..], ["plan", "input_label"]);
    assert_eq!(audit.texts("row")[197..], ["17", "78", "151"]);
    let plans = case.table("train.csv").texts("plan");
    for line in &audit.rows {
        assert_eq!(line[6], plans[line[0].parse::<usize>().unwrap() - 1]);
    }
}

#[test]
fn the_summary_suggests_denoising_and_denoising_helps() {
    let case = Sandbox::case("planted-label-flips");
    case.run("train train.csv -o given.json").says(&[
        "Did it help?",
        "plain logistic regression",
        "--denoise",
    ]);
    case.run("train train.csv -o true.json --denoise").says(&["the true labels"]);
    let log_loss = |model: &str| {
        number(&case.run(&format!("evaluate {model} score.csv --json")).json()["log_loss"])
    };
    // On these clean labels logistic regression gets 0.272, and 0.138 if it is trained on clean labels too.
    assert!(log_loss("true.json") < 0.17 && log_loss("true.json") < log_loss("given.json"));
}

#[test]
fn the_report_shows_doubtful_rows_as_they_were_written() {
    let case = Sandbox::case("id-column");
    case.run("audit train.csv -o doubts.csv --keep ticket --report doubts.html");
    assert!(case.read("doubts.html").contains(&case.table("doubts.csv").texts("ticket")[0]));

    let images = Sandbox::case("idx-bad-download");
    images.run("audit images-idx3-ubyte --labels labels-idx1-ubyte --report doubts.html");
    assert_eq!(images.read("doubts.html").matches("data:image/png").count(), 20);

    let sparse = Sandbox::case("svm-zero-based");
    sparse.run("audit train.svm --report doubts.html");
    assert!(sparse.read("doubts.html").contains("feature 0: "));
}

#[test]
fn corrections_give_the_model_of_the_corrected_file() {
    let case = Sandbox::case("planted-label-flips");
    case.run("audit train.csv -o doubts.csv").says(&["--corrections doubts.csv"]);
    let (doubts, mut data) = (case.table("doubts.csv"), case.table("train.csv"));
    let label = data.header.iter().position(|name| name == "label").unwrap();
    for line in &doubts.rows {
        let row = &mut data.rows[line[0].parse::<usize>().unwrap() - 1];
        *row = row
            .iter()
            .enumerate()
            .map(|(at, cell)| if at == label { &line[2] } else { cell })
            .collect();
    }
    let lines = data.rows.iter().map(|row| Vec::from_iter(row).join(",") + "\n");
    case.write("corrected.csv", format!("{}\n{}", data.header.join(","), String::from_iter(lines)));
    case.run("train corrected.csv -o expected.json");

    // As a spreadsheet saves it after the unflagged rows are deleted.
    let flagged: Vec<_> = doubts.rows.iter().filter(|line| &line[4] == "true").collect();
    let lines =
        flagged.iter().map(|line| format!("{};{};{};0,9;WAHR;\r\n", &line[0], &line[1], &line[2]));
    case.write(
        "saved.csv",
        format!("\u{feff}{}\r\n{}", doubts.header.join(";"), String::from_iter(lines)),
    );
    for file in ["doubts.csv", "saved.csv"] {
        case.run(&format!("train train.csv --corrections {file} -o model.json"))
            .says(&[&format!("{} labels, from {file}", flagged.len())]);
        assert_eq!(case.read("model.json"), case.read("expected.json"));
    }
    case.refuses(
        "train corrected.csv --corrections doubts.csv -o no.json",
        &["doubts.csv, line 2", "other data"],
    );
    case.refuses("train train.csv --corrections doubts.csv -o doubts.csv", &["is an input"]);
    case.refuses("train doubts.csv --label suggested -o no.json", &["the output of an audit"]);
}

#[test]
fn corrections_that_do_not_fit_the_data_are_refused() {
    let sandbox = Sandbox::empty();
    sandbox.write("data.csv", "x,label\n1.5,=a\n2.5,\n0.5,b\n3.5,b\n1.1,=a\n");
    let train = "train data.csv --corrections doubts.csv -o model.json";
    for (lines, phrase) in [
        ("2,,b", "no labelled row 2;"),
        ("9,b,b", "no labelled row 9;"),
        ("3,b,c", "\"c\" is not one of the classes"),
        ("3,b,b\n3,b,'=a", "line 3: row 3 is listed twice"),
    ] {
        sandbox.write("doubts.csv", format!("row,label,suggested\n{lines}\n"));
        sandbox.refuses(train, &["doubts.csv", phrase]);
    }
    sandbox.write("doubts.csv", "row,label,suggested\n3.0,B,'=a\n2,,\n");
    sandbox.run(train).says(&["=a (3), b (1)"]);
}

#[test]
fn a_second_audit_loses_no_edit() {
    let case = Sandbox::with("datasets");
    let audit = "audit penguins.csv --label sex -o doubts.csv";
    case.run(audit);
    let (untouched, files) = (case.read("doubts.csv"), case.files());
    case.run(&format!("{audit} --seed 1"));
    assert_eq!(case.files(), files);

    let edited = untouched.replacen(",male,male,", ",male,female,", 1);
    case.write("doubts.csv", &edited);
    case.refuses(audit, &["1 row that someone has edited", "--corrections doubts.csv"]);
    assert_eq!(case.read("doubts.csv"), edited);

    let shorter = untouched.replacen(&format!("{}\n", untouched.lines().nth(1).unwrap()), "", 1);
    let unflagged = untouched.replacen(",false,", ",true,", 1);
    let remarks = untouched.replace('\n', ",ask again\n").into_bytes();
    for (content, copy) in [
        (&remarks[..], "doubts.previous.csv"),
        (b"\xe9t\xe9", "doubts.previous-2.csv"),
        (shorter.as_bytes(), "doubts.previous-3.csv"),
        (unflagged.as_bytes(), "doubts.previous-4.csv"),
    ] {
        case.write("doubts.csv", content);
        case.run(audit).says(&[copy]);
        assert_eq!(std::fs::read(case.path(copy)).unwrap(), content);
        assert_eq!(case.read("doubts.csv"), untouched);
    }
}
