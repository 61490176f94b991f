use alpha_loss::{Hinge, MarginLoss, SquaredHinge};
use approx::assert_relative_eq;
use linmodel::{
    AutoTrainer, CrossFit, Features, Labels, LinearModel, Loss, Problem, Scaling, Settings, Setup,
};
use ndarray::{Array2, Axis, ShapeBuilder};

use crate::peers::{C, PEERS, Untidy, assert_close, normal, on_threads};

/// The objective of `Settings`, unscaled and unweighted, straight from its formula.
fn objective(
    loss: &dyn MarginLoss,
    x: &Array2<f64>,
    ids: &[u32],
    c: f64,
    model: &LinearModel,
) -> f64 {
    let scores = x.dot(&model.weights.t()) + &model.intercepts;
    let positive = |output| {
        if scores.ncols() == 1 { 1 } else { output as u32 }
    };
    let losses = scores.indexed_iter().map(|((row, output), &score)| {
        loss.value(if ids[row] == positive(output) { score } else { -score })
    });
    (losses.sum::<f64>() + model.weights.pow2().sum() / (2.0 * c)) / x.nrows() as f64
}

fn labels<'a>(ids: &'a [u32], weights: Option<&'a [f64]>) -> Labels<'a> {
    Labels::new(ids, *ids.iter().max().unwrap() as usize + 1, weights).unwrap()
}

fn problem<'a>(
    x: impl Into<Features<'a>>,
    ids: &'a [u32],
    weights: Option<&'a [f64]>,
) -> Problem<'a> {
    Problem::new(x, labels(ids, weights), &Setup { scaling: Scaling::None, ..Setup::default() })
        .unwrap()
}

#[test]
fn optima_agree_with_libsvm_and_liblinear_in_every_layout() {
    let (x, two) = (PEERS.x(), PEERS.two());
    let (sparse, mut by_column) = (Untidy::new(&x), Array2::zeros(x.dim().f()));
    by_column.assign(&x);
    for (name, ids, settings) in [
        ("hinge", &two, Settings::new(Hinge)),
        ("hinge, three classes", &PEERS.three, Settings::new(Hinge)),
        ("hinge, no intercept", &two, Settings::new(Hinge)),
        ("squared hinge, no intercept", &PEERS.three, Settings::new(SquaredHinge)),
    ] {
        let optimum = objective(&*settings.loss, &x, ids, C, &PEERS.models[name]);
        for features in [Features::from(x.view()), by_column.view().into(), sparse.view().into()] {
            let intercept = !name.contains("no intercept");
            let setup = Setup { scaling: Scaling::None, intercept, balanced: false };
            let problem = Problem::new(features, labels(ids, None), &setup).unwrap();
            for tol in [1e-4, 1e-8] {
                let fit = problem.fit(&Settings { c: C, tol, ..settings.clone() }, None).unwrap();
                let reached = objective(&*settings.loss, &x, ids, C, &fit.model);
                assert!(
                    fit.summary.converged() && reached <= optimum * (1.0 + tol),
                    "{name} at {tol}: {reached} > {optimum}, {:?}",
                    fit.summary
                );
                assert_relative_eq!(fit.summary.objective, reached, max_relative = 1e-6);
            }
        }
    }
}

fn noisy_labels(x: &Array2<f64>, noise: f64) -> Vec<u32> {
    let scores = x.sum_axis(Axis(1)) + noise * &normal(x.nrows(), 1, 9).column(0);
    scores.iter().map(|&score| u32::from(score > 0.3)).collect()
}

/// Folds run on the rounded hinge, and a single fit of wide data on the dual.
#[test]
fn a_fold_agrees_with_a_fit_that_gives_it_no_weight() {
    let x = normal(300, 80, 1) + 2.0;
    let ids = noisy_labels(&(&x - 2.0), 3.0);
    let folds: Vec<u8> = (0..300).map(|row| (row % 3) as u8).collect();
    let weights: Vec<f64> = folds.iter().map(|&fold| f64::from(fold != 0)).collect();
    for c in [0.01, 100.0] {
        let settings = Settings { c, ..Settings::new(Hinge) };
        let all = problem(&x, &ids, None);
        let fold = CrossFit::new(&all, &folds).unwrap().solve(&settings).unwrap().swap_remove(0);
        let alone = problem(&x, &ids, Some(&weights)).fit(&settings, None).unwrap();
        assert_relative_eq!(fold.summary.objective, alone.summary.objective, max_relative = 1e-4);
    }
}

