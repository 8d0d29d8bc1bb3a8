//! A bounded backtracking search for a tour. Its budget counts steps, so it is deterministic.

use std::cmp::Reverse;

use toughnut_boards::{Colour, Square, Tour, manhattan_distance};

use crate::domino;

const MAX_STEPS: usize = 4_000_000;
/// On larger regions, a connectivity check after every step costs more than it saves.
const MAX_FLOOD_FILL_AREA: usize = 1024;

pub(super) fn search_tour(puzzle: &Tour) -> Option<Vec<Square>> {
    let last_step = puzzle.region().area();
    if puzzle.is_closed() && puzzle.clues().len() < 2 {
        return search_circuit(puzzle);
    }
    // The search is much faster from the end that has more clues near it, so it is tried in both
    // directions.
    let reversed_clues = puzzle
        .clues()
        .iter()
        .rev()
        .map(|&(square, step)| (square, last_step + 1 - step));
    let reversed_tour = Tour::new(
        puzzle.region().clone(),
        reversed_clues.collect(),
        puzzle.is_closed(),
    );
    PathSearch::new(puzzle).find_path().or_else(|| {
        Some(
            PathSearch::new(&reversed_tour)
                .find_path()?
                .into_iter()
                .rev()
                .collect(),
        )
    })
}

/// Searches for a closed tour with at most one clue, which is satisfied by rotating the numbering.
/// The first square in row-major order has at most two neighbours, and any circuit uses both.
fn search_circuit(puzzle: &Tour) -> Option<Vec<Square>> {
    let (region, last_step) = (puzzle.region(), puzzle.region().area());
    let gomory_cycle = region
        .is_box()
        .then(|| domino::build_cycle(region.size()))
        .flatten();
    let mut path = gomory_cycle.or_else(|| {
        let first_square = region.squares().next()?;
        let clues = vec![
            (first_square, 1),
            (region.neighbours(first_square).next()?, last_step),
        ];
        search_tour(&Tour::new(region.clone(), clues, puzzle.is_closed()))
    })?;
    if let Some(&(clue, step)) = puzzle.clues().first() {
        let position = path.iter().position(|&square| square == clue)?;
        path.rotate_left((position + last_step + 1 - step) % last_step);
    }
    Some(path)
}

struct PathSearch<'a> {
    puzzle: &'a Tour,
    is_unvisited: Vec<bool>,
    /// For each square, its clue's step number, or 0 if it has no clue.
    clue_steps: Vec<usize>,
    path: Vec<Square>,
    budget: usize,
}

impl<'a> PathSearch<'a> {
    fn new(puzzle: &'a Tour) -> Self {
        let size = puzzle.region().size();
        let mut clue_steps = vec![0; size.area()];
        puzzle
            .clues()
            .iter()
            .for_each(|&(square, step)| clue_steps[size.index(square)] = step);
        let is_unvisited = size
            .squares()
            .map(|square| puzzle.region().contains(square))
            .collect();
        Self {
            puzzle,
            is_unvisited,
            clue_steps,
            path: Vec::new(),
            budget: MAX_STEPS + 2 * size.area(),
        }
    }

