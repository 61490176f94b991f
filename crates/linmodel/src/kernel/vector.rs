//! Level-one operations on the solvers' vectors.

use fearless_simd::{dispatch, prelude::*};

use super::math::{load, splat};
use super::{level, vectorized};

/// `a · b`.
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    dispatch!(level(), simd => dot_in(simd, a, &b[..a.len()]))
}

#[inline(always)]
fn dot_in<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    let lanes = S::f64s::LEN;
    let mut sums = [splat::<f64, S>(simd, 0.0); 4];
    let (a, b) = (a.chunks_exact(4 * lanes), b.chunks_exact(4 * lanes));
    let rest: f64 = a
        .remainder()
        .iter()
        .zip(b.remainder())
        .map(|(a, b)| a * b)
        .sum();
    for (a, b) in a.zip(b) {
        for (v, sum) in sums.iter_mut().enumerate() {
            *sum = load(simd, a, v * lanes).mul_add(load(simd, b, v * lanes), *sum);
        }
    }
    ((sums[0] + sums[1]) + (sums[2] + sums[3])).reduce_sum() + rest
}

/// `to += by · from`.
pub(crate) fn add_scaled(to: &mut [f64], by: f64, from: &[f64]) {
    vectorized(
        #[inline(always)]
        || {
            to.iter_mut()
                .zip(from)
                .for_each(|(to, from)| *to += by * from)
        },
    );
}
