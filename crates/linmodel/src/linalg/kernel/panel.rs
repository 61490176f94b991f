//! Memory laid out so that the kernels need no loop for the last few values of a line.

use super::Real;
use crate::linalg::simd::vectorized;

pub(super) const CACHE_LINE: usize = 64;

/// `len` rounded up to whole vectors of the widest kind.
#[inline(always)]
pub(crate) fn padded<T>(len: usize) -> usize {
    len.next_multiple_of(CACHE_LINE / size_of::<T>())
}

/// Borrowed lines of `len` values, `stride` apart. Each can be read to its [`padded`] length, where
/// it may run into the next.
#[derive(Clone, Copy)]
pub(crate) struct Lines<'a, T> {
    pub values: &'a [T],
    pub stride: usize,
    pub count: usize,
    pub len: usize,
}

impl<'a, T> Lines<'a, T> {
    /// The first `count` lines.
    pub(crate) fn first(self, count: usize) -> Self {
        Self { count, ..self }
    }

    /// The first `len` values of a line.
    #[inline(always)]
    pub(crate) fn line(&self, index: usize, len: usize) -> &'a [T] {
        &self.values[index * self.stride..][..len]
    }
}

/// Owned lines of values that start on cache lines and are padded with zeros.
#[derive(Default)]
pub(crate) struct Panel<T> {
    buffer: Vec<T>,
    start: usize,
    stride: usize,
    count: usize,
    len: usize,
}

impl<T: Real> Panel<T> {
    pub(crate) fn zeros(count: usize, len: usize) -> Self {
        let mut panel = Self::default();
        panel.reshape(count, len);
        panel
    }

    /// Takes this shape. The values are kept if it had the shape already, and are zeros otherwise.
    pub(crate) fn reshape(&mut self, count: usize, len: usize) {
        if (count, len) != (self.count, self.len) || self.buffer.is_empty() {
            (self.count, self.len, self.stride) = (count, len, padded::<T>(len));
            self.buffer.clear();
            self.buffer.resize(count * self.stride + padded::<T>(1), T::default());
            self.start = self.buffer.as_ptr().addr().wrapping_neg() % CACHE_LINE / size_of::<T>();
        }
    }

    pub(crate) fn stride(&self) -> usize {
        self.stride
    }

    /// All lines, with their padding.
    #[inline(always)]
    pub(crate) fn values(&self) -> &[T] {
        &self.buffer[self.start..][..self.count * self.stride]
    }

    #[inline(always)]
    pub(crate) fn values_mut(&mut self) -> &mut [T] {
        &mut self.buffer[self.start..][..self.count * self.stride]
    }

    /// One line, with its padding.
    #[inline(always)]
    pub(crate) fn line(&self, index: usize) -> &[T] {
        &self.buffer[self.start + index * self.stride..][..self.stride]
    }

    #[inline(always)]
    pub(crate) fn line_mut(&mut self, index: usize) -> &mut [T] {
        &mut self.buffer[self.start + index * self.stride..][..self.stride]
    }

    /// Adds a panel of the same shape.
    pub(crate) fn add(&mut self, other: &Self) {
        let (sums, terms) = (self.values_mut(), other.values());
        vectorized(
            #[inline(always)]
            || sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += *term),
        );
    }

    /// Adds every other line to the first.
    pub(crate) fn sum_into_first(&mut self) {
        let stride = self.stride;
        let (sums, others) = self.values_mut().split_at_mut(stride);
        for terms in others.chunks_exact(stride) {
            sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += *term);
        }
    }

    pub(crate) fn lines(&self) -> Lines<'_, T> {
        Lines { values: self.values(), stride: self.stride, count: self.count, len: self.len }
    }
}
