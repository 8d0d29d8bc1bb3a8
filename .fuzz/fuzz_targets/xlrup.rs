//! XLRUP: no proof refutes a satisfiable formula with XOR rows, and a copy of a proof in the other
//! notation gets the same verdict.
//!
//! The first byte chooses the file's name and the options. The rest is the proof.

#![no_main]

use libfuzzer_sys::fuzz_target;
use toughnut_cnf::{ClauseSink, Formula, Input};
use toughnut_formats::{Format, Notation, transcribe};
use toughnut_verifier::{Options, Report, Verdict, check_proof};

/// Its only model makes every variable true.
fn create_formula() -> Formula {
    let mut formula = Formula::from_clauses([&[1, -2][..], &[-1, 2], &[3], &[4, 5], &[-5, 6]]);
    for row in [&[1, 2, 3][..], &[-1, 4], &[2, -5], &[1, 3, 4, 5, 6]] {
        formula.add_xor(row);
    }
    formula
}

fn get_rejected_clause(report: &Report) -> Option<&[i32]> {
    match &report.verdict {
        Verdict::Rejected(rejection) => Some(&rejection.clause),
        _ => None,
    }
}

fuzz_target!(|bytes: &[u8]| {
    let Some((&choices, proof)) = bytes.split_first() else {
        return;
    };
    let name = ["p.xlrup", "p.xlrup", "p.lrat", "p"][usize::from(choices & 3)];
    let mut options = Options::default();
    options.trim = choices & 4 != 0;
    options.ignore_deletions = choices & 8 != 0;
    let formula = create_formula();
    let Ok(report) = check_proof(&formula, Input::from_bytes(name, proof), &options) else {
        return;
    };
    let verdict = report.verdict.to_string();
    assert!(!report.is_verified(), "{verdict}");

    let (input, mut copy) = (Input::from_bytes(name, proof), Vec::new());
    let notation = match report.notation {
        Notation::Text => Notation::Binary,
        Notation::Binary => Notation::Text,
    };
    if (name, report.format) == ("p.xlrup", Format::Xlrup)
        && transcribe(input, None, &mut copy, None, notation).is_ok()
        && let Ok(copy_report) = check_proof(&formula, Input::from_bytes(name, copy), &options)
    {
        assert_eq!(
            get_rejected_clause(&report),
            get_rejected_clause(&copy_report)
        );
    }
});
