//! Glob patterns that select cases or submissions by name, such as `secret/small-*`.

use glob::{MatchOptions, Pattern};

use super::groups::iter_ancestors;
use crate::error::PatternError;

const MAX_ALTERNATIVES: usize = 10_000;

#[derive(Debug, Clone)]
pub struct NamePattern {
    pub text: String,
    /// Matched against a name and each of its directories. `*` does not match `/`.
    ancestor_patterns: Vec<Pattern>,
    /// Matched against the whole name. `*` matches `/`.
    whole_name_pattern: Option<Pattern>,
}

impl NamePattern {
    /// The syntax of `problem.toml`: a literal case or directory name, or a glob for the whole name.
    pub fn from_subtask_syntax(text: &str) -> Result<Self, glob::PatternError> {
        let stem = text.trim_end_matches(".in").trim_end_matches('/');
        let whole_name_pattern = Some(Pattern::new(stem)?);
        let ancestor_patterns = if stem.is_empty() { Vec::new() } else { vec![Pattern::new(&Pattern::escape(stem))?] };
        Ok(Self { text: text.into(), ancestor_patterns, whole_name_pattern })
    }

    /// The syntax of an ICPC package: a glob with `{a,b}` alternatives, for a name or one of its directories.
    pub fn from_package_syntax(text: &str) -> Result<Self, PatternError> {
        let (mut pending_globs, mut ancestor_patterns) = (vec![text.replace(' ', "")], Vec::new());
        while let Some(glob) = pending_globs.pop() {
            match glob.split_once('}').and_then(|(head, suffix)| Some((head.rsplit_once('{')?, suffix))) {
                Some(((prefix, alternatives), suffix)) => pending_globs
                    .extend(alternatives.split(',').map(|alternative| [prefix, alternative, suffix].concat())),
                None => ancestor_patterns
                    .push(Pattern::new(&glob).map_err(|error| PatternError::Syntax(text.into(), error))?),
            }
            if pending_globs.len() + ancestor_patterns.len() > MAX_ALTERNATIVES {
                return Err(PatternError::TooManyAlternatives(text.into()));
            }
        }
        Ok(Self { text: text.into(), ancestor_patterns, whole_name_pattern: None })
    }

    pub fn matches(&self, name: &str) -> bool {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        iter_ancestors(name)
            .any(|name| self.ancestor_patterns.iter().any(|pattern| pattern.matches_with(name, options)))
            || self.whole_name_pattern.as_ref().is_some_and(|pattern| pattern.matches(name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn package_pattern_matches_whole_path_components() {
        let pattern = NamePattern::from_package_syntax("secret/*-{easy,{1,2}}").unwrap();
        for name in ["secret/a-easy", "secret/b-2/deep/case"] {
            assert!(pattern.matches(name), "{name}");
        }
        for name in ["secret/a-easy2", "secret/in/a-1", "sample/a-1", "secret"] {
            assert!(!pattern.matches(name), "{name}");
        }
        assert!(NamePattern::from_package_syntax(&"{a,b}".repeat(40)).is_err());
    }

    #[test]
    fn subtask_pattern_matches_literal_directory_or_whole_name() {
        for (text, name, expected) in [
            ("a[1]/", "a[1]/b/c", true),
            ("a", "ab/c", false),
            ("*1.in", "a/b1", true),
            ("*1", "a1/b", false),
            ("/", "a", false),
        ] {
            assert_eq!(NamePattern::from_subtask_syntax(text).unwrap().matches(name), expected, "{text} {name}");
        }
    }
}
