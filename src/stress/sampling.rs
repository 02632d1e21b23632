//! Failure sampling: runs a failing solution on more inputs, to measure failure rates by input property.
//!
//! The batches are fixed and the budgets are CPU time and bytes, so the sample depends neither on the number of workers
//! nor on machine load.

use std::ops::ControlFlow::Continue;
use std::time::{Duration, Instant};

use common::Progress;
use common::event::{Notice, Stage};
use common::verdict::Verdict;
use harness::problem::{InputGenerator, TestCase};
use harness::workers::Workers;

use crate::config::StressConfig;
use crate::error::Result;
use crate::execution::{FailedCase, FailureSignature, ShortTimeout};
use crate::provision::{GenerationResult, InputId, InputProvider, InputSource};
use crate::statistics::{Evidence, FailureSample, Observation, evaluate_flags};

struct Sampler<'a, 'p, W> {
    config: &'a StressConfig,
    provider: &'a mut InputProvider<'p, W>,
    first_failure: &'a FailedCase,
    min_cpu_time: Duration,
    progress: Progress,
    sample: FailureSample,
    used_cpu_time: Duration,
    used_bytes: usize,
}

/// `min_cpu_time` is the solution's CPU time on a minimal input. An error only truncates the sample, so that
/// `first_failure` is still reported.
pub fn sample_failures<W: Send>(
    config: &StressConfig,
    provider: &mut InputProvider<W>,
    first_failure: &FailedCase,
    min_cpu_time: Duration,
    workers: &mut Workers<W>,
) -> Result<FailureSample> {
    provider.clear_seen_inputs();
    // A failure is already known, so slow oracle runs are skipped.
    let extended_timeout = provider.oracle.limits.extended_timeout.take();
    if provider.source.executor.problem().get_oracle().is_some() {
        let skips_calibration = config.fail_fast && provider.oracle.limits.needs_calibration;
        provider.source.max_round_size =
            if skips_calibration { config.oracle.tiny_size } else { config.sampling.max_input_size };
    }
    let progress = workers.context.start_stage(Stage::SamplingFailures { fail_fast: config.fail_fast }, None);
    let (sample, used_cpu_time, used_bytes) = Default::default();
    let mut sampler =
        Sampler { config, provider, first_failure, min_cpu_time, progress, sample, used_cpu_time, used_bytes };
    let result = sampler.run_batches(workers);
    drop(sampler.progress);
    if let Err(error) = result {
        workers.context.check_cancelled()?;
        workers.context.notify(Notice::SamplingStopped(error.into()));
    }
    sampler.provider.oracle.limits.extended_timeout = extended_timeout;
    Ok(sampler.sample)
}

impl<W: Send> Sampler<'_, '_, W> {
    fn run_batches(&mut self, workers: &mut Workers<W>) -> Result<()> {
        let StressConfig { fail_fast, sampling: config, statistics, .. } = self.config;
        let (start_time, ids, mut start_index) = (Instant::now(), self.list_input_ids(), 0);
        let properties = evaluate_flags(self.provider.source.executor, &self.first_failure.case.test);
        let max_batch_size = if *fail_fast { config.min_batch_size } else { config.max_batch_size };
        while start_index < ids.len() && start_time.elapsed() < config.wall_timeout {
            let end_index = ids.len().min(start_index + start_index.clamp(config.min_batch_size, max_batch_size));
            // Extrapolates the accumulated cost to `end_index`.
            let cost_factor = end_index as f64 / start_index.max(1) as f64;
            let timeout_count = self.sample.count_timeouts();
            if self.used_cpu_time.mul_f64(cost_factor) > config.cpu_budget
                || self.used_bytes as f64 * cost_factor > config.byte_budget as f64
                || timeout_count > 0 && timeout_count == self.sample.observations.len()
                || *fail_fast
                    && Evidence::new(statistics, &self.sample, &self.first_failure.signature)
                        .find_hypothesis(|index| properties[index])
                        .is_some()
            {
                break;
            }
            self.run_batch(&ids[start_index..end_index], workers)?;
            start_index = end_index;
        }
        if *fail_fast || self.first_failure.is_timeout() {
            return Ok(());
        }
        for style in (0..config.max_input_styles).step_by(2) {
            let timeout_count = self.sample.count_timeouts();
            self.run_batch(&[InputId::Max(style), InputId::Max(style + 1)], workers)?;
            if self.sample.count_timeouts() > timeout_count || self.used_cpu_time > 2 * config.cpu_budget {
                break;
            }
        }
        Ok(())
    }

