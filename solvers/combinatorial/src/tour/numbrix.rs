//! Enumerates tours with arbitrary clues, by backtracking with constraint propagation.
//!
//! Each square has a domain of possible steps. A step is supported only if one neighbour can take
//! the previous step and another the next. A singleton domain removes its step from all others, and
//! a step with one possible square is assigned to it. The search branches on a step with few
//! possible squares, so it extends from all clues at once.

use toughnut_boards::{Square, Tour};

use crate::CountError;
use crate::counting::CountBudget;

const OPERATION: &str = "the search for tours";
/// The estimated cost of revising one word of one square's domain.
const REVISION_COST: usize = 30;

/// The squares' domains, concatenated. Each is a bit set of 0-based steps.
type Domains = Vec<u64>;

struct DomainSearch {
    squares: Vec<Square>,
    neighbours: Vec<Vec<usize>>,
    word_count: usize,
    is_circuit: bool,
    /// The set of all steps.
    full_domain: Vec<u64>,
}

enum PropagationResult {
    Conflict,
    Solved,
    /// The square and the step to branch on.
    Branch(usize, usize),
}

/// Calls `visit` with the squares of each tour in order, until it returns false.
pub(super) fn for_each_tour(
    puzzle: &Tour,
    budget: &mut CountBudget,
    mut visit: impl FnMut(Vec<Square>) -> bool,
) -> Result<(), CountError> {
    let step_count = puzzle.region().area();
    let word_count = step_count.div_ceil(64);
    let domain_bytes = (8 * word_count).saturating_mul(step_count);
    budget.check_memory(OPERATION, domain_bytes.saturating_mul(2))?;
    // Each search level assigns a few squares, so the depth is about `unassigned_count / 4`.
    let unassigned_count = step_count - puzzle.clues().len();
    budget.check_estimate(
        OPERATION,
        (REVISION_COST * word_count * step_count).saturating_mul(unassigned_count / 4),
    )?;
    if puzzle.is_closed() && step_count == 1 {
        return Ok(());
    }
    let squares: Vec<_> = puzzle.region().squares().collect();
    let get_index = |square| squares.partition_point(|&other| other < square);
    let get_neighbours = |&square| puzzle.region().neighbours(square).map(get_index).collect();
    let search = DomainSearch {
        neighbours: squares.iter().map(get_neighbours).collect(),
        squares: squares.clone(),
        word_count,
        // A closed tour of two squares uses the same edge twice, so it is searched as a path.
        is_circuit: puzzle.is_closed() && step_count > 2,
        full_domain: (0..word_count)
            .map(|word| u64::MAX >> (64 * (word + 1)).saturating_sub(step_count))
            .collect(),
    };
    let mut root_domains = search.full_domain.repeat(step_count);
    for &(square, step) in puzzle.clues() {
        search.assign_step(&mut root_domains, get_index(square), step - 1);
    }
    let mut stack = vec![root_domains];
    while let Some(mut domains) = stack.pop() {
        match search.propagate(&mut domains, budget)? {
            PropagationResult::Conflict => {}
            PropagationResult::Solved if visit(search.extract_tour(&domains)) => {}
            PropagationResult::Solved => break,
            PropagationResult::Branch(square, step) => {
                budget.check_memory(OPERATION, domain_bytes * (stack.len() + 2))?;
                let mut excluding_domains = domains.clone();
                excluding_domains[square * word_count + step / 64] &= !(1 << (step % 64));
                search.assign_step(&mut domains, square, step);
                stack.extend([excluding_domains, domains]);
            }
        }
    }
    Ok(())
}

fn find_first_step(set: impl Iterator<Item = u64>) -> Option<usize> {
    let (index, word) = set.enumerate().find(|&(_, word)| word != 0)?;
    Some(64 * index + word.trailing_zeros() as usize)
}

impl DomainSearch {
    fn assign_step(&self, domains: &mut Domains, square: usize, step: usize) {
        let domain = &mut domains[square * self.word_count..][..self.word_count];
        domain.fill(0);
        domain[step / 64] = 1 << (step % 64);
    }

    fn extract_tour(&self, domains: &Domains) -> Vec<Square> {
        let mut tour = self.squares.clone();
        for (domain, &square) in domains.chunks(self.word_count).zip(&self.squares) {
            tour[find_first_step(domain.iter().copied()).unwrap_or(0)] = square;
        }
        tour
    }

