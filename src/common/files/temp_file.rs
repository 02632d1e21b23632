//! Creates the temp file for an atomic write.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;

use tempfile::NamedTempFile;

/// Creates a hidden temp file in the directory of `path`. The file is deleted on drop unless it is persisted.
pub fn create_temp_sibling(path: &Path) -> io::Result<NamedTempFile> {
    let directory = path.parent().ok_or(ErrorKind::InvalidFilename)?;
    // `File::create_new` uses the default permissions, whereas `tempfile` would use mode 0600.
    tempfile::Builder::new().make_in(directory, |temp_path| File::create_new(temp_path))
}
