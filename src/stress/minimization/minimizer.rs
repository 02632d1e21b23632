//! Minimizes one failure of the solution, and confirms the result in a new process.

use std::time::Duration;

use common::verdict::Verdict;
use harness::problem::{InputGenerator, Size, ValidatedInput};
use harness::workers::Workers;

use super::shrink::{ShrinkStats, Shrinker, skip_on_jury_failure};
use crate::config::StressConfig;
use crate::error::Result;
use crate::execution::{Executor, FailedCase, GeneratedCase, ShortTimeout};
use crate::findings::ErrorPattern;
use crate::oracle_limits::OracleLimits;
use crate::statistics::evaluate_flags;

/// What an input must keep, in addition to the failure's signature, to belong to one fault.
#[derive(Clone, Default)]
pub struct FaultInvariant {
    /// Each property's index, with the value that it must have.
    pub properties: Vec<(usize, bool)>,
    pub error_pattern: Option<ErrorPattern>,
}

impl FaultInvariant {
    pub fn accepts_properties(&self, properties: &[bool]) -> bool {
        self.properties.iter().all(|&(index, expected)| properties[index] == expected)
    }

    pub fn accepts_failure(&self, failed_case: &FailedCase) -> bool {
        self.error_pattern.as_ref().is_none_or(|pattern| pattern.is_match(&failed_case.failure))
    }
}

pub struct Minimizer<'a, W> {
    pub config: &'a StressConfig,
    /// Starts a new process for each run, and determines every reported verdict.
    pub cold_executor: &'a dyn Executor<W>,
    /// Runs the shrink candidates, in a persistent runtime if there is one.
    pub warm_executor: &'a dyn Executor<W>,
    /// `None` selects the user's generator program.
    pub generator: Option<&'a dyn InputGenerator>,
    pub oracle_limits: &'a OracleLimits<'a>,
    /// The solution's CPU time on a minimal input.
    pub min_cpu_time: Duration,
    pub has_frequent_timeouts: bool,
}

impl<'a, W: Send> Minimizer<'a, W> {
    pub fn create_short_timeout(&self, has_frequent_timeouts: bool) -> ShortTimeout<'a> {
        ShortTimeout::new(&self.config.short_timeout, self.cold_executor, self.min_cpu_time, has_frequent_timeouts)
    }

    /// Generates an input that is independent of the sample. Even and odd `index`es alternate between a round, whose
    /// size varies, and the largest input within `max_size`.
    pub fn generate_fresh_input(&self, worker: &mut W, index: u64, max_size: Size) -> Result<Option<ValidatedInput>> {
        let round = self.config.verification.first_round + index;
        let Some(generator) = self.generator else {
            let bytes =
                skip_on_jury_failure(self.warm_executor.run_generator(worker, self.config.seed.wrapping_add(round)))?;
            return Ok(bytes.and_then(|bytes| self.cold_executor.domain().parse_input(bytes).ok()));
        };
        Ok(match generator.count_exhaustive_rounds() {
            // The sample has the first rounds.
            Some(count) => count.checked_sub(index + 1).and_then(|round| generator.generate_input(round, max_size)),
            None => ((index % 2 == 1).then(|| generator.generate_max_input(round, max_size)).flatten())
                .or_else(|| generator.generate_input(round, max_size)),
        })
    }

    /// Descends from `original_case` to a local minimum that satisfies `invariant`.
    pub(super) fn shrink_failure(
        &self,
        original_case: FailedCase,
        invariant: &FaultInvariant,
        budget: Duration,
        workers: &mut Workers<W>,
    ) -> Result<(FailedCase, ShrinkStats)> {
        let mut shrinker =
            Shrinker::new(&self.config.minimization, self.cold_executor.domain(), original_case.input(), budget);
        let mut smallest_case = None;
        let test_candidate = |worker: &mut W, input| self.reproduce_failure(worker, input, &original_case, invariant);
        while let Some(failed_case) = shrinker.shrink_once(workers, test_candidate)? {
            smallest_case = Some(failed_case);
        }
        Ok((smallest_case.unwrap_or(original_case), shrinker.into_stats()))
    }

    pub(super) fn reproduce_failure(
        &self,
        worker: &mut W,
        input: ValidatedInput,
        original_case: &FailedCase,
        invariant: &FaultInvariant,
    ) -> Result<Option<FailedCase>> {
        let has_properties = !invariant.properties.is_empty();
        let needs_answer = original_case.signature.needs_answer() || has_properties && original_case.case.has_answer;
        let Some(case) = self.create_case(worker, input, needs_answer)? else { return Ok(None) };
        if has_properties && !invariant.accepts_properties(&evaluate_flags(self.cold_executor, &case.test)) {
            return Ok(None);
        }
        let timeout =
            self.create_short_timeout(self.has_frequent_timeouts).with_margin_for(original_case.usage.cpu_time);
        let limits = timeout.compute_limits(&case.test.input);
        match skip_on_jury_failure(self.warm_executor.find_failure(worker, case, limits))?.flatten() {
            // Validation runs last, since a validator is often slower than the solution.
            Some(case) if case.is_same_failure(original_case) && invariant.accepts_failure(&case) => {
                Ok(self.warm_executor.is_valid(worker, case.input())?.then_some(case))
            }
            _ => Ok(None),
        }
    }

    /// Runs the oracle only if the answer is required. Returns `None` if a required answer is unavailable.
    pub fn create_case(
        &self,
        worker: &mut W,
        input: ValidatedInput,
        needs_answer: bool,
    ) -> Result<Option<GeneratedCase>> {
        let (problem, limits) = (self.cold_executor.problem(), self.oracle_limits);
        if !needs_answer && problem.get_oracle().is_some() && !problem.requires_answer() {
            return Ok(Some(GeneratedCase::without_answer(input.bytes)));
        }
        let size = limits.measure_input(self.cold_executor.domain(), &input.bytes);
        let Some(timeout) = limits.select_timeout(size) else { return Ok(None) };
        let result = self.warm_executor.run_oracle(worker, input, None, limits.to_override(timeout));
        Ok(skip_on_jury_failure(result)?.map(GeneratedCase::with_answer))
    }

    /// Adds a missing answer to `case` if the input size is within the oracle's limit.
    pub fn add_answer(&self, worker: &mut W, case: GeneratedCase) -> Result<GeneratedCase> {
        let domain = self.cold_executor.domain();
        if case.has_answer || !domain.measure_size(&case.test.input).is_within(self.oracle_limits.max_size) {
            return Ok(case);
        }
        let input = ValidatedInput { bytes: case.test.input.clone(), answer: None };
        Ok(self.create_case(worker, input, true)?.unwrap_or(case))
    }

    /// Reruns `failed_case` in a new process. Returns the failure to report, and whether it was reproduced.
    pub fn confirm_failure(&self, worker: &mut W, failed_case: FailedCase) -> Result<(FailedCase, bool)> {
        let case = self.add_answer(worker, failed_case.case.clone())?;
        Ok(match self.cold_executor.find_failure(worker, case.clone(), self.cold_executor.limits())? {
            // Only a wrong answer's output is compared: a killed program's output is truncated arbitrarily.
            Some(rerun) if rerun.verdict == failed_case.verdict => {
                let is_reproduced = !failed_case.case.has_answer
                    || rerun.verdict != Verdict::WrongAnswer
                    || rerun.failure.actual == failed_case.failure.actual;
                (rerun, is_reproduced)
            }
            _ => (FailedCase { case, ..failed_case }, false),
        })
    }
}
