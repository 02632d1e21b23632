//! The reference breadth-first search, which computes every expected answer.

use crate::{Cell, Grid, Maze};

const UNVISITED: u32 = u32::MAX;
const WALL: u32 = u32::MAX - 1;

/// The distance from an origin to every cell. The origin is treated as free even if it is a wall.
pub struct DistanceMap {
    /// Padded with a border of walls, so that the search needs no explicit bounds checks.
    distances: Vec<u32>,
    padded_width: usize,
}

impl DistanceMap {
    pub fn from_origin(grid: &Grid, origin: Cell) -> Self {
        Self::search_until(grid, origin, |_| false)
    }

    fn search_until(grid: &Grid, origin: Cell, should_stop: impl Fn(&[u32]) -> bool) -> Self {
        let padded_width = grid.col_count() + 2;
        let mut distances = vec![WALL; (grid.row_count() + 2) * padded_width];
        let padded_rows = distances[padded_width + 1..].chunks_mut(padded_width);
        for (padded_row, row) in padded_rows.zip(grid.walls().chunks(grid.col_count())) {
            for (distance, &is_wall) in padded_row.iter_mut().zip(row) {
                *distance = if is_wall { WALL } else { UNVISITED };
            }
        }

        let mut queue = vec![0; grid.cell_count() + 1];
        let (mut head, mut tail) = (0, 1);
        queue[0] = get_padded_index(origin, padded_width) as u32;
        distances[queue[0] as usize] = 0;
        while head < tail && !should_stop(&distances) {
            let cell_index = queue[head] as usize;
            let next_distance = distances[cell_index] + 1;
            head += 1;
            for neighbor in [cell_index + 1, cell_index + padded_width, cell_index - 1, cell_index - padded_width] {
                // Branchless: in a random maze, a branch here would be mispredicted half the time.
                let is_unvisited = distances[neighbor] == UNVISITED;
                distances[neighbor] = std::hint::select_unpredictable(is_unvisited, next_distance, distances[neighbor]);
                queue[tail] = neighbor as u32;
                tail += usize::from(is_unvisited);
            }
        }
        Self { distances, padded_width }
    }

    pub fn get_distance(&self, cell: Cell) -> Option<usize> {
        let distance = self.distances[get_padded_index(cell, self.padded_width)];
        (distance < WALL).then_some(distance as usize)
    }
}

fn get_padded_index(cell: Cell, padded_width: usize) -> usize {
    (cell.row + 1) * padded_width + cell.col + 1
}

/// Returns the length of a shortest path, or `None` if the target is unreachable.
pub fn find_shortest_distance(maze: &Maze) -> Option<usize> {
    let target_index = get_padded_index(maze.target, maze.grid.col_count() + 2);
    DistanceMap::search_until(&maze.grid, maze.start, |distances| distances[target_index] != UNVISITED)
        .get_distance(maze.target)
}

/// Returns one shortest path, including the start and the target.
pub fn find_shortest_path(maze: &Maze) -> Option<Vec<Cell>> {
    let distances = DistanceMap::from_origin(&maze.grid, maze.start);
    let mut path = vec![maze.target];
    for distance in (0..distances.get_distance(maze.target)?).rev() {
        let mut neighbors = maze.grid.iter_neighbors(path[path.len() - 1]);
        path.push(neighbors.find(|&cell| distances.get_distance(cell) == Some(distance))?);
    }
    path.reverse();
    Some(path)
}
