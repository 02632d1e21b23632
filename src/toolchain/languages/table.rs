//! Loads the built-in language table and applies the user's overrides.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::slice;

use common::text;
use toml::{Table, Value};

use super::language::{Language, has_capital_c_extension};
use crate::error::{LanguageError, Result};
use crate::syntax::Syntax;

/// If the user overrides all keys in the first element, the built-in value of the second key is removed.
const DEPENDENT_KEYS: [(&[&str], &str); 5] = [
    (&["flags"], "optional"),
    (&["flags", "compile"], "standards"),
    (&["run"], "warm"),
    (&["compile"], "warm"),
    (&["compile"], "fallback"),
];

/// The user's rows come first, so they take precedence for an extension.
pub struct Languages(Vec<Language>);

impl Languages {
    pub fn load(user_file: Option<&Path>) -> Result<Self> {
        let parse_builtin = |text: &str| text.parse().map_err(LanguageError::Parse);
        let mut builtin_rows: Table = parse_builtin(include_str!("languages.toml"))?;
        if cfg!(windows) {
            apply_overrides(&mut builtin_rows, parse_builtin(include_str!("languages-windows.toml"))?);
        }
        let Some(path) = user_file else { return Ok(Self::merge_tables(builtin_rows, Table::new())?) };
        let bytes = std::fs::read(path).map_err(|error| LanguageError::Read(path.into(), error))?;
        let merge_user_file = || Self::merge_tables(builtin_rows, text::decode(&bytes).parse()?);
        merge_user_file().map_err(|error| LanguageError::InvalidFile(path.into(), error.into()).into())
    }

    fn merge_tables(mut rows: Table, overrides: Table) -> Result<Self, LanguageError> {
        let overridden_names: Vec<String> = overrides.keys().cloned().collect();
        for (name, row_override) in &overrides {
            let Some(Value::Table(row)) = rows.get_mut(name) else { continue };
            for (keys, dependent_key) in DEPENDENT_KEYS {
                if keys.iter().all(|key| row_override.get(key).is_some()) {
                    row.remove(dependent_key);
                }
            }
        }
        apply_overrides(&mut rows, overrides);
        let rows: BTreeMap<String, Language> = rows.try_into()?;
        let c_family = rows.values().filter(|row| row.syntax.is_c_family());
        let (source_extensions, header_extensions): (Vec<_>, Vec<_>) =
            c_family.map(|row| (row.extensions.clone(), row.header_extensions.clone())).unzip();
        let mut languages = Vec::new();
        for (name, mut row) in rows {
            if row.run.0.is_empty() {
                return Err(LanguageError::EmptyRunCommand { language: name });
            }
            if !(0.1..=100.0).contains(&row.time_factor.unwrap_or(1.0)) {
                return Err(LanguageError::TimeFactorOutOfRange { language: name });
            }
            if row.syntax.is_c_family() {
                row.linkable_extensions = source_extensions.concat();
                if !row.header_extensions.is_empty() {
                    row.header_extensions = header_extensions.concat();
                }
            }
            languages.push(Language { is_customized: overridden_names.contains(&name), name, ..row });
        }
        languages.sort_by_key(|language| !language.is_customized);
        Ok(Self(languages))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Language> {
        self.0.iter()
    }

    /// Replaces every `time_factor` with the language's entry in `factors`, or else with 1.
    pub fn replace_time_factors(&mut self, factors: &std::collections::BTreeMap<String, f64>) {
        self.0.iter_mut().for_each(|language| language.time_factor = factors.get(&language.name).copied());
    }

    pub fn find_by_name(&self, name: &str) -> Option<&Language> {
        self.iter().find(|language| language.name == name)
    }

    /// A `.C` file is C++, as it is for gcc.
    pub fn find_by_file(&self, path: &Path) -> Option<&Language> {
        let languages = self.iter().filter(|language| language.is_source_file(path));
        languages.min_by_key(|language| language.syntax == Syntax::C && has_capital_c_extension(path))
    }

    /// Returns the file name of `path` that selects a language, without a variant of the extension as Hydro appends it:
    /// `checker.cc.cc17o2` and `checker@cc.cc17o2` become `checker.cc`.
    pub(crate) fn find_source_name(&self, path: &Path) -> Option<PathBuf> {
        if self.find_by_file(path).is_some() {
            return path.file_name().map(Into::into);
        }
        let name = PathBuf::from(path.file_stem()?.to_str()?.replace('@', "."));
        let is_variant = path.extension()?.to_str()?.starts_with(name.extension()?.to_str()?);
        (is_variant && self.find_by_file(&name).is_some()).then_some(name)
    }

    /// Returns the C language if `path` is a `.C` file.
    pub(crate) fn find_c_fallback(&self, path: &Path) -> Option<&Language> {
        let is_c = |language: &&Language| language.syntax == Syntax::C && language.is_source_file(path);
        self.iter().find(is_c).filter(|_| has_capital_c_extension(path))
    }

    /// Whether `language` is the `fallback` of another language, as Python 2 is.
    pub(crate) fn is_fallback(&self, language: &Language) -> bool {
        self.iter().flat_map(|row| &row.fallback).any(|fallback| fallback.language == language.name)
    }

    /// Whether `path` has a header extension and no source extension.
    pub fn is_header(&self, path: &Path) -> bool {
        self.find_by_file(path).is_none() && self.iter().any(|language| language.is_source_or_header(path))
    }

    /// Returns the language that uses the tool `name`. `python` and `python3.12` match `python3`.
    pub(crate) fn find_by_tool(&self, name: &str) -> Option<&Language> {
        let is_same_tool = |tool: &&str| strip_version(tool) == strip_version(name);
        let tools = self.iter().filter_map(|row| Some((row, row.iter_tool_names().find(is_same_tool)?)));
        tools.min_by_key(|(_, tool)| !name.starts_with(tool)).map(|(language, _)| language)
    }

    /// Returns an error if no language has the standard `name`.
    pub(crate) fn check_standard(&self, name: &str) -> Result<()> {
        if self.iter().any(|language| language.find_pinned_standard(slice::from_ref(&name.into())).is_some()) {
            return Ok(());
        }
        let standard_names = self.iter().flat_map(|language| &language.standards).map(|standard| standard.name.clone());
        Err(LanguageError::UnknownStandard { name: name.into(), known_standards: standard_names.collect() }.into())
    }
}

/// Replaces keys in existing rows, and inserts new rows.
fn apply_overrides(rows: &mut Table, overrides: Table) {
    for (name, row_override) in overrides {
        match (rows.get_mut(&name), row_override) {
            (Some(Value::Table(row)), Value::Table(keys)) => row.extend(keys),
            (_, row) => drop(rows.insert(name, row)),
        }
    }
}

fn strip_version(tool: &str) -> &str {
    let tool = tool.strip_suffix(".exe").unwrap_or(tool);
    tool.trim_end_matches(|character: char| character.is_ascii_digit() || character == '.')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_overrides_match_builtin_table() {
        let mut rows: Table = include_str!("languages.toml").parse().unwrap();
        let row_count = rows.len();
        apply_overrides(&mut rows, include_str!("languages-windows.toml").parse().unwrap());
        assert_eq!(Languages::merge_tables(rows, Table::new()).unwrap().iter().count(), row_count);
    }
}
