//! Finds automorphisms that take one literal to another, by individualisation and refinement
//! (McKay and Piperno, 2014) along a single path. It never backtracks, so it may miss some.
//!
//! A checker visits every clause that a witness changes, so the search prefers automorphisms of
//! small support. The generators from general-purpose tools may have large support.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use toughnut_common::Random;
use toughnut_modular::{Budget, BudgetExhausted};

use super::graph::{ClauseGraph, Vertex};
use super::partition::Partition;

/// The maximum number of target classes. Each class costs one search.
const MAX_CLASSES: usize = 6;

/// A permutation of literals that is verified to respect negation and to map clauses to clauses.
pub struct Automorphism {
    mapping: FxHashMap<Vertex, Vertex>,
    /// The total literal count of the clauses that the permutation changes.
    pub affected_literals: usize,
}

impl Automorphism {
    #[inline]
    pub fn apply(&self, literal: Vertex) -> Vertex {
        *self.mapping.get(&literal).unwrap_or(&literal)
    }

    /// Iterates over the `(literal, image)` pairs of the support.
    pub fn mappings(&self) -> impl ExactSizeIterator<Item = (Vertex, Vertex)> {
        self.mapping.iter().map(|(&from, &to)| (from, to))
    }
}

/// Target literals, each with its associated automorphism.
pub type Images = Vec<(Vertex, Automorphism)>;

pub struct AutomorphismFinder<'a> {
    pub graph: &'a ClauseGraph,
    pub partition: &'a Partition,
    pub budget: &'a mut Budget,
    pub random: &'a mut Random,
}

