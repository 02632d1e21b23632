//! Adds counterexamples to a case directory.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use common::{files, text};
use harness::problem::cases::{self, Case, Cases};
use harness::problem::{AnswerFile, Jury, TestCase};
use sandbox::Worker;

use crate::config::SavingConfig;
use crate::error::{Error, OracleFailure, Result};

pub struct CaseWriter<'a> {
    directory: &'a Path,
    /// The key is the hash of the normalized input.
    paths_by_hash: HashMap<blake3::Hash, String>,
    next_number: u64,
    digit_count: usize,
}

impl<'a> CaseWriter<'a> {
    /// Fails if `directory` is not writable, or contains another problem's cases. `select_cases` removes the
    /// cases that the search excludes.
    pub fn open(
        directory: &'a Path,
        config: &SavingConfig,
        jury: &Jury,
        worker: &mut Worker,
        select_cases: impl Fn(&Cases) -> Cases,
    ) -> Result<Self> {
        tempfile::tempfile_in(directory).map_err(|source| Error::DirectoryNotWritable(directory.into(), source))?;
        let cases = select_cases(&Cases::find(directory, worker.cancellation())?);
        let mut check_results =
            cases.list.iter().take(config.probe_cases).map(|case| check_case(config, jury, worker, &cases, case));
        if let Some(Err(error)) = check_results.next()
            && check_results.all(|result| result.is_err())
        {
            worker.cancellation().check()?;
            let case_path = cases.get_input_path(&cases.list[0]);
            return Err(Error::IncompatibleDirectory { directory: directory.into(), case_path, source: error.into() });
        }

        let mut writer = Self { directory, paths_by_hash: HashMap::new(), next_number: 1, digit_count: 3 };
        for path in cases.list.iter().map(|case| cases.get_input_path(case)) {
            let domain = &jury.problem.input_domain;
            if let Some(input) = cases::read_file(&path).ok().and_then(|input| domain.parse_input(input).ok()) {
                writer.paths_by_hash.insert(blake3::hash(&input.bytes), text::format_path(&path));
            }
            worker.cancellation().check()?;
        }
        // Every numbered file counts, so that an orphaned answer file is not paired with a new input.
        for entry in fs::read_dir(directory)? {
            let name = entry?.file_name();
            let stem = name.to_str().and_then(|name| name.split('.').next()).unwrap_or_default();
            if let Ok(number) = stem.parse::<u32>().map(u64::from)
                && number >= writer.next_number
            {
                (writer.next_number, writer.digit_count) = (number + 1, stem.len());
            }
        }
        Ok(writer)
    }

    /// Returns the path of the new or existing case with the input of `test`.
    pub fn add_case(&mut self, test: &TestCase, description: &str) -> Result<String> {
        let hash = blake3::hash(&test.input);
        while !self.paths_by_hash.contains_key(&hash) {
            let stem = self.directory.join(format!("{:01$}", self.next_number, self.digit_count));
            self.next_number += 1;
            let input_path = stem.with_extension("in");
            if create_description(stem.with_extension("desc"), description)? {
                // The input is written last, since readers discover a case by its input file.
                files::write_new_file(&stem.with_extension("out"), &test.answer)?;
                files::write_new_file(&input_path, &test.input)?;
            }
            if files::is_written(&input_path, &test.input).unwrap_or(false) {
                self.paths_by_hash.insert(hash, text::format_path(&input_path));
            }
        }
        Ok(self.paths_by_hash[&hash].clone())
    }
}

/// Reserves a case number. Returns false if a concurrent runner has created `path` first.
fn create_description(path: PathBuf, description: &str) -> Result<bool> {
    match File::create_new(&path).and_then(|mut file| writeln!(file, "{description}")) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
        Err(error) => Err(Error::WriteDescription(path, error)),
    }
}

/// Fails unless `case` is valid, and either has this problem's answer or is too large for the oracle.
fn check_case(config: &SavingConfig, jury: &Jury, worker: &mut Worker, cases: &Cases, case: &Case) -> Result<()> {
    let mut jury = jury.for_case(case);
    jury.oracle_timeout = Some(config.probe_timeout);
    let input =
        jury.validate_input(worker, cases::read_file(&cases.get_input_path(case))?)?.map_err(harness::Error::from)?;
    match jury.compute_answer(worker, input, &AnswerFile::read_all(cases, case)?).map_err(Error::from) {
        Err(error) if error.as_oracle_failure() != Some(OracleFailure::LimitExceeded) => Err(error),
        _ => Ok(()),
    }
}
