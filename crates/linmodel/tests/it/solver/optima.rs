//! Fits against scikit-learn's optima, Newton's method's, and the conditions of optimality.

use alpha_loss::{Deviance, Exponential, Logistic, MarginLoss, Squared, SquaredHinge, Taylor};
use approx::assert_relative_eq;
use linmodel::{Features, LinearModel, Problem, Scaling, Settings, Setup, Stop, Trainer};
use ndarray::{Array2, Axis, s};
use ndarray_rand::rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::generate::{Data, Recipe, Sparse, unscaled};
use super::{alpha_loss, assert_same_model, tight};

/// A fixture whose last column is the label.
fn read(file: &str) -> Data {
    let path = format!("{}/tests/data/{file}", env!("CARGO_MANIFEST_DIR"));
    let records: Vec<_> =
        csv::Reader::from_path(path).unwrap().records().map(Result::unwrap).collect();
    let columns = records[0].len() - 1;
    let labels: Vec<_> = records.iter().map(|record| &record[columns]).collect();
    let (classes, ids) = linmodel::Classes::encode(&labels);
    // A column of one word stands for its indicator.
    let cell = |(row, column): (usize, usize)| records[row][column].parse().unwrap_or(1.0);
    Data {
        x: Array2::from_shape_fn((records.len(), columns), cell),
        ids,
        classes: classes.labels().len(),
    }
}

#[derive(Debug, serde::Deserialize)]
struct Case {
    file: String,
    c: f64,
    l1_ratio: f64,
    balanced: bool,
    intercept: bool,
    objective: f64,
}

#[test]
fn objectives_agree_with_scikit_learn() {
    let stored: serde_json::Value =
        serde_json::from_str(include_str!("../../data/solver/optima.json")).unwrap();
    for case in serde_json::from_value::<Vec<Case>>(stored["cases"].clone()).unwrap() {
        let data = read(&case.file);
        let (sparse, single) = (Sparse::of(&data.x), data.x.mapv(|value| value as f32));
        let setup = Setup { balanced: case.balanced, intercept: case.intercept, ..unscaled() };
        for (x, tol, within) in
            [(Features::from(&single), 1e-4, 1e-4), (sparse.view().into(), 1e-12, 1e-8)]
        {
            let settings =
                Settings { c: case.c, l1_ratio: case.l1_ratio, tol, ..Settings::default() };
            let summary = Problem::new(x, data.target(), &setup)
                .unwrap()
                .fit(&settings, None)
                .unwrap()
                .summary;
            assert!(
                summary.converged() && (summary.objective / case.objective - 1.0).abs() < within,
                "{case:?} {summary:?}"
            );
        }
    }
}

#[test]
fn raw_columns_of_any_scale_reach_the_optimum() {
    let data = read("solver/unscaled-features.csv");
    let rough = data.problem().fit(&Settings::default(), None).unwrap();
    assert_relative_eq!(rough.summary.objective, 0.5210061015, max_relative = 1e-4);
    let exact = data.problem().fit(&tight(Settings::default()), None).unwrap().model;
    assert_relative_eq!(exact.intercepts[0], -431.6597, max_relative = 1e-6);
    for (got, want) in exact.weights.iter().zip([
        2.994465e-05,
        -1.103621e-06,
        0.04081645,
        0.2129355,
        4.61334,
        1.05171,
    ]) {
        assert_relative_eq!(*got, want, max_relative = 2e-6);
    }
}

#[test]
fn a_signal_in_the_difference_of_two_timestamps_is_found() {
    let mut data = Recipe { correlation: 0.0, ..Recipe::plain(5000, 2, 2) }.generate(1);
    let unpenalised = Settings { c: f64::INFINITY, ..Settings::default() };
    let want = data.problem().fit(&tight(unpenalised.clone()), None).unwrap().summary.objective;
    for mut row in data.x.rows_mut() {
        row[0] = 1.7e9 + 1e7 * row[0];
        row[1] = row[0] + 100.0 * row[1];
    }
    let got = data.problem().fit(&unpenalised, None).unwrap().summary.objective;
    assert_relative_eq!(got, want, max_relative = 1e-4);
}

#[test]
fn constant_columns_get_no_weight() {
    let data = read("solver/constant-columns.csv");
    let sparse = Sparse::of(&data.x);
    for x in [Features::from(&data.x), sparse.view().into()] {
        let fit = Problem::new(x, data.target(), &unscaled())
            .unwrap()
            .fit(&tight(Settings::default()), None)
            .unwrap();
        assert_relative_eq!(fit.summary.objective, 0.4623685384, epsilon = 1e-9);
        assert_eq!(fit.model.weights.slice(s![0, 2..]).to_vec(), [0.0; 5]);
    }
}

