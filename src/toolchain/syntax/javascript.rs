//! The files that a JavaScript source requires or imports.

use super::outline::{EntryPoint, Import, Outline};
use super::tokens::{
    Lexer, is_identifier_char, iter_suffixes, match_multiline_string, match_slash_comment, strip_quotes,
};

pub const LEXER: Lexer = Lexer {
    match_comment: match_slash_comment,
    match_literal: |text, previous| match_multiline_string(text, "`").or_else(|| match_regex(text, previous)),
};
/// The suffixes that Node.js appends to resolve a module path.
const MODULE_SUFFIXES: [&str; 4] = ["", ".js", ".json", "/index.js"];

/// Matches a regular expression literal. After an operand, `/` is the division operator.
fn match_regex(text: &str, previous_token: &str) -> Option<usize> {
    const MAX_LITERAL_CHARS: usize = 1000;
    let content = text.strip_prefix('/')?;
    if previous_token != "return"
        && previous_token.ends_with(|last| is_identifier_char(last) || ")]\"'`".contains(last))
    {
        return None;
    }
    let mut characters = content.char_indices().take(MAX_LITERAL_CHARS).take_while(|&(_, next)| next != '\n');
    let mut is_in_class = false;
    while let Some((index, character)) = characters.next() {
        match character {
            '\\' => drop(characters.next()),
            '[' | ']' => is_in_class = character == '[',
            '/' if !is_in_class => return Some(index + 2),
            _ => {}
        }
    }
    None
}

pub fn parse_outline(text: &str) -> Outline {
    let tokens: Vec<&str> = LEXER.tokenize(text).collect();
    let mut outline = Outline { entry_point: EntryPoint::Implied, ..Outline::default() };
    for suffix in iter_suffixes(&tokens) {
        match suffix {
            ["require", ".", "main", ..] => outline.entry_point = EntryPoint::Declared,
            ["require" | "import", "(", name, ..] | ["from" | "import", name, ..] => {
                if let Some(name) = strip_quotes(name).filter(|name| name.starts_with('.')) {
                    let candidates = MODULE_SUFFIXES.map(|suffix| format!("{name}{suffix}"));
                    outline.imports.push(Import::Relative(candidates.into()));
                }
            }
            _ => {}
        }
    }
    outline
}
