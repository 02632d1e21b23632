//! Boolean maze features, for correlating a solution's failures with its input.

use std::collections::VecDeque;

use crate::oracle::DistanceMap;
use crate::{Cell, Direction, Maze};

/// Each description completes "fails on 212 of 230 mazes ...". The order is fixed, simplest feature first.
pub fn extract_features(maze: &Maze) -> Vec<(&'static str, bool)> {
    let &Maze { ref grid, start, target } = maze;
    let (row_count, col_count) = grid.dimensions();
    let distances = DistanceMap::from_origin(grid, start);
    let path_length = distances.get_distance(target);
    let is_longer_than = |bound| path_length.is_some_and(|path_length| path_length > bound);
    let required_mask = compute_required_mask(maze, &distances);
    let is_required = |bit: usize| required_mask >> bit & 1 == 1;
    let [needs_right, needs_down, needs_left, needs_up] = [0, 1, 2, 3].map(is_required);
    let [needs_first_row, needs_last_row, needs_first_col, needs_last_col] = [4, 5, 6, 7].map(is_required);

    let iter_distances = || grid.iter_cells().filter_map(|cell| distances.get_distance(cell));
    let mut layer_sizes = vec![0; iter_distances().max().unwrap_or(0) + 1];
    iter_distances().for_each(|distance| layer_sizes[distance] += 1);
    let searched_layers = &layer_sizes[..path_length.map_or(layer_sizes.len(), |path_length| path_length + 1)];
    let searched_count: usize = searched_layers.iter().sum();
    let reachable_count: usize = layer_sizes.iter().sum();
    let max_layer_size = searched_layers.iter().copied().max().unwrap_or(0);
    let cycle_count = count_reachable_cycles(maze, &distances);

    vec![
        ("whose start is the target", start == target),
        ("without a path", path_length.is_none()),
        ("with more columns than rows", col_count > row_count),
        ("with more rows than columns", row_count > col_count),
        ("that are not square", row_count != col_count),
        ("with a single row", row_count == 1),
        ("with a single column", col_count == 1),
        ("whose target is one step from the start", path_length == Some(1)),
        ("where every shortest path needs a step up", needs_up),
        ("where every shortest path needs a step left", needs_left),
        ("where every shortest path needs a step down", needs_down),
        ("where every shortest path needs a step right", needs_right),
        ("that need a step up or a step left", needs_up || needs_left),
        ("where every shortest path uses the first row", needs_first_row),
        ("where every shortest path uses the first column", needs_first_col),
        ("where every shortest path uses the last row", needs_last_row),
        ("where every shortest path uses the last column", needs_last_col),
        ("that need the first row or the first column", needs_first_row || needs_first_col),
        ("that need the last row or the last column", needs_last_row || needs_last_col),
        ("whose start is not the first cell", start != Cell::new(0, 0)),
        ("whose target is not the last cell", target != Cell::new(row_count - 1, col_count - 1)),
        ("whose start's row and column differ", start.row != start.col),
        ("whose target's row and column differ", target.row != target.col),
        ("whose ends share no row or column", start.row != target.row && start.col != target.col),
        ("with a wall", grid.walls().contains(&true)),
        ("where walls force a detour", is_longer_than(start.manhattan_distance(target))),
        ("with a loop", cycle_count > 0),
        ("with more than 20 loops", cycle_count > 20),
        ("with a side of 10 or more", row_count.max(col_count) >= 10),
        ("with a side over 32", row_count.max(col_count) > 32),
        ("with 50 or more rows", row_count >= 50),
        ("with 50 or more columns", col_count >= 50),
        ("with a side of 50 or more", row_count.max(col_count) >= 50),
        ("with a side over 50", row_count.max(col_count) > 50),
        ("with an answer of 10 or more", is_longer_than(9)),
        ("with an answer over the rows plus the columns", is_longer_than(row_count + col_count)),
        ("with an answer over 100", is_longer_than(100)),
        ("with an answer over 127", is_longer_than(127)),
        ("with an answer over 255", is_longer_than(255)),
        ("with an answer over 990", is_longer_than(990)),
        ("where the start can reach over 50 cells", reachable_count > 50),
        ("where the start can reach over 100 cells", reachable_count > 100),
        ("where the start can reach over 500 cells", reachable_count > 500),
        ("with over 50 cells as near as the target", searched_count > 50),
        ("with over 100 cells as near as the target", searched_count > 100),
        ("with over 500 cells as near as the target", searched_count > 500),
        ("with over 1,000 cells as near as the target", searched_count > 1000),
        ("with over 2,000 cells as near as the target", searched_count > 2000),
        ("with over 50 cells at one distance from the start", max_layer_size > 50),
        ("with over 100 cells at one distance from the start", max_layer_size > 100),
    ]
}

