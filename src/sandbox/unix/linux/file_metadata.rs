//! Changes the mode or times of a file for a program, if the file is in the temp directory. Landlock does not cover
//! these calls, and a seccomp filter cannot read a path.
//!
//! The file is opened once, then checked and changed through that descriptor, so the program cannot substitute another.

use std::ffi::{CString, OsStr};
use std::fs::File;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use libc::{AT_EMPTY_PATH, AT_FDCWD, AT_SYMLINK_NOFOLLOW};
use rustix::fs::{FileType, Mode, OFlags};
use rustix::io::{Errno, Result};

use super::syscalls::FilterKey;

enum Change {
    Mode(u64),
    /// The address of two `timespec`s in the program, or 0 for the current time.
    Times(u64),
    /// Has no effect: the program's user keeps its files.
    Owner,
}

/// `request` is one of `syscalls::METADATA_SYSCALLS`. Fails with `EPERM` for a file outside `temp_directory`.
pub fn change_metadata(request: &libc::seccomp_notif, temp_directory: &Path, filter_key: FilterKey) -> Result<()> {
    let args = request.data.args;
    // The arguments in the form of an `*at` call. A `path_address` of 0 selects `directory_fd` itself.
    let (directory_fd, path_address, flags, change) = match request.data.nr.into() {
        libc::SYS_fchmod => (args[0] as i32, 0, 0, Change::Mode(args[1])),
        libc::SYS_fchmodat => (args[0] as i32, args[1], 0, Change::Mode(args[2])),
        libc::SYS_utimensat => (args[0] as i32, args[1], args[3] as i32, Change::Times(args[2])),
        libc::SYS_fchown => (args[0] as i32, 0, 0, Change::Owner),
        libc::SYS_fchownat => (args[0] as i32, args[1], args[4] as i32, Change::Owner),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_chmod => (AT_FDCWD, args[0], 0, Change::Mode(args[1])),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_chown => (AT_FDCWD, args[0], 0, Change::Owner),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_lchown => (AT_FDCWD, args[0], AT_SYMLINK_NOFOLLOW, Change::Owner),
        _ => return Err(Errno::NOSYS),
    };
    let process_directory = PathBuf::from(format!("/proc/{}", request.pid));
    let Ok(memory) = File::open(process_directory.join("mem")) else {
        // Yama can forbid this access. The result is then that of `syscalls::ignore_metadata_changes`.
        return if matches!(change, Change::Times(0)) && path_address != 0 { Err(Errno::NOSYS) } else { Ok(()) };
    };
    let path = if path_address == 0 { PathBuf::new() } else { read_path(&memory, path_address)? };
    if path_address != 0 && path.as_os_str().is_empty() && flags & AT_EMPTY_PATH == 0 {
        return Err(Errno::NOENT);
    }
    let file = open_target(&process_directory, directory_fd, &path, flags)?;
    let link = CString::new(format!("/proc/self/fd/{}", file.as_raw_fd())).expect("the path has no null byte");
    let real_path = rustix::fs::readlink(&link, Vec::new())?;
    let real_path = Path::new(OsStr::from_bytes(real_path.as_bytes()));
    if !real_path.starts_with(temp_directory) {
        return Err(Errno::PERM);
    }
    let file_type = FileType::from_raw_mode(rustix::fs::fstat(&file)?.st_mode);
    // The temp directory itself outlives the run.
    if real_path == temp_directory || file_type == FileType::Symlink {
        return Ok(());
    }
    match change {
        Change::Mode(mode) => {
            // A file without owner permissions could be neither measured, read back nor deleted.
            let owner_bits = if file_type == FileType::Directory { 0o700 } else { 0o600 };
            filter_key.set_mode(&link, mode & 0o777 | owner_bits)
        }
        Change::Times(0) => filter_key.set_times(&link, None),
        Change::Times(address) => {
            let mut times = [0; size_of::<[libc::timespec; 2]>()];
            memory.read_exact_at(&mut times, address).map_err(|_| Errno::FAULT)?;
            filter_key.set_times(&link, Some(&times))
        }
        Change::Owner => Ok(()),
    }
}

fn read_path(memory: &File, address: u64) -> Result<PathBuf> {
    let mut bytes = [0; libc::PATH_MAX as usize];
    // The read stops at the first unmapped page.
    let byte_count = memory.read_at(&mut bytes, address).map_err(|_| Errno::FAULT)?;
    let length = bytes[..byte_count].iter().position(|&byte| byte == 0).ok_or(Errno::NAMETOOLONG)?;
    Ok(OsStr::from_bytes(&bytes[..length]).into())
}

/// Resolves `path` as the process of `process_directory` would. An empty `path` selects `directory_fd`.
fn open_target(process_directory: &Path, directory_fd: i32, path: &Path, flags: i32) -> Result<OwnedFd> {
    let base =
        process_directory.join(if directory_fd == AT_FDCWD { "cwd".into() } else { format!("fd/{directory_fd}") });
    let mut open_flags = OFlags::PATH | OFlags::CLOEXEC;
    if path.as_os_str().is_empty() {
        return rustix::fs::open(base, open_flags, Mode::empty());
    }
    open_flags.set(OFlags::NOFOLLOW, flags & AT_SYMLINK_NOFOLLOW != 0);
    // C libraries implement `lchmod` with a path in `/proc/self/fd`.
    let path = path.strip_prefix("/proc/self").map_or_else(|_| base.join(path), |path| process_directory.join(path));
    rustix::fs::open(path, open_flags, Mode::empty())
}
