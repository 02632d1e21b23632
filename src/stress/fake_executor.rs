//! An in-memory problem, solution and jury. An input is one number, and its answer is the same number.

use std::sync::Mutex;
use std::time::Duration;

use common::verdict::Verdict;
use common::{InputFamily, InputProperty, InputRequest, RunContext};
use harness::DomainError;
use harness::judging::{Cause, Failure, TestResult};
use harness::problem::cases::Case;
use harness::problem::compare::Difference;
use harness::problem::{
    AnswerFile, AnswerSource, InputDomain, InputGenerator, InvalidInput, JuryProgramError, JuryProgramSpec, Problem,
    RejectionReason, Role, ShrinkCandidate, ShrinkCandidates, Size, TestCase, ValidatedInput,
};
use harness::workers::Workers;
use sandbox::{Limits, Usage};
use toolchain::AbnormalExit;

use crate::config::StressConfig;
use crate::error::{Error, Result};
use crate::execution::{Executor, GeneratedCase};
use crate::findings::{Counterexample, SearchStats};
use crate::pipeline::find_counterexamples;
use crate::provision::{InputProvider, InputSource, SeedCorpus};

/// By default, round `r` generates the number `FIRST_INPUT + r`, so smaller numbers occur only as shrink candidates.
pub const FIRST_INPUT: u64 = 1000;

pub fn parse_input(input: &[u8]) -> u64 {
    str::from_utf8(input).unwrap().parse().unwrap()
}

fn format_input(number: u64) -> ValidatedInput {
    ValidatedInput { bytes: number.to_string().into(), answer: None }
}

/// Yields `number / 2`, then `number - 1` down to `number - 10`.
fn generate_candidates<'a>(number: u64) -> ShrinkCandidates<'a> {
    let numbers = [number / 2].into_iter().chain((number.saturating_sub(10)..number).rev());
    Box::new(numbers.filter(move |candidate| (1..number).contains(candidate)).map(|candidate| ShrinkCandidate {
        input: format_input(candidate),
        next_candidates: Box::new(move || generate_candidates(candidate)),
    }))
}

struct NumberDomain;

impl InputDomain for NumberDomain {
    fn parse_input(&self, input: Vec<u8>) -> Result<ValidatedInput, DomainError> {
        Ok(ValidatedInput { bytes: input, answer: None })
    }

    fn generate_shrink_candidates(&self, input: &[u8]) -> Option<ShrinkCandidates<'_>> {
        Some(generate_candidates(parse_input(input)))
    }

    /// Each digit counts as two values.
    fn measure_size(&self, input: &[u8]) -> Size {
        Size { value_count: 2 * input.len() as u64, magnitude: parse_input(input) }
    }

    fn evaluate_properties(&self, input: &[u8], _answer: &[u8]) -> Vec<InputProperty> {
        let create_property = |factor| InputProperty {
            is_integer_limit: factor == 2,
            ..InputProperty::new(format!("multiple of {factor}"), parse_input(input).is_multiple_of(factor))
        };
        [2, 7, 10].map(create_property).into()
    }
}

impl InputGenerator for FakeExecutor<'_> {
    fn generate_input(&self, round: u64, _max_size: Size) -> Option<ValidatedInput> {
        (self.skipped_round != Some(round)).then(|| format_input(FIRST_INPUT + (self.generator)(round)))
    }

    fn count_exhaustive_rounds(&self) -> Option<u64> {
        self.exhaustive_round_count
    }

    fn has_families(&self) -> bool {
        self.mutator.is_some()
    }

    fn generate_variant(&self, request: InputRequest) -> Option<ValidatedInput> {
        let mutator = self.mutator.filter(|_| request.family == InputFamily::Mutant)?;
        Some(format_input(mutator(parse_input(request.parent), request.index)))
    }

    fn generate_max_input(&self, _style: u64, max_size: Size) -> Option<ValidatedInput> {
        self.fresh_input.filter(|_| max_size.value_count < 100).map(format_input)
    }

    fn count_required_rounds(&self) -> u64 {
        300
    }
}

pub fn create_oracle_crash() -> Error {
    let (title, stderr, is_out_of_memory) = Default::default();
    let (role, abnormal_exit) = (Role::Oracle, AbnormalExit::Exited(1));
    harness::Error::from(JuryProgramError { role, abnormal_exit, title, stderr, is_out_of_memory }).into()
}

