//! A maximum partial tiling, by Edmonds' blossom algorithm.
//!
//! Blossoms arise only on a periodic axis of odd length. A search that fails keeps its labels, so
//! later searches skip its tree: no augmenting path can ever enter it.
//!
//! Single-root searches are fastest while augmenting paths are short. Once their budget is
//! exhausted, all unmatched squares grow their trees together, in phases that each scan the board
//! once and find many paths.

use toughnut_boards::{Direction, Region, Square};

/// The row-major index of a square.
type Node = u32;
const NONE: Node = Node::MAX;
/// The node visits allowed to single-root searches, in addition to four times the area.
const SINGLE_ROOT_BUDGET: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
enum BlossomLabel {
    Unreached,
    /// At an even distance from the root of the alternating tree.
    Outer,
    Inner,
}

pub(super) struct BlossomMatching<'a> {
    region: &'a Region,
    neighbours: Vec<[Node; 4]>,
    mate: Vec<Node>,
    label: Vec<BlossomLabel>,
    /// The next node on the path to the root, after this node's unmatched edge.
    link: Vec<Node>,
    /// A union-find forest whose roots are the bases of the blossoms.
    base: Vec<Node>,
    /// For an outer square, the root of its tree.
    root: Vec<Node>,
    visit_epochs: Vec<u32>,
    visit_epoch: u32,
    /// The outer squares of the current search, in the order reached.
    queue: Vec<Node>,
}

impl<'a> BlossomMatching<'a> {
    pub fn from_region(region: &'a Region) -> Self {
        let size = region.size();
        let to_node = |square: Square| size.index(square) as Node;
        let get_neighbours = |square| {
            Direction::ALL.map(|side| region.neighbour(square, side).map_or(NONE, to_node))
        };
        let mut matching = Self {
            region,
            neighbours: size.squares().map(get_neighbours).collect(),
            mate: vec![NONE; size.area()],
            label: vec![BlossomLabel::Unreached; size.area()],
            link: vec![NONE; size.area()],
            base: (0..size.area() as Node).collect(),
            root: vec![NONE; size.area()],
            visit_epochs: vec![0; size.area()],
            visit_epoch: 0,
            queue: Vec::new(),
        };
        // Starting from a regular tiling leaves uncovered squares only beside the holes.
        for square in region.squares() {
            let is_horizontal =
                size.cols.is_multiple_of(2) || size.rows % 2 == 1 && square.col + 1 < size.cols;
            let (side, position) = if is_horizontal {
                (Direction::Right, square.col)
            } else {
                (Direction::Down, square.row)
            };
            let other = region
                .neighbour(square, side)
                .filter(|&other| position % 2 == 0 && other > square);
            if let Some(other) = other {
                matching.match_nodes(to_node(square), to_node(other));
            }
        }
        let mut budget = SINGLE_ROOT_BUDGET + 4 * size.area();
        let mut roots = Vec::new();
        for root in region.squares().map(to_node) {
            if matching.mate[root as usize] != NONE {
                continue;
            } else if budget > 0 {
                matching.grow_trees(&[root]);
                budget = budget.saturating_sub(matching.queue.len());
            } else {
                roots.push(root);
            }
        }
        while matching.grow_trees(&roots) {
            roots.retain(|&root| matching.mate[root as usize] == NONE);
        }
        matching
    }

    fn match_nodes(&mut self, a: Node, b: Node) {
        self.mate[a as usize] = b;
        self.mate[b as usize] = a;
    }