#[test]
fn offsets_do_not_change_the_optimum() {
    for (rows, columns) in [(200, 20), (3000, 4)] {
        let x = normal(rows, columns, 2);
        let ids = noisy_labels(&x, 1.0);
        let fit = |x: &Array2<f64>| {
            objective(
                &Hinge,
                x,
                &ids,
                1.0,
                &problem(x, &ids, None).fit(&Settings::new(Hinge), None).unwrap().model,
            )
        };
        assert_relative_eq!(fit(&(&x + 1.7e9)), fit(&x), max_relative = 1e-4);
    }
}

#[test]
fn weight_two_is_a_repeated_row() {
    let (x, ids) = (PEERS.x(), PEERS.two());
    let weights: Vec<f64> = (0..ids.len()).map(|row| (row % 3) as f64).collect();
    let rows: Vec<usize> = (0..ids.len()).flat_map(|row| vec![row; row % 3]).collect();
    let (repeated, repeated_ids): (_, Vec<u32>) =
        (x.select(Axis(0), &rows), rows.iter().map(|&row| ids[row]).collect());
    let settings = Settings { tol: 1e-9, ..Settings::new(Hinge) };
    let weighted = problem(&x, &ids, Some(&weights)).fit(&settings, None).unwrap();
    let plain = problem(&repeated, &repeated_ids, None).fit(&settings, None).unwrap();
    assert_close(&weighted.model.weights, &plain.model.weights, 1e-4);
}

#[test]
fn an_l1_penalty_silences_idle_columns_of_the_hinge() {
    let x = normal(400, 10, 3);
    let ids: Vec<u32> = x.column(0).iter().map(|&value| u32::from(value > 0.0)).collect();
    let settings = Settings { c: 0.02, l1_ratio: 1.0, ..Settings::new(Hinge) };
    let weights = problem(&x, &ids, None).fit(&settings, None).unwrap().model.weights;
    assert!(weights[[0, 0]] > 0.5 && weights.iter().skip(1).all(|&weight| weight == 0.0));
}

#[test]
fn threads_do_not_change_a_bit() {
    let x = normal(3000, 200, 4);
    let ids = noisy_labels(&x, 0.0);
    let settings = Settings { c: 0.01, ..Settings::new(Hinge) };
    let fit =
        |threads| on_threads(threads, || problem(&x, &ids, None).fit(&settings, None).unwrap());
    assert_eq!(fit(1), fit(3));
}

#[test]
fn the_hinge_gives_calibrated_probabilities() {
    let x = normal(4000, 1, 5);
    let chances = x.column(0).mapv(|value| alpha_loss::sigmoid(2.0 * value));
    let ids: Vec<u32> = (0..4000)
        .map(|row| u32::from((row as f64 * 0.618_033_988_75).fract() < chances[row]))
        .collect();
    for c in [None, Some(1.0)] {
        let trainer = AutoTrainer {
            loss: Loss::Other(std::sync::Arc::new(Hinge)),
            c,
            ..AutoTrainer::default()
        };
        let fit = trainer.fit(&x, &ids).unwrap();
        let found = fit.model.predict_proba(&x).unwrap();
        assert_close(found.column(1), &chances, 0.03);
    }
}

#[test]
fn calibration_leaves_the_optimum_of_a_given_c_alone() {
    let (x, ids) = (PEERS.x(), PEERS.two());
    let setup = Setup { scaling: Scaling::None, ..Setup::default() };
    let trainer = AutoTrainer {
        loss: Loss::Other(std::sync::Arc::new(Hinge)),
        c: Some(C),
        setup,
        validate: true,
        ..AutoTrainer::default()
    };
    let objective = |model| objective(&Hinge, &x, &ids, C, model);
    let model = trainer.fit(&x, &ids).unwrap().model.into_parts().0;
    assert_relative_eq!(objective(&model), objective(&PEERS.models["hinge"]), max_relative = 1e-4);
}
