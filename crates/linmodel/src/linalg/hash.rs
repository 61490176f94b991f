//! Sampling that needs no state, so that any thread can make any draw.

/// Bits that look random and depend on `key` alone (SplitMix64's mixer).
#[inline]
pub(crate) fn mix(key: u64) -> u64 {
    let mut bits = key.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb)
}

/// A number in `[0, 1)` that looks random and depends on `key` alone.
pub(crate) fn hash(key: u64) -> f64 {
    (mix(key) >> 11) as f64 / (1u64 << 53) as f64
}
