//! Subtasks: scored groups of cases.

use common::text;
use serde::{Deserialize, Serialize};

use super::cases::Cases;
use super::name_pattern::NamePattern;
use crate::error::{Result, SubtaskError};

#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Subtask {
    pub name: String,
    pub score: f64,
    /// Case names, directory names, or globs such as `small/*`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cases: Vec<String>,
    /// An alternative to `cases`: a condition on the input, such as `n <= 100`.
    #[serde(rename = "where")]
    pub condition: Option<String>,
    #[serde(default)]
    pub scoring: Scoring,
    /// Patterns as in `cases`. The subtask scores 0 if a matching case is not accepted. Set only by packages.
    #[serde(skip)]
    pub requires: Vec<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scoring {
    /// The subtask's credit is the minimum over its cases.
    #[default]
    All,
    /// The score is divided equally among the cases.
    Each,
    /// The subtask's credit is the sum over its cases, which have no maximum of their own. Set only by packages.
    #[serde(skip)]
    Sum,
}

impl Subtask {
    /// Returns a phrase such as "the subtask `small`".
    pub fn format_title(&self) -> String {
        format!("the subtask `{}`", text::escape_control_chars(self.name.as_bytes()))
    }

    /// Returns the indexes of the cases that match any of `pattern_texts`.
    pub(super) fn find_case_indexes(&self, pattern_texts: &[String], cases: &Cases) -> Result<Vec<usize>> {
        if pattern_texts.is_empty() {
            return Ok(Vec::new());
        }
        let names = cases.list.iter().map(|case| case.name());
        let patterns = self.parse_patterns(pattern_texts)?;
        let matches = names.enumerate().filter(|(_, name)| patterns.iter().any(|pattern| pattern.matches(name)));
        Ok(matches.map(|(index, _)| index).collect())
    }

    fn parse_patterns(&self, texts: &[String]) -> Result<Vec<NamePattern>, SubtaskError> {
        let patterns: Result<_, _> = texts.iter().map(|text| NamePattern::from_subtask_syntax(text)).collect();
        patterns.map_err(|source| SubtaskError::Pattern { title: self.format_title(), source })
    }
}

/// Rejects duplicate names, out-of-range scores and ambiguous case selections.
pub fn validate_subtasks(subtasks: &[Subtask]) -> Result<()> {
    for (index, subtask) in subtasks.iter().enumerate() {
        let title = subtask.format_title();
        if subtasks[..index].iter().any(|other_subtask| other_subtask.name == subtask.name) {
            return Err(SubtaskError::DuplicateName { title }.into());
        }
        if !(0.0..=1e9).contains(&subtask.score) {
            return Err(SubtaskError::ScoreOutOfRange { title }.into());
        }
        if subtask.cases.is_empty() == subtask.condition.is_none() {
            return Err(SubtaskError::AmbiguousSelection { title }.into());
        }
    }
    Ok(())
}

/// Rejects a pattern that matches no case, since a typo would silently shrink the subtask. `cases` must be complete.
pub fn validate_patterns(subtasks: &[Subtask], cases: &Cases) -> Result<()> {
    for subtask in subtasks {
        let pattern_texts = [&subtask.cases[..], &subtask.requires].concat();
        for pattern in subtask.parse_patterns(&pattern_texts)? {
            if !cases.list.iter().any(|case| pattern.matches(&case.name())) {
                let (title, directory) = (subtask.format_title(), cases.directory.clone());
                return Err(SubtaskError::UnmatchedPattern { title, pattern: pattern.text, directory }.into());
            }
        }
    }
    Ok(())
}
