//! The measures against scikit-learn's values and against their definitions.

use approx::assert_relative_eq;
use linmodel::Labels;
use linmodel::metrics::{
    Confusion, auc, logistic_standard_errors, r_squared, rmse, threshold_curve,
};
use linmodel::{Error, LinearModel, Link};
use ndarray::{Array2, array, aview1};
use proptest::prelude::*;

#[test]
fn two_classes_match_scikit_learn() {
    let truth = Labels::new(&[0, 1, 1, 0, 1, 0], 2, Some(&[1.0, 2.0, 0.5, 3.0, 1.0, 1.5])).unwrap();
    let scores = array![[-1.0], [2.0], [-0.5], [0.3], [0.3], [-2.0]];
    let quality = Link::logistic(2).quality(&truth, scores.view()).unwrap();
    let confusion = &quality.confusion;
    assert_eq!(confusion.counts(), array![[2.5, 3.0], [0.5, 3.0]]);
    let found = [
        confusion.accuracy(),
        confusion.balanced_accuracy(),
        confusion.precision(1).unwrap(),
        confusion.recall(1).unwrap(),
        confusion.f1(1).unwrap(),
        quality.log_loss,
        quality.auc.unwrap(),
        quality.brier_score,
    ];
    let expected = [
        0.6111111111,
        0.6558441558,
        0.5,
        0.8571428571,
        0.6315789474,
        0.484663244,
        0.8441558442,
        0.1652046403,
    ];
    assert_relative_eq!(&found[..], &expected[..], epsilon = 1e-9);
    assert_relative_eq!(confusion.majority_accuracy(), 5.5 / 9.0);
}

#[test]
fn three_classes_match_scikit_learn() {
    let truth = Labels::new(&[0, 1, 2, 2, 1], 3, None).unwrap();
    let scores =
        array![[2.0, 0.0, 1.0], [0.5, 0.0, 1.0], [0.0, 1.0, 3.0], [1.0, 0.2, 0.0], [0.0, 2.0, 0.1]];
    let quality = Link::logistic(3).quality(&truth, scores.view()).unwrap();
    let found = [
        quality.confusion.balanced_accuracy(),
        quality.log_loss,
        quality.auc.unwrap(),
        quality.brier_score,
    ];
    assert_relative_eq!(
        &found[..],
        &[0.6666666667, 0.8211414133, 0.8333333333, 0.461219623][..],
        epsilon = 1e-9
    );
}

#[test]
fn calibration_error_is_the_gap_in_each_bin() {
    let truth = Labels::new(&[1, 0, 0, 0, 1], 2, None).unwrap();
    let scores = array![[0.75], [0.75], [0.15], [0.15], [0.15]].mapv(alpha_loss::logit);
    let quality = Link::logistic(2).quality(&truth, scores.view()).unwrap();
    assert_eq!(quality.reliability.len(), 2);
    assert_relative_eq!(
        quality.calibration_error,
        0.4 * 0.25 + 0.6 * (1.0 / 3.0 - 0.15),
        epsilon = 1e-12
    );
}

#[test]
fn extreme_scores_are_neither_clipped_nor_tied() {
    let truth = Labels::new(&[0, 1, 0, 1], 2, None).unwrap();
    let scores = array![[800.0], [4e6], [-4e6], [-200.0]];
    let quality = Link::logistic(2).quality(&truth, scores.view()).unwrap();
    assert_eq!((quality.log_loss, quality.auc), (250.0, Some(0.75)));
}

#[test]
fn one_class_leaves_auc_undefined_and_the_rest_alone() {
    let truth = Labels::new(&[1, 1], 2, None).unwrap();
    let quality = Link::logistic(2).quality(&truth, array![[1.0], [-1.0]].view()).unwrap();
    assert_eq!((quality.auc, quality.confusion.recall(0)), (None, None));
    assert_eq!(quality.confusion.balanced_accuracy(), 0.5);
}

