//! Scans a Go source for package-level symbols and imports.

use super::outline::{EntryPoint, Import, Outline};
use super::tokens::{Lexer, get_span, is_identifier, match_delimited, match_slash_comment, split_lines, strip_quotes};

pub const LEXER: Lexer =
    Lexer { match_comment: match_slash_comment, match_literal: |text, _| match_delimited(text, "`", "`") };

pub fn parse_outline(text: &str) -> Outline {
    let tokens: Vec<&str> = LEXER.tokenize(text).collect();
    let mut outline = Outline::default();
    // The keyword of the current declaration, which may be a parenthesised group.
    let (mut keyword, mut depth) = ("", 0);
    for statement in split_lines(text, &tokens).flat_map(|line| line.split(|&token| token == ";")) {
        let mut remainder = statement;
        if let (["import" | "var" | "const" | "type" | "func", ..], 0) = (statement, depth) {
            (keyword, remainder) = (statement[0], &statement[1..]);
        }
        match (keyword, remainder) {
            _ if depth > 0 => {}
            ("import", _) => outline.imports.extend(remainder.iter().filter_map(|token| {
                Some(Import::Package { path: strip_quotes(token)?.into(), span: get_span(text, token) })
            })),
            ("func", ["main", "(", ..]) => outline.entry_point = EntryPoint::Declared,
            ("func", ["(", receiver @ ..]) => {
                let method = receiver.iter().skip_while(|&&token| token != ")").nth(1);
                outline.definitions.extend(method.map(|&name| name.into()));
            }
            ("var" | "const" | "type" | "func", _) => {
                let last_index = remainder.chunks(2).position(|pair| pair.get(1) != Some(&","));
                let names = remainder.iter().step_by(2).take(last_index.map_or(0, |index| index + 1));
                outline.definitions.extend(names.filter(|name| is_identifier(name)).map(|&name| name.into()));
            }
            _ => {}
        }
        let count_token = |brace| statement.iter().filter(|&&token| token == brace).count();
        depth = (depth + count_token("{")).saturating_sub(count_token("}"));
    }
    outline.references.extend(tokens.iter().filter(|token| is_identifier(token)).map(|&name| name.into()));
    // The runtime or the standard library calls these functions, so the source may never reference them.
    outline.references.extend(["init", "Len", "Less", "String"].map(Into::into));
    outline
}
