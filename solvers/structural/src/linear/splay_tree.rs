//! A self-adjusting binary tree, which moves selected leaves into one subtree by rotations.
//!
//! As in Sleator and Tarjan's splay trees, leaves that were used together stay close. On a planar
//! formula the leaves thus keep the order that they have along the frontier, with no geometry known.
//! Two consecutive leaves of any binary tree are four edges apart on average, since a walk round
//! the tree passes each edge twice. Hence a square costs a constant number of rotations.

pub type NodeId = usize;
pub const ROOT: NodeId = 0;

/// Swaps `node` and its uncle: `(node + sibling) + uncle` becomes `node + (uncle + sibling)`.
#[derive(Clone, Copy)]
pub struct Rotation {
    pub node: NodeId,
    pub sibling: NodeId,
    pub parent: NodeId,
    pub uncle: NodeId,
    pub grandparent: NodeId,
    /// The child indices of `node` and of its parent before the rotation.
    pub side: usize,
    pub parent_side: usize,
}

/// A node's state during [`SplayTree::gather_leaves`].
#[derive(Clone, Copy, Default, PartialEq)]
enum GatherState {
    /// The node's subtree has no selected leaf.
    #[default]
    None,
    /// The node's subtree has selected leaves that are not yet gathered.
    Marked,
    /// Holds the root of the gathered selected leaves: the node itself, or one of its children.
    Lifted(NodeId),
    /// The node is on the path to the target leaf, where the selected leaves are gathered.
    OnPath,
}

#[derive(Clone, Copy, Default)]
struct NodeLinks {
    parent: NodeId,
    children: Option<[NodeId; 2]>,
    state: GatherState,
}

pub struct SplayTree {
    nodes: Vec<NodeLinks>,
    free_nodes: Vec<NodeId>,
    marked_nodes: Vec<NodeId>,
    /// The rotations since `gather_leaves` began.
    rotations: Vec<Rotation>,
}

impl SplayTree {
    pub fn new() -> Self {
        Self {
            nodes: vec![NodeLinks::default()],
            free_nodes: Vec::new(),
            marked_nodes: Vec::new(),
            rotations: Vec::new(),
        }
    }

    /// Creates an unlinked node, reusing a released id if there is one.
    pub fn create_node(&mut self) -> NodeId {
        self.free_nodes.pop().unwrap_or_else(|| {
            self.nodes.push(NodeLinks::default());
            self.nodes.len() - 1
        })
    }

    pub fn release_node(&mut self, node: NodeId) {
        self.nodes[node] = NodeLinks::default();
        self.free_nodes.push(node);
    }

    pub fn children(&self, node: NodeId) -> Option<[NodeId; 2]> {
        self.nodes[node].children
    }

    pub fn set_children(&mut self, node: NodeId, children: [NodeId; 2]) {
        self.nodes[node].children = Some(children);
        children
            .iter()
            .for_each(|&child| self.nodes[child].parent = node);
    }

    /// Returns `(parent, child index of node, sibling)`.
    pub fn get_parent_link(&self, node: NodeId) -> (NodeId, usize, NodeId) {
        let parent = self.nodes[node].parent;
        let children = self.get_children(parent);
        let side = usize::from(children[1] == node);
        (parent, side, children[1 - side])
    }

    pub fn set_child(&mut self, parent: NodeId, side: usize, child: NodeId) {
        let mut children = self.get_children(parent);
        children[side] = child;
        self.set_children(parent, children);
    }

    /// A subtree's nodes, each before its children.
    pub fn collect_subtree(&self, subtree_root: NodeId) -> Vec<NodeId> {
        let (mut nodes, mut queue_head) = (vec![subtree_root], 0);
        while let Some(&node) = nodes.get(queue_head) {
            queue_head += 1;
            nodes.extend(self.children(node).into_iter().flatten());
        }
        nodes
    }

    pub fn rotate(&mut self, node: NodeId) -> Rotation {
        let (parent, side, sibling) = self.get_parent_link(node);
        let (grandparent, parent_side, uncle) = self.get_parent_link(parent);
        self.set_child(parent, side, uncle);
        self.set_child(grandparent, 1 - parent_side, node);
        Rotation {
            node,
            sibling,
            parent,
            uncle,
            grandparent,
            side,
            parent_side,
        }
    }

    /// Makes one subtree of exactly these `leaves`. Returns its root and the rotations applied.
    ///
    /// The leaves are moved to the shallowest one, which keeps the tree nearly balanced.
    pub fn gather_leaves(&mut self, leaves: &[NodeId]) -> (NodeId, Vec<Rotation>) {
        let mut marked_nodes = self.mark_paths(leaves);
        let subtree_root = marked_nodes[0].0;
        let max_depth = 2 * (self.nodes.len() - self.free_nodes.len()).ilog2() as usize + 4;
        if marked_nodes[marked_nodes.len() - 1].1 > max_depth {
            self.clear_marks();
            leaves
                .iter()
                .for_each(|&leaf| self.halve_path(leaf, subtree_root, max_depth));
            marked_nodes = self.mark_paths(leaves);
        }
        let subtree_root = marked_nodes[0].0;
        let target = marked_nodes
            .iter()
            .find(|&&(node, _)| self.children(node).is_none());
        let target = target.map_or(subtree_root, |&(leaf, _)| leaf);
        let mut node = target;
        self.nodes[node].state = GatherState::OnPath;
        while node != subtree_root {
            node = self.nodes[node].parent;
            self.nodes[node].state = GatherState::OnPath;
        }
        for &(node, _) in marked_nodes.iter().rev() {
            if self.nodes[node].state == GatherState::Marked {
                self.nodes[node].state = GatherState::Lifted(self.lift_leaves(node));
            }
        }
        let gathered_root = if subtree_root == target {
            subtree_root
        } else {
            self.merge_along_path(subtree_root, target)
        };
        self.clear_marks();
        (gathered_root, std::mem::take(&mut self.rotations))
    }

