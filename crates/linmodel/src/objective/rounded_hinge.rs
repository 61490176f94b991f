//! The hinge with its corner rounded, which lets the gradient solver approach the exact hinge.

use alpha_loss::{Form, MarginLoss, Taylor};

/// The hinge, with a parabola in its place where the margin is within `width / 2` of 1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RoundedHinge {
    pub width: f64,
}

impl MarginLoss for RoundedHinge {
    fn at(&self, margin: f64) -> Taylor {
        let shortfall = 1.0 + 0.5 * self.width - margin;
        let curved = shortfall.clamp(0.0, self.width);
        let pull = curved / self.width;
        Taylor {
            value: pull * (shortfall - 0.5 * curved),
            slope: -pull,
            curvature: f64::from(curved == shortfall) / self.width,
        }
    }

    fn is_convex(&self) -> bool {
        true
    }

    fn form(&self) -> Form {
        Form::RoundedHinge { width: self.width }
    }
}
