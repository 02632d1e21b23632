//! An output file that is checked for writability before a run, and replaced atomically afterwards.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::CancellationToken;

pub struct AtomicFile {
    path: PathBuf,
    /// A device or a pipe, such as `/dev/stdout`, which is written directly instead of replaced.
    stream: Option<File>,
}

impl AtomicFile {
    /// Checks that `path` is writable, without modifying an existing file.
    pub fn open(path: &Path) -> io::Result<Self> {
        let existing_file = match File::options().append(true).open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            result => Some(result?),
        };
        // `/dev/stdout` may resolve to a regular file, and `/dev/shm` is an ordinary directory.
        let is_device = path.parent().is_some_and(|directory| directory == "/dev" || directory == "/dev/fd");
        let is_stream = is_device || path.metadata().is_ok_and(|metadata| !metadata.is_file());
        let stream = existing_file.filter(|_| is_stream);
        // If `path` is a symlink, its target is replaced.
        let atomic_file = Self { path: resolve_path(path), stream };
        if atomic_file.stream.is_none() {
            atomic_file.create_temp_file()?.write_all(b"disk space test")?;
        }
        Ok(atomic_file)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn is_stream(&self) -> bool {
        self.stream.is_some()
    }

    pub fn write_with(
        &self,
        cancellation: &CancellationToken,
        write_content: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
    ) -> io::Result<()> {
        let write_file = |file: &File| {
            let mut writer = BufWriter::with_capacity(1 << 16, file);
            write_content(&mut writer)?;
            writer.flush()
        };
        if let Some(stream) = &self.stream {
            return write_file(stream);
        }
        let temp_file = self.create_temp_file()?;
        write_file(temp_file.as_file())?;
        cancellation.check()?;
        temp_file.persist(&self.path).map(drop).map_err(|error| error.error)
    }

    fn create_temp_file(&self) -> io::Result<NamedTempFile> {
        let temp_file = super::temp_file::create_temp_sibling(&self.path)?;
        if let Ok(old_metadata) = self.path.metadata() {
            temp_file.as_file().set_permissions(old_metadata.permissions())?;
        }
        Ok(temp_file)
    }
}

/// Canonicalizes `path`, or its parent if `path` does not exist.
fn resolve_path(path: &Path) -> PathBuf {
    let resolve_via_parent = || Some(Path::new(".").join(path).parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(resolve_via_parent).unwrap_or(path.into())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn replaces_file_atomically() {
        let roots = [std::env::temp_dir(), "/dev/shm".into()];
        for directory in roots.iter().filter_map(|root| tempfile::tempdir_in(root).ok()) {
            let path = directory.path().join("report");
            fs::write(&path, "old").unwrap();
            let atomic_file = AtomicFile::open(&path).unwrap();
            let write_then_fail =
                |writer: &mut BufWriter<&File>| writer.write_all(b"half").and(Err(io::ErrorKind::StorageFull.into()));
            atomic_file.write_with(&Default::default(), write_then_fail).unwrap_err();
            assert_eq!(fs::read(&path).unwrap(), b"old");
            atomic_file.write_with(&Default::default(), |writer| writer.write_all(b"new")).unwrap();
            assert_eq!(fs::read(&path).unwrap(), b"new");
            assert_eq!(fs::read_dir(&directory).unwrap().count(), 1);
        }
    }
}
