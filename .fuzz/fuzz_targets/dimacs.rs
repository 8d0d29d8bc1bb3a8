//! DIMACS, strict and relaxed, with the comments that declare a spec.

#![no_main]

use libfuzzer_sys::fuzz_target;
use toughnut_cnf::{Formula, Input, Strictness};
use toughnut_files::Instance;

fuzz_target!(|bytes: &[u8]| {
    let input = || Input::from_bytes("fuzz.cnf", bytes);
    let strict = Formula::read(input());
    let Ok(Instance { formula, .. }) = Instance::read(input(), Strictness::Relaxed) else {
        assert!(strict.is_err(), "the relaxed parser rejects strict DIMACS");
        return;
    };
    let mut output = Vec::new();
    formula.write(&mut output).unwrap();
    let reparsed = Formula::read(Input::from_bytes("output.cnf", output)).unwrap();
    for other in strict.iter().chain([&reparsed]) {
        assert!(other.clauses().eq(formula.clauses()) && other.xors().eq(formula.xors()));
    }
    if let Ok(expanded) = formula.expanded() {
        assert_eq!(expanded.xors().len(), 0);
    }
});
