//! Every method, from training to its report.

use crate::sandbox::{Sandbox, agreement, assert_close, number};

const CLASSIFIERS: [&str; 11] = [
    "--loss alpha",
    "--alpha inf",
    "--loss logistic --l1-ratio 1",
    "--loss hinge",
    "--loss squared-hinge",
    "--loss exponential",
    "--loss squared",
    "--loss lda",
    "--boost adaboost",
    "--boost logitboost",
    "--boost alpha",
];

#[test]
fn every_classifier_learns_two_classes_and_three() {
    let sandbox = Sandbox::with("datasets");
    for (data, least) in [("heart_scale", 0.78), ("penguins.csv --label species", 0.95)] {
        let file = data.split(' ').next().unwrap();
        for method in CLASSIFIERS {
            let summary = sandbox
                .run(&format!("train {data} {method} -o model.json --report page.html --json"))
                .json();
            assert!(
                number(&summary["cross_validation"]["accuracy"]) > least,
                "{method}: {summary}"
            );
            let page = sandbox.read("page.html");
            for part in [
                "Confusion matrix",
                "ROC",
                "Precision and recall",
                "Reliability",
                "Strongest features",
                "Tuning curve",
            ] {
                assert!(page.contains(part), "{method}: no {part}");
            }

            let measures = sandbox.run(&format!("evaluate model.json {file} --json")).json();
            assert!(
                number(&measures["accuracy"]) > least && number(&measures["log_loss"]) < 0.5,
                "{method}: {measures}"
            );
            let predictions = sandbox.run(&format!("predict model.json {file} --keep 1")).table();
            let given = predictions.texts(predictions.header.last().unwrap());
            assert_close(
                &[agreement(&predictions.texts("prediction"), &given)],
                &[number(&measures["accuracy"])],
                1e-12,
            );
            sandbox.run("inspect model.json").says(&["Strongest"]);
            sandbox.run("export model.json --onnx model.onnx");
        }
    }
}

#[test]
fn every_ranker_beats_a_random_order() {
    let case = Sandbox::case("rank-interleaved-queries");
    for method in [
        "",
        "--loss logistic",
        "--loss hinge",
        "--loss squared-hinge",
        "--loss exponential",
        "--boost rankboost",
    ] {
        case.run(&format!(
            "train train.csv --rank --query qid {method} -o model.json --report page.html"
        ))
        .says(&["NDCG@10", "left out"]);
        let measures = case.run("evaluate model.json score.csv --json --report page.html").json();
        assert!(
            number(&measures["ndcg@10"]) > 0.85 && number(&measures["random_ndcg@10"]) < 0.8,
            "{method}: {measures}"
        );
        assert!(
            ["map", "auc", "kendall_tau"].iter().all(|key| number(&measures[key]) > 0.5),
            "{method}: {measures}"
        );
        assert_eq!(measures["queries"], 6);
        case.run("export model.json --onnx model.onnx");
    }
}

#[test]
fn regression_finds_an_exact_line() {
    let sandbox = Sandbox::empty();
    let rows = (0..40)
        .map(|row| ((row % 7) as f64 + 0.5, row % 2))
        .map(|(x, big)| format!("{x},{},{}\n", ["s", "l"][big], 3.0 * x + 10.0 * big as f64));
    sandbox.write("line.csv", format!("x,size,price\n{}", String::from_iter(rows)));
    sandbox
        .run("train line.csv --regress --label price -o model.json --report page.html")
        .says(&["RMSE", "R²"]);
    assert!(sandbox.read("page.html").contains("Predicted and actual"));

    sandbox.run("train line.csv --regress --label price -C inf -o model.json");
    sandbox.write("new.csv", "size,x,price\nl,10,41\ns,-1,-4\n");
    let predictions = sandbox.run("predict model.json new.csv").table();
    assert_eq!(predictions.header, ["prediction"]);
    assert_close(&predictions.numbers("prediction"), &[40.0, -3.0], 1e-6);
    let measures = sandbox.run("evaluate model.json new.csv --json").json();
    assert_close(
        &[number(&measures["rmse"]), number(&measures["r2"])],
        &[1.0, 1.0 - 1.0 / 22.5f64.powi(2)],
        1e-6,
    );
}

#[test]
fn senseless_combinations_are_refused_before_the_data_is_read() {
    let sandbox = Sandbox::empty();
    let refusals = [
        ("--loss hinge --alpha 2", "another loss; leave out --alpha"),
        ("--boost adaboost --alpha 2", "another loss; leave out --alpha"),
        ("--boost adaboost --loss hinge", "its own loss"),
        ("--boost adaboost -C 1", "no penalty"),
        ("--boost adaboost --rank", "only rankboost ranks; choose with --boost"),
        ("--boost rankboost", "train with --rank"),
        ("--boost alpha --regress", "classify or rank"),
        ("-C 1 --rounds 5", "choose with --boost, or leave out --rounds"),
        ("--model linear --leaves 5", "only trees have leaves"),
        ("--model trees --no-scale", "trees have no C"),
        ("--model trees --rank", "only rankboost ranks"),
        ("--regress --loss hinge", "squared error"),
        ("--regress --denoise", "flips between classes"),
        ("--regress --rank", "cannot be used with"),
        ("--regress --positive 1", "cannot be used with"),
        ("--folds 1", "at least 2"),
        ("--rank --balanced", "weighs classes"),
        ("--rank --loss lda", "wider margin"),
        ("--loss lda --l1-ratio 1", "covariance"),
        ("-C inf --l1-ratio 1", "no penalty to shape"),
        ("--query qid", "needs --rank"),
        ("-C 0", "positive number"),
        ("--alpha -1", "positive number"),
        ("--alpha nan", "positive number"),
        ("--l1-ratio 2", "from 0 to 1"),
    ];
    for (flags, reason) in refusals {
        sandbox.refuses(&format!("train absent.csv -o model.json {flags}"), &[reason]);
    }
}
