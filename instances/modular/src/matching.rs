//! Maximum bipartite matching by augmenting paths, and Hall violators. The left vertices are called
//! pigeons and the right ones holes, and both count from 0.

use crate::{Budget, BudgetExhausted};

const NONE: usize = usize::MAX;

/// A maximum matching of pigeons to holes.
pub struct MaximumMatching {
    /// The pigeon in each hole.
    pigeon_by_hole: Vec<usize>,
    unmatched: Vec<usize>,
}

impl MaximumMatching {
    /// Multi-source breadth-first search: in each phase all unmatched pigeons grow alternating trees
    /// at once, and each tree that reaches an empty hole augments the matching. By Berge's lemma
    /// it is maximum once a phase finds no such tree.
    ///
    /// # Errors
    /// If `budget` is exhausted.
    pub fn find<'a>(
        (pigeon_count, hole_count): (usize, usize),
        get_holes: impl Fn(usize) -> &'a [u32],
        budget: &mut Budget,
    ) -> Result<Self, BudgetExhausted> {
        let (mut pigeon_by_hole, mut hole_by_pigeon) =
            (vec![NONE; hole_count], vec![NONE; pigeon_count]);
        let mut unmatched: Vec<usize> = (0..pigeon_count).collect();
        let mut predecessors = vec![NONE; hole_count];
        loop {
            predecessors.fill(NONE);
            let mut queue: Vec<(usize, usize)> =
                unmatched.iter().map(|&root| (root, root)).collect();
            let mut queue_head = 0;
            while let Some(&(pigeon, root)) = queue.get(queue_head) {
                queue_head += 1;
                for mut hole in get_holes(pigeon).iter().map(|&hole| hole as usize) {
                    if hole_by_pigeon[root] != NONE || predecessors[hole] != NONE {
                        continue;
                    }
                    predecessors[hole] = pigeon;
                    if pigeon_by_hole[hole] != NONE {
                        queue.push((pigeon_by_hole[hole], root));
                        continue;
                    }
                    while hole != NONE {
                        pigeon_by_hole[hole] = predecessors[hole];
                        hole = std::mem::replace(&mut hole_by_pigeon[predecessors[hole]], hole);
                    }
                }
            }
            budget.consume_steps((hole_count / 8 + queue.len()) / 16)?;
            let previous_count = unmatched.len();
            unmatched.retain(|&pigeon| hole_by_pigeon[pigeon] == NONE);
            if unmatched.len() == previous_count || unmatched.is_empty() {
                return Ok(Self {
                    pigeon_by_hole,
                    unmatched,
                });
            }
        }
    }

    /// Yields the matched (pigeon, hole) pairs.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, u32)> {
        self.pigeon_by_hole
            .iter()
            .copied()
            .zip(0..)
            .filter(|&(pigeon, _)| pigeon != NONE)
    }

    /// The unmatched pigeons.
    pub fn unmatched(&self) -> &[usize] {
        &self.unmatched
    }

    /// The pigeons that alternating paths reach from the unmatched `roots`. Their Hall deficiency
    /// is `roots.len()`. Returns `None` once there are `max_size` pigeons.
    pub fn find_hall_violator<'a>(
        &self,
        roots: &[usize],
        get_holes: impl Fn(usize) -> &'a [u32],
        max_size: usize,
    ) -> Option<Vec<usize>> {
        let mut is_seen = vec![false; self.pigeon_by_hole.len()];
        let (mut visited_pigeons, mut queue_head) = (roots.to_vec(), 0);
        while queue_head < visited_pigeons.len() && visited_pigeons.len() < max_size {
            let holes = get_holes(visited_pigeons[queue_head])
                .iter()
                .map(|&hole| hole as usize);
            let new_holes = holes.filter(|&hole| !std::mem::replace(&mut is_seen[hole], true));
            visited_pigeons.extend(new_holes.map(|hole| self.pigeon_by_hole[hole]));
            queue_head += 1;
        }
        (visited_pigeons.len() < max_size).then_some(visited_pigeons)
    }
}
