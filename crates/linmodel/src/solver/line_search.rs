//! The choice of a step length along one direction, under the weak Wolfe conditions.

/// The constants of the Wolfe conditions, at their usual values.
const SUFFICIENT_DECREASE: f64 = 1e-4;
const CURVATURE_CONDITION: f64 = 0.9;

/// The curvature condition is waived after the first of these counts of refusals, and the search is
/// given up after the second.
const PATIENT_REFUSALS: usize = 12;
const MOST_REFUSALS: usize = 30;

/// The factor on a length that is given up without a probe.
const RETREAT: f64 = 0.3;

/// The objective at one step length, relative to the start of the line.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Probe {
    pub length: f64,
    /// The change of objective; infinite or NaN after an overflow.
    pub change: f64,
    /// The derivative in the length.
    pub slope: f64,
}

/// A step is nearly always accepted at once; after a refusal the next lies between two probes.
#[derive(Debug, Default)]
pub(super) struct LineSearch {
    pub length: f64,
    pub refusals: usize,
    short: Probe,
    long: Option<Probe>,
}

impl LineSearch {
    pub(super) fn new(length: f64) -> Self {
        Self { length, ..Self::default() }
    }

    /// Whether to accept a probe for which the first-order model had promised the change `promised`.
    pub(super) fn accepts(&mut self, probe: Probe, promised: f64) -> bool {
        let first_slope = promised / probe.length;
        if self.short.length == 0.0 {
            self.short.slope = first_slope;
        }
        let is_short = probe.change <= SUFFICIENT_DECREASE * promised;
        if is_short {
            // Stopping short of a steep wall would teach the next direction nothing about the wall.
            let still_steep = probe.slope < CURVATURE_CONDITION * first_slope;
            if !(still_steep && self.long.is_some() && self.refusals < PATIENT_REFUSALS) {
                return true;
            }
            self.short = probe;
        } else {
            self.long = Some(probe);
        }
        if let Some(long) = self.long {
            // A smooth curve has failed twice, so every other probe looks for a corner.
            let seeks_corner = self.refusals >= 2 && (is_short || self.refusals.is_multiple_of(2));
            let corner = seeks_corner.then(|| corner(self.short, long)).flatten();
            self.length = corner.unwrap_or_else(|| between(self.short, long, self.refusals));
        }
        self.refusals += 1;
        false
    }

    pub(super) fn is_exhausted(&self) -> bool {
        self.refusals > MOST_REFUSALS
    }

    /// Gives up the present length without a probe.
    pub(super) fn retreat(&mut self) {
        *self = Self { refusals: self.refusals + 1, ..Self::new(RETREAT * self.length) };
    }
}

/// Where the tangents at two probes cross, if that is between them. A row with a huge cell puts a
/// corner there.
fn corner(short: Probe, long: Probe) -> Option<f64> {
    let width = long.length - short.length;
    let along = (long.change - short.change - long.slope * width) / (short.slope - long.slope);
    (along > 0.0 && along < width).then_some(short.length + along)
}

/// The minimum of the cubic through two probes, kept away from both.
fn between(short: Probe, long: Probe, refusals: usize) -> f64 {
    let width = long.length - short.length;
    let bend = short.slope + long.slope - 3.0 * (long.change - short.change) / width;
    let root = (bend * bend - short.slope * long.slope).sqrt();
    let share = 1.0 - (long.slope + root - bend) / (long.slope - short.slope + 2.0 * root);
    // Where the loss grows only linearly a cubic shrinks slowly, so repeated refusals hurry it.
    let (least, most) = match (short.length == 0.0, refusals) {
        (false, _) => (0.2, 0.8),
        (true, 0 | 1) => (0.02, 0.6),
        (true, _) => (0.01, 0.1),
    };
    short.length + width * share.max(least).min(most)
}
