//! Decides tilings with monomers or the tatami rule, trying the simplest argument first.

use toughnut_boards::monomer_dimer::MonomerDimer;
use toughnut_boards::{Size, Solution, Square, cover, tiling};
use toughnut_common::format_count;

use super::bidimer;
use super::tatami_search::{self, TatamiResult};
use crate::{ExplainError, Explanation};

pub(super) fn explain_monomers(puzzle: &MonomerDimer) -> Result<Explanation, ExplainError> {
    let (region, monomer_count) = (puzzle.region(), puzzle.monomer_count());
    let build_refutation = |argument, reason| Ok(Explanation::unsolvable(argument, vec![reason]));
    let explain_tiling = |argument, method: &str, tiles: Vec<Vec<Square>>| {
        let domino_count_text = format_count(tiles.len() - monomer_count, "domino");
        let reason = format!(
            "{method}. It takes {domino_count_text} and {}.",
            format_count(monomer_count, "monomer")
        );
        Ok(Explanation::solved(
            argument,
            vec![reason],
            Solution::Tiling(tiles),
        ))
    };
    if (region.area() - monomer_count) % 2 == 1 {
        let reason = format!(
            "A domino covers two squares, and beside {} the region has {}.",
            format_count(monomer_count, "monomer"),
            region.area() - monomer_count
        );
        return build_refutation("area", reason);
    }
    if puzzle.is_tatami() && region.is_box() {
        let (size, max_monomers) = (region.size(), get_max_monomers(region.size()));
        if monomer_count > max_monomers {
            let reason = format!(
                "A tatami tiling of {size} has at most {}, by a theorem of Erickson, Ruskey, Schurch and Woodcock.",
                format_count(max_monomers, "monomer")
            );
            return build_refutation("tatami-bound", reason);
        }
        if let Some(tiles) = bidimer::find_tiling(size, monomer_count) {
            let method = "The board is a window onto the tatami tiling of the plane round two dominoes side by side";
            return explain_tiling("bidimer", method, tiles);
        }
    }

    let mut explanation = super::explain::explain(region, None)?;
    let mut tiles = explanation
        .solution
        .as_ref()
        .map_or(Ok(&[][..]), cover::get_pieces)?
        .to_vec();
    let mut uncovered = tiling::find_uncovered(region, &tiles)?;
    if uncovered.len() > monomer_count {
        let reason = format!(
            "That is more than {} can cover.",
            format_count(monomer_count, "monomer")
        );
        explanation
            .reasons
            .extend((monomer_count > 0).then_some(reason));
        return Ok(explanation);
    }
    if !puzzle.is_tatami() {
        let domino_count = (region.area() - monomer_count) / 2;
        uncovered.extend(tiles.drain(domino_count..).flatten());
        tiles.extend(uncovered.into_iter().map(|square| vec![square]));
        let method = "A largest matching of neighbouring squares has enough dominoes, and monomers fill the rest";
        return explain_tiling("matching", method, tiles);
    }
    match tatami_search::search_tiling(puzzle) {
        TatamiResult::Found(tiles) => {
            explain_tiling("search", "A short search finds a tatami tiling", tiles)
        }
        TatamiResult::Exhausted => build_refutation(
            "exhaustion",
            "A search of all ways to lay the tiles finds no tatami tiling.".into(),
        ),
        TatamiResult::OutOfBudget => Ok(Explanation::unknown(
            "No theorem settles it, and a short search finds no tatami tiling.",
        )),
    }
}

/// An upper bound on the monomers in a tatami tiling of a rectangle, tight for square boards.
fn get_max_monomers(size: Size) -> usize {
    match (size.rows.min(size.cols), size.rows.max(size.cols)) {
        (short_side, long_side) if short_side == long_side => long_side,
        (_, long_side) => long_side + 1,
    }
}
