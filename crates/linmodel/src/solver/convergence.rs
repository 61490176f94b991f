//! An estimate of the distance to the optimum. It steers the cost model and ends the fits that only
//! rank settings or lead to others. By itself it proves nothing.

/// The recent rate of progress is measured over one in this many of the steps.
const WINDOW_DIVISOR: usize = 5;

/// Progress is extrapolated as a geometric series with at most this ratio.
const SLOWEST_RATE: f64 = 0.9;

/// A quadratic model's prediction is multiplied by at least the first of these, and at most by one
/// of the others. They cover the errors seen on random ill-conditioned problems.
const LEAST_MARGIN: f64 = 2.0;
const MARGIN_WITH_HESSIAN: f64 = 8.0;
const MARGIN_WITHOUT_BOUND: f64 = 300.0;
const MARGIN_WITH_BOUND: f64 = 1e6;

/// Without a Hessian, the factor on the extrapolated progress, and on the prediction while there
/// are too few steps to extrapolate.
const RATE_MARGIN: f64 = 3.0;
const EARLY_MARGIN: f64 = 1e4;

/// The estimate lies this far from the prediction to the bound, in logarithms: further if there are
/// more weights than rows, since the penalty alone then curves most directions, as the bound assumes.
const TOWARDS_BOUND: f64 = 0.5;
const TOWARDS_BOUND_IF_WIDE: f64 = 0.8;

/// What is known at one iterate.
#[derive(Clone, Copy, Debug)]
pub(super) struct Forecast {
    /// The decrease that the quadratic model predicts. It is too low while the model is poor.
    pub predicted: f64,
    /// The bound that the penalty's convexity gives. It is often far too high.
    pub bound: f64,
    /// Whether the model rests on a Hessian of all the weights.
    pub has_hessian: bool,
    pub is_wide: bool,
}

#[derive(Debug, Default)]
pub(super) struct Convergence {
    /// The decrease of each accepted step.
    decreases: Vec<f64>,
}

impl Convergence {
    pub(super) fn last_decrease(&self) -> f64 {
        self.decreases.last().copied().unwrap_or(0.0)
    }

    pub(super) fn record(&mut self, decrease: f64) {
        self.decreases.push(decrease);
    }

    /// The decrease over the latest steps, that over as many before them, and how many that is.
    fn windows(&self, least: usize) -> Option<(f64, f64, usize)> {
        let steps = self.decreases.len();
        let width = least.max(steps / WINDOW_DIVISOR);
        let recent = &self.decreases[steps.checked_sub(2 * width)?..];
        Some((recent[width..].iter().sum(), recent[..width].iter().sum(), width))
    }

    /// The larger of the model's prediction, raised towards the bound, and what the recent rate of
    /// progress would still add.
    pub(super) fn estimate(&self, forecast: Forecast) -> f64 {
        let Forecast { predicted, bound, has_hessian, is_wide } = forecast;
        if predicted == 0.0 || !predicted.is_finite() {
            return if predicted == 0.0 { 0.0 } else { f64::INFINITY };
        }
        let (most_margin, least_window, rate_margin) = match (has_hessian, bound.is_finite()) {
            (true, _) => (MARGIN_WITH_HESSIAN, 1, 1.0),
            (false, true) => (MARGIN_WITH_BOUND, 2, RATE_MARGIN),
            (false, false) => (MARGIN_WITHOUT_BOUND, 2, RATE_MARGIN),
        };
        let power = if is_wide { TOWARDS_BOUND_IF_WIDE } else { TOWARDS_BOUND };
        let margin = (bound / predicted).powf(power).clamp(LEAST_MARGIN, most_margin);
        let extrapolated = match self.windows(least_window) {
            Some((late, early, _)) => {
                let rate = (late / early).min(SLOWEST_RATE);
                rate_margin * late * rate / (1.0 - rate)
            }
            None if has_hessian => 0.0,
            None => EARLY_MARGIN * predicted,
        };
        (margin * predicted).max(extrapolated).min(bound.max(LEAST_MARGIN * predicted))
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
