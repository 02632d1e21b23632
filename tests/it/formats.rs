//! End-to-end tests of problems that declare an input format.

use inputs::CompiledFormat;
use serde_json::Value;

use crate::fixture::{Fixture, get_repo_path, is_installed};
use crate::snapshot::{Snapshot, record_search_report, record_text};

const ARRAY_FORMAT: &str = "n; a[n]; 1 <= n <= 2e5; -1e9 <= a <= 1e9";

fn get_problem_path(path: &str) -> String {
    get_repo_path(&format!("tests/problems/{path}"))
}

/// Stress-tests `tests/problems/PROBLEM/wrong/SOLUTION_NAME`. Returns the first counterexample, and stdout.
#[track_caller]
fn find_counterexample(fixture: &Fixture, problem: &str, solution_name: &str, extra_args: &[&str]) -> (Value, String) {
    let (solution, problem) =
        (get_problem_path(&format!("{problem}/wrong/{solution_name}")), get_problem_path(problem));
    let args = ["stress", &solution, "--problem", &problem, "--seed", "1", "--fail-fast"];
    let (solutions, stdout) = fixture.run_report(&[&args, extra_args].concat());
    (solutions[0]["counterexample"].clone(), stdout)
}

#[test]
fn shrinks_each_wrong_solution_to_minimal_counterexample() {
    let fixture = Fixture::new();
    for (problem, solution_name, minimal_input) in [
        ("array", "empty_run.c", "1/-1"),
        ("array", "gives_up.c", "3/2 -1 2"),
        ("array", "overflow.c", "3/147483648 1000000000 1000000000"),
        ("tree", "from_root.c", "3/1 2 1/1 3 1"),
        ("tree", "path.c", "4/1 2 1/1 3 1/1 4 1"),
        ("grid", "square.c", "1 2/.#"),
        ("grid", "no_up.c", "2 3/#.#/###"),
        ("several", "no_reset.c", "2/1/1/1/1"),
        ("several", "neighbours.c", "1/3/1 2 1"),
    ] {
        let (counterexample, _) = find_counterexample(&fixture, problem, solution_name, &[]);
        assert_eq!(counterexample["input"], minimal_input.replace('/', "\n") + "\n", "{solution_name}");
    }
}

#[test]
fn explains_failure_with_format_variable_names() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    for (problem, solution_name) in [("array", "overflow.c"), ("several", "no_reset.c"), ("tree", "path.c")] {
        record_search_report(
            solution_name,
            &find_counterexample(&fixture, problem, solution_name, &["--html", "report.html"]).1,
        );
    }
    for element in fixture.read_file("report.html").split("<title>").skip(1) {
        record_text("title", element.split_once("</title>").unwrap().0);
    }
}

#[test]
fn accepts_inline_input_format() {
    let fixture = Fixture::new();
    let oracle_path = get_problem_path("array/oracle.c");
    let args = ["stress", &oracle_path, "--oracle", &oracle_path, "--input-format", ARRAY_FORMAT];
    let (solutions, stdout) = fixture.run_report(&[&args[..], &["--iterations", "50"]].concat());
    assert_eq!(solutions[0]["verdict"], "AC");
    assert!(stdout.contains("No sample case was available"), "{stdout}");
}

#[test]
fn shrinks_large_stored_case_in_under_200_runs() {
    let fixture = Fixture::new();
    let mut numbers = vec!["-7"; 200_000];
    [numbers[5], numbers[77_777], numbers[199_990]] = ["123456789", "555555555", "987654321"];
    fixture.write_file("cases/large.in", format!("200000\r\n{}", numbers.join(" ")));
    fixture.write_script("find-numbers", "tr '\\n' ' ' | grep -q '123456789 .*555555555 .*987654321'; echo $?");
    fixture.write_script("oracle", "read n; echo 1");
    let args = ["stress", "find-numbers", "--problem", "cases", "--oracle", "oracle", "--fail-fast"];
    let extra_args = ["--input-format", ARRAY_FORMAT, "--iterations", "1", "--shrink-time", "5m"];
    let counterexample = &fixture.judge_solution(&[&args[..], &extra_args].concat())["counterexample"];
    assert_eq!(counterexample["input"], "3\n123456789 555555555 987654321\n");
    assert!(counterexample["shrink_runs"].as_u64().unwrap() < 200, "{counterexample}");
}

