//! Writes a report to a file, in any format.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use common::event::Notice;
use common::files::AtomicFile;
use common::{CancellationToken, RunContext};

use crate::error::{Error, Result};
use crate::gradebook_backup::{GradebookBackup, iter_numbered_paths};
use crate::model::Report;
use crate::{csv, html, json, junit};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Format {
    Json,
    Junit,
    Csv,
    Html,
}

pub struct ReportFile {
    format: Format,
    file: AtomicFile,
    backup: GradebookBackup,
}

impl ReportFile {
    /// Checks, before any solution runs, that `path` is writable and would replace only a report. `cache_directory`
    /// stores the digests by which an unedited gradebook is recognized.
    pub fn open(format: Format, path: &Path, cache_directory: Option<&Path>) -> Result<Self> {
        let file = AtomicFile::open(path).map_err(|error| Error::WriteReport(path.into(), error))?;
        if !file.is_stream() && classify_content(path) == Content::Other {
            return Err(Error::ReportPathConflict(path.into()));
        }
        Ok(Self { format, backup: GradebookBackup::new(file.path(), cache_directory), file })
    }

    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// If the file cannot be replaced, writes to a fallback path and returns `Error::WrittenToFallback`.
    pub fn write(self, report: &Report, context: &RunContext) -> Result<()> {
        let Err(error) = self.replace_file(report, context) else { return Ok(()) };
        let mut fallback_paths = iter_numbered_paths(self.path(), "-", 2).filter(|_| !self.file.is_stream());
        let write_fallback = |path: &PathBuf| {
            AtomicFile::open(path).and_then(|file| self.write_file(&file, report, &context.cancellation)).is_ok()
        };
        Err(match fallback_paths.find(|path| path.symlink_metadata().is_err()).filter(write_fallback) {
            Some(fallback_path) => Error::WrittenToFallback { path: self.path().into(), fallback_path, source: error },
            None => Error::WriteReport(self.path().into(), error),
        })
    }

    fn replace_file(&self, report: &Report, context: &RunContext) -> io::Result<()> {
        context.cancellation.check()?;
        if self.file.is_stream() {
            return self.write_file(&self.file, report, &context.cancellation);
        }
        let gradebook_report = (self.format == Format::Csv).then_some(report);
        // The file is classified again, since it may have been edited during the run.
        if classify_content(self.path()) != Content::Disposable
            && let Some(backup_path) = self.backup.create_if_needed(gradebook_report)?
        {
            context.notify(Notice::GradebookBackedUp(backup_path));
        }
        self.write_file(&self.file, report, &context.cancellation)?;
        // A missing record only causes an unnecessary backup.
        let _ = gradebook_report.map(|report| self.backup.write_record(report));
        Ok(())
    }

    fn write_file(&self, file: &AtomicFile, report: &Report, cancellation: &CancellationToken) -> io::Result<()> {
        file.write_with(cancellation, |writer| match self.format {
            Format::Json => json::write_json(report, writer),
            Format::Junit => junit::write_junit(report, writer),
            Format::Csv => csv::write_csv(report, writer),
            Format::Html => html::write_class_page(report, writer),
        })
    }
}

/// Reads the first 64 KiB of `path`.
pub(super) fn read_file_prefix(path: &Path) -> io::Result<String> {
    let mut prefix = Vec::new();
    File::open(path)?.take(64 << 10).read_to_end(&mut prefix)?;
    Ok(String::from_utf8_lossy(&prefix).into())
}

/// What an existing file at a report's path contains.
#[derive(PartialEq)]
enum Content {
    /// Nothing, a report that nobody edits, or a short placeholder with a report's extension.
    Disposable,
    Gradebook,
    Other,
}

fn classify_content(path: &Path) -> Content {
    let Ok(prefix) = read_file_prefix(path) else {
        return if path.exists() { Content::Other } else { Content::Disposable };
    };
    let prefix = prefix.trim_start_matches('\u{feff}').trim();
    let is_disposable = match prefix.chars().next() {
        None => true,
        Some('{') => {
            prefix.contains("\"version\"")
                && ["\"solutions\"", "\"passed_over\""].iter().any(|key| prefix.contains(key))
        }
        Some('<') => prefix.contains("<testsuite") || prefix.contains(html::CONTENT_SECURITY_POLICY),
        _ if prefix.lines().next().is_some_and(|header| header.contains("first_failure")) => return Content::Gradebook,
        _ => {
            ["json", "xml", "csv", "html"].iter().any(|&extension| path.extension() == Some(extension.as_ref()))
                && prefix.len() < 40
                && prefix.chars().all(|character| character.is_ascii_alphabetic() || character == ' ')
        }
    };
    if is_disposable { Content::Disposable } else { Content::Other }
}
