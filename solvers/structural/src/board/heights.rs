//! The refutation by Thurston's height function, modulo a small number.
//!
//! A frontier moves down the board: a zigzag with one diagonal in each square of a row.
//! Let each domino carry one unit from its black square to its red one. What flows down across the
//! zigzag is the excess of black over red above it. Each corner of the zigzag has a variable for
//! each residue of its *height*: the flow left of it, less the excess there. Clauses along each
//! diagonal pass the true residue on from left to right, and at both ends only 0 may be true. Below
//! the board nothing flows, so the excess is 0 modulo a number that was chosen not to divide it.
//!
//! One move replaces a peak `A V B` by a valley `A W B` and so passes two squares. For each
//! residue it adds three clauses to define `W`, two lemmas, and three clauses from `W` to `B`.

use toughnut_cnf::Lit;
use toughnut_constraints::Grid;

use super::hint_finder::HintFinder;
use super::neighbourhood::Neighbourhood;
use crate::proof::{FALSE, Lemmas, ProofLogger, ProofStop, Term, constant_term, fold_constants};
use crate::propagator::FormulaPropagator;
use crate::structure::Board;

/// The board, padded with absent squares and shifted right by one column.
struct PaddedGrid<'a>(&'a dyn Grid);

impl PaddedGrid<'_> {
    fn find_square(&self, row: isize, col: isize) -> Option<(usize, usize)> {
        let (row, col) = (usize::try_from(row).ok()?, usize::try_from(col - 1).ok()?);
        (row < self.0.row_count() && col < self.0.column_count() && self.0.has_square(row, col))
            .then_some((row, col))
    }

    fn right_term(&self, row: isize, col: isize) -> Term {
        self.find_square(row, col)
            .and_then(|(row, col)| self.0.right_literal(row, col))
            .map_or(FALSE, Term::from)
    }

    fn down_term(&self, row: isize, col: isize) -> Term {
        self.find_square(row, col)
            .and_then(|(row, col)| self.0.down_literal(row, col))
            .map_or(FALSE, Term::from)
    }
}

fn colour_sign(row: isize, col: isize) -> isize {
    1 - 2 * (row + col).rem_euclid(2)
}

/// The part of the zigzag cut that crosses one square, along a diagonal.
struct Diagonal {
    /// The square's two dominoes below the diagonal.
    lower_dominoes: [Term; 2],
    /// The height change if neither domino is placed, and if one is.
    height_delta: [isize; 2],
}

impl Diagonal {
    fn is_fixed(&self) -> bool {
        self.lower_dominoes == [FALSE; 2]
    }

    /// The three cases (neither domino, the first, the second), each as literals that are false in
    /// that case and the change of height in it.
    fn list_cases(&self) -> [([Term; 2], isize); 3] {
        let ([first, second], [empty_delta, covered_delta]) =
            (self.lower_dominoes, self.height_delta);
        [
            ([first, second], empty_delta),
            ([-first, FALSE], covered_delta),
            ([-second, FALSE], covered_delta),
        ]
    }
}

/// A corner's height modulo the modulus, one-hot: entry r is the term for "the height is r".
type Height = Vec<Term>;

fn get_term(height: &[Term], residue: isize) -> Term {
    height[residue.rem_euclid(height.len() as isize) as usize]
}

fn shift_height(height: &[Term], delta: isize) -> Height {
    (0..height.len() as isize)
        .map(|residue| get_term(height, residue - delta))
        .collect()
}

struct Frontier<'a, 'p> {
    grid: PaddedGrid<'a>,
    modulus: isize,
    /// The height at each corner of the cut. Corner `j` is left of column `j`.
    heights: Vec<Height>,
    /// By column, the number of black squares minus red squares above the frontier.
    excess: Vec<isize>,
    diagonals: Vec<Lemmas>,
    temporary_lemmas: Lemmas,
    writer: HintedWriter<'a, 'p>,
}

