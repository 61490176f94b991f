//! The choice of a step length along one direction, under the weak Wolfe conditions.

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
        if probe.change <= 1e-4 * promised {
            // Stopping short of a steep wall would teach the next direction nothing about the wall.
            let still_steep = probe.slope < 0.9 * first_slope;
            if !(still_steep && self.long.is_some() && self.refusals < 6) {
                return true;
            }
            self.short = probe;
        } else {
            self.long = Some(probe);
        }
        if let Some(long) = self.long {
            self.length = between(self.short, long, self.refusals);
        }
        self.refusals += 1;
        false
    }

    /// Gives up the present length without a probe.
    pub(super) fn retreat(&mut self) {
        *self = Self { refusals: self.refusals + 1, ..Self::new(0.3 * self.length) };
    }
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
