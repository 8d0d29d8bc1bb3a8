//! Domino boards in PR, with no new variables.
//!
//! Two dominoes that lie side by side can be *flipped*: turned by a right angle within their 2×2
//! block. So the clause that forbids the pair is PR, with the flip as its witness (Heule, Kiesl and
//! Biere, *Clausal Proofs of Mutilated Chessboards*, 2019). The squares and the flips are read from
//! the clauses, with no geometry.

mod peeling;
mod squares;
mod table;

use toughnut_modular::{Budget, BudgetExhausted};

use crate::proof::{Lemmas, ProofLogger, ProofStop};
use crate::propagator::FormulaPropagator;
use peeling::{Peeling, abort_proof};
use squares::Squares;
use table::FlipTable;

/// Writes a PR refutation, so success is [`ProofStop::Refuted`]. `propagator` must be started, and
/// have no assumptions.
pub fn write_refutation(
    propagator: &FormulaPropagator,
    proof: &mut ProofLogger,
) -> Result<(), ProofStop> {
    if !propagator.is_consistent() {
        return proof.add(&[], &mut Lemmas::default());
    }
    let max_steps = 64 * propagator.formula().size().literals + (1 << 26);
    let create_budget = || Budget::new(max_steps, usize::MAX);
    let report_exhaustion = |_: BudgetExhausted| {
        abort_proof("the search for squares and flips exceeded its step budget")
    };
    let mut squares =
        Squares::recover(propagator, &mut create_budget()).map_err(report_exhaustion)?;
    if squares.dominoes.is_empty() {
        return Err(abort_proof(
            "the formula has no exactly-one constraints of three or more literals, as a domino board has",
        ));
    }
    let flips = FlipTable::find(&mut squares, &mut create_budget()).map_err(report_exhaustion)?;
    for &index in &squares.other_clauses {
        proof.delete_clause(propagator.formula().clause(index as usize))?;
    }
    Peeling::new(squares, &flips, proof, create_budget()).write_refutation()
}
