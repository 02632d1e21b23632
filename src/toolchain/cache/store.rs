//! Stores each build in a directory named by the hash of its inputs.
//!
//! An entry is created atomically by a rename. A process that uses an entry holds a shared lock on its `SIZE_FILE`,
//! and eviction skips locked entries, so concurrent processes can share the cache.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use common::RunContext;
use common::event::Notice;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::dependencies::Dependencies;
use crate::diagnostics::Diagnostic;
use crate::error::{BuildError, Error, Result};

/// Contains the total size of the entry's files, to detect corruption. Its mtime is the entry's last use.
const SIZE_FILE: &str = ".size";
const METADATA_FILE: &str = ".record";

/// A shared handle. Dropping the last clone evicts entries above the size limit.
#[derive(Clone)]
pub struct Cache(Arc<CacheState>);

struct CacheState {
    persistent_root: Option<PathBuf>,
    /// The fallback for this run if `persistent_root` is missing or not writable.
    temp_root: PathBuf,
    max_bytes: u64,
    context: RunContext,
    has_grown: AtomicBool,
    has_warned: AtomicBool,
    /// Each entry that this run has opened. It stays locked, so only a deletion by the user can remove it.
    leases: Mutex<Vec<Arc<Lease>>>,
}

/// The shared lock on an entry, and the files that the entry had when it was opened.
struct Lease {
    size_file: File,
    paths: Vec<PathBuf>,
}

impl Lease {
    fn is_intact(&self) -> bool {
        // Another process may have rebuilt a deleted entry at the same path.
        #[cfg(unix)]
        let is_linked = |metadata: fs::Metadata| std::os::unix::fs::MetadataExt::nlink(&metadata) > 0;
        #[cfg(not(unix))]
        let is_linked = |_| true;
        self.size_file.metadata().is_ok_and(is_linked) && self.paths.iter().all(|path| path.exists())
    }
}

pub struct CacheEntry {
    pub directory: PathBuf,
    pub(crate) metadata: BuildMetadata,
    lease: Arc<Lease>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct BuildMetadata {
    pub standard: Option<String>,
    pub warnings: Vec<Diagnostic>,
    pub dependencies: Dependencies,
    /// The indexes of the sources that the linker selected from a `LinkPlan`.
    #[serde(default)]
    pub linked_indexes: Vec<usize>,
}

/// The key under which to store a build after a cache miss.
pub struct VacantEntry(pub String);

impl Cache {
    pub fn new(directory: Option<&Path>, temp_root: &Path, max_bytes: u64, context: &RunContext) -> Self {
        Self(Arc::new(CacheState {
            persistent_root: directory.map(|directory| directory.join("builds")),
            temp_root: temp_root.join("builds"),
            max_bytes,
            context: context.clone(),
            has_grown: false.into(),
            has_warned: false.into(),
            leases: Mutex::default(),
        }))
    }

    pub fn context(&self) -> &RunContext {
        &self.0.context
    }

    pub fn find_entry(&self, name: &str) -> Option<CacheEntry> {
        let mut roots = self.0.persistent_root.iter().chain([&self.0.temp_root]);
        roots.find_map(|root| CacheEntry::open(&root.join(name)).ok()).inspect(|entry| self.retain_lease(entry))
    }

    fn retain_lease(&self, entry: &CacheEntry) {
        self.0.leases.lock().unwrap().push(entry.lease.clone());
    }

    /// Returns an error if a build that this run has used was deleted, which invalidates the run's results.
    pub fn check_entries(&self) -> Result<()> {
        let is_intact = self.0.leases.lock().unwrap().iter().all(|lease| lease.is_intact());
        if is_intact { Ok(()) } else { Err(BuildError::CacheDeleted.into()) }
    }

