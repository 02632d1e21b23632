//! Tests of the whole pipeline that start no process.

use std::io;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use common::event::{Event, Notice};
use common::verdict::Verdict;
use common::{CancellationToken, RunContext, text};
use harness::problem::cases::Shard;

use crate::config::{MinimizationConfig, StressConfig};
use crate::fake_executor::{FIRST_INPUT, FakeExecutor, create_oracle_crash, parse_input};
use crate::{Correlation, Error, ShrinkStatus};

fn create_config(iterations: u64) -> StressConfig {
    let mut config = StressConfig::default();
    config.search.iterations = Some(iterations);
    config
}

fn select_verdict(is_wrong: bool) -> Verdict {
    if is_wrong { Verdict::WrongAnswer } else { Verdict::Accepted }
}

fn find_minimal_inputs(executor: &FakeExecutor, config: &StressConfig) -> Vec<(u64, ShrinkStatus)> {
    let (_, counterexamples) = executor.run_pipeline(config).unwrap();
    counterexamples.iter().map(|fault| (parse_input(&fault.test.input), fault.shrink_status)).collect()
}

#[test]
fn finds_earliest_failure_with_any_worker_count() {
    for worker_count in [1, 2, 8] {
        // With several workers, input 2500 finishes only after the later input 2501 has failed.
        let (sender, receiver) = mpsc::channel();
        let receiver = Mutex::new((worker_count > 1).then_some(receiver));
        let solution = |number| {
            if number == 2501 {
                let _ = sender.send(());
            } else if number == 2500
                && let Some(receiver) = receiver.lock().unwrap().take()
            {
                receiver.recv_timeout(Duration::from_secs(30)).expect("another worker runs input 2501");
            }
            select_verdict(matches!(number, 2500 | 2501 | 2900))
        };
        let mut executor = FakeExecutor::new(&solution);
        executor.worker_count = worker_count;
        // Minimization would reduce 2501 to 2500 too.
        let config =
            StressConfig { minimization: MinimizationConfig::with_time(Duration::ZERO), ..create_config(3000) };
        let (stats, counterexamples) = executor.run_pipeline(&config).unwrap();
        assert_eq!((stats.compared_count, parse_input(&counterexamples[0].test.input)), (1500, 2500));
    }
}

#[test]
fn runs_exactly_the_rounds_of_its_shard() {
    for (shard_number, shard_count) in [(1, 1), (1, 3), (3, 3)] {
        let mut config = create_config(2500);
        config.search.shard = Shard { number: shard_number, count: shard_count };
        let executor = FakeExecutor::new(&|_| Verdict::Accepted);
        let (stats, _) = executor.run_pipeline(&config).unwrap();
        let shard_rounds = (0..2500).filter(|round| round % shard_count == shard_number - 1);
        let expected: Vec<_> = shard_rounds.map(|round| FIRST_INPUT + round).collect();
        assert_eq!(stats.compared_count, expected.len());
        assert_eq!(*executor.executed_inputs.lock().unwrap(), expected);
    }
}

#[test]
fn later_rounds_replace_duplicates_with_any_worker_count() {
    for worker_count in [1, 8] {
        let mut executor = FakeExecutor::new(&|_| Verdict::Accepted);
        (executor.generator, executor.worker_count) = (|round| round / 3, worker_count);
        let (stats, _) = executor.run_pipeline(&create_config(2500)).unwrap();
        assert_eq!((stats.compared_count, stats.is_exhausted), (2500, false));
        let inputs = executor.executed_inputs.into_inner().unwrap();
        assert_eq!(inputs.iter().max(), Some(&(FIRST_INPUT + 2499)));
        assert!(worker_count > 1 || inputs.len() == 2500);
    }
}

#[test]
fn search_ends_when_inputs_are_exhausted() {
    let mut duration_config = StressConfig::default();
    duration_config.search.duration = Some(Duration::from_secs(20));
    for config in [create_config(10), StressConfig::default(), duration_config] {
        let mut executor = FakeExecutor::new(&|_| Verdict::Accepted);
        executor.generator = |round| round % 2;
        let (stats, _) = executor.run_pipeline(&config).unwrap();
        assert_eq!((stats.compared_count, stats.is_exhausted), (2, true));
        assert_eq!(executor.executed_inputs.lock().unwrap().len(), 2);
    }
}

