use approx::assert_abs_diff_eq;
use linmodel::Labels;
use linmodel::metrics::Quality;
use linmodel::{Calibration, Identifiability, Link, ProbabilityOptions};
use ndarray::Array2;

use super::Sample;

const DENOISE: ProbabilityOptions = ProbabilityOptions { denoise: true, balanced: false };

fn calibrate(sample: &Sample, classes: usize, own: Option<Link>) -> Calibration {
    Calibration::fit(&Labels::new(&sample.given, classes, None).unwrap(), sample.x.view(), own)
        .unwrap()
}

fn quality(labels: &[u32], scores: &Array2<f64>, link: &Link) -> Quality {
    link.quality(&Labels::new(labels, link.classes(), None).unwrap(), scores.view()).unwrap()
}

#[test]
fn planted_rates_and_both_kinds_of_probability_are_recovered() {
    for rates in [&[0.1, 0.3][..], &[0.0, 0.4], &[0.3, 0.0, 0.1, 0.2]] {
        let mut sample = Sample::draw(20_000, 8.0, rates, 0, 1);
        let best = quality(&sample.truth, &sample.x, &Link::logistic(rates.len())).log_loss;
        sample.x.mapv_inplace(|logit| logit * 1e-3 - 1.0);
        let calibration = calibrate(&sample, rates.len(), None);
        for (found, &rate) in calibration.flip_rates().iter().zip(rates) {
            assert_abs_diff_eq!(found.value, rate, epsilon = 0.02);
        }
        assert!(
            quality(&sample.truth, &sample.x, &calibration.link(DENOISE).unwrap()).log_loss
                < best + 0.005
        );
        assert!(
            quality(
                &sample.given,
                &sample.x,
                &calibration.link(ProbabilityOptions::default()).unwrap()
            )
            .calibration_error
                < 0.015
        );
    }
}

#[test]
fn intervals_cover_the_planted_rate() {
    let covers = |seed: &u64| {
        let rate =
            calibrate(&Sample::draw(2000, 8.0, &[0.1, 0.2], 0, *seed), 2, None).flip_rates()[1];
        assert!(rate.high - rate.low < 0.1);
        (rate.low..rate.high).contains(&0.2)
    };
    assert!((0..100).filter(covers).count() >= 88);
}

#[test]
fn clean_small_samples_keep_the_own_link_and_raise_few_flags() {
    for classes in [2, 3] {
        let (mut kept, mut undecided, mut flagged) = (0, 0, 0);
        for seed in 0..40 {
            let sample = Sample::draw(200, 1.0, &vec![0.0; classes], 0, seed);
            let truth = Labels::new(&sample.given, classes, None).unwrap();
            let calibration = calibrate(&sample, classes, Some(Link::logistic(classes)));
            let summary = calibration.audit(&truth, sample.x.view()).unwrap().summary;
            kept += usize::from(
                calibration.link(ProbabilityOptions::default()).unwrap() == Link::logistic(classes),
            );
            undecided += usize::from(summary.cannot_tell_from_overlap());
            flagged += summary.flagged;
        }
        // Even the true model misclassifies about 70 of the 200 rows; a fifth of that may be flagged.
        assert!(
            kept >= 36 && undecided >= 36 && flagged / 40 < 14,
            "{kept}, {undecided}, {flagged}"
        );
    }
}

#[test]
fn the_audit_knows_how_many_of_its_flags_are_false() {
    let (mut expected, mut found) = ([0.0; 2], [0.0; 2]);
    for seed in 0..20 {
        let sample = Sample::draw(10_000, 10.0, &[0.2, 0.2], 0, seed);
        let audit = calibrate(&sample, 2, None)
            .audit(&Labels::new(&sample.given, 2, None).unwrap(), sample.x.view())
            .unwrap();
        for (row, &flagged) in audit.rows.flagged.iter().enumerate() {
            let wrong = sample.given[row] != sample.truth[row];
            found = [found[0] + f64::from(wrong), found[1] + f64::from(flagged && !wrong)];
        }
        let summary = audit.summary;
        let wrong: f64 = audit.rows.p_wrong.iter().sum();
        expected = [expected[0] + wrong, expected[1] + summary.expected_false_flags];
        assert_eq!(summary.flagged, audit.rows.flagged.iter().filter(|&&flagged| flagged).count());
        assert!(
            summary.suggests_denoising()
                && summary.classes.iter().all(|class| class.verdict == Identifiability::Measured)
        );
    }
    assert_abs_diff_eq!(expected[0] / found[0], 1.0, epsilon = 0.02);
    assert_abs_diff_eq!(expected[1] / found[1], 1.0, epsilon = 0.08);
}

