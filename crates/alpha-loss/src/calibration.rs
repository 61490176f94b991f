//! A numerical test of classification-calibration (Definition 2).

use std::iter::once;

use crate::error::require_fraction;
use crate::risk::expectation;
use crate::search::least_value;
use crate::{Error, Result};

/// Scores are tried from `10^-DECADES` to `10^DECADES` in size.
const DECADES: i32 = 6;
const SCORES_PER_DECADE: i32 = 50;
/// A relative gap in risk below this is taken for rounding.
const TOLERANCE: f64 = 1e-12;

/// The verdict of [`check_calibration`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Calibration {
    /// At every η of the grid, a score of the right sign beats all those of the wrong sign.
    Holds,
    /// The first η of the grid at which none does.
    Fails {
        /// The posterior.
        eta: f64,
        /// The least conditional risk of a score with the sign of `2η - 1`.
        right_sign_risk: f64,
        /// The least conditional risk of any other score, zero included.
        wrong_sign_risk: f64,
    },
}

/// Tests whether minimising `loss`, a function of the margin, gives the Bayes rule at each of `etas`.
///
/// η = ½ is skipped. Scores of each sign are searched from 1e-6 to 1e6 in size, 50 to a decade, and
/// the best is refined. A pass is evidence on that grid, not a proof, and an η within about 1e-6 of
/// ½ can fail by rounding alone.
///
/// ```
/// use alpha_loss::{Calibration, check_calibration};
///
/// let etas = [0.1, 0.4, 0.6, 0.9];
/// let hinge = |z: f64| (1.0 - z).max(0.0);
/// assert_eq!(check_calibration(hinge, &etas)?, Calibration::Holds);
///
/// // The perceptron's loss is content with a score of zero.
/// let perceptron = |z: f64| (-z).max(0.0);
/// assert!(matches!(check_calibration(perceptron, &etas)?, Calibration::Fails { eta: 0.1, .. }));
/// # Ok::<(), alpha_loss::Error>(())
/// ```
pub fn check_calibration(loss: impl Fn(f64) -> f64, etas: &[f64]) -> Result<Calibration> {
    for &eta in etas {
        require_fraction("eta", eta)?;
    }
    if etas.iter().all(|&eta| eta == 0.5) {
        return Err(Error::NoPosteriors);
    }
    let last = DECADES * SCORES_PER_DECADE;
    let size = |step| 10f64.powf(f64::from(step) / f64::from(SCORES_PER_DECADE));
    let sizes: Vec<f64> = once(0.0).chain((-last..=last).map(size)).collect();
    let is_defined = |margin: f64| loss(margin) > f64::NEG_INFINITY;
    if let Some(&margin) = sizes.iter().find(|&&z| !(is_defined(z) && is_defined(-z))) {
        return Err(Error::UndefinedLoss(margin));
    }

    for &eta in etas.iter().filter(|&&eta| eta != 0.5) {
        let risk = |score: f64| expectation(eta, loss(score), loss(-score));
        let sign = (eta - 0.5).signum();
        let right_sign_risk = least_value(|size| risk(sign * size), &sizes[1..]);
        let wrong_sign_risk = least_value(|size| risk(-sign * size), &sizes);
        if right_sign_risk + TOLERANCE * right_sign_risk.abs() >= wrong_sign_risk {
            return Ok(Calibration::Fails { eta, right_sign_risk, wrong_sign_risk });
        }
    }
    Ok(Calibration::Holds)
}