#[test]
fn weights_are_repeated_rows() {
    let data = read("solver/weights-equal-repeats.csv");
    let (x, weights) = (data.x.slice(s![.., ..3]), data.x.column(3).to_vec());
    let rows: Vec<_> = (0..x.nrows()).flat_map(|row| vec![row; weights[row] as usize]).collect();
    let (repeated, labels): (_, Vec<_>) =
        (x.select(Axis(0), &rows), rows.iter().map(|&row| data.ids[row]).collect());
    for (scaling, balanced) in [(Scaling::None, false), (Scaling::Auto, true)] {
        let trainer = Trainer::new(Logistic).scaling(scaling).balanced(balanced).tol(1e-14);
        let weighted = trainer.clone().weights(&weights).fit(x, &data.ids).unwrap();
        assert_same_model(
            weighted.model.linear(),
            trainer.fit(&repeated, &labels).unwrap().model.linear(),
            1e-6,
        );
        if !balanced {
            assert_relative_eq!(weighted.summary.objective, 0.5290148356, epsilon = 1e-9);
        }
    }
}

#[test]
fn a_bounded_loss_continues_from_the_convex_solution() {
    let data = read("planted-label-flips/train.csv");
    let fit = data.problem().fit(&tight(Settings::new(alpha_loss(3.0))), None).unwrap();
    assert_relative_eq!(fit.summary.objective, 0.2497207970, epsilon = 1e-9);
}

#[test]
fn separable_rows_without_a_penalty_end_promptly_and_say_so() {
    for (file, column) in [("separable", None), ("partly-separable", Some(1))] {
        let data = read(&format!("solver/{file}.csv"));
        let fit = data
            .problem()
            .fit(&Settings { c: f64::INFINITY, ..Settings::default() }, None)
            .unwrap();
        assert_eq!(fit.summary.stop, Stop::Separable { column });
        assert!(
            fit.summary.passes < 50 && fit.model.weights.iter().all(|weight| weight.is_finite())
        );
        assert!(data.problem().fit(&Settings::default(), None).unwrap().summary.converged());
    }
}

#[test]
fn automatic_scaling_makes_units_irrelevant() {
    let data = Recipe::plain(400, 3, 3).generate(2);
    let rescaled = (&data.x + 7.0) * ndarray::array![1e-9, 1.0, 1e12];
    let scores = |x: &Array2<f64>| {
        Trainer::new(Logistic)
            .c(0.01)
            .tol(1e-14)
            .fit(x, &data.ids)
            .unwrap()
            .model
            .linear()
            .scores(x)
            .unwrap()
    };
    assert!((scores(&data.x) - scores(&rescaled)).iter().all(|error| error.abs() < 1e-5));
}

#[test]
fn a_shifted_column_of_mostly_zeros_has_no_outliers_but_a_wild_cell() {
    let tail = |row: usize| if row.is_multiple_of(16) { (row as f64 / 250.0).exp() } else { 0.0 };
    let mut x = Array2::from_shape_fn((2000, 1), |(row, _)| tail(row) - 30.0);
    let (ids, deviation) = (Vec::from_iter((0..2000).map(|row| row % 2)), x.std(0.0));
    for (cell, wild_cells) in [(-30.0, 0), (1e9, 1)] {
        x[[5, 0]] = cell;
        let labels = linmodel::Labels::new(&ids, 2, None).unwrap();
        let problem = linmodel::Problem::new(&x, labels, &Default::default()).unwrap();
        assert!((problem.scales()[0] / deviation - 1.0).abs() < 0.01, "{:?}", problem.scales());
        assert_eq!(linmodel::WildCell::find((&x).into(), None).unwrap().len(), wild_cells);
    }
}

/// The unscaled objective, written out plainly.
fn plain_objective(data: &Data, model: &LinearModel, settings: &Settings) -> f64 {
    let scores = data.x.dot(&model.weights.t()) + &model.intercepts;
    let row_loss = |(scores, &id): (ndarray::ArrayView1<f64>, &u32)| match (
        scores.len(),
        settings.loss.form(),
    ) {
        (1, _) => settings.loss.value(if id == 1 { scores[0] } else { -scores[0] }),
        (_, alpha_loss::Form::Alpha { q, gain }) => {
            let log_loss =
                scores.mapv(|score| (gain * (score - scores[id as usize])).exp()).sum().ln();
            if q == 0.0 { log_loss } else { -(-q * log_loss).exp_m1() / q }
        }
        _ => (0..)
            .zip(scores)
            .map(|(class, &score)| settings.loss.value(if class == id { score } else { -score }))
            .sum(),
    };
    let penalty = settings.l1_ratio * model.weights.abs().sum()
        + 0.5 * (1.0 - settings.l1_ratio) * model.weights.pow2().sum();
    (scores.rows().into_iter().zip(&data.ids).map(row_loss).sum::<f64>() + penalty / settings.c)
        / data.ids.len() as f64
}