/// Adds clauses to the proof, with LRAT hints if its format requires them.
struct HintedWriter<'a, 'p> {
    proof: &'a mut ProofLogger<'p>,
    neighbourhood: Option<Neighbourhood<'a>>,
    hint_finder: HintFinder,
    clause: Vec<Lit>,
    hints: Vec<i64>,
}

#[derive(Clone, Copy, PartialEq)]
enum RedundancyRule {
    Rup,
    /// RAT, with the clause's first literal as the pivot.
    Rat,
}

impl HintedWriter<'_, '_> {
    fn add_clause(
        &mut self,
        terms: &[Term],
        rule: RedundancyRule,
        lemmas: &mut Lemmas,
    ) -> Result<(), ProofStop> {
        if !fold_constants(terms, &mut self.clause) {
            return Ok(());
        }
        let is_hinted = self.neighbourhood.is_some();
        if is_hinted
            && !self.hint_finder.find_hints(
                &self.clause,
                rule == RedundancyRule::Rat,
                &mut self.hints,
            )
        {
            return Err(ProofStop::Aborted(
                "a square's clauses do not propagate the expected conflict, which is a bug"
                    .to_owned(),
            ));
        }
        let id = self
            .proof
            .add_folded_clause(&self.clause, &self.hints, lemmas)?;
        if is_hinted {
            self.hint_finder.insert_clause(id, &self.clause);
        }
        Ok(())
    }
}

pub fn count_colours(grid: &dyn Grid) -> Board {
    let mut counts = [0; 2];
    for row in 0..grid.row_count() {
        for col in (0..grid.column_count()).filter(|&col| grid.has_square(row, col)) {
            counts[(row + col) % 2] += 1;
        }
    }
    Board {
        black: counts[0],
        red: counts[1],
    }
}

/// Returns the smallest modulus above 1 that does not divide the colour imbalance.
fn choose_modulus(board: Board) -> Option<usize> {
    let imbalance = board.black.abs_diff(board.red);
    (2..=imbalance + 1).find(|&modulus| !imbalance.is_multiple_of(modulus))
}

pub fn estimate_clauses(grid: &dyn Grid) -> u64 {
    let estimate_board =
        |board: Board| Some(4 * choose_modulus(board)? * (board.black + board.red));
    estimate_board(count_colours(grid)).unwrap_or(0) as u64
}

pub fn write_refutation(
    grid: &dyn Grid,
    propagator: &FormulaPropagator,
    proof: &mut ProofLogger,
) -> Result<(), ProofStop> {
    let Some(modulus) = choose_modulus(count_colours(grid)) else {
        return Ok(());
    };
    let (row_count, column_count) = (grid.row_count() as isize, grid.column_count() + 2);
    let neighbourhood = proof
        .is_hinted()
        .then(|| Neighbourhood::new(propagator, grid, proof))
        .transpose()?;
    let mut frontier = Frontier {
        grid: PaddedGrid(grid),
        modulus: modulus as isize,
        heights: vec![
            (0..modulus)
                .map(|residue| constant_term(residue == 0))
                .collect();
            column_count + 1
        ],
        excess: vec![0; column_count],
        diagonals: (0..column_count).map(|_| Lemmas::default()).collect(),
        temporary_lemmas: Lemmas::default(),
        writer: HintedWriter {
            proof,
            neighbourhood,
            hint_finder: HintFinder::default(),
            clause: Vec::new(),
            hints: Vec::new(),
        },
    };
    for row in 0..=row_count {
        for corner in (1..column_count).filter(|&corner| (row + corner as isize) % 2 == 0) {
            frontier.lower_peak(row, corner)?;
        }
    }
    let Frontier {
        mut writer,
        diagonals,
        mut temporary_lemmas,
        ..
    } = frontier;
    writer.load_clauses(&[], &diagonals);
    writer.add_clause(&[], RedundancyRule::Rup, &mut temporary_lemmas)
}

