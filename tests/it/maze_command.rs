//! `maze show`, `maze walk` and `maze paths`.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::Command;

use maze::walk::{Move, Walk, WalkMethod};
use maze::{Cell, draw, format};

use crate::path_counts::create_open_maze;
use crate::process::{MAZE, RunOutput, SAMPLE, run_program, spawn_piped};
use crate::snapshot::Snapshot;

const CLASSROOM_MAZE: &str = include_str!("../golden/walks/maze.txt");
const UNSOLVABLE_MAZE: &str = "2 3\n0 1 0\n0 1 0\n1 1 1 3\n";

/// Runs `maze` with the space-separated `args`.
pub fn run_maze(args: &str, stdin: impl AsRef<[u8]>) -> RunOutput {
    run_program(MAZE, &args.split(' ').collect::<Vec<_>>(), stdin)
}

#[test]
fn show_renders_without_color() {
    let _snapshot = Snapshot::start();
    run_maze("show", SAMPLE).record_stdout(0);
}

#[test]
fn show_renders_coincident_and_blocked_endpoints() {
    let _snapshot = Snapshot::start();
    run_maze("show", "1 1 0 1 1 1 1").record_stdout(0);
    run_maze("show", "1 2 1 1 1 1 1 2").record_stdout(1);
}

#[test]
fn show_writes_svg_without_overwriting_maze() {
    let _snapshot = Snapshot::start();
    let file = tempfile::NamedTempFile::new().unwrap();
    let args = ["show", "--svg", file.path().to_str().unwrap()];
    assert_eq!(run_program(MAZE, &args, SAMPLE).assert_exit(0), "");
    assert_eq!(fs::read_to_string(&file).unwrap(), include_str!("../golden/sample.svg"));

    fs::write(&file, SAMPLE).unwrap();
    run_program(MAZE, &args, SAMPLE).record_error();
    assert_eq!(fs::read_to_string(&file).unwrap(), SAMPLE);
}

#[test]
fn walk_output_matches_golden_files() {
    let recursive_output = run_maze("walk --recursive tests/golden/walks/maze.txt", "").assert_exit(0);
    assert_eq!(recursive_output, include_str!("../golden/walks/recursive.out"));
    for args in ["walk --stack", "walk --stack --animate"] {
        assert_eq!(run_maze(args, CLASSROOM_MAZE).assert_exit(0), include_str!("../golden/walks/stack.out"));
    }
}

#[test]
fn walk_handles_unreachable_and_coincident_target() {
    for (method, expected_row) in [("--recursive", " 0,-1, 0"), ("--stack", " 2,-1, 0")] {
        let stdout = run_maze(&format!("walk {method}"), UNSOLVABLE_MAZE).assert_exit(1);
        assert!(stdout.ends_with("After : \n 1,-1, 0\n 1,-1, 0\n\nPath ：\n□■□\n□■□\n\n"));
        let stdout = run_maze(&format!("walk {method} --to 1,1"), UNSOLVABLE_MAZE).assert_exit(0);
        assert!(stdout.contains(&format!("After : \n{expected_row}\n 0,-1, 0\n")), "{stdout}");
    }
}

#[test]
fn animation_frame_shows_backtracking() {
    let maze = format::parse_maze(UNSOLVABLE_MAZE.as_bytes(), 3).unwrap();
    let mut walk = Walk::new(&maze, WalkMethod::Stack);
    assert_eq!(walk.nth(2), Some(Move::Backtrack(Cell::new(1, 0))));
    let frame = anstream::adapter::strip_str(&draw::render_walk(&maze, &walk, 0..2, 0..3)).to_string();
    assert!(frame.starts_with(" @██ T\n x██ .\n"), "{frame}");
}

#[test]
fn walk_supports_depth_of_one_million_cells() {
    let stdout =
        run_maze("walk --recursive --to 1,1000", format::serialize_maze(&create_open_maze(1000, 1000))).assert_exit(0);
    assert_eq!(stdout.matches('*').count(), 999_999);
}

