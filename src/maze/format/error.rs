//! The error type for maze parsing.

use std::char::REPLACEMENT_CHARACTER;
use std::fmt;

pub(super) const UTF8_HINT: &str = "save the file as UTF-8 text";

/// Displays as "line N: expected ..., found ...". The caller prepends the file name.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ParseError {
    pub(super) line_number: usize,
    expected: String,
    actual: String,
    hint: Option<String>,
    pub(super) exceeds_side_limit: bool,
}

impl ParseError {
    /// Creates an error at `token`, which must be a subslice of `text`, or at the end of `text` if it is `None`.
    ///
    /// The line number is computed only here, so that parsing a valid file does not count lines.
    pub(super) fn at_token(text: &str, token: Option<&str>, expected: impl Into<String>) -> Self {
        let prefix = match token {
            Some(token) => &text[..token.as_ptr().addr() - text.as_ptr().addr()],
            None => text.trim_end(),
        };
        Self {
            line_number: 1 + prefix.bytes().filter(|&byte| byte == b'\n').count(),
            expected: expected.into(),
            actual: token.map_or_else(|| "the end of the file".into(), quote_token),
            hint: token.filter(|token| token.contains(REPLACEMENT_CHARACTER)).map(|_| UTF8_HINT.into()),
            exceeds_side_limit: false,
        }
    }

    pub(super) fn with_actual(self, actual: impl ToString) -> Self {
        Self { actual: actual.to_string(), ..self }
    }

    /// An existing hint is retained, because the first hint is the most specific.
    pub(super) fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: self.hint.or(Some(hint.into())), ..self }
    }

    /// Returns whether parsing failed because a dimension exceeds `max_side`.
    pub fn exceeds_side_limit(&self) -> bool {
        self.exceeds_side_limit
    }
}

/// Truncates `token` and escapes it for terminals and for GitHub Actions logs, where `##[` starts a command.
fn quote_token(token: &str) -> String {
    let excerpt: String = token.chars().take(20).collect();
    let ellipsis = if excerpt.len() < token.len() { "..." } else { "" };
    format!("\"{}{ellipsis}\"", excerpt.escape_debug()).replace("##[", "##\\[")
}

impl fmt::Display for ParseError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "line {}: expected {}, found {}", self.line_number, self.expected, self.actual)?;
        self.hint.iter().try_for_each(|hint| write!(formatter, "; {hint}"))
    }
}

impl std::error::Error for ParseError {}
