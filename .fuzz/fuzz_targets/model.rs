//! Model files: parsed input round-trips.

#![no_main]

use libfuzzer_sys::fuzz_target;
use toughnut_cnf::{Input, Model};

fuzz_target!(|bytes: &[u8]| {
    let Ok(model) = Model::read(Input::from_bytes("fuzz.out", bytes)) else {
        return;
    };
    for &literal in model.literals() {
        assert!(model.is_true(literal) && !model.is_true(-literal));
    }
    let mut output = Vec::new();
    model.write(&mut output).unwrap();
    let reparsed = Model::read(Input::from_bytes("output.out", output)).unwrap();
    assert_eq!(reparsed, model);
});
