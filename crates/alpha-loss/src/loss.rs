//! α-loss of a margin and of a probability.

use crate::error::{require, require_class, require_fraction};
use crate::sigmoid::Sigmoid;
use crate::{Alpha, Form, MarginLoss, Result, Taylor, sigmoid};

/// How far probabilities may sum from 1: enough for ones that were computed in `f32`.
const SUM_TOLERANCE: f64 = 1e-5;

/// α-loss: `(1 - p^q) / q` with `q = 1 - 1/α`, or `-ln p` at α = 1. The margin form
/// (Definition 1) puts `p = sigmoid(z)`.
///
/// It is continuous in α, and only a NaN margin gives NaN. For α < 1 the loss and its derivatives
/// overflow to ±∞ once `q z` passes 709.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AlphaLoss {
    alpha: Alpha,
    q: f64,
}

/// The paper's factors for a linear score `θ·x`: in θ, the gradient of the loss is `f1 x`, its
/// Hessian `f2 x⊗x` and its third derivative `f3 x⊗x⊗x`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Factors {
    /// `y l'(z)`.
    pub f1: f64,
    /// `l''(z)`.
    pub f2: f64,
    /// `y l'''(z)`.
    pub f3: f64,
}

impl AlphaLoss {
    /// The loss with this parameter.
    pub const fn new(alpha: Alpha) -> Self {
        Self { alpha, q: alpha.q() }
    }

    /// The parameter.
    pub const fn alpha(&self) -> Alpha {
        self.alpha
    }

    /// The loss for giving the true label probability `p`.
    pub fn of_probability(&self, p: f64) -> Result<f64> {
        require_fraction("the probability", p)?;
        Ok(self.of_log_loss(p.ln().abs()))
    }

    /// The loss of a distribution over any number of classes, of which `class` is true (equation 1).
    ///
    /// ```
    /// # use alpha_loss::{Alpha, AlphaLoss};
    /// let error_rate = AlphaLoss::new(Alpha::INFINITY).of_distribution(&[0.2, 0.7, 0.1], 1)?;
    /// assert!((error_rate - 0.3).abs() < 1e-15);
    /// # Ok::<(), alpha_loss::Error>(())
    /// ```
    pub fn of_distribution(&self, probabilities: &[f64], class: usize) -> Result<f64> {
        require_class(class, probabilities.len())?;
        for &p in probabilities {
            require_fraction("a probability", p)?;
        }
        let sum: f64 = probabilities.iter().sum();
        let is_one = (sum - 1.0).abs() <= SUM_TOLERANCE;
        require(is_one, "the sum of the probabilities", sum, "1")?;
        self.of_probability(probabilities[class])
    }

    /// `l'''(z)`.
    pub fn third_derivative(&self, margin: f64) -> f64 {
        let s = Sigmoid::at(margin);
        let qm = self.q * s.m;
        self.discount(s.log_loss()) * s.m * (qm * (3.0 * s.p - qm) - s.p * s.difference())
    }

    /// F1 to F3 for a row with this score, and label +1 if `positive`, else -1.
    pub fn factors(&self, positive: bool, score: f64) -> Factors {
        let y = if positive { 1.0 } else { -1.0 };
        let taylor = self.at(y * score);
        Factors {
            f1: y * taylor.slope,
            f2: taylor.curvature,
            f3: y * self.third_derivative(y * score),
        }
    }

    /// α-loss as a function of the log-loss `c = -ln p`: `(1 - exp(-q c)) / q`.
    #[inline]
    pub(crate) fn of_log_loss(&self, c: f64) -> f64 {
        let qc = self.times_q(c);
        if qc.abs() < 1e-8 { c * (1.0 - qc / 2.0) } else { -(-qc).exp_m1() / self.q }
    }

    /// `p^q`: the weight that α-loss gives a row, relative to log-loss.
    #[inline]
    pub(crate) fn discount(&self, log_loss: f64) -> f64 {
        (-self.times_q(log_loss)).exp()
    }

    /// Zero at α = 1 even for an infinite log-loss.
    #[inline]
    fn times_q(&self, log_loss: f64) -> f64 {
        if self.q == 0.0 { 0.0 } else { self.q * log_loss }
    }
}

impl MarginLoss for AlphaLoss {
    #[inline]
    fn at(&self, margin: f64) -> Taylor {
        let s = Sigmoid::at(margin);
        let log_loss = s.log_loss();
        let weight = self.discount(log_loss) * s.m;
        // Two forms of `p - q m`; the second cancels near `z = 0` when q is close to 1.
        let bend = if self.alpha.get() >= 2.0 {
            s.difference() + s.m / self.alpha.get()
        } else {
            s.p - self.q * s.m
        };
        Taylor { value: self.of_log_loss(log_loss), slope: -weight, curvature: weight * bend }
    }

    #[inline]
    fn value(&self, margin: f64) -> f64 {
        self.of_log_loss(Sigmoid::at(margin).log_loss())
    }

    fn is_convex(&self) -> bool {
        self.alpha <= Alpha::ONE
    }

    /// `sigmoid(score / α)`. There is none at α = ∞, where the best score is always infinite.
    fn probability(&self, score: f64) -> Option<f64> {
        (self.alpha < Alpha::INFINITY).then(|| sigmoid(score / self.alpha.get()))
    }

    fn form(&self) -> Form {
        Form::Alpha { q: self.q, gain: 1.0 }
    }
}
