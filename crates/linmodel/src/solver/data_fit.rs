//! What the solver needs to know about the data term of an objective.

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::linalg::{Powers, Precision};

/// The parameters of one of the models that are fitted together.
pub(crate) struct Point<'a> {
    /// Which model.
    pub model: usize,
    /// For each output, its weights and one more value that is the solver's own.
    pub values: &'a [f64],
    pub intercepts: Vec<f64>,
}

impl<'a> Point<'a> {
    /// The weights of each output.
    pub(crate) fn weights(&self) -> impl Iterator<Item = &'a [f64]> + use<'a> {
        let stride = self.values.len() / self.intercepts.len();
        self.values.chunks(stride).map(move |line| &line[..stride - 1])
    }
}

/// Weighted sums over the rows at one point.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Evaluation {
    pub loss: f64,
    /// For each output, the derivatives in its weights and then in its intercept.
    pub gradient: Vec<f64>,
    /// For each output, `Σ h`, where `h ≥ 0` is a row's weight times its curvature in the score.
    pub curvatures: Vec<f64>,
    /// The weight of the rows that are not classified correctly.
    pub mistakes: f64,
    /// `Σ slope² / h`, or infinity unless `(1 - t)²` times it bounds the rows' part of the duality gap
    /// when their slopes are scaled by `t`.
    pub squared_slopes: f64,
}

/// Which second derivatives the solver wants.
pub(crate) struct CurvatureRequest<'a> {
    /// The point from which the columns are measured.
    pub centres: &'a [f64],
    /// The columns of the Gram matrix, if one is wanted.
    pub gram_columns: Option<&'a [u32]>,
    /// About how many rows the Gram matrix may be estimated from; infinite for all.
    pub sample_rows: f64,
    /// The `Σ h` of each answer: one for each output, or a single one for all outputs pooled.
    pub totals: &'a [f64],
}

/// Sums over the rows, weighted by their curvature `h`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Curvature {
    pub powers: Powers,
    /// An estimate of `Σ h z zᵀ` over the requested columns and then a constant 1: the lower
    /// triangle, column by column.
    pub gram: Option<Vec<f64>>,
}

/// For any model whose objective is no higher than the present one, the slopes of the intercepts
/// promise at most `gain + Σ uncertainties[output] · |weight| · the column's deviation`.
pub(crate) struct InterceptBound {
    pub gain: f64,
    pub uncertainties: Vec<f64>,
}

/// Facts about a [`DataFit`] that steer the solver.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Traits {
    pub rows: usize,
    /// The bytes of the matrix, which bound what the solver may spend on a preconditioner.
    pub bytes: usize,
    pub convex: bool,
    /// Adding one vector to the parameters of every output changes nothing, as with softmax.
    pub shift_invariant: bool,
    /// The loss falls for ever as margins grow, so separable data has no unpenalised optimum.
    pub rewards_any_margin: bool,
    /// The curvature changes so abruptly that what was measured says little about the next step.
    pub kinked: bool,
    /// An objective this small is zero for all purposes.
    pub negligible: f64,
}

/// A summed loss of linear scores, for one or more models. The solver adds the penalty.
pub(crate) trait DataFit: Sync {
    fn traits(&self) -> Traits;

    /// Roughly the processor cycles to evaluate this many points at once.
    fn pass_cycles(&self, points: usize) -> f64;

    fn evaluate(&self, points: &[Point<'_>], precision: Precision) -> Result<Vec<Evaluation>>;

    /// Bounds what these intercepts, as scores at the centre, can gain along their slopes. `None` if
    /// there are none.
    fn bound_intercepts(
        &self,
        _at: &[f64],
        _slopes: &[f64],
        _objective: f64,
    ) -> Option<InterceptBound> {
        None
    }

    /// An estimate of this sum from about one in so many rows, if there is a cheap and fair one.
    fn sample(&self, _one_in: usize) -> Option<Box<dyn DataFit + '_>> {
        None
    }

    /// Second derivatives, with any negative curvature left out.
    fn curvature(
        &self,
        point: &Point<'_>,
        request: &CurvatureRequest<'_>,
        precision: Precision,
    ) -> Result<Vec<Curvature>>;
}