pub struct FakeExecutor<'a> {
    pub solution: &'a (dyn Fn(u64) -> Verdict + Sync),
    /// Maps a round to the input's offset from `FIRST_INPUT`.
    pub generator: fn(u64) -> u64,
    /// The round for which no input is generated.
    pub skipped_round: Option<u64>,
    pub exhaustive_round_count: Option<u64>,
    /// Maps a parent and an index to a mutant. If set, the search is adaptive.
    pub mutator: Option<fn(u64, u64) -> u64>,
    /// If set, `solution` runs warm, and this executor runs cold.
    pub cold_executor: Option<&'a FakeExecutor<'a>>,
    /// The input with a measurable CPU time.
    pub slowest_input: u64,
    /// The generated input for a size limit below 100 values.
    pub fresh_input: Option<u64>,
    pub has_unbounded_integers: bool,
    pub validator: fn(u64) -> bool,
    pub oracle_error: fn(u64) -> Option<Error>,
    pub context: RunContext,
    pub worker_count: usize,
    /// The inputs that the solution received.
    pub executed_inputs: Mutex<Vec<u64>>,
    /// The CPU limit of the oracle's latest run on an input beyond the first 5000 rounds.
    pub fresh_oracle_timeout: Mutex<Option<Duration>>,
    problem: Problem,
}

impl<'a> FakeExecutor<'a> {
    pub fn new(solution: &'a (dyn Fn(u64) -> Verdict + Sync)) -> Self {
        let answer_source = AnswerSource::Oracle(JuryProgramSpec::new("oracle"));
        let problem = Problem { input_domain: Box::new(NumberDomain), answer_source, ..Problem::default() };
        let (context, executed_inputs, worker_count) = (RunContext::default(), Mutex::default(), 1);
        Self {
            solution,
            generator: |round| round,
            skipped_round: None,
            exhaustive_round_count: None,
            mutator: None,
            cold_executor: None,
            slowest_input: 0,
            fresh_input: None,
            has_unbounded_integers: false,
            validator: |_| true,
            oracle_error: |_| None,
            context,
            worker_count,
            executed_inputs,
            fresh_oracle_timeout: Mutex::default(),
            problem,
        }
    }

    pub fn run_pipeline(&self, config: &StressConfig) -> Result<(SearchStats, Vec<Counterexample>)> {
        let corpus = SeedCorpus::default();
        let mut provider = InputProvider::new(config, InputSource::new(self, &corpus, Some(self), config.seed));
        let mut workers = Workers { context: &self.context, pool: &mut vec![(); self.worker_count] };
        find_counterexamples(config, &mut provider, self.cold_executor.unwrap_or(self), "fake", &mut workers)
    }
}

impl Executor<()> for FakeExecutor<'_> {
    fn problem(&self) -> &Problem {
        &self.problem
    }

    fn limits(&self) -> Limits {
        self.problem.compute_limits(Duration::from_secs(1))
    }

    fn has_warm_runtime(&self) -> bool {
        false
    }

    fn has_unbounded_integers(&self) -> bool {
        self.has_unbounded_integers
    }

    fn is_warm(&self) -> bool {
        self.cold_executor.is_some()
    }

    fn run_solution(&self, _: &mut (), case: &GeneratedCase, _: Limits) -> Result<TestResult> {
        let number = parse_input(&case.test.input);
        self.executed_inputs.lock().unwrap().push(number);
        let (verdict, cause) = match (self.solution)(number) {
            Verdict::RuntimeError => {
                (Verdict::RuntimeError, Some(Cause::AbnormalExit(AbnormalExit::Exited(1 + number as i32 % 2))))
            }
            Verdict::MemoryLimit => (Verdict::MemoryLimit, Some(Cause::AbnormalExit(AbnormalExit::Exited(1)))),
            Verdict::WrongAnswer if case.has_answer => {
                (Verdict::WrongAnswer, Some(Cause::Rejected(RejectionReason::Mismatch(Difference::Token { line: 1 }))))
            }
            _ => (Verdict::Accepted, None),
        };
        let failure = cause.map(Failure::new);
        let cpu_time = Duration::from_millis((number == self.slowest_input).into());
        Ok(TestResult {
            verdict,
            credit: 0.0,
            usage: Usage { cpu_time, ..Usage::default() },
            failure,
            output: Vec::new(),
        })
    }

    fn run_oracle(
        &self,
        _: &mut (),
        input: ValidatedInput,
        _: Option<(&Case, &[AnswerFile])>,
        timeout: Option<Duration>,
    ) -> Result<TestCase> {
        if parse_input(&input.bytes) >= FIRST_INPUT + 5000 {
            *self.fresh_oracle_timeout.lock().unwrap() = timeout;
        }
        let error = (self.oracle_error)(parse_input(&input.bytes));
        error.map_or(Ok(TestCase { answer: input.bytes.clone(), input: input.bytes }), Err)
    }

    fn run_validators(&self, _: &mut (), input: &[u8], _: Option<&Case>) -> Result<Option<InvalidInput>> {
        Ok((!(self.validator)(parse_input(input))).then(|| InvalidInput::Malformed("rejected".into())))
    }

    fn run_generator(&self, _: &mut (), seed: u64) -> Result<Vec<u8>> {
        Ok(format_input(seed).bytes)
    }
}
