//! Unoptimised reference checkers that follow the definitions directly.

use std::collections::{BTreeMap, BTreeSet};

use toughnut_verifier::Deletions;

use crate::steps::{Clause, Lemma, Step};

type LiteralSet = BTreeSet<i32>;
/// In a witness, the image of a literal that is made true.
const TRUE: i32 = i32::MAX;
type Witness = BTreeMap<i32, i32>;

pub fn to_literal_set(clause: &[i32]) -> LiteralSet {
    clause.iter().copied().collect()
}

pub fn is_satisfiable(formula: &[Clause]) -> bool {
    toughnut_oracle::has_model(&toughnut_cnf::Formula::from_clauses(formula))
}

/// Extends `assignment` with the negation of `clause`. Returns `None` on a conflict.
fn assume_negation(mut assignment: LiteralSet, clause: &[i32]) -> Option<LiteralSet> {
    assignment.extend(clause.iter().map(|literal| -literal));
    let is_consistent = assignment
        .iter()
        .all(|literal| !assignment.contains(&-literal));
    is_consistent.then_some(assignment)
}

fn get_non_false_literals(clause: &[i32], assignment: &LiteralSet) -> Vec<i32> {
    let mut literals: Vec<_> = clause.to_vec();
    literals.retain(|literal| !assignment.contains(&-literal));
    literals.sort_unstable();
    literals.dedup();
    literals
}

/// Extends `assignment` by unit propagation to a fixpoint. Returns `None` on a conflict.
fn propagate(formula: &[Clause], mut assignment: LiteralSet) -> Option<LiteralSet> {
    loop {
        let assigned_count = assignment.len();
        for clause in formula {
            match get_non_false_literals(clause, &assignment)[..] {
                [] => return None,
                [unit] => _ = assignment.insert(unit),
                _ => {}
            }
        }
        if assignment.len() == assigned_count {
            return Some(assignment);
        }
    }
}

pub fn propagates_to_conflict(formula: &[Clause]) -> bool {
    propagate(formula, LiteralSet::new()).is_none()
}

/// Returns the explicit witness, or else one for each pivot. `None` if it is inconsistent.
fn build_witnesses(lemma: &Lemma) -> Option<Vec<Witness>> {
    let build_witness = |pairs: &[[i32; 2]]| {
        let mut witness = Witness::new();
        for [from, to] in pairs.iter().flat_map(|&[a, b]| [[a, b], [-a, -b]]) {
            if *witness.entry(from).or_insert(to) != to {
                return None;
            }
        }
        Some(witness)
    };
    let Some(assigned_literals) = &lemma.witness else {
        return lemma
            .clause
            .iter()
            .map(|&p| build_witness(&[[p, TRUE]]))
            .collect();
    };
    let pivot = lemma.clause[0];
    let is_remapped = lemma
        .substitution
        .iter()
        .any(|pair| pair[0].abs() == pivot.abs());
    let assigned_literals = assigned_literals
        .iter()
        .chain((!is_remapped).then_some(&pivot));
    let pairs: Vec<_> = assigned_literals.map(|&literal| [literal, TRUE]).collect();
    Some(vec![build_witness(
        &[pairs, lemma.substitution.clone()].concat(),
    )?])
}

/// Returns the image of `clause` under `witness`, or `None` if `witness` satisfies it.
fn apply_witness(clause: &[i32], witness: &Witness) -> Option<Clause> {
    let mut images: Clause = clause
        .iter()
        .map(|l| *witness.get(l).unwrap_or(l))
        .collect();
    images.retain(|&literal| literal != -TRUE);
    (!images.contains(&TRUE)).then_some(images)
}

/// Whether the lemma is RUP, or RAT, PR or SR.
pub fn is_redundant(formula: &[Clause], lemma: &Lemma) -> bool {
    let propagate_negation = |assignment: &LiteralSet, clause: &[i32]| {
        assume_negation(assignment.clone(), clause)
            .and_then(|assignment| propagate(formula, assignment))
    };
    let Some(witnesses) = build_witnesses(lemma) else {
        return false;
    };
    let Some(assignment) = propagate_negation(&LiteralSet::new(), &lemma.clause) else {
        return true;
    };
    witnesses.iter().any(|witness| {
        let clauses = formula.iter().chain([&lemma.clause]);
        let mut images = clauses.filter_map(|clause| apply_witness(clause, witness));
        images.all(|image| propagate_negation(&assignment, &image).is_none())
    })
}

pub fn delete_clause(formula: &mut Vec<Clause>, clause: &[i32], deletions: Deletions) {
    let root_assignment = propagate(formula, LiteralSet::new()).unwrap_or_default();
    let is_reason = matches!(get_non_false_literals(clause, &root_assignment)[..], [literal] if root_assignment.contains(&literal));
    if !(is_reason && deletions == Deletions::Operational)
        && let Some(index) = formula
            .iter()
            .position(|live_clause| to_literal_set(live_clause) == to_literal_set(clause))
    {
        formula.remove(index);
    }
}

/// The error holds the number of the first invalid step, if there is one.
pub fn check_unhinted(
    formula: &[Clause],
    proof: &[Step],
    deletions: Deletions,
) -> Result<(), Option<u64>> {
    let mut live_clauses = formula.to_vec();
    for (step_number, step) in (1..).zip(proof) {
        match step {
            _ if propagates_to_conflict(&live_clauses) => break,
            Step::Add(lemma) if is_redundant(&live_clauses, lemma) => {
                live_clauses.push(lemma.clause.clone())
            }
            Step::Delete(clause) => delete_clause(&mut live_clauses, clause, deletions),
            _ => return Err(Some(step_number)),
        }
    }
    propagates_to_conflict(&live_clauses)
        .then_some(())
        .ok_or(None)
}

