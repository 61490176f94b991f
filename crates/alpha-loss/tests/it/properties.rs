use alpha_loss::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::loss;

fn any_loss() -> impl Strategy<Value = AlphaLoss> {
    let special = prop::sample::select(vec![0.5, 1.0 - 1e-9, 1.0, 1.0 + 1e-9, f64::INFINITY]);
    prop_oneof![special, 0.3..2.0, 2.0..50.0].prop_map(loss)
}

/// Every sign and size of `f64` but NaN.
fn any_number() -> impl Strategy<Value = f64> {
    use prop::num::f64::*;
    POSITIVE | NEGATIVE | NORMAL | SUBNORMAL | ZERO | INFINITE
}

fn close(a: f64, b: f64, tolerance: f64) -> bool {
    (a - b).abs() <= tolerance * (1.0 + b.abs())
}

fn derivative(f: impl Fn(f64) -> f64, at: f64) -> f64 {
    (f(at + 1e-5) - f(at - 1e-5)) / 2e-5
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn proposition_2_the_two_forms_agree(loss in any_loss(), g in 1e-6..1.0 - 1e-6) {
        let beliefs = [1.0 - g, g];
        prop_assert!(close(loss.of_distribution(&beliefs, 1)?, loss.value(logit(g)), 1e-9));
        prop_assert!(close(loss.of_distribution(&beliefs, 0)?, loss.value(-logit(g)), 1e-9));
    }

    #[test]
    fn theorem_1_no_score_beats_the_best(loss in any_loss(), eta in 0.0..=1.0, score in -60.0..60.0) {
        let (best, least) = (loss.best_score(eta)?, loss.minimum_risk(eta)?);
        prop_assert!(close(conditional_risk(&loss, eta, best)?, least, 1e-12));
        prop_assert!(conditional_risk(&loss, eta, score)? >= least - 1e-12);
        prop_assert!(loss.probability(best).is_none_or(|link| close(link, eta, 1e-12)));
    }

    #[test]
    fn theorem_1_the_wrong_sign_costs_psi(loss in any_loss(), eta in 0.501..=1.0, wrong in -60.0..=0.0) {
        let psi = loss.psi(2.0 * eta - 1.0)?;
        prop_assert!(psi > 0.0);
        prop_assert!(conditional_risk(&loss, eta, wrong)? - loss.minimum_risk(eta)? >= psi - 1e-12);
    }

    #[test]
    fn proposition_3_the_loss_falls_and_bends_once(loss in any_loss(), z in -30.0..30.0, step in 0.0..5.0) {
        prop_assert!(loss.value(z + step) <= loss.value(z));
        let is_convex_here = loss.inflection().is_none_or(|inflection| z > inflection);
        prop_assert_eq!(loss.at(z).curvature > 0.0, is_convex_here);
    }

    #[test]
    fn proposition_3_the_minimum_risk_is_concave(loss in any_loss(), a in 0.0..=1.0, b in 0.0..=1.0) {
        let chord = loss.least_risk(&[a, b])?;
        prop_assert!(loss.minimum_risk((a + b) / 2.0)? >= chord - 1e-12);
    }

    #[test]
    fn factors_are_derivatives_in_the_score(loss in any_loss(), positive: bool, score in -6.0..6.0) {
        let y = if positive { 1.0 } else { -1.0 };
        let at = |score| loss.factors(positive, score);
        prop_assert!(close(derivative(|f| loss.value(y * f), score), at(score).f1, 1e-7));
        prop_assert!(close(derivative(|f| at(f).f1, score), at(score).f2, 1e-7));
        prop_assert!(close(derivative(|f| at(f).f2, score), at(score).f3, 1e-7));
    }

    #[test]
    fn each_link_makes_its_score_stationary(score in -0.99..0.99) {
        let losses: [&dyn MarginLoss; 5] = [&Squared, &SquaredHinge, &Exponential, &Logistic, &Deviance];
        for loss in losses {
            let eta = loss.probability(score).unwrap();
            prop_assert!(close(eta * loss.at(score).slope, (1.0 - eta) * loss.at(-score).slope, 1e-12));
        }
    }

    #[test]
    fn the_multiclass_link_makes_its_scores_stationary(alpha in 0.4..20.0, scores: [i8; 4]) {
        let (loss, scores) = (loss(alpha), scores.map(|score| f64::from(score) / 50.0));
        let posterior = loss.class_probabilities(&scores)?.unwrap();
        let mut expected_slope = 0.0;
        for (class, chance) in posterior.iter().enumerate() {
            expected_slope += chance * loss.of_scores(&scores, class)?.gradient()[0];
        }
        prop_assert!(close(expected_slope, 0.0, 1e-10));
    }

    #[test]
    fn nothing_is_nan(alpha in any_number(), z in any_number(), eta in any_number()) {
        let loss = loss(alpha.abs().max(5e-324));
        let eta = eta.abs().min(1.0 / eta.abs());
        let at = loss.at(z);
        let classes = loss.of_scores(&[0.0, z.clamp(f64::MIN, f64::MAX), -1.0], 0)?;
        let mut values = vec![at.value, at.slope, at.curvature, loss.third_derivative(z), classes.value()];
        values.extend(classes.gradient());
        values.extend([loss.best_score(eta)?, loss.minimum_risk(eta)?, loss.psi(eta)?, loss.of_probability(eta)?]);
        values.push(conditional_risk(&loss, eta, z)?);
        prop_assert!(!values.iter().any(|value| value.is_nan()), "{values:?}");
    }
}
