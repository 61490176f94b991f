//! Mistakes that follow a pattern, which only checked rows reveal, and audits by other people's models.

use crate::sandbox::{Sandbox, Table, agreement, number};

/// The class is the sign of `x`, but the labels put the boundary at 0.4. Returns the true classes.
fn shifted_boundary(sandbox: &Sandbox) -> Vec<String> {
    let mut random = fastrand::Rng::with_seed(3);
    let (mut lines, mut truths) = (String::from("x,y,label\n"), Vec::new());
    let class = |is_high: bool| if is_high { "high" } else { "low" };
    for _ in 0..1000 {
        let [x, y] = [(); 2].map(|()| 2.0 * random.f64() - 1.0);
        lines += &format!("{x:.4},{y:.4},{}\n", class(x > 0.4));
        truths.push(class(x > 0.0).to_owned());
    }
    sandbox.write("data.csv", lines);
    truths
}

/// Fills the column `checked`, as someone who knows the true classes would.
fn check_every_line(sandbox: &Sandbox, file: &str, truths: &[String]) {
    let Table { header, rows } = sandbox.table(file);
    let lines = rows.iter().map(|line| {
        let truth = &truths[line[0].parse::<usize>().unwrap() - 1];
        format!("{},{truth}\n", Vec::from_iter(line.iter().take(5)).join(","))
    });
    sandbox.write(file, format!("{}\n{}", header.join(","), String::from_iter(lines)));
}

#[test]
fn rounds_of_checks_count_the_mistakes_and_train_for_the_true_labels() {
    let sandbox = Sandbox::empty();
    let truths = shifted_boundary(&sandbox);
    let wrong = 1000.0 * (1.0 - agreement(&sandbox.table("data.csv").texts("label"), &truths));
    let blind = sandbox.run("audit data.csv --next 20 -o checks.csv");
    blind.says(&["follow a pattern", "alphaloss review data.csv --corrections checks.csv"]);
    for (round, next) in [(1, 60), (2, 60), (3, 60)] {
        check_every_line(&sandbox, "checks.csv", &truths);
        sandbox.refuses("audit data.csv -o checks.csv", &["would be overwritten"]);
        let audit = format!("audit data.csv --corrections checks.csv --next {next} -o checks.csv");
        sandbox.run(&audit).says(&[if round == 1 { "not counted yet" } else { "Checked" }]);
        let checked = sandbox.table("checks.csv").texts("checked");
        assert_eq!(checked.len(), 20 + 60 * round);
        assert_eq!(checked.iter().position(|cell| !cell.is_empty()), Some(next));
    }
    check_every_line(&sandbox, "checks.csv", &truths);

    let audit = "audit data.csv --corrections checks.csv -o doubts.csv";
    let summary = sandbox.run(&format!("{audit} --json")).json();
    let count = &summary["checks"]["wrong"];
    assert!((number(&count["low"])..=number(&count["high"])).contains(&wrong), "{count}");
    sandbox
        .run(&format!("{audit} --report doubts.html"))
        .says(&["labelled \"low\", really \"high\""]);
    assert!(sandbox.read("doubts.html").contains("95% interval"));
    let doubts = sandbox.table("doubts.csv");
    let true_of = |row: &f64| truths[*row as usize - 1].clone();
    let in_order: Vec<String> = doubts.numbers("row").iter().map(true_of).collect();
    assert!(agreement(&doubts.texts("suggested"), &in_order) > 0.96);
    for line in doubts.rows.iter().filter(|line| !line[5].is_empty()) {
        assert_eq!(
            (&line[2], &line[3]),
            (&line[5], if line[1] == line[5] { "0.0" } else { "1.0" })
        );
    }

    let checks = sandbox.table("checks.csv");
    let bare =
        checks.rows.iter().map(|line| format!("{};{}\r\n", &line[0], line[5].to_uppercase()));
    sandbox.write("bare.csv", format!("\u{feff}Row;Checked\r\n{}", String::from_iter(bare)));
    let models = ["checks.csv", "doubts.csv", "bare.csv"].map(|file| {
        sandbox
            .run(&format!("train data.csv --corrections {file} -o model.json"))
            .says(&["on the true labels"]);
        sandbox.read("model.json")
    });
    assert!(models.iter().all(|model| *model == models[0]));
    let predicted = sandbox.run("predict model.json data.csv").table().texts("prediction");
    assert!(agreement(&predicted, &truths) > 0.96);
}

#[test]
fn rows_picked_by_hand_give_no_count() {
    let sandbox = Sandbox::empty();
    let (truths, labels) = (shifted_boundary(&sandbox), sandbox.table("data.csv").texts("label"));
    let wrong = (0..1000).filter(|&row| truths[row] != labels[row]).take(80);
    let lines = wrong.map(|row| format!("{},{}\n", row + 1, truths[row]));
    sandbox.write("checks.csv", format!("row,checked\n{}", String::from_iter(lines)));
    let checks = &sandbox.run("audit data.csv --corrections checks.csv --json").json()["checks"];
    assert!(checks["found_wrong"] == 80 && checks["wrong"].is_null());
    assert!(number(&checks["random_needed"]) > 0.0);
}

#[test]
fn another_model_can_judge_the_labels() {
    let case = Sandbox::case("planted-label-flips");
    case.run("train score.csv -o clean.json");
    case.run("predict clean.json train.csv -o p.csv");
    let audit = |data: &str, file: &str| format!("audit {data} --probabilities {file}");
    let doubts = case.run(&audit("train.csv", "p.csv"));
    let truth = case.table("truth.csv");
    let is_flipped = |row: &&f64| &truth.rows[**row as usize - 1][2] == "1";
    assert!(doubts.table().numbers("row")[..60].iter().filter(is_flipped).count() >= 40);

    let (p, labels) = (case.table("p.csv"), case.table("train.csv").texts("label"));
    case.write("labels.csv", format!("label\n{}\n", labels.join("\n")));
    let lines =
        p.rows.iter().enumerate().rev().map(|(at, p)| format!("{},{},{}\n", &p[3], at + 1, &p[2]));
    case.write("reversed.csv", format!("p_1,row,p_0\n{}", String::from_iter(lines)));
    assert_eq!(case.run(&audit("labels.csv", "reversed.csv")).out, doubts.out);

    let every = |line: &dyn Fn(&String) -> &'static str| String::from_iter(labels.iter().map(line));
    for (content, phrases) in [
        (format!("p_1\n{}", every(&|_| "0.5\n")), ["p_<class>", "p_0"]),
        (format!("p_0,p_1\n{}", every(&|_| "0.5,0.7\n")), ["line 2", "sum"]),
        (format!("p_0,p_1\n{}", every(&|_| "0.5,\n")), ["line 2", "0 to 1"]),
        ("p_0,p_1\n0.5,0.5\n".into(), ["1 rows", "600"]),
        (
            format!(
                "p_0,p_1\n{}",
                every(&|label| if label == "1" { "0.1,0.9\n" } else { "0.9,0.1\n" })
            ),
            ["600", "fold"],
        ),
    ] {
        case.write("bad.csv", content);
        case.refuses(&audit("train.csv", "bad.csv"), &["bad.csv", phrases[0], phrases[1]]);
    }
}
