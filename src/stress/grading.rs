//! The pipeline for grading feedback, in which the graded cases replace the search and the sampling.

use common::verdict::Verdict;
use harness::judging::{CaseResult, SubmissionResult, TestResult};
use harness::problem::{AnswerSource, GeneratorHints, StartMode, TestData};
use harness::workers::Workers;

use crate::config::StressConfig;
use crate::error::Result;
use crate::execution::{FailedCase, GeneratedCase, SandboxExecutor};
use crate::explanation::{Target, explain_failures};
use crate::findings::Counterexample;
use crate::minimization::Minimizer;
use crate::oracle_limits::OracleLimits;
use crate::statistics::{FailureSample, Observation};

/// Returns an empty list unless the problem can generate shrink candidates and compute their answers.
pub fn explain_failed_cases(
    config: &StressConfig,
    test_data: &TestData,
    target: Target,
    submission_result: &SubmissionResult,
    workers: &mut Workers,
) -> Result<Vec<Counterexample>> {
    let (jury, domain) = (test_data.jury, &*test_data.jury.problem.input_domain);
    let Some((first_index, _)) = submission_result.find_first_failure() else { return Ok(Vec::new()) };
    let worker = workers.first_worker_mut();
    if jury.problem.answer_source == AnswerSource::Files
        || domain.generate_shrink_candidates(&test_data.load_test(first_index, worker)?.input).is_none()
    {
        return Ok(Vec::new());
    }

    let cold_executor = &SandboxExecutor::new(jury, target.solution, StartMode::Cold);
    let (mut sample, mut confirmed_failures, mut byte_count) = (FailureSample::default(), Vec::new(), 0);
    for &CaseResult { case_index, verdict, credit, usage } in &submission_result.results {
        let failure = submission_result.failures.get(&case_index).cloned();
        let is_full = sample.observations.len() >= config.sampling.max_graded_cases
            || byte_count > config.sampling.max_graded_bytes;
        if is_full && case_index != first_index || failure.is_none() && verdict != Verdict::Accepted {
            continue;
        }
        let test = test_data.load_test(case_index, workers.first_worker_mut())?.into_owned();
        byte_count += test.input.len() + test.answer.len();
        let case =
            GeneratedCase { test, has_answer: true, stored_case: Some(test_data.cases.list[case_index].clone()) };
        let observation = Observation::new(cold_executor, &case);
        let failed_case =
            FailedCase::from_result(case, TestResult { verdict, credit, usage, failure, output: Vec::new() });
        // Unlike sampled timeouts, graded timeouts exceeded the real limit.
        confirmed_failures
            .extend(failed_case.clone().filter(|failed_case| case_index == first_index || failed_case.is_timeout()));
        sample.observations.push(Observation { failed_case, ..observation });
    }

    let finished_results = submission_result.results.iter().filter(|result| result.verdict != Verdict::TimeLimit);
    let generator = domain.create_generator(config.seed, GeneratorHints::default());
    let minimizer = Minimizer {
        config,
        cold_executor,
        generator: generator.as_deref(),
        warm_executor: &SandboxExecutor::new(jury, target.solution, StartMode::Warm),
        oracle_limits: &OracleLimits::new(&config.oracle, target.solution.limits, false),
        min_cpu_time: finished_results.map(|result| result.usage.cpu_time).min().unwrap_or_default(),
        has_frequent_timeouts: sample.has_frequent_timeouts(&config.sampling),
    };
    let counterexamples = explain_failures(&minimizer, &sample, &confirmed_failures, workers)?;
    Ok(target.finalize_counterexamples(config, jury, counterexamples, workers.first_worker_mut()))
}
