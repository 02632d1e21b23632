//! Judging of unmodified ICPC problem packages.

use std::fs::File;
use std::io::Write;

use serde_json::{Value, json};

use crate::fixture::{Fixture, assert_contains, get_case_verdicts, get_column, is_installed};
use crate::snapshot::{Snapshot, record_text};

const VERSION_2025_YAML: &str = "problem_format_version: 2025-09\n";
const DOUBLING_SOURCE: &str = "print(2 * int(input()))";

/// Creates package `p/`, whose answer is twice the input. Each of `cases` is `GROUP/INPUT`.
fn create_package(yaml: &str, cases: &[&str]) -> Fixture {
    let fixture = Fixture::new();
    fixture.write_file("p/problem.yaml", yaml);
    for case in cases {
        let input_value: u32 = case.rsplit('/').next().unwrap().parse().unwrap();
        fixture.write_file(format!("p/data/{case}.in"), format!("{input_value}\n"));
        fixture.write_file(format!("p/data/{case}.ans"), format!("{}\n", 2 * input_value));
    }
    fixture.write_script("double", "read n; echo $((2 * n))");
    fixture
}

fn create_timed_package(yaml: &str, cases: &[&str]) -> Fixture {
    let fixture = create_package(yaml, cases);
    fixture.write_file("p/.timelimit", "1\n");
    fixture
}

fn create_small_package() -> Fixture {
    create_timed_package("", &["sample/1", "secret/2", "secret/3"])
}

/// Returns the score of a solution that fails on the inputs matching the shell pattern `input_pattern`.
fn compute_partial_score(fixture: &Fixture, input_pattern: &str) -> Value {
    fixture.write_script("partial", &format!("read n; case $n in {input_pattern}) ;; *) echo $((2 * n));; esac"));
    fixture.judge_solution(&["p", "partial"])["score"].clone()
}

/// Returns the exit code of `runner PATH`, and the report's judged and skipped submissions by name.
fn judge_package_submissions(fixture: &Fixture, path: &str) -> (i32, Value) {
    let run_output = fixture.run_runner(&[path, "--json", "own.json"]);
    assert!(matches!(run_output.exit_code, Some(0 | 1)), "{run_output:#?}");
    let report: Value = serde_json::from_str(&fixture.read_file("own.json")).unwrap();
    let rows = ["solutions", "passed_over"].into_iter().flat_map(|key| report[key].as_array().unwrap());
    let named_rows = rows.map(|row| (row["name"].as_str().unwrap().to_owned(), row.clone()));
    (run_output.exit_code.unwrap(), Value::Object(named_rows.collect()))
}

#[test]
fn reads_limits_and_flags_from_package_unless_overridden() {
    let yaml = "\u{feff}validator_flags: float_tolerance 0.01\r\nlimits:\r\n  memory: 100\r\n";
    let fixture = create_package(yaml, &["secret/2", "secret/10", "sample/1", "invalid_input/5"]);
    fixture.write_file("p/domjudge-problem.ini", "name='Twice'\ntimelimit='2.5' ; seconds\n");
    fixture.write_file("p/data/sample/1.out", "display only\n");
    fixture.write_script("approximate", "read n; echo $((2 * n)).001");
    let result = fixture.judge_solution(&["p", "approximate"]);
    assert_eq!(get_column(result["cases"].as_array().unwrap(), "name"), ["sample/1", "secret/10", "secret/2"]);
    assert_eq!(result["verdict"], "AC");
    assert_eq!([&result["time_limit_ms"], &result["memory_limit_kib"]], [&json!(2500.0), &json!(102400)]);

    fixture.write_file("p/data/secret/testdata.yaml", "output_validator_flags: float_tolerance 1e-9");
    assert_eq!(get_case_verdicts(&fixture.judge_solution(&["p", "approximate"])), ["AC", "WA", "WA"]);
    fixture.write_file("p/problem.toml", "tolerance = 0.1\ntime_limit = 3");
    let result = fixture.judge_solution(&["p", "approximate", "--time-limit", "4"]);
    assert_eq!([&result["verdict"], &result["time_limit_ms"]], [&json!("AC"), &json!(4000.0)]);
}

