//! Marks the cases that feedback must not show.

use std::path::Path;

use harness::problem::NamePattern;
use harness::problem::cases::{Case, Cases};
use package::Package;

use super::parent::find_parent_problem;
use crate::error::{Result, SettingsError, reject_if};
use crate::settings::Settings;

/// Sets `Case::is_hidden`. Without `patterns`, the secret cases of an ICPC package are hidden.
pub fn mark_hidden_cases(cases: &mut Cases, patterns: Option<&[String]>, is_package: bool) -> Result<()> {
    let default_pattern = if is_package { Some("secret") } else { find_secret_pattern(&cases.directory) };
    let prefix = find_name_prefix(&cases.directory).unwrap_or_default();
    for text in patterns.map_or(Vec::from_iter(default_pattern.map(String::from)), Vec::from) {
        let pattern = parse_pattern(&text)?;
        for case in &mut cases.list {
            case.is_hidden |= matches_case(&pattern, case, &prefix);
        }
    }
    Ok(())
}

/// Rejects a pattern that matches no case, since a typo would disclose the cases. An empty pattern hides nothing.
pub fn validate_hidden_patterns(cases: &Cases, settings: &Settings, overrides: &Settings) -> Result<()> {
    // The patterns of a parent problem may name only cases outside this subdirectory.
    let prefix = find_name_prefix(&cases.directory);
    let patterns = if prefix.is_some() { &overrides.hidden } else { &settings.hidden };
    let prefix = prefix.unwrap_or_default();
    for text in patterns.iter().flatten().filter(|text| cases.is_complete && !text.is_empty()) {
        let pattern = parse_pattern(text)?;
        let has_match = cases.list.iter().any(|case| matches_case(&pattern, case, &prefix));
        reject_if(!has_match, SettingsError::UnmatchedHiddenPattern(text.clone()))?;
    }
    Ok(())
}

/// In a subdirectory of a problem, a case has its own name, and that name after `prefix` in the problem.
fn matches_case(pattern: &NamePattern, case: &Case, prefix: &str) -> bool {
    pattern.matches(&case.name()) || pattern.matches(&format!("{prefix}{}", case.name()))
}

/// Returns `large/` if `case_directory` is the subdirectory `large` of a problem.
fn find_name_prefix(case_directory: &Path) -> Option<String> {
    let (root, directory) =
        (find_parent_problem(case_directory)?.canonicalize().ok()?, case_directory.canonicalize().ok()?);
    Some(directory.strip_prefix(root).ok()?.iter().map(|name| format!("{}/", name.display())).collect())
}

fn parse_pattern(text: &str) -> Result<NamePattern, SettingsError> {
    NamePattern::from_subtask_syntax(text).map_err(|error| SettingsError::HiddenPattern(text.into(), error.into()))
}

/// Returns the pattern of the secret cases if `case_directory` is a package's `data`, or is inside its `data/secret`.
fn find_secret_pattern(case_directory: &Path) -> Option<&'static str> {
    let case_directory = case_directory.canonicalize().ok()?;
    let is_data = |directory: &Path| directory.ends_with("data") && directory.parent().is_some_and(Package::exists_at);
    let is_secret = |directory: &Path| directory.ends_with("secret") && directory.parent().is_some_and(is_data);
    if is_data(&case_directory) { Some("secret") } else { case_directory.ancestors().any(is_secret).then_some("*") }
}
