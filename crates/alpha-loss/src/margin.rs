//! What every loss of a margin provides.

/// A loss and its first two derivatives at one margin `z = y f(x)`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Taylor {
    /// `l(z)`.
    pub value: f64,
    /// `l'(z)`.
    pub slope: f64,
    /// `l''(z)`.
    pub curvature: f64,
}

/// The closed form of a loss, by which a trainer can pick vector code or a special solver.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Form {
    /// `(1 - sigmoid(gain z)^q) / q`, or its limit at `q = 0`: α-loss with `q = 1 - 1/α`.
    Alpha {
        /// The exponent, at most 1.
        q: f64,
        /// The factor on the margin: 2 for the deviance, otherwise 1.
        gain: f64,
    },
    /// `(1 - z)^2`.
    Squared,
    /// `max(0, 1 - z)^2`.
    SquaredHinge,
    /// `max(0, 1 - z)`.
    Hinge,
    /// The hinge, with a parabola in its place where the margin is within `width / 2` of 1.
    RoundedHinge {
        /// The length of the curved part.
        width: f64,
    },
    /// Known only through [`MarginLoss::at`].
    Other,
}

/// A loss of the margin `z = y f(x)`, for labels `y = ±1`.
pub trait MarginLoss: Send + Sync {
    /// The value and two derivatives at once, since they share their exponentials.
    fn at(&self, margin: f64) -> Taylor;

    /// The value alone.
    fn value(&self, margin: f64) -> f64 {
        self.at(margin).value
    }

    /// Whether a stationary point is always a global minimum.
    fn is_convex(&self) -> bool;

    /// Whether the slope is continuous, as gradient methods need.
    fn is_differentiable(&self) -> bool {
        true
    }

    /// The inverse link: `P(y = +1)` at which `score` is the best score, if the loss has one.
    fn probability(&self, _score: f64) -> Option<f64> {
        None
    }

    /// The closed form, if it is one that trainers know.
    fn form(&self) -> Form {
        Form::Other
    }
}
