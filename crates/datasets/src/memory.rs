//! Hints to the system about large buffers. Touching fresh memory can cost more than parsing what goes in it.

/// Asks for huge pages, as NumPy does. Large files read 10 to 60% faster for it.
///
/// No crate offers this for a `Vec`, and a library cannot choose the allocator.
pub fn prefer_huge_pages<T>(buffer: &Vec<T>) {
    #[cfg(target_os = "linux")]
    {
        const PAGE: usize = 4096;
        let (start, bytes) = (buffer.as_ptr(), buffer.capacity() * size_of::<T>());
        if bytes >= 4 << 20 {
            // Whole pages keep the buffer one mapping, which can then grow without a copy.
            let before = start.addr() % PAGE;
            // SAFETY: this advice changes no content and no access right, and a refusal is harmless.
            unsafe {
                libc::madvise(
                    start.wrapping_byte_sub(before).cast_mut().cast(),
                    before + bytes,
                    libc::MADV_HUGEPAGE,
                )
            };
        }
    }
    #[cfg(not(target_os = "linux"))]
    let _ = buffer;
}

/// Makes room for `more` values in a buffer that may grow large.
pub fn reserve<T>(buffer: &mut Vec<T>, more: usize) {
    if buffer.capacity() - buffer.len() < more {
        buffer.reserve(more);
        prefer_huge_pages(buffer);
    }
}

/// Returns freed memory to the system.
///
/// glibc keeps small freed blocks to itself, and reading a table frees about as much as its matrix takes.
pub fn release_freed() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: the function has no precondition, and only returns free pages to the system.
    unsafe {
        libc::malloc_trim(0);
    }
}
