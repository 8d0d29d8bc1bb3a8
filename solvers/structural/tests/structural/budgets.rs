//! The status and estimates that a quick analysis reports to a portfolio.

use toughnut_backends::Task;
use toughnut_cnf::{ClauseSink, Formula, add_xor_as_clauses};
use toughnut_common::Random;
use toughnut_structural::{Analysis, AnalysisStatus};

use crate::support::{count_proof_lemmas, encode_shuffled};

/// Generates a circuit of alternating XOR and AND gates with random inputs.
fn generate_circuit(gate_count: usize) -> Formula {
    let (mut formula, mut random) = (Formula::new(), Random::new(1, "circuit"));
    for output in 101..101 + gate_count as i32 {
        let first = 2 + random.next_below(output as usize - 2) as i32;
        let second = 1 + random.next_below(first as usize - 1) as i32;
        let [a, b] = [first, second].map(|input| input * [1, -1][random.next_below(2)]);
        if output % 2 == 0 {
            add_xor_as_clauses(&[a, b, -output], &mut formula);
        } else {
            for clause in [&[-output, a][..], &[-output, b], &[output, -a, -b]] {
                formula.add_clause(clause);
            }
        }
    }
    formula
}

#[test]
fn a_random_circuit_is_classified_as_unlikely() {
    let circuit = generate_circuit(40_000);
    assert_eq!(
        Analysis::run_quick(&Task::new(&circuit)).unwrap().status(),
        AnalysisStatus::Unlikely
    );
    assert_eq!(
        crate::support::analyse_structure(&circuit)
            .xors
            .unwrap()
            .rows,
        20_000
    );
}

#[test]
fn structure_inside_a_circuit_is_found_by_the_second_search() {
    let mut formula = generate_circuit(20_000);
    for clause in encode_shuffled("domino:9x9,wrap=torus").clauses() {
        let shifted_clause: Vec<i32> = clause
            .iter()
            .map(|literal| literal + 30_000 * literal.signum())
            .collect();
        formula.add_clause(&shifted_clause);
    }
    let mut analysis = Analysis::run_quick(&Task::new(&formula)).unwrap();
    assert_eq!(analysis.status(), AnalysisStatus::Unlikely);
    analysis.increase_budget();
    assert!(matches!(analysis.status(), AnalysisStatus::Refuted { .. }));
}

#[test]
fn a_dense_xor_system_is_solved_with_increased_budgets() {
    let (mut formula, mut random) = (Formula::new(), Random::new(1, "dense"));
    let mut variables: Vec<i32> = (1..=4000).collect();
    for _ in 0..4100 {
        random.partial_shuffle(&mut variables, 4);
        add_xor_as_clauses(
            &[
                variables[0] * [1, -1][random.next_below(2)],
                variables[1],
                variables[2],
                variables[3],
            ],
            &mut formula,
        );
    }
    let mut analysis = Analysis::run_quick(&Task::new(&formula)).unwrap();
    assert_eq!(analysis.status(), AnalysisStatus::Promising);
    while analysis.status() == AnalysisStatus::Promising {
        analysis.increase_budget();
    }
    assert!(matches!(analysis.status(), AnalysisStatus::Refuted { .. }));
}

#[test]
fn estimates_are_within_a_small_factor() {
    for spec in [
        "mchess:40",
        "domino:21x21,wrap=torus",
        "tile:10x10,piece=T4",
        "coins:21x21,odd=black",
    ] {
        let formula = encode_shuffled(spec);
        let AnalysisStatus::Refuted { estimated_clauses } =
            Analysis::run_quick(&Task::new(&formula)).unwrap().status()
        else {
            panic!("{spec}");
        };
        let ratio = count_proof_lemmas(&formula) as f64 / estimated_clauses as f64;
        assert!((0.25..4.0).contains(&ratio), "{spec}: {ratio}");
    }
}
