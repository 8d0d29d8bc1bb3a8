//! Selects runtimes that are evenly spaced on a logarithmic scale.

use std::collections::BTreeMap;

/// Returns the indices of the `count` values in ascending `times` that best approximate a geometric
/// progression from the first value to the last.
///
/// Dynamic programming minimizes the sum of squared distances on a logarithmic scale.
pub(super) fn select_geometric(times: &[f64], count: usize) -> Vec<usize> {
    if count >= times.len() {
        return (0..times.len()).collect();
    }
    let log_times: Vec<_> = times.iter().map(|time| time.max(1e-3).ln()).collect();
    let (low, high) = (log_times[0], log_times[log_times.len() - 1]);
    let get_target = |rank: usize| match count {
        1 => low.midpoint(high),
        _ => low + (high - low) * rank as f64 / (count - 1) as f64,
    };
    // `cost[s]` is the minimum cost of the targets so far, with at most `s` times skipped.
    let mut cost = vec![0.0; times.len() - count + 1];
    let mut is_taken = vec![vec![false; cost.len()]; count];
    for (rank, is_taken) in is_taken.iter_mut().enumerate() {
        let mut min_cost = f64::INFINITY;
        for (skip_count, cost) in cost.iter_mut().enumerate() {
            let candidate_cost = *cost + (log_times[rank + skip_count] - get_target(rank)).powi(2);
            is_taken[skip_count] = candidate_cost < min_cost;
            min_cost = min_cost.min(candidate_cost);
            *cost = min_cost;
        }
    }
    let (mut skip_count, mut indices) = (times.len() - count, vec![0; count]);
    for rank in (0..count).rev() {
        skip_count = is_taken[rank][..=skip_count]
            .iter()
            .rposition(|&is_selected| is_selected)
            .unwrap_or(0);
        indices[rank] = rank + skip_count;
    }
    indices
}

/// Returns how many of `count` instances each pool supplies. A pool has an answer, a family and a
/// size. As far as the sizes allow, the answers get equal shares, and then so do the families.
pub(super) fn allocate_counts<F: Copy + Ord>(
    pools: &[((bool, F), usize)],
    count: usize,
) -> Vec<usize> {
    let (mut counts, mut answer_counts) = (vec![0; pools.len()], [0; 2]);
    let mut family_counts = BTreeMap::from_iter(pools.iter().map(|&((_, family), _)| (family, 0)));
    for _ in 0..count {
        let open_pools = (0..pools.len()).filter(|&index| counts[index] < pools[index].1);
        let next_pool = open_pools.min_by_key(|&index| {
            let ((is_sat, family), _) = pools[index];
            // Ties favour a family with only one answer, since it has no other pool.
            let has_both_answers = pools.iter().any(|(key, _)| *key == (!is_sat, family));
            let shares = (answer_counts[usize::from(is_sat)], family_counts[&family]);
            (shares, has_both_answers)
        });
        let Some(index) = next_pool else { break };
        let ((is_sat, family), _) = pools[index];
        counts[index] += 1;
        answer_counts[usize::from(is_sat)] += 1;
        *family_counts.entry(family).or_default() += 1;
    }
    counts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_geometric_progression_is_found_among_clusters() {
        let times = [1.0, 1.1, 1.2, 1.3, 3.0, 4.0, 15.0, 16.0, 17.0, 60.0, 64.0];
        assert_eq!(select_geometric(&times, 4), [0, 5, 7, 10]);
        assert_eq!(select_geometric(&times, 2), [0, 10]);
        assert_eq!(select_geometric(&[1.0, 1.1, 1.2, 100.0], 3), [0, 2, 3]);
        assert_eq!(select_geometric(&[2.0, 2.0, 2.0], 2), [0, 1]);
        assert_eq!(select_geometric(&times, 0), [0; 0]);
        assert_eq!(select_geometric(&times[..2], 5), [0, 1]);
    }

    #[test]
    fn count_is_split_equally_between_families() {
        let pools = [((false, 'a'), 30), ((false, 'b'), 30), ((false, 'c'), 2)];
        assert_eq!(allocate_counts(&pools, 10), [4, 4, 2]);
        let pools = [((false, 'a'), 30), ((false, 'b'), 30), ((true, 'a'), 30)];
        assert_eq!(allocate_counts(&pools, 20), [0, 10, 10]);
    }

    #[test]
    fn count_is_split_equally_between_answers() {
        let split_count = |[sat, unsat]: [usize; 2], count| {
            allocate_counts(&[((true, ()), sat), ((false, ()), unsat)], count)
        };
        assert_eq!(split_count([30, 30], 20), [10, 10]);
        assert_eq!(split_count([3, 30], 20), [3, 17]);
        assert_eq!(split_count([30, 3], 20), [17, 3]);
        assert_eq!(split_count([4, 3], 20), [4, 3]);
    }
}