/// A user's own loss, which is not convex.
struct Savage;

impl MarginLoss for Savage {
    fn at(&self, margin: f64) -> Taylor {
        let miss = alpha_loss::sigmoid(-margin);
        let value = miss * miss;
        Taylor {
            value,
            slope: -2.0 * value * (1.0 - miss),
            curvature: 2.0 * value * (1.0 - miss) * (2.0 - 3.0 * miss),
        }
    }

    fn is_convex(&self) -> bool {
        false
    }

    fn probability(&self, score: f64) -> Option<f64> {
        Some(alpha_loss::sigmoid(score))
    }
}

#[test]
fn a_loss_of_ones_own_gives_its_own_probabilities() {
    // The squared error of sigmoid(score) is least at the frequency, here 1 in 4 and 3 in 4.
    let x = ndarray::Array2::from_shape_fn((8, 1), |(row, _)| f64::from(row >= 4));
    let trainer = linmodel::Trainer::new(Savage).c(1e9).tol(1e-12);
    let fit = trainer.fit(&x, &[0, 0, 0, 1, 0, 1, 1, 1]).unwrap();
    let probabilities = fit.model.predict_proba(&x).unwrap();
    assert!((probabilities[[0, 1]] - 0.25).abs() + (probabilities[[7, 0]] - 0.25).abs() < 1e-5);
}

#[test]
fn no_nudge_improves_a_fit_of_any_loss() {
    let alphas = [0.7, 2.0, f64::INFINITY].map(|alpha| Settings::new(alpha_loss(alpha)));
    let others = [
        Settings::new(Deviance),
        Settings::new(Exponential),
        Settings::new(Squared),
        Settings::new(SquaredHinge),
        Settings::new(Savage),
    ];
    for (index, settings) in alphas.into_iter().chain(others).enumerate() {
        for (classes, l1_ratio) in [(2, 0.0), (2, 1.0), (3, 0.0), (3, 0.5)] {
            let data = Recipe::plain(300, 5, classes).generate(index as u64);
            let settings = Settings { l1_ratio, tol: 1e-12, ..settings.clone() };
            let fit = data.problem().fit(&settings, None).unwrap();
            let objective = plain_objective(&data, &fit.model, &settings);
            assert!(fit.summary.converged(), "loss {index}: {:?}", fit.summary);
            assert_relative_eq!(fit.summary.objective, objective, max_relative = 1e-10);
            for (place, nudge) in ndarray::indices_of(&fit.model.weights)
                .into_iter()
                .flat_map(|place| [(place, 1e-4), (place, -1e-4)])
            {
                let mut nudged = fit.model.clone();
                nudged.weights[place] += nudge;
                assert!(
                    plain_objective(&data, &nudged, &settings) > objective - 1e-11,
                    "loss {index}"
                );
            }
        }
    }
}

#[test]
fn default_fits_of_awkward_problems_end_within_the_tolerance() {
    for seed in 0..150 {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let recipe = Recipe::random(&mut rng, 6e4);
        let data = recipe.generate(seed);
        let (sparse, single) = (Sparse::of(&data.x), data.x.mapv(|value| value as f32));
        let x = [Features::from(&data.x), (&single).into(), sparse.view().into()]
            [rng.random_range(0..3)];
        let setup = if rng.random() { unscaled() } else { Setup::default() };
        let (c, l1_ratio) = (
            [0.01, 1.0, 100.0][rng.random_range(0..3)],
            [0.0, 0.0, 0.0, 0.5, 1.0][rng.random_range(0..5)],
        );
        let (problem, settings) = (
            Problem::new(x, data.target(), &setup).unwrap(),
            Settings { c, l1_ratio, ..Settings::default() },
        );
        let rough = problem.fit(&settings, None).unwrap();
        let exact = problem
            .fit(&Settings { tol: 1e-9, max_iterations: 500, ..settings }, Some(&rough.model))
            .unwrap();
        let excess = rough.summary.objective / exact.summary.objective - 1.0;
        assert!(
            rough.summary.converged() && excess <= 1e-4,
            "seed {seed}: {recipe:?} C {c} L1 {l1_ratio} {excess:e} {:?}",
            rough.summary
        );
    }
}
