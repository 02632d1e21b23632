//! Parses a format's text and resolves its names into the model.

mod ambiguity;
mod ast;
mod grammar;
mod index_ranges;
mod normalize;
mod regex;
mod resolve;
mod set_literal;
mod tokenizer;

pub(crate) use ambiguity::require_unambiguous;

use self::grammar::parse_statements;
use crate::model::{Format, FormatError, ensure};

const MAX_FORMAT_BYTES: usize = 1 << 16;

/// `text[layout_end..]` may contain only constraints. Variable bounds are left unset.
pub(crate) fn parse_format(text: &str, layout_end: usize) -> Result<Format, FormatError> {
    if text.len() > MAX_FORMAT_BYTES {
        let error = FormatError::from_spans([], format!("the format is longer than {MAX_FORMAT_BYTES} bytes"));
        return Err(error.with_help("specify the input format, not the input data"));
    }
    let statements = parse_statements(text)?;
    if layout_end < text.len() {
        let suffix = &statements[parse_statements(&text[..layout_end])?.len()..];
        let is_constraint = |statement| matches!(statement, &ast::Statement::Constraint(..));
        let (span, help) = (layout_end + 1..text.len(), "write constraints only, such as `n <= 10`");
        ensure(!suffix.is_empty() && suffix.iter().all(is_constraint), &span, "expected a condition", help)?;
    }
    resolve::resolve_format(text, &statements)
}
