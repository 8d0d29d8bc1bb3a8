//! Answers of pseudo-Boolean and MaxSAT solvers: any parsed answer can be verified, and a wrong
//! cost is never accepted.

#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use toughnut_cnf::Input;
use toughnut_families::{Encoding, OptimiserAnswer};

static ENCODINGS: LazyLock<[Encoding; 2]> = LazyLock::new(|| {
    ["coins:2x3", "domino:3x3"]
        .map(|spec| Encoding::with_objective(&spec.parse().unwrap()).unwrap())
});

fuzz_target!(|bytes: &[u8]| {
    let Ok(answer) =
        OptimiserAnswer::read_for_encoding(Input::from_bytes("fuzz.out", bytes), &ENCODINGS[1])
    else {
        return;
    };
    for encoding in ENCODINGS.iter() {
        if let Ok(result) = answer.check(encoding) {
            let cost = result.cost.unwrap();
            assert!(answer.cost.is_none_or(|claimed| claimed == cost));
        }
    }
    // Nine squares have no tiling.
    assert!(
        !answer
            .check(&ENCODINGS[1])
            .is_ok_and(|result| result.cost == Some(0))
    );
});