#[test]
fn duplicates_do_not_end_the_planned_rounds() {
    let mut executor = FakeExecutor::new(&|number| select_verdict(number == FIRST_INPUT + 1));
    executor.generator = |round| round / 4000;
    let (stats, counterexamples) = executor.run_pipeline(&StressConfig::default()).unwrap();
    assert_eq!((stats.compared_count, counterexamples.len()), (1, 1));
}

#[test]
fn failure_frequency_counts_distinct_inputs() {
    let mut executor = FakeExecutor::new(&|number| select_verdict(number == FIRST_INPUT + 1));
    executor.generator = |round| round % 3;
    let frequency = executor.run_pipeline(&create_config(10)).unwrap().1[0].frequency;
    assert_eq!((frequency.failure_count, frequency.sample_count), (1, 3));
}

#[test]
fn mutates_rare_answers_repeatedly_with_any_worker_count() {
    // Only a chain of at least eight mutations leads from a round to a failure.
    let solution = |number| select_verdict(number >= 1 << 40);
    let results = [1, 8].map(|worker_count| {
        let mut executor = FakeExecutor::new(&solution);
        executor.mutator = Some(|parent, index| parent * 10 + index % 10);
        executor.worker_count = worker_count;
        let config =
            StressConfig { minimization: MinimizationConfig::with_time(Duration::ZERO), ..create_config(3000) };
        let (stats, counterexamples) = executor.run_pipeline(&config).unwrap();
        (stats.compared_count, parse_input(&counterexamples[0].test.input))
    });
    assert_eq!(results[0], results[1]);
}

#[test]
fn exceeded_limit_does_not_hide_a_wrong_answer() {
    for (wrong_input, expected) in [(1400, Verdict::WrongAnswer), (0, Verdict::MemoryLimit)] {
        let solution =
            |number| if number == 1005 { Verdict::MemoryLimit } else { select_verdict(number == wrong_input) };
        let [mut adaptive_executor, mut exhaustive_executor] = [(); 2].map(|()| FakeExecutor::new(&solution));
        adaptive_executor.mutator = Some(|parent, _| parent);
        exhaustive_executor.exhaustive_round_count = Some(500);
        for executor in [adaptive_executor, exhaustive_executor] {
            let config = StressConfig { fail_fast: true, ..StressConfig::default() };
            let (_, counterexamples) = executor.run_pipeline(&config).unwrap();
            assert_eq!(Vec::from_iter(counterexamples.iter().map(|fault| fault.verdict)), [expected]);
        }
    }
}

#[test]
fn search_with_a_skipped_round_is_not_exhaustive() {
    for (skipped_round, expected) in [(None, (50, true)), (Some(7), (49, false))] {
        let mut executor = FakeExecutor::new(&|_| Verdict::Accepted);
        (executor.exhaustive_round_count, executor.skipped_round) = (Some(50), skipped_round);
        let (stats, _) = executor.run_pipeline(&StressConfig::default()).unwrap();
        assert_eq!((stats.compared_count, stats.is_exhaustive), expected);
    }
}

#[test]
fn cancellation_reports_the_inputs_that_passed() {
    let (cancellation, (sender, receiver)) = (CancellationToken::default(), mpsc::channel());
    let solution = |number| {
        if number == FIRST_INPUT + 41 {
            cancellation.cancel();
        }
        Verdict::Accepted
    };
    let listener = move |event| {
        if let Event::Notice(Notice::SearchInterrupted { pass_count, .. }) = event {
            sender.send(pass_count).unwrap();
        }
    };
    let mut executor = FakeExecutor::new(&solution);
    executor.context = RunContext::new(cancellation.clone(), Arc::new(listener));
    assert!(matches!(executor.run_pipeline(&create_config(100)), Err(Error::Cancelled(_))));
    assert_eq!(receiver.try_recv(), Ok(42));
}

