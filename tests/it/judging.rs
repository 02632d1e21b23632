//! Optional problem features: tolerances, named files, subtasks, validators and interactors.

use serde_json::{Value, json};

use crate::fixture::{Fixture, get_case_verdicts, get_column, get_failure_reason};
use crate::snapshot::{Snapshot, record_report, record_text};

/// Copies stdin to stdout, so each case's input determines the solution's output.
const ECHO_SCRIPT: &str = "cat";

#[test]
fn reports_and_optionally_allows_rounding_and_case_differences() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    fixture.write_script("echo", ECHO_SCRIPT);
    fixture.write_cases("reals", &["0.3333", "nan", "0.4"], "0.333333");
    fixture.write_cases("words", &["YES"], "Yes");
    let judge_echo = |args: &[&str]| fixture.judge_solution(&[args, &["echo", "--no-oracle"]].concat());
    record_text("reason", get_failure_reason(&judge_echo(&["reals"])));
    assert_eq!(get_case_verdicts(&judge_echo(&["reals", "--tolerance", "1e-4"])), ["AC", "WA", "WA"]);
    record_text("reason", get_failure_reason(&judge_echo(&["words"])));
    fixture.write_file("words/problem.toml", "ignore_case = true");
    fixture.run_runner(&["words", "echo"]).assert_exit(0);
}

#[test]
fn tolerance_and_checker_keep_maze_problem() {
    let fixture = Fixture::new();
    fixture.write_script("seven", "echo 7.0");
    fixture.run_runner(&["sample", "seven", "--tolerance", "1e-6"]).assert_exit(0);
    fixture.write_script("same", r#"[ "$(cat "$2")" = "$(cat "$3").0" ]"#);
    fixture.run_runner(&["sample", "seven", "--checker", "same"]).assert_exit(0);
}

#[test]
fn named_files_replace_standard_streams() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    fixture.write_cases("cases", &["secret"], "secret");
    fixture.write_file("cases/problem.toml", "input_file = 'a.in'\noutput_file = 'a.out'");
    fixture.write_script("files", "cp a.in a.out; echo noise");
    fixture.write_script("streams", ECHO_SCRIPT);
    fixture.write_script("link", &format!("ln -s {} a.out", fixture.get_path("cases/0.out").display()));
    fixture.write_script("pipe", "mkfifo a.out");
    let (solutions, _) = fixture.run_report(&["cases", "files", "streams", "link", "pipe"]);
    assert_eq!(solutions[0]["verdict"], "AC");
    assert!(solutions[1..].iter().all(|solution| solution["verdict"] != "AC"));
    record_text("reason", get_failure_reason(&solutions[1]));
    // An oracle may use either the named files or the standard streams.
    for oracle in ["files", "streams"] {
        fixture.run_runner(&["cases", "files", "--oracle", oracle]).assert_exit(0);
    }
    fixture.run_runner(&["cases", "files", "--output-file", "../a.out"]).record_error();
}

const SUBTASKS: &str = "
[[subtask]]
name = 'small'
score = 30
cases = ['small/*']
[[subtask]]
name = 'large'
score = 50
cases = ['large']
[[subtask]]
name = 'shared'
score = 20
cases = ['each/0', 'each/1', 'each/2']
scoring = 'each'
";

#[test]
fn scores_subtasks_by_minimum_or_per_case() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    fixture.write_script("echo", ECHO_SCRIPT);
    fixture.write_cases("cases/small", &["1", "1"], "1");
    fixture.write_cases("cases/large", &["1", "0", "1", "0"], "1");
    fixture.write_cases("cases/each", &["0", "1", "1"], "1");
    fixture.write_file("cases/problem.toml", SUBTASKS);
    for job_count in ["1", "4"] {
        let (solutions, stdout) = fixture.run_report(&["cases", "echo", "--jobs", job_count]);
        assert_eq!(solutions[0]["score"], 43.33);
        let scores = solutions[0]["subtasks"].as_array().unwrap().iter().map(|subtask| &subtask["score"]);
        assert_eq!(json!(scores.collect::<Vec<_>>()), json!([30, 0, 13.33]));
        let case_names = get_column(solutions[0]["cases"].as_array().unwrap(), "name");
        assert_eq!(case_names, ["each/0", "each/1", "each/2", "large/0", "large/1", "small/0", "small/1"]);
        record_report("stdout", &stdout);
    }
    assert_eq!(fixture.judge_solution(&["cases", "echo", "--shard", "1/2"])["score"], Value::Null);
    fixture.write_file("cases/problem.toml", SUBTASKS.replace("each/2", "each/3"));
    fixture.run_runner(&["cases", "echo"]).record_error();
}

