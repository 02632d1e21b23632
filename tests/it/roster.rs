//! `--roster` and the resulting gradebook.

use crate::fixture::Fixture;
use crate::snapshot::Snapshot;
use crate::submissions::{
    CORRECT_SOURCE, WRONG_SOURCE, create_canvas_zip, create_chaoxing_zip, create_classroom_zip, create_moodle_zip,
    create_text_zip, parse_csv, record_gradebook,
};

/// Returns each gradebook row as `FIRST_CELL|SCORE`. Records the whole gradebook and stderr.
#[track_caller]
fn grade_with_roster(fixture: &Fixture, class_path: &str, roster: impl AsRef<[u8]>) -> Vec<String> {
    fixture.write_file("list.csv", roster);
    let run_output = fixture.run_runner(&["sample", class_path, "--roster", "list.csv", "--csv", "grades.csv"]);
    assert!(matches!(run_output.exit_code, Some(0 | 1)), "{run_output:#?}");
    run_output.record_stderr(run_output.exit_code.unwrap());
    record_gradebook(&fixture.read_file("grades.csv"));
    let rows = parse_csv(&fixture.read_file("grades.csv"));
    let score_index = rows[0].iter().rposition(|header| header.ends_with("score")).unwrap();
    let format_row = |row: &Vec<String>| [&*row[0], &row[score_index]].join("|");
    rows[1..].iter().map(format_row).collect()
}

#[test]
fn writes_gradebook_in_each_lms_format() {
    let _snapshot = Snapshot::start();
    let moodle_roster = "\u{feff}Identifier,\"Full name\",Status,Grade,\"Last modified (grade)\"\n\
        \"Participant 14\",\"Ann Lee\",\"No submission\",,-\n\"Participant 11\",\"Ann Lee\",Submitted,,-\n\
        \"Participant 12\",\"Bob Wu\",Submitted,,-\n\"Participant 13\",\"Cy Ng\",Submitted,,-\n";
    let canvas_roster = "Student,ID,SIS User ID,SIS Login ID,Section,Maze (77)\n,,,,,Manual Posting\n    \
        Points Possible,,,,,100.00\n\"Lee, Ann\",11,12,al7,A,\n\"Ng, Cy\",13,,cn,A,\n\"Wu, Bob\",12,11,bw,A,\n";
    let gbk_roster = b"\xd1\xa7\xba\xc5;\xd0\xd5\xc3\xfb\r\n2021012;\xd0\xbb\xd0\xa1\r\n;\r\n2021011;\xd5\xc5\xc8\xfd\r\n2021013;?\r\n";
    let github_roster =
        "identifier,github_username,github_id,name\ns1,Ann-Lee,51,\ns2,bobw,52,Bob\ns3,cy3,53,\ns4,,,\n";
    let test_cases: [(_, &[u8], &[&str]); 4] = [
        (
            create_moodle_zip(),
            moodle_roster.as_bytes(),
            &["Participant 14|", "Participant 11|100", "Participant 12|0", "Participant 13|"],
        ),
        (
            create_canvas_zip(),
            canvas_roster.as_bytes(),
            &["|", "    Points Possible|", "Lee, Ann|100", "Ng, Cy|", "Wu, Bob|0"],
        ),
        (create_chaoxing_zip(), gbk_roster, &["2021012|0", "2021011|100", "2021013|"]),
        (create_classroom_zip(), github_roster.as_bytes(), &["s1|100", "s2|0", "s3|", "s4|"]),
    ];
    for (zip_bytes, roster, expected) in test_cases {
        let fixture = Fixture::new();
        fixture.write_file("class.zip", zip_bytes);
        assert_eq!(grade_with_roster(&fixture, "class.zip", roster), expected);
    }
}

#[test]
fn uses_best_score_and_leaves_ambiguous_names_unmatched() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    fixture.write_file("class/ann/first.c", WRONG_SOURCE);
    fixture.write_file("class/ann/second.c", CORRECT_SOURCE);
    fixture.write_file("class/bob.c", CORRECT_SOURCE.replace('\n', " \r\n"));
    fixture.write_file("class/wei zhang.c", format!("{CORRECT_SOURCE}// mine"));
    fixture.write_file("class/zed.c", format!("{WRONG_SOURCE}// mine"));
    let roster = "login,name\nbob,Bob Wu\nwz1,Wei Zhang\nwz2,Wei Zhang\nann,Ann Lee\n";
    let rows = grade_with_roster(&fixture, "class", roster);
    let expected = ["bob|100", "wz1|", "wz2|", "ann|100", "|100", "|0"];
    assert_eq!(rows, expected);
}

