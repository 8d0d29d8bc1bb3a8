//! Finds directly encoded XOR constraints: all 2^(k-1) clauses over k variables whose numbers of
//! negations have the same parity.

use std::ops::{Range, RangeInclusive};

use rustc_hash::{FxBuildHasher, FxHashMap};
use toughnut_cnf::{Formula, Lists, Lit};

use super::equations::Equations;

const MAX_XOR_LENGTH: usize = 20;

/// Finds the directly encoded XOR constraints. The result is empty if all have two variables, since
/// the implication graph handles equivalences.
pub fn recover_xors(formula: &Formula) -> Equations {
    let mut equations = Equations::default();
    recover_xors_by_length(formula, 3..=MAX_XOR_LENGTH, &mut equations);
    if equations.len() > 0 {
        recover_xors_by_length(formula, 2..=2, &mut equations);
    }
    equations
}

fn recover_xors_by_length(
    formula: &Formula,
    lengths: RangeInclusive<usize>,
    equations: &mut Equations,
) {
    let (mut first_clause, mut sorted_clause, mut forbidden_assignments) =
        (Vec::new(), Vec::new(), Vec::new());
    for group in group_candidates(formula, lengths).iter() {
        let length = formula.clause(group[0] as usize).len();
        if group.len() < 1 << (length - 1) {
            continue;
        }
        sort_by_variable(formula.clause(group[0] as usize), &mut first_clause);
        let is_odd = forbids_even(&first_clause);
        forbidden_assignments.clear();
        for &clause in group {
            sort_by_variable(formula.clause(clause as usize), &mut sorted_clause);
            if iter_variables(&sorted_clause).eq(iter_variables(&first_clause))
                && forbids_even(&sorted_clause) == is_odd
            {
                let bits = sorted_clause
                    .iter()
                    .rev()
                    .map(|&literal| u32::from(literal < 0));
                forbidden_assignments
                    .push((bits.fold(0, |assignment, bit| 2 * assignment + bit), clause));
            }
        }
        forbidden_assignments.sort_unstable();
        forbidden_assignments.dedup_by_key(|(assignment, _)| *assignment);
        if forbidden_assignments.len() == 1 << (length - 1)
            && first_clause.windows(2).all(|pair| pair[0] != -pair[1])
        {
            equations.add_xor(
                iter_variables(&first_clause),
                is_odd,
                forbidden_assignments.iter().map(|&(_, clause)| clause),
            );
        }
    }
}

/// Groups clauses by their signatures. A counting Bloom filter first drops those whose signature is
/// too rare, which in most formulas is nearly all.
fn group_candidates(formula: &Formula, lengths: RangeInclusive<usize>) -> Lists<u32> {
    let mut runs: Vec<ClauseRun> = Vec::new();
    let mut clause_count = 0usize;
    for (index, clause) in (0..).zip(formula.clauses()) {
        if !lengths.contains(&clause.len()) {
            continue;
        }
        clause_count += 1;
        let signature = compute_signature(clause);
        match runs.last_mut() {
            Some(run)
                if run.signature == signature
                    && run.clauses().end == index
                    && run.length < u8::MAX =>
            {
                run.length += 1
            }
            _ => runs.push(ClauseRun {
                signature,
                start: index,
                length: 1,
                min_clauses: 1 << (clause.len() - 1).min(7),
            }),
        }
    }
    let mut counts = vec![0u8; (2 * clause_count).next_power_of_two()];
    let mask = counts.len() - 1;
    for run in &runs {
        let count = &mut counts[run.signature as usize & mask];
        *count = count.saturating_add(run.length);
    }
    runs.retain(|run| counts[run.signature as usize & mask] >= run.min_clauses);

    let mut groups = FxHashMap::with_capacity_and_hasher(runs.len(), FxBuildHasher);
    let get_group = |run: &ClauseRun| {
        let next_group = groups.len() as u32;
        *groups.entry(run.signature).or_insert(next_group)
    };
    let group_by_run: Vec<u32> = runs.iter().map(get_group).collect();
    let members = group_by_run
        .iter()
        .zip(&runs)
        .flat_map(|(&group, run)| run.clauses().map(move |clause| (group as usize, clause)));
    Lists::from_pairs(groups.len(), members)
}

/// Consecutive clauses with one signature. Most generators write an XOR as a single run.
struct ClauseRun {
    signature: u64,
    start: u32,
    length: u8,
    /// A lower bound on the XOR's clause count.
    min_clauses: u8,
}

impl ClauseRun {
    fn clauses(&self) -> Range<u32> {
        self.start..self.start + u32::from(self.length)
    }
}

/// A hash of the variables, in any order, and of the parity of the negations.
#[inline]
fn compute_signature(clause: &[Lit]) -> u64 {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    let mix_bits = |value: u64| {
        let product = value.wrapping_mul(GOLDEN_RATIO);
        product ^ product >> 32
    };
    let hashes = iter_variables(clause).map(|variable| mix_bits(mix_bits(variable.into())));
    hashes.fold(forbids_even(clause).into(), u64::wrapping_add)
}

/// Whether the assignment that falsifies `clause` has an even number of true variables.
#[inline]
fn forbids_even(clause: &[Lit]) -> bool {
    clause.iter().fold(0, |signs, literal| signs ^ literal) >= 0
}

fn iter_variables(clause: &[Lit]) -> impl Iterator<Item = u32> {
    clause.iter().map(|literal| literal.unsigned_abs())
}

fn sort_by_variable(clause: &[Lit], sorted_clause: &mut Vec<Lit>) {
    sorted_clause.clear();
    sorted_clause.extend_from_slice(clause);
    sorted_clause.sort_unstable_by_key(|literal| literal.abs());
}
