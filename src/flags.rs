//! Refuses each flag that would have no effect. Keys of `problem.toml` are exempt, since all commands share the file.

use std::collections::BTreeSet;

use crate::config::{GenerateConfig, JudgingConfig, StressTestConfig};
use crate::error::{Result, UsageError};
use crate::problem::{InputKind, LoadedProblem};
use crate::settings::Settings;

/// The long names of the flags on the command line.
struct Flags(BTreeSet<String>);

impl Flags {
    fn from_settings(overrides: &Settings) -> Self {
        let mut overrides = overrides.clone();
        // TOML cannot represent a path that is not UTF-8.
        overrides.paths_mut().for_each(|path| path.as_mut_os_string().clear());
        let table = toml::Table::try_from(overrides).unwrap_or_default();
        Self(table.keys().map(|key| key.replace('_', "-")).collect())
    }

    fn from_judging_config(config: &JudgingConfig) -> Self {
        Self::from_settings(&config.settings)
            .with_flag("sanitize", config.sanitize)
            .with_flag("std", !config.standards.is_empty())
            .with_flag("roster", config.roster.is_some())
    }

    fn with_flag(mut self, name: &str, is_set: bool) -> Self {
        self.0.extend(is_set.then(|| name.into()));
        self
    }

    /// Returns an error if one of the space-separated `names` is set and `is_in_scope` is false. `scope` follows
    /// "applies only".
    fn restrict(&self, names: &'static str, is_in_scope: bool, scope: &'static str) -> Result<()> {
        let flag = names.split(' ').find(|&name| !is_in_scope && self.0.contains(name));
        flag.map_or(Ok(()), |flag| Err(UsageError::FlagOutOfScope { flag, scope }.into()))
    }
}

/// The rules of every command.
pub fn check_problem_flags(overrides: &Settings, loaded_problem: &LoadedProblem) -> Result<()> {
    let (flags, LoadedProblem { problem, settings, .. }) = (Flags::from_settings(overrides), loaded_problem);
    flags.restrict("max-side no-path", loaded_problem.is_maze(), "to the maze problem")?;
    flags.restrict("generator-args", settings.generator.is_some(), "with --generator")?;
    let has_named_checker = settings.checker.is_some() || settings.interactor.is_some();
    flags.restrict("protocol", has_named_checker, "with --checker or --interactor")?;
    let is_compared = problem.get_checker().or(problem.get_interactor()).is_none();
    flags.restrict("exact tolerance ignore-case", is_compared, "without a checker or an interactor")
}

/// The rules of grading and export.
pub fn check_stored_case_flags(overrides: &Settings) -> Result<()> {
    Flags::from_settings(overrides).restrict("generator generator-args", false, "to `runner stress` and `gen`")
}

/// The rules of grading and stress testing. `has_sources` is whether any solution is built from source.
pub fn check_judging_flags(config: &JudgingConfig, has_sources: bool, saves_settings: bool) -> Result<()> {
    let flags = Flags::from_judging_config(config);
    flags.restrict("sanitize std", has_sources, "to solutions that are built from source")?;
    flags.restrict("statement", saves_settings, "to `runner export`, or when cases are written")?;
    let has_report = !config.report_files.is_empty() || config.feedback_directory.is_some();
    flags.restrict("roster", has_report, "with a report, such as --csv or --html")
}

pub fn check_builtin_judge_flags(overrides: &Settings) -> Result<()> {
    let names = "tolerance ignore-case input-file output-file";
    Flags::from_settings(overrides).restrict(names, false, "when a solution is named")
}

pub fn check_stress_flags(config: &StressTestConfig, loaded_problem: &LoadedProblem) -> Result<()> {
    let flags = Flags::from_settings(&config.judging.settings)
        .with_flag("n", config.row_count.is_some())
        .with_flag("m", config.column_count.is_some())
        .with_flag("where", config.constraints.is_some());
    flags.restrict("where", matches!(loaded_problem.input_kind, InputKind::Format(_)), "with --input-format")?;
    flags.restrict("generator generator-args", config.constraints.is_none(), "without --where")?;
    let generates_mazes = loaded_problem.is_maze() && loaded_problem.problem.generator.is_none();
    flags.restrict("n m", generates_mazes, "to built-in mazes, not to an input format or a generator")
}

/// `generates_mazes` is whether the built-in maze generator is used.
pub fn check_generation_flags(
    config: &GenerateConfig,
    loaded_problem: &LoadedProblem,
    generates_mazes: bool,
) -> Result<()> {
    let problem = &loaded_problem.problem;
    let flags = Flags::from_settings(&config.settings)
        .with_flag("n", config.maze.row_count.is_some())
        .with_flag("m", config.maze.column_count.is_some())
        .with_flag("style", config.maze.style.is_some())
        .with_flag("density", config.maze.density.is_some())
        .with_flag("ends", config.maze.placement.is_some())
        .with_flag("seed", config.seed.is_some())
        .with_flag("where", config.constraints.is_some());
    flags.restrict("n m style density ends", generates_mazes, "to built-in mazes (an input format takes --where)")?;
    flags.restrict("seed", !(generates_mazes && config.is_suite), "to random mazes, not to the maze suite")?;
    flags.restrict("where", matches!(loaded_problem.input_kind, InputKind::Format(_)), "with --input-format")?;
    flags.restrict("generator generator-args validator", !generates_mazes, "when the mazes are not built in")?;

    // Written cases keep these settings in their `problem.toml`, except for built-in mazes.
    let saves_settings = config.output_directory.is_some() && !generates_mazes;
    flags.restrict("generator generator-args", saves_settings || config.constraints.is_none(), "without --where")?;
    let runs_programs = !generates_mazes && (problem.generator.is_some() || !problem.validators.is_empty());
    let runs_oracle = problem.rejected_answer.is_some();
    let scope = "to `runner`, or when `gen --out` writes cases other than built-in mazes";
    flags.restrict("time-limit memory-limit", saves_settings || runs_programs || runs_oracle, scope)?;
    flags.restrict("oracle ignore-case input-file output-file", saves_settings || runs_oracle, scope)?;
    let judging_names = "no-oracle output-limit tolerance exact checker interactor protocol hidden title statement";
    flags.restrict(judging_names, saves_settings, scope)
}
