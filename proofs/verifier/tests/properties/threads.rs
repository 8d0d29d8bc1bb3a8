//! LRAT proofs that span several rounds of chunks give the same report on any number of threads.

use std::io::Cursor;

use toughnut_cnf::{Formula, Input};
use toughnut_common::Random;
use toughnut_formats::{Format, Notation};
use toughnut_verifier::{Options, PhaseSeconds, Statistics, Verdict, check_proof};

use crate::steps::{Lemma, Step, serialize_proof};

const VARIABLE_COUNT: i32 = 400;
const LEMMA_COUNT: usize = 12_000;

/// Builds a chain in which clause `v` is the implication `v → v + 1`, followed by two units.
fn build_formula() -> Formula {
    let implications = (1..VARIABLE_COUNT).map(|variable| vec![-variable, variable + 1]);
    Formula::from_clauses(implications.chain([vec![1], vec![-VARIABLE_COUNT]]))
}

fn build_lemma(id: i64, clause: Vec<i32>, hints: Vec<i64>) -> Step {
    Step::Add(Lemma {
        id,
        hints,
        ..Lemma::plain(clause)
    })
}

/// Builds pairs of transitive implications. The second lemma uses the first, which is then deleted.
fn build_proof(id_stride: i64) -> Vec<Step> {
    let (mut random, mut proof) = (Random::new(0, "threads"), Vec::new());
    let mut ids = (1..).map(|index| 1000 + index * id_stride);
    for _ in 0..LEMMA_COUNT / 2 {
        let [first_id, second_id] = [(); 2].map(|()| ids.next().unwrap());
        let start = 1 + random.next_below(250) as i32;
        let middle = start + 2 + random.next_below(70) as i32;
        let end = middle + 1 + random.next_below(70) as i32;
        let first_hints = Vec::from_iter(start.into()..middle.into());
        let second_hints = [first_id].into_iter().chain(middle.into()..end.into());
        proof.extend([
            build_lemma(first_id, vec![-start, middle], first_hints),
            build_lemma(second_id, vec![-start, end], second_hints.collect()),
            Step::DeleteIds(vec![first_id]),
        ]);
    }
    let unit_id = i64::from(VARIABLE_COUNT);
    let hints = [unit_id].into_iter().chain(1..unit_id).chain([unit_id + 1]);
    proof.push(build_lemma(
        ids.next().unwrap(),
        Vec::new(),
        hints.collect(),
    ));
    proof
}

/// Returns the verdict or error, and asserts that the report is independent of the thread count.
fn check_on_all_threads(bytes: &[u8]) -> Result<Verdict, String> {
    let run_check = |thread_count: usize, is_stream: bool| {
        let mut options = Options::default();
        options.threads = thread_count.try_into().ok();
        let input = match is_stream {
            true => Input::from_reader("p.lrat", Cursor::new(bytes.to_vec())),
            false => Input::from_bytes("p.lrat", bytes),
        };
        let report = check_proof(&build_formula(), input, &options);
        let report = report.map_err(|error| error.to_string())?;
        let mut statistics: Statistics = report.statistics;
        (statistics.threads, statistics.seconds) = (0, 0.0);
        statistics.phase_seconds = PhaseSeconds::default();
        Ok((report.verdict, statistics, report.warnings))
    };
    let expected = run_check(1, false);
    for (thread_count, is_stream) in [(2, false), (8, false), (3, true)] {
        assert_eq!(
            run_check(thread_count, is_stream),
            expected,
            "{thread_count}"
        );
    }
    expected.map(|(verdict, ..)| verdict)
}

#[test]
fn the_first_invalid_step_does_not_depend_on_the_threads() {
    for (notation, id_stride) in [
        (Notation::Binary, 1),
        (Notation::Text, 1),
        (Notation::Binary, 1 << 40),
    ] {
        let find_invalid_step = |proof: &[Step]| match check_on_all_threads(&serialize_proof(
            proof,
            Format::Lrat,
            notation,
        )) {
            Ok(Verdict::Verified) => None,
            Ok(Verdict::Rejected(rejection)) => Some(rejection.step),
            other => panic!("{other:?}"),
        };
        let proof = build_proof(id_stride);
        assert_eq!(find_invalid_step(&proof), None);

        // A lemma's hint is deleted just before it, twice in one round.
        let mut use_after_deletion = proof.clone();
        use_after_deletion.swap(9001, 9002);
        use_after_deletion.swap(9301, 9302);
        assert_eq!(find_invalid_step(&use_after_deletion), Some(9003));

        let mut use_before_addition = proof.clone();
        use_before_addition.swap(15_000, 15_001);
        assert_eq!(find_invalid_step(&use_before_addition), Some(15_001));

        // These valid steps make a transaction roll back: RAT, a repeated literal, an absent id.
        let mut irregular_proof = proof;
        irregular_proof.insert(4000, build_lemma(998, vec![1000], Vec::new()));
        irregular_proof.insert(10_000, build_lemma(999, vec![-1, 2, 2], vec![1]));
        irregular_proof.insert(16_000, Step::DeleteIds(vec![997]));
        assert_eq!(find_invalid_step(&irregular_proof), None);
    }
}

#[test]
fn errors_and_warnings_do_not_depend_on_the_threads() {
    let text = serialize_proof(&build_proof(1), Format::Lrat, Notation::Text);
    let text = String::from_utf8(text).unwrap();
    let insert_line = |line: &str| {
        let mut lines = Vec::from_iter(text.lines());
        lines.insert(10_000, line);
        check_on_all_threads(lines.join("\n").as_bytes())
    };
    assert_eq!(insert_line("s UNSATISFIABLE"), Ok(Verdict::Verified));
    assert!(insert_line("999 1 ? 0").unwrap_err().contains("line 10001"));
    let wrapped_text = text.replace(" 0 ", " 0\n");
    assert_eq!(
        check_on_all_threads(wrapped_text.as_bytes()),
        Ok(Verdict::Verified)
    );

    let binary = serialize_proof(&build_proof(1), Format::Lrat, Notation::Binary);
    assert!(check_on_all_threads(&binary[..binary.len() - 1]).is_err());
}
