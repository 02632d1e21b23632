//! Splits a source into identifiers, literals and punctuation, and skips comments.

use std::iter;
use std::ops::Range;

/// A tokenizer. Each function returns the byte length of the item at the start of its first argument, if there is one.
pub struct Lexer {
    pub match_comment: fn(&str) -> Option<usize>,
    /// Matches the tokens that are specific to the language, such as raw strings. Also receives the previous token.
    pub match_literal: fn(&str, &str) -> Option<usize>,
}

impl Lexer {
    /// Each token is a slice of `text`. A literal keeps its quotes.
    pub fn tokenize<'t>(&self, text: &'t str) -> impl Iterator<Item = &'t str> {
        let (mut token, mut remainder) = ("", text);
        iter::from_fn(move || {
            remainder = remainder.trim_start();
            while let Some(byte_count) = (self.match_comment)(remainder) {
                remainder = remainder[byte_count..].trim_start();
            }
            let first_char = remainder.chars().next()?;
            let byte_count = (self.match_literal)(remainder, token).unwrap_or_else(|| match first_char {
                '"' | '\'' => get_quoted_len(remainder, &remainder[..1], false),
                // C++ allows digit separators, as in 1'000.
                '0'..='9' => get_prefix_len(remainder, |next| is_identifier_char(next) || next == '\''),
                _ => get_prefix_len(remainder, is_identifier_char).max(first_char.len_utf8()),
            });
            (token, remainder) = remainder.split_at(byte_count);
            Some(token)
        })
    }
}

/// Matches a `//` or `/* */` comment.
pub fn match_slash_comment(text: &str) -> Option<usize> {
    match_delimited(text, "//", "\n").or_else(|| match_delimited(text, "/*", "*/"))
}

/// Matches a comment or literal without escape sequences. An unterminated one extends to the end of `text`.
pub fn match_delimited(text: &str, opener: &str, closer: &str) -> Option<usize> {
    let content = text.strip_prefix(opener)?;
    Some(content.find(closer).map_or(text.len(), |index| opener.len() + index + closer.len()))
}

/// Matches a literal between two `quote`s that may contain escape sequences and newlines.
pub fn match_multiline_string(text: &str, quote: &str) -> Option<usize> {
    text.starts_with(quote).then(|| get_quoted_len(text, quote, true))
}

/// An unterminated single-line literal ends at the newline, so the remaining lines are still tokenized.
fn get_quoted_len(text: &str, quote: &str, is_multiline: bool) -> usize {
    let mut characters = text.char_indices().skip(quote.len()).filter(|&(_, character)| character != '\r');
    while let Some((index, character)) = characters.next() {
        match character {
            '\\' => drop(characters.next()),
            '\n' if !is_multiline => return index,
            _ if text[index..].starts_with(quote) => return index + quote.len(),
            _ => {}
        }
    }
    text.len()
}

pub fn get_prefix_len(text: &str, predicate: impl Fn(char) -> bool) -> usize {
    text.find(|character| !predicate(character)).unwrap_or(text.len())
}

pub fn is_identifier_char(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '$'
}

pub fn is_identifier(token: &str) -> bool {
    token.starts_with(|first_char: char| is_identifier_char(first_char) && !first_char.is_ascii_digit())
}

/// Whether `token` is a string or character literal.
pub fn is_literal(token: &str) -> bool {
    token.contains(['"', '`']) || token.ends_with('\'')
}

pub fn strip_quotes(token: &str) -> Option<&str> {
    ['"', '\''].into_iter().find_map(|quote| token.strip_prefix(quote)?.strip_suffix(quote))
}

/// Returns the byte range of `token`, which must be a slice of `text`.
pub fn get_span(text: &str, token: &str) -> Range<usize> {
    let start = token.as_ptr().addr() - text.as_ptr().addr();
    start..start + token.len()
}

/// Yields each non-empty suffix of `tokens`, for matching with slice patterns.
pub fn iter_suffixes<'a, 't>(tokens: &'a [&'t str]) -> impl Iterator<Item = &'a [&'t str]> {
    (0..tokens.len()).map(|index| &tokens[index..])
}

/// Returns the components of the `a.b.c` at the start of `tokens`.
pub fn parse_dotted_name<'t>(tokens: &[&'t str]) -> Vec<&'t str> {
    const MAX_COMPONENTS: usize = 32;
    let mut components = Vec::new();
    for pair in tokens.chunks(2).take(MAX_COMPONENTS).take_while(|pair| is_identifier(pair[0])) {
        components.push(pair[0]);
        if pair.get(1) != Some(&".") {
            break;
        }
    }
    components
}

/// Groups `tokens` by line. A trailing backslash continues the line.
pub fn split_lines<'a, 't>(text: &str, tokens: &'a [&'t str]) -> impl Iterator<Item = &'a [&'t str]> {
    tokens.chunk_by(|&left, &right| {
        left == "\\" || !text[get_span(text, left).end..get_span(text, right).start].contains('\n')
    })
}
