//! Folds, the search and the out-of-fold figures.

use alpha_loss::Alpha;
use linmodel::metrics::Metric;
use linmodel::rank::{Queries, Ranker};
use linmodel::{AutoTrainer, Folds, Labels, Scaling};
use ndarray::{Array2, Axis};
use ndarray_rand::RandomExt;
use ndarray_rand::rand::{Rng, SeedableRng};
use ndarray_rand::rand_distr::StandardNormal;
use rand_chacha::ChaCha8Rng;

fn normal(rows: usize, columns: usize, seed: u64) -> (Array2<f64>, ChaCha8Rng) {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    (Array2::random_using((rows, columns), StandardNormal, &mut rng), rng)
}

#[test]
fn copies_of_coin_tosses_teach_nothing() {
    let (x, mut rng) = normal(150, 300, 1);
    let tosses: Vec<bool> = (0..150).map(|_| rng.random()).collect();
    let rows: Vec<usize> = (0..450).map(|row| row % 150).collect();
    let labels: Vec<bool> = rows.iter().map(|&row| tosses[row]).collect();
    let fit = AutoTrainer::default().fit(&x.select(Axis(0), &rows), &labels).unwrap();
    assert!(fit.validation.unwrap().quality.confusion.accuracy() < 0.65);
}

#[test]
fn rows_that_are_equal_by_chance_are_split() {
    // One category of 50 levels gives the class, so a level that is held out whole cannot be learnt.
    let x = Array2::from_shape_fn((1000, 50), |(row, level)| f64::from(row % 50 == level));
    let ids: Vec<u32> = (0..1000).map(|row| row % 2).collect();
    let labels = Labels::new(&ids, 2, None).unwrap();
    let folds = Folds::default();
    assert_eq!(folds.assign_rows(&(&x).into(), &labels), folds.assign(&labels));
    let fit = AutoTrainer::default().fit(&x, &ids).unwrap();
    assert_eq!(fit.validation.unwrap().quality.confusion.accuracy(), 1.0);
}

#[test]
fn a_class_too_small_to_learn_stays_out_of_the_auc() {
    let (x, _) = normal(400, 2, 2);
    let mut labels: Vec<_> =
        x.column(0).iter().map(|&x| if x > 0.0 { "yes" } else { "no" }).collect();
    labels[0] = "maybe";
    let fit = AutoTrainer::default().fit(&x, &labels).unwrap();
    assert!(fit.validation.unwrap().quality.auc.unwrap() > 0.99);
}

#[test]
fn evidence_is_continuous_in_a_uniform_weight() {
    let (x, mut rng) = normal(300, 3, 3);
    let labels: Vec<bool> =
        x.column(0).iter().map(|&x| (x > 0.0) != rng.random_bool(0.1)).collect();
    let width = |weight: f64| {
        let weights = vec![weight; 300];
        let trainer = AutoTrainer::default().loss(Alpha::ONE).c(1.0 / weight).validate(true);
        let found = trainer.weights(&weights).fit(&x, &labels).unwrap().validation.unwrap();
        let rate = found.audit.summary.classes[0].flip_rate.unwrap();
        rate.high - rate.low
    };
    for weight in [1.0, 5.0, 25.0] {
        let ratio = width(0.998 * weight) / width(1.002 * weight);
        assert!((ratio - 1.0).abs() < 0.02, "{ratio} at {weight}");
    }
    assert!((width(1000.0) / width(1.0) - 1.0).abs() < 0.02);
}

/// The telling column is in units so small that the cost stays flat for decades of C.
fn with_a_stifled_column(rows: usize) -> (Array2<f64>, Vec<f64>) {
    let (mut x, _) = normal(rows, 5, 4);
    let utility = (&x.column(0) * 0.3 + x.column(4)).to_vec();
    x.column_mut(4).mapv_inplace(|value| value * 1e-4);
    (x, utility)
}

#[test]
fn a_ranker_crosses_a_plateau() {
    let (x, utility) = with_a_stifled_column(2000);
    let grades: Vec<f64> = utility.iter().map(|utility| utility.round().clamp(0.0, 2.0)).collect();
    let queries = Queries::new(&(0..2000).map(|row| row / 20).collect::<Vec<_>>());
    let fit = Ranker::default().scaling(Scaling::None).fit(&x, &grades, &queries).unwrap();
    let scores = fit.model.scorer.scores(&x).unwrap().column(0).to_vec();
    assert!(Metric::ndcg(10).measure(&grades, &scores, &queries).unwrap().mean().unwrap() > 0.99);
}

#[test]
fn a_classifier_crosses_a_plateau() {
    let (x, utility) = with_a_stifled_column(2000);
    let labels: Vec<bool> = utility.iter().map(|&utility| utility > 0.0).collect();
    let fit = AutoTrainer::default().scaling(Scaling::None).fit(&x, &labels).unwrap();
    assert!(fit.validation.unwrap().quality.confusion.accuracy() > 0.97);
}
