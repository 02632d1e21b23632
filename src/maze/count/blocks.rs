//! Splits a maze at its articulation points into biconnected components (blocks).
//!
//! Every simple path from the start to the target traverses the same chain of blocks and cannot return from any other
//! block, so the path count is the product of the counts over that chain.

use super::graph::Graph;
use crate::{Cell, Grid, Maze};

/// Returns the blocks on the chain that have more than one edge, or `None` if the target is unreachable.
pub fn find_blocks_between_endpoints(maze: &Maze) -> Option<Vec<Graph>> {
    let grid = maze.clone_grid_with_free_start();
    let tree = DfsTree::build(&grid, maze.start);
    let block_roots = tree.find_block_roots();

    let mut cells_by_block = vec![Vec::new(); block_roots.len()];
    for (node, &block_root) in tree.nodes.iter().zip(&block_roots) {
        cells_by_block[block_root].push(node.cell);
    }
    let mut blocks = Vec::new();
    let mut exit_index = tree.preorder_indices[grid.get_index(maze.target)]?;
    while exit_index != 0 {
        let entry_index = tree.nodes[block_roots[exit_index]].parent;
        let mut cells = std::mem::take(&mut cells_by_block[block_roots[exit_index]]);
        if cells.len() > 1 {
            let endpoints = [entry_index, exit_index].map(|preorder_index| tree.nodes[preorder_index].cell);
            cells.push(endpoints[0]);
            blocks.push(Graph::from_cells(&grid, cells, endpoints));
        }
        exit_index = entry_index;
    }
    Some(blocks)
}

/// A depth-first search tree, with `nodes` in preorder.
struct DfsTree {
    nodes: Vec<DfsNode>,
    preorder_indices: Vec<Option<usize>>,
}

struct DfsNode {
    cell: Cell,
    parent: usize,
    /// The minimum preorder index adjacent to this node or to a descendant.
    low_link: usize,
}

impl DfsTree {
    fn build(grid: &Grid, root: Cell) -> Self {
        let (mut nodes, mut preorder_indices) = (Vec::new(), vec![None; grid.cell_count()]);
        let mut stack = vec![(root, 0)];
        while let Some((cell, parent)) = stack.pop() {
            if preorder_indices[grid.get_index(cell)].is_some() {
                continue;
            }
            let preorder_index = nodes.len();
            preorder_indices[grid.get_index(cell)] = Some(preorder_index);
            let mut low_link = preorder_index;
            for neighbor in grid.iter_free_neighbors(cell) {
                match preorder_indices[grid.get_index(neighbor)] {
                    Some(ancestor) => low_link = low_link.min(ancestor),
                    None => stack.push((neighbor, preorder_index)),
                }
            }
            nodes.push(DfsNode { cell, parent, low_link });
        }
        for preorder_index in (1..nodes.len()).rev() {
            let DfsNode { parent, low_link, .. } = nodes[preorder_index];
            nodes[parent].low_link = nodes[parent].low_link.min(low_link);
        }
        Self { nodes, preorder_indices }
    }

    /// Returns, for each node, the first node of the block that contains its parent edge. A node starts a block if no
    /// back edge from its subtree leads to a proper ancestor of its parent.
    fn find_block_roots(&self) -> Vec<usize> {
        let mut block_roots = Vec::with_capacity(self.nodes.len());
        for (preorder_index, node) in self.nodes.iter().enumerate() {
            block_roots.push(if node.low_link >= node.parent { preorder_index } else { block_roots[node.parent] });
        }
        block_roots
    }
}
