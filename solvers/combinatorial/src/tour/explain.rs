//! Refutes a tour by combinatorial arguments, or finds one by bounded search.

use toughnut_boards::{Colour, Solution, Square, Tour, format_list, manhattan_distance};
use toughnut_common::format_count;

use super::search;
use crate::Explanation;

pub(super) fn explain_tour(puzzle: &Tour) -> Explanation {
    let arguments = [
        check_colour_counts,
        check_clue_colours,
        check_clue_distances,
        check_connectivity,
        check_dead_ends,
        check_closure,
    ];
    if let Some(obstruction) = arguments.iter().find_map(|argument| argument(puzzle)) {
        return obstruction;
    }
    let Some(path) = search::search_tour(puzzle) else {
        return Explanation::unknown(
            "Colours, distances and dead ends allow a tour, but a short search finds none.",
        );
    };
    let reason = format!(
        "A short search finds a tour of {}.",
        format_count(path.len(), "square")
    );
    Explanation::solved(
        "search",
        vec![reason],
        Solution::Tour(path.into_iter().zip(1..).collect()),
    )
}

fn build_refutation(
    argument: &'static str,
    reason: String,
    marked: Vec<Square>,
) -> Option<Explanation> {
    Some(Explanation::unsolvable(argument, vec![reason]).with_marked(marked))
}

fn check_colour_counts(puzzle: &Tour) -> Option<Explanation> {
    let (region, clues) = (puzzle.region(), puzzle.clues());
    let [black, red] = Colour::BOTH.map(|colour| region.count_colour(colour));
    let counts_message = format!(
        "A tour alternates colours, and the region has {black} black squares and {red} red"
    );
    if black.abs_diff(red) > 1 {
        return build_refutation("colour", format!("{counts_message}."), Vec::new());
    }
    let majority_colour = if black > red {
        Colour::Black
    } else {
        Colour::Red
    };
    let is_misplaced = |&&(square, step): &&(Square, usize)| {
        black != red && (square.colour() == majority_colour) != (step % 2 == 1)
    };
    let &(square, step) = clues.iter().find(is_misplaced)?;
    let reason = format!(
        "{counts_message}, so the odd steps are {majority_colour}. But step {step} is to be on {square}, which is {}.",
        square.colour()
    );
    build_refutation("colour", reason, vec![square])
}

fn check_clue_colours(puzzle: &Tour) -> Option<Explanation> {
    let [(a, first_step), (b, second_step)] =
        list_clue_pairs(puzzle).find(|&[(a, first_step), (b, second_step)]| {
            (manhattan_distance(a, b) + second_step - first_step) % 2 == 1
        })?;
    let requirement = if (second_step - first_step) % 2 == 1 {
        "different colours"
    } else {
        "the same colour"
    };
    let reason = format!(
        "A tour alternates colours, so steps {first_step} and {second_step} have {requirement}. But {a} is {} and {b} is {}.",
        a.colour(),
        b.colour()
    );
    build_refutation("colour", reason, vec![a, b])
}

fn check_clue_distances(puzzle: &Tour) -> Option<Explanation> {
    let [(a, first_step), (b, second_step)] =
        list_clue_pairs(puzzle).find(|&[(a, first_step), (b, second_step)]| {
            manhattan_distance(a, b) > second_step - first_step
        })?;
    let reason = format!(
        "Step {first_step} is on {a} and step {second_step} on {b}, but those are {} steps apart.",
        manhattan_distance(a, b)
    );
    build_refutation("distance", reason, vec![a, b])
}

fn list_clue_pairs(puzzle: &Tour) -> impl Iterator<Item = [(Square, usize); 2]> {
    puzzle.clues().windows(2).map(|pair| [pair[0], pair[1]])
}

fn check_connectivity(puzzle: &Tour) -> Option<Explanation> {
    let region = puzzle.region();
    let components = region.find_components(|square| region.contains(square), |_, _| true);
    let reason = format!(
        "The region falls into {} parts. The smallest is marked.",
        components.len()
    );
    let smallest_component =
        (components.len() > 1).then(|| components.into_iter().min_by_key(Vec::len))??;
    build_refutation("connection", reason, smallest_component)
}

/// Checks the obstructions that are specific to closed tours.
fn check_closure(puzzle: &Tour) -> Option<Explanation> {
    let (region, clues) = puzzle
        .is_closed()
        .then(|| (puzzle.region(), puzzle.clues()))?;
    let [black, red] = Colour::BOTH.map(|colour| region.count_colour(colour));
    if black != red {
        let reason = format!(
            "A closed tour alternates colours all the way round, but the region has {black} black and {red} red."
        );
        return build_refutation("colour", reason, Vec::new());
    }
    let is_dead_end = |&square: &Square| region.area() > 2 && region.neighbours(square).count() < 2;
    if let Some(square) = region.squares().find(is_dead_end) {
        let reason = format!(
            "A closed tour enters and leaves each square, but {square} has only one neighbour."
        );
        return build_refutation("dead-ends", reason, vec![square]);
    }
    let (&(a, first_step), &(b, last_step)) = (clues.first()?, clues.last()?);
    let step_count = region.area() - last_step + first_step;
    let reason = format!(
        "The way round from step {last_step} on {b} to step {first_step} on {a} has {}, but those squares are {} apart.",
        format_count(step_count, "step"),
        manhattan_distance(a, b)
    );
    (manhattan_distance(a, b) > step_count)
        .then(|| build_refutation("distance", reason, vec![a, b]))?
}

fn check_dead_ends(puzzle: &Tour) -> Option<Explanation> {
    let (region, clues) = (puzzle.region(), puzzle.clues());
    let mut endpoints: Vec<_> = region
        .squares()
        .filter(|&square| region.neighbours(square).count() == 1)
        .collect();
    endpoints.extend(
        clues
            .iter()
            .filter(|&&(_, step)| step == 1 || step == region.area())
            .map(|&(square, _)| square),
    );
    endpoints.sort_unstable();
    endpoints.dedup();
    let reason = format!(
        "A tour has two ends, but {} squares must be ends, by a clue or for having only one neighbour: {}.",
        endpoints.len(),
        format_list(&endpoints)
    );
    (endpoints.len() > 2).then(|| build_refutation("dead-ends", reason, endpoints))?
}
