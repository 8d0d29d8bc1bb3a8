//! Components shared by all passes: proof input, clause storage, the kernel driver and the timer.

pub mod clausal_veripb;
pub mod clause_index;
pub mod context;
pub mod counters;
pub mod hint_finder;
pub mod id_pool;
pub mod kernel_driver;
pub mod literals;
pub mod source;
pub mod step_buffer;
pub mod stop_reason;
pub mod store;
pub mod timer;
