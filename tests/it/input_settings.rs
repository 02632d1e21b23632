//! End-to-end tests of `reject_answer` and `final_newline`.

use crate::fixture::{Fixture, assert_contains};

/// Runs `gen`, and returns its exit code with its stdout and stderr.
fn run_gen(fixture: &Fixture, args: &[&str]) -> (Option<i32>, String) {
    let output = fixture.create_command(env!("CARGO_BIN_EXE_gen")).args(args).output().unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn assert_refused(fixture: &Fixture, args: &[&str], expected_message: &str) {
    let output = fixture.create_runner(args).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert_contains(&String::from_utf8_lossy(&output.stderr), &[expected_message]);
}

/// Returns the arguments of a problem in which only the multiples of 3 are valid.
fn list_problem_args(fixture: &Fixture) -> [&'static str; 6] {
    fixture.write_script("oracle.sh", "read n; if [ $((n % 3)) = 0 ]; then echo $n; else echo -1; fi");
    ["--input-format", "n; 1 <= n <= 12", "--oracle", "./oracle.sh", "--reject-answer", "-1"]
}

#[test]
fn stress_and_shrinking_skip_rejected_answers() {
    let fixture = Fixture::new();
    let problem_args = list_problem_args(&fixture);
    fixture.write_script("right.sh", "read n; echo $n");
    fixture.write_script("crash.sh", "read n; [ $n -lt 4 ] && echo $n");
    let args = ["stress", "./right.sh", "./crash.sh", "--seed", "1"];
    let (solutions, _) = fixture.run_report(&[&args[..], &problem_args].concat());
    let inputs = Vec::from_iter(solutions.iter().filter_map(|solution| solution["counterexample"]["input"].as_str()));
    assert_eq!((solutions.len(), inputs), (2, vec!["6\n"]));
}

#[test]
fn gen_replaces_rejected_answers() {
    let fixture = Fixture::new();
    let problem_args = list_problem_args(&fixture);
    let run_problem = |args: &[&str]| run_gen(&fixture, &[args, &problem_args].concat());
    assert_eq!(run_problem(&["--seed", "1", "--where", "n <= 5"]), (Some(0), "3\n".into()));
    fixture.write_script("generator.sh", "echo $(($1 % 4 + 1))");
    assert_eq!(run_problem(&["--seed", "1", "--generator", "./generator.sh"]), (Some(0), "3\n".into()));
    assert_eq!(run_problem(&["--suite", "--where", "n <= 5", "--out", "suite"]).0, Some(0));
    assert_eq!(fixture.read_file("suite/001.in"), "3\n");
    assert!(!fixture.get_path("suite/002.in").exists());
    let (exit_code, output) = run_gen(&fixture, &["--input-format", "n; n = 1", "--reject-answer", "-1"]);
    assert_eq!(exit_code, Some(2));
    assert_contains(&output, &["--oracle"]);
}

#[test]
fn stored_case_with_rejected_answer_is_invalid() {
    let fixture = Fixture::new();
    fixture.write_cases("cases", &["1\n"], "-1\n");
    let solution = fixture.write_script("solution.sh", "echo -1");
    assert_refused(&fixture, &["cases", &solution, "--reject-answer", "-1"], "the answer is `-1`");
    assert_refused(&fixture, &["sample", &solution, "--reject-answer", "-1"], "does not apply to the maze");
}

#[test]
fn inputs_end_without_line_break() {
    let fixture = Fixture::new();
    fixture.write_cases("cases", &["12\r\n"], "2\n");
    let counter = fixture.write_script("counter.sh", "wc -c");
    fixture.write_file("cases/problem.toml", "final_newline = false");
    assert_eq!(fixture.judge_solution(&["cases", &counter])["verdict"], "AC");
    assert_eq!(fixture.judge_solution(&["cases", &counter, "--input-format", "n; n = 12"])["verdict"], "AC");
    assert_refused(&fixture, &["export", "cases", "--format", "icpc", "--out", "icpc"], "final_newline");

    let problem_args = ["--input-format", "n; a[n]; 0 <= n <= 1; a = 7", "--final-newline", "false"];
    let args = [&problem_args[..], &["--seed", "1", "--where", "n = 1"]].concat();
    assert_eq!(run_gen(&fixture, &args), (Some(0), "1\n7".into()));
    let solution = fixture.write_script("solution.sh", "echo 3");
    let args = ["stress", &solution, "--oracle", &counter, "--save", "saved"];
    fixture.run_report(&[&args[..], &problem_args].concat());
    assert_eq!(fixture.read_file("saved/001.in"), "0");
    assert_eq!(fixture.judge_solution(&["saved", &counter])["verdict"], "AC");
}
