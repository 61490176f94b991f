//! What the parts of the solver share during one solve.

use super::data_fit::{DataFit, Traits};
use super::penalty::Strengths;
use super::space::Space;
use super::summary::Progress;
use crate::linalg::Precision;

/// When to stop, and whom to tell.
#[derive(Clone, Copy)]
pub(crate) struct Control<'a> {
    /// The relative distance to the optimal objective to aim for.
    pub tol: f64,
    /// Whether an estimate of that distance is not enough.
    pub certify: bool,
    /// Whether to go on past the tolerance, for as long as double precision can tell.
    pub polish: bool,
    pub max_iterations: usize,
    /// Single precision is given up where it turns out not to be enough.
    pub precision: Precision,
    pub progress: Option<&'a Progress>,
}

impl Control<'_> {
    /// The tolerance that the steps aim for. A polished fit has its weights to about nine digits.
    pub(super) fn aimed_tol(&self) -> f64 {
        const POLISHED: f64 = 1e-19;
        if self.polish { POLISHED } else { self.tol }
    }

    /// The tolerance that counts as reached when no step helps any more.
    pub(super) fn promised_tol(&self) -> f64 {
        self.tol.max(Precision::Double.resolution())
    }
}

/// What all the searches of one solve share.
pub(super) struct Context<'a> {
    pub data_fit: &'a dyn DataFit,
    pub traits: Traits,
    pub space: &'a Space,
    pub strengths: &'a Strengths,
    pub control: &'a Control<'a>,
    pub history_capacity: usize,
}

/// Where one search stands.
#[derive(Clone, Copy)]
pub(super) struct Position<'a> {
    pub model: usize,
    pub values: &'a [f64],
    /// See [`Evaluation::curvatures`](super::data_fit::Evaluation::curvatures).
    pub curvatures: &'a [f64],
    /// The share of the objective that the last step took off.
    pub pace: f64,
}
