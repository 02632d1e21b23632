//! Grouping of submissions in directories, zip archives and learning management system (LMS) downloads.

use std::io::{Cursor, Write};

use serde_json::Value;
use zip::write::SimpleFileOptions;

use crate::fixture::{Fixture, assert_contains, can_build, find_suggested_commands};
use crate::snapshot::{Snapshot, record_matching_lines, record_text};

pub const CORRECT_SOURCE: &str = "#include <stdio.h>\nint main(void) { puts(\"7\"); }\n";
pub const WRONG_SOURCE: &str = "#include <stdio.h>\nint main(void) { puts(\"8\"); }\n";

/// `MAIN_SOURCE`, `QUEUE_HEADER` and `QUEUE_SOURCE` form one correct program.
const MAIN_SOURCE: &str = "#include \"queue.h\"\n#include <stdio.h>\nint main(void) { printf(\"%d\", steps()); }\n";
const QUEUE_HEADER: &str = "int steps(void);\n";
const QUEUE_SOURCE: &str = "#include \"queue.h\"\nint steps(void) { return 7; }\n";

pub fn create_zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        writer.start_file(*name, SimpleFileOptions::default()).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

pub fn create_text_zip(files: &[(&str, &str)]) -> Vec<u8> {
    create_zip(&files.iter().map(|(name, text)| (*name, text.as_bytes())).collect::<Vec<_>>())
}

/// Replaces each `pattern` in `archive`, to produce names and sizes that `ZipWriter` cannot write.
pub fn replace_bytes(mut archive: Vec<u8>, pattern: &[u8], replacement: &[u8]) -> Vec<u8> {
    for start in 0..archive.len() {
        if archive[start..].starts_with(pattern) {
            archive[start..start + pattern.len()].copy_from_slice(replacement);
        }
    }
    archive
}

pub fn parse_csv(text: &str) -> Vec<Vec<String>> {
    let mut reader = csv::ReaderBuilder::new();
    let rows = reader.has_headers(false).from_reader(text.as_bytes()).into_records();
    rows.map(|row| row.unwrap().iter().map(String::from).collect()).collect()
}

/// Records a gradebook without the `cpu_ms` and `memory_kib` columns.
#[track_caller]
pub fn record_gradebook(csv: &str) {
    let rows = parse_csv(csv);
    let format_row = |row: &Vec<String>| {
        let cells = row.iter().zip(&rows[0]).filter(|(_, header)| !["cpu_ms", "memory_kib"].contains(&header.as_str()));
        cells.map(|(cell, _)| cell.as_str()).collect::<Vec<_>>().join("|")
    };
    record_text("gradebook", &rows.iter().map(format_row).collect::<Vec<_>>().join("\n"));
}

/// Returns each gradebook row as `NAME VERDICT` or `NAME skipped`. Records the reason of each skipped row.
#[track_caller]
fn grade_class(fixture: &Fixture, class_path: &str, exit_code: i32) -> Vec<String> {
    fixture.run_runner(&["sample", class_path, "--csv", "grades.csv"]).assert_exit(exit_code);
    let format_row = |row: &Vec<String>| {
        assert_eq!(row[1].is_empty(), row[2].is_empty(), "a row must have a score if and only if it has a verdict");
        let name = row[0].strip_prefix(class_path).unwrap().trim_start_matches('/');
        if row[1].is_empty() {
            record_text(&row[0], &row[7]);
        }
        format!("{name} {}", if row[1].is_empty() { "skipped" } else { &row[1] })
    };
    parse_csv(&fixture.read_file("grades.csv"))[1..].iter().map(format_row).collect()
}

fn create_fixture(files: &[(&str, &str)]) -> Fixture {
    let fixture = Fixture::new();
    files.iter().for_each(|(name, text)| drop(fixture.write_file(name, text)));
    fixture
}

