//! [`Session::export`]: exports a problem to another judge's format.

mod maze;

use std::path::Path;

use common::{CancellationToken, RunContext, files, text};
use harness::problem::{Checker, Jury, JuryProgramSpec};
use package::Package;
use package::export::{self, ExportContext, ExportWarnings, ExportedProgram, Statement};

use super::Session;
use super::environment::BuildEnvironment;
use super::test_data::{load_with_cases, validate_cases};
use super::time_limit::resolve_time_limit;
use crate::config::ExportConfig;
use crate::error::{Result, UsageError};
use crate::problem::{InputKind, LoadedProblem};

pub struct ExportSummary {
    pub case_count: usize,
    pub warnings: ExportWarnings,
}

impl Session {
    /// Validates a problem's cases, and exports the cases, statement, limits and checker.
    pub fn export(&self, config: &ExportConfig, cancellation: &CancellationToken) -> Result<ExportSummary> {
        self.run_pipeline(cancellation, |context| export_problem(self, config, context))
    }
}

fn export_problem(session: &Session, config: &ExportConfig, context: &RunContext) -> Result<ExportSummary> {
    let (loaded_problem, cases) = load_with_cases(&config.cases_path, &config.settings, context)?;
    if !export::is_zip(&config.output_path) && files::is_inside(&config.output_path, &config.cases_path) {
        return Err(UsageError::ExportInsideCases(config.cases_path.clone()).into());
    }
    let mut warnings = ExportWarnings::default();
    reject_unsupported_features(&loaded_problem)?;
    if config.format.has_input_validators() {
        if loaded_problem.settings.final_newline == Some(false) {
            let reason = "in an ICPC package, every input file must end with a line break";
            return Err(export::create_unsupported_error("`final_newline = false`", reason).into());
        }
        let description = "`reject_answer`, which holds for every case but which an input validator cannot check";
        warnings.omissions.extend(loaded_problem.problem.rejected_answer.as_ref().map(|_| description.into()));
    }
    let problem = &loaded_problem.problem;
    let (title, statements) = read_title_and_statement(&loaded_problem, &config.cases_path)?;

    let (jury_paths, is_package) = (loaded_problem.list_jury_paths(), loaded_problem.package.is_some());
    let mut environment = BuildEnvironment::open(&session.config, context, problem, jury_paths, is_package)?;
    let mut time_limit = resolve_time_limit(&loaded_problem, &mut environment)?;
    let (builder, mut workers) = environment.borrow_builder_and_workers()?;
    let jury = Jury::build(problem, &builder, &mut workers)?;
    let data = validate_cases(&loaded_problem, &cases, &jury, &mut workers)?;
    if let Some(max_points) = jury.get_max_checker_points().filter(|points| ![1.0, 100.0].contains(points)) {
        return Err(UsageError::ScaleNotExportable { max_points }.into());
    }

    let has_default_time_limit = loaded_problem.settings.time_limit.is_none() && !loaded_problem.is_imported();
    if let Some(max_time_limit) = config.format.compute_max_time_limit(&data)
        && max_time_limit < time_limit
        && has_default_time_limit
    {
        warnings.hints.push(format!(
            "the time limit is lowered to {} from {}, since Hydro by default allows 60 s for all cases together; \
             --time-limit overrides this",
            text::format_duration(max_time_limit),
            text::format_duration(time_limit)
        ));
        time_limit = max_time_limit;
    }
    let model_solution =
        problem.get_oracle().cloned().or(loaded_problem.find_model_solution().map(JuryProgramSpec::new));
    let accepted_solution = model_solution.map(|spec| ExportedProgram::from_spec(&spec, problem, builder.languages()));
    if loaded_problem.is_imported() {
        let description = "the package's other submissions, translations, `languages` and `code` limit, if any";
        warnings.omissions.push(description.into());
    }
    let mut export_context = ExportContext {
        data: &data,
        worker: workers.first_worker_mut(),
        builder: &builder,
        limits: problem.compute_limits(time_limit),
        has_default_time_limit,
        title,
        statements,
        sample: None,
        checktestdata: None,
        accepted_solution: accepted_solution.transpose()?.flatten(),
        rights_owner: None,
        warnings,
    };
    match &loaded_problem.input_kind {
        InputKind::Maze(rules) => maze::add_maze_defaults(&mut export_context, rules)?,
        InputKind::Format(format) if config.format.has_input_validators() => {
            add_format_validator(&mut export_context, format)
        }
        _ => {}
    }

    let warnings = export_context.write(config.format, &config.output_path)?;
    Ok(ExportSummary { case_count: cases.list.len(), warnings })
}

/// Rejects the features that no format can express, and that are not visible in the `Problem` alone.
fn reject_unsupported_features(loaded_problem: &LoadedProblem) -> Result<(), package::Error> {
    let is_exact = matches!(loaded_problem.problem.checker, Checker::Compare(comparison) if comparison.exact);
    if is_exact && matches!(loaded_problem.input_kind, InputKind::Maze(_)) {
        return Err(export::create_unsupported_error("`exact`", "the maze's answers have no final newline"));
    }
    loaded_problem.package.iter().try_for_each(Package::require_no_included_files)
}

fn read_title_and_statement(loaded_problem: &LoadedProblem, path: &Path) -> Result<(String, Vec<Statement>)> {
    let directory_name = path.canonicalize()?.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let title = loaded_problem.problem.title.as_deref();
    let Some(file) = &loaded_problem.problem.statement else {
        return Ok((title.map_or(directory_name, Into::into), Vec::new()));
    };
    let statement = Statement::read(file, title, &directory_name)?;
    Ok((statement.title.clone(), vec![statement]))
}

fn add_format_validator(export_context: &mut ExportContext, format: &inputs::CompiledFormat) {
    let inputs::Checktestdata { program, unchecked_constraints } = format.export_checktestdata();
    let omissions = &mut export_context.warnings.omissions;
    if program.is_none() {
        omissions.push("the input format, which a checktestdata validator cannot read".into());
    } else if !unchecked_constraints.is_empty() {
        let constraints = text::escape_control_chars(unchecked_constraints.join("; ").as_bytes());
        omissions.push(format!("these constraints, which a checktestdata validator cannot check: {constraints}"));
    }
    export_context.checktestdata = program;
}
