//! Search: runs inputs until the solution fails.

mod archive;
mod batch;
mod large_inputs;
mod scheduler;

use std::mem;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use common::event::{Notice, Stage};
use common::verdict::Verdict;
use common::{Progress, RunContext};
use harness::problem::{InputGenerator, Size};
use harness::workers::Workers;

use self::scheduler::Scheduler;
use crate::cold_check::ColdCheck;
use crate::config::StressConfig;
use crate::error::{Error, Result};
use crate::execution::{Executor, FailedCase, GeneratedCase};
use crate::findings::SearchStats;
use crate::provision::{InputId, InputProvider, InputSource};

#[derive(Default)]
pub struct SearchResult {
    pub stats: SearchStats,
    /// The first failure. If that exceeded a limit on a large input, a failure on a smaller input may precede it here.
    pub failures: Vec<FailedCase>,
    /// The minimum over the runs that passed.
    pub min_cpu_time: Option<Duration>,
}

struct Search<'a, 'p, W> {
    config: &'a StressConfig,
    provider: &'a mut InputProvider<'p, W>,
    scheduler: Scheduler<'a>,
    has_families: bool,
    progress: Progress,
    state: SearchState,
}

#[derive(Default)]
struct SearchState {
    result: SearchResult,
    /// The rounds so far, including duplicates.
    round_count: usize,
    duplicate_count: usize,
    /// The duplicates since the last new input.
    duplicate_streak: usize,
    /// The passing inputs that were generated, at any size.
    valid_count: usize,
    /// The passing inputs, including those of an interrupted batch.
    pass_count: AtomicUsize,
    aborted_count: usize,
    /// The CPU time of the slow rounds since the size limit of rounds was last lowered.
    slow_time: Duration,
    has_rejected_max_input: bool,
    /// A round had no input, or lacked an answer that the jury requires.
    has_skipped_round: bool,
    invalid_case_reasons: Vec<String>,
    /// The passing case with the longest input, indexed by `has_answer`.
    longest_cases: Mutex<[Option<Arc<GeneratedCase>>; 2]>,
    cold_check: Mutex<ColdCheck>,
    /// The input on which the search stopped.
    failed_id: Option<InputId>,
    /// The failure on a large input, while smaller inputs are searched.
    limit_failure: Option<FailedCase>,
}

/// The order is: small cases, essential rounds, large inputs, large cases, remaining rounds, cold check. If only the
/// cold check fails, `cold_executor` replaces the executor of `provider`.
pub fn run_search<'p, W: Send>(
    config: &StressConfig,
    provider: &mut InputProvider<'p, W>,
    cold_executor: &'p dyn Executor<W>,
    solution_name: &str,
    workers: &mut Workers<W>,
) -> Result<SearchResult> {
    provider.clear_seen_inputs();
    let InputSource { generator, seed, .. } = provider.source;
    let has_families = generator.is_some_and(InputGenerator::has_families);
    let stage = Stage::Searching { solution_name: solution_name.into(), seed };
    let step_count = config.search.iterations.map(|_| config.search.count_planned_rounds() as u64);
    let progress = workers.context.start_stage(stage, step_count);
    let scheduler = Scheduler::new(&config.scheduler, config.search.shard, has_families);
    let mut search = Search { config, provider, scheduler, has_families, progress, state: SearchState::default() };
    let result = search.run_phases(workers).and_then(|()| search.run_cold_check(cold_executor, workers));
    search.provider.source.max_round_size = Size::UNLIMITED;
    if result.is_err() && workers.context.check_cancelled().is_err() {
        let (pass_count, input_noun) = (search.state.pass_count.into_inner(), cold_executor.domain().get_input_noun());
        workers.context.notify(Notice::SearchInterrupted {
            solution_name: solution_name.into(),
            pass_count,
            input_noun,
        });
        return result.map(|()| search.state.result);
    }
    result.and_then(|()| search.into_result(workers.context))
}

