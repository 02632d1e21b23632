//! Escapes a local minimum by shrinking other failing inputs of the same fault.

use std::collections::HashSet;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use common::InputFamily::{Extreme, Literal, Mutant, Small};
use common::InputRequest;
use harness::problem::Size;
use harness::workers::Workers;

use super::{FaultInvariant, Minimizer, ShrinkStats};
use crate::error::{Error, Result};
use crate::execution::FailedCase;
use crate::findings::ShrinkStatus;
use crate::statistics::{Evidence, hash_input};

/// The sampled failures that satisfy `invariant`, shortest first.
pub fn list_matching_failures<'a>(evidence: &Evidence<'a>, invariant: &FaultInvariant) -> Vec<&'a FailedCase> {
    let mut failed_cases: Vec<_> = (evidence.iter_failed_observations())
        .filter(|observation| invariant.accepts_properties(&observation.properties))
        .filter_map(|observation| observation.failed_case.as_ref().filter(|case| invariant.accepts_failure(case)))
        .collect();
    failed_cases.sort_by_key(|case| case.input().len());
    failed_cases
}

impl<W: Send> Minimizer<'_, W> {
    /// Shrinks `original_case`. Unless the result is tiny, restarts from other failures in `evidence`, and then from
    /// generated inputs that are smaller than the best result.
    pub fn minimize_failure(
        &self,
        original_case: FailedCase,
        invariant: &FaultInvariant,
        evidence: &Evidence,
        budget: Duration,
        workers: &mut Workers<W>,
    ) -> Result<(FailedCase, ShrinkStats)> {
        let (config, start_time) = (&self.config.minimization, Instant::now());
        let mut other_cases = list_matching_failures(evidence, invariant);
        other_cases.retain(|case| case.is_same_failure(&original_case) && case.input() != original_case.input());
        let mut other_cases = other_cases.into_iter().take(config.sampled_restarts);
        let (mut best_case, mut stats) = self.shrink_failure(original_case, invariant, budget, workers)?;
        let deadline = (start_time + budget).min(Instant::now() + config.restart_time);
        let is_tiny = |(token_count, value_count)| {
            value_count <= 1 || value_count <= config.max_tiny_values && token_count <= config.max_tiny_tokens
        };
        let mut next_index = 0;
        while stats.status == ShrinkStatus::Minimal && !is_tiny(self.measure_length(best_case.input())) {
            let start_case = match other_cases.next() {
                Some(case) => Some(case.clone()),
                None => self.find_smaller_failure(&best_case, invariant, &mut next_index, deadline, workers)?,
            };
            let Some(start_case) = start_case else { break };
            // A failure that is already smaller is worth the whole budget.
            let is_smaller =
                |case: &FailedCase| self.measure_length(case.input()) < self.measure_length(best_case.input());
            let end_time = if is_smaller(&start_case) { start_time + budget } else { deadline };
            let remaining_time = end_time.saturating_duration_since(Instant::now());
            let (case, restart_stats) = self.shrink_failure(start_case, invariant, remaining_time, workers)?;
            stats.run_count += restart_stats.run_count;
            if is_smaller(&case) {
                (best_case, stats.status) = (case, restart_stats.status);
            }
        }
        Ok((best_case, stats))
    }

    /// The token count and the value count, which orders inputs that have no shrink step between them.
    fn measure_length(&self, input: &[u8]) -> (usize, u64) {
        let token_count = input.split(u8::is_ascii_whitespace).filter(|token| !token.is_empty()).count();
        (token_count, self.cold_executor.domain().measure_size(input).value_count)
    }

    /// Tests the fresh inputs from `next_index` that are smaller than `best_case`, and advances `next_index`.
    fn find_smaller_failure(
        &self,
        best_case: &FailedCase,
        invariant: &FaultInvariant,
        next_index: &mut u64,
        deadline: Instant,
        workers: &mut Workers<W>,
    ) -> Result<Option<FailedCase>> {
        let (config, best_length) = (&self.config.minimization, self.measure_length(best_case.input()));
        let max_values = best_length.1.min(config.max_restart_values);
        let indices = *next_index
            ..config
                .max_restart_inputs
                .min(*next_index + config.restart_inputs_per_value * best_length.1.max(best_length.0 as u64));
        let passed_hashes = Mutex::new(HashSet::new());
        // The user's generator has no size parameter.
        let indices = indices.take_while(|_| self.generator.is_some() && Instant::now() < deadline);
        let result = workers.find(indices, |worker, index| {
            // The limit is log-uniform, so most inputs are much smaller than `best_case`.
            let value_count = ((max_values + 1) as f64).powf((index % 17 + 1) as f64 / 17.5) as u64;
            let max_size = Size { value_count, ..Size::UNLIMITED }.min_per_field(self.oracle_limits.max_size);
            let input = match self.generator.filter(|generator| generator.has_families() && index % 2 == 1) {
                Some(generator) => {
                    let family = [Mutant, Small, Mutant, Extreme, Literal][(index % 5) as usize];
                    let request = InputRequest::new(family, self.config.verification.first_round + index, max_size);
                    generator.generate_variant(InputRequest { parent: best_case.input(), ..request })
                }
                None => self.generate_fresh_input(worker, index / 2, max_size)?,
            };
            let Some(input) = input else { return Ok(None) };
            let hash = hash_input(&input.bytes);
            if self.measure_length(&input.bytes) >= best_length || passed_hashes.lock().unwrap().contains(&hash) {
                return Ok::<_, Error>(None);
            }
            let failed_case = self.reproduce_failure(worker, input, best_case, invariant)?;
            passed_hashes.lock().unwrap().extend(failed_case.is_none().then_some(hash));
            Ok(failed_case)
        })?;
        *next_index += result.as_ref().map_or(0, |(offset, _)| *offset as u64 + 1);
        Ok(result.map(|(_, failed_case)| failed_case))
    }
}
