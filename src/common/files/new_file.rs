//! Creates a file atomically, without overwriting different content.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::text;

#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("cannot read {}", text::format_path(.0))]
    Read(PathBuf, #[source] io::Error),
    #[error("cannot write {} (check the directory's permissions and free space)", text::format_path(.0))]
    Write(PathBuf, #[source] io::Error),
    #[error("{} already exists with different content; move it, or choose another directory", text::format_path(.0))]
    DifferentContent(PathBuf),
}

/// The parent directory must exist. Succeeds without writing if `path` already contains `bytes`.
pub fn write_new_file(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    match create_file(path, bytes) {
        Ok(()) => Ok(()),
        // The file may already exist even if the directory is full or read-only.
        Err(_) if is_written(path, bytes)? => Ok(()),
        Err(error) => Err(FileError::Write(path.into(), error)),
    }
}

/// Whether `path` exists and contains `bytes`. Returns an error if the content differs.
pub fn is_written(path: &Path, bytes: &[u8]) -> Result<bool, FileError> {
    let Ok(metadata) = path.metadata() else { return Ok(false) };
    let is_same_size = metadata.is_file() && metadata.len() == bytes.len() as u64;
    if !is_same_size || fs::read(path).map_err(|error| FileError::Read(path.into(), error))? != bytes {
        return Err(FileError::DifferentContent(path.into()));
    }
    Ok(true)
}

fn create_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut temp_file = super::temp_file::create_temp_sibling(path)?;
    temp_file.as_file_mut().write_all(bytes)?;
    temp_file.persist_noclobber(path)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rejects_rewrite_with_different_content() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("001.in");
        write_new_file(&path, b"first").unwrap();
        write_new_file(&path, b"first").unwrap();
        for content in ["other", "longer", ""] {
            let error = write_new_file(&path, content.as_bytes()).unwrap_err();
            assert!(error.to_string().contains("001.in already exists"), "{error}");
        }
        assert_eq!(fs::read(&path).unwrap(), b"first");
        assert_eq!(fs::read_dir(&directory).unwrap().count(), 1);
    }

    #[test]
    fn uses_default_permissions() {
        let directory = tempfile::tempdir().unwrap();
        let [actual, expected] = ["actual", "expected"].map(|name| directory.path().join(name));
        write_new_file(&actual, b"").unwrap();
        fs::write(&expected, b"").unwrap();
        let [actual, expected] = [actual, expected].map(|path| path.metadata().unwrap().permissions());
        assert_eq!(actual, expected);
    }

    #[test]
    fn error_names_missing_directory() {
        let directory = tempfile::tempdir().unwrap();
        let error = write_new_file(&directory.path().join("missing/001.in"), b"").unwrap_err();
        assert!(error.to_string().contains("missing"), "{error}");
    }
}
