//! Tests on randomly mutated CaDiCaL proofs. The proofs are long enough to reach the search and
//! threading thresholds without `Options::stress`, which is enabled for about half of the proofs.

use toughnut::checker::{Deletions, Direction, Options, Verdict, check_proof};
use toughnut::cnf::{Formula, Input};
use toughnut_common::Random;

use super::TestDir;

/// Returns the pigeonhole clauses. Removing the first clause makes the formula satisfiable.
fn build_pigeonhole(hole_count: i32) -> Vec<Vec<i32>> {
    let get_variable = |pigeon, hole| pigeon * hole_count + hole;
    let mut clauses: Vec<Vec<_>> = (0..=hole_count)
        .map(|pigeon| {
            (1..=hole_count)
                .map(|hole| get_variable(pigeon, hole))
                .collect()
        })
        .collect();
    for hole in 1..=hole_count {
        for pigeon in 0..=hole_count {
            clauses.extend(
                (0..pigeon)
                    .map(|other| vec![-get_variable(pigeon, hole), -get_variable(other, hole)]),
            );
        }
    }
    clauses
}

/// Drops a step, or drops or negates the literal or hint before its closing 0.
fn mutate_proof(proof: &str, random: &mut Random) -> String {
    let mut lines: Vec<Vec<String>> = proof
        .lines()
        .map(|line| line.split(' ').map(str::to_owned).collect())
        .collect();
    for _ in 0..1 + random.next_below(3) {
        let index = random.next_below(lines.len());
        let tokens = &mut lines[index];
        let last_index = tokens.len().saturating_sub(2);
        let is_deletion = tokens.iter().any(|token| token == "d");
        match (tokens[last_index].parse::<i64>(), random.next_below(3)) {
            (Ok(number), 0) if number != 0 && tokens.len() > 4 => _ = tokens.remove(last_index),
            (Ok(number), 1) if number != 0 && tokens.len() > 4 && !is_deletion => {
                tokens[last_index] = (-number).to_string()
            }
            _ => _ = lines.remove(index),
        }
    }
    lines.iter().map(|tokens| tokens.join(" ") + "\n").collect()
}

fn get_verdict(
    formula: &Formula,
    name: &str,
    proof: &str,
    deletions: Deletions,
    direction: Direction,
    thread_count: usize,
) -> Verdict {
    let mut options = Options::default();
    (options.deletions, options.direction, options.threads) =
        (deletions, direction, thread_count.try_into().ok());
    options.stress = proof.len().is_multiple_of(2);
    check_proof(formula, Input::from_bytes(name, proof), &options)
        .unwrap()
        .verdict
}

#[test]
fn mutated_proofs_get_sound_verdicts_for_any_thread_count() {
    let dir = TestDir::new();
    let mut clauses = build_pigeonhole(6);
    let unsat_formula = Formula::from_clauses(&clauses);
    // Adding a fresh literal makes the formula satisfiable and preserves the clause ids.
    clauses[0].push(1000);
    let sat_formula = Formula::from_clauses(&clauses);
    let mut text = Vec::new();
    unsat_formula.write(&mut text).unwrap();
    dir.write("pigeons.cnf", text);

    let mut random = Random::new(1, "mutants");
    for name in ["p.drat", "p.lrat", "p.frat"] {
        dir.run(
            &format!("solve pigeons.cnf --solver cadical --proof {name}"),
            20,
        );
        let original_proof = dir.read(name);
        assert!(original_proof.lines().count() > 1000);
        let mut rejection_count = 0;
        for round in 0..12 {
            let proof = if round == 0 {
                original_proof.clone()
            } else {
                mutate_proof(&original_proof, &mut random)
            };
            let deletions = [Deletions::Operational, Deletions::Specified][round % 2];
            for (formula, is_refutable) in [(&unsat_formula, true), (&sat_formula, false)] {
                let run_check = |direction, thread_count| {
                    get_verdict(formula, name, &proof, deletions, direction, thread_count)
                };
                let backward_verdict = run_check(Direction::Backward, 1);
                assert_eq!(
                    run_check(Direction::Backward, 3),
                    backward_verdict,
                    "{name} {round}"
                );
                let is_verified = backward_verdict == Verdict::Verified;
                assert!(
                    is_verified || run_check(Direction::Forward, 1) != Verdict::Verified,
                    "{name} {round}"
                );
                assert!(
                    is_verified == is_refutable || (is_refutable && round > 0),
                    "{name} {round}"
                );
                rejection_count += usize::from(is_refutable && !is_verified);
            }
        }
        assert!(rejection_count > 0, "{name}");
    }
}
