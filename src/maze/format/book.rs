//! The book format: the dimensions, the cells, and the two endpoints.

use super::error::{ParseError, UTF8_HINT};
use super::tokenizer::{Tokenizer, parse_integer, split_title_lines};
use crate::{Cell, Grid, Maze};

pub fn parse_book_format(text: &str, max_side: usize) -> Result<Maze, ParseError> {
    let (title_lines, body) = split_title_lines(text);
    let mut parser = Parser { text, tokens: Tokenizer::new(body) };
    let dimensions =
        parser.parse_dimensions(max_side).map_err(|error| refine_header_error(error, text, title_lines))?;
    let grid_text = parser.tokens.remaining_text;
    parser.parse_maze(dimensions).map_err(|error| refine_token_count_error(error, text, grid_text, dimensions))
}

struct Parser<'a> {
    text: &'a str,
    tokens: Tokenizer<'a>,
}

impl Parser<'_> {
    fn parse_dimensions(&mut self, max_side: usize) -> Result<(usize, usize), ParseError> {
        let mut parse_side = |field_name| {
            self.parse_bounded_integer(field_name, max_side).map_err(|(mut error, value)| {
                error.exceeds_side_limit = value > Some(0);
                error
            })
        };
        Ok((parse_side("number of rows")?, parse_side("number of columns")?))
    }

    fn parse_maze(&mut self, (row_count, col_count): (usize, usize)) -> Result<Maze, ParseError> {
        let grid = self.parse_grid(row_count, col_count)?;
        let start = self.parse_endpoint("start", &grid)?;
        let target = self.parse_endpoint("target", &grid)?;
        match self.tokens.next() {
            None => Ok(Maze { grid, start, target }),
            extra_token => Err(ParseError::at_token(self.text, extra_token, "nothing after the target's column")),
        }
    }

    fn parse_grid(&mut self, row_count: usize, col_count: usize) -> Result<Grid, ParseError> {
        let cell_count = row_count * col_count;
        let mut walls = Vec::with_capacity(cell_count);
        loop {
            walls.extend(self.tokens.take_bits(cell_count - walls.len()));
            if walls.len() == cell_count {
                return Ok(Grid::new(row_count, col_count, walls));
            }
            let token = self.tokens.next();
            let Some(value) = token.and_then(parse_integer) else {
                let (row, col) = (walls.len() / col_count + 1, walls.len() % col_count + 1);
                let expected = format!("0 or 1 for cell ({row},{col})");
                return Err(ParseError::at_token(self.text, token, expected));
            };
            walls.push(value != 0);
        }
    }

    fn parse_endpoint(&mut self, name: &str, grid: &Grid) -> Result<Cell, ParseError> {
        let mut parse_index =
            |axis, side_length| match self.parse_bounded_integer(&format!("{name}'s {axis}"), side_length) {
                Ok(coordinate) => Ok(coordinate - 1),
                Err((error, Some(0))) => Err(error.with_hint("positions count from 1")),
                Err((error, _)) => Err(error),
            };
        Ok(Cell::new(parse_index("row", grid.row_count())?, parse_index("column", grid.col_count())?))
    }

    /// Parses an integer in `1..=max_value`. The error includes the out-of-range value, if any.
    fn parse_bounded_integer(&mut self, name: &str, max_value: usize) -> Result<usize, (ParseError, Option<i64>)> {
        let token = self.tokens.next();
        match token.and_then(parse_integer) {
            Some(value) if (1..=max_value as i64).contains(&value) => Ok(value as usize),
            value => Err((ParseError::at_token(self.text, token, format!("the {name} (1 to {max_value})")), value)),
        }
    }
}

/// A malformed header is skipped as a title line, so `error` may refer to a later line.
fn refine_header_error(error: ParseError, text: &str, title_lines: &str) -> ParseError {
    let Some(title) = title_lines.lines().find(|line| Tokenizer::new(line).next().is_some()) else {
        return error;
    };
    let header_error = ParseError::at_token(text, Some(title), "the numbers of rows and columns");
    if title.contains('\0') {
        header_error.with_hint(UTF8_HINT)
    } else if title_lines.len() == text.len() {
        header_error
    } else {
        error.with_hint(format!("line {} was skipped as a title", header_error.line_number))
    }
}

/// Locates the row with a missing or extra token, which the parser detects only at the end of the file.
fn refine_token_count_error(error: ParseError, text: &str, body: &str, dimensions: (usize, usize)) -> ParseError {
    let (row_count, col_count) = dimensions;
    let (expected_count, actual_count) = (row_count * col_count + 4, Tokenizer::new(body).count());
    if actual_count == expected_count || Tokenizer::new(body).any(|token| parse_integer(token).is_none()) {
        return error;
    }
    let lines =
        body.lines().map(|line| (line, Tokenizer::new(line).count())).filter(|&(_, token_count)| token_count > 0);
    let has_one_line_per_row = lines.clone().count() == row_count + 1;
    match lines.take(row_count).zip(1..).find(|&((_, token_count), _)| token_count != col_count) {
        Some(((line, token_count), row)) if has_one_line_per_row => {
            let noun = if col_count == 1 { "cell" } else { "cells" };
            ParseError::at_token(text, Some(line), format!("{col_count} {noun} in row {row}")).with_actual(token_count)
        }
        _ => error.with_hint(format!(
            "a {row_count}x{col_count} maze has {expected_count} numbers after its header, and this has {actual_count}"
        )),
    }
}
