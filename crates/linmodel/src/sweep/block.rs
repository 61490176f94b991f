//! A block of rows, small enough to stay in cache between its two products.

use std::any::TypeId;
use std::ops::Range;

use ndarray::{ArrayView2, s};

use crate::features::{CsrView, Features, Storage, Stored, with_view};
use crate::kernel::{Ahead, Lines, Panel, Real, dense, level, padded, sparse, vectorized};

pub(crate) enum Block<'a, T> {
    /// One line for each row, and the memory of the next block.
    Rows(Lines<'a, T>, Ahead),
    /// One line for each column.
    Columns(Lines<'a, T>),
    Sparse(CsrView<'a>, Range<usize>),
}

impl<'a, T: Real> Block<'a, T> {
    /// Borrows the rows where the kernels can read them as they are, and else copies them to `scratch`.
    /// The next block starts `period` rows on.
    pub(crate) fn new(
        x: &'a Features<'_>,
        rows: Range<usize>,
        period: usize,
        scratch: &'a mut Panel<T>,
    ) -> Self {
        match &x.0 {
            Storage::Sparse(csr) => Self::Sparse(*csr, rows),
            Storage::Dense(dense) if dense.is_column_major() => {
                let columns = 0..x.columns();
                Self::Columns(with_view!(dense, view => lines(view.t(), columns, rows, scratch)))
            }
            Storage::Dense(dense) => {
                let columns = 0..x.columns();
                with_view!(dense, view => {
                    let next = view.as_ptr().wrapping_add((rows.start + period) * x.columns());
                    let ahead = if view.is_standard_layout() && crate::solver::knob("NOPF", 0.0) == 0.0 { Ahead::new(next, rows.len() * x.columns()) } else { Ahead::NOTHING };
                    Self::Rows(lines(view.view(), rows, columns, scratch), ahead)
                })
            }
        }
    }

    /// Makes `scores` one line for each model. Its padding is left with meaningless values.
    pub(crate) fn score(
        &self,
        weights: &Coefficients<T>,
        intercepts: &[f64],
        scores: &mut Panel<T>,
    ) {
        let rows = match self {
            Self::Rows(rows, _) => rows.count,
            Self::Columns(columns) => columns.len,
            Self::Sparse(_, rows) => rows.len(),
        };
        scores.reshape(intercepts.len(), rows);
        for (model, &intercept) in intercepts.iter().enumerate() {
            scores.line_mut(model).fill(T::of(intercept));
        }
        let panel = &weights.panel;
        match self {
            Self::Rows(rows, ahead) => {
                dense::dots(level(), *rows, panel.lines(), ahead.part(0, 2), scores)
            }
            Self::Columns(columns) => {
                // Few streams at a time suit the prefetcher; many models want fewer stores instead.
                let group = if weights.models < 3 { 8 } else { 32 };
                dense::combine(
                    level(),
                    *columns,
                    panel.lines(),
                    group,
                    Ahead::NOTHING,
                    scores,
                );
            }
            Self::Sparse(csr, rows) => sparse::gather(csr, rows.clone(), panel, scores),
        }
    }

    /// Adds the rows, weighted by each model's line of `factors`, whose padding must be zero.
    pub(crate) fn add_rows(&self, factors: &Panel<T>, sums: &mut Coefficients<T>) {
        let panel = &mut sums.panel;
        match self {
            Self::Rows(rows, ahead) => dense::combine(
                level(),
                *rows,
                factors.lines(),
                128,
                ahead.part(1, 2),
                panel,
            ),
            Self::Columns(columns) => {
                dense::dots(level(), *columns, factors.lines(), Ahead::NOTHING, panel)
            }
            Self::Sparse(csr, rows) => sparse::scatter(csr, rows.clone(), factors, panel),
        }
    }
}

/// The part `along` of each of the rows `which` of `view`.
fn lines<'a, T: Real, E: Stored>(
    view: ArrayView2<'a, E>,
    which: Range<usize>,
    along: Range<usize>,
    scratch: &'a mut Panel<T>,
) -> Lines<'a, T> {
    let (stride, count, len) = (view.ncols(), which.len(), along.len());
    let start = which.start * stride + along.start;
    let end = start + count.saturating_sub(1) * stride + padded::<T>(len);
    let contiguous = view.to_slice().filter(|all| count > 0 && end <= all.len());
    let values = match contiguous {
        Some(all) if TypeId::of::<E>() == TypeId::of::<T>() => {
            bytemuck::cast_slice(&all[start..end])
        }
        // Whole lines convert in one long loop, however short each is.
        Some(all) if len == stride => {
            scratch.reshape(1, end - start);
            convert(&all[start..end], scratch.values_mut());
            scratch.values()
        }
        _ => {
            scratch.reshape(count, len);
            for (index, line) in view.slice(s![which, along]).rows().into_iter().enumerate() {
                let copy = scratch.line_mut(index);
                match line.to_slice() {
                    Some(line) => convert(line, copy),
                    None => copy
                        .iter_mut()
                        .zip(line)
                        .for_each(|(to, from)| *to = T::of(from.wide())),
                }
            }
            return scratch.lines();
        }
    };
    Lines {
        values,
        stride,
        count,
        len,
    }
}

fn convert<T: Real>(from: &[impl Stored], to: &mut [T]) {
    vectorized(
        #[inline(always)]
        || {
            to.iter_mut()
                .zip(from)
                .for_each(|(to, from)| *to = T::of(from.wide()))
        },
    );
}

/// One number for each model and column, weights or sums, laid out for the kernels of one matrix.
pub(crate) struct Coefficients<T> {
    panel: Panel<T>,
    models: usize,
    /// How many models share a line of the panel.
    interleaving: usize,
}

impl<T: Real> Coefficients<T> {
    pub(crate) fn zeros(x: &Features<'_>, models: usize) -> Self {
        let interleaving = if x.is_sparse() {
            sparse::interleaving(models)
        } else {
            1
        };
        Self {
            panel: Panel::zeros(models.div_ceil(interleaving), x.columns() * interleaving),
            models,
            interleaving,
        }
    }

    /// Packs one slice of weights for each model.
    pub(crate) fn of(x: &Features<'_>, weights: &[&[f64]]) -> Self {
        let mut packed = Self::zeros(x, weights.len());
        let width = packed.interleaving;
        for (index, group) in weights.chunks(width).enumerate() {
            let line = packed.panel.line_mut(index);
            if width == 1 {
                convert(group[0], line);
                continue;
            }
            for (column, slots) in line.chunks_exact_mut(width).take(x.columns()).enumerate() {
                for (slot, weights) in slots.iter_mut().zip(group) {
                    *slot = T::of(weights[column]);
                }
            }
        }
        packed
    }

    /// Unpacks one model's numbers.
    pub(crate) fn read(&self, model: usize, out: &mut [f64]) {
        let width = self.interleaving;
        let line = self.panel.line(model / width);
        if width == 1 {
            return convert(line, out);
        }
        for (out, slots) in out.iter_mut().zip(line.chunks_exact(width)) {
            *out = slots[model % width].wide();
        }
    }

    pub(crate) fn merged(mut self, other: Self) -> Self {
        self.panel.add(&other.panel);
        self
    }
}
