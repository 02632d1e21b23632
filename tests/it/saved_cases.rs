//! The directories that `runner stress --save` and `gen --out` write.

use std::collections::HashSet;
use std::fs;

use crate::fixture::{Fixture, get_case_verdicts};
use crate::process::{GEN, RunOutput};

const FORMAT_FLAG: &str = "--input-format=a b; 1 <= a, b <= 100";
const SETTINGS: &str = "input_format = 'a b; 1 <= a, b <= 100'\noracle = '../sum'\n";

fn create_fixture() -> Fixture {
    let fixture = Fixture::new();
    fixture.write_script("sum", "read a b; echo $((a + b))");
    fixture.write_script("wrong", "echo 0");
    fixture
}

fn run_gen(fixture: &Fixture, args: &[&str]) -> RunOutput {
    fixture.run_command(fixture.create_command(GEN).arg("--seed=1").args(args))
}

fn save_counterexample(fixture: &Fixture, flags: &[&str]) -> RunOutput {
    fixture.run_runner(&[&["stress", "wrong", "--fail-fast"], flags].concat())
}

#[test]
fn where_restricts_cases_search_and_shrinking() {
    let fixture = create_fixture();
    fixture.write_file("problem/problem.toml", SETTINGS);
    fixture.write_file("problem/001.in", "1 1\n");
    let output = save_counterexample(&fixture, &["--problem=problem", "--save=problem", "--where=a > 40"]);
    assert!(!output.stderr.contains("001.in"), "{}", output.stderr);
    assert!(output.assert_exit(1).contains("--where 'a > 40'"));
    assert_eq!(fs::read_to_string(fixture.get_path("problem/002.in")).unwrap(), "41 1\n");
    for flags in [&["--where=a > 40"][..], &["--problem=problem", "--where=a > 100"]] {
        let output = save_counterexample(&fixture, flags);
        assert!(output.stderr.contains("--where"), "{}", output.stderr);
        output.assert_exit(2);
    }
}

#[test]
fn gen_writes_each_input_once() {
    let fixture = create_fixture();
    fixture.write_script("generate", "echo 1 $(($1 / 2 % 4))");
    for (directory, flags, expected_count) in
        [("mazes", ["--n=1", "--m=1"], 1), ("sums", ["--generator=generate", "--oracle=sum"], 4)]
    {
        let output = run_gen(&fixture, &[&["--count=12", "--out", directory], &flags[..]].concat());
        assert!(output.stderr.contains(&format!("{expected_count} of 12")), "{}", output.stderr);
        let paths = (1..).map(|number| fixture.get_path(format!("{directory}/{number:03}.in")));
        let inputs: Vec<_> = paths.map_while(|path| fs::read(path).ok()).collect();
        assert_eq!((inputs.len(), HashSet::<_>::from_iter(&inputs).len()), (expected_count, expected_count));
    }
    fixture.run_runner(&["sums", "sum"]).assert_exit(0);
}

#[test]
fn gen_skips_inputs_that_the_directory_has() {
    let fixture = create_fixture();
    fixture.write_script("generate", "echo 1 $1");
    fixture.write_file("sums/sample.in", "1 2\r\n");
    fixture.write_file("sums/sample.out", "3");
    // The second run finds its own files, and changes nothing.
    for _ in 0..2 {
        run_gen(&fixture, &["--generator=generate", "--oracle=sum", "--count=2", "--out=sums"]).assert_exit(0);
        assert_eq!(["sums/001.in", "sums/002.in"].map(|path| fixture.read_file(path)), ["1 1\n", "1 3\n"]);
    }
    fixture.write_file("mazes/only.in", "1 1 0 1 1 1 1");
    run_gen(&fixture, &["--n=1", "--m=1", "--out=mazes"]).assert_exit(0);
    assert!(!fixture.get_path("mazes/001.in").exists());
}

#[test]
fn saving_keeps_verdicts_of_existing_cases() {
    let fixture = create_fixture();
    fixture.write_file("sums/001.in", "12 34");
    fixture.write_file("sums/001.out", "46");
    // `read` fails on a line without a line break, which an input format would add.
    fixture.write_script("strict", "read a b && echo $((a + b))");
    save_counterexample(&fixture, &["--oracle=sum", FORMAT_FLAG, "--save=sums"]).assert_exit(1);
    assert_eq!(get_case_verdicts(&fixture.judge_solution(&["sums", "strict"])), ["RE", "AC"]);
}

