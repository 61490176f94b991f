use std::ops::ControlFlow;
use std::sync::Arc;

use alpha_loss::{Alpha, AlphaLoss, MarginLoss, sigmoid};
use linmodel::boost::{BoostFit, Booster, Method, Stumps};
use linmodel::{Error, Features};
use ndarray::{Array2, Axis, array, s};

use crate::peers::{PEERS, Untidy, assert_close, normal, on_threads};

fn fixed(method: Method, rounds: usize) -> Booster<'static> {
    Booster { rounds: Some(rounds), calibrate: false, ..Booster::new(method) }
}

type Fit = BoostFit<u32, Stumps>;

fn fit<'a>(booster: &Booster, x: impl Into<Features<'a>>, ids: &[u32]) -> Fit {
    booster.fit(x, ids).unwrap()
}

fn accuracy(fit: &Fit, x: &Array2<f64>, ids: &[u32]) -> f64 {
    let predicted = fit.model.predict(x).unwrap();
    predicted.iter().zip(ids).filter(|(a, b)| a == b).count() as f64 / ids.len() as f64
}

/// Each row's value under the stump of least weighted squared error, by trying them all.
fn plain_stump(x: &Array2<f64>, targets: &[f64], weights: &[f64]) -> Vec<f64> {
    let rows = 0..x.nrows();
    let mut best = (f64::INFINITY, Vec::new());
    for ((_, column), &threshold) in x.indexed_iter() {
        let above = |row: usize| x[[row, column]] > threshold;
        let means = [false, true].map(|side| {
            let members = rows.clone().filter(|&row| above(row) == side);
            members.clone().map(|row| weights[row] * targets[row]).sum::<f64>()
                / members.map(|row| weights[row]).sum::<f64>()
        });
        let values: Vec<f64> = rows.clone().map(|row| means[usize::from(above(row))]).collect();
        let error =
            rows.clone().map(|row| weights[row] * (targets[row] - values[row]).powi(2)).sum();
        if error < best.0 {
            best = (error, values);
        }
    }
    best.1
}

/// α-loss boosting, or LogitBoost without an α, as the textbooks write them.
fn plain_boosting(
    x: &Array2<f64>,
    ids: &[u32],
    given: &[f64],
    alpha: Option<Alpha>,
    rounds: usize,
) -> Vec<f64> {
    let signs: Vec<f64> = ids.iter().map(|&id| 2.0 * f64::from(id) - 1.0).collect();
    let mut scores = vec![0.0; ids.len()];
    for _ in 0..rounds {
        let steps: Vec<f64> = if let Some(alpha) = alpha {
            let weight =
                |row: usize| -given[row] * AlphaLoss::new(alpha).at(signs[row] * scores[row]).slope;
            let weights: Vec<f64> = (0..ids.len()).map(weight).collect();
            let votes: Vec<f64> =
                plain_stump(x, &signs, &weights).iter().map(|mean| mean.signum()).collect();
            let wrong: f64 = (0..ids.len())
                .filter(|&row| votes[row] != signs[row])
                .map(|row| weights[row])
                .sum();
            let error = wrong / weights.iter().sum::<f64>();
            votes.iter().map(|vote| vote * ((1.0 - error) / error).ln() / 2.0).collect()
        } else {
            let working = |row: usize| {
                let (p, id) = (sigmoid(2.0 * scores[row]), ids[row]);
                (
                    ((f64::from(id) - p) / (p * (1.0 - p))).clamp(-4.0, 4.0),
                    given[row] * p * (1.0 - p),
                )
            };
            let (responses, weights): (Vec<f64>, Vec<f64>) = (0..ids.len()).map(working).unzip();
            plain_stump(x, &responses, &weights).iter().map(|value| value / 2.0).collect()
        };
        scores.iter_mut().zip(steps).for_each(|(score, step)| *score += step);
    }
    scores
}

#[test]
fn adaboost_agrees_with_scikit_learn() {
    let x = PEERS.x();
    let scores = fit(&fixed(Method::AdaBoost, 30), &x, &PEERS.two()).model.scores(&x).unwrap();
    assert_close(&scores, &PEERS.adaboost, 1e-9);
}

