//! Maze parsing and serialization.

mod array;
mod book;
mod error;
mod tokenizer;

/// Decodes UTF-8, or the encoding of the byte-order mark. A title in another encoding is misdecoded and skipped.
pub use common::text::decode_unicode as decode;

use crate::{Cell, Grid, MAX_SUPPORTED_SIDE, Maze};
pub use error::ParseError;

/// Four times the size of the largest maze in UTF-16 with four characters per cell.
pub const MAX_FILE_BYTES: u64 = 32 << 20;

/// Parses the book format, in any supported encoding and with any line ending.
pub fn parse_maze(bytes: &[u8], max_side: usize) -> Result<Maze, ParseError> {
    book::parse_book_format(&decode(bytes), max_side.min(MAX_SUPPORTED_SIDE))
}

/// A maze with optional endpoints: an array with one row or column has no default start or target.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Layout {
    pub grid: Grid,
    pub start: Option<Cell>,
    pub target: Option<Cell>,
}

/// Parses the book format or the classroom array format, with dimensions up to `MAX_SUPPORTED_SIDE`.
pub fn parse_layout(bytes: &[u8]) -> Result<Layout, ParseError> {
    let text = decode(bytes);
    match book::parse_book_format(&text, MAX_SUPPORTED_SIDE) {
        Ok(Maze { grid, start, target }) => Ok(Layout { grid, start: Some(start), target: Some(target) }),
        Err(error) => array::parse_array(&text).unwrap_or(Err(error)),
    }
}

/// Returns the canonical book format: single spaces, LF line endings, and a trailing newline.
pub fn serialize_maze(maze: &Maze) -> Vec<u8> {
    let Maze { grid, start, target } = maze;
    let mut text = format!("{} {}\n", grid.row_count(), grid.col_count()).into_bytes();
    text.reserve(2 * grid.cell_count() + 20);
    for row in grid.walls().chunks(grid.col_count()) {
        text.extend(row.iter().flat_map(|&is_wall| [b'0' + u8::from(is_wall), b' ']));
        text.pop();
        text.push(b'\n');
    }
    text.extend(format!("{} {} {} {}\n", start.row + 1, start.col + 1, target.row + 1, target.col + 1).bytes());
    text
}
