//! `gen`: seed stability and safe writes to the output directory.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use maze::generate::{EndpointPlacement, Style};
use maze::{Rules, format};

use crate::fixture::{Fixture, assert_contains, get_repo_path, wait_until};
use crate::process::{GEN, RunOutput, run_program, spawn_piped};
use crate::snapshot::Snapshot;

fn create_gen_command(fixture: &Fixture, flags: &str) -> Command {
    let mut command = fixture.create_command(GEN);
    command.args(flags.split(' '));
    command
}

fn run_gen(fixture: &Fixture, flags: &str) -> RunOutput {
    fixture.run_command(&mut create_gen_command(fixture, flags))
}

fn run_gen_to_stdout(flags: &str) -> RunOutput {
    run_program(GEN, &flags.split(' ').collect::<Vec<_>>(), "")
}

/// Returns the contents of each file in `directory` by name, including hidden files.
fn read_files(directory: impl AsRef<Path>) -> BTreeMap<String, String> {
    let entries = fs::read_dir(directory).unwrap().map(Result::unwrap);
    let read_entry =
        |entry: fs::DirEntry| (entry.file_name().into_string().unwrap(), fs::read_to_string(entry.path()).unwrap());
    entries.map(read_entry).collect()
}

/// Asserts that `directory` contains only complete cases with correct answers, and returns the answers.
fn verify_answers(directory: &Path, rules: &Rules) -> Vec<String> {
    let mut files = read_files(directory);
    files.remove("problem.toml");
    let inputs = files.iter().filter_map(|(name, text)| Some((name.strip_suffix(".in")?, text)));
    let answers: Vec<_> = inputs
        .map(|(name, text)| {
            let answer = rules.compute_answer(&format::parse_maze(text.as_bytes(), rules.max_side).unwrap());
            assert_eq!(files[&format!("{name}.out")], answer, "{name}");
            answer
        })
        .collect();
    assert_eq!(files.len(), 2 * answers.len(), "{:?}", files.keys());
    answers
}

/// Seed output is a compatibility guarantee: append to the golden file, but never change existing lines.
#[test]
fn seeded_mazes_match_golden_file() {
    let golden_text = fs::read_to_string(get_repo_path("tests/golden/seeds.txt")).unwrap();
    for entry in golden_text.split("$ gen ").skip(1) {
        let (flags, maze) = entry.split_once('\n').unwrap();
        assert_eq!(run_gen_to_stdout(flags).assert_exit(0), maze, "gen {flags}");
    }
    for style in Style::ALL {
        for placement in EndpointPlacement::ALL {
            assert_contains(&golden_text, &[&format!("--style {} --ends {}", style.name, placement.name())]);
        }
    }
}

#[test]
fn seeded_sequence_is_stable() {
    let fixture = Fixture::new();
    run_gen(&fixture, "--seed 7 --count 8 --no-path -1 --out pinned").assert_exit(0);
    let rules = Rules { no_path_output: Some("-1".into()), ..Rules::default() };
    assert_eq!(verify_answers(&fixture.get_path("pinned"), &rules).join(" "), "48 18 51 -1 -1 47 -1 -1");
}

#[test]
fn prints_random_seed_when_none_is_given() {
    let [first_run, second_run] = [(); 2].map(|()| run_gen_to_stdout("--n 20 --m 20"));
    assert_ne!(first_run.stdout, second_run.stdout);
    let seed = first_run
        .stderr
        .split_once("--seed ")
        .unwrap()
        .1
        .split(|character: char| !character.is_ascii_digit())
        .next()
        .unwrap();
    let seeded_run = run_gen_to_stdout(&format!("--n 20 --m 20 --seed {seed}"));
    assert_eq!((&*seeded_run.stdout, &*seeded_run.stderr), (&*first_run.stdout, ""));
}

#[test]
fn cases_directory_matches_generated_suite() {
    let fixture = Fixture::new();
    run_gen(&fixture, "--suite --out cases").assert_exit(0);
    let is_up_to_date = read_files(fixture.get_path("cases")) == read_files(get_repo_path("cases"));
    assert!(is_up_to_date, "delete cases/ and run `gen --suite --out cases`");
}

#[test]
fn second_case_is_classroom_maze() {
    let read_layout = |path| format::parse_layout(&fs::read(get_repo_path(path)).unwrap()).unwrap();
    assert_eq!(read_layout("cases/002.in"), read_layout("tests/golden/walks/maze.txt"));
}

#[test]
fn runner_accepts_suite_with_custom_rules() {
    let fixture = Fixture::new();
    let mut command = create_gen_command(&fixture, "--suite --max-side 100 --out public --no-path");
    fixture.run_command(command.arg("No Way!")).assert_exit(0);
    let files = read_files(fixture.get_path("public"));
    assert_eq!(files["problem.toml"], "max_side = 100\nno_path = \"No Way!\"\n");
    assert!(files.values().any(|text| text == "No Way!"));
    assert!(files.values().any(|text| text.starts_with("100 100\n")));
    fixture.run_runner(&["public"]).assert_exit(0);
}

