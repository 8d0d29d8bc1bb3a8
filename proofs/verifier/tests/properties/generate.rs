//! Generates small random formulas, proofs with every type of step, and mutations of both.

use toughnut_common::Random;
use toughnut_formats::RedundancyRule;
use toughnut_verifier::Deletions;

use crate::naive;
use crate::steps::{Clause, Lemma, Step};

const FORMULA_VARIABLE_COUNT: usize = 6;
/// Proofs also use variables that the formula lacks.
const PROOF_VARIABLE_COUNT: usize = FORMULA_VARIABLE_COUNT + 2;

pub struct ProofGenerator(pub Random);

impl ProofGenerator {
    pub fn sample_one_in(&mut self, count: usize) -> bool {
        self.0.next_below(count) == 0
    }

    fn choose_item<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.0.next_below(items.len())].clone()
    }

    fn generate_literal(&mut self, variable_count: usize) -> i32 {
        (1 + self.0.next_below(variable_count) as i32) * self.choose_item(&[1, -1])
    }

    /// The clause may contain duplicate and complementary literals.
    fn generate_clause(&mut self, lengths: &[usize], variable_count: usize) -> Clause {
        (0..self.choose_item(lengths))
            .map(|_| self.generate_literal(variable_count))
            .collect()
    }

    /// The formula is unsatisfiable only with its last clause, so few proofs are trivial.
    pub fn generate_formula(&mut self) -> Vec<Clause> {
        let mut formula = Vec::new();
        while naive::is_satisfiable(&formula) {
            let lengths: &[usize] = if self.sample_one_in(30) {
                &[1]
            } else {
                &[2, 3, 3, 4]
            };
            formula.push(self.generate_clause(lengths, FORMULA_VARIABLE_COUNT));
        }
        // Remove most redundant clauses, so that more lemmas are not RUP.
        for index in (0..formula.len()).rev() {
            let clause = formula.remove(index);
            if self.sample_one_in(8) || naive::is_satisfiable(&formula) {
                formula.insert(index, clause);
            }
        }
        formula
    }

    fn generate_lemma(&mut self, rule: RedundancyRule) -> Lemma {
        let mut lemma =
            Lemma::plain(self.generate_clause(&[1, 2, 2, 2, 3, 3], PROOF_VARIABLE_COUNT));
        if rule > RedundancyRule::Rat && !self.sample_one_in(4) {
            lemma.witness = Some(self.generate_clause(&[0, 1, 1, 2], PROOF_VARIABLE_COUNT));
            if rule == RedundancyRule::Sr {
                let [mut a, b] = [(); 2].map(|()| self.generate_literal(PROOF_VARIABLE_COUNT));
                if self.sample_one_in(2) {
                    a = lemma.clause[0] * self.choose_item(&[1, -1]);
                }
                lemma.substitution = self.choose_item(&[vec![[a, b]], vec![[a, b], [b, a]]]);
            }
        }
        lemma.normalize();
        lemma
    }

    /// Every lemma is valid. A deletion may leave the formula satisfiable, and the proof unfinished.
    pub fn generate_proof(
        &mut self,
        formula: &[Clause],
        rule: RedundancyRule,
        deletions: Deletions,
    ) -> Vec<Step> {
        let (mut live_clauses, mut proof) = (formula.to_vec(), Vec::new());
        for _ in 0..150 {
            if naive::propagates_to_conflict(&live_clauses) {
                break;
            }
            if self.sample_one_in(5) {
                let mut clause = self.choose_item(&live_clauses);
                self.0.shuffle(&mut clause);
                let mut remaining_clauses = live_clauses.clone();
                naive::delete_clause(&mut remaining_clauses, &clause, deletions);
                if !remaining_clauses.is_empty()
                    && (self.sample_one_in(20) || !naive::is_satisfiable(&remaining_clauses))
                {
                    live_clauses = remaining_clauses;
                    proof.push(Step::Delete(clause));
                }
                continue;
            }
            let lemma = self.generate_lemma(rule);
            if naive::is_redundant(&live_clauses, &lemma) {
                live_clauses.push(lemma.clause.clone());
                proof.push(Step::Add(lemma));
            }
        }
        if !self.sample_one_in(4) {
            proof.push(Step::Add(Lemma::default()));
        }
        proof
    }

    /// Mutates literals until `formula` is satisfiable. Clause ids, and so hints, are preserved.
    pub fn make_satisfiable(&mut self, formula: &[Clause]) -> Vec<Clause> {
        let mut formula = formula.to_vec();
        while !naive::is_satisfiable(&formula) {
            let (clause_index, literal) = (
                self.0.next_below(formula.len()),
                self.generate_literal(FORMULA_VARIABLE_COUNT),
            );
            let literal_index = self.0.next_below(formula[clause_index].len() + 1);
            match formula[clause_index].get_mut(literal_index) {
                Some(old_literal) => *old_literal = literal,
                None => formula[clause_index].push(literal),
            }
        }
        formula
    }

    pub fn mutate_proof(&mut self, proof: &[Step], rule: RedundancyRule) -> Vec<Step> {
        let mut proof = proof.to_vec();
        if proof.is_empty() {
            return proof;
        }
        let [source_index, target_index] = [(); 2].map(|()| self.0.next_below(proof.len()));
        match (self.0.next_below(8), &mut proof[source_index]) {
            (0, _) => _ = proof.remove(source_index),
            (1, _) => proof.swap(source_index, target_index),
            (2, step) => {
                let copy = step.clone();
                proof.insert(target_index, copy);
            }
            (_, Step::Add(lemma)) => self.mutate_lemma(lemma, rule),
            (_, Step::Delete(clause)) => {
                *clause = self.generate_clause(&[1, 2], FORMULA_VARIABLE_COUNT)
            }
            (_, Step::DeleteIds(ids)) => ids.push(1 + self.0.next_below(30) as i64),
        }
        proof
    }

    fn mutate_lemma(&mut self, lemma: &mut Lemma, rule: RedundancyRule) {
        let (random_lemma, literal) = (
            self.generate_lemma(rule),
            self.generate_literal(PROOF_VARIABLE_COUNT),
        );
        let (literal_index, hint_index) = (
            self.0.next_below(lemma.clause.len()),
            self.0.next_below(lemma.hints.len()),
        );
        match self
            .0
            .next_below(if lemma.hints.is_empty() { 5 } else { 10 })
        {
            0 if !lemma.clause.is_empty() => _ = lemma.clause.remove(literal_index),
            1 if !lemma.clause.is_empty() => lemma.clause[literal_index] *= -1,
            2 => self.0.shuffle(&mut lemma.clause),
            3 => {
                (lemma.witness, lemma.substitution) =
                    (random_lemma.witness, random_lemma.substitution)
            }
            5 => _ = lemma.hints.remove(hint_index),
            6 => lemma.hints.truncate(hint_index),
            7 => lemma
                .hints
                .insert(hint_index, 1 + self.0.next_below(30) as i64),
            4 if !lemma.hints.is_empty() && !lemma.hints.contains(&-lemma.id) => {
                lemma.hints.insert(hint_index, -lemma.id);
            }
            8 if !lemma.hints.contains(&-lemma.hints[hint_index]) => lemma.hints[hint_index] *= -1,
            9 => lemma.id = 1 + self.0.next_below(30) as i64,
            _ => lemma.clause.push(literal),
        }
        lemma.normalize();
    }
}
