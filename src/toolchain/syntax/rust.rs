//! Scans a Rust source for modules and an entry point.

use super::outline::{EntryPoint, Import, Outline};
use super::tokens::{
    Lexer, get_prefix_len, is_identifier_char, iter_suffixes, match_delimited, match_multiline_string, strip_quotes,
};

pub const LEXER: Lexer = Lexer { match_comment, match_literal: |text, _| match_literal(text) };

/// Block comments nest.
fn match_comment(text: &str) -> Option<usize> {
    if !text.starts_with("/*") {
        return match_delimited(text, "//", "\n");
    }
    let (mut index, mut depth) = (2, 1);
    while depth > 0 && index < text.len() {
        (index, depth) = match text.as_bytes()[index..] {
            [b'/', b'*', ..] => (index + 2, depth + 1),
            [b'*', b'/', ..] => (index + 2, depth - 1),
            _ => (index + 1, depth),
        };
    }
    Some(index)
}

/// Matches a string, a raw string or a lifetime, whose quote does not start a character literal.
fn match_literal(text: &str) -> Option<usize> {
    if let Some(name) = text.strip_prefix('\'') {
        let name_len = get_prefix_len(name, is_identifier_char);
        return (name_len > 0 && !name[name_len..].starts_with('\'')).then_some(name_len + 1);
    }
    let Some(suffix) = ["r", "br", "cr"].iter().find_map(|prefix| text.strip_prefix(prefix)) else {
        return match_multiline_string(text, "\"");
    };
    let (hashes, content) = suffix.split_at(get_prefix_len(suffix, |next| next == '#'));
    let opener = &text[..text.len() - content.strip_prefix('"')?.len()];
    match_delimited(text, opener, &format!("\"{hashes}"))
}

pub fn parse_outline(text: &str) -> Outline {
    let tokens: Vec<&str> = LEXER.tokenize(text).collect();
    let mut outline = Outline::default();
    for suffix in iter_suffixes(&tokens) {
        match *suffix {
            ["fn", "main", "(", ..] => outline.entry_point = EntryPoint::Declared,
            ["mod", name, ";", ..] => outline.imports.push(Import::Submodule(name.into())),
            ["include", "!", "(", file, ..] | ["[", "path", "=", file, ..] => {
                let file = strip_quotes(file).map(|file| Import::Relative(vec![file.into()]));
                outline.imports.extend(file);
            }
            _ => {}
        }
    }
    outline
}