#[test]
fn directory_and_zip_produce_same_rows() {
    let _snapshot = Snapshot::start();
    let files = [
        ("class/ann/src/main.c", MAIN_SOURCE),
        ("class/ann/src/queue.c", QUEUE_SOURCE),
        ("class/ann/include/queue.h", QUEUE_HEADER),
        ("class/ann/cmake-build-debug/CMakeFiles/id.c", WRONG_SOURCE),
        ("class/ann/report.docx", ""),
        ("class/ann/maze_5_4_a.txt", ""),
        ("class/bob/first.c", WRONG_SOURCE),
        ("class/bob/second.c", CORRECT_SOURCE),
        ("class/cy/pyvenv.cfg", ""),
        ("class/cy/Lib/tool.c", WRONG_SOURCE),
        ("class/cy/main.c", CORRECT_SOURCE),
        ("class/di/Debug/maze.exe", "MZ"),
        ("class/ed.rar", ""),
        ("class/zhao.docx", ""),
        ("class/README.md", ""),
        ("class/__MACOSX/ann/._main.c", ""),
    ];
    let fixture = create_fixture(&files);
    fixture.write_file("class.zip", create_text_zip(&files));
    let expected = [
        "ann/src/main.c AC",
        "bob/first.c WA",
        "bob/second.c AC",
        "cy/main.c AC",
        "di/Debug/maze.exe skipped",
        "ed.rar skipped",
        "zhao.docx skipped",
    ];
    assert_eq!(grade_class(&fixture, "class", 1), expected);
    assert_eq!(grade_class(&fixture, "class.zip", 1), expected.map(|row| format!("class/{row}")));
}

#[test]
fn skipped_submission_fails_run_but_course_files_do_not() {
    let _snapshot = Snapshot::start();
    let fixture = create_fixture(&[("class/ann.c", CORRECT_SOURCE), ("class/notes.txt", ""), ("class/list.csv", "")]);
    assert_eq!(grade_class(&fixture, "class", 0), ["ann.c AC"]);
    fixture.write_file("class/zhao.docx", "");
    std::fs::create_dir(fixture.get_path("class/bob")).unwrap();
    let expected = ["ann.c AC", "bob skipped", "zhao.docx skipped"];
    assert_eq!(grade_class(&fixture, "class", 1), expected);
}

#[test]
fn isolates_files_between_students() {
    let caller_source = "#include <stdio.h>\nint steps(void);\nint main(void) { printf(\"%d\", steps()); }";
    for class_path in ["class", "all/week1", "hw1"] {
        let fixture = Fixture::new();
        for (name, text) in [
            ("ann/bfs.h", CORRECT_SOURCE),
            ("ann/main.c", "#include \"bfs.h\""),
            ("bob.c", "#include \"bob.h\""),
            ("bob.h", CORRECT_SOURCE),
            ("cy.c", "int steps(void) { return 7; }"),
            ("eve.c", "#include \"ann/bfs.h\""),
            ("fay.c", "#include \"bob.h\""),
            ("gil.c", caller_source),
            ("hal/main.c", "#include \"../ann/bfs.h\""),
        ] {
            fixture.write_file(format!("{class_path}/{name}"), text);
        }
        let rows = grade_class(&fixture, class_path.split('/').next().unwrap(), 1);
        let verdicts: Vec<_> = rows.iter().map(|row| &row[row.len() - 2..]).collect();
        assert_eq!(verdicts, ["AC", "AC", "CE", "CE", "CE", "CE", "CE"], "{rows:?}");
    }
}

#[test]
fn top_level_programs_link_shared_library() {
    let files = [
        ("class/ann.c", MAIN_SOURCE),
        ("class/bob.c", MAIN_SOURCE),
        ("class/queue.c", QUEUE_SOURCE),
        ("class/queue.h", QUEUE_HEADER),
    ];
    assert_eq!(grade_class(&create_fixture(&files), "class", 0), ["ann.c AC", "bob.c AC"]);
}

