//! Writes cases to a directory, together with a matching `problem.toml`. Existing cases keep their verdicts.

use std::collections::HashSet;
use std::fs;
use std::hash::Hash;
use std::path::{Path, PathBuf};

use common::{RunContext, files};
use harness::problem::AnswerSource;
use harness::problem::cases::{self, Cases};
use harness::problem::subtasks::Subtask;
use harness::workers::Workers;
use maze::{MAX_SUPPORTED_SIDE, Rules, format, oracle};

use crate::error::{CaseDirectoryError, Result, reject_if};
use crate::problem::parent::{find_parent_problem, is_in_package};
use crate::problem::{InputKind, LoadedProblem, maze_domain};
use crate::settings::{self, Settings};

pub struct NewCase {
    pub input: Vec<u8>,
    pub answer: Option<Vec<u8>>,
    pub purpose: Option<String>,
}

pub struct CaseDirectory<'a> {
    pub path: &'a Path,
    pub loaded_problem: &'a LoadedProblem,
    pub context: &'a RunContext,
}

/// Returns the existing directory that describes the problem of the cases to be written to `path`.
pub fn find_problem_directory(path: &Path) -> Option<PathBuf> {
    find_parent_problem(path).or_else(|| path.is_dir().then(|| path.into()))
}

impl CaseDirectory<'_> {
    /// Writes `case_count` numbered cases in parallel, or none if a file exists with different content. `create_case`
    /// must be deterministic, since it may be called repeatedly for an index.
    pub fn write_cases<W: Send>(
        &self,
        case_count: usize,
        workers: &mut Workers<W>,
        create_case: impl Fn(usize) -> Result<NewCase> + Sync,
    ) -> Result<()> {
        let mut settings = self.find_missing_settings()?;
        if let Some(settings) = &mut settings
            && !self.covers_subtasks(settings.subtask.as_deref().unwrap_or_default(), case_count, &create_case)?
        {
            settings.subtask = None;
        }
        let mut for_each_file = |action: fn(&Path, &[u8]) -> Result<(), files::FileError>| {
            workers.for_each(0..case_count, |_, index| {
                let case_files = self.list_case_files(&format_case_name(index + 1, case_count), create_case(index)?);
                case_files.iter().try_for_each(|(path, bytes)| Ok(action(path, bytes)?))
            })
        };
        if fs::read_dir(self.path).is_ok_and(|mut entries| entries.next().is_some()) {
            for_each_file(|path, bytes| files::is_written(path, bytes).map(drop))?;
        }
        // The settings are written first, so that the cases of an interrupted run can be judged.
        self.write_settings(settings)?;
        for_each_file(files::write_new_file)
    }

    /// Returns the hashes of the existing inputs that a new case would duplicate. The inputs that are named like one of
    /// `case_count` new cases are excluded, so that a repeated command writes the same files.
    pub fn hash_existing_inputs<H: Hash + Eq>(
        &self,
        case_count: usize,
        compute_hash: impl Fn(Vec<u8>) -> Option<H>,
    ) -> Result<HashSet<H>> {
        let mut hashes = HashSet::new();
        if !self.path.is_dir() {
            return Ok(hashes);
        }
        let cases = Cases::find(self.path, &self.context.cancellation)?;
        let is_rewritten = |name: String| {
            name.parse::<usize>()
                .is_ok_and(|number| number <= case_count && name == format_case_name(number.max(1), case_count))
        };
        let (rewritten_cases, other_cases): (Vec<_>, Vec<_>) =
            cases.list.iter().partition(|case| is_rewritten(case.name()));
        let hash_case = |case| -> Result<_> {
            self.context.check_cancelled()?;
            Ok(compute_hash(cases::read_file(&cases.get_input_path(case))?))
        };
        for case in other_cases {
            hashes.extend(hash_case(case)?);
        }
        for case in rewritten_cases {
            if !hashes.is_empty()
                && let Some(hash) = hash_case(case)?
            {
                hashes.remove(&hash);
            }
        }
        Ok(hashes)
    }

    /// Creates the directory and its `problem.toml` if they are missing.
    pub fn create(&self) -> Result<()> {
        // Counterexamples need not cover every subtask.
        self.write_settings(self.find_missing_settings()?.map(|settings| Settings { subtask: None, ..settings }))
    }

    /// Whether each of `subtasks` selects a new case by its input. Name patterns refer to the problem's own directory.
    fn covers_subtasks(
        &self,
        subtasks: &[Subtask],
        case_count: usize,
        create_case: impl Fn(usize) -> Result<NewCase>,
    ) -> Result<bool> {
        let domain = &self.loaded_problem.problem.input_domain;
        let conditions = subtasks.iter().map(|subtask| domain.parse_condition(subtask.condition.as_ref()?)?.ok());
        let Some(mut unmet_conditions) = conditions.collect::<Option<Vec<_>>>() else { return Ok(false) };
        for index in 0..case_count {
            if unmet_conditions.is_empty() {
                break;
            }
            let input = create_case(index)?.input;
            unmet_conditions.retain(|condition| !condition(&input));
        }
        Ok(unmet_conditions.is_empty())
    }

    fn write_settings(&self, settings: Option<Settings>) -> Result<()> {
        fs::create_dir_all(self.path).map_err(|error| CaseDirectoryError::Create(self.path.into(), error))?;
        let Some(settings) = settings else { return Ok(()) };
        Ok(files::write_new_file(&self.path.join(settings::FILE_NAME), settings.to_toml(self.path)?.as_bytes())?)
    }

    fn list_case_files(&self, name: &str, NewCase { input, answer, purpose }: NewCase) -> Vec<(PathBuf, Vec<u8>)> {
        let get_path = |extension| self.path.join(format!("{name}.{extension}"));
        let mut files = vec![(get_path("in"), input)];
        files.extend(answer.map(|answer| (get_path("out"), answer)));
        files.extend(purpose.map(|purpose| (get_path("desc"), (purpose + "\n").into_bytes())));
        files
    }

    /// Returns the contents of a new `problem.toml`, if one is required. An existing file is never modified.
    fn find_missing_settings(&self) -> Result<Option<Settings>> {
        reject_if(is_in_package(self.path), CaseDirectoryError::IsPackage(self.path.into()))?;
        let problem_directory = find_problem_directory(self.path);
        let existing_problem = LoadedProblem::open(problem_directory.as_deref(), &Settings::default(), self.context)?;
        reject_if(existing_problem.is_imported(), CaseDirectoryError::IsForeignPackage(self.path.into()))?;
        let problem_directory = problem_directory.as_deref().unwrap_or(self.path);
        let existing_cases = existing_problem.cases.as_ref().filter(|cases| !cases.list.is_empty());
        let file = problem_directory.join(settings::FILE_NAME);
        if let Some(cases) = existing_cases {
            self.check_existing_cases(cases, &existing_problem)?;
        }

        let mut missing_settings = Settings::default();
        match (&self.loaded_problem.input_kind, &existing_problem.input_kind) {
            (InputKind::Maze(rules), InputKind::Maze(existing_rules))
                if existing_cases.is_none_or(maze_domain::contains_mazes) =>
            {
                missing_settings.max_side = Some(rules.max_side).filter(|&side| side != existing_rules.max_side);
                missing_settings.no_path =
                    rules.no_path_output.clone().filter(|_| rules.no_path_output != existing_rules.no_path_output);
                if missing_settings != Settings::default() && !file.exists() {
                    existing_cases.map_or(Ok(()), |cases| check_existing_mazes(cases, rules))?;
                }
            }
            (InputKind::Maze(_), _) => return Err(CaseDirectoryError::HasOtherProblem(problem_directory.into()).into()),
            (_, existing_kind) if matches!(existing_kind, InputKind::Maze(_)) || !file.exists() => {
                let has_mazes = existing_cases.is_some_and(maze_domain::contains_mazes);
                reject_if(has_mazes, CaseDirectoryError::HasMazes(problem_directory.into()))?;
                missing_settings = self.loaded_problem.build_portable_settings()?;
                if let Some(cases) = existing_cases {
                    missing_settings = retain_answer_source(missing_settings, cases);
                }
                if missing_settings.oracle.is_none() && missing_settings.input_format.is_none() {
                    // Without `no_oracle`, the cases would be parsed as mazes.
                    missing_settings.no_oracle = Some(true);
                }
            }
            _ => missing_settings.input_format = self.find_conflicting_format(&existing_problem.settings, &file)?,
        }
        if missing_settings == Settings::default() {
            return Ok(None);
        }
        if file.exists() {
            let required_toml = missing_settings.to_toml(problem_directory)?.trim_end().into();
            return Err(CaseDirectoryError::SettingsConflict { file, required_toml }.into());
        }
        Ok(Some(missing_settings))
    }

    /// Fails if the new cases would hide one of `cases`, or could not be judged like them.
    fn check_existing_cases(&self, cases: &Cases, existing_problem: &LoadedProblem) -> Result<()> {
        if let Some(case) = cases.find_case_shadowed_by_default_layout() {
            return Err(CaseDirectoryError::CaseShadowed(cases.get_input_path(case)).into());
        }
        let lacks_answers = self.loaded_problem.problem.answer_source == AnswerSource::Files
            && existing_problem.problem.get_oracle().is_none()
            && cases.list.iter().all(|case| case.has_answer())
            && !maze_domain::contains_mazes(cases);
        reject_if(lacks_answers, CaseDirectoryError::AnswersRequired(cases.directory.clone()))
    }

    /// Returns the new input format if `file` sets another. Fails if the new cases skip a check that `file` requires.
    fn find_conflicting_format(&self, existing: &Settings, file: &Path) -> Result<Option<String>> {
        let Settings { input_format, validator, .. } = &self.loaded_problem.settings;
        let resolve_path = |path: &Option<PathBuf>| path.as_ref().and_then(|path| path.canonicalize().ok());
        let skips_validator =
            existing.validator.is_some() && resolve_path(validator) != resolve_path(&existing.validator);
        let skips_format = existing.input_format.is_some() && input_format.is_none();
        for (key, is_skipped) in [("input_format", skips_format), ("validator", skips_validator)] {
            reject_if(is_skipped, CaseDirectoryError::UncheckedSetting { file: file.into(), key })?;
        }
        Ok(input_format.clone().filter(|_| existing.input_format.is_some() && *input_format != existing.input_format))
    }
}

