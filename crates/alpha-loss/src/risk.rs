//! Risk given the posterior `η = P(y = +1 | x)`: Theorem 1 and the calibration function.

use std::f64::consts::LN_2;

use crate::error::{require, require_fraction};
use crate::{AlphaLoss, Error, MarginLoss, Result, logit};

/// `η l(score) + (1 - η) l(-score)`, the expected loss of a score (equation 13).
pub fn conditional_risk(loss: &dyn MarginLoss, eta: f64, score: f64) -> Result<f64> {
    require_fraction("eta", eta)?;
    require(!score.is_nan(), "the score", score, "a number")?;
    Ok(expectation(eta, loss.value(score), loss.value(-score)))
}

/// An outcome that never happens adds nothing, even if its loss is infinite.
pub(crate) fn expectation(eta: f64, if_positive: f64, if_negative: f64) -> f64 {
    let part = |chance: f64, loss: f64| if chance > 0.0 { chance * loss } else { 0.0 };
    part(eta, if_positive) + part(1.0 - eta, if_negative)
}

impl AlphaLoss {
    /// The score of least conditional risk, `α logit(η)`. It is 0 at η = ½ for every α.
    pub fn best_score(&self, eta: f64) -> Result<f64> {
        require_fraction("eta", eta)?;
        Ok(if eta == 0.5 { 0.0 } else { self.alpha().get() * logit(eta) })
    }

    /// The conditional risk of the best score, `(1 - (η^α + (1-η)^α)^(1/α)) / q`.
    ///
    /// This corrects the exponent that Theorem 1 prints.
    ///
    /// ```
    /// # use alpha_loss::{Alpha, AlphaLoss};
    /// let risk = AlphaLoss::new(Alpha::new(2.0)?).minimum_risk(0.5)?;
    /// assert!((risk - (2.0 - 2f64.sqrt())).abs() < 1e-15);
    /// # Ok::<(), alpha_loss::Error>(())
    /// ```
    pub fn minimum_risk(&self, eta: f64) -> Result<f64> {
        Ok(self.of_log_loss(self.renyi_entropy(eta)?))
    }

    /// The Rényi entropy `H` of order α of `(η, 1 - η)`, in nats. The minimum conditional risk is
    /// `(1 - exp(-q H)) / q`.
    pub fn renyi_entropy(&self, eta: f64) -> Result<f64> {
        require_fraction("eta", eta)?;
        let alpha = self.alpha().get();
        let rare = eta.min(1.0 - eta);
        let common = 1.0 - rare;
        let (ln_rare, ln_common) = (rare.ln(), (-rare).ln_1p());
        Ok(if rare == 0.0 {
            0.0
        } else if rare == 0.5 {
            LN_2
        } else if alpha == 1.0 {
            -rare * ln_rare - common * ln_common
        } else if alpha < 2.0 {
            // `p^α - p`, through `exp_m1` where the two are close.
            let excess = |p: f64, ln_p: f64| match (alpha - 1.0) * ln_p {
                exponent if exponent > 1.0 => p.powf(alpha) - p,
                exponent => p * exponent.exp_m1(),
            };
            (excess(rare, ln_rare) + excess(common, ln_common)).ln_1p() / (1.0 - alpha)
        } else {
            -(ln_common + (rare / common).powf(alpha).ln_1p() / alpha) / self.alpha().q()
        })
    }

    /// How much more a score of the wrong sign risks than the best score: `ψ(|2η - 1|)`.
    ///
    /// It is positive for every η ≠ ½, which is what classification-calibration means. Beside
    /// η = 0 it is more accurate than [`psi`](Self::psi), whose argument has lost η's digits.
    pub fn calibration_gap(&self, eta: f64) -> Result<f64> {
        // `l(0) - C*(η)` as a product, since for tiny α both terms overflow.
        let information = LN_2 - self.renyi_entropy(eta)?;
        Ok(if information > 0.0 {
            -self.discount(LN_2) * self.of_log_loss(-information)
        } else {
            0.0
        })
    }

    /// The calibration function on `[0, 1]`: `ψ(excess 0-1 risk) ≤ excess α-risk`, both excesses
    /// taken over all functions.
    pub fn psi(&self, excess_error: f64) -> Result<f64> {
        require_fraction("the excess 0-1 risk", excess_error)?;
        self.calibration_gap((1.0 - excess_error) / 2.0)
    }

    /// The least risk of any function, when `x` is equally likely to have each of these posteriors.
    pub fn least_risk(&self, etas: &[f64]) -> Result<f64> {
        if etas.is_empty() {
            return Err(Error::NoPosteriors);
        }
        let total: Result<f64> = etas.iter().map(|&eta| self.minimum_risk(eta)).sum();
        Ok(total? / etas.len() as f64)
    }
}
