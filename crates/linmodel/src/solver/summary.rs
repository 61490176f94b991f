//! What a fit says about itself, while it runs and when it ends.

use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// Why a fit ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stop {
    /// The objective is within the tolerance of its optimum, or of a stationary point's if the loss
    /// is not convex.
    Converged,
    /// There is no penalty and the classes are separable, so no optimum exists.
    Separable {
        /// A column that separates some rows by itself, if not all rows are separable.
        column: Option<usize>,
    },
    /// The iterations ran out.
    IterationLimit,
    /// Rounding errors, or a loss that is not smooth, left no step that helps.
    Stalled,
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const CURE: &str = "so without a penalty the weights grow for ever; a finite C cures this";
        match self {
            Self::Converged => write!(f, "converged"),
            Self::Separable { column: None } => write!(f, "the classes are separable, {CURE}"),
            Self::Separable { column: Some(column) } => {
                write!(f, "some rows are separable by column {column} alone, {CURE}")
            }
            Self::IterationLimit => write!(f, "stopped at the iteration limit"),
            Self::Stalled => write!(f, "stopped short because no step lowered the objective"),
        }
    }
}

/// How a fit ended.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// Why it ended.
    pub stop: Stop,
    /// The steps taken.
    pub iterations: usize,
    /// The passes over the data for the loss and its gradient.
    pub passes: usize,
    /// The weighted mean loss plus the penalty.
    pub objective: f64,
    /// A proven bound on how far the objective is above its optimum. There is none for a loss that
    /// is not convex, for no penalty or too slight a one, or in cross-validation.
    pub duality_gap: Option<f64>,
    /// The length of the objective's least subgradient, with the columns centred.
    pub gradient_norm: f64,
}

impl Summary {
    /// Whether the tolerance was reached.
    pub fn converged(&self) -> bool {
        self.stop == Stop::Converged
    }

    pub(crate) fn count_work_of(&mut self, earlier: &Self) {
        self.iterations += earlier.iterations;
        self.passes += earlier.passes;
    }
}

/// Where a running solve stands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Status {
    /// The passes over the data so far.
    pub passes: usize,
    /// The relative distance to the optimal objective, estimated or bounded, which has to reach the tolerance.
    pub relative_gap: f64,
}

impl Status {
    /// Tells `progress`, and fails if it cancels.
    pub(crate) fn report(self, progress: Option<&Progress>) -> Result<()> {
        match progress.map(|progress| progress(self)) {
            Some(ControlFlow::Break(())) => Err(Error::Cancelled),
            _ => Ok(()),
        }
    }
}

/// Called after every pass, on any thread. `Break` ends the fit with [`Error::Cancelled`].
pub type Progress = Arc<dyn Fn(Status) -> ControlFlow<()> + Send + Sync>;
