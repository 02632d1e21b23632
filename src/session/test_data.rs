//! Loads a problem together with its cases, and validates the cases.

use std::path::Path;

use common::RunContext;
use harness::problem::cases::Cases;
use harness::problem::{InvalidTestData, Jury, TestData, subtasks};
use harness::workers::Workers;

use crate::error::{Error, Result, UsageError, reject_if};
use crate::flags;
use crate::problem::{InputKind, LoadedProblem};
use crate::settings::Settings;

/// Returns an error if `path` has no cases. Clears `problem.generator`, which stored cases do not need.
pub fn load_with_cases(path: &Path, overrides: &Settings, context: &RunContext) -> Result<(LoadedProblem, Cases)> {
    reject_if(!path.exists(), UsageError::CasesNotFound(path.into()))?;
    let mut loaded_problem = LoadedProblem::open(Some(path), overrides, context)?;
    flags::check_stored_case_flags(overrides)?;
    flags::check_problem_flags(overrides, &loaded_problem)?;
    let cases = loaded_problem.cases.take().filter(|cases| !cases.list.is_empty());
    let cases = cases.ok_or_else(|| UsageError::NoCases(path.into()))?;
    if cases.is_complete {
        subtasks::validate_patterns(&loaded_problem.problem.subtasks, &cases)?;
    }
    loaded_problem.problem.generator = None;
    Ok((loaded_problem, cases))
}

/// Validates and solves every case, so that invalid test data is reported before any solution runs.
pub fn validate_cases<'a>(
    loaded_problem: &LoadedProblem,
    cases: &'a Cases,
    jury: &'a Jury,
    workers: &mut Workers,
) -> Result<TestData<'a>> {
    let data = TestData::load(cases, jury, workers).map_err(|error| match (&loaded_problem.input_kind, &error) {
        (InputKind::Maze(_), harness::Error::InvalidTestData(InvalidTestData { has_no_valid_case: true, .. })) => {
            Error::NoValidMaze(Error::into_boxed(error))
        }
        _ => error.into(),
    })?;
    if cases.is_complete {
        data.validate_subtask_coverage(workers.context)?;
    }
    Ok(data)
}
