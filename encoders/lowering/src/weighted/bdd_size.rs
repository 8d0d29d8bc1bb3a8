//! A lower bound on the size of a decision diagram, which is much cheaper than building it.
//!
//! Two assignments to the terms before a level reach different nodes if some assignment to the
//! remaining terms satisfies the bound with only one of them. Counting such assignments within a
//! window around the level, with all other terms fixed, can only underestimate the level's width.

use toughnut_constraints::{Term, Weight};

/// The number of terms on each side of a level whose subset sums are enumerated.
const WINDOW_RADIUS: usize = 23;
/// The scan stops at the first level below this width, since it contributes few nodes.
const MIN_WIDTH: usize = 20_000;

/// Returns true only if the diagram of "the terms add up to at most `limit`" has over `max_nodes`.
pub(super) fn exceeds_node_count(terms: &[Term], limit: Weight, max_nodes: usize) -> bool {
    let (mut node_count, middle) = (0, terms.len() / 2);
    let mut add_level = |level| {
        if node_count > max_nodes {
            return false;
        }
        let width = bound_width(terms, limit, level);
        node_count += width;
        width >= MIN_WIDTH
    };
    let _ = (middle..terms.len()).all(&mut add_level);
    let _ = (0..middle).rev().all(&mut add_level);
    node_count > max_nodes
}

/// Returns a lower bound on the number of nodes at `level`.
fn bound_width(terms: &[Term], mut limit: Weight, level: usize) -> usize {
    let (start, end) = (
        level.saturating_sub(WINDOW_RADIUS),
        terms.len().min(level + WINDOW_RADIUS),
    );
    // The level is widest if the limit that is left is half of the window's total.
    let half_sum = terms[start..end].iter().map(|term| term.0).sum::<Weight>() / 2;
    for &(weight, _) in terms[..start].iter().chain(&terms[end..]) {
        limit -= if limit - weight >= half_sum {
            weight
        } else {
            0
        };
    }
    let (Ok(_), Ok(limit)) = (u64::try_from(2 * half_sum + 1), u64::try_from(limit)) else {
        return 0;
    };
    let [prefix_sums, suffix_sums] =
        [start..level, level..end].map(|range| list_subset_sums(&terms[range]));
    let (mut prefix_count, mut suffix_index) = (prefix_sums.len(), 0);
    let (mut width, mut is_new_node) = (0, false);
    // A prefix with which every suffix fits may reach the terminal node, so it is not counted.
    while prefix_count > 0 && suffix_index < suffix_sums.len() {
        let is_within_limit = prefix_sums[prefix_count - 1] + suffix_sums[suffix_index] <= limit;
        width += usize::from(is_new_node && !is_within_limit);
        is_new_node = is_within_limit;
        suffix_index += usize::from(is_within_limit);
        prefix_count -= usize::from(!is_within_limit);
    }
    width
}

/// Returns the distinct subset sums in ascending order. The weights add up to at most `u64::MAX`.
fn list_subset_sums(terms: &[Term]) -> Vec<u64> {
    let mut sums = Vec::with_capacity(1 << terms.len());
    sums.push(0);
    for weight in terms.iter().map(|term| term.0 as u64) {
        // Merges the sums with and without `weight` in place, from the largest down.
        let (mut unshifted_count, mut shifted_count) = (sums.len(), sums.len());
        sums.resize(2 * unshifted_count, 0);
        while shifted_count > 0 {
            let (unshifted_sum, shifted_sum) =
                (sums[unshifted_count - 1], sums[shifted_count - 1] + weight);
            sums[unshifted_count + shifted_count - 1] = unshifted_sum.max(shifted_sum);
            unshifted_count -= usize::from(unshifted_sum > shifted_sum);
            shifted_count -= usize::from(unshifted_sum <= shifted_sum);
        }
        sums.dedup();
    }
    sums
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn width_equals_the_number_of_distinct_nonconstant_subfunctions() {
        let terms = [41, 29, 29, 17, 11, 7, 3, 2].map(|weight| (weight, 1));
        let list_sums = |terms: &[Term]| {
            let sum_subset = |mask: usize| {
                (0..terms.len())
                    .filter(|index| mask >> index & 1 == 1)
                    .map(|index| terms[index].0)
                    .sum::<Weight>()
            };
            Vec::from_iter((0..1 << terms.len()).map(sum_subset))
        };
        for (limit, level) in
            (0..140).flat_map(|limit| (0..terms.len()).map(move |level| (limit, level)))
        {
            let suffix_sums = list_sums(&terms[level..]);
            let tables = list_sums(&terms[..level]).into_iter().map(|prefix_sum| {
                Vec::from_iter(suffix_sums.iter().map(|sum| prefix_sum + sum <= limit))
            });
            let tables = BTreeSet::from_iter(
                tables.filter(|table| table.contains(&true) && table.contains(&false)),
            );
            assert_eq!(
                bound_width(&terms, limit, level),
                tables.len(),
                "limit {limit}, level {level}"
            );
        }
    }

    #[test]
    fn a_wide_diagram_exceeds_a_node_limit_and_a_counter_does_not() {
        let terms = Vec::from_iter(
            (1..=34).map(|index: Weight| (1 + (index + 100).pow(11) % 1_073_741_789, 1)),
        );
        let half_sum = terms.iter().map(|term| term.0).sum::<Weight>() / 2;
        assert!(exceeds_node_count(&terms, half_sum, 50_000));
        // A counter has at most 18 nodes at each level.
        assert!(!exceeds_node_count(&[(1, 1); 34], 17, 34 * 18));
    }
}