    fn find_path(mut self) -> Option<Vec<Square>> {
        let region = self.puzzle.region();
        let is_majority =
            Colour::BOTH.map(|colour| 2 * region.count_colour(colour) >= region.area());
        let starts = region
            .squares()
            .filter(|&s| is_majority[s.colour() as usize] && self.can_visit(s));
        // The stack of untried moves, as `(square, path_length)` pairs.
        let mut moves: Vec<_> = starts.map(|square| (square, 0)).collect();
        moves.reverse();
        moves.sort_by_key(|&(square, _)| Reverse(self.unvisited_neighbours(square).count()));
        while self.path.len() < region.area() {
            self.budget = self.budget.checked_sub(1)?;
            let (square, length) = moves.pop()?;
            for undone_square in self.path.drain(length..) {
                self.is_unvisited[region.size().index(undone_square)] = true;
            }
            self.is_unvisited[region.size().index(square)] = false;
            self.path.push(square);
            if self.can_finish(square) {
                let first_move_index = moves.len();
                moves.extend(
                    self.unvisited_neighbours(square)
                        .filter(|&s| self.can_visit(s))
                        .map(|s| (s, length + 1)),
                );
                // Order by Warnsdorff's rule; ties prefer the square farthest from the next clue.
                let goal = self.next_clue().map(|(goal, _)| goal);
                moves[first_move_index..].sort_by_key(|&(s, _)| {
                    (
                        Reverse(self.unvisited_neighbours(s).count()),
                        goal.map(|goal| manhattan_distance(s, goal)),
                    )
                });
            }
        }
        Some(self.path)
    }

    fn index(&self, square: Square) -> usize {
        self.puzzle.region().size().index(square)
    }

    fn unvisited_neighbours(&self, square: Square) -> impl Iterator<Item = Square> {
        self.puzzle
            .region()
            .neighbours(square)
            .filter(|&other| self.is_unvisited[self.index(other)])
    }

    fn next_clue(&self) -> Option<(Square, usize)> {
        let clues = self.puzzle.clues();
        clues
            .get(clues.partition_point(|&(_, step)| step <= self.path.len()))
            .copied()
    }

    /// Whether the clues allow the next step to be on `square`.
    fn can_visit(&self, square: Square) -> bool {
        let step = self.path.len() + 1;
        let is_reachable = self.next_clue().is_none_or(|(goal, goal_step)| {
            let slack = (goal_step - step).checked_sub(manhattan_distance(square, goal));
            slack.is_some_and(|slack| slack % 2 == 0)
        });
        let start = self.path.first().filter(|_| self.puzzle.is_closed());
        let can_return = start.is_none_or(|&start| {
            manhattan_distance(square, start) + step <= self.puzzle.region().area() + 1
        });
        is_reachable && can_return && [0, step].contains(&self.clue_steps[self.index(square)])
    }

    /// False if the unvisited squares are disconnected, or have a dead end that cannot end the
    /// tour.
    fn can_finish(&mut self, head: Square) -> bool {
        let region = self.puzzle.region();
        let last_step = region.area();
        let end = self
            .puzzle
            .clues()
            .last()
            .filter(|&&(_, step)| step == last_step)
            .map(|&(end, _)| end);
        let is_dead_end = |&square: &Square| {
            self.unvisited_neighbours(square).count()
                + usize::from(manhattan_distance(square, head) == 1)
                < 2
        };
        let is_wrong_end = |&square: &Square| {
            end.map_or(self.clue_steps[self.index(square)] != 0, |end| {
                end != square
            })
        };
        let bypassed_squares = self
            .path
            .iter()
            .rev()
            .nth(1)
            .into_iter()
            .flat_map(|&square| self.unvisited_neighbours(square));
        if bypassed_squares
            .filter(is_dead_end)
            .any(|square| is_wrong_end(&square))
        {
            return false;
        }
        if last_step > MAX_FLOOD_FILL_AREA {
            return true;
        }
        let mut reached_squares: Vec<_> = self.unvisited_neighbours(head).take(1).collect();
        let mut is_new = self.is_unvisited.clone();
        reached_squares
            .iter()
            .for_each(|&square| is_new[self.index(square)] = false);
        let mut queue_head = 0;
        while let Some(&square) = reached_squares.get(queue_head) {
            queue_head += 1;
            reached_squares.extend(
                region
                    .neighbours(square)
                    .filter(|&s| std::mem::take(&mut is_new[self.index(s)])),
            );
        }
        let can_finish = queue_head + self.path.len() == last_step
            && reached_squares.iter().filter(|s| is_dead_end(s)).count() < 2;
        self.budget = self.budget.saturating_sub(queue_head + is_new.len() / 64);
        can_finish
    }
}
