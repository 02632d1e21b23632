//! Fault classification in `runner stress`: each distinct fault is reported once, with a separate diagnosis.

use serde_json::Value;

use crate::fixture::{
    Fixture, assert_contains, find_suggested_commands, get_column, get_repo_path, get_solution_path, is_installed,
};
use crate::snapshot::{Snapshot, record_matching_lines, record_report, record_search_report, record_text};

fn get_faults(result: &Value) -> &[Value] {
    result["counterexamples"].as_array().unwrap()
}

/// Returns the verdict and first input line of each fault. Records each fault's correlated property.
fn summarize_faults(result: &Value) -> Vec<String> {
    let summarize_fault = |fault: &Value| {
        let size_line = fault["input"].as_str().unwrap().lines().next().unwrap();
        let summary = format!("{} {size_line}", fault["verdict"].as_str().unwrap());
        record_text(&format!("property of {summary}"), &fault["pattern"]["property"].to_string());
        summary
    };
    get_faults(result).iter().map(summarize_fault).collect()
}

fn run_stress(name: &str, flags: &[&str]) -> (Value, String) {
    let source_path = get_solution_path(name);
    let (mut solutions, stdout) = Fixture::new().run_report(&[&["stress", &source_path], flags].concat());
    (solutions.remove(0), stdout)
}

const MOVE_UP_FAULT: &str = "WA 2 1";
const CORNER_CASE_FAULT: &str = "WA 1 1";

#[test]
fn orders_corner_case_after_frequent_fault() {
    let _snapshot = Snapshot::start();
    let (result, stdout) = run_stress("several/never_up_and_corner.c", &[]);
    assert_eq!(summarize_faults(&result), [MOVE_UP_FAULT, CORNER_CASE_FAULT]);
    assert_eq!(result["counterexample"], get_faults(&result)[0]);
    assert_contains(stdout.lines().next().unwrap(), &[" 2 "]);
    record_search_report("stdout", &stdout);
    assert_eq!(find_suggested_commands(&stdout).len(), 1);

    let (result, stdout) = run_stress("several/slip_and_corner.c", &[]);
    assert_eq!(summarize_faults(&result), ["WA 1 2", CORNER_CASE_FAULT]);
    assert_eq!(get_faults(&result)[0]["habit"]["off_by"], -1);
    record_search_report("stdout", &stdout);
}

#[test]
fn fail_fast_reports_only_first_failure() {
    let _snapshot = Snapshot::start();
    let (result, _) = run_stress("several/never_up_and_corner.c", &["--fail-fast"]);
    assert_eq!(summarize_faults(&result), [CORNER_CASE_FAULT]);
}

#[test]
fn announces_first_failure_immediately() {
    let _snapshot = Snapshot::start();
    Fixture::new().run_runner(&["stress", &get_solution_path("wa/never_up.c")]).record_stderr(1);
}

#[test]
fn finds_faults_masked_by_prompts_or_exit_code() {
    let _snapshot = Snapshot::start();
    let (result, stdout) = run_stress("several/prompts_never_up_and_corner.c", &[]);
    assert_eq!(summarize_faults(&result), ["WA 1 2", MOVE_UP_FAULT, CORNER_CASE_FAULT]);
    record_search_report("stdout", &stdout);

    let (result, stdout) = run_stress("several/exit_code_and_never_up.c", &[]);
    assert_eq!(summarize_faults(&result), ["RE 1 1", &MOVE_UP_FAULT.replace("WA", "RE")]);
    record_search_report("stdout", &stdout);
}

#[test]
fn reports_faults_with_different_verdicts() {
    for (name, expected_verdicts) in [
        ("every_path_and_infinity.c", ["TLE", "WA"]),
        ("every_path_and_slip.c", ["TLE", "WA"]),
        ("crash_and_never_up.c", ["RE", "WA"]),
    ] {
        let (result, _) = run_stress(&format!("several/{name}"), &["--time-limit=200ms", "--shrink-time=1s"]);
        let mut actual_verdicts = get_column(get_faults(&result), "verdict");
        actual_verdicts.sort_unstable();
        assert_eq!(actual_verdicts, expected_verdicts, "{name}");
    }
}

#[test]
fn reports_single_fault_once() {
    for name in ["counts_cells", "diagonal_moves", "ends_as_x_y", "never_up", "target_row_as_column"] {
        assert_eq!(get_faults(&run_stress(&format!("wa/{name}.c"), &[]).0).len(), 1, "{name}");
    }
}

