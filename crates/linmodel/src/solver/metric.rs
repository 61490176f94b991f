//! The preconditioner in force: one block for each output, with nothing between outputs.

use super::Curvature;
use super::diagonal::Diagonal;
use super::hessian::{Hessian, InverseHessian};
use super::lasso::Lasso;
use super::space::{Space, Strengths};
use crate::kernel::vector::{dot, scale};
use crate::parallel;
use crate::sweep::Precision;

/// Measured curvature, which outlives a change of penalty.
#[derive(Debug)]
pub(super) struct Measurement {
    /// One for each output, or one for all of them pooled.
    pub curvatures: Vec<Curvature>,
    /// Each output's share of the pooled curvature.
    pub shares: Vec<f64>,
    pub precision: Precision,
}

impl Measurement {
    /// The guess that every row has the same curvature, which is exact at the null model.
    pub(super) fn uniform(space: &Space, totals: &[f64]) -> Self {
        let mut curvature = Curvature::new(&space.moments, &space.centres, None);
        let (total, shares) = pooled(totals);
        let ratio = total / curvature.total;
        curvature.total = total;
        scale(&mut curvature.firsts, ratio);
        scale(&mut curvature.seconds, ratio);
        Self {
            curvatures: vec![curvature],
            shares,
            precision: Precision::Double,
        }
    }

    fn has_gram(&self) -> bool {
        self.curvatures[0].gram.is_some()
    }
}

/// The sum of the outputs' curvatures, and the share of each.
pub(super) fn pooled(totals: &[f64]) -> (f64, Vec<f64>) {
    let total = totals.iter().sum::<f64>().max(1e-200);
    (
        total,
        totals.iter().map(|own| (own / total).max(1e-12)).collect(),
    )
}

#[derive(Debug)]
pub(super) enum Metric {
    Diagonal(Vec<Diagonal>),
    Hessian(Vec<InverseHessian>),
    /// One factorisation for all outputs, and the factor on each output's step.
    PooledHessian(InverseHessian, Vec<f64>),
    Lasso(Lasso),
}

impl Metric {
    pub(super) fn new(space: &Space, measured: &Measurement, strengths: &Strengths) -> Self {
        let Measurement {
            curvatures,
            shares,
            precision,
        } = measured;
        let (l2, pooled) = (&strengths.l2, curvatures.len() < space.outputs);
        let hessian = |curvature: &Curvature, share| {
            Hessian::new(
                space,
                curvature,
                curvature.gram.as_deref().unwrap_or_default(),
                share,
                l2,
            )
        };
        if !measured.has_gram() || (strengths.has_l1() && space.outputs > 1) {
            let diagonal = |output: usize| match pooled {
                true => Diagonal::new(space, &curvatures[0], shares[output], l2),
                false => Diagonal::new(space, &curvatures[output], 1.0, l2),
            };
            let cycles = 8.0 * space.columns() as f64;
            Self::Diagonal(parallel::map(
                (0..space.outputs).collect(),
                cycles,
                diagonal,
            ))
        } else if strengths.has_l1() {
            Self::Lasso(Lasso::new(hessian(&curvatures[0], 1.0), *precision))
        } else if pooled {
            let mean = 1.0 / space.outputs as f64;
            // The root, since the penalty's part of the Hessian is the same for rare and common classes.
            let factors = shares.iter().map(|share| (mean / share).sqrt()).collect();
            Self::PooledHessian(
                InverseHessian::new(*precision, || hessian(&curvatures[0], mean)),
                factors,
            )
        } else {
            let invert = |curvature| InverseHessian::new(*precision, || hessian(curvature, 1.0));
            let cycles = super::budget::factor_cycles(space.varying.len());
            Self::Hessian(parallel::map(curvatures.iter().collect(), cycles, invert))
        }
    }

    /// Whether some columns are so nearly collinear that single precision cannot tell them apart.
    pub(super) fn needs_double(&self) -> bool {
        let blocks = match self {
            Self::Hessian(blocks) => blocks.as_slice(),
            Self::PooledHessian(block, _) => std::slice::from_ref(block),
            Self::Diagonal(_) | Self::Lasso(_) => &[],
        };
        blocks.iter().any(|block| block.factor.least_pivot() < 1e-5)
    }

    pub(super) fn is_diagonal(&self) -> bool {
        matches!(self, Self::Diagonal(_))
    }

    /// Multiplies by the inverse of the metric. The lasso takes its own steps instead.
    pub(super) fn solve(&self, vector: &mut [f64], stride: usize) {
        let cycles = if self.is_diagonal() {
            stride
        } else {
            stride * stride / 2
        };
        let lines = vector.chunks_mut(stride).enumerate().collect();
        parallel::map(lines, cycles as f64, |(output, line)| match self {
            Self::Diagonal(blocks) => blocks[output].solve(line),
            Self::Hessian(blocks) => blocks[output].solve(line),
            Self::PooledHessian(block, factors) => {
                block.solve(line);
                scale(line, factors[output]);
            }
            Self::Lasso(_) => {}
        });
    }

    /// `vectorᵀ M⁻¹ vector`. It overwrites `scratch`.
    pub(super) fn squared_norm(&self, vector: &[f64], stride: usize, scratch: &mut [f64]) -> f64 {
        if let Self::Hessian(blocks) = self {
            let lines = blocks.iter().zip(vector.chunks(stride)).collect();
            let cycles = (stride * stride / 4) as f64;
            return parallel::map(lines, cycles, |(block, line)| block.squared_norm(line))
                .iter()
                .sum();
        }
        scratch.copy_from_slice(vector);
        self.solve(scratch, stride);
        dot(vector, scratch)
    }
}
