//! File name classification and atomic writes.

mod atomic_file;
mod names;
mod new_file;
mod temp_file;

use std::path::Path;

pub use atomic_file::AtomicFile;
pub use names::{CASE_EXTENSIONS, compare_naturally, is_case_file, is_hidden};
pub use new_file::{FileError, is_written, write_new_file};

/// Whether `path`, or its nearest existing ancestor, is in `directory` after resolving symlinks.
pub fn is_inside(path: &Path, directory: &Path) -> bool {
    let Ok(path) = std::path::absolute(path) else { return false };
    let resolved_path = path.ancestors().find_map(|ancestor| ancestor.canonicalize().ok());
    resolved_path.zip(directory.canonicalize().ok()).is_some_and(|(path, directory)| path.starts_with(directory))
}
