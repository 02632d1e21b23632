//! A maze optimized for the width of its BFS frontier.
//!
//! In `wide_frontier.txt`, 394 dead ends are at distance 43 from the start; a grid without walls has at most 98 cells
//! at one distance. It was found by simulated annealing from an H-tree.

use super::{SuiteBuilder, parse_diagram};
use crate::Cell;

/// Each target is one step beyond a dead end. An overflowing queue drops only some cells, depending on the direction
/// order, so one target is not sufficient.
const TARGETS: [(usize, usize); 6] = [(48, 16), (37, 49), (0, 16), (15, 39), (28, 0), (29, 43)];

pub fn add_cases(suite: &mut SuiteBuilder) {
    for (row, col) in TARGETS {
        let mut maze = parse_diagram(include_str!("wide_frontier.txt"));
        maze.target = Cell::new(row, col);
        maze.grid.set_wall(maze.target, false);
        suite.add_case("Paths fork again and again: 394 cells wait in a breadth-first queue at once", maze);
    }
}