#[test]
fn gives_team_score_to_each_member() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    fixture.write_file("class/Red Team_7_assignsubmission_file/main.c", CORRECT_SOURCE);
    fixture.write_file("class/Green Team_8_assignsubmission_file/main.c", WRONG_SOURCE);
    let roster = "Identifier,Full name,Group\nParticipant 7,Di Rao,Blue Team\n\
        Participant 21,Ann Lee,Red Team\nParticipant 22,Bob Wu,Red Team\n";
    let expected = ["Participant 7|", "Participant 21|100", "Participant 22|100", "|0"];
    assert_eq!(grade_with_roster(&fixture, "class", roster), expected);
}

#[test]
fn judges_latest_attempt_with_program_unless_another_is_named() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    let format_prefix = |day| format!("class/hw_1_ann_attempt_2027-01-0{day}-10-11-12");
    for (day, name, text) in [(1, "main.c", CORRECT_SOURCE), (2, "main.c", WRONG_SOURCE), (3, "report.pdf", "")] {
        fixture.write_file(format!("{}_{name}", format_prefix(day)), text);
        fixture.write_file(format!("{}.txt", format_prefix(day)), "Name: Ann Lee (ann)");
    }
    assert_eq!(grade_with_roster(&fixture, "class", "Username\nann"), ["ann|0"]);
    assert_eq!(fixture.judge_solution(&["sample", &format_prefix(1)])["verdict"], "AC");
}

#[test]
fn gives_no_score_if_latest_attempt_is_unknown() {
    let fixture = Fixture::new();
    for (directory, answer) in [
        ("1-9 - Ann Lee - 28 janv. 2027 0900", 7),
        ("1-9 - Ann Lee - 3 févr. 2027 0900", 0),
        ("2-9 - Bob Wu - 28 tammi 2027 0900", 7),
        ("2-9 - Bob Wu - 3 helmi 2027 0900", 0),
        ("3-9 - Cy Ng - 3 helmi 2027 0900", 7),
    ] {
        fixture.write_script(&format!("class/{directory}/main"), &format!("echo {answer}"));
    }
    fixture.write_cases("cases", &["1"], "7");
    fixture.write_file("list.csv", "Name\nAnn Lee\nBob Wu\nCy Ng");
    fixture.run_runner(&["cases", "class", "--roster=list.csv", "--csv=grades.csv"]).assert_exit(1);
    let rows = parse_csv(&fixture.read_file("grades.csv"));
    let score_index = rows[0].iter().position(|header| header == "score").unwrap();
    assert_eq!(Vec::from_iter(rows[1..].iter().map(|row| &row[score_index])), ["0", "", "100"]);
    assert!(rows[2].concat().contains("cannot be parsed"), "{rows:?}");
}

#[test]
fn never_shares_file_named_after_student() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    fixture.write_file("class/ann.h", CORRECT_SOURCE);
    fixture.write_file("class/bob.c", "#include \"ann.h\"");
    fixture.write_file("class/cy.c", "#include \"cy_util.h\"");
    fixture.write_file("class/cy_util.h", CORRECT_SOURCE);
    assert_eq!(grade_with_roster(&fixture, "class", "Login\nann\nbob\ncy"), ["ann|", "bob|0", "cy|100"]);
}

#[test]
fn marks_late_only_programs_with_late_files() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    let files = [("leeann_11_901_main.c", CORRECT_SOURCE), ("leeann_LATE_11_905_main-1.c", WRONG_SOURCE)];
    fixture.write_file("class.zip", create_text_zip(&files));
    let rows = grade_with_roster(&fixture, "class.zip", "Name\nAnn Lee");
    assert_eq!(rows, ["Ann Lee|100"]);
}

#[test]
fn preserves_roster_cells_as_text() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    fixture.write_file("class/ann.c", CORRECT_SOURCE);
    grade_with_roster(&fixture, "class", "name,id,score,remark\nann,007,-5,\"=1+1\nor so\"\n");
    let rows = parse_csv(&fixture.read_file("grades.csv"));
    assert_eq!(rows[0][..7], ["name", "id", "score", "remark", "solution", "verdict", "xiaoha_score"]);
    assert_eq!(rows[1][..7], ["ann", "007", "-5", "'=1+1\nor so", "class/ann.c", "AC", "100"]);
}

#[test]
fn rejects_invalid_roster_and_never_overwrites_roster() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    fixture.write_file("class/ann.c", CORRECT_SOURCE);
    fixture.write_file("list.xlsx", "PK\x03\x04");
    fixture.write_file("list.csv", "ann");
    let run_with_roster =
        |roster, report_path| fixture.run_runner(&["sample", "class", "--roster", roster, "--csv", report_path]);
    run_with_roster("list.xlsx", "grades.csv").record_error();
    run_with_roster("missing.csv", "grades.csv").record_error();
    run_with_roster("list.csv", "./list.csv").record_error();
    assert_eq!(fixture.read_file("list.csv"), "ann");
}
