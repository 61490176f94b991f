use linmodel::{
    AutoTrainer, Error, Estimate, Labels, Link, Review, Reviewed, scores_of_probabilities,
};
use ndarray::{Array2, ArrayView2, s};

use super::Sample;

/// Three classes, labelled by a rule that calls every row of class 1 class 0 if its last column is positive.
fn labelled_by_a_rule(rows: usize, seed: u64) -> Sample {
    let mut sample = Sample::draw(rows, 6.0, &[0.0; 3], 5, seed);
    for (label, last) in sample.given.iter_mut().zip(sample.x.column(7)) {
        if *label == 1 && *last > 0.0 {
            *label = 0;
        }
    }
    sample
}

fn out_of_fold(sample: &Sample) -> Array2<f64> {
    AutoTrainer::default()
        .fit(&sample.x, &sample.given)
        .unwrap()
        .validation
        .unwrap()
        .out_of_fold
        .scores
}

fn review<'a>(sample: &'a Sample, views: &[ArrayView2<f64>], seed: u64) -> Review<'a> {
    let labels = Labels::new(&sample.given, views[0].ncols().max(2), None).unwrap();
    Review::new(&labels, views, Some((&sample.x).into()), seed).unwrap()
}

/// Answers `rounds` rounds of `each` rows, on top of the rows that are `checked` already.
fn answer(
    review: &Review,
    truth: &[u32],
    checked: &mut [Option<u32>],
    rounds: usize,
    each: usize,
) -> Reviewed {
    for _ in 0..rounds {
        for next in review.audit(checked).unwrap().next_rows(each, &[]) {
            assert!(checked[next.row].replace(truth[next.row]).is_none());
        }
    }
    review.audit(checked).unwrap()
}

fn differences(left: &[u32], right: &[u32]) -> usize {
    left.iter().zip(right).filter(|(left, right)| left != right).count()
}

fn covers(estimate: Option<Estimate>, value: f64) -> bool {
    estimate.is_some_and(|estimate| (estimate.low..=estimate.high).contains(&value))
}

#[test]
fn checked_rows_mend_a_pattern_and_train_a_better_model() {
    let [sample, test] = [1, 2].map(|seed| labelled_by_a_rule(4000, seed));
    let review = review(&sample, &[out_of_fold(&sample).view()], 0);
    let mut checked = vec![None; 4000];
    let reviewed = answer(&review, &sample.truth, &mut checked, 8, 25);
    let (wrong, rows) = (differences(&sample.given, &sample.truth), &reviewed.audit.rows);
    let left = differences(&rows.suggested, &sample.truth);
    assert!(wrong > 600 && left < wrong / 3, "{left} of {wrong}");
    for (row, truth) in checked.iter().enumerate().filter_map(|(row, &truth)| Some((row, truth?))) {
        let is_wrong = truth != sample.given[row];
        assert_eq!(
            (rows.suggested[row], rows.flagged[row], rows.p_wrong[row]),
            (truth, is_wrong, f64::from(is_wrong))
        );
    }
    let commonest = reviewed.checks.mistakes[0];
    assert_eq!((commonest.given, commonest.truth), (0, 1));

    let train = |ids: &[u32], weights: Option<&[f64]>, x: &Array2<f64>| {
        let fit =
            AutoTrainer::default().fit_labels((&sample.x).into(), Labels::new(ids, 3, weights)?)?;
        fit.model.link().unwrap().predict(fit.model.scores(x)?.view())
    };
    let errors =
        |ids, weights| differences(&train(ids, weights, &test.x).unwrap(), &test.truth) as f64;
    let (ids, weights) = reviewed.training_labels();
    let least = errors(&sample.truth, None);
    let lost = [errors(&ids, Some(&weights)), errors(&sample.given, None)].map(|all| all - least);
    assert!(lost[0] < lost[1] / 4.0, "{lost:?}");
    let accuracy = review
        .accuracy_after_training(&checked, |ids, weights| train(ids, Some(weights), &sample.x));
    assert!(covers(accuracy.unwrap(), 1.0 - (least + lost[0]) / 4000.0));
}

#[test]
fn checks_do_no_harm_where_flips_are_random() {
    let sample = Sample::draw(20_000, 3.0, &[0.2, 0.2], 20, 3);
    let review = review(&sample, &[sample.x.slice(s![.., ..1])], 0);
    let mut checked = vec![None; 20_000];
    let [before, after] = [0, 4].map(|rounds| {
        let reviewed = answer(&review, &sample.truth, &mut checked, rounds, 50);
        differences(&reviewed.audit.rows.suggested, &sample.truth)
    });
    assert!(after < before, "{before}, {after}");
}

#[test]
fn intervals_cover_and_are_narrow_whatever_was_picked_by_hand() {
    let sample = labelled_by_a_rule(2000, 4);
    let scores = out_of_fold(&sample);
    let wrong: Vec<usize> =
        (0..2000).filter(|&row| sample.given[row] != sample.truth[row]).collect();
    let predicted = Link::logistic(3).predict(scores.view()).unwrap();
    let accuracy = 1.0 - differences(&predicted, &sample.truth) as f64 / 2000.0;
    let (mut covered, mut estimates, mut widths) = ([0; 2], 0.0, 0.0);
    for seed in 0..100 {
        let review = review(&sample, &[scores.view()], seed);
        let mut checked = vec![None; 2000];
        wrong[..100].iter().for_each(|&row| checked[row] = Some(sample.truth[row]));
        let checks = answer(&review, &sample.truth, &mut checked, 1, 200).checks;
        covered[0] += usize::from(covers(checks.wrong, wrong.len() as f64));
        covered[1] += usize::from(covers(checks.accuracy, accuracy));
        let Estimate { value, low, high } = checks.wrong.unwrap();
        (estimates, widths) = (estimates + value / 100.0, widths + (high - low) / 100.0);
    }
    let share = wrong.len() as f64 / 2000.0;
    let plain_width = 2.0 * 1.96 * (share * (1.0 - share) / 200.0 * 0.9).sqrt() * 2000.0;
    assert!(covered[0] >= 90 && covered[1] >= 90, "{covered:?}");
    assert!((estimates / wrong.len() as f64 - 1.0).abs() < 0.05, "{estimates}");
    assert!(widths < 1.4 * plain_width, "{widths}, {plain_width}");
}

