//! Hints that suggest replacements for non-portable code.

use std::sync::LazyLock;

use common::text;
use serde::Deserialize;

use crate::languages::{Language, Pattern};
use crate::project::Project;

#[derive(Deserialize)]
struct HintTable {
    rules: Vec<HintRule>,
}

/// A row of compile_hints.toml, which documents the keys.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct HintRule {
    languages: Vec<String>,
    error: Option<Pattern>,
    code: Option<Pattern>,
    exclusion: Option<Pattern>,
    template: String,
}

static HINT_TABLE: LazyLock<HintTable> =
    LazyLock::new(|| toml::from_str(include_str!("compile_hints.toml")).expect("compile_hints.toml is valid"));

/// Matches both `errors` and the source code, because a compiler may stop at the first of several errors.
pub fn find_hints(project: &Project, language: &Language, errors: &str) -> Vec<String> {
    let is_project_header = |header: &str| project.files().any(|file| file.name.ends_with(header));
    let sources = project.sources().iter();
    let code: String = sources.map(|source| language.syntax.normalize_code(&source.text, is_project_header)).collect();

    let mut hints = Vec::new();
    for rule in HINT_TABLE.rules.iter().filter(|rule| rule.languages.contains(&language.name)) {
        if rule.exclusion.as_ref().is_some_and(|exclusion| exclusion.0.is_match(&code)) {
            continue;
        }
        for (pattern, text) in [(&rule.error, errors), (&rule.code, &code)] {
            for captures in pattern.iter().flat_map(|pattern| pattern.0.captures_iter(text)).take(100) {
                let mut hint = String::new();
                captures.expand(&rule.template, &mut hint);
                let hint = text::truncate_line(hint.as_bytes(), 300);
                if !hints.contains(&hint) {
                    hints.push(hint);
                }
            }
        }
    }
    hints.truncate(8);
    hints
}
