//! Adds an equation to a [`SumTree`], by replacing the subtree over the row's old terms with one
//! over its new terms.

use std::ops::Range;

use super::row::{JoinedCase, Row, RowKind};
use super::splay_tree::{NodeId, ROOT};
use super::sum_tree::{ClauseIdTable, MAX_MODULUS, PartialSum, SumTree, ZERO, iter_residues};
use crate::proof::{FALSE, Lemmas, ProofStop, TRUE, Term};

/// A child of the node that is being built, which sums a range of the row's literals.
struct Operand {
    node: NodeId,
    range: Range<usize>,
    /// For each case of the range, the value of that sum.
    residues: Vec<usize>,
    /// By case, the clause that forces the node's term. A leaf has none.
    definitions: Vec<Option<i64>>,
}

/// The changes to the sum from adding one equation.
pub struct SumUpdate<'a> {
    /// The equation's row, with the variables retained in the sum first.
    pub row: &'a Row,
    /// The new, nonzero coefficients of the retained variables.
    pub coefficients: &'a [usize],
    /// The row index and the leaf of each variable that is currently in the sum.
    pub old_leaves: &'a [(usize, NodeId)],
    /// The value that the equation gives to the added terms.
    pub constant: usize,
}

impl SumTree<'_, '_> {
    /// Adds a multiple of an equation to the sum, and returns the leaves of the retained variables.
    ///
    /// The row's old leaves are gathered under one node. In each case that the row allows, the old
    /// leaves and the new give that node the same residue, so it keeps its terms and nothing
    /// above it changes.
    pub fn add_equation(&mut self, update: &SumUpdate) -> Result<Vec<NodeId>, ProofStop> {
        let subtree_root = self.gather_leaves(update.old_leaves)?;
        let old_nodes = self.topology.collect_subtree(subtree_root);
        let offset_sum: usize = old_nodes.iter().map(|&node| self.sums[node].offset).sum();
        let offset = (offset_sum + self.modulus - update.constant) % self.modulus;
        let retained_range = 0..update.coefficients.len();

        let mut temporary_lemmas = self.allocate_lemmas();
        let mut case_clause_ids = Vec::new();
        for (case, residue) in self
            .compute_residues(update, &retained_range)
            .into_iter()
            .enumerate()
        {
            case_clause_ids.push(
                match self.sums[subtree_root].terms[(residue + offset) % self.modulus] {
                    TRUE => None,
                    term => {
                        self.derive_case(update, &old_nodes, case, term, &mut temporary_lemmas)?
                    }
                },
            );
        }
        self.proof.delete(&mut self.sums[subtree_root].clauses)?;
        old_nodes[1..]
            .iter()
            .try_for_each(|&node| self.release_node(node))?;
        self.sums[subtree_root].offset = offset;
        let mut leaves = Vec::with_capacity(retained_range.len());
        self.build_subtree(
            subtree_root,
            update,
            retained_range,
            &case_clause_ids,
            &mut leaves,
            &mut temporary_lemmas,
        )?;
        self.recycle_lemmas(temporary_lemmas)?;

        // With fewer than two variables, `build_subtree` has made the left child a constant.
        if let Some([constant, other]) = self.topology.children(subtree_root)
            && leaves.len() < 2
            && subtree_root != ROOT
        {
            self.remove_constant(constant)?;
            if leaves.is_empty() && self.topology.get_parent_link(other).0 != ROOT {
                self.remove_constant(other)?;
            }
        }
        Ok(leaves)
    }

    /// Derives that `case` of the retained variables implies `term` of the old subtree's root, by
    /// enumerating the values that the row allows for the other variables.
    fn derive_case(
        &mut self,
        update: &SumUpdate,
        old_nodes: &[NodeId],
        case: usize,
        term: Term,
        lemmas: &mut Lemmas,
    ) -> Result<Option<i64>, ProofStop> {
        let (row, retained_count) = (update.row, update.coefficients.len());
        let length = row.literals.len();
        let (at_least_one, exclusions) = match &row.kind {
            RowKind::Xor { clause_ids } => {
                return self.derive_xor_case(
                    row,
                    clause_ids,
                    old_nodes,
                    (retained_count, case),
                    term,
                    lemmas,
                );
            }
            RowKind::ExactlyOne {
                at_least_one,
                exclusions,
            } => (*at_least_one, exclusions),
        };
        let mut derive_literal_case = |tree: &mut Self, index: usize| {
            tree.hints.clear();
            let others = update
                .old_leaves
                .iter()
                .filter(|&&(other, _)| other != index);
            tree.hints
                .extend(others.map(|&(other, _)| exclusions[index * length + other]));
            tree.add_evaluation_hints(old_nodes, row, index);
            tree.proof.add_hinted_clause(
                &[-Term::from(row.literals[index]), term],
                &tree.hints,
                lemmas,
            )
        };
        if case < retained_count {
            return derive_literal_case(self, case);
        }
        let mut hints = Vec::new();
        for index in retained_count..length {
            hints.extend(derive_literal_case(self, index)?);
        }
        hints.push(at_least_one);
        self.set_clause(TRUE, row, &(0..retained_count), case, term);
        self.proof.add_hinted_clause(&self.clause, &hints, lemmas)
    }

