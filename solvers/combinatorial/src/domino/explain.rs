//! Selects an argument for a region, verifies its certificate, and describes it.

use toughnut_boards::tiling::find_uncovered;
use toughnut_boards::{Colour, Region, Solution, Square, format_list};
use toughnut_common::format_count;

use super::certificate::{Certificate, is_hamiltonian, proves_maximum};
use super::matching::BlossomMatching;
use super::{arguments, gomory, hall, isolation, thurston};
use crate::ExplainError::{self, Internal, NotApplicable};
use crate::{Argument, Explanation};

/// Decides whether `region` has a tiling, using `argument` or else the simplest that applies.
///
/// # Errors
/// The argument does not apply to `region`, or exceeds one of the [`limits`](crate::limits).
pub fn explain(region: &Region, argument: Option<Argument>) -> Result<Explanation, ExplainError> {
    let counting_proof = match argument {
        Some(Argument::Gomory) => return explain_by_cycle(region),
        Some(Argument::Heights) => return thurston::explain_heights(region),
        Some(Argument::Isolation) => {
            return isolation::isolate(region, 0, Argument::DEFAULT_TRIALS);
        }
        Some(Argument::Colour) => arguments::refute_by_colour(region).map(Some),
        Some(Argument::Boundary) => arguments::refute_by_boundary(region).map(Some),
        Some(Argument::Winograd) => arguments::refute_by_winograd(region).map(Some),
        Some(Argument::Hall) => arguments::require_chequered(region).map(|()| None),
        None => Ok(arguments::refute_by_colour(region).ok()),
    };
    let counting_proof = counting_proof.map_err(NotApplicable)?;

    let matching = BlossomMatching::from_region(region);
    let dominoes = matching.dominoes();
    let uncovered = find_uncovered(region, &dominoes)?;
    if uncovered.is_empty() && counting_proof.is_none() {
        if argument.is_some() {
            return Err(NotApplicable(
                "the region has a tiling, so no set violates Hall's condition".into(),
            ));
        }
        let reason = format!(
            "A perfect matching of neighbouring squares gives a tiling with {}.",
            format_count(dominoes.len(), "domino")
        );
        return Ok(Explanation::solved(
            "matching",
            vec![reason],
            Solution::Tiling(dominoes),
        ));
    }

    let barrier = matching.find_barrier();
    if !proves_maximum(region, &barrier, uncovered.len()) {
        return Err(Internal(
            "the Tutte–Berge barrier does not prove the partial tiling maximum".into(),
        ));
    }
    let certificate = match counting_proof {
        Some(certificate) => Some(certificate),
        None if region.is_chequered() => hall::find_violator(region, &matching, &uncovered),
        None if region.area() % 2 == 1 => Some(Certificate::OddArea),
        None => Some(Certificate::Tutte {
            odd_component_count: barrier.len() + uncovered.len(),
            barrier,
        }),
    };
    let certificate = certificate.filter(|certificate| certificate.is_valid_for(region));
    let mut explanation = describe_certificate(
        region,
        certificate.ok_or_else(|| Internal("the certificate is invalid".into()))?,
    );
    explanation.reasons.push(format!(
        "A largest partial tiling has {} and leaves {} bare.",
        format_count(dominoes.len(), "domino"),
        format_count(uncovered.len(), "square")
    ));
    explanation.solution = Some(Solution::Tiling(dominoes));
    Ok(explanation)
}

fn explain_by_cycle(region: &Region) -> Result<Explanation, ExplainError> {
    let size = region.size();
    let cycle = gomory::build_cycle(size).ok_or_else(|| {
        NotApplicable("the board needs an even number of squares, and sides of at least 2".into())
    })?;
    let dominoes = gomory::tile_cycle(region, &cycle).ok_or_else(|| {
        NotApplicable("the removed squares do not alternate in colour along the cycle, as one of each colour would".into())
    })?;
    if !is_hamiltonian(size, &cycle) {
        return Err(Internal(
            "the cycle does not pass through every square once".into(),
        ));
    }
    let reasons = vec![
        format!(
            "A cycle passes through all {} squares of the board, and its colours alternate.",
            size.area()
        ),
        format!(
            "The removed squares alternate in colour along it, so they cut it into paths of even length. These take {}.",
            format_count(dominoes.len(), "domino")
        ),
    ];
    Ok(Explanation {
        cycle,
        ..Explanation::solved("gomory", reasons, Solution::Tiling(dominoes))
    })
}

fn describe_certificate(region: &Region, certificate: Certificate) -> Explanation {
    match certificate {
        Certificate::OddArea => {
            let reason = format!(
                "A domino covers two squares, and the region has {}.",
                region.area()
            );
            Explanation::unsolvable("area", vec![reason])
        }
        Certificate::Colour { black, red } => {
            let reason = format!(
                "A domino covers one square of each colour, but the region has {black} black and {red} red."
            );
            Explanation::unsolvable("colour", vec![reason])
        }
        Certificate::Boundary { black, red } => {
            let reasons = vec![
                "A domino has three black edges and three red ones, and wherever two dominoes touch, a black edge meets a red one. So a tiled region has as many black boundary edges as red.".into(),
                format!("This boundary has {black} black and {red} red."),
            ];
            Explanation::unsolvable("boundary", reasons)
        }
        Certificate::Winograd {
            after_rows,
            after_cols,
        } => {
            let domino_count = region.area() / 2;
            let format_parity = |count: usize| if count % 2 == 1 { "odd" } else { "even" };
            let reasons = vec![
                "A line across the board is crossed by an odd number of dominoes exactly when an odd number of squares lie before it.".into(),
                format!("That holds for {} between rows and {} between columns.", format_count(after_rows.len(), "line"), after_cols.len()),
                format!(
                    "Each domino crosses one line, so the number of dominoes is {}. But {} squares take {domino_count}, which is {}.",
                    format_parity(after_rows.len() + after_cols.len()),
                    region.area(),
                    format_parity(domino_count)
                ),
            ];
            Explanation::unsolvable("winograd", reasons)
        }
        Certificate::Hall {
            squares,
            neighbours,
        } => describe_hall_set(squares, neighbours),
        Certificate::Tutte {
            barrier,
            odd_component_count: odd_components,
        } => {
            let reasons = vec![
                "Squares of one colour meet across the seam, so counting colours proves nothing."
                    .into(),
                format!(
                    "Without {} the region falls into {odd_components} parts of odd size, and each of them needs a domino that reaches a marked square.",
                    format_count(barrier.len(), "marked square")
                ),
            ];
            Explanation::unsolvable("tutte", reasons).with_marked(barrier)
        }
    }
}

fn describe_hall_set(squares: Vec<Square>, neighbours: Vec<Square>) -> Explanation {
    let colour = squares
        .first()
        .map_or(Colour::Black, |square| square.colour());
    let reasons = match squares[..] {
        [square] => vec![format!(
            "Hall's condition fails: {square} has no neighbour."
        )],
        _ => vec![
            format!(
                "Hall's condition fails: {} {colour} squares have only {} between them.",
                squares.len(),
                format_count(neighbours.len(), "neighbour")
            ),
            format!("The squares: {}.", format_list(&squares)),
            format!("Their neighbours: {}.", format_list(&neighbours)),
        ],
    };
    Explanation {
        contrasted: neighbours,
        ..Explanation::unsolvable("hall", reasons).with_marked(squares)
    }
}