#[test]
fn maze_is_independent_of_count() {
    let fixture = Fixture::new();
    let flags = "--seed 3 --n 6 --m 9";
    run_gen(&fixture, &format!("{flags} --count 12 --out a/few")).assert_exit(0);
    run_gen(&fixture, &format!("{flags} --count 1000 --out many")).assert_exit(0);
    assert_eq!(verify_answers(&fixture.get_path("many"), &Rules::default()).len(), 1000);
    let (subset_files, all_files) = (read_files(fixture.get_path("a/few")), read_files(fixture.get_path("many")));
    assert_eq!(subset_files.len(), 24);
    assert!(subset_files.iter().all(|(name, text)| all_files[&format!("0{name}")] == *text));
    assert_eq!(subset_files["001.in"], run_gen_to_stdout(flags).assert_exit(0));
}

#[test]
fn detects_conflict_before_writing() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    let flags = "--seed 1 --count 50 --max-side 9 --out cases";
    fixture.write_file("cases/040.out", "mine");
    run_gen(&fixture, flags).record_error();
    assert_eq!(read_files(fixture.get_path("cases")), [("040.out".into(), "mine".into())].into());

    fs::remove_file(fixture.get_path("cases/040.out")).unwrap();
    run_gen(&fixture, flags).assert_exit(0);
    let written_files = read_files(fixture.get_path("cases"));
    run_gen(&fixture, flags).assert_exit(0);
    assert_eq!(read_files(fixture.get_path("cases")), written_files);
}

#[test]
fn applies_and_preserves_existing_settings() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    let settings = "# Ours\ntime_limit = \"2s\"\nmax_side = 60\nno_path = \"none\"\n";
    fixture.write_file("cases/problem.toml", settings);
    run_gen(&fixture, "--seed 1 --count 20 --no-path -1 --out cases").record_error();
    run_gen(&fixture, "--seed 1 --max-side 70 --out cases").record_error();
    assert_eq!(read_files(fixture.get_path("cases")).len(), 1);

    run_gen(&fixture, "--seed 1 --count 20 --n 60 --out cases").assert_exit(0);
    let rules = Rules { max_side: 60, no_path_output: Some("none".into()) };
    assert!(verify_answers(&fixture.get_path("cases"), &rules).contains(&"none".into()));
    assert_eq!(fixture.read_file("cases/problem.toml"), settings);
}

#[test]
fn rejects_settings_that_invalidate_existing_cases() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    fixture.write_file("cases/old/blocked.in", "1 3\n0 1 0\n1 1 1 3\n");
    fixture.write_file("cases/old/blocked.ans", "99999999\r\n");
    run_gen(&fixture, "--seed 1 --no-path -1 --out cases").record_error();
    run_gen(&fixture, "--seed 1 --max-side 2 --out cases").record_error();
    assert!(!fixture.get_path("cases/problem.toml").exists());
    run_gen(&fixture, "--seed 1 --no-path 99999999 --out cases").assert_exit(0);
}

#[test]
fn rejects_invalid_arguments() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    for flags in [
        "--n 0",
        "--m 51 --out new",
        "--max-side 1001",
        "--density 1.5",
        "--density -0.1",
        "--style hedge",
        "--count 5",
        "--count 0 --out new",
        "--suite",
        "--suite --seed 1 --out new",
        "--no-path= --out new",
        "--out sample/001.in",
    ] {
        run_gen(&fixture, flags).record_error();
    }
    assert!(!fixture.get_path("new").exists());
}

#[test]
fn sigint_leaves_only_complete_cases() {
    let fixture = Fixture::new();
    let mut child = spawn_piped(&mut create_gen_command(&fixture, "--seed 1 --count 20000 --out cases"));
    wait_until("the third case is written", || fixture.get_path("cases/00003.out").exists());
    run_program("kill", &["-INT", &child.id().to_string()], "").assert_exit(0);
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert!((3..20_000).contains(&verify_answers(&fixture.get_path("cases"), &Rules::default()).len()));
}

#[test]
fn failed_write_leaves_no_partial_file() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    // With SIGXFSZ ignored, exceeding the file size limit returns a write error, as a full disk does.
    let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" --seed 1 --count 9 --out cases";
    fixture.run_command(fixture.create_command("sh").args(["-c", script, GEN])).record_error();
    assert_eq!(read_files(fixture.get_path("cases")), [].into());
}

#[test]
fn exits_silently_on_closed_stdout() {
    let mut child = spawn_piped(Command::new(GEN).args(["--seed", "1", "--max-side", "1000"]));
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}
