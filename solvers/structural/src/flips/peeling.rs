//! Peels a board from its corners, as Thurston's tiling algorithm does, until a square is left
//! with no domino.
//!
//! Suppose that a certain domino covers a corner, and that no two dominoes lie side by side.
//! Propagation then places a *staircase* of dominoes along the diagonal, and conflicts at the
//! boundary. So the PR clauses of the flips that it used make the domino's negation RUP, and the
//! corner's other domino is forced. Those clauses are then deleted, since later flips violate them.
//!
//! They are added from the boundary back to the corner. A flip places dominoes that overlap a step
//! of the staircase and occur in no clause further along, so no witness falsifies an earlier
//! clause.
//!
//! A staircase that meets a hole may end without a conflict. When all do, the proof splits on a
//! domino, as DPLL does, and each lemma of a case contains the negations of its assumptions.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;
use toughnut_cnf::{Lit, literal_index};
use toughnut_modular::Budget;

use super::squares::Squares;
use super::table::FlipTable;
use crate::proof::{Lemmas, ProofLogger, ProofStop, Term};

pub struct Peeling<'a, 'p> {
    squares: Squares,
    flips: &'a FlipTable,
    proof: &'a mut ProofLogger<'p>,
    /// Bounds the case splits. Peeling corners outside any case is polynomial, and is not charged.
    budget: Budget,
    /// The number of propagated literals not yet charged to `budget`.
    uncharged_steps: usize,
    /// The length of the trail prefix implied by the lemmas and case assumptions. `is_fixed` marks
    /// the literals of that prefix. Staircase propagation extends the trail beyond it.
    fixed_count: usize,
    is_fixed: Vec<bool>,
    cases: Vec<CaseSplit>,
    /// Dominoes that may now cover a corner.
    candidates: VecDeque<Lit>,
}

/// The assumption that a domino is placed.
struct CaseSplit {
    domino: Lit,
    previous_fixed_count: usize,
    lemmas: Lemmas,
}

impl<'a, 'p> Peeling<'a, 'p> {
    pub fn new(
        squares: Squares,
        flips: &'a FlipTable,
        proof: &'a mut ProofLogger<'p>,
        budget: Budget,
    ) -> Self {
        Self {
            is_fixed: vec![false; squares.propagator.literal_table_len()],
            candidates: squares.dominoes.iter().copied().collect(),
            squares,
            flips,
            proof,
            budget,
            uncharged_steps: 0,
            fixed_count: 0,
            cases: Vec::new(),
        }
    }

    pub fn write_refutation(mut self) -> Result<(), ProofStop> {
        self.fix_trail();
        loop {
            let is_uncharged = self.cases.is_empty() && !self.candidates.is_empty();
            if !self.squares.propagator.is_consistent() {
                self.close_case()?;
            } else if let Some(domino) = self.candidates.pop_front() {
                if self.is_in_corner(domino) {
                    self.exclude_domino(domino)?;
                }
            } else {
                self.retry_or_split()?;
            }
            let uncharged_steps = std::mem::take(&mut self.uncharged_steps);
            if !is_uncharged && self.budget.consume_steps(uncharged_steps).is_err() {
                return Err(abort_proof(
                    "flips decide no corner, as on a torus or among holes, and splitting into cases ran out of budget",
                ));
            }
        }
    }

    /// Whether a flip replaces `domino` by the only other domino that can cover one of its squares.
    fn is_in_corner(&mut self, domino: Lit) -> bool {
        if !self.squares.propagator.is_unassigned(domino)
            || self.flips.flips_removing(domino).is_empty()
        {
            return false;
        }
        self.squares.propagator.assume(-domino);
        let mut flips = self.flips.flips_removing(domino).iter();
        let is_in_corner = flips.any(|&flip| {
            let is_placed = |&other: &Lit| self.squares.propagator.is_true(other);
            self.is_possible(flip) && self.flips.get(flip).after.iter().any(is_placed)
        });
        self.backtrack_to_fixed();
        is_in_corner
    }

    fn is_possible(&self, flip: u32) -> bool {
        let mut witness = self.flips.witness(flip).iter();
        witness.all(|&literal| !self.is_fixed[literal_index(-literal)])
    }