#[test]
fn reports_timing_and_complexity_for_timeout() {
    let _snapshot = Snapshot::start();
    let (result, stdout) = run_stress("several/endless_and_never_up.c", &["--time-limit=200ms"]);
    assert_eq!(summarize_faults(&result), [MOVE_UP_FAULT, "TLE 1 1"]);
    let timing = &get_faults(&result)[1]["timing"];
    assert!(timing["allowed_ms"] == 1000.0 && timing["needs_ms"].is_null(), "{timing}");
    record_search_report("stdout", &stdout);

    let fixture = Fixture::new();
    fixture.write_file("over.c", "#include <time.h>\nint main(void) { while (clock() < CLOCKS_PER_SEC * 0.24) {} }");
    let (solutions, stdout) = fixture.run_report(&["stress", "over.c", "--time-limit=200ms", "--fail-fast"]);
    let counterexample = &solutions[0]["counterexample"];
    let required_ms = counterexample["timing"]["needs_ms"].as_f64().unwrap();
    assert!((240.0..300.0).contains(&required_ms), "{counterexample}");
    record_text("reason", counterexample["reason"].as_str().unwrap());
    let mut numbers = stdout.split_whitespace().filter_map(|token| token.parse::<f64>().ok());
    assert!(numbers.any(|number| (number - required_ms).abs() < 1.0), "{stdout}");
    record_matching_lines(" ms", &stdout);

    let (result, _) = run_stress("tle/every_simple_path.c", &["--fail-fast", "--shrink-time=60s"]);
    assert_eq!(result["counterexample"]["timing"]["growth"], "explosive");
}

#[test]
fn reruns_wrong_answer_with_sanitizers() {
    let fixture = Fixture::new();
    let source = std::fs::read_to_string(get_solution_path("several/never_up_and_corner.c")).unwrap();
    let source = source.replace("k < 3", "k < 4").replace("return -1", "return 0");
    // The overflow stays inside the struct, so the program never crashes without sanitizers.
    let source = source.replace("queue[2600][2], tail;", "tail;\nstruct { int cells[51][2], more[2600][2]; } all;");
    let source =
        source.replace("queue[", "all.cells[").replace("return steps[y][x]", "return steps[y][x] + all.more[0][0]");
    fixture.write_file("mine.c", source);
    let result = fixture.judge_solution(&["stress", "mine.c"]);
    assert_eq!(get_faults(&result).len(), 1);
    assert_contains(result["counterexample"]["crash_site"].as_str().unwrap(), &["mine.c:", "index 51"]);
}

#[test]
fn shrinking_preserves_crash_signature() {
    let fixture = Fixture::new();
    fixture.write_file(
        "two.c",
        "#include <stdio.h>\nint main(void) {\n int n, m;\n scanf(\"%d %d\", &n, &m);\n \
         if (n < 20) return 3;\n *(volatile int *)0 = 1;\n}",
    );
    let counterexample = &fixture.judge_solution(&["stress", "two.c", "--n=30", "--m=30"])["counterexample"];
    assert_contains(counterexample["reason"].as_str().unwrap(), &["SIGSEGV"]);
    assert!(counterexample["input"].as_str().unwrap().starts_with("20 1\n"), "{counterexample}");

    if is_installed("python3") {
        fixture.write_file("two.py", "n, m = map(int, input().split())\nif n < 20:\n    [][0]\n[][1]\n");
        let counterexample =
            &fixture.judge_solution(&["stress", "two.py", "--n=30", "--m=30", "--fail-fast"])["counterexample"];
        assert!(counterexample["input"].as_str().unwrap().starts_with("20 1\n"), "{counterexample}");
    }
}

#[test]
fn correlation_counts_are_independent_of_job_count() {
    let find_counterexamples =
        |jobs_flag| run_stress("several/prompts_and_never_up.c", &[jobs_flag]).0["counterexamples"].clone();
    let single_job_faults = find_counterexamples("--jobs=1");
    assert!(single_job_faults[1]["pattern"]["with"]["tried"].as_u64().unwrap() > 50);
    assert_eq!(single_job_faults, find_counterexamples("--jobs=7"));
}

#[test]
fn grading_explains_one_case_per_verdict() {
    let _snapshot = Snapshot::start();
    let source_path = get_solution_path("several/crash_and_never_up.c");
    let stdout = Fixture::new().run_runner(&[&get_repo_path("cases"), &source_path]).assert_exit(1);
    record_report("stdout", &stdout);
    assert_eq!(find_suggested_commands(&stdout).len(), 2);
}

#[test]
fn feedback_shrinks_each_fault_from_cases() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    let source_path = get_solution_path("several/crash_and_never_up.c");
    let result = fixture.judge_solution(&[&get_repo_path("cases"), &source_path, "--feedback=pages"]);
    assert_eq!(summarize_faults(&result), [MOVE_UP_FAULT, "RE 1 1"]);
    assert_contains(get_faults(&result)[1]["crash_site"].as_str().unwrap(), &["division by zero"]);

    let source_path = get_solution_path("several/never_up_and_corner.c");
    assert_eq!(
        summarize_faults(&fixture.judge_solution(&[&get_repo_path("cases"), &source_path, "--feedback=more"])),
        [MOVE_UP_FAULT, CORNER_CASE_FAULT]
    );
    assert!(get_faults(&fixture.judge_solution(&[&get_repo_path("cases"), &source_path])).is_empty());
}
