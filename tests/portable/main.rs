//! Smoke tests for non-Linux systems. Requires gcc, g++ and Python, but no shell.

#![cfg(not(target_os = "linux"))]

#[allow(dead_code)]
#[path = "../it/fixture.rs"]
mod fixture;
#[allow(dead_code)]
#[path = "../it/process.rs"]
mod process;
#[cfg(windows)]
mod windows;

use serde_json::Value;

use crate::fixture::{Fixture, assert_contains, get_column, get_failure_reason, get_repo_path, get_solution_path};
use crate::process::{GEN, JUDGE, MAZE, run_program};

/// Under Wine, waiting for a CPU core counts as idle time, so terminating solutions need a high time limit.
const LONG_TIME_LIMIT: &str = "--time-limit=20s";

/// Writes the C source file `name`, with `body` as the body of `main`.
fn write_c_program(fixture: &Fixture, name: &str, body: &str) {
    let headers = ["assert", "stdio", "stdlib", "string"].map(|header| format!("#include <{header}.h>\n"));
    let source = format!("{}int main(int argc, char **argv) {{ {body} }}\n", headers.concat());
    fixture.write_file(name, source);
}

#[test]
fn judge_passes_all_cases() {
    let result = Fixture::new().judge_solution(&[&get_repo_path("cases")]);
    assert_eq!([&result["passed"], &result["total"]], [100, 100]);
}

#[test]
fn seeded_maze_matches_linux() {
    let maze = run_program(GEN, &["--seed", "7", "--max-side", "4"], "").assert_exit(0);
    assert_eq!(maze, "4 4\n1 0 0 0\n0 1 1 0\n0 0 0 0\n0 0 0 1\n2 4 3 3\n");
    assert_eq!(run_program(JUDGE, &[""; 0], &maze).assert_exit(0), "2");
    assert_contains(&run_program(MAZE, &["show"], &maze).assert_exit(0), &["S"]);
}

#[test]
fn unsandboxed_run_requires_opt_in() {
    let fixture = Fixture::new();
    let mut runner = fixture.create_command(fixture::RUNNER);
    runner.args(["sample", &get_solution_path("ac/bfs.c")]).env_remove("XIAOHA_NO_SANDBOX");
    fixture.run_command(&mut runner).assert_error_contains(&["--no-sandbox", "XIAOHA_NO_SANDBOX"]);
    fixture.run_command(runner.env("XIAOHA_NO_SANDBOX", "1")).assert_exit(0);
}

#[test]
fn accepts_non_ascii_paths_with_spaces() {
    let fixture = Fixture::new();
    fixture.copy_file(&get_solution_path("ac/a_star.cpp"), "第一次 作业/解救 小哈.cpp");
    fixture.copy_file(&get_solution_path("ac/dijkstra.py"), "第二次 作业/迷宫.py");
    let args = ["sample", "第一次 作业/解救 小哈.cpp", "第二次 作业/迷宫.py", LONG_TIME_LIMIT];
    assert_eq!(get_column(&fixture.run_report(&args).0, "verdict"), ["AC", "AC"]);
}

/// Judges each of `paths`, asserts the verdict that its directory name specifies, and returns the results.
fn assert_verdicts<const COUNT: usize>(flags: &[&str], paths: [&str; COUNT]) -> [Value; COUNT] {
    let fixture = Fixture::new();
    let (solutions, _) =
        fixture.run_command_report(fixture.create_runner(&["sample"]).args(flags).args(paths.map(get_solution_path)));
    for (solution, path) in solutions.iter().zip(paths) {
        assert_eq!(solution["verdict"], path.split('/').next().unwrap().to_uppercase(), "{path}");
    }
    solutions.try_into().unwrap()
}

