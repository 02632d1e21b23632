//! Windows: enforces resource limits and measures usage, without access restrictions.
//!
//! Each run has a job object, which the worker thread monitors. No launcher process is needed: Windows terminates a
//! job's processes when its handle closes, even if this process is killed.

mod command;
mod executor;
mod exit_status;
mod ffi;
mod job_object;
mod message_box;
mod pipe;
mod process;
mod threads;

use std::fs::Metadata;
use std::path::{self, Path};
use std::ptr::null_mut;
use std::{env, io};

pub use executor::Executor;
pub use exit_status::classify_crash;
use ffi::{check_success, encode_wide};
pub use pipe::pipe;
use tempfile::TempDir;
use windows_sys::Win32::Storage::FileSystem::GetDiskFreeSpaceExW;
use windows_sys::Win32::System::Diagnostics::Debug::{
    SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SEM_NOOPENFILEERRORBOX, SetErrorMode,
};

use crate::Run;

/// Sets this process's error mode and creates the sandbox's temp directory.
pub fn create_session() -> io::Result<TempDir> {
    // Child processes inherit the error mode, so neither a crash nor a missing DLL opens a dialog.
    // SAFETY: the call takes no pointer.
    unsafe { SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX) };
    tempfile::Builder::new().prefix("xiaoha-").tempdir_in(path::absolute(env::temp_dir())?)
}

pub fn serve_if_launcher() {}

pub fn query_landlock_version(_max_version: i32) -> io::Result<i32> {
    Err(io::Error::other("sandboxing requires Linux"))
}

/// Returns `None`: the stack size is set at link time.
pub fn query_max_stack_bytes() -> Option<u64> {
    None
}

pub fn get_size_on_disk(metadata: &Metadata) -> u64 {
    metadata.len()
}

pub fn query_free_bytes(directory: &Path) -> Option<u64> {
    let (directory, mut free_bytes) = (encode_wide(directory), 0);
    // SAFETY: `directory` is null-terminated, and the last two output pointers are optional.
    check_success(unsafe { GetDiskFreeSpaceExW(directory.as_ptr(), &mut free_bytes, null_mut(), null_mut()) }).ok()?;
    Some(free_bytes)
}

/// Converts `\r\n` to `\n` in `run`'s streams and collected files, reversing the runtimes' text-mode translation.
pub fn undo_text_mode(run: &mut Run) {
    let files = run.output_files.iter_mut().flatten();
    for bytes in [&mut run.stdout, &mut run.stderr].into_iter().chain(files) {
        bytes.dedup_by(|next, previous| {
            let is_crlf = (*previous, *next) == (b'\r', b'\n');
            if is_crlf {
                *previous = b'\n';
            }
            is_crlf
        });
    }
}
