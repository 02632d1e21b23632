//! Loads a package's submissions and applies its source rules to solutions.

use std::path::{Path, PathBuf};

use common::text;
use submissions::{SkippedFile, Submission, Submissions};
use toolchain::{Languages, ProgramSource};

use super::declarations::Declaration;
use super::directory::{copy_file, list_entries, list_source_files};
use super::package::Package;
use crate::error::{LayoutError, Result};

/// The extensions and language codes of model solutions, fastest language first.
const MODEL_LANGUAGES: [(&str, &str); 10] = [
    ("cpp", "cpp"),
    ("cc", "cpp"),
    ("cxx", "cpp"),
    ("c", "c"),
    ("rs", "rust"),
    ("go", "go"),
    ("java", "java"),
    ("js", "javascript"),
    ("py", "python3"),
    ("py3", "python3"),
];

impl Package {
    /// Returns the name, such as `accepted/ann.cpp`, and the path of each submission.
    fn list_submission_paths(&self) -> Result<Vec<(String, PathBuf)>> {
        let mut paths = Vec::new();
        for directory in list_entries(&self.submissions_directory)?.iter().filter(|path| path.is_dir()) {
            let format_name = |path: &Path| text::format_path(path.file_name().unwrap_or_default().as_ref());
            let to_entry = |path: PathBuf| (format!("{}/{}", format_name(directory), format_name(&path)), path);
            paths.extend(list_entries(directory)?.into_iter().map(to_entry));
        }
        Ok(paths)
    }

    pub fn get_declaration(&self, name: &str) -> Declaration {
        self.declarations.find_declaration(name)
    }

    /// Loads the submissions that have a supported language and a declared verdict.
    pub fn load_submissions(&self, languages: &Languages) -> Result<Submissions> {
        let mut submissions = Submissions::default();
        for (name, path) in self.list_submission_paths()? {
            match load_source(&path, &self.get_declaration(&name), languages) {
                Ok(source) => submissions.programs.push(Submission { name, source }),
                Err(reason) => submissions.skipped_files.push(SkippedFile { name, reason, needs_row: false }),
            }
        }
        Ok(submissions)
    }

    /// Returns an accepted submission, or a temp directory that contains it and the included files.
    pub(super) fn prepare_model_solution(&mut self) -> Result<Option<PathBuf>> {
        let rank_entry = |(name, path): (String, PathBuf)| {
            let extension = path.extension()?;
            let speed_rank = MODEL_LANGUAGES.iter().position(|(candidate, _)| extension == *candidate)?;
            let is_model = self.get_declaration(&name).is_model;
            (is_model || name.starts_with("accepted/")).then_some((!is_model, speed_rank, path))
        };
        let best_entry = self.list_submission_paths()?.into_iter().filter_map(rank_entry).min();
        let Some((_, speed_rank, path)) = best_entry else { return Ok(None) };
        let included_files = self.source_rules.list_included_files(MODEL_LANGUAGES[speed_rank].1)?;
        if included_files.is_empty() || path.is_dir() {
            return Ok(Some(path));
        }
        let (directory, name) =
            (self.temp_directory.get_or_create()?.join("model"), path.file_name().unwrap_or_default());
        if included_files.iter().all(|file| file.name != name) {
            copy_file(&path, &directory.join(name), None)?;
        }
        included_files.iter().try_for_each(|file| copy_file(&file.path, &directory.join(&file.name), None))?;
        Ok(Some(directory))
    }

    /// Enforces the package's language list and size limit, and adds its included files.
    pub fn apply_source_rules(&self, submissions: &mut [Submission], languages: &Languages) -> Result<()> {
        for Submission { name, source } in submissions {
            if let ProgramSource::Project(project) = source {
                self.source_rules.apply(project, languages)?;
            } else if !self.source_rules.list_included_files("default")?.is_empty() {
                return Err(LayoutError::IncludesWithoutSource(name.clone()).into());
            }
        }
        Ok(())
    }

    /// Returns an error if solutions depend on files in `include/`, which no export contains.
    pub fn require_no_included_files(&self) -> Result<()> {
        let is_empty = list_entries(&self.source_rules.include_directory)?.is_empty();
        if is_empty { Ok(()) } else { Err(LayoutError::IncludesInExport.into()) }
    }
}

/// The `Err` is the reason why the submission is skipped.
fn load_source(path: &Path, declaration: &Declaration, languages: &Languages) -> Result<ProgramSource, String> {
    if declaration.rules.is_empty() {
        return Err("no verdict is declared for its directory".into());
    }
    let entry = declaration.entrypoint.as_ref().map(|name| path.join(name));
    let entry = entry.filter(|entry| entry.is_file()).unwrap_or(path.into());
    let reject_language = |name: &[u8]| Err(format!("unsupported language `{}`", text::escape_control_chars(name)));
    if entry.is_file() && languages.find_by_file(&entry).is_none() {
        let extension = entry.extension().unwrap_or_default().as_encoded_bytes();
        return reject_language(&[b".", extension].concat());
    }
    let mut program_source =
        ProgramSource::from_jury_path(&entry, path, languages).map_err(|error| text::format_error(&error))?;
    let ProgramSource::Project(project) = &mut program_source else { return Ok(program_source) };
    if entry != path {
        let files = list_source_files(path).map_err(|error| text::format_error(&error))?;
        project.load_data_files("".as_ref(), &files, languages).map_err(|error| text::format_error(&error))?;
    }
    match &declaration.language {
        Some(code) if !code.starts_with(project.language()) => reject_language(code.as_bytes()),
        _ => Ok(program_source),
    }
}
