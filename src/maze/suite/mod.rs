//! The curated test suite. Each group of cases is labeled with the bug that it detects.
//!
//! The most common incorrect solution enumerates every simple path, and reaches the time limit on a maze with many
//! cycles. Most cases therefore have few cycles; a case has many only if the bug that it detects requires them.

mod builders;
mod max_size;
mod obstacles;
mod sampled;
mod small;
mod suboptimal_paths;
mod unsolvable;
mod wide_frontier;

use std::iter::successors;

pub(crate) use builders::parse_diagram;
use foldhash::HashSet;

use crate::{BOOK_MAX_SIDE, Maze, Rules};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SuiteCase {
    /// The zero-padded case number, such as `001`.
    pub name: String,
    /// One line, shown to the author of a solution that fails this case.
    pub description: String,
    pub maze: Maze,
}

/// Returns the two textbook mazes, then the other cases sorted by cell count.
pub fn build_cases(rules: &Rules) -> Vec<SuiteCase> {
    let mut suite = SuiteBuilder::default();
    small::add_cases(&mut suite);
    suboptimal_paths::add_cases(&mut suite);
    wide_frontier::add_cases(&mut suite);
    obstacles::add_cases(&mut suite, rules.max_side.min(BOOK_MAX_SIDE));
    // A larger `max_side` retains the cases at `BOOK_MAX_SIDE`, since solutions often size their arrays for it.
    for side_length in [rules.max_side.min(BOOK_MAX_SIDE), rules.max_side] {
        max_size::add_cases(&mut suite, side_length);
    }
    sampled::add_cases(&mut suite, rules.max_side);
    if rules.no_path_output.is_some() {
        unsolvable::add_cases(&mut suite, rules.max_side);
    }
    suite.0.sort_by_key(|(_, maze)| (maze.grid.cell_count(), maze.grid.row_count()));

    let mut seen_mazes = HashSet::default();
    (small::build_textbook_suite().0.into_iter().chain(suite.0))
        .filter(|(_, maze)| maze.grid.longer_side() <= rules.max_side)
        .filter(|(_, maze)| seen_mazes.insert(maze.clone()))
        .zip(1..)
        .map(|((description, maze), case_number)| SuiteCase { name: format!("{case_number:03}"), description, maze })
        .collect()
}

/// `(description, maze)` pairs, before sorting and numbering.
#[derive(Default)]
struct SuiteBuilder(Vec<(String, Maze)>);

impl SuiteBuilder {
    fn add_case(&mut self, description: impl Into<String>, maze: Maze) {
        self.0.push((description.into(), maze));
    }

    /// Adds `maze`, which is oriented to the right, and its three 90° rotations. In `description`, `{way}` is replaced
    /// with the direction and `{edge}` with the border on that side.
    fn add_rotations(&mut self, description: &str, maze: Maze) {
        let orientations = [("right", "right"), ("down", "bottom"), ("left", "left"), ("up", "top")];
        let rotations = successors(Some(maze), |maze| Some(maze.to_transposed().to_mirrored()));
        for ((direction, edge), maze) in orientations.into_iter().zip(rotations) {
            self.add_case(description.replace("{way}", direction).replace("{edge}", edge), maze);
        }
    }
}

#[cfg(test)]
mod tests;
