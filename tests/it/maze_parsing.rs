//! Maze parsing: accepted encodings and separators, and invalid inputs.

use maze::{MAX_SUPPORTED_SIDE, Rules, format};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::judge::{self, run_judge};
use crate::maze_command::run_maze;
use crate::process::SAMPLE;
use crate::snapshot::{Snapshot, record_text};

/// Returns named variants of the book's sample that all commands accept.
pub fn list_sample_variants() -> Vec<(&'static str, Vec<u8>)> {
    let replace_spaces = |separator| SAMPLE.replace(' ', separator).into_bytes();
    let prepend_title = |title: &[u8]| [title, SAMPLE.as_bytes()].concat();
    vec![
        ("clean", SAMPLE.into()),
        ("CRLF", SAMPLE.replace('\n', "\r\n").into()),
        ("CR", SAMPLE.replace('\n', "\r").into()),
        ("byte-order mark", prepend_title("\u{feff}".as_bytes())),
        ("tabs", replace_spaces("\t")),
        ("commas", replace_spaces(",")),
        ("commas and spaces", replace_spaces(", ")),
        ("semicolons", replace_spaces(";")),
        ("full-width commas", replace_spaces("，")),
        ("no-break spaces", replace_spaces("\u{a0}")),
        ("full-width spaces", replace_spaces("\u{3000}")),
        ("spreadsheet", SAMPLE.replace("5 4", "5 4  ").replace(' ', ",").into()),
        ("blank lines", format!("\n \n{}", SAMPLE.replace('\n', "\n\n")).into()),
        ("no final newline", SAMPLE.trim_end().into()),
        ("one line", SAMPLE.replace('\n', " ").into()),
        ("a number a line", replace_spaces("\n")),
        ("title", prepend_title(b"Sample input:\n")),
        ("title with a number", prepend_title(b"Maze 3\n")),
        ("title that starts with a number", prepend_title(b"5 x 4 maze\n")),
        ("Chinese title", prepend_title("第1组\n".as_bytes())),
        ("title in GBK", prepend_title(b"\xb5\xda1\xd7\xe9\r\n")),
        ("two titles", prepend_title(b"Class 2\n\n2025-03-01\n")),
        ("other integers as walls", SAMPLE.replace("0 1 0", "0 -99999999999999999999 +00").into()),
    ]
}

