use std::ops::ControlFlow;
use std::sync::Arc;

use alpha_loss::{Alpha, AlphaLoss};
use approx::assert_abs_diff_eq;
use linmodel::Labels;
use linmodel::metrics::Quality;
use linmodel::{
    AutoFit, AutoTrainer, Classes, CsrView, Error, Folds, Identifiability, Link, Loss, Setup,
};
use ndarray::{Array2, Axis, array};

use super::Sample;

/// The numeric columns of a fixture, and the class ids of its last column.
fn read(name: &str) -> (Array2<f64>, Vec<u32>) {
    let path = format!("{}/tests/data/{name}.csv", env!("CARGO_MANIFEST_DIR"));
    let records: Vec<_> =
        csv::Reader::from_path(path).unwrap().into_records().map(Result::unwrap).collect();
    let columns = records[0].len() - 1;
    let labels: Vec<&str> = records.iter().map(|record| &record[columns]).collect();
    (
        Array2::from_shape_fn((records.len(), columns), |(row, column)| {
            records[row][column].parse().unwrap()
        }),
        Classes::encode(&labels).1,
    )
}

fn quality(fit: &AutoFit, x: &Array2<f64>, labels: &[u32]) -> Quality {
    let truth = Labels::new(labels, fit.model.link().unwrap().classes(), None).unwrap();
    fit.model.link().unwrap().quality(&truth, fit.model.scores(x).unwrap().view()).unwrap()
}

fn probabilities(fit: &AutoFit, x: &Array2<f64>) -> Array2<f64> {
    fit.model.predict_proba(x).unwrap()
}

fn assert_close(left: Array2<f64>, right: Array2<f64>, epsilon: f64) {
    let gap = (left - right).fold(0.0, |gap, difference| difference.abs().max(gap));
    assert!(gap < epsilon, "{gap}");
}

#[test]
fn planted_flips_are_found_and_undone() {
    let (x, labels) = read("planted-label-flips/train");
    let flipped = read("planted-label-flips/truth").1;
    let fit = AutoTrainer { denoise: true, ..AutoTrainer::default() }.fit(&x, &labels).unwrap();
    let (x_test, clean) = read("planted-label-flips/score");
    // Plain logistic regression has 0.924 and 0.272.
    let test = quality(&fit, &x_test, &clean);
    assert!(test.confusion.accuracy() >= 0.93 && test.log_loss < 0.16, "{test:?}");

    let scores = fit.model.scores(&x).unwrap();
    let by_sign: Vec<u32> = scores.iter().map(|&score| u32::from(score > 0.0)).collect();
    assert_eq!(fit.model.link().unwrap().predict(scores.view()).unwrap(), by_sign);
    assert_eq!(fit.model.link().unwrap().decisions(scores.view()).unwrap(), scores);

    let validation = fit.validation.unwrap();
    let audit = validation.audit;
    assert!(audit.rows.ranking()[..60].iter().filter(|&&row| flipped[row] == 1).count() >= 48);
    assert!((45.0..75.0).contains(&audit.rows.p_wrong.iter().sum::<f64>()));
    assert!(audit.summary.suggests_denoising() && validation.comparison.unwrap().helped());
    let chosen = (fit.alpha.map(Alpha::get), fit.c);
    assert!(validation.trials.iter().any(|trial| (trial.alpha, trial.setting) == chosen));
}

#[test]
fn a_class_of_one_row_is_kept_and_not_judged() {
    let (x, labels) = read("one-row-class/train");
    for denoise in [false, true] {
        let fit = AutoTrainer { denoise, ..AutoTrainer::default() }.fit(&x, &labels).unwrap();
        assert!(quality(&fit, &x, &labels).confusion.accuracy() > 0.8);
        let validation = fit.validation.unwrap();
        assert!(validation.quality.log_loss.is_finite());
        assert_eq!(validation.audit.summary.classes[3].verdict, Identifiability::TooFewRows);
        assert_eq!((labels[38], validation.audit.rows.p_wrong[38]), (3, 0.0));
    }
}

