//! CSV, JUnit, JSON and HTML reports for submissions whose names and output require escaping.

use std::fs;

use serde_json::{Value, json};

use crate::fixture::{Fixture, assert_contains, get_solution_path};
use crate::process::SAMPLE;
use crate::snapshot::{Snapshot, record_matching_lines, record_text};
use crate::submissions::{CORRECT_SOURCE, WRONG_SOURCE};

pub const MARKUP: &str = "<img src=x onerror=document.title='owned'>]]>&\"";
const REPORT_FLAGS: [&str; 4] = ["--csv=r.csv", "--junit=r.xml", "--json=r.json", "--html=r.html"];

/// Grades four solutions, in order: correct, wrong, non-compiling, and one with markup in its name and output.
fn grade_class(command: &str, report_flags: &[&str]) -> Fixture {
    let fixture = Fixture::new();
    fixture.write_file("sample/002.in", "1 1\n0\n1 1 1 1\n");
    fixture.write_file("sample/002.desc", MARKUP);
    fixture.copy_file(&get_solution_path("ac/解救 小哈.c"), "张三.c");
    fixture.write_script("=1+1", "echo 7");
    fixture.copy_file(&get_solution_path("ce/missing_semicolon.c"), "@a;-b.c");
    fixture.write_script(MARKUP, r"printf '</pre><script>document.title=null</script>\0\033\377\357\277\277'");
    let search_flags: &[&str] = if command == "stress" { &["--iterations=20", "--fail-fast"] } else { &[] };
    fixture
        .run_runner(&[&[command, "张三.c", "=1+1", "@a;-b.c", MARKUP], search_flags, report_flags].concat())
        .assert_exit(1);
    fixture
}

