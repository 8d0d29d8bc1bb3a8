//! The number of coin placements.
//!
//! Without bounds the count is 2^nullity. With bounds it is a sum of coefficients of the weight
//! enumerator, which is the product of the independent subsystems' enumerators.

use std::ops::{Range, RangeInclusive};

use num_bigint::BigUint;
use toughnut_boards::{Coins, Solution, Square};

use super::diagonals;
use super::parts::{PlacementSpace, WeightDistribution, compute_distributions};
use super::system::{self, SolutionSpace};
use crate::counting::CountBudget;
use crate::counting::transfer::{self, TransferProblem};
use crate::{Count, CountError};

type Subsystems = Vec<Box<dyn PlacementSpace>>;

pub(super) fn count_placements(
    puzzle: &Coins,
    budget: &mut CountBudget,
) -> Result<Count, CountError> {
    let mut total = BigUint::ZERO;
    for parts in solve_cases(puzzle, budget)? {
        total += match get_bounds(puzzle) {
            None => BigUint::from(1_u8) << parts.iter().map(|p| p.dimension()).sum::<usize>(),
            Some(allowed_range) => count_in_range(
                &compute_distributions(&parts, budget)?,
                allowed_range,
                budget,
            )?,
        };
    }
    let method = get_bounds(puzzle).map_or("rank", |_| "weight-enumerator");
    Ok(Count::new(method, total))
}

pub(super) fn list_placements(
    puzzle: &Coins,
    max_count: usize,
    budget: &mut CountBudget,
) -> Result<Vec<Solution>, CountError> {
    let mut solutions = Vec::new();
    for parts in solve_cases(puzzle, budget)? {
        let Some(allowed_range) = get_bounds(puzzle) else {
            combine_parts(&parts, max_count, &mut solutions, |index, limit| {
                let solution_count = 1_usize << parts[index].dimension().min(31);
                let indices = 0..solution_count.min(limit) as u64;
                Ok(indices
                    .map(|bits| parts[index].get_placement(bits))
                    .collect())
            })?;
            continue;
        };
        let weight_sums = WeightSums::new(compute_distributions(&parts, budget)?, allowed_range);
        for choices in transfer::list_solutions(&weight_sums, max_count - solutions.len(), budget)?
        {
            combine_parts(&parts, max_count, &mut solutions, |index, limit| {
                let (coin_count, multiplicity) = &weight_sums.distributions[index][choices[index]];
                let limit = usize::try_from(multiplicity)
                    .map_or(limit, |multiplicity| multiplicity.min(limit));
                parts[index].list_by_weight(*coin_count, limit, budget)
            })?;
        }
    }
    Ok(solutions)
}

/// The allowed range of coin counts, or `None` if the bounds exclude nothing.
fn get_bounds(puzzle: &Coins) -> Option<RangeInclusive<usize>> {
    let allowed_range = puzzle.allowed_range();
    (*allowed_range.start() > 0 || *allowed_range.end() < puzzle.region().area())
        .then_some(allowed_range)
}

/// Returns the independent subsystems of each consistent parity case.
fn solve_cases(puzzle: &Coins, budget: &CountBudget) -> Result<Vec<Subsystems>, CountError> {
    fn box_parts(parts: impl IntoIterator<Item = impl PlacementSpace + 'static>) -> Subsystems {
        parts.into_iter().map(|part| Box::new(part) as _).collect()
    }
    let mut cases = Vec::new();
    for (&is_swapped, &odd_colour) in puzzle.parity_cases().iter().zip(puzzle.odd().colours()) {
        budget.poll()?;
        if puzzle.is_plain_rectangle() {
            cases.extend(
                diagonals::solve_both_colours(puzzle.region().size(), odd_colour).map(box_parts),
            );
            continue;
        }
        match system::solve_parities(puzzle, is_swapped) {
            SolutionSpace::Consistent(components) => cases.push(box_parts(components)),
            SolutionSpace::Inconsistent(_) => {}
            SolutionSpace::LimitExceeded => {
                return Err(CountError::LimitExceeded(
                    "Gaussian elimination exceeds its operation limit: too many holes and free squares".into(),
                ));
            }
        }
    }
    Ok(cases)
}