#[test]
fn a_larger_alpha_is_chosen_for_flips_and_helps() {
    for rates in [&[0.05, 0.35][..], &[0.3, 0.3, 0.3]] {
        let [train, test] = [1, 2].map(|seed| Sample::draw(3000, 12.0, rates, 30, seed));
        let fit = |trainer: AutoTrainer| trainer.fit(&train.x, &train.given).unwrap();
        let automatic = fit(AutoTrainer::default());
        let plain = fit(AutoTrainer {
            loss: Loss::Alpha(Alpha::ONE),
            c: Some(1.0),
            ..AutoTrainer::default()
        });
        let accuracy = |fit| quality(fit, &test.x, &test.truth).confusion.accuracy();
        assert!(automatic.alpha.unwrap().get() > 1.0);
        assert!(accuracy(&automatic) > accuracy(&plain) + 0.02);
    }
}

#[test]
fn labels_without_signal_give_the_base_rate() {
    let labels: Vec<u32> = (0..150).map(|row| u32::from(row % 3 == 0)).collect();
    let (mut log_loss, mut flagged) = (0.0, 0);
    for seed in 0..20 {
        let [train, test] =
            [seed, seed + 100].map(|seed| Sample::draw(150, 1.0, &[0.0, 0.0], 20, seed));
        let fit = AutoTrainer::default().fit(&train.x, &labels).unwrap();
        log_loss += quality(&fit, &test.x, &labels).log_loss / 20.0;
        flagged += fit.validation.unwrap().audit.summary.flagged;
    }
    assert!(log_loss < 0.6365 * 1.02 && flagged < 20, "{log_loss}, {flagged}");
}

#[test]
fn random_labels_are_seldom_flagged_however_many() {
    for rows in [300, 3000] {
        let is_flagged = |&seed: &u64| {
            let [data, other] =
                [seed, seed + 100].map(|seed| Sample::draw(rows, 1.0, &[0.0; 2], 14, seed));
            let fit = AutoTrainer::default().fit(&data.x, &other.given).unwrap();
            fit.validation.unwrap().audit.summary.flagged > 0
        };
        assert!((0..30).filter(is_flagged).count() <= 4);
    }
}

#[test]
fn flips_are_flagged_in_small_tables_and_in_one_overlapping_class() {
    for (rows, rates, least) in [(300, [0.2, 0.2], 0.4), (6000, [0.0, 0.4], 0.2)] {
        let (mut hits, mut claims) = (0, 0);
        for seed in 0..10 {
            let sample = Sample::draw(rows, 2.5, &rates, 8, seed);
            let fit = AutoTrainer::default().fit(&sample.x, &sample.given).unwrap();
            for (row, flagged) in fit.validation.unwrap().audit.rows.flagged.into_iter().enumerate()
            {
                let wrong = sample.given[row] != sample.truth[row];
                hits += u32::from(flagged && wrong);
                claims += u32::from(flagged) + u32::from(wrong);
            }
        }
        let f1 = 2.0 * f64::from(hits) / f64::from(claims);
        assert!(f1 > least, "{rows} rows: {f1}");
    }
}

#[test]
fn fixed_settings_make_one_fit_with_the_own_link() {
    let sample = Sample::draw(200, 3.0, &[0.1, 0.1], 2, 5);
    let alpha = Alpha::new(3.0).unwrap();
    let fixed = AutoTrainer { loss: Loss::Alpha(alpha), c: Some(0.7), ..AutoTrainer::default() };
    let fit = fixed.fit(&sample.x, &sample.given).unwrap();
    assert!(fit.validation.is_none());
    assert_eq!(fit.model.link().cloned(), Link::of_loss(&AlphaLoss::new(alpha), 2));

    let sigmoid_loss = AutoTrainer { loss: Loss::Alpha(Alpha::INFINITY), ..fixed };
    let fit = sigmoid_loss.fit(&sample.x, &sample.given).unwrap();
    assert!(fit.c == 0.7 && fit.validation.is_none());
    assert_ne!(fit.model.link().unwrap(), &Link::logistic(2));
}