#[test]
fn lists_paths_in_book_order() {
    let paths = run_maze("paths", SAMPLE).assert_exit(0);
    assert!(paths.starts_with("RDRRDDL\n") && paths.ends_with("\nDDDDRRU\n"), "{paths}");
    assert_eq!(paths.lines().count(), 7);
    assert_eq!(run_maze("paths --limit 1", SAMPLE).assert_exit(0), "RDRRDDL\n");
    assert_eq!(run_maze("paths --shortest", SAMPLE).assert_exit(0), "RDRRDDL\nDRRRDDL\nDDDDRRU\n");
    assert_eq!(run_maze("paths --from 4,3", SAMPLE).assert_exit(0), "\n");
    assert_eq!(run_maze("paths", UNSOLVABLE_MAZE).assert_exit(1), "");
}

#[test]
fn counts_paths() {
    let _snapshot = Snapshot::start();
    assert_eq!(run_maze("paths --count", CLASSROOM_MAZE).assert_exit(0), "84\n");
    assert_eq!(run_maze("paths --count --limit 50", CLASSROOM_MAZE).assert_exit(0), "50\n");
    assert_eq!(run_maze("paths --count", UNSOLVABLE_MAZE).assert_exit(1), "0\n");

    let open_maze = format::serialize_maze(&create_open_maze(50, 50));
    assert_eq!(run_maze("paths --count --shortest", &open_maze).assert_exit(0), "25477612258980856902730428600\n");
    run_maze("paths --count", &open_maze).record_error();
}

/// The first path disconnects most of the grid, so a DFS without pruning would take exponential time.
#[test]
fn streams_paths_on_open_grid_until_stdout_closes() {
    let mut child = spawn_piped(Command::new(MAZE).args(["paths", "--to", "2,1"]));
    child.stdin.take().unwrap().write_all(&format::serialize_maze(&create_open_maze(50, 50))).unwrap();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert_eq!(lines.take(1000).count(), 1000);
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn parses_bare_and_c_arrays() {
    let braced_rows: String = CLASSROOM_MAZE.lines().map(|row| format!("  {{{row}}}, // a row\n")).collect();
    let marked_array = CLASSROOM_MAZE.replacen(" 0, 0", " 2, 1", 1);
    for array_text in [
        format!("Maze 2\r\n{}", CLASSROOM_MAZE.replace('\n', ",\r\n")),
        format!("#define N 10\nint maze[N][10] = {{ /* 1 {{\n */\n{braced_rows}}};\nint top = 0;\n"),
        format!("int[][] maze = {{{}}};", braced_rows.replace(" // a row\n", "")),
        format!("int maze[10][10] =\n{{\n{}}};\n", CLASSROOM_MAZE.replace('\n', ",\n")),
        CLASSROOM_MAZE.replace('\n', "\r"),
        braced_rows,
        marked_array,
    ] {
        assert_eq!(run_maze("paths --count", &array_text).assert_exit(0), "84\n", "{array_text}");
    }
    assert_eq!(run_maze("paths --from 1,1 --to 1,3", "0,0,0\n").assert_exit(0), "RR\n");
}

#[test]
fn rejects_invalid_arrays_and_endpoints() {
    let _snapshot = Snapshot::start();
    for (args, input) in [
        ("show", "-1,-1\n-1,0\n-1\n"),
        ("show", "-1,-1\n-1,x\n"),
        ("show", "O,-1,-1\n-1,0,-1\n-1,0,-1\n"),
        ("show", "{{0,1},\n{0,0}}"),
        ("show", "0 0 1\n0 1 0\n"),
        ("show", "0,0,0\n"),
        ("show --to 6,1", SAMPLE),
        ("show --from 0,1", SAMPLE),
        ("show no-such-file", ""),
        ("walk", SAMPLE),
    ] {
        run_maze(args, input).record_error();
    }
}

#[test]
fn rejects_oversized_file() {
    let _snapshot = Snapshot::start();
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(2 * format::MAX_FILE_BYTES).unwrap();
    run_program(MAZE, &["show", file.path().to_str().unwrap()], "").record_error();
}

#[test]
fn help_includes_examples() {
    for args in ["--help", "show --help", "walk --help", "paths --help"] {
        assert!(run_maze(args, "").assert_exit(0).contains("\n  maze "), "{args}");
    }
    assert!(run_maze("--completions bash", "").assert_exit(0).contains("--shortest"));
}
