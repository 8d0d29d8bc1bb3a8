//! The rules that turn automorphisms into clauses (Anders, Codel and Heule, *Orbitopal Fixing in SAT*).
//!
//! All use the symmetry-breaking clause a ∨ ¬b, where an automorphism maps a to b: a model that
//! falsifies it is mapped to one that satisfies it. Each rule states why earlier clauses still
//! hold.

use std::cmp::{Reverse, max_by_key};

use rustc_hash::FxHashSet;
use toughnut_cnf::{ClauseSink, Formula, Lit};
use toughnut_modular::BudgetExhausted;

use super::automorphism::{Automorphism, AutomorphismFinder, Images};
use super::graph::{Vertex, to_literal};
use super::steps::BreakingSteps;

/// The maximum number of cells that a rule tries, since a cell need not be an orbit.
const MAX_ATTEMPTS: usize = 2;

#[derive(Default)]
pub struct RoundStatistics {
    /// The base-2 logarithm of the factor by which symmetric assignments were reduced.
    pub broken_bits: f64,
    pub witness_count: usize,
    /// The sum of the witnesses' [`Automorphism::affected_literals`].
    pub affected_literals: usize,
    /// The size of the largest set of interchangeable literals found.
    pub row_count: usize,
    /// The sorted literals, with true ones before false ones.
    pub column: Vec<Vertex>,
}

/// One round of breaking on a simplified formula.
pub struct BreakingRound<'a> {
    pub finder: AutomorphismFinder<'a>,
    pub conditions: &'a [Lit],
    pub steps: &'a mut BreakingSteps,
    /// The graph's formula, to which the symmetry-breaking clauses are added.
    pub formula: &'a mut Formula,
    pub statistics: RoundStatistics,
}

