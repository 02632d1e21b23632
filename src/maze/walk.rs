//! The two classroom depth-first searches, which find a path that is not necessarily the shortest.
//!
//! They differ only in direction order and in whether they mark the target. Both use an explicit stack here, so the
//! "recursive" method cannot overflow the call stack.

use std::array;

use crate::{Cell, Direction, Maze};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WalkMethod {
    Recursive,
    Stack,
}

impl WalkMethod {
    fn iter_directions(self) -> DirectionIter {
        match self {
            Self::Recursive => [Direction::Down, Direction::Up, Direction::Right, Direction::Left].into_iter(),
            Self::Stack => Direction::ALL.into_iter(),
        }
    }
}

type DirectionIter = array::IntoIter<Direction, 4>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CellMark {
    Wall,
    Unvisited,
    DeadEnd,
    OnPath,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Move {
    Enter(Cell),
    Backtrack(Cell),
}

/// A search in progress. The iterator yields each move after applying it to `marks`.
#[derive(Clone)]
pub struct Walk<'a> {
    maze: &'a Maze,
    method: WalkMethod,
    marks: Vec<CellMark>,
    /// The cells of the current path, each with its untried directions.
    path: Vec<(Cell, DirectionIter)>,
    has_started: bool,
}

impl<'a> Walk<'a> {
    pub fn new(maze: &'a Maze, method: WalkMethod) -> Self {
        let get_initial_mark = |&is_wall: &bool| if is_wall { CellMark::Wall } else { CellMark::Unvisited };
        let marks = maze.grid.walls().iter().map(get_initial_mark).collect();
        Self { maze, method, marks, path: Vec::new(), has_started: false }
    }

    pub fn get_mark(&self, cell: Cell) -> CellMark {
        self.marks[self.maze.grid.get_index(cell)]
    }

    /// Returns the current cell, or `None` before the first move and after backtracking from the start.
    pub fn get_position(&self) -> Option<Cell> {
        self.path.last().map(|&(cell, _)| cell)
    }

    pub fn has_reached_target(&self) -> bool {
        self.get_position() == Some(self.maze.target)
    }

    /// Runs the search to completion, and returns the classroom program's three sections: Before, After and Path.
    pub fn render_report(&mut self) -> String {
        let initial_marks = Self::new(self.maze, self.method).render_marks(",", format_as_number);
        self.for_each(drop);
        let (final_marks, path_diagram) =
            (self.render_marks(",", format_as_number), self.render_marks("", format_as_symbol));
        format!("\nBefore : \n{initial_marks}\nAfter : \n{final_marks}\nPath ：\n{path_diagram}\n")
    }

    fn render_marks(&self, separator: &str, format_mark: fn(CellMark) -> &'static str) -> String {
        let render_row = |row: &[CellMark]| row.iter().copied().map(format_mark).collect::<Vec<_>>().join(separator);
        self.marks.chunks(self.maze.grid.col_count()).map(|row| render_row(row) + "\n").collect()
    }

    fn enter_cell(&mut self, cell: Cell) -> Move {
        if self.method == WalkMethod::Stack || cell != self.maze.target {
            self.marks[self.maze.grid.get_index(cell)] = CellMark::OnPath;
        }
        self.path.push((cell, self.method.iter_directions()));
        Move::Enter(cell)
    }
}

impl Iterator for Walk<'_> {
    type Item = Move;

    fn next(&mut self) -> Option<Move> {
        if !std::mem::replace(&mut self.has_started, true) {
            return Some(self.enter_cell(self.maze.start));
        }
        if self.has_reached_target() {
            return None;
        }
        let grid = &self.maze.grid;
        let &mut (current_cell, ref mut untried_directions) = self.path.last_mut()?;
        let mut neighbors = untried_directions.filter_map(|direction| grid.get_neighbor(current_cell, direction));
        if let Some(neighbor) = neighbors.find(|&cell| self.marks[grid.get_index(cell)] == CellMark::Unvisited) {
            return Some(self.enter_cell(neighbor));
        }
        self.path.pop();
        self.marks[grid.get_index(current_cell)] = CellMark::DeadEnd;
        Some(Move::Backtrack(current_cell))
    }
}

fn format_as_number(mark: CellMark) -> &'static str {
    match mark {
        CellMark::Wall => "-1",
        CellMark::Unvisited => " 0",
        CellMark::DeadEnd => " 1",
        CellMark::OnPath => " 2",
    }
}

fn format_as_symbol(mark: CellMark) -> &'static str {
    match mark {
        CellMark::Wall => "■",
        CellMark::Unvisited | CellMark::DeadEnd => "□",
        CellMark::OnPath => " *",
    }
}
