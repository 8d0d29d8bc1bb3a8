//! The transfer-matrix method, one square at a time.
//!
//! A solution consists of one move per layer. The state determines which later moves are allowed,
//! so partial solutions with the same state are counted together.

use std::ops::Range;

use num_bigint::BigUint;

use super::budget::{CountBudget, CountError};
use super::states::{StateTable, to_biguint};
use crate::limits::MAX_COUNT_BYTES;

const OPERATION: &str = "the transfer matrix";
/// The step costs of trying a move and of storing its state, excluding the cost per word.
const MOVE_COST: usize = 4;
const STORE_COST: usize = 30;
/// The state count rises and then falls over a sweep, so the average cost of the remaining layers
/// is estimated as the current layer's cost divided by this.
const ESTIMATE_DIVISOR: usize = 6;

/// A problem for the transfer-matrix method. It starts from the state of all zeros, and each
/// sequence of allowed moves, one for each layer, is one solution.
pub(crate) trait TransferProblem {
    fn layer_count(&self) -> usize;

    /// The number of 64-bit words in a state, which is at least 1.
    fn word_count(&self) -> usize;

    /// The candidate moves from `state` in `layer`.
    fn list_moves(&self, layer: usize, state: &[u64]) -> Range<usize>;

    /// Writes the state after move `choice` to `next`. Returns whether the move is allowed.
    fn apply_move(&self, layer: usize, choice: usize, state: &[u64], next: &mut [u64]) -> bool;
}

pub(crate) fn count_solutions(
    problem: &impl TransferProblem,
    budget: &mut CountBudget,
) -> Result<BigUint, CountError> {
    let final_states = compute_final_states(problem, budget)?;
    Ok(final_states.into_iter().map(|(_, count)| count).sum())
}

/// The states after the last layer, each with the number of move sequences that reach it.
pub(crate) fn compute_final_states(
    problem: &impl TransferProblem,
    budget: &mut CountBudget,
) -> Result<Vec<(Vec<u64>, BigUint)>, CountError> {
    let (layer_count, word_count) = (problem.layer_count(), problem.word_count());
    let (mut current_states, mut successors, mut next) = (
        StateTable::default(),
        StateTable::default(),
        vec![0; word_count],
    );
    current_states.reset(word_count, 1, 1);
    current_states.add(&next, &[1]);
    for layer in 0..layer_count {
        let (limb_count, mut layer_steps) = (current_states.count_sum_limbs(), 0);
        successors.reset(word_count, limb_count, current_states.len());
        for (state, count) in current_states.iter() {
            let mut steps = MOVE_COST;
            for choice in problem.list_moves(layer, state) {
                steps += MOVE_COST;
                if problem.apply_move(layer, choice, state, &mut next) {
                    steps += STORE_COST + 3 * word_count + limb_count;
                    successors.add(&next, count);
                }
            }
            layer_steps += steps;
            budget.charge_steps(OPERATION, steps)?;
            // The two tables are swapped after each layer, so both stay allocated.
            budget.check_memory(OPERATION, 2 * successors.size_bytes())?;
        }
        budget.check_estimate(
            OPERATION,
            layer_steps.saturating_mul(layer_count - 1 - layer) / ESTIMATE_DIVISOR,
        )?;
        std::mem::swap(&mut current_states, &mut successors);
    }
    let final_states = current_states.iter();
    Ok(final_states
        .map(|(s, count)| (s.to_vec(), to_biguint(count)))
        .collect())
}

/// Returns the moves of up to `max_count` solutions, by a depth-first search that memoises the
/// states with no solution.
pub(crate) fn list_solutions(
    problem: &impl TransferProblem,
    max_count: usize,
    budget: &mut CountBudget,
) -> Result<Vec<Vec<usize>>, CountError> {
    let (layer_count, word_count) = (problem.layer_count(), problem.word_count());
    if layer_count == 0 {
        return Ok(vec![Vec::new(); max_count.min(1)]);
    }
    // Each state in `path` is followed by its layer index; the pair is the key in `dead_states`.
    let stride = word_count + 1;
    budget.check_memory(OPERATION, (16 * stride).saturating_mul(layer_count + 1))?;
    let mut path = vec![0; stride * (layer_count + 1)];
    (0..=layer_count).for_each(|layer| path[layer * stride + word_count] = layer as u64);
    let (mut dead_states, mut solutions) = (StateTable::default(), Vec::new());
    dead_states.reset(stride, 0, 0);
    // One frame per entered layer: the untried moves, and the solution count on entry.
    let mut stack = vec![(problem.list_moves(0, &path[..word_count]), 0)];
    while let Some(layer) = stack
        .len()
        .checked_sub(1)
        .filter(|_| solutions.len() < max_count)
    {
        budget.charge_steps(OPERATION, STORE_COST / 2 + stride)?;
        let (state, next_state) = path[layer * stride..][..2 * stride].split_at_mut(stride);
        let Some(choice) = stack[layer].0.next() else {
            if 2 * dead_states.size_bytes() > MAX_COUNT_BYTES {
                dead_states.reset(stride, 0, 0);
            }
            if stack
                .pop()
                .is_some_and(|(_, initial_count)| initial_count == solutions.len())
            {
                budget.charge_steps(OPERATION, 3 * STORE_COST)?;
                dead_states.add(state, &[]);
            }
            continue;
        };
        if !problem.apply_move(
            layer,
            choice,
            &state[..word_count],
            &mut next_state[..word_count],
        ) {
            continue;
        } else if layer + 1 == layer_count {
            budget.check_memory(
                "the list",
                (32 * layer_count).saturating_mul(solutions.len()),
            )?;
            solutions.push(
                stack
                    .iter()
                    .map(|(remaining_choices, _)| remaining_choices.start - 1)
                    .collect(),
            );
        } else if !dead_states.contains(next_state) {
            stack.push((
                problem.list_moves(layer + 1, &next_state[..word_count]),
                solutions.len(),
            ));
        }
    }
    Ok(solutions)
}
