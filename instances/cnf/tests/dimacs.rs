//! Reading and writing DIMACS.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use toughnut_cnf::{ClauseSink, Formula, Input, MAX_CLAUSE_LENGTH, Strictness};

fn parse_dimacs(text: impl Into<Vec<u8>>) -> Result<Formula, String> {
    Formula::read(Input::from_bytes("f.cnf", text)).map_err(|error| error.to_string())
}

#[test]
fn malformed_files_are_rejected_with_line_and_cause() {
    for (text, message) in [
        (
            "",
            "line 1: the header `p cnf VARIABLES CLAUSES` is missing",
        ),
        ("<html>", "line 1: found `<html>`"),
        ("c\np wcnf 1 1\n", "line 2: this is the WCNF"),
        (
            "p cnf 2 1\na 1 0\ne 2 0\n1 2 0\n",
            "line 2: this is the QDIMACS",
        ),
        ("p gcnf 1 1 1\n{1} 1 0\n", "GCNF"),
        ("p inccnf\n1 0\na 1 0\n", "iCNF"),
        ("p\0 \0c\0n\0f\0", "UTF-8"),
        ("p cnf 1\n1 0\n", "line 1: the line ends where the number"),
        ("p cnf -1 1\n", "line 1: found `-1`"),
        ("p cnf 2147483648 1\n", "line 1: 2147483648 is out of range"),
        (
            "p cnf 1 1\n2 0\n",
            "line 2: variable 2 exceeds the header's variable count 1",
        ),
        (
            "p cnf 1 1\n1 0\n1 0\n",
            "declares 1 clauses and the file has 2",
        ),
        (
            "p cnf 1 2\n1 0\np cnf 1 1\n",
            "line 3: a header may appear only",
        ),
        ("p cnf 1 1\n1", "line 2: the file ends where a literal"),
        ("p cnf 1 1\n\n1 -0\n", "line 3: found `-0`"),
        ("p cnf 2 1\n1-2 0\n", "line 2: found `1-2`"),
        ("p cnf 2 1\n1.0 0\n", "line 2: found `1.0`"),
        ("p cnf 1 1\n4294967297 0\n", "line 2: 4294967297 is out of"),
        ("p cnf 1 1\nx 0\n", "line 2: solvers disagree"),
        ("c old\rp cnf 1 1\r1 0\r", "bare carriage return"),
    ] {
        let error = parse_dimacs(text).unwrap_err();
        assert!(
            error.starts_with("f.cnf, ") && error.contains(message),
            "{error}"
        );
    }
}

#[test]
fn a_comment_needs_no_space_after_a_number() {
    let formula = parse_dimacs("p cnf 3 2c header\n1 2 0c first 3 0\n-1cut -2\n3 0c");
    assert_eq!(formula, Ok(Formula::from_clauses([[1, 2], [-1, 3]])));
}

#[test]
fn clause_length_is_limited() {
    let build_dimacs = |length| format!("p cnf 1 1\n{}0\nc the end\n", "1 ".repeat(length));
    assert!(parse_dimacs(build_dimacs(MAX_CLAUSE_LENGTH)).is_ok());
    assert!(
        parse_dimacs(build_dimacs(MAX_CLAUSE_LENGTH + 1))
            .unwrap_err()
            .contains("limit")
    );
}

#[test]
fn relaxed_mode_warns_about_header_errors() {
    for text in ["1 -2 0\n", "p cnf 1 1\n1 -2 0\n", "p cnf 2 5\n1 -2 0\n"] {
        let input = Input::from_bytes("f.cnf", text);
        let parsed_formula = Formula::read_with(input, Strictness::Relaxed).unwrap();
        assert_eq!(parsed_formula.formula, Formula::from_clauses([[1, -2]]));
        assert_eq!(parsed_formula.warnings.len(), 1);
    }
}

/// Stored proofs depend on exactly these clauses.
#[test]
fn a_long_xor_row_is_split_as_documented() {
    let formula = parse_dimacs("p cnf 5 2\nx1 2 3 4 -5 0\n1 0\n").unwrap();
    let expected = "p cnf 6 13\n1 0\n\
        1 2 3 -6 0  -1 -2 3 -6 0  -1 2 -3 -6 0  1 -2 -3 -6 0\n\
        -1 2 3 6 0  1 -2 3 6 0  1 2 -3 6 0  -1 -2 -3 6 0\n\
        6 4 -5 0  -6 -4 -5 0  -6 4 5 0  6 -4 5 0\n";
    assert_eq!(
        *formula.expanded().unwrap(),
        parse_dimacs(expected).unwrap()
    );
}

fn arbitrary_literal() -> impl Strategy<Value = i32> {
    (1..=i32::MAX, 0..31u32, any::<bool>()).prop_map(
        |(bits, shift, is_negated): (i32, u32, bool)| {
            (bits >> shift).max(1) * if is_negated { -1 } else { 1 }
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn write_and_read_round_trip(clauses in vec(vec(arbitrary_literal(), 0..9), 0..200), rows in vec(vec(arbitrary_literal(), 1..9), 0..5)) {
        let mut formula = Formula::from_clauses(clauses);
        rows.iter().for_each(|row| formula.add_xor(row));
        formula.add_note("a note");
        let mut text = Vec::new();
        formula.write(&mut text)?;
        prop_assert_eq!(parse_dimacs(text), Ok(formula));
    }
}

#[test]
fn threads_change_neither_the_formula_nor_the_errors() {
    let clauses = Vec::from_iter((1..=100_000).map(|variable| [variable, -(variable / 2 + 1)]));
    let lines = clauses
        .iter()
        .map(|[first, second]| format!("{first} {second} 0\n"));
    let text = format!("p cnf 100000 100000\n{}", String::from_iter(lines));
    let read_on_all_threads = |text: &str, strictness| {
        let [expected, parallel_results @ ..] = [1, 2, 8].map(|thread_count| {
            let input = Input::from_bytes("f.cnf", text).with_threads(thread_count);
            let parsed_formula =
                Formula::read_with(input, strictness).map_err(|error| error.to_string())?;
            Ok::<_, String>((parsed_formula.formula, parsed_formula.warnings))
        });
        assert!(parallel_results.iter().all(|result| *result == expected));
        expected.map(|(formula, _)| formula)
    };
    let insert_line = |line: &str| text.replace("\n70000 ", &format!("\n{line}\n70000 "));
    for variant in [&text, &text.replace(" -", "\n-"), &insert_line("c 1 0")] {
        let formula = read_on_all_threads(variant, Strictness::Strict);
        assert!(formula == Ok(Formula::from_clauses(&clauses)));
    }
    for line in ["1 ? 0", "100001 0", "p cnf 1 1"] {
        let result = read_on_all_threads(&insert_line(line), Strictness::Strict);
        assert!(
            result.is_err_and(|error| error.contains("line 70001")),
            "{line}"
        );
    }
    for (line, clause_count) in [("100001 0", 100_001), ("x1 2 0", 100_000), ("%", 69_999)] {
        let formula = read_on_all_threads(&insert_line(line), Strictness::Relaxed);
        assert_eq!(formula.unwrap().num_clauses(), clause_count);
    }
}