#[test]
fn cold_check_repeats_the_slowest_input() {
    for (failing_input, expected) in [(1042, vec![(1042, ShrinkStatus::Minimal)]), (1043, Vec::new())] {
        let cold_solution = |number| select_verdict(number == failing_input);
        let cold_executor = FakeExecutor::new(&cold_solution);
        let mut executor = FakeExecutor::new(&|_| Verdict::Accepted);
        (executor.cold_executor, executor.slowest_input) = (Some(&cold_executor), 1042);
        assert_eq!(find_minimal_inputs(&executor, &create_config(100)), expected);
    }
}

#[test]
fn failure_of_only_cold_runs_is_minimized_cold() {
    let cold_executor = FakeExecutor::new(&|number| select_verdict(number >= 137));
    let mut executor = FakeExecutor::new(&|_| Verdict::Accepted);
    executor.cold_executor = Some(&cold_executor);
    assert_eq!(find_minimal_inputs(&executor, &create_config(100)), [(137, ShrinkStatus::Minimal)]);
}

#[test]
fn expired_duration_runs_only_the_first_round() {
    let mut config = create_config(2500);
    config.search.duration = Some(Duration::ZERO);
    assert_eq!(FakeExecutor::new(&|_| Verdict::Accepted).run_pipeline(&config).unwrap().0.compared_count, 1);
}

#[test]
fn fails_with_too_few_valid_inputs() {
    let mut executor = FakeExecutor::new(&|_| Verdict::Accepted);
    executor.validator = |number| number < FIRST_INPUT + 19;
    let result = executor.run_pipeline(&create_config(200));
    assert!(matches!(result, Err(Error::TooFewValidInputs { rejected_count: 181, total_count: 200 })));
    executor.validator = |number| number < FIRST_INPUT + 20;
    assert_eq!(executor.run_pipeline(&create_config(200)).unwrap().0.rejected_count, 180);
}

#[test]
fn minimizes_to_a_valid_local_minimum() {
    // 3 fails too, but is not a candidate of any failing input.
    let mut executor = FakeExecutor::new(&|number| select_verdict(number >= 137 || number == 3));
    assert_eq!(find_minimal_inputs(&executor, &create_config(10)), [(137, ShrinkStatus::Minimal)]);
    executor.validator = |number| number >= 140;
    assert_eq!(find_minimal_inputs(&executor, &create_config(10)), [(140, ShrinkStatus::Minimal)]);
}

#[test]
fn expired_minimization_is_not_minimal() {
    let config = StressConfig { minimization: MinimizationConfig::with_time(Duration::ZERO), ..create_config(10) };
    let executor = FakeExecutor::new(&|_| Verdict::WrongAnswer);
    assert_eq!(find_minimal_inputs(&executor, &config), [(FIRST_INPUT, ShrinkStatus::TimedOut)]);
}

#[test]
fn only_a_jury_failure_excludes_a_candidate() {
    let mut executor = FakeExecutor::new(&|_| Verdict::WrongAnswer);
    executor.oracle_error = |number| (number < 50).then(create_oracle_crash);
    assert_eq!(find_minimal_inputs(&executor, &create_config(10)), [(50, ShrinkStatus::Minimal)]);
    executor.oracle_error = |number| (number < 50).then(|| harness::Error::Io(io::Error::other("disk full")).into());
    let error = executor.run_pipeline(&create_config(10)).err().expect("the I/O error propagates");
    assert_eq!(text::format_error(&error), "disk full");
}

#[test]
fn separates_faults_by_input_property() {
    let executor = FakeExecutor::new(&|number| select_verdict(number.is_multiple_of(7) || number.is_multiple_of(10)));
    let (_, counterexamples) = executor.run_pipeline(&create_config(10)).unwrap();
    let mut faults: Vec<_> = (counterexamples.iter())
        .map(|fault| (parse_input(&fault.test.input), &*fault.correlation.as_ref().unwrap().property))
        .collect();
    faults.sort_unstable();
    assert_eq!(faults, [(7, "multiple of 7"), (10, "multiple of 10")]);
}

