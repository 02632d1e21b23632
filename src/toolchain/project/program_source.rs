//! The input of a build: a project, an executable or a command line.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use common::text;

use super::sources::Project;
use crate::error::{Result, SourceError};
use crate::host::executable;
use crate::languages::Languages;

#[derive(Debug, Clone)]
pub enum ProgramSource {
    Project(Project),
    /// A native executable, or a script with a `#!` line.
    Executable(PathBuf),
    Command(String),
}

impl ProgramSource {
    /// Loads a file named by the user. A source may use headers and modules under its directory.
    pub fn from_file(path: &Path, languages: &Languages) -> Result<Self> {
        Ok(Self::from_file_in_root(path, None, languages)?)
    }

    /// Loads a jury program's file or directory, which may use headers and modules under `root`.
    pub fn from_jury_path(path: &Path, root: &Path, languages: &Languages) -> Result<Self> {
        if path.is_dir() {
            return Ok(Self::Project(Project::from_directory(path, root, languages)?));
        }
        Ok(Self::from_file_in_root(path, Some(root), languages)?)
    }

    fn from_file_in_root(path: &Path, root: Option<&Path>, languages: &Languages) -> Result<Self, SourceError> {
        if !path.metadata().map_err(|error| SourceError::NotFound(path.into(), error))?.is_file() {
            return Err(SourceError::NotRegularFile(path.into()));
        }
        if languages.find_source_name(path).is_some() {
            let wrap_error =
                |source| SourceError::Read { display_path: text::format_path(path), source: Box::new(source) };
            let project = Project::from_file_excluding(&HashSet::new(), path, root, languages);
            return project.map(Self::Project).map_err(wrap_error);
        }
        if !executable::is_runnable(path) {
            let extensions = languages.iter().flat_map(|language| language.extensions.clone()).collect();
            return Err(SourceError::UnsupportedFileType { file: path.into(), extensions });
        }
        Ok(Self::Executable(path.into()))
    }

    /// The path of the executable or the entry file.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Project(project) => Some(&project.entry_file().path),
            Self::Executable(path) => Some(path),
            Self::Command(_) => None,
        }
    }

    /// Returns the display paths of the sources, entry file first.
    pub fn list_display_paths(&self) -> Vec<String> {
        let Self::Project(project) = self else { return Vec::new() };
        project.files().map(|file| file.display_path.clone()).collect()
    }
}
