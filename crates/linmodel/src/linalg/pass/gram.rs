//! The weighted Gram matrix of a sample of the rows.

use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::{Accum, MatMut, MatRef, Par};

use crate::linalg::features::Features;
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
    columns: &'a [u32],
    rate: f64,
    /// Chances add up here; a row is drawn whenever they pass 1.
    owed: f64,
    /// The centres of the chosen columns.
    chosen_centres: Vec<f64>,
    /// For sparse rows, each column's place in `row`; those not chosen share the last.
    slots: Vec<u32>,
    row: Vec<f64>,
    batch: Panel<T>,
    batched: usize,
    lower: Panel<T>,
}

impl<'a, T: Real> GramSums<'a, T> {
    pub(crate) fn new(x: &Features<'_>, columns: &'a [u32], centres: &[f64], rate: f64) -> Self {
        let order = columns.len() + 1;
        let mut slots = Vec::new();
        if x.is_sparse() {
            slots.resize(x.columns(), columns.len() as u32);
            (0..).zip(columns).for_each(|(slot, &column)| slots[column as usize] = slot);
        }
        Self {
            columns,
            rate,
            owed: 0.5,
            chosen_centres: columns.iter().map(|&column| centres[column as usize]).collect(),
            slots,
            row: vec![0.0; if x.is_sparse() { order } else { x.columns() }],
            batch: Panel::zeros(BATCH, order),
            batched: 0,
            lower: Panel::zeros(order, order),
        }
    }

    /// Offers the rows from `first`, with their curvatures `h`.
    pub(crate) fn add(&mut self, x: &Features<'_>, first: usize, curvatures: &[T]) {
        for (row, curvature) in (first..).zip(curvatures) {
            let chance = self.rate * curvature.wide();
            if chance >= 1.0 {
                self.draw(x, row, curvature.wide());
            } else if chance > 0.0 {
                self.owed += chance;
                if self.owed >= 1.0 {
                    self.owed -= 1.0;
                    self.draw(x, row, 1.0 / self.rate);
                }
            }
        }
    }

    fn draw(&mut self, x: &Features<'_>, row: usize, weight: f64) {
        let values = &mut self.row;
        if x.is_sparse() {
            values.fill(0.0);
            x.for_each_in_row(row, |column, value| values[self.slots[column] as usize] += value);
        } else {
            x.read_row(row, values);
            if self.columns.len() < values.len() {
                self.columns
                    .iter()
                    .enumerate()
                    .for_each(|(slot, &column)| values[slot] = values[column as usize]);
            }
        }
        let (root, centres, line) =
            (weight.sqrt(), &self.chosen_centres, self.batch.line_mut(self.batched));
        line[centres.len()] = T::of(root);
        vectorized(
            #[inline(always)]
            || {
                for ((to, value), centre) in line.iter_mut().zip(&*values).zip(centres) {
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
        let (order, stride) = (self.columns.len() + 1, self.batch.stride());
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
        let order = self.columns.len() + 1;
        let mut packed = Vec::with_capacity(order * (order + 1) / 2);
        for column in 0..order {
            packed.extend(self.lower.line(column)[column..order].iter().map(|value| value.wide()));
        }
        packed
    }
}
