use approx::assert_abs_diff_eq;
use linmodel::rank::{Gain, Metric, Queries};
use proptest::prelude::*;

use super::{all_pairs, table};

#[test]
fn ndcg_matches_the_reference_in_either_row_order() {
    let expected = table("expected-queries.csv");
    for file in ["scored.csv", "scored-reversed.csv"] {
        let scored = table(file);
        let queries = Queries::new(&scored.column(0).mapv(|id| id as u32).to_vec());
        let (grades, scores) = (scored.column(1).to_vec(), scored.column(2).to_vec());
        let kinds = [
            (3, Gain::Exponential),
            (3, Gain::Linear),
            (10, Gain::Exponential),
            (10, Gain::Linear),
        ];
        for (column, (cutoff, gain)) in (1..).zip(kinds) {
            let found = Metric::Ndcg { cutoff, gain }.measure(&grades, &scores, &queries).unwrap();
            assert_eq!(found.0.len(), expected.nrows());
            for (found, &expected) in found.0.iter().zip(expected.column(column)) {
                assert_eq!(found.is_none(), expected.is_nan());
                assert!(found.is_none_or(|found| (found - expected).abs() < 1e-11));
            }
        }
        let top_three = Metric::ndcg(3).measure(&grades, &scores, &queries).unwrap();
        assert_abs_diff_eq!(top_three.mean().unwrap(), 0.69925485, epsilon = 1e-8);
        assert_eq!(top_three.left_out(), 1);
    }
}

#[test]
fn ndcg_takes_huge_and_negative_grades() {
    let of = |grades: &[f64]| {
        Metric::ndcg(10).measure(grades, &[1.0, 2.0], &Queries::single(2)).unwrap().mean()
    };
    let second_place = 1.0 / 3f64.log2();
    assert_abs_diff_eq!(of(&[1e6, 5e5]).unwrap(), second_place, epsilon = 1e-15);
    assert_abs_diff_eq!(of(&[1.0, -1.0]).unwrap(), second_place, epsilon = 1e-15);
    assert_eq!(of(&[-1.0, -2.0]), None);
}

#[test]
fn bad_input_is_an_error() {
    let queries = Queries::single(2);
    assert!(Metric::Map.measure(&[1.0, 0.0], &[1.0], &queries).is_err());
    assert!(Metric::Map.measure(&[1.0, f64::NAN], &[1.0, 0.0], &queries).is_err());
    assert_eq!(Metric::Auc.measure(&[], &[], &Queries::single(0)).unwrap().mean(), None);
}

proptest! {
    #![proptest_config(super::seeded(200))]

    #[test]
    fn metrics_match_their_definitions(rows in prop::collection::vec((0..4, -3..4), 1..30)) {
        let (grades, scores): (Vec<f64>, Vec<f64>) =
            rows.iter().map(|&(grade, score)| (f64::from(grade), f64::from(score))).unzip();
        let queries = Queries::single(rows.len());
        let sign = |difference: f64| if difference == 0.0 { 0.0 } else { difference.signum() };
        let pairs = all_pairs(&grades, &queries);
        let balance: f64 = pairs.iter().map(|&(i, j)| sign(scores[i] - scores[j])).sum();
        let (by_grade, by_score) = (pairs.len() as f64, all_pairs(&scores, &queries).len() as f64);
        let relevant: Vec<usize> = (0..rows.len()).filter(|&i| grades[i] > 0.0).collect();
        let precision = |&i: &usize| {
            let hits = relevant.iter().filter(|&&j| scores[j] >= scores[i]).count();
            hits as f64 / scores.iter().filter(|&&score| score >= scores[i]).count() as f64
        };
        for (metric, expected) in [
            (Metric::Auc, 0.5 + 0.5 * balance / by_grade),
            (Metric::KendallTau, balance / (by_grade * by_score).sqrt()),
            (Metric::Map, relevant.iter().map(precision).sum::<f64>() / relevant.len() as f64),
        ] {
            let found = metric.measure(&grades, &scores, &queries).unwrap().mean();
            prop_assert_eq!(found.is_none(), expected.is_nan());
            prop_assert!(found.is_none_or(|found| (found - expected).abs() < 1e-12));
        }
    }
}
