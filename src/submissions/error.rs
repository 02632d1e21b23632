//! Errors that stop the whole run. An unusable submission is reported as skipped instead.

use std::io;
use std::path::PathBuf;

use common::text::{escape_control_chars, format_path, format_size, truncate_line};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Cancelled(#[from] common::Cancelled),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Toolchain(#[from] toolchain::Error),
    #[error("cannot read {}", format_path(.0))]
    ReadSource(PathBuf, #[source] toolchain::SourceError),
    #[error("cannot extract to {}; free some disk space or set TMPDIR", format_path(.0))]
    Extract(PathBuf, #[source] io::Error),
    #[error("{} contains no program {}", format_path(root), escape_control_chars(subpath.as_bytes()))]
    ProgramNotFound { root: PathBuf, subpath: String },
    #[error("cannot read the roster {}", format_path(.0))]
    ReadRoster(PathBuf, #[source] io::Error),
    #[error("cannot use the roster {}", format_path(.0))]
    InvalidRoster(PathBuf, #[source] RosterError),
}

#[derive(Debug, thiserror::Error)]
pub enum RosterError {
    #[error("the file exceeds the size limit of {}", format_size(*limit))]
    TooLarge { limit: u64 },
    #[error("the table exceeds the limit of {limit} cells")]
    TooManyCells { limit: u64 },
    #[error("not a CSV file; open it in your spreadsheet program and save it as CSV UTF-8")]
    NotCsv,
    #[error("the quote before `{}` is never closed", truncate_line(cell.as_bytes(), 20))]
    UnclosedQuote { cell: String },
    #[error("the file has no student rows")]
    NoStudents,
    #[error("duplicate column `{}`; put each student in a separate row", escape_control_chars(heading.as_bytes()))]
    DuplicateColumn { heading: String },
}