    /// Grows an alternating tree from each root, and returns whether it augmented. A tree stops
    /// growing once its root is matched.
    fn grow_trees(&mut self, roots: &[Node]) -> bool {
        self.queue.clear();
        roots.iter().for_each(|&root| self.label_outer(root, root));
        let (mut queue_head, mut has_augmented) = (0, false);
        while let Some(&from) = self.queue.get(queue_head) {
            queue_head += 1;
            let root = self.root[from as usize];
            for to in self.neighbours[from as usize]
                .into_iter()
                .filter(|&to| to != NONE)
            {
                if self.mate[root as usize] != NONE {
                    break;
                }
                let (label, mate) = (self.label[to as usize], self.mate[to as usize]);
                match label {
                    BlossomLabel::Unreached if mate != NONE => {
                        self.link[to as usize] = from;
                        self.label[to as usize] = BlossomLabel::Inner;
                        self.label_outer(mate, root);
                    }
                    BlossomLabel::Outer if self.root[to as usize] == root => {
                        if self.find_base(from) != self.find_base(to) {
                            let base = self.find_common_base(from, to);
                            self.contract_blossom(from, to, base);
                            self.contract_blossom(to, from, base);
                        }
                    }
                    BlossomLabel::Outer if self.mate[self.root[to as usize] as usize] != NONE => {}
                    BlossomLabel::Inner => {}
                    // `to` is unmatched, or belongs to another tree whose root is unmatched.
                    BlossomLabel::Unreached | BlossomLabel::Outer => {
                        self.augment_path(self.mate[from as usize]);
                        self.augment_path(mate);
                        self.match_nodes(from, to);
                        has_augmented = true;
                    }
                }
            }
        }
        if has_augmented {
            self.clear_trees();
        }
        has_augmented
    }

    fn label_outer(&mut self, node: Node, root: Node) {
        self.label[node as usize] = BlossomLabel::Outer;
        self.root[node as usize] = root;
        self.queue.push(node);
    }

    /// Resets the search labels. Every tree node is in `queue` or is the mate of a node in `queue`.
    fn clear_trees(&mut self) {
        for &outer in &self.queue {
            for node in [outer, self.mate[outer as usize]]
                .into_iter()
                .filter(|&node| node != NONE)
            {
                self.label[node as usize] = BlossomLabel::Unreached;
                self.base[node as usize] = node;
            }
        }
    }

    /// Flips the alternating path from `end` to its root, releasing the former mate of `end`.
    fn augment_path(&mut self, mut end: Node) {
        while end != NONE {
            let previous = self.link[end as usize];
            let next = self.mate[previous as usize];
            self.match_nodes(previous, end);
            end = next;
        }
    }

    fn find_base(&mut self, mut node: Node) -> Node {
        while self.base[node as usize] != node {
            self.base[node as usize] = self.base[self.base[node as usize] as usize];
            node = self.base[node as usize];
        }
        node
    }

    /// Returns the base of the lowest common ancestor blossom of `a` and `b`.
    fn find_common_base(&mut self, mut a: Node, mut b: Node) -> Node {
        self.visit_epoch += 1;
        loop {
            if a != NONE {
                a = self.find_base(a);
                if std::mem::replace(&mut self.visit_epochs[a as usize], self.visit_epoch)
                    == self.visit_epoch
                {
                    return a;
                }
                a = self
                    .link
                    .get(self.mate[a as usize] as usize)
                    .copied()
                    .unwrap_or(NONE);
            }
            std::mem::swap(&mut a, &mut b);
        }
    }

    /// Merges the path from `node` to `base` into the blossom closed by the edge to `opposite`.
    fn contract_blossom(&mut self, mut node: Node, mut opposite: Node, base: Node) {
        while self.find_base(node) != base {
            self.link[node as usize] = opposite;
            opposite = self.mate[node as usize];
            if self.label[opposite as usize] == BlossomLabel::Inner {
                self.label_outer(opposite, self.root[base as usize]);
            }
            for member in [node, opposite] {
                if self.base[member as usize] == member {
                    self.base[member as usize] = base;
                }
            }
            node = self.link[opposite as usize];
        }
    }

    pub fn mate(&self, square: Square) -> Option<Square> {
        let size = self.region.size();
        let mate = self.mate[size.index(square)];
        (mate != NONE).then(|| size.square(mate as usize))
    }

    pub fn dominoes(&self) -> Vec<Vec<Square>> {
        let get_domino = |square| {
            self.mate(square)
                .filter(|&mate| square < mate)
                .map(|mate| vec![square, mate])
        };
        self.region.squares().filter_map(get_domino).collect()
    }

    /// Returns the Tutte–Berge barrier: after its removal, the number of odd components equals its
    /// size plus the number of unmatched squares.
    pub fn find_barrier(&self) -> Vec<Square> {
        let size = self.region.size();
        self.region
            .squares()
            .filter(|&s| self.label[size.index(s)] == BlossomLabel::Inner)
            .collect()
    }
}
