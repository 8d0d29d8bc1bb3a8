//! The DRAT counting proof for a Hall violator.
//!
//! The counter is a totalizer (Bailleux and Boufkhad) whose leaves are the active holes. A node's
//! k-th output means that at least k holes below it are occupied. If the children's counts are at
//! most i and j, clauses bound the parent's by i + j. Each pigeon increments the counts above the
//! hole that it occupies, and always the root's. A hole that no later pigeon uses is removed, and
//! its ancestors' counts are decremented by renaming outputs. Finally the root's count exceeds the
//! number of holes, which is a conflict.

use toughnut_modular::{EliminationOrder, LinearSystem};

use super::groups::Pigeonhole;
use crate::proof::{FALSE, Lemmas, ProofLogger, ProofStop, TRUE, Term};

/// The limit on the estimated proof size, above which no proof is written.
const MAX_PROOF_CLAUSES: u64 = 1_000_000_000;

pub struct HallViolator {
    problem: Pigeonhole,
    /// The order in which the violator's pigeons are counted, chosen to keep few holes active at
    /// once.
    order: EliminationOrder,
}

#[derive(Default)]
struct CounterNode {
    /// A unary counter over the active holes below the node: output `i` is true if more than `i`
    /// holes are occupied.
    outputs: Vec<Term>,
    /// The clauses that order `outputs` and relate them to the children's outputs.
    clauses: Lemmas,
}

impl CounterNode {
    fn get_at_least_term(&self, count: usize) -> Term {
        count.checked_sub(1).map_or(TRUE, |index| {
            self.outputs.get(index).copied().unwrap_or(FALSE)
        })
    }
}

/// Node 1 is the root, and node `n` has the children `2n` and `2n + 1`.
struct CounterTree<'a, 'p> {
    nodes: Vec<CounterNode>,
    proof: &'a mut ProofLogger<'p>,
    /// Lemmas to delete once the current pigeon has been counted.
    obsolete_lemmas: Vec<Lemmas>,
}

impl HallViolator {
    pub fn new(problem: Pigeonhole, pigeons: &[usize]) -> Self {
        let mut incidence = LinearSystem::new();
        for holes in problem.holes_by_pigeon.iter() {
            incidence.add_equation(holes.iter().map(|&hole| (hole, 1)), 1);
        }
        Self {
            order: EliminationOrder::new(&incidence, pigeons),
            problem,
        }
    }

    /// Each pigeon replaces the root's clauses, which are quadratic in the number of active holes.
    pub fn estimate_clauses(&self) -> u64 {
        let (pigeon_count, width) = (
            self.order.equations().len() as u64,
            self.order.width() as u64,
        );
        pigeon_count.saturating_mul(width * width / 8 + 4 * width + 1)
    }

    pub fn is_too_long(&self) -> bool {
        self.estimate_clauses() > MAX_PROOF_CLAUSES
    }

    pub fn write_refutation(&self, proof: &mut ProofLogger) -> Result<(), ProofStop> {
        let (order, holes_by_pigeon) = (&self.order, &self.problem.holes_by_pigeon);
        let (pigeon_count, width) = (order.equations().len(), order.width());
        if self.is_too_long() {
            let reason = format!(
                "{pigeon_count} clauses share too few at-most-one groups, but with {width} active groups the proof would exceed {MAX_PROOF_CLAUSES} clauses"
            );
            return Err(ProofStop::Aborted(reason));
        }
        let leaf_count = width.next_power_of_two().max(2);
        // Spread the slots over all leaves, so that sibling subtrees are balanced.
        let get_leaf = |hole: u32| leaf_count + order.slot(hole) * leaf_count / width;
        let iter_root_path =
            |leaf: usize| std::iter::successors(Some(leaf), |&node| (node > 1).then_some(node / 2));
        let mut tree = CounterTree {
            nodes: (0..2 * leaf_count)
                .map(|_| CounterNode::default())
                .collect(),
            proof,
            obsolete_lemmas: Vec::new(),
        };
        for &pigeon in order.equations() {
            let mut entries = Vec::new();
            for &hole in &holes_by_pigeon[pigeon] {
                let leaf = get_leaf(hole);
                if tree.nodes[leaf].outputs.is_empty() {
                    iter_root_path(leaf).for_each(|node| tree.nodes[node].outputs.push(FALSE));
                }
                entries.extend(
                    self.problem
                        .find_literals(pigeon, hole)
                        .map(|literal| (leaf, Term::from(literal))),
                );
            }
            entries.sort_unstable();
            tree.count_pigeon(1, leaf_count / 2, &entries)?;
            for &hole in holes_by_pigeon[pigeon]
                .iter()
                .filter(|&&hole| order.last_equation(hole) == pigeon)
            {
                iter_root_path(get_leaf(hole))
                    .for_each(|node| _ = tree.nodes[node].outputs.remove(0));
                tree.obsolete_lemmas
                    .push(std::mem::take(&mut tree.nodes[get_leaf(hole)].clauses));
            }
            tree.obsolete_lemmas
                .drain(..)
                .try_for_each(|mut lemmas| tree.proof.delete(&mut lemmas))?;
        }
        Ok(())
    }
}

