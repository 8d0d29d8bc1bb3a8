//! Colourings found from plain CNF, and the sizes of their proofs.

use toughnut_backends::{Answer, Backend, Cadical, Task};
use toughnut_cnf::{ClauseSink, Formula, add_xor_as_clauses};
use toughnut_common::Random;
use toughnut_lowering::Constraints;
use toughnut_puzzles::Spec;

use crate::support::{
    AMO_ENCODINGS, VerifiedAnswer, analyse_structure, collect_clauses, count_proof_lemmas,
    encode_shuffled, shuffle_formula, solve_and_verify,
};

fn find_modulus(formula: &Formula) -> Option<u8> {
    Some(analyse_structure(formula).colouring?.modulus)
}

/// Encodes that each of `item_count` items is in exactly one selected member of `sets`.
fn encode_exact_cover(item_count: usize, sets: &[Vec<usize>], amo: &str) -> Formula {
    let spec: Spec = format!("domino:4x4,amo={amo},holes=1,seed=1")
        .parse()
        .unwrap();
    let mut formula = Formula::new();
    let mut constraints = Constraints::new(&mut formula, sets.len() as u32);
    for item in 0..item_count {
        let covering_sets = (1..).zip(sets).filter(|(_, set)| set.contains(&item));
        let literals: Vec<i32> = covering_sets.map(|(variable, _)| variable).collect();
        constraints.exactly_one(&literals, spec.options().at_most_one);
    }
    formula
}

/// Each set's weights sum to 0 modulo `planted_modulus`, so the weights are a refuting colouring
/// unless the sum over all items is 0 too.
#[test]
fn random_exact_covers_agree_with_cadical() {
    let (mut modulus_counts, mut satisfiable_count) = ([0; 9], 0);
    for seed in 0..720 {
        let mut random = Random::new(seed, "covers");
        let planted_modulus = [2, 3, 4, 5, 7, 8][seed as usize % 6];
        let weights: Vec<usize> = (0..8 + random.next_below(9))
            .map(|_| random.next_below(planted_modulus))
            .collect();
        let mut items: Vec<usize> = (0..weights.len()).collect();
        let sum_weights =
            |set: &[usize]| set.iter().map(|&item| weights[item]).sum::<usize>() % planted_modulus;
        let is_colouring = sum_weights(&items) != 0;
        let set_count = weights.len() + random.next_below(3 * weights.len());
        let sets = (0..10_000).map(|_| {
            random.shuffle(&mut items);
            items[..2 + random.next_below(4)].to_vec()
        });
        let sets: Vec<_> = sets
            .filter(|set| sum_weights(set) == 0)
            .take(set_count)
            .collect();
        let amo = AMO_ENCODINGS[random.next_below(AMO_ENCODINGS.len())];
        let formula = shuffle_formula(
            collect_clauses(&encode_exact_cover(weights.len(), &sets, amo)),
            &mut random,
        );

        let expected = Cadical::default().solve(&Task::new(&formula)).unwrap();
        match (expected, solve_and_verify(&formula, seed % 5 != 0)) {
            (Answer::Unsat(_), VerifiedAnswer::Proof(_)) => {
                modulus_counts[usize::from(find_modulus(&formula).unwrap_or(0))] += 1
            }
            (Answer::Sat(_), VerifiedAnswer::Model) => satisfiable_count += 1,
            (expected, VerifiedAnswer::Unknown(reason))
                if !is_colouring && !reason.contains("bug") =>
            {
                satisfiable_count += usize::from(matches!(expected, Answer::Sat(_)));
            }
            (expected, actual) => panic!("{seed} {amo}: {actual:?}, but CaDiCaL says {expected:?}"),
        }
    }
    assert!(
        [2, 3, 4, 5, 7, 8]
            .iter()
            .all(|&modulus| modulus_counts[modulus] >= 5),
        "{modulus_counts:?}"
    );
    assert!(satisfiable_count >= 30, "{satisfiable_count}");
}

/// No modulus is larger than that of the classical arguments: the parity of the area, two colours that differ
/// by two squares, de Bruijn's for bricks, and the weights 1 and 5 for tetrominoes.
#[test]
fn classical_colourings_are_found_in_every_encoding() {
    for (spec, max_modulus) in [
        ("domino:9x9,wrap=torus", 2),
        ("mchess:12", 3),
        ("tile:10x10,piece=1x4", 2),
        ("tile:11x11,piece=I3,remove=a1", 2),
        ("tile:6x6x6,piece=1x2x4", 2),
        ("tile:6x6,piece=T4", 8),
        ("tile:6x6,piece=L4", 8),
    ] {
        for amo in AMO_ENCODINGS {
            let seed_option = if amo == "mixed" { ",seed=1" } else { "" };
            let formula = encode_shuffled(&format!("{spec},amo={amo}{seed_option}"));
            assert!(
                find_modulus(&formula).is_some_and(|actual| actual <= max_modulus),
                "{spec} {amo}"
            );
            assert!(
                matches!(solve_and_verify(&formula, true), VerifiedAnswer::Proof(_)),
                "{spec} {amo}"
            );
        }
    }
}

