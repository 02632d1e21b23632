//! An approximate C preprocessor for a single file.

use std::collections::HashMap;
use std::ops::Range;

use super::outline::Import;
use super::tokens::{Lexer, get_prefix_len, get_span, is_identifier, match_delimited};

pub const LEXER: Lexer = Lexer { match_comment, match_literal: |text, _| match_raw_string(text) };

/// A backslash at the end of a line continues a `//` comment.
fn match_comment(text: &str) -> Option<usize> {
    if !text.starts_with("//") {
        return match_delimited(text, "/*", "*/");
    }
    let mut line_ends = text.match_indices('\n').map(|(index, _)| index);
    Some(line_ends.find(|&index| !text[..index].trim_end_matches('\r').ends_with('\\')).unwrap_or(text.len()))
}

/// Matches `R"delimiter(…)delimiter"`.
fn match_raw_string(text: &str) -> Option<usize> {
    let content = ["R\"", "LR\"", "uR\"", "UR\"", "u8R\""].iter().find_map(|prefix| text.strip_prefix(prefix))?;
    let delimiter = &content[..get_prefix_len(content, |next| next != '(' && !next.is_whitespace())];
    let opener = &text[..get_span(text, delimiter).end];
    content[delimiter.len()..].starts_with('(').then(|| match_delimited(text, opener, &format!("){delimiter}\"")))?
}

/// Whether the whitespace and comments in `gap` end a line. A newline inside a block comment does not.
fn has_line_break(mut gap: &str) -> bool {
    while let Some(byte_count) = match_delimited(gap.trim_start_matches([' ', '\t']), "/*", "*/") {
        gap = &gap.trim_start_matches([' ', '\t'])[byte_count..];
    }
    gap.contains('\n')
}

#[derive(Default)]
pub struct PreprocessedSource<'t> {
    /// The tokens outside directives and inactive branches.
    pub code: Vec<&'t str>,
    /// The includes of all branches, because an unused header does not affect the build.
    pub includes: Vec<Import>,
    /// The `#include` and `#pragma once` directives of all branches.
    pub header_directives: Vec<HeaderDirective<'t>>,
    /// Maps each macro name to the tokens after the name.
    pub macros: HashMap<&'t str, Vec<&'t str>>,
}

pub struct HeaderDirective<'t> {
    /// From the `#` to the end of the last token.
    pub span: Range<usize>,
    /// `None` for `#pragma once`.
    pub path: Option<&'t str>,
    pub is_active: bool,
}

/// An `#if` whose `#endif` has not been reached.
struct Conditional {
    is_active: bool,
    /// Whether no later branch can be active.
    is_resolved: bool,
}

