//! Inner loops in vector instructions, written once for every instruction set and both precisions.

pub(crate) mod dense;
pub(crate) mod loss;
pub(crate) mod math;
pub(crate) mod moments;
mod panel;
mod prefetch;
pub(crate) mod sparse;
#[cfg(test)]
mod tests;
pub(crate) mod vector;

use fearless_simd::SimdFloatElement;
pub(crate) use panel::{Lines, Panel, padded};
pub(crate) use prefetch::{Ahead, prefetch};

use super::features::Stored;

/// A precision in which the kernels compute.
pub(crate) trait Real: SimdFloatElement + Stored + faer::traits::ComplexField {
    const MANTISSA_BITS: u32;
    const EXPONENT_BIAS: f64;
    /// Series lengths that reach full precision.
    const EXP_TERMS: usize;
    const LN_TERMS: usize;
    /// `exp` is 0 below this range, which keeps slow subnormal numbers out of the products.
    const EXP_RANGE: (f64, f64);

    fn of(value: f64) -> Self;
}

impl Real for f32 {
    const MANTISSA_BITS: u32 = 23;
    const EXPONENT_BIAS: f64 = 127.0;
    const EXP_TERMS: usize = 7;
    const LN_TERMS: usize = 5;
    const EXP_RANGE: (f64, f64) = (-60.0, 88.0);

    #[inline(always)]
    fn of(value: f64) -> Self {
        value as f32
    }
}

impl Real for f64 {
    const MANTISSA_BITS: u32 = 52;
    const EXPONENT_BIAS: f64 = 1023.0;
    const EXP_TERMS: usize = 13;
    const LN_TERMS: usize = 11;
    const EXP_RANGE: (f64, f64) = (-650.0, 709.0);

    #[inline(always)]
    fn of(value: f64) -> Self {
        value
    }
}

/// The widest vector of `T` in the instruction set `S`.
pub(crate) type Vector<T, S> = <T as SimdFloatElement>::Native<S>;
