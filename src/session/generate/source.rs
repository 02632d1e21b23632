//! The source of generated inputs: the problem's generator program, or its input format.

use common::event::Notice;
use harness::problem::{InvalidInput, Jury, ValidatedInput, cases};
use inputs::{Case, CompiledFormat, Input};
use sandbox::Worker;

use super::request::GenerationRequest;
use crate::error::{Error, GenerationError, Result, UsageError};
use crate::problem::{InputKind, LoadedProblem};

/// The maximum number of inputs generated per case before a validator's rejection becomes an error.
const MAX_ATTEMPTS: u64 = 200;
/// Keeps the seeds of retries apart from those of other cases, and within 31 bits for a small `--seed`.
const RETRY_SEED_STEP: u64 = 1_000_003;
const MAX_SAMPLES: usize = 10;

pub enum InputSource {
    /// Input `index` uses `seed + index`.
    Generator { seed: u64, count: usize },
    /// Each input is as large as `format` allows.
    MaxSize { format: Box<CompiledFormat>, seed: u64, count: usize },
    /// The cases are generated in advance, from smallest to largest.
    Suite(Vec<Case>),
}

impl InputSource {
    pub fn new(
        request: GenerationRequest,
        loaded_problem: &LoadedProblem,
        jury: &Jury,
        worker: &mut Worker,
    ) -> Result<Self> {
        let config = request.config;
        let count = config.case_count.unwrap_or(1);
        let requires_format = config.is_suite || config.constraints.is_some();
        let format = match (&loaded_problem.input_kind, &loaded_problem.problem.generator) {
            (_, Some(_)) if !requires_format => {
                return Ok(Self::Generator { seed: resolve_generator_seed(request, jury, worker)?, count });
            }
            (InputKind::Format(format), _) => &**format,
            (_, Some(_)) => return Err(UsageError::SuiteWithoutFormat.into()),
            (_, None) => return Err(UsageError::NoInputSource.into()),
        };
        let format = match &config.constraints {
            Some(constraints) => format.with_constraints(constraints).map_err(GenerationError::Constraints)?,
            None => format.clone(),
        };
        if config.is_suite {
            return generate_suite(&format, config.seed.unwrap_or(1), loaded_problem, jury, worker).map(Self::Suite);
        }
        Ok(Self::MaxSize { format: format.into(), seed: request.resolve_seed(), count })
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Generator { count, .. } | Self::MaxSize { count, .. } => *count,
            Self::Suite(cases) => cases.len(),
        }
    }

    pub fn get_purpose(&self, index: usize) -> Option<String> {
        if let Self::Suite(cases) = self { Some(cases[index].purpose.clone()) } else { None }
    }

    /// Wraps `error` with the seed or the purpose of case `index`, which has no file name yet.
    pub fn add_case_context(&self, index: usize, error: impl Into<Error>) -> GenerationError {
        let source = Error::into_boxed(error);
        match self {
            Self::Generator { seed, .. } | Self::MaxSize { seed, .. } => {
                GenerationError::AtSeed { seed: seed.wrapping_add(index as u64), source }
            }
            Self::Suite(cases) => {
                GenerationError::AtSuiteCase { number: index + 1, purpose: cases[index].purpose.clone(), source }
            }
        }
    }

    /// Returns the validated input of case `index`.
    pub fn generate_input(&self, jury: &Jury, worker: &mut Worker, index: usize) -> Result<ValidatedInput> {
        let bytes = match self {
            Self::Generator { seed, .. } => {
                let input = run_generator(seed.wrapping_add(index as u64), jury, worker);
                return Ok(input.map_err(|error| self.add_case_context(index, error))?);
            }
            Self::MaxSize { format, seed, .. } => {
                generate_max_input(format, seed.wrapping_add(index as u64), jury, worker)?
            }
            Self::Suite(cases) => cases[index].bytes.clone(),
        };
        Ok(ValidatedInput { bytes, answer: None })
    }
}

/// Retries with other seeds while the answer is rejected. Any other invalid input is an error of the generator.
fn run_generator(seed: u64, jury: &Jury, worker: &mut Worker) -> Result<ValidatedInput> {
    find_valid_input(|attempt| {
        let bytes = jury.generate_input(worker, seed.wrapping_add(attempt * RETRY_SEED_STEP))?;
        let input = jury.validate_input(worker, bytes)?.map_err(harness::Error::from)?;
        Ok(jury.validate_answer(worker, &input.bytes)?.map(|()| input))
    })
}

