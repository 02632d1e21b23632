//! Scans a Python source for imports and an entry point.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::outline::{EntryPoint, Import, Outline};
use super::tokens::{
    Lexer, get_span, is_identifier, is_literal, match_delimited, match_multiline_string, parse_dotted_name, split_lines,
};

pub const LEXER: Lexer = Lexer {
    match_comment: |text| match_delimited(text, "#", "\n"),
    match_literal: |text, _| match_multiline_string(text, "\"\"\"").or_else(|| match_multiline_string(text, "'''")),
};

const MAX_STATEMENT_TOKENS: usize = 500;
const MAX_IMPORTS: usize = 10_000;

pub fn parse_outline(text: &str) -> Outline {
    static CODING_PATTERN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\A(?:[ \t]*(?:#.*|\r)?\n)??[ \t]*#.*?coding[:=][ \t]*([-\w.]+)").unwrap());
    let mut outline = Outline::default();
    // The text is already decoded to UTF-8, so the coding declaration must be rewritten.
    let coding = CODING_PATTERN.captures(text).and_then(|captures| captures.get(1));
    outline.edits.extend(coding.map(|name| (name.range(), "utf-8".into())));

    let tokens: Vec<&str> = LEXER.tokenize(text).collect();
    // A script that prints may be a solution, even if a test imports it.
    let has_output = tokens.iter().any(|token| ["print", "stdout"].contains(token));
    let script_entry_point = if has_output { EntryPoint::Declared } else { EntryPoint::Implied };
    let functions: HashSet<&str> = tokens.windows(2).filter(|pair| pair[0] == "def").map(|pair| pair[1]).collect();
    for line in split_lines(text, &tokens) {
        let start = get_span(text, line[0]).start;
        let is_top_level = start == 0 || text[..start].ends_with('\n');
        match line {
            ["if", ..] if line.contains(&"__name__") => outline.entry_point = EntryPoint::Declared,
            [_, "=", callee, "(", ..] if is_top_level && has_output && functions.contains(callee) => {
                outline.entry_point = EntryPoint::Declared;
            }
            // A docstring with a prefix.
            ["r" | "R" | "u" | "U" | "b" | "f", literal] if is_literal(literal) => {}
            ["def" | "class" | "async" | "import" | "from", ..] | [_, "=" | ":", ..] => {}
            [token, ..] if is_top_level && is_identifier(token) && outline.entry_point == EntryPoint::None => {
                outline.entry_point = script_entry_point;
            }
            _ => {}
        }
    }
    let mut index = 0;
    for line in split_lines(text, &tokens) {
        for statement in line.split_inclusive(|token| [";", ":"].contains(token)) {
            let token_count = match statement {
                // A parenthesised import list can span several lines.
                ["from", ..] if statement.contains(&"(") => {
                    tokens[index..].iter().take(MAX_STATEMENT_TOKENS).take_while(|&&token| token != ")").count()
                }
                _ => statement.len(),
            };
            if outline.imports.len() < MAX_IMPORTS {
                outline.imports.extend(parse_imports(&tokens[index..index + token_count.min(MAX_STATEMENT_TOKENS)]));
            }
            index += statement.len();
        }
    }
    outline
}

fn parse_imports(statement: &[&str]) -> Vec<Import> {
    let tokens: Vec<&str> = statement.iter().copied().filter(|token| !["(", "\\"].contains(token)).collect();
    let Some(keyword_index) = tokens.iter().position(|&token| token == "import") else { return Vec::new() };
    let (dot_count, package) = match tokens[..keyword_index] {
        [] => (0, Vec::new()),
        ["from", ref name @ ..] => {
            let dot_count = name.iter().take_while(|&&token| token == ".").count();
            (dot_count, parse_dotted_name(&name[dot_count..]))
        }
        _ => return Vec::new(),
    };
    let mut imports = Vec::new();
    for item in tokens[keyword_index + 1..].split(|&token| token == ",") {
        let components = [&package[..], &parse_dotted_name(item)].concat();
        for module in (1..=components.len()).map(|depth| components[..depth].join("/")) {
            for file in [format!("{module}/__init__.py"), format!("{module}.py")] {
                imports.push(match dot_count {
                    0 => Import::FromEntry(file),
                    _ => Import::Relative(vec!["../".repeat(dot_count - 1) + &file]),
                });
            }
        }
    }
    imports
}
