//! Unusual and invalid proofs, in every applicable format.

use serde_json::json;

use super::TestDir;

const UNHINTED_FORMATS: [&str; 3] = ["drat", "dpr", "dsr"];
const HINTED_FORMATS: [&str; 3] = ["lrat", "lpr", "lsr"];

/// Encodes a text proof with one step per line in the binary format.
fn encode_binary(text: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    for line in text.lines() {
        let (tag, numbers) = line
            .split_once("d ")
            .map_or((b'a', line), |(_, n)| (b'd', n));
        bytes.push(tag);
        for number in numbers
            .split(' ')
            .map(|token| token.parse::<i128>().unwrap())
        {
            let mut value = 2 * number.abs() + i128::from(number < 0);
            while value > 127 {
                bytes.push(128 + (value % 128) as u8);
                value /= 128;
            }
            bytes.push(value as u8);
        }
    }
    bytes
}

fn assert_check(formats: &[&str], proof: &str, status: i32, message: &str) {
    let dir = TestDir::with_square();
    // Unlike `square.cnf`, this formula is not refuted by one unit.
    dir.write(
        "cube.cnf",
        "p cnf 3 8\n1 2 3 0\n1 2 -3 0\n1 -2 3 0\n1 -2 -3 0\n-1 2 3 0\n-1 2 -3 0\n-1 -2 3 0\n-1 -2 -3 0\n",
    );
    let (formula, proof) = match proof.strip_prefix("cube: ") {
        Some(proof) => ("cube.cnf", proof),
        None => ("square.cnf", proof),
    };
    for format in formats {
        for content in [proof.as_bytes().to_vec(), encode_binary(proof)] {
            dir.write(&format!("p.{format}"), &content);
            let output = dir.capture_output(&format!("check {formula} p.{format}"));
            let text = output.stdout + &output.stderr;
            assert_eq!(output.status, status, "{format} {content:?}: {text}");
            assert!(text.contains(message), "{format} {content:?}: {text}");
        }
    }
}

#[test]
fn unusual_valid_proofs_are_accepted() {
    for proof in [
        "1 0\n",
        "1 0\n0\n7 0\n",
        "1 -1 0\n2 1 1 0\n2 1 1 0\nd 1 2 0\n1 0\n0\n",
        "2147483647 0\n1 -2147483647 0\n0\n",
    ] {
        assert_check(&UNHINTED_FORMATS, proof, 0, "s VERIFIED");
    }
    assert_check(&UNHINTED_FORMATS, "d 1 7 0\n1 0\n0\n", 0, "not live");
    for proof in [
        "5 1 0 1 2 0\n6 0 5 5 3 4 0\n7 1 0 99 0\n",
        "9223372036854775807 1 0 1 2 0\n5 0 9223372036854775807 3 4 0\n",
        "5 1 -1 0 0\n5 d 5 0\n5 1 0 1 2 0\n6 2147483647 0 0\n7 0 5 3 4 0\n",
    ] {
        assert_check(&HINTED_FORMATS, proof, 0, "s VERIFIED");
    }
    assert_check(
        &HINTED_FORMATS,
        "4 d 9 0\n5 1 0 1 2 0\n6 0 5 3 4 0\n",
        0,
        "not live",
    );
}

#[test]
fn wrong_steps_are_rejected_with_the_reason() {
    assert_check(&UNHINTED_FORMATS, "", 1, "ends without");
    assert_check(&UNHINTED_FORMATS, "0\n", 1, "no conflict");
    assert_check(
        &UNHINTED_FORMATS,
        "d 1 2 0\n1 0\n0\n",
        1,
        "neither RUP nor RAT",
    );
    assert_check(
        &UNHINTED_FORMATS[1..],
        "1 1 2 -2 0\n0\n",
        1,
        "contradicts itself",
    );
    assert_check(
        &UNHINTED_FORMATS[2..],
        "1 1 2 1 2 1 0\n0\n",
        1,
        "contradicts itself",
    );
    assert_check(
        &UNHINTED_FORMATS[1..],
        "cube: 1 1 2 3 0\n2 0\n0\n",
        1,
        "under its witness",
    );

    assert_check(&HINTED_FORMATS, "5 0 0\n", 1, "no conflict");
    assert_check(&HINTED_FORMATS, "5 1 0 1 2 0\n", 1, "ends without");
    assert_check(
        &HINTED_FORMATS,
        "5 1 0 1 2 77 0\n",
        1,
        "hint 77 is not the id",
    );
    assert_check(
        &HINTED_FORMATS,
        "4 d 2 0\n5 1 0 1 2 0\n",
        1,
        "hint 2 is not the id",
    );
    assert_check(&HINTED_FORMATS, "5 1 0 5 0\n", 1, "hint 5 is not the id");
    assert_check(&HINTED_FORMATS, "3 1 0 1 2 0\n", 1, "id 3 belongs");
    assert_check(
        &HINTED_FORMATS,
        "5 0 1 2 3 4 0\n",
        1,
        "more than one unassigned",
    );
    assert_check(&HINTED_FORMATS, "5 1 0 -3 1 0\n", 1, "`-1 -2 0`");
    assert_check(
        &HINTED_FORMATS[1..],
        "5 1 1 2 -2 0 0\n",
        1,
        "contradicts itself",
    );
}

#[test]
fn integer_overflow_is_an_error() {
    for literal in ["2147483648", "-2147483648", "4294967295", "4294967297"] {
        assert_check(
            &UNHINTED_FORMATS,
            &format!("{literal} 0\n0\n"),
            2,
            "out of range",
        );
        assert_check(
            &HINTED_FORMATS,
            &format!("5 {literal} 0 1 2 0\n"),
            2,
            "out of range",
        );
    }
    assert_check(
        &HINTED_FORMATS,
        "5 1 0 18446744073709551617 2 0\n",
        2,
        "p.l",
    );
    assert_check(
        &HINTED_FORMATS,
        "18446744073709551621 1 0 1 2 0\n",
        2,
        "p.l",
    );
}

#[test]
fn a_truncated_step_is_an_error() {
    assert_check(&UNHINTED_FORMATS, "1 2 0\nd 1", 2, "truncated");
    assert_check(&UNHINTED_FORMATS, "1 0\nd 1", 0, "after the refutation");
    // The conflict depends on an invalid step, so the truncation is not after a refutation.
    assert_check(&UNHINTED_FORMATS, "cube: 4 0\n-4 0\nd 1", 2, "truncated");
    assert_check(&HINTED_FORMATS, "5 1 0 1 2 0\n6 0 5 3 4", 2, "truncated");
    assert_check(&["dsr"], "1 1 1 2 0\n", 2, "no image");
}

#[test]
fn a_rejection_reports_step_position_and_clauses() {
    let dir = TestDir::with_square();
    let proof = "d 1 2 0\n1 0\n0\n";
    dir.write("text.drat", format!("c a comment\n{proof}"));
    dir.write("binary.drat", encode_binary(proof));
    // After clause `1 2` is deleted, the only model sets both variables to false.
    let rejection = &dir.run_json("check square.cnf text.drat")["rejection"];
    let fields = ["step", "line", "clause", "against"].map(|field| &rejection[field]);
    assert_eq!(json!(fields), json!([2, 3, [1], [-1, 2]]));
    let rejection = &dir.run_json("check square.cnf binary.drat")["rejection"];
    assert_eq!(rejection["byte"], 4);
    dir.write("word.drat", "1 2 0\n\n2 zero\n");
    dir.assert_rejects("check square.cnf word.drat", "line 3: found `zero`");
}
