//! Exponentials and logarithms of whole vectors, to a few units in the last place.

use std::f64::consts::{LN_2, LOG2_E, SQRT_2};

use fearless_simd::prelude::*;

use super::{Real, Vector};
use crate::linalg::features::Stored;

/// `ln 2` in two parts, the first so short that its multiples are exact.
const LN_2_PARTS: (f64, f64) = (0.693_359_375, -2.121_944_400_546_905_8e-4);

const INVERSE_FACTORIALS: [f64; 14] = {
    let mut table = [1.0; 14];
    let mut n = 1;
    while n < table.len() {
        table[n] = table[n - 1] / n as f64;
        n += 1;
    }
    table
};

#[inline(always)]
pub(crate) fn splat<T: Real, S: Simd>(simd: S, value: f64) -> Vector<T, S> {
    Vector::<T, S>::splat(simd, T::of(value))
}

/// The vector that starts at `values[at]`.
#[inline(always)]
pub(crate) fn load<T: Real, S: Simd>(simd: S, values: &[T], at: usize) -> Vector<T, S> {
    Vector::<T, S>::from_slice(simd, &values[at..at + Vector::<T, S>::LEN])
}

/// The vector that starts at `values[at]`, as `T`.
#[inline(always)]
pub(crate) fn convert<T: Real, E: Stored, S: Simd>(
    simd: S,
    values: &[E],
    at: usize,
) -> Vector<T, S> {
    let values = &values[at..at + Vector::<T, S>::LEN];
    let mut vector = splat::<T, S>(simd, 0.0);
    for (to, from) in vector.as_mut_slice().iter_mut().zip(values) {
        *to = T::of(from.wide());
    }
    vector
}

#[inline(always)]
pub(crate) fn store<T: Real, S: Simd>(vector: Vector<T, S>, values: &mut [T], at: usize) {
    vector.store_slice(&mut values[at..at + Vector::<T, S>::LEN]);
}

/// Adding this rounds a number and leaves it, as a biased exponent, in the lowest bits.
#[inline(always)]
fn rounder<T: Real>() -> T {
    T::of((1u64 << T::MANTISSA_BITS) as f64 * 1.5 + T::EXPONENT_BIAS)
}

/// `2^n`, from `n + rounder()`.
#[inline(always)]
fn power_of_two<T: Real, S: Simd>(rounded: Vector<T, S>) -> Vector<T, S> {
    Vector::<T, S>::from_bits(rounded.to_bits() << T::MANTISSA_BITS)
}

/// `e^x` and `e^x - 1`. Outside [`Real::EXP_RANGE`], `e^x` is 0 or infinite.
#[inline(always)]
pub(crate) fn exp_and_exp_m1<T: Real, S: Simd>(
    simd: S,
    x: Vector<T, S>,
) -> (Vector<T, S>, Vector<T, S>) {
    let (low, high) = (T::of(T::EXP_RANGE.0), T::of(T::EXP_RANGE.1));
    let inside = x.max(low).min(high);
    let rounded = inside.mul_add(T::of(LOG2_E), rounder::<T>());
    let n = rounded - rounder::<T>();
    let rest = n.mul_add(T::of(-LN_2_PARTS.1), n.mul_add(T::of(-LN_2_PARTS.0), inside));
    let mut series = splat::<T, S>(simd, INVERSE_FACTORIALS[T::EXP_TERMS]);
    for term in (1..T::EXP_TERMS).rev() {
        series = series.mul_add(rest, T::of(INVERSE_FACTORIALS[term]));
    }
    let scale = x.simd_lt(low).select(splat::<T, S>(simd, 0.0), power_of_two::<T, S>(rounded));
    let fraction = x.simd_gt(high).select(splat::<T, S>(simd, f64::INFINITY), series * rest);
    (fraction.mul_add(scale, scale), fraction.mul_add(scale, scale - T::of(1.0)))
}

/// `e^x`.
#[inline(always)]
pub(crate) fn exp<T: Real, S: Simd>(simd: S, x: Vector<T, S>) -> Vector<T, S> {
    exp_and_exp_m1::<T, S>(simd, x).0
}

/// `ln(1 + x)` for `x` from -1/4 to a tenth of the largest number.
#[inline(always)]
pub(crate) fn ln_1p<T: Real, S: Simd>(simd: S, x: Vector<T, S>) -> Vector<T, S> {
    let whole = x + T::of(1.0);
    let integers = (1u64 << T::MANTISSA_BITS) as f64;
    let exponent_field = (whole * T::of(SQRT_2)).to_bits() >> T::MANTISSA_BITS;
    let n = Vector::<T, S>::from_bits(exponent_field | splat::<T, S>(simd, integers).to_bits())
        - T::of(integers + T::EXPONENT_BIAS);
    // (1 + x) / 2^n - 1, formed without rounding 1 + x.
    let scale = power_of_two::<T, S>(-n + rounder::<T>());
    let rest = x.mul_add(scale, scale - T::of(1.0));
    let ratio = rest / (rest + T::of(2.0));
    let square = ratio * ratio;
    let mut series = splat::<T, S>(simd, 2.0 / (2 * T::LN_TERMS - 1) as f64);
    for term in (0..T::LN_TERMS - 1).rev() {
        series = series.mul_add(square, T::of(2.0 / (2 * term + 1) as f64));
    }
    n.mul_add(T::of(LN_2), series * ratio)
}
