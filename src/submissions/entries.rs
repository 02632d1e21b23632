//! The flat list of entries in a directory or a zip.

use std::cmp::Ordering;
use std::fmt;
use std::path::{Path, PathBuf};

use common::text;
use toolchain::Languages;

use crate::file_names;

pub const MAX_ZIP_DEPTH: usize = 5;
pub const MAX_NAME_BYTES: usize = 1024;

pub struct Entry {
    /// The `/`-separated path relative to the root. A nested zip is treated as a directory.
    pub name: String,
    pub kind: EntryKind,
}

impl Entry {
    pub fn new_skipped(name: &str, reason: SkipReason) -> Self {
        Self { name: name.into(), kind: EntryKind::Skipped(reason) }
    }
}

/// Each path is the file's location on disk.
pub enum EntryKind {
    Source(PathBuf),
    Header(PathBuf),
    Executable(PathBuf),
    Skipped(SkipReason),
}

/// Why a file or directory is not judged, ordered from most to least informative.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum SkipReason {
    Archive(ArchiveError),
    UnsupportedArchive,
    Unreadable,
    Link,
    Unused,
    ForeignExecutable,
    UnsupportedType,
    BuildOutput,
    Module,
    UnorderedAttempts,
    Superseded,
    ToolOutput,
    Hidden,
    Empty,
}

impl fmt::Display for SkipReason {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Archive(error) => return error.fmt(formatter),
            Self::UnsupportedArchive => "unsupported archive format; extract it, or use a zip",
            Self::Unreadable => "not readable",
            Self::Link => "symlink or special file; to judge it, pass its path on the command line",
            Self::Unused => "not a standalone program, and not used by any program",
            Self::UnsupportedType => "neither a source file in a supported language nor an executable",
            Self::ForeignExecutable => "executable for another operating system",
            Self::BuildOutput => "build artifact; its source is judged instead",
            Self::Module => "module; judged only as part of the programs that use it",
            Self::UnorderedAttempts => "the dates of this student's attempts cannot be parsed; keep only the latest",
            Self::Superseded => "another attempt of the same student is judged instead",
            Self::ToolOutput => "build output or installed packages",
            Self::Hidden => "hidden file; to judge it, rename it without the leading dot",
            Self::Empty => "contains no files, or only hidden files",
        })
    }
}

/// A defect in an archive or in one of its entries.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ArchiveError {
    DuplicateName,
    Corrupt,
    Encrypted,
    UnknownCompression,
    TooLarge(u64),
    TooManyFiles(usize),
    TooDeep,
    NameTooLong,
}

impl fmt::Display for ArchiveError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::DuplicateName => write!(formatter, "two different files have the same name; extract and rename them"),
            Self::Corrupt => write!(formatter, "corrupt, or not a zip file"),
            Self::Encrypted => write!(formatter, "password-protected"),
            Self::UnknownCompression => write!(formatter, "unsupported compression method; extract it first"),
            Self::TooLarge(limit) => {
                write!(formatter, "extracted size exceeds the limit of {}", text::format_size(limit))
            }
            Self::TooManyFiles(limit) => write!(formatter, "exceeds the limit of {limit} files"),
            Self::TooDeep => write!(formatter, "zips are nested more than {MAX_ZIP_DEPTH} deep"),
            Self::NameTooLong => write!(formatter, "an entry name is longer than {MAX_NAME_BYTES} bytes"),
        }
    }
}

impl EntryKind {
    /// Classifies a file by the extension of `name`. Executables are detected separately, by content.
    pub fn classify_name(name: &str, languages: &Languages) -> Result<fn(PathBuf) -> Self, SkipReason> {
        let path = Path::new(name);
        if languages.find_by_file(path).is_some() {
            Ok(Self::Source)
        } else if languages.is_header(path) {
            Ok(Self::Header)
        } else if file_names::is_unsupported_archive(name) {
            Err(SkipReason::UnsupportedArchive)
        } else {
            Err(SkipReason::UnsupportedType)
        }
    }

    pub fn is_tool_output(&self) -> bool {
        matches!(self, Self::Skipped(SkipReason::ToolOutput))
    }

    pub fn is_hidden(&self) -> bool {
        matches!(self, Self::Skipped(SkipReason::Hidden))
    }

    pub fn is_duplicate_name(&self) -> bool {
        matches!(self, Self::Skipped(SkipReason::Archive(ArchiveError::DuplicateName)))
    }

    /// Returns whether the entry is a source file or an executable.
    pub fn is_code(&self) -> bool {
        matches!(self, Self::Source(_) | Self::Executable(_))
    }
}

/// Returns whether `file_name` is that of a hidden source or zip, such as `.c` or `.ann.py`, which may be a student's
/// upload. Excludes macOS's and Emacs's auxiliary files, and configuration such as `.eslintrc.js`.
pub fn is_hidden_upload(file_name: &str, languages: &Languages) -> bool {
    let stem = file_names::get_stem(file_name);
    file_name.strip_prefix('.').is_some_and(|suffix| !suffix.starts_with(['_', '#']))
        && !["rc", "conf", "config"].iter().any(|suffix| stem.ends_with(suffix))
        && (file_names::is_zip(file_name) || languages.find_by_file(format!("x{file_name}").as_ref()).is_some())
}

pub fn to_entry_name(path: &Path) -> String {
    let names = path.iter().map(|name| name.to_str().map_or_else(|| text::decode(name.as_encoded_bytes()), Into::into));
    names.collect::<Vec<_>>().join("/")
}

/// Sorts in natural order, with each directory's entries adjacent. Removes the entries of non-empty directories.
pub fn sort_entries(mut entries: Vec<Entry>) -> Vec<Entry> {
    entries.sort_by(|a, b| compare_names(&a.name, &b.name));
    entries.reverse();
    entries.dedup_by(|directory, next_entry| {
        matches!(directory.kind, EntryKind::Skipped(SkipReason::Empty | SkipReason::ToolOutput))
            && file_names::is_within(&next_entry.name, &directory.name)
    });
    entries.reverse();
    entries
}

pub fn compare_names(a: &str, b: &str) -> Ordering {
    match a.split('/').zip(b.split('/')).find(|(a, b)| a != b) {
        Some((a, b)) => natord::compare(a, b).then(a.cmp(b)),
        None => a.len().cmp(&b.len()),
    }
}
