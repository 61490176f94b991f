//! The preconditioner in force: one block for each output, with nothing between outputs.

use std::sync::Arc;

use super::cost_model::{VECTOR_CYCLES, factor_cycles, solve_cycles};
use super::hessian::{Hessian, InverseHessian};
use super::lasso::Lasso;
use super::measurement::Measurement;
use super::penalty::Strengths;
use super::space::Space;
use crate::linalg::parallel;

/// Single precision resolves a column if the others leave this share of its curvature unexplained.
const LEAST_SINGLE_PIVOT: f64 = 1e-5;

/// A block is the whole Hessian among the columns that have one, and its diagonal among the rest.
#[derive(Debug)]
pub(super) struct Preconditioner {
    pub measured: Arc<Measurement>,
    /// One for each measured Gram matrix, unless there is a lasso.
    inverses: Vec<InverseHessian>,
    /// What takes the steps in place of the blocks, under an L1 penalty with a whole Hessian.
    pub lasso: Option<Lasso>,
    /// Whether a step is about as good as Newton's.
    pub is_complete: bool,
}

impl Preconditioner {
    pub(super) fn new(space: &Space, measured: Arc<Measurement>, strengths: &Strengths) -> Self {
        let Measurement { grams, columns, precision, .. } = &*measured;
        let share = grams.len() as f64 / space.outputs as f64;
        let hessian = |index| Hessian::new(space, &measured, index, share, &strengths.l2);
        let is_whole = space.outputs == 1 && grams.len() == 1 && *columns == space.varying;
        let is_lasso = is_whole && strengths.has_l1() && measured.inactive.is_empty();
        let invert = |index| InverseHessian::new(*precision, || hessian(index));
        let blocks = (0..if is_lasso { 0 } else { grams.len() }).collect();
        Self {
            inverses: parallel::map(blocks, factor_cycles(columns.len()), invert),
            lasso: is_lasso.then(|| Lasso::new(hessian(0), *precision)),
            is_complete: is_lasso || is_whole && !strengths.has_l1(),
            measured,
        }
    }

    /// Whether some columns are so nearly collinear that single precision cannot tell them apart.
    pub(super) fn needs_double(&self) -> bool {
        self.inverses.iter().any(|inverse| inverse.factor.least_pivot() < LEAST_SINGLE_PIVOT)
    }

    /// Roughly the cycles that one use takes.
    pub(super) fn cycles(&self) -> f64 {
        let (outputs, order) = (self.measured.shares.len(), self.measured.columns.len());
        if self.lasso.is_some() {
            factor_cycles(order)
        } else {
            outputs as f64 * solve_cycles(order)
        }
    }

    /// Multiplies by `factor` and by the inverse of the blocks.
    pub(super) fn solve(&self, vector: &mut [f64], strengths: &Strengths, factor: f64) {
        let Measurement { diagonals, shares, columns, .. } = &*self.measured;
        let (outputs, is_pooled) = (shares.len(), diagonals.len() < shares.len());
        let stride = vector.len() / outputs;
        let cycles = VECTOR_CYCLES * stride as f64 + solve_cycles(columns.len());
        parallel::map(vector.chunks_mut(stride).enumerate().collect(), cycles, |(output, line)| {
            let (index, share) = if is_pooled { (0, shares[output]) } else { (output, 1.0) };
            // The root, since the penalty's part of a pooled Hessian is the same for every class.
            let spread = if is_pooled { (share * outputs as f64).sqrt() } else { 1.0 };
            let inverse = self.inverses.get(index);
            let steps = inverse.map(|inverse| inverse.solve(line, factor / spread));
            diagonals[index].solve(line, share, &strengths.l2, factor);
            if let Some((inverse, steps)) = inverse.zip(steps) {
                inverse.add_steps(&steps, line);
            }
        });
    }
}