#[test]
fn rejects_cases_that_would_break_the_directory() {
    let fixture = create_fixture();
    fixture.write_cases("answers", &["1 2"], "3");
    fixture.write_file("other-layout/input.txt", "1 2");
    fixture.write_file("other-layout/output.txt", "3");
    fixture.write_file("validated/problem.toml", format!("{SETTINGS}validator = '../wrong'"));
    fixture.write_file("package/problem.yaml", "");
    fixture.write_file("package/data/secret/1.in", "1 2");
    for (flags, expected) in [
        (&["--out=answers"][..], "--oracle"),
        (&["--out=other-layout", "--oracle=sum"], "input.txt"),
        (&["--out=validated/more", "--validator=sum"], "`validator`"),
        (&["--out=package/data/secret/more", "--oracle=sum"], "ICPC"),
    ] {
        run_gen(&fixture, &[flags, &[FORMAT_FLAG]].concat()).assert_error_contains(&[expected]);
    }
}

#[test]
fn new_directory_keeps_only_subtasks_that_it_covers() {
    let fixture = create_fixture();
    fixture.write_cases("problem/small", &["1 2"], "3");
    for (directory, selection, expected_score) in
        [("glob", "cases = ['small/*']", 100), ("empty", "where = 'a + b = 2'", 100), ("full", "where = 'a >= 1'", 7)]
    {
        let subtask = format!("[[subtask]]\nname = 'only'\nscore = 7\n{selection}");
        fixture.write_file("problem/problem.toml", format!("{SETTINGS}{subtask}"));
        run_gen(&fixture, &["--problem=problem", "--where=a > 1", "--out", directory]).assert_exit(0);
        assert_eq!(fixture.judge_solution(&[directory, "sum"])["score"], expected_score, "{directory}");
    }
    fixture
        .write_file("problem/problem.toml", format!("{SETTINGS}[[subtask]]\nname = 'a'\nscore = 7\ncases = ['small']"));
    save_counterexample(&fixture, &["--problem=problem", "--save=saved"]).assert_exit(1);
    fixture.run_runner(&["saved", "sum"]).assert_exit(0);
}

#[test]
fn subdirectory_follows_the_settings_of_its_problem() {
    let fixture = create_fixture();
    fixture.write_file("problem/problem.toml", SETTINGS);
    run_gen(&fixture, &["--out=problem/more/deep"]).assert_exit(0);
    assert!(!fixture.get_path("problem/more/deep/problem.toml").exists());
    fixture.write_file("problem/problem.toml", format!("{SETTINGS}time_limit = '3s'"));
    assert_eq!(fixture.judge_solution(&["problem/more/deep", "sum"])["time_limit_ms"], 3000.0);
    fixture.write_file("problem/more/problem.toml", "no_oracle = true");
    assert_eq!(fixture.judge_solution(&["problem/more/deep", "sum"])["time_limit_ms"], 1000.0);
}

#[test]
fn saves_counterexample_that_is_too_large_for_the_oracle() {
    let fixture = Fixture::new();
    fixture.write_script("count", "read n; i=0; while [ $i -lt $n ]; do i=$((i + 1)); done; echo $i");
    fixture.write_script("crash", "read n; [ $n -lt 1000000000000 ] && echo $n");
    let flags = ["--oracle=count", "--input-format=n; 1 <= n <= 1e12", "--fail-fast", "--shrink-time=1ms"];
    let result = fixture.judge_solution(&[&["stress", "crash", "--save=saved"], &flags[..]].concat());
    let path = result["counterexample"]["file"].as_str().unwrap();
    assert!(path.starts_with("saved/"), "{path}");
    assert_eq!(fixture.read_file(path), "1000000000000\n");
}

#[test]
fn refuses_other_limits_in_subdirectory_unless_its_settings_are_copy() {
    let fixture = create_fixture();
    fixture.write_cases("problem/more", &["1 2"], "3");
    fixture.write_file("problem/problem.toml", format!("{SETTINGS}time_limit = '2s'"));
    for (key, value) in [("time_limit", "5s"), ("memory_limit", "64M"), ("output_limit", "1M")] {
        fixture.write_file("problem/more/problem.toml", format!("{key} = '{value}'"));
        fixture.run_runner(&["problem", "sum"]).assert_error_contains(&["more/problem.toml", key]);
    }
    fixture.run_runner(&["problem", "sum", "--output-limit=2M"]).assert_exit(0);
    for text in ["time_limit = '2000ms'\nmemory_limit = '256M'".into(), format!("{SETTINGS}time_limit = '1s'")] {
        fixture.write_file("problem/more/problem.toml", text);
        assert_eq!(fixture.judge_solution(&["problem", "sum"])["time_limit_ms"], 2000.0);
    }
}
