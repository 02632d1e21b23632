//! Runs the solution on batches of inputs, and records the results in the order of the inputs.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use harness::workers::Workers;

use super::archive::{AnswerClass, classify_answer};
use super::scheduler::Feedback;
use super::{Search, SearchResult, exceeds_limit};
use crate::error::Result;
use crate::execution::{FailedCase, ShortTimeout};
use crate::provision::{GenerationResult, InputId};

enum RunResult {
    /// `input` is `None` unless the search adapts to it. `class` is `None` if there is no answer.
    Passed {
        input: Option<Vec<u8>>,
        class: Option<AnswerClass>,
        cpu_time: Duration,
    },
    /// The input exceeded a short timeout or the memory limit, after `limit_failure` was set.
    Aborted(Vec<u8>),
    Failed(Box<FailedCase>),
}

impl<W: Send> Search<'_, '_, W> {
    /// A no-op while `result.failures` is not empty.
    pub(super) fn run_inputs(
        &mut self,
        mut inputs: impl Iterator<Item = (InputId, Option<Instant>)>,
        workers: &mut Workers<W>,
    ) -> Result<()> {
        let (config, executor, batch_size) = (self.config, self.provider.source.executor, self.select_batch_size());
        let mut has_more_inputs = true;
        while has_more_inputs && self.state.result.failures.is_empty() {
            let (batch, state): (Vec<_>, _) = (inputs.by_ref().take(batch_size).collect(), &self.state);
            let min_cpu_time = state.result.min_cpu_time.unwrap_or_default();
            let short_timeout = state
                .limit_failure
                .as_ref()
                .map(|_| ShortTimeout::new(&config.short_timeout, executor, min_cpu_time, true));
            let max_kept_bytes = if self.has_families { config.search.max_round_bytes } else { 0 };
            let results = self.provider.run_batch(&batch, Some(&self.progress), workers, |worker, case| {
                let limits =
                    short_timeout.map_or(executor.limits(), |timeout| timeout.compute_limits(&case.test.input));
                let test_result = executor.run_solution(worker, &case, limits)?;
                if test_result.failure.is_some() {
                    let failed_case = FailedCase::from_result(case, test_result).expect("`test_result.failure` is set");
                    return Ok(if short_timeout.is_some() && exceeds_limit(&failed_case) {
                        ControlFlow::Continue(RunResult::Aborted(failed_case.case.test.input))
                    } else {
                        ControlFlow::Break(RunResult::Failed(failed_case.into()))
                    });
                }
                let (cpu_time, case) = (test_result.usage.cpu_time, Arc::new(case));
                state.pass_count.fetch_add(1, Ordering::Relaxed);
                if executor.is_warm() {
                    state.cold_check.lock().unwrap().add_case(&case, cpu_time);
                }
                let (input, class) = (&case.test.input, case.has_answer.then(|| classify_answer(&case.test.answer)));
                let result = RunResult::Passed {
                    input: (input.len() <= max_kept_bytes).then(|| input.clone()),
                    class,
                    cpu_time,
                };
                // Ties are broken by the input, so that the selection does not depend on the order of the runs.
                let longest_case = &mut state.longest_cases.lock().unwrap()[usize::from(case.has_answer)];
                let longest_input = longest_case.as_ref().map(|longest| &longest.test.input);
                if longest_input.is_none_or(|longest| (input.len(), input) > (longest.len(), longest)) {
                    *longest_case = Some(case);
                }
                Ok(ControlFlow::Continue(result))
            })?;
            has_more_inputs = results.len() == batch_size;
            batch.into_iter().zip(results).for_each(|((id, _), result)| self.record_result(id, result));
        }
        Ok(())
    }

    fn record_result(&mut self, id: InputId, result: GenerationResult<RunResult>) {
        use GenerationResult::{Duplicate, InvalidCase, Rejected, Skipped, Valid};
        let (config, state) = (&self.config.search, &mut self.state);
        let slow_time = config.slow_round_time + 4 * state.result.min_cpu_time.unwrap_or(Duration::from_secs(60));
        let (feedback, slow_run) = match &result {
            Valid(RunResult::Passed { input: Some(input), class, cpu_time }) => {
                let is_slow = *cpu_time > slow_time;
                let feedback = class.map_or(Feedback::Unfinished, |class| Feedback::Passed { input, class, is_slow });
                (feedback, is_slow.then_some((input, *cpu_time)))
            }
            Valid(RunResult::Aborted(input)) => (Feedback::Unfinished, Some((input, config.max_slow_time))),
            Skipped => (Feedback::Skipped, None),
            _ => (Feedback::Discarded, None),
        };
        if self.scheduler.record_feedback(id, feedback) {
            state.round_count += 1;
            match result {
                Skipped if matches!(id, InputId::Round(_)) => state.has_skipped_round = true,
                Duplicate | Skipped => {
                    state.duplicate_count += 1;
                    state.duplicate_streak += 1;
                }
                _ => state.duplicate_streak = 0,
            }
            // A single slow run may be the warm-up of a runtime.
            if let Some((input, cpu_time)) = slow_run {
                state.slow_time += cpu_time;
                if state.slow_time >= config.max_slow_time {
                    state.slow_time = Duration::ZERO;
                    self.lower_round_size(self.provider.source.executor.domain().measure_size(input));
                }
            }
        }
        let state = &mut self.state;
        let SearchResult { stats, failures, min_cpu_time } = &mut state.result;
        match result {
            Valid(RunResult::Passed { class, cpu_time, .. }) => {
                *if class.is_some() { &mut stats.compared_count } else { &mut stats.unchecked_count } += 1;
                state.valid_count += usize::from(!matches!(id, InputId::Case(_)));
                *min_cpu_time = Some(min_cpu_time.map_or(cpu_time, |min_time| min_time.min(cpu_time)));
            }
            Valid(RunResult::Aborted(_)) => state.aborted_count += 1,
            Valid(RunResult::Failed(failed_case)) => (*failures, state.failed_id) = (vec![*failed_case], Some(id)),
            Rejected => {
                stats.rejected_count += 1;
                // The adversarial styles are higher, and their rejection says nothing about other large inputs.
                state.has_rejected_max_input |=
                    matches!(id, InputId::Max(style) if style < self.config.search.max_input_styles);
            }
            InvalidCase(reason) => state.invalid_case_reasons.push(reason),
            Duplicate | Skipped => {}
        }
    }
}
