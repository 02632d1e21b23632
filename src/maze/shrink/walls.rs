//! Shrink candidates with the same dimensions and simpler walls.
//!
//! The wall perimeter is the number of adjacent wall and free cell pairs. Removing an isolated wall and filling a dead
//! end both reduce it, so shrinking can apply either and still terminate.

use super::iter_halvings;
use crate::{Cell, Grid, Maze};

/// Clears or fills squares of decreasing size. The cells of `path` stay free, so the distance never increases.
pub fn generate_wall_candidates(maze: Maze, path: &[Cell]) -> impl Iterator<Item = Maze> + use<> {
    let (row_count, col_count) = maze.grid.dimensions();
    let mut path_only_grid = Grid::from_fn(row_count, col_count, |_| true);
    path.iter().for_each(|&cell| path_only_grid.set_wall(cell, false));

    let squares = iter_halvings(row_count.max(col_count)).flat_map(move |side_length| {
        let list_origins = move |row| (0..col_count).step_by(side_length).map(move |col| Cell::new(row, col));
        (0..row_count).step_by(side_length).flat_map(list_origins).map(move |origin| (origin, side_length))
    });
    let edits = squares.flat_map(|square| [(square, false), (square, true)]);
    edits.filter_map(move |((origin, side_length), is_wall)| {
        let row_range = origin.row..row_count.min(origin.row + side_length);
        let col_range = origin.col..col_count.min(origin.col + side_length);
        let is_changed = |cell: Cell| {
            let is_in_square = row_range.contains(&cell.row) && col_range.contains(&cell.col);
            is_in_square && maze.grid.is_wall(cell) != is_wall && path_only_grid.is_wall(cell)
        };
        let cells = row_range.clone().flat_map(|row| col_range.clone().map(move |col| Cell::new(row, col)));
        let changed_cells: Vec<_> = cells.filter(|&cell| is_changed(cell)).collect();

        // The perimeter changes only between a changed cell and an unchanged one.
        let neighbors = changed_cells.iter().flat_map(|&cell| maze.grid.iter_neighbors(cell));
        let boundary_cells = neighbors.filter(|&cell| !is_changed(cell));
        let perimeter_delta: isize =
            boundary_cells.map(|cell| if maze.grid.is_wall(cell) == is_wall { -1 } else { 1 }).sum();
        let is_smaller = perimeter_delta < 0 || (perimeter_delta == 0 && !is_wall && !changed_cells.is_empty());
        is_smaller.then(|| {
            let mut candidate = maze.clone();
            changed_cells.iter().for_each(|&cell| candidate.grid.set_wall(cell, is_wall));
            candidate
        })
    })
}
