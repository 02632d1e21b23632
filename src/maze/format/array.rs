//! The classroom array format: rows of `-1` (wall) and `0` (free), as plain text or as a C initializer.

use super::tokenizer::{Tokenizer, is_separator, parse_integer, split_title_lines};
use super::{Layout, ParseError};
use crate::{Cell, Grid, MAX_SUPPORTED_SIDE};

/// Returns `None` if `text` does not start like an array.
pub fn parse_array(text: &str) -> Option<Result<Layout, ParseError>> {
    let text = strip_comments(text);
    let grid = match find_initializer(&text) {
        Some(body) if body.contains('{') => parse_rows(&text, body.split(['{', '}'])),
        Some(body) => parse_rows(&text, body.split(['\n', '}'])),
        None => parse_rows(&text, find_bare_rows(&text)?.split(['\n', '\r'])),
    };
    Some(grid.map(|grid| {
        let target_position = grid.row_count().checked_sub(2).zip(grid.col_count().checked_sub(2));
        let target = target_position.map(|(row_text, col)| Cell::new(row_text, col));
        Layout { grid, start: target.and(Some(Cell::new(1, 1))), target }
    }))
}

/// Preserves newlines, so that errors report the original line numbers.
fn strip_comments(mut text: &str) -> String {
    let mut output = String::with_capacity(text.len());
    while let Some((prefix, suffix)) = text.split_once('/') {
        output += prefix;
        text = if suffix.starts_with('/') {
            suffix.trim_start_matches(|character| character != '\n')
        } else if let Some(comment_text) = suffix.strip_prefix('*') {
            let (comment, remaining_text) = comment_text.split_once("*/").unwrap_or((comment_text, ""));
            output.push(' ');
            output.extend(comment.matches('\n'));
            remaining_text
        } else {
            output.push('/');
            suffix
        };
    }
    output + text
}

/// Returns the text from the first `{` to the end of the declaration.
fn find_initializer(text: &str) -> Option<&str> {
    let body = text.split_once('{')?.1;
    let first_element = body.trim_start_matches(|character| character == '{' || is_separator(character));
    let body = body.split_once(';').map_or(body, |(body, _)| body);
    first_element.starts_with(|character: char| character == '-' || character.is_ascii_digit()).then_some(body)
}

/// Returns `text` from the first row onward. A row with an invalid token counts as a row: skipping it as a title line
/// would silently change the maze.
fn find_bare_rows(text: &str) -> Option<&str> {
    let (title_lines, _) = split_title_lines(text);
    let title_lines = title_lines.split_inclusive('\n').take_while(|line| !is_mostly_cells(line));
    let body = &text[title_lines.map(str::len).sum()..];

    // A header, or cells of 0 and 1 with an invalid or missing header, indicates malformed book format.
    let has_header = Tokenizer::new(body).take(2).flat_map(parse_integer).any(|side_length| side_length > 0);
    let is_all_free = Tokenizer::new(body).all(|token| token == "0");
    let has_walls = Tokenizer::new(body).any(|token| token == "-1");
    (!body.is_empty() && !has_header && (is_all_free || has_walls)).then_some(body)
}

fn is_mostly_cells(line: &str) -> bool {
    let cell_tokens = Tokenizer::new(line).filter(|token| matches!(*token, "-1" | "0"));
    2 * cell_tokens.count() > Tokenizer::new(line).count()
}

fn parse_rows<'a>(text: &str, row_texts: impl Iterator<Item = &'a str>) -> Result<Grid, ParseError> {
    let mut walls = Vec::new();
    let mut col_count = None;
    let mut first_mark_token = None;
    let row_texts = row_texts.filter_map(|row_text| Some((Tokenizer::new(row_text).next()?, row_text)));
    for (index, (first_token, row_text)) in row_texts.enumerate() {
        let row_start = walls.len();
        for token in Tokenizer::new(row_text) {
            let value = parse_integer(token).filter(|value| (-1..=2).contains(value));
            let value = value.ok_or_else(|| create_cell_error(text, Some(token)))?;
            first_mark_token = first_mark_token.or((value > 0).then_some(token));
            walls.push(value == -1);
        }
        let cell_count = walls.len() - row_start;
        let create_error = |expected| ParseError::at_token(text, Some(first_token), expected);
        if cell_count.max(index + 1) > MAX_SUPPORTED_SIDE {
            let expected = format!("at most {MAX_SUPPORTED_SIDE} rows and columns");
            return Err(create_error(expected).with_actual(cell_count.max(index + 1)));
        }
        let col_count = *col_count.get_or_insert(cell_count);
        if cell_count != col_count {
            let expected = format!("as many cells as in the first row ({col_count})");
            return Err(create_error(expected).with_actual(cell_count));
        }
    }
    // If any cell is -1, values 1 and 2 are marks written by a walk. Otherwise they probably denote walls.
    if first_mark_token.is_some() && !walls.contains(&true) {
        return Err(create_cell_error(text, first_mark_token).with_hint("in an array, write the walls as -1"));
    }
    let col_count = col_count.ok_or_else(|| create_cell_error(text, None))?;
    Ok(Grid::new(walls.len() / col_count, col_count, walls))
}

fn create_cell_error(text: &str, token: Option<&str>) -> ParseError {
    ParseError::at_token(text, token, "-1 (wall) or 0 (free)")
}
