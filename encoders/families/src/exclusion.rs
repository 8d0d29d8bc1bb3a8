//! Blocking clauses: a formula whose models are a puzzle's solutions, less some listed ones.
//!
//! Only the puzzle's input variables occur in them, so they block a solution whatever the auxiliary
//! variables are. No tiling, tour or matching contains another, so its true variables identify it.
//! A placement of coins may contain another, so its clause names every square.

use std::collections::{HashMap, HashSet};

use toughnut_cnf::{ClauseSink, Formula, Lit, Model};
use toughnut_puzzles::{RuleViolation, Solution, Spec, SpecError};

use crate::variable_role::VariableRole;
use crate::{EncodeError, Encoding};

/// Why a list of solutions cannot be excluded. Solutions count from 1.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ExclusionError {
    /// The spec without its `symmetry=` is invalid.
    #[error(transparent)]
    Spec(#[from] SpecError),
    /// The spec has no formula.
    #[error(transparent)]
    Encode(#[from] EncodeError),
    /// The spec is not a puzzle, so its solutions cannot be listed.
    #[error("only a puzzle's solutions can be listed")]
    NoPuzzle,
    /// This solution violates a rule of the puzzle.
    #[error("solution {0} of the list is wrong: {1}")]
    InvalidSolution(usize, RuleViolation),
    /// This solution is a duplicate.
    #[error("solution {0} of the list repeats an earlier one")]
    Duplicate(usize),
    /// The blocking clause for this solution does not decode to it.
    #[error("solution {0} of the list has no blocking clause, which is a bug in toughnut")]
    Unsound(usize),
}

impl Encoding {
    /// The spec's encoding with no `symmetry=`, so that every solution of the puzzle is a model.
    ///
    /// # Errors
    /// The formula would be too large.
    pub fn without_symmetry_breaking(spec: &Spec) -> Result<Self, ExclusionError> {
        let text = spec.to_string().replace(",symmetry=lex", "");
        let drawing = spec.drawing().unwrap_or_default();
        Ok(Self::new(&Spec::with_drawing(&text, &drawing)?)?)
    }

    /// Returns the formula with a blocking clause for each of `solutions`. The spec comments are
    /// omitted, since the clauses differ from the spec's.
    ///
    /// # Errors
    /// A solution violates the puzzle's rules, or is a duplicate.
    pub fn exclude_solutions(&self, solutions: &[Solution]) -> Result<Formula, ExclusionError> {
        let mut formula = Formula::new();
        formula.declare_variables(self.size().variables);
        self.send_to(&mut formula);
        let (puzzle, constraints) = self
            .puzzle()
            .zip(self.puzzle_constraints())
            .ok_or(ExclusionError::NoPuzzle)?;
        let roles = (1..).zip(constraints.roles());
        let literals: HashMap<_, _> = roles.map(|(v, role)| (role, self.map_literal(v))).collect();
        let mut seen_cubes = HashSet::new();
        for (number, solution) in (1..).zip(solutions) {
            let result = puzzle.validate(solution);
            result.map_err(|violation| ExclusionError::InvalidSolution(number, violation))?;
            let true_roles = collect_true_roles(solution);
            let find_literal = |role: &VariableRole| literals.get(role).copied();
            let mut cube: Vec<Lit> = true_roles.iter().filter_map(find_literal).collect();
            if let Solution::Coins(_) = solution {
                let coins = puzzle
                    .board()
                    .into_iter()
                    .flat_map(|board| board.squares())
                    .map(VariableRole::Coin);
                let absent_coins = coins.filter(|coin| !true_roles.contains(coin));
                cube.extend(absent_coins.filter_map(|coin| Some(-find_literal(&coin)?)));
            }
            cube.sort_unstable_by_key(|literal| literal.abs());
            let model = Model::from_literals(cube.iter().copied());
            if model
                .ok()
                .and_then(|model| self.decode(&model))
                .is_none_or(|decoded| self::collect_true_roles(&decoded) != true_roles)
            {
                return Err(ExclusionError::Unsound(number));
            }
            formula.add_clause(&Vec::from_iter(cube.iter().map(|literal| -literal)));
            if !seen_cubes.insert(cube) {
                return Err(ExclusionError::Duplicate(number));
            }
        }
        Ok(formula)
    }
}

/// Returns the roles of the variables that are true in `solution`, for any encoder of its puzzle.
fn collect_true_roles(solution: &Solution) -> HashSet<VariableRole> {
    let mut true_roles = HashSet::new();
    match solution {
        Solution::Coins(coins) => true_roles.extend(coins.iter().copied().map(VariableRole::Coin)),
        Solution::Tour(visits) => {
            true_roles.extend(visits.iter().map(|&(s, n)| VariableRole::Step(s, n)))
        }
        Solution::Edges(edges) => {
            true_roles.extend(edges.iter().copied().map(VariableRole::from_edge))
        }
        Solution::Tiling(pieces) => {
            for piece in pieces {
                true_roles.insert(VariableRole::from_piece(piece.iter().copied()));
                match piece[..] {
                    [monomer] => true_roles.extend([VariableRole::Uncovered(monomer)]),
                    [a, b] => {
                        true_roles.extend([VariableRole::Paired(a, b), VariableRole::Paired(b, a)])
                    }
                    _ => {}
                }
            }
        }
        _ => {}
    }
    true_roles
}
