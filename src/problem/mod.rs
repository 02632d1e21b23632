//! Builds the `Problem` from a case directory or package, its `problem.toml` and the flags.

mod format_domain;
pub mod hidden_cases;
pub mod maze_domain;
pub mod parent;

use std::path::{Path, PathBuf};

use common::RunContext;
use common::event::Notice;
use harness::problem::cases::{Cases, read_file};
use harness::problem::compare::Comparison;
use harness::problem::{AnswerSource, Channel, Checker, JuryProgramSpec, Problem, UnconstrainedDomain, subtasks};
use maze::Rules;
use package::Package;
use package::foreign::{self, ForeignPackage};

use self::format_domain::FormatDomain;
pub use self::maze_domain::MazeDomain;
use crate::error::{Result, SettingsError, reject_if};
use crate::settings::{self, Settings};

/// A problem, with the settings and files that define it.
pub struct LoadedProblem {
    pub problem: Problem,
    /// The flags merged over `problem.toml`.
    pub settings: Settings,
    pub input_kind: InputKind,
    /// `None` if `open` received no `path`.
    pub cases: Option<Cases>,
    /// `Some` if the problem is an ICPC package.
    pub package: Option<Package>,
    /// `Some` if another judge's configuration defines the problem.
    pub foreign_package: Option<ForeignPackage>,
}

/// The concrete input domain, for generation and export, which need more than the `InputDomain` trait.
pub enum InputKind {
    Maze(Rules),
    Format(Box<inputs::CompiledFormat>),
    Unconstrained,
}

impl LoadedProblem {
    /// `path` is a case directory, one case, or a package or a part of one.
    pub fn open(path: Option<&Path>, overrides: &Settings, context: &RunContext) -> Result<Self> {
        let parent_package = path.filter(|path| !Package::exists_at(path)).and_then(parent::find_parent_package);
        let path = parent_package.as_ref().map(|(directory, _)| &**directory).or(path);
        let (foreign_package, foreign_problem) = open_foreign_package(path, context)?.unzip();
        let (mut package, mut cases, mut problem) = match path {
            _ if let Some(problem) = foreign_problem => {
                (None, foreign_package.as_ref().map(|package| package.cases.clone()), problem)
            }
            Some(path) if Package::exists_at(path) => {
                let (package, problem) = Package::open(path, &context.cancellation)?;
                package.notes.iter().for_each(|note| context.notify(Notice::PackageFeatureIgnored(note.clone())));
                let mut cases = package.cases.clone();
                if let Some((_, name)) = &parent_package {
                    cases.retain(|case| Path::new(&case.name()).starts_with(name));
                }
                (Some(package), Some(cases), problem)
            }
            _ => {
                let cases = path.map(|path| Cases::find(path, &context.cancellation)).transpose()?;
                cases.iter().try_for_each(|cases| foreign::reject_nested_configs(cases, settings::FILE_NAME))?;
                let directory = cases.as_ref().map(|cases| cases.directory.clone());
                (None, cases, Problem { directory, ..Problem::default() })
            }
        };
        let is_imported = package.is_some() || foreign_package.is_some();
        let own_directory = problem.directory.as_deref();
        let file_settings = match own_directory.filter(|_| !is_imported).and_then(parent::find_parent_problem) {
            // The subtasks partition the cases of the whole problem.
            Some(parent_directory) => Some(Settings { subtask: None, ..Settings::read(&parent_directory)? }),
            None => own_directory.map(Settings::read).transpose()?,
        };
        let settings = overrides.clone().merge_over(file_settings.unwrap_or_default());
        if let Some(cases) = cases.as_ref().filter(|_| !is_imported) {
            parent::reject_nested_settings(cases, &settings, overrides, context)?;
        }
        if let (Some(package), Some(_)) = (&mut package, settings.time_limit) {
            package.derivation = None;
        }

        let rules = maze_domain::resolve_rules(&settings)?;
        let is_maze = !is_imported && is_maze(&settings, &rules, cases.as_ref(), context)?;
        if let Some(cases) = cases.as_ref().filter(|_| !is_imported && !is_maze) {
            parent::reject_unused_checker(cases, &settings)?;
        }
        let mut input_kind = InputKind::Unconstrained;
        if let Some(text) = &settings.input_format {
            let format = inputs::CompiledFormat::parse_cancellable(text, &context.cancellation)
                .map_err(SettingsError::InputFormat)?;
            let format = format.with_final_newline(settings.final_newline != Some(false));
            problem.input_domain = Box::new(FormatDomain(format.clone()));
            input_kind = InputKind::Format(format.into());
        } else if settings.final_newline == Some(false) {
            problem.input_domain = Box::new(UnconstrainedDomain { omits_final_newline: true });
        }
        apply_settings(&settings, &mut problem)?;

        let has_answer_files = cases.iter().flat_map(|cases| &cases.list).any(|case| case.has_answer());
        if problem.answer_source == AnswerSource::Files
            && (problem.get_interactor().is_some() || problem.get_checker().is_some() && !has_answer_files)
        {
            problem.answer_source = AnswerSource::Optional;
        }
        subtasks::validate_subtasks(&problem.subtasks)?;
        if let Some(cases) = &mut cases {
            hidden_cases::mark_hidden_cases(cases, settings.hidden.as_deref(), package.is_some())?;
        }
        let mut loaded_problem = Self { problem, settings, input_kind, cases, package, foreign_package };
        if is_maze {
            loaded_problem.use_maze_domain()?;
        }
        Ok(loaded_problem)
    }

