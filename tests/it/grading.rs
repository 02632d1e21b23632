//! `runner CASES` with zero, one or many solutions.

use std::fs;
use std::os::unix::fs::symlink;

use crate::fixture::{
    Fixture, RUNNER, find_suggested_commands, get_case_verdicts, get_column, get_repo_path, get_solution_path,
};
use crate::maze_parsing::{INVALID_MAZES, list_sample_variants, list_utf16_variants};
use crate::process::SAMPLE;
use crate::snapshot::{Snapshot, record_report, record_text};
use crate::submissions::record_gradebook;

const UNSOLVABLE_MAZE: &str = "1 3\n0 1 0\n1 1 1 3\n";

#[test]
fn bundled_judge_passes_suite() {
    let _snapshot = Snapshot::start();
    Fixture::new().run_runner(&[&get_repo_path("cases")]).record_stdout(0);
}

#[test]
fn compares_bundled_judge_output_exactly() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    // Copy with `cp`: a concurrent fork could inherit an in-process write descriptor and cause ETXTBSY.
    assert!(fixture.create_command("cp").args([RUNNER, "runner"]).status().unwrap().success());
    let run_copied_runner = || fixture.run_command(fixture.create_command(fixture.get_path("runner")).arg("sample"));
    run_copied_runner().record_error();
    fixture.write_script("judge", "printf 8");
    run_copied_runner().record_stdout(1);
    fixture.write_script("judge", "echo 7");
    run_copied_runner().record_stdout(1);
}

#[test]
fn finds_cases_recursively_in_natural_order() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    for name in ["10.in", "2.in", "deep/1.5.in", "UPPER.IN", "._2.in", ".git/3.in", "notes.txt"] {
        fixture.write_file(format!("cases/{name}"), SAMPLE);
    }
    let list_case_names =
        |args: &[&str]| get_column(fixture.judge_solution(args)["cases"].as_array().unwrap(), "name").join(" ");
    assert_eq!(list_case_names(&["cases"]), "2 10 UPPER deep/1.5");
    assert_eq!(list_case_names(&["cases", "--shard", "1/3"]), "2 deep/1.5");
    assert_eq!(list_case_names(&["cases", "--shard", "2/3"]), "10");
    assert_eq!(list_case_names(&["cases", "--case", "deep/1.5"]), "deep/1.5");
    assert_eq!(list_case_names(&["cases/10.in"]), "10");
    fixture.run_runner(&["cases", "--shard", "5/5"]).record_error();
    fixture.run_runner(&["cases", "--shard", "0/2"]).record_error();
}

#[test]
fn reports_invalid_cases_as_errors() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    fixture.run_runner(&["missing"]).record_error();
    fixture.write_file("empty/notes.txt", "");
    fixture.run_runner(&["empty"]).record_error();
    fixture.write_file("sample/001.ans", "8\n");
    fixture.write_file("sample/002.in", "2 2\n0 0\n0 x\n1 1 2 2\n");
    fixture.run_runner(&["sample"]).record_error();

    fixture.write_file("huge/1.in", "");
    fs::File::options().write(true).open(fixture.get_path("huge/1.in")).unwrap().set_len(1 << 30).unwrap();
    fixture.run_runner(&["huge"]).record_error();
    fixture.write_file("looped/1.in", SAMPLE);
    symlink(".", fixture.get_path("looped/again")).unwrap();
    fixture.run_runner(&["looped"]).record_error();
}

#[test]
fn bundled_judge_ignores_custom_no_path_output() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    fixture.write_file("cases/1.in", UNSOLVABLE_MAZE);
    fixture.run_runner(&["cases", "--command", "echo 99999999"]).assert_exit(0);
    fixture.write_file("cases/1.out", "No Way!\n");
    fixture.write_file("cases/2.in", format!("1 60\n{}\n1 1 1 60\n", "1 ".repeat(60)));
    fixture.write_file("cases/problem.toml", "no_path = 'No Way!'");
    fixture.run_runner(&["cases"]).record_error();
    fixture.run_runner(&["cases", "--max-side", "100"]).assert_exit(0);
    fixture.run_runner(&["cases", "--max-side", "100", "--command", "echo No Way!"]).assert_exit(0);
    fixture.run_runner(&["cases", "--max-side", "100", "--command", "echo no way!"]).assert_exit(1);
}