    /// Derives that `case`, an assignment of the first `assigned_count` literals, implies `term`.
    fn derive_xor_case(
        &mut self,
        row: &Row,
        clause_ids: &[Option<i64>],
        old_nodes: &[NodeId],
        (assigned_count, case): (usize, usize),
        term: Term,
        lemmas: &mut Lemmas,
    ) -> Result<Option<i64>, ProofStop> {
        let completions = [case, case | 1 << assigned_count];
        match row.literals.len() - assigned_count {
            0 => {
                self.hints.clear();
                match clause_ids[case] {
                    Some(id) => self.hints.push(id),
                    None => self.add_evaluation_hints(old_nodes, row, case),
                }
            }
            1 => {
                let forbidden_index = usize::from(clause_ids[case].is_none());
                self.hints.clear();
                self.hints.extend(clause_ids[completions[forbidden_index]]);
                self.add_evaluation_hints(old_nodes, row, completions[1 - forbidden_index]);
            }
            _ => {
                let mut derive_branch = |case| {
                    self.derive_xor_case(
                        row,
                        clause_ids,
                        old_nodes,
                        (assigned_count + 1, case),
                        term,
                        lemmas,
                    )
                };
                let branches = [
                    derive_branch(completions[0])?,
                    derive_branch(completions[1])?,
                ];
                self.hints.clear();
                self.hints.extend(branches.into_iter().flatten());
            }
        }
        self.set_clause(TRUE, row, &(0..assigned_count), case, term);
        self.proof
            .add_hinted_clause(&self.clause, &self.hints, lemmas)
    }

    /// Adds the hints that propagate `case` of the entire row up the old subtree, until a conflict.
    fn add_evaluation_hints(&mut self, old_nodes: &[NodeId], row: &Row, case: usize) {
        let full_range = 0..row.literals.len();
        for &node in old_nodes.iter().rev() {
            let Some(children) = self.topology.children(node) else {
                continue;
            };
            let [left, right] = children.map(|child| {
                let PartialSum { terms, scratch, .. } = &self.sums[child];
                match self.topology.children(child) {
                    Some(_) => *scratch,
                    None if *terms != ZERO && row.is_true_in_case(&full_range, case, *scratch) => {
                        iter_residues(terms)
                            .last()
                            .map_or(0, |(residue, _)| residue)
                    }
                    None => 0,
                }
            });
            let sum = &mut self.sums[node];
            sum.scratch = (left + right + sum.offset) % self.modulus;
            self.hints.extend(sum.table.get(0, left, right));
            if sum.terms[sum.scratch] == FALSE {
                return;
            }
        }
    }