#[test]
fn boosters_agree_with_plain_implementations_dense_and_sparse() {
    let (x, ids, three) = (PEERS.x(), PEERS.two(), Alpha::new(3.0).unwrap());
    let sparse = Untidy::new(&x);
    // Uneven weights leave no two stumps tied.
    let weights = normal(ids.len(), 1, 1).exp().column(0).to_vec();
    for (method, alpha) in [
        (Method::AdaBoost, Some(Alpha::HALF)),
        (Method::Alpha(Some(three)), Some(three)),
        (Method::LogitBoost, None),
    ] {
        let expected = plain_boosting(&x, &ids, &weights, alpha, 20);
        for features in [Features::from(x.view()), sparse.view().into()] {
            let stumps =
                fit(&fixed(method, 20).weights(&weights), features, &ids).model.into_parts().0;
            assert!(
                stumps.steps().iter().any(|steps| steps.column >= 3),
                "no column of many zeros was split"
            );
            assert_close(&stumps.scores(features).unwrap(), &expected, 1e-9);
        }
    }
}

#[test]
fn weight_two_is_a_repeated_row() {
    let (x, ids) = (PEERS.x(), &PEERS.three);
    let weights: Vec<f64> = (0..ids.len()).map(|row| (row % 3) as f64).collect();
    let rows: Vec<usize> = (0..ids.len()).flat_map(|row| vec![row; row % 3]).collect();
    let booster = fixed(Method::LogitBoost, 20);
    let weighted = fit(&booster.clone().weights(&weights), &x, ids);
    let repeated = fit(
        &booster,
        &x.select(Axis(0), &rows),
        &rows.iter().map(|&row| ids[row]).collect::<Vec<_>>(),
    );
    assert_close(&weighted.model.scores(&x).unwrap(), &repeated.model.scores(&x).unwrap(), 1e-9);
}

/// Inside a ball or not: a sum of steps can learn it, and no line can.
fn ball(rows: usize, seed: u64) -> (Array2<f64>, Vec<u32>) {
    let x = normal(rows, 3, seed);
    let ids = x.pow2().sum_axis(Axis(1)).iter().map(|&length| u32::from(length < 2.4)).collect();
    (x, ids)
}

#[test]
fn alpha_boosting_beats_adaboost_on_flipped_labels() {
    let apart = |rows, seed| {
        let mut x = normal(rows, 30, seed);
        x.slice_mut(s![1..;2, ..]).mapv_inplace(|value| value + 1.2);
        (x, (0..rows as u32).map(|row| row % 2).collect::<Vec<_>>())
    };
    let ((x, mut ids), (test_x, test_ids)) = (apart(1500, 1), apart(3000, 2));
    ids.iter_mut().step_by(5).for_each(|id| *id ^= 1);
    let score = |method| accuracy(&fit(&fixed(method, 300), &x, &ids), &test_x, &test_ids);
    let (robust, plain) = (score(Method::Alpha(Alpha::new(4.0).ok())), score(Method::AdaBoost));
    assert!(robust > plain + 0.01, "{robust} against {plain}");
}

#[test]
fn probabilities_are_calibrated_by_default() {
    let ((x, mut ids), (test_x, mut test_ids)) = (ball(3000, 3), ball(5000, 4));
    ids.iter_mut().step_by(10).chain(test_ids.iter_mut().step_by(10)).for_each(|id| *id ^= 1);
    for method in [Method::AdaBoost, Method::LogitBoost, Method::Alpha(None)] {
        let fit = fit(&Booster::new(method), &x, &ids);
        let found = fit.model.predict_proba(&test_x).unwrap();
        let sureness = found.rows().into_iter().map(|row| row[0].max(row[1])).sum::<f64>() / 5000.0;
        let right = accuracy(&fit, &test_x, &test_ids);
        assert!(
            right > 0.83 && (sureness - right).abs() < 0.025,
            "{method:?}: {sureness} sure, {right} right"
        );
    }
}