impl<'p, W: Send> Search<'_, 'p, W> {
    fn run_phases(&mut self, workers: &mut Workers<W>) -> Result<()> {
        let (config, InputSource { corpus, generator, .. }) = (&self.config.search, &self.provider.source);
        let (corpus, shard, total_rounds) = (*corpus, config.shard, self.count_exhaustive_rounds());
        let essential_rounds =
            generator.map_or(config.generator_essential_rounds, InputGenerator::count_required_rounds);
        let has_requested_budget = config.iterations.is_some() || config.duration.is_some();
        let (duration, target_count) = match (config.duration, config.iterations) {
            (Some(duration), None) => (duration, usize::MAX),
            (duration, Some(_)) => (duration.unwrap_or(Duration::MAX), config.count_planned_rounds()),
            _ if self.has_families => (config.format_duration, config.format_rounds / shard.count as usize + 1),
            _ if total_rounds.is_some_and(|round_count| round_count <= config.default_rounds) => {
                (config.exhaustive_duration, config.count_planned_rounds())
            }
            _ => (config.default_duration, config.count_planned_rounds()),
        };
        let schedule_case = |&index: &usize| shard.contains(index as u64).then_some((InputId::Case(index), None));
        self.run_inputs(corpus.small_case_indices.iter().filter_map(schedule_case), workers)?;

        let (start_time, has_families) = (Instant::now(), self.has_families);
        let mut deadline = start_time.checked_add(duration);
        let early_rounds =
            config.iter_rounds().take_while(|&round| round < essential_rounds.min(total_rounds.unwrap_or(u64::MAX)));
        let select_deadline = |round| match round {
            // The shard's first round has no deadline, so that at least one round runs.
            _ if round < shard.number => None,
            _ if has_requested_budget => deadline,
            _ if !has_families => None,
            _ if round < config.min_format_rounds => Some(start_time + config.min_rounds_duration),
            _ => Some(start_time + config.default_duration),
        };
        self.run_inputs(early_rounds.map(|round| (InputId::Round(round), select_deadline(round))), workers)?;

        let large_inputs_start = Instant::now();
        let large_inputs_deadline = large_inputs_start + duration.min(config.large_input_duration);
        if total_rounds.is_none() && config.iterations.is_none_or(|iterations| iterations >= essential_rounds) {
            self.run_large_inputs(large_inputs_deadline, workers)?;
        }
        self.run_inputs(corpus.large_case_indices.iter().filter_map(schedule_case), workers)?;
        self.grow_valid_inputs(large_inputs_deadline, workers)?;
        if !has_requested_budget {
            let charged_time = if has_families { config.large_input_duration } else { Duration::ZERO };
            deadline = deadline.map(|deadline| deadline + large_inputs_start.elapsed().saturating_sub(charged_time));
            // The oracle's calibration may have taken the whole duration.
            deadline = deadline.max(has_families.then(|| Instant::now() + config.default_duration));
        }
        self.run_rounds(target_count, deadline, workers)?;

        let Some(size) = self.take_limit_failure(workers.context) else { return Ok(()) };
        self.lower_round_size(size);
        let max_values = &mut self.provider.source.max_round_size.value_count;
        *max_values = config.max_values_after_timeout.min(*max_values);
        let (now, time_limit) = (Instant::now(), self.provider.source.executor.limits().cpu_time);
        let deadline = deadline.map(|deadline| deadline.max(now + duration.min(config.default_duration)));
        let min_count = if has_requested_budget { target_count } else { config.rounds_after_timeout };
        let result = self.run_rounds(min_count, deadline, workers).and_then(|()| {
            self.run_rounds(target_count, deadline.map(|deadline| deadline.min(now + time_limit)), workers)
        });
        // An error of the jury must not hide the failure that is already known.
        if let Err(error) = result {
            workers.context.check_cancelled()?;
            workers.context.notify(Notice::SamplingStopped(error.into()));
        }
        self.state.result.failures.extend(self.state.limit_failure.take());
        Ok(())
    }

    fn count_exhaustive_rounds(&self) -> Option<u64> {
        self.provider.source.generator.and_then(InputGenerator::count_exhaustive_rounds)
    }

    /// Sets aside a failure that exceeded the time or memory limit on a large input, and returns the input's size.
    fn take_limit_failure(&mut self, context: &RunContext) -> Option<Size> {
        let failure = self.state.result.failures.first().filter(|failure| exceeds_limit(failure))?;
        let size = self.provider.source.executor.domain().measure_size(failure.input());
        // Generators other than an input format's order their rounds by size, or cannot limit the size.
        let has_format = self.has_families || self.count_exhaustive_rounds().is_some();
        let is_plain_round = !has_format && matches!(self.state.failed_id, Some(InputId::Round(_)));
        if is_plain_round || size.is_within(self.config.search.min_round_size) {
            return None;
        }
        context.notify(Notice::LimitExceededOnLargeInput(failure.verdict));
        self.state.limit_failure = self.state.result.failures.pop();
        Some(size)
    }

    /// Limits later rounds to less than `size`, on which the solution was slow.
    fn lower_round_size(&mut self, Size { value_count, magnitude }: Size) {
        let (min_size, limit) = (self.config.search.min_round_size, &mut self.provider.source.max_round_size);
        if value_count > min_size.value_count {
            limit.value_count = (value_count * 2 / 3).max(min_size.value_count).min(limit.value_count);
        } else if magnitude > min_size.magnitude {
            limit.magnitude = (magnitude / 8).min(magnitude.isqrt() * 100).max(min_size.magnitude).min(limit.magnitude);
        }
    }

    /// Runs rounds until `target_count` were distinct, `deadline` has passed, or the inputs are exhausted.
    fn run_rounds(&mut self, target_count: usize, deadline: Option<Instant>, workers: &mut Workers<W>) -> Result<()> {
        let (config, total_rounds) = (&self.config.search, self.count_exhaustive_rounds());
        while self.state.result.failures.is_empty() && self.state.aborted_count < config.max_aborted_rounds {
            let SearchState { round_count, duplicate_count, duplicate_streak, .. } = self.state;
            let (distinct_count, planned_count) = (round_count - duplicate_count, config.count_planned_rounds());
            if round_count >= planned_count && duplicate_streak >= config.min_duplicate_streak.max(distinct_count) {
                self.state.result.stats.is_exhausted = true;
                break;
            }
            let batch_size = self.select_batch_size().min(target_count.saturating_sub(distinct_count));
            let ids = self.scheduler.plan_batch(batch_size, &mut self.provider.source).into_iter();
            let ids =
                ids.take_while(|&id| !matches!((id, total_rounds), (InputId::Round(round), Some(end)) if round >= end));
            // The shard's first round has no deadline, so that at least one round runs.
            self.run_inputs(ids.zip(round_count..).map(|(id, index)| (id, deadline.filter(|_| index > 0))), workers)?;
            if self.state.round_count == round_count {
                break;
            }
        }
        Ok(())
    }

    fn select_batch_size(&self) -> usize {
        let is_adaptive = self.has_families || self.state.limit_failure.is_some();
        if is_adaptive { self.config.scheduler.batch_size } else { self.config.search.batch_size }
    }

    fn run_cold_check(&mut self, cold_executor: &'p dyn Executor<W>, workers: &mut Workers<W>) -> Result<()> {
        let SearchResult { stats, failures, min_cpu_time } = &mut self.state.result;
        if failures.is_empty()
            && let (Some(failed_case), min_cold_time) =
                mem::take(self.state.cold_check.get_mut().unwrap()).run_cases(cold_executor, workers)?
        {
            let count =
                if failed_case.case.has_answer { &mut stats.compared_count } else { &mut stats.unchecked_count };
            *count = count.saturating_sub(1);
            (*failures, *min_cpu_time) = (vec![failed_case], min_cold_time);
            self.provider.source.executor = cold_executor;
        }
        Ok(())
    }

    /// Returns an error if no input failed but too few inputs were compared.
    fn into_result(self, context: &RunContext) -> Result<SearchResult> {
        let (config, total_rounds) = (&self.config.search, self.count_exhaustive_rounds());
        let has_run_all_rounds = Some(self.state.round_count as u64) == total_rounds && !self.state.has_skipped_round;
        let SearchState { mut result, valid_count, invalid_case_reasons, longest_cases, .. } = self.state;
        if let Some(first_reason) = invalid_case_reasons.first().cloned() {
            context.notify(Notice::InvalidCasesSkipped { count: invalid_case_reasons.len(), first_reason });
        }
        let stats = &mut result.stats;
        if !result.failures.is_empty() {
            stats.is_exhausted = false;
            return Ok(result);
        }
        let SearchStats { compared_count, unchecked_count, rejected_count, .. } = *stats;
        let is_oracle_unlimited = self.provider.oracle.limits.max_size == Size::UNLIMITED && unchecked_count == 0;
        stats.is_exhaustive = has_run_all_rounds && is_oracle_unlimited;
        stats.is_exhausted &= !stats.is_exhaustive;
        stats.lacks_samples = self.has_families && self.provider.source.corpus.seed_inputs.is_empty();
        let is_mostly_rejected = rejected_count > config.max_rejections_per_valid * valid_count;
        let is_complete = stats.is_exhaustive && compared_count > 0;
        if valid_count < config.min_valid_inputs && is_mostly_rejected && !is_complete {
            return Err(Error::TooFewValidInputs { rejected_count, total_count: rejected_count + valid_count });
        }
        if compared_count == 0 {
            return Err(if unchecked_count > 0 { Error::OracleTooSlow } else { Error::NoValidInput });
        }
        if unchecked_count > 0 {
            let domain = self.provider.source.executor.domain();
            [stats.max_unchecked_size, stats.max_compared_size] =
                longest_cases.into_inner().unwrap().map(|case| Some(domain.describe_size(&case?.test.input)));
        }
        Ok(result)
    }
}

fn exceeds_limit(failed_case: &FailedCase) -> bool {
    failed_case.is_timeout() || failed_case.verdict == Verdict::MemoryLimit
}