#[test]
fn csv_preserves_names_and_escapes_formulas() {
    let csv_text = grade_class("sample", &["--csv=r.csv"]).read_file("r.csv");
    let mut reader = csv::Reader::from_reader(csv_text.strip_prefix('\u{feff}').unwrap().as_bytes());
    let rows: Vec<String> =
        reader.records().map(|row| row.unwrap().iter().take(5).collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(rows, ["张三.c AC 100 2 2", "'=1+1 WA 50 1 2", "'@a;'-b.c CE 0 0 2", &format!("{MARKUP} WA 0 0 2")]);
}

#[test]
fn junit_failures_have_message_and_text() {
    let _snapshot = Snapshot::start();
    for (command, test_count, failure_count) in [("sample", 7, 4), ("stress", 4, 3)] {
        let xml_text = grade_class(command, &["--junit=r.xml"]).read_file("r.xml");
        let xml = roxmltree::Document::parse(&xml_text).unwrap();
        let find_elements = |tag| xml.descendants().filter(move |node| node.has_tag_name(tag));
        let names: std::collections::HashSet<_> =
            find_elements("testcase").map(|node| (node.attribute("classname"), node.attribute("name"))).collect();
        assert_eq!((names.len(), find_elements("failure").count()), (test_count, failure_count));
        assert_eq!(xml.root_element().attribute("failures"), Some(&*failure_count.to_string()));
        assert!(find_elements("testsuite").any(|suite| suite.attribute("name") == Some(MARKUP)));
        for failure in find_elements("failure") {
            let (message, text) = (failure.attribute("message").unwrap(), failure.text().unwrap());
            if failure.attribute("type") == Some("CE") {
                // The token `expected` comes from the compiler's diagnostic.
                assert_contains(message, &["expected"]);
                assert_contains(text, &["expected"]);
            } else {
                record_text(&format!("{command} message"), message);
                // Record only the diff, because the other lines of a search report depend on timing.
                ["- ", "+ "].into_iter().for_each(|marker| record_matching_lines(marker, text));
            }
        }
    }
}

/// Users store JSON reports, so later releases must keep each of these fields.
#[test]
fn json_keeps_version_1_fields() {
    let read_report =
        |command| serde_json::from_str::<Value>(&grade_class(command, &["--json=r.json"]).read_file("r.json")).unwrap();
    let (report, stress_report) = (read_report("sample"), read_report("stress"));
    let failed_result = &report["solutions"][1];
    assert_eq!(
        json!([
            report["version"],
            failed_result["name"],
            failed_result["verdict"],
            failed_result["passed"],
            failed_result["total"],
            failed_result["counterexample"]
        ]),
        json!([1, "=1+1", "WA", 1, 2, null])
    );
    let case = &failed_result["cases"][1];
    assert_eq!(
        [&case["name"], &case["verdict"], &case["failure"]["expected"], &case["failure"]["found"]],
        ["002", "WA", "0", "7"]
    );
    for metric in ["cpu_ms", "wall_ms", "memory_kib"] {
        assert!(case[metric].as_f64().unwrap() > 0.0, "{metric}");
    }
    let counterexample = &stress_report["solutions"][1]["counterexample"];
    assert_eq!(
        [&counterexample["input"], &counterexample["expected"], &counterexample["output"], &counterexample["verdict"]],
        ["1 1\n0\n1 1 1 1\n", "0", "7\n", "WA"]
    );
}

#[test]
fn writes_report_to_stdout() {
    let stdout = Fixture::new().run_runner(&["sample", "--csv", "/dev/stdout"]).assert_exit(0);
    assert_contains(&stdout, &["AC judge", "\"judge\",\"AC\",100"]);
}

#[test]
fn junit_class_names_are_unique_without_dots() {
    let fixture = Fixture::new();
    for name in ["class/ann.sh", "class/ann_sh"] {
        fixture.write_script(name, "echo 7");
    }
    fixture.write_file("class/zhao.docx", "");
    fixture.run_runner(&["sample", "class", "--junit=r.xml"]).assert_exit(1);
    let xml_text = fixture.read_file("r.xml");
    let xml = roxmltree::Document::parse(&xml_text).unwrap();
    let class_names: Vec<_> = xml.descendants().filter_map(|node| node.attribute("classname")).collect();
    assert_eq!(class_names, ["class/ann_sh", "class/ann_sh (2)", "class/zhao_docx"]);
    assert_eq!(xml.root_element().attribute("errors"), Some("1"));
}

#[test]
fn every_report_includes_subtasks() {
    let fixture = Fixture::new();
    fixture.write_file("sample/002.in", "1 1\n0\n1 1 1 1\n");
    let format_subtask =
        |name, score, case| format!("[[subtask]]\nname = '{name}'\nscore = {score}\ncases = ['{case}']\n");
    fixture
        .write_file("sample/problem.toml", format_subtask("book", 12.5, "001") + &format_subtask("tiny", 7.5, "002"));
    fixture
        .run_runner(&[&["sample", "--command=echo 7", "--feedback=pages"][..], &REPORT_FLAGS].concat())
        .assert_exit(1);
    assert_contains(&fixture.read_file("r.csv"), &["\"subtask book\",\"subtask tiny\"\r", "\"WA\",12.5,", ",12.5,0\r"]);
    assert_contains(&fixture.read_file("r.xml"), &[r#"name="score" value="12.5""#, r#"name="subtask tiny" value="0""#]);
    for page in ["r.html", "pages/command.html"] {
        assert_contains(&fixture.read_file(page), &["<b>12.5</b> / 20", "12.5 / 12.5", "0 / 7.5"]);
    }
}

#[test]
fn report_overwrites_only_reports() {
    let _snapshot = Snapshot::start();
    let fixture = grade_class("sample", &REPORT_FLAGS);
    let unrelated_files = [
        ("sample/001.in", SAMPLE),
        ("sample/001.out", ""),
        ("sample/problem.toml", ""),
        ("marks.csv", "name,mark\nann,90\n"),
        ("package.json", r#"{"version": "1.0.0"}"#),
        ("index.html", "<h1>My course</h1>"),
        ("essay.txt", "Once"),
    ];
    for (name, text) in unrelated_files {
        fixture.write_file(name, text);
        fixture.run_runner(&["sample", "--csv", name]).record_error();
        assert_eq!(fixture.read_file(name), text);
    }
    fs::remove_file(fixture.get_path("sample/001.out")).unwrap();
    fixture.run_runner(&["sample", "--json", "sample/003.in"]).record_error();
    fixture.run_runner(&["sample", "--json=new", "--csv=./new"]).record_error();
    fixture.run_runner(&[&["sample"][..], &REPORT_FLAGS].concat()).assert_exit(0);
    for report_path in ["r.csv", "r.xml", "r.json", "r.html"] {
        assert_contains(&fixture.read_file(report_path), &["judge"]);
    }
}

/// Simulates the previous gradebook being opened in Excel during the run.
#[test]
fn writes_report_to_fallback_path_when_blocked() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    let blocking_command = format!("mkdir {}; echo 7", fixture.get_path("r.csv").display());
    let run_output = fixture.run_runner(&["sample", "--no-sandbox", "--command", &blocking_command, "--csv=r.csv"]);
    run_output.record_error();
    assert_contains(&fixture.read_file("r-2.csv"), &["\"AC\",100"]);
}

#[test]
fn package_submissions_fail_only_on_verdict_mismatch() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    fixture.write_file("package/problem.yaml", "name: Seven\n");
    fixture.write_file("package/data/secret/1.in", "1\n");
    fixture.write_file("package/data/secret/1.ans", "7\n");
    for (name, text) in
        [("accepted/a.c", CORRECT_SOURCE), ("wrong_answer/b.c", WRONG_SOURCE), ("wrong_answer/c.c", CORRECT_SOURCE)]
    {
        fixture.write_file(format!("package/submissions/{name}"), text);
    }
    fixture.run_runner(&["package", "--junit=r.xml", "--html=r.html", "--json=r.json"]).assert_exit(1);
    let report: Value = fixture.read_file("r.json").parse().unwrap();
    let mismatch = report["solutions"][2]["mismatch"].as_str().unwrap();
    record_text("mismatch", mismatch);
    assert_contains(
        &fixture.read_file("r.xml"),
        &[r#"tests="3" skipped="0" failures="1""#, &format!("c.c {mismatch}")],
    );
    assert_contains(&fixture.read_file("r.html"), &[&format!("c.c</a> {mismatch}")]);
}
