//! Computes answers, and adjusts the oracle's limits after an oracle failure.

use std::collections::HashSet;

use harness::problem::cases::Case;
use harness::problem::{AnswerFile, InputGenerator, Size, TestCase, ValidatedInput};
use harness::workers::Workers;

use super::calibration::{Calibrator, minimize_oracle_crash};
use super::source::{InputId, InputSource};
use crate::config::StressConfig;
use crate::error::{Error, OracleFailure, Result};
use crate::execution::{Executor, GeneratedCase};
use crate::oracle_limits::OracleLimits;

/// The reason that an input has no answer. Pass the issue to [`AdaptiveOracle::adjust_limits`] before a retry.
pub enum OracleIssue {
    Uncalibrated,
    LimitExceeded { size: Size },
    Crash { input: Vec<u8>, size: Size, error: Box<Error> },
}

pub struct AdaptiveOracle<'a, W> {
    pub limits: OracleLimits<'a>,
    config: &'a StressConfig,
    executor: &'a dyn Executor<W>,
    generator: Option<&'a dyn InputGenerator>,
    timed_out_rounds: Vec<u64>,
    /// The oracle is not run on these inputs again.
    failed_ids: HashSet<InputId>,
}

impl<'a, W: Send> AdaptiveOracle<'a, W> {
    pub fn new(config: &'a StressConfig, &InputSource { executor, generator, .. }: &InputSource<'a, W>) -> Self {
        let needs_calibration = generator.is_some() && executor.problem().get_oracle().is_some();
        let limits = OracleLimits::new(&config.oracle, executor.limits(), needs_calibration);
        Self { limits, config, executor, generator, timed_out_rounds: Vec::new(), failed_ids: HashSet::new() }
    }

    /// Returns `Ok(Ok(None))` if the solution cannot run on `input` without the answer, which is unavailable.
    pub fn create_case(
        &self,
        worker: &mut W,
        id: InputId,
        input: ValidatedInput,
        stored_case: Option<(&Case, &[AnswerFile])>,
    ) -> Result<Result<Option<GeneratedCase>, OracleIssue>> {
        let (Self { executor, limits, .. }, problem) = (self, self.executor.problem());
        if problem.get_oracle().is_none() {
            return Ok(Ok(Some(GeneratedCase::with_answer(executor.run_oracle(worker, input, stored_case, None)?))));
        }
        let size = limits.measure_input(executor.domain(), &input.bytes);
        if limits.needs_calibration_for(size) {
            return Ok(Err(OracleIssue::Uncalibrated));
        }
        // Beyond `max_size`, an answer file replaces a slow oracle run.
        let answer_file = stored_case.and_then(|(_, files)| files.last());
        let should_run = !self.failed_ids.contains(&id) && (answer_file.is_none() || size.is_within(limits.max_size));
        let Some(timeout) = limits.select_timeout(size).filter(|_| should_run) else {
            return Ok(Ok(match answer_file {
                Some(file) => {
                    problem.check_answer(&file.bytes).map_err(harness::Error::from)?;
                    Some(GeneratedCase::with_answer(TestCase { input: input.bytes, answer: file.bytes.clone() }))
                }
                None if problem.requires_answer() => None,
                None => Some(GeneratedCase::without_answer(input.bytes)),
            }));
        };
        let error = match executor.run_oracle(worker, input.clone(), stored_case, limits.to_override(timeout)) {
            Ok(test) => return Ok(Ok(Some(GeneratedCase::with_answer(test)))),
            Err(error) => error,
        };
        let size = if size == Size::default() { executor.domain().measure_size(&input.bytes) } else { size };
        match error.as_oracle_failure() {
            Some(OracleFailure::LimitExceeded) => Ok(Err(OracleIssue::LimitExceeded { size })),
            Some(OracleFailure::Crash(_)) => {
                Ok(Err(OracleIssue::Crash { input: input.bytes, size, error: error.into() }))
            }
            None => Err(error),
        }
    }

    /// Fails if `issue` is a crash on an input within the calibrated size.
    pub fn adjust_limits(&mut self, id: InputId, issue: OracleIssue, workers: &mut Workers<W>) -> Result<()> {
        let (limits, max_timeout) = (&mut self.limits, self.config.oracle.max_timeout);
        let round = if let InputId::Round(round) = id { Some(round) } else { None };
        match (issue, self.generator) {
            // A crash before calibration may only mean that the input is too large.
            (issue, Some(generator)) if limits.needs_calibration => {
                let timed_out_round = round.filter(|_| matches!(issue, OracleIssue::LimitExceeded { .. }));
                return self.calibrate_limits(generator, timed_out_round, workers);
            }
            (OracleIssue::LimitExceeded { size } | OracleIssue::Crash { size, .. }, _)
                if !size.is_within(limits.max_size) =>
            {
                limits.extended_timeout = None;
            }
            (OracleIssue::Crash { input, error, .. }, _) => {
                return Err(minimize_oracle_crash(self.config, self.executor, input, *error, workers)?);
            }
            (_, Some(generator)) => self.calibrate_limits(generator, round, workers)?,
            // Every input of the user's generator may exceed `limits.timeout`.
            (_, None) if round == Some(0) && limits.timeout < max_timeout => {
                limits.timeout = max_timeout;
                return Ok(());
            }
            (OracleIssue::LimitExceeded { size }, None) => limits.exclude_size(size),
            (OracleIssue::Uncalibrated, None) => unreachable!("calibration needs a built-in generator"),
        }
        self.failed_ids.insert(id);
        Ok(())
    }

    fn calibrate_limits(
        &mut self,
        generator: &dyn InputGenerator,
        timed_out_round: Option<u64>,
        workers: &mut Workers<W>,
    ) -> Result<()> {
        self.timed_out_rounds.extend(timed_out_round);
        let Self { config, executor, ref mut limits, ref timed_out_rounds, .. } = *self;
        if limits.needs_calibration
            || timed_out_round.is_some() && timed_out_rounds.len() < config.oracle.max_timed_out_rounds
        {
            let (timeout, answered_hashes) = (config.oracle.initial_probe_timeout, HashSet::new());
            let calibrator = Calibrator { config, executor, generator, timed_out_rounds, timeout, answered_hashes };
            let (max_size, exempt_variables, timeout) = calibrator.measure_limits(workers)?;
            limits.timeout = (timeout * config.oracle.calibrated_timeout_factor).min(config.oracle.max_timeout);
            (limits.max_size, limits.exempt_variables, limits.needs_calibration) = (max_size, exempt_variables, false);
        }
        Ok(())
    }
}