#[test]
fn balanced_probabilities_assume_equal_priors() {
    let sample = Sample::draw(20_000, 2.0, &[0.0, 0.0], 0, 3);
    // Dropping most positives changes the prior and nothing else.
    let kept: Vec<usize> =
        (0..20_000).filter(|&row| sample.given[row] == 0 || row % 5 == 0).collect();
    let labels: Vec<u32> = kept.iter().map(|&row| sample.given[row]).collect();
    let scores = sample.x.select(ndarray::Axis(0), &kept);
    let calibration =
        Calibration::fit(&Labels::new(&labels, 2, None).unwrap(), scores.view(), None).unwrap();
    for (balanced, expected) in [(true, 0.5), (false, 1.0 / 6.0)] {
        let link = calibration.link(ProbabilityOptions { denoise: false, balanced }).unwrap();
        assert_abs_diff_eq!(
            link.probabilities(ndarray::array![[0.0]].view()).unwrap()[[0, 1]],
            expected,
            epsilon = 0.03
        );
    }
}

#[test]
fn survey_weights_add_no_evidence() {
    let sample = Sample::draw(300, 3.0, &[0.1, 0.1], 0, 4);
    let evidence = |weight: f64| {
        let weights = vec![weight; 300];
        Calibration::fit(
            &Labels::new(&sample.given, 2, Some(&weights)).unwrap(),
            sample.x.view(),
            None,
        )
        .unwrap()
        .evidence_for_flips()
    };
    assert_abs_diff_eq!(evidence(1e5), evidence(1.0), epsilon = 1e-6);
    assert_abs_diff_eq!(evidence(1e-3), evidence(1.0), epsilon = 1e-6);
}

#[test]
fn constant_separating_and_wild_scores_give_usable_links() {
    let labels: Vec<u32> = (0..100).map(|row| u32::from(row >= 75)).collect();
    let log_loss = |score: &dyn Fn(usize) -> f64| {
        let scores = Array2::from_shape_fn((100, 1), |(row, _)| score(row));
        let calibration =
            Calibration::fit(&Labels::new(&labels, 2, None).unwrap(), scores.view(), None).unwrap();
        quality(&labels, &scores, &calibration.link(ProbabilityOptions::default()).unwrap())
            .log_loss
    };
    assert_abs_diff_eq!(log_loss(&|_| 7.0), 0.5623, epsilon = 0.005);
    assert!((1e-4..0.05).contains(&log_loss(&|row| f64::from(labels[row]))));
    assert!(log_loss(&|row| if row == 0 { f64::INFINITY } else { f64::from(labels[row]) }) < 0.15);
}

#[test]
fn many_classes_are_calibrated_too() {
    for classes in [40, 260] {
        let sample = Sample::draw(30 * classes.max(250), 8.0, &vec![0.2; classes], 0, 5);
        let calibration = calibrate(&sample, classes, None);
        let mean_rate =
            calibration.flip_rates().iter().map(|rate| rate.value).sum::<f64>() / classes as f64;
        assert_abs_diff_eq!(mean_rate, 0.2, epsilon = 0.05);
        let best = quality(&sample.truth, &sample.x, &Link::logistic(classes)).log_loss;
        let found = quality(&sample.truth, &sample.x, &calibration.link(DENOISE).unwrap()).log_loss;
        assert!(found < best + 0.05, "{classes} classes: {found} against {best}");
    }
}

#[test]
fn the_link_of_over_a_thousand_classes_is_small_and_right() {
    let sample = Sample::draw(5000, 300.0, &[0.2; 1100], 0, 6);
    let link = calibrate(&sample, 1100, None).link(ProbabilityOptions::default()).unwrap();
    let saved = serde_json::to_string(&link).unwrap();
    assert!(saved.contains("smoothed") && saved.len() < 50 * 1100);
    let chances =
        serde_json::from_str::<Link>(&saved).unwrap().probabilities(sample.x.view()).unwrap();
    let of_truth =
        sample.truth.iter().enumerate().map(|(row, &class)| chances[[row, class as usize]]);
    assert_abs_diff_eq!(of_truth.sum::<f64>() / 5000.0, 0.8, epsilon = 0.03);
}