    /// One word of the set of steps that a square's neighbours support.
    #[inline]
    fn compute_support(&self, domains: &Domains, square: usize, word: usize) -> u64 {
        let last_step = self.squares.len() - 1;
        if last_step == 0 {
            return 1;
        }
        let (is_top, top_bit) = (word == last_step / 64, last_step % 64);
        let (mut successor_mask, mut predecessor_mask, mut middle_mask) = (0, 0, 0);
        for &neighbour in &self.neighbours[square] {
            let domain = &domains[neighbour * self.word_count..][..self.word_count];
            let low_carry = match word {
                0 => domain[last_step / 64] >> top_bit & u64::from(self.is_circuit),
                _ => domain[word - 1] >> 63,
            };
            let high_carry = match is_top {
                true => (domain[0] & u64::from(self.is_circuit)) << top_bit,
                false => domain[word + 1] << 63,
            };
            let next_steps = domain[word] << 1 | low_carry;
            let previous_steps = domain[word] >> 1 | high_carry;
            middle_mask |= next_steps & predecessor_mask | previous_steps & successor_mask;
            (successor_mask, predecessor_mask) = (
                successor_mask | next_steps,
                predecessor_mask | previous_steps,
            );
        }
        let endpoint_mask =
            predecessor_mask & u64::from(word == 0) | successor_mask & u64::from(is_top) << top_bit;
        middle_mask | if self.is_circuit { 0 } else { endpoint_mask }
    }

    fn propagate(
        &self,
        domains: &mut Domains,
        budget: &mut CountBudget,
    ) -> Result<PropagationResult, CountError> {
        let (step_count, word_count) = (self.squares.len(), self.word_count);
        for round in 0.. {
            budget.charge_steps(OPERATION, REVISION_COST * word_count * step_count)?;
            // The steps with more than 0, 1, 2 and 3 possible squares, and the assigned steps.
            let (mut count_masks, mut assigned_steps) =
                (vec![[0_u64; 4]; word_count], vec![0_u64; word_count]);
            let mut has_changed = false;
            for index in 0..step_count {
                // Alternating the sweep direction propagates changes both ways.
                let square = [index, step_count - 1 - index][round % 2];
                for (word, counts) in count_masks.iter_mut().enumerate() {
                    let old_bits = domains[square * word_count + word];
                    let bits = match old_bits {
                        0 => continue,
                        _ => old_bits & self.compute_support(domains, square, word),
                    };
                    has_changed |= bits != old_bits;
                    domains[square * word_count + word] = bits;
                    let [a, b, c, d] = *counts;
                    *counts = [a | bits, b | a & bits, c | b & bits, d | c & bits];
                }
            }
            if (count_masks.iter().zip(&self.full_domain))
                .any(|(counts, &full_domain)| counts[0] != full_domain)
            {
                break;
            }
            let count_bits =
                |domain: &[u64]| domain.iter().map(|word| word.count_ones()).sum::<u32>();
            for domain in domains.chunks_mut(word_count) {
                let unique_steps = domain
                    .iter()
                    .zip(&count_masks)
                    .map(|(bits, counts)| bits & !counts[1]);
                if let Some(step) = find_first_step(unique_steps).filter(|_| count_bits(domain) > 1)
                {
                    domain.fill(0);
                    domain[step / 64] = 1 << (step % 64);
                    has_changed = true;
                }
                match count_bits(domain) {
                    0 => return Ok(PropagationResult::Conflict),
                    1 => assigned_steps
                        .iter_mut()
                        .zip(domain)
                        .for_each(|(mask, bits)| *mask |= *bits),
                    _ => {}
                }
            }
            for domain in domains
                .chunks_mut(word_count)
                .filter(|domain| count_bits(domain) > 1)
            {
                for (bits, assigned_steps) in domain.iter_mut().zip(&assigned_steps) {
                    has_changed |= *bits & assigned_steps != 0;
                    *bits &= !assigned_steps;
                }
            }
            if !has_changed {
                return Ok(self.choose_branch(domains, &count_masks));
            }
        }
        Ok(PropagationResult::Conflict)
    }

    /// Selects a branch at a propagation fixed point, or `Solved` if each step has one square.
    fn choose_branch(&self, domains: &Domains, count_masks: &[[u64; 4]]) -> PropagationResult {
        let find_step = |max_squares: usize| {
            let select_steps =
                |counts: &[u64; 4]| counts[1] & !counts.get(max_squares).unwrap_or(&0);
            find_first_step(count_masks.iter().map(select_steps))
        };
        let Some(step) = (2..=4).find_map(find_step) else {
            return PropagationResult::Solved;
        };
        let contains_step = |domain: &[u64]| domain[step / 64] >> (step % 64) & 1 == 1;
        let square = domains.chunks(self.word_count).position(contains_step);
        square.map_or(PropagationResult::Conflict, |square| {
            PropagationResult::Branch(square, step)
        })
    }
}
