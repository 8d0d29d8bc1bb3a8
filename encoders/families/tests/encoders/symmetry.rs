//! `symmetry=lex` keeps a model of each orbit, and exactly one on a non-periodic board.

use std::collections::BTreeSet;

use toughnut_constraints::Problem;
use toughnut_puzzles::{Puzzle, compute_census};

use crate::brute_force::{CanonicalSolution, Cell, canonicalise, collect_sorted};
use crate::encode_spec;

fn list_solutions(spec: &str) -> BTreeSet<CanonicalSolution> {
    let encoding = encode_spec(spec);
    let models = toughnut_oracle::enumerate_models(&encoding.formula(), encoding.variables());
    models
        .iter()
        .map(|model| canonicalise(&encoding.decode(model).unwrap()))
        .collect()
}

/// The orbits of a spec's solutions under all isometries that map its squares and its solutions
/// onto themselves.
fn list_orbits(spec: &str, periodic_axes: [bool; 3]) -> BTreeSet<BTreeSet<CanonicalSolution>> {
    let (solutions, cells, size) = (
        list_solutions(spec),
        crate::models::list_cells(spec),
        encode_spec(spec).spec().size(),
    );
    let sides = [size.rows, size.cols, size.layers].map(|side| side as i32);
    let list_shifts = |axis: usize| 0..if periodic_axes[axis] { sides[axis] } else { 1 };
    let orders = [
        [0, 1, 2],
        [0, 2, 1],
        [1, 0, 2],
        [1, 2, 0],
        [2, 0, 1],
        [2, 1, 0],
    ];
    let mut orbits: Vec<_> = solutions
        .iter()
        .map(|solution| BTreeSet::from([solution.clone()]))
        .collect();
    for (axes, flips) in orders
        .into_iter()
        .flat_map(|axes| (0..8).map(move |flips| (axes, flips)))
    {
        for shift in
            list_shifts(0).flat_map(|down| list_shifts(1).map(move |right| [down, right, 0]))
        {
            let transform_cell = |cell: &Cell| {
                let transform_axis = |i: usize| {
                    if flips >> i & 1 == 1 {
                        sides[i] - 1 - cell[axes[i]]
                    } else {
                        cell[axes[i]]
                    }
                };
                [0, 1, 2].map(|i| (transform_axis(i) + shift[i]).rem_euclid(sides[i]))
            };
            let map_solution = |solution: &CanonicalSolution| {
                let groups = solution
                    .iter()
                    .map(|group| collect_sorted(group.iter().map(transform_cell)));
                if spec.starts_with("tour") {
                    groups.collect()
                } else {
                    collect_sorted(groups)
                }
            };
            let is_compatible = (0..3)
                .all(|i| sides[i] == sides[axes[i]] && periodic_axes[i] == periodic_axes[axes[i]]);
            if is_compatible
                && cells
                    .iter()
                    .all(|cell| cells.contains(&transform_cell(cell)))
                && solutions
                    .iter()
                    .all(|solution| solutions.contains(&map_solution(solution)))
            {
                orbits
                    .iter_mut()
                    .zip(&solutions)
                    .for_each(|(orbit, solution)| orbit.extend([map_solution(solution)]));
            }
        }
    }
    orbits.into_iter().collect()
}

#[test]
fn each_orbit_keeps_a_model_and_on_a_flat_board_only_one() {
    const NON_PERIODIC: [bool; 3] = [false; 3];
    for (spec, periodic_axes) in [
        ("domino:4x4", NON_PERIODIC),
        ("domino:4x4,encoding=mccarthy", NON_PERIODIC),
        ("domino:4x5,remove=c2+c3", NON_PERIODIC),
        ("domino:3x3,monomers=3,tatami=yes", NON_PERIODIC),
        ("domino:3x4,monomers=2,encoding=mccarthy", NON_PERIODIC),
        ("mchess:4x5", NON_PERIODIC),
        ("tile:4x4,piece=L4", NON_PERIODIC),
        ("tile:2x2x2,piece=1x2", NON_PERIODIC),
        ("tour:3x3", NON_PERIODIC),
        ("tour:3x3,from=a1", NON_PERIODIC),
        ("tour:2x3,closed=yes", NON_PERIODIC),
        ("coins:3x3", NON_PERIODIC),
        ("coins:4x4,odd=either", NON_PERIODIC),
        ("coins:5x5,at-most=13", NON_PERIODIC),
        ("coins:4x4,remove=a1+d4,odd=either", NON_PERIODIC),
        ("coins:3x3,plant=9", NON_PERIODIC),
        ("coins:4x4,wrap=torus", [true, true, false]),
        ("coins:3x4,wrap=cylinder,odd=either", [false, true, false]),
        ("domino:4x4,wrap=torus", [true, true, false]),
        ("domino:3x3,wrap=torus,remove=a1", [true, true, false]),
        (
            "domino:4x4,wrap=cylinder,encoding=mccarthy",
            [false, true, false],
        ),
        ("tile:3x3,piece=L3+I3,wrap=torus", [true, true, false]),
    ] {
        let (solutions, orbits) = (list_solutions(spec), list_orbits(spec, periodic_axes));
        if let Puzzle::Coins(coins) = encode_spec(spec).puzzle().unwrap()
            && !spec.contains("at-most")
        {
            assert_eq!(
                compute_census(coins).class_count,
                orbits.len().into(),
                "{spec}"
            );
        }
        for order in ["rows", "columns", "diagonals"] {
            let lex_solutions = list_solutions(&format!("{spec},symmetry=lex,order={order}"));
            assert!(lex_solutions.is_subset(&solutions), "{spec}");
            assert!(
                orbits
                    .iter()
                    .all(|orbit| !orbit.is_disjoint(&lex_solutions)),
                "{spec}, {order}"
            );
            match periodic_axes {
                NON_PERIODIC => assert_eq!(lex_solutions.len(), orbits.len(), "{spec}, {order}"),
                _ => assert!(lex_solutions.len() < solutions.len(), "{spec}, {order}"),
            }
        }
    }
}

#[test]
fn a_board_with_no_symmetry_gets_no_clause() {
    let compute_hash = |spec| encode_spec(spec).formula().gbd_hash();
    assert_eq!(
        compute_hash("domino:4x5,remove=a1+b1,symmetry=lex"),
        compute_hash("domino:4x5,remove=a1+b1")
    );
}
