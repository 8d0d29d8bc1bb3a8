//! The trait of puzzle encoders.

use std::fmt::Debug;
use std::sync::Arc;

use toughnut_cnf::Lit;
use toughnut_constraints::ConstraintSink;
use toughnut_puzzles::{Direction, EncodingOptions, Solution, Square};

use crate::limit::TooLarge;
use crate::variable_role::VariableRole;

/// Whether a puzzle is encoded as a decision problem or with its objective.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    /// Any solution is accepted.
    Decide,
    /// The puzzle's objective is minimised, so a tiling may leave squares uncovered.
    Optimise,
}

/// A kind of puzzle that has an encoder.
pub(super) trait Encode {
    /// Creates the encoder. `options` is used only to select it and to estimate the clause count.
    fn create_encoder(
        &self,
        options: EncodingOptions,
        goal: Goal,
    ) -> Result<Arc<dyn PuzzleEncoder>, TooLarge>;
}

/// The variables and constraints of one puzzle, before any reordering.
pub(crate) trait PuzzleEncoder: Debug + Send + Sync {
    /// The number of input variables. Auxiliary ones follow them.
    fn variable_count(&self) -> usize;

    /// Upper bound on the number of input variables that occur in no constraint.
    fn unconstrained_count(&self) -> usize {
        0
    }

    /// The role of each input variable, in order.
    fn roles(&self) -> Box<dyn Iterator<Item = VariableRole> + '_>;

    /// Emits the constraints of one square of the board, removed or not.
    fn emit_square(&self, _square: Square, _out: &mut dyn ConstraintSink) {}

    /// Emits the global constraints, after those of all squares.
    fn emit_global(&self, _out: &mut dyn ConstraintSink) {}

    /// Decodes the assignment `is_true`, even if it violates the constraints.
    fn decode(&self, is_true: &dyn Fn(Lit) -> bool) -> Solution;

    /// The variable for a domino from a square to its neighbour on one side.
    fn domino_literal(&self, _square: Square, _side: Direction) -> Option<Lit> {
        None
    }

    /// The variable for "nothing covers this square", where that is allowed.
    fn uncovered_literal(&self, _square: Square) -> Option<Lit> {
        None
    }
}

/// Converts a zero-based `position` to a variable. The clause limit prevents overflow.
pub(super) fn to_variable(position: usize) -> Lit {
    position as Lit + 1
}

/// Returns the edges whose variables are true. Edge i, zero-based, has variable i + 1.
pub(super) fn decode_edges(
    edges: impl IntoIterator<Item = (usize, usize)>,
    is_true: &dyn Fn(Lit) -> bool,
) -> Solution {
    let selected_edges = (1..).zip(edges).filter(|&(variable, _)| is_true(variable));
    Solution::Edges(selected_edges.map(|(_, edge)| edge).collect())
}