#[test]
fn validator_filters_shrink_candidates() {
    let fixture = Fixture::new();
    let validator_path = fixture.write_script("two-or-more", "read n; [ $n -ge 2 ]");
    let (counterexample, _) = find_counterexample(&fixture, "array", "empty_run.c", &["--validator", &validator_path]);
    assert_eq!(counterexample["input"], "2\n-1 -1\n");
}

/// Each entry has a format, the constraints that its checktestdata program omits, and `VALID | INVALID` inputs.
/// Inputs are comma-separated, and `/` represents a newline.
const VALIDATOR_CASES: &[(&str, &[&str], &str)] = &[
    (
        "t; repeat t { n; a[n] }; 1 <= t <= 3; 0 <= n <= 3; sum(n) <= 4; |a| <= n; distinct(a)",
        &[],
        "2/2/-2 1/1/1, 1/0/ | 1/2/1 1, 1/1/2, 2/3/1 2 3/2/1 2, 1/2/1, 1/1/1/1",
    ),
    (
        "n; repeat n-1 { u v }; 1 <= n <= 9; 1 <= u, v <= n; tree(u, v)",
        &[],
        "4/1 2/4 3/3 1, 1 | 4/1 2/2 1/3 4, 2/1 3, 2/2 2",
    ),
    (
        "n m; repeat m { u v }; 1 <= n, m <= 9; 0 <= u, v < n; simple(u, v); connected(u, v); acyclic(u, v)",
        &["acyclic(u, v)"],
        "3 3/0 1/1 2/0 2 | 3 1/0 1, 2 2/0 1/0 1, 2 2/0 1/1 1",
    ),
    (
        "h w; repeat h { row }; 1 <= h, w <= 9; row in [.#A^-]; |row| = w; count(all row, \"A\") = 1",
        &[],
        "2 2/.#/A-, 1 2/^A | 1 2/AA, 1 2/.., 1 2/A, 1 2/Ab",
    ),
    (
        "q; repeat q { either { \"1\" x } or { \"10\" l r; l < r } or { \"end\"; q >= 2 } }; 1 <= q, x, l, r <= 9",
        &[],
        "3/1 5/10 1 2/end | 1/10 2 2, 1/2 1, 1/1 10, 1/end",
    ),
    (
        "repeat 1..2 { a b }; \"0 0\"; 0 <= a, b <= 9; (a - b) % 3 = 1; max(a, b) / 2 <= 4",
        &[],
        "0 2/4 0/0 0 | 0 0, 0 2/0 2/0 2/0 0, 2 0/0 0, 9 8/0 0, 0 2",
    ),
    (
        "n x; p[n]; y[1..3]; 1 <= n <= 9; permutation(p); 0 < x, y <= 1.5; decimals(x) <= 2
         decimals(y) <= 1; increasing(y); prime(n)",
        &["prime(n)"],
        "2 0.25/2 1/1 1.5 | 2 0/2 1/1, 2 0.125/2 1/1, 2 1/1 1/1, 2 1/1 3/1, 2 1/2 1/1 1",
    ),
    (
        "d k s; t; d in {N, NE}; k in {1, 5}; s in [ab]; 0 <= |s| <= k; t in [a ]; 1 <= |t| <= 3; s != t",
        &[],
        "NE 5 ab/a a, N 1/a | E 1/a, N 2/a, N 1 ab/a, N 1 a/a",
    ),
];

#[test]
fn checktestdata_agrees_with_format() {
    if !is_installed("pyctd") {
        return;
    }
    let fixture = Fixture::new();
    for (format_text, unchecked_constraints, inputs) in VALIDATOR_CASES {
        let format = CompiledFormat::parse(format_text).unwrap();
        let validator = format.export_checktestdata();
        assert_eq!(validator.unchecked_constraints, *unchecked_constraints);
        let program = validator.program.unwrap();
        fixture.write_file("validate.ctd", &program);
        let (valid_inputs, invalid_inputs) = inputs.split_once(" | ").unwrap();
        for (inputs, exit_code) in [(valid_inputs, 0), (invalid_inputs, 1)] {
            for input in inputs.split(", ").map(|input| input.replace('/', "\n") + "\n") {
                assert_eq!(format.read(input.as_bytes()).is_ok(), exit_code == 0, "{input}");
                fixture.write_file("input", &input);
                let run_output = fixture.run_command(fixture.create_command("pyctd").args(["validate.ctd", "input"]));
                assert_eq!(run_output.exit_code, Some(exit_code), "{program}\n{input}\n{run_output:#?}");
            }
        }
    }
}
