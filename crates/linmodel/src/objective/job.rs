//! What a pass over labelled rows is asked for.

use alpha_loss::MarginLoss;

use crate::linalg::Precision;
use crate::solver::Point;

/// One model to take sums for.
pub(crate) struct Job<'a> {
    pub loss: &'a dyn MarginLoss,
    /// The fold whose rows count for nothing.
    pub held_out: Option<u8>,
    pub point: &'a Point<'a>,
}

/// What all the jobs of a pass have in common.
#[derive(Clone, Copy)]
pub(crate) struct Weighting<'a> {
    /// The factor on the weights of each class.
    pub class_factors: &'a [f64],
    pub precision: Precision,
}