/// Multiplies the weight enumerators, truncating the terms above the upper bound.
fn count_in_range(
    distributions: &[WeightDistribution],
    allowed_range: RangeInclusive<usize>,
    budget: &mut CountBudget,
) -> Result<BigUint, CountError> {
    const OPERATION: &str = "the product of the weight enumerators";
    // `product[i]` is the coefficient for `min_degree + i` coins.
    let (mut product, mut min_degree) = (vec![BigUint::from(1_u8)], 0);
    for terms in distributions {
        let (min_coins, max_coins) = (terms[0].0, terms[terms.len() - 1].0);
        min_degree += min_coins;
        let max_len = allowed_range
            .end()
            .saturating_add(1)
            .saturating_sub(min_degree);
        let mut next_product =
            vec![BigUint::ZERO; max_len.min(product.len() + max_coins - min_coins)];
        let limb_count = product.iter().map(BigUint::bits).max().unwrap_or(0) as usize / 64 + 1;
        budget.check_memory(OPERATION, 16 * (limb_count + 4) * next_product.len())?;
        for (coin_count, multiplicity) in terms {
            let step_count = 60 + 2 * limb_count * multiplicity.iter_u64_digits().len();
            budget.charge_steps(OPERATION, step_count * product.len())?;
            for (sum, coefficient) in next_product
                .iter_mut()
                .skip(coin_count - min_coins)
                .zip(&product)
            {
                *sum += coefficient * multiplicity;
            }
        }
        product = next_product;
    }
    let coefficients = product
        .iter()
        .skip(allowed_range.start().saturating_sub(min_degree));
    Ok(coefficients.sum())
}

/// Appends combinations of one placement per part until there are `max_count` solutions.
/// `get_placements(index, limit)` must return at least one placement of part `index`.
fn combine_parts(
    parts: &Subsystems,
    max_count: usize,
    solutions: &mut Vec<Solution>,
    mut get_placements: impl FnMut(usize, usize) -> Result<Vec<Vec<Square>>, CountError>,
) -> Result<(), CountError> {
    let limit = max_count - solutions.len();
    if limit == 0 {
        return Ok(());
    }
    let (mut choices, mut product_size) = (Vec::new(), 1_usize);
    for index in 0..parts.len() {
        let candidates = get_placements(index, limit.div_ceil(product_size))?;
        product_size = limit.min(product_size.saturating_mul(candidates.len()));
        choices.push(candidates);
    }
    for mut combination_index in 0..product_size {
        let mut coins = Vec::new();
        for candidates in &choices {
            coins.extend(&candidates[combination_index % candidates.len()]);
            combination_index /= candidates.len();
        }
        coins.sort_unstable();
        solutions.push(Solution::Coins(coins));
    }
    Ok(())
}

/// The assignments of a coin count to each part whose sum is in `allowed_range`.
struct WeightSums {
    distributions: Vec<WeightDistribution>,
    allowed_range: RangeInclusive<usize>,
    /// For each part, the minimum and maximum total coin count of the later parts.
    suffix_bounds: Vec<(usize, usize)>,
}

impl WeightSums {
    fn new(distributions: Vec<WeightDistribution>, allowed_range: RangeInclusive<usize>) -> Self {
        let mut suffix_bounds = vec![(0, 0); distributions.len()];
        for (index, terms) in distributions.iter().enumerate().skip(1).rev() {
            let (min_rest, max_rest) = suffix_bounds[index];
            suffix_bounds[index - 1] = (min_rest + terms[0].0, max_rest + terms[terms.len() - 1].0);
        }
        Self {
            distributions,
            allowed_range,
            suffix_bounds,
        }
    }
}

impl TransferProblem for WeightSums {
    fn layer_count(&self) -> usize {
        self.distributions.len()
    }

    fn word_count(&self) -> usize {
        1
    }

    fn list_moves(&self, layer: usize, _: &[u64]) -> Range<usize> {
        0..self.distributions[layer].len()
    }

    fn apply_move(&self, layer: usize, choice: usize, state: &[u64], next: &mut [u64]) -> bool {
        let total = state[0] as usize + self.distributions[layer][choice].0;
        next[0] = total as u64;
        let (min_rest, max_rest) = self.suffix_bounds[layer];
        total + min_rest <= *self.allowed_range.end()
            && total + max_rest >= *self.allowed_range.start()
    }
}
