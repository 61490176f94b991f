//! A block of rows, small enough to stay in cache between its two products.

use std::any::TypeId;
use std::ops::Range;

use ndarray::{ArrayView2, s};

use super::Pass;
use crate::linalg::features::{CsrView, Dense, Features, Storage, Stored, with_view};
use crate::linalg::kernel::dense;
use crate::linalg::kernel::sparse;
use crate::linalg::kernel::{Ahead, Lines, Panel, Real, padded};
use crate::linalg::simd::{level, vectorized};

pub(crate) enum Block<'a, T> {
    /// One line for each row, and the memory of the next block.
    Rows(RowLines<'a, T>, Ahead),
    /// One line for each column.
    Columns(Lines<'a, T>),
    Sparse(CsrView<'a>, Range<usize>),
}

/// Dense rows. For one model, narrower values are converted as they are read.
#[derive(Clone, Copy)]
pub(crate) enum RowLines<'a, T> {
    Ready(Lines<'a, T>),
    Singles(Lines<'a, f32>),
    Bytes(Lines<'a, u8>),
}

/// Evaluates `$body` with `$lines` bound to the lines of a [`RowLines`], whatever their type.
macro_rules! with_lines {
    ($rows:expr, $lines:ident => $body:expr) => {
        match $rows {
            $crate::linalg::pass::block::RowLines::Ready($lines) => $body,
            $crate::linalg::pass::block::RowLines::Singles($lines) => $body,
            $crate::linalg::pass::block::RowLines::Bytes($lines) => $body,
        }
    };
}
pub(super) use with_lines;

impl<'a, T: Real> Block<'a, T> {
    /// Borrows the rows where the kernels can read them as they are, and else copies them to `scratch`.
    pub(super) fn new(pass: &Pass<'a, T>, rows: Range<usize>, scratch: &'a mut Panel<T>) -> Self {
        let columns = 0..pass.x.columns();
        let dense = match pass.x.0 {
            Storage::Sparse(csr) => return Self::Sparse(csr, rows),
            Storage::Dense(dense) => dense,
        };
        if dense.is_column_major() {
            return Self::Columns(
                with_view!(dense, view => lines(view.reversed_axes(), columns, rows, scratch)),
            );
        }
        let ahead = with_view!(dense, view => match view.is_standard_layout() {
            true => Ahead::new(view.as_ptr().wrapping_add((rows.start + pass.period) * columns.end), rows.len() * columns.end),
            false => Ahead::NOTHING,
        });
        let in_place = match dense {
            _ if !pass.has_one_model => None,
            Dense::U8(view) => borrowed::<T, _>(view, &rows, &columns).map(RowLines::Bytes),
            Dense::F32(view) => borrowed::<T, _>(view, &rows, &columns).map(RowLines::Singles),
            Dense::F64(_) => None,
        };
        let ready =
            || RowLines::Ready(with_view!(dense, view => lines(view, rows, columns, scratch)));
        Self::Rows(in_place.unwrap_or_else(ready), ahead)
    }

    /// Makes `scores` one line for each model. Its padding is left with meaningless values.
    ///
    /// The block is read this many times in all, and each reading fetches its share of the next.
    pub(crate) fn score(
        &self,
        weights: &Coefficients<T>,
        intercepts: &[f64],
        readings: usize,
        scores: &mut Panel<T>,
    ) {
        let rows = match self {
            Self::Rows(rows, _) => with_lines!(rows, lines => lines.count),
            Self::Columns(columns) => columns.len,
            Self::Sparse(_, rows) => rows.len(),
        };
        scores.reshape(intercepts.len(), rows);
        for (model, &intercept) in intercepts.iter().enumerate() {
            scores.line_mut(model).fill(T::of(intercept));
        }
        let panel = &weights.panel;
        match self {
            Self::Rows(rows, ahead) => with_lines!(*rows, lines => {
                dense::dots(level(), lines, panel.lines(), ahead.part(0, readings), scores)
            }),
            Self::Columns(columns) => {
                // Few streams at a time suit the prefetcher; many models want fewer stores instead.
                let group = if weights.models < 3 { 8 } else { 32 };
                dense::combine(level(), *columns, panel.lines(), group, Ahead::NOTHING, scores);
            }
            Self::Sparse(csr, rows) => sparse::gather(csr, rows.clone(), panel, scores),
        }
    }

    /// Adds the rows, weighted by each model's line of `factors`, whose padding must be zero.
    pub(crate) fn add_rows(&self, factors: &Panel<T>, sums: &mut Coefficients<T>) {
        let panel = &mut sums.panel;
        match self {
            Self::Rows(rows, ahead) => with_lines!(*rows, lines => {
                dense::combine(level(), lines, factors.lines(), 128, ahead.part(1, 2), panel)
            }),
            Self::Columns(columns) => {
                dense::dots(level(), *columns, factors.lines(), Ahead::NOTHING, panel)
            }
            Self::Sparse(csr, rows) => sparse::scatter(csr, rows.clone(), factors.lines(), panel),
        }
    }
}

/// The part `along` of each of the rows `which` of `view`, if kernels in `T` can read it in place.
fn borrowed<'a, T, E>(
    view: ArrayView2<'a, E>,
    which: &Range<usize>,
    along: &Range<usize>,
) -> Option<Lines<'a, E>> {
    let (stride, count, len) = (view.ncols(), which.len(), along.len());
    let start = which.start * stride + along.start;
    let values =
        view.to_slice()?.get(start..start + count.checked_sub(1)? * stride + padded::<T>(len))?;
    Some(Lines { values, stride, count, len })
}

/// The same part as `T`, in place if possible and else in `scratch`.
fn lines<'a, T: Real, E: Stored>(
    view: ArrayView2<'a, E>,
    which: Range<usize>,
    along: Range<usize>,
    scratch: &'a mut Panel<T>,
) -> Lines<'a, T> {
    match borrowed::<T, E>(view, &which, &along) {
        Some(Lines { values, stride, count, len }) if TypeId::of::<E>() == TypeId::of::<T>() => {
            Lines { values: bytemuck::cast_slice(values), stride, count, len }
        }
        // Whole lines convert in one long loop, however short each is.
        Some(Lines { values, stride, count, len }) if len == stride => {
            scratch.reshape(1, values.len());
            convert(values, scratch.values_mut());
            Lines { values: scratch.values(), stride, count, len }
        }
        _ => {
            scratch.reshape(which.len(), along.len());
            for (index, line) in view.slice(s![which, along]).rows().into_iter().enumerate() {
                let copy = scratch.line_mut(index);
                match line.to_slice() {
                    Some(line) => convert(line, copy),
                    None => {
                        copy.iter_mut().zip(line).for_each(|(to, from)| *to = T::of(from.wide()))
                    }
                }
            }
            scratch.lines()
        }
    }
}

fn convert<T: Real>(from: &[impl Stored], to: &mut [T]) {
    vectorized(
        #[inline(always)]
        || to.iter_mut().zip(from).for_each(|(to, from)| *to = T::of(from.wide())),
    );
}

/// One number for each model and column, weights or sums, laid out for the kernels of one matrix.
pub(crate) struct Coefficients<T> {
    pub(super) panel: Panel<T>,
    models: usize,
    /// How many models share a line of the panel.
    interleaving: usize,
}

impl<T: Real> Coefficients<T> {
    pub(crate) fn zeros(x: &Features<'_>, models: usize) -> Self {
        let interleaving = if x.is_sparse() { sparse::interleaving(models) } else { 1 };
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
