//! Exits with a message and status 2, instead of aborting, when an allocation fails or a file
//! exceeds the file size limit.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{self, Write};
use std::panic;
use std::sync::Arc;

use signal_hook::consts::SIGXFSZ;

/// The exit status for wrong usage, malformed input, a limit or an I/O error.
pub const EXIT_ERROR: u8 = 2;

/// Wraps the system allocator to exit on allocation failure; stable Rust has no other hook.
struct ExitOnFailure;

#[global_allocator]
static ALLOCATOR: ExitOnFailure = ExitOnFailure;

// SAFETY: each call goes to `System` unchanged, and so does its result, unless the process ends.
unsafe impl GlobalAlloc for ExitOnFailure {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller upholds the contract of this same method.
        exit_if_null(unsafe { System.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as in `alloc`.
        exit_if_null(unsafe { System.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as in `alloc`.
        exit_if_null(unsafe { System.realloc(pointer, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as in `alloc`.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[inline]
fn exit_if_null(pointer: *mut u8) -> *mut u8 {
    if pointer.is_null() {
        exit_out_of_memory()
    } else {
        pointer
    }
}

/// Handles SIGXFSZ and out-of-memory panics, which bypass the allocator.
pub fn install_handlers() {
    // With a SIGXFSZ handler, an oversized write returns an error. Solvers do not inherit it.
    let _ = signal_hook::flag::register(SIGXFSZ, Arc::default());
    // Starting a thread panics if its stack cannot be mapped.
    let default_hook = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        match io::Error::last_os_error().kind() {
            io::ErrorKind::OutOfMemory => exit_out_of_memory(),
            _ => default_hook(panic),
        }
    }));
}

/// Must not allocate. The supervisor process removes the temporary directory.
#[cold]
fn exit_out_of_memory() -> ! {
    let _ = io::stderr().write_all(
        b"toughnut: out of memory; if `ulimit -v` shows a limit on address space, raise it\n",
    );
    signal_hook::low_level::exit(EXIT_ERROR.into())
}
