//! Runs the solution and the jury's programs. The phases start processes only through [`Executor`].

mod case;
mod short_timeout;
mod signature;

use std::time::Duration;

pub use case::{FailedCase, GeneratedCase};
use common::InputProperty;
use harness::judging::{Judge, TestResult};
use harness::problem::cases::Case;
use harness::problem::{AnswerFile, InputDomain, InvalidInput, Jury, Problem, StartMode, TestCase, ValidatedInput};
use sandbox::{Limits, Worker};
pub use short_timeout::ShortTimeout;
pub use signature::FailureSignature;
use toolchain::Runnable;

use crate::error::Result;

/// One solution and its jury. `W` is the state of a worker thread. `stored_case` selects its group's settings.
pub trait Executor<W>: Sync {
    fn problem(&self) -> &Problem;

    /// The solution's real limits.
    fn limits(&self) -> Limits;

    fn has_warm_runtime(&self) -> bool;

    /// Whether the integers of the solution's language cannot overflow.
    fn has_unbounded_integers(&self) -> bool;

    /// Whether `run_solution` uses the warm runtime.
    fn is_warm(&self) -> bool;

    fn run_solution(&self, worker: &mut W, case: &GeneratedCase, limits: Limits) -> Result<TestResult>;

    /// Computes the answer, and checks the answer files of `stored_case`. `timeout` overrides the jury's CPU limit.
    fn run_oracle(
        &self,
        worker: &mut W,
        input: ValidatedInput,
        stored_case: Option<(&Case, &[AnswerFile])>,
        timeout: Option<Duration>,
    ) -> Result<TestCase>;

    /// Returns the reason if a validator rejects `input`.
    fn run_validators(&self, worker: &mut W, input: &[u8], stored_case: Option<&Case>) -> Result<Option<InvalidInput>>;

    fn run_generator(&self, worker: &mut W, seed: u64) -> Result<Vec<u8>>;
}

impl<W> dyn Executor<W> + '_ {
    pub fn domain(&self) -> &dyn InputDomain {
        &*self.problem().input_domain
    }

    /// The properties of `test` that can explain a failure of the solution. The list is the same for every input.
    pub fn evaluate_properties(&self, test: &TestCase) -> Vec<InputProperty> {
        let mut properties = self.domain().evaluate_properties(&test.input, &test.answer);
        properties.retain(|property| !property.is_integer_limit || !self.has_unbounded_integers());
        properties
    }

    pub fn is_valid(&self, worker: &mut W, input: &[u8]) -> Result<bool> {
        Ok(self.run_validators(worker, input, None)?.is_none())
    }

    /// Returns `None` if the solution passes `case`.
    pub fn find_failure(&self, worker: &mut W, case: GeneratedCase, limits: Limits) -> Result<Option<FailedCase>> {
        let test_result = self.run_solution(worker, &case, limits)?;
        Ok(FailedCase::from_result(case, test_result))
    }
}

pub struct SandboxExecutor<'a> {
    pub jury: Jury<'a>,
    solution: &'a Runnable,
}

impl<'a> SandboxExecutor<'a> {
    pub fn new(jury: &Jury<'a>, solution: &'a Runnable, start_mode: StartMode) -> Self {
        let mut jury = jury.clone();
        jury.start_mode = start_mode;
        Self { jury, solution }
    }

    fn select_jury(&self, stored_case: Option<&Case>) -> Jury<'a> {
        stored_case.map_or_else(|| self.jury.clone(), |case| self.jury.for_case(case))
    }
}

impl Executor<Worker> for SandboxExecutor<'_> {
    fn problem(&self) -> &Problem {
        self.jury.problem
    }

    fn limits(&self) -> Limits {
        self.solution.limits
    }

    fn has_warm_runtime(&self) -> bool {
        self.solution.runtime.is_some()
    }

    fn has_unbounded_integers(&self) -> bool {
        self.solution.has_unbounded_integers
    }

    fn is_warm(&self) -> bool {
        self.jury.start_mode == StartMode::Warm && self.has_warm_runtime()
    }

    fn run_solution(&self, worker: &mut Worker, case: &GeneratedCase, limits: Limits) -> Result<TestResult> {
        let jury = &self.select_jury(case.stored_case.as_ref());
        Ok(Judge { jury, solution: self.solution, limits, checks_output: case.has_answer }.run(worker, &case.test)?)
    }

    fn run_oracle(
        &self,
        worker: &mut Worker,
        input: ValidatedInput,
        stored_case: Option<(&Case, &[AnswerFile])>,
        timeout: Option<Duration>,
    ) -> Result<TestCase> {
        let (case, answer_files) = stored_case.unzip();
        let mut jury = self.select_jury(case);
        jury.oracle_timeout = timeout;
        Ok(jury.compute_answer(worker, input, answer_files.unwrap_or_default())?)
    }

    fn run_validators(
        &self,
        worker: &mut Worker,
        input: &[u8],
        stored_case: Option<&Case>,
    ) -> Result<Option<InvalidInput>> {
        Ok(self.select_jury(stored_case).run_validators(worker, input)?.err())
    }

    fn run_generator(&self, worker: &mut Worker, seed: u64) -> Result<Vec<u8>> {
        Ok(self.jury.generate_input(worker, seed)?)
    }
}