/// Returns the variants that all commands except `judge` accept.
pub fn list_utf16_variants() -> Vec<(&'static str, Vec<u8>)> {
    let text = format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n"));
    vec![
        ("UTF-16LE", text.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("UTF-16BE", text.encode_utf16().flat_map(u16::to_be_bytes).collect()),
    ]
}

/// Inputs that all commands reject.
pub const INVALID_MAZES: &[&str] = &[
    "",
    "1 2\n0 0\n1 1 1\n",
    "2 2\n0 0\n",
    "1 2\n0 0\n1 1 1 2 9\n",
    "1 2\n0 0\n1 1 1 2\n9\n",
    "1 2\n0 wall\n1 1 1 2\n",
    "1 2\n0 0.5\n1 1 1 2\n",
    "1 2\n0 \x1b[2J\n1 1 1 2\n",
    "1 1\nabcdefghijklmnopqrstuvwxyz\n",
    "\nDear class,\n",
    "0 2\n1 1 1 2\n",
    "0 0\n1 1 1 1\n",
    "-1 2\n0 0\n1 1 1 2\n",
    "1 1001\n",
    "99999999999999999999 1\n",
    "1 2\n0 0\n0 1 1 2\n",
    "1 2\n0 0\n1 1 1 3\n",
];

#[test]
fn judge_parses_every_variant() {
    for (name, bytes) in list_sample_variants() {
        assert_eq!(run_judge(bytes).stdout, "7", "{name}");
    }
}

#[test]
fn judge_rejects_invalid_mazes() {
    let _snapshot = Snapshot::start();
    for input in INVALID_MAZES {
        run_judge(input).record_error();
    }
    for (_, bytes) in list_utf16_variants() {
        run_judge(bytes).record_error();
    }
}

#[test]
fn every_variant_normalizes_to_same_bytes() {
    for (name, bytes) in [list_sample_variants(), list_utf16_variants()].concat() {
        let maze = format::parse_maze(&bytes, 5).unwrap_or_else(|error| panic!("{name}: {error}"));
        assert_eq!(format::serialize_maze(&maze), SAMPLE.as_bytes(), "{name}");
    }
}

#[test]
fn only_oversized_side_exceeds_side_limit() {
    let _snapshot = Snapshot::start();
    assert!(format::parse_maze(SAMPLE.as_bytes(), 4).unwrap_err().exceeds_side_limit());
    for input in INVALID_MAZES {
        let error = format::parse_maze(input.as_bytes(), MAX_SUPPORTED_SIDE).unwrap_err();
        record_text(&format!("{input:?}"), &error.to_string());
        let has_oversized_side = input.starts_with("1 1001") || input.starts_with("999");
        assert_eq!(error.exceeds_side_limit(), has_oversized_side, "{error}");
    }
}

#[test]
fn maze_parses_every_variant() {
    let expected_output = run_maze("show", SAMPLE).assert_exit(0);
    for (name, bytes) in [list_sample_variants(), list_utf16_variants()].concat() {
        assert_eq!(run_maze("show", bytes).stdout, expected_output, "{name}");
    }
}

#[test]
fn maze_rejects_invalid_mazes() {
    let _snapshot = Snapshot::start();
    for input in INVALID_MAZES {
        run_maze("show", input).record_error();
    }
}

#[test]
fn reports_gbk_full_width_spaces() {
    let _snapshot = Snapshot::start();
    let input = b"1\xa1\xa12\n0\xa1\xa10\n1\xa1\xa11\xa1\xa11\xa1\xa12\n";
    run_judge(input).record_error();
    run_maze("show", input).record_error();
}

#[test]
fn reports_line_of_parse_error() {
    let _snapshot = Snapshot::start();
    for input in [
        SAMPLE.replace("0 0 0 0", "0 0 0"),
        SAMPLE.replace("0 0 0 0", "0 0 0 0 0"),
        SAMPLE.replace("0 0 0 0\n", ""),
        SAMPLE.replace("5 4", "5 four"),
    ] {
        run_maze("show", input).record_error();
    }
}

#[test]
fn both_parsers_agree_on_mutated_files() {
    let fragments = ["0", "1", "7", "-", "+", " ", "\n", "\r", ",", "x", "{", "/*", "\u{a0}", "", ""];
    let variants = list_sample_variants();
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut accepted_count = 0;
    for _ in 0..20_000 {
        let mut bytes = variants.choose(&mut rng).unwrap().1.clone();
        for _ in 0..rng.random_range(1..4) {
            let start = rng.random_range(0..bytes.len());
            let end = start + rng.random_range(0..2);
            bytes.splice(start..end, fragments.choose(&mut rng).unwrap().bytes());
        }
        let maze = format::parse_maze(&bytes, MAX_SUPPORTED_SIDE).ok();
        let expected = maze.as_ref().map(|maze| Rules::default().compute_answer(maze));
        let escaped_input = bytes.escape_ascii();
        // `judge` stops reading after the endpoint line, so it may accept trailing data that `parse_maze` rejects.
        if let Some(maze) = maze {
            assert_eq!(judge::source::solve(&bytes[..]).ok(), expected, "{escaped_input}");
            assert_eq!(format::parse_layout(&bytes).unwrap().grid, maze.grid, "{escaped_input}");
            accepted_count += 1;
        } else {
            let errors = [
                judge::source::solve(&bytes[..]).err(),
                format::parse_layout(&bytes).err().map(|error| error.to_string()),
            ];
            assert!(errors.iter().flatten().all(|text| !text.contains(char::is_control)), "{escaped_input}");
        }
    }
    assert!(accepted_count > 2000, "only {accepted_count} mutated inputs were accepted");
}
