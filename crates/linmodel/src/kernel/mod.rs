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

use std::sync::LazyLock;

pub(crate) use fearless_simd::Level;
use fearless_simd::{Simd, SimdFloatElement, dispatch};
pub(crate) use panel::{Lines, Panel, padded};
pub(crate) use prefetch::Ahead;

use crate::features::Stored;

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

/// The instruction sets of this processor by name, best first.
pub(crate) fn levels() -> Vec<(&'static str, Level)> {
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let extensions = [
        best.as_avx512().map(|simd| ("avx512", Level::Avx512(simd))),
        best.as_avx2().map(|simd| ("avx2", Level::Avx2(simd))),
        best.as_sse4_2().map(|simd| ("sse4.2", Level::Sse4_2(simd))),
    ];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let extensions = [Some(("native", best))];
    let baseline = ("baseline", Level::baseline());
    extensions.into_iter().flatten().chain([baseline]).collect()
}

static CHOSEN: LazyLock<(&str, Level)> = LazyLock::new(|| {
    let levels = levels();
    let wanted = std::env::var("ALPHALOSS_SIMD").unwrap_or_default();
    let named = levels.iter().find(|(name, _)| *name == wanted);
    *named.unwrap_or(&levels[0])
});

/// The instruction set that the kernels use.
#[inline]
pub(crate) fn level() -> Level {
    CHOSEN.1
}

/// The name of the vector instruction set in use: the best that the processor has, unless the
/// environment variable `ALPHALOSS_SIMD` names a lesser one (`avx2`, `sse4.2` or `baseline`).
pub fn instruction_set() -> &'static str {
    CHOSEN.0
}

/// Runs a plain loop compiled for the chosen instruction set. Mark the closure `#[inline(always)]`.
#[inline(always)]
pub(crate) fn vectorized<R>(body: impl FnOnce() -> R) -> R {
    dispatch!(level(), simd => simd.vectorize(body))
}