    /// Retries the earlier corners, whose staircases may now reach the boundary, and otherwise
    /// opens a case. Other boundary dominoes have staircases too, but excluding them disables flips
    /// that corners need later.
    fn retry_or_split(&mut self) -> Result<(), ProofStop> {
        let mut unassigned_dominoes = self.squares.dominoes.clone();
        self.uncharged_steps += unassigned_dominoes.len() / 8;
        unassigned_dominoes.retain(|&domino| self.squares.propagator.is_unassigned(domino));
        for &domino in &unassigned_dominoes {
            if self.is_in_corner(domino) && self.exclude_domino(domino)? {
                return Ok(());
            }
        }
        let Some(domino) = unassigned_dominoes
            .into_iter()
            .max_by_key(|&domino| self.score_split(domino))
        else {
            return Err(abort_proof(
                "the exactly-one constraints have a solution, so the answer depends on the other clauses",
            ));
        };
        self.cases.push(CaseSplit {
            domino,
            previous_fixed_count: self.fixed_count,
            lemmas: Lemmas::default(),
        });
        self.squares.propagator.assume(domino);
        self.fix_trail();
        Ok(())
    }

    /// The look-ahead score of a split: the product of the numbers of literals that its two cases
    /// propagate.
    fn score_split(&mut self, domino: Lit) -> usize {
        let propagated_counts = [domino, -domino].map(|literal| {
            self.squares.propagator.assume(literal);
            self.backtrack_to_fixed()
        });
        propagated_counts.into_iter().product()
    }

    /// Refutes the innermost assumption, or the formula if there is none.
    fn close_case(&mut self) -> Result<(), ProofStop> {
        let Some(mut case) = self.cases.pop() else {
            return self.proof.add(&[], &mut Lemmas::default());
        };
        for &(literal, _) in
            &self.squares.propagator.trail()[case.previous_fixed_count..self.fixed_count]
        {
            self.is_fixed[literal_index(literal)] = false;
        }
        self.fixed_count = case.previous_fixed_count;
        self.backtrack_to_fixed();
        self.candidates.clear();
        self.derive_unit(-case.domino)?;
        self.proof.delete(&mut case.lemmas)
    }

    /// Derives `-domino` by PR steps if propagating its staircase causes a conflict. Returns
    /// whether the derivation was written.
    fn exclude_domino(&mut self, domino: Lit) -> Result<bool, ProofStop> {
        let staircase = self.refute_staircase(domino);
        self.backtrack_to_fixed();
        let Some(staircase) = staircase.filter(|flips| self.are_compatible(flips)) else {
            return Ok(false);
        };
        let mut lemmas = Lemmas::default();
        for &flip in &staircase {
            let clause = self.add_case_literals(&self.flips.get(flip).before.map(|domino| -domino));
            self.proof
                .add_pr_clause(&clause, self.flips.witness(flip), &mut lemmas)?;
        }
        self.derive_unit(-domino)?;
        // Checkers differ on deleting the reason of a unit, so each such unit gets a clause of its own.
        while let Some(literal) = self.find_implied_literal(&staircase) {
            self.derive_unit(literal)?;
        }
        self.proof.delete(&mut lemmas)?;
        Ok(true)
    }

    /// Propagates `start` with the clauses of all possible flips. On a conflict, returns the flips
    /// that the conflict depends on, in reverse order of application.
    fn refute_staircase(&mut self, start: Lit) -> Option<Vec<u32>> {
        let mut applied_flips = Vec::new();
        self.squares.propagator.assume(start);
        let mut queue_head = self.fixed_count;
        while self.squares.propagator.is_consistent() {
            let &(domino, _) = self.squares.propagator.trail().get(queue_head)?;
            queue_head += 1;
            for &flip in self.flips.flips_removing(domino) {
                let [first, second] = self.flips.get(flip).before;
                let partner = if first == domino { second } else { first };
                if self.squares.propagator.is_true(-partner) || !self.is_possible(flip) {
                    continue;
                }
                if self.squares.propagator.is_true(partner) {
                    return Some(self.analyse_conflict(
                        &[first, second],
                        applied_flips,
                        vec![flip],
                    ));
                }
                applied_flips.push(flip);
                if !self.squares.propagator.assume(-partner) {
                    break;
                }
            }
        }
        Some(self.analyse_conflict(
            self.squares.propagator.conflict_clause()?,
            applied_flips,
            Vec::new(),
        ))
    }

