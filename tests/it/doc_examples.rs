//! Runs the examples in the introductory documentation and checks their output.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use crate::fixture::{Fixture, RUNNER, SEARCH_PATH, get_repo_path};

/// Returns each command in the `sh` and `console` blocks of `page_path`, with its documented output.
fn parse_examples(page_path: &str) -> Vec<(String, String)> {
    let text = fs::read_to_string(get_repo_path(page_path)).unwrap();
    let mut examples = Vec::new();
    for block in text.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("sh", lines) => examples.extend(lines.lines().map(|line| (line.into(), String::new()))),
            ("console", session) => {
                let (command, expected_output) = session.strip_prefix("$ ").unwrap().split_once('\n').unwrap();
                examples.push((command.into(), expected_output.into()));
            }
            _ => {}
        }
    }
    examples
}

/// Returns the tokens of `output` without times and memory sizes, which vary between runs.
fn strip_measurements(output: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    for token in output.split_whitespace() {
        match token {
            "ms" | "MiB" => drop(tokens.pop()),
            _ => tokens.push(token),
        }
    }
    tokens
}

fn run_examples(page_path: &str) {
    let fixture = Fixture::new();
    for directory in ["cases", "tests"] {
        symlink(get_repo_path(directory), fixture.get_path(directory)).unwrap();
    }
    for (source_path, name) in [
        ("solutions/wa/never_up.c", "class/ann.c"),
        ("problems/array/oracle.c", "brute.c"),
        ("problems/array/oracle.c", "model.c"),
        ("problems/array/wrong/empty_run.c", "wrong/empty_run.c"),
        ("problems/array/wrong/gives_up.c", "wrong/gives_up.c"),
        ("problems/array/wrong/overflow.c", "wrong/overflow.c"),
    ] {
        fixture.copy_file(&get_repo_path(&format!("tests/{source_path}")), name);
    }
    fixture.write_file("名单.csv", "姓名\nann\n");
    let binary_directory = Path::new(RUNNER).parent().unwrap().display();
    let search_path = format!("{binary_directory}:{}", SEARCH_PATH.display());

    let mut example_count = 0;
    for (command_line, expected_output) in parse_examples(page_path) {
        let command_line = command_line.replace("cargo run --release --", "runner");
        if command_line.starts_with("cargo ") {
            continue;
        }
        // `mine.c` must solve the example's problem: a maze solution times out on arrays.
        let solution_path = if command_line.contains("--oracle") {
            "problems/array/wrong/empty_run.c"
        } else {
            "solutions/wa/never_up.c"
        };
        fixture.copy_file(&get_repo_path(&format!("tests/{solution_path}")), "mine.c");
        let run_output =
            fixture.run_command(fixture.create_command("sh").args(["-c", &command_line]).env("PATH", &search_path));
        let expects_failure = ["mine.c", "/wa/", "wrong/", "class/"].iter().any(|marker| command_line.contains(marker));
        let output = run_output.assert_exit(expects_failure.into());
        assert!(
            strip_measurements(&output).starts_with(&strip_measurements(&expected_output)),
            "`{command_line}` printed:\n{output}"
        );
        example_count += 1;
    }
    assert!(example_count >= 3, "{page_path} has only {example_count} examples");
}

#[test]
fn readme_examples_match_output() {
    run_examples("README.md");
}

#[test]
fn chinese_quick_start_examples_match_output() {
    run_examples("docs/zh.md");
}

#[test]
fn student_guide_examples_match_output() {
    run_examples("docs/students.md");
}

#[test]
fn setter_guide_examples_match_output() {
    run_examples("docs/setters.md");
}

#[test]
fn relative_links_resolve() {
    let page_paths = fs::read_dir(get_repo_path("docs")).unwrap().map(|entry| entry.unwrap().path());
    for page_path in page_paths.chain(["README.md", "CHANGELOG.md"].map(|page_path| get_repo_path(page_path).into())) {
        for link_text in fs::read_to_string(&page_path).unwrap().split("](").skip(1) {
            if link_text.starts_with("https:") {
                continue;
            }
            let link_target = link_text.split([')', '#']).next().unwrap();
            assert!(page_path.with_file_name(link_target).exists(), "{} links to {link_target}", page_path.display());
        }
    }
}
