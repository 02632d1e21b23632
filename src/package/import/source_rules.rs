//! Applies a package's language list, size limit and included files to a solution.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use toolchain::{Languages, Project, SourceError, SourceFile};

use super::directory::list_source_files;
use crate::error::{LayoutError, Result};

/// A package's constraints on a solution's source files.
pub(super) struct SourceRules {
    /// Contains one subdirectory of included files per language.
    pub include_directory: PathBuf,
    /// An empty list allows every language.
    pub languages: Vec<String>,
    pub max_bytes: Option<u64>,
}

impl SourceRules {
    pub fn apply(&self, project: &mut Project, languages: &Languages) -> Result<()> {
        // The package format's language code for Python is `python3`.
        let language_code = if project.language() == "python" { "python3" } else { project.language() }.to_owned();
        let source_bytes = project.sources().iter().map(|source| source.text.len() as u64).sum();
        if !self.languages.is_empty() && !self.languages.contains(&language_code) {
            project.set_source_error(SourceError::LanguageNotAllowed(self.languages.clone()));
        } else if let Some(limit) = self.max_bytes.filter(|&limit| source_bytes > limit) {
            project.set_source_error(SourceError::ExceedsProblemLimit { size: source_bytes, limit });
        } else {
            add_included_files(&self.list_included_files(&language_code)?, project, languages)?;
        }
        Ok(())
    }

    /// The files of `language_code` replace the default files of the same name.
    pub fn list_included_files(&self, language_code: &str) -> Result<Vec<SourceFile>> {
        let mut files = BTreeMap::new();
        for directory in ["default", language_code].map(|name| self.include_directory.join(name)) {
            if directory.is_dir() {
                files.extend(list_source_files(&directory)?.into_iter().map(|file| (file.name.clone(), file)));
            }
        }
        Ok(files.into_values().collect())
    }
}

/// Included files replace solution files of the same name, and may provide the entry point.
fn add_included_files(included_files: &[SourceFile], project: &mut Project, languages: &Languages) -> Result<()> {
    if included_files.is_empty() {
        return Ok(());
    }
    let entry_directory = project.entry_file().name.with_file_name("");
    let strip_directory = |name: &Path| name.strip_prefix(&entry_directory).unwrap_or(name).into();
    let solution = project.with_link_candidates();
    let solution_files = solution.files().chain(project.data_files().iter_sources());
    let solution_files = solution_files.map(|file| SourceFile { name: strip_directory(&file.name), ..file.clone() });
    let solution_files = solution_files.filter(|file| included_files.iter().all(|included| included.name != file.name));
    let all_files: Vec<_> = solution_files.chain(included_files.iter().cloned()).collect();
    let mut candidates = Project::find_programs(all_files.clone(), languages);
    candidates.retain(|candidate| candidate.language() == project.language());
    let rank_project = |candidate: &Project| {
        let entry = candidate.entry_file();
        let is_driver = candidate.has_entry_point() && included_files.contains(entry);
        let is_main =
            entry.name.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("main") || stem == "__main__");
        (is_driver && is_main, entry.path == project.entry_file().path)
    };
    if let Some(merged_project) = candidates.into_iter().max_by_key(rank_project) {
        *project = merged_project;
    }
    Ok(project.load_data_files("".as_ref(), &all_files, languages).map_err(LayoutError::IncludedFiles)?)
}