    /// `input_hash` covers the inputs that are known before the build. If a dependency of the entry has changed,
    /// the next key is derived from the changed fingerprints.
    pub(crate) fn find_valid_entry(&self, input_hash: &blake3::Hash) -> Result<CacheEntry, VacantEntry> {
        let mut hash = *input_hash;
        loop {
            let name = hash.to_hex()[..32].to_owned();
            let entry = self.find_entry(&name).ok_or(VacantEntry(name))?;
            let Some(changes) = entry.metadata.dependencies.detect_changes() else { return Ok(entry) };
            hash = blake3::keyed_hash(hash.as_bytes(), changes.as_bytes());
        }
    }

    /// Stores the non-hidden files of `build_directory`.
    pub fn store_directory(&self, name: &str, build_directory: &Path) -> Result<CacheEntry> {
        self.store_entry(name, build_directory, &BuildMetadata::default())
    }

    pub(crate) fn store_entry(
        &self,
        name: &str,
        build_directory: &Path,
        metadata: &BuildMetadata,
    ) -> Result<CacheEntry> {
        self.0.has_grown.store(true, Ordering::Relaxed);
        let create_entry =
            |root| CacheEntry::create(root, name, build_directory, metadata).inspect(|entry| self.retain_lease(entry));
        let persistent_root = self.0.persistent_root.as_deref().ok_or_else(|| io::Error::other("no home directory"));
        persistent_root.and_then(create_entry).or_else(|error| {
            if !self.0.has_warned.swap(true, Ordering::Relaxed) {
                self.0.context.notify(Notice::CacheUnavailable(error));
            }
            create_entry(&self.0.temp_root).map_err(|error| self.wrap_write_error(error))
        })
    }

    /// Stores `files` unchanged, for a language without a compile step.
    pub(crate) fn store_files(&self, vacant_entry: &VacantEntry, files: &[(PathBuf, Vec<u8>)]) -> Result<CacheEntry> {
        let write_files = || {
            fs::create_dir_all(&self.0.temp_root)?;
            let directory = tempfile::tempdir_in(&self.0.temp_root)?;
            for (name, bytes) in files {
                let path = directory.path().join(name);
                fs::create_dir_all(path.parent().unwrap_or(&path))?;
                fs::write(path, bytes)?;
            }
            io::Result::Ok(directory)
        };
        let directory = write_files().map_err(|error| self.wrap_write_error(error))?;
        self.store_directory(&vacant_entry.0, directory.path())
    }

    fn wrap_write_error(&self, error: io::Error) -> Error {
        BuildError::WriteCache(self.0.temp_root.clone(), error).into()
    }
}

impl CacheState {
    /// Deletes the least recently used entries until the total size is at most `max_bytes`.
    fn evict_entries(&self, root: &Path) -> io::Result<()> {
        let mut entries = Vec::new();
        for entry in fs::read_dir(root)?.flatten() {
            let metadata = entry.path().join(SIZE_FILE).metadata().or_else(|_| entry.metadata());
            let last_used = metadata.and_then(|metadata| metadata.modified());
            entries.extend(last_used.map(|time| (time, entry.path())));
        }
        entries.sort();
        let mut total_bytes = 0;
        for (last_used, directory) in entries.iter().rev() {
            let entry_bytes = read_recorded_size(directory);
            total_bytes += entry_bytes.unwrap_or(0);
            let should_evict = match entry_bytes {
                Some(_) => total_bytes > self.max_bytes,
                // An entry without a size is still being written, unless its writer was killed.
                None => last_used.elapsed().is_ok_and(|age| age > Duration::from_secs(600)),
            };
            if should_evict {
                let size_file = File::open(directory.join(SIZE_FILE)).ok();
                if size_file.as_ref().is_none_or(|size_file| size_file.try_lock().is_ok()) {
                    let _ = fs::remove_dir_all(directory);
                }
            }
        }
        Ok(())
    }
}

impl Drop for CacheState {
    fn drop(&mut self) {
        self.leases = Mutex::default();
        if let (true, Some(root)) = (*self.has_grown.get_mut(), &self.persistent_root) {
            // On failure, the next run that adds an entry retries.
            let _ = self.evict_entries(root);
        }
    }
}

impl CacheEntry {
    fn open(directory: &Path) -> io::Result<Self> {
        let canonical_path = dunce::canonicalize(directory)?;
        Self::open_verified(canonical_path).inspect_err(|error| {
            if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::InvalidData) {
                // A corrupt entry would block the rename of a new build.
                let _ = fs::remove_dir_all(directory);
            }
        })
    }

