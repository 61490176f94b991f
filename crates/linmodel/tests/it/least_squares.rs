use linmodel::least_squares::{Lda, Regressor};
use linmodel::metrics::rmse;
use linmodel::{Error, Features, Link, Scaling, Setup};
use ndarray::{Axis, s};

use crate::peers::{C, PEERS, Untidy, assert_close, normal};

#[test]
fn regression_agrees_with_ridge_and_elastic_net() {
    for (name, c, l1_ratio) in [("ridge", C, 0.0), ("elastic net", 0.01, 0.8)] {
        let setup = Setup { scaling: Scaling::None, ..Setup::default() };
        let regressor =
            Regressor { c: Some(c), l1_ratio, tol: 1e-14, setup, ..Regressor::default() };
        let model = regressor.fit(&PEERS.x(), &PEERS.values).unwrap().model.scorer;
        assert_close(&model.weights, &PEERS.models[name].weights, 1e-7);
        assert_close(&model.intercepts, &PEERS.models[name].intercepts, 1e-7);
    }
}

#[test]
fn folds_choose_a_penalty_that_suits_the_noise_in_any_units() {
    let (x, noise) = (normal(1060, 50, 1), normal(1060, 1, 2));
    let signal = x.slice(s![.., ..3]).sum_axis(Axis(1));
    for (l1_ratio, unit, most) in [(0.0, 1.0, 1.4), (1.0, 1e-6, 0.9), (1.0, 1e6, 0.9)] {
        let targets = ((&signal + &noise.column(0)) * unit).to_vec();
        let fit = Regressor { l1_ratio, ..Regressor::default() }
            .fit(x.slice(s![..60, ..]), &targets[..60])
            .unwrap();
        let predicted =
            fit.model.predict(&x).unwrap().iter().map(|value| value / unit).collect::<Vec<_>>();
        // Predicting the mean errs by 1.7, and plain least squares by more.
        let error = rmse(&signal.to_vec()[60..], &predicted[60..], None).unwrap();
        assert!(error < most, "{error} at l1_ratio {l1_ratio} in units of {unit}");
    }
}

#[test]
fn a_nearly_exact_fit_of_single_precision_columns_reaches_its_noise() {
    let x = normal(5000, 20, 4).mapv(|value| value as f32);
    let signal = x.mapv(f64::from).sum_axis(Axis(1));
    for offset in [0.0, 1e9] {
        let targets = (&signal + offset + 1e-4 * &normal(5000, 1, 5).column(0)).to_vec();
        let fit =
            Regressor { c: Some(f64::INFINITY), ..Regressor::default() }.fit(&x, &targets).unwrap();
        let predicted = fit.model.predict(&x).unwrap();
        assert!(rmse(&targets, &predicted, None).unwrap() < 1.03e-4);
        assert!(fit.summary.passes < 100, "{:?}", fit.summary);
    }
}

#[test]
fn lda_agrees_with_scikit_learn() {
    let (x, two) = (PEERS.x(), PEERS.two());
    let sparse = Untidy::new(&x);
    for (name, ids, classes) in [("lda", &two, 2), ("lda, three classes", &PEERS.three, 3)] {
        let expected = Link::logistic(classes)
            .probabilities(PEERS.models[name].scores(&x).unwrap().view())
            .unwrap();
        for features in [Features::from(x.view()), sparse.view().into()] {
            let fit = Lda { c: Some(f64::INFINITY), ..Lda::default() }.fit(features, ids).unwrap();
            assert_close(&fit.model.predict_proba(&x).unwrap(), &expected, 1e-5);
        }
    }
}

#[test]
fn lda_shrinks_and_stays_modest_with_more_columns_than_rows() {
    let ids: Vec<u32> = (0..1080).map(|row| row % 2).collect();
    let mut x = normal(1080, 200, 3);
    x.slice_mut(s![1..;2, ..]).mapv_inplace(|value| value + 0.25);
    let fit = Lda::default().fit(x.slice(s![..80, ..]), &ids[..80]).unwrap();
    let found = fit.model.predict_proba(&x).unwrap();
    let log_loss =
        (80..1080).map(|row| -found[[row, ids[row] as usize]].ln()).sum::<f64>() / 1000.0;
    assert!(log_loss < 0.35, "{log_loss}");
}

#[test]
fn a_regression_cannot_be_balanced() {
    let regressor =
        Regressor { setup: Setup { balanced: true, ..Setup::default() }, ..Regressor::default() };
    assert!(matches!(regressor.fit(&PEERS.x(), &PEERS.values), Err(Error::Unsupported(_))));
}
