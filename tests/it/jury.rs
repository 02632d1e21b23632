//! The self-tests of oracles, checkers and interactors, maze detection, and flags that do not apply.

use crate::fixture::{Fixture, get_case_verdicts, get_column};
use crate::process::{GEN, RunOutput, SAMPLE};

const FORMAT_FLAG: &str = "--input-format=n; 1 <= n <= 9";

fn run_gen(fixture: &Fixture, args: &[&str]) -> RunOutput {
    fixture.run_command(fixture.create_command(GEN).args(args))
}

#[test]
fn refuses_oracle_that_prints_nothing_or_ignores_input() {
    let fixture = Fixture::new();
    fixture.write_file("cases/1.in", "5\n");
    for (script, message) in [("read n", "printed nothing"), ("echo 0", "never reads"), ("echo $$", "never reads")] {
        fixture.write_script("oracle", script);
        fixture.run_runner(&["cases", "oracle", "--oracle=oracle"]).assert_error_contains(&[message]);
        fixture.run_runner(&["stress", "oracle", "--oracle=oracle", FORMAT_FLAG]).assert_error_contains(&[message]);
        run_gen(&fixture, &[FORMAT_FLAG, "--oracle=oracle", "--suite", "--out=new"]).assert_error_contains(&[message]);
        assert!(!fixture.get_path("new").exists());
    }
}

#[test]
fn accepts_oracle_with_empty_or_constant_answers() {
    let fixture = Fixture::new();
    fixture.write_script("rare", "read n; [ $n != 7 ] || echo found");
    fixture.write_script("constant", "read n; echo NO");
    fixture.run_runner(&["stress", "constant", "--oracle=rare", FORMAT_FLAG, "--fail-fast"]).assert_exit(1);
    fixture.run_runner(&["stress", "constant", "--oracle=constant", FORMAT_FLAG]).assert_exit(0);
    fixture.write_file("cases/1.in", "1\n");
    fixture.write_file("cases/2.in", "7\n");
    fixture.run_runner(&["cases", "rare", "--oracle=rare", "--case=1"]).assert_exit(0);
    fixture.write_script("named", "cat a.in");
    fixture.run_runner(&["cases", "named", "--oracle=named", "--input-file=a.in"]).assert_exit(0);
    fixture.write_script("hello", "echo hello");
    fixture.write_file("no-input/1.in", "\n");
    fixture.run_runner(&["no-input", "hello", "--oracle=hello"]).assert_exit(0);
}

#[test]
fn runs_oracle_once_per_uncached_case() {
    let fixture = Fixture::new();
    for index in 0..3 {
        fixture.write_file(format!("cases/{index}.in"), format!("{index}\n{}", "x".repeat(13 << 20)));
    }
    fixture.write_script("oracle", &format!("read n; echo $n; printf x >> {}", fixture.get_path("log").display()));
    fixture.write_script("first", "read n; echo $n");
    fixture.write_script("second", "echo 2");
    let (solutions, _) = fixture.run_report(&["cases", "first", "second", "--oracle=oracle", "--no-sandbox"]);
    assert_eq!(get_case_verdicts(&solutions[0]), ["AC", "AC", "AC"]);
    assert_eq!(get_case_verdicts(&solutions[1]), ["WA", "WA", "AC"]);
    assert_eq!(fixture.read_file("log"), "xxx");
}

#[test]
fn distinguishes_printed_verdict_from_lenient_checker() {
    let fixture = Fixture::new();
    fixture.write_script("echo", "cat");
    fixture.write_cases("cases", &["13\n"], "12\n");
    let run_checker = |script: &str| {
        let prefix = r#"read n < "$2"; case $n in "" | *[!0-9]*) exit 1;; esac"#;
        fixture.write_script("checker", &format!("{prefix}; {script}"));
        fixture.run_runner(&["cases", "echo", "--checker=checker"])
    };
    for script in [
        "[ $n = 12 ] && echo 正确 || echo 错误",
        "[ $n = 12 ] && echo score 100 || echo score 0",
        "[ $n -lt 50 ] || exit 1; [ $n = 12 ] || echo Wrong answer >&2",
    ] {
        run_checker(script).assert_error_contains(&["exited with code 0"]);
    }
    for script in ["true", "echo read $n", "[ $n = 12 ] && echo ok same >&2 || echo ok different >&2"] {
        run_checker(script).assert_exit(0);
    }
}

