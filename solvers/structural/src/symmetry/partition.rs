//! Colour refinement: splits the vertices into cells until those of a cell have equally many
//! neighbours in every cell. Every automorphism preserves the cells.
//!
//! A cell's id is its first index in one array. Every choice depends only on those ids, so an
//! automorphism between two partitions still maps cell to cell after both are refined.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use toughnut_modular::{Budget, BudgetExhausted};

use super::graph::{ClauseGraph, Vertex};

#[derive(Clone)]
pub struct Partition {
    /// The vertices, cell by cell. The literals come first.
    order: Vec<Vertex>,
    /// By vertex, its index in `order`. `cells` holds its cell id.
    positions: Vec<u32>,
    cells: Vec<u32>,
    /// The number of vertices in each cell, indexed by cell id.
    cell_sizes: Vec<u32>,
    is_queued: Vec<bool>,
    /// The splitter cells that await processing.
    queue: Vec<u32>,
    /// By vertex, its neighbour count in the current splitter cell; 0 between splitters.
    neighbour_counts: Vec<u32>,
    /// A hash of all splits. No automorphism maps between partitions whose traces differ.
    pub trace: u64,
}

impl Partition {
    /// The coarsest equitable partition in which each literal of an unused variable is a singleton.
    pub fn from_graph(graph: &ClauseGraph, budget: &mut Budget) -> Result<Self, BudgetExhausted> {
        let (literal_count, vertex_count) = (graph.literal_count, graph.vertex_count());
        let mut partition = Self {
            order: (0..vertex_count).collect(),
            positions: (0..vertex_count).collect(),
            cells: vec![0; vertex_count as usize],
            cell_sizes: vec![0; vertex_count as usize],
            is_queued: vec![false; vertex_count as usize],
            queue: Vec::new(),
            neighbour_counts: vec![0; vertex_count as usize],
            trace: 0,
        };
        (partition.cell_sizes[0], partition.is_queued[0]) = (vertex_count, true);
        partition.queue.push(0);
        let is_used = |vertex| !graph.neighbours(vertex).is_empty();
        let unused_vertices =
            (0..literal_count).filter(|&vertex| !is_used(vertex) && !is_used(vertex ^ 1));
        let initial_splits = (unused_vertices.map(|vertex| (0, vertex, vertex)))
            .chain((literal_count..vertex_count).map(|vertex| (0, literal_count, vertex)));
        partition.split_cell(&Vec::from_iter(initial_splits));
        partition.refine(graph, budget)?;
        Ok(partition)
    }

    #[inline]
    pub fn cell(&self, vertex: Vertex) -> u32 {
        self.cells[vertex as usize]
    }

    #[inline]
    pub fn members(&self, cell: u32) -> &[Vertex] {
        &self.order[cell as usize..][..self.cell_sizes[cell as usize] as usize]
    }

    #[inline]
    pub fn is_singleton(&self, vertex: Vertex) -> bool {
        self.cell_sizes[self.cell(vertex) as usize] == 1
    }

    /// Moves `vertex` to a singleton cell, and refines.
    pub fn individualise(
        &mut self,
        vertex: Vertex,
        graph: &ClauseGraph,
        budget: &mut Budget,
    ) -> Result<(), BudgetExhausted> {
        self.split_cell(&[(self.cell(vertex), 0, vertex)]);
        self.refine(graph, budget)
    }

    fn refine(&mut self, graph: &ClauseGraph, budget: &mut Budget) -> Result<(), BudgetExhausted> {
        let mut touched_vertices = Vec::new();
        while let Some(splitter) = self.queue.pop() {
            self.is_queued[splitter as usize] = false;
            let mut step_count = 0;
            for position in splitter..splitter + self.cell_sizes[splitter as usize] {
                let vertex = self.order[position as usize];
                let mut count_neighbour = |other: Vertex| {
                    if !self.is_singleton(other) {
                        if self.neighbour_counts[other as usize] == 0 {
                            touched_vertices.push((self.cell(other), 0, other));
                        }
                        self.neighbour_counts[other as usize] += 1;
                    }
                };
                graph
                    .neighbours(vertex)
                    .iter()
                    .for_each(|&other| count_neighbour(other));
                if vertex < graph.literal_count {
                    count_neighbour(vertex ^ 1);
                }
                step_count += 1 + graph.neighbours(vertex).len();
            }
            budget.consume_steps(step_count + 4 * touched_vertices.len())?;
            for (_, count, vertex) in &mut touched_vertices {
                *count = std::mem::take(&mut self.neighbour_counts[*vertex as usize]);
            }
            touched_vertices
                .sort_unstable_by_key(|&(cell, count, _)| u64::from(cell) << 32 | u64::from(count));
            for cell_entries in touched_vertices.chunk_by(|a, b| a.0 == b.0) {
                self.split_cell(cell_entries);
            }
            touched_vertices.clear();
        }
        Ok(())
    }

    /// Splits a cell by neighbour count. `touched_vertices` holds `(cell, count, vertex)` by
    /// ascending count. The cell's untouched vertices form one part.
    fn split_cell(&mut self, touched_vertices: &[(u32, u32, Vertex)]) {
        let (cell, size) = (
            touched_vertices[0].0,
            self.cell_sizes[touched_vertices[0].0 as usize],
        );
        let untouched_count = size - touched_vertices.len() as u32;
        if untouched_count == 0
            && touched_vertices[0].1 == touched_vertices[touched_vertices.len() - 1].1
        {
            return;
        }
        let (was_queued, queue_start) = (self.is_queued[cell as usize], self.queue.len());
        self.queue.extend((untouched_count > 0).then_some(cell));
        self.cell_sizes[cell as usize] = untouched_count;
        let mut start = cell + untouched_count;
        for part in touched_vertices.chunk_by(|a, b| a.1 == b.1) {
            for (position, &(.., vertex)) in (start..).zip(part) {
                let (old_position, displaced_vertex) = (
                    self.positions[vertex as usize],
                    self.order[position as usize],
                );
                self.order.swap(old_position as usize, position as usize);
                self.positions[displaced_vertex as usize] = old_position;
                (self.positions[vertex as usize], self.cells[vertex as usize]) = (position, start);
            }
            self.cell_sizes[start as usize] = part.len() as u32;
            self.trace = FxBuildHasher.hash_one((self.trace, start, part[0].1));
            self.queue.push(start);
            start += part.len() as u32;
        }
        // The counts in the parent cell are known or queued, so one part can be skipped (Hopcroft).
        let parts = queue_start..self.queue.len();
        let largest_index = parts.max_by_key(|&index| self.cell_sizes[self.queue[index] as usize]);
        self.queue
            .remove(largest_index.filter(|_| !was_queued).unwrap_or(queue_start));
        for &part in &self.queue[queue_start..] {
            self.is_queued[part as usize] = true;
        }
    }
}