/// Returns the number of independent cycles reachable from the start.
pub fn count_cycles(maze: &Maze) -> usize {
    count_reachable_cycles(maze, &DistanceMap::from_origin(&maze.grid, maze.start))
}

/// Each predecessor of a cell, other than the first, adds one independent cycle.
fn count_reachable_cycles(maze: &Maze, distances: &DistanceMap) -> usize {
    let count_predecessors = |cell| find_predecessors(cell, maze, distances).count();
    maze.grid.iter_cells().map(|cell| count_predecessors(cell).saturating_sub(1)).sum()
}

/// Returns the predecessors of `cell` on shortest paths from the start.
fn find_predecessors(cell: Cell, maze: &Maze, distances: &DistanceMap) -> impl Iterator<Item = Cell> {
    let previous_distance = distances.get_distance(cell).and_then(|distance| distance.checked_sub(1));
    let neighbors = maze.grid.iter_neighbors(cell);
    neighbors.filter(move |&cell| previous_distance.is_some() && distances.get_distance(cell) == previous_distance)
}

/// Returns a bitmask of what every shortest path uses: one bit for each of [`Direction::ALL`], then the first row, last
/// row, first column and last column.
fn compute_required_mask(maze: &Maze, distances: &DistanceMap) -> u8 {
    let Maze { grid, start, target } = maze;
    let get_border_mask = |Cell { row, col }| {
        let border_flags = [row == 0, row == grid.row_count() - 1, col == 0, col == grid.col_count() - 1];
        border_flags.into_iter().zip(4..).map(|(is_on_border, bit)| u8::from(is_on_border) << bit).sum::<u8>()
    };
    // The intersection of the masks of all shortest paths from each cell to the target. In reverse BFS order, a cell's
    // mask is final before the cell is dequeued.
    let mut required_masks = vec![None; grid.cell_count()];
    required_masks[grid.get_index(*target)] = Some(get_border_mask(*target));
    let mut queue = VecDeque::from([*target]);
    while let Some(current_cell) = queue.pop_front() {
        let current_mask = required_masks[grid.get_index(current_cell)].unwrap_or(0);
        for predecessor in find_predecessors(current_cell, maze, distances) {
            let path_mask = current_mask
                | get_border_mask(predecessor)
                | 1 << Direction::from_cells(predecessor, current_cell) as u8;
            match &mut required_masks[grid.get_index(predecessor)] {
                Some(common_mask) => *common_mask &= path_mask,
                unvisited_mask => {
                    *unvisited_mask = Some(path_mask);
                    queue.push_back(predecessor);
                }
            }
        }
    }
    required_masks[grid.get_index(*start)].unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::suite::parse_diagram;

    #[track_caller]
    fn has_feature(diagram: &str, suffix: &str) -> bool {
        let features = extract_features(&parse_diagram(diagram));
        features.iter().find(|(description, _)| description.ends_with(suffix)).unwrap().1
    }

    #[test]
    fn direction_is_required_only_if_every_shortest_path_uses_it() {
        assert!(has_feature("... S#T", "a step up") && has_feature("... S#T", "a step down"));
        assert!(!has_feature("... S#T", "a step left"));
        assert!(!has_feature("... S.T", "a step up"));
        assert!(has_feature("T. .S", "a step left") && !has_feature("T. .S", "a step right"));
    }

    #[test]
    fn border_is_required_only_if_every_shortest_path_uses_it() {
        assert!(!has_feature("... S#T ...", "uses the first row") && !has_feature("... S#T ...", "the last row"));
        assert!(has_feature("... S#T .#. ...", "uses the first row"));
        assert!(has_feature("... S#T ...", "uses the last column"));
    }

    #[test]
    fn unsolvable_maze_requires_no_direction_or_border() {
        assert!(has_feature("S#T", "without a path"));
        assert!(!has_feature("S#T", "a step right") && !has_feature("S#T", "uses the first row"));
    }

    #[test]
    fn cycle_count_excludes_unreachable_cycles() {
        for (diagram, expected_count) in [("S.T", 0), ("S.. .#. ..T", 1), ("S.. ..T", 2), ("S#.. T#..", 0)] {
            assert_eq!(count_cycles(&parse_diagram(diagram)), expected_count, "{diagram}");
        }
    }
}
