//! Checks that each program in `tests/solutions/VERDICT/` is judged as `VERDICT`.

use std::fs;
use std::sync::Arc;
use std::time::Duration;

use common::event::Event;
use serde_json::Value;
use stress::config::MinimizationConfig;
use xiaoha::config::{SessionConfig, StressTestConfig};
use xiaoha::{CancellationToken, Observer, Session};

use crate::fixture::{
    CACHE_DIRECTORY, Fixture, RUNNER, can_build, get_failure_reason, get_repo_path, get_solution_path,
};
use crate::snapshot::{Snapshot, record_search_report, record_text};

fn list_programs(verdict: &str) -> Vec<String> {
    let paths = fs::read_dir(get_solution_path(verdict)).unwrap().map(|entry| entry.unwrap().path());
    let mut programs: Vec<_> = paths.filter(|path| can_build(path)).map(|path| path.display().to_string()).collect();
    programs.sort();
    programs
}

/// The runtime's error message for each program in `re/`, which distinguishes the expected crash from any other.
/// Programs in `NONZERO_EXIT_FILES` print no message, so the reported reason is recorded instead.
const CRASH_MESSAGES: [(&str, &str); 8] = [
    ("arrays_of_50.cpp", "(which is 50)"),
    ("assertion.c", "Assertion `0' failed"),
    ("exception.py", "IndexError"),
    ("marks_when_leaving_queue.cpp", "(which is 2704)"),
    ("queue_of_51.cpp", "(which is 51)"),
    ("queue_one_short.cpp", "(which is 2500)"),
    ("recursion_limit.py", "RecursionError"),
    ("wall_before_bounds.py", "IndexError"),
];
const NONZERO_EXIT_FILES: [&str; 2] = ["exit_code.c", "returns_the_answer.c"];

/// These programs pass many cases at one interpreter start each, so only their first failing case is run.
const FIRST_FAILING_CASES: [(&str, &str); 3] =
    [("beam_search.py", "--case=093"), ("key_of_joined_digits.py", "--case=056"), ("recursion_limit.py", "--case=082")];

/// Asserts that `solutions` has a result for each of `programs`, with the verdict that `directory` names.
#[track_caller]
fn assert_verdicts(solutions: &[Value], directory: &str, programs: &[String]) {
    assert_eq!(solutions.len(), programs.len());
    let mut mismatches = Vec::new();
    for result in solutions {
        let name = result["name"].as_str().unwrap();
        let expected_crash = CRASH_MESSAGES.iter().find(|(file_name, _)| name.ends_with(file_name));
        let nonzero_exit_file = NONZERO_EXIT_FILES.into_iter().find(|file_name| name.ends_with(file_name));
        if let Some(file_name) = nonzero_exit_file {
            let reason = result["counterexample"]["reason"].as_str().unwrap_or_else(|| get_failure_reason(result));
            // `returns_the_answer.c` exits with its answer, which depends on the input.
            if file_name == "exit_code.c" {
                record_text(file_name, reason)
            } else {
                record_search_report(file_name, reason)
            }
        }
        let is_expected_crash = nonzero_exit_file.is_some()
            || expected_crash.is_some_and(|(_, message)| result.to_string().contains(message));
        // `CRASH_MESSAGES` is specific to Linux libraries.
        let is_unexpected_crash = directory == "re" && cfg!(target_os = "linux") && !is_expected_crash;
        if result["verdict"] != directory.to_uppercase() || is_unexpected_crash {
            mismatches.push(format!("{name} is {}", result["verdict"]));
        }
    }
    assert!(mismatches.is_empty(), "{mismatches:#?}");
}

/// Runs `runner` with `args` on `programs`, and asserts the verdict that the name of `directory` specifies.
#[track_caller]
fn assert_runner_verdicts(args: &[&str], directory: &str, programs: &[String]) {
    let fixture = Fixture::new();
    assert_verdicts(&fixture.run_command_report(fixture.create_runner(args).args(programs)).0, directory, programs);
}

/// Asserts that the suite verdict of each program in `directory` equals the directory name.
#[track_caller]
fn assert_suite_verdicts(directory: &str, time_limit_flag: &str) {
    // A second job would also run the next case up to the limit, and `--fail-fast` would discard that result.
    let args = [&get_repo_path("cases"), "--fail-fast", "--jobs=1", time_limit_flag];
    let mut programs = list_programs(directory);
    for (file_name, case_flag) in FIRST_FAILING_CASES {
        if let Some(index) = programs.iter().position(|path| path.ends_with(file_name)) {
            assert_runner_verdicts(&[&args[..], &[case_flag]].concat(), directory, &[programs.remove(index)]);
        }
    }
    assert_runner_verdicts(&args, directory, &programs);
}

