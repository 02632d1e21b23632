//! Mazes with the maximum side length that the rules allow.

use super::SuiteBuilder;
use super::builders::build_corridor;
use crate::generate::endpoints::place_farthest_endpoints;
use crate::generate::single_corridor::{build_snake, build_spiral};
use crate::{Cell, Grid, Maze, oracle};

/// The minimum side length of the patterns. The cases in `small` cover smaller sizes.
const MIN_SIDE: usize = 10;

pub fn add_cases(suite: &mut SuiteBuilder, side_length: usize) {
    if side_length >= MIN_SIDE {
        add_array_bound_cases(suite, side_length);
        add_border_length_cases(suite, side_length);
        add_long_detour_cases(suite, side_length);
        add_inadmissible_heuristic_cases(suite, side_length);
        add_index_aliasing_cases(suite, side_length);
        add_relaxation_limit_cases(suite, side_length);
        add_small_infinity_cases(suite, side_length);
        add_queue_capacity_case(suite, side_length);
        add_heuristic_pruning_case(suite, side_length);
    }
}

fn add_array_bound_cases(suite: &mut SuiteBuilder, side_length: usize) {
    let last_index = side_length - 1;
    for (direction, opposite_direction, corner) in [("right", "left", (0, last_index)), ("down", "up", (last_index, 0))]
    {
        let corridor = build_corridor(&[(0, 0), corner]);
        let second_cell = Cell::new(corner.0.min(1), corner.1.min(1));
        suite.add_case(
            format!("A single line of the greatest length, walked {opposite_direction} to its last cell but one"),
            Maze { target: second_cell, ..corridor.to_reversed() },
        );
        suite.add_case(format!("A single line of the greatest length, walked {direction} from end to end"), corridor);
    }
    let [inner_index, middle_index, outer_index] = [side_length - 3, side_length - 2, last_index];
    let maze = build_corridor(&[
        (middle_index, outer_index),
        (inner_index, outer_index),
        (inner_index, inner_index),
        (outer_index, inner_index),
        (outer_index, middle_index),
    ]);
    suite.add_case("The last cell of the largest maze is a wall, and the ends touch diagonally across it", maze);
}

fn add_border_length_cases(suite: &mut SuiteBuilder, side_length: usize) {
    let tall_maze = place_farthest_endpoints(build_snake(side_length, 5), Cell::new(0, 0));
    let description = "A narrow snake: a step outside either long edge, anywhere, cuts it short";
    suite.add_case(description, tall_maze.to_transposed());
    suite.add_case(description, tall_maze);
}

fn add_long_detour_cases(suite: &mut SuiteBuilder, side_length: usize) {
    suite.add_rotations(
        "The ends are close, but the only path runs {way} to the far edge and back",
        build_corridor(&[(0, 0), (0, side_length - 1), (2, side_length - 1), (2, 0)]),
    );
    let last_index = side_length - 1;
    let border_maze = build_corridor(&[(0, 0), (0, last_index), (last_index, last_index), (last_index, 0), (2, 0)]);
    suite.add_case("The ends are close, but the only path runs round all four edges", border_maze);
}

/// The shorter route starts by moving away from the target. The longer route has its detour at the end.
///
/// ```text
/// ........
/// .######.
/// S.....#T
/// #####.#.
/// #####.#.
/// #####...
/// ```
pub fn build_two_route_maze(last_index: usize) -> Maze {
    let long_route = [(2, 0), (2, last_index - 2), (5, last_index - 2), (5, last_index)];
    let short_route = [(0, last_index), (0, 0), (2, 0), (0, 0), (0, last_index), (2, last_index)];
    build_corridor(&[&long_route[..], &short_route].concat())
}

fn add_inadmissible_heuristic_cases(suite: &mut SuiteBuilder, side_length: usize) {
    suite.add_rotations(
        "A long corridor leads {way}, straight at the target, but the other route is 2 steps shorter",
        build_two_route_maze(side_length - 1),
    );
    // Between opposite corners the heuristic is twice as large, so half the relative error is detected.
    let last_index = side_length - 1;
    let long_route = [(2, 2), (2, last_index - 4), (last_index - 2, last_index - 4), (last_index - 2, last_index - 2)];
    let final_detour = [(last_index - 5, last_index - 2), (last_index - 5, last_index), (last_index, last_index)];
    let short_route = [(last_index, 0), (2, 0), (2, 2), (2, 0), (last_index, 0), (last_index, last_index)];
    suite.add_case(
        "Two routes across the maze: the one that starts away from the target is 2 steps shorter",
        build_corridor(&[&long_route[..], &final_detour, &short_route].concat()),
    );
}

