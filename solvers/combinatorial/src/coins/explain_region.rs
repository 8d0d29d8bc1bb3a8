//! Explains a coin problem on any region, by Gaussian elimination.

use toughnut_boards::{Coins, Solution, Square, format_list};
use toughnut_common::format_count;

use super::system::{self, SolutionSpace, WeightTable};
use crate::{ExplainError, Explanation};

pub(super) fn explain_region(puzzle: &Coins) -> Result<Explanation, ExplainError> {
    if let Some(coins) = puzzle
        .planted_coins()
        .filter(|coins| puzzle.allowed_range().contains(&coins.len()))
    {
        let reason = format!(
            "The parities are those of {}, which are therefore a solution.",
            format_count(coins.len(), "planted coin")
        );
        return Ok(explain_solution(
            puzzle,
            "planting",
            vec![reason],
            coins.to_vec(),
        ));
    }
    let mut cases = Vec::new();
    for &is_swapped in puzzle.parity_cases() {
        match explain_case(puzzle, is_swapped)? {
            explanation if explanation.solvable == Some(true) => return Ok(explanation),
            other => cases.push(other),
        }
    }
    // The puzzle is unsolvable only if every parity case is unsolvable.
    cases.sort_by_key(|case| case.solvable);
    let mut explanation = cases.remove(0);
    if let (Some(false), Some(other)) = (explanation.solvable, cases.pop()) {
        explanation
            .reasons
            .insert(0, "Let red be the odd colour.".into());
        explanation
            .reasons
            .push("Let black be the odd colour instead, and mark anew.".into());
        explanation.reasons.extend(other.reasons);
    }
    Ok(explanation)
}

fn explain_case(puzzle: &Coins, is_swapped: bool) -> Result<Explanation, ExplainError> {
    let components = match system::solve_parities(puzzle, is_swapped) {
        SolutionSpace::Consistent(components) => components,
        SolutionSpace::Inconsistent(squares) => {
            return explain_contradiction(puzzle, is_swapped, squares);
        }
        SolutionSpace::LimitExceeded => {
            return Ok(Explanation::unknown(
                "With so many holes and free squares, elimination would take too long.",
            ));
        }
    };
    let mut reasons = vec![match system::sum_dimensions(&components) {
        0 => "Gaussian elimination finds that one placement has the right parities.".into(),
        dimension => {
            format!(
                "Gaussian elimination finds that 2^{dimension} placements have the right parities."
            )
        }
    }];
    let (allowed_range, first_placement) = (
        puzzle.allowed_range(),
        system::build_placement(&components, |_| 0),
    );
    if allowed_range.contains(&first_placement.len()) {
        return Ok(explain_solution(
            puzzle,
            "elimination",
            reasons,
            first_placement,
        ));
    }
    let weight_result = WeightTable::from_components(&components).and_then(|weights| {
        let selection = weights.find_in_range(*allowed_range.start(), *allowed_range.end())?;
        Some((weights.extremes(), selection))
    });
    let Some(((min, max), selection)) = weight_result else {
        return Ok(Explanation::unknown(format!(
            "{} They are too many to count the coins of each.",
            reasons[0]
        )));
    };
    reasons.push(format!(
        "They have from {min} to {}.",
        format_count(max, "coin")
    ));
    Ok(match selection {
        Some(bits) => {
            let coins = system::build_placement(&components, |index| bits[index]);
            explain_solution(puzzle, "census", reasons, coins)
        }
        None => {
            reasons.push("None has a number that the spec allows.".into());
            Explanation::unsolvable("census", reasons)
        }
    })
}

fn explain_solution(
    puzzle: &Coins,
    argument: &'static str,
    mut reasons: Vec<String>,
    coins: Vec<Square>,
) -> Explanation {
    reasons.push(format!(
        "This one has {}.",
        format_count(coins.len(), "coin")
    ));
    let is_free = |&square: &Square| puzzle.needs_odd(square).is_none();
    let free_squares: Vec<_> = puzzle.region().squares().filter(is_free).collect();
    if !free_squares.is_empty() {
        reasons.push(format!("The free squares: {}.", format_list(&free_squares)));
    }
    Explanation::solved(argument, reasons, Solution::Coins(coins))
}

fn explain_contradiction(
    puzzle: &Coins,
    is_swapped: bool,
    squares: Vec<Square>,
) -> Result<Explanation, ExplainError> {
    let odd_count = check_contradiction(puzzle, is_swapped, &squares)?;
    let reasons = vec![
        format!(
            "Of the marked squares, {odd_count} must have an odd number of neighbouring coins and {} an even number, so the numbers add up to an odd total.",
            squares.len() - odd_count
        ),
        "But every square is next to an even number of marked squares, so every coin adds an even amount.".into(),
        format!("The marked squares: {}.", format_list(&squares)),
    ];
    Ok(Explanation::unsolvable("parity", reasons).with_marked(squares))
}

/// Checks that the parity constraints of `squares` sum to 0 = 1. Returns the odd-square count.
pub(super) fn check_contradiction(
    puzzle: &Coins,
    is_swapped: bool,
    squares: &[Square],
) -> Result<usize, ExplainError> {
    let size = puzzle.region().size();
    let mut is_present = vec![false; size.area()];
    for neighbour in squares
        .iter()
        .flat_map(|&square| puzzle.region().neighbours(square))
    {
        is_present[size.index(neighbour)] ^= true;
    }
    let is_odd = |&square: &Square| Some(usize::from(puzzle.needs_odd(square)? != is_swapped));
    let odd_count: Option<usize> = squares.iter().map(is_odd).sum();
    odd_count
        .filter(|odd_count| odd_count % 2 == 1 && !is_present.contains(&true))
        .ok_or_else(|| {
            ExplainError::Internal("the marked constraints do not contradict each other".into())
        })
}