    fn open_verified(directory: PathBuf) -> io::Result<Self> {
        let size_file = acquire_shared_lock(&directory)?;
        let lease = Lease { size_file, paths: list_visible_files(&directory).collect::<io::Result<_>>()? };
        let sizes = lease.paths.iter().map(|path| Ok(path.metadata()?.len()));
        let is_intact = Some(sizes.sum::<io::Result<u64>>()?) == read_recorded_size(&directory);
        let metadata = serde_json::from_slice(&fs::read(directory.join(METADATA_FILE))?).ok();
        let metadata = metadata.filter(|_| is_intact).ok_or(io::ErrorKind::InvalidData)?;
        // Errors are ignored so that a read-only cache is usable.
        let size_file = File::options().write(true).open(directory.join(SIZE_FILE));
        let _ = size_file.and_then(|size_file| size_file.set_modified(SystemTime::now()));
        Ok(Self { directory, metadata, lease: lease.into() })
    }

    fn create(root: &Path, name: &str, build_directory: &Path, metadata: &BuildMetadata) -> io::Result<Self> {
        if !root.is_dir() {
            fs::create_dir_all(root)?;
            // Entries contain source code, which other users must not read.
            restrict_to_owner(root)?;
        }
        let temp_directory = tempfile::tempdir_in(root)?;
        let mut total_bytes = 0;
        for file in list_visible_files(build_directory) {
            let file = file?;
            let target_path = temp_directory.path().join(file.strip_prefix(build_directory).map_err(io::Error::other)?);
            fs::create_dir_all(target_path.parent().unwrap_or(root))?;
            total_bytes += file.metadata()?.len();
            // `build_directory` stays complete, because a failed attempt is repeated with another `root`.
            fs::hard_link(&file, &target_path).or_else(|_| fs::copy(&file, &target_path).map(drop))?;
            // A sandboxed linker cannot set the execute permission.
            restrict_to_owner(&target_path)?;
        }
        fs::write(temp_directory.path().join(METADATA_FILE), serde_json::to_vec(metadata)?)?;
        fs::write(temp_directory.path().join(SIZE_FILE), total_bytes.to_string())?;
        // Windows cannot rename a directory that contains an open file.
        let _lock = cfg!(unix).then(|| acquire_shared_lock(temp_directory.path())).transpose()?;
        // The rename fails if another process has already stored the same build.
        let _ = fs::rename(temp_directory.path(), root.join(name));
        Self::open(&root.join(name))
    }
}

fn acquire_shared_lock(directory: &Path) -> io::Result<File> {
    let size_file = File::open(directory.join(SIZE_FILE))?;
    size_file.lock_shared()?;
    Ok(size_file)
}

/// Sets mode 0700. On Windows, a user's directories are private by default.
fn restrict_to_owner(_path: &Path) -> io::Result<()> {
    #[cfg(unix)]
    fs::set_permissions(_path, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    Ok(())
}

fn read_recorded_size(directory: &Path) -> Option<u64> {
    fs::read_to_string(directory.join(SIZE_FILE)).ok()?.parse().ok()
}

/// Skips symlinks, which could point outside `directory`.
fn list_visible_files(directory: &Path) -> impl Iterator<Item = io::Result<PathBuf>> {
    let entries = WalkDir::new(directory).min_depth(1).into_iter();
    entries.filter_entry(|entry| !common::files::is_hidden(entry.file_name())).filter_map(|entry| match entry {
        Ok(entry) => entry.file_type().is_file().then(|| Ok(entry.into_path())),
        Err(error) => Some(Err(error.into())),
    })
}
