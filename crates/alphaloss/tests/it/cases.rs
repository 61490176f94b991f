//! Faults that users of linear classifiers run into. The values were solved independently, by Newton's method.

use serde_json::Value;

use crate::sandbox::{PLAIN, Sandbox, agreement, assert_close, number};

#[track_caller]
fn assert_objective(summary: &Value, expected: f64) {
    assert_close(&[number(&summary["solver"]["objective"])], &[expected], 1e-8);
}

/// The intercept of `model.json`, then its weights.
fn weights(case: &Sandbox) -> Vec<f64> {
    case.run("inspect model.json --weights").table().numbers("weight")
}

#[test]
fn columns_are_matched_by_name() {
    let case = Sandbox::case("column-order");
    assert_objective(&case.train_plain("train.csv --label label", &[]), 0.3389221874);
    assert_close(&weights(&case), &[0.2727771, 1.636229, -0.7936708, 0.4014745, -1.47791], 1e-6);
    case.predicts("score.csv", "expected.csv");
    case.refuses("predict model.json score-renamed.csv", &["\"width\" is missing", "widht"]);
    case.refuses("predict model.json score-repeated-name.csv", &["mass", "twice"]);
}

#[test]
fn constant_columns_are_named_once_and_have_no_effect() {
    let case = Sandbox::case("constant-columns");
    let said = case.run("train train.csv --label label -o default.json").all();
    for column in ["zeros", "ones", "tenth", "million", "site"] {
        assert_eq!(said.matches(column).count(), 1, "{column} in {said}");
    }
    assert_objective(&case.train_plain("train.csv", &["constant"]), 0.4623685384);
    case.predicts("score.csv", "expected.csv");
}

#[test]
fn extreme_scores_keep_their_digits() {
    let case = Sandbox::case("extreme-scores");
    assert_objective(&case.train_plain("train.csv", &[]), 0.3601861644);
    let predictions = case.predicts("score.csv", "expected.csv").table();
    assert_close(
        &predictions.numbers("score"),
        &case.table("expected-scores.csv").numbers("score"),
        1e-6,
    );
    assert_close(
        &[predictions.numbers("p_1")[5] / case.table("expected.csv").numbers("p")[5]],
        &[1.0],
        1e-3,
    );

    let measures = case.run("evaluate model.json score.csv --json").json();
    assert_close(
        &[number(&measures["log_loss"]), number(&measures["auc"])],
        &[176.629443, 0.75],
        1e-6,
    );
    case.refuses("predict model.json score-overflow.csv", &["score-overflow.csv", "line 2"]);
    case.refuses("predict model.json score-infinite.csv", &["line 3", "x1"]);
}

#[test]
fn identifiers_are_left_out_unless_asked_for() {
    let case = Sandbox::case("id-column");
    assert_objective(
        &case.train_plain("train.csv", &["column 1", "customer_id", "ticket", "--use"]),
        0.5348116005,
    );
    let truth = case.table("truth.csv").texts("true_label");
    assert_eq!(
        agreement(&case.predicts("score.csv", "expected.csv").table().texts("prediction"), &truth),
        0.65
    );

    case.train_plain("train.csv --use 1,customer_id", &["ticket"]);
    assert_eq!(case.run("evaluate model.json train.csv --json").json()["accuracy"], 1.0);
    assert_eq!(
        agreement(&case.run("predict model.json score.csv").table().texts("prediction"), &truth),
        0.475
    );
}

