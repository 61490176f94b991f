//! The command's allocator, which ends it with a message when memory runs out, where Rust would abort.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{self, Write};
use std::sync::Once;

#[global_allocator]
static ALLOCATOR: OrExit = OrExit;

struct OrExit;

// SAFETY: each call goes to the system's allocator unchanged, and `granted` never unwinds.
unsafe impl GlobalAlloc for OrExit {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those that `System` asks for.
        granted(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as for `alloc`.
        granted(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as for `alloc`, and the block came from `System`.
        granted(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as for `realloc`.
        unsafe { System.dealloc(block, layout) }
    }
}

fn granted(block: *mut u8, size: usize) -> *mut u8 {
    if block.is_null() { give_up(size) } else { block }
}

/// Allocates nothing. Threads that run out together wait for the first to speak.
#[cold]
fn give_up(size: usize) -> ! {
    static TOLD: Once = Once::new();
    TOLD.call_once(|| {
        _ = writeln!(
            io::stderr(),
            "error: out of memory ({size} more bytes were refused); allow more, or use fewer rows, columns or --threads"
        );
    });
    std::process::exit(1)
}
