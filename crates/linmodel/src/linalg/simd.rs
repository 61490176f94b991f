//! The vector instruction set, chosen at run time.

use std::sync::LazyLock;

use fearless_simd::{Simd, dispatch};

pub(crate) type Level = fearless_simd::Level;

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
