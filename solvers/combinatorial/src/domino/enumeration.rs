//! Enumerates domino tilings by flashlight search: a branch is entered only if the residual region
//! has a perfect matching. So every branch has a solution, and the delay is polynomial.

use toughnut_boards::{Region, Solution, Square};

use super::matching::BlossomMatching;
use crate::CountError;
use crate::counting::CountBudget;

/// The estimated steps of a maximum matching, per square of the board.
const MATCHING_STEPS: usize = 100;

/// A domino on the first square that was uncovered, and that square's partners still to be tried.
struct Decision {
    square: Square,
    partner: Square,
    candidates: Vec<Square>,
}

pub(super) fn list_tilings(
    region: &Region,
    max_count: usize,
    budget: &mut CountBudget,
) -> Result<Vec<Solution>, CountError> {
    let (mut tilings, mut decisions) = (Vec::new(), Vec::<Decision>::new());
    while tilings.len() < max_count {
        budget.charge_steps(
            "the search for tilings",
            MATCHING_STEPS * region.size().area(),
        )?;
        let mut residual_region = region.clone();
        for decision in &decisions {
            residual_region.remove(decision.square);
            residual_region.remove(decision.partner);
        }
        let dominoes = BlossomMatching::from_region(&residual_region).dominoes();
        if 2 * dominoes.len() == residual_region.area() {
            for domino in dominoes {
                let (square, partner) = (domino[0], domino[1]);
                residual_region.remove(square);
                residual_region.remove(partner);
                let candidates = residual_region.neighbours(square).collect();
                decisions.push(Decision {
                    square,
                    partner,
                    candidates,
                });
            }
            let tiling = decisions
                .iter()
                .map(|decision| vec![decision.square, decision.partner]);
            tilings.push(Solution::Tiling(tiling.collect()));
        }
        loop {
            let Some(last_decision) = decisions.last_mut() else {
                return Ok(tilings);
            };
            if let Some(partner) = last_decision.candidates.pop() {
                last_decision.partner = partner;
                break;
            }
            decisions.pop();
        }
    }
    Ok(tilings)
}
