//! Mismatch kinds, and excerpts of the answer and the output.

use common::text;

const MAX_EXCERPT_LINES: usize = 3;
pub const MAX_EXCERPT_WIDTH: usize = 80;
/// The number of bytes shown before the difference on a long line.
const CONTEXT_BYTES: usize = 24;

/// The kind of mismatch. `line` is a 1-based line number in the output.
#[derive(Debug, Clone, PartialEq)]
pub enum Difference {
    /// The first token that differs is on `line` of the output.
    Token { line: usize },
    /// The output has no token.
    EmptyOutput,
    /// The output is a proper prefix of the answer.
    MissingTokens,
    /// The output continues on `line` after the end of the answer.
    ExtraTokens { line: usize },
    /// The output contains the correct answer plus a prompt or a label.
    LabeledAnswer { answer: String },
    /// The output contains a prompt or a label, and its last number is wrong.
    LabeledWrongAnswer { actual: String },
    /// Only whitespace differs, in an exact comparison.
    Whitespace,
    /// The output would be accepted with `ignore_case`.
    LetterCase,
    /// The output would be accepted with this `tolerance`.
    Rounding { tolerance: f64 },
}

/// `expected` and `actual` are truncated, escaped excerpts that start at the first difference.
#[derive(Debug, PartialEq)]
pub struct Mismatch {
    pub difference: Difference,
    pub expected: String,
    pub actual: String,
}

/// Returns up to `MAX_EXCERPT_LINES` lines, starting at the line that contains `offset`.
pub fn format_excerpt(bytes: &[u8], offset: usize, show_line_endings: bool) -> String {
    let bytes = if show_line_endings { bytes } else { bytes.trim_ascii_end() };
    let offset = offset.min(bytes.len());
    let line_start = bytes[..offset].iter().rposition(|&byte| byte == b'\n').map_or(0, |newline| newline + 1);
    let mut start = line_start.max(offset.saturating_sub(CONTEXT_BYTES));
    // Advance to a UTF-8 character boundary.
    while start > line_start && start < offset && bytes[start] & 0xc0 == 0x80 {
        start += 1;
    }
    let mut lines = bytes[start..].split_inclusive(|&byte| byte == b'\n');
    let format_line = |line: &[u8]| {
        text::truncate_line(if show_line_endings { line } else { line.trim_ascii_end() }, MAX_EXCERPT_WIDTH)
    };
    let mut excerpt: Vec<String> = lines.by_ref().take(MAX_EXCERPT_LINES).map(format_line).collect();
    if start > line_start {
        excerpt[0].insert(0, '…');
    }
    if lines.next().is_some() {
        excerpt.push("…".into());
    }
    excerpt.join("\n")
}
