use alpha_loss::{Alpha, AlphaLoss, Exponential, Hinge, Logistic, MarginLoss, SquaredHinge};
use approx::{assert_abs_diff_eq, assert_relative_eq};
use linmodel::Error;
use linmodel::rank::{Pairs, Queries};
use ndarray_rand::rand::{Rng, SeedableRng};
use proptest::prelude::*;
use rand_chacha::ChaCha8Rng;

use super::brute_force;

proptest! {
    #![proptest_config(super::seeded(60))]

    /// Long queries take the sweeps and short ones the listing. Scores in quarters make ties,
    /// and pairs at the very corner of the hinge.
    #[test]
    fn losses_match_brute_force(
        rows in prop::collection::vec((0..8_u8, 0..1000, -12..12, 0..4), 20..500),
        levels in prop::sample::select(vec![2, 5, 1000]),
    ) {
        let queries = Queries::new(&rows.iter().map(|row| row.0.saturating_sub(5)).collect::<Vec<_>>());
        let grades: Vec<f64> = rows.iter().map(|row| f64::from(row.1 % levels)).collect();
        let scores: Vec<f64> = rows.iter().map(|row| f64::from(row.2) / 4.0).collect();
        let weights: Vec<f64> = rows.iter().map(|row| f64::from(row.3)).collect();
        let pairs = Pairs::new(&grades, &queries, Some(&weights)).unwrap();
        let robust = AlphaLoss::new(Alpha::new(3.0).unwrap());
        for loss in [&Hinge as &dyn MarginLoss, &SquaredHinge, &Exponential, &Logistic, &robust] {
            let (mean, gradient) = pairs.loss(loss, &scores).unwrap();
            let expected = brute_force(loss, &grades, &queries, &weights, &scores);
            assert_relative_eq!(mean, expected.0, max_relative = 1e-11);
            assert_abs_diff_eq!(&gradient[..], &expected.1[..], epsilon = 1e-11);
        }
    }
}

#[test]
fn the_exponential_sweep_survives_a_wide_range_of_scores() {
    let grades: Vec<f64> = (0..200).map(f64::from).collect();
    let scores: Vec<f64> = grades.iter().map(|grade| 20.0 * grade).collect();
    let queries = Queries::single(200);
    let found = Pairs::new(&grades, &queries, None).unwrap().loss(&Exponential, &scores).unwrap();
    let expected = brute_force(&Exponential, &grades, &queries, &[1.0; 200], &scores);
    assert_relative_eq!(found.0, expected.0, max_relative = 1e-12);
}

#[test]
fn a_sample_of_pairs_estimates_the_whole() {
    // The exponential loss behind another name: sampled, and yet known exactly by the sweep.
    struct Unnamed;
    impl MarginLoss for Unnamed {
        fn at(&self, margin: f64) -> alpha_loss::Taylor {
            Exponential.at(margin)
        }
        fn is_convex(&self) -> bool {
            true
        }
    }
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let grades: Vec<f64> = (0..20_000).map(|_| random.random()).collect();
    let scores: Vec<f64> = grades.iter().map(|grade| grade + random.random::<f64>()).collect();
    let pairs = Pairs::new(&grades, &Queries::single(grades.len()), None).unwrap();
    assert!(pairs.samples(&Unnamed) && !pairs.samples(&Exponential));
    let (sampled, exact) =
        (pairs.loss(&Unnamed, &scores).unwrap(), pairs.loss(&Exponential, &scores).unwrap());
    assert_relative_eq!(sampled.0, exact.0, max_relative = 2e-3);
    let along_grades =
        |gradient: &[f64]| gradient.iter().zip(&grades).map(|(a, b)| a * b).sum::<f64>();
    assert_relative_eq!(along_grades(&sampled.1), along_grades(&exact.1), max_relative = 5e-3);
}

#[test]
fn queries_of_one_grade_have_no_pairs() {
    let pairs = Pairs::new(&[1.0, 0.0, 1.0], &Queries::new(&[7, 8, 7]), None);
    assert!(matches!(pairs, Err(Error::NoPairs)));
}
