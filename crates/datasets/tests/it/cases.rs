//! The cases' reference probabilities, from a plain Newton fit to what this crate encodes.

use datasets::{Dataset, Input, Options, Result, Target, Task};
use ndarray::{Array1, Array2, Axis, concatenate};

use crate::{assert_noted, assert_refused, path, score, strings};

fn train_with(file: &str, options: Options) -> Result<Dataset> {
    Dataset::read(Input::path(&path(&format!("cases/{file}"))), &options)
}

fn train(file: &str) -> Result<Dataset> {
    train_with(file, Options::default())
}

fn scored(data: &Dataset, file: &str) -> Result<(Array2<f64>, Vec<datasets::Diagnostic>)> {
    score(&data.encoding, Input::path(&path(&format!("cases/{file}"))))
}

fn with_intercept(x: &Array2<f64>) -> Array2<f64> {
    concatenate![Axis(1), *x, Array2::ones((x.nrows(), 1))]
}

fn probabilities(x: &Array2<f64>, weights: &Array1<f64>) -> Array1<f64> {
    x.dot(weights).mapv(|score| 1.0 / (1.0 + (-score).exp()))
}

/// Logistic regression with C = 1 and a free intercept.
fn fit(data: &Dataset) -> Array1<f64> {
    let x = with_intercept(&data.rows.matrix.to_dense());
    let Target::Classes(classes) = &data.rows.target else { panic!("no classes") };
    let y: Array1<f64> = classes.iter().map(|&class| f64::from(class)).collect();
    let row_weights = data.rows.weights.clone().map_or(Array1::ones(y.len()), Array1::from);
    let size = x.ncols();
    let penalty = Array1::from_shape_fn(size, |at| f64::from(at + 1 < size));
    let mut weights = Array1::zeros(size);
    for _ in 0..25 {
        let p = probabilities(&x, &weights);
        let gradient = x.t().dot(&((&p - &y) * &row_weights)) + &penalty * &weights;
        let hessian =
            (&x.t() * &(&p * (1.0 - &p) * &row_weights)).dot(&x) + Array2::from_diag(&penalty);
        let mut system = concatenate![Axis(1), hessian, gradient.insert_axis(Axis(1))];
        for pivot in 0..size {
            let unit = &system.row(pivot) / system[[pivot, pivot]];
            for mut row in system.rows_mut() {
                let factor = row[pivot];
                row.scaled_add(-factor, &unit);
            }
            system.row_mut(pivot).assign(&unit);
        }
        weights -= &system.column(size);
    }
    weights
}

#[track_caller]
fn assert_reference(data: &Dataset, score_file: &str, expected_file: &str) {
    let found = probabilities(&with_intercept(&scored(data, score_file).unwrap().0), &fit(data));
    let expected = std::fs::read_to_string(path(&format!("cases/{expected_file}"))).unwrap();
    let expected: Array1<f64> =
        expected.lines().skip(1).map(|line| line.parse().unwrap()).collect();
    assert_eq!(found.len(), expected.len(), "{score_file}");
    assert!(
        (&found - &expected).iter().all(|error| error.abs() < 1e-6),
        "{score_file}: {found} is not {expected}"
    );
}

#[test]
fn encoded_features_give_the_reference_probabilities() {
    let cases: [(&str, &[&str], &[&str]); 13] = [
        ("column-order", &["train.csv"], &["score.csv"]),
        ("constant-columns", &["train.csv"], &["score.csv"]),
        ("extreme-scores", &["train.csv"], &["score.csv"]),
        ("id-column", &["train.csv"], &["score.csv"]),
        ("perfect-separation", &["train.csv"], &["score.csv"]),
        (
            "positive-class-order",
            &["train.csv", "train-reordered.csv", "train-9-10.csv"],
            &["score.csv"],
        ),
        (
            "spreadsheet-export",
            &["train.csv", "train-plain.csv"],
            &["score.csv", "score-plain.csv"],
        ),
        ("svm-feature-count", &["train.svm"], &["score.svm", "score-extra.svm"]),
        ("svm-zero-based", &["train.svm"], &["score.svm"]),
        ("svm-zero-based", &["train-one-based.svm"], &["score-one-based.svm"]),
        ("unscaled-features", &["train.csv"], &["score.csv"]),
        ("unseen-category", &["train.csv"], &["score.csv"]),
        ("weights-equal-repeats", &["train-repeated.csv"], &["score.csv"]),
    ];
    for (case, train_files, score_files) in cases {
        for train_file in train_files {
            let data = train(&format!("{case}/{train_file}")).unwrap();
            for score_file in score_files {
                assert_reference(
                    &data,
                    &format!("{case}/{score_file}"),
                    &format!("{case}/expected.csv"),
                );
            }
        }
    }
}

