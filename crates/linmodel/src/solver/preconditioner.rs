//! The preconditioner in force: one block for each output, with nothing between outputs.

use std::sync::Arc;

use super::cost_model::{VECTOR_CYCLES, factor_cycles, solve_cycles};
use super::diagonal::Diagonal;
use super::hessian::{Hessian, InverseHessian};
use super::lasso::Lasso;
use super::measurement::Measurement;
use super::penalty::Strengths;
use super::space::Space;
use crate::linalg::parallel;

/// Single precision resolves a column if the others leave this share of its curvature unexplained.
const LEAST_SINGLE_PIVOT: f64 = 1e-5;

/// The whole Hessian among the columns that have one, and its diagonal among the rest.
#[derive(Debug)]
pub(super) struct Block {
    diagonal: Diagonal,
    /// With the factor on its steps.
    dense: Option<(Arc<InverseHessian>, f64)>,
}

#[derive(Debug)]
pub(super) enum Preconditioner {
    Blocks {
        blocks: Vec<Block>,
        /// The order of each block's Hessian.
        order: usize,
        /// Whether the blocks leave out nothing.
        complete: bool,
    },
    Lasso(Lasso),
}

impl Preconditioner {
    pub(super) fn new(space: &Space, measured: &Measurement, strengths: &Strengths) -> Self {
        let (l2, curvatures) = (&strengths.l2, &measured.curvatures);
        let pooled = curvatures.len() < space.outputs;
        let hessian = |index, share| Hessian::new(space, measured, index, share, l2);
        let has_gram = curvatures[0].gram.is_some();
        let complete = has_gram && space.outputs == 1 && measured.columns == space.varying;
        if complete && strengths.has_l1() && measured.inactive.is_empty() {
            return Self::Lasso(Lasso::new(hessian(0, 1.0), measured.precision));
        }
        let dense_columns = has_gram.then_some(&measured.columns[..]);
        let order = dense_columns.map_or(0, <[_]>::len);
        let mean_share = if pooled { 1.0 / space.outputs as f64 } else { 1.0 };
        let invert = |index| {
            Arc::new(InverseHessian::new(measured.precision, || hessian(index, mean_share)))
        };
        let inverses = dense_columns
            .map(|_| parallel::map((0..curvatures.len()).collect(), factor_cycles(order), invert));
        let block = |output: usize| {
            let (index, share) = if pooled { (0, measured.shares[output]) } else { (output, 1.0) };
            Block {
                diagonal: Diagonal::new(space, &curvatures[index], share, l2, dense_columns),
                // The root, since the penalty's part of a pooled Hessian is the same for every class.
                dense: inverses
                    .as_ref()
                    .map(|inverses| (inverses[index].clone(), (mean_share / share).sqrt())),
            }
        };
        Self::Blocks {
            blocks: parallel::map(
                (0..space.outputs).collect(),
                VECTOR_CYCLES * space.columns() as f64,
                block,
            ),
            order,
            complete: complete && !strengths.has_l1(),
        }
    }

    /// Whether some columns are so nearly collinear that single precision cannot tell them apart.
    pub(super) fn needs_double(&self) -> bool {
        let Self::Blocks { blocks, .. } = self else {
            return false;
        };
        blocks
            .iter()
            .flat_map(|block| &block.dense)
            .any(|(dense, _)| dense.factor.least_pivot() < LEAST_SINGLE_PIVOT)
    }

    /// Whether a step is about as good as Newton's.
    pub(super) fn is_complete(&self) -> bool {
        matches!(self, Self::Lasso(_) | Self::Blocks { complete: true, .. })
    }

    /// Roughly the cycles that one use takes.
    pub(super) fn cycles(&self) -> f64 {
        match self {
            Self::Blocks { blocks, order, .. } => blocks.len() as f64 * solve_cycles(*order),
            Self::Lasso(lasso) => lasso.cycles(),
        }
    }

    /// Multiplies by the inverse of the preconditioner. The lasso takes its own steps instead.
    pub(super) fn solve(&self, vector: &mut [f64]) {
        let Self::Blocks { blocks, .. } = self else {
            return;
        };
        let stride = vector.len() / blocks.len();
        let lines = blocks.iter().zip(vector.chunks_mut(stride)).collect();
        parallel::map(
            lines,
            stride as f64 + self.cycles() / blocks.len() as f64,
            |(block, line)| {
                let dense =
                    block.dense.as_ref().map(|(dense, factor)| (dense, dense.solve(line, *factor)));
                block.diagonal.solve(line, |line| {
                    dense.iter().for_each(|(dense, steps)| dense.add_steps(steps, line))
                });
            },
        );
    }
}
