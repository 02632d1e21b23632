//! Copies a gradebook before it is replaced, unless replacing it loses nothing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use common::files::{self, FileError};
use serde::{Deserialize, Serialize};

use crate::model::Report;

/// Describes the gradebook that was last written to one path.
#[derive(Serialize, Deserialize)]
struct Record {
    digest: [u8; 32],
    /// The number of cases behind each score, by solution name.
    case_counts: BTreeMap<String, usize>,
}

pub struct GradebookBackup {
    gradebook_path: PathBuf,
    /// Without a record, a gradebook is assumed to be edited.
    record_path: Option<PathBuf>,
}

impl GradebookBackup {
    /// `gradebook_path` must be canonical.
    pub fn new(gradebook_path: &Path, cache_directory: Option<&Path>) -> Self {
        let record_name = blake3::hash(gradebook_path.as_os_str().as_encoded_bytes()).to_hex();
        let record_path = cache_directory.map(|directory| directory.join("gradebooks").join(&record_name[..32]));
        Self { gradebook_path: gradebook_path.into(), record_path }
    }

    /// Returns the path of the copy. There is none if the gradebook is unedited, and `replacement` has a score from at
    /// least as many cases for each of its scores.
    pub fn create_if_needed(&self, replacement: Option<&Report>) -> io::Result<Option<PathBuf>> {
        let content = fs::read(&self.gradebook_path)?;
        let is_superseded = |(record, report): (Record, &Report)| {
            let case_counts = count_scored_cases(report);
            blake3::hash(&content) == record.digest
                && record.case_counts.iter().all(|(name, count)| case_counts.get(name) >= Some(count))
        };
        if self.read_record().zip(replacement).is_some_and(is_superseded) {
            return Ok(None);
        }
        for backup_path in iter_numbered_paths(&self.gradebook_path, ".backup-", 1) {
            match files::write_new_file(&backup_path, &content) {
                Err(FileError::DifferentContent(_)) => continue,
                result => result.map_err(io::Error::other)?,
            }
            // Some file systems have no permissions.
            let _ = fs::set_permissions(&backup_path, self.gradebook_path.metadata()?.permissions());
            return Ok(Some(backup_path));
        }
        Err(io::Error::other("too many backups"))
    }

    /// Records that the gradebook was just written from `report`.
    pub fn write_record(&self, report: &Report) -> io::Result<()> {
        let Some(record_path) = &self.record_path else { return Ok(()) };
        let digest = blake3::hash(&fs::read(&self.gradebook_path)?).into();
        let record = Record { digest, case_counts: count_scored_cases(report) };
        fs::create_dir_all(record_path.with_file_name(""))?;
        fs::write(record_path, serde_json::to_vec(&record)?)
    }

    fn read_record(&self) -> Option<Record> {
        serde_json::from_slice(&fs::read(self.record_path.as_ref()?).ok()?).ok()
    }
}

fn count_scored_cases(report: &Report) -> BTreeMap<String, usize> {
    let scored_solutions = report.solutions.iter().filter(|solution| solution.result.score.is_some());
    scored_solutions.map(|solution| (solution.name.clone(), solution.result.case_count)).collect()
}

/// Yields `grades-2.csv`, `grades-3.csv` and so on for `grades.csv`, the `infix` `-` and the `first_number` 2.
pub fn iter_numbered_paths(path: &Path, infix: &str, first_number: u16) -> impl Iterator<Item = PathBuf> {
    let stem = path.file_stem().unwrap_or_default().display();
    let extension = path.extension().map(|extension| format!(".{}", extension.display())).unwrap_or_default();
    (first_number..u16::MAX).map(move |number| path.with_file_name(format!("{stem}{infix}{number}{extension}")))
}
