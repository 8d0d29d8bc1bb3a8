//! The set of coin counts that the solutions for one colour attain.
//!
//! With each path's bit as a spin ±1, the coin count is a quadratic form in the spins, which
//! dynamic programming fixes one at a time. Fixed spins with equal coefficients towards all free
//! spins form a group, and the state stores only each group's sum. Groups are found by comparing
//! coefficients, so their number affects only the running time.

use std::ops::Range;

use toughnut_boards::Square;

use super::diagonals::{CoinTerm, Diagonals};
use crate::counting::transfer::TransferProblem;

/// The maximum number of states that are visited for one colour.
const MAX_STATES: usize = 1 << 24;
const MAX_GROUPS: usize = 4;

/// Which coin counts to compute.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SpectrumDetail {
    /// Only the minimum and the maximum coin count.
    Extremes,
    AllCounts,
}

/// Twice the coin count, as `constant` minus the sum over path pairs (a, b) of coefficient(a, b) ·
/// spin(a) · spin(b).
struct QuadraticForm {
    constant: i32,
    path_count: usize,
    coefficients: Vec<i32>,
}

/// The state transition that fixes one path's spin; see [`SpinState::advance`].
struct SpinTransition {
    couplings: Vec<i32>,
    targets: Vec<(usize, i16)>,
}

impl QuadraticForm {
    fn new(diagonals: &Diagonals) -> Self {
        let path_count = diagonals.path_count();
        let mut form = Self {
            constant: 0,
            path_count,
            coefficients: vec![0; path_count * path_count],
        };
        for square in diagonals.squares() {
            let CoinTerm {
                paths: [a, b],
                constant,
            } = diagonals.get_term(square);
            let sign = if constant { -1 } else { 1 };
            if a == b {
                form.constant += 1 - sign;
            } else {
                form.constant += 1;
                form.coefficients[a * path_count + b] += sign;
                form.coefficients[b * path_count + a] += sign;
            }
        }
        form
    }

    fn row(&self, path: usize) -> &[i32] {
        &self.coefficients[path * self.path_count..][..self.path_count]
    }

    /// Adds `path` to the groups of `representatives`. `None` if they exceed [`MAX_GROUPS`].
    fn fix_spin(&self, representatives: &mut Vec<usize>, path: usize) -> Option<SpinTransition> {
        let couplings = representatives
            .iter()
            .map(|&other| self.row(other)[path])
            .collect();
        representatives.push(path);
        let targets;
        (*representatives, targets) = self.merge_groups(representatives, path + 1);
        (representatives.len() <= MAX_GROUPS).then_some(SpinTransition { couplings, targets })
    }

