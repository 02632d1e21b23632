//! Compiler errors, warnings and hints in reports.

use serde_json::Value;

use crate::fixture::{Fixture, assert_contains, get_column, is_installed};
use crate::snapshot::{Snapshot, record_text};

fn judge_sources(sources: &[(&str, &str)]) -> Vec<Value> {
    let fixture = Fixture::new();
    let names = sources.iter().map(|(name, source_text)| {
        fixture.write_file(name, source_text);
        name
    });
    fixture.run_command_report(fixture.create_runner(&["sample", "--std=python3"]).args(names)).0
}

#[test]
fn reports_template_error_at_solution_line() {
    if !is_installed("g++") {
        return;
    }
    // The C++20 retry would precompile `bits/stdc++.h` again, so these sources include specific headers.
    let sort_source =
        "#include <algorithm>\nusing namespace std;\nstruct P {} p[2];\nint main() {\n  sort(p, p + 2);\n}";
    let print_source = "#include <iostream>\n#include <vector>\nusing namespace std; int main() {\n  \
        cout << vector<string>();\n  missing();\n}";
    let solutions = judge_sources(&[("sorts.cpp", sort_source), ("prints.cpp", print_source)]);
    let [sort_message, print_message] = get_column(&solutions, "message")[..] else { panic!() };
    assert!(sort_message.starts_with("sorts.cpp:5: error: "), "{sort_message}");
    assert_contains(sort_message, &["sort(p, p + 2);"]);
    assert!(print_message.starts_with("prints.cpp:4: error: "), "{print_message}");
    assert_contains(print_message, &["prints.cpp:5: error: "]);
    for message in [sort_message, print_message] {
        assert!(message.lines().count() < 12 && !message.contains("/usr/"), "{message}");
    }
}

#[test]
fn reports_all_matching_compile_hints() {
    if !is_installed("g++") || !is_installed("python3") {
        return;
    }
    let _snapshot = Snapshot::start();
    let msvc_source = "#include \"pch.h\"\n#include <conio.h>\nint main() { scanf_s(\"\"); _getch(); }";
    let portable_source = "#ifdef _MSC_VER\n#include <conio.h>\n#endif\n#define scanf_s scanf\n\
                    int main() { /* _getch() */ scanf_s(\"；\") }";
    let solutions = judge_sources(&[
        ("next.cpp", "#include <bits/stdc++.h>\nusing namespace std;\nint next[4];\nint main() { return next[0]; }"),
        ("studio.c", msvc_source),
        ("old.py", "n = raw_input()\nprint n"),
        ("wide.c", "int main() { return 0； }"),
        ("innocent.c", portable_source),
    ]);
    let messages = get_column(&solutions, "message");
    assert_contains(messages[0], &["next.cpp:4: error"]);
    assert_contains(messages[2], &["old.py:2: SyntaxError"]);
    for (name, message) in get_column(&solutions, "name").into_iter().zip(messages) {
        // A diagnostic starts with the file name, and its source excerpt is indented. All other lines are hints.
        let hints = message.lines().filter(|line| !line.starts_with(name) && !line.starts_with(' '));
        record_text(name, &hints.collect::<Vec<_>>().join("\n"));
    }
}

#[test]
fn message_starts_with_first_error_in_each_language() {
    let sources = [
        ("javac", "Ann.java", "class Ann {\n int n = \"7\"; }"),
        ("rustc", "ann.rs", "fn main() { let Unused = 1;\n let n: u8 = \"7\"; }"),
        ("go", "ann.go", "package main\nfunc main() { missing() }"),
        ("node", "ann.js", "\nlet n = ;"),
    ];
    let sources = sources.iter().filter(|(tool, ..)| is_installed(tool));
    let sources: Vec<_> = sources.map(|&(_, name, source_text)| (name, source_text)).collect();
    for (message, (name, source_text)) in get_column(&judge_sources(&sources), "message").into_iter().zip(sources) {
        assert!(message.starts_with(&format!("{name}:2: ")), "{message}");
        assert_contains(message, &[source_text.lines().last().unwrap().trim()]);
    }
}

#[test]
fn shows_relevant_warnings_on_failure_including_cached_builds() {
    let fixture = Fixture::new();
    let source = "#include <stdio.h>\nint main() { int unused, n = 1;\n\
                  if (n = 2) printf(\"%d\", n + 1 << 1 | ANSWER); }";
    for name in ["ann.c", "bob.c"] {
        fixture.write_file(name, source.replace("ANSWER", "0"));
        let stdout = fixture.run_runner(&["sample", name]).assert_exit(1);
        assert_contains(&stdout, &[&format!("{name}:3: warning: "), "assignment"]);
        assert_eq!(stdout.matches("warning: ").count(), 1, "{stdout}");
    }
    fixture.write_file("right.c", source.replace("ANSWER", "1"));
    assert!(!fixture.run_runner(&["sample", "right.c"]).assert_exit(0).contains("warning"));
}

#[test]
fn hints_at_freopen_only_when_active() {
    let fixture = Fixture::new();
    let freopen_call = "freopen(\"out\", \"w\", stdout);";
    for (prefix, expects_hint) in [
        (freopen_call.to_owned(), true),
        (format!("/*\n{freopen_call}\n*/"), false),
        (format!("#ifdef LOCAL\n{freopen_call}\n#endif"), false),
        (freopen_call.replace("stdout", "stderr"), false),
    ] {
        fixture.write_file("mine.c", format!("#include <stdio.h>\nint main() {{\n{prefix}\nputs(\"8\"); }}"));
        let stdout = fixture.run_runner(&["sample", "mine.c"]).assert_exit(1);
        assert_eq!(stdout.contains("freopen"), expects_hint, "{stdout}");
    }
}

#[test]
fn warns_about_c_comparison_without_effect() {
    let fixture = Fixture::new();
    fixture.write_file("mine.c", "int seen[9];\nint main(void) {\n    seen[1] == 1;\n    return 0;\n}");
    assert_contains(&fixture.run_runner(&["sample", "mine.c"]).assert_exit(1), &["no effect", "seen[1] == 1"]);
}
