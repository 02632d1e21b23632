//! Builds mazes from ASCII diagrams and from waypoints.

use crate::{Cell, Grid, Maze};

/// Parses whitespace-separated rows: `#` is a wall, `S` the start, `T` the target and `X` both endpoints.
pub fn parse_diagram(diagram: &str) -> Maze {
    let rows: Vec<_> = diagram.split_whitespace().map(str::as_bytes).collect();
    let get_symbol = |cell: Cell| rows[cell.row][cell.col];
    let grid = Grid::from_fn(rows.len(), rows[0].len(), |cell| get_symbol(cell) == b'#');
    let [start, target] = [b'S', b'T'].map(|endpoint_symbol| {
        let endpoint = grid.iter_cells().find(|&cell| [endpoint_symbol, b'X'].contains(&get_symbol(cell)));
        endpoint.expect("a diagram marks both endpoints")
    });
    Maze { grid, start, target }
}

/// Connects consecutive `(row, column)` waypoints with straight corridors, in the smallest grid of walls that contains
/// them. The first waypoint is the start and the last is the target.
pub fn build_corridor(waypoints: &[(usize, usize)]) -> Maze {
    let waypoints: Vec<_> = waypoints.iter().map(|&(row, col)| Cell::new(row, col)).collect();
    let last_cell = waypoints.iter().fold(Cell::new(0, 0), |a, b| Cell::new(a.row.max(b.row), a.col.max(b.col)));
    let grid = Grid::from_fn(last_cell.row + 1, last_cell.col + 1, |cell| {
        let mut segments = waypoints.array_windows();
        segments.all(|&[a, b]| a.manhattan_distance(cell) + cell.manhattan_distance(b) > a.manhattan_distance(b))
    });
    Maze { grid, start: waypoints[0], target: waypoints[waypoints.len() - 1] }
}
