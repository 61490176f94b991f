//! Level-one operations on the solvers' vectors.

use super::vectorized;

/// `Σ term(a[i], b[i])` over the length of `a`.
#[inline(always)]
pub(crate) fn sum_of(a: &[f64], b: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    const RUNNING_SUMS: usize = 16;
    let (a, a_rest) = a.as_chunks::<RUNNING_SUMS>();
    let (b, b_rest) = b[..a.len() * RUNNING_SUMS + a_rest.len()].as_chunks::<RUNNING_SUMS>();
    let sums = vectorized(
        #[inline(always)]
        || {
            let mut sums = [0.0; RUNNING_SUMS];
            for (a, b) in a.iter().zip(b) {
                sums = std::array::from_fn(|i| sums[i] + term(a[i], b[i]));
            }
            sums
        },
    );
    let rest = a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a, b));
    sums.iter().sum::<f64>() + rest.sum::<f64>()
}

/// `a · b` over the length of `a`.
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    sum_of(a, b, |a, b| a * b)
}

/// `to[i] = update(to[i], a[i], b[i])`.
#[inline(always)]
pub(crate) fn update(to: &mut [f64], a: &[f64], b: &[f64], update: impl Fn(f64, f64, f64) -> f64) {
    vectorized(
        #[inline(always)]
        || {
            for ((to, &a), &b) in to.iter_mut().zip(a).zip(b) {
                *to = update(*to, a, b);
            }
        },
    );
}

/// `to += by · from`.
pub(crate) fn add_scaled(to: &mut [f64], by: f64, from: &[f64]) {
    update(to, from, from, |to, from, _| to + by * from);
}

/// `to[i] += by · a[i] · b[i]`.
pub(crate) fn add_product(to: &mut [f64], by: f64, a: &[f64], b: &[f64]) {
    update(to, a, b, |to, a, b| to + by * a * b);
}

/// `values *= by`.
pub(crate) fn scale(values: &mut [f64], by: f64) {
    vectorized(
        #[inline(always)]
        || values.iter_mut().for_each(|value| *value *= by),
    );
}
