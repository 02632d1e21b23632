//! Finds the solutions in submitted files, directories and zips.
//!
//! A directory or zip is listed, then grouped by author. Each student's programs use only that student's files.
//!
//! Each module uses only the modules listed before it:
//!
//! 1. `error`, `metadata`, `file_names`: shared types and file name classification.
//! 2. `entries`, `extract`, `archive`, `directory`: list zips and directories.
//! 3. `roster`, `class`: match authors to the rows of a roster.
//! 4. `file_tree`, `lms`, `grouping`: group the entries by author.
//! 5. `programs`: find each author's programs.

mod archive;
mod class;
mod directory;
mod entries;
mod error;
mod extract;
mod file_names;
mod file_tree;
mod grouping;
mod lms;
mod metadata;
mod programs;
#[cfg(test)]
mod random_classes;
mod roster;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use archive::Extractor;
pub use class::Class;
use common::{CancellationToken, text};
use entries::{Entry, SkipReason};
use error::Result;
pub use error::{Error, RosterError};
pub use extract::{ExtractError, extract_zip};
use file_tree::Node;
use grouping::SubmissionGrouper;
pub use metadata::{Account, Author, Contradiction, Platform, RosterMatch, SubmissionMetadata};
use programs::Root;
pub use programs::{SkippedFile, Submission, Submissions};
pub use roster::Roster;
use roster::RosterIndex;
use toolchain::{Languages, ProgramSource, Project};

impl Submissions {
    /// `paths` are programs, directories, zips, or paths inside zips. `ignored_paths`, such as the cases, are excluded
    /// from the listing. Zips are extracted under `temp_directory`, which must outlive the result.
    /// `roster` only tells a class from a project; [`Class::set_roster`] assigns the rows.
    pub fn read(
        paths: &[PathBuf],
        roster: Option<&Roster>,
        languages: &Languages,
        ignored_paths: &[PathBuf],
        temp_directory: &Path,
        cancellation: &CancellationToken,
    ) -> Result<Self> {
        let ignored_paths: Vec<PathBuf> = ignored_paths.iter().flat_map(|path| path.canonicalize()).collect();
        let mut extractor = Extractor::new(languages, temp_directory, cancellation);
        let mut submissions = Self::default();
        let explicit_paths = paths.iter().flat_map(|path| path.canonicalize()).collect();
        let roster = roster.map(RosterIndex::new);
        for path in paths {
            let Some(container) = find_container(path) else {
                submissions.add_file(path, resolve_file(path, &explicit_paths, languages)?);
                continue;
            };
            let mut entries = if container.is_dir() {
                directory::list_directory(container, &ignored_paths, &mut extractor)?
            } else {
                let to_skipped_entries = |error| vec![Entry::new_skipped("", SkipReason::Archive(error))];
                extractor.extract_download(container)?.unwrap_or_else(to_skipped_entries)
            };
            if entries.is_empty() {
                entries.push(Entry::new_skipped("", SkipReason::Empty));
            }
            let subpath = entries::to_entry_name(path.strip_prefix(container).unwrap_or(path));
            let root = Root::new(container, &subpath, paths.len() > 1);
            let grouper =
                SubmissionGrouper { languages, root_path: &text::format_path(container), roster: roster.as_ref() };
            let uploads = grouper.group_uploads(Node::new_root(&root.name, &entries));
            submissions.add_uploads(&root, uploads, languages, cancellation)?;
        }
        submissions.compute_digests();
        Ok(submissions)
    }
}

/// Each of `explicit_paths` is a separate solution, as when a shell expands `class/*`.
fn resolve_file(path: &Path, explicit_paths: &HashSet<PathBuf>, languages: &Languages) -> Result<ProgramSource> {
    if !path.is_file() || languages.find_by_file(path).is_none() {
        return Ok(ProgramSource::from_file(path, languages)?);
    }
    let project = Project::from_file_excluding(explicit_paths, path, None, languages);
    project.map(ProgramSource::Project).map_err(|error| Error::ReadSource(path.into(), error))
}

/// Returns the directory or zip that must be listed to judge `path`, or `None` for a standalone file.
fn find_container(path: &Path) -> Option<&Path> {
    let is_zip = |path: &&Path| file_names::is_zip(&path.to_string_lossy()) && path.is_file();
    if path.is_dir() {
        return Some(path);
    }
    path.ancestors().find(is_zip).or_else(|| {
        // In a flat download, the prefix `submissions/leeann_12` selects all of Ann's files.
        let (directory, prefix) = (path.parent().filter(|_| !path.exists())?, path.file_name()?.to_str()?);
        let mut files = directory.read_dir().ok()?.flatten();
        files.any(|file| lms::has_selector(&file.file_name().to_string_lossy(), prefix)).then_some(directory)
    })
}
