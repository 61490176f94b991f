//! The weighted Gram matrix of a sample of the rows.

use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::{Accum, MatMut, MatRef, Par};

use crate::linalg::features::{Features, Picker};
use crate::linalg::kernel::{Panel, Real};
use crate::linalg::simd::vectorized;

/// Rows are multiplied out this many at a time.
const BATCH: usize = 128;

/// Roughly the processor cycles that one row adds to a Gram matrix of this order.
pub(crate) fn row_cycles(order: usize) -> f64 {
    (order * order) as f64 / 40.0 + 2.0 * order as f64 + 30.0
}

/// Adds `by · v vᵀ` for each column `v` of `vectors` to the lower triangle of `sums`.
pub(crate) fn add_outer_products<T: Real>(sums: MatMut<T>, by: T, vectors: MatRef<T>) {
    let (whole, half) = (BlockStructure::Rectangular, BlockStructure::TriangularLower);
    matmul(sums, half, Accum::Add, vectors, whole, vectors.transpose(), whole, by, Par::Seq);
}

/// `Σ h z zᵀ`, where `z` is the chosen columns of a row less their centres, and then a 1.
///
/// A row is drawn with chance `rate · h` and reweighted, evenly along the rows rather than at random.
pub(crate) struct GramSums<'a, T> {
    picker: Picker<'a>,
    rate: f64,
    /// Chances add up here; a row is drawn whenever they pass 1.
    owed: f64,
    /// The centres of the chosen columns.
    chosen_centres: Vec<f64>,
    row: Vec<f64>,
    batch: Panel<T>,
    batched: usize,
    lower: Panel<T>,
}

impl<'a, T: Real> GramSums<'a, T> {
    pub(crate) fn new(x: &Features<'a>, columns: &'a [u32], centres: &[f64], rate: f64) -> Self {
        let order = columns.len() + 1;
        Self {
            picker: Picker::new(x, columns),
            rate,
            owed: 0.5,
            chosen_centres: columns.iter().map(|&column| centres[column as usize]).collect(),
            row: vec![0.0; order],
            batch: Panel::zeros(BATCH, order),
            batched: 0,
            lower: Panel::zeros(order, order),
        }
    }

    /// Offers the rows from `first`, with their curvatures `h`.
    pub(crate) fn add(&mut self, first: usize, curvatures: &[T]) {
        for (row, curvature) in (first..).zip(curvatures) {
            let chance = self.rate * curvature.wide();
            if chance >= 1.0 {
                self.draw(row, curvature.wide());
            } else if chance > 0.0 {
                self.owed += chance;
                if self.owed >= 1.0 {
                    self.owed -= 1.0;
                    self.draw(row, 1.0 / self.rate);
                }
            }
        }
    }

    fn draw(&mut self, row: usize, weight: f64) {
        self.picker.read_row(row, &mut self.row);
        self.add_row(weight);
    }

    /// Where [`Self::add_row`] finds the values of the chosen columns, before one spare place.
    pub(crate) fn row_mut(&mut self) -> &mut [f64] {
        &mut self.row
    }

    pub(crate) fn add_row(&mut self, weight: f64) {
        let values = &self.row;
        let (root, centres, line) =
            (weight.sqrt(), &self.chosen_centres, self.batch.line_mut(self.batched));
        line[centres.len()] = T::of(root);
        vectorized(
            #[inline(always)]
            || {
                for ((to, value), centre) in line.iter_mut().zip(values).zip(centres) {
                    *to = T::of(root * (value - centre));
                }
            },
        );
        self.batched += 1;
        if self.batched == BATCH {
            self.flush();
        }
    }

    /// Multiplies out the rows drawn so far. Call it last in each task, so that threads share it.
    pub(crate) fn flush(&mut self) {
        let (order, stride) = (self.row.len(), self.batch.stride());
        let rows = std::mem::take(&mut self.batched);
        let batch =
            MatRef::from_column_major_slice_with_stride(self.batch.values(), order, rows, stride);
        let lower = self.lower.values_mut();
        let lower = MatMut::from_column_major_slice_with_stride_mut(lower, order, order, stride);
        add_outer_products(lower, T::of(1.0), batch);
    }

    /// Joins two flushed sums.
    pub(crate) fn merged(mut self, other: Self) -> Self {
        self.lower.add(&other.lower);
        self
    }

    /// The lower triangle, column by column from the diagonal down.
    pub(crate) fn finish(self) -> Vec<f64> {
        let order = self.row.len();
        let mut packed = Vec::with_capacity(order * (order + 1) / 2);
        for column in 0..order {
            packed.extend(self.lower.line(column)[column..order].iter().map(|value| value.wide()));
        }
        packed
    }
}
