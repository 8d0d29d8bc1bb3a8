//! Proofs in every format: none may refute a satisfiable formula, and FRAT that is copied
//! into text reads back as the same text.
//!
//! The first two bytes choose the file's name and the options. The rest is the proof.

#![no_main]

use std::num::NonZeroUsize;

use libfuzzer_sys::fuzz_target;
use toughnut_cnf::{Formula, Input, Lit};
use toughnut_formats::{Notation, transcribe};
use toughnut_verifier::{Deletions, Direction, Options, check_proof};

/// The last leaves the format to detection.
const FILE_NAMES: [&str; 8] = [
    "p.drat", "p.dpr", "p.dsr", "p.lrat", "p.lpr", "p.lsr", "p.frat", "p",
];

/// Making every variable true satisfies it, and one more clause would leave no model.
const CLAUSES: [&[Lit]; 11] = [
    &[1, 2, 3],
    &[1, 2, -3],
    &[1, -2, 3],
    &[1, -2, -3],
    &[-1, 2, 3],
    &[-1, 2, -3],
    &[-1, -2, 3],
    &[4],
    &[-4, 5],
    &[-5, -1, 6],
    &[6, 7],
];

fuzz_target!(|bytes: &[u8]| {
    let Some((&[flags, extra_flags], proof)) = bytes.split_first_chunk() else {
        return;
    };
    let mut options = Options::default();
    if flags & 8 != 0 {
        options.direction = Direction::Forward;
    }
    if flags & 16 != 0 {
        options.deletions = Deletions::Specified;
    }
    options.trim = flags & 32 != 0;
    options.threads = NonZeroUsize::new(1 + usize::from(flags >> 6 == 3));
    options.ignore_deletions = extra_flags & 1 != 0;
    options.rup_only = extra_flags & 2 != 0;
    options.derivation = extra_flags & 4 != 0;
    options.stress = extra_flags & 8 != 0;
    let name = FILE_NAMES[usize::from(flags & 7)];
    let input = Input::from_bytes(name, proof);
    if let Ok(report) = check_proof(&Formula::from_clauses(CLAUSES), input, &options) {
        let verdict = report.verdict.to_string();
        assert!(!report.is_verified(), "{verdict}");
    }

    // FRAT is detected by its content alone, so only then is the format of the copy certain.
    if let Some(text) = transcribe_to_text(Input::from_bytes(name, proof))
        && text.starts_with(b"o 1 ")
        && let Some(second_text) = transcribe_to_text(Input::from_bytes("copy", &text[..]))
    {
        assert_eq!(text, second_text);
    }
});

fn transcribe_to_text(proof: Input) -> Option<Vec<u8>> {
    let mut text = Vec::new();
    transcribe(proof, None, &mut text, None, Notation::Text)
        .ok()
        .map(|_| text)
}
