//! The gradebook loses no submission, no edit and no score.

use std::fs;

use crate::fixture::{Fixture, assert_contains};
use crate::submissions::{CORRECT_SOURCE, WRONG_SOURCE, create_text_zip, create_zip, parse_csv, replace_bytes};

/// Runs `runner` with `args` and `--csv`. Returns each row as `SOLUTION=SCORE`.
#[track_caller]
fn grade(fixture: &Fixture, args: &[&str]) -> Vec<String> {
    fixture.run_runner(&[args, &["--csv=grades.csv"]].concat()).assert_exit(1);
    parse_csv(&fixture.read_file("grades.csv"))[1..].iter().map(|row| format!("{}={}", row[0], row[2])).collect()
}

/// Ann's score is 50.
fn create_class() -> Fixture {
    let fixture = Fixture::new();
    fixture.write_file("cases/problem.toml", "no_oracle = true");
    fixture.write_cases("cases", &["a", "b"], "7");
    fixture.write_file("cases/0.out", "8");
    fixture.write_script("class/ann", "echo 7");
    fixture.write_script("class/bob", "echo 0");
    fixture
}

fn read_backups(fixture: &Fixture) -> Vec<String> {
    let paths = (1..).map(|number| fixture.get_path(format!("grades.backup-{number}.csv")));
    paths.map_while(|path| fs::read_to_string(path).ok()).collect()
}

#[test]
fn backs_up_gradebook_only_if_edited() {
    let fixture = create_class();
    // Version 0.2.0 left no record of a gradebook.
    let released_gradebook = "solution,verdict,score,first_failure\r\nclass/ann,WA,77,\r\n";
    fixture.write_file("grades.csv", released_gradebook);
    grade(&fixture, &["cases", "class"]);
    grade(&fixture, &["cases", "class"]);
    assert_eq!(read_backups(&fixture), [released_gradebook]);

    let edited_gradebook = fixture.read_file("grades.csv").replace("\r\n", ",remark\r\n");
    fixture.write_file("grades.csv", &edited_gradebook);
    assert_eq!(grade(&fixture, &["cases", "class"]), ["class/ann=50", "class/bob=0"]);
    let last_gradebook = fixture.read_file("grades.csv");
    fixture.run_runner(&["cases", "class", "--json=grades.csv"]).assert_exit(1);
    assert_eq!(read_backups(&fixture), [released_gradebook, &edited_gradebook, &last_gradebook]);
}

#[test]
fn partial_run_has_no_score_and_backs_up_full_scores() {
    for (args, expected) in [
        (&["cases", "class", "--case=1"][..], "class/ann="),
        (&["cases", "class", "--shard=2/2"], "class/ann="),
        (&["cases", "class", "--fail-fast"], "class/ann="),
        (&["cases/1.in", "class"], "class/ann="),
        (&["cases", "class/bob"], "class/bob=0"),
    ] {
        let fixture = create_class();
        grade(&fixture, &["cases", "class"]);
        let full_gradebook = fixture.read_file("grades.csv");
        assert_eq!(grade(&fixture, args)[0], expected, "{args:?}");
        assert_eq!(read_backups(&fixture), [full_gradebook], "{args:?}");
    }
}

#[test]
fn program_stopped_early_outranks_program_with_lower_bound() {
    let fixture = create_class();
    fixture.write_script("students/ann/stopped", "echo 7");
    fixture.write_script("students/ann/finished", "echo 8");
    fixture.write_file("list.csv", "login\nann\n");
    fixture.run_runner(&["cases", "students", "--fail-fast", "--roster=list.csv", "--csv=grades.csv"]).assert_exit(1);
    assert_eq!(parse_csv(&fixture.read_file("grades.csv"))[1][1..4], ["students/ann/stopped", "WA", ""]);
}

#[test]
fn writes_gradebook_if_shrinking_fails() {
    let fixture = Fixture::new();
    fixture.write_file("cases/1.in", "900\n");
    // The oracle causes a machine error: it kills its launcher once shrinking has begun.
    fixture.write_script("oracle", "read n; [ $n = 900 ] || kill -9 $PPID; echo 7");
    fixture.write_script("ann", "echo 8");
    let args = ["cases", "ann", "--oracle=oracle", "--input-format=n; 1 <= n <= 999", "--no-sandbox"];
    let run_output = fixture.run_runner(&[&args[..], &["--csv=grades.csv", "--feedback=pages"]].concat());
    assert_eq!(run_output.exit_code, Some(2), "{run_output:#?}");
    assert_contains(&run_output.stderr, &["not explained"]);
    assert_eq!(parse_csv(&fixture.read_file("grades.csv"))[1][..3], ["ann", "WA", "0"]);
    assert_contains(&fixture.read_file("pages/ann.html"), &["900"]);
}

#[test]
fn ambiguous_zip_entry_affects_only_its_author() {
    let fixture = Fixture::new();
    let student_zip = create_text_zip(&[("main.c", CORRECT_SOURCE), ("./main.c", WRONG_SOURCE)]);
    let (correct, wrong) = (CORRECT_SOURCE.as_bytes(), WRONG_SOURCE.as_bytes());
    let files = [
        ("ann/main.c", correct),
        ("ann/util.h", b"1"),
        ("ann/util.#", b"2"),
        ("bob.c", correct),
        ("bob.%", correct),
        ("cy.zip", &student_zip),
        ("di.c", correct),
        ("di.%", wrong),
    ];
    let replacements = [("util.#", "util.h"), ("bob.%", "bob.c"), ("di.%", "di.c")];
    let rename = |zip, (name, new_name): (&str, &str)| replace_bytes(zip, name.as_bytes(), new_name.as_bytes());
    fixture.write_file("c.zip", replacements.into_iter().fold(create_zip(&files), rename));
    let expected = ["c.zip/bob.c=100", "c.zip/ann/util.h=", "c.zip/cy.zip=", "c.zip/di.c="];
    assert_eq!(grade(&fixture, &["sample", "c.zip"]), expected);
}

#[test]
fn student_with_only_hidden_files_has_row() {
    let fixture = Fixture::new();
    let names = ["ann/main.c", "ann/.git/a.c", "ann.lee/.c", "bob/.work/main.c", "__MACOSX/ann/._main.c"];
    fixture.write_file("c.zip", create_text_zip(&names.map(|name| (name, CORRECT_SOURCE))));
    assert_eq!(grade(&fixture, &["sample", "c.zip"]), ["c.zip/ann/main.c=100", "c.zip/ann.lee/.c=", "c.zip/bob="]);
}
