//! Finds every flip of a board, with its witness.
//!
//! Let A be the unit propagation closure of a pair of dominoes, and B that of the flipped pair. The
//! witness is B \ A, so it includes the auxiliary variables of any encoding. If B satisfies each
//! clause that the witness shortens, then either the witness or A satisfies that clause, and the
//! clause that forbids the pair is PR. It remains PR as more literals are fixed, unless a literal
//! of the witness becomes false.

use toughnut_cnf::{Lists, Lit, literal_index};
use toughnut_modular::{Budget, BudgetExhausted};

use super::squares::Squares;
use crate::compact::collect_sorted_set;
use crate::propagator::FormulaPropagator;

#[derive(Clone, Copy)]
pub struct Flip {
    /// The two parallel dominoes before the flip. `after` holds their replacements.
    pub before: [Lit; 2],
    pub after: [Lit; 2],
}

pub struct FlipTable {
    flips: Vec<Flip>,
    /// Each flip's witness, which is empty if unit propagation refutes the domino pair.
    witnesses: Lists<Lit>,
    /// By literal, the flips that remove this domino.
    flips_by_domino: Lists<u32>,
}

impl FlipTable {
    pub fn find(squares: &mut Squares, budget: &mut Budget) -> Result<Self, BudgetExhausted> {
        let (mut flips, mut witnesses) = (Vec::new(), Lists::default());
        for index in 0..squares.dominoes.len() {
            for flip in find_flips(squares, squares.dominoes[index], budget)? {
                if let Some(witness) = find_witness(&mut squares.propagator, flip, budget)? {
                    flips.push(flip);
                    witnesses.push(witness);
                }
            }
        }
        let removal_pairs = (0..)
            .zip(&flips)
            .flat_map(|(index, flip)| flip.before.map(|domino| (literal_index(domino), index)));
        Ok(Self {
            flips_by_domino: Lists::from_pairs(
                squares.propagator.literal_table_len(),
                removal_pairs,
            ),
            flips,
            witnesses,
        })
    }

    pub fn get(&self, index: u32) -> Flip {
        self.flips[index as usize]
    }

    pub fn witness(&self, index: u32) -> &[Lit] {
        &self.witnesses[index as usize]
    }

    pub fn flips_removing(&self, domino: Lit) -> &[u32] {
        &self.flips_by_domino[literal_index(domino)]
    }
}

/// The cycles of four dominoes in which each overlaps exactly its two neighbours, and in which
/// `first` is less than the opposite domino.
fn find_flips(
    squares: &Squares,
    first: Lit,
    budget: &mut Budget,
) -> Result<Vec<Flip>, BudgetExhausted> {
    let are_disjoint = |a: Lit, b: Lit| squares.get_overlapping(a).binary_search(&b).is_err();
    let (neighbours, mut flips) = (squares.get_overlapping(first), Vec::new());
    for (index, &neighbour) in neighbours.iter().enumerate() {
        budget.consume_steps(neighbours.len())?;
        for &other in neighbours[index + 1..]
            .iter()
            .filter(|&&other| are_disjoint(neighbour, other))
        {
            budget.consume_steps(squares.get_overlapping(neighbour).len() / 4)?;
            let opposite_dominoes = squares
                .get_overlapping(neighbour)
                .iter()
                .filter(|&&second| {
                    first < second && are_disjoint(first, second) && !are_disjoint(other, second)
                });
            flips.extend(opposite_dominoes.map(|&second| Flip {
                before: [first, second],
                after: [neighbour, other],
            }));
        }
    }
    Ok(flips)
}

/// Returns the PR witness of `flip`, or `None` if the flip may falsify a clause.
fn find_witness(
    propagator: &mut FormulaPropagator,
    flip: Flip,
    budget: &mut Budget,
) -> Result<Option<Vec<Lit>>, BudgetExhausted> {
    let trail_length = propagator.trail().len();
    let mut propagate_pair = |propagator: &mut FormulaPropagator, dominoes: [Lit; 2]| {
        let is_consistent = dominoes.into_iter().all(|domino| propagator.assume(domino));
        let implied_literals = collect_sorted_set(
            propagator.trail()[trail_length..]
                .iter()
                .map(|&(literal, _)| literal),
        );
        budget.consume_steps(implied_literals.len())?;
        Ok(is_consistent.then_some(implied_literals))
    };
    let original_closure = propagate_pair(propagator, flip.before)?;
    propagator.backtrack(trail_length);
    let Some(original_closure) = original_closure else {
        return Ok(Some(Vec::new()));
    };
    let witness = propagate_pair(propagator, flip.after)?.and_then(|mut witness_literals| {
        witness_literals.retain(|literal| original_closure.binary_search(literal).is_err());
        let mut shortened_clauses = witness_literals
            .iter()
            .flat_map(|&literal| propagator.clauses_with(-literal));
        let is_satisfied = shortened_clauses
            .all(|&clause| propagator.satisfies(propagator.formula().clause(clause as usize)));
        (is_satisfied
            && flip
                .before
                .iter()
                .all(|&domino| propagator.is_true(-domino)))
        .then_some(witness_literals)
    });
    propagator.backtrack(trail_length);
    Ok(witness)
}
