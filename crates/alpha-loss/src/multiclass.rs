//! α-loss of the softmax of one score per class.

use crate::error::{require, require_class};
use crate::{Alpha, AlphaLoss, Error, Result};

/// α-loss at one vector of class scores, with its derivatives in those scores.
///
/// ```
/// use alpha_loss::{Alpha, AlphaLoss, MarginLoss};
///
/// let loss = AlphaLoss::new(Alpha::new(2.0)?);
/// // Two classes give the margin form of the difference of their scores.
/// let at = loss.of_scores(&[0.5, 2.0], 1)?;
/// assert!((at.value() - loss.value(1.5)).abs() < 1e-15);
/// assert!((at.gradient()[1] - loss.at(1.5).slope).abs() < 1e-15);
/// # Ok::<(), alpha_loss::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SoftmaxLoss {
    value: f64,
    q: f64,
    discount: f64,
    softmax: Softmax,
    /// The softmax less the indicator of the true class.
    residual: Vec<f64>,
}

#[derive(Clone, Debug)]
struct Softmax {
    probabilities: Vec<f64>,
    top: usize,
    /// `-ln` of the top class's probability.
    top_log_loss: f64,
}

impl Softmax {
    fn new(scores: &[f64], temperature: f64) -> Result<Self> {
        for &score in scores {
            require(score.is_finite(), "a score", score, "finite")?;
        }
        let top = (0..scores.len()).max_by(|&a, &b| scores[a].total_cmp(&scores[b]));
        let top = top.unwrap_or_default();
        require_class(top, scores.len())?;
        let relative = |score: &f64| ((score - scores[top]) / temperature).exp();
        let mut probabilities: Vec<f64> = scores.iter().map(relative).collect();
        let rest = sum_except(&probabilities, top);
        probabilities.iter_mut().for_each(|p| *p /= 1.0 + rest);
        Ok(Self { probabilities, top, top_log_loss: rest.ln_1p() })
    }
}

/// Summing the others keeps the digits that subtracting one entry from the total would lose.
fn sum_except(values: &[f64], skipped: usize) -> f64 {
    values[..skipped].iter().chain(&values[skipped + 1..]).sum()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

impl AlphaLoss {
    /// The loss of `softmax(scores)` when `class` is true.
    pub fn of_scores(&self, scores: &[f64], class: usize) -> Result<SoftmaxLoss> {
        require_class(class, scores.len())?;
        let softmax = Softmax::new(scores, 1.0)?;
        let log_loss = (scores[softmax.top] - scores[class]) + softmax.top_log_loss;
        let mut residual = softmax.probabilities.clone();
        residual[class] = -sum_except(&residual, class);
        Ok(SoftmaxLoss {
            value: self.of_log_loss(log_loss),
            q: self.alpha().q(),
            discount: self.discount(log_loss),
            softmax,
            residual,
        })
    }

    /// The inverse link `softmax(scores / α)`: the posterior for which these scores are best.
    /// There is none at α = ∞.
    pub fn class_probabilities(&self, scores: &[f64]) -> Result<Option<Vec<f64>>> {
        let softmax = Softmax::new(scores, self.alpha().get())?;
        Ok((self.alpha() < Alpha::INFINITY).then_some(softmax.probabilities))
    }
}

impl SoftmaxLoss {
    /// The loss.
    pub fn value(&self) -> f64 {
        self.value
    }

    /// The gradient in the scores.
    pub fn gradient(&self) -> Vec<f64> {
        self.residual.iter().map(|&d| self.discounted(d)).collect()
    }

    /// The Hessian in the scores, times `direction`.
    pub fn hessian_times(&self, direction: &[f64]) -> Result<Vec<f64>> {
        let (p, d) = (&self.softmax.probabilities, &self.residual);
        if direction.len() != p.len() {
            return Err(Error::DirectionLength { found: direction.len(), classes: p.len() });
        }
        for &entry in direction {
            require(entry.is_finite(), "a direction's entry", entry, "finite")?;
        }
        // The Hessian ignores a common shift, and this one removes the largest term from each sum.
        let shift = direction[self.softmax.top];
        let u: Vec<f64> = direction.iter().map(|entry| entry - shift).collect();
        let (pu, du) = (dot(p, &u), dot(d, &u));
        let entry = |k: usize| self.discounted(p[k] * (u[k] - pu) - self.q * d[k] * du);
        Ok((0..p.len()).map(entry).collect())
    }

    /// Zero stays zero where the discount has overflowed.
    fn discounted(&self, term: f64) -> f64 {
        if term == 0.0 { 0.0 } else { self.discount * term }
    }
}
