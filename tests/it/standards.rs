//! Detection of the language standard, among those that major online judges support.

use std::process::Command;

use crate::fixture::{Fixture, assert_contains, get_column, is_installed};
use crate::snapshot::Snapshot;

const CPP20_SOURCE: &str = "#include <set>\n#include <cstdio>\n\
    int main() { printf(\"%d\", 6 + std::set<int>{1}.contains(1)); }";
const CPP14_SOURCE: &str = "#include <iostream>\nusing namespace std;\n\
    int size = 7; int main() { cout << size; }";

#[test]
fn detects_and_reports_language_standard() {
    let fixture = Fixture::new();
    let sources = [
        ("gcc", "loose.c", "int dfs() { return; }\nmain() { int *p = 3; dfs(); puts(\"7\"); }", "c17"),
        (
            "gcc",
            "own.c",
            "#include <stdio.h>\nint getline(void) { return 7; }\nint main() { printf(\"%d\", getline()); }",
            "c99",
        ),
        ("g++", "newer.cpp", CPP20_SOURCE, "c++20"),
        ("g++", "older.cpp", CPP14_SOURCE, "c++14"),
        ("rustc", "chain.rs", "fn main() { if let Some(n) = Some(7) && n > 0 { print!(\"{n}\") } }", "rust2024"),
    ];
    let mut runner = fixture.create_runner(&["sample"]);
    let mut expected_standards = Vec::new();
    for (_, name, text, standard) in sources.into_iter().filter(|(tool, ..)| is_installed(tool)) {
        runner.arg(fixture.write_file(name, text));
        expected_standards.push(standard);
    }
    let (solutions, stdout) = fixture.run_command_report(&mut runner);
    assert!(get_column(&solutions, "verdict").iter().all(|&verdict| verdict == "AC"), "{stdout}");
    assert_eq!(get_column(&solutions, "standard"), expected_standards);
}

#[test]
fn pinned_standard_disables_fallback() {
    if !is_installed("g++") {
        return;
    }
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    fixture.write_file("newer.cpp", CPP20_SOURCE);
    fixture.write_file("older.cpp", CPP14_SOURCE);
    let judge_with_flags = |flags: &[&str]| {
        let (solutions, _) = fixture.run_report(&[&["sample", "newer.cpp", "older.cpp"], flags].concat());
        get_column(&solutions, "verdict").join(" ")
    };
    assert_eq!(judge_with_flags(&["--std=c++14", "--std=c99"]), "CE AC");
    fixture.write_file(".config/xiaoha/languages.toml", "[cpp]\nflags = '-O0 -std=c++20'");
    assert_eq!(judge_with_flags(&[]), "AC CE");
    assert_eq!(judge_with_flags(&["--std=gnu++14"]), "CE AC");
    fixture.run_runner(&["sample", "newer.cpp", "--std=c++15"]).record_error();
}

/// Judges `source`, which must not compile. Returns the message and the number of compiler invocations.
fn compile_invalid_source(source: &str) -> (String, usize) {
    let fixture = Fixture::new();
    let log_path = fixture.get_path("log").display().to_string();
    let counting_script = format!("grep -q STUDENT main.cpp && echo >> '{log_path}'; exec /usr/bin/g++ \"$@\"");
    let compiler_path = fixture.write_script("bin/g++", &counting_script);
    fixture.write_file("languages.toml", format!("[cpp]\ncompile = '{compiler_path} {{flags}} {{source}} -o main'"));
    fixture.write_file("mine.cpp", format!("{source} // STUDENT"));
    let result = fixture.judge_solution(&["sample", "mine.cpp", "--languages=languages.toml", "--no-sandbox"]);
    (result["message"].as_str().unwrap().into(), fixture.read_file("log").len())
}

#[test]
fn syntax_error_limits_retries_and_is_reported() {
    if !is_installed("g++") {
        return;
    }
    assert_eq!(compile_invalid_source("int main() { int n = 7 }").1, 1);
    assert_eq!(compile_invalid_source("int main() { misspelt(); }").1, 2);
    for (valid_source, valid_identifier) in [(CPP20_SOURCE, "contains"), (CPP14_SOURCE, "size")] {
        let (message, _) = compile_invalid_source(&format!("{valid_source}\nint syntax_error = 1 }}"));
        assert_contains(&message, &["syntax_error"]);
        assert!(!message.contains(valid_identifier), "{message}");
    }
}

#[test]
fn drops_flags_unsupported_by_old_compiler() {
    let fixture = Fixture::new();
    let old_compiler_script = r#"for flag; do case $flag in -std=gnu17 | -fstack-clash-protection)
        echo "gcc: error: unrecognized command line option '$flag'" >&2; exit 1;; esac; done
        exec /usr/bin/gcc "$@""#;
    let compiler_path = fixture.write_script("bin/gcc", old_compiler_script);
    fixture.write_file("languages.toml", format!("[c]\ncompile = '{compiler_path} {{flags}} {{source}} -o main'"));
    fixture.write_file("mine.c", "int main() { puts(\"7\"); }");
    let result = fixture.judge_solution(&["sample", "mine.c", "--languages=languages.toml"]);
    assert_eq!([&result["verdict"], &result["standard"]], ["AC", "c11"]);
}

#[test]
fn judges_python_2_when_installed() {
    // Python 2 is rarely installed, so it is optional even in CI.
    let python2_output = Command::new("python2").args(["-c", "pass"]).output();
    let has_python2 = python2_output.is_ok_and(|output| output.status.success());
    if !is_installed("python3") {
        return;
    }
    let fixture = Fixture::new();
    fixture.write_file("prints.py", "print 7");
    fixture.write_file("reads.py", "raw_input()\nprint(7)");
    let (solutions, stdout) = fixture.run_report(&["sample", "prints.py", "reads.py"]);
    if has_python2 {
        assert_eq!(get_column(&solutions, "verdict"), ["AC", "AC"], "{stdout}");
        assert_eq!(get_column(&solutions, "standard"), ["python2", "python2"]);
    }
    let (solutions, _) = fixture.run_report(&["sample", "prints.py", "reads.py", "--std=python3"]);
    assert_eq!(get_column(&solutions, "verdict"), ["CE", "RE"]);
}
