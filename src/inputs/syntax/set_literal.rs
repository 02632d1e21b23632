//! Parses the right operand of `in`: a character class, or a set of tokens or numbers.

use std::collections::BTreeSet;

use super::ast::SetLiteral;
use super::normalize::NormalizedText;
use crate::model::{FormatError, Number, Result, Span, ensure};

/// Large enough for the CJK Unified Ideographs block.
const MAX_CLASS_CHARS: usize = 30_000;

/// Replaces the escape sequences `\"` and `\\` in `text`.
pub(super) fn unescape(text: &str) -> String {
    text.split("\\\\").map(|segment| segment.replace("\\\"", "\"")).collect::<Vec<_>>().join("\\")
}

/// `content` is the text between the square brackets.
pub(super) fn parse_class(content: &str, span: &Span) -> Result<SetLiteral> {
    let build_error = |message: &str, help: &str| Err(FormatError::new(span, message).with_help(help));
    if let Some((start, end)) = parse_interval(content) {
        let help = format!("for a number write `{start} <= x <= {end}`; a class needs no commas");
        return build_error("square brackets define a character class, not a numeric range", &help);
    }
    let is_negation = |suffix: &str| suffix.contains(['-', ' ']) || suffix.chars().count() == 1;
    let help = "list the characters that may occur; if `^` is one of them, put it last";
    ensure(!content.strip_prefix('^').is_some_and(is_negation), span, "a character class cannot be negated", help)?;
    // Each character, and whether it is an unescaped `-` (the range operator).
    let mut characters = Vec::new();
    let mut chars = content.chars();
    while let Some(character) = chars.next() {
        characters.push(match character {
            '\\' if let Some(escaped) = chars.next().filter(|c| !c.is_alphanumeric()) => (escaped, false),
            '\\' => return build_error("unknown escape sequence", "list the characters: `[0-9]`"),
            _ => (character, character == '-'),
        });
    }
    let mut class = BTreeSet::new();
    let mut unparsed_chars = &characters[..];
    while let [(first, _), tail @ ..] = unparsed_chars {
        let (last, tail) = match tail {
            [(_, true), (last, _), tail @ ..] => (last, tail),
            _ => (first, tail),
        };
        if first > last {
            let message = format!("the range `{first}-{last}` is reversed");
            return build_error(&message, "if `-` is one of the characters, put it last");
        }
        class.extend((*first..=*last).take(MAX_CLASS_CHARS + 1));
        ensure(class.len() <= MAX_CLASS_CHARS, span, "the class is too large", "list at most 30000 characters")?;
        unparsed_chars = tail;
    }
    if class.is_empty() || class.iter().any(|&c| c != ' ' && (c.is_whitespace() || c.is_control())) {
        return build_error("a class must be non-empty, with only visible characters or spaces", "write `[a-z]`");
    }
    Ok(SetLiteral::Class(class.into_iter().collect()))
}

/// Returns the endpoints of a numeric interval such as `1, 100`, `1..n` or `1-100`.
fn parse_interval(content: &str) -> Option<(&str, &str)> {
    let is_endpoint = |endpoint: &str| {
        endpoint.ends_with(|c: char| c.is_alphanumeric() || c == '}')
            && endpoint.chars().all(|c| c.is_alphanumeric() || "+-−*^.{} ".contains(c))
    };
    let is_number = |endpoint: &str| endpoint.parse::<u64>().is_ok();
    let is_range = |&(start, end): &(&str, &str)| is_number(start) && is_number(end) && end.contains('0');
    let dash_range = content.split_once('-').filter(|range| content.len() > 3 && is_range(range));
    let (start, end) = dash_range.or(content.split_once([',', '，'])).or(content.split_once(".."))?;
    (is_endpoint(start.trim()) && is_endpoint(end.trim())).then_some((start.trim(), end.trim()))
}

/// `member_spans` index into the normalized `source.text`; `span` indexes into the original text.
pub(super) fn parse_set(source: &NormalizedText, member_spans: &[Span], span: &Span) -> Result<SetLiteral> {
    let (mut tokens, mut numbers, mut seen_tokens) = (Vec::new(), Vec::new(), BTreeSet::new());
    for member_span in member_spans {
        let lexeme = &source.text[member_span.clone()];
        let is_quoted = lexeme.len() >= 2 && lexeme.starts_with('"') && lexeme.ends_with('"');
        let token = if is_quoted {
            unescape(source.get_source(member_span.start + 1..member_span.end - 1))
        } else {
            source.get_source(member_span.clone()).to_string()
        };
        let is_range = lexeme.split_once("..").is_some_and(|(start, _)| parse_number(start).is_some());
        let is_ellipsis = lexeme == "..." || lexeme.ends_with("dots") && lexeme.starts_with('\\');
        let help = "for a range of numbers write `1 <= x <= 100`";
        ensure(is_quoted || !(is_range || is_ellipsis), span, "a set must list every member", help)?;
        let is_token = !token.is_empty() && !token.contains(|c: char| c.is_whitespace() || c.is_control());
        ensure(is_token, span, "each member of a set must be one token or number", "write `{N, S, E, W}`")?;
        if seen_tokens.insert(token.clone()) {
            numbers.push(parse_number(lexeme));
            tokens.push(token);
        }
    }
    Ok(match numbers.into_iter().collect::<Option<BTreeSet<_>>>() {
        Some(numbers) => SetLiteral::Numbers(numbers.into_iter().collect()),
        None => SetLiteral::Tokens(tokens),
    })
}

/// Returns `None` for non-canonical numerals such as `007` and `+1`, which must remain tokens.
fn parse_number(text: &str) -> Option<Number> {
    if let Some((base, exponent)) = text.split_once('^') {
        let magnitude = parse_number(base.trim_start_matches('-'))?.pow(&Number::parse(exponent)?)?;
        return Some(if base.starts_with('-') { -&magnitude } else { magnitude });
    }
    match text.strip_prefix('-').unwrap_or(text).as_bytes() {
        [b'0', b'0'..=b'9', ..] => None,
        [b'0'..=b'9', ..] if !text.contains('_') && !text.ends_with('.') => Number::parse(text),
        _ => None,
    }
}
