//! How far a search is from the optimum, judged from the steps that it has taken.

use super::knob;

/// What is known at one iterate.
#[derive(Clone, Copy, Debug)]
pub(super) struct Forecast {
    /// The decrease that the quadratic model predicts. It is too low while the model is poor.
    pub predicted: f64,
    /// The bound `|g|² / 2λ` that strong convexity gives. It is safe, and often far too high.
    pub bound: f64,
    /// Whether the model rests on a measured Hessian.
    pub has_hessian: bool,
}

#[derive(Debug, Default)]
pub(super) struct Trail {
    /// The decrease of each accepted step.
    decreases: Vec<f64>,
}

impl Trail {
    pub(super) fn steps(&self) -> usize {
        self.decreases.len()
    }

    pub(super) fn last_decrease(&self) -> Option<f64> {
        self.decreases.last().copied()
    }

    pub(super) fn record(&mut self, decrease: f64) {
        self.decreases.push(decrease);
    }

    /// The decrease over the latest steps, that over as many before them, and how many that is.
    fn windows(&self, least: usize) -> Option<(f64, f64, usize)> {
        let width = least.max(self.steps() / 5);
        let recent = self.decreases.get(self.steps().checked_sub(2 * width)?..)?;
        Some((
            recent[width..].iter().sum(),
            recent[..width].iter().sum(),
            width,
        ))
    }

    /// A cautious estimate of the distance to the optimal objective: the larger of the model's
    /// prediction, raised towards the bound, and what the recent rate of progress would still add.
    pub(super) fn gap(&self, forecast: Forecast) -> f64 {
        let Forecast {
            predicted,
            bound,
            has_hessian,
        } = forecast;
        if predicted == 0.0 {
            return 0.0;
        }
        let most_doubt = if has_hessian {
            knob("DOUBTH", 8.0)
        } else {
            knob("DOUBTD", 40.0)
        };
        let doubt = (bound / predicted).sqrt().clamp(2.0, most_doubt);
        let extrapolated = match self.windows(if has_hessian { 1 } else { 2 }) {
            Some((late, early, _)) => {
                let rate = (late / early).min(0.9);
                knob("EXTRA", 1.0) * late * rate / (1.0 - rate)
            }
            None if has_hessian => 0.0,
            None => 1e4 * predicted,
        };
        (doubt * predicted)
            .max(extrapolated)
            .min(bound.max(2.0 * predicted))
    }

    /// How many more steps it would take, at the recent rate, to shrink the gap by `ratio`.
    pub(super) fn steps_to_shrink(&self, ratio: f64) -> f64 {
        match self.windows(1) {
            Some((late, early, width)) if late < early => {
                width as f64 * ratio.ln() / (early / late).ln()
            }
            Some(_) => f64::INFINITY,
            None => ratio.ln(),
        }
    }
}
