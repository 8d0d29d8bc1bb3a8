use std::cell::Cell;
use std::collections::{BTreeSet, HashMap};

use toughnut_puzzles::{
    CountError, Extremes, Puzzle, Region, Solution, Spec, Square, find_extremes,
};

use crate::{build_puzzle, list_pairs};

fn count_solutions(spec: &str) -> String {
    let count = build_puzzle(spec).count(|| false);
    count.expect(spec).solutions.to_string()
}

/// Counts the domino tilings of the bit set `uncovered` by memoised brute force.
fn count_tilings(region: &Region, uncovered: u64, cache: &mut HashMap<u64, u64>) -> u64 {
    if uncovered == 0 || cache.contains_key(&uncovered) {
        return cache.get(&uncovered).copied().unwrap_or(1);
    }
    let (size, rest) = (region.size(), uncovered & (uncovered - 1));
    let partners = region.neighbours(size.square(uncovered.trailing_zeros() as usize));
    let bits = partners.map(|other| rest & 1 << size.index(other));
    let count = (bits.filter(|&bit| bit != 0))
        .map(|bit| count_tilings(region, rest ^ bit, cache))
        .sum();
    cache.insert(uncovered, count);
    count
}

#[test]
fn kasteleyn_count_matches_brute_force_for_all_wraps_and_holes() {
    let mut tileable_count = 0;
    for (rows, cols) in list_pairs(7) {
        let parity = rows * cols % 2;
        let holes = format!("holes={parity}..{}/2", (rows * cols / 3).max(parity));
        for spec in
            Spec::expand(&format!("domino:{rows}x{cols},wrap=all,{holes},seed=1..4")).unwrap()
        {
            let puzzle = spec.puzzle();
            let region = puzzle.board().unwrap();
            let full_mask = region.squares().map(|s| 1 << region.size().index(s)).sum();
            let expected = count_tilings(region, full_mask, &mut HashMap::new());
            let actual = puzzle.count(|| false).unwrap().solutions;
            assert_eq!(actual, expected.into(), "{spec}");
            tileable_count += usize::from(expected > 0);
        }
    }
    assert!(tileable_count > 600, "{tileable_count}");
}

#[test]
fn large_count_matches_product_formula() {
    let compute_term = |index: usize, side: usize| {
        4.0 * (std::f64::consts::PI * index as f64 / (side + 1) as f64)
            .cos()
            .powi(2)
    };
    let factors =
        (1..=20).flat_map(|j| (1..=25).map(move |k| compute_term(j, 40) + compute_term(k, 50)));
    let logarithm: f64 = factors.map(f64::log10).sum();
    let actual: f64 = count_solutions("domino:40x50").parse().unwrap();
    assert!((actual.log10() - logarithm).abs() < 1e-10);
}

#[test]
fn the_transfer_matrix_and_the_determinant_agree_beyond_64_bits() {
    // The second piece never fits, but it disables the Kasteleyn method.
    for board in ["6x90", "60x5,remove=r9c3+r30c3", "60x5,wrap=cylinder"] {
        let cover_count = build_puzzle(&format!("tile:{board},piece=I2+9x9"));
        let cover_count = cover_count.count(|| false).unwrap();
        assert!(cover_count.method == "transfer" && cover_count.solutions.bits() > 64);
        assert_eq!(
            cover_count.solutions.to_string(),
            count_solutions(&format!("domino:{board}"))
        );
    }
}

#[test]
fn a_frontier_may_span_several_words() {
    // A tiling is a sequence of single transverse pieces and blocks of 70 longitudinal ones.
    let mut counts = vec![1_u64; 70];
    (70..=143).for_each(|length| counts.push(counts[length - 1] + counts[length - 70]));
    assert_eq!(
        count_solutions("tile:70x143,piece=1x70"),
        counts[143].to_string()
    );
}

#[test]
fn square_tatami_tilings_with_max_monomers_match_closed_form() {
    for n in 1..=11_u64 {
        let spec = format!("domino:{n},tatami=yes,monomers={n}");
        assert_eq!(count_solutions(&spec), (n << (n - 1)).to_string());
    }
}

/// Enumerates all Hamiltonian paths by brute force.
fn enumerate_paths(region: &Region, path: &mut Vec<Square>, paths: &mut Vec<Vec<Square>>) {
    if path.len() == region.area() {
        return paths.push(path.clone());
    }
    let successors: Vec<_> = match path.last() {
        Some(&head) => region.neighbours(head).collect(),
        None => region.squares().collect(),
    };
    for next in successors {
        if !path.contains(&next) {
            path.push(next);
            enumerate_paths(region, path, paths);
            path.pop();
        }
    }
}

