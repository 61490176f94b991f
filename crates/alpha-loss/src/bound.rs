//! A generalisation bound that can be computed, which Theorem 2's cannot.

use crate::error::require;
use crate::{AlphaLoss, MarginLoss, Result};

/// A bound on the true risk `R` of a linear model, by Rademacher contraction and McDiarmid's
/// inequality.
///
/// For `n` independent, unweighted rows, with probability at least `1 - δ`, every θ within the
/// limit has
///
/// ```text
/// R ≤ Rₙ + 2 L M / √n + (l(-M) - l(M)) √(ln(1/δ) / 2n)
/// ```
///
/// where `Rₙ` is its mean loss on the rows, `M = row_norm × weight_norm`, and `L` is the steepest
/// slope of the loss on `[-M, M]`. An intercept counts as a constant feature.
///
/// ```
/// use alpha_loss::{Alpha, AlphaLoss, Bound};
///
/// let bound = Bound { rows: 10_000, row_norm: 1.0, weight_norm: 4.0, delta: 0.05 };
/// let loss = AlphaLoss::new(Alpha::new(2.0)?);
/// assert!(bound.gap(&loss)? < 0.06);
/// assert!(bound.error_rate(&loss, 0.1)? < 0.27);
/// # Ok::<(), alpha_loss::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bound {
    /// The number of training rows.
    pub rows: usize,
    /// A limit on `|x|`, fixed before seeing the data.
    pub row_norm: f64,
    /// A limit on `|θ|`, fixed before seeing the data; otherwise see [`Self::after_fitting`].
    pub weight_norm: f64,
    /// The chance that the bound fails.
    pub delta: f64,
}

impl Bound {
    /// The most by which `R` exceeds `Rₙ`.
    pub fn gap(&self, loss: &AlphaLoss) -> Result<f64> {
        self.check()?;
        let (n, reach) = (self.rows as f64, self.row_norm * self.weight_norm);
        let worst_loss = loss.value(-reach);
        if reach.is_infinite() || worst_loss.is_infinite() {
            return Ok(f64::INFINITY);
        }
        let complexity = 2.0 * reach * loss.steepest_slope(reach).min(f64::MAX) / n.sqrt();
        let range = worst_loss - loss.value(reach);
        Ok(complexity + range * (-self.delta.ln() / (2.0 * n)).sqrt())
    }

    /// The most by which `R` and `Rₙ` differ, either way.
    pub fn absolute_gap(&self, loss: &AlphaLoss) -> Result<f64> {
        self.check()?;
        let delta = self.delta / 2.0;
        Self { delta, ..*self }.gap(loss)
    }

    /// A bound on the 0-1 risk of a model with this mean training loss: `R / l(0)`, or 1 if that
    /// says nothing.
    pub fn error_rate(&self, loss: &AlphaLoss, empirical_risk: f64) -> Result<f64> {
        let name = "the empirical risk";
        require(empirical_risk >= 0.0, name, empirical_risk, "at least 0")?;
        Ok(((empirical_risk + self.gap(loss)?) / loss.value(0.0)).min(1.0))
    }

    /// The bound that holds when `weight_norm` is the norm of a fitted θ: the limit rises to the
    /// next `2^k`, `k ≥ 0`, and δ is divided by `(k + 1)(k + 2)` to cover every such choice.
    pub fn after_fitting(self) -> Result<Self> {
        self.check()?;
        let k = self.weight_norm.log2().ceil().max(0.0);
        Ok(Self { weight_norm: k.exp2(), delta: self.delta / ((k + 1.0) * (k + 2.0)), ..self })
    }

    fn check(&self) -> Result<()> {
        require(self.rows > 0, "the number of rows", 0.0, "at least 1")?;
        for (name, norm) in [("row_norm", self.row_norm), ("weight_norm", self.weight_norm)] {
            let is_valid = (0.0..f64::INFINITY).contains(&norm);
            require(is_valid, name, norm, "finite and at least 0")?;
        }
        let is_chance = self.delta > 0.0 && self.delta < 1.0;
        require(is_chance, "delta", self.delta, "above 0 and below 1")
    }
}
