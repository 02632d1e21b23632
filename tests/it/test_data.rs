//! `gen` for non-maze problems, using a generator or an input format.

use std::fs;

use crate::fixture::{Fixture, assert_contains};
use crate::process::{GEN, RunOutput};
use crate::snapshot::Snapshot;

const INPUT_FORMAT: &str = "n; a[n]; 1 <= n <= 300; 1 <= a <= 1000";

fn create_fixture() -> Fixture {
    let fixture = Fixture::new();
    fixture.write_script("count", "wc -w");
    fixture.write_script("repeat", "echo $1; yes $2 | head -n $1 | xargs");
    fixture
}

fn run_gen(fixture: &Fixture, args: &[&str]) -> RunOutput {
    fixture.run_command(fixture.create_command(GEN).args(args))
}

fn read_inputs(fixture: &Fixture, directory: &str) -> Vec<String> {
    let paths = (1..).map(|case_number| fixture.get_path(format!("{directory}/{case_number:03}.in")));
    paths.map_while(|path| fs::read_to_string(path).ok()).collect()
}

#[test]
fn format_generates_input_of_max_size() {
    let _snapshot = Snapshot::start();
    let fixture = create_fixture();
    let run_with_format =
        |extra_args: &[&str]| run_gen(&fixture, &[&["--input-format", INPUT_FORMAT], extra_args].concat());
    let max_input = run_with_format(&["--seed", "7"]).assert_exit(0);
    assert_eq!(max_input.split_whitespace().count(), 301);
    assert_eq!(run_with_format(&["--seed", "7"]).assert_exit(0), max_input);
    assert_ne!(run_with_format(&["--seed", "8"]).assert_exit(0), max_input);
    assert!(run_with_format(&["--where", "n <= 10"]).assert_exit(0).starts_with("10\n"));
    run_with_format(&["--where", "k <= 10"]).record_error();
    run_with_format(&["--n", "5"]).record_error();
    run_gen(&fixture, &["--where", "n <= 10"]).record_error();
}

#[test]
fn format_and_oracle_generate_gradable_suite() {
    let _snapshot = Snapshot::start();
    let fixture = create_fixture();
    let args = ["--input-format", INPUT_FORMAT, "--oracle", "count", "--suite", "--out", "data"];
    run_gen(&fixture, &args).assert_exit(0);
    run_gen(&fixture, &args).assert_exit(0);
    let inputs = read_inputs(&fixture, "data");
    assert!((10..=50).contains(&inputs.len()), "{} cases", inputs.len());
    assert!(inputs[0].starts_with("1\n") && inputs[inputs.len() - 1].starts_with("300\n"));
    assert_eq!(fixture.read_file("data/001.out").trim(), "2");
    assert!(!fixture.read_file("data/001.desc").trim().is_empty());
    assert_contains(&fixture.read_file("data/problem.toml"), &[INPUT_FORMAT, "oracle = \"../count\""]);
    fixture.run_runner(&["data", "count"]).assert_exit(0);
    fixture.write_file("data/bad.in", "1\n0\n");
    fixture.run_runner(&["data", "count"]).record_error();
}

#[test]
fn suite_covers_each_subtask_and_satisfies_validator() {
    let fixture = create_fixture();
    fixture.write_script("odd-length", "read n; [ $((n % 2)) = 1 ]");
    let subtasks = "[[subtask]]\nname = 'middle'\nscore = 40\nwhere = '101 <= n <= 103'\n\
        [[subtask]]\nname = 'any'\nscore = 60\nwhere = 'n <= 300'";
    let jury_settings = "oracle = '../count'\nvalidator = '../odd-length'";
    fixture.write_file("data/problem.toml", format!("input_format = '{INPUT_FORMAT}'\n{jury_settings}\n{subtasks}"));
    run_gen(&fixture, &["--problem", "data", "--suite"]).assert_exit(0);
    fixture.write_script("short-only", "head -c 600 | wc -w");
    assert_eq!(fixture.judge_solution(&["data", "count"])["score"], 100);
    assert_eq!(fixture.judge_solution(&["data", "short-only"])["score"], 40);
}

#[test]
fn passes_generator_arguments_and_stores_oracle_answers() {
    let fixture = create_fixture();
    let settings = "generator = '../repeat'\ngenerator_args = '3 {seed}'\noracle = '../count'";
    fixture.write_file("data/problem.toml", settings);
    run_gen(&fixture, &["--problem", "data", "--seed", "7", "--count", "2", "--out", "more"]).assert_exit(0);
    assert_eq!(read_inputs(&fixture, "more"), ["3\n7 7 7\n", "3\n8 8 8\n"]);
    assert_eq!(fixture.read_file("more/002.out").trim(), "4");
    fixture.run_runner(&["more", "count"]).assert_exit(0);
}

#[test]
fn cases_generated_from_package_keep_its_settings() {
    let fixture = create_fixture();
    fixture.write_file("p/problem.yaml", "validator_flags: float_tolerance 1e-3");
    fixture.write_file("p/.timelimit", "3");
    fixture.write_cases("p/data/secret", &["1 1"], "2");
    fs::rename(fixture.get_path("p/data/secret/0.out"), fixture.get_path("p/data/secret/0.ans")).unwrap();
    let args = ["--problem", "p", "--input-format", INPUT_FORMAT, "--oracle", "count", "--out", "more"];
    run_gen(&fixture, &args).assert_exit(0);
    fixture.write_script("nearly", "echo $(wc -w).0001");
    assert_eq!(fixture.judge_solution(&["more", "nearly"])["time_limit_ms"], 3000.0);
    fixture.run_runner(&["more", "nearly"]).assert_exit(0);
}

#[test]
fn jury_error_writes_no_cases() {
    let _snapshot = Snapshot::start();
    let fixture = create_fixture();
    fixture.write_script("fragile", "read n; [ $n -lt 4 ]");
    for flags in [
        &["--oracle", "fragile"][..],
        &["--oracle", "count", "--validator", "fragile"],
        &["--input-format", "n; a[n]; 1 <= n, a <= 2"],
        &["--oracle", "count", "--generator-args", "2 2"],
    ] {
        let args = ["--generator", "repeat", "--seed", "1", "--count", "5", "--out", "data"];
        let generator_args =
            if flags.contains(&"--generator-args") { &[][..] } else { &["--generator-args", "{seed} 1"] };
        run_gen(&fixture, &[&args[..], generator_args, flags].concat()).record_error();
        assert!(!fixture.get_path("data").exists());
    }
}

#[test]
fn rejects_mixing_mazes_and_other_problems() {
    let _snapshot = Snapshot::start();
    let fixture = create_fixture();
    fixture.write_cases("sums", &["1 2"], "3");
    run_gen(&fixture, &["--seed", "1", "--out", "sums"]).record_error();
    fixture.write_file("sums/problem.toml", "no_oracle = true");
    run_gen(&fixture, &["--seed", "1", "--out", "sums"]).record_error();
    run_gen(&fixture, &["--input-format", INPUT_FORMAT, "--seed", "1", "--count", "2", "--out", "sample"])
        .record_error();
}
