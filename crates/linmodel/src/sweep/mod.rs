//! Passes over the whole matrix, block by block and on every thread.

mod block;

use std::ops::Range;

use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis};

pub(crate) use block::{Block, Coefficients};

use crate::features::{Features, Storage};
use crate::kernel::{Panel, Real, padded};
use crate::parallel::{self, Split, blocks};

/// The arithmetic of a sweep. Sums over blocks and all solver state are `f64` either way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Precision {
    /// `f32`.
    Single,
    /// `f64`.
    Double,
}

impl Features<'_> {
    /// The rows of a block that stays in the second-level cache beside its scores.
    fn block_rows<T>(&self, models: usize) -> usize {
        let row_bytes = (self.columns() + models).max(1) * size_of::<T>();
        let rows = match &self.0 {
            Storage::Sparse(_) => 64,
            Storage::Dense(dense) if dense.is_column_major() => {
                ((384 << 10) / row_bytes).clamp(512, 2048)
            }
            Storage::Dense(_) if models < 3 => ((24 << 10) / row_bytes).clamp(16, 512),
            Storage::Dense(_) => ((192 << 10) / row_bytes).clamp(32, 256),
        };
        rows.next_multiple_of(16)
    }

    /// Roughly the processor cycles of one loss-and-gradient pass in single precision. Choices made
    /// from it depend on the data alone, never on a clock or the number of threads.
    pub(crate) fn pass_cycles(&self, models: usize) -> f64 {
        let (rows, models) = (self.rows() as f64, models as f64);
        let products = if self.is_sparse() {
            self.stored() as f64 * (3.0 + 0.4 * models)
        } else {
            let reading = 0.08 * self.value_bytes().max(2) as f64;
            rows * padded::<f32>(self.columns()) as f64 * reading.max(0.09 * models)
        };
        products + 6.0 * rows * models
    }

    /// How to share out `rows` rows for `models` models, and the rows of a block.
    fn schedule<T>(&self, rows: usize, models: usize) -> (Split, usize) {
        let cycles = self.pass_cycles(models) * rows as f64 / self.rows().max(1) as f64;
        let overhead = 2000.0 + 0.5 * (models * self.columns()) as f64;
        (
            Split::new(cycles, overhead, 16),
            self.block_rows::<T>(models),
        )
    }

    /// The product with each row of `weights`: models × columns in, models × rows out.
    pub(crate) fn scores(&self, weights: ArrayView2<'_, f64>) -> Array2<f64> {
        let mut scores = Array2::zeros((weights.nrows(), self.rows()));
        let weights = weights.as_standard_layout();
        let lines: Vec<_> = weights
            .rows()
            .into_iter()
            .filter_map(|row| row.to_slice())
            .collect();
        self.write_scores::<f64>(&lines, &vec![0.0; lines.len()], scores.view_mut());
        scores
    }

    /// Writes the scores of each model, its intercept included, to a row of `out`.
    pub(crate) fn write_scores<T: Real>(
        &self,
        weights: &[&[f64]],
        intercepts: &[f64],
        mut out: ArrayViewMut2<'_, f64>,
    ) {
        let packed = Coefficients::<T>::of(self, weights);
        let (split, block_rows) = self.schedule::<T>(self.rows(), weights.len());
        let piece_rows = split.piece_rows(self.rows());
        let pieces = out
            .axis_chunks_iter_mut(Axis(1), piece_rows)
            .enumerate()
            .collect();
        parallel::map(pieces, f64::INFINITY, |(piece, mut out)| {
            let (mut scratch, mut scores) = (Panel::default(), Panel::default());
            let first = piece * piece_rows;
            for rows in blocks(first..first + out.ncols(), block_rows) {
                let mut out = out.slice_mut(ndarray::s![.., rows.start - first..rows.end - first]);
                start_scores(&mut scores, intercepts, rows.len());
                Block::new(self, rows, &mut scratch).add_scores(&packed, &mut scores);
                for (model, mut out) in out.rows_mut().into_iter().enumerate() {
                    let scores = ndarray::aview1(&scores.line(model)[..out.len()]);
                    out.zip_mut_with(&scores, |out, score| *out = score.wide());
                }
            }
        });
    }

    /// The sum of the rows, weighted by each row of `factors`: models × rows in, models × columns out.
    pub(crate) fn weighted_sums(&self, factors: ArrayView2<'_, f64>) -> Array2<f64> {
        let models = factors.nrows();
        let (split, block_rows) = self.schedule::<f64>(self.rows(), models);
        let sum_piece = |piece| {
            let (mut scratch, mut panel) = (Panel::default(), Panel::default());
            let mut sums = Coefficients::<f64>::zeros(self, models);
            for rows in blocks(piece, block_rows) {
                panel.reshape(models, rows.len());
                for (model, factors) in factors.rows().into_iter().enumerate() {
                    ndarray::aview_mut1(&mut panel.line_mut(model)[..rows.len()])
                        .assign(&factors.slice(ndarray::s![rows.clone()]));
                }
                Block::new(self, rows, &mut scratch).add_rows(&panel, &mut sums);
            }
            sums
        };
        let sums = split.reduce(0..self.rows(), &sum_piece, &Coefficients::merged);
        let mut out = Array2::zeros((models, self.columns()));
        for (model, row) in out.rows_mut().into_iter().enumerate() {
            sums.read(model, row.into_slice().unwrap_or_default());
        }
        out
    }

    /// The fused pass. While a block is in cache its scores are computed, `respond` turns them into
    /// factors in place, zero in the padding, and the rows are summed with those factors.
    pub(crate) fn sweep<T: Real, Tally: Send>(
        &self,
        rows: Range<usize>,
        weights: &[&[f64]],
        intercepts: &[f64],
        new_tally: impl Fn() -> Tally + Sync,
        respond: impl Fn(&mut Tally, Range<usize>, &mut Panel<T>) + Sync,
        merge: impl Fn(Tally, Tally) -> Tally + Sync,
    ) -> (Tally, Coefficients<T>) {
        let packed = Coefficients::<T>::of(self, weights);
        let (split, block_rows) = self.schedule::<T>(rows.len(), weights.len());
        let sweep_piece = |piece| {
            let (mut scratch, mut scores) = (Panel::default(), Panel::default());
            let (mut tally, mut sums) = (new_tally(), Coefficients::zeros(self, weights.len()));
            for rows in blocks(piece, block_rows) {
                let block = Block::new(self, rows.clone(), &mut scratch);
                start_scores(&mut scores, intercepts, rows.len());
                block.add_scores(&packed, &mut scores);
                respond(&mut tally, rows, &mut scores);
                block.add_rows(&scores, &mut sums);
            }
            (tally, sums)
        };
        split.reduce(rows, &sweep_piece, &|left, right| {
            (merge(left.0, right.0), left.1.merged(right.1))
        })
    }
}

fn start_scores<T: Real>(scores: &mut Panel<T>, intercepts: &[f64], rows: usize) {
    scores.reshape(intercepts.len(), rows);
    for (model, &intercept) in intercepts.iter().enumerate() {
        scores.line_mut(model).fill(T::of(intercept));
    }
}