#[test]
fn weights_equal_repeats_on_given_folds() {
    let sample = Sample::draw(120, 4.0, &[0.1, 0.1, 0.1], 3, 6);
    let weights: Vec<f64> = (0..120).map(|row| f64::from(row % 5)).collect();
    let fit = |rows: Vec<usize>, weights| {
        let labels: Vec<u32> = rows.iter().map(|&row| sample.given[row]).collect();
        let folds: Vec<u8> = rows.iter().map(|row| (row % 3) as u8).collect();
        let trainer = AutoTrainer {
            // Above α = 1, two routes may end in different local minima.
            loss: Loss::Alpha(Alpha::ONE),
            tol: 1e-13,
            weights,
            folds: Folds { given: Some(&folds), ..Folds::default() },
            ..AutoTrainer::default()
        };
        probabilities(&trainer.fit(&sample.x.select(Axis(0), &rows), &labels).unwrap(), &sample.x)
    };
    let repeated = (0..120).flat_map(|row| std::iter::repeat_n(row, row % 5)).collect();
    assert_close(fit((0..120).collect(), Some(&weights)), fit(repeated, None), 1e-5);
}

#[test]
fn sparse_rows_and_other_thread_counts_change_nothing() {
    let sample = Sample::draw(5000, 5.0, &[0.2, 0.1, 0.0], 5, 7);
    let trainer = AutoTrainer { tol: 1e-6, ..AutoTrainer::default() };
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| trainer.fit(&sample.x, &sample.given).unwrap())
    };
    let (one, three) = (on(1), on(3));
    assert_eq!((one.model.linear(), one.model.link()), (three.model.linear(), three.model.link()));

    let starts: Vec<u32> = (0..=5000).map(|row| 8 * row).collect();
    let columns: Vec<u32> = (0..40_000).map(|entry| entry % 8).collect();
    let sparse = CsrView::new(8, &starts[..], &columns[..], sample.x.as_slice().unwrap()).unwrap();
    let fit = trainer.fit(sparse, &sample.given).unwrap();
    assert_close(probabilities(&fit, &sample.x), probabilities(&one, &sample.x), 0.03);
    assert_eq!(one.validation.unwrap().audit, three.validation.unwrap().audit);
}

#[test]
fn an_l1_penalty_finds_the_column_that_matters() {
    let sample = Sample::draw(400, 3.0, &[0.0, 0.0], 60, 8);
    let fit = AutoTrainer { l1_ratio: 1.0, ..AutoTrainer::default() }
        .fit(&sample.x, &sample.given)
        .unwrap();
    assert!(
        fit.model.linear().weights[[0, 0]] > 0.0
            && fit.model.linear().weights.iter().filter(|&&weight| weight != 0.0).count() < 15
    );
}

#[test]
fn too_few_rows_get_a_plain_fit_unless_validation_is_demanded() {
    let x = array![[0.0], [1.0], [5.0]];
    let fit = AutoTrainer { denoise: true, ..AutoTrainer::default() }.fit(&x, &[0, 0, 1]).unwrap();
    assert!(fit.validation.is_none() && fit.c == 1.0);
    let demanding = AutoTrainer { validate: true, ..AutoTrainer::default() };
    assert_eq!(demanding.fit(&x, &[0, 0, 1]).unwrap_err(), Error::TooFewToCrossValidate);
    assert_eq!(demanding.fit(&x, &[1, 1, 1]).unwrap_err(), Error::OneClass);
}

#[test]
fn progress_can_cancel() {
    let sample = Sample::draw(200, 3.0, &[0.1, 0.1], 2, 9);
    let trainer = AutoTrainer {
        progress: Some(Arc::new(|_| ControlFlow::Break(()))),
        ..AutoTrainer::default()
    };
    assert_eq!(trainer.fit(&sample.x, &sample.given).unwrap_err(), Error::Cancelled);
}

