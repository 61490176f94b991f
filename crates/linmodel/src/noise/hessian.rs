//! A symmetric matrix whose later rows and columns may meet only on the diagonal, and its Cholesky factor.

use faer::linalg::solvers::{DenseSolveCore, Llt, Solve};
use faer::{Col, Mat, MatMut, Side};
use ndarray::{Array1, Array2};
use serde::{Deserialize, Serialize};

use crate::data::additive;

/// The lower triangle of a Hessian.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Hessian {
    /// The first columns, whole, each as a row.
    pub(super) head: Array2<f64>,
    /// The diagonal of the others.
    pub(super) tail: Array1<f64>,
}
additive!(Hessian: head, tail);

impl Hessian {
    pub(super) fn zeros(order: usize, head: usize) -> Self {
        Self { head: Array2::zeros((head, order)), tail: Array1::zeros(order - head) }
    }

    /// The entry of a `row` and of a `column` that is no later. Past the head they are the same.
    pub(super) fn at(&mut self, row: usize, column: usize) -> &mut f64 {
        match column.checked_sub(self.head.nrows()) {
            None => &mut self.head[[column, row]],
            Some(index) => &mut self.tail[index],
        }
    }

    pub(super) fn head_mut(&mut self) -> MatMut<'_, f64> {
        let (columns, rows) = self.head.dim();
        MatMut::from_column_major_slice_mut(
            self.head.as_slice_mut().unwrap_or_default(),
            rows,
            columns,
        )
    }

    /// Multiplies one of the first rows, and its column.
    pub(super) fn scale(&mut self, index: usize, by: f64) {
        self.head.row_mut(index).mapv_inplace(|entry| entry * by);
        self.head.column_mut(index).mapv_inplace(|entry| entry * by);
    }

    /// The factor of the matrix, shifted until it is safely positive definite.
    pub(super) fn factorise(&self) -> Option<Factor> {
        self.shifted(0.0).or_else(|| {
            let mut shifts = (0..30).map(|power| 0.25 * 4f64.powi(power));
            self.shifted(2.0 * shifts.find(|&shift| self.shifted(shift).is_some())?)
        })
    }

    fn shifted(&self, shift: f64) -> Option<Factor> {
        let tail: Vec<f64> = self.tail.iter().map(|entry| entry + shift).collect();
        if !tail.iter().all(|&entry| entry > 0.0) {
            return None;
        }
        let order = self.head.nrows();
        let (corner, border) = self.head.t().split_at(ndarray::Axis(0), order);
        let multipliers = Mat::from_fn(tail.len(), order, |i, j| border[(i, j)] / tail[i]);
        let schur = Mat::from_fn(order, order, |i, j| {
            let tied: f64 = (0..tail.len()).map(|k| border[(k, i)] * multipliers[(k, j)]).sum();
            corner[(i, j)] + shift * f64::from(i == j) - tied
        });
        Some(Factor { schur: schur.llt(Side::Lower).ok()?, multipliers, tail })
    }
}

/// A factor by which the tail is eliminated first.
pub(super) struct Factor {
    schur: Llt<f64>,
    /// The rows below the head's corner, each divided by its entry of the tail.
    multipliers: Mat<f64>,
    tail: Vec<f64>,
}

impl Factor {
    pub(super) fn solve(&self, right: &[f64]) -> Vec<f64> {
        let (first, rest) = right.split_at(self.multipliers.ncols());
        let tied = |j| self.multipliers.col(j).iter().zip(rest).map(|(a, b)| a * b).sum::<f64>();
        let head = self.schur.solve(Col::from_fn(first.len(), |j| first[j] - tied(j)).as_mat());
        let head = head.col(0);
        let tail = (0..rest.len()).map(|i| {
            let tied: f64 =
                self.multipliers.row(i).iter().zip(head.iter()).map(|(a, b)| a * b).sum();
            rest[i] / self.tail[i] - tied
        });
        head.iter().copied().chain(tail).collect()
    }

    /// The diagonal of the Cholesky factor.
    pub(super) fn pivots(&self) -> impl Iterator<Item = f64> {
        let head = self.schur.L().diagonal().column_vector().iter().copied();
        head.chain(self.tail.iter().map(|entry| entry.sqrt()))
    }

    /// The first `count` entries, all in the head, of the inverse's diagonal.
    pub(super) fn variances(&self, count: usize) -> Vec<f64> {
        let inverse = self.schur.inverse();
        (0..count).map(|index| inverse[(index, index)]).collect()
    }
}