#[test]
fn detects_single_project_directory() {
    let _snapshot = Snapshot::start();
    let fixture = create_fixture(&[
        ("flat/maze.c", MAIN_SOURCE),
        ("flat/queue.c", QUEUE_SOURCE),
        ("flat/queue.h", QUEUE_HEADER),
        ("flat/my essay.docx", ""),
        ("deep/src/maze.c", MAIN_SOURCE),
        ("deep/src/queue.c", QUEUE_SOURCE),
        ("deep/include/queue.h", QUEUE_HEADER),
        ("py/maze.py", "import search\nprint(search.steps())"),
        ("py/search.py", "def steps():\n    return 7"),
        ("pair/ann/bfs.h", "int steps(void) { return 7; }"),
        ("pair/eve.c", &MAIN_SOURCE.replace("queue.h", "ann/bfs.h")),
        ("two/ann.py", "print(7)"),
        ("two/eve.py", "import ann\npass"),
    ]);
    assert_eq!(grade_class(&fixture, "flat", 0), ["maze.c AC"]);
    assert_eq!(grade_class(&fixture, "deep", 0), ["src/maze.c AC"]);
    assert_eq!(grade_class(&fixture, "pair", 1)[0], "eve.c CE");
    if can_build("maze.py") {
        assert_eq!(grade_class(&fixture, "py", 0), ["maze.py AC"]);
        assert_eq!(grade_class(&fixture, "two", 1), ["ann.py AC", "eve.py RE"]);
    }
}

#[test]
fn refuses_gradebook_of_directory_that_may_be_class_or_project() {
    let fixture = create_fixture(&[
        ("class/ann.c", "int steps(void) { return 7; }"),
        ("class/bob.c", &MAIN_SOURCE.replace("#include \"queue.h\"", QUEUE_HEADER)),
        ("class/cy.c", CORRECT_SOURCE),
        ("roster.csv", "Login\nann\nbob\ncy"),
    ]);
    fixture.run_runner(&["sample", "class"]).assert_exit(0);
    for flag in ["--csv=grades.csv", "--feedback=pages"] {
        fixture.run_runner(&["sample", "class", flag]).assert_error_contains(&["classmate's file"]);
    }
    for args in [&["class", "--roster=roster.csv"][..], &["class/ann.c", "class/bob.c", "class/cy.c"]] {
        let (solutions, _) = fixture.run_report(&[&["sample", "--csv=grades.csv"], args].concat());
        assert!(solutions.iter().any(|solution| solution["name"] == "class/bob.c" && solution["verdict"] == "CE"));
    }
}

#[test]
fn hidden_source_in_class_gets_row() {
    let names = ["ann.c", "bob/main.c", "bob/.old.c", ".cy.c", "._ann.c", ".eslintrc.js", ".git/hook.py"];
    let paths = names.map(|name| format!("class/{name}"));
    let files = paths.each_ref().map(|path| (&**path, CORRECT_SOURCE));
    let fixture = create_fixture(&files);
    fixture.write_file("class.zip", create_text_zip(&files));
    for path in ["class", "class.zip"] {
        let stdout = fixture.run_runner(&["sample", path, "--csv=/dev/stdout"]).assert_exit(1);
        let is_listed = |name: &&str| stdout.contains(&format!("class/{name}"));
        assert_eq!(Vec::from_iter(names.into_iter().filter(is_listed)), ["ann.c", "bob/main.c", ".cy.c"], "{path}");
    }
    fixture.write_file("own/rescue.c", CORRECT_SOURCE);
    fixture.write_file("own/.old.c", WRONG_SOURCE);
    fixture.run_runner(&["sample", "own"]).assert_exit(0);
}

#[test]
fn detects_multi_module_submission() {
    let _snapshot = Snapshot::start();
    let fixture = create_fixture(&[
        ("class/ann/maze/maze.c", &MAIN_SOURCE.replace("queue.h", "../queue/queue.h")),
        ("class/ann/queue/queue.c", QUEUE_SOURCE),
        ("class/ann/queue/queue.h", QUEUE_HEADER),
        ("class/ann/grid/grid.c", "int cells;"),
        ("class/bob/rescue.c", &MAIN_SOURCE.replace("#include \"queue.h\"", QUEUE_HEADER)),
        ("class/bob/search.c", "int steps(void) { return 7; }"),
        ("class/bob/gen.c", CORRECT_SOURCE),
        ("class/bob/draw.c", CORRECT_SOURCE),
    ]);
    let expected = ["ann/maze/maze.c AC", "bob/draw.c AC", "bob/gen.c AC", "bob/rescue.c AC"];
    assert_eq!(grade_class(&fixture, "class", 0), expected);
    assert_eq!(grade_class(&fixture, "class/ann", 0), ["maze/maze.c AC"]);
    fixture.run_runner(&["sample", "class/bob"]).record_stdout(0);
}