#[test]
fn curves_have_a_point_for_each_distinct_score() {
    let truth = Labels::new(&[1, 0, 1, 0], 2, None).unwrap();
    let curve = threshold_curve(&truth, 1, aview1(&[3.0, 0.0, -0.0, -1.0])).unwrap().unwrap();
    let points: Vec<_> =
        curve.iter().map(|p| (p.false_positive_rate, p.recall, p.precision)).collect();
    assert_eq!(points, [(0.0, 0.5, 1.0), (0.5, 1.0, 2.0 / 3.0), (1.0, 1.0, 0.5)]);
}

#[test]
fn regression_matches_scikit_learn() {
    let (truth, predicted) = ([3.0, -0.5, 2.0, 7.0], [2.5, 0.0, 2.0, 8.0]);
    let weights = Some(&[1.0, 2.0, 0.0, 0.5][..]);
    let found = [
        rmse(&truth, &predicted, weights).unwrap(),
        r_squared(&truth, &predicted, weights).unwrap().unwrap(),
    ];
    assert_relative_eq!(&found[..], &[0.5976143047, 0.9507042254][..], epsilon = 1e-9);
    assert_eq!(r_squared(&[0.1; 3], &[0.0; 3], None), Ok(None));
}

#[test]
fn bad_input_is_an_error() {
    let truth = Labels::new(&[0, 1], 2, None).unwrap();
    assert!(matches!(Labels::new(&[0, 2], 2, None), Err(Error::BadClass { row: 1, .. })));
    assert!(matches!(Labels::new(&[0], 2, Some(&[-1.0])), Err(Error::BadWeight { row: 0, .. })));
    assert!(matches!(
        auc(&truth, 1, aview1(&[0.0, f64::NAN])),
        Err(Error::NotANumber { row: 1, .. })
    ));
    assert!(matches!(Confusion::new(&truth, &[0]), Err(Error::Shape { .. })));
    let empty = Labels::new(&[], 2, None).unwrap();
    assert_eq!(
        Link::logistic(2).quality(&empty, Array2::zeros((0, 1)).view()),
        Err(Error::NothingToMeasure)
    );
}

#[test]
fn standard_errors_need_columns_in_order() {
    let x = array![[0.0, 10.0], [1.0, 0.0], [2.0, 30.0], [3.0, -20.0]];
    let model = LinearModel { weights: array![[0.5, 0.0]], intercepts: array![0.0] };
    let errors =
        |columns| logistic_standard_errors(&model, (&x).into(), None, &[1.5, 5.0], columns);
    assert!(errors(&[0, 1]).unwrap().iter().all(Option::is_some));
    assert!([&[1, 0], &[0, 0], &[0, 2]].iter().all(|&columns| errors(columns).is_err()));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::with_cases(64) })]

    #[test]
    fn auc_counts_weighted_pairs(rows in prop::collection::vec((0u32..2, -3i8..3, 0u8..4), 1..30)) {
        let ids: Vec<u32> = rows.iter().map(|row| row.0).collect();
        let scores: Vec<f64> = rows.iter().map(|row| row.1.into()).collect();
        let weights: Vec<f64> = rows.iter().map(|row| row.2.into()).collect();
        let (mut won, mut pairs) = (0.0, 0.0);
        for positive in rows.iter().filter(|row| row.0 == 1) {
            for negative in rows.iter().filter(|row| row.0 == 0) {
                let weight = f64::from(positive.2 * negative.2);
                won += weight * f64::from((positive.1 - negative.1).signum() + 1) / 2.0;
                pairs += weight;
            }
        }
        let found = auc(&Labels::new(&ids, 2, Some(&weights)).unwrap(), 1, aview1(&scores)).unwrap();
        prop_assert_eq!(found.is_some(), pairs > 0.0);
        prop_assert!(found.is_none_or(|area| (area - won / pairs).abs() < 1e-12));
    }
}
