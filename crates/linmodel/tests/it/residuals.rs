//! The audit of numeric labels, on generated rows with planted errors.

use linmodel::least_squares::Regressor;
use linmodel::{Error, OutOfFold, ValueIssues, Values};
use ndarray::Array2;
use ndarray_rand::rand::{Rng, SeedableRng};
use ndarray_rand::rand_distr::StandardNormal;
use rand_chacha::ChaCha8Rng;

const ROWS: usize = 1000;

/// Three normal features, and a label from their sum and a normal noise.
fn draw(label: impl Fn(f64, f64) -> f64) -> (Array2<f64>, Vec<f64>) {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let x = Array2::from_shape_simple_fn((ROWS, 3), || rng.sample::<f64, _>(StandardNormal));
    let labels =
        x.rows().into_iter().map(|row| label(row.sum(), rng.sample(StandardNormal))).collect();
    (x, labels)
}

fn audit(x: &Array2<f64>, labels: &[f64]) -> ValueIssues {
    let cross_fit = |values: Values| {
        let fit = Regressor::default().validate(true).fit_values(x.into(), values)?;
        fit.out_of_fold.ok_or(Error::NothingToMeasure)
    };
    ValueIssues::find(Values::new(labels, None).unwrap(), cross_fit).unwrap()
}

fn flagged(issues: &ValueIssues) -> Vec<usize> {
    (0..ROWS).filter(|&row| issues.flagged[row]).collect()
}

#[test]
fn clean_labels_get_no_flag_and_standard_residuals() {
    let (x, labels) = draw(|sum, noise| 50.0 + 10.0 * sum + 2.0 * noise);
    let issues = audit(&x, &labels);
    let spread = (issues.z.iter().map(|z| z * z).sum::<f64>() / ROWS as f64).sqrt();
    assert!(
        flagged(&issues).is_empty() && !issues.logarithmic && (spread - 1.0).abs() < 0.1,
        "{spread}"
    );
}

#[test]
fn gross_errors_hide_no_small_one_and_drag_no_suggestion() {
    let (x, truth) = draw(|sum, noise| 100.0 + 5.0 * sum + noise);
    for (every, factor) in [(500, 1e200), (20, 1000.0), (5, 10.0), (5, 0.0)] {
        let mut labels = truth.clone();
        labels.iter_mut().step_by(every).for_each(|label| *label *= factor);
        labels[3] += 14.0;
        let issues = audit(&x, &labels);
        let wrong: Vec<_> = (0..ROWS).filter(|&row| labels[row] != truth[row]).collect();
        assert_eq!(flagged(&issues), wrong, "{factor}");
        assert_eq!(issues.ranking()[wrong.len() - 1], 3);
        let miss = truth.iter().zip(&issues.suggested).map(|(a, b)| (a - b).abs()).sum::<f64>()
            / ROWS as f64;
        // The noise alone misses by 0.8.
        assert!(miss < 0.95, "{factor}: {miss}");
    }
}

#[test]
fn among_skewed_labels_a_lost_digit_outranks_the_largest_honest_one() {
    let (x, mut labels) = draw(|sum, noise| (10.0 + sum + 0.2 * noise).exp());
    (labels[10], labels[20], labels[30]) = (labels[10] / 10.0, labels[20] * 10.0, -1.0);
    let issues = audit(&x, &labels);
    assert!(issues.logarithmic);
    assert_eq!(flagged(&issues), [10, 20, 30]);
}

#[test]
fn each_row_is_measured_by_the_noise_at_its_own_level() {
    let (x, mut labels) = draw(|sum, noise| 20.0 * sum + noise * if sum > 0.0 { 5.0 } else { 0.5 });
    let quiet = (0..ROWS).find(|&row| x.row(row).sum() < -1.5).unwrap();
    labels[quiet] += 8.0;
    assert_eq!(audit(&x, &labels).ranking()[0], quiet);
}

#[test]
fn an_exact_rule_flags_only_its_exception() {
    let (x, mut labels) = draw(|sum, _| sum);
    labels[7] += 0.1;
    assert_eq!(flagged(&audit(&x, &labels)), [7]);
}

#[test]
fn labels_whose_range_overflows_are_an_error() {
    let labels = [f64::MIN, f64::MAX].repeat(10);
    let zeros = |_: Values| Ok::<_, Error>(OutOfFold::new(Array2::zeros((20, 1)), None));
    let found = ValueIssues::find(Values::new(&labels, None).unwrap(), zeros);
    assert!(matches!(found, Err(Error::Setting { name: "the range of the labels", .. })));
}
