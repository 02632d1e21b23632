//! Connects or disconnects the endpoints of a maze.

use std::collections::VecDeque;

use super::SeededRng;
use crate::oracle::{self, DistanceMap};
use crate::{Direction, Maze};

/// Frees both endpoints, and removes the minimum number of walls that connects them.
pub fn connect_endpoints(maze: &mut Maze, rng: &mut SeededRng) {
    maze.grid.set_wall(maze.start, false);
    maze.grid.set_wall(maze.target, false);
    if oracle::find_shortest_distance(maze).is_some() {
        return;
    }

    // 0-1 BFS: cells are dequeued in order of the number of walls crossed to reach them.
    let Maze { grid, start, target } = maze;
    let mut parent_directions = vec![None; grid.cell_count()];
    let mut queue = VecDeque::from([*start]);
    while let Some(current_cell) = queue.pop_front()
        && current_cell != *target
    {
        // In a grid of only walls, a fixed direction order would always produce the same L-shaped path.
        let first_direction = rng.sample_below(4);
        for direction_index in first_direction..first_direction + 4 {
            let Some(neighbor) = grid.get_neighbor(current_cell, Direction::ALL[direction_index % 4]) else { continue };
            if let parent_direction @ None = &mut parent_directions[grid.get_index(neighbor)] {
                *parent_direction = Some(Direction::from_cells(neighbor, current_cell));
                if grid.is_wall(neighbor) { queue.push_back(neighbor) } else { queue.push_front(neighbor) }
            }
        }
    }
    let mut current_cell = *target;
    while current_cell != *start
        && let Some(parent) = parent_directions[grid.get_index(current_cell)]
            .and_then(|direction| grid.get_neighbor(current_cell, direction))
    {
        grid.set_wall(parent, false);
        current_cell = parent;
    }
}

/// Sets every cell at one random distance from the start to a wall. Does nothing if the path length is below 2.
pub fn disconnect_endpoints(maze: &mut Maze, rng: &mut SeededRng) {
    let distances = DistanceMap::from_origin(&maze.grid, maze.start);
    let Some(path_length @ 2..) = distances.get_distance(maze.target) else { return };
    let cut_distance = Some(rng.sample_range(1..=path_length - 1));
    for cell in maze.grid.iter_cells().filter(|&cell| distances.get_distance(cell) == cut_distance) {
        maze.grid.set_wall(cell, true);
    }
}