#[test]
fn labels_keep_the_commonest_spelling() {
    let positives = [
        ("1-2", "2"),
        ("booleans", "TRUE"),
        ("near-duplicates", "yes"),
        ("padded", "yes"),
        ("signs", "+1"),
        ("words", "yes"),
    ];
    for (variant, positive) in positives {
        let data = train(&format!("label-spellings/train-{variant}.csv")).unwrap();
        assert_eq!(data.encoding.classes()[1..], [positive]);
        assert_reference(&data, "label-spellings/score.csv", "label-spellings/expected.csv");
    }
    let mixed = train("label-spellings/train-mixed-numbers.csv").unwrap();
    assert_reference(&mixed, "label-spellings/score.csv", "label-spellings/expected.csv");
    let merged = train("label-spellings/train-near-duplicates.csv").unwrap();
    assert_noted(&merged.diagnostics, &["\"Yes\" (3 rows)", "\"yes.\" (2 rows)"]);
    let chosen = Options { positive: Some("ham".into()), ..Options::default() };
    assert_eq!(
        train_with("positive-class-order/train.csv", chosen).unwrap().encoding.classes(),
        ["spam", "ham"]
    );
}

#[test]
fn gaps_are_filled_and_counted() {
    let data = train("missing-values/train.csv").unwrap();
    assert_reference(
        &data,
        "missing-values/score.csv",
        "missing-values/expected-with-indicators.csv",
    );
    for parts in [
        ["3 rows", "no label"],
        ["22 missing", "age"],
        ["17 missing", "hours"],
        ["11 missing", "plan"],
    ] {
        assert_noted(&data.diagnostics, &parts);
    }
    let origins = &data.rows.origins;
    assert_eq!(
        [15, 16, 196].map(|row| (origins.data_row(row), origins.line(row))),
        [(16, Some(17)), (18, Some(19)), (200, Some(201))]
    );
}

#[test]
fn weights_are_no_feature_and_never_negative() {
    let weighted = || Options { weight: Some("weight".into()), ..Options::default() };
    let data = train_with("weights-equal-repeats/train.csv", weighted()).unwrap();
    assert_reference(
        &data,
        "weights-equal-repeats/score.csv",
        "weights-equal-repeats/expected.csv",
    );
    assert_refused(
        train_with("weights-equal-repeats/train-negative-weight.csv", weighted()),
        &["line 8", "\"weight\""],
    );
}

#[test]
fn what_is_left_out_or_unseen_is_named() {
    assert_noted(
        &train("constant-columns/train.csv").unwrap().diagnostics,
        &["zeros", "ones", "tenth", "million", "site"],
    );
    assert_noted(
        &train("id-column/train.csv").unwrap().diagnostics,
        &["column 1", "customer_id", "ticket", "Use"],
    );
    let forced = Options { use_anyway: strings(&["1", "customer_id"]), ..Options::default() };
    assert_eq!(train_with("id-column/train.csv", forced).unwrap().encoding.features(), 5);
    assert_noted(&train("one-row-class/train.csv").unwrap().diagnostics, &["yew", "1 row"]);
    let diagnostics = |case: &str, train_file, score_file| {
        scored(&train(&format!("{case}/{train_file}")).unwrap(), &format!("{case}/{score_file}"))
            .unwrap()
            .1
    };
    assert_noted(
        &diagnostics("unseen-category", "train.csv", "score.csv"),
        &["violet", "aqua", "3 rows"],
    );
    assert_noted(&diagnostics("svm-feature-count", "train.svm", "score-extra.svm"), &["4 values"]);
    let layout = train("spreadsheet-export/train.csv").unwrap().layout;
    assert_eq!(layout.to_string(), "CSV, separator ';', decimal comma, header on line 3");
}

#[test]
fn refusals_name_their_cause() {
    let data = train("column-order/train.csv").unwrap();
    assert_refused(
        scored(&data, "column-order/score-renamed.csv"),
        &["score-renamed.csv", "\"width\" is missing", "nearest", "widht"],
    );
    assert_refused(
        scored(&data, "column-order/score-repeated-name.csv"),
        &["\"mass\" appears twice"],
    );
    let data = train("extreme-scores/train.csv").unwrap();
    assert_refused(scored(&data, "extreme-scores/score-infinite.csv"), &["line 3", "\"x1\""]);
    assert_refused(train("only-one-class/train.csv"), &["\"label\"", "\"ok\"", "30 rows"]);
    assert_refused(train("only-one-class/train-header-only.csv"), &["no rows"]);
}

#[test]
fn interleaved_queries_are_the_same_in_both_formats() {
    let options = |query: Option<&str>| Options {
        task: Task::Numbers,
        query: query.map(Into::into),
        ..Options::default()
    };
    let svmlight = train_with("rank-interleaved-queries/train.svm", options(None)).unwrap().rows;
    let csv = train_with("rank-interleaved-queries/train.csv", options(Some("qid"))).unwrap().rows;
    assert_eq!(svmlight.queries.as_ref().unwrap().iter().max(), Some(&19));
    assert_eq!(
        (svmlight.matrix.to_dense(), svmlight.target, svmlight.queries),
        (csv.matrix.to_dense(), csv.target, csv.queries)
    );
}
