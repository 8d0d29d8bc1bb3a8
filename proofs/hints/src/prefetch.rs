//! Software prefetching. Without it, propagation on a large circuit spends three quarters of its
//! time in memory stalls.

#![allow(unsafe_code)]

/// Prefetches the cache line at `address`, which may be invalid.
#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    #[allow(unused_unsafe)]
    // SAFETY: a prefetch has no observable effect and never faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
