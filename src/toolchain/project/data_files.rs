//! The files that accompany a program's sources, such as a validator's word list.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::sources::{Project, SourceFile};
use crate::error::SourceError;
use crate::languages::Languages;

const MAX_DATA_BYTES: u64 = 32 << 20;
/// The minimum size counted per file, as in the sandbox's disk limit. It bounds the file count.
const MIN_FILE_BYTES: u64 = 16 << 10;

/// Copied next to the sources for the build, and to the working directory for each run.
#[derive(Debug, Clone, Default)]
pub struct DataFiles {
    /// The program's directory, relative to the same root as [`SourceFile::name`].
    pub(super) directory: PathBuf,
    /// The path relative to `directory`, and the contents.
    pub(crate) files: Arc<[(PathBuf, Vec<u8>)]>,
    sources: Vec<SourceFile>,
    /// The disk usage of `files` in the sandbox.
    pub(crate) disk_bytes: u64,
}

impl DataFiles {
    /// Iterates over the files that were read.
    pub fn iter_sources(&self) -> impl Iterator<Item = &SourceFile> {
        self.sources.iter()
    }
}

impl Project {
    pub fn data_files(&self) -> &DataFiles {
        &self.data_files
    }

    /// Sets the data files to the `candidates` under `directory` that are not source code.
    pub fn load_data_files(
        &mut self,
        directory: &Path,
        candidates: &[SourceFile],
        languages: &Languages,
    ) -> Result<(), SourceError> {
        let (mut files, mut sources, mut disk_bytes) = (Vec::new(), Vec::new(), 0);
        let project = self.with_link_candidates();
        for file in candidates {
            let Ok(name) = file.name.strip_prefix(directory) else { continue };
            let is_source = project.files().any(|source| source.path == file.path);
            // A scripted project lists all of its files as sources.
            let is_code = match self.language() {
                "scripts" => languages.find_by_file(name).is_some() || *file == *self.entry_file(),
                language => is_source || languages.find_by_file(name).is_some_and(|other| other.name == language),
            };
            let is_header = |extension: &String| name.extension().is_some_and(|actual| actual == &**extension);
            if is_code || languages.iter().flat_map(|language| &language.header_extensions).any(is_header) {
                continue;
            }
            let to_error = |error: std::io::Error| SourceError::Read {
                display_path: file.display_path.clone(),
                source: Box::new(error.into()),
            };
            disk_bytes += file.path.metadata().map_err(to_error)?.len().max(MIN_FILE_BYTES);
            if disk_bytes > MAX_DATA_BYTES {
                return Err(SourceError::DataTooLarge {
                    display_path: file.display_path.clone(),
                    limit: MAX_DATA_BYTES,
                });
            }
            files.push((name.to_owned(), fs::read(&file.path).map_err(to_error)?));
            sources.push(file.clone());
        }
        files.sort();
        self.data_files = DataFiles { directory: directory.into(), files: files.into(), sources, disk_bytes };
        Ok(())
    }
}
