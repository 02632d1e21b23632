//! Finds a small input that times out, and measures its CPU time.
//!
//! Each real timeout takes the whole limit. A large input whose halves fit a polynomial is therefore not shrunk further.
//! Any other input is shrunk under a short timeout, and the steps are then timed in ascending size until a step exceeds
//! the real limit.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use common::event::Stage;
use harness::judging::{Cause, Failure};
use harness::problem::ValidatedInput;
use harness::workers::Workers;
use sandbox::Limits;
use toolchain::AbnormalExit;

use super::complexity::{TimeProfile, get_scale};
use crate::error::Result;
use crate::execution::{FailedCase, GeneratedCase};
use crate::findings::{GrowthRate, ShrinkStatus, TimingAnalysis};
use crate::minimization::{Minimizer, ShrinkStats, Shrinker, skip_on_jury_failure};

pub struct TimeoutAnalysis {
    pub failed_case: FailedCase,
    pub stats: ShrinkStats,
    pub timing: Option<TimingAnalysis>,
    pub is_reproduced: bool,
}

/// `original_case` has exceeded the real limit.
pub fn analyze_timeout<W: Send>(
    minimizer: &Minimizer<W>,
    mut original_case: FailedCase,
    workers: &mut Workers<W>,
) -> Result<TimeoutAnalysis> {
    let (config, executor, limits) =
        (&minimizer.config.explanation, minimizer.cold_executor, minimizer.cold_executor.limits());
    let is_cpu_bound = matches!(original_case.failure.cause, Cause::AbnormalExit(AbnormalExit::CpuLimit(_)));
    let extended_limit = (limits.cpu_time * config.extended_limit_factor).max(config.min_extended_limit);
    let cpu_limit = if is_cpu_bound { extended_limit } else { limits.cpu_time };
    let create_timing = |cpu_time, growth| TimingAnalysis { cpu_limit, cpu_time, measurements: Vec::new(), growth };
    let size = executor.domain().measure_size(original_case.input());
    let mut original_profile = None;
    if is_cpu_bound && get_scale(config, size, size) > config.min_halving_scale {
        let _progress = workers.context.start_stage(Stage::MeasuringTime, None);
        let profile =
            original_profile.insert(TimeProfile::measure_smaller_inputs(minimizer, original_case.input(), workers)?);
        original_case = profile.smaller_timeout.take().unwrap_or(original_case);
        let timing = profile.estimate_growth(limits.cpu_time, None);
        if let Some(GrowthRate::Polynomial(_)) = timing.growth
            && profile.predict_timeout().is_some_and(|time| time >= limits.cpu_time * config.extended_limit_factor)
        {
            let stats = ShrinkStats { status: ShrinkStatus::NearTimeLimit, run_count: 0 };
            return Ok(TimeoutAnalysis {
                failed_case: original_case,
                stats,
                timing: Some(timing),
                is_reproduced: true,
            });
        }
    }
    // If the time is polynomial, the input is so close to the limit that a smaller one would finish.
    let (steps, stats, is_gradual) = match original_profile.as_ref().and_then(TimeProfile::predict_timeout) {
        Some(time) if time >= limits.cpu_time / 2 => {
            (vec![original_case.case.clone()], ShrinkStats { status: ShrinkStatus::NearTimeLimit, run_count: 0 }, true)
        }
        _ => shrink_timeout(minimizer, &original_case, workers)?,
    };
    let is_minimal = stats.status == ShrinkStatus::Minimal;
    let near_limit_stats =
        if is_minimal || is_gradual { ShrinkStats { status: ShrinkStatus::NearTimeLimit, ..stats } } else { stats };

    let progress = workers.context.start_stage(Stage::MeasuringTime, None);
    let mut cpu_time = None;
    for (index, case) in steps.iter().enumerate() {
        progress.complete_step();
        let is_smallest = index == 0 && !is_gradual && is_minimal;
        let is_original = index + 1 == steps.len();
        let mut profile = original_profile.take_if(|_| is_original);
        // If the growth is exponential, rerunning the original input with a higher limit adds no information.
        if is_cpu_bound && is_original && !is_smallest && !executor.has_warm_runtime() {
            let profile = match &mut profile {
                Some(profile) => profile,
                none => none.insert(TimeProfile::measure_smaller_inputs(minimizer, &case.test.input, workers)?),
            };
            let timing = profile.estimate_growth(limits.cpu_time, None);
            if timing.growth == Some(GrowthRate::Exponential) {
                let original_case = profile.smaller_timeout.take().unwrap_or(original_case);
                let (stats, timing) = (near_limit_stats, Some(timing));
                return Ok(TimeoutAnalysis { failed_case: original_case, stats, timing, is_reproduced: true });
            }
        }
        let test_result =
            executor.run_solution(workers.first_worker_mut(), case, Limits { cpu_time: cpu_limit, ..limits })?;
        let usage = test_result.usage;
        let timed_out_case = FailedCase::from_result(case.clone(), test_result).filter(FailedCase::is_timeout);
        cpu_time = timed_out_case.is_none().then_some(usage.cpu_time);
        if cpu_time.is_some_and(|time| time <= limits.cpu_time) {
            continue;
        }
        let timing = if !is_cpu_bound {
            None
        } else if is_smallest && cpu_time.is_none() {
            Some(create_timing(None, Some(GrowthRate::InfiniteLoop)))
        } else {
            let mut profile = profile
                .map_or_else(|| TimeProfile::measure_smaller_inputs(minimizer, &case.test.input, workers), Ok)?;
            if let Some(failed_case) = profile.smaller_timeout.take() {
                let timing = Some(profile.estimate_growth(limits.cpu_time, None));
                return Ok(TimeoutAnalysis { failed_case, stats: near_limit_stats, timing, is_reproduced: true });
            }
            Some(profile.estimate_growth(cpu_limit, cpu_time))
        };
        // The reported cause contains the real limit, not `extended_limit`.
        let cause = original_case.failure.cause.clone();
        let (failure, output) = match timed_out_case {
            Some(FailedCase { failure, output, .. }) => (Failure { cause, ..failure }, output),
            None => (Failure::new(cause), Vec::new()),
        };
        let failed_case = FailedCase { case: case.clone(), failure, usage, output, ..original_case };
        let stats = if is_smallest { stats } else { near_limit_stats };
        return Ok(TimeoutAnalysis { failed_case, stats, timing, is_reproduced: true });
    }
    let timing = is_cpu_bound.then(|| create_timing(cpu_time, None));
    Ok(TimeoutAnalysis { failed_case: original_case, stats: near_limit_stats, timing, is_reproduced: false })
}