impl AutomorphismFinder<'_> {
    /// Finds automorphisms that map `literal` to each of `targets`, omitting failed searches.
    pub fn find_images(
        &mut self,
        literal: Vertex,
        targets: &[Vertex],
    ) -> Result<Images, BudgetExhausted> {
        let (stabiliser, classes) = self.classify_targets(literal, targets)?;
        let mut images = Vec::new();
        for class in classes {
            if let Some(first) = self.find_sparse_automorphism(literal, class[0])? {
                images.extend(self.find_conjugates(&stabiliser, first, &class)?);
            }
        }
        Ok(images)
    }

    /// Returns the partition with `literal` individualised, and `targets` grouped by its cells. The
    /// class of the negated `literal` comes first, then the others by descending size.
    pub fn classify_targets(
        &mut self,
        literal: Vertex,
        targets: &[Vertex],
    ) -> Result<(Partition, Vec<Vec<Vertex>>), BudgetExhausted> {
        let mut stabiliser = self.clone_partition(self.partition)?;
        stabiliser.individualise(literal, self.graph, self.budget)?;
        let mut targets = Vec::from_iter(targets.iter().copied().filter(|&to| to != literal));
        targets.sort_unstable_by_key(|&target| (stabiliser.cell(target), target));
        let classes = targets.chunk_by(|&a, &b| stabiliser.cell(a) == stabiliser.cell(b));
        let mut classes = Vec::from_iter(classes.map(<[_]>::to_vec));
        classes.sort_by_key(|class| (class[0] != literal ^ 1, Reverse(class.len())));
        classes.truncate(MAX_CLASSES);
        Ok((stabiliser, classes))
    }

    /// Derives automorphisms for all `targets` from `first`, that of the first target: if σ is for
    /// t, then τστ⁻¹ is for τ(t) and has the same support size. The τ preserve `base`. They are
    /// random, so two or three generate an entire orbit.
    pub fn find_conjugates(
        &mut self,
        base: &Partition,
        first: Automorphism,
        targets: &[Vertex],
    ) -> Result<Images, BudgetExhausted> {
        let (mut orbit, mut generators) = (vec![(targets[0], first)], Vec::new());
        let mut visited = FxHashSet::from_iter([targets[0]]);
        for &target in targets {
            if visited.contains(&target) {
                continue;
            }
            let Some(generator) = self.search_automorphism(base, targets[0], target, false)? else {
                break;
            };
            generators.push(generator);
            let mut queue_head = 0;
            while queue_head < orbit.len() {
                self.budget.consume_steps(generators.len())?;
                for generator in &generators {
                    let image = generator.apply(orbit[queue_head].0);
                    if visited.insert(image) {
                        let conjugate = self.conjugate(&orbit[queue_head].1, generator)?;
                        orbit.extend(conjugate.map(|conjugate| (image, conjugate)));
                    }
                }
                queue_head += 1;
            }
        }
        let target_set = FxHashSet::from_iter(targets);
        orbit.retain(|(target, _)| target_set.contains(target));
        Ok(orbit)
    }

    /// Returns τστ⁻¹, where σ is `inner` and τ is `outer`.
    pub fn conjugate(
        &mut self,
        inner: &Automorphism,
        outer: &Automorphism,
    ) -> Result<Option<Automorphism>, BudgetExhausted> {
        let mappings = inner.mappings();
        self.verify_mapping(
            mappings
                .map(|(from, to)| (outer.apply(from), outer.apply(to)))
                .collect(),
        )
    }

    /// Finds an automorphism of small support that maps `from` to `to`, preferably as a swap.
    pub fn find_sparse_automorphism(
        &mut self,
        from: Vertex,
        to: Vertex,
    ) -> Result<Option<Automorphism>, BudgetExhausted> {
        self.search_automorphism(self.partition, from, to, true)
    }

    /// Individualises literal pairs in two copies of `base`, until every literal cell is a
    /// singleton.
    fn search_automorphism(
        &mut self,
        base: &Partition,
        from: Vertex,
        to: Vertex,
        is_sparse: bool,
    ) -> Result<Option<Automorphism>, BudgetExhausted> {
        let (mut left, mut right, graph) = (
            self.clone_partition(base)?,
            self.clone_partition(base)?,
            self.graph,
        );
        let preferred_pairs = (0..graph.literal_count).map(|literal| (literal, Some(literal)));
        let preferred_pairs = [(to, Some(from))].into_iter().chain(preferred_pairs);
        let remaining_pairs = (0..graph.literal_count).map(|literal| (literal, None));
        let first_pair = [(from, Some(to))].into_iter();
        for (literal, preferred_image) in first_pair
            .chain(preferred_pairs.filter(|_| is_sparse))
            .chain(remaining_pairs)
        {
            let cell = left.cell(literal);
            if left.is_singleton(literal)
                || preferred_image.is_some_and(|image| right.cell(image) != cell)
            {
                continue;
            }
            let members = right.members(cell);
            let image =
                preferred_image.unwrap_or_else(|| members[self.random.next_below(members.len())]);
            left.individualise(literal, graph, self.budget)?;
            right.individualise(image, graph, self.budget)?;
            if left.trace != right.trace {
                return Ok(None);
            }
        }
        let mappings =
            (0..graph.literal_count).map(|literal| (literal, right.members(left.cell(literal))[0]));
        let automorphism =
            self.verify_mapping(mappings.filter(|(from, to)| from != to).collect())?;
        Ok(automorphism.filter(|automorphism| automorphism.apply(from) == to))
    }

    fn clone_partition(&mut self, partition: &Partition) -> Result<Partition, BudgetExhausted> {
        self.budget
            .consume_steps(self.graph.vertex_count() as usize)?;
        Ok(partition.clone())
    }

    /// The only constructor of [`Automorphism`]. It verifies `mapping` independently of the search.
    fn verify_mapping(
        &mut self,
        mapping: FxHashMap<Vertex, Vertex>,
    ) -> Result<Option<Automorphism>, BudgetExhausted> {
        let mut candidate = Automorphism {
            mapping,
            affected_literals: 0,
        };
        self.budget.consume_steps(16 * candidate.mapping.len())?;
        let images = FxHashSet::from_iter(candidate.mapping.values());
        let is_permutation = candidate.mapping.keys().all(|from| images.contains(from));
        if !is_permutation
            || candidate
                .mappings()
                .any(|(from, to)| candidate.apply(from ^ 1) != to ^ 1)
        {
            return Ok(None);
        }
        let (mut image, mut affected_literals) = (Vec::new(), 0);
        for &literal in candidate.mapping.keys() {
            for clause in self.graph.clauses_with(literal) {
                self.budget.consume_steps(clause.len())?;
                // A clause is checked once, for the first of its literals that moves.
                if clause
                    .iter()
                    .find(|other| candidate.mapping.contains_key(other))
                    != Some(&literal)
                {
                    continue;
                }
                image.clear();
                image.extend(clause.iter().map(|&other| candidate.apply(other)));
                image.sort_unstable();
                affected_literals += image.len();
                if !self.graph.has_clause(&image) {
                    return Ok(None);
                }
            }
        }
        candidate.affected_literals = affected_literals;
        Ok(Some(candidate))
    }
}
