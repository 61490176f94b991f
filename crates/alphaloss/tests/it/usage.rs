//! The options around a model: thresholds, kept columns, groups, threads and help.

use std::fs::File;

use crate::sandbox::{PLAIN, Printed, Sandbox, number};

#[test]
fn a_threshold_moves_the_decision_alone() {
    let case = Sandbox::case("planted-label-flips");
    case.train_plain("train.csv", &[]);
    let (usual, eager) = (
        case.run("predict model.json score.csv").table(),
        case.run("predict model.json score.csv --threshold 0.1").table(),
    );
    assert_eq!(usual.numbers("p_1"), eager.numbers("p_1"));
    for (table, threshold) in [(&usual, 0.5), (&eager, 0.1)] {
        let expected: Vec<f64> =
            table.numbers("p_1").iter().map(|&p| f64::from(p >= threshold)).collect();
        assert_eq!(table.numbers("prediction"), expected);
    }
    let measures = case.run("evaluate model.json score.csv --threshold 0 --json").json();
    assert_eq!(
        (&measures["per_class"][1]["recall"], &measures["balanced_accuracy"]),
        (&1.0.into(), &0.5.into())
    );

    let three = Sandbox::with("datasets");
    three.run("train penguins.csv --label species -o model.json");
    three.refuses("predict model.json penguins.csv --threshold 0.3", &["two classes", "has 3"]);
}

#[test]
fn kept_columns_are_copied_as_written() {
    let case = Sandbox::case("id-column");
    case.train_plain("train.csv", &[]);
    case.run("predict model.json score.csv --keep ticket,2 --keep x1 -o out.csv");
    let (input, output) = (case.table("score.csv"), case.table("out.csv"));
    for column in ["ticket", "customer_id", "x1"] {
        assert_eq!(output.texts(column), input.texts(column));
    }
}

#[test]
fn groups_stop_near_copies_from_flattering_the_model() {
    let sandbox = Sandbox::empty();
    // Each patient has five visits and a label that only knowing the patient can predict.
    let rows = (0..300)
        .map(|row| row / 5)
        .map(|patient: u32| format!("p{patient},w{patient},{}\n", patient.count_ones() % 2));
    sandbox.write("visits.csv", format!("patient,ward,label\n{}", String::from_iter(rows)));
    let accuracy = |flags: &str| {
        number(
            &sandbox.run(&format!("train visits.csv -o model.json --json {flags}")).json()["cross_validation"]
                ["accuracy"],
        )
    };
    assert!(accuracy("--ignore patient") > 0.9);
    assert!(accuracy("--group patient") < 0.65);
}

#[test]
fn threads_reports_and_standard_input_leave_the_model_as_it_is() {
    let sandbox = Sandbox::with("datasets");
    for settings in ["", PLAIN] {
        let train = |flags: &str| {
            sandbox.command(&format!("train --label species -o model.json {settings} {flags}"))
        };
        let mut piped = train("-");
        piped.stdin(File::open(sandbox.path("penguins.csv")).unwrap());
        let commands = [
            train("penguins.csv --threads 1"),
            train("penguins.csv --threads 3"),
            train("penguins.csv --report page.html"),
            piped,
        ];
        let models = commands.map(|mut command| {
            Printed::of(&mut command, &[0]);
            alphaloss::Model::load(sandbox.path("model.json")).unwrap()
        });
        assert!(models.iter().all(|model| (model.predictor(), model.link().ok())
            == (models[0].predictor(), models[0].link().ok())));
    }
}

#[test]
fn the_summary_tells_what_was_read_chosen_and_achieved() {
    let sandbox = Sandbox::with("datasets");
    let printed = sandbox.run("train penguins.csv --label species -o model.json");
    for phrase in [
        "344 rows",
        "Adelie (152)",
        "chosen by cross-validation",
        "majority-class baseline  44.19%",
        "bill_length_mm",
    ] {
        assert!(printed.out.contains(phrase), "no {phrase} in {}", printed.out);
    }
    sandbox
        .run("train penguins.csv --label flipper_length_mm --alpha 1 -C 1 -o length.json")
        .says(&["55 numbers were taken as classes", "--regress"]);
    let depth = "train penguins.csv --label bill_depth_mm --alpha 1 -C 1 -o depth.json";
    sandbox.refuses(depth, &["80 different numbers", "--regress"]);
    assert!(!sandbox.run(&format!("{depth} --classify")).err.contains("quantity"));
    let inspection = sandbox.run("inspect model.json --json").json();
    assert_eq!(inspection["classes"][2], "Gentoo");
    assert_eq!(
        (&inspection["columns"][0]["name"], &inspection["columns"][0]["kind"]),
        (&"island".into(), &"category".into())
    );
    sandbox.refuses(
        "train penguins.csv --label speceis -o other.json",
        &["speceis", "nearest", "\"species\""],
    );
}