fn add_index_aliasing_cases(suite: &mut SuiteBuilder, side_length: usize) {
    suite.add_rotations(
        "A snake that sets off {way}: one wrong index along any edge cuts it short or blocks it",
        place_farthest_endpoints(build_snake(side_length, side_length), Cell::new(0, 0)).to_reversed(),
    );
}

fn add_relaxation_limit_cases(suite: &mut SuiteBuilder, side_length: usize) {
    let outward_spiral = place_farthest_endpoints(build_spiral(side_length, side_length), Cell::new(0, 0));
    suite.add_case("A spiral walked inward: it turns every way, again and again", outward_spiral.to_reversed());
    suite.add_case("A spiral walked outward: it turns every way, again and again", outward_spiral);

    let zigzag = Grid::from_fn(side_length, side_length, |Cell { row, col }| match row % 6 {
        0 | 3 => col % 4 == 1,
        1 | 4 => col % 4 == 3,
        2 => col != (side_length - 1) & !1,
        _ => col != 0,
    });
    let zigzag = place_farthest_endpoints(zigzag, Cell::new(0, 0));
    let description = "A snake that ripples: its path turns back on itself every few steps";
    suite.add_case(description, zigzag.to_transposed().to_reversed());
    suite.add_case(description, zigzag);
}

fn add_small_infinity_cases(suite: &mut SuiteBuilder, side_length: usize) {
    let description = "Diagonal staircases: nearly two cells in three are on the path, so the answer is huge";
    let staircase_maze = build_staircase_maze(side_length);
    suite.add_case(description, staircase_maze.to_mirrored().to_reversed());
    suite.add_case(description, staircase_maze);
}

/// Every third diagonal is a wall, with a gap at alternating ends. Only the cells of the shortest path are free.
fn build_staircase_maze(side_length: usize) -> Maze {
    let build_variant = |phase: usize| {
        let grid = Grid::from_fn(side_length, side_length, |Cell { row, col }| {
            let diagonal = row + col + phase;
            let is_gap = match diagonal % 6 {
                0 => row == 0 || col == side_length - 1,
                _ => col == 0 || row == side_length - 1,
            };
            diagonal.is_multiple_of(3) && !is_gap
        });
        place_farthest_endpoints(grid, Cell::new(0, 0))
    };
    let mut maze =
        (0..6).map(build_variant).max_by_key(oracle::find_shortest_distance).expect("there are six variants");
    let path = oracle::find_shortest_path(&maze).expect("the farthest endpoints are connected");
    maze.grid = Grid::from_fn(side_length, side_length, |_| true);
    path.into_iter().for_each(|cell| maze.grid.set_wall(cell, false));
    maze
}

fn add_queue_capacity_case(suite: &mut SuiteBuilder, side_length: usize) {
    let grid = Grid::from_fn(side_length, side_length, |_| false);
    suite.add_case(
        "The largest open ground, corner to corner: every cell enters the queue, and must do so only once",
        Maze { grid, start: Cell::new(side_length - 1, side_length - 1), target: Cell::new(0, 0) },
    );
}

fn add_heuristic_pruning_case(suite: &mut SuiteBuilder, side_length: usize) {
    let inner_index = side_length - 2;
    let grid = Grid::from_fn(side_length, side_length, |Cell { row, col }| {
        let is_top_wall = row == 1 && col <= inner_index;
        let is_right_wall = col == inner_index && (1..=inner_index).contains(&row);
        let is_bottom_wall = row == inner_index && (side_length / 2 + 1..=inner_index).contains(&col);
        is_top_wall || is_right_wall || is_bottom_wall
    });
    suite.add_case(
        "Open ground faces the target but leads nowhere: the path is the corridor round it",
        Maze { grid, start: Cell::new(side_length - 1, side_length / 2), target: Cell::new(0, 0) },
    );
}
