//! Selects the edge or McCarthy domino encoding, and adds monomer and tatami constraints.

use std::sync::Arc;

use toughnut_cnf::Lit;
use toughnut_constraints::{Constraint, ConstraintSink};
use toughnut_lowering::{estimate_cardinality, estimate_exactly_one};
use toughnut_puzzles::Direction::{Down, Right};
use toughnut_puzzles::{DominoEncoding, EncodingOptions, MonomerDimer, Region, Solution, Square};

use super::edge::EdgeEncoder;
use super::encoder::{Encode, Goal, PuzzleEncoder};
use super::mccarthy::McCarthy;
use crate::limit::TooLarge;
use crate::variable_role::VariableRole;

impl Encode for Region {
    fn create_encoder(
        &self,
        options: EncodingOptions,
        goal: Goal,
    ) -> Result<Arc<dyn PuzzleEncoder>, TooLarge> {
        create_domino_encoder(self, options, goal == Goal::Optimise, 0.0)
    }
}

/// `extra_clauses` counts the clauses that the caller will add.
fn create_domino_encoder(
    region: &Region,
    options: EncodingOptions,
    allows_uncovered: bool,
    extra_clauses: f64,
) -> Result<Arc<dyn PuzzleEncoder>, TooLarge> {
    let check_size = |clauses_per_square: f64| {
        TooLarge::check_clause_count(
            region.size().area() as f64 * clauses_per_square + extra_clauses,
        )
    };
    let count_exactly_one = |count| estimate_exactly_one(count, options.at_most_one);
    if options.dominoes == DominoEncoding::McCarthy {
        check_size(5.0 + count_exactly_one(5))?;
        return Ok(Arc::new(McCarthy::new(region, allows_uncovered)));
    }
    check_size(count_exactly_one(4 + usize::from(allows_uncovered)))?;
    Ok(Arc::new(EdgeEncoder::new(region, allows_uncovered)))
}

/// A monomer is a square that no domino covers.
#[derive(Debug)]
struct MonomerEncoder {
    puzzle: MonomerDimer,
    dominoes: Arc<dyn PuzzleEncoder>,
}

impl Encode for MonomerDimer {
    fn create_encoder(
        &self,
        options: EncodingOptions,
        _: Goal,
    ) -> Result<Arc<dyn PuzzleEncoder>, TooLarge> {
        let (area, monomer_count) = (self.region().area(), self.monomer_count());
        let cardinality_size = 2.0 * estimate_cardinality(area, monomer_count, options.cardinality);
        let extra_clauses = area as f64
            + if monomer_count > 0 {
                cardinality_size
            } else {
                0.0
            };
        Ok(Arc::new(MonomerEncoder {
            puzzle: self.clone(),
            dominoes: create_domino_encoder(
                self.region(),
                options,
                monomer_count > 0,
                extra_clauses,
            )?,
        }))
    }
}

impl MonomerEncoder {
    /// Returns the literals of the four dominoes in the 2x2 block whose top left is `square`.
    fn find_corner_dominoes(&self, square: Square) -> Option<[Lit; 4]> {
        let (region, get_literal) = (self.puzzle.region(), |s, side| {
            self.dominoes.domino_literal(s, side)
        });
        let (right, below) = (
            region.neighbour(square, Right)?,
            region.neighbour(square, Down)?,
        );
        Some([
            get_literal(square, Right)?,
            get_literal(square, Down)?,
            get_literal(right, Down)?,
            get_literal(below, Right)?,
        ])
    }

    fn iter_monomers(&self) -> impl Iterator<Item = (Square, Lit)> {
        let squares = self.puzzle.region().squares();
        squares.filter_map(|square| Some((square, self.dominoes.uncovered_literal(square)?)))
    }
}

impl PuzzleEncoder for MonomerEncoder {
    fn variable_count(&self) -> usize {
        self.dominoes.variable_count()
    }

    fn roles(&self) -> Box<dyn Iterator<Item = VariableRole> + '_> {
        self.dominoes.roles()
    }

    /// Fewer than four tiles meet at a point exactly when a domino covers two of its squares.
    fn emit_square(&self, square: Square, out: &mut dyn ConstraintSink) {
        self.dominoes.emit_square(square, out);
        if self.puzzle.is_tatami()
            && self.puzzle.region().contains(square)
            && let Some(dominoes) = self.find_corner_dominoes(square)
        {
            out.add(Constraint::Clause(&dominoes));
        }
    }

    fn emit_global(&self, out: &mut dyn ConstraintSink) {
        let monomers: Vec<_> = self.iter_monomers().map(|(_, literal)| literal).collect();
        if !monomers.is_empty() {
            out.add(Constraint::Exactly(
                self.puzzle.monomer_count(),
                &[&monomers],
            ));
        }
    }

    fn decode(&self, is_true: &dyn Fn(Lit) -> bool) -> Solution {
        let mut solution = self.dominoes.decode(is_true);
        if let Solution::Tiling(tiles) = &mut solution {
            let placed_monomers = self
                .iter_monomers()
                .filter(|&(_, literal)| is_true(literal));
            tiles.extend(placed_monomers.map(|(square, _)| vec![square]));
        }
        solution
    }
}