    /// Conflict analysis. Each assumption on the trail after the first is one applied flip.
    fn analyse_conflict(
        &self,
        conflict: &[Lit],
        mut applied_flips: Vec<u32>,
        mut used_flips: Vec<u32>,
    ) -> Vec<u32> {
        let propagator = &self.squares.propagator;
        let mut marked_variables: FxHashSet<Lit> =
            conflict.iter().map(|literal| literal.abs()).collect();
        for &(literal, reason) in propagator.trail()[self.fixed_count + 1..].iter().rev() {
            let flip = reason.is_none().then(|| applied_flips.pop()).flatten();
            if !marked_variables.remove(&literal.abs()) {
                continue;
            }
            if let Some(clause) = reason {
                marked_variables.extend(
                    propagator
                        .formula()
                        .clause(clause as usize)
                        .iter()
                        .map(|other| other.abs()),
                );
            } else if let Some(flip) = flip {
                marked_variables.extend(self.flips.get(flip).before.map(Lit::abs));
                used_flips.push(flip);
            }
        }
        used_flips
    }

    /// Whether no witness places a domino of an earlier flip's clause. This holds on every board,
    /// but the formula may only resemble one.
    fn are_compatible(&self, flips: &[u32]) -> bool {
        let mut forbidden_dominoes = FxHashSet::default();
        flips.iter().all(|&flip| {
            let is_compatible = !self
                .flips
                .witness(flip)
                .iter()
                .any(|literal| forbidden_dominoes.contains(literal));
            forbidden_dominoes.extend(self.flips.get(flip).before);
            is_compatible
        })
    }

    /// Returns a literal that the clause of one of `flips` implies and that is not yet true.
    fn find_implied_literal(&self, flips: &[u32]) -> Option<Lit> {
        let propagator = &self.squares.propagator;
        let mut pairs = flips
            .iter()
            .map(|&flip| self.flips.get(flip).before)
            .flat_map(|[a, b]| [(a, b), (b, a)]);
        let (_, partner) = pairs.find(|&(domino, partner)| {
            propagator.is_true(domino) && !propagator.is_true(-partner)
        })?;
        propagator.is_consistent().then_some(-partner)
    }

    /// Adds `literal` as a RUP lemma under the case assumptions, and propagates it.
    fn derive_unit(&mut self, literal: Lit) -> Result<(), ProofStop> {
        let (clause, mut root_lemmas) = (self.add_case_literals(&[literal]), Lemmas::default());
        let lemmas = self
            .cases
            .last_mut()
            .map_or(&mut root_lemmas, |case| &mut case.lemmas);
        self.proof.add(&clause, lemmas)?;
        self.squares.propagator.assume(literal);
        self.fix_trail();
        Ok(())
    }

    fn add_case_literals(&self, clause: &[Lit]) -> Vec<Term> {
        let assumptions = self.cases.iter().map(|case| -case.domino);
        clause
            .iter()
            .copied()
            .chain(assumptions)
            .map(Term::from)
            .collect()
    }

    /// Marks the entire trail as fixed. A square that has lost a domino may now be a corner.
    fn fix_trail(&mut self) {
        let propagator = &self.squares.propagator;
        for &(literal, _) in &propagator.trail()[self.fixed_count..] {
            self.is_fixed[literal_index(literal)] = true;
            let overlaps = self.squares.get_overlapping(-literal).iter();
            self.candidates
                .extend(overlaps.filter(|&&domino| propagator.is_unassigned(domino)));
        }
        self.uncharged_steps += propagator.trail().len() - self.fixed_count;
        self.fixed_count = propagator.trail().len();
    }

    /// Unassigns the literals that are not fixed, and returns their count.
    fn backtrack_to_fixed(&mut self) -> usize {
        let undone_count = self.squares.propagator.trail().len() - self.fixed_count;
        self.squares.propagator.backtrack(self.fixed_count);
        self.uncharged_steps += undone_count;
        undone_count
    }
}

pub fn abort_proof(cause: &str) -> ProofStop {
    ProofStop::Aborted(format!("found no proof without new variables: {cause}"))
}
