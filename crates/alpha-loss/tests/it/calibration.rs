use alpha_loss::*;

use crate::loss;

fn check(loss: impl Fn(f64) -> f64) -> Result<Calibration> {
    let etas: Vec<f64> = (0..=20).map(|step| f64::from(step) / 20.0).collect();
    check_calibration(loss, &etas)
}

#[test]
fn every_shipped_loss_passes() {
    let classical: [&dyn MarginLoss; 5] = [&ZeroOne, &Hinge, &SquaredHinge, &Squared, &Deviance];
    for loss in classical {
        assert_eq!(check(|z| loss.value(z)), Ok(Calibration::Holds));
    }
    for loss in [0.25, 0.5, 1.0, 2.0, 1e3, f64::INFINITY].map(loss) {
        assert_eq!(check(|z| loss.value(z)), Ok(Calibration::Holds));
    }
}

#[test]
fn a_kink_at_zero_fails_where_the_theory_says() {
    // With slopes -2 and -1 beside 0, a score of 0 is best for η from 1/3 to 2/3.
    let verdict = check(|z| (1.0 - 2.0 * z).max(1.0 - z).max(0.0)).unwrap();
    assert!(matches!(verdict, Calibration::Fails { eta: 0.35, .. }));
}

#[test]
fn losses_that_do_not_favour_the_right_sign_fail() {
    for loss in [|_| 1.0, |z| z * z, sigmoid, |_| f64::INFINITY] {
        assert!(matches!(check(loss), Ok(Calibration::Fails { .. })));
    }
}

#[test]
fn an_undefined_loss_or_an_empty_grid_is_an_error() {
    assert!(matches!(check(f64::sqrt), Err(Error::UndefinedLoss(_))));
    assert_eq!(check_calibration(sigmoid, &[0.5]), Err(Error::NoPosteriors));
}