fn find_valid_input<T>(mut generate_input: impl FnMut(u64) -> Result<Result<T, InvalidInput>>) -> Result<T> {
    let mut last_rejection = None;
    for attempt in 0..MAX_ATTEMPTS {
        match generate_input(attempt)? {
            Ok(input) => return Ok(input),
            Err(rejection) => last_rejection = Some(harness::Error::from(rejection)),
        }
    }
    let source = Error::into_boxed(last_rejection.expect("MAX_ATTEMPTS is positive"));
    Err(GenerationError::AllInputsRejected { attempt_count: MAX_ATTEMPTS, source }.into())
}

/// Checks an input that satisfies the format against the validators and `reject_answer`.
fn check_input(jury: &Jury, worker: &mut Worker, input: &[u8]) -> Result<Result<(), InvalidInput>> {
    match jury.run_validators(worker, input)? {
        Ok(()) => Ok(jury.validate_answer(worker, input)?),
        rejection => Ok(rejection),
    }
}

/// Reports a seed for reproducing the inputs only if the generator is deterministic.
fn resolve_generator_seed(request: GenerationRequest, jury: &Jury, worker: &mut Worker) -> Result<u64> {
    let seed = request.config.seed.unwrap_or(1);
    if jury.generate_input(worker, seed)? == jury.generate_input(worker, seed)? {
        return Ok(request.resolve_seed());
    }
    request.context.notify(Notice::GeneratorIgnoresSeed);
    Ok(seed)
}

/// Returns the result of `convert` for the largest input of `seed`. A cancellation interrupts both steps.
pub fn generate_detached<T: Send + 'static>(
    format: &CompiledFormat,
    seed: u64,
    convert: fn(&CompiledFormat, Input) -> T,
) -> Result<T> {
    let thread_format = format.clone();
    let generate = move || Some(convert(&thread_format, thread_format.generate_max_input(seed)?));
    Ok(format.cancellation().run_detached(generate)?.ok_or(GenerationError::Unsatisfiable)?)
}

fn generate_max_input(format: &CompiledFormat, seed: u64, jury: &Jury, worker: &mut Worker) -> Result<Vec<u8>> {
    find_valid_input(|attempt| {
        let input = generate_detached(format, seed ^ attempt << 48, |format, input| format.write(&input))?;
        Ok(check_input(jury, worker, &input)?.map(|()| input))
    })
}

fn generate_suite(
    format: &CompiledFormat,
    seed: u64,
    loaded_problem: &LoadedProblem,
    jury: &Jury,
    worker: &mut Worker,
) -> Result<Vec<Case>> {
    let mut subtask_formats = Vec::new();
    for subtask in &loaded_problem.problem.subtasks {
        if let Some(constraints) = &subtask.condition {
            let subtask_format = (format.with_constraints(constraints))
                .map_err(|source| GenerationError::SubtaskConstraints { title: subtask.format_title(), source })?;
            subtask_formats.push((subtask.name.clone(), subtask_format));
        }
    }
    // Mutated samples can pass a validator that rejects random inputs.
    let can_reject = jury.problem.can_reject_inputs();
    let existing_cases = loaded_problem.cases.iter().filter(|_| can_reject);
    let sample_paths = existing_cases.flat_map(|cases| {
        // Skip cases with a `.desc` file, so that a previously generated suite does not affect the new suite.
        let samples = cases.list.iter().filter(|case| cases.read_description(case).is_none());
        samples.map(|case| cases.get_input_path(case)).take(MAX_SAMPLES)
    });
    let samples: Vec<_> = sample_paths.filter_map(|path| format.read(&cases::read_file(&path).ok()?).ok()).collect();
    let mut is_valid = |input: &[u8]| check_input(jury, worker, input).map(|result| result.is_ok());
    let mut cases = format.build_suite(seed, &subtask_formats, &samples).generate_cases(&mut is_valid)?;
    if can_reject && !format.build_search(seed, &[], &[]).grow_cases(&mut cases, is_valid)? {
        return Err(GenerationError::OnlyTinyCases.into());
    }
    if cases.is_empty() { Err(GenerationError::EmptySuite.into()) } else { Ok(cases) }
}
