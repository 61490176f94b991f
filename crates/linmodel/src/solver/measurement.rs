//! Measured curvature, which outlives a change of penalty.

use super::data_fit::Curvature;
use super::space::Space;
use crate::linalg::Precision;
use crate::linalg::kernel::vector::scale;

#[derive(Debug)]
pub(super) struct Measurement {
    /// One for each output, or one for all of them pooled.
    pub curvatures: Vec<Curvature>,
    /// Each output's share of the pooled curvature.
    pub shares: Vec<f64>,
    /// The columns of the Gram matrices.
    pub columns: Vec<u32>,
    /// For each Gram matrix, the columns that an L1 penalty holds at zero. Their correlations with
    /// the others are ignored, since they cannot move in concert. Empty if there are none to ignore.
    pub idle: Vec<Vec<usize>>,
    /// How much of a typical row's curvature is added to the Gram matrices' diagonals.
    pub damping: f64,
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
            columns: Vec::new(),
            idle: Vec::new(),
            damping: 0.0,
            precision: Precision::Double,
        }
    }
}

/// The sum of the outputs' curvatures, and the share of each.
pub(super) fn pooled(totals: &[f64]) -> (f64, Vec<f64>) {
    let total = totals.iter().sum::<f64>().max(1e-200);
    (total, totals.iter().map(|own| (own / total).max(1e-12)).collect())
}