/// Returns inputs that exceed the short timeout, in ascending size up to `original_case`, and whether the time
/// decreases gradually with the size. In that case, only candidates within `timeout_step_percent` are run.
fn shrink_timeout<W: Send>(
    minimizer: &Minimizer<W>,
    original_case: &FailedCase,
    workers: &mut Workers<W>,
) -> Result<(Vec<GeneratedCase>, ShrinkStats, bool)> {
    let (config, executor) = (&minimizer.config.minimization, minimizer.warm_executor);
    let (timeout, is_gradual) = (minimizer.create_short_timeout(true), AtomicBool::new(false));
    let reproduce_timeout = |worker: &mut W, input: ValidatedInput, current_bytes: usize| {
        if is_gradual.load(Relaxed) && input.bytes.len() * 100 > current_bytes * config.timeout_step_percent {
            return Ok(None);
        }
        let Some(case) = minimizer.create_case(worker, input, false)? else { return Ok(None) };
        let limits = timeout.compute_limits(&case.test.input);
        let Some(test_result) = skip_on_jury_failure(executor.run_solution(worker, &case, limits))? else {
            return Ok(None);
        };
        let cpu_time = test_result.usage.cpu_time;
        let Some(failed_case) = FailedCase::from_result(case, test_result).filter(FailedCase::is_timeout) else {
            is_gradual.fetch_or(cpu_time > minimizer.min_cpu_time + limits.cpu_time / 2, Relaxed);
            return Ok(None);
        };
        Ok(executor.is_valid(worker, failed_case.input())?.then_some(failed_case.case))
    };
    let mut shrinker = Shrinker::new(config, executor.domain(), original_case.input(), config.timeout_fault_time);
    let (mut steps, mut current_bytes) = (vec![original_case.case.clone()], original_case.input().len());
    while let Some(case) =
        shrinker.shrink_once(workers, |worker, input| reproduce_timeout(worker, input, current_bytes))?
    {
        current_bytes = case.test.input.len();
        steps.push(case);
    }

    let mut distinct_steps: Vec<GeneratedCase> = Vec::new();
    for (index, case) in steps.into_iter().enumerate().rev() {
        let scaled_bytes = case.test.input.len() * config.timeout_step_percent;
        let is_much_longer = |previous_case: &GeneratedCase| scaled_bytes > previous_case.test.input.len() * 100;
        if index == 0 || distinct_steps.last().is_none_or(is_much_longer) {
            distinct_steps.push(case);
        }
    }
    Ok((distinct_steps, shrinker.into_stats(), is_gradual.into_inner()))
}
