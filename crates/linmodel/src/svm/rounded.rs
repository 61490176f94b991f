//! The hinge with its corner rounded, for solvers that need a continuous slope.

use alpha_loss::{MarginLoss, Taylor};

/// The hinge, with a parabola in its place where the margin is within `width / 2` of 1.
/// It exceeds the hinge by at most `width / 8`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RoundedHinge {
    pub width: f64,
}

impl MarginLoss for RoundedHinge {
    #[inline]
    fn at(&self, margin: f64) -> Taylor {
        let shortfall = 1.0 + 0.5 * self.width - margin;
        let curved = shortfall.max(0.0).min(self.width);
        let pull = curved * self.width.recip();
        Taylor {
            value: pull * (shortfall - 0.5 * curved),
            slope: -pull,
            curvature: if curved == shortfall {
                self.width.recip()
            } else {
                0.0
            },
        }
    }

    fn is_convex(&self) -> bool {
        true
    }
}