#[test]
fn a_clean_rare_class_is_left_alone() {
    for (seed, signal) in [0.5, 1.0, 2.0, 4.0].into_iter().cycle().take(8).enumerate() {
        let sample = Sample::draw(8000, signal, &[0.0, 0.0], 5, seed as u64);
        let kept: Vec<usize> =
            (0..8000).filter(|&row| sample.given[row] == 0 || row % 40 == 0).collect();
        let labels: Vec<u32> = kept.iter().map(|&row| sample.given[row]).collect();
        let fit = AutoTrainer::default().fit(&sample.x.select(Axis(0), &kept), &labels).unwrap();
        assert_eq!(fit.validation.unwrap().audit.summary.flagged, 0, "seed {seed}");
    }
}

#[test]
fn automatic_scales_do_not_inflate_what_is_rare() {
    let scales = |x: Array2<f64>| {
        let ids: Vec<u32> = (0..200).map(|row| row % 2).collect();
        linmodel::Problem::new(&x, Labels::new(&ids, 2, None).unwrap(), &Setup::default())
            .unwrap()
            .scales()
            .to_vec()
    };
    let table = Array2::from_shape_fn((200, 3), |(row, column)| {
        [f64::from(row < 2), 3.0 * f64::from(row < 150), 10.0 + 4.0 * (row % 2) as f64][column]
    });
    assert_abs_diff_eq!(&scales(table)[..], &[1.0, 3.0, 2.0][..], epsilon = 1e-6);
    let words = Array2::from_shape_fn((200, 4), |(row, column)| {
        [0.2, 0.3, 0.5, 900.0][column] * f64::from(row % 50 == column)
    });
    assert_abs_diff_eq!(&scales(words)[..], &[0.5, 0.5, 0.5, 900.0][..], epsilon = 1e-4);
}

#[test]
fn a_small_table_of_counts_gives_its_frequencies() {
    let x = array![[0.0], [0.0], [1.0], [1.0], [2.0], [2.0]];
    let weights = Some(&[900.0, 100.0, 500.0, 500.0, 100.0, 900.0][..]);
    let trainer = AutoTrainer { weights, ..AutoTrainer::default() };
    let fit = trainer.fit(&x, &[0, 1, 0, 1, 0, 1]).unwrap();
    assert_abs_diff_eq!(probabilities(&fit, &x)[[0, 1]], 0.1, epsilon = 0.005);
}

#[test]
fn the_sigmoid_loss_keeps_every_class() {
    let sample = Sample::draw(600, 4.0, &[0.15; 3], 5, 10);
    let trainer = AutoTrainer { loss: Loss::Alpha(Alpha::INFINITY), ..AutoTrainer::default() };
    let fit = trainer.fit(&sample.x, &sample.given).unwrap();
    assert!(quality(&fit, &sample.x, &sample.truth).confusion.accuracy() > 0.75);
}

#[test]
fn the_flags_of_a_rare_class_do_not_hang_on_the_seed() {
    // About 7% of the rows are positive, and a fifth of all labels are flipped.
    let mut sample = Sample::draw(5000, 1.3, &[0.2, 0.2], 19, 11);
    let noise = Sample::draw(5000, 1.0, &[0.0, 0.0], 0, 12).x;
    for row in 0..5000 {
        let flipped = sample.given[row] != sample.truth[row];
        sample.given[row] =
            u32::from((sample.x[[row, 0]] + 1.7 * noise[[row, 0]] > 3.2) != flipped);
    }
    let flagged = |seed| {
        let trainer =
            AutoTrainer { folds: Folds { seed, ..Folds::default() }, ..AutoTrainer::default() };
        trainer.fit(&sample.x, &sample.given).unwrap().validation.unwrap().audit.summary.flagged
    };
    let counts: Vec<usize> = (0..8).map(flagged).collect();
    assert!(counts.iter().all(|count| (850..1150).contains(count)), "{counts:?}");
}
