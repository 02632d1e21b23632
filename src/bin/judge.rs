//! Solves Rescue Xiaoha: reads a maze from stdin and prints the length of its shortest path.
//!
//! This file shares no code with the oracle that checks it, including the parser, so that the two cannot share a bug.
//! It is also submitted unchanged to other judges, so it must compile with Rust 1.38 in any edition.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::{env, mem, process};

const NO_PATH_OUTPUT: &str = "99999999";
const MAX_SIDE: usize = 1000;
/// Exceeds the size of any valid input, and bounds the memory that an invalid file can use.
const MAX_INPUT_BYTES: u64 = 32 << 20;

const USAGE: &str = "\
Print the minimum number of steps through a Rescue Xiaoha maze

Usage: judge < FILE

The input is the numbers of rows and columns, the cells (0 free, 1 wall), then
the start's row and column and the target's, counted from 1.

Example:
  echo '2 2  0 1  0 0  1 1 2 2' | judge      prints 2
";

fn main() {
    let output = match env::args_os().nth(1) {
        None => solve(io::stdin()).map_err(|message| format!("stdin: {}", message)),
        Some(ref flag) if flag == "--help" || flag == "-h" => Ok(USAGE.to_string()),
        Some(_) => Err("judge takes no arguments; run it as `judge < FILE`".to_string()),
    };
    if let Err(message) = output.and_then(|text| write_stdout(&text)) {
        let _ = writeln!(io::stderr(), "error: {}", message);
        process::exit(2);
    }
}

fn write_stdout(text: &str) -> Result<(), String> {
    let mut stdout = io::stdout();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(ref error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write the answer: {}", error))
        }
        _ => Ok(()),
    }
}

/// Returns the output for the maze in `reader`, or an error message if the input is invalid.
pub fn solve<R: Read>(reader: R) -> Result<String, String> {
    let maze = read_maze(&mut Tokenizer::new(reader))?;
    Ok(find_shortest_distance(maze).map_or(NO_PATH_OUTPUT.to_string(), |path_length| path_length.to_string()))
}

/// A 1-based `(row, column)` pair.
type Cell = (usize, usize);

struct Maze {
    /// Row-major, padded with a border of walls.
    is_blocked: Vec<bool>,
    width: usize,
    start: Cell,
    target: Cell,
}

/// Runs a depth-first search with a bound on the detour count that increases by 1 per iteration.
///
/// A detour is a step away from the target; a path with `d` detours is `2 * d` steps longer than the Manhattan
/// distance. Each iteration resumes from the cells that exceeded the previous bound, so a cell is first visited with
/// its minimum detour count and is never revisited.
fn find_shortest_distance(mut maze: Maze) -> Option<usize> {
    let target = maze.target;
    let abs_diff = |a: usize, b: usize| a.max(b) - a.min(b);
    let estimate_distance = |(row, col): Cell| abs_diff(row, target.0) + abs_diff(col, target.1);

    maze.is_blocked[maze.start.0 * maze.width + maze.start.1] = false;
    let mut path_length = estimate_distance(maze.start);
    let mut stack = vec![maze.start];
    let mut next_stack = Vec::new();
    while !stack.is_empty() {
        while let Some((row, col)) = stack.pop() {
            if mem::replace(&mut maze.is_blocked[row * maze.width + col], true) {
                continue;
            }
            if (row, col) == target {
                return Some(path_length);
            }
            // Pushed in reverse, so that they are popped in the order right, down, left, up.
            for &neighbor in &[(row - 1, col), (row, col - 1), (row + 1, col), (row, col + 1)] {
                if !maze.is_blocked[neighbor.0 * maze.width + neighbor.1] {
                    let is_detour = estimate_distance(neighbor) > estimate_distance((row, col));
                    if is_detour { next_stack.push(neighbor) } else { stack.push(neighbor) }
                }
            }
        }
        mem::swap(&mut stack, &mut next_stack);
        path_length += 2;
    }
    None
}

fn read_maze<R: Read>(tokenizer: &mut Tokenizer<R>) -> Result<Maze, String> {
    tokenizer.skip_title_lines()?;
    let row_count = tokenizer.read_bounded_integer("the number of rows", MAX_SIDE)?;
    let col_count = tokenizer.read_bounded_integer("the number of columns", MAX_SIDE)?;
    let width = col_count + 2;
    let mut is_blocked = vec![true; (row_count + 2) * width];
    for row in 1..=row_count {
        for col in 1..=col_count {
            is_blocked[row * width + col] = tokenizer.read_is_wall((row, col))?;
        }
    }
    let start =
        (tokenizer.read_coordinate("start's row", row_count)?, tokenizer.read_coordinate("start's column", col_count)?);
    let target = (
        tokenizer.read_coordinate("target's row", row_count)?,
        tokenizer.read_coordinate("target's column", col_count)?,
    );
    tokenizer.expect_end_of_input()?;
    Ok(Maze { is_blocked, width, start, target })
}

/// Splits the input into tokens. Reads lines on demand, so that interactive input works.
struct Tokenizer<R> {
    reader: BufReader<io::Take<R>>,
    line: String,
    line_number: usize,
    /// The byte range of the current token in `line`. Empty at the end of the input.
    token_range: (usize, usize),
}