#[test]
fn idx_files_are_judged_by_their_content() {
    let case = Sandbox::case("idx-bad-download");
    case.train_plain(
        "images-idx3-ubyte --labels labels-idx1-ubyte",
        &["60 rows", "0 (20), 1 (20), 2 (20)"],
    );
    let (model, predictions) =
        (case.read("model.json"), case.run("predict model.json images-idx3-ubyte").table());
    assert_eq!(predictions.texts("prediction")[..5], ["1", "1", "0", "2", "1"]);
    for images in
        ["images-idx3-ubyte.gz", "already-unpacked-idx3-ubyte.gz", "still-packed.idx3-ubyte"]
    {
        case.run(&format!("train {images} --labels labels-idx1-ubyte.gz -o again.json {PLAIN}"));
        assert_eq!(case.read("again.json"), model);
    }
    let refusals: [(&str, &[&str]); 4] = [
        ("web-page-idx3-ubyte.gz", &["HTML"]),
        ("empty-idx3-ubyte", &["is empty"]),
        ("cut-short-idx3-ubyte", &["3856", "2000"]),
        ("cut-short-idx3-ubyte.gz", &["gzip", "incomplete"]),
    ];
    for (images, phrases) in refusals {
        case.refuses(
            &format!("train {images} --labels labels-idx1-ubyte -o no.json"),
            &[&[images], phrases].concat(),
        );
    }
    case.refuses(
        "train images-idx3-ubyte --labels fewer-labels-idx1-ubyte -o no.json",
        &["fewer-labels", "60", "50"],
    );
    case.refuses(
        "train labels-idx1-ubyte --labels images-idx3-ubyte -o no.json",
        &["labels-idx1-ubyte", "swapped"],
    );
}

#[test]
fn labels_keep_the_spelling_of_their_file() {
    let case = Sandbox::case("label-spellings");
    let files = [
        ("", "1"),
        ("-signs", "+1"),
        ("-1-2", "2"),
        ("-booleans", "TRUE"),
        ("-words", "yes"),
        ("-near-duplicates", "yes"),
    ];
    for (variant, positive) in files {
        assert_objective(&case.train_plain(&format!("train{variant}.csv"), &[]), 0.4743467532);
        let predictions = case.predicts("score.csv", "expected.csv").table();
        assert_eq!(predictions.header[3..], [format!("p_{positive}")]);
        assert_eq!(predictions.texts("prediction")[0], positive);
    }
    for file in ["train-mixed-numbers.csv", "train-padded.csv"] {
        assert_objective(&case.train_plain(file, &[]), 0.4743467532);
        case.predicts("score.csv", "expected.csv");
    }
    case.train_plain("train-near-duplicates.csv", &["\"Yes\" (3 rows)", "\"yes.\" (2 rows)"]);
}

#[test]
fn gaps_are_filled_flagged_and_reported() {
    let case = Sandbox::case("missing-values");
    let notes = [
        "3 rows with no label",
        "197 rows",
        "\"age\" (22 rows)",
        "\"hours\" (17 rows)",
        "\"plan\" (11 rows)",
    ];
    assert_objective(&case.train_plain("train.csv", &notes), 0.5005016583);
    case.predicts("score.csv", "expected-with-indicators.csv");
}

#[test]
fn ndcg_shares_ties_and_leaves_out_empty_queries() {
    let case = Sandbox::case("ndcg-ties-and-empty-queries");
    // Any rising function of the score column keeps its order and its ties.
    case.write("rising.csv", "qid,label,score\n1,0,1\n1,2,3\n1,1,2\n1,0,1.5\n");
    case.run(&format!("train rising.csv --rank --query qid -o model.json {PLAIN}"));
    for file in ["scored.csv", "scored-reversed.csv"] {
        let measures = case.run(&format!("evaluate model.json {file} --cutoff 3 --json")).json();
        assert_close(&[number(&measures["ndcg@3"])], &[0.69925485], 1e-8);
    }
    case.run("evaluate model.json scored.csv --cutoff 3").says(&[
        "2^grade - 1",
        "cut-off 3",
        "tied scores share",
        "left out (1 of 7 queries)",
    ]);
}

#[test]
fn a_class_of_one_row_is_kept_but_not_judged() {
    let case = Sandbox::case("one-row-class");
    assert_objective(&case.train_plain("train.csv", &["\"yew\" has only 1 row"]), 0.3652938505);
    let (predictions, expected) =
        (case.run("predict model.json score.csv").table(), case.table("expected-classes.csv"));
    assert_eq!(predictions.header, ["prediction", "p_ash", "p_birch", "p_cedar", "p_yew"]);
    for class in &expected.header {
        assert_close(&predictions.numbers(&format!("p_{class}")), &expected.numbers(class), 1e-6);
    }

    let measures = &case.run("train train.csv -o default.json --json").json()["cross_validation"];
    for key in ["accuracy", "balanced_accuracy", "log_loss", "auc"] {
        assert!(number(&measures[key]).is_finite());
    }
    let audit = case.run("audit train.csv").says(&["yew: too few rows to judge"]).table();
    let yew = audit.rows.iter().find(|row| &row[0] == "39").unwrap();
    assert_eq!((&yew[1], &yew[4]), ("yew", "false"));
}

