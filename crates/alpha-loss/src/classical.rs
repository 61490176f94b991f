//! The classical losses of a margin.

use crate::{Alpha, AlphaLoss, Form, MarginLoss, Taylor};

/// `1` if `z ≤ 0`, else `0`: the error that the other losses stand in for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ZeroOne;

/// `max(0, 1 - z)`, the loss of the support vector machine. Its slope is taken as 0 at `z = 1`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Hinge;

/// `max(0, 1 - z)²`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SquaredHinge;

/// `(1 - z)²`, the loss of least squares and of linear discriminant analysis.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Squared;

/// `exp(-z)`, the loss of AdaBoost: α-loss at α = ½.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Exponential;

/// `ln(1 + exp(-z))`, the loss of logistic regression: α-loss at α = 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Logistic;

/// `ln(1 + exp(-2z))`, the loss of LogitBoost, whose score is half the log-odds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Deviance;

fn flat(value: f64) -> Taylor {
    Taylor { value, slope: 0.0, curvature: 0.0 }
}

impl MarginLoss for ZeroOne {
    #[inline]
    fn at(&self, margin: f64) -> Taylor {
        flat(if margin > 0.0 { 0.0 } else { 1.0 })
    }

    fn is_convex(&self) -> bool {
        false
    }

    fn is_differentiable(&self) -> bool {
        false
    }
}

impl MarginLoss for Hinge {
    #[inline]
    fn at(&self, margin: f64) -> Taylor {
        if margin >= 1.0 {
            return flat(0.0);
        }
        Taylor { slope: -1.0, ..flat(1.0 - margin) }
    }

    fn is_convex(&self) -> bool {
        true
    }

    fn is_differentiable(&self) -> bool {
        false
    }

    fn form(&self) -> Form {
        Form::Hinge
    }
}

impl MarginLoss for Squared {
    #[inline]
    fn at(&self, margin: f64) -> Taylor {
        let shortfall = 1.0 - margin;
        Taylor { value: shortfall * shortfall, slope: -2.0 * shortfall, curvature: 2.0 }
    }

    fn is_convex(&self) -> bool {
        true
    }

    fn probability(&self, score: f64) -> Option<f64> {
        Some(((1.0 + score) / 2.0).clamp(0.0, 1.0))
    }

    fn form(&self) -> Form {
        Form::Squared
    }
}

impl MarginLoss for SquaredHinge {
    #[inline]
    fn at(&self, margin: f64) -> Taylor {
        if margin >= 1.0 { flat(0.0) } else { Squared.at(margin) }
    }

    fn is_convex(&self) -> bool {
        true
    }

    fn probability(&self, score: f64) -> Option<f64> {
        Squared.probability(score)
    }

    fn form(&self) -> Form {
        Form::SquaredHinge
    }
}

/// Implements a loss as a convex α-loss of `gain` times the margin.
macro_rules! alpha_loss_of_scaled_margin {
    ($loss:ty, $alpha:expr, $gain:expr) => {
        impl MarginLoss for $loss {
            #[inline]
            fn at(&self, margin: f64) -> Taylor {
                let inner = AlphaLoss::new($alpha).at($gain * margin);
                Taylor {
                    value: inner.value,
                    slope: $gain * inner.slope,
                    curvature: $gain * $gain * inner.curvature,
                }
            }

            fn is_convex(&self) -> bool {
                true
            }

            fn probability(&self, score: f64) -> Option<f64> {
                AlphaLoss::new($alpha).probability($gain * score)
            }

            fn form(&self) -> Form {
                Form::Alpha { q: $alpha.q(), gain: $gain }
            }
        }
    };
}

alpha_loss_of_scaled_margin!(Exponential, Alpha::HALF, 1.0);
alpha_loss_of_scaled_margin!(Logistic, Alpha::ONE, 1.0);
alpha_loss_of_scaled_margin!(Deviance, Alpha::ONE, 2.0);