    pub fn is_maze(&self) -> bool {
        matches!(self.input_kind, InputKind::Maze(_))
    }

    /// Makes the problem the maze, with its built-in answers.
    pub fn use_maze_domain(&mut self) -> Result<()> {
        let rules = maze_domain::resolve_rules(&self.settings)?;
        reject_if(self.settings.reject_answer.is_some(), SettingsError::UnsupportedByMaze("reject_answer"))?;
        reject_if(self.settings.final_newline == Some(false), SettingsError::UnsupportedByMaze("final_newline"))?;
        self.problem.input_domain = Box::new(MazeDomain::new(rules.clone()));
        self.problem.answer_source = AnswerSource::BuiltIn;
        self.input_kind = InputKind::Maze(rules);
        Ok(())
    }

    /// Restricts `problem.input_domain` to `constraints`. The format then replaces a generator, which ignores them.
    pub fn restrict_inputs(&mut self, constraints: &str) -> Result<(), inputs::FormatError> {
        if let InputKind::Format(format) = &self.input_kind {
            self.problem.input_domain = Box::new(FormatDomain(format.with_constraints(constraints)?));
            self.problem.generator = None;
        }
        Ok(())
    }

    /// Returns `cases` without those that violate only the constraints of [`Self::restrict_inputs`].
    pub fn select_cases(&self, cases: &Cases) -> Cases {
        let is_excluded = |bytes: Vec<u8>| {
            matches!(&self.input_kind, InputKind::Format(format) if format.read(&bytes).is_ok())
                && self.problem.input_domain.parse_input(bytes).is_err()
        };
        let mut selected_cases = cases.clone();
        selected_cases.retain(|case| !read_file(&cases.get_input_path(case)).is_ok_and(is_excluded));
        selected_cases
    }

    /// Returns whether a package or another judge's configuration defines the problem.
    pub fn is_imported(&self) -> bool {
        self.package.is_some() || self.foreign_package.is_some()
    }

    pub fn find_model_solution(&self) -> Option<PathBuf> {
        let model_solution = self.package.as_ref().and_then(|package| package.model_solution.clone());
        model_solution.or_else(|| self.foreign_package.as_ref()?.model_solution.clone())
    }

    /// Uses a package's accepted solution as the default oracle, to compute the answers of new inputs.
    pub fn use_model_solution_as_oracle(&mut self) {
        let model_solution = self.find_model_solution();
        if let (Some(model_solution), AnswerSource::Files) = (model_solution, &self.problem.answer_source) {
            self.problem.answer_source = AnswerSource::Oracle(JuryProgramSpec::new(model_solution));
        }
    }

    /// Returns the settings that define this problem in the `problem.toml` of another directory.
    pub fn build_portable_settings(&self) -> Result<Settings> {
        let problem = &self.problem;
        if !self.is_imported() {
            return Ok(self.settings.clone());
        }
        let checker_spec = problem.get_interactor().or(problem.get_checker());
        let has_flags = checker_spec.is_some_and(|program| !program.args.is_empty());
        reject_if(has_flags, SettingsError::ValidatorFlagsNotPortable)?;
        let get_path = |program: Option<&JuryProgramSpec>| program.map(|program| program.path.clone());
        let mut package_settings = Settings {
            oracle: get_path(problem.get_oracle()),
            checker: get_path(problem.get_checker()),
            interactor: get_path(problem.get_interactor()),
            input_file: problem.get_named_files()[0].map(Into::into),
            output_file: problem.get_named_files()[1].map(Into::into),
            protocol: checker_spec.and_then(|program| program.protocol),
            time_limit: Some(problem.time_limit),
            memory_limit: Some(problem.memory_limit),
            ..Settings::default()
        };
        if let Checker::Compare(comparison) = problem.checker {
            package_settings.exact = comparison.exact.then_some(true);
            package_settings.compare_lines = comparison.compare_lines.then_some(true);
            package_settings.ignore_case = comparison.ignore_case.then_some(true);
            package_settings.tolerance = comparison.absolute_tolerance.or(comparison.relative_tolerance);
        }
        Ok(self.settings.clone().merge_over(package_settings))
    }

    /// Returns the paths that no solution may read and no report may replace.
    pub fn list_jury_paths(&self) -> Vec<PathBuf> {
        let programs = self.problem.iter_program_paths().map(Path::to_owned);
        self.problem.directory.iter().cloned().chain(programs).collect()
    }
}

fn open_foreign_package(path: Option<&Path>, context: &RunContext) -> Result<Option<(ForeignPackage, Problem)>> {
    let (Some(path), mut notes) = (path, Vec::new()) else { return Ok(None) };
    let package = ForeignPackage::open(path, settings::FILE_NAME, &mut notes, &context.cancellation)?;
    notes.into_iter().for_each(|note| context.notify(Notice::PackageFeatureIgnored(note)));
    Ok(package)
}