fn format_case_name(number: usize, case_count: usize) -> String {
    format!("{number:0digit_count$}", digit_count = case_count.to_string().len().max(3))
}

/// Keeps only the `settings` without which `cases` cannot be judged. Any other key could change a verdict: a format
/// normalizes the inputs, and an oracle may be too slow for them.
fn retain_answer_source(settings: Settings, cases: &Cases) -> Settings {
    if cases.list.iter().all(|case| case.has_answer()) {
        return Settings::default();
    }
    let Settings { oracle, checker, interactor, protocol, .. } = settings;
    Settings { oracle, checker, interactor, protocol, ..Settings::default() }
}

/// Fails if `rules` would invalidate one of `cases`. Malformed cases are skipped; grading reports them.
fn check_existing_mazes(cases: &Cases, rules: &Rules) -> Result<()> {
    for case in &cases.list {
        let input_path = cases.get_input_path(case);
        let Ok(maze) = format::parse_maze(&cases::read_file(&input_path)?, MAX_SUPPORTED_SIDE) else { continue };
        let side = maze.grid.row_count().max(maze.grid.col_count());
        reject_if(side > rules.max_side, CaseDirectoryError::MazeTooLarge { file: input_path.clone(), side })?;
        let (Some(no_path), None) = (&rules.no_path_output, oracle::find_shortest_distance(&maze)) else { continue };
        let conflict = CaseDirectoryError::NoPathConflict { file: input_path, no_path: no_path.clone() };
        reject_if(!case.has_answer(), conflict)?;
        for answer_path in cases.get_answer_paths(case) {
            if format::decode(&cases::read_file(&answer_path)?).trim() != no_path.trim() {
                return Err(CaseDirectoryError::NoPathConflict { file: answer_path, no_path: no_path.clone() }.into());
            }
        }
    }
    Ok(())
}
