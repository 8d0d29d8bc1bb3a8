//! Colourings found by linear algebra: a weight for each square, such that every piece covers a
//! total of 0 modulo some number, and the region does not.

use toughnut_boards::{Region, Square, Tile};
use toughnut_modular::{Budget, LinearSystem};

use crate::{ExplainError, Explanation, Weights};

/// The maximum total area of all placements.
const MAX_TERMS: usize = 1 << 24;
const MAX_STEPS: u64 = 1 << 31;
const MAX_BYTES: usize = 1 << 28;

/// Searches for refuting weights. Each square's equation sets its placement variables' sum to 1.
pub(super) fn find_weights(
    puzzle: &Tile,
    orientations: &[Vec<Square>],
) -> Result<Option<Explanation>, ExplainError> {
    let (region, size) = (puzzle.region(), puzzle.region().size());
    if orientations
        .iter()
        .map(Vec::len)
        .sum::<usize>()
        .saturating_mul(size.area())
        > MAX_TERMS
    {
        return Ok(None);
    }
    let mut covering_variables = vec![Vec::new(); size.area()];
    for (squares, variable) in list_placements(region, orientations).zip(0..) {
        squares
            .iter()
            .for_each(|&square| covering_variables[size.index(square)].push(variable));
    }
    let mut system = LinearSystem::new();
    for square in region.squares() {
        system.add_equation(
            covering_variables[size.index(square)]
                .iter()
                .map(|&variable| (variable, 1)),
            1,
        );
    }
    let Ok(Some(certificate)) = system.refute(
        &LinearSystem::MODULI,
        &mut Budget::new(MAX_STEPS, MAX_BYTES),
    ) else {
        return Ok(None);
    };

    let modulus = usize::from(certificate.modulus);
    let mut weights = vec![0; size.area()];
    region
        .squares()
        .zip(certificate.weights)
        .for_each(|(square, weight)| weights[size.index(square)] = usize::from(weight));
    let sum_weights = |squares: Vec<Square>| {
        squares
            .iter()
            .map(|&square| weights[size.index(square)])
            .sum::<usize>()
            % modulus
    };
    let total = sum_weights(region.squares().collect());
    if total == 0 || list_placements(region, orientations).any(|squares| sum_weights(squares) != 0)
    {
        return Err(ExplainError::Internal(
            "the weights do not refute the tiling problem".into(),
        ));
    }
    let reasons = vec![
        format!(
            "Give each square the weight shown, which Gaussian elimination modulo {modulus} finds."
        ),
        format!(
            "Wherever it lies, a piece covers a total of 0 (mod {modulus}). But the region's total is {total} (mod {modulus})."
        ),
    ];
    Ok(Some(Explanation {
        weights: Some(Weights {
            modulus,
            by_square: weights,
        }),
        ..Explanation::unsolvable("weights", reasons)
    }))
}

/// Lists every placement of a piece in `region`.
fn list_placements(
    region: &Region,
    orientations: &[Vec<Square>],
) -> impl Iterator<Item = Vec<Square>> {
    region.squares().flat_map(move |start| {
        orientations.iter().filter_map(move |squares| {
            let translate_square = |&square: &Square| {
                region
                    .translate(square, squares[0], start)
                    .filter(|&s| region.contains(s))
            };
            squares.iter().map(translate_square).collect()
        })
    })
}