impl<'t> PreprocessedSource<'t> {
    /// `predefined_macros` are the macros defined by compiler flags.
    pub fn new(text: &'t str, predefined_macros: &[&'t str]) -> Self {
        let mut source = Self::default();
        source.macros.extend(predefined_macros.iter().map(|&name| (name, vec!["1"])));
        let mut conditionals: Vec<Conditional> = Vec::new();
        let tokens: Vec<&str> = LEXER.tokenize(text).collect();
        let is_same_line = |&left: &&str, &right: &&str| {
            left == "\\" || !has_line_break(&text[get_span(text, left).end..get_span(text, right).start])
        };
        for line in tokens.chunk_by(is_same_line) {
            let is_active = conditionals.last().is_none_or(|conditional| conditional.is_active);
            let create_directive = |path| {
                let span = get_span(text, line[0]).start..get_span(text, line[line.len() - 1]).end;
                HeaderDirective { span, path, is_active }
            };
            match *line {
                ["#", "pragma", "once"] => source.header_directives.push(create_directive(None)),
                ["#", "include", ref name @ ..] => {
                    let Some((span, is_quoted)) = find_header_span(text, name) else { continue };
                    let path = &text[span.start + 1..span.end - 1];
                    source.header_directives.push(create_directive(Some(path)));
                    source.includes.push(Import::Header { path: path.into(), span, is_quoted });
                }
                ["#", directive @ ("if" | "ifdef" | "ifndef"), ref condition @ ..] => {
                    let is_true = match directive {
                        "if" => source.evaluate_condition(condition),
                        _ => source.is_defined(condition) == (directive == "ifdef"),
                    };
                    conditionals
                        .push(Conditional { is_active: is_active && is_true, is_resolved: !is_active || is_true });
                }
                ["#", directive @ ("elif" | "else"), ref condition @ ..] => {
                    if let Some(conditional) = conditionals.last_mut() {
                        conditional.is_active =
                            !conditional.is_resolved && (directive == "else" || source.evaluate_condition(condition));
                        conditional.is_resolved |= conditional.is_active;
                    }
                }
                ["#", "endif", ..] => drop(conditionals.pop()),
                _ if !is_active => {}
                ["#", "define", name, ref body @ ..] => drop(source.macros.insert(name, body.to_vec())),
                ["#", "undef", name, ..] => drop(source.macros.remove(name)),
                ["#", ..] => {}
                _ => source.code.extend(line),
            }
        }
        source
    }

    /// Iterates over the headers of the active branches.
    pub fn iter_active_headers(&self) -> impl Iterator<Item = &'t str> {
        self.header_directives.iter().filter(|directive| directive.is_active).filter_map(|directive| directive.path)
    }

    /// Supports `!`, `&&`, `||`, `defined` and comparisons of two values, and ignores parentheses.
    fn evaluate_condition(&self, condition: &[&str]) -> bool {
        let evaluate_term = |term: &[&str]| {
            let tokens: Vec<&str> = term.iter().copied().filter(|token| !["(", ")", "\\"].contains(token)).collect();
            let negation_count = tokens.iter().take_while(|&&token| token == "!").count();
            let value = match tokens[negation_count..] {
                ["defined", ref name @ ..] => Some(self.is_defined(name)),
                [token] => self.evaluate_value(token).map(|value| value != 0),
                [left, ref operator @ .., right] => self.evaluate_comparison(left, &operator.concat(), right),
                [] => None,
            };
            // A term with an unknown value is assumed true.
            value.unwrap_or(true) != (negation_count % 2 == 1)
        };
        let mut disjuncts = condition.split(|&token| token == "|").filter(|tokens| !tokens.is_empty());
        disjuncts.any(|disjunct| disjunct.split(|&token| token == "&").all(evaluate_term))
    }

    fn evaluate_comparison(&self, left: &str, operator: &str, right: &str) -> Option<bool> {
        let ordering = self.evaluate_value(left)?.cmp(&self.evaluate_value(right)?);
        let operators = [["<", "<=", "!="], ["==", "<=", ">="], [">", ">=", "!="]];
        let is_supported = operators.as_flattened().contains(&operator);
        is_supported.then(|| operators[(ordering as isize + 1) as usize].contains(&operator))
    }

    fn evaluate_value(&self, token: &str) -> Option<u64> {
        match (token, self.macros.get(token).map(Vec::as_slice)) {
            (_, Some([value])) => value.parse().ok(),
            (_, Some(_)) | ("__GNUC__" | "__GNUC_MINOR__", _) => None,
            ("__cplusplus" | "__STDC_VERSION__", _) => Some(201703),
            _ if is_identifier(token) => Some((token == "true" || self.is_defined(&[token])).into()),
            _ => token.trim_end_matches(['l', 'L', 'u', 'U']).parse().ok(),
        }
    }

    fn is_defined(&self, tokens: &[&str]) -> bool {
        let builtin_macros = ["__GNUC__", "__cplusplus", if cfg!(windows) { "_WIN32" } else { "__linux__" }];
        tokens.first().is_some_and(|name| self.macros.contains_key(name) || builtin_macros.contains(name))
    }
}

/// Returns the `#include` and `#pragma once` directives of the C or C++ source `text`.
pub fn list_header_directives(text: &str) -> Vec<HeaderDirective<'_>> {
    PreprocessedSource::new(text, &["ONLINE_JUDGE"]).header_directives
}

/// Returns the span of the header name, including its delimiters, and whether the delimiters are quotes.
fn find_header_span(text: &str, name: &[&str]) -> Option<(Range<usize>, bool)> {
    let (first_token, last_token, is_quoted) = match *name {
        ["<", ..] => (name[0], *name.iter().find(|&&token| token == ">")?, false),
        [token, ..] if token.len() > 2 && token.starts_with('"') && token.ends_with('"') => (token, token, true),
        _ => return None,
    };
    Some((get_span(text, first_token).start..get_span(text, last_token).end, is_quoted))
}
