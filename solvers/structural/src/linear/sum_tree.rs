//! A sum of variables modulo m, as a tree of partial sums in the proof's clauses.
//!
//! Each node has a term for each residue. An inner node has the clauses
//! `left[i] ∧ right[j] → node[i + j + offset]`, so the term of its true residue is true, and the root's
//! terms are constants that allow only 0. The invariant is thus that the leaves and offsets sum to 0.
//!
//! Clauses only ever force a new variable to be true. So a clause `¬new ∨ C` is RAT on `¬new` when
//! C follows from each condition that forces `new`, which lets a new node replace an old one. Hints
//! are known from the tree, and need no search.

use std::num::NonZeroI64;

use super::splay_tree::{NodeId, ROOT, Rotation, SplayTree};
use crate::proof::{FALSE, Lemmas, ProofLogger, ProofStop, TRUE, Term};

pub const MAX_MODULUS: usize = 8;

/// A node's value, one-hot: entry r is the term for "the sum is r", and is false if it never is.
pub type Terms = [Term; MAX_MODULUS];

pub const ZERO: Terms = {
    let mut terms = [FALSE; MAX_MODULUS];
    terms[0] = TRUE;
    terms
};

pub fn iter_residues(terms: &Terms) -> impl Iterator<Item = (usize, Term)> + use<> {
    (*terms)
        .into_iter()
        .enumerate()
        .filter(|&(_, term)| term != FALSE)
}

/// A node's clause ids, by its children's residues. A tautology has no id.
#[derive(Clone, Copy, Default)]
pub struct ClauseIdTable([[Option<NonZeroI64>; MAX_MODULUS]; MAX_MODULUS]);

impl ClauseIdTable {
    /// The clause for `residue` of the child on `side`, and `sibling_residue` of the other child.
    #[inline]
    pub fn get(&self, side: usize, residue: usize, sibling_residue: usize) -> Option<i64> {
        if side == 0 {
            self.0[residue][sibling_residue]
        } else {
            self.0[sibling_residue][residue]
        }
        .map(i64::from)
    }

    #[inline]
    pub fn set(&mut self, side: usize, residue: usize, sibling_residue: usize, id: Option<i64>) {
        let (left, right) = if side == 0 {
            (residue, sibling_residue)
        } else {
            (sibling_residue, residue)
        };
        self.0[left][right] = id.and_then(NonZeroI64::new);
    }
}

#[derive(Default)]
pub struct PartialSum {
    pub terms: Terms,
    pub offset: usize,
    pub table: ClauseIdTable,
    pub clauses: Lemmas,
    /// For a leaf, the index of its variable in the current row. For an inner node, its residue in
    /// the current case.
    pub scratch: usize,
}

pub struct SumTree<'a, 'p> {
    pub proof: &'a mut ProofLogger<'p>,
    pub modulus: usize,
    pub topology: SplayTree,
    pub sums: Vec<PartialSum>,
    /// Empty lemma sets, for reuse.
    lemma_pool: Vec<Lemmas>,
    /// Buffers for the current step.
    pub clause: Vec<Term>,
    pub hints: Vec<i64>,
}

impl<'a, 'p> SumTree<'a, 'p> {
    /// Creates the tree of the empty sum.
    pub fn new(modulus: usize, proof: &'a mut ProofLogger<'p>) -> Self {
        assert!(modulus <= MAX_MODULUS);
        let mut tree = Self {
            proof,
            modulus,
            topology: SplayTree::new(),
            sums: vec![PartialSum {
                terms: ZERO,
                ..PartialSum::default()
            }],
            lemma_pool: Vec::new(),
            clause: Vec::new(),
            hints: Vec::new(),
        };
        let children = [tree.create_node(ZERO), tree.create_node(ZERO)];
        tree.topology.set_children(ROOT, children);
        tree
    }

    /// Returns an inner node whose non-constant leaves are exactly `old_leaves`.
    pub fn gather_leaves(&mut self, old_leaves: &[(usize, NodeId)]) -> Result<NodeId, ProofStop> {
        old_leaves
            .iter()
            .for_each(|&(index, leaf)| self.sums[leaf].scratch = index);
        match *old_leaves {
            [] => {
                let mut leaf = ROOT;
                while let Some([left, _]) = self.topology.children(leaf) {
                    leaf = left;
                }
                if self.sums[leaf].terms != ZERO {
                    self.insert_zero_sibling(leaf)?;
                    leaf = self.topology.get_parent_link(leaf).2;
                }
                self.insert_zero_sibling(leaf)
            }
            [(_, leaf)] => self.insert_zero_sibling(leaf),
            _ => {
                let leaves: Vec<NodeId> = old_leaves.iter().map(|&(_, leaf)| leaf).collect();
                let (subtree_root, rotations) = self.topology.gather_leaves(&leaves);
                for rotation in rotations {
                    self.rotate(rotation)?;
                }
                Ok(subtree_root)
            }
        }
    }

