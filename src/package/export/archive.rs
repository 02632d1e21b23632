//! Writes a directory or a zip atomically, and never overwrites different content.

use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use crate::error::{ExportError, Result};
use crate::file_type::is_zip;
use common::CancellationToken;
use harness::problem::TestCase;
use serde::Serialize;
use tempfile::TempDir;
use walkdir::WalkDir;
use zip::write::SimpleFileOptions;
use zip::{DateTime, ZipWriter};

const TEMP_NAME: &str = "package";

pub struct Archive {
    output_path: PathBuf,
    /// A sibling of `output_path` that contains `TEMP_NAME`, so that the final rename is atomic.
    temp_directory: TempDir,
    /// Built in memory, because `ZipWriter` prints to stderr if the disk is full.
    zip: Option<ZipWriter<Cursor<Vec<u8>>>>,
    /// The prefix of every zip entry name.
    prefix: String,
    cancellation: CancellationToken,
    pub uncompressed_bytes: u64,
}

impl Archive {
    pub fn create(output_path: &Path, zip_root: Option<&str>, cancellation: CancellationToken) -> Result<Self> {
        let create_temp_directory = || {
            let parent_directory = std::path::absolute(output_path)?.with_file_name("");
            fs::create_dir_all(&parent_directory)?;
            tempfile::tempdir_in(parent_directory)
        };
        let temp_directory = create_temp_directory().map_err(|error| ExportError::Write(output_path.into(), error))?;
        let zip = is_zip(output_path).then(|| ZipWriter::new(Cursor::default()));
        let prefix = zip_root.map(|root| format!("{root}/")).unwrap_or_default();
        Ok(Self { output_path: output_path.into(), temp_directory, zip, prefix, cancellation, uncompressed_bytes: 0 })
    }

    pub fn add_file(&mut self, name: &str, bytes: impl AsRef<[u8]>) -> Result<()> {
        self.add_entry(name, bytes.as_ref(), false)
    }

    pub fn add_script(&mut self, name: &str, text: &str) -> Result<()> {
        self.add_entry(name, text.as_bytes(), true)
    }

    fn add_entry(&mut self, name: &str, bytes: &[u8], is_executable: bool) -> Result<()> {
        self.cancellation.check()?;
        let mode = if is_executable { 0o755 } else { 0o644 };
        self.uncompressed_bytes += bytes.len() as u64;
        let mut write_entry = || match &mut self.zip {
            Some(zip) => {
                let options =
                    SimpleFileOptions::default().last_modified_time(DateTime::default()).unix_permissions(mode);
                zip.start_file(format!("{}{name}", self.prefix), options.compression_level(Some(2)))?;
                zip.write_all(bytes)
            }
            None => {
                let path = self.temp_directory.path().join(TEMP_NAME).join(name);
                fs::create_dir_all(path.with_file_name(""))?;
                fs::write(&path, bytes)?;
                #[cfg(unix)]
                if is_executable {
                    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode))?;
                }
                Ok(())
            }
        };
        write_entry().map_err(|error| ExportError::Write(self.output_path.clone(), error).into())
    }

    /// Adds an entry for the directory itself to a zip.
    pub fn add_directory(&mut self, name: &str) -> Result<()> {
        let Some(zip) = &mut self.zip else { return Ok(()) };
        let options = SimpleFileOptions::default().last_modified_time(DateTime::default());
        Ok(zip.add_directory(format!("{}{name}", self.prefix), options).map_err(ExportError::Zip)?)
    }

    pub fn add_yaml(&mut self, name: &str, value: &impl Serialize) -> Result<()> {
        self.add_file(name, serde_norway::to_string(value).map_err(ExportError::Yaml)?)
    }

    pub fn add_case(&mut self, stem: &str, answer_extension: &str, test: &TestCase) -> Result<()> {
        self.add_file(&format!("{stem}.in"), &test.input)?;
        self.add_file(&format!("{stem}.{answer_extension}"), &test.answer)
    }

    pub fn finish(self, max_zip_bytes: u64) -> Result<()> {
        let (temp_path, output_path) = (self.temp_directory.path().join(TEMP_NAME), self.output_path);
        let to_write_error = |error| ExportError::Write(output_path.clone(), error);
        if let Some(zip) = self.zip {
            let zip_bytes = zip.finish().map_err(ExportError::Zip)?.into_inner();
            if zip_bytes.len() as u64 > max_zip_bytes {
                return Err(ExportError::ZipTooLarge { limit: max_zip_bytes }.into());
            }
            fs::write(&temp_path, zip_bytes).map_err(to_write_error)?;
        }
        let is_empty = fs::read_dir(&output_path).is_ok_and(|mut entries| entries.next().is_none());
        if is_empty || !output_path.exists() {
            fs::rename(&temp_path, &output_path).map_err(to_write_error)?;
        } else if !read_entries(&temp_path).eq(read_entries(&output_path)) {
            return Err(ExportError::DifferentContent(output_path).into());
        }
        Ok(())
    }
}

/// Yields the relative path and the contents of every entry under `root`, in sorted order.
fn read_entries(root: &Path) -> impl Iterator<Item = Option<(PathBuf, Option<Vec<u8>>)>> {
    WalkDir::new(root).sort_by_file_name().into_iter().map(move |entry| {
        let path = entry.ok()?.into_path();
        Some((path.strip_prefix(root).ok()?.to_owned(), harness::problem::cases::read_file(&path).ok()))
    })
}