#[test]
fn a_list_of_corrections_gives_no_estimate_and_condemns_no_other_labels() {
    let sample = Sample::draw(3000, 6.0, &[0.1, 0.1], 5, 5);
    let review = review(&sample, &[sample.x.slice(s![.., ..1])], 0);
    let mut checked = vec![None; 3000];
    let wrong = (0..3000).filter(|&row| sample.given[row] != sample.truth[row]);
    wrong.take(80).for_each(|row| checked[row] = Some(sample.truth[row]));
    let Reviewed { checks, audit, .. } = review.audit(&checked).unwrap();
    assert_eq!((checks.found_wrong, checks.wrong, checks.accuracy), (80, None, None));
    assert!(checks.random_needed >= 18);
    let left = differences(&audit.rows.suggested, &sample.truth);
    assert!(left < 150, "{left}");
}

#[test]
fn rows_take_turns_and_a_skipped_one_only_widens_the_interval() {
    let sample = Sample::draw(500, 4.0, &[0.2, 0.2], 0, 6);
    let review = review(&sample, &[sample.x.view()], 7);
    let mut checked = vec![None; 500];
    let queue = review.audit(&checked).unwrap().next_rows(900, &[]);
    let mut rows: Vec<usize> = queue.iter().map(|next| next.row).collect();
    rows.sort_unstable();
    assert_eq!(rows, (0..500).collect::<Vec<_>>());
    assert!(queue.iter().enumerate().all(|(turn, next)| next.random == (turn % 2 == 1)));

    let complete = answer(&review, &sample.truth, &mut checked, 1, 120).checks;
    let skipped = queue[1].row;
    checked[skipped] = None;
    let reviewed = review.audit(&checked).unwrap();
    assert_eq!(reviewed.checks.random + 1, complete.random);
    let width = |estimate: Option<Estimate>| estimate.map(|wrong| wrong.high - wrong.low).unwrap();
    assert!(width(reviewed.checks.wrong) > width(complete.wrong));
    assert_eq!(reviewed.next_rows(1, &[])[0].row, skipped);
    assert!(reviewed.next_rows(500, &[skipped]).iter().all(|next| next.row != skipped));

    let all = answer(&review, &sample.truth, &mut checked, 1, 500).checks;
    let wrong = differences(&sample.given, &sample.truth) as f64;
    assert_eq!(all.wrong, Some(Estimate { value: wrong, low: wrong, high: wrong }));
}

#[test]
fn views_are_weighed_by_what_they_know() {
    let sample = Sample::draw(4000, 6.0, &[0.2, 0.2], 2, 8);
    let column = |index: usize| sample.x.slice(s![.., index..=index]);
    let left = |views: &[ArrayView2<f64>]| {
        let audit = review(&sample, views, 0).audit(&[None; 4000]).unwrap().audit;
        differences(&audit.rows.suggested, &sample.truth) as f64
    };
    assert_eq!(left(&[column(1), column(0)]), left(&[column(0)]));
    let blurred = [&column(0) + &column(1), (&column(0) + &column(2)) * 100.0];
    assert!(left(&[blurred[0].view(), blurred[1].view()]) < 0.9 * left(&[blurred[0].view()]));
}

#[test]
fn outside_probabilities_are_checked() {
    let sample = Sample::draw(1000, 6.0, &[0.2, 0.2, 0.2], 0, 9);
    let labels = Labels::new(&sample.given, 3, None).unwrap();
    let chances = Link::logistic(3).probabilities(sample.x.view()).unwrap();
    let rounded = chances.mapv(|chance| (100.0 * chance).round() / 100.0);
    let scores = scores_of_probabilities(&labels, rounded.view()).unwrap();
    let review = Review::new(&labels, &[scores.view()], None, 0).unwrap();
    let suggested = review.audit(&[None; 1000]).unwrap().audit.rows.suggested;
    assert!(differences(&suggested, &sample.truth) < differences(&sample.given, &sample.truth) / 2);

    let error = |table: Array2<f64>| scores_of_probabilities(&labels, table.view()).unwrap_err();
    assert!(matches!(error(&chances * 0.9), Error::ProbabilitySum { row: 0, .. }));
    assert!(matches!(error(sample.x.clone()), Error::BadProbability { row: 0, .. }));
    assert!(matches!(error(chances.slice(s![.., ..2]).to_owned()), Error::Shape { .. }));
    for of_label in [0.8, 1.0] {
        let memorised = Array2::from_shape_fn((1000, 3), |(row, class)| {
            if class as u32 == sample.given[row] { of_label } else { (1.0 - of_label) / 2.0 }
        });
        assert_eq!(error(memorised), Error::InSampleProbabilities { agreeing: 1000, rows: 1000 });
    }
}
