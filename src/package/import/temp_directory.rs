//! A package's temp directory, for extracted zips and substituted sources.

use std::path::{Path, PathBuf};

use common::CancellationToken;
use tempfile::TempDir;

use crate::error::{LayoutError, Result};

/// Created on first use and deleted on drop.
#[derive(Default)]
pub struct LazyTempDirectory(Option<TempDir>);

impl LazyTempDirectory {
    pub fn get_or_create(&mut self) -> Result<&Path> {
        let directory = self.0.take().map_or_else(tempfile::tempdir, Ok);
        Ok(self.0.insert(directory.map_err(LayoutError::TempDirectory)?).path())
    }

    pub fn extract_zip(&mut self, path: &Path, cancellation: &CancellationToken) -> Result<PathBuf> {
        let directory = self.get_or_create()?.join("unpacked");
        submissions::extract_zip(path, &directory, cancellation)?;
        Ok(directory)
    }
}