struct SilentObserver;

impl Observer for SilentObserver {
    fn handle_event(&self, _event: Event) {}
}

/// Runs the default search of `runner stress` on `programs`, and returns the JSON report's `solutions` array.
/// Sampling, shrinking and time measurement only describe a failure, so their budgets are minimal.
fn search_first_failures(programs: &[String], time_limit: Duration) -> Vec<Value> {
    let fixture = Fixture::new();
    let session_config = SessionConfig {
        no_sandbox: cfg!(not(target_os = "linux")),
        job_count: Some(1),
        languages_file: Some(fixture.write_file("languages.toml", "").into()),
        cache_directory: Some(CACHE_DIRECTORY.into()),
        launcher: Some(RUNNER.into()),
        ..SessionConfig::default()
    };
    let mut config = StressTestConfig::default();
    config.judging.solutions = programs.iter().map(Into::into).collect();
    config.judging.settings.time_limit = Some(time_limit);
    config.judging.fail_fast = true;
    config.judging.report_files = vec![(report::Format::Json, fixture.get_path("report.json"))];
    config.stress.sampling.max_fail_fast_inputs = 0;
    config.stress.minimization = MinimizationConfig::with_time(Duration::ZERO);
    config.stress.explanation.measurement_count = 0;
    config.stress.explanation.extended_limit_factor = 0;
    config.stress.explanation.min_extended_limit = Duration::from_millis(10);
    Session::new(session_config, Arc::new(SilentObserver)).stress(&config, &CancellationToken::default()).unwrap();
    let report: Value = serde_json::from_str(&fixture.read_file("report.json")).unwrap();
    report["solutions"].as_array().unwrap().clone()
}

/// Asserts that the suite and a default search both reject each program in `directory`. The runs share builds.
#[track_caller]
fn assert_suite_and_stress_verdicts(directory: &str, stress_time_limit: Duration) {
    assert_suite_verdicts(directory, "--time-limit=1s");
    let programs = list_programs(directory);
    assert_verdicts(&search_first_failures(&programs, stress_time_limit), directory, &programs);
}

#[test]
fn suite_and_stress_accept_correct_solutions() {
    const RUNTIME_EXTENSIONS: [&str; 3] = [".py", ".java", ".js"];
    let has_extension = |path: &str, extensions: &[&str]| extensions.iter().any(|extension| path.ends_with(extension));
    let cases_path = get_repo_path("cases");
    let (programs, native_programs): (Vec<_>, Vec<_>) =
        list_programs("ac").into_iter().partition(|path| has_extension(path, &RUNTIME_EXTENSIONS));
    let assert_accepted = |extensions: &[&str], args: &[&str]| {
        let selected_programs: Vec<_> =
            programs.iter().filter(|path| has_extension(path, extensions)).cloned().collect();
        if !selected_programs.is_empty() {
            assert_runner_verdicts(args, "ac", &selected_programs);
        }
    };
    assert_runner_verdicts(&[&cases_path], "ac", &native_programs);
    assert_runner_verdicts(&["stress", "--iterations=100"], "ac", &native_programs);
    // Grading starts a runtime for each case, so these languages are graded on every tenth case.
    assert_accepted(&RUNTIME_EXTENSIONS, &[&cases_path, "--shard=10/10"]);
    // With `--problem`, the persistent runtime runs every case before the generated inputs.
    assert_accepted(&[".py", ".java"], &["stress", "--iterations=100", "--problem", &cases_path]);
    // JavaScript has no persistent runtime.
    assert_accepted(&[".js"], &["stress", "--iterations=100", "--shard=1/7"]);
}

#[test]
fn suite_and_stress_find_wrong_answers() {
    assert_suite_and_stress_verdicts("wa", Duration::from_secs(1));
}

#[test]
fn suite_and_stress_find_crashes() {
    let _snapshot = Snapshot::start();
    assert_suite_and_stress_verdicts("re", Duration::from_secs(1));
}

#[test]
fn suite_and_stress_find_timeouts() {
    assert_suite_and_stress_verdicts("tle", Duration::from_millis(200));
}

#[test]
fn suite_finds_exceeded_memory_limit() {
    // Page faults can be slow in a virtual machine.
    assert_suite_verdicts("mle", "--time-limit=10s");
}

#[test]
fn suite_finds_exceeded_output_limit() {
    // Most of these programs print slowly, and so run until the time limit.
    assert_suite_verdicts("ole", "--time-limit=300ms");
}

#[test]
fn suite_reports_compile_errors() {
    assert_suite_verdicts("ce", "--time-limit=1s");
}
