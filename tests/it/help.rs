//! `-h` and `--help` of every command and subcommand.

use crate::fixture::RUNNER;
use crate::process::{GEN, JUDGE, MAZE, run_program};
use crate::snapshot::{Snapshot, record_text};

fn assert_help(program: &str, subcommand: Option<&str>) {
    let _snapshot = Snapshot::start();
    for flag in ["-h", "--help"] {
        let run_output = run_program(program, &subcommand.into_iter().chain([flag]).collect::<Vec<_>>(), "");
        let (command_line, help_text) = (run_output.command_line.clone(), run_output.assert_exit(0));
        let row_count: usize = help_text.lines().map(|line| line.chars().count().div_ceil(80).max(1)).sum();
        assert!(flag == "--help" || row_count <= 24, "`{command_line}` exceeds an 80x24 terminal:\n{help_text}");
        record_text(&command_line, &help_text);
    }
}

#[test]
fn judge_prints_help() {
    assert_help(JUDGE, None);
}

#[test]
fn gen_prints_help() {
    assert_help(GEN, None);
}

#[test]
fn runner_prints_help() {
    assert_help(RUNNER, None);
}

#[test]
fn runner_stress_prints_help() {
    assert_help(RUNNER, Some("stress"));
}

#[test]
fn runner_export_prints_help() {
    assert_help(RUNNER, Some("export"));
}

#[test]
fn maze_prints_help() {
    assert_help(MAZE, None);
}

#[test]
fn maze_show_prints_help() {
    assert_help(MAZE, Some("show"));
}

#[test]
fn maze_walk_prints_help() {
    assert_help(MAZE, Some("walk"));
}

#[test]
fn maze_paths_prints_help() {
    assert_help(MAZE, Some("paths"));
}