impl BreakingRound<'_> {
    /// Applies the first rule that adds a clause. Rules that derive unit clauses have priority.
    pub fn apply_rules(&mut self) -> Result<(), BudgetExhausted> {
        let (graph, partition) = (self.finder.graph, self.finder.partition);
        let mut leaders = Vec::from_iter((0..graph.literal_count).filter(|&vertex| {
            !partition.is_singleton(vertex)
                && partition.members(partition.cell(vertex))[0] == vertex
        }));
        let mut candidates = Vec::new();
        for &leader in &leaders {
            let exclusive_literals = self.find_exclusive_literals(leader)?;
            // If `exclusive_literals` cover the rest of a clause, falsifying them implies `leader`.
            let is_covered = |other: &Vertex| {
                *other == leader || exclusive_literals.binary_search(other).is_ok()
            };
            let covered_clause = graph
                .clauses_with(leader)
                .filter(|clause| clause.iter().all(is_covered));
            let covered_clause = covered_clause
                .max_by_key(|clause| clause.len())
                .map(<[_]>::to_vec);
            let score = (
                covered_clause.is_some(),
                exclusive_literals.len(),
                graph.compute_weight(leader ^ 1),
            );
            candidates.extend(
                (!exclusive_literals.is_empty())
                    .then(|| (score, leader, covered_clause.unwrap_or(exclusive_literals))),
            );
        }
        candidates.sort_by_key(|&(score, ..)| Reverse(score));
        for (_, leader, exclusive_literals) in candidates.iter().take(MAX_ATTEMPTS) {
            self.fix_orbit(*leader, exclusive_literals)?;
            if self.statistics.witness_count > 0 {
                return Ok(());
            }
        }
        // Branching heuristic: prefer a variable that occurs in many short clauses with both signs,
        // and its literal that shortens more clauses, which gets the larger half of a split.
        let get_weights =
            |leader| [leader, leader ^ 1].map(|vertex| u128::from(graph.compute_weight(vertex)));
        leaders
            .retain(|&leader| graph.neighbours(leader).len() <= graph.neighbours(leader ^ 1).len());
        leaders.sort_by_cached_key(|&leader| Reverse(get_weights(leader).iter().product::<u128>()));
        for &leader in leaders.iter().take(MAX_ATTEMPTS) {
            self.break_orbit(leader)?;
            if self.statistics.witness_count > 0 {
                break;
            }
        }
        Ok(())
    }

    /// Makes a literal true if an automorphism negates it.
    pub fn break_negation(&mut self, vertex: Vertex) -> Result<(), BudgetExhausted> {
        if let Some(witness) = self.finder.find_sparse_automorphism(vertex, vertex ^ 1)? {
            self.add_clause(&[vertex], Some(&witness));
            self.statistics.broken_bits += 1.0;
        }
        Ok(())
    }

    /// Returns the literals in `leader`'s cell that can be set false when `leader` is true: those
    /// that a binary clause excludes, and those whose only clause contains `leader`.
    fn find_exclusive_literals(&mut self, leader: Vertex) -> Result<Vec<Vertex>, BudgetExhausted> {
        let (graph, partition) = (self.finder.graph, self.finder.partition);
        let step_count = graph.clauses_with(leader).map(<[_]>::len).sum();
        self.finder.budget.consume_steps(step_count)?;
        let binary_clauses = graph
            .clauses_with(leader ^ 1)
            .filter(|clause| clause.len() == 2);
        let excluded_literals = binary_clauses.flatten().map(|&other| other ^ 1);
        let co_occurring_literals = graph.clauses_with(leader).flatten().copied();
        let mut exclusive_literals = Vec::from_iter(
            (excluded_literals
                .chain(co_occurring_literals.filter(|&other| graph.neighbours(other).len() == 1)))
            .filter(|&other| other != leader && partition.cell(other) == partition.cell(leader)),
        );
        exclusive_literals.sort_unstable();
        // Keep one literal per variable: the unit for one polarity would break RAT for the other.
        exclusive_literals.dedup_by_key(|other| *other / 2);
        Ok(exclusive_literals)
    }

    /// Orbital fixing: after `break_images` each image implies `leader`, so its negation is RAT.
    fn fix_orbit(
        &mut self,
        leader: Vertex,
        exclusive_literals: &[Vertex],
    ) -> Result<(), BudgetExhausted> {
        let images = self.finder.find_images(leader, exclusive_literals)?;
        self.statistics.row_count = 1 + select_swaps(leader, &images).len();
        self.break_images(leader, &images);
        for (other, _) in images {
            self.add_clause(&[other ^ 1], None);
        }
        Ok(())
    }

    /// Makes `leader` true if any of its `images` is. The earlier clauses still hold, since each
    /// contains `leader`, which the witness makes true.
    fn break_images(&mut self, leader: Vertex, images: &Images) {
        for (image, witness) in images {
            self.add_clause(&[leader, image ^ 1], Some(witness));
        }
        self.statistics.broken_bits += (images.len() as f64 + 1.0).log2();
    }

    /// Uses the automorphisms that move the leader and the fewest other literals. Breaking those
    /// leaves the most symmetry for later rounds.
    fn break_orbit(&mut self, leader: Vertex) -> Result<(), BudgetExhausted> {
        let partition = self.finder.partition;
        let cell = partition.members(partition.cell(leader));
        let (stabiliser, classes) = self.finder.classify_targets(leader, cell)?;
        let mut candidates = Vec::new();
        for class in classes {
            // Equivalent literals already have this clause, and would stay symmetric in every
            // round.
            let mut clause = [leader, class[0] ^ 1];
            clause.sort_unstable();
            if self.finder.graph.has_clause(&clause) {
                continue;
            }
            candidates.extend(
                self.finder
                    .find_sparse_automorphism(leader, class[0])?
                    .map(|first| (class, first)),
            );
        }
        let Some((class, first)) = candidates
            .into_iter()
            .min_by_key(|(_, first)| first.mappings().len())
        else {
            return Ok(());
        };
        if class[0] == leader ^ 1 {
            // The leader is its cell's first member.
            let negations = self.finder.find_conjugates(partition, first, cell)?;
            self.break_negations(&negations);
            return Ok(());
        }
        let images = self.finder.find_conjugates(&stabiliser, first, &class)?;
        match &select_swaps(leader, &images)[..] {
            [] | [_] => self.break_images(leader, &images),
            swaps => self.sort_rows(leader, swaps)?,
        }
        Ok(())
    }

    /// Adds a unit clause for each literal in `negations`. Skips a witness that moves an earlier
    /// unit, so that the earlier units remain valid.
    fn break_negations(&mut self, negations: &Images) {
        let mut fixed_literals = FxHashSet::default();
        for (vertex, witness) in negations {
            if !witness
                .mappings()
                .any(|(from, _)| fixed_literals.contains(&from))
            {
                self.add_clause(&[*vertex], Some(witness));
                self.statistics.broken_bits += 1.0;
                fixed_literals.insert(*vertex);
            }
        }
    }

    /// Sorts interchangeable rows by one column, as selection sort does. The clauses of earlier
    /// leaders still hold, since a swap of two later rows only permutes them.
    fn sort_rows(
        &mut self,
        leader: Vertex,
        swaps: &[&(Vertex, Automorphism)],
    ) -> Result<(), BudgetExhausted> {
        self.statistics.row_count = 1 + swaps.len();
        for (other, swap) in swaps {
            self.add_clause(&[leader, other ^ 1], Some(swap));
        }
        for (index, (upper, outer)) in swaps.iter().enumerate() {
            self.statistics.broken_bits += ((swaps.len() + 1 - index) as f64).log2();
            for (lower, inner) in &swaps[index + 1..] {
                let Some(swap) = self.finder.conjugate(inner, outer)? else {
                    return Ok(());
                };
                self.add_clause(&[*upper, lower ^ 1], Some(&swap));
            }
        }
        let others = swaps.iter().map(|(other, _)| *other);
        self.statistics.column = [leader].into_iter().chain(others).collect();
        Ok(())
    }

    fn add_clause(&mut self, clause: &[Vertex], witness: Option<&Automorphism>) {
        let clause = Vec::from_iter(clause.iter().copied().map(to_literal));
        self.steps.add_clause(&clause, self.conditions, witness);
        self.formula.add_clause(&clause);
        self.statistics.witness_count += usize::from(witness.is_some());
        self.statistics.affected_literals += witness.map_or(0, |witness| witness.affected_literals);
    }
}

/// A subset of `images` whose automorphisms each swap their image with `leader` and fix the rest.
///
/// The selection is greedy and can stop early, as when it picks the edges of a triangle instead of
/// a star. So it runs in both directions.
fn select_swaps(leader: Vertex, images: &Images) -> Vec<&(Vertex, Automorphism)> {
    let select_greedily = |order: &mut dyn Iterator<Item = usize>| {
        let mut swaps: Vec<&(Vertex, Automorphism)> = Vec::new();
        for entry @ (image, swap) in order.map(|index| &images[index]) {
            let is_independent = |(other, other_swap): &&(Vertex, Automorphism)| {
                swap.apply(*other) == *other && other_swap.apply(*image) == *image
            };
            if swap.apply(*image) == leader && swaps.iter().all(is_independent) {
                swaps.push(entry);
            }
        }
        swaps
    };
    let forward_swaps = select_greedily(&mut (0..images.len()));
    max_by_key(
        forward_swaps,
        select_greedily(&mut (0..images.len()).rev()),
        Vec::len,
    )
}