#[test]
fn reports_unsupported_file_named_by_student_id() {
    let _snapshot = Snapshot::start();
    let fixture = create_fixture(&[
        ("class/2021001.c", CORRECT_SOURCE),
        ("class/2021001.o", ""),
        ("class/2021002.sln", ""),
        ("class/spring 2027.csv", ""),
    ]);
    assert_eq!(grade_class(&fixture, "class", 1), ["2021001.c AC", "2021002.sln skipped"]);
}

#[test]
fn groups_nested_classes_by_student() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    for name in ["mon/ann.c", "mon/bob.c", "mon/cy.c", "tue/di/a.c", "tue/ed/a.c", "tue/fay/a.c"] {
        fixture.write_file(format!("all/{name}"), CORRECT_SOURCE);
    }
    fixture.write_file("all/mon/zhao.docx", "");
    fixture.write_file("all/tue/gil/work.pdf", "");
    let expected = ["mon/zhao.docx skipped", "tue/gil/work.pdf skipped"];
    assert_eq!(grade_class(&fixture, "all", 1)[6..], expected);
}

pub fn create_moodle_zip() -> Vec<u8> {
    let project_zip = create_text_zip(&[
        ("Maze/main.c", MAIN_SOURCE),
        ("Maze/queue.c", QUEUE_SOURCE),
        ("Maze/queue.h", QUEUE_HEADER),
    ]);
    create_zip(&[
        ("Ann Lee_11_assignsubmission_file/maze.zip", &project_zip),
        ("Ann Lee_11_assignsubmission_onlinetext/onlinetext.html", b"Here it is"),
        ("Bob Wu_12_assignsubmission_file_/main.c", WRONG_SOURCE.as_bytes()),
        ("Cy Ng_13_assignsubmission_onlinetext/onlinetext.html", b"I was ill"),
    ])
}

pub fn create_canvas_zip() -> Vec<u8> {
    create_text_zip(&[
        ("leeann_11_901_main-2.c", MAIN_SOURCE),
        ("leeann_11_902_queue-1.c", QUEUE_SOURCE),
        ("leeann_11_903_queue-1.h", QUEUE_HEADER),
        ("wubob_LATE_12_904_main.c", WRONG_SOURCE),
        ("ngcy_13_text.html", "I was ill"),
    ])
}

/// Entry names are GBK-encoded: 谢小 is also valid UTF-8, and the last byte of 淺 is `\`.
pub fn create_chaoxing_zip() -> Vec<u8> {
    let project_zip = create_text_zip(&[
        ("ZZZZ/main.c", MAIN_SOURCE),
        ("ZZZZ/queue.c", QUEUE_SOURCE),
        ("ZZZZ/queue.h", QUEUE_HEADER),
    ]);
    let zip_bytes = create_zip(&[
        ("2021011-AAAA.zip", &replace_bytes(project_zip, b"ZZZZ", b"\xc3\xd4\xb9\xac")),
        ("2021012-BBBB.zip", &create_text_zip(&[("main.c", WRONG_SOURCE)])),
        ("2021013-CCCC.zip", b"truncated"),
    ]);
    let replacements: [(&[u8], &[u8]); 3] =
        [(b"AAAA", b"\xd5\xc5\xc8\xfd"), (b"BBBB", b"\xd0\xbb\xd0\xa1"), (b"CCCC", b"\xc0\xee\x9c\x5c")];
    replacements
        .into_iter()
        .fold(zip_bytes, |archive, (pattern, replacement)| replace_bytes(archive, pattern, replacement))
}

