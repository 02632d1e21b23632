//! Landlock rules: the files that a program may open and the processes that it may signal.

use std::ffi::OsString;
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::{fs, io, ptr};

use landlock::{
    ABI, Access, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError, Scope, path_beneath_rules,
};

use crate::executor::AccessRules;

/// The first ABI version with signal scoping, and the highest version that this module uses.
pub const SIGNAL_SCOPE_VERSION: i32 = 6;

pub fn query_landlock_version(max_version: i32) -> io::Result<i32> {
    const VERSION_QUERY_FLAG: u32 = 1;
    // SAFETY: with this flag the call reads no memory.
    let version = unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, ptr::null::<u8>(), 0, VERSION_QUERY_FLAG) };
    match (version as i32).min(max_version) {
        ..=0 => Err(io::Error::other("Landlock is unavailable (it needs Linux 5.13 or later, with Landlock enabled)")),
        version => Ok(version.min(SIGNAL_SCOPE_VERSION)),
    }
}

/// Returns canonical paths that cover `paths` and exclude `policy.private_paths`.
pub fn resolve_readable_paths(paths: &[OsString], policy: &AccessRules) -> Vec<PathBuf> {
    let mut pending_paths: Vec<PathBuf> = paths.iter().filter_map(|path| fs::canonicalize(path).ok()).collect();
    pending_paths.sort();
    pending_paths.dedup();
    let iter_private_paths = || policy.private_paths.iter().map(Path::new);
    let mut readable_paths = Vec::new();
    while let Some(path) = pending_paths.pop() {
        if !iter_private_paths().any(|private_path| private_path != path && private_path.starts_with(&path)) {
            readable_paths.push(path);
            continue;
        }
        // Landlock has no deny rules, so allow the siblings of the private path. Symlinks are skipped, because a
        // rule would apply to the target.
        let entries = fs::read_dir(&path).into_iter().flatten().flatten().map(|entry| entry.path());
        pending_paths.extend(
            entries
                .filter(|entry| !entry.is_symlink() && iter_private_paths().all(|private_path| private_path != entry)),
        );
    }
    readable_paths
}

pub fn build_ruleset<'a>(
    policy: &AccessRules,
    readable_paths: impl Iterator<Item = &'a Path>,
    temp_directory: &Path,
    is_writable: bool,
) -> io::Result<OwnedFd> {
    let abi = ABI::from(policy.landlock_version);
    let full_access = AccessFs::from_all(abi);
    let special_files = AccessFs::MakeChar | AccessFs::MakeBlock | AccessFs::MakeSock;
    let temp_access = if is_writable { full_access & !special_files } else { AccessFs::from_read(abi) };
    let create_ruleset = || -> Result<Option<OwnedFd>, RulesetError> {
        let mut ruleset = Ruleset::default().handle_access(full_access)?;
        if policy.landlock_version >= SIGNAL_SCOPE_VERSION {
            ruleset = ruleset.scope(Scope::from_all(abi))?;
        }
        let ruleset = ruleset
            .create()?
            .add_rules(path_beneath_rules(readable_paths, AccessFs::from_read(abi)))?
            .add_rules(path_beneath_rules(["/dev/zero", "/dev/random", "/dev/urandom"], AccessFs::ReadFile))?
            .add_rules(path_beneath_rules(["/dev/null"], AccessFs::ReadFile | AccessFs::WriteFile))?
            .add_rules(path_beneath_rules([temp_directory], temp_access))?;
        Ok(ruleset.into())
    };
    create_ruleset().map_err(io::Error::other)?.ok_or_else(|| io::Error::other("cannot create a Landlock ruleset"))
}

/// Borrows `ruleset` for reuse, whereas the `landlock` crate's `restrict_self` consumes it.
pub fn enforce_ruleset(ruleset: BorrowedFd) -> io::Result<()> {
    // SAFETY: the call takes no pointer.
    super::syscalls::check_result(unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0) })
}
