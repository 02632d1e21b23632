//! The maze problem. This crate starts no process and opens no file.
//!
//! A [`Grid`] is a flat row-major array of wall flags. It uses 1 byte per cell (1 MB at `MAX_SUPPORTED_SIDE`), and lets
//! every search loop over array indices.

pub mod count;
pub mod draw;
pub mod features;
pub mod format;
pub mod generate;
mod grid;
pub mod oracle;
pub mod paths;
mod rules;
pub mod shrink;
pub mod stress;
pub mod suite;
mod symmetry;
pub mod walk;

pub use grid::{Cell, Direction, Grid, Maze};
pub use rules::{BOOK_MAX_SIDE, BOOK_NO_PATH_OUTPUT, MAX_SUPPORTED_SIDE, Rules};
