//! How far a search is from the optimum, judged from the steps that it has taken.

/// What is known at one iterate.
#[derive(Clone, Copy, Debug)]
pub(super) struct Forecast {
    /// The decrease that the quadratic model predicts. It is too low while the model is poor.
    pub predicted: f64,
    /// The bound that the penalty's convexity gives. It is safe, and often far too high.
    pub bound: f64,
    /// Whether the model rests on a Hessian of all the weights.
    pub has_hessian: bool,
    /// With more weights than rows the penalty alone curves most directions, as the bound assumes.
    pub is_wide: bool,
}

#[derive(Debug, Default)]
pub(super) struct Convergence {
    /// The decrease of each accepted step.
    decreases: Vec<f64>,
}

impl Convergence {
    pub(super) fn steps(&self) -> usize {
        self.decreases.len()
    }

    pub(super) fn last_decrease(&self) -> f64 {
        self.decreases.last().copied().unwrap_or(0.0)
    }

    pub(super) fn record(&mut self, decrease: f64) {
        self.decreases.push(decrease);
    }

    /// The decrease over the latest steps, that over as many before them, and how many that is.
    fn windows(&self, least: usize) -> Option<(f64, f64, usize)> {
        let width = least.max(self.steps() / 5);
        let recent = &self.decreases[self.steps().checked_sub(2 * width)?..];
        Some((recent[width..].iter().sum(), recent[..width].iter().sum(), width))
    }

    /// A cautious estimate of the distance to the optimal objective: the larger of the model's
    /// prediction, raised towards the bound, and what the recent rate of progress would still add.
    ///
    /// The margins were set on random ill-conditioned problems like those of the tests.
    pub(super) fn gap(&self, forecast: Forecast) -> f64 {
        let Forecast { predicted, bound, has_hessian, is_wide } = forecast;
        if predicted == 0.0 {
            return 0.0;
        }
        let (most_doubt, least_window, margin) = match (has_hessian, bound.is_finite()) {
            (true, _) => (8.0, 1, 1.0),
            (false, true) => (1e6, 2, 3.0),
            (false, false) => (300.0, 2, 3.0),
        };
        let doubt =
            (bound / predicted).powf(if is_wide { 0.8 } else { 0.5 }).clamp(2.0, most_doubt);
        let extrapolated = match self.windows(least_window) {
            Some((late, early, _)) => {
                let rate = (late / early).min(0.9);
                margin * late * rate / (1.0 - rate)
            }
            None if has_hessian => 0.0,
            None => 1e4 * predicted,
        };
        (doubt * predicted).max(extrapolated).min(1.5 * bound.max(1.5 * predicted))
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