#[test]
fn partial_run_has_no_score() {
    let fixture = Fixture::new();
    fixture.write_script("echo", ECHO_SCRIPT);
    fixture.write_cases("cases", &["1", "0", "1"], "1");
    assert_eq!(fixture.judge_solution(&["cases", "echo", "--no-oracle"])["score"], 66);
    let fail_fast_result = fixture.judge_solution(&["cases", "echo", "--no-oracle", "--fail-fast"]);
    assert_eq!(fail_fast_result["score"], Value::Null);
}

#[test]
fn counts_partial_scores_from_checker() {
    let fixture = Fixture::new();
    fixture.write_script("echo", ECHO_SCRIPT);
    fixture.write_cases("cases", &["1", "0.5", "0", "100"], "1");
    fixture.write_script("points", r#"echo debugging >&2; echo "points 0$(cat "$2") given" >&2; exit 7"#);
    let result = fixture.judge_solution(&["cases", "echo", "--checker", "points"]);
    assert_eq!(get_case_verdicts(&result), ["AC", "WA", "WA", "AC"]);
    assert_eq!(result["score"], 62);
}

#[test]
fn rejects_checker_that_fails_self_test() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    fixture.write_script("echo", ECHO_SCRIPT);
    fixture.write_cases("cases", &["2"], "1");
    let score_only_checker = r#"cmp -s "$2" "$3" && echo 1 || echo 0"#;
    let crashing_checker = format!(r#"grep -q '^[0-9]' "$2" || exit 3; {score_only_checker}"#);
    let lenient_checker = crashing_checker.replace("exit 3", "exit 1");
    for checker in [score_only_checker, &crashing_checker, &lenient_checker] {
        fixture.write_script("checker", checker);
        fixture.run_runner(&["cases", "echo", "--checker", "checker"]).record_error();
    }
    fixture.write_script("scribe", r#"read line || [ "$line" ] || exit 1; echo "$line" > "$2""#);
    fixture.run_runner(&["cases", "echo", "--interactor", "scribe"]).record_error();
    fixture.write_script("easy", "read line; echo 0 >&2");
    fixture.run_runner(&["cases", "echo", "--interactor", "easy"]).record_error();
}

#[test]
fn supports_checker_without_answers_and_icpc_protocol() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    fixture.write_script("echo", ECHO_SCRIPT);
    fixture.write_file("cases/1.in", "hello");
    fixture.write_script("same", r#"cmp -s "$1" "$2""#);
    fixture.run_runner(&["cases", "echo", "--checker", "same"]).assert_exit(0);
    fixture.write_script("icpc", r#"cmp -s "$1" - && exit 42; echo no good > "$3judgemessage.txt"; exit 43"#);
    fixture.run_runner(&["cases", "echo", "--checker", "icpc"]).record_error();
    fixture.write_script("silent", "");
    let args = ["cases", "echo", "silent", "--checker", "icpc", "--protocol", "icpc"];
    let (solutions, _) = fixture.run_report(&args);
    assert_eq!(solutions[0]["verdict"], "AC");
    record_text("reason", get_failure_reason(&solutions[1]));
}

#[test]
fn reports_case_rejected_by_validator_as_error() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    fixture.write_script("echo", ECHO_SCRIPT);
    fixture.write_cases("cases", &["1", "-1"], "1");
    fixture.write_file("cases/params.h", "#define LEAST 0\n");
    fixture.write_file("cases/validator/least.c", "#include \"../params.h\"\nint least() { return LEAST; }");
    let main_source = "#include <stdio.h>\nint least();\n\
        int main() { int n; scanf(\"%d\", &n); puts(\"too small\"); return n < least() ? 1 : 42; }";
    fixture.write_file("cases/validator/main.c", main_source);
    fixture.write_file("cases/problem.toml", "validator = 'validator'");
    fixture.run_runner(&["cases", "echo"]).record_error();
    fixture.run_runner(&["cases", "echo", "--case", "0"]).assert_exit(0);
}

#[test]
fn output_limit_scales_with_answer_size() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    fixture.write_script("long", "yes 123456789 | head -n 1000000");
    fixture.write_file("cases/1.in", "");
    fixture.run_runner(&["cases", "long", "--oracle", "long"]).assert_exit(0);
    fixture.run_runner(&["cases", "long", "--oracle", "long", "--output-limit", "1M"]).record_error();
}

#[test]
fn reads_alternative_case_layouts() {
    let fixture = Fixture::new();
    fixture.write_script("echo", ECHO_SCRIPT);
    for (layout_index, [input_pattern, answer_pattern]) in
        [["input#.txt", "output#.txt"], ["0#", "0#.a"], ["in/#.txt", "out/#.txt"], ["in/#.in", "out/#.out"]]
            .into_iter()
            .enumerate()
    {
        for (case_number, text) in [("1", "right"), ("2", "wrong")] {
            fixture.write_file(format!("{layout_index}/{}", input_pattern.replace('#', case_number)), text);
            fixture.write_file(format!("{layout_index}/{}", answer_pattern.replace('#', case_number)), "right");
        }
        let result = fixture.judge_solution(&[&layout_index.to_string(), "echo", "--no-oracle"]);
        assert_eq!(get_case_verdicts(&result), ["AC", "WA"], "{input_pattern}");
    }
    fixture.write_cases("0", &["right"], "right");
    fixture.write_file("0/input.txt", "not a case");
    assert_eq!(get_case_verdicts(&fixture.judge_solution(&["0", "echo", "--no-oracle"])), ["AC", "AC", "WA"]);
}

/// Returns the C source of an interactor that sends `n` from the input file and expects `2 * n`.
fn format_interactor_source(accept_code: i32, reject_code: i32) -> String {
    format!(
        "#include <stdio.h>\nint main(int argc, char **argv) {{ int n, twice;\n\
         fscanf(fopen(argv[1], \"r\"), \"%d\", &n); printf(\"%d\\n\", n); fflush(stdout);\n\
         if (scanf(\"%d\", &twice) == 1 && twice == 2 * n) {{ puts(\"bye\"); return {accept_code}; }}\n\
         fputs(\"not doubled\", stderr); return {reject_code}; }}"
    )
}

#[test]
fn interactive_verdict_follows_first_failure() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    fixture.write_file("cases/1.in", "21");
    fixture.write_script("right", "read n; echo $((2 * n)); read bye");
    fixture.write_script("wrong-then-crash", "read n; echo $n; read bye || exit 3");
    fixture.write_script("crash", "read n; exec >&-; sleep 0.2; exit 3");
    fixture.write_script("busy-loop", "read n; echo $((2 * n)); while :; do :; done");
    let unflushed_source = "#include <stdio.h>\nint main() { int n; scanf(\"%d\", &n); \
        printf(\"%d\\n\", 2 * n); scanf(\"%d\", &n); }";
    fixture.write_file("unflushed.c", unflushed_source);
    for (accept_code, reject_code) in [(0, 1), (42, 43)] {
        fixture.write_file("interactor.c", format_interactor_source(accept_code, reject_code));
        let solution_names = ["right", "wrong-then-crash", "crash", "busy-loop", "unflushed.c"];
        let flags = ["cases", "--interactor", "interactor.c", "--time-limit", "200ms"];
        let (solutions, _) = fixture.run_report(&[&flags[..], &solution_names].concat());
        assert_eq!(get_column(&solutions, "verdict"), ["AC", "WA", "RE", "TLE", "TLE"]);
        record_text("reason", get_failure_reason(&solutions[1]));
        let transcript = &solutions[1]["cases"][0]["failure"]["dialogue"];
        record_text("dialogue", &transcript.to_string());
        record_text("reason", get_failure_reason(&solutions[4]));
    }
}

#[test]
fn interactor_wait_is_not_idle_time_and_output_reaches_checker() {
    let fixture = Fixture::new();
    fixture.write_cases("cases", &["21"], "42");
    fixture.write_script("slow", r#"sleep 0.8; cat "$1"; echo; read reply; echo "$reply" > "$2""#);
    fixture.write_script("same", r#"[ "$(cat "$2")" = "$(cat "$3")" ]"#);
    fixture.write_script("right", "read n; echo $((2 * n))");
    fixture.write_script("wrong", "read n; echo $n");
    let args = ["cases", "right", "wrong", "--interactor", "slow", "--checker", "same"];
    let (solutions, _) = fixture.run_report(&[&args[..], &["--time-limit", "100ms"]].concat());
    assert_eq!(get_column(&solutions, "verdict"), ["AC", "WA"]);
}
