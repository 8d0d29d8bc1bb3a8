//! Tests the splitter's cubes against the brute-force oracle.

use toughnut_cnf::{ClauseSink, Formula, Lit};
use toughnut_common::Random;
use toughnut_cubes::{CoreFinder, Cube, SplitMethod, Splitter};
use toughnut_oracle::{assign_literals, enumerate_models, propagate};

const METHODS: [SplitMethod; 2] = [SplitMethod::Lookahead, SplitMethod::Prefix];

/// Random 3-SAT on the even variables up to 12, so that the splitter must renumber them.
fn generate_formula(seed: u64) -> Formula {
    let mut random = Random::new(seed, "clauses");
    let mut generate_literal =
        |_| (2 + 2 * random.next_below(6) as Lit) * [1, -1][random.next_below(2)];
    Formula::from_clauses((0..8 + seed).map(|_| [0; 3].map(&mut generate_literal)))
}

fn split_formula(formula: &Formula, root: &[Lit], depth: u32, method: SplitMethod) -> Vec<Cube> {
    let splitter = Splitter::new(formula, || false).unwrap();
    splitter.split(root, depth, method).unwrap()
}

#[test]
fn each_assignment_lies_in_exactly_one_cube() {
    let mut empty_formula = Formula::new();
    empty_formula.declare_variables(12);
    let assignments = enumerate_models(&empty_formula, 12);
    for (seed, method) in (0..10).flat_map(|seed| METHODS.map(|method| (seed, method))) {
        let cubes = split_formula(&generate_formula(seed), &[], 3, method);
        assert!(cubes.len() > 1, "seed {seed}, {method:?}");
        assert!(cubes.iter().all(|cube| cube.len() <= 3));
        for assignment in &assignments {
            let contains_assignment =
                |cube: &&Cube| cube.chunks(1).all(|unit| assignment.satisfies(unit));
            assert_eq!(
                cubes.iter().filter(contains_assignment).count(),
                1,
                "seed {seed}"
            );
        }
    }
}

#[test]
fn no_split_variable_is_implied_by_the_decisions_before_it() {
    for (seed, method) in (0..20).flat_map(|seed| METHODS.map(|method| (seed, method))) {
        let formula = generate_formula(seed);
        for cube in split_formula(&formula, &[-2], 4, method) {
            let mut decisions = vec![-2];
            for literal in cube {
                let values = propagate(&formula, assign_literals(&formula, &decisions)).unwrap();
                assert_eq!(values[literal.unsigned_abs() as usize], 0, "seed {seed}");
                assert_eq!(literal % 2, 0, "variable {literal} is in no clause");
                decisions.push(literal);
            }
        }
    }
}

#[test]
fn a_root_that_propagation_refutes_is_a_leaf() {
    let formula = Formula::from_clauses([[-1, 2], [-2, 3], [-3, -1], [4, 5]]);
    for method in METHODS {
        assert_eq!(split_formula(&formula, &[1], 5, method), [Cube::new()]);
    }
}

#[test]
fn cubes_have_no_auxiliary_variable_of_an_xor_row() {
    let mut formula = Formula::new();
    formula.add_xor(&Vec::from_iter(1..=12));
    assert!(formula.expanded().unwrap().num_variables() > 12);
    for method in METHODS {
        let cubes = split_formula(&formula, &[], 4, method);
        assert_eq!(cubes.len(), 16);
        assert!(cubes.iter().flatten().all(|literal| literal.abs() <= 12));
    }
}

#[test]
fn a_core_contradicts_its_cube_and_a_satisfiable_cube_has_none() {
    let mut outcome_counts = [0; 2];
    for seed in [8, 12, 16] {
        let base_formula = generate_formula(seed);
        let mut formula = base_formula.clone();
        (13..50_013).for_each(|variable| formula.add_clause(&[variable, variable + 1]));
        let mut finder = CoreFinder::new(&formula).unwrap();
        let is_satisfiable = |mut formula: Formula, cube: &[Lit]| {
            cube.chunks(1).for_each(|unit| formula.add_clause(unit));
            formula.declare_variables(12);
            !enumerate_models(&formula, 12).is_empty()
        };
        let signs = (0..8).map(|bits| [0, 1, 2].map(|bit| [1, -1][bits >> bit & 1]));
        let mut cubes = Vec::from_iter(signs.map(|[a, b, c]| [2 * a, 4 * b, 6 * c]));
        // Unsatisfiable cubes come first, since the finder stops once most cubes have no core.
        cubes.sort_by_cached_key(|cube| is_satisfiable(base_formula.clone(), cube));
        for cube in cubes {
            let core = finder.find_core(&cube, &|| false);
            assert_eq!(
                core.is_none(),
                is_satisfiable(base_formula.clone(), &cube),
                "seed {seed}"
            );
            outcome_counts[usize::from(core.is_some())] += 1;
            if let Some(core) = core {
                let clauses = core.iter().map(|&index| base_formula.clause(index));
                assert!(!is_satisfiable(Formula::from_clauses(clauses), &cube));
            }
        }
    }
    assert!(!outcome_counts.contains(&0), "{outcome_counts:?}");
}