#[test]
fn one_class_cannot_be_trained_on_but_can_be_evaluated() {
    let case = Sandbox::case("only-one-class");
    case.refuses("train train.csv -o model.json", &["\"label\"", "\"ok\"", "30 rows"]);
    case.refuses("train train-header-only.csv -o model.json", &["no rows"]);
    case.train_plain("train-two-classes.csv", &[]);
    let measures = case.run("evaluate model.json score.csv --json").json();
    assert_close(
        &[number(&measures["accuracy"]), number(&measures["log_loss"])],
        &[0.5, 0.81277267],
        1e-7,
    );
    assert_eq!(measures.get("auc"), Some(&Value::Null));
    case.run("evaluate model.json score.csv").says(&[
        "AUC is undefined",
        "only one class",
        "50.00%",
    ]);
}

#[test]
fn separation_is_named_and_never_called_convergence() {
    let case = Sandbox::case("perfect-separation");
    assert_objective(&case.train_plain("train.csv", &[]), 0.1563716162);
    case.predicts("score.csv", "expected.csv");
    assert_objective(&case.train_plain("train-quasi.csv", &[]), 0.5217356999);
    for (file, phrase) in
        [("train.csv", "the classes are separable"), ("train-quasi.csv", "separable by \"flag\"")]
    {
        for flags in ["--alpha 1 --no-scale", ""] {
            let printed = case.run(&format!("train {file} -o model.json -C inf {flags} --json"));
            assert!(!printed.says(&[phrase, "penalty"]).all().contains("converged"));
            assert!(weights(&case).iter().all(|weight| weight.is_finite()));
        }
    }
}

#[test]
fn alpha_3_resists_planted_flips() {
    let case = Sandbox::case("planted-label-flips");
    assert_objective(&case.train_plain("train.csv", &[]), 0.4315639290);
    case.predicts("score.csv", "expected.csv");
    let measures = case.run("evaluate model.json score.csv --json").json();
    assert_close(
        &[number(&measures["accuracy"]), number(&measures["log_loss"])],
        &[0.924, 0.2718],
        1e-4,
    );

    assert_objective(
        &case
            .run("train train.csv -o model.json --alpha 3 -C 1 --no-scale --tol 1e-14 --json")
            .json(),
        0.2497207970,
    );
    let predictions = case.run("predict model.json score.csv").table();
    let sigmoids = |alpha: f64| {
        predictions
            .numbers("score")
            .iter()
            .map(|score| alpha_loss::sigmoid(score / alpha))
            .collect::<Vec<_>>()
    };
    assert_close(&sigmoids(1.0), &case.table("expected-alpha3.csv").numbers("p"), 1e-6);
    assert_close(&predictions.numbers("p_1"), &sigmoids(3.0), 1e-12);
}

#[test]
fn the_positive_class_sorts_last_unless_named() {
    let case = Sandbox::case("positive-class-order");
    for (file, positive) in
        [("train.csv", "spam"), ("train-reordered.csv", "spam"), ("train-9-10.csv", "10")]
    {
        assert_objective(
            &case.train_plain(file, &[&format!("the positive class is {positive}")]),
            0.4769592887,
        );
        assert_eq!(
            case.predicts("score.csv", "expected.csv").table().header[3],
            format!("p_{positive}")
        );
    }
    case.train_plain("train.csv --positive ham", &["the positive class is ham"]);
    let predictions = case.run("predict model.json score.csv").table();
    let complements: Vec<f64> =
        case.table("expected.csv").numbers("p").iter().map(|p| 1.0 - p).collect();
    assert_close(&predictions.numbers("p_ham"), &complements, 1e-6);
    assert!(
        predictions
            .numbers("score")
            .iter()
            .zip(complements)
            .all(|(score, p)| (*score > 0.0) == (p > 0.5))
    );
}

