//! Detects that the disk of the temp directory, and not the program, may have caused a run's result.

use std::io::{self, ErrorKind, Write};
use std::path::Path;

use common::text::{format_path, format_size};

use crate::{DiskUse, Limit, Limits, Run, system};

/// With more free space than this, only a quota can make a small write fail.
const LOW_SPACE_BYTES: u64 = 16 << 20;

pub fn is_low(directory: &Path) -> bool {
    system::query_free_bytes(directory).is_some_and(|free_bytes| free_bytes < LOW_SPACE_BYTES)
}

/// Returns an error if `run` kept files in `directory`, and they may be incomplete because the disk is full.
pub fn check_kept_files(directory: &Path, run: &Run) -> io::Result<()> {
    let may_be_incomplete = run.disk_use == DiskUse::KeptFiles && !has_written_too_much(run) && is_low(directory);
    if may_be_incomplete { try_write(directory) } else { Ok(()) }
}

/// Returns an error if `run`, which failed, may have been unable to write as much as `limits` allow.
pub fn check_failed_run(directory: &Path, run: &Run, limits: &Limits) -> io::Result<()> {
    if has_written_too_much(run) {
        return Ok(());
    }
    // Deleted files have released their space, so a full disk leaves no evidence.
    if run.disk_use == DiskUse::DeletedFiles
        && let Some(free_bytes) = system::query_free_bytes(directory).filter(|&bytes| bytes < limits.disk_bytes)
    {
        let [free_size, limit] = [free_bytes, limits.disk_bytes].map(format_size);
        return Err(create_error(directory, &format!("has {free_size} free, and a program may write {limit}")));
    }
    if run.disk_use != DiskUse::None || is_low(directory) { try_write(directory) } else { Ok(()) }
}

/// Adds the cause and the remedy to an `error` that means that the disk of `directory` is full.
pub fn explain_error(directory: &Path, error: io::Error) -> io::Error {
    if is_out_of_space(&error) { create_error(directory, "is full") } else { error }
}

fn has_written_too_much(run: &Run) -> bool {
    matches!(run.exceeded_limit, Some(Limit::Output | Limit::Disk))
}

/// Unlike the free space, a write accounts for quotas and reserved blocks.
fn try_write(directory: &Path) -> io::Result<()> {
    match tempfile::tempfile_in(directory).and_then(|mut file| file.write_all(&[1; 16 << 10])) {
        Err(error) if is_out_of_space(&error) => Err(explain_error(directory, error)),
        _ => Ok(()),
    }
}

fn is_out_of_space(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded)
}

fn create_error(directory: &Path, state: &str) -> io::Error {
    let message = format!("the disk of {} {state}; free disk space or set TMPDIR", format_path(directory));
    io::Error::new(ErrorKind::StorageFull, message)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::ExitReason;

    #[test]
    fn deleted_files_need_free_space_up_to_disk_limit() {
        let directory = tempfile::tempdir().unwrap();
        let check_run = |disk_use, exceeded_limit, disk_bytes| {
            let (cpu_time, idle_time, memory_bytes, output_bytes) = Default::default();
            let run = Run { disk_use, exceeded_limit, ..Run::new(ExitReason::Exited(1)) };
            let limits = Limits { cpu_time, idle_time, memory_bytes, output_bytes, disk_bytes };
            check_failed_run(directory.path(), &run, &limits).map_err(|error| error.kind())
        };
        assert_eq!(check_run(DiskUse::DeletedFiles, None, 1 << 60), Err(ErrorKind::StorageFull));
        assert_eq!(check_run(DiskUse::DeletedFiles, None, 1), Ok(()));
        assert_eq!(check_run(DiskUse::DeletedFiles, Some(Limit::Disk), 1 << 60), Ok(()));
        assert_eq!(check_run(DiskUse::KeptFiles, None, 1 << 60), Ok(()));
        assert_eq!(check_run(DiskUse::None, None, 1 << 60), Ok(()));
    }
}