/// Each clause is derived once without its duplicate, for checkers that count literals.
#[test]
fn repeated_literals_cost_one_lemma_a_clause() {
    let base_formula = encode_shuffled("domino:5x5,wrap=torus");
    let repeated_formula = Formula::from_clauses(
        base_formula
            .clauses()
            .map(|clause| [clause, &clause[..1]].concat()),
    );
    assert_eq!(
        count_proof_lemmas(&repeated_formula),
        count_proof_lemmas(&base_formula) + base_formula.size().clauses
    );
}

#[test]
fn proofs_of_plain_cnf_boards_and_tori_are_linear() {
    for (family, options, sides) in [
        ("mchess", "", [30, 90]),
        ("domino", ",wrap=torus", [31, 91]),
    ] {
        let [small_ratio, large_ratio] = sides.map(|side: u64| {
            count_proof_lemmas(&encode_shuffled(&format!(
                "{family}:{side}x{side}{options}"
            ))) as f64
                / (side * side) as f64
        });
        assert!(
            large_ratio <= 100.0 && large_ratio <= 1.2 * small_ratio,
            "{family}: {small_ratio}, then {large_ratio}"
        );
    }
}

/// Each vertex of a complete graph of odd order has an odd number of selected edges. Vertices
/// alternate between XOR and exactly-one constraints, so neither kind is inconsistent alone.
#[test]
fn xors_and_exactly_ones_are_summed_together() {
    const VERTEX_COUNT: i32 = 9;
    let mut formula = Formula::new();
    for vertex in 0..VERTEX_COUNT {
        let others = (0..VERTEX_COUNT).filter(|&other| other != vertex);
        let edges: Vec<i32> = others
            .map(|other| VERTEX_COUNT * vertex.min(other) + vertex.max(other))
            .collect();
        match vertex % 2 {
            0 => add_xor_as_clauses(&edges, &mut formula),
            _ => Constraints::new(&mut formula, 81).exactly_one(&edges, Default::default()),
        }
    }
    let colouring = analyse_structure(&formula).colouring.unwrap();
    assert_eq!(
        (colouring.constraints_by_weight, colouring.total),
        (vec![0, 9], 1)
    );
    for with_hints in [false, true] {
        assert!(matches!(
            solve_and_verify(&formula, with_hints),
            VerifiedAnswer::Proof(_)
        ));
    }
}

/// Two chains sum the same variables in different orders (Chew and Heule). No order has locality,
/// so a tree that lost its balance would make the proof quadratic.
#[test]
fn reordered_parity_takes_logarithmic_steps() {
    let [small_ratio, large_ratio] = [200, 1600].map(|input_count: i32| {
        let (mut formula, mut random) = (Formula::new(), Random::new(1, "reordered"));
        let mut inputs: Vec<i32> = (1..=input_count).collect();
        for chain in 1..=2 {
            random.shuffle(&mut inputs);
            let mut sum = inputs[0];
            for (next_sum, &input) in (chain * input_count + 1..).zip(&inputs[1..]) {
                add_xor_as_clauses(&[sum, input, -next_sum], &mut formula);
                sum = next_sum;
            }
            add_xor_as_clauses(&[[sum, -sum][chain as usize - 1]], &mut formula);
        }
        count_proof_lemmas(&formula) as f64 / f64::from(input_count)
    });
    assert!(
        large_ratio < 2.0 * small_ratio,
        "{small_ratio}, then {large_ratio}"
    );
}

#[test]
fn a_small_hall_violator_is_preferred_to_a_large_colouring() {
    let torus = encode_shuffled("domino:21x21,wrap=torus");
    let mut formula = torus.clone();
    let get_variable =
        |pigeon: i32, hole: i32| torus.num_variables() as i32 + 1 + 3 * pigeon + hole;
    for pigeon in 0..4 {
        formula.add_clause(&[0, 1, 2].map(|hole| get_variable(pigeon, hole)));
        for (other, hole) in (0..pigeon).flat_map(|other| (0..3).map(move |hole| (other, hole))) {
            formula.add_clause(&[-get_variable(pigeon, hole), -get_variable(other, hole)]);
        }
    }
    assert_eq!(find_modulus(&formula), Some(2));
    assert!(count_proof_lemmas(&formula) < count_proof_lemmas(&torus) / 10);
}
