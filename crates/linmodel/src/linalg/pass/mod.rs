//! Passes over the whole matrix, block by block and on every thread.

mod block;
pub(crate) mod gram;
mod moments;
mod powers;
mod scores;

use std::marker::PhantomData;
use std::ops::Range;

use ndarray::{Array2, ArrayView2};

pub(crate) use block::{Block, Coefficients};
pub(crate) use moments::{Moments, Powers};
pub(crate) use powers::PowerSums;

use super::features::{Features, Storage};
use super::kernel::{Panel, Real, padded};
use super::parallel::{Split, blocks};

/// The arithmetic of a sweep. Sums over blocks and all solver state are `f64` either way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Precision {
    /// `f32`.
    Single,
    /// `f64`.
    Double,
}

impl Precision {
    /// The relative rounding error of one number.
    pub(crate) fn epsilon(self) -> f64 {
        match self {
            Self::Single => f32::EPSILON.into(),
            Self::Double => f64::EPSILON,
        }
    }

    /// A relative change of a summed loss below this may be a rounding error.
    pub(crate) const fn resolution(self) -> f64 {
        match self {
            Self::Single => 1e-6,
            Self::Double => 1e-10,
        }
    }
}

impl Features<'_> {
    /// The rows of a block that stays in the second-level cache beside its scores.
    fn block_rows<T>(&self, models: usize) -> usize {
        let row_bytes = (self.columns() + models).max(1) * size_of::<T>();
        let rows = match &self.0 {
            Storage::Sparse(_) => (8192 * self.rows() / self.stored().max(1)).clamp(32, 256),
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

    /// A pass for `models` models over one in so many rows, taken in runs that are spread evenly.
    pub(crate) fn pass<T: Real>(&self, models: usize, one_in: usize) -> Pass<'_, T> {
        // The blocks decide which rows a sample has, so there they must not change as models finish.
        let (cached_rows, least_blocks) = match one_in {
            ..=1 => (self.block_rows::<T>(models), 4),
            _ => (self.block_rows::<f32>(1), 64 * one_in),
        };
        let block_rows = cached_rows.min((self.rows() / least_blocks).max(1).next_multiple_of(16));
        Pass {
            x: *self,
            cycles: self.pass_cycles(models) / one_in as f64,
            overhead: 2000.0 + 0.5 * (models * self.columns()) as f64,
            block_rows,
            period: block_rows * one_in,
            has_one_model: models == 1,
            precision: PhantomData,
        }
    }

    /// The sum of the rows, weighted by each row of `factors`: models × rows in, models × columns out.
    pub(crate) fn weighted_sums(&self, factors: ArrayView2<'_, f64>) -> Array2<f64> {
        let models = factors.nrows();
        let (sums, _) = self.pass::<f64>(models, 1).fold(
            || (Coefficients::zeros(self, models), Panel::default()),
            |(sums, panel), rows, block| {
                panel.reshape(models, rows.len());
                for (model, factors) in factors.rows().into_iter().enumerate() {
                    ndarray::aview_mut1(&mut panel.line_mut(model)[..rows.len()])
                        .assign(&factors.slice(ndarray::s![rows.clone()]));
                }
                block.add_rows(panel, sums);
            },
            |left, right| (left.0.merged(right.0), left.1),
        );
        let mut out = Array2::zeros((models, self.columns()));
        for (model, row) in out.rows_mut().into_iter().enumerate() {
            sums.read(model, row.into_slice().unwrap_or_default());
        }
        out
    }
}

/// A planned visit to every block of some rows.
pub(crate) struct Pass<'a, T> {
    x: Features<'a>,
    cycles: f64,
    overhead: f64,
    block_rows: usize,
    /// The rows from the start of one block to the start of the next.
    period: usize,
    /// Narrow values are then left as they are, since converting a block pays only if it is used often.
    has_one_model: bool,
    precision: PhantomData<T>,
}

impl<T: Real> Pass<'_, T> {
    /// Allows for more cycles of work in all.
    pub(crate) fn with_work(mut self, cycles: f64) -> Self {
        self.cycles += cycles;
        self
    }

    /// Allows for sums that cost each task this many cycles to make and merge.
    pub(crate) fn with_overhead(mut self, cycles: f64) -> Self {
        self.overhead += cycles;
        self
    }

    fn split(&self) -> Split {
        Split::new(self.cycles, self.overhead, self.period)
    }

    /// Each task visits its blocks in order with a state of its own; the states are then merged.
    pub(crate) fn fold<State: Send>(
        self,
        new_state: impl Fn() -> State + Sync,
        visit: impl Fn(&mut State, Range<usize>, &Block<'_, T>) + Sync,
        merge: impl Fn(State, State) -> State + Sync,
    ) -> State {
        self.fold_and_finish(new_state, visit, |_| (), merge)
    }

    /// As [`Self::fold`], with a last step for each task.
    pub(crate) fn fold_and_finish<State: Send>(
        self,
        new_state: impl Fn() -> State + Sync,
        visit: impl Fn(&mut State, Range<usize>, &Block<'_, T>) + Sync,
        finish: impl Fn(&mut State) + Sync,
        merge: impl Fn(State, State) -> State + Sync,
    ) -> State {
        let task = |piece| {
            let (mut scratch, mut state) = (Panel::default(), new_state());
            for span in blocks(piece, self.period) {
                let rows = span.start..span.end.min(span.start + self.block_rows);
                visit(&mut state, rows.clone(), &Block::new(&self, rows, &mut scratch));
            }
            finish(&mut state);
            state
        };
        self.split().reduce(0..self.x.rows(), &task, &merge)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_has_the_same_rows_for_any_number_of_models() {
        let x = Array2::<f32>::zeros((20_000, 400));
        let x = Features::from(&x);
        let visited = |models| {
            x.pass::<f32>(models, 4).fold(
                Vec::new,
                |all, rows, _| all.extend(rows),
                |left, right| [left, right].concat(),
            )
        };
        assert_eq!(visited(1), visited(5));
    }
}