impl<R: Read> Tokenizer<R> {
    fn new(reader: R) -> Self {
        let reader = BufReader::with_capacity(1 << 16, reader.take(MAX_INPUT_BYTES + 1));
        Tokenizer { reader, line: String::new(), line_number: 0, token_range: (0, 0) }
    }

    /// Returns `false` at the end of the input.
    fn read_line(&mut self) -> Result<bool, String> {
        let mut bytes = Vec::with_capacity(self.line.len());
        self.reader.read_until(b'\n', &mut bytes).map_err(|error| error.to_string())?;
        self.line_number += !bytes.is_empty() as usize;
        self.token_range = (0, 0);
        if self.reader.get_ref().limit() == 0 {
            return Err(self.format_error("a maze", &format!("over {} MiB", MAX_INPUT_BYTES >> 20)));
        }
        if bytes.contains(&0) {
            return Err(self.format_error("UTF-8 text", "UTF-16 or binary data; save it as UTF-8"));
        }
        self.line = String::from_utf8_lossy(&bytes).into_owned();
        Ok(!bytes.is_empty())
    }

    /// Advances to the header: the first line that starts with two integers or contains only one.
    fn skip_title_lines(&mut self) -> Result<(), String> {
        let mut header_error = None;
        while self.read_line()? {
            let mut tokens = self.line.split(is_separator).filter(|token| !token.is_empty());
            match (tokens.next().map(parse_integer), tokens.next().map(parse_integer)) {
                (Some(Some(_)), Some(Some(_))) | (Some(Some(_)), None) => return Ok(()),
                (Some(_), _) if header_error.is_none() => {
                    self.token_range = (0, self.line.trim_end().len());
                    header_error = Some(self.format_token_error("the numbers of rows and columns"));
                }
                _ => {}
            }
        }
        header_error.map_or(Ok(()), Err)
    }

    fn read_token(&mut self) -> Result<&str, String> {
        loop {
            let remaining_text = self.line[self.token_range.1..].trim_start_matches(is_separator);
            let start = self.line.len() - remaining_text.len();
            self.token_range = (start, start + remaining_text.find(is_separator).unwrap_or(remaining_text.len()));
            if !remaining_text.is_empty() || !self.read_line()? {
                return Ok(self.get_token());
            }
        }
    }

    fn get_token(&self) -> &str {
        &self.line[self.token_range.0..self.token_range.1]
    }

    fn read_is_wall(&mut self, (row, col): Cell) -> Result<bool, String> {
        // Fast path for the common case: a single digit between spaces.
        let offset = self.token_range.1;
        if let Some(&[b' ', digit @ b'0'..=b'1', b' ']) = self.line.as_bytes().get(offset..offset + 3) {
            self.token_range = (offset + 1, offset + 2);
            return Ok(digit == b'1');
        }
        let value = parse_integer(self.read_token()?);
        let value = value.ok_or_else(|| self.format_token_error(&format!("0 or 1 for cell ({},{})", row, col)));
        Ok(value? != 0)
    }

    fn read_bounded_integer(&mut self, name: &str, max_value: usize) -> Result<usize, String> {
        match parse_integer(self.read_token()?) {
            Some(value) if 1 <= value && value <= max_value as i64 => Ok(value as usize),
            _ => Err(self.format_token_error(&format!("{} (1 to {})", name, max_value))),
        }
    }

    fn read_coordinate(&mut self, name: &str, max_value: usize) -> Result<usize, String> {
        self.read_bounded_integer(&format!("the {}", name), max_value).map_err(|message| {
            match parse_integer(self.get_token()) {
                Some(0) => message + "; positions count from 1",
                _ => message,
            }
        })
    }

    /// Rejects an extra token on the current line or in the read buffer, without blocking for more input.
    fn expect_end_of_input(&mut self) -> Result<(), String> {
        let has_extra_token = !self.line[self.token_range.1..].chars().all(is_separator);
        if has_extra_token || self.reader.buffer().iter().any(u8::is_ascii_alphanumeric) {
            self.read_token()?;
            return Err(self.format_token_error("nothing after the target's column"));
        }
        Ok(())
    }

    fn format_token_error(&self, expected: &str) -> String {
        let excerpt: String = self.get_token().chars().take(20).collect();
        let ellipsis = if excerpt.len() < self.get_token().len() { "..." } else { "" };
        if excerpt.is_empty() {
            return self.format_error(expected, "the end of the input");
        }
        let hint = if self.get_token().contains('\u{fffd}') { "; save the file as UTF-8" } else { "" };
        self.format_error(expected, &format!("\"{}{}\"{}", excerpt.escape_debug(), ellipsis, hint))
    }

    fn format_error(&self, expected: &str, actual: &str) -> String {
        format!("line {}: expected {}, found {}", self.line_number.max(1), expected, actual)
    }
}

fn is_separator(character: char) -> bool {
    character.is_whitespace() || [',', ';', '\u{ff0c}', '\u{ff1b}', '\u{feff}'].contains(&character)
}

/// An integer that overflows `i64` parses as a large nonzero value, so it is a wall.
fn parse_integer(token: &str) -> Option<i64> {
    let digits = match token.bytes().next()? {
        b'-' | b'+' => &token[1..],
        _ => token,
    };
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    Some(token.parse().unwrap_or(1 << 62))
}
