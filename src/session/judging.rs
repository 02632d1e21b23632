//! The steps that grading and stress testing share: setup, building, and assembling the report.

use std::collections::HashSet;
use std::mem;
use std::path::{Path, PathBuf};

use common::event::{Notice, Stage};
use common::verdict::Verdict;
use common::{RunContext, text};
use harness::judging::SubmissionResult;
use harness::problem::Jury;
use harness::workers::Workers;
use report::{Report, ReportKind, Solution};
use stress::Findings;
use submissions::{Class, Roster, SkippedFile, Submission, Submissions};
use toolchain::{BuildFailure, BuildOptions, Builder, ProgramSource, Runnable};

use super::Session;
use super::environment::BuildEnvironment;
use super::report_targets::{ReportTargets, list_report_paths};
use super::time_limit::resolve_time_limit;
use crate::config::JudgingConfig;
use crate::error::{Error, Result, UsageError};
use crate::flags;
use crate::problem::LoadedProblem;

/// One build for each submission, in the same order.
pub type Builds = [Result<Runnable, BuildFailure>];

pub struct JudgingRequest<'a> {
    pub session: &'a Session,
    pub context: &'a RunContext,
    pub config: &'a JudgingConfig,
    pub loaded_problem: &'a LoadedProblem,
    pub kind: ReportKind,
    /// The `--save` directory, which solutions must not read.
    pub save_directory: Option<&'a Path>,
    /// Judged instead of the user's solutions.
    pub builtin_judge: Option<PathBuf>,
}

/// A request whose jury is built and whose submissions are read.
pub struct JudgingRun<'a> {
    pub builder: &'a Builder<'a>,
    pub workers: Workers<'a>,
    pub jury: &'a Jury<'a>,
    pub options: BuildOptions<'a>,
    pub submissions: &'a [Submission],
    class: &'a Class,
    kind: ReportKind,
}

impl JudgingRequest<'_> {
    /// Validates the environment and the report paths, calls `judge_submissions`, and writes the resulting report.
    pub fn execute(self, judge_submissions: impl FnOnce(JudgingRun) -> Result<Report>) -> Result<Report> {
        let Self { session, context, config, loaded_problem, kind, save_directory, .. } = self;
        let problem = &loaded_problem.problem;
        let mut jury_paths = loaded_problem.list_jury_paths();
        jury_paths.extend(save_directory.map(Path::to_owned));
        let case_directories = problem.directory.as_deref().into_iter().chain(save_directory).map(Path::to_owned);
        let private_paths = case_directories.chain(config.solutions.iter().chain(list_report_paths(config)).cloned());
        let has_solutions = self.builtin_judge.is_none();
        let mut environment =
            BuildEnvironment::open(&session.config, context, problem, private_paths.collect(), has_solutions)?;
        if !problem.has_time_multipliers {
            environment.languages.replace_time_factors(&problem.time_factors);
        }
        let mut submissions = self.read_submissions(&environment, &jury_paths)?;
        let has_sources =
            submissions.programs.iter().any(|program| matches!(program.source, ProgramSource::Project(_)));
        flags::check_judging_flags(config, has_sources, save_directory.is_some())?;
        let targets = ReportTargets::open(config, &jury_paths, &environment, &submissions)?;
        let time_limit = resolve_time_limit(loaded_problem, &mut environment)?;

        let (builder, mut workers) = environment.borrow_builder_and_workers()?;
        let missing_tool_error = self.skip_submissions_without_tools(&mut submissions, &builder)?;
        let jury = Jury::build(problem, &builder, &mut workers)?;
        let limits = problem.compute_limits(time_limit);
        let time_multiplier = self.loaded_problem.package.as_ref().map_or(1, |package| package.compile_time_multiplier);
        let options = BuildOptions { limits, sanitize: config.sanitize, time_multiplier, standards: &config.standards };
        let (builder, jury, class, programs) = (&builder, &jury, &submissions.class, &submissions.programs);
        let report =
            judge_submissions(JudgingRun { builder, workers, jury, options, submissions: programs, class, kind });
        builder.cache().check_entries()?;
        let report = report?;
        // The linker may select a source that was skipped as unused.
        let expected_files: HashSet<_> =
            programs.iter().flat_map(|program| program.source.list_display_paths()).collect();
        let used_files: HashSet<_> = report.solutions.iter().flat_map(|solution| &solution.files).collect();
        let is_linked = |name: &String| used_files.contains(name) && !expected_files.contains(name);
        let skipped_files = submissions.skipped_files.into_iter().filter(|file| !is_linked(&file.name)).collect();
        let report = Report { skipped_files, class: submissions.class, ..report };
        self.notify_environment_limits(&report);
        let print_result = session.observer.handle_report(&report).map_err(Error::PrintReport);
        targets.write_all(&report, print_result, context)?;
        missing_tool_error.map_or(Ok(report), |error| Err(Error::SolutionsSkipped(error.into())))
    }

    fn read_submissions(&self, environment: &BuildEnvironment, jury_paths: &[PathBuf]) -> Result<Submissions> {
        let (config, languages) = (self.config, &environment.languages);
        let roster = config.roster.as_deref().map(Roster::read).transpose()?;
        let ignored_paths: Vec<_> = jury_paths.iter().chain(list_report_paths(config)).cloned().collect();
        let (temp_directory, cancellation) = (environment.temp_directory(), &self.context.cancellation);
        let mut submissions = Submissions::read(
            &config.solutions,
            roster.as_ref(),
            languages,
            &ignored_paths,
            temp_directory,
            cancellation,
        )?;
        // A gradebook and feedback pages attribute each program to an author.
        let has_gradebook = config.report_files.iter().any(|(format, _)| *format == report::Format::Csv);
        if let [path] = &config.solutions[..]
            && submissions.has_ambiguous_authors
            && (has_gradebook || config.feedback_directory.is_some())
        {
            return Err(UsageError::AmbiguousAuthors(path.clone()).into());
        }
        submissions.programs.extend(config.commands.iter().map(|line| Submission::from_command(line)));
        if let Some(package) = &self.loaded_problem.package {
            if self.kind == ReportKind::Grading && !config.has_solutions() {
                submissions = package.load_submissions(languages)?;
            }
            package.apply_source_rules(&mut submissions.programs, languages)?;
        }
        if let Some(roster) = roster {
            submissions.class.set_roster(roster);
        }
        if let Some(path) = &self.builtin_judge {
            let source = ProgramSource::Executable(path.clone());
            submissions.programs.push(Submission { name: "judge".into(), source });
        }
        if submissions.programs.is_empty() {
            return Err(UsageError::NoSolutions(submissions.skipped_files).into());
        }
        Ok(submissions)
    }

    /// Skips submissions whose compiler is missing. Returns the first such error, as `Err` if no submission remains.
    fn skip_submissions_without_tools(
        &self,
        submissions: &mut Submissions,
        builder: &Builder,
    ) -> Result<Option<Error>> {
        let mut first_error = None;
        for submission in mem::take(&mut submissions.programs) {
            let Err(error) = builder.check_tools(&submission.source, &self.config.standards) else {
                submissions.programs.push(submission);
                continue;
            };
            // A package's own Python 2 submission is like one in an unsupported language.
            let is_optional = !self.config.has_solutions() && builder.requires_fallback(&submission.source);
            let reason = text::escape_control_chars(text::format_error(&error).as_bytes());
            submissions.skipped_files.push(SkippedFile { name: submission.name, reason, needs_row: !is_optional });
            if !is_optional {
                first_error.get_or_insert(error.into());
            }
        }
        match first_error {
            Some(error) if submissions.programs.is_empty() => Err(error),
            None if submissions.programs.is_empty() => {
                Err(UsageError::NoSolutions(mem::take(&mut submissions.skipped_files)).into())
            }
            first_error => Ok(first_error),
        }
    }

    /// Reports sandbox restrictions and resource limits that may have caused a failure in `report`.
    fn notify_environment_limits(&self, report: &Report) {
        let is_crashed_command = |solution: &Solution| {
            solution.result.verdict == Verdict::RuntimeError && self.config.commands.contains(&solution.name)
        };
        if !self.session.config.no_sandbox && report.solutions.iter().any(is_crashed_command) {
            self.context.notify(Notice::SandboxedCommandCrashed);
        }
        let memory_bytes = self.loaded_problem.problem.memory_limit;
        if let Some(stack_bytes) = sandbox::query_max_stack_bytes().filter(|&stack_bytes| stack_bytes < memory_bytes)
            && !report.is_all_accepted()
        {
            self.context.notify(Notice::StackLimited { stack_bytes, memory_bytes });
        }
    }
}

