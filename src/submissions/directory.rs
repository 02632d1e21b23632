//! Lists a directory recursively, including the contents of its zips.

use std::path::{Path, PathBuf};

use common::files;
use toolchain::executable;
use walkdir::WalkDir;

use crate::archive::Extractor;
use crate::entries::{Entry, EntryKind, SkipReason, is_hidden_upload, sort_entries, to_entry_name};
use crate::error::Result;
use crate::file_names;

/// `ignored_paths` must be canonical.
pub fn list_directory(root: &Path, ignored_paths: &[PathBuf], extractor: &mut Extractor) -> Result<Vec<Entry>> {
    let canonical_root = root.canonicalize()?;
    let to_relative_path = |path: &Path| path.strip_prefix(root).unwrap_or(path).to_owned();
    let languages = extractor.languages;
    let mut walker = WalkDir::new(root).min_depth(1).into_iter().filter_entry(|entry| {
        (!files::is_hidden(entry.file_name())
            || entry.file_type().is_file() && is_hidden_upload(&entry.file_name().to_string_lossy(), languages))
            && !ignored_paths.contains(&canonical_root.join(to_relative_path(entry.path())))
    });
    let path_exists = |marker: &str| root.join(marker).exists();
    let mut entries = Vec::new();
    while let Some(result) = walker.next() {
        extractor.cancellation.check()?;
        let (path, file_type) = match result {
            Ok(entry) => (entry.path().to_owned(), Some(entry.file_type())),
            Err(error) => (error.path().unwrap_or(root).to_owned(), None),
        };
        let name = to_entry_name(&to_relative_path(&path));
        let kind = match file_type {
            None => EntryKind::Skipped(SkipReason::Unreadable),
            Some(file_type) if file_type.is_dir() && file_names::is_tool_directory(&name, path_exists) => {
                walker.skip_current_dir();
                EntryKind::Skipped(SkipReason::ToolOutput)
            }
            // `sort_entries` removes this entry if the directory is not empty.
            Some(file_type) if file_type.is_dir() => EntryKind::Skipped(SkipReason::Empty),
            // A symlink in a submission could point to any of the teacher's files.
            Some(file_type) if !file_type.is_file() => EntryKind::Skipped(SkipReason::Link),
            Some(_) if path.file_name().is_some_and(files::is_hidden) => EntryKind::Skipped(SkipReason::Hidden),
            Some(_) if file_names::is_zip(&name) => {
                entries.extend(extractor.extract_student_zip(&path, &name)?);
                continue;
            }
            Some(_) => match EntryKind::classify_name(&name, languages) {
                Ok(create_kind) => create_kind(path),
                Err(_) if executable::is_runnable(&path) => EntryKind::Executable(path),
                Err(reason) => EntryKind::Skipped(reason),
            },
        };
        entries.push(Entry { name, kind });
    }
    Ok(sort_entries(entries))
}