pub fn create_classroom_zip() -> Vec<u8> {
    create_text_zip(&[
        ("maze-submissions/maze-ann-lee/.git/hooks/sample.c", WRONG_SOURCE),
        ("maze-submissions/maze-ann-lee/src/main.c", MAIN_SOURCE),
        ("maze-submissions/maze-ann-lee/src/queue.c", QUEUE_SOURCE),
        ("maze-submissions/maze-ann-lee/include/queue.h", QUEUE_HEADER),
        ("maze-submissions/maze-bobw/main.c", WRONG_SOURCE),
        ("maze-submissions/maze-cy3/README.md", "# Maze"),
    ])
}

#[test]
fn groups_lms_downloads_by_student() {
    let _snapshot = Snapshot::start();
    let flat_moodle_zip = create_text_zip(&[
        ("Ann Lee_11_assignsubmission_file_main.c", MAIN_SOURCE),
        ("Ann Lee_11_assignsubmission_file_queue.c", QUEUE_SOURCE),
        ("Ann Lee_11_assignsubmission_file_queue.h", QUEUE_HEADER),
        ("Bob Wu_12_assignsubmission_file_main.c", MAIN_SOURCE),
    ]);
    let test_cases: [(_, &[&str]); 5] = [
        (create_moodle_zip(), &["file/maze.zip/Maze/main.c AC", "file_/main.c WA", "onlinetext.html skipped"]),
        (flat_moodle_zip, &["Ann Lee_11_assignsubmission_file_main.c AC", "file_main.c CE"]),
        (create_canvas_zip(), &["leeann_11_901_main-2.c AC", "904_main.c WA", "text.html skipped"]),
        (create_chaoxing_zip(), &["张三.zip/迷宫/main.c AC", "谢小.zip/main.c WA", "李淺.zip skipped"]),
        (create_classroom_zip(), &["ann-lee/src/main.c AC", "bobw/main.c WA", "cy3/README.md skipped"]),
    ];
    for (zip_bytes, expected) in test_cases {
        let fixture = Fixture::new();
        fixture.write_file("class.zip", zip_bytes);
        let rows = grade_class(&fixture, "class.zip", 1);
        assert_eq!(rows.len(), expected.len(), "{rows:?}");
        rows.iter().zip(expected).for_each(|(row, substring)| assert_contains(row, &[substring]));
    }
}

#[test]
fn judges_program_by_path_inside_zip() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    fixture.write_file("class.zip", create_chaoxing_zip());
    let name = "class.zip/2021011-张三.zip/迷宫/main.c";
    let solution = fixture.judge_solution(&["sample", name]);
    assert_eq!([&solution["name"], &solution["verdict"]], [&Value::from(name), &"AC".into()]);
    fixture.run_runner(&["sample", "class.zip/nobody.zip"]).record_error();
}

#[test]
fn zip_extraction_blocks_traversal_and_symlinks() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    let secret_path = fixture.write_file("secret.c", CORRECT_SOURCE);
    let absolute_path = fixture.get_path("absolute.c").to_string_lossy().into_owned();
    let mut symlink_writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    symlink_writer.add_symlink("main.c", &secret_path, SimpleFileOptions::default()).unwrap();
    fixture.write_file("class/ann.zip", create_text_zip(&[("../../../up.c", CORRECT_SOURCE)]));
    fixture
        .write_file("class/bob.zip", create_text_zip(&[(&absolute_path, CORRECT_SOURCE), ("main.c", CORRECT_SOURCE)]));
    fixture.write_file("class/cy.zip", symlink_writer.finish().unwrap().into_inner());
    let rows = grade_class(&fixture, "class", 1);
    assert_eq!([&rows[0], &rows[2]], ["ann.zip/up.c AC", "cy.zip/main.c skipped"]);
    assert!(!fixture.get_path("up.c").exists() && !fixture.get_path("absolute.c").exists());
}