#[test]
fn queries_may_be_interleaved() {
    let case = Sandbox::case("rank-interleaved-queries");
    for (data, score) in [
        ("train.svm", "score.svm"),
        ("train-grouped.svm", "score.svm"),
        ("train.csv --query qid", "score.csv"),
    ] {
        assert_objective(
            &case.train_plain(&format!("{data} --rank"), &["371 pairs", "20 queries"]),
            0.1114038835,
        );
        let scores = case.run(&format!("predict model.json {score}")).table();
        assert_eq!(scores.header, ["score"]);
        assert_close(
            &scores.numbers("score"),
            &case.table("expected-scores.csv").numbers("score"),
            1e-6,
        );
        let measures = case.run(&format!("evaluate model.json {score} --cutoff 5 --json")).json();
        assert_close(&[number(&measures["ndcg@5"])], &[0.951636], 1e-6);
    }
}

#[test]
fn a_spreadsheet_export_reads_as_the_plain_file() {
    let case = Sandbox::case("spreadsheet-export");
    for (file, notes) in [
        ("train.csv", &["120 rows", "';'", "decimal comma", "header on line 3"][..]),
        ("train-plain.csv", &[]),
    ] {
        assert_objective(&case.train_plain(file, notes), 0.4052315102);
        case.predicts("score.csv", "expected.csv");
        case.predicts("score-plain.csv", "expected.csv");
    }
}

#[test]
fn svmlight_needs_no_feature_count() {
    let case = Sandbox::case("svm-feature-count");
    assert_objective(&case.train_plain("train.svm", &[]), 0.4072953384);
    assert_eq!(case.predicts("score.svm", "expected.csv").err, "");
    let extra = case.predicts("score-extra.svm", "expected.csv");
    assert_eq!(extra.says(&["4 values"]).err.lines().count(), 1);
}

#[test]
fn an_svmlight_index_means_what_it_meant_in_training() {
    let case = Sandbox::case("svm-zero-based");
    for variant in ["", "-one-based"] {
        assert_objective(&case.train_plain(&format!("train{variant}.svm"), &[]), 0.4537355528);
        case.predicts(&format!("score{variant}.svm"), "expected.csv");
    }
}

#[test]
fn unscaled_features_reach_the_optimum() {
    let case = Sandbox::case("unscaled-features");
    let summary = case.run("train train.csv -o model.json --alpha 1 -C 1 --no-scale --json").json();
    assert_close(&[number(&summary["solver"]["objective"])], &[0.5210061015], 1e-4);
    assert_objective(&case.train_plain("train.csv", &[]), 0.5210061015);
    case.predicts("score.csv", "expected.csv");
}

#[test]
fn unseen_levels_set_no_indicator_and_warn_once() {
    let case = Sandbox::case("unseen-category");
    assert_objective(&case.train_plain("train.csv", &[]), 0.5620197491);
    let printed = case.predicts("score.csv", "expected.csv");
    assert_eq!(printed.says(&["colour", "violet", "aqua", "3 rows"]).err.lines().count(), 1);
    let alone = case.run("predict model.json score-one-row.csv").table();
    assert_close(&alone.numbers("p_1"), &case.table("expected.csv").numbers("p")[..1], 1e-6);
}

#[test]
fn weights_equal_repeats() {
    let case = Sandbox::case("weights-equal-repeats");
    for data in ["train.csv --weight weight", "train-repeated.csv"] {
        assert_objective(&case.train_plain(data, &[]), 0.5290148356);
        case.predicts("score.csv", "expected.csv");
        case.train_plain(&format!("{data} --balanced"), &[]);
        case.predicts("score.csv", "expected-balanced.csv");
    }
    case.refuses(
        "train train-negative-weight.csv --weight weight -o no.json",
        &["line 8", "\"weight\""],
    );
}
