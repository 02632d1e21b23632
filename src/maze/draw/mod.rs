//! Renders a maze, its endpoints and one shortest path.

mod svg;
mod text;

pub use svg::render_svg;
pub use text::{render_text, render_walk};

use crate::{Cell, Maze};

/// Returns a label such as "start (1,1)" or "target (4,3) on a wall".
fn describe_endpoint(name: &str, cell: Cell, maze: &Maze) -> String {
    format!("{name} {cell}{}", if maze.grid.is_wall(cell) { " on a wall" } else { "" })
}

fn describe_path(path: Option<&[Cell]>) -> String {
    match path.map(|path| path.len() - 1) {
        None => "no path".into(),
        Some(1) => "shortest path, 1 step".into(),
        Some(step_count) => format!("shortest path, {step_count} steps"),
    }
}