    /// Builds a balanced subtree below `node` over `range`. `case_clause_ids` holds, for each case
    /// of `range`, the id of the clause by which that case implies the node's term.
    fn build_subtree(
        &mut self,
        node: NodeId,
        update: &SumUpdate,
        range: Range<usize>,
        case_clause_ids: &[Option<i64>],
        leaves: &mut Vec<NodeId>,
        temporary_lemmas: &mut Lemmas,
    ) -> Result<(), ProofStop> {
        let (row, modulus, middle) = (update.row, self.modulus, range.start + range.len() / 2);
        let left = self.create_operand(update, range.start..middle, temporary_lemmas)?;
        let right = self.create_operand(update, middle..range.end, temporary_lemmas)?;
        let PartialSum { terms, offset, .. } = self.sums[node];
        let (mut table, mut clauses) = (ClauseIdTable::default(), self.allocate_lemmas());
        let is_left_a_leaf = left.definitions.is_empty();

        // Resolve away the cases of the right range, leaving the right child's term. Then do the
        // same for the left.
        for (j, second) in iter_residues(&self.sums[right.node].terms) {
            let mut case_ids = Vec::with_capacity(left.residues.len());
            for (case, &i) in left.residues.iter().enumerate() {
                self.hints.clear();
                for other in right.cases_with(j) {
                    self.hints.extend(right.rat_hint(other));
                    self.hints.extend(
                        match row.join_cases(&left.range, case, &right.range, other) {
                            JoinedCase::Case(joined_case) => case_clause_ids[joined_case],
                            JoinedCase::Excluded(id) => Some(id),
                        },
                    );
                }
                self.set_clause(
                    second,
                    row,
                    &left.range,
                    case,
                    terms[(i + j + offset) % modulus],
                );
                let lemmas = if is_left_a_leaf {
                    &mut clauses
                } else {
                    &mut *temporary_lemmas
                };
                case_ids.push(
                    self.proof
                        .add_hinted_clause(&self.clause, &self.hints, lemmas)?,
                );
            }
            for (i, first) in iter_residues(&self.sums[left.node].terms) {
                let id = if is_left_a_leaf {
                    left.cases_with(i).find_map(|case| case_ids[case])
                } else {
                    self.hints.clear();
                    self.hints.extend(
                        left.cases_with(i)
                            .flat_map(|case| [left.rat_hint(case), case_ids[case]])
                            .flatten(),
                    );
                    let clause = [-first, -second, terms[(i + j + offset) % modulus]];
                    self.proof
                        .add_hinted_clause(&clause, &self.hints, &mut clauses)?
                };
                table.set(0, i, j, id);
            }
        }
        self.replace_clauses(node, table, clauses)?;
        self.topology.set_children(node, [left.node, right.node]);
        for child in [left, right] {
            match child.range.len() {
                0 => {}
                1 => leaves.push(child.node),
                _ => self.build_subtree(
                    child.node,
                    update,
                    child.range,
                    &child.definitions,
                    leaves,
                    temporary_lemmas,
                )?,
            }
        }
        Ok(())
    }

    /// Creates the operand for `range`: a constant, a leaf, or a node with newly defined variables.
    fn create_operand(
        &mut self,
        update: &SumUpdate,
        range: Range<usize>,
        lemmas: &mut Lemmas,
    ) -> Result<Operand, ProofStop> {
        let residues = self.compute_residues(update, &range);
        let (mut terms, mut definitions) = ([FALSE; MAX_MODULUS], Vec::new());
        match range.len() {
            0 => terms = ZERO,
            1 => {
                let variable = Term::from(update.row.literals[range.start].abs());
                (terms[0], terms[update.coefficients[range.start]]) = (-variable, variable);
            }
            _ => {
                for (case, &residue) in residues.iter().enumerate() {
                    let term = self.get_or_create_term(&mut terms, residue)?;
                    self.set_clause(-term, update.row, &range, case, FALSE);
                    definitions.push(self.proof.add_hinted_clause(&self.clause, &[], lemmas)?);
                }
            }
        }
        Ok(Operand {
            node: self.create_node(terms),
            range,
            residues,
            definitions,
        })
    }

    /// By case, the new sum over a `range` of the retained variables.
    fn compute_residues(&self, update: &SumUpdate, range: &Range<usize>) -> Vec<usize> {
        let compute_residue = |case| {
            let indices = range
                .clone()
                .filter(|&index| update.row.is_true_in_case(range, case, index));
            indices
                .map(|index| update.coefficients[index])
                .sum::<usize>()
                % self.modulus
        };
        (0..update.row.case_count(range))
            .map(compute_residue)
            .collect()
    }

    /// Sets `self.clause` to `premise ∧ case → conclusion`, with the premise as its pivot.
    fn set_clause(
        &mut self,
        premise: Term,
        row: &Row,
        range: &Range<usize>,
        case: usize,
        conclusion: Term,
    ) {
        self.clause.clear();
        self.clause.push(-premise);
        row.negate_case(range, case, &mut self.clause);
        self.clause.push(conclusion);
    }
}

impl Operand {
    fn cases_with(&self, residue: usize) -> impl Iterator<Item = usize> {
        (0..self.residues.len()).filter(move |&case| self.residues[case] == residue)
    }

    /// The hint that opens the RAT group for a case's definition.
    fn rat_hint(&self, case: usize) -> Option<i64> {
        self.definitions.get(case)?.map(|id| -id)
    }
}
