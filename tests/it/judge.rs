//! Compares `judge` with the book's behavior and with the oracle.

use std::io::{Read, Write};
use std::process::Command;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use maze::generate::{Density, EndpointPlacement, GeneratorConfig, Style};
use maze::{Cell, Grid, MAX_SUPPORTED_SIDE, Maze, Rules, format};

use crate::process::{JUDGE, RunOutput, SAMPLE, run_command, run_program, spawn_piped};
use crate::snapshot::Snapshot;

/// The source of `judge`, called in-process because spawning a process per maze would take minutes.
#[path = "../../src/bin/judge.rs"]
#[expect(dead_code, reason = "its `main` is not called here")]
pub mod source;

pub fn run_judge(input: impl AsRef<[u8]>) -> RunOutput {
    run_command(&mut Command::new(JUDGE), input)
}

#[test]
fn matches_book_behavior() {
    for (input, expected) in [
        (SAMPLE, "7"),
        ("1 1\n1\n1 1 1 1\n", "0"),
        ("1 3\n0 1 0\n1 1 1 3\n", "99999999"),
        ("1 2\n0 1\n1 1 1 2\n", "99999999"),
        ("1 2\n1 0\n1 1 1 2\n", "1"),
        ("2 3\n0 -7 0\n0 0 0\n1 1 1 3\n", "4"),
    ] {
        assert_eq!(run_judge(input).assert_exit(0), expected, "{input}");
    }
}

#[test]
fn matches_oracle_on_all_mazes_up_to_3x3() {
    let mut maze_count = 0;
    for (row_count, col_count) in (1..=3).flat_map(|row_count| (1..=3).map(move |col_count| (row_count, col_count))) {
        for wall_mask in 0..1 << (row_count * col_count) {
            let grid =
                Grid::from_fn(row_count, col_count, |cell| wall_mask >> (cell.row * col_count + cell.col) & 1 == 1);
            for (start, target) in grid.iter_cells().flat_map(|a| grid.iter_cells().map(move |b| (a, b))) {
                let maze = Maze { grid: grid.clone(), start, target };
                let (input, expected) = (format::serialize_maze(&maze), Rules::default().compute_answer(&maze));
                assert_eq!(source::solve(&input[..]).unwrap(), expected, "{maze:?}");
                if maze_count % 500 == 0 {
                    assert_eq!(run_judge(&input).assert_exit(0), expected, "{maze:?}");
                }
                maze_count += 1;
            }
        }
    }
    assert_eq!(maze_count, 46_514);
}

#[test]
fn matches_oracle_on_seeded_mazes_of_every_style_and_size() {
    let sizes = (1..=50).flat_map(|row_count| (1..=50).map(move |col_count| (row_count, col_count)));
    for (index, (row_count, col_count)) in sizes.chain([(100, 100), (7, 1000), (1000, 7)]).enumerate() {
        for style in Style::ALL {
            let density = [style.default_density, Density::from_percent(index % 101)][index % 2];
            let placement = EndpointPlacement::ALL[index % 3];
            let config = GeneratorConfig { row_count, col_count, style, density, placement, allow_unsolvable: true };
            let maze = config.generate_maze(2, index as u64);
            let answer = source::solve(&format::serialize_maze(&maze)[..]).unwrap();
            assert_eq!(answer, Rules::default().compute_answer(&maze), "{config:?} at {index}");
        }
    }
}

#[test]
fn solves_serpentine_maze_of_max_size() {
    let last_index = MAX_SUPPORTED_SIDE - 1;
    let get_gap_col = |row| if row % 4 == 1 { last_index } else { 0 };
    let is_wall = |cell: Cell| cell.row % 2 == 1 && cell.col != get_gap_col(cell.row);
    let grid = Grid::from_fn(MAX_SUPPORTED_SIDE, MAX_SUPPORTED_SIDE, is_wall);
    let maze = Maze { grid, start: Cell::new(0, 0), target: Cell::new(last_index, 0) };
    assert_eq!(run_judge(format::serialize_maze(&maze)).assert_exit(0), "500499");
}

#[test]
fn prints_answer_before_stdin_closes() {
    let mut child = spawn_piped(&mut Command::new(JUDGE));
    child.stdin.as_ref().unwrap().write_all(SAMPLE.as_bytes()).unwrap();
    let mut stdout = child.stdout.take().unwrap();
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut output = String::new();
        stdout.read_to_string(&mut output).unwrap();
        sender.send(output)
    });
    let output = receiver.recv_timeout(Duration::from_secs(30));
    assert!(child.wait().unwrap().success());
    assert_eq!(output.unwrap(), "7");
}

#[test]
fn prints_usage_for_unexpected_argument() {
    let _snapshot = Snapshot::start();

    run_program(JUDGE, &["cases/001.in"], "").record_error();
}

#[test]
fn compiles_standalone_in_2015_edition() {
    let directory = tempfile::tempdir().unwrap();
    let executable_path = directory.path().join("judge");
    let mut rustc = Command::new("rustc");
    rustc.args(["--edition=2015", "-Dwarnings", "src/bin/judge.rs", "-o"]).arg(&executable_path);
    run_command(&mut rustc, "").assert_exit(0);
    assert_eq!(run_command(&mut Command::new(executable_path), SAMPLE).assert_exit(0), "7");
}
