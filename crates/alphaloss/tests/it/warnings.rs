//! Results that would mislead unless the user is told: leaking columns, wild cells and thresholds out of reach.

use crate::sandbox::Sandbox;

/// 600 rows with two honest columns and `flips` wrong labels. `extra` makes a cell of the true class and the label.
fn table(flips: usize, mut extra: impl FnMut(usize, bool, bool) -> String) -> Sandbox {
    let mut random = fastrand::Rng::with_seed(7);
    let rows = (0..600).map(|row| {
        let truth = random.bool();
        let label = truth != (row % 14 == 0 && row / 14 < flips);
        let [a, b] = [(); 2].map(|()| 1.5 * f64::from(truth) + random.f64() + random.f64());
        format!("{a:.3},{b:.3},{},{}\n", extra(row, truth, label), ["no", "yes"][label as usize])
    });
    let sandbox = Sandbox::empty();
    sandbox.write("data.csv", format!("a,b,extra,label\n{}", String::from_iter(rows)));
    sandbox
}

fn flips_found(sandbox: &Sandbox) -> usize {
    let doubts = sandbox.table("doubts.csv");
    let flagged = doubts.numbers("row").into_iter().zip(doubts.texts("flagged"));
    flagged.filter(|(row, flag)| flag == "true" && *row as usize % 14 == 1).count()
}

#[test]
fn a_wild_cell_is_named_and_does_not_silence_its_column() {
    // Only `extra` tells the classes apart. A negative cell contradicts its label.
    for (wild, model) in
        [("9999", "linear"), ("99999999", "linear"), ("-9999", "linear"), ("-99999999", "auto")]
    {
        let rows = |wild: &str| {
            let row = |row: usize| {
                let extra = (row * 37 % 101) as f64 / 25.0 - 2.0;
                let label = ["no", "yes"][usize::from(extra + (row % 7) as f64 / 7.0 > 0.4)];
                let extra = if row == 2 { wild.to_owned() } else { format!("{extra:.2}") };
                format!("{}.5,{extra},{label}\n", row * 13 % 59)
            };
            format!("a,extra,label\n{}", String::from_iter((0..600).map(row)))
        };
        let sandbox = Sandbox::empty();
        sandbox.write("data.csv", rows(wild));
        sandbox.write("clean.csv", rows("0.96"));
        let printed = sandbox.run(&format!("train data.csv --model {model} -o model.json"));
        printed.says(&["\"extra\" has a cell of", "from -2 to 2, so its row was left out"]);
        let measures = sandbox.run("evaluate model.json clean.csv --json").json();
        assert!(measures["accuracy"].as_f64().unwrap() > 0.9, "{wild}: {measures}");
    }
}

#[test]
fn extreme_weights_and_settings_are_named() {
    let sandbox = table(0, |_, _, _| "1e307".to_owned());
    sandbox.refuses("train data.csv --weight extra -o model.json", &["extra", "1e307", "weight"]);
    sandbox.refuses("train data.csv --ignore extra -C 1e-300 -o model.json", &["C is 1e-300"]);
}

#[test]
fn a_column_made_from_the_label_is_named_and_does_not_judge() {
    let leaks: [fn(usize, bool) -> String; 5] = [
        |_, label| u8::from(label).to_string(),
        |row, label| ["stayed", "renewed", "moved", "died"][2 * label as usize + row % 2].into(),
        |row, label| if label { format!("{}.5", row % 97) } else { String::new() },
        |row, label| format!("{}.25", usize::from(label) * (1 + row % 89)),
        |row, label| u8::from(label != (row % 150 == 5)).to_string(),
    ];
    for leak in leaks {
        let sandbox = table(42, |row, _, label| leak(row, label));
        let named = "\"extra\" alone gives the label away";
        sandbox.run("audit data.csv -o doubts.csv").says(&[named, "judged without it"]);
        assert!(flips_found(&sandbox) >= 36);
        sandbox.run("train data.csv -o model.json").says(&[named, "--ignore"]);
    }
}

#[test]
fn a_column_that_knows_the_true_class_stays() {
    for flips in [42, 5] {
        let sandbox = table(flips, |_, truth, _| u8::from(truth).to_string());
        assert!(!sandbox.run("audit data.csv -o doubts.csv").all().contains("label away"));
        let most_doubtful = &sandbox.table("doubts.csv").numbers("row")[..flips];
        assert!(most_doubtful.iter().all(|&row| row as usize % 14 == 1));
    }
}

#[test]
fn a_threshold_that_selects_nobody_is_not_silent() {
    let case = Sandbox::case("planted-label-flips");
    case.run("train train.csv -o given.json");
    for command in ["predict", "evaluate"] {
        case.run(&format!("{command} given.json score.csv --threshold 0.99"))
            .says(&["selects no row", "--denoise"]);
    }
    assert_eq!(case.run("predict given.json score.csv --threshold 0.6").err, "");
    case.run("train train.csv -o weak.json --alpha 1 -C 0.001");
    case.run("predict weak.json score.csv --threshold 0.99").says(&["the highest probability"]);
}