#[test]
fn many_rows_give_the_same_bits_on_any_threads() {
    let (mut x, ids) = ball(70_000, 5);
    x.slice_mut(s![.., 2]).mapv_inplace(|value| if value.abs() < 1.2 { 0.0 } else { value });
    let boosted = |threads| on_threads(threads, || fit(&fixed(Method::LogitBoost, 30), &x, &ids));
    let one = boosted(1);
    assert_eq!(one.model.scorer(), boosted(3).model.scorer());
    assert!(accuracy(&one, &x, &ids) > 0.88);
}

#[test]
fn a_perfect_stump_or_no_stump_ends_the_boosting() {
    let ids: Vec<u32> = (0..40).map(|row| u32::from(row >= 10)).collect();
    let x = Array2::from_shape_fn((40, 1), |(row, _)| row as f64);
    let perfect = fit(&fixed(Method::AdaBoost, 100), &x, &ids);
    assert_eq!(
        (perfect.rounds, &perfect.model.scorer().steps()[0].thresholds[..]),
        (1, &[9.5][..])
    );

    let constant = Array2::from_elem((40, 2), 3.0);
    let fit = fit(&Booster::new(Method::AdaBoost), &constant, &ids);
    assert_eq!((fit.rounds, accuracy(&fit, &constant, &ids)), (0, 0.75));
}

#[test]
fn rows_of_hardly_any_weight_get_no_region_of_their_own() {
    let x = Array2::from_shape_fn((40, 1), |(row, _)| row as f64);
    let ids: Vec<u32> = (0..40).map(|row| u32::from(row % 2 == 1 || row > 35)).collect();
    let weights: Vec<f64> = ids.iter().map(|&id| if id == 0 { 1e3 } else { 1e-4 }).collect();
    let fit = fit(&fixed(Method::AdaBoost, 1).weights(&weights), &x, &ids);
    assert_eq!(accuracy(&fit, &x, &[0; 40]), 1.0);
}

#[test]
fn saved_stumps_load_and_damaged_ones_do_not() {
    let saved = r#"{"columns":2,"intercepts":[0.5],"steps":[{"column":1,"thresholds":[-1.0,2.0],"values":[[-3.0],[0.0],[4.0]]}]}"#;
    let stumps: Stumps = serde_json::from_str(saved).unwrap();
    assert_eq!(serde_json::to_string(&stumps).unwrap(), saved);
    assert_eq!(
        stumps.scores(&array![[9.0, -1.0], [9.0, 2.0], [9.0, 2.5]]).unwrap(),
        array![[-2.5], [0.5], [4.5]]
    );
    for (sound, damaged) in [
        (r#""column":1"#, r#""column":2"#),
        ("-1.0,2.0", "2.0,-1.0"),
        (",[4.0]", ""),
        ("[0.0]", "[1.0]"),
        ("[0.5]", "[]"),
    ] {
        assert!(
            serde_json::from_str::<Stumps>(&saved.replace(sound, damaged)).is_err(),
            "{damaged}"
        );
    }
    assert!(matches!(
        stumps.scores(&array![[f64::NAN, 0.0]]),
        Err(Error::NonFiniteFeature { row: 0, column: 0, .. })
    ));
}

#[test]
fn bad_input_is_refused_and_a_fit_can_be_cancelled() {
    let (x, truth) = (array![[1.0], [2.0]], [0, 1]);
    let error = |booster: Booster, x: &Array2<f64>| booster.fit(x, &truth).unwrap_err();
    let plain = || fixed(Method::AdaBoost, 5);
    assert!(matches!(
        error(fixed(Method::Alpha(Alpha::new(0.3).ok()), 5), &x),
        Error::Setting { .. }
    ));
    assert!(matches!(error(fixed(Method::AdaBoost, 0), &x), Error::Setting { .. }));
    assert!(matches!(
        error(plain(), &array![[1.0], [f64::INFINITY]]),
        Error::NonFiniteFeature { row: 1, .. }
    ));
    assert_eq!(
        error(Booster { progress: Some(Arc::new(|_| ControlFlow::Break(()))), ..plain() }, &x),
        Error::Cancelled
    );
    assert_eq!(plain().fit(&x, &[1, 1]).unwrap_err(), Error::OneClass);
}
