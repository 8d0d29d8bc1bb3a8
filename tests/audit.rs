//! Tests of `audit` on the built-in encodings and on encoders with injected bugs.

use std::sync::Arc;

use toughnut::certify::{Audit, AuditTarget, audit};
use toughnut::cnf::{ClauseSink, Formula};
use toughnut::encoders::{
    Constraint, ConstraintSink, Encoder, Inequality, Relation, register_encoder,
};
use toughnut_lowering::Lowering;

use crate::support::{TestDir, parse_json_lines};

#[test]
fn built_in_encodings_are_correct_and_have_the_published_arc_consistency() {
    let not_arc_consistent = ["card=modulo", "card=adder", "pb=adder", "pb=watchdog"];
    let reports =
        parse_json_lines(&TestDir::new().run_ok("audit amo=all card=all pb=all xor=all --json"));
    assert!(reports.len() >= 22);
    for report in reports {
        let name = report["encoding"].as_str().unwrap();
        assert!(
            report["correct"] == true && report["counterexample"].is_null(),
            "{report}"
        );
        // `pb=auto` selects encodings both with and without arc consistency.
        assert!(
            name == "pb=auto" || report["arc_consistent"] == !not_arc_consistent.contains(&name),
            "{report}"
        );
        assert!(
            report["tested"]["sampled_literals"].as_u64() >= Some(14),
            "{report}"
        );
    }
}

/// An encoder whose callback corrupts each constraint or the maximum variable before encoding.
struct FaultyEncoder(fn(&mut Inequality, &mut u32, u32));

impl Encoder for FaultyEncoder {
    fn encode(&self, constraints: &[Inequality], last_variable: u32) -> Result<Formula, String> {
        let mut formula = Formula::new();
        for mut row in constraints.iter().cloned() {
            let mut max_variable = last_variable.max(formula.num_variables());
            self.0(&mut row, &mut max_variable, last_variable);
            let constraint = Constraint::Linear(&row.terms, Relation::AtLeast, row.degree);
            Lowering::new(&mut formula, max_variable, Default::default()).add(constraint);
        }
        Ok(formula)
    }
}

fn audit_encoder(encoding: &str, encoder: impl Encoder + 'static) -> Audit {
    register_encoder(encoding.split_once('=').unwrap().1, Arc::new(encoder)).unwrap();
    audit(&AuditTarget::parse(encoding).unwrap()[0], &|| false).unwrap()
}

#[test]
fn injected_bugs_get_minimal_counterexamples() {
    assert!(audit_encoder("pb=sound", FaultyEncoder(|_, _, _| {})).correct);
    for (encoding, encoder, literal_count, holds) in [
        (
            "card=lax",
            FaultyEncoder(|row, _, _| row.degree -= 1),
            1,
            false,
        ),
        (
            "amo=strict",
            FaultyEncoder(|row, _, _| row.degree += 1),
            2,
            true,
        ),
        (
            "card=late",
            FaultyEncoder(|row, _, _| row.degree -= i128::from(row.terms.len() >= 20)),
            20,
            false,
        ),
        (
            "pb=later",
            FaultyEncoder(|row, _, _| row.degree += i128::from(row.terms.len() >= 22)),
            22,
            true,
        ),
        (
            "card=unsigned",
            FaultyEncoder(|row, _, _| row.terms.iter_mut().for_each(|t| t.1 = t.1.abs())),
            1,
            false,
        ),
    ] {
        let counterexample = audit_encoder(encoding, encoder)
            .counterexample
            .expect(encoding);
        assert_eq!(
            (counterexample.assignment.len(), counterexample.holds),
            (literal_count, holds),
            "{encoding}"
        );
    }
    let report = audit_encoder(
        "card=shared",
        FaultyEncoder(|_, max_variable, last_variable| *max_variable = last_variable),
    );
    assert_eq!(
        report
            .counterexample
            .unwrap()
            .constraint
            .matches(';')
            .count(),
        2
    );
}

/// A pairwise encoder that omits one clause for constraints of at least 20 literals.
struct IncompletePairwise;

impl Encoder for IncompletePairwise {
    fn encode(&self, constraints: &[Inequality], _: u32) -> Result<Formula, String> {
        let mut formula = Formula::new();
        for Inequality { terms, .. } in constraints {
            for (i, j) in (0..terms.len()).flat_map(|j| (0..j).map(move |i| (i, j))) {
                if (i, j) != (7, 19) {
                    formula.add_clause(&[terms[i].1, terms[j].1]);
                }
            }
        }
        Ok(formula)
    }
}

#[test]
fn a_solver_finds_a_unique_counterexample() {
    let mut assignment = audit_encoder("amo=short", IncompletePairwise)
        .counterexample
        .unwrap()
        .assignment;
    assert_eq!(assignment.len(), 20);
    assignment.retain(|&literal| literal > 0);
    assert_eq!(assignment, [8, 20]);
}

#[test]
fn encoder_errors_name_the_encoder() {
    let dir = TestDir::new();
    let command_line = "audit amo=mine --encoder 'mine=sh mine.sh {opb}'";
    dir.write("mine.sh", "echo p cnf 0 0");
    let text = dir.run(command_line, 1).stdout;
    assert!(
        text.contains("amo=mine: INCORRECT") && text.contains("x1=1 x2=1"),
        "{text}"
    );
    for (script, timeout, expected) in [
        ("exit 3", 600.0, "`mine` exited with status 3"),
        ("sleep 600", 0.1, "`mine` took over 0.1 s"),
        ("echo hello world", 600.0, "`mine` printed no DIMACS"),
    ] {
        dir.write("mine.sh", script);
        dir.assert_rejects(
            &format!("{command_line} --encoder-timeout {timeout}"),
            expected,
        );
    }
    dir.assert_rejects("audit card=modolo", "modulo");
    dir.assert_rejects("audit modulo", "names no encoding");
}
