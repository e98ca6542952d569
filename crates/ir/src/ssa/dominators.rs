//! The dominator tree of the reachable blocks, by the Semi-NCA algorithm.

use crate::{BlockId, Function};

const UNREACHED: u32 = u32::MAX;

pub(super) struct Dominators {
    /// The reachable blocks, each before those that it dominates, which follow it in one run.
    pub preorder: Vec<BlockId>,
    pub predecessors: Vec<Vec<BlockId>>,
    depth: Vec<u32>,
    /// Each block's run in `preorder`.
    subtree: Vec<std::ops::Range<u32>>,
}

impl Dominators {
    pub fn new(function: &Function) -> Dominators {
        let predecessors = function.predecessors();
        let search = DepthFirst::new(function);
        let parents = search.immediate_dominators(&predecessors);

        // A dominator comes earlier in the search, so sizes add up backwards and runs nest forwards.
        let mut sizes = vec![1; parents.len()];
        for node in (1..parents.len()).rev() {
            sizes[parents[node]] += sizes[node];
        }
        let mut tree = Dominators {
            preorder: search.order.clone(),
            predecessors,
            depth: vec![0; function.blocks.len()],
            subtree: vec![UNREACHED..UNREACHED; function.blocks.len()],
        };
        let mut next_child = vec![0; parents.len()];
        for (node, block) in search.order.iter().enumerate() {
            let start = next_child[parents[node]];
            next_child[parents[node]] += sizes[node];
            next_child[node] = start + 1;
            tree.preorder[start as usize] = *block;
            tree.depth[block.index()] = tree.depth(search.order[parents[node]]) + 1;
            tree.subtree[block.index()] = start..start + sizes[node];
        }
        tree
    }

    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.subtree[block.index()].start != UNREACHED
    }

    pub fn dominates(&self, a: BlockId, b: BlockId) -> bool {
        self.subtree[a.index()].contains(&self.subtree[b.index()].start)
    }

    pub fn depth(&self, block: BlockId) -> u32 {
        self.depth[block.index()]
    }

    /// The positions in `preorder` of the blocks that this one dominates.
    pub fn subtree(&self, block: BlockId) -> std::ops::Range<usize> {
        let run = &self.subtree[block.index()];
        run.start as usize..run.end as usize
    }
}

/// A depth-first spanning tree. A node is a block's index in `order`.
struct DepthFirst {
    order: Vec<BlockId>,
    node_of: Vec<Option<usize>>,
    parents: Vec<usize>,
}

impl DepthFirst {
    fn new(function: &Function) -> DepthFirst {
        let mut search = DepthFirst {
            order: Vec::new(),
            node_of: vec![None; function.blocks.len()],
            parents: Vec::new(),
        };
        let mut stack = vec![(BlockId::ENTRY, 0)];
        while let Some((block, parent)) = stack.pop() {
            if search.node_of[block.index()].is_none() {
                let node = search.order.len();
                search.node_of[block.index()] = Some(node);
                search.order.push(block);
                search.parents.push(parent);
                stack.extend(function.block(block).successors.iter().map(|next| (*next, node)));
            }
        }
        search
    }

    fn immediate_dominators(&self, predecessors: &[Vec<BlockId>]) -> Vec<usize> {
        let count = self.order.len();
        let mut semi: Vec<usize> = (0..count).collect();
        // The least semidominator on the path from each node up to its `ancestor`.
        let mut least = semi.clone();
        let mut ancestor = self.parents.clone();
        let mut path = Vec::new();
        for node in (1..count).rev() {
            for from in &predecessors[self.order[node].index()] {
                let Some(from) = self.node_of[from.index()] else { continue };
                let mut top = from;
                while top > node && ancestor[top] > node {
                    path.push(top);
                    top = ancestor[top];
                }
                while let Some(below) = path.pop() {
                    least[below] = least[below].min(least[ancestor[below]]);
                    ancestor[below] = ancestor[ancestor[below]];
                }
                semi[node] = semi[node].min(least[from]);
            }
            least[node] = semi[node];
        }
        let mut dominators = self.parents.clone();
        for node in 1..count {
            while dominators[node] > semi[node] {
                dominators[node] = dominators[dominators[node]];
            }
        }
        dominators
    }
}
