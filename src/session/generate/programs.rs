//! Generates the cases of a non-maze problem, which jury programs validate and solve.

use std::collections::HashSet;
use std::fs;

use common::event::{Notice, Stage};
use harness::problem::{AnswerSource, Channel, Checker, Jury, Problem, ValidatedInput};

use super::GenerationOutput;
use super::distinct::{MIN_DUPLICATE_STREAK, select_distinct_inputs};
use super::request::GenerationRequest;
use super::source::{InputSource, generate_detached};
use crate::error::{EnvironmentError, GenerationError, Result, reject_if};
use crate::problem::LoadedProblem;
use crate::session::case_directory::{CaseDirectory, NewCase};
use crate::session::environment::BuildEnvironment;

fn open_environment(request: GenerationRequest, problem: &Problem) -> Result<BuildEnvironment> {
    let private_paths = problem.directory.iter().chain(&request.config.output_directory).cloned().collect();
    BuildEnvironment::open(request.session_config, request.context, problem, private_paths, false)
}

pub fn generate_input(request: GenerationRequest, mut loaded_problem: LoadedProblem) -> Result<GenerationOutput> {
    // No output is checked, so no checker is built. Only `rejected_answer` requires the oracle.
    let problem = &mut loaded_problem.problem;
    if problem.get_checker().is_some() {
        problem.checker = Checker::Compare(Default::default());
    }
    if problem.rejected_answer.is_none() {
        (problem.answer_source, problem.channel) = (AnswerSource::Optional, Channel::STDIO);
    }
    let mut environment = open_environment(request, &loaded_problem.problem)?;
    let (builder, mut workers) = environment.borrow_builder_and_workers()?;
    let jury = Jury::build(&loaded_problem.problem, &builder, &mut workers)?;
    let source = InputSource::new(request, &loaded_problem, &jury, workers.first_worker_mut())?;
    match source {
        InputSource::MaxSize { format, seed, .. } if !loaded_problem.problem.can_reject_inputs() => {
            // Removes the temp directory now, because Ctrl-C may kill a process that only prints.
            drop(jury);
            drop(environment);
            let input = generate_detached(&format, seed, |_, input| input)?;
            Ok(GenerationOutput::FormatInput { format, input })
        }
        _ => Ok(GenerationOutput::Input(source.generate_input(&jury, workers.first_worker_mut(), 0)?.bytes)),
    }
}

/// Returns the case count. Cases are staged in a temp directory, so that each program runs once per case and an error
/// leaves `directory` unchanged.
pub fn write_cases(request: GenerationRequest, directory: &CaseDirectory) -> Result<usize> {
    let (problem, context) = (&directory.loaded_problem.problem, directory.context);
    let mut environment = open_environment(request, problem)?;
    let staging_directory = environment.temp_directory().to_owned();
    let get_staged_path = |hash: blake3::Hash, extension| staging_directory.join(format!("case-{hash}.{extension}"));
    let (builder, mut workers) = environment.borrow_builder_and_workers()?;
    let jury = Jury::build(problem, &builder, &mut workers)?;
    let source = InputSource::new(request, directory.loaded_problem, &jury, workers.first_worker_mut())?;
    let has_answers = matches!(problem.answer_source, AnswerSource::BuiltIn | AnswerSource::Oracle(_));
    if problem.answer_source == AnswerSource::Files {
        context.notify(Notice::CasesWithoutAnswers);
    }

    let progress = context.start_stage(Stage::GeneratingCases, None);
    let hash_input = |input| Some(blake3::hash(&problem.input_domain.parse_input(input).ok()?.bytes));
    let existing_hashes = directory.hash_existing_inputs(source.len(), hash_input)?;
    // A suite has no further inputs with which to replace a duplicate.
    let replaced_hashes = if matches!(source, InputSource::Suite(_)) { &HashSet::new() } else { &existing_hashes };
    let mut inputs = select_distinct_inputs(source.len(), replaced_hashes, &mut workers, |worker, index| {
        let ValidatedInput { bytes, answer } = source.generate_input(&jury, worker, index)?;
        let hash = blake3::hash(&bytes);
        fs::write(get_staged_path(hash, "in"), bytes).map_err(EnvironmentError::TempFile)?;
        progress.complete_step();
        Ok((hash, answer))
    })?;
    drop(progress);
    let is_constant = matches!(source, InputSource::Generator { .. }) && source.len() >= 3 && inputs.len() == 1;
    reject_if(is_constant, GenerationError::ConstantGenerator { seed_count: MIN_DUPLICATE_STREAK })?;
    inputs.retain(|(_, hash, _)| !existing_hashes.contains(hash));
    let case_count = inputs.len();

    if has_answers {
        let progress = context.start_stage(Stage::GeneratingCases, Some(case_count as u64));
        workers.for_each(inputs.iter().cloned(), |worker, (index, hash, answer)| -> Result<_> {
            let input = ValidatedInput { bytes: fs::read(get_staged_path(hash, "in"))?, answer };
            let test =
                jury.compute_answer(worker, input, &[]).map_err(|error| source.add_case_context(index, error))?;
            fs::write(get_staged_path(hash, "out"), test.answer).map_err(EnvironmentError::TempFile)?;
            progress.complete_step();
            Ok(())
        })?;
    }
    jury.verify_oracle(workers.first_worker_mut())?;
    directory.write_cases(case_count, &mut workers, |case_index| {
        let (index, hash, _) = inputs[case_index];
        Ok(NewCase {
            input: fs::read(get_staged_path(hash, "in"))?,
            answer: has_answers.then(|| fs::read(get_staged_path(hash, "out"))).transpose()?,
            purpose: source.get_purpose(index),
        })
    })?;
    Ok(case_count)
}
