//! `--no-oracle`, `--oracle`, `--generator` and `--checker`, on an integer sum problem.

use crate::fixture::{Fixture, get_case_verdicts, is_installed};
use crate::snapshot::{Snapshot, record_search_report};

const SUM_SOURCE: &str =
    "#include <stdio.h>\nint main() { int s = 0, x; while (scanf(\"%d\", &x) == 1) s += x; printf(\"%d\\n\", s); }";

fn create_fixture() -> Fixture {
    let fixture = Fixture::new();
    fixture.write_file("sums/sample-1.in", "\u{feff}1 2\r\n");
    fixture.write_file("sums/sample-1.out", "3\r\n");
    fixture.write_file("sums/sample-2.in", "1 2 3\n");
    fixture.write_file("sums/sample-2.ans", "6\n");
    fixture.write_file("sum.c", SUM_SOURCE);
    fixture.write_script("first-two", "read a b c; echo $((a + ${b:-0}))");
    // Prints `1` between 1 and 9 times, depending on the seed.
    fixture.write_script("generate", "yes 1 | head -n $((9 - $1 % 9)) | xargs");
    fixture
}

#[test]
fn judges_with_answer_files_only() {
    let _snapshot = Snapshot::start();
    let fixture = create_fixture();
    fixture.run_runner(&["sums", "sum.c"]).assert_exit(0);
    fixture.run_runner(&["sums", "sum.c", "--no-oracle", "--exact"]).assert_exit(0);
    assert_eq!(get_case_verdicts(&fixture.judge_solution(&["sums", "first-two", "--no-oracle"])), ["AC", "WA"]);
    fixture.run_runner(&["sums", "--no-oracle"]).record_error();
    fixture.write_file("sums/3.in", "4");
    fixture.run_runner(&["sums", "sum.c", "--no-oracle"]).record_error();
}

#[test]
fn oracle_computes_answers_and_verifies_answer_files() {
    let _snapshot = Snapshot::start();
    let fixture = create_fixture();
    fixture.write_file("sums/3.in", "4 4 4");
    assert_eq!(
        get_case_verdicts(&fixture.judge_solution(&["sums", "first-two", "--oracle", "sum.c"])),
        ["WA", "AC", "WA"]
    );
    fixture.run_runner(&["sums", "sum.c", "--oracle", "first-two"]).record_error();
}

#[test]
fn checker_uses_testlib_protocol() {
    let fixture = create_fixture();
    fixture.write_script("within-three", r#"[ -s "$1" ] && [ $(($(cat "$3") - $(cat "$2"))) -le 3 ]"#);
    fixture.run_runner(&["sums", "first-two", "--checker", "within-three"]).assert_exit(0);
    for checker_script in
        ["echo too small >&2; exit 1", "exit 2", "exit 4", "echo partially correct >&2", "echo points 0.5 >&2; exit 7"]
    {
        let checker = fixture.write_script("checker", checker_script);
        assert_eq!(
            fixture.judge_solution(&["sums", "sum.c", "--checker", &checker])["verdict"],
            "WA",
            "{checker_script}"
        );
    }
}

#[test]
fn reports_jury_program_failure_as_error() {
    let _snapshot = Snapshot::start().without_quoted_lines();
    let fixture = create_fixture();
    for failing_script in ["exit 3", "kill -s SEGV $$", "yes"] {
        fixture.write_script("broken", &format!("echo last words >&2; {failing_script}"));
        for args in [
            &["sums", "sum.c", "--checker", "broken"][..],
            &["sums", "sum.c", "--oracle", "broken"],
            &["stress", "sum.c", "--oracle", "sum.c", "--generator", "broken"],
        ] {
            fixture.run_runner(args).record_error();
        }
    }
    fixture.write_file("bad.c", "oops");
    fixture.run_runner(&["sums", "sum.c", "--oracle", "bad.c"]).record_error().assert_error_contains(&["bad.c:1"]);
    if is_installed("python3") {
        fixture.write_file("checker.py", "1 / 0");
        fixture
            .run_runner(&["sums", "sum.c", "--checker", "checker.py"])
            .assert_error_contains(&["checker.py", "ZeroDivisionError"]);
    }
}

#[test]
fn stress_reports_smallest_generated_failure() {
    let _snapshot = Snapshot::start();
    let fixture = create_fixture();
    fixture.write_file("sums/problem.toml", "oracle = '../sum.c'\ngenerator = '../generate'");
    let (solutions, stdout) =
        fixture.run_report(&["stress", "first-two", "sum.c", "--save", "sums", "--iterations", "30"]);
    assert_eq!(solutions[0]["counterexample"]["input"], "1 1 1\n");
    assert!(solutions[1]["passed"] == 9 && solutions[1]["coverage"]["exhausted"] == true, "{}", solutions[1]);
    assert_eq!(solutions[0]["counterexample"]["shrinking"], "smallest_met");
    record_search_report("stdout", &stdout);
    assert_eq!(fixture.read_file("sums/001.out"), "3\n");
    fixture.run_runner(&["sums", "sum.c"]).assert_exit(0);
    fixture.run_runner(&["stress", "sum.c", "--oracle", "sum.c"]).record_error();
}

#[test]
fn flags_override_settings_and_unknown_key_is_error() {
    let _snapshot = Snapshot::start();
    let fixture = create_fixture();
    fixture.write_file("sums/problem.toml", "\u{feff}no_oracle = true\r\ntime_limit = 2\r\noutput_limit = '1B'\r\n");
    assert_eq!(fixture.judge_solution(&["sums", "sum.c"])["verdict"], "OLE");
    let result = fixture.judge_solution(&["sums", "sum.c", "--output-limit", "1K"]);
    assert_eq!((&result["verdict"], &result["time_limit_ms"]), (&"AC".into(), &2000.0.into()));
    fixture.write_file("sums/problem.toml", "time_limt = '2s'");
    fixture.run_runner(&["sums", "sum.c"]).record_error();
}
