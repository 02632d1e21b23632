//! The files and the feedback directory to which a report is written.

use std::path::{Path, PathBuf};

use common::event::Notice;
use common::{RunContext, files};
use report::{FeedbackWriter, Report, ReportFile};
use submissions::Submissions;

use super::environment::BuildEnvironment;
use crate::config::JudgingConfig;
use crate::error::{Error, Result, UsageError, reject_if};

/// Returns the roster and the existing report paths, which are not submissions and are unreadable to solutions.
pub fn list_report_paths(config: &JudgingConfig) -> impl Iterator<Item = &PathBuf> {
    let files = config.report_files.iter().map(|(_, path)| path).filter(|path| path.is_file());
    // A directory that contains more than feedback pages may be a submission.
    let feedback = config.feedback_directory.iter().filter(|directory| FeedbackWriter::has_only_pages(directory));
    files.chain(&config.roster).chain(feedback)
}

pub struct ReportTargets {
    files: Vec<ReportFile>,
    feedback: Option<FeedbackWriter>,
}

impl ReportTargets {
    /// Checks, before any solution runs, that each target is writable and would not overwrite an input file.
    pub fn open(
        config: &JudgingConfig,
        jury_paths: &[PathBuf],
        environment: &BuildEnvironment,
        submissions: &Submissions,
    ) -> Result<Self> {
        let BuildEnvironment { languages, cache_directory, .. } = environment;
        let input_paths = config.solutions.iter().chain(jury_paths).chain(&config.roster);
        let input_paths: Vec<PathBuf> = input_paths.flat_map(|path| path.canonicalize()).collect();
        let mut files: Vec<ReportFile> = Vec::new();
        for (format, path) in &config.report_files {
            reject_if(path == "-", UsageError::ReportPathIsDash)?;
            // `--json mine.c`, with the report path omitted, would overwrite the solution.
            let is_source = languages.find_by_file(path).is_some() || languages.is_header(path);
            reject_if(is_source, UsageError::ReportReplacesSource(path.clone()))?;
            let file = ReportFile::open(*format, path, cache_directory.as_deref())?;
            let is_input =
                input_paths.iter().any(|input| input == file.path()) || is_test_data(file.path(), jury_paths);
            reject_if(is_input, UsageError::ReportReplacesInput(path.clone()))?;
            let is_duplicate = files.iter().any(|other_file| other_file.path() == file.path());
            reject_if(is_duplicate, UsageError::DuplicateReportPath(path.clone()))?;
            files.push(file);
        }
        let feedback = config
            .feedback_directory
            .as_ref()
            .map(|directory| FeedbackWriter::open(directory, &config.solutions, submissions));
        Ok(Self { files, feedback: feedback.transpose()? })
    }

    /// Writes every target. Returns the first error, including `print_result`, and emits later errors as notices.
    pub fn write_all(self, report: &Report, print_result: Result<()>, context: &RunContext) -> Result<()> {
        let mut results: Vec<_> = self.files.into_iter().map(|file| file.write(report, context)).collect();
        results.extend(self.feedback.map(|feedback| feedback.write(report, &context.cancellation)));
        let warnings = report::list_class_warnings(report);
        warnings.into_iter().for_each(|warning| context.notify(Notice::ClassWarning(warning)));
        context.check_cancelled()?;
        let mut errors = results.into_iter().filter_map(Result::err).map(Error::from).chain(print_result.err());
        let first_error = errors.next();
        errors.for_each(|error| context.notify(Notice::ReportNotWritten(error.into())));
        first_error.map_or(Ok(()), Err)
    }
}

/// Whether a file at `canonical_path` would be read as a case or as settings. The file need not exist.
fn is_test_data(canonical_path: &Path, jury_paths: &[PathBuf]) -> bool {
    let extension = canonical_path.extension().unwrap_or_default();
    let mut reserved_extensions = files::CASE_EXTENSIONS.iter().chain(&["toml", "yaml"]);
    reserved_extensions.any(|reserved| extension.eq_ignore_ascii_case(reserved))
        && jury_paths.iter().any(|directory| files::is_inside(canonical_path, directory))
}