#[test]
fn explains_failure_and_suggests_reproducing_command() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    fixture.write_file("sample/001.desc", "the book's own maze\n");
    fixture.copy_file(&get_solution_path("wa/prompts.c"), "my 迷宫.c");
    let stdout = fixture.run_runner(&["sample", "my 迷宫.c", "--time-limit", "1500ms"]).assert_exit(1);
    record_report("stdout", &stdout);

    let script = format!("\"$0\" {} \"$@\"", find_suggested_commands(&stdout)[0]);
    let (solutions, _) = fixture.run_command_report(fixture.create_command("sh").args(["-c", &script, RUNNER]));
    assert_eq!(get_column(solutions[0]["cases"].as_array().unwrap(), "name"), ["001"]);
    assert!(solutions[0]["verdict"] == "WA" && solutions[0]["time_limit_ms"] == 1500.0, "{}", solutions[0]);
}

#[test]
fn uses_first_failure_verdict_and_summarizes_others() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    let inputs: Vec<String> =
        ["echo 7", "sleep 0.2; echo 8"].into_iter().chain(["exit 1"; 300]).chain(["echo 7"]).map(Into::into).collect();
    fixture.write_cases("cases", &inputs, "7");
    let (solutions, stdout) = fixture.run_report(&["cases", "--no-oracle", "--command", "sh"]);
    assert_eq!((&solutions[0]["verdict"], &solutions[0]["passed"]), (&"WA".into(), &2.into()));
    assert!(stdout.lines().count() < 35, "{stdout}");
    record_report("stdout", &stdout);

    let fail_fast_result =
        fixture.judge_solution(&["cases", "--no-oracle", "--command", "sh", "--fail-fast", "--jobs", "4"]);
    assert_eq!(get_case_verdicts(&fail_fast_result), ["AC", "WA"]);
    assert_eq!(fail_fast_result["total"], 303);
}

#[test]
fn missing_toolchain_does_not_block_other_submissions() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    fixture.write_file(
        "languages.toml",
        "[odd]\nextensions = ['odd']\nrun = 'no-such-tool'\ninstall = 'the odd compiler'",
    );
    fixture.write_file("class/ann.odd", "");
    fixture.write_script("class/bob", "echo 7");
    let run_output = fixture.run_runner(&["sample", "class", "--languages=languages.toml", "--csv=g.csv"]);
    record_gradebook(&fixture.read_file("g.csv"));
    run_output.record_error().record_stdout(2);
}

#[test]
fn detects_unwritable_report_before_judging() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    let marker_command = format!("touch {}", fixture.get_path("ran").display());
    fixture.write_file("mine.c", "mine");
    for report_path in ["missing/report.json", "sample", "mine.c"] {
        fixture
            .run_runner(&["sample", "--no-sandbox", "--command", &marker_command, "--json", report_path])
            .record_error();
    }
    assert!(!fixture.get_path("ran").exists());
    assert_eq!(fixture.read_file("mine.c"), "mine");
}

#[test]
fn normalizes_case_files_for_solutions() {
    let fixture = Fixture::new();
    let answers = [&b"7"[..], b"7\r\n", b"\xef\xbb\xbf7\n", b"\xff\xfe7\0\r\0\n\0"];
    for ((name, bytes), answer) in
        list_sample_variants().into_iter().chain(list_utf16_variants()).zip(answers.iter().cycle())
    {
        fixture.write_file(format!("cases/{name}.in"), bytes);
        fixture.write_file(format!("cases/{name}.out"), answer);
    }
    fixture.run_runner(&["cases"]).assert_exit(0);
    fixture.write_file("clean", SAMPLE);
    fixture.run_runner(&["cases", "--command", "cmp clean && echo 7"]).assert_exit(0);
}

#[test]
fn rejects_invalid_maze_with_file_name() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    for input in INVALID_MAZES {
        record_text("sample/bad.in", &format!("{input:?}"));
        fixture.write_file("sample/bad.in", input);
        fixture.run_runner(&["sample"]).record_error();
    }
}
