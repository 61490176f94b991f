//! Fetching the next block from memory while this one is being worked on.
//!
//! The processor's own prefetcher rests whenever a kernel rereads a block from cache, so without
//! this a pass takes the time of its reading plus that of its arithmetic, not the longer of the two.

use super::panel::CACHE_LINE;

/// Memory that will be read soon. It is only ever hinted at, so it need not be valid.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ahead {
    next: *const u8,
    bytes: usize,
}

impl Ahead {
    pub(crate) const NOTHING: Self = Self { next: std::ptr::null(), bytes: 0 };

    pub(crate) fn new<T>(start: *const T, len: usize) -> Self {
        Self { next: start.cast(), bytes: len * size_of::<T>() }
    }

    /// One of `parts` equal parts.
    pub(crate) fn part(self, index: usize, parts: usize) -> Self {
        let bytes = self.bytes.div_ceil(parts);
        Self { next: self.next.wrapping_add(index * bytes), bytes }
    }

    /// Spreads the fetching over this many turns of a kernel's inner loop.
    #[inline(always)]
    pub(crate) fn over(self, turns: usize) -> Prefetcher {
        Prefetcher {
            // With nothing to fetch, hint again and again at something that is in cache.
            next: if self.bytes == 0 { " ".as_ptr() } else { self.next },
            half_step: self.bytes.div_ceil(2 * turns.max(1)),
        }
    }
}

pub(crate) struct Prefetcher {
    next: *const u8,
    half_step: usize,
}

impl Prefetcher {
    #[inline(always)]
    pub(crate) fn turn(&mut self) {
        for _ in 0..2 {
            hint(self.next);
            self.next = self.next.wrapping_add(self.half_step);
        }
    }
}

/// Asks for `len` values at once.
#[inline(always)]
pub(crate) fn prefetch<T>(start: *const T, len: usize) {
    for at in (0..len * size_of::<T>()).step_by(CACHE_LINE) {
        hint(start.cast::<u8>().wrapping_add(at));
    }
}

#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
fn hint(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch reads nothing and cannot fault.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T1>(address.cast());
    }
}