/// The maze is the default problem. Unless `settings` declare a problem, the cases decide.
fn is_maze(settings: &Settings, rules: &Rules, cases: Option<&Cases>, context: &RunContext) -> Result<bool> {
    let has_maze_settings = settings.max_side.is_some() || settings.no_path.is_some();
    let Some(cases) = cases.filter(|cases| settings.allows_maze() && !has_maze_settings && !cases.list.is_empty())
    else {
        return Ok(settings.allows_maze());
    };
    // Inputs without answers or jury programs can only be mazes, however damaged.
    let has_jury_program = settings.checker.is_some() || settings.generator.is_some() || settings.validator.is_some();
    if !has_jury_program && !cases.list.iter().any(|case| case.has_answer()) {
        return Ok(true);
    }
    // A single selected case may be a damaged maze among mazes.
    let siblings = (!cases.is_complete).then(|| Cases::find_top_level(&cases.directory, &context.cancellation));
    maze_domain::is_maze_directory(siblings.transpose()?.as_ref().unwrap_or(cases), rules, &context.cancellation)
}

/// Overwrites each field of `problem` that `settings` sets.
fn apply_settings(settings: &Settings, problem: &mut Problem) -> Result<()> {
    problem.time_limit = settings.time_limit.unwrap_or(problem.time_limit);
    problem.has_time_multipliers |= settings.time_limit.is_some();
    problem.memory_limit = settings.memory_limit.unwrap_or(problem.memory_limit);
    problem.output_limit = settings.output_limit.or(problem.output_limit);
    problem.title = settings.title.clone().or(problem.title.take());
    problem.statement = settings.statement.clone().or(problem.statement.take());
    if let Some(subtasks) = &settings.subtask {
        (problem.subtasks, problem.max_score) = (subtasks.clone(), None);
    }
    if let Some(oracle) = &settings.oracle {
        problem.answer_source = AnswerSource::Oracle(JuryProgramSpec::new(oracle));
    }
    if let Some(validator) = &settings.validator {
        problem.validators = vec![JuryProgramSpec::new(validator)];
    }
    if let Some(generator) = &settings.generator {
        let args =
            shlex::split(settings.generator_args.as_deref().unwrap_or("{seed}")).ok_or(SettingsError::UnclosedQuote)?;
        problem.generator = Some(JuryProgramSpec { args, ..JuryProgramSpec::new(generator) });
    }
    if let Some(answer) = &settings.reject_answer {
        reject_if(answer.trim().is_empty(), SettingsError::BlankRejectAnswer)?;
        let is_interactive = settings.interactor.is_some() || problem.get_interactor().is_some();
        reject_if(is_interactive, SettingsError::RejectAnswerWithInteractor)?;
        problem.rejected_answer = Some(answer.clone());
    }
    apply_checker(settings, problem)?;
    apply_channel(settings, &mut problem.channel)
}

fn apply_checker(settings: &Settings, problem: &mut Problem) -> Result<()> {
    if let Some(path) = &settings.checker {
        problem.checker =
            Checker::Program(JuryProgramSpec { protocol: settings.protocol, ..JuryProgramSpec::new(path) });
    }
    let &Settings { exact, ignore_case, tolerance, .. } = settings;
    reject_if(tolerance.is_some_and(|value| !(0.0..=1.0).contains(&value)), SettingsError::ToleranceOutOfRange)?;
    let has_comparison_options = tolerance.is_some() || ignore_case == Some(true);
    reject_if(has_comparison_options && problem.get_checker().is_some(), SettingsError::ComparisonWithChecker)?;
    for comparison in problem.comparisons_mut() {
        *comparison = Comparison {
            exact: exact.unwrap_or(comparison.exact),
            compare_lines: settings.compare_lines.unwrap_or(comparison.compare_lines && exact != Some(true)),
            ignore_case: ignore_case.unwrap_or(comparison.ignore_case),
            absolute_tolerance: tolerance.or(comparison.absolute_tolerance),
            relative_tolerance: tolerance.or(comparison.relative_tolerance),
        }
    }
    Ok(())
}

fn apply_channel(settings: &Settings, channel: &mut Channel) -> Result<()> {
    let Settings { input_file, output_file, interactor, .. } = settings.clone();
    for name in input_file.iter().chain(&output_file) {
        let is_file_name = Path::new(name).file_name().is_some_and(|file_name| file_name == name.as_str());
        reject_if(!is_file_name, SettingsError::InvalidFileName(name.clone()))?;
        reject_if(input_file == output_file, SettingsError::SameFileName)?;
        reject_if(interactor.is_some(), SettingsError::FileWithInteractor)?;
    }
    if let Some(path) = interactor {
        *channel = Channel::Interactor(JuryProgramSpec { protocol: settings.protocol, ..JuryProgramSpec::new(path) });
    } else if input_file.is_some() || output_file.is_some() {
        *channel = Channel::Direct { input_file, output_file };
    }
    Ok(())
}
