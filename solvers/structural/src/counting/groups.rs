//! Partitions the pigeons' literals into holes, by a greedy clique cover of the graph in which
//! neighbours exclude each other.

use std::cmp::Reverse;

use toughnut_cnf::{Lists, Lit, literal_index};
use toughnut_modular::{Budget, BudgetExhausted};

use super::candidates::Candidates;
use super::implications::{Exclusions, ProbeScope};
use crate::compact::collect_sorted_set;

const NO_INDEX: u32 = u32::MAX;

pub struct Pigeonhole {
    /// Clauses with no literal in common, each RUP or a tautology.
    pub pigeons: Lists<Lit>,
    /// For each pigeon, the holes that it can use, each once.
    pub holes_by_pigeon: Lists<u32>,
    pub hole_count: usize,
    /// For each literal, the hole that it occupies.
    hole_by_literal: Vec<u32>,
}

struct HolePartition<'a> {
    exclusions: &'a Exclusions,
    /// For each literal, the pigeon whose clause contains it.
    pigeon_by_literal: Vec<u32>,
    hole_by_literal: Vec<u32>,
    hole_count: u32,
}

impl Pigeonhole {
    pub fn new(
        candidates: &Candidates,
        pigeon_clauses: &[usize],
        budget: &mut Budget,
    ) -> Result<Self, BudgetExhausted> {
        let (clauses, table_length) = (
            &candidates.implications.clauses,
            candidates.implications.table_length(),
        );
        let scope = candidates.implications.scope;
        let direct_exclusions = (scope == ProbeScope::Auxiliary)
            .then(|| {
                candidates
                    .implications
                    .find_direct_exclusions(pigeon_clauses, budget)
            })
            .transpose()?;
        let mut partition = HolePartition {
            exclusions: direct_exclusions
                .as_ref()
                .unwrap_or(&candidates.implications.exclusions),
            pigeon_by_literal: vec![NO_INDEX; table_length],
            hole_by_literal: vec![NO_INDEX; table_length],
            hole_count: 0,
        };
        let mut pigeons = Lists::default();
        for &clause in pigeon_clauses {
            partition.add_pigeon(&clauses[clause], &mut pigeons);
        }
        let is_explicit_hole = |clause: usize| {
            scope == ProbeScope::Transitive
                && candidates.is_exactly_one[clause]
                && pigeon_clauses.binary_search(&clause).is_err()
        };
        let find_explicit_hole = |literal: Lit| {
            candidates
                .find_clauses(literal)
                .find(|&clause| is_explicit_hole(clause))
        };

        // An encoder may write a pigeon with two holes as one variable: x in one hole and ¬x in the
        // other. Its clause is then the tautology x ∨ ¬x, which is restored here.
        for variable in 1..(table_length / 2) as Lit {
            let lacks_pigeon = |literal: Lit| {
                partition.pigeon_by_literal[literal_index(literal)] == NO_INDEX
                    && find_explicit_hole(literal).is_some()
            };
            if lacks_pigeon(variable) && lacks_pigeon(-variable) {
                partition.add_pigeon(&[variable, -variable], &mut pigeons);
            }
        }
        for (_, literal) in pigeons.entries() {
            if let (true, Some(clause)) =
                (partition.lacks_hole(literal), find_explicit_hole(literal))
            {
                partition.add_hole(&clauses[clause]);
            }
        }
        for (_, literal) in pigeons.entries() {
            if partition.lacks_hole(literal) && partition.lacks_hole(-literal) {
                partition.add_hole(&[literal, -literal]);
            }
        }
        let mut pending_literals: Vec<Lit> = pigeons
            .entries()
            .map(|(_, literal)| literal)
            .filter(|&literal| partition.lacks_hole(literal))
            .collect();
        pending_literals.sort_by_cached_key(|&literal| {
            let neighbours = partition.iter_neighbours(literal);
            let competing_literals =
                neighbours.filter(|&neighbour| !partition.has_same_pigeon(literal, neighbour));
            match scope {
                // Large holes first, or else the literals with the fewest unrelated exclusions.
                ProbeScope::Transitive => usize::MAX - competing_literals.count(),
                ProbeScope::Auxiliary => competing_literals.count(),
            }
        });
        for literal in pending_literals {
            if partition.lacks_hole(literal) {
                let clique = partition.grow_clique(literal, budget)?;
                partition.add_hole(&clique);
            }
        }

        let mut holes_by_pigeon = Lists::default();
        for pigeon in pigeons.iter() {
            holes_by_pigeon.push(collect_sorted_set(
                pigeon
                    .iter()
                    .map(|&literal| partition.hole_by_literal[literal_index(literal)]),
            ));
        }
        Ok(Self {
            pigeons,
            holes_by_pigeon,
            hole_count: partition.hole_count as usize,
            hole_by_literal: partition.hole_by_literal,
        })
    }

    /// Returns the literals that assign `pigeon` to `hole`.
    pub fn find_literals(&self, pigeon: usize, hole: u32) -> impl Iterator<Item = Lit> {
        self.pigeons[pigeon]
            .iter()
            .copied()
            .filter(move |&literal| self.hole_by_literal[literal_index(literal)] == hole)
    }
}

impl HolePartition<'_> {
    fn add_pigeon(&mut self, literals: &[Lit], pigeons: &mut Lists<Lit>) {
        literals.iter().for_each(|&literal| {
            self.pigeon_by_literal[literal_index(literal)] = pigeons.len() as u32
        });
        pigeons.push(literals.iter().copied());
    }

    fn add_hole(&mut self, literals: &[Lit]) {
        for &literal in literals {
            if self.lacks_hole(literal) {
                self.hole_by_literal[literal_index(literal)] = self.hole_count;
            }
        }
        self.hole_count += 1;
    }

    fn lacks_hole(&self, literal: Lit) -> bool {
        self.pigeon_by_literal[literal_index(literal)] != NO_INDEX
            && self.hole_by_literal[literal_index(literal)] == NO_INDEX
    }

    fn has_same_pigeon(&self, first: Lit, second: Lit) -> bool {
        self.pigeon_by_literal[literal_index(first)]
            == self.pigeon_by_literal[literal_index(second)]
    }

    fn iter_neighbours(&self, literal: Lit) -> impl Iterator<Item = Lit> {
        self.exclusions
            .get(literal)
            .iter()
            .copied()
            .filter(|&other| self.lacks_hole(other))
    }

    /// Grows a clique from `literal` greedily. Literals of the same pigeon are tried last, since
    /// their mutual exclusion does not come from a hole.
    fn grow_clique(&self, literal: Lit, budget: &mut Budget) -> Result<Vec<Lit>, BudgetExhausted> {
        let mut neighbours: Vec<Lit> = self.iter_neighbours(literal).collect();
        budget.consume_steps(neighbours.len() * neighbours.len() / 4)?;
        neighbours.sort_by_cached_key(|&neighbour| {
            let common_neighbours = self
                .iter_neighbours(neighbour)
                .filter(|&other| self.exclusions.are_exclusive(literal, other));
            let degree = self.exclusions.get(neighbour).len();
            (
                self.has_same_pigeon(literal, neighbour),
                Reverse(common_neighbours.count()),
                degree,
            )
        });
        let mut clique = vec![literal];
        for neighbour in neighbours {
            if clique
                .iter()
                .all(|&member| self.exclusions.are_exclusive(neighbour, member))
            {
                clique.push(neighbour);
            }
        }
        Ok(clique)
    }
}
