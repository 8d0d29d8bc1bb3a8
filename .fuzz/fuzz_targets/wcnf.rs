//! The reader of WCNF.

#![no_main]

mod constraints;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    constraints::check_round_trip(bytes, toughnut_constraints::ProblemFormat::Wcnf);
});