impl HintedWriter<'_, '_> {
    /// Loads the clauses that the next hints may reference.
    fn load_clauses(&mut self, squares: &[([Term; 2], [Term; 2])], diagonals: &[Lemmas]) {
        let Some(neighbourhood) = &mut self.neighbourhood else {
            return;
        };
        self.hint_finder.clear();
        neighbourhood.collect_clauses(squares, diagonals, &mut self.hint_finder);
    }
}

impl Frontier<'_, '_> {
    /// Moves the zigzag from the row above into `row`, on both sides of a corner.
    fn lower_peak(&mut self, row: isize, corner: usize) -> Result<(), ProofStop> {
        let (west, east) = (corner as isize - 1, corner as isize);
        let grid = &self.grid;
        let [upper_domino, lower_domino] = [row - 1, row].map(|row| grid.right_term(row, west));
        let total_delta = -self.excess[corner - 1] - self.excess[corner];
        let [left, right] = [
            (west, grid.right_term(row, west - 1)),
            (east, grid.right_term(row, east)),
        ]
        .map(|(col, outer)| {
            let excess = &mut self.excess[col as usize];
            *excess += grid
                .find_square(row, col)
                .map_or(0, |_| colour_sign(row, col));
            Diagonal {
                lower_dominoes: [outer, grid.down_term(row, col)],
                height_delta: [-*excess, colour_sign(row, col) - *excess],
            }
        });
        let squares = [
            (
                [grid.down_term(row - 1, west), lower_domino],
                left.lower_dominoes,
            ),
            (
                [grid.down_term(row - 1, east), lower_domino],
                right.lower_dominoes,
            ),
            ([upper_domino, FALSE], [FALSE; 2]),
        ];
        self.writer
            .load_clauses(&squares, &self.diagonals[corner - 1..=corner]);

        let (start, end) = (&self.heights[corner - 1], &self.heights[corner + 1]);
        let (valley, rule) = if left.is_fixed() {
            (
                shift_height(start, left.height_delta[0]),
                RedundancyRule::Rup,
            )
        } else if right.is_fixed() {
            (
                shift_height(end, -right.height_delta[0]),
                RedundancyRule::Rup,
            )
        } else {
            let new_variables = (0..self.modulus).map(|_| self.writer.proof.new_variable());
            (
                new_variables.collect::<Result<_, _>>()?,
                RedundancyRule::Rat,
            )
        };

        // Two case splits that propagation misses: a domino across the corner preserves the height.
        for domino in [upper_domino, lower_domino] {
            for residue in 0..self.modulus {
                let clause = [
                    -domino,
                    -get_term(start, residue),
                    get_term(end, residue + total_delta),
                ];
                self.writer
                    .add_clause(&clause, RedundancyRule::Rup, &mut self.temporary_lemmas)?;
            }
        }
        let mut lemmas = [Lemmas::default(), Lemmas::default()];
        for residue in 0..self.modulus {
            for ([first, second], height_delta) in left.list_cases() {
                self.writer.add_clause(
                    &[
                        get_term(&valley, residue + height_delta),
                        -get_term(start, residue),
                        first,
                        second,
                    ],
                    rule,
                    &mut lemmas[0],
                )?;
            }
        }
        for residue in 0..self.modulus {
            for ([first, second], height_delta) in right.list_cases() {
                self.writer.add_clause(
                    &[
                        -get_term(&valley, residue),
                        get_term(end, residue + height_delta),
                        first,
                        second,
                    ],
                    rule,
                    &mut lemmas[1],
                )?;
            }
        }

        self.heights[corner] = valley;
        lemmas.swap_with_slice(&mut self.diagonals[corner - 1..=corner]);
        lemmas
            .iter_mut()
            .chain([&mut self.temporary_lemmas])
            .try_for_each(|lemma| self.writer.proof.delete(lemma))
    }
}
