//! The walk from a strong penalty to a weak one that regression, LDA and the rankers share.

use serde::Serialize;

use crate::error::Result;
use crate::linalg::Moments;

/// A later setting has to lower the cost by this share to be preferred.
const CLEAR_GAIN: f64 = 1e-4;
/// A cost this much above the best shows overfitting rather than a plateau.
const CLEAR_LOSS: f64 = 0.02;
const PATIENCE: usize = 2;
const MOST_STEPS: usize = 40;

/// One point of a tuning curve.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Trial {
    /// α, if the loss has one.
    pub alpha: Option<f64>,
    /// C, or the number of rounds of a booster.
    pub setting: f64,
    /// What the held-out rows made of it; lower is better. The result that holds it says what it is.
    pub cost: f64,
}

/// The best setting of a walk, with what the judge made of it.
pub(crate) struct Best<S, T> {
    pub setting: S,
    pub cost: f64,
    pub verdict: T,
}

/// The values of C to try.
#[derive(Clone, Copy)]
pub(crate) struct PenaltyPath {
    pub first: f64,
    /// Below this some column may still be stifled, so a flat cost is no reason to stop.
    settled: f64,
    factor: f64,
    steps: usize,
}

impl PenaltyPath {
    /// Only `c` if it is given. `weight` is what the loss is summed over; `factor` is the step.
    pub fn new(
        c: Option<f64>,
        moments: &Moments,
        scales: &[f64],
        weight: f64,
        factor: f64,
    ) -> Self {
        let variances = (0..moments.means.len())
            .map(|column| moments.variance(column) / scales[column].powi(2));
        let variances = variances.filter(|variance| variance.is_normal());
        let largest = variances.clone().reduce(f64::max).unwrap_or(1.0);
        let smallest = variances.reduce(f64::min).unwrap_or(1.0);
        let first = factor.powf((0.3 / (largest * weight)).log(factor).round()).clamp(1e-99, 1e99);
        Self {
            first: c.unwrap_or(first),
            settled: 100.0 / (smallest * weight),
            factor,
            steps: if c.is_some() { 1 } else { MOST_STEPS },
        }
    }

    /// The same walk for a loss whose slopes are `size` times as large, as an L1 penalty sees it.
    pub fn for_slopes_of(self, size: f64) -> Self {
        let first = if self.steps > 1 { self.first / size.max(1.0) } else { self.first };
        Self { first, settled: self.settled / size.min(1.0), ..self }
    }

    /// Raises C until the positive cost that `judge` returns stops falling.
    pub fn run<T>(
        self,
        alpha: Option<f64>,
        trials: &mut Vec<Trial>,
        mut judge: impl FnMut(f64) -> Result<(f64, T)>,
    ) -> Result<Best<f64, T>> {
        let mut judge_at = |setting: f64| {
            let (cost, verdict) = judge(setting)?;
            trials.push(Trial { alpha, setting, cost });
            Result::<_>::Ok(Best { setting, cost, verdict })
        };
        let mut best = judge_at(self.first)?;
        let (first_cost, mut failures) = (best.cost, 0);
        for step in 1..self.steps {
            let next = judge_at(self.first * self.factor.powi(step as i32))?;
            if next.cost < best.cost * (1.0 - CLEAR_GAIN) {
                (best, failures) = (next, 0);
            } else if next.setting > self.settled || next.cost > best.cost * (1.0 + CLEAR_LOSS) {
                failures += 1;
            }
            if failures == PATIENCE || best.cost <= 1e-12 * first_cost {
                break;
            }
        }
        Ok(best)
    }
}