#[test]
fn help_has_examples_and_shells_have_completions() {
    let sandbox = Sandbox::empty();
    for command in ["train", "predict", "evaluate", "audit", "inspect", "export"] {
        sandbox
            .run(&format!("{command} --help"))
            .says(&["Example", &format!("  alphaloss {command} ")]);
    }
    for shell in ["bash", "zsh", "fish", "powershell"] {
        sandbox.run(&format!("completions {shell}")).says(&["denoise"]);
    }
}

#[test]
fn onnx_refuses_words_and_dates_by_name() {
    let sandbox = Sandbox::empty();
    let rows = (10..28).map(|day| {
        format!("2024-03-{},{} day,{}\n", 10 + day * 7 % 18, ["good", "bad"][day % 2], day % 2)
    });
    sandbox.write("diary.csv", format!("when,remark,label\n{}", String::from_iter(rows)));
    for (flags, phrase) in [
        ("--text remark --ignore when", "words in column \"remark\""),
        ("--use when", "dates in column \"when\""),
    ] {
        sandbox.run(&format!("train diary.csv -o model.json {flags}"));
        sandbox.refuses("export model.json --onnx model.onnx", &["ONNX cannot express", phrase]);
    }
}

#[test]
fn many_classes_are_scored_in_parts_that_stay_in_order() {
    let sandbox = Sandbox::empty();
    let rows = |count: usize| {
        String::from_iter((0..count).map(|row| format!("{0} {0}:1\n", 1 + row % 700)))
    };
    sandbox.write("train.svm", rows(2100));
    sandbox.write("score.svm", rows(1600));
    sandbox.run("train train.svm -o model.json --alpha 1 -C 1");
    let predictions = sandbox.run("predict model.json score.svm --keep label").table();
    assert_eq!(predictions.rows.len(), 1600);
    assert_eq!(predictions.texts("prediction"), predictions.texts("label"));
}

#[test]
fn an_array_and_its_labels_train_and_predict() {
    let sandbox = Sandbox::with("crates/datasets/tests/files");
    sandbox
        .run("train f32.npy --labels labels.npy --alpha 1 -C 1 -o model.json")
        .says(&["(npy)", "4 rows, 3 features"]);
    assert_eq!(sandbox.run("predict model.json f32.npy").table().header[2..], ["p_bête", "p_chat"]);
}

#[test]
#[cfg(feature = "parquet")]
fn parquet_trains_and_predicts() {
    let sandbox = Sandbox::with("crates/datasets/tests/files");
    sandbox
        .run("train pages.parquet --regress -C 1 -o model.json")
        .says(&["(Parquet)", "3,000 rows"]);
    assert_eq!(sandbox.run("predict model.json pages.parquet").table().rows.len(), 3000);
}

#[test]
fn a_spreadsheet_gets_the_dialect_of_its_own_export() {
    let case = Sandbox::case("spreadsheet-export");
    case.run("train train.csv -o model.json");
    let standard = case.run("predict model.json score.csv").out;
    assert_eq!(
        case.run("predict model.json score.csv --spreadsheet").out,
        format!("\u{feff}{}", standard.replace(',', ";").replace('.', ","))
    );
    case.run("audit train.csv --keep * --spreadsheet -o doubts.csv");
    case.run("train train.csv --corrections doubts.csv -o model.json");
}

#[test]
fn notes_of_one_kind_do_not_flood_the_terminal() {
    let sandbox = Sandbox::empty();
    let rows = ["1.5,", "2.5,", "?,", "0.5,"].into_iter().zip(["a", "b", "a", "b"]);
    sandbox.write(
        "wide.csv",
        String::from_iter(rows.map(|(cell, label)| format!("{}{label}\n", cell.repeat(500)))),
    );
    let printed = sandbox.run("train wide.csv --alpha 1 -C 1 -o model.json");
    assert!(printed.says(&["and 488 more"]).err.lines().count() < 20);
}

#[test]
fn kept_cells_that_need_quotes_read_back_the_same() {
    let case = Sandbox::case("unseen-category");
    case.train_plain("train.csv", &[]);
    let cells = ["a,b", "say \"hi\"", "\"", "two\nlines", "a\rb", "", "é;"];
    let rows = cells.map(|cell| format!("1.5,red,\"{}\"\n", cell.replace('"', "\"\"")));
    case.write("new.csv", format!("size,colour,remark\n{}", rows.concat()));
    assert_eq!(case.run("predict model.json new.csv --keep remark").table().texts("remark"), cells);
}
