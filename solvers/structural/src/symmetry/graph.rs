//! A simplified formula as a graph: a vertex for each literal and clause, joined by occurrence.

use std::borrow::Cow;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use toughnut_cnf::{ClauseSink, Formula, Lists, Lit, literal_index};

use crate::propagator::FormulaPropagator;

/// A literal's [`literal_index`], so that `^ 1` negates it, or a later number for a clause.
pub type Vertex = u32;

pub fn to_literal(vertex: Vertex) -> Lit {
    (vertex / 2) as Lit * if vertex.is_multiple_of(2) { 1 } else { -1 }
}

pub struct ClauseGraph {
    /// The number of literal vertices, which precede the clause vertices.
    pub literal_count: Vertex,
    /// A clause's literals in ascending order, or a literal's clauses.
    neighbours: Lists<Vertex>,
    /// On a hash collision only the first clause is indexed, so a symmetry may be missed.
    clause_by_hash: FxHashMap<u64, Vertex>,
    /// The number of literals in all clauses.
    pub edge_count: usize,
}

impl ClauseGraph {
    /// Builds the graph after unit propagation and pure literal elimination, without tautologies or
    /// duplicate clauses. Also returns the pure literals, each RAT in turn. `None` on a conflict.
    pub fn from_simplified(formula: &Formula) -> Option<(Self, Vec<Lit>)> {
        let mut propagator = FormulaPropagator::new(Cow::Borrowed(formula));
        propagator.start();
        if !propagator.is_consistent() {
            return None;
        }
        let (is_live, pure_literals) = eliminate_pure_literals(&propagator);
        let literal_count = propagator.literal_table_len() as Vertex;
        let (mut clauses, mut clause_by_hash, mut reduced_clause) =
            (Lists::default(), FxHashMap::default(), Vec::new());
        for (clause, _) in formula
            .clauses()
            .zip(is_live)
            .filter(|&(_, is_live)| is_live)
        {
            reduced_clause.clear();
            let unassigned_literals = clause
                .iter()
                .filter(|&&other| propagator.is_unassigned(other));
            reduced_clause.extend(unassigned_literals.map(|&other| literal_index(other) as Vertex));
            reduced_clause.sort_unstable();
            if reduced_clause.windows(2).any(|pair| pair[0] ^ 1 == pair[1]) {
                continue;
            }
            let new_vertex = literal_count + clauses.len() as Vertex;
            let existing_vertex = *clause_by_hash
                .entry(hash_clause(&reduced_clause))
                .or_insert(new_vertex);
            if existing_vertex == new_vertex
                || clauses[(existing_vertex - literal_count) as usize] != reduced_clause
            {
                clauses.push(reduced_clause.iter().copied());
            }
        }
        let occurrences = (clauses.entries())
            .map(|(index, vertex)| (vertex as usize, literal_count + index as Vertex));
        let mut neighbours = Lists::from_pairs(literal_count as usize, occurrences);
        for clause in clauses.iter() {
            neighbours.push(clause.iter().copied());
        }
        let graph = Self {
            literal_count,
            neighbours,
            clause_by_hash,
            edge_count: clauses.iter().map(<[_]>::len).sum(),
        };
        Some((graph, pure_literals))
    }

    pub fn to_formula(&self) -> Formula {
        let (mut formula, mut clause) = (Formula::new(), Vec::new());
        for vertex in self.literal_count..self.vertex_count() {
            clause.clear();
            clause.extend(self.neighbours(vertex).iter().copied().map(to_literal));
            formula.add_clause(&clause);
        }
        formula
    }

    pub fn vertex_count(&self) -> Vertex {
        self.neighbours.len() as Vertex
    }

    #[inline]
    pub fn neighbours(&self, vertex: Vertex) -> &[Vertex] {
        &self.neighbours[vertex as usize]
    }

    pub fn clauses_with(&self, literal: Vertex) -> impl Iterator<Item = &[Vertex]> {
        let clauses = self.neighbours(literal).iter();
        clauses.map(|&clause| self.neighbours(clause))
    }

    /// Whether the graph contains `clause`, whose literals must be in ascending order.
    pub fn has_clause(&self, clause: &[Vertex]) -> bool {
        (self.clause_by_hash.get(&hash_clause(clause)))
            .is_some_and(|&vertex| self.neighbours(vertex) == clause)
    }

    /// The Jeroslow–Wang weight, which is high for a literal in many short clauses.
    pub fn compute_weight(&self, literal: Vertex) -> u64 {
        let weigh_clause = |clause: &[Vertex]| 1 << (32 - clause.len().min(32));
        self.clauses_with(literal).map(weigh_clause).sum()
    }
}

fn hash_clause(clause: &[Vertex]) -> u64 {
    FxBuildHasher.hash_one(clause)
}

/// Returns a mask of the clauses that remain unsatisfied, and the assigned pure literals.
fn eliminate_pure_literals(propagator: &FormulaPropagator) -> (Vec<bool>, Vec<Lit>) {
    let formula = propagator.formula();
    let iter_unassigned = |index: u32| {
        let clause = formula.clause(index as usize).iter().copied();
        clause.filter(|&other| propagator.is_unassigned(other))
    };
    let mut is_live = vec![false; formula.num_clauses()];
    let mut occurrence_counts = vec![0_u32; propagator.literal_table_len()];
    for (index, ..) in propagator.unsatisfied_clauses() {
        is_live[index as usize] = true;
        iter_unassigned(index).for_each(|other| occurrence_counts[literal_index(other)] += 1);
    }
    let all_literals = (2..occurrence_counts.len() as Vertex).map(to_literal);
    let mut candidates =
        Vec::from_iter(all_literals.filter(|&other| occurrence_counts[literal_index(-other)] == 0));
    let mut pure_literals = Vec::new();
    while let Some(candidate) = candidates.pop() {
        if occurrence_counts[literal_index(candidate)] == 0 {
            continue;
        }
        pure_literals.push(candidate);
        for &index in propagator.clauses_with(candidate) {
            if std::mem::take(&mut is_live[index as usize]) {
                for other in iter_unassigned(index) {
                    occurrence_counts[literal_index(other)] -= 1;
                    candidates
                        .extend((occurrence_counts[literal_index(other)] == 0).then_some(-other));
                }
            }
        }
    }
    (is_live, pure_literals)
}
