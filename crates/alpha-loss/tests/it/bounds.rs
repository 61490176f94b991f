use alpha_loss::Bound;
use approx::assert_relative_eq;

use crate::loss;

const UNIT: Bound = Bound { rows: 100, row_norm: 1.0, weight_norm: 1.0, delta: 0.05 };

#[test]
fn the_logistic_bound_is_the_one_worked_by_hand() {
    // On [-1, 1] the steepest slope is 1 / (1 + 1/e), and the loss spans exactly 1.
    let complexity = 0.2 / (1.0 + (-1f64).exp());
    let gap = |delta: f64| complexity + (-delta.ln() / 200.0).sqrt();
    let logistic = loss(1.0);
    assert_relative_eq!(UNIT.gap(&logistic).unwrap(), gap(0.05));
    assert_relative_eq!(UNIT.absolute_gap(&logistic).unwrap(), gap(0.025));
    let error_rate = (0.1 + gap(0.05)) / 2f64.ln();
    assert_relative_eq!(UNIT.error_rate(&logistic, 0.1).unwrap(), error_rate);
}

#[test]
fn the_sigmoid_loss_is_steepest_at_zero() {
    let gap = 0.2 * 0.25 + 0.5f64.tanh() * (20f64.ln() / 200.0).sqrt();
    assert_relative_eq!(UNIT.gap(&loss(f64::INFINITY)).unwrap(), gap);
}

#[test]
fn a_fitted_norm_is_rounded_up_and_paid_for() {
    for (weight_norm, limit, shares) in [(0.0, 1.0, 2.0), (4.0, 4.0, 12.0), (4.1, 8.0, 20.0)] {
        let fitted = Bound { weight_norm, ..UNIT }.after_fitting().unwrap();
        assert_eq!((fitted.weight_norm, fitted.delta), (limit, 0.05 / shares));
    }
}

#[test]
fn an_overflowing_loss_bounds_nothing() {
    let wide = Bound { weight_norm: 1e4, ..UNIT };
    assert_eq!(wide.gap(&loss(0.5)), Ok(f64::INFINITY));
    assert_eq!(wide.error_rate(&loss(0.5), 0.0), Ok(1.0));
}

#[test]
fn impossible_limits_are_refused() {
    for bad in [
        Bound { rows: 0, ..UNIT },
        Bound { delta: 1.0, ..UNIT },
        Bound { row_norm: f64::NAN, ..UNIT },
    ] {
        assert!(bad.gap(&loss(2.0)).is_err());
    }
}
