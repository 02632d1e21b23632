//! Linux: sandboxing, fast process creation, and measurement through `/proc`.

mod file_metadata;
mod landlock_rules;
mod listener;
mod proc;
mod sigchld;
mod spawn;
mod syscalls;

use std::fs::File;
use std::io;
use std::path::PathBuf;

pub use landlock_rules::query_landlock_version;
pub use listener::SyscallListener;
pub use proc::{list_children, list_forks, list_group_pids, query_activity, query_usage, sample_processes};
use rustix::fs::{MemfdFlags, memfd_create};
use rustix::process::{Resource, Rlimit};
pub use sigchld::SigchldFd;
pub use spawn::{PreparedProgram, Spawner};
pub use syscalls::compile_fork_filter;

pub const MAXRSS_UNIT: u64 = 1024;

pub fn create_anonymous_file() -> io::Result<File> {
    Ok(memfd_create("xiaoha", MemfdFlags::CLOEXEC)?.into())
}

/// The path stays valid even if the executable file is replaced.
pub fn get_current_exe() -> io::Result<PathBuf> {
    Ok("/proc/self/exe".into())
}

/// A file descriptor inherited from the user's shell would bypass the sandbox.
pub fn close_inherited_files() {
    // SAFETY: called before this process opens any file. Every kernel with Landlock has `close_range`.
    unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, 0) };
}

/// Also requests the old limit, because the seccomp filter ignores set-only `prlimit` calls.
pub fn set_limit(resource: Resource, limit: Rlimit) -> io::Result<()> {
    rustix::process::prlimit(None, resource, limit)?;
    Ok(())
}

pub fn become_subreaper() -> io::Result<()> {
    Ok(rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?)
}
