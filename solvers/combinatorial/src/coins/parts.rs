//! Independent subsystems of a coin problem, and their weight distributions.

use num_bigint::BigUint;
use toughnut_boards::Square;

use super::diagonals::Diagonals;
use super::spectrum::SpinSystem;
use super::system::Component;
use crate::CountError;
use crate::counting::{CountBudget, transfer};

const OPERATION: &str = "weight enumeration";
const POLL_INTERVAL: u64 = 1 << 16;

/// `(coin_count, solution_count)` pairs, sorted by coin count.
pub(super) type WeightDistribution = Vec<(usize, BigUint)>;

/// An affine space of placements, which is never empty.
pub(super) trait PlacementSpace {
    fn dimension(&self) -> usize;

    /// Returns the placement whose free variables are the bits of `index`.
    fn get_placement(&self, index: u64) -> Vec<Square>;

    /// The step count of [`count_by_weight`](Self::count_by_weight), if known in advance.
    fn planned_steps(&self) -> u64 {
        0
    }

    fn count_by_weight(&self, budget: &mut CountBudget) -> Result<WeightDistribution, CountError>;

    /// Lists up to `max_count` solutions with exactly `coin_count` coins.
    fn list_by_weight(
        &self,
        coin_count: usize,
        max_count: usize,
        budget: &mut CountBudget,
    ) -> Result<Vec<Vec<Square>>, CountError>;
}

impl PlacementSpace for Diagonals {
    fn dimension(&self) -> usize {
        self.nullity()
    }

    fn get_placement(&self, index: u64) -> Vec<Square> {
        self.place_coins(|path| (1..=64).contains(&path) && index >> (path - 1) & 1 == 1)
    }

    fn count_by_weight(&self, budget: &mut CountBudget) -> Result<WeightDistribution, CountError> {
        let spin_system = build_spin_system(self, None)?;
        let final_states = transfer::compute_final_states(&spin_system, budget)?.into_iter();
        let mut distribution: Vec<_> = final_states
            .map(|(s, solution_count)| (spin_system.count_coins(&s), solution_count))
            .collect();
        distribution.sort_unstable();
        Ok(distribution)
    }

    fn list_by_weight(
        &self,
        coin_count: usize,
        max_count: usize,
        budget: &mut CountBudget,
    ) -> Result<Vec<Vec<Square>>, CountError> {
        let assignments = transfer::list_solutions(
            &build_spin_system(self, Some(coin_count))?,
            max_count,
            budget,
        )?;
        Ok(assignments
            .iter()
            .map(|bits| self.place_coins(|p| bits[p] == 1))
            .collect())
    }
}

fn build_spin_system(
    diagonals: &Diagonals,
    coin_count: Option<usize>,
) -> Result<SpinSystem, CountError> {
    SpinSystem::new(diagonals, coin_count).ok_or_else(|| {
        CountError::LimitExceeded("the board's diagonals exceed the limit on spin groups".into())
    })
}

impl PlacementSpace for Component {
    fn dimension(&self) -> usize {
        self.space.dimension
    }

    fn get_placement(&self, index: u64) -> Vec<Square> {
        self.place_coins(index).collect()
    }

    fn planned_steps(&self) -> u64 {
        let solution_count = 1_u64 << self.dimension().min(63);
        solution_count.saturating_mul(estimate_steps(self))
    }

    fn count_by_weight(&self, budget: &mut CountBudget) -> Result<WeightDistribution, CountError> {
        let mut counts = vec![0_u64; self.space.forms.len() + 1];
        let visit = |_, coin_count: usize| {
            counts[coin_count] += 1;
            true
        };
        for_each_solution(self, || budget.poll(), visit)?;
        let nonzero_counts = counts
            .into_iter()
            .enumerate()
            .filter(|&(_, solution_count)| solution_count > 0);
        Ok(nonzero_counts
            .map(|(coin_count, n)| (coin_count, n.into()))
            .collect())
    }

    fn list_by_weight(
        &self,
        coin_count: usize,
        max_count: usize,
        budget: &mut CountBudget,
    ) -> Result<Vec<Vec<Square>>, CountError> {
        let mut placements = Vec::new();
        let step_count = POLL_INTERVAL * estimate_steps(self);
        let visit = |index, weight| {
            if weight == coin_count {
                placements.push(self.get_placement(index));
            }
            placements.len() < max_count
        };
        for_each_solution(self, || budget.reserve_steps(OPERATION, step_count), visit)?;
        Ok(placements)
    }
}

/// Computes each part's distribution, after reserving their total steps from `budget`.
pub(super) fn compute_distributions(
    parts: &[Box<dyn PlacementSpace>],
    budget: &mut CountBudget,
) -> Result<Vec<WeightDistribution>, CountError> {
    let steps = parts.iter().map(|part| part.planned_steps());
    budget.reserve_steps(OPERATION, steps.fold(0, u64::saturating_add))?;
    parts
        .iter()
        .map(|part| part.count_by_weight(budget))
        .collect()
}

fn estimate_steps(component: &Component) -> u64 {
    2 + 2 * component.space.forms.len().div_ceil(64) as u64
}

/// Calls `visit` with each solution's free bits and coin count, until it returns false. In Gray
/// code order, consecutive solutions differ by one basis vector.
fn for_each_solution(
    component: &Component,
    mut poll: impl FnMut() -> Result<(), CountError>,
    mut visit: impl FnMut(u64, usize) -> bool,
) -> Result<(), CountError> {
    let (forms, dimension) = (&component.space.forms, component.dimension());
    let pack_vector = |bit: usize| -> Vec<u64> {
        let pack_word = |forms: &[u64]| forms.iter().fold(0, |acc, f| acc << 1 | f >> bit & 1);
        forms.chunks(64).map(pack_word).collect()
    };
    let basis: Vec<_> = (1..=dimension).map(pack_vector).collect();
    let mut current_vector = pack_vector(0);
    let mut coin_count: u32 = current_vector.iter().map(|word| word.count_ones()).sum();
    for index in 0_u64.. {
        let should_continue = visit(index ^ index >> 1, coin_count as usize);
        let Some(basis_vector) = basis
            .get(index.trailing_ones() as usize)
            .filter(|_| should_continue)
        else {
            break;
        };
        coin_count = 0;
        for (word, flips) in current_vector.iter_mut().zip(basis_vector) {
            *word ^= flips;
            coin_count += word.count_ones();
        }
        if (index + 1).is_multiple_of(POLL_INTERVAL) {
            poll()?;
        }
    }
    Ok(())
}
