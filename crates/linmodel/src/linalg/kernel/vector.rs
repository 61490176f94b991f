//! Level-one operations on vectors. Long ones are halved for the threads.

use fearless_simd::{dispatch, prelude::*};

use super::Vector;
use super::math::{exp, ln_1p, load, store};
use crate::linalg::parallel::join;
use crate::linalg::simd::{level, vectorized};

/// Vectors are cut into halves until they are shorter than this.
const LONG: usize = 1 << 15;

/// Where to cut a long vector, on a cache line.
fn middle(len: usize) -> Option<usize> {
    (len >= LONG).then(|| (len / 2).next_multiple_of(16))
}

/// `Σ term(a[i], b[i])` over the length of `a`.
pub(crate) fn sum_of(
    a: &[f64],
    b: &[f64],
    term: impl Fn(f64, f64) -> f64 + Copy + Send + Sync,
) -> f64 {
    sum_over([a, b], move |[a, b]| term(a, b))
}

/// The sum of `term` of one value from each of `vectors`, over the length of the first.
pub(crate) fn sum_over<const N: usize>(
    vectors: [&[f64]; N],
    term: impl Fn([f64; N]) -> f64 + Copy + Send + Sync,
) -> f64 {
    const RUNNING_SUMS: usize = 16;
    let len = vectors[0].len();
    if let Some(middle) = middle(len) {
        let (left, right) = (vectors.map(|all| &all[..middle]), vectors.map(|all| &all[middle..]));
        let (left, right) = join(|| sum_over(left, term), || sum_over(right, term));
        return left + right;
    }
    let whole = len / RUNNING_SUMS;
    let rest: f64 = (whole * RUNNING_SUMS..len).map(|at| term(vectors.map(|all| all[at]))).sum();
    if whole == 0 {
        return rest;
    }
    let sums = vectorized(
        #[inline(always)]
        || {
            let mut sums = [0.0; RUNNING_SUMS];
            for at in 0..whole {
                let mut chunks = [[0.0; RUNNING_SUMS]; N];
                for (chunk, all) in chunks.iter_mut().zip(vectors) {
                    *chunk = all.as_chunks().0[at];
                }
                for (lane, sum) in sums.iter_mut().enumerate() {
                    let mut values = [0.0; N];
                    for (value, chunk) in values.iter_mut().zip(&chunks) {
                        *value = chunk[lane];
                    }
                    *sum += term(values);
                }
            }
            sums
        },
    );
    let quarters: [f64; 4] =
        std::array::from_fn(|i| (sums[i] + sums[i + 4]) + (sums[i + 8] + sums[i + 12]));
    (quarters[0] + quarters[1]) + (quarters[2] + quarters[3]) + rest
}

/// `a · b` over the length of `a`.
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    sum_of(a, b, |a, b| a * b)
}

/// `to[i] = rule(to[i], a[i], b[i])` over the length of the shortest.
pub(crate) fn update(
    to: &mut [f64],
    a: &[f64],
    b: &[f64],
    rule: impl Fn(f64, f64, f64) -> f64 + Copy + Send + Sync,
) {
    update_over(to, [a, b], move |to, [a, b]| rule(to, a, b));
}

/// [`update`] from any number of vectors.
pub(crate) fn update_over<const N: usize>(
    to: &mut [f64],
    vectors: [&[f64]; N],
    rule: impl Fn(f64, [f64; N]) -> f64 + Copy + Send + Sync,
) {
    let len = vectors.iter().fold(to.len(), |len, vector| len.min(vector.len()));
    if let Some(middle) = middle(len) {
        let (left, right) = (vectors.map(|all| &all[..middle]), vectors.map(|all| &all[middle..]));
        let to = to.split_at_mut(middle);
        join(|| update_over(to.0, left, rule), || update_over(to.1, right, rule));
        return;
    }
    vectorized(
        #[inline(always)]
        move || {
            let (to, mut vectors) = (&mut to[..len], vectors);
            vectors.iter_mut().for_each(|vector| *vector = &vector[..len]);
            for at in 0..len {
                let mut values = [0.0; N];
                for (value, vector) in values.iter_mut().zip(&vectors) {
                    *value = vector[at];
                }
                to[at] = rule(to[at], values);
            }
        },
    );
}

/// `to += by · from`.
pub(crate) fn add_scaled(to: &mut [f64], by: f64, from: &[f64]) {
    update_over(to, [from], move |to, [from]| to + by * from);
}

/// `to[i] += by · a[i] · b[i]`.
pub(crate) fn add_product(to: &mut [f64], by: f64, a: &[f64], b: &[f64]) {
    update(to, a, b, move |to, a, b| to + by * a * b);
}

/// `values[i] = rule(values[i])`.
pub(crate) fn map(values: &mut [f64], rule: impl Fn(f64) -> f64 + Copy + Send + Sync) {
    update_over(values, [], move |value, []| rule(value));
}

/// `values *= by`.
pub(crate) fn scale(values: &mut [f64], by: f64) {
    map(values, move |value| value * by);
}

/// Replaces each value by its [`exp`].
pub(crate) fn exp_each(values: &mut [f64]) {
    dispatch!(level(), simd => map_vectors(simd, values, #[inline(always)] |x| exp::<f64, _>(simd, x)));
}

/// Replaces each value by its [`ln_1p`].
pub(crate) fn ln_1p_each(values: &mut [f64]) {
    dispatch!(level(), simd => map_vectors(simd, values, #[inline(always)] |x| ln_1p::<f64, _>(simd, x)));
}

#[inline(always)]
fn map_vectors<S: Simd>(
    simd: S,
    values: &mut [f64],
    rule: impl Fn(Vector<f64, S>) -> Vector<f64, S>,
) {
    let mut vectors = values.chunks_exact_mut(Vector::<f64, S>::LEN);
    for vector in &mut vectors {
        store::<f64, S>(rule(load(simd, vector, 0)), vector, 0);
    }
    let (rest, mut padded) = (vectors.into_remainder(), [0.0; 8]);
    padded[..rest.len()].copy_from_slice(rest);
    rest.copy_from_slice(&rule(load(simd, &padded, 0)).as_slice()[..rest.len()]);
}