    /// Associativity: defines `uncle + sibling`, and makes the grandparent its sum with `node`.
    fn rotate(&mut self, rotation: Rotation) -> Result<(), ProofStop> {
        let Rotation {
            parent,
            grandparent,
            side,
            parent_side,
            ..
        } = rotation;
        let modulus = self.modulus;
        let [node, sibling, uncle] =
            [rotation.node, rotation.sibling, rotation.uncle].map(|node| self.sums[node].terms);

        let (mut terms, mut lower_table, mut lower_clauses) = (
            [FALSE; MAX_MODULUS],
            ClauseIdTable::default(),
            self.allocate_lemmas(),
        );
        for (i, first) in iter_residues(&uncle) {
            for (j, second) in iter_residues(&sibling) {
                let term = self.get_or_create_term(&mut terms, (i + j) % modulus)?;
                lower_table.set(
                    side,
                    i,
                    j,
                    self.proof.add_hinted_clause(
                        &[term, -first, -second],
                        &[],
                        &mut lower_clauses,
                    )?,
                );
            }
        }

        let (mut upper_table, mut upper_clauses) =
            (ClauseIdTable::default(), self.allocate_lemmas());
        let (old_parent, old_grandparent) = (&self.sums[parent], &self.sums[grandparent]);
        let offset = (old_parent.offset + old_grandparent.offset) % modulus;
        for (residue, term) in iter_residues(&terms) {
            for (k, third) in iter_residues(&node) {
                self.hints.clear();
                for (i, _) in iter_residues(&uncle) {
                    let j = (residue + modulus - i) % modulus;
                    let Some(definition) = lower_table.get(side, i, j) else {
                        continue;
                    };
                    self.hints.push(-definition);
                    self.hints.extend(old_parent.table.get(side, k, j));
                    self.hints.extend(old_grandparent.table.get(
                        parent_side,
                        (k + j + old_parent.offset) % modulus,
                        i,
                    ));
                }
                let clause = [
                    -term,
                    -third,
                    old_grandparent.terms[(residue + k + offset) % modulus],
                ];
                upper_table.set(
                    parent_side,
                    residue,
                    k,
                    self.proof
                        .add_hinted_clause(&clause, &self.hints, &mut upper_clauses)?,
                );
            }
        }
        (self.sums[parent].terms, self.sums[parent].offset) = (terms, 0);
        self.sums[grandparent].offset = offset;
        self.replace_clauses(grandparent, upper_table, upper_clauses)?;
        self.replace_clauses(parent, lower_table, lower_clauses)
    }

    /// Replaces `leaf` by `leaf + 0`, and returns the new node. The sibling is aliased as `sibling
    /// + 0`, which needs no clauses, and a rotation moves the 0 next to `leaf`.
    fn insert_zero_sibling(&mut self, leaf: NodeId) -> Result<NodeId, ProofStop> {
        let (parent, side, sibling) = self.topology.get_parent_link(leaf);
        let (alias, zero) = (
            self.create_node(self.sums[sibling].terms),
            self.create_node(ZERO),
        );
        self.topology.set_child(parent, 1 - side, alias);
        self.topology.set_children(alias, [sibling, zero]);
        let rotation = self.topology.rotate(sibling);
        self.rotate(rotation)?;
        Ok(alias)
    }

    /// Removes a constant leaf and its parent, whose offset goes to the grandparent.
    pub fn remove_constant(&mut self, constant: NodeId) -> Result<(), ProofStop> {
        let (parent, side, sibling) = self.topology.get_parent_link(constant);
        let (grandparent, parent_side, uncle) = self.topology.get_parent_link(parent);
        let (mut table, mut clauses) = (ClauseIdTable::default(), self.allocate_lemmas());
        let (parent_sum, grandparent_sum) = (&self.sums[parent], &self.sums[grandparent]);
        let offset = (parent_sum.offset + grandparent_sum.offset) % self.modulus;
        for (j, second) in iter_residues(&self.sums[sibling].terms) {
            for (i, first) in iter_residues(&self.sums[uncle].terms) {
                self.hints.clear();
                self.hints.extend(parent_sum.table.get(side, 0, j));
                self.hints.extend(grandparent_sum.table.get(
                    parent_side,
                    (j + parent_sum.offset) % self.modulus,
                    i,
                ));
                let clause = [
                    -first,
                    -second,
                    grandparent_sum.terms[(i + j + offset) % self.modulus],
                ];
                table.set(
                    parent_side,
                    j,
                    i,
                    self.proof
                        .add_hinted_clause(&clause, &self.hints, &mut clauses)?,
                );
            }
        }
        self.sums[grandparent].offset = offset;
        self.replace_clauses(grandparent, table, clauses)?;
        self.topology.set_child(grandparent, parent_side, sibling);
        self.release_node(parent)?;
        self.release_node(constant)
    }

    /// Returns `terms[residue]`, allocating a new variable on first use.
    pub fn get_or_create_term(
        &mut self,
        terms: &mut Terms,
        residue: usize,
    ) -> Result<Term, ProofStop> {
        if terms[residue] == FALSE {
            terms[residue] = self.proof.new_variable()?;
        }
        Ok(terms[residue])
    }

    pub fn create_node(&mut self, terms: Terms) -> NodeId {
        let node = self.topology.create_node();
        self.sums
            .resize_with(self.sums.len().max(node + 1), PartialSum::default);
        (self.sums[node].terms, self.sums[node].offset) = (terms, 0);
        node
    }

    pub fn release_node(&mut self, node: NodeId) -> Result<(), ProofStop> {
        self.topology.release_node(node);
        self.sums[node].table = ClauseIdTable::default();
        self.proof.delete(&mut self.sums[node].clauses)
    }

    pub fn replace_clauses(
        &mut self,
        node: NodeId,
        table: ClauseIdTable,
        clauses: Lemmas,
    ) -> Result<(), ProofStop> {
        self.sums[node].table = table;
        let old_clauses = std::mem::replace(&mut self.sums[node].clauses, clauses);
        self.recycle_lemmas(old_clauses)
    }

    pub fn allocate_lemmas(&mut self) -> Lemmas {
        self.lemma_pool.pop().unwrap_or_default()
    }

    pub fn recycle_lemmas(&mut self, mut lemmas: Lemmas) -> Result<(), ProofStop> {
        self.proof.delete(&mut lemmas)?;
        self.lemma_pool.push(lemmas);
        Ok(())
    }
}
