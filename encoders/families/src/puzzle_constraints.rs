//! A puzzle encoder's constraints, with the spec's variable order and symmetry breaking applied.

use std::sync::Arc;

use toughnut_cnf::Lit;
use toughnut_constraints::{Constraint, ConstraintSink, Objective, OwnedConstraint, Problem};
use toughnut_puzzles::{
    EncodingOptions, Puzzle, Size, Solution, Square, SquareOrder, Symmetry, SymmetryBreaking,
};

use crate::lex_leader;
use crate::limit::TooLarge;
use crate::puzzle_encoders::{self, Goal, PuzzleEncoder};
use crate::variable_role::VariableRole;

#[derive(Debug)]
pub(crate) struct PuzzleConstraints {
    pub encoder: Arc<dyn PuzzleEncoder>,
    board: Option<Size>,
    order: SquareOrder,
    /// The new number of each encoder variable. Empty for the identity mapping.
    variable_map: Vec<Lit>,
    symmetries: Vec<Symmetry>,
    objective: Option<Objective>,
}

impl PuzzleConstraints {
    pub fn new(puzzle: &Puzzle, options: EncodingOptions, goal: Goal) -> Result<Self, TooLarge> {
        let mut constraints = Self {
            encoder: puzzle_encoders::create_encoder(puzzle, options, goal)?,
            board: puzzle.board().map(|region| region.size()),
            order: options.order,
            variable_map: Vec::new(),
            symmetries: Vec::new(),
            objective: None,
        };
        if options.symmetry == SymmetryBreaking::Lex {
            constraints.symmetries = puzzle.symmetries();
            let pair_count = constraints.symmetries.len() * constraints.encoder.variable_count();
            TooLarge::check_clause_count(3.0 * pair_count as f64)?;
        }
        if options.order != SquareOrder::Rows {
            constraints.variable_map = number_variables(&*constraints.encoder, options.order);
        }
        if goal == Goal::Optimise {
            let has_cost = |role: &VariableRole| matches!(*role, VariableRole::Coin(s) | VariableRole::Uncovered(s) if puzzle.board().is_some_and(|board| board.contains(s)));
            let roles = (1..).zip(constraints.roles());
            let cost_terms =
                roles.filter_map(|(variable, role)| has_cost(&role).then_some((1, variable)));
            constraints.objective = Some(Objective {
                terms: cost_terms.collect(),
                is_negated: false,
            });
        }
        Ok(constraints)
    }

    /// Maps a literal of the encoder to its number under `order=`.
    #[inline]
    pub fn map_literal(&self, literal: Lit) -> Lit {
        let number = self.variable_map.get(literal.unsigned_abs() as usize - 1);
        number.map_or(literal, |number| number * literal.signum())
    }

    /// Decodes the assignment `is_true` to a solution.
    pub fn decode(&self, is_true: impl Fn(Lit) -> bool) -> Solution {
        self.encoder
            .decode(&|variable| is_true(self.map_literal(variable)))
    }

    /// Returns the role of each variable, in variable order.
    pub fn roles(&self) -> Box<dyn Iterator<Item = VariableRole> + '_> {
        if self.variable_map.is_empty() {
            return self.encoder.roles();
        }
        let mut roles: Vec<_> = self.variable_map.iter().zip(self.encoder.roles()).collect();
        roles.sort_unstable_by_key(|&(&number, _)| number);
        Box::new(roles.into_iter().map(|(_, role)| role))
    }

    /// Visits the board's squares, removed ones included, in the order in which they are constrained.
    pub fn for_each_square(&self, visit: impl FnMut(Square)) {
        match self.board {
            None => {}
            Some(size) if self.order == SquareOrder::Rows => size.squares().for_each(visit),
            Some(size) => {
                let mut indices: Vec<_> = (0..size.area() as u32).collect();
                let get_square = |&index: &u32| size.square(index as usize);
                indices.sort_by_cached_key(|index| compute_sort_key(self.order, get_square(index)));
                indices.iter().map(get_square).for_each(visit);
            }
        }
    }

    pub fn emit_square(&self, square: Square, out: &mut dyn ConstraintSink) {
        self.emit_renumbered(out, false, |out| self.encoder.emit_square(square, out));
    }

    /// Emits the constraints that belong to no single square.
    pub fn emit_global(&self, out: &mut dyn ConstraintSink) {
        self.emit_renumbered(out, true, |out| self.encoder.emit_global(out));
        if !self.symmetries.is_empty() {
            lex_leader::emit_lex_leader(&self.roles().collect::<Vec<_>>(), &self.symmetries, out);
        }
    }

    fn emit_renumbered(
        &self,
        out: &mut dyn ConstraintSink,
        sorts_literals: bool,
        emit: impl FnOnce(&mut dyn ConstraintSink),
    ) {
        match self.variable_map.is_empty() {
            true => emit(out),
            false => emit(&mut RenamingSink {
                map_literal: |literal| self.map_literal(literal),
                out,
                sorts_literals,
            }),
        }
    }
}

impl Problem for PuzzleConstraints {
    fn variables(&self) -> u32 {
        self.encoder.variable_count() as u32
    }

    fn emit(&self, out: &mut dyn ConstraintSink) {
        self.for_each_square(|square| self.emit_square(square, out));
        self.emit_global(out);
    }

    fn objective(&self) -> Option<&Objective> {
        self.objective.as_ref()
    }
}

/// The key that sorts squares into `order`.
fn compute_sort_key(order: SquareOrder, Square { layer, row, col }: Square) -> [u32; 3] {
    let key = match order {
        SquareOrder::Columns => [layer, col, row],
        SquareOrder::Diagonals => [layer + row + col, layer, row],
        _ => [layer, row, col],
    };
    key.map(|index| index as u32)
}

/// Numbers the variables by the first of their squares in the order. Those for uncovered squares follow
/// the others, which therefore have the same numbers in a complete tiling and in a partial one.
fn number_variables(encoder: &dyn PuzzleEncoder, order: SquareOrder) -> Vec<Lit> {
    let get_key = |role: VariableRole| {
        let first_square = role
            .squares()
            .iter()
            .map(|&square| compute_sort_key(order, square))
            .min();
        (
            first_square.is_none(),
            matches!(role, VariableRole::Uncovered(_)),
            first_square,
        )
    };
    let mut sorted_keys: Vec<_> = encoder.roles().map(get_key).zip(0_u32..).collect();
    sorted_keys.sort_unstable();
    let mut variable_map = vec![0; sorted_keys.len()];
    for ((_, position), number) in sorted_keys.into_iter().zip(1..) {
        variable_map[position as usize] = number;
    }
    variable_map
}

/// Forwards constraints with their literals renamed.
pub(crate) struct RenamingSink<'a, 'b, F> {
    pub out: &'a mut (dyn ConstraintSink + 'b),
    pub map_literal: F,
    /// Whether to sort each constraint's renamed literals, so that counters follow `order=`.
    pub sorts_literals: bool,
}

impl<F: Fn(Lit) -> Lit> ConstraintSink for RenamingSink<'_, '_, F> {
    fn add(&mut self, constraint: Constraint<'_>) {
        let mut renamed_constraint = OwnedConstraint::from_mapped(constraint, &self.map_literal);
        if self.sorts_literals {
            renamed_constraint.sort_literals();
        }
        renamed_constraint.with_borrowed(|constraint| self.out.add(constraint));
    }

    fn new_variable(&mut self) -> Lit {
        self.out.new_variable()
    }

    fn variables(&self) -> u32 {
        self.out.variables()
    }
}
