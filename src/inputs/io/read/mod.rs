//! Parses an input's text and locates its first format error.
//!
//! Line ending style, a byte order mark, UTF-16, extra spaces and extra blank lines are accepted. The division of
//! values into lines must match the layout.

mod cursor;
mod messages;
mod parse;

use std::borrow::Cow;
use std::fmt;

use self::messages::{describe_mismatch, describe_violation};
use self::parse::Reader;
use super::constraints::{find_violated_vars, find_violations};
use super::violation::{Violation, ViolationKind};
use super::write::write_input;
use crate::model::{Format, Input, Item, Kind, Statement};
use crate::solver::{Evaluator, compute_totals};

/// The location and cause of an input's first error.
#[derive(Clone, Debug, PartialEq)]
pub struct ReadError {
    /// 1-based.
    pub line: usize,
    pub message: String,
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)
    }
}

impl std::error::Error for ReadError {}

fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    // DOS editors end a file with Ctrl-Z.
    common::text::decode_unicode(bytes.strip_suffix(b"\x1a").unwrap_or(bytes))
}

/// Parses `bytes` by the layout, without checking constraints.
pub(crate) fn parse_layout(format: &Format, bytes: &[u8]) -> Option<Input> {
    let text = decode_text(bytes);
    let mut reader = Reader::new(format, &text);
    reader.run().ok()?;
    Some(reader.input)
}

/// Parses `bytes` and checks every constraint. Returns the earliest error in the text.
pub(crate) fn read_input(format: &Format, bytes: &[u8]) -> Result<Input, ReadError> {
    let is_valid = |input: &Input| find_violations(format, input, &compute_totals(format, input)).next().is_none();
    parse_layout(format, bytes).filter(is_valid).ok_or_else(|| find_first_error(format, &decode_text(bytes)))
}

/// Parses `text` again, recording the offset of each value to locate the error.
fn find_first_error(format: &Format, text: &str) -> ReadError {
    let mut reader = Reader::new(format, text);
    reader.value_offsets = Some(vec![Vec::new(); format.vars.len()]);
    let mismatch = reader.run().err();
    let Reader { input, cursor, value_offsets, .. } = reader;
    let value_offsets = value_offsets.unwrap_or_default();
    let totals = if mismatch.is_none() { compute_totals(format, &input) } else { Vec::new() };
    let violations = match mismatch {
        None => find_violations(format, &input, &totals).collect(),
        // Prefer reporting an out-of-range count to reporting the resulting token mismatch.
        Some(_) => find_prefix_violations(format, &input),
    };
    let get_offset = |violation: &Violation| {
        let vars = find_violated_vars(format, violation).into_iter();
        let end_offsets = vars.filter_map(|var| {
            let table = format.vars[var].table;
            let row = if format.contains_table(table, violation.table) {
                input.get_ancestor_row(format, violation.table, violation.row, table)
            } else if format.contains_table(violation.table, table) {
                input.get_descendant_rows(format, table, violation.table, violation.row).last()?
            } else {
                return value_offsets[var].last().copied();
            };
            value_offsets[var].get(row).copied()
        });
        end_offsets.max().unwrap_or(0)
    };
    let (offset, message) = match (violations.iter().min_by_key(|violation| get_offset(violation)), mismatch) {
        (Some(violation), _) => (get_offset(violation), describe_violation(format, &input, &totals, violation)),
        (None, Some(mismatch)) => {
            let is_at_eof = cursor.remaining_text().trim().is_empty();
            let offset = if is_at_eof { text.trim_end().len().min(cursor.offset) } else { cursor.offset };
            (offset, describe_mismatch(format, &input, &mismatch, is_at_eof))
        }
        (None, None) => unreachable!("`read_input` already rejected this text"),
    };
    ReadError { line: cursor.get_line_number(offset), message }
}

/// Returns the conditions that a partially parsed `input` already violates.
fn find_prefix_violations(format: &Format, input: &Input) -> Vec<Violation> {
    let mut evaluator = Evaluator::new(format, input, &[]);
    let violations = format.rules.iter().enumerate().filter_map(|(rule_index, rule)| {
        let condition = rule.as_condition().filter(|condition| !condition.has_total())?;
        let vars = condition.collect_vars();
        let table_vars = vars.iter().filter(|&&var| format.vars[var].table == rule.table);
        let row = (0..table_vars.map(|&var| input.numbers(var).len()).min()?).find(|&row| {
            evaluator.seek(rule.table, row);
            let is_read = |&var: &usize| evaluator.get_row(format.vars[var].table) < Some(input.numbers(var).len());
            vars.iter().all(is_read) && !evaluator.can_be_true(condition)
        })?;
        Some(Violation { rule: Some(rule_index), table: rule.table, row, kind: ViolationKind::Condition })
    });
    violations.collect()
}

/// Validates `bytes` and returns the normalized text.
pub(crate) fn normalize_input(format: &Format, bytes: Vec<u8>) -> Result<Vec<u8>, ReadError> {
    let input = read_input(format, &bytes)?;
    // Most large inputs are already normalized integers, so skip the cost of rewriting them.
    let has_no_empty_line =
        has_only_values(&format.layout) && input.row_offsets.iter().all(|offsets| offsets.is_sorted_by(|a, b| a < b));
    let has_only_integers = format.vars.iter().all(|var| var.kind == Kind::Integer);
    let is_normalized = has_only_integers && has_no_empty_line && is_normalized_integer_text(&bytes);
    Ok(if is_normalized && !format.omits_final_newline { bytes } else { write_input(format, &input) })
}

fn has_only_values(statements: &[Statement]) -> bool {
    statements.iter().all(|statement| match statement {
        Statement::Line(items) => !items.is_empty() && !items.iter().any(|item| matches!(item, Item::Quoted(_))),
        Statement::Repeat(list) => has_only_values(&list.body),
        Statement::Either { .. } => false,
    })
}

/// Whether the integers in `bytes` are formatted as `write_input` would. Branchless, so that it is vectorized.
fn is_normalized_integer_text(bytes: &[u8]) -> bool {
    let [b'1'..=b'9', inner_bytes @ .., b'\n'] = bytes else { return false };
    let is_separator = |byte| (byte == b' ') | (byte == b'\n');
    let triples = bytes.iter().zip(inner_bytes).zip(&bytes[2..]);
    !triples.fold(false, |is_irregular, ((previous_byte, &byte), &next_byte)| {
        let starts_with_zero = (byte == b'0') & !previous_byte.is_ascii_digit() & next_byte.is_ascii_digit();
        is_irregular
            | !(byte.is_ascii_digit() | is_separator(byte) | (byte == b'-'))
            | is_separator(byte) & is_separator(next_byte)
            | starts_with_zero
            | (byte == b'-') & (next_byte == b'0')
    })
}