    /// Lists the essential rounds, the small cases, and later rounds if the solution is fast and native.
    fn list_input_ids(&self) -> Vec<InputId> {
        let (config, InputSource { executor, corpus, generator, .. }) = (&self.config.sampling, &self.provider.source);
        let total_rounds = generator.and_then(InputGenerator::count_exhaustive_rounds).unwrap_or(u64::MAX);
        let essential_rounds =
            generator.map_or(config.generator_rounds, InputGenerator::count_required_rounds).min(total_rounds);
        let strided_rounds = (0..config.round_stride)
            .flat_map(|first_round| (first_round..essential_rounds).step_by(config.round_stride as usize));
        let cases = corpus.small_case_indices.iter().take(config.max_cases).copied().map(InputId::Case);
        let is_low_cost = executor.problem().iter_program_paths().next().is_none()
            && !executor.has_warm_runtime()
            && self.min_cpu_time < config.free_cpu_time / 2;
        let end_round = (essential_rounds * if is_low_cost { config.cheap_round_factor } else { 1 }).min(total_rounds);
        let ids =
            strided_rounds.map(InputId::Round).chain(cases).chain((essential_rounds..end_round).map(InputId::Round));
        ids.take(if self.config.fail_fast { config.max_fail_fast_inputs } else { usize::MAX }).collect()
    }

    fn run_batch(&mut self, ids: &[InputId], workers: &mut Workers<W>) -> Result<()> {
        let (Self { config, first_failure, min_cpu_time, .. }, executor) = (&*self, self.provider.source.executor);
        // Inputs with this property are skipped, since the property predicts a timeout.
        let timeout_property = Evidence::new(&config.statistics, &self.sample, &FailureSignature::Timeout)
            .find_best_correlation(|_| true)
            .and_then(|(property, correlation)| correlation.with_property.is_near_total().then_some(property));
        let expects_timeouts = first_failure.is_timeout() || self.sample.has_frequent_timeouts(&config.sampling);
        let mut timeout = ShortTimeout::new(&config.short_timeout, executor, *min_cpu_time, expects_timeouts);
        if !first_failure.is_timeout() {
            timeout = timeout.with_margin_for(first_failure.usage.cpu_time);
        }
        let batch: Vec<_> = ids.iter().map(|&id| (id, None)).collect();
        let results = self.provider.run_batch(&batch, Some(&self.progress), workers, |worker, case| {
            let TestCase { input, answer } = &case.test;
            let observation = Observation::new(executor, &case);
            if timeout_property.is_some_and(|property| observation.properties[property]) {
                return Ok(Continue(None));
            }
            let mut test_result = executor.run_solution(worker, &case, timeout.compute_limits(input))?;
            // Machine load can make any single run exceed a short timeout.
            if test_result.verdict == Verdict::TimeLimit && !expects_timeouts {
                test_result = executor.run_solution(worker, &case, timeout.compute_limits(input))?;
            }
            let cost = (test_result.usage.cpu_time, input.len() + answer.len());
            Ok(Continue(Some((
                cost,
                Observation { failed_case: FailedCase::from_result(case, test_result), ..observation },
            ))))
        })?;
        for result in results {
            match result {
                GenerationResult::Valid(Some(((cpu_time, byte_count), observation))) => {
                    if cpu_time > self.config.sampling.free_cpu_time {
                        self.used_cpu_time += cpu_time;
                    }
                    self.used_bytes += byte_count;
                    self.sample.observations.push(observation);
                }
                GenerationResult::Valid(None) => self.sample.predicted_timeout_count += 1,
                _ => {}
            }
        }
        Ok(())
    }
}
