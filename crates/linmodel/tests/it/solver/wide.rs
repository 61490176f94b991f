//! Wide sparse rows of many classes take dual ascent. The same rows stored densely do not, and must agree.

use alpha_loss::Alpha;
use linmodel::{AutoTrainer, Features, Folds, Labels, Problem, Settings, Setup};
use ndarray::Array2;
use ndarray_rand::rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::alpha_loss;
use super::generate::{Sparse, unscaled};

const ROWS: usize = 400;

/// Texts of 12 words, a third of them from the topic's own 20, with one label in ten at random.
fn topics(classes: usize) -> (Array2<f64>, Vec<u32>, Vec<f64>) {
    let mut rng = ChaCha8Rng::seed_from_u64(classes as u64);
    let mut x = Array2::zeros((ROWS, 600));
    let mut ids = Vec::new();
    for (row, mut words) in x.rows_mut().into_iter().enumerate() {
        let topic = row % classes;
        for word in 0..12 {
            let among = if word < 4 { 20 * topic..20 * topic + 20 } else { 0..600 };
            words[rng.random_range(among)] += 0.3;
        }
        ids.push(if rng.random_bool(0.1) { rng.random_range(0..classes) } else { topic } as u32);
    }
    (x, ids, (0..ROWS).map(|row| (row % 7 % 4) as f64 * 1e-3).collect())
}

#[test]
fn the_optimum_is_that_of_dense_rows() {
    for (classes, alpha, intercept) in
        [(3, 1.0, true), (5, 1.0, false), (18, 1.0, true), (5, 3.0, true)]
    {
        let (x, ids, weights) = topics(classes);
        let sparse = Sparse::of(&x);
        let labels = Labels::new(&ids, classes, Some(&weights)).unwrap();
        let setup = Setup { intercept, balanced: true, ..unscaled() };
        let settings = Settings { c: 2e4, ..Settings::new(alpha_loss(alpha)) };
        let fit = |x: Features| {
            Problem::new(x, labels, &setup).unwrap().fit(&settings, None).unwrap().summary
        };
        let (found, expected) = (fit(sparse.view().into()), fit((&x).into()));
        let within = if alpha == 1.0 { 2e-4 } else { 1e-2 };
        assert!(found.converged() && (found.objective / expected.objective - 1.0).abs() < within);
        assert!(found.iterations < expected.iterations, "{found:?} {expected:?}");
    }
}

#[test]
fn out_of_fold_scores_are_those_of_dense_rows() {
    let (x, ids, _) = topics(6);
    let sparse = Sparse::of(&x);
    let in_time = Folds::in_time(&Vec::from_iter((0..ROWS).map(|row| row as f64)), 3).unwrap();
    for given in [None, Some(&in_time[..])] {
        let folds = Folds { given, ..Folds::default() };
        let trainer = AutoTrainer::default().loss(Alpha::ONE).c(3.0).validate(true).folds(folds);
        let scores = |x: Features| {
            let found = trainer.clone().scaling(unscaled().scaling).fit(x, &ids).unwrap();
            let scores = found.validation.unwrap().out_of_fold.scores;
            &scores - &scores.slice(ndarray::s![.., ..1])
        };
        let expected = scores((&x).into());
        let errors = scores(sparse.view().into()) - &expected;
        assert!(errors.std(0.0) < 0.05 * expected.std(0.0), "{}", errors.std(0.0));
    }
}

#[test]
fn a_search_does_as_well_and_repeats_on_any_threads() {
    let (x, ids, _) = topics(8);
    let sparse = Sparse::of(&x);
    let fit = |x: Features, threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| AutoTrainer::default().fit(x, &ids).unwrap().validation.unwrap())
    };
    let found = fit(sparse.view().into(), 1);
    assert_eq!(found.out_of_fold.scores, fit(sparse.view().into(), 3).out_of_fold.scores);
    assert!(found.quality.log_loss < 1.02 * fit((&x).into(), 2).quality.log_loss);
}