    /// Merges groups with equal or opposite coefficients towards the paths from `first_free` on.
    /// Returns the new representatives, and the new group and sign of each old one.
    fn merge_groups(
        &self,
        representatives: &[usize],
        first_free: usize,
    ) -> (Vec<usize>, Vec<(usize, i16)>) {
        let mut merged_groups: Vec<usize> = Vec::new();
        let assign_group = |&path: &usize| {
            let coefficients = &self.row(path)[first_free..];
            if coefficients.iter().all(|&coefficient| coefficient == 0) {
                return (0, 0);
            }
            let is_equivalent = |&(group, sign): &(usize, i16)| {
                coefficients
                    .iter()
                    .zip(&self.row(merged_groups[group])[first_free..])
                    .all(|(&a, &b)| a == i32::from(sign) * b)
            };
            let existing_group = (0..merged_groups.len())
                .flat_map(|group| [(group, 1), (group, -1)])
                .find(is_equivalent);
            existing_group.unwrap_or_else(|| {
                merged_groups.push(path);
                (merged_groups.len() - 1, 1)
            })
        };
        let targets = representatives.iter().map(assign_group).collect();
        (merged_groups, targets)
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct SpinState {
    sums: [i16; MAX_GROUPS],
    /// The partial value of the quadratic form.
    doubled_coin_count: i32,
    /// Twice the index of the previous state, plus the path's bit.
    predecessor: u32,
}

pub(super) struct Spectrum {
    diagonals: Diagonals,
    /// For each path, the back pointers of the states reached by fixing its spin.
    predecessors: Vec<Vec<u32>>,
    /// The number of coins of each final state, ascending.
    counts: Vec<usize>,
}

impl Spectrum {
    /// Returns `None` if [`MAX_STATES`] or [`MAX_GROUPS`] is exceeded.
    fn new(diagonals: Diagonals, detail: SpectrumDetail) -> Option<Self> {
        let form = QuadraticForm::new(&diagonals);
        let mut states = vec![SpinState {
            doubled_coin_count: form.constant,
            ..SpinState::default()
        }];
        let (mut representatives, mut predecessors, mut budget) =
            (Vec::new(), Vec::new(), MAX_STATES);
        for path in 0..form.path_count {
            // The state count rarely decreases, so abort if the current count for each remaining
            // path would exceed the budget.
            budget.checked_sub(states.len() * (form.path_count - path))?;
            budget -= states.len();
            let SpinTransition { couplings, targets } =
                form.fix_spin(&mut representatives, path)?;
            let branch_on_bit = |bit: u32| {
                states
                    .iter()
                    .zip(0_u32..)
                    .map(move |(state, position)| (state, 2 * position + bit))
            };
            let successors = branch_on_bit(0)
                .chain(branch_on_bit(1))
                .map(|(state, predecessor)| state.advance(predecessor, &couplings, &targets));
            states = prune_states(successors.collect(), detail);
            predecessors.push(states.iter().map(|state| state.predecessor).collect());
        }
        let counts = states
            .iter()
            .map(|state| state.doubled_coin_count as usize / 2)
            .collect();
        Some(Self {
            diagonals,
            predecessors,
            counts,
        })
    }

    /// The computed coin counts, in ascending order. Never empty.
    pub fn counts(&self) -> &[usize] {
        &self.counts
    }

    /// The index of the first count that is at least `min_coins`.
    pub fn lower_bound(&self, min_coins: usize) -> usize {
        self.counts
            .partition_point(|&coin_count| coin_count < min_coins)
    }

    /// Reconstructs a solution with `coin_count` coins, which must be in `counts`.
    pub fn find_placement(&self, coin_count: usize) -> Vec<Square> {
        let mut position = self.lower_bound(coin_count);
        let mut bits = vec![false; self.predecessors.len()];
        for (bit, predecessors) in bits.iter_mut().zip(&self.predecessors).rev() {
            *bit = predecessors[position] % 2 == 1;
            position = predecessors[position] as usize / 2;
        }
        self.diagonals.place_coins(|path| bits[path])
    }
}

impl SpinState {
    /// Fixes the next path's spin. `couplings` are its coefficients with the existing groups, and
    /// `targets` give the new group and sign of those groups and of the path.
    fn advance(&self, predecessor: u32, couplings: &[i32], targets: &[(usize, i16)]) -> Self {
        let spin: i16 = if predecessor % 2 == 1 { -1 } else { 1 };
        let field: i32 = couplings
            .iter()
            .zip(self.sums)
            .map(|(coupling, sum)| coupling * i32::from(sum))
            .sum();
        let mut sums = [0; MAX_GROUPS];
        for (&(group, sign), sum) in targets
            .iter()
            .zip(self.sums[..couplings.len()].iter().chain([&spin]))
        {
            sums[group] += sign * sum;
        }
        Self {
            sums,
            doubled_coin_count: self.doubled_coin_count - i32::from(spin) * field,
            predecessor,
        }
    }
}

/// The dynamic programme of `Spectrum` as a transfer matrix that counts solutions by coin count. A
/// move assigns a path's bit. The first bit is fixed to 0, since flipping all bits is a symmetry.
pub(super) struct SpinSystem {
    constant: i32,
    transitions: Vec<SpinTransition>,
    /// The required coin count, if any.
    target_count: Option<usize>,
}

impl SpinSystem {
    pub fn new(diagonals: &Diagonals, target_count: Option<usize>) -> Option<Self> {
        let (form, mut representatives) = (QuadraticForm::new(diagonals), Vec::new());
        let transitions =
            (0..form.path_count).map(|path| form.fix_spin(&mut representatives, path));
        Some(Self {
            constant: form.constant,
            transitions: transitions.collect::<Option<_>>()?,
            target_count,
        })
    }

    /// The number of coins of a final state.
    pub fn count_coins(&self, state: &[u64]) -> usize {
        (self.constant + state[1] as i32) as usize / 2
    }
}

/// State word 0 packs the group sums; word 1 is the partial quadratic form without its constant.
impl TransferProblem for SpinSystem {
    fn layer_count(&self) -> usize {
        self.transitions.len()
    }

    fn word_count(&self) -> usize {
        2
    }

    fn list_moves(&self, layer: usize, _: &[u64]) -> Range<usize> {
        0..if layer == 0 { 1 } else { 2 }
    }

    fn apply_move(&self, layer: usize, choice: usize, state: &[u64], next: &mut [u64]) -> bool {
        let current = SpinState {
            sums: std::array::from_fn(|group| (state[0] >> (16 * group)) as i16),
            doubled_coin_count: state[1] as i32,
            predecessor: 0,
        };
        let SpinTransition { couplings, targets } = &self.transitions[layer];
        let successor = current.advance(choice as u32, couplings, targets);
        let sums = successor.sums.iter().rev();
        next[0] = sums.fold(0, |word, &sum| word << 16 | u64::from(sum as u16));
        next[1] = successor.doubled_coin_count as u64;
        layer + 1 < self.layer_count()
            || self
                .target_count
                .is_none_or(|coin_count| coin_count == self.count_coins(next))
    }
}

/// Sorts and deduplicates `states`, and drops those that `detail` does not need.
fn prune_states(mut states: Vec<SpinState>, detail: SpectrumDetail) -> Vec<SpinState> {
    states.sort();
    states.dedup_by_key(|state| (state.sums, state.doubled_coin_count));
    if detail == SpectrumDetail::AllCounts {
        return states;
    }
    let groups = states.chunk_by(|a, b| a.sums == b.sums);
    groups
        .flat_map(|run| run.first().into_iter().chain(run[1..].last()))
        .copied()
        .collect()
}

/// The spectra of black coins and of red coins, unless either exceeds the limits.
pub(super) fn compute_spectra(
    [black, red]: [Diagonals; 2],
    detail: SpectrumDetail,
) -> Option<[Spectrum; 2]> {
    Some([Spectrum::new(black, detail)?, Spectrum::new(red, detail)?])
}

/// The minimum and maximum total coin count.
pub(super) fn sum_extremes(spectra: &[Spectrum; 2]) -> (usize, usize) {
    let min = spectra
        .iter()
        .filter_map(|spectrum| spectrum.counts.first())
        .sum();
    let max = spectra
        .iter()
        .filter_map(|spectrum| spectrum.counts.last())
        .sum();
    (min, max)
}
