//! Lists and copies the files of a package, without hidden files.

use std::fs;
use std::path::{Path, PathBuf};

use common::{files, text};
use toolchain::SourceFile;
use walkdir::WalkDir;

use crate::error::{LayoutError, Result};

/// Returns the sorted non-hidden entries of `directory`, or an empty list if it does not exist.
pub fn list_entries(directory: &Path) -> Result<Vec<PathBuf>> {
    if !directory.is_dir() {
        return Ok(Vec::new());
    }
    let entries = fs::read_dir(directory).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let entries = entries.map_err(|error| LayoutError::List(directory.into(), error))?;
    let visible_entries = entries.iter().filter(|entry| !files::is_hidden(&entry.file_name()));
    let mut paths: Vec<PathBuf> = visible_entries.map(fs::DirEntry::path).collect();
    paths.sort();
    Ok(paths)
}

pub fn list_files(directory: &Path) -> Result<Vec<PathBuf>> {
    let walker = WalkDir::new(directory).min_depth(1).sort_by_file_name().into_iter();
    let entries = walker.filter_entry(|entry| !files::is_hidden(entry.file_name()));
    let mut paths =
        entries.map(|entry| Ok(entry.map_err(LayoutError::Walk)?.into_path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.is_file());
    Ok(paths)
}

/// Like [`list_files`], with each file's name relative to `directory`.
pub fn list_source_files(directory: &Path) -> Result<Vec<SourceFile>> {
    let to_source_file = |path: PathBuf| {
        let name = path.strip_prefix(directory).expect("the walk starts at `directory`").into();
        SourceFile { name, display_path: text::format_path(&path), path }
    };
    Ok(list_files(directory)?.into_iter().map(to_source_file).collect())
}

/// Creates the parent directories of `target_path`, and keeps the permissions. `new_text` replaces the contents.
pub fn copy_file(path: &Path, target_path: &Path, new_text: Option<&str>) -> Result<()> {
    let write_copy = || {
        fs::create_dir_all(target_path.with_file_name(""))?;
        let Some(text) = new_text else { return fs::copy(path, target_path).map(drop) };
        fs::write(target_path, text)?;
        fs::set_permissions(target_path, path.metadata()?.permissions())
    };
    Ok(write_copy().map_err(|error| LayoutError::Copy(path.into(), error))?)
}