type LiveClauses = BTreeMap<i64, Clause>;

enum HintChainResult {
    Conflict,
    NoConflict(LiteralSet),
    NotUnit,
}

fn propagate_hints(
    live_clauses: &LiveClauses,
    assignment: &LiteralSet,
    clause: &[i32],
    hints: &[i64],
) -> HintChainResult {
    let Some(mut assignment) = assume_negation(assignment.clone(), clause) else {
        return HintChainResult::Conflict;
    };
    for hint in hints {
        match get_non_false_literals(&live_clauses[hint], &assignment)[..] {
            ref non_false_literals
                if non_false_literals
                    .iter()
                    .any(|literal| assignment.contains(literal)) => {}
            [] => return HintChainResult::Conflict,
            [unit] => _ = assignment.insert(unit),
            _ => return HintChainResult::NotUnit,
        }
    }
    HintChainResult::NoConflict(assignment)
}

fn is_valid_with_hints(live_clauses: &LiveClauses, lemma: &Lemma) -> bool {
    let is_known = |&id: &i64| id == -lemma.id || live_clauses.contains_key(&id.abs());
    let has_valid_ids = !live_clauses.contains_key(&lemma.id) && lemma.hints.iter().all(is_known);
    let Some(witnesses) = build_witnesses(lemma).filter(|_| has_valid_ids) else {
        return false;
    };
    let take_unit_hints =
        |hints: &[i64]| -> Vec<i64> { hints.iter().copied().take_while(|&id| id > 0).collect() };
    let assignment = match propagate_hints(
        live_clauses,
        &LiteralSet::new(),
        &lemma.clause,
        &take_unit_hints(&lemma.hints),
    ) {
        HintChainResult::Conflict => return true,
        HintChainResult::NotUnit => return false,
        HintChainResult::NoConflict(assignment) => assignment,
    };
    witnesses.iter().any(|witness| {
        live_clauses
            .iter()
            .chain([(&lemma.id, &lemma.clause)])
            .all(|(id, clause)| {
                let needs_check = |image: &Clause| {
                    *id == lemma.id || to_literal_set(image) != to_literal_set(clause)
                };
                let Some(image) = apply_witness(clause, witness).filter(needs_check) else {
                    return true;
                };
                let group = lemma.hints.iter().position(|&hint| hint == -id);
                let hints = group.map_or(Vec::new(), |index| {
                    take_unit_hints(&lemma.hints[index + 1..])
                });
                matches!(
                    propagate_hints(live_clauses, &assignment, &image, &hints),
                    HintChainResult::Conflict
                )
            })
    })
}

/// Like `check_unhinted`, for a proof with hints.
pub fn check_hinted(formula: &[Clause], proof: &[Step]) -> Result<(), Option<u64>> {
    let mut live_clauses: LiveClauses = (1..).zip(formula.iter().cloned()).collect();
    for (step_number, step) in (1..).zip(proof) {
        match step {
            _ if live_clauses.values().any(Vec::is_empty) => break,
            Step::Add(lemma) if is_valid_with_hints(&live_clauses, lemma) => {
                live_clauses.insert(lemma.id, lemma.clause.clone());
            }
            Step::DeleteIds(ids) => live_clauses.retain(|id, _| !ids.contains(id)),
            _ => return Err(Some(step_number)),
        }
    }
    live_clauses
        .values()
        .any(Vec::is_empty)
        .then_some(())
        .ok_or(None)
}

/// The extra requirement of cake_lpr and lsr-check: a non-RUP lemma has a hint group, in id order,
/// for each clause that its witness or its first literal modifies and does not satisfy, and then
/// for the lemma itself, unless the witness satisfies it.
pub fn has_all_groups(formula: &[Clause], proof: &[Step]) -> bool {
    let mut live_clauses: LiveClauses = (1..).zip(formula.iter().cloned()).collect();
    for step in proof {
        match step {
            Step::Add(lemma) => {
                let shared_hints: Vec<_> = lemma
                    .hints
                    .iter()
                    .copied()
                    .take_while(|&id| id > 0)
                    .collect();
                if let HintChainResult::NoConflict(_) = propagate_hints(
                    &live_clauses,
                    &LiteralSet::new(),
                    &lemma.clause,
                    &shared_hints,
                ) {
                    let witness = &build_witnesses(lemma).unwrap()[0];
                    let modified_clauses = live_clauses.iter().filter(|(_, clause)| {
                        apply_witness(clause, witness).is_some_and(|image| image != **clause)
                    });
                    let lemma_group = apply_witness(&lemma.clause, witness).map(|_| -lemma.id);
                    let actual_groups = lemma.hints.iter().copied().filter(|&id| id < 0);
                    if !modified_clauses
                        .map(|(id, _)| -id)
                        .chain(lemma_group)
                        .eq(actual_groups)
                    {
                        return false;
                    }
                }
                live_clauses.insert(lemma.id, lemma.clause.clone());
            }
            Step::DeleteIds(ids) => live_clauses.retain(|id, _| !ids.contains(id)),
            Step::Delete(_) => return false,
        }
    }
    true
}