#[test]
fn default_comparison_is_case_insensitive() {
    let fixture = create_timed_package("", &["secret/1"]);
    fixture.write_file("p/data/secret/1.ans", "Yes\n");
    fixture.write_script("uppercase", "echo ' YES'");
    fixture.run_runner(&["p", "uppercase"]).assert_exit(0);
    for flag in ["case_sensitive", "space_change_sensitive"] {
        fixture.write_file("p/problem.yaml", format!("validator_flags: {flag}"));
        fixture.run_runner(&["p", "uppercase"]).assert_exit(1);
    }
}

#[test]
fn passes_group_arguments_to_validators_and_solutions() {
    let _snapshot = Snapshot::start();
    let fixture = create_timed_package(VERSION_2025_YAML, &["sample/1", "secret/small/2", "secret/big/30"]);
    fixture.write_script("p/input_validators/below", r#"read n; [ $n -lt "$1" ] && exit 42"#);
    fixture.write_file("p/input_validators/shape.ctd", "INT(1, 99) NEWLINE");
    fixture.write_file("p/input_validators/other.hs", "main = return ()");
    fixture.write_file("p/data/test_group.yaml", "input_validator_args: {below: [10]}");
    fixture.run_runner(&["p", "double"]).record_error();

    fixture.write_file("p/data/secret/big/test_group.yaml", "input_validator_args: [99]");
    fixture.write_file("p/data/secret/small/2.yaml", "args: [extra]");
    fixture.write_script("counts", "read n; echo $((2 * n + $#))");
    assert_eq!(get_case_verdicts(&fixture.judge_solution(&["p", "counts"])), ["AC", "AC", "WA"]);
    fixture.run_runner(&["p", "double"]).record_stderr(0);
    // An input validator accepts only with exit code 42.
    fixture.write_script("p/input_validators/below", "exit 0");
    fixture.run_runner(&["p", "double"]).record_error();
}

#[test]
fn runs_output_validator_as_checker_or_interactor() {
    let fixture = create_timed_package("validation: custom\nvalidator_flags: 4", &["secret/2", "secret/3"]);
    let validator_script = r#"read n; [ "$n" = "$4" ] && exit 42; echo "not $4" > "$3judgemessage.txt"; exit 43"#;
    fixture.write_script("p/output_validators/check", validator_script);
    let result = fixture.judge_solution(&["p", "double"]);
    assert_eq!(get_case_verdicts(&result), ["AC", "WA"]);
    assert_contains(result["cases"][1]["failure"]["reason"].as_str().unwrap(), &["not 4"]);

    fixture.write_file("p/problem.yaml", "validation: custom interactive\nvalidator_flags: 14");
    std::fs::remove_file(fixture.get_path("p/output_validators/check")).unwrap();
    fixture.write_script("p/output_validator/run", &format!("echo 7; {validator_script}"));
    assert_eq!(get_case_verdicts(&fixture.judge_solution(&["p", "double"])), ["AC", "AC"]);
}

const GROUPED_CASES: [&str; 6] = ["sample/1", "secret/a/2", "secret/a/3", "secret/b/4", "secret/b/5", "secret/c/6"];

#[test]
fn converts_legacy_grader_to_subtasks() {
    let fixture = create_timed_package("type: scoring", &GROUPED_CASES);
    // By default each case scores 1 point, and any failure makes the total 0.
    assert_eq!(["0", "6"].map(|failing_input| compute_partial_score(&fixture, failing_input)), [6, 0]);
    for (group, yaml) in [
        ("", "on_reject: continue\ngrader_flags: ignore_sample"),
        ("secret", "grader_flags: accept_if_any_accepted"),
        ("secret/a", "on_reject: break\ngrader_flags: min\naccept_score: 20"),
        ("secret/b", "grader_flags: avg always_accept\naccept_score: 50"),
        ("secret/c", "accept_score: 30"),
    ] {
        fixture.write_file(format!("p/data/{group}/testdata.yaml"), yaml);
    }
    assert_eq!(["1", "3", "4"].map(|failing_input| compute_partial_score(&fixture, failing_input)), [100, 80, 75]);
}

#[test]
fn supports_group_dependencies_and_validator_scores() {
    let fixture = create_timed_package(&format!("{VERSION_2025_YAML}type: scoring"), &GROUPED_CASES);
    for (group, yaml) in [
        ("a", "max_score: 20"),
        ("b", "max_score: 50\nscore_aggregation: sum\nrequire_pass: secret/a"),
        ("c", "max_score: 30\nscore_aggregation: min"),
    ] {
        fixture.write_file(format!("p/data/secret/{group}/test_group.yaml"), yaml);
    }
    assert_eq!(["1", "3", "4"].map(|failing_input| compute_partial_score(&fixture, failing_input)), [100, 30, 75]);
    if is_installed("python3") {
        let _snapshot = Snapshot::start();
        let write_validator = |file_name: &str, score: f64| {
            let source = format!("import sys\nprint({score}, file=open(sys.argv[3] + '{file_name}', 'w'))\nexit(42)");
            fixture.write_file("p/output_validator/check.py", source);
        };
        write_validator("score.txt", 10.0);
        assert_eq!(compute_partial_score(&fixture, "0"), 20 + 2 * 10 + 10);
        write_validator("score_multiplier.txt", 0.5);
        assert_eq!(compute_partial_score(&fixture, "0"), 20 + 25 + 15);
        write_validator("score.txt", 26.0);
        fixture.run_runner(&["p", "double"]).record_error();
    }
}

#[test]
fn group_dependencies_are_transitive() {
    let fixture = create_timed_package(&format!("{VERSION_2025_YAML}type: scoring"), &GROUPED_CASES);
    for (group, score, required_group) in [("a", 20, "sample"), ("b", 30, "secret/a"), ("c", 50, "secret/b")] {
        let yaml = format!("max_score: {score}\nrequire_pass: {required_group}");
        fixture.write_file(format!("p/data/secret/{group}/test_group.yaml"), yaml);
    }
    assert_eq!(
        ["1", "3", "4", "6"].map(|failing_input| compute_partial_score(&fixture, failing_input)),
        [0, 0, 20, 50]
    );
}

/// An output validator that accepts any number, and assigns it as the score.
const SCORING_VALIDATOR: &str = r#"read n || exit 43; [ "$n" -ge 0 ] || exit 43; echo $n > "$3score.txt"; exit 42"#;

#[test]
fn legacy_range_bounds_group_and_zero_score_is_accepted() {
    let cases = ["sample/1", "secret/a/0", "secret/a/30", "secret/a/5", "secret/b/10", "secret/b/3"];
    let fixture = create_timed_package("type: scoring\nvalidation: custom score", &cases);
    fixture.write_script("p/output_validators/check", SCORING_VALIDATOR);
    fixture.write_file("p/data/testdata.yaml", "range: 0 90\ngrader_flags: ignore_sample");
    fixture.write_file("p/data/secret/testdata.yaml", "grader_flags: sum");
    // The cases of `a` score 0, 60 and 10, and those of `b` score 20 and 6.
    for (aggregations, score) in [(["sum", "min"], 70 + 6), (["sum", "avg"], 70 + 13), (["min", "min"], 6)] {
        fixture.write_file("p/data/secret/a/testdata.yaml", format!("grader_flags: {}", aggregations[0]));
        fixture.write_file("p/data/secret/b/testdata.yaml", format!("range: 0 15\ngrader_flags: {}", aggregations[1]));
        let result = fixture.judge_solution(&["p", "double"]);
        assert_eq!([&result["verdict"], &result["score"]], [&json!("AC"), &json!(score)], "{aggregations:?}");
    }
    assert_contains(&fixture.run_runner(&["p", "double"]).assert_exit(0), &["6 of 90 points"]);
    // With `on_reject: break`, a rejected sample stops the judging despite `ignore_sample`.
    assert_eq!(compute_partial_score(&fixture, "1"), 0);
}

#[test]
fn rejects_inconsistent_scoring_keys() {
    for (file_name, text, expected) in [
        ("data/secret/a/test_group.yaml", "max_score: 101", "add up to 101"),
        ("data/secret/a/test_group.yaml", "max_score: 9\nscore_mode: absolute", "`score_mode` is not valid"),
        ("data/secret/a/2.yaml", "max_score: 5", "`max_score` is not valid for `data/secret/a/2`"),
        ("data/secret/testdata.yaml", "range: 0 100", "`max_score` is not valid for `data/secret/a`"),
        ("problem.yaml", "type: scoring\ngrading: {accept_score: 5}", "`grading.accept_score`"),
        ("problem.yaml", "limits: {compilation_memory: 4096}", "`compilation_memory` exceeds"),
    ] {
        let fixture = create_timed_package(&format!("{VERSION_2025_YAML}type: scoring"), &["secret/a/2"]);
        fixture.write_file("p/data/secret/a/test_group.yaml", "max_score: 100");
        fixture.write_file(format!("p/{file_name}"), text);
        let run_output = fixture.run_runner(&["p", "double"]);
        assert_eq!(run_output.exit_code, Some(2), "{text}");
        assert_contains(&run_output.stderr, &[expected]);
    }
}

#[test]
fn programs_can_read_their_data_files() {
    if !is_installed("python3") {
        return;
    }
    let fixture = create_timed_package(VERSION_2025_YAML, &["secret/3"]);
    fixture.write_file("p/include/default/tables/factor.bin", b"\x02\xff");
    fixture.write_file("p/include/python3/offset.txt", "0");
    let source = "print(open('tables/factor.bin', 'rb').read()[0] * int(input()) + int(open('offset.txt').read()))";
    fixture.write_file("p/submissions/accepted/reader.py", source);
    fixture.write_file("p/input_validators/listed/inputs.txt", "3\n4\n");
    fixture.write_script("p/input_validators/listed/run", r#"read n; grep -qx "$n" inputs.txt && exit 42"#);
    fixture.write_file("p/output_validator/outputs.txt", "6 8");
    let validator_source = "exit(42 if input() in open(__file__[:-7] + 'outputs.txt').read().split() else 43)";
    fixture.write_file("p/output_validator/main.py", validator_source);
    fixture.write_file("p/submissions/wrong_answer/seven.py", "print(7)");
    assert_eq!(judge_package_submissions(&fixture, "p").0, 0);

    // The accepted submission has the included files as the oracle too.
    fixture.write_file("six.py", "print(6 if input() == '3' else 7)");
    let result = fixture.judge_solution(&["stress", "six.py", "--problem", "p", "--input-format", "n; 3 <= n <= 4"]);
    assert_eq!(result["counterexample"]["expected"], "8\n");
    for args in [&["p", "double"][..], &["export", "p", "--format", "icpc", "--out", "exported"]] {
        let run_output = fixture.run_runner(args);
        assert_eq!(run_output.exit_code, Some(2), "{args:?}");
        assert_contains(&run_output.stderr, &["include/"]);
    }
}

#[test]
fn submissions_yaml_adds_to_predefined_rules() {
    let fixture = create_timed_package(VERSION_2025_YAML, &["secret/2", "secret/3"]);
    if !is_installed("python3") {
        return;
    }
    fixture.write_file("p/submissions/accepted/two/first.py", "print(4)");
    fixture.write_file("p/submissions/accepted/two/second.py", DOUBLING_SOURCE);
    for (main_file, exit_code) in [("second.py", 0), ("first.py", 1)] {
        let yaml = format!("accepted: {{permitted: [AC, WA], main_file: {main_file}}}");
        fixture.write_file("p/submissions/submissions.yaml", yaml);
        assert_eq!(judge_package_submissions(&fixture, "p").0, exit_code, "{main_file}");
    }
}

#[test]
fn domjudge_export_has_case_groups_and_entry_points() {
    if !is_installed("python3") {
        return;
    }
    let fixture = Fixture::new();
    fixture.write_cases("p", &["1", "2", "3"], "0");
    let subtask = "[[subtask]]\nname = 's'\nscore = 100\ncases = ['*']\nscoring = 'each'";
    fixture.write_file("p/problem.toml", format!("checker = 'check.py'\noracle = 'model.py'\n{subtask}"));
    fixture.write_file("p/constants.py", "ANSWER = '0'");
    fixture.write_file("p/model.py", "import constants\ninput()\nprint(constants.ANSWER)");
    fixture
        .write_file("p/check.py", "import constants, sys\nexit(open(sys.argv[2]).read().strip() != constants.ANSWER)");
    fixture.write_script("fail-on-2", "read n; echo $((n == 2))");
    fixture.run_runner(&["export", "p", "--format", "domjudge", "--out", "p.zip"]).assert_exit(0);

    let mut archive = zip::ZipArchive::new(File::open(fixture.get_path("p.zip")).unwrap()).unwrap();
    let names: Vec<_> = archive.file_names().map(|name| name.unwrap().into_owned()).collect();
    let solution_names: Vec<_> = names.iter().filter_map(|name| name.strip_prefix("submissions/accepted/")).collect();
    assert_eq!(solution_names, ["model/", "model/main.py", "model/constants.py"]);
    assert_eq!(archive.by_name("output_validators/validator/run").unwrap().unix_mode().unwrap() & 0o777, 0o755);
    for (number, score) in [(1, "33.333333333"), (2, "33.333333334"), (3, "33.333333333")] {
        let file = archive.by_name(&format!("data/secret/1-s/{number}/testdata.yaml")).unwrap();
        assert_contains(&std::io::read_to_string(file).unwrap(), &[&format!("accept_score: {score}\n")]);
    }
    for problem in ["p", "p.zip"] {
        assert_eq!(fixture.judge_solution(&[problem, "fail-on-2"])["score"], 66.66, "{problem}");
    }
}

#[test]
fn rejects_unsupported_features() {
    let _snapshot = Snapshot::start();
    for (file_name, text) in [
        ("problem.yaml", "type: multi-pass"),
        ("problem.yaml", "type: [submit-answer]"),
        ("problem.yaml", "problem_format_version: 2031-01"),
        ("problem.yaml", "validator_flag: x"),
        ("problem.yaml", "validator_flags: float_tolerance"),
        ("problem.yaml", "validator_flags: sloppy"),
        ("problem.yaml", "validation: custom"),
        ("problem.yaml", "type: scoring\ngrading: {objective: min}"),
        ("problem.yaml", "limits: {time_limit: 2}"),
        ("problem.yaml", "limits: {memory: -1}"),
        ("problem.yaml", "name: ["),
        ("data/secret/testdata.yaml", "grading: custom"),
        ("data/secret/testdata.yaml", "reject_score: 1"),
        ("data/secret/test_group.yaml", "static_validation_score: 5"),
        ("data/secret/2.files/map.txt", ""),
        ("data/secret/4.in", "4"),
        ("domjudge-problem.ini", "special_compare = float"),
    ] {
        let fixture = create_small_package();
        fixture.write_file(format!("p/{file_name}"), text);
        record_text(file_name, text);
        fixture.run_runner(&["p", "double"]).record_error();
    }
}

#[test]
fn verifies_submissions_against_directory_verdict() {
    if !is_installed("python3") {
        return;
    }
    let _snapshot = Snapshot::start();
    let fixture = create_small_package();
    for (name, text) in [
        ("accepted/double.py", DOUBLING_SOURCE),
        ("accepted/Double.kt", ""),
        ("wrong_answer/square.py", "print(int(input()) ** 2)"),
        ("run_time_error/late.py", "assert input() != '3'"),
        ("attic/old.py", DOUBLING_SOURCE),
    ] {
        fixture.write_file(format!("p/submissions/{name}"), text);
    }
    let (exit_code, rows) = judge_package_submissions(&fixture, "p");
    assert_eq!(exit_code, 0);
    assert_eq!(
        rows["accepted/double.py"]["time_limit_ms"], 1000.0,
        "a package's time limit must not be scaled for Python"
    );
    assert_eq!(get_case_verdicts(&rows["wrong_answer/square.py"]), ["WA"]);
    for name in ["accepted/Double.kt", "attic/old.py"] {
        record_text(name, rows[name]["reason"].as_str().unwrap());
    }

    // Format version 2025-09 forbids WA results for a `run_time_error` submission.
    fixture.write_file("p/problem.yaml", VERSION_2025_YAML);
    fixture.write_file("p/submissions/time_limit_exceeded/quick.py", DOUBLING_SOURCE);
    let yaml = "attic/{old,older}.py:\n  secret/*:\n    required: [WA]";
    fixture.write_file("p/submissions/submissions.yaml", yaml);
    fixture.run_runner(&["p"]).record_stdout(1);
}

#[test]
fn derives_time_limit_from_accepted_submissions() {
    if !is_installed("python3") {
        return;
    }
    let _snapshot = Snapshot::start().with_filter(r"\d[\d.]* m?s\b", "[TIME]");
    let fixture = create_package("limits: {time_multiplier: 60}", &["secret/2"]);
    fixture.run_runner(&["p", "double"]).record_error();
    // Embedding the temp path makes the source unique, which forces a cache miss.
    let slow_source =
        format!("import time\nwhile time.process_time() < 0.15: pass\n{DOUBLING_SOURCE} # {:?}", fixture.get_path(""));
    fixture.write_file("p/submissions/accepted/slow.py", slow_source);
    fixture.run_runner(&["p", "double"]).record_stderr(0);
    // The second run reads the limit from the cache, and prints no note.
    fixture.run_runner(&["p", "double"]).record_stderr(0);
    // 150 ms, divided by Python's time factor of 3 and multiplied by 60, exceeds 3 s.
    let limit_ms = fixture.judge_solution(&["p", "double"])["time_limit_ms"].as_f64().unwrap();
    assert!(limit_ms >= 4000.0 && limit_ms % 1000.0 == 0.0, "{limit_ms}");
    let (_, rows) = judge_package_submissions(&fixture, "p");
    assert!((12_000.0..180_000.0).contains(&rows["accepted/slow.py"]["time_limit_ms"].as_f64().unwrap()));
}

#[test]
fn applies_includes_constants_and_source_restrictions() {
    if !is_installed("python3") {
        return;
    }
    let _snapshot = Snapshot::start();
    let yaml = format!("{VERSION_2025_YAML}constants: {{factor: 2}}\nlanguages: [python3]\nlimits: {{code: 1}}");
    let fixture = create_timed_package(&yaml, &["secret/3"]);
    fixture.write_file("p/include/python3/rules.py", "FACTOR = {{factor}}");
    let source = "import rules\nprint(rules.FACTOR * int(input()))";
    fixture.write_file("mine.py", source);
    fixture.write_file("long.py", format!("{source}\n{}", "#".repeat(1024)));
    let (solutions, _) = fixture.run_report(&["p", "mine.py", "long.py"]);
    assert_eq!(get_column(&solutions, "verdict"), ["AC", "CE"]);
    fixture.write_file("p/problem.yaml", format!("{VERSION_2025_YAML}languages: [cpp]"));
    record_text("message", fixture.judge_solution(&["p", "mine.py"])["message"].as_str().unwrap());
}

#[test]
fn uses_accepted_submission_as_oracle() {
    if !is_installed("python3") {
        return;
    }
    let fixture = create_small_package();
    fixture.write_file("p/submissions/accepted/double.py", DOUBLING_SOURCE);
    fixture.write_script("wrong-above-40", "read n; echo $((n > 40 ? 0 : 2 * n))");
    let format_args = ["--input-format", "n; 1 <= n <= 99"];
    let result = fixture.judge_solution(&[&["stress", "wrong-above-40", "--problem", "p"], &format_args[..]].concat());
    assert_eq!(result["counterexample"]["expected"], "82\n");
}

#[test]
fn solution_cannot_read_package() {
    if cfg!(target_os = "linux") {
        let fixture = create_small_package();
        let data_directory = fixture.get_path("p/data");
        fixture.write_script("read-answer", &format!("read n; cat {}/*/$n.ans", data_directory.display()));
        assert_eq!(fixture.judge_solution(&["p", "read-answer"])["passed"], 0);
        assert_eq!(fixture.judge_solution(&["p", "read-answer", "--no-sandbox"])["passed"], 3);
    }
}

#[test]
fn reads_zipped_package_and_rejects_path_traversal() {
    let _snapshot = Snapshot::start();
    let fixture = create_small_package();
    let judge_zip = |names: [&str; 4]| {
        let mut writer = zip::ZipWriter::new(File::create(fixture.get_path("p.zip")).unwrap());
        for (name, text) in names.into_iter().zip(["", "1", "4", "8"]) {
            writer.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
            writer.write_all(text.as_bytes()).unwrap();
        }
        writer.finish().unwrap();
        fixture.run_runner(&["p.zip", "double"])
    };
    judge_zip(["p/problem.yaml", "p/.timelimit", "p/data/secret/1.in", "p/data/secret/1.ans"]).assert_exit(0);
    judge_zip(["problem.yaml", ".timelimit", "data/secret/1.in", "../../left"]).record_error();
    judge_zip(["a", "b", "1.in", "1.out"]).record_error();
}
