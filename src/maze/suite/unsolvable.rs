//! Unsolvable mazes, for judges that specify an output for them.

use super::{SuiteBuilder, parse_diagram};
use crate::generate::single_corridor::build_snake;
use crate::{Cell, Grid, Maze};

pub fn add_cases(suite: &mut SuiteBuilder, side_length: usize) {
    suite.add_rotations("No path: a wall blocks the only way {way}", parse_diagram("S#T"));
    suite.add_case("No path: the ends touch only at a corner", parse_diagram("S# #T"));
    suite.add_case("No path: the start is walled in", parse_diagram("..#. .#S# T.#."));
    suite.add_case("No path: the search can circle for ever", parse_diagram("S..#. .#.#. ...#T"));
    if side_length < 5 {
        return;
    }

    let (first_cell, last_cell) = (Cell::new(0, 0), Cell::new(side_length - 1, side_length - 1));
    let build_maze = |grid| Maze { grid, start: first_cell, target: last_cell };
    suite.add_case(
        "No path: the target is walled in, so the search covers all the open ground",
        build_maze(Grid::from_fn(side_length, side_length, |cell| cell.manhattan_distance(last_cell) == 1)),
    );
    let mut disconnected_grid = build_snake(side_length, side_length);
    (0..side_length).for_each(|col| disconnected_grid.set_wall(Cell::new(side_length - 2, col), true));
    suite.add_case("No path: a snake is cut just before its last row", build_maze(disconnected_grid));
}
