//! Measures the largest input size on which the oracle is fast, and reports its crashes.

use std::collections::HashSet;
use std::time::Duration;

use common::{InputFamily, InputRequest, VariableSet};
use harness::problem::{InputGenerator, Size, ValidatedInput};
use harness::workers::Workers;

use crate::config::StressConfig;
use crate::error::{Error, OracleFailure, Result};
use crate::execution::Executor;
use crate::minimization::Shrinker;
use crate::oracle_limits::reduce_size;
use crate::saving::attach_input;

pub struct Calibrator<'a, W> {
    pub config: &'a StressConfig,
    pub executor: &'a dyn Executor<W>,
    pub generator: &'a dyn InputGenerator,
    /// Rounds on which the oracle timed out, which are also probed at each size.
    pub timed_out_rounds: &'a [u64],
    pub timeout: Duration,
    pub answered_hashes: HashSet<blake3::Hash>,
}

impl<W: Send> Calibrator<'_, W> {
    /// Returns the largest size that the oracle answers within the returned timeout, and the variables that are exempt
    /// from its magnitude.
    pub fn measure_limits(mut self, workers: &mut Workers<W>) -> Result<(Size, VariableSet, Duration)> {
        let config = &self.config.oracle;
        let to_size = |count| Size { value_count: count, magnitude: count };
        let min_size = to_size(config.probe_counts[0]);
        // An oracle may start slowly, or precompute a table.
        while let Some((input, error)) = self.find_slow_input(min_size, workers)? {
            if self.timeout >= config.max_timeout {
                return Err(attach_input(error, workers.context, self.executor.domain(), &input));
            }
            self.timeout *= 4;
        }
        let (probe_counts, probe_magnitudes) = if self.timeout < config.slow_startup_timeout {
            (config.probe_counts, config.probe_magnitudes)
        } else {
            (config.sparse_probe_counts, config.sparse_probe_magnitudes)
        };
        let value_counts = probe_counts.iter().copied();
        self.timeout *= config.probe_timeout_factor;

        let mut size = self.grow_size(min_size, value_counts.clone().map(to_size), workers)?;
        // Either dimension may have caused the timeout, so each dimension is then increased separately.
        let magnitudes = probe_magnitudes.iter().filter(move |&&magnitude| magnitude > size.magnitude);
        size = self.grow_size(size, magnitudes.map(move |&magnitude| Size { magnitude, ..size }), workers)?;
        if size.magnitude < u64::MAX {
            let value_counts = value_counts.filter(move |&count| count > size.value_count);
            size = self.grow_size(size, value_counts.map(move |value_count| Size { value_count, ..size }), workers)?;
        }
        if config.probe_counts.last() == Some(&size.value_count) {
            size.value_count = u64::MAX;
        }
        Ok((size, self.find_exempt_variables(size, probe_magnitudes, workers)?, self.timeout))
    }

    /// Returns the variables that the oracle answers at each of `magnitudes` together, in an input with few values.
    fn find_exempt_variables(
        &mut self,
        size: Size,
        magnitudes: &[u64],
        workers: &mut Workers<W>,
    ) -> Result<VariableSet> {
        let (config, generator, mut exempt_variables) = (&self.config.oracle, self.generator, VariableSet::default());
        let generate_probes = |exempt_variables, magnitude| {
            let request = InputRequest::new(InputFamily::Probe(magnitude), 0, reduce_size(config, size));
            let requests = (0..config.probe_styles).map(|index| InputRequest { index, exempt_variables, ..request });
            Vec::from_iter(requests.filter_map(|request| generator.generate_variant(request)))
        };
        if size.magnitude == u64::MAX {
            return Ok(exempt_variables);
        }
        let Some(max_probe) = generate_probes(VariableSet::ALL, u64::MAX).into_iter().next() else {
            return Ok(exempt_variables);
        };
        let max_magnitudes = self.executor.domain().measure_magnitudes(&max_probe.bytes);
        let candidates = (0..max_magnitudes.len()).filter(|&index| max_magnitudes[index] > size.magnitude);
        'candidates: for index in candidates.take(config.max_probed_variables) {
            for &magnitude in magnitudes.iter().filter(|&&magnitude| magnitude > size.magnitude) {
                let probes = generate_probes(exempt_variables.with(index), magnitude);
                if probes.is_empty() || self.run_probes(probes, workers)?.is_some() {
                    continue 'candidates;
                }
            }
            exempt_variables = exempt_variables.with(index);
        }
        Ok(exempt_variables)
    }

    fn grow_size(
        &mut self,
        mut size: Size,
        sizes: impl Iterator<Item = Size>,
        workers: &mut Workers<W>,
    ) -> Result<Size> {
        for next_size in sizes {
            if self.find_slow_input(next_size, workers)?.is_some() {
                break;
            }
            size = next_size;
        }
        Ok(size)
    }

    /// Returns a valid input of `size` on which the oracle exceeds a limit. Fails if the oracle crashes.
    fn find_slow_input(&mut self, size: Size, workers: &mut Workers<W>) -> Result<Option<(Vec<u8>, Error)>> {
        let max_inputs =
            (0..self.config.oracle.probe_styles).filter_map(|style| self.generator.generate_max_input(style, size));
        let slow_inputs = self.timed_out_rounds.iter().filter_map(|&round| self.generator.generate_input(round, size));
        let Some((input, error)) = self.run_probes(max_inputs.chain(slow_inputs).collect(), workers)? else {
            return Ok(None);
        };
        match error.as_oracle_failure() {
            Some(OracleFailure::LimitExceeded) => Ok(Some((input, error))),
            Some(OracleFailure::Crash(_)) => {
                Err(minimize_oracle_crash(self.config, self.executor, input, error, workers)?)
            }
            None => Err(error),
        }
    }

    /// Returns the first valid probe that the oracle fails to answer, and the error.
    fn run_probes(
        &mut self,
        probes: Vec<ValidatedInput>,
        workers: &mut Workers<W>,
    ) -> Result<Option<(Vec<u8>, Error)>> {
        let probes: Vec<_> = (probes.into_iter().map(|probe| (blake3::hash(&probe.bytes), probe)))
            .filter(|(hash, _)| !self.answered_hashes.contains(hash))
            .collect();
        let timeout = (self.timeout < self.config.oracle.max_timeout).then_some(self.timeout);
        let first_error = workers.find(probes.iter(), |worker, (_, probe)| {
            match self.executor.run_oracle(worker, probe.clone(), None, timeout) {
                Err(error) if error.is_rejected_answer() => Ok(None),
                Err(error) if self.executor.is_valid(worker, &probe.bytes)? => Ok(Some((probe.bytes.clone(), error))),
                _ => Ok::<_, Error>(None),
            }
        })?;
        if first_error.is_none() {
            self.answered_hashes.extend(probes.iter().map(|(hash, _)| *hash));
        }
        Ok(first_error.map(|(_, failure)| failure))
    }
}

/// Returns the error for the oracle's crash on `input`, with the minimal input that reproduces the crash.
pub fn minimize_oracle_crash<W: Send>(
    config: &StressConfig,
    executor: &dyn Executor<W>,
    mut input: Vec<u8>,
    mut error: Error,
    workers: &mut Workers<W>,
) -> Result<Error> {
    let original_failure = error.as_oracle_failure();
    let reproduce_crash = |worker: &mut W, candidate: ValidatedInput| {
        let input = candidate.bytes.clone();
        match executor.run_oracle(worker, candidate, None, Some(config.oracle.crash_candidate_timeout)) {
            Err(error) if !error.is_jury_failure() => Err(error),
            Err(error) if error.as_oracle_failure() == original_failure && executor.is_valid(worker, &input)? => {
                Ok(Some((input, error)))
            }
            _ => Ok(None),
        }
    };
    let mut shrinker = Shrinker::new(&config.minimization, executor.domain(), &input, config.oracle.crash_shrink_time);
    while let Some(smaller_crash) = shrinker.shrink_once(workers, reproduce_crash)? {
        (input, error) = smaller_crash;
    }
    Ok(Error::OracleCrash(attach_input(error, workers.context, executor.domain(), &input).into()))
}
