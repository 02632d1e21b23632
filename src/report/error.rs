//! Errors from writing a report file or a feedback page.

use std::io;
use std::path::PathBuf;

use common::text::format_path;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot write the report {}; {}", format_path(.0), get_write_hint(.1))]
    WriteReport(PathBuf, #[source] io::Error),
    #[error("wrote the report to {}, because {} cannot be overwritten", format_path(fallback_path), format_path(path))]
    WrittenToFallback { path: PathBuf, fallback_path: PathBuf, source: io::Error },
    #[error("{} already exists and is not a report; choose another path", format_path(.0))]
    ReportPathConflict(PathBuf),
    #[error("cannot write feedback to {}; choose another directory", format_path(.0))]
    WriteFeedback(PathBuf, #[source] io::Error),
    #[error("{} already exists and is not an unedited Xiaoha feedback page; move it, or choose another directory", format_path(.0))]
    FeedbackPathConflict(PathBuf),
}

fn get_write_hint(error: &io::Error) -> &'static str {
    const SHARING_VIOLATION: i32 = 32;
    let is_locked = cfg!(windows) && error.raw_os_error() == Some(SHARING_VIOLATION);
    if is_locked { "close it in the program that has it open, such as Excel" } else { "choose another path" }
}
