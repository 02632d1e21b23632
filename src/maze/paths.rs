//! Enumerates simple paths in depth-first order, with the direction order right, down, left, up.
//!
//! Naive backtracking can take exponential time in a region that the current path disconnects from the target. As in
//! Johnson's cycle algorithm, a dead end stays blocked until the cell that disconnected it is removed from the path, so
//! the delay between paths is linear in the cell count.

use crate::oracle::DistanceMap;
use crate::{Cell, Direction, Maze};

#[derive(Clone, Copy, PartialEq, Eq)]
enum CellState {
    Unblocked,
    OnPath,
    /// Every path from this cell to the target intersects the current path.
    Blocked,
}

struct StackFrame {
    cell: Cell,
    /// The index in [`Direction::ALL`] of the next direction to search from `cell`.
    direction_index: usize,
    has_reached_target: bool,
}

pub struct PathEnumerator<'a> {
    maze: &'a Maze,
    /// The distances to the target, if only shortest paths are enumerated.
    target_distances: Option<DistanceMap>,
    states: Vec<CellState>,
    stack: Vec<StackFrame>,
    path_text: String,
}

impl<'a> PathEnumerator<'a> {
    pub fn for_simple_paths(maze: &'a Maze) -> Self {
        let mut states = vec![CellState::Unblocked; maze.grid.cell_count()];
        states[maze.grid.get_index(maze.start)] = CellState::OnPath;
        let stack = vec![StackFrame { cell: maze.start, direction_index: 0, has_reached_target: false }];
        Self { maze, target_distances: None, states, stack, path_text: String::new() }
    }

    pub fn for_shortest_paths(maze: &'a Maze) -> Self {
        let target_distances = DistanceMap::from_origin(&maze.clone_grid_with_free_start(), maze.target);
        Self { target_distances: Some(target_distances), ..Self::for_simple_paths(maze) }
    }

    /// Returns the next path as the characters R, D, L and U. The string is borrowed, to avoid an allocation per path.
    pub fn next_path(&mut self) -> Option<&str> {
        loop {
            let frame = self.stack.last_mut()?;
            let (current_cell, direction) = (frame.cell, Direction::ALL.get(frame.direction_index));
            frame.direction_index += 1;
            match direction {
                Some(&direction) if current_cell != self.maze.target => self.try_step(current_cell, direction),
                Some(_) if !frame.has_reached_target => {
                    frame.has_reached_target = true;
                    return Some(&self.path_text);
                }
                _ => self.backtrack(),
            }
        }
    }

    fn try_step(&mut self, from: Cell, direction: Direction) {
        let Some(cell) = self.maze.grid.get_free_neighbor(from, direction) else { return };
        let state = &mut self.states[self.maze.grid.get_index(cell)];
        let is_closer = |distances: &DistanceMap| distances.get_distance(cell) < distances.get_distance(from);
        if *state == CellState::Unblocked && self.target_distances.as_ref().is_none_or(is_closer) {
            *state = CellState::OnPath;
            self.stack.push(StackFrame { cell, direction_index: 0, has_reached_target: false });
            self.path_text.push(['R', 'D', 'L', 'U'][direction as usize]);
        }
    }

    fn backtrack(&mut self) {
        let Some(StackFrame { cell, has_reached_target, .. }) = self.stack.pop() else { return };
        self.path_text.pop();
        if !has_reached_target {
            self.states[self.maze.grid.get_index(cell)] = CellState::Blocked;
        } else if let Some(parent_frame) = self.stack.last_mut() {
            parent_frame.has_reached_target = true;
            self.unblock_cell(cell);
        }
    }

    /// Unblocks `cell`, from which the target is reachable, and every blocked cell connected to it.
    fn unblock_cell(&mut self, cell: Cell) {
        let grid = &self.maze.grid;
        self.states[grid.get_index(cell)] = CellState::Unblocked;
        let (mut next_cell, mut worklist) = (Some(cell), Vec::new());
        while let Some(current_cell) = next_cell {
            for cell in grid.iter_free_neighbors(current_cell) {
                if self.states[grid.get_index(cell)] == CellState::Blocked {
                    self.states[grid.get_index(cell)] = CellState::Unblocked;
                    worklist.push(cell);
                }
            }
            next_cell = worklist.pop();
        }
    }
}
