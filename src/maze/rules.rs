//! The two problem parameters that differ between online judges.

use crate::{Maze, oracle};

pub const BOOK_MAX_SIDE: usize = 50;
pub const MAX_SUPPORTED_SIDE: usize = 1000;
/// The output of the book's solution for an unsolvable maze.
pub const BOOK_NO_PATH_OUTPUT: &str = "99999999";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rules {
    pub max_side: usize,
    /// The expected output for an unsolvable maze. Such mazes are generated only if this is set.
    pub no_path_output: Option<String>,
}

impl Default for Rules {
    fn default() -> Self {
        Self { max_side: BOOK_MAX_SIDE, no_path_output: None }
    }
}

impl Rules {
    /// Returns the expected output, without a trailing newline.
    pub fn compute_answer(&self, maze: &Maze) -> String {
        match oracle::find_shortest_distance(maze) {
            Some(distance) => distance.to_string(),
            None => self.no_path_output.as_deref().unwrap_or(BOOK_NO_PATH_OUTPUT).to_owned(),
        }
    }
}
