//! Heuristics for selecting the pigeon clauses. A wrong selection only misses a Hall violator.

use toughnut_cnf::{Lists, Lit, literal_index};
use toughnut_modular::{Budget, BudgetExhausted};

use super::implications::{Implications, ProbeScope};

pub struct Candidates<'a> {
    pub implications: &'a Implications,
    /// By literal, the clauses that contain it.
    occurrences: Lists<usize>,
    /// For each clause, whether it may still be a pigeon.
    is_candidate: Vec<bool>,
    /// By clause, whether its literals exclude each other, so that it can serve as a hole.
    pub is_exactly_one: Vec<bool>,
    /// For each removed clause, in order, a literal that satisfies it and excludes no candidate.
    satisfying_literals: Vec<Lit>,
}

impl<'a> Candidates<'a> {
    pub fn new(
        implications: &'a Implications,
        budget: &mut Budget,
    ) -> Result<Self, BudgetExhausted> {
        let clauses = &implications.clauses;
        let is_clique = |clause: &[Lit]| {
            (1..clause.len()).all(|end| {
                clause[..end]
                    .iter()
                    .all(|&other| implications.exclusions.are_exclusive(clause[end], other))
            })
        };
        let mut candidates = Self {
            implications,
            occurrences: Lists::from_pairs(
                implications.table_length(),
                clauses
                    .entries()
                    .map(|(clause, literal)| (literal_index(literal), clause)),
            ),
            is_candidate: vec![true; clauses.len()],
            is_exactly_one: clauses.iter().map(is_clique).collect(),
            satisfying_literals: Vec::new(),
        };
        candidates.remove_unconstrained_clauses(budget)?;
        Ok(candidates)
    }

    /// The candidate clauses that contain `literal`.
    pub fn find_clauses(&self, literal: Lit) -> impl Iterator<Item = usize> {
        self.occurrences[literal_index(literal)]
            .iter()
            .copied()
            .filter(|&clause| self.is_candidate[clause])
    }

    /// Literals that satisfy the removed clauses, ordered so that none excludes a later one.
    pub fn satisfying_literals(&self) -> impl Iterator<Item = Lit> {
        self.satisfying_literals
            .iter()
            .rev()
            .chain(&self.implications.unconstrained_literals)
            .copied()
    }

    /// Removes each clause with a literal that excludes no other candidate's, since no Hall
    /// violator needs such a clause. This also removes the definitions of auxiliary variables.
    fn remove_unconstrained_clauses(&mut self, budget: &mut Budget) -> Result<(), BudgetExhausted> {
        let implications = self.implications;
        let mut worklist: Vec<usize> = (0..implications.clauses.len()).collect();
        while let Some(index) = worklist.pop() {
            let clause = &implications.clauses[index];
            budget.consume_steps(clause.len())?;
            if !self.is_candidate[index] {
                continue;
            }
            let exclusions = &implications.exclusions;
            let satisfies_clause = |other: Lit| {
                clause
                    .iter()
                    .any(|&member| exclusions.are_exclusive(other, -member))
            };
            let is_free = |&&literal: &&Lit| {
                // A shared literal represents a hole, which it occupies even if an alternative
                // exists.
                let is_auxiliary = self
                    .find_clauses(literal)
                    .chain(self.find_clauses(-literal))
                    .nth(1)
                    .is_none();
                exclusions.get(literal).iter().all(|&other| {
                    self.find_clauses(other).next().is_none()
                        || clause.contains(&other)
                        || self.implications.scope == ProbeScope::Transitive
                            && is_auxiliary
                            && satisfies_clause(other)
                })
            };
            if let Some(&literal) = clause.iter().find(is_free) {
                self.satisfying_literals.push(literal);
                self.is_candidate[index] = false;
                let unused_literals = clause
                    .iter()
                    .filter(|&&member| self.find_clauses(member).next().is_none());
                let neighbours =
                    unused_literals.flat_map(|&member| implications.exclusions.get(member));
                worklist.extend(neighbours.flat_map(|&neighbour| self.find_clauses(neighbour)));
            }
        }
        Ok(())
    }

    /// Returns candidate sets of pigeon clauses. The clauses of each set are pairwise disjoint.
    pub fn propose_pigeon_sets(&self) -> Vec<Vec<usize>> {
        let sides = self.compute_bipartition();
        let filters: [&dyn Fn(usize) -> bool; 4] = [
            &|clause| sides[clause] == Some(false),
            &|clause| sides[clause] == Some(true),
            &|clause| !self.is_exactly_one[clause],
            &|_| true,
        ];
        let mut pigeon_sets = Vec::new();
        for pigeon_set in filters.map(|filter| self.select_disjoint_clauses(filter)) {
            if !pigeon_set.is_empty() && !pigeon_sets.contains(&pigeon_set) {
                pigeon_sets.push(pigeon_set);
            }
        }
        pigeon_sets
    }

    /// Two-colours the exactly-one clauses: two that share a literal get different colours. Two
    /// that contain a literal and its negation are both adjacent to a third, and get the same.
    fn compute_bipartition(&self) -> Vec<Option<bool>> {
        let clauses = &self.implications.clauses;
        let mut sides = vec![None; clauses.len()];
        let mut is_visited = vec![false; self.implications.table_length()];
        for start in (0..clauses.len()).filter(|&clause| self.is_candidate[clause]) {
            let mut worklist = vec![(start, false)];
            while let Some((clause, side)) = worklist.pop() {
                if sides[clause].is_some() || !self.is_exactly_one[clause] {
                    continue;
                }
                sides[clause] = Some(side);
                for &literal in clauses[clause].iter().filter(|&&literal| {
                    !std::mem::replace(&mut is_visited[literal_index(literal)], true)
                }) {
                    worklist.extend(self.find_clauses(literal).map(|other| (other, !side)));
                    worklist.extend(self.find_clauses(-literal).map(|other| (other, side)));
                }
            }
        }
        sides
    }

    /// Greedily selects clauses with no literal in common. Those with the largest fraction, or
    /// number, of unshared literals come first, since a side constraint on the pigeons' literals
    /// has few unshared ones.
    fn select_disjoint_clauses(&self, is_eligible: &dyn Fn(usize) -> bool) -> Vec<usize> {
        let clauses = &self.implications.clauses;
        let mut selected_clauses: Vec<usize> = (0..clauses.len())
            .filter(|&clause| self.is_candidate[clause] && is_eligible(clause))
            .collect();
        let mut occurrence_counts = vec![0u32; self.implications.table_length()];
        selected_clauses
            .iter()
            .flat_map(|&clause| &clauses[clause])
            .for_each(|&literal| occurrence_counts[literal_index(literal)] += 1);
        selected_clauses.sort_by_cached_key(|&clause| {
            let literals = &clauses[clause];
            let shared_count = literals
                .iter()
                .filter(|&&literal| occurrence_counts[literal_index(literal)] > 1)
                .count();
            match self.implications.scope {
                ProbeScope::Transitive => ((shared_count << 16) / literals.len(), literals.len()),
                ProbeScope::Auxiliary => {
                    (usize::MAX - (literals.len() - shared_count), shared_count)
                }
            }
        });
        selected_clauses.retain(|&clause| {
            let is_disjoint = clauses[clause]
                .iter()
                .all(|&literal| occurrence_counts[literal_index(literal)] > 0);
            if is_disjoint {
                clauses[clause]
                    .iter()
                    .for_each(|&literal| occurrence_counts[literal_index(literal)] = 0);
            }
            is_disjoint
        });
        selected_clauses.sort_unstable();
        selected_clauses
    }
}
