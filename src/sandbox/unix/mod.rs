//! Linux and macOS. The public items of this module are the interface that every platform implements.
//!
//! Programs are spawned by a *launcher*: a small, long-lived process of the calling executable. This costs one socket
//! round trip per run, and has three benefits:
//!
//! - a child's peak memory starts at its parent's, and the launcher's is small;
//! - the seccomp filter is installed once and inherited, not compiled for each run;
//! - if the caller exits or is killed, the launcher still kills the program and cleans up.

mod executor;
mod launcher;
mod monitor;
mod persistent_process;
mod protocol;
mod reap;
mod rlimits;
mod stderr;

#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(not(target_os = "linux"), path = "macos.rs")]
mod platform;

use std::fs::{Metadata, Permissions};
pub use std::io::pipe;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;
use std::{env, io};

pub use executor::Executor;
pub use launcher::serve_if_launcher;
pub use platform::query_landlock_version;
pub use rlimits::{list_hard_limits, query_max_stack_bytes};
use tempfile::TempDir;

use crate::{Crash, CrashKind};

/// Raises this process's inherited limits, and creates a temp directory with mode 0700.
pub fn create_session() -> io::Result<TempDir> {
    rlimits::raise_inherited_limits();
    tempfile::Builder::new()
        .prefix("xiaoha-")
        .permissions(Permissions::from_mode(0o700))
        .tempdir_in(env::temp_dir().canonicalize()?)
}

pub fn classify_crash(signal: i32) -> Crash {
    let kind = match signal {
        libc::SIGSEGV | libc::SIGBUS => CrashKind::BadMemoryAccess,
        libc::SIGABRT => CrashKind::Abort,
        libc::SIGFPE => CrashKind::DivisionByZero,
        libc::SIGILL | libc::SIGTRAP => CrashKind::IllegalInstruction,
        libc::SIGSYS => CrashKind::ForbiddenSyscall,
        _ => CrashKind::Other,
    };
    Crash { kind, name: signal_hook::low_level::signal_name(signal) }
}

pub fn get_size_on_disk(metadata: &Metadata) -> u64 {
    metadata.blocks() * 512
}

/// Returns 0 if no inode is free. A file system without a fixed inode count reports a total of 0.
pub fn query_free_bytes(directory: &Path) -> Option<u64> {
    let stats = rustix::fs::statvfs(directory).ok()?;
    Some(if stats.f_files > 0 && stats.f_favail == 0 { 0 } else { stats.f_bavail * stats.f_frsize })
}
