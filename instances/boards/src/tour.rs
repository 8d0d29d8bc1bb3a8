//! The definition of a tour.

use crate::{Region, RuleViolation, Square};

/// A Hamiltonian path problem on a region, with clues that fix the squares of some steps. Numbrix
/// puzzles are instances with many clues.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tour {
    region: Region,
    clues: Vec<(Square, usize)>,
    is_closed: bool,
}

impl Tour {
    /// Creates a tour problem. `region` must be non-empty, and `clues` as in
    /// [`clues`](Self::clues).
    pub fn new(region: Region, clues: Vec<(Square, usize)>, is_closed: bool) -> Self {
        Self {
            region,
            clues,
            is_closed,
        }
    }

    /// The non-empty region that the tour must cover.
    pub fn region(&self) -> &Region {
        &self.region
    }

    /// The `(square, step)` clues, sorted by 1-based step. No square occurs twice.
    pub fn clues(&self) -> &[(Square, usize)] {
        &self.clues
    }

    /// Whether the last square must be a neighbour of the first.
    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    /// Validates that `visits` is a Hamiltonian path that satisfies the clues and `is_closed`.
    ///
    /// # Errors
    /// The first violated rule.
    pub fn check_tour(&self, visits: &[(Square, usize)]) -> Result<(), RuleViolation> {
        let (size, last_step) = (self.region.size(), self.region.area());
        let mut is_visited = vec![false; size.area()];
        let mut path = vec![None; last_step];
        for &(square, step) in visits {
            if !self.region.contains(square) {
                return Err(RuleViolation::OffBoard(square));
            }
            if std::mem::replace(&mut is_visited[size.index(square)], true) {
                return Err(RuleViolation::VisitedTwice(square));
            }
            let path_entry =
                path.get_mut(step.wrapping_sub(1))
                    .ok_or(RuleViolation::StepOutOfRange {
                        square,
                        step,
                        last: last_step,
                    })?;
            if let Some(first) = path_entry.replace(square) {
                return Err(RuleViolation::DuplicateStep {
                    first,
                    second: square,
                    step,
                });
            }
        }
        if let Some(square) = self
            .region
            .squares()
            .find(|&square| !is_visited[size.index(square)])
        {
            return Err(RuleViolation::Unvisited(square));
        }
        // Every square has a distinct step, so no step is missing.
        let path: Vec<_> = path.into_iter().flatten().collect();
        if let Some(index) = path
            .windows(2)
            .position(|pair| manhattan_distance(pair[0], pair[1]) != 1)
        {
            return Err(RuleViolation::NonAdjacentSteps {
                step: index + 1,
                from: path[index],
                to: path[index + 1],
            });
        }
        let (first, last_square) = (path[0], path[last_step - 1]);
        if self.is_closed && manhattan_distance(first, last_square) != 1 {
            return Err(RuleViolation::NotClosed {
                first,
                last: last_square,
            });
        }
        match self
            .clues
            .iter()
            .find(|&&(clue, step)| path[step - 1] != clue)
        {
            Some(&(clue, step)) => Err(RuleViolation::ClueViolated {
                step,
                clue,
                actual: path[step - 1],
            }),
            None => Ok(()),
        }
    }
}

/// The Manhattan distance between `a` and `b`.
pub fn manhattan_distance(a: Square, b: Square) -> usize {
    a.row.abs_diff(b.row) + a.col.abs_diff(b.col)
}