#[test]
fn skips_only_zips_that_exceed_limits() {
    let _snapshot = Snapshot::start();
    let valid_zip = create_text_zip(&[("main.c", &" ".repeat(0x01_2345))]);
    let patch_declared_size =
        |size: u32| replace_bytes(valid_zip.clone(), &0x01_2345_u32.to_le_bytes(), &size.to_le_bytes());
    let nested_zip = (0..5)
        .fold(create_text_zip(&[("main.c", CORRECT_SOURCE)]), |inner_zip, _| create_zip(&[("z.zip", &inner_zip)]));
    let mut many_entries_writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    (0..10_001)
        .for_each(|index| many_entries_writer.add_directory(index.to_string(), SimpleFileOptions::default()).unwrap());
    let fixture = Fixture::new();
    let zip_bytes = create_zip(&[
        ("ann.zip", &create_text_zip(&[("main.c", CORRECT_SOURCE)])),
        ("deep.zip", &nested_zip),
        ("large.zip", &patch_declared_size(1 << 30)),
        ("liar.zip", &patch_declared_size(10)),
        ("many.zip", &many_entries_writer.finish().unwrap().into_inner()),
    ]);
    fixture.write_file("class.zip", zip_bytes);
    let expected = [
        "ann.zip/main.c AC",
        "deep.zip/z.zip/z.zip/z.zip/z.zip/z.zip skipped",
        "large.zip skipped",
        "liar.zip skipped",
        "many.zip skipped",
    ];
    assert_eq!(grade_class(&fixture, "class.zip", 1), expected);
    fixture.write_file("cut.zip", &valid_zip[..50]);
    fixture.run_runner(&["sample", "cut.zip"]).record_error();
}

#[cfg(target_os = "linux")]
#[test]
fn denies_reading_extracted_files() {
    let fixture = Fixture::new();
    let temp_directory = fixture.get_path(".tmp");
    let glob_source = format!(
        "#include <glob.h>\n#include <stdio.h>\nint main(void) {{ glob_t found; \
         puts(!glob(\"{}/*/.tmp*/*.c\", 0, 0, &found) && fopen(found.gl_pathv[0], \"r\") ? \"7\" : \"8\"); }}",
        temp_directory.display()
    );
    fixture.write_file("class.zip", create_text_zip(&[("eve.c", &glob_source)]));
    assert_eq!(fixture.judge_solution(&["sample", "class.zip", "--no-sandbox"])["verdict"], "AC");
    let allowed_path = temp_directory.to_str().unwrap();
    assert_eq!(fixture.judge_solution(&["sample", "class.zip", "--allow-read", allowed_path])["verdict"], "WA");
}

#[cfg(unix)]
#[test]
fn judges_executable_without_source_and_skips_symlink() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    let source_path = fixture.write_file("class/ann/main.c", CORRECT_SOURCE);
    for name in ["ann/a.out", "ann/build/maze", "ann/gradlew", "bob/run", "cy", "di"] {
        fixture.write_script(&format!("class/{name}"), "echo 8");
    }
    fixture.write_file("class/di.c", CORRECT_SOURCE);
    fixture.write_file("class/ed\x1b[2J.c", [0xff, 0, 1]);
    std::os::unix::fs::symlink(source_path, fixture.get_path("class/fay.c")).unwrap();
    let symlink_row = "fay.c skipped";
    let expected = ["ann/main.c AC", "bob/run WA", "cy WA", "di.c AC", r"ed\x1b[2J.c CE", symlink_row];
    assert_eq!(grade_class(&fixture, "class", 1), expected);
    record_matching_lines("ann/a.out", &fixture.run_runner(&["sample", "class"]).stdout);
}

#[cfg(unix)]
#[test]
fn suggested_command_resolves_all_submission_files() {
    let wrong_queue_source = QUEUE_SOURCE.replace('7', "8");
    let layouts = [
        ["ann/src/main.c", "ann/src/queue.c", "ann/include/queue.h", "bob/main.c"],
        ["ann_1_11_main.c", "ann_1_12_queue-1.c", "ann_1_13_queue.h", "bob_2_14_main.c"],
    ];
    for names in layouts {
        let fixture = Fixture::new();
        for (name, text) in names.into_iter().zip([MAIN_SOURCE, &wrong_queue_source, QUEUE_HEADER, CORRECT_SOURCE]) {
            fixture.write_file(format!("class/{name}"), text);
        }
        let stdout = fixture.run_runner(&["sample", "class"]).assert_exit(1);
        let command = find_suggested_commands(&stdout)[0];
        assert_eq!(fixture.judge_solution(&command.split(' ').collect::<Vec<_>>())["verdict"], "WA");
    }
}