impl JudgingRun<'_> {
    pub fn build_submissions(&mut self) -> Result<Box<Builds>> {
        let progress = self.workers.context.start_stage(Stage::Building, Some(self.submissions.len() as u64));
        let builds = self.workers.map(self.submissions.iter().collect(), |worker, submission| {
            let build = self.builder.build(worker, &submission.source, self.options);
            progress.complete_step();
            build.map_err(|error| Error::Build { name: submission.name.clone(), source: Error::into_boxed(error) })
        });
        builds.map(Into::into)
    }

    /// Creates a report with one row per result. `format_command` receives the arguments that select a submission.
    pub fn create_report(
        &self,
        builds: &Builds,
        results: Vec<(SubmissionResult, Findings)>,
        format_command: impl Fn(&str) -> String,
    ) -> Report {
        let mut solutions = Vec::new();
        for ((Submission { name, source }, build), (result, findings)) in
            self.submissions.iter().zip(builds).zip(results)
        {
            let program = build.as_ref().ok();
            let arguments = match self.class.get_metadata(name).map(|metadata| &*metadata.argument).or(source.path()) {
                Some(path) => text::quote_path(path),
                None => format!("--command {}", text::quote_string(name)),
            };
            solutions.push(Solution {
                name: name.clone(),
                files: program
                    .and_then(|program| program.linked_files.clone())
                    .unwrap_or_else(|| source.list_display_paths()),
                language: self.builder.get_language(source).map(|language| language.name.clone()),
                standard: program.and_then(|program| program.standard.clone()),
                warnings: program.map(|program| program.warnings.clone()).unwrap_or_default(),
                notes: program.map(|program| program.notes.clone()).unwrap_or_default(),
                limits: program.map(|program| program.limits),
                command: format_command(&arguments),
                result,
                findings,
            });
        }
        Report::new(self.kind, self.jury.problem, solutions)
    }
}