impl CounterTree<'_, '_> {
    /// Counts one pigeon in the subtree at `node`, and returns the term for "the pigeon enters this
    /// subtree". `entries` are its `(leaf, literal)` pairs there, and `branch_bit` of a leaf's
    /// index selects the child.
    fn count_pigeon(
        &mut self,
        node: usize,
        branch_bit: usize,
        entries: &[(usize, Term)],
    ) -> Result<Term, ProofStop> {
        if entries.is_empty() {
            return Ok(FALSE);
        }
        if branch_bit == 0 {
            return self.occupy_hole(node, entries);
        }
        let (left_entries, right_entries) =
            entries.split_at(entries.partition_point(|(leaf, _)| leaf & branch_bit == 0));
        let is_entered = [
            self.count_pigeon(2 * node, branch_bit / 2, left_entries)?,
            self.count_pigeon(2 * node + 1, branch_bit / 2, right_entries)?,
        ];
        let mut temporary_lemmas = Lemmas::default();
        let is_entered = if node == 1 {
            TRUE
        } else {
            define_and_or(
                self.proof,
                is_entered[0],
                TRUE,
                is_entered[1],
                &mut temporary_lemmas,
            )?
        };

        let old_node = std::mem::take(&mut self.nodes[node]);
        let mut new_node = CounterNode::default();
        for count in 1..=old_node.outputs.len() {
            new_node.outputs.push(define_and_or(
                self.proof,
                old_node.get_at_least_term(count),
                old_node.get_at_least_term(count - 1),
                is_entered,
                &mut temporary_lemmas,
            )?);
        }
        // A pigeon cannot enter a subtree whose holes are all occupied.
        self.proof.add(
            &[
                -old_node.get_at_least_term(old_node.outputs.len()),
                -is_entered,
            ],
            &mut temporary_lemmas,
        )?;
        for pair in new_node.outputs.windows(2) {
            self.proof
                .add(&[-pair[1], pair[0]], &mut new_node.clauses)?;
        }
        let (left, right) = (&self.nodes[2 * node], &self.nodes[2 * node + 1]);
        for i in 0..=left.outputs.len() {
            for j in 0..=right.outputs.len() {
                // If a higher output is constantly true, its clause subsumes this one.
                if new_node.get_at_least_term(i + j + 2) != TRUE {
                    self.proof.add(
                        &[
                            -new_node.get_at_least_term(i + j + 1),
                            left.get_at_least_term(i + 1),
                            right.get_at_least_term(j + 1),
                        ],
                        &mut new_node.clauses,
                    )?;
                }
            }
        }
        self.nodes[node] = new_node;
        self.obsolete_lemmas
            .extend([temporary_lemmas, old_node.clauses]);
        Ok(is_entered)
    }

    /// Counts a pigeon at `leaf`, whose definitions remain to exclude the hole's later literals.
    fn occupy_hole(&mut self, leaf: usize, entries: &[(usize, Term)]) -> Result<Term, ProofStop> {
        let CounterNode { outputs, clauses } = &mut self.nodes[leaf];
        let mut is_entered = FALSE;
        for &(_, literal) in entries {
            self.proof.add(&[-outputs[0], -literal], clauses)?;
            is_entered = define_and_or(self.proof, is_entered, TRUE, literal, clauses)?;
        }
        if entries.len() > 1 {
            self.proof.add(&[-outputs[0], -is_entered], clauses)?;
        }
        outputs[0] = define_and_or(self.proof, outputs[0], TRUE, is_entered, clauses)?;
        Ok(is_entered)
    }
}

/// A term for `disjunct || (first && second)`.
fn define_and_or(
    proof: &mut ProofLogger,
    disjunct: Term,
    first: Term,
    second: Term,
    lemmas: &mut Lemmas,
) -> Result<Term, ProofStop> {
    Ok(match (disjunct, first, second) {
        (TRUE, ..) | (_, TRUE, TRUE) => TRUE,
        (_, FALSE, _) | (_, _, FALSE) => disjunct,
        (FALSE, TRUE, other) | (FALSE, other, TRUE) => other,
        _ => {
            let output = proof.new_variable()?;
            for clause in [
                [output, -disjunct, FALSE],
                [output, -first, -second],
                [-output, disjunct, first],
                [-output, disjunct, second],
            ] {
                proof.add(&clause, lemmas)?;
            }
            output
        }
    })
}
