//! Detects whether a program has read a file, for [`Job::tracks_reads`](crate::Job::tracks_reads).

use std::fs::{File, FileTimes};
use std::io::Seek;
use std::time::{Duration, SystemTime};

/// A nonzero time, because Windows treats a zero timestamp as "unchanged" and some file systems as "unset".
fn get_marker_time() -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000)
}

/// Backdates the access time of `file`, so that the next read updates it even under `relatime`.
pub fn mark_unread(file: &File) {
    // After a failure, `was_read` returns true.
    let _ = file.set_times(FileTimes::new().set_accessed(get_marker_time()));
}

/// The offset reveals a read through the same descriptor. The access time reveals `mmap` and a reopened file, unless
/// the file system does not record it.
pub fn was_read(mut file: &File) -> bool {
    let access_time = file.metadata().and_then(|metadata| metadata.accessed());
    file.stream_position().ok() != Some(0) || access_time.ok() != Some(get_marker_time())
}
