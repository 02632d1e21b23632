//! Runs the phases of a stress test in order.

use std::ops::ControlFlow;

use common::event::Notice;
use common::verdict::Verdict;
use harness::judging::SubmissionResult;
use harness::problem::{GeneratorHints, Jury, StartMode};
use harness::workers::Workers;
use sandbox::Worker;
use toolchain::ProgramSource;

use crate::config::{SearchConfig, StressConfig};
use crate::error::{Error, Result};
use crate::execution::{Executor, SandboxExecutor};
use crate::explanation::{Target, explain_failures};
use crate::findings::{Counterexample, Findings, SearchStats};
use crate::minimization::Minimizer;
use crate::provision::{GenerationResult, InputId, InputProvider, InputSource, SeedCorpus};
use crate::sampling::sample_failures;
use crate::search::{SearchResult, run_search};

pub fn run_stress_test(
    config: &StressConfig,
    jury: &Jury,
    corpus: &SeedCorpus,
    target: Target,
    workers: &mut Workers,
) -> Result<(SubmissionResult, Findings)> {
    let mut source_texts: Vec<&str> = match &target.submission.source {
        ProgramSource::Project(project) => project.sources().iter().map(|source| &*source.text).collect(),
        _ => Vec::new(),
    };
    source_texts.extend(corpus.jury_sources.iter().map(String::as_str));
    let hints = GeneratorHints { seed_inputs: &corpus.seed_inputs, source_texts: &source_texts };
    let generator = match jury.problem.generator {
        Some(_) => None,
        None => Some(jury.problem.input_domain.create_generator(config.seed, hints).ok_or(Error::NoInputSource)?),
    };

    let cold_executor = SandboxExecutor::new(jury, target.solution, StartMode::Cold);
    let mut start_mode = StartMode::Warm;
    loop {
        let executor = &SandboxExecutor::new(jury, target.solution, start_mode);
        let mut provider =
            InputProvider::new(config, InputSource::new(executor, corpus, generator.as_deref(), config.seed));
        check_jury_rejection(&config.search, &executor.jury, &mut provider, workers)?;
        let (stats, counterexamples) =
            find_counterexamples(config, &mut provider, &cold_executor, &target.submission.name, workers)?;
        jury.verify_oracle(workers.first_worker_mut())?;
        let counterexamples =
            target.finalize_counterexamples(config, jury, counterexamples, workers.first_worker_mut());

        // A failure that a new process does not reproduce may be an artifact of the warm runtime.
        let is_reproduced = counterexamples.iter().all(|counterexample| counterexample.is_deterministic);
        if provider.source.executor.is_warm() && !is_reproduced {
            start_mode = StartMode::Cold;
            continue;
        }
        let pass_count = stats.compared_count + stats.unchecked_count;
        let submission_result = match counterexamples.first() {
            Some(counterexample) => SubmissionResult::new(counterexample.verdict, pass_count, pass_count + 1),
            None => SubmissionResult::new(Verdict::Accepted, pass_count, pass_count),
        };
        return Ok((submission_result, Findings { counterexamples, search_stats: Some(stats), ..Findings::default() }));
    }
}

/// Runs the phases from search to explanation. `cold_executor` confirms the failures found through `provider`.
pub fn find_counterexamples<'a, W: Send>(
    config: &StressConfig,
    provider: &mut InputProvider<'a, W>,
    cold_executor: &'a dyn Executor<W>,
    solution_name: &str,
    workers: &mut Workers<W>,
) -> Result<(SearchStats, Vec<Counterexample>)> {
    let SearchResult { stats, failures, min_cpu_time } =
        run_search(config, provider, cold_executor, solution_name, workers)?;
    let Some(failed_case) = failures.first() else { return Ok((stats, Vec::new())) };
    workers.context.notify(Notice::FailureFound { verdict: failed_case.verdict, fail_fast: config.fail_fast });

    let has_finished = matches!(failed_case.verdict, Verdict::WrongAnswer | Verdict::RuntimeError);
    let min_cpu_time = min_cpu_time.or(has_finished.then_some(failed_case.usage.cpu_time)).unwrap_or_default();
    let sample = sample_failures(config, provider, failed_case, min_cpu_time, workers)?;

    let has_frequent_timeouts = sample.has_frequent_timeouts(&config.sampling);
    let (warm_executor, oracle_limits) = (provider.source.executor, &provider.oracle.limits);
    let generator = provider.source.generator;
    let minimizer = Minimizer {
        config,
        generator,
        cold_executor,
        warm_executor,
        oracle_limits,
        min_cpu_time,
        has_frequent_timeouts,
    };
    let mut counterexamples = explain_failures(&minimizer, &sample, &failures, workers)?;
    let can_regenerate = !provider.source.corpus.is_nondeterministic;
    counterexamples.iter_mut().for_each(|counterexample| counterexample.can_regenerate = can_regenerate);
    Ok((stats, counterexamples))
}

/// Returns an error if a checker or an interactor accepts every output on the self-test inputs.
fn check_jury_rejection(
    config: &SearchConfig,
    jury: &Jury,
    provider: &mut InputProvider<Worker>,
    workers: &mut Workers,
) -> Result<()> {
    if !jury.has_custom_checker() {
        return Ok(());
    }
    let cases =
        provider.source.corpus.small_case_indices.iter().take(config.checker_test_cases).copied().map(InputId::Case);
    let rounds = config.checker_test_rounds.iter().copied().map(InputId::Round);
    let batch: Vec<_> = cases.chain(rounds).map(|id| (id, None)).collect();
    let results = provider.run_batch(&batch, None, workers, |_, case| Ok(ControlFlow::Continue(case)))?;
    let tests = results.into_iter().filter_map(|result| match result {
        GenerationResult::Valid(case) if case.has_answer => Some(case.test),
        _ => None,
    });
    Ok(jury.verify_checker(workers.first_worker_mut(), &tests.collect::<Vec<_>>())?)
}