    fn get_children(&self, node: NodeId) -> [NodeId; 2] {
        self.children(node).expect("a parent has children")
    }

    fn record_rotation(&mut self, node: NodeId) {
        let rotation = self.rotate(node);
        self.rotations.push(rotation);
    }

    fn sibling(&self, node: NodeId) -> NodeId {
        self.get_parent_link(node).2
    }

    /// Marks the paths from the leaves to their lowest common ancestor. Returns their nodes
    /// breadth first from there, each with its depth.
    fn mark_paths(&mut self, leaves: &[NodeId]) -> Vec<(NodeId, usize)> {
        // All leaves climb one level at a time until their paths have merged, so the cost does not
        // depend on how deep their common ancestor lies.
        let mut cursors = leaves.to_vec();
        leaves
            .iter()
            .for_each(|&leaf| self.nodes[leaf].state = GatherState::Marked);
        self.marked_nodes.extend(leaves);
        while cursors.len() > 1 {
            cursors.retain_mut(|node| {
                if *node == ROOT {
                    return true;
                }
                *node = self.nodes[*node].parent;
                self.marked_nodes.push(*node);
                std::mem::replace(&mut self.nodes[*node].state, GatherState::Marked)
                    == GatherState::None
            });
        }
        let iter_marked_children = |node| {
            let children = self.children(node).into_iter().flatten();
            children.filter(|&child| self.nodes[child].state == GatherState::Marked)
        };
        let mut subtree_root = cursors[0];
        while iter_marked_children(subtree_root).count() == 1 {
            subtree_root = iter_marked_children(subtree_root)
                .next()
                .unwrap_or(subtree_root);
        }
        let (mut marked_nodes, mut queue_head) = (vec![(subtree_root, 0)], 0);
        while let Some(&(node, depth)) = marked_nodes.get(queue_head) {
            queue_head += 1;
            marked_nodes.extend(iter_marked_children(node).map(|child| (child, depth + 1)));
        }
        marked_nodes
    }

    fn clear_marks(&mut self) {
        for node in self.marked_nodes.drain(..) {
            self.nodes[node].state = GatherState::None;
        }
    }

    /// Semi-splaying: rotating at every other node of a long path halves the depth of its subtrees.
    fn halve_path(&mut self, leaf: NodeId, subtree_root: NodeId, max_depth: usize) {
        let get_parent = |&node: &NodeId| (node != subtree_root).then(|| self.nodes[node].parent);
        let path: Vec<NodeId> = std::iter::successors(Some(leaf), get_parent).collect();
        if path.len() > max_depth {
            path[..path.len() - 2]
                .iter()
                .step_by(2)
                .for_each(|&node| self.record_rotation(node));
        }
    }

    /// Makes the selected leaves below `node` one subtree, rooted at `node` or a child, and returns
    /// its root. The children of `node` must already be lifted.
    fn lift_leaves(&mut self, node: NodeId) -> NodeId {
        let Some([left, right]) = self.children(node) else {
            return node;
        };
        let get_lifted_subtree = |child: NodeId| match self.nodes[child].state {
            GatherState::Lifted(selected_root) => Some((child, selected_root)),
            _ => None,
        };
        match (get_lifted_subtree(left), get_lifted_subtree(right)) {
            (Some((child, selected_root)), None) | (None, Some((child, selected_root))) => {
                if selected_root != child {
                    self.record_rotation(selected_root);
                }
                selected_root
            }
            (Some((_, first)), Some((_, second))) => match (first == left, second == right) {
                (true, true) => node,
                (true, false) => {
                    self.record_rotation(self.sibling(second));
                    right
                }
                (false, true) => {
                    self.record_rotation(self.sibling(first));
                    left
                }
                (false, false) => {
                    self.record_rotation(self.sibling(first));
                    self.record_rotation(self.sibling(second));
                    self.record_rotation(right);
                    right
                }
            },
            (None, None) => unreachable!("a marked node has a marked child"),
        }
    }

    /// Descends from `subtree_root` to `target`, merging the lifted subtrees adjacent to the path.
    fn merge_along_path(&mut self, subtree_root: NodeId, target: NodeId) -> NodeId {
        let mut merged_root = self
            .raise_off_path_leaves(subtree_root)
            .expect("both children of the top are marked");
        loop {
            let (parent, _, path_child) = self.get_parent_link(merged_root);
            if path_child == target {
                return parent;
            }
            match self.raise_off_path_leaves(path_child) {
                Some(selected_root) => {
                    self.record_rotation(self.sibling(selected_root));
                    merged_root = path_child;
                }
                None => self.record_rotation(self.off_path_child(path_child)),
            }
        }
    }

    fn off_path_child(&self, node: NodeId) -> NodeId {
        let children = self.get_children(node);
        children[usize::from(self.nodes[children[0]].state == GatherState::OnPath)]
    }

    /// Makes the selected leaves of the off-path child, if any, a child of `node`.
    fn raise_off_path_leaves(&mut self, node: NodeId) -> Option<NodeId> {
        let child = self.off_path_child(node);
        let GatherState::Lifted(selected_root) = self.nodes[child].state else {
            return None;
        };
        if selected_root != child {
            let remainder = self.sibling(selected_root);
            self.record_rotation(selected_root);
            (self.nodes[child].state, self.nodes[remainder].state) =
                (GatherState::OnPath, GatherState::None);
        }
        Some(selected_root)
    }
}