#[test]
fn both_tour_methods_match_brute_force() {
    let mut methods = BTreeSet::new();
    for board in [
        ".",
        "..",
        "...",
        "../..",
        "..../..../..../....",
        "...../...../.....",
        "...X/..../.X../..../....",
        "....../..XX../......",
        "X..../...../....X",
    ] {
        let cells: Vec<Vec<_>> = (board.split('/'))
            .map(|row| row.chars().map(String::from).collect())
            .collect();
        let build_with_clues = |clues: &[(Square, usize)], closed: &str| {
            let mut cells = cells.clone();
            clues
                .iter()
                .for_each(|(s, step)| cells[s.row][s.col] = step.to_string());
            let rows: Vec<_> = cells.iter().map(|row| row.join(" ")).collect();
            let spec = format!("tour:file=grid,closed={closed}");
            Spec::with_drawing(&spec, &rows.join("\n"))
                .unwrap()
                .puzzle()
        };
        let mut paths = Vec::new();
        enumerate_paths(
            build_with_clues(&[], "no").board().unwrap(),
            &mut Vec::new(),
            &mut paths,
        );
        for path in paths.iter().step_by(paths.len() / 6 + 1) {
            let last_step = path.len();
            for steps in [
                &[][..],
                &[1],
                &[last_step],
                &[1, last_step],
                &[last_step / 2 + 1],
                &[last_step.min(2), last_step],
            ] {
                let clues: Vec<_> = steps.iter().map(|&step| (path[step - 1], step)).collect();
                for puzzle in ["no", "yes"].map(|closed| build_with_clues(&clues, closed)) {
                    let tours = paths
                        .iter()
                        .map(|p| Solution::Tour(p.iter().copied().zip(1..).collect()));
                    let expected: Vec<_> = tours.filter(|t| puzzle.validate(t).is_ok()).collect();
                    let count = puzzle.count(|| false).unwrap();
                    assert_eq!(count.solutions, expected.len().into(), "{board} {clues:?}");
                    let listed_tours = puzzle.list(usize::MAX, || false).unwrap();
                    assert!(
                        listed_tours.len() == expected.len()
                            && expected.iter().all(|t| listed_tours.contains(t))
                    );
                    methods.insert(count.method);
                }
            }
        }
    }
    assert!(methods.contains("transfer") && methods.contains("search"));
}

#[test]
fn tour_domains_propagate_across_word_boundaries() {
    // A 2xN grid has one Hamiltonian cycle, which can be traversed in either direction.
    let format_row = |first: &str, step: &str| format!("{first} {step} {}", ". ".repeat(38));
    for (step, tour_count) in [("66", 1_u8), ("68", 0)] {
        let grid = format_row("65", step) + "\n" + &format_row(".", ".");
        let spec = Spec::with_drawing("tour:file=grid,closed=yes", &grid).unwrap();
        let count = spec.puzzle().count(|| false).unwrap();
        assert_eq!(
            (count.solutions, count.method),
            (tour_count.into(), "search")
        );
    }
}

#[test]
fn complementary_bounds_partition_coin_placements() {
    for board in [
        "coins:39",
        "coins:17x26,odd=either",
        "coins:12,free=20,seed=2",
    ] {
        let Puzzle::Coins(coins) = build_puzzle(board) else {
            panic!("{board}")
        };
        let Extremes::Known { min, max } = find_extremes(&coins) else {
            panic!("{board}")
        };
        let count_with_key = |key: String| {
            count_solutions(&format!("{board},{key}"))
                .parse::<u64>()
                .unwrap()
        };
        for threshold in [min, (min + max) / 2, max - 1] {
            let low_count = count_with_key(format!("at-most={threshold}"));
            let high_count = count_with_key(format!("at-least={}", threshold + 1));
            assert!(low_count > 0 && high_count > 0);
            assert_eq!(
                (low_count + high_count).to_string(),
                count_solutions(board),
                "{board}"
            );
        }
    }
}

#[test]
fn count_fails_when_limits_are_exceeded() {
    for spec in [
        "domino:600",
        "domino:1100",
        "tile:150,piece=L3+O4",
        "tour:200",
        "coins:24,free=100,plant=100,at-most=100",
    ] {
        let result = build_puzzle(spec).count(|| false);
        assert!(
            matches!(result, Err(CountError::LimitExceeded(_))),
            "{spec}"
        );
    }
}

#[test]
fn every_count_method_can_be_cancelled() {
    let numbrix = format!("{}. . . 26 . . .\n", ". . . . . . .\n".repeat(6));
    for puzzle in [
        build_puzzle("domino:200"),
        build_puzzle("tile:14,piece=L3+O4"),
        build_puzzle("tour:11"),
        build_puzzle("coins:16,free=50,plant=35,at-most=35"),
        Spec::with_drawing("tour:file=grid", &numbrix)
            .unwrap()
            .puzzle(),
    ] {
        let call_count = Cell::new(0);
        let should_stop = || call_count.replace(call_count.get() + 1) >= 9;
        assert_eq!(puzzle.count(should_stop), Err(CountError::Stopped));
        assert_eq!(call_count.get(), 10);
    }
}
