//! Tests that reports count an unverified answer as neither solved nor timed out.

use super::*;

fn build_unverified_run(instance: &str, solver: &str, seconds: f64) -> Value {
    with_fields(
        build_record(instance, solver, "unverified", seconds),
        json!({ "answer": "unsat" }),
    )
}

#[test]
fn an_untrusted_solver_gets_no_verdict() {
    let dir = create_results((0..7).flat_map(|n| {
        [
            build_run(&n.to_string(), "splr", 2.0),
            build_unverified_run(&n.to_string(), "minisat", 1.0),
        ]
    }));
    let fields = ["solver", "unverified", "speedup", "p_value", "regressions"];
    assert_eq!(
        get_ranking(&dir, "runs --baseline splr", &fields)[1],
        "minisat 7 null null []"
    );
    let text = dir.run("report runs --baseline splr", 0).stdout;
    assert!(
        text.contains("1.00 to 200") && text.contains("No verdict for minisat against splr"),
        "{text}"
    );
    assert_eq!(
        parse_csv(&dir.read("runs/comparison.csv"))[0]["verdict"],
        "unverified"
    );
    assert_eq!(
        get_ranking(&dir, "runs --baseline splr --trust-unverified", &fields)[0],
        "minisat 7 2.0 0.015625 []"
    );
}

#[test]
fn a_verdict_is_reported_only_if_unverified_answers_cannot_change_it() {
    let get_verdict = |unverified_count| {
        let build_other_run = |n: usize| {
            if n < unverified_count {
                build_unverified_run(&n.to_string(), "b", 1.0)
            } else {
                build_run(&n.to_string(), "b", 4.0)
            }
        };
        let dir = create_results(
            (0..20).flat_map(|n| [build_run(&n.to_string(), "a", 2.0), build_other_run(n)]),
        );
        dir.run("report runs --baseline a", 0);
        parse_csv(&dir.read("runs/comparison.csv"))[0]["verdict"].clone()
    };
    assert_eq!([1, 10].map(get_verdict), ["slower", "unverified"]);
}

#[test]
fn unchecked_answers_do_not_compete_with_checked_ones() {
    let build_unchecked_run = |instance, solver, time| {
        with_fields(
            build_unverified_run(instance, solver, time),
            json!({ "unchecked": true }),
        )
    };
    let dir = create_results([build_run("x", "honest", 5.0)]);
    write_records(&dir, "unchecked", &[build_unchecked_run("x", "liar", 0.1)]);
    assert_eq!(
        get_ranking(&dir, "runs unchecked", &["solver", "solved"])[..2],
        ["honest 1", "liar 0"]
    );

    let records = [
        build_unchecked_run("x", "liar", 0.1),
        build_record("y", "liar", "wrong", 0.1),
        build_unchecked_run("x", "honest", 5.0),
        build_run("y", "honest", 500.0),
    ];
    write_records(&dir, "caught", &records);
    assert_eq!(
        parse_json_lines(&dir.run("report caught --json", 1).stdout)[0]["solver"],
        "honest"
    );
}

fn build_verified_run(instance: &str, answer: &str) -> Value {
    with_fields(
        build_run(instance, "prover", 5.0),
        json!({ "answer": answer }),
    )
}

/// Returns the status of `claim` in a report with `evidence`, which must exit with `exit_status`.
#[track_caller]
fn resolve_claim(evidence: Value, claim: Value, exit_status: i32) -> String {
    let dir = create_results([evidence, claim]);
    dir.run("report runs", exit_status);
    parse_csv(&dir.read("runs/runs.csv"))[1]["status"].clone()
}

#[test]
fn a_verified_answer_settles_only_claims_about_the_same_problem() {
    for (verified_instance, answer, claimed_instance, expected) in [
        ("a.cnf", "unsat", "a.cnf", "confirmed"),
        ("a.cnf", "unsat", "b.cnf", "unverified"),
        (
            "tseitin:9,seed=1",
            "unsat",
            "tseitin:9,xor=native,seed=1,shuffle=2",
            "confirmed",
        ),
        (
            "tseitin:9,seed=1",
            "unsat",
            "tseitin:9,seed=2",
            "unverified",
        ),
        ("mine:9,seed=1", "sat", "mine:9,seed=2", "unverified"),
        (
            "coins:9,at-most=20",
            "sat",
            "coins:9,at-most=19",
            "unverified",
        ),
        (
            "coins:9,at-most=20",
            "sat",
            "coins:9,at-most=20,card=adder",
            "wrong",
        ),
    ] {
        let claim = build_unverified_run(claimed_instance, "minisat", 1.0);
        let exit_status = i32::from(expected == "wrong");
        let status = resolve_claim(
            build_verified_run(verified_instance, answer),
            claim,
            exit_status,
        );
        assert_eq!(
            status, expected,
            "{verified_instance} and {claimed_instance}"
        );
    }
}

#[test]
fn a_user_defined_encoder_neither_confirms_nor_discredits_a_solver() {
    let with_encoder = |run| {
        with_fields(
            run,
            json!({ "encoders": { "mine": "1" }, "encoder_error": false }),
        )
    };
    let evidence = with_encoder(build_verified_run("pigeons:4,amo=mine", "unsat"));
    let claim = build_unverified_run("pigeons:4", "minisat", 1.0);
    assert_eq!(resolve_claim(evidence, claim, 0), "unverified");
    let claim = with_encoder(build_unverified_run("domino:4x4,amo=mine", "minisat", 1.0));
    assert_eq!(
        resolve_claim(build_verified_run("domino:4x4", "sat"), claim, 1),
        "unverified"
    );
}

#[test]
fn a_file_name_identifies_a_problem_only_within_its_campaign() {
    let dir = create_results([build_verified_run("constraints:file=a.opb", "sat")]);
    let claim = build_unverified_run("constraints:file=a.opb,pb=adder", "minisat", 1.0);
    write_records(&dir, "other", &[claim]);
    dir.run("report runs other", 0);
    assert_eq!(
        parse_csv(&dir.read("runs/runs.csv"))[1]["status"],
        "unverified"
    );
}

#[test]
fn opposite_verified_answers_to_one_problem_are_reported() {
    let dir = create_results([
        build_verified_run("domino:4x4", "sat"),
        build_verified_run("domino:4x4,amo=ladder", "unsat"),
    ]);
    assert!(
        dir.run("report runs", 1)
            .stdout
            .contains("encodes the same problem")
    );
}
