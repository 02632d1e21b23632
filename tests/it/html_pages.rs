//! The HTML report and feedback pages. `tests/browser/` tests both in Chromium.

use std::fs;
use std::path::Path;

use crate::fixture::{Fixture, assert_contains, get_repo_path, get_solution_path, is_installed};
use crate::process::{SAMPLE, run_command};
use crate::reports::MARKUP;
use crate::snapshot::{Snapshot, record_report, record_text};
use crate::submissions::{CORRECT_SOURCE, WRONG_SOURCE, create_moodle_zip};

/// Returns the sorted relative paths of all files under `directory`.
fn list_files(directory: &Path) -> Vec<String> {
    let mut names = Vec::new();
    for entry in fs::read_dir(directory).unwrap().flatten() {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            names.extend(list_files(&entry.path()).iter().map(|relative_path| format!("{name}/{relative_path}")));
        } else {
            names.push(name);
        }
    }
    names.sort();
    names
}

/// Records the text of a page's body, with one line for each text node.
#[track_caller]
fn record_page(name: &str, html: &str) {
    let body = html.rsplit_once("</style>").unwrap().1.split("<script").next().unwrap();
    let text_nodes = body.split('<').filter_map(|element| Some(element.split_once('>')?.1.trim()));
    record_report(name, &text_nodes.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n"));
}

#[test]
fn feedback_mirrors_download_layout_and_omits_other_students() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    fixture.write_file("class.zip", create_moodle_zip());
    fixture.run_runner(&["sample", "class.zip", "--feedback", "feedback"]).assert_exit(1);
    let expected_pages = [
        "Ann Lee_11_assignsubmission_file/maze.zip/Maze/main.c.html",
        "Bob Wu_12_assignsubmission_file_/main.c.html",
        "Cy Ng_13_assignsubmission_onlinetext/onlinetext.html.html",
    ];
    assert_eq!(list_files(&fixture.get_path("feedback")), expected_pages);
    assert_contains(&fixture.read_file(&format!("feedback/{}", expected_pages[0])), &["<b>100</b>"]);
    for page in expected_pages {
        let html = fixture.read_file(&format!("feedback/{page}"));
        record_page(page, &html);
        for name in ["Ann Lee", "Bob Wu", "Cy Ng"] {
            assert_eq!(html.contains(name), page.starts_with(name), "{name} in {page}");
        }
    }
}

#[test]
fn feedback_shows_shrunk_input_and_compiler_message() {
    let fixture = Fixture::new();
    fixture.write_file("sample/001.in", "3 3\n0 0 0\n0 0 0\n0 0 0\n3 3 1 1\n");
    fixture.copy_file(&get_solution_path("wa/never_up.c"), "class/ann.c");
    fixture.copy_file(&get_solution_path("ce/missing_semicolon.c"), "class/bob.c");
    fixture.run_runner(&["sample", "class", "--feedback", "feedback"]).assert_exit(1);
    assert_contains(&fixture.read_file("feedback/ann.c.html"), &[">2 1\n0\n0\n2 1 1 1</pre>"]);
    assert_contains(&fixture.read_file("feedback/bob.c.html"), &["bob.c:", "expected"]);
}

#[test]
fn feedback_overwrites_only_feedback_files() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    fixture.write_file("class/ann.c", WRONG_SOURCE);
    fixture.write_file("class/bob/main.c", WRONG_SOURCE);
    let run_with_feedback =
        |directory| fixture.run_runner(&["sample", "class", "--feedback", directory, "--csv=g.csv"]);
    run_with_feedback("class/pages").assert_exit(1);
    assert!(
        !fixture.read_file("class/pages/ann.c.html").contains("bob"),
        "feedback must not name the author of an identical submission"
    );
    fixture.write_file("class/ann.c", CORRECT_SOURCE);
    run_with_feedback("class/pages").assert_exit(1);
    record_page("ann.c.html", &fixture.read_file("class/pages/ann.c.html"));
    assert_eq!(
        fixture.read_file("g.csv").lines().count(),
        3,
        "the feedback directory must not be graded as a submission"
    );
    fs::remove_dir_all(fixture.get_path("class/pages")).unwrap();
    run_with_feedback("class/bob").assert_exit(1);
    assert_contains(&fixture.read_file("g.csv"), &["class/bob/main.c"]);

    fixture.write_file("feedback/bob/main.c.html", "my own remarks");
    run_with_feedback("feedback").record_error();
    assert_eq!(list_files(&fixture.get_path("feedback")), ["bob/main.c.html"]);
    assert_eq!(fixture.read_file("feedback/bob/main.c.html"), "my own remarks");
    run_with_feedback("g.csv").record_error();
}

fn has_browser(fixture: &Fixture) -> bool {
    if !["chromium", "node", "pdftotext"].into_iter().all(is_installed) {
        return false;
    }
    let mut node_command = fixture.create_command("node");
    let resolve_output = run_command(node_command.args(["-p", "require.resolve('playwright-core')"]), "");
    // `playwright-core` is never in `PATH`; `is_installed` is called to report the missing dependency.
    resolve_output.exit_code == Some(0) || is_installed("playwright-core")
}

#[test]
fn pages_pass_browser_checks() {
    let fixture = Fixture::new();
    if !has_browser(&fixture) {
        return;
    }
    let _snapshot = Snapshot::start();
    fixture.write_file("sample/002.in", "1 1\n0\n1 1 1 1\n");
    fixture.write_file("sample/002.desc", MARKUP);
    for student_number in 1..=6 {
        let answer = ["7", "0", "8"][student_number % 3];
        fixture.write_file(format!("class/student0{student_number}.c"), CORRECT_SOURCE.replace('7', answer));
    }
    for student_number in 7..=57 {
        fixture.copy_file(&get_solution_path("ac/解救 小哈.c"), &format!("class/student{student_number:02}.c"));
    }
    let long_path = format!("class/{}.c", "wolfeschlegelstein".repeat(6));
    fixture.copy_file(&get_solution_path("ac/解救 小哈.c"), &long_path);
    let long_line_source = format!("int main(void) {{ int {} = 0; return missing; }}", "long_name_".repeat(12));
    fixture.write_file("class/wide.c", long_line_source);
    let markup_script = r"printf '</pre></dialog><script>document.title=1</script>\0\033\377'";
    fixture.write_script(&format!("class/{MARKUP}"), markup_script);
    let shrink_time_flag = "--shrink-time=1s";
    fixture.run_runner(&["sample", "class", "--html=class.html", "--feedback=feedback"]).assert_exit(1);
    fixture
        .run_runner(&["stress", "class/student01.c", "class/student04.c", shrink_time_flag, "--html=stress.html"])
        .assert_exit(1);
    for case_number in 1..=205 {
        fixture.write_file(format!("many/{case_number}.in"), SAMPLE);
    }
    fixture.run_runner(&["many", "class/student02.c", "--html=many.html"]).assert_exit(1);

    let mut node_command = fixture.create_command("node");
    let run_output = run_command(node_command.arg(get_repo_path("tests/browser/pages.cjs")), "");
    assert!(run_output.exit_code == Some(0), "{}{}", run_output.stdout, run_output.stderr);
    record_text("page text", &fixture.read_file("page-text.txt"));
}