/// Returns the property of each fault, with the numbers of failures and of inputs with that property.
fn find_properties(executor: &FakeExecutor) -> Vec<Option<(String, usize, usize)>> {
    let (_, counterexamples) = executor.run_pipeline(&create_config(100)).unwrap();
    let correlations = counterexamples.into_iter().map(|fault| fault.correlation);
    let summarize_counts = |Correlation { property, with_property, .. }| {
        (property, with_property.failure_count, with_property.sample_count)
    };
    correlations.map(|correlation| correlation.map(summarize_counts)).collect()
}

#[test]
fn reports_only_a_property_that_holds_on_fresh_inputs() {
    let executor = FakeExecutor::new(&|number| select_verdict(number.is_multiple_of(7)));
    assert_eq!(find_properties(&executor), [Some(("multiple of 7".into(), 64, 64))]);
    // The sample has only inputs below 5000.
    let executor = FakeExecutor::new(&|number| {
        select_verdict(number.is_multiple_of(7) || number > 5000 && number.is_multiple_of(3))
    });
    assert_eq!(find_properties(&executor), [None]);
    let executor = FakeExecutor::new(&|number| select_verdict(number.is_multiple_of(7) && number < 5000));
    assert_eq!(find_properties(&executor), [None]);
}

#[test]
fn grading_limits_the_oracle_time_on_fresh_inputs() {
    for (mut config, expected_millis) in [(StressConfig::for_grading(), 100), (StressConfig::default(), 360)] {
        // An oracle that still needs calibration has the short timeout in both configurations.
        config.oracle.tiny_size.value_count = 0;
        let executor = FakeExecutor::new(&|number| select_verdict(number.is_multiple_of(7)));
        assert!(executor.run_pipeline(&config).unwrap().1[0].correlation.is_some());
        assert_eq!(*executor.fresh_oracle_timeout.lock().unwrap(), Some(Duration::from_millis(expected_millis)));
    }
}

#[test]
fn integer_limits_do_not_explain_unbounded_integers() {
    let mut executor = FakeExecutor::new(&|number| select_verdict(number.is_multiple_of(2)));
    assert_eq!(find_properties(&executor), [Some(("multiple of 2".into(), 64, 64))]);
    executor.has_unbounded_integers = true;
    assert_eq!(find_properties(&executor), [None]);
}

#[test]
fn minimal_input_keeps_the_counted_fault() {
    let executor = FakeExecutor::new(&|number| select_verdict(number.is_multiple_of(7) || number == 1));
    assert_eq!(find_minimal_inputs(&executor, &create_config(10)), [(7, ShrinkStatus::Minimal)]);
}

#[test]
fn restarts_escape_a_local_minimum() {
    // No shrink candidate of a larger input is in `20..=23`.
    let mut executor = FakeExecutor::new(&|number| select_verdict(number >= 900 || (20..=23).contains(&number)));
    assert_eq!(find_minimal_inputs(&executor, &create_config(10)), [(900, ShrinkStatus::Minimal)]);
    executor.fresh_input = Some(23);
    assert_eq!(find_minimal_inputs(&executor, &create_config(10)), [(20, ShrinkStatus::Minimal)]);
}

#[test]
fn separates_crashes_by_exit_code() {
    // The exit code is 1 on an even input and 2 on an odd input.
    let executor = FakeExecutor::new(&|_| Verdict::RuntimeError);
    let expected = [(2, ShrinkStatus::Minimal), (1, ShrinkStatus::Minimal)];
    assert_eq!(find_minimal_inputs(&executor, &create_config(10)), expected);
}

#[test]
fn cancellation_stops_every_phase() {
    // These inputs first run in the search, in sampling and in minimization.
    for last_input in [FIRST_INPUT + 5, FIRST_INPUT + 37, 505] {
        let cancellation = CancellationToken::default();
        let solution = |number| {
            if number == last_input {
                cancellation.cancel();
            }
            select_verdict(number == FIRST_INPUT + 10)
        };
        let mut executor = FakeExecutor::new(&solution);
        executor.context.cancellation = cancellation.clone();
        assert!(matches!(executor.run_pipeline(&create_config(100)), Err(Error::Cancelled(_))));
        assert_eq!(executor.executed_inputs.lock().unwrap().last(), Some(&last_input));
    }
}