#[test]
fn reports_each_verdict() {
    let expected_tokens = [
        ("wa/counts_cells.c", r#""expected":"7""#),
        ("ce/missing_semicolon.c", "error"),
        ("re/assertion.c", "assertion"),
        ("re/exception.py", "Traceback"),
        ("mle/vector.cpp", "64 MiB"),
        ("ole/endless.c", "8 MiB"),
    ];
    let solutions = assert_verdicts(&[LONG_TIME_LIMIT, "--memory-limit=64M"], expected_tokens.map(|(path, _)| path));
    for (solution, (_, token)) in solutions.iter().zip(expected_tokens) {
        assert_contains(&solution.to_string(), &[token]);
    }

    let [exit_result] = assert_verdicts(&[LONG_TIME_LIMIT], ["re/exit_code.c"]);
    assert_contains(get_failure_reason(&exit_result), &[" 3"]);

    let [cpu_result, idle_result] = assert_verdicts(&[], ["tle/prints_then_spins.c", "tle/sleeper.c"]);
    assert_contains(get_failure_reason(&cpu_result), &["CPU"]);
    assert!(idle_result["cases"][0]["cpu_ms"].as_f64().unwrap() < idle_result["time_limit_ms"].as_f64().unwrap());
}

#[test]
fn stress_finds_maze_counterexample() {
    let result =
        Fixture::new().judge_solution(&["stress", &get_solution_path("wa/never_up.c"), "--seed=1", LONG_TIME_LIMIT]);
    assert_eq!(result["verdict"], "WA");
    assert_eq!(result["counterexample"]["input"], "2 1\n0\n0\n2 1 1 1\n");
}

#[test]
fn stress_shrinks_custom_format_input() {
    let fixture = Fixture::new();
    let template = "int n, a; scanf(\"%d\", &n); long long sum = 0; \
        while (n-- && scanf(\"%d\", &a)) sum += ADDED; printf(\"%lld\\n\", sum); return 0;";
    write_c_program(&fixture, "right.c", &template.replace("ADDED", "a"));
    write_c_program(&fixture, "wrong.c", &template.replace("ADDED", "a % 10"));
    let format_flag = "--input-format=n; a[n]; 1 <= n <= 3; 1 <= a <= 12";
    let result =
        fixture.judge_solution(&["stress", "wrong.c", "--oracle=right.c", format_flag, "--seed=1", LONG_TIME_LIMIT]);
    assert_eq!(result["counterexample"]["input"], "1\n10\n");
}

#[test]
fn generated_cases_use_lf_line_endings() {
    let fixture = Fixture::new();
    fixture.write_file("make.py", "import sys\nprint(2)\nprint(len(sys.argv[1]), 4)");
    fixture.write_file("solve.py", "input()\nprint(*input().split(), sep='\\n')");
    let mut command = fixture.create_command(GEN);
    command.args(["--generator", "make.py", "--oracle", "solve.py", "--seed", "1"]);
    fixture.run_command(command.args(["--count", "1", "--out", "made", "--no-sandbox"])).assert_exit(0);
    assert_contains(&fixture.read_file("made/001.in"), &["2\n", " 4\n"]);
    assert!(fixture.read_file("made/001.out").ends_with("\n4\n"));
    fixture.run_runner(&["made", "solve.py", "--exact", LONG_TIME_LIMIT]).assert_exit(0);
}

#[test]
fn supports_file_input_and_output() {
    let fixture = Fixture::new();
    fixture.write_cases("cases", &["21\n"], "42\n");
    let body = "int n; fscanf(fopen(\"a.in\", \"r\"), \"%d\", &n); \
        fprintf(fopen(\"a.out\", \"w\"), \"%d\\n\", 2 * n); return 0;";
    write_c_program(&fixture, "files.c", body);
    let flags = ["--input-file", "a.in", "--output-file", "a.out", "--exact", "--no-oracle"];
    fixture.run_runner(&[&["cases", "files.c"], &flags[..]].concat()).assert_exit(0);
}

#[test]
fn judges_interactive_solutions() {
    let fixture = Fixture::new();
    fixture.write_file("cases/1.in", "21");
    let interactor_body = "int n, twice; fscanf(fopen(argv[1], \"r\"), \"%d\", &n); \
        printf(\"%d\\n\", n); fflush(stdout); return scanf(\"%d\", &twice) != 1 || twice != 2 * n;";
    write_c_program(&fixture, "interactor.c", interactor_body);
    fixture.write_file("right.py", "print(2 * int(input()))");
    fixture.write_file("wrong.py", "print(input())");
    write_c_program(&fixture, "unflushed.c", "int n; scanf(\"%d\", &n); puts(\"42\"); scanf(\"%d\", &n);");
    let (solutions, _) =
        fixture.run_report(&["cases", "right.py", "wrong.py", "--interactor=interactor.c", LONG_TIME_LIMIT]);
    assert_eq!(get_column(&solutions, "verdict"), ["AC", "WA"]);
    let deadlock_result = fixture.judge_solution(&["cases", "unflushed.c", "--interactor=interactor.c"]);
    assert_eq!(deadlock_result["verdict"], "TLE");
    assert_contains(get_failure_reason(&deadlock_result), &["flush"]);
}