#[test]
fn right_answer_sets_checker_scale() {
    let fixture = Fixture::new();
    fixture.write_script("echo", "cat");
    fixture.write_script("points", r#"read n < "$2"; echo "points $n" >&2; exit 7"#);
    for (max_points, expected_score) in [("100", 1), ("10", 10), ("1", 100)] {
        fixture.write_cases("cases", &["1"], max_points);
        assert_eq!(fixture.judge_solution(&["cases", "echo", "--checker=points"])["score"], expected_score);
    }
}

#[test]
fn measures_checker_scale_on_every_case() {
    let fixture = Fixture::new();
    fixture.write_script("ten", "echo 10");
    fixture.write_script("points", r#"read n < "$2"; echo "points $n" >&2; exit 7"#);
    fixture.write_cases("cases", &["1", "2", "3", "4", "5", "6"], "10");
    fixture.write_file("cases/5.out", "20");
    fixture.run_runner(&["cases", "ten", "--checker=points"]).assert_error_contains(&["both 10 and 20"]);
}

#[test]
fn refuses_points_whose_maximum_is_unknown() {
    let fixture = Fixture::new();
    fixture.write_file("cases/1.in", "1\n");
    for points in ["1", "10", "100", "150"] {
        fixture.write_script(&format!("print{points}"), &format!("echo {points}"));
    }
    let report_points = r#"case $n in "" | *[!0-9]*) exit 1;; esac; echo "points $n" >&2; exit 7"#;
    fixture.write_script("checker", &format!(r#"read n < "$2"; {report_points}"#));
    fixture.write_script("interactor", &format!("read n; {report_points}"));
    for flag in ["--checker=checker", "--interactor=interactor"] {
        for solution in ["print1", "print10", "print150"] {
            fixture.run_runner(&["cases", solution, flag]).assert_error_contains(&["no right answer shows"]);
        }
        fixture.run_runner(&["cases", "print100", flag]).assert_exit(0);
    }
    for (oracle, expected_score) in [("print1", 100), ("print10", 10), ("print100", 1)] {
        let result = fixture.judge_solution(&["cases", "print1", "--interactor=interactor", "--oracle", oracle]);
        assert_eq!(result["score"], expected_score);
    }
}

#[test]
fn interactor_protocol_follows_exit_code() {
    let fixture = Fixture::new();
    fixture.write_file("cases/1.in", "7\n");
    fixture.write_script("right", "read n; echo is $n");
    fixture.write_script("wrong", "read n; echo is 0");
    for script in [
        "[ \"$n\" = 7 ] # Exercises 42 and 43",
        "[ -f \"$2\" ] || exit 3; [ \"$n\" = 7 ]; exit $((6 * 7 + $?))",
        "[ \"$word\" = is ] || exit 3; [ $n = 7 ]; exit $((6 * 7 + $?))",
    ] {
        fixture.write_script("interactor", &format!("cat \"$1\"; read word n; {script}"));
        let (solutions, _) = fixture.run_report(&["cases", "right", "wrong", "--interactor=interactor"]);
        assert_eq!(get_column(&solutions, "verdict"), ["AC", "WA"], "{script}");
    }
}

#[test]
fn cases_decide_whether_problem_is_maze() {
    let fixture = Fixture::new();
    fixture.write_script("seven", "echo 7");
    // The last input parses as a maze, whose answer would be 0.
    fixture.write_cases("other", &["3 4", "2 5", "1 1\n7\n1 1 1 1"], "7");
    fixture.write_cases("mazes", &["1", "2", "3", "4", "5", SAMPLE], "7");
    for flag in ["--jobs=1", "--title=x", "--tolerance=0.1"] {
        fixture.run_runner(&["other", "seven", flag]).assert_exit(0);
        fixture.run_runner(&["mazes", "seven", flag]).assert_error_contains(&["0.in"]);
    }
    fixture.run_runner(&["mazes/1.in", "seven"]).assert_error_contains(&["1.in"]);
}

#[test]
fn refuses_flags_that_do_not_apply() {
    let fixture = Fixture::new();
    fixture.write_script("seven", "echo 7");
    for args in [
        &["sample", "seven", "--generator=seven"][..],
        &["sample", "seven", "--protocol=icpc"],
        &["sample", "seven", "--sanitize"],
        &["sample", "seven", "--checker=seven", "--exact"],
        &["sample", "seven", "--no-oracle", "--max-side=9"],
        &["sample", "--input-file=a.in"],
        &["stress", "seven", "--generator-args=1"],
        &["stress", "seven", "--oracle=seven", FORMAT_FLAG, "--m=5"],
    ] {
        let flag = args.last().unwrap().split('=').next().unwrap();
        fixture.run_runner(args).assert_error_contains(&[&format!("{flag} applies only")]);
    }
    run_gen(&fixture, &[FORMAT_FLAG, "--oracle=seven"]).assert_error_contains(&["--oracle applies only"]);
    run_gen(&fixture, &["--validator=seven"]).assert_error_contains(&["--validator applies only"]);
}
