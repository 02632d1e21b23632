//! Multi-file programs.

use serde_json::Value;

use crate::fixture::{Fixture, assert_contains, get_column, is_installed};
use crate::snapshot::Snapshot;

const MAIN_CPP: &str = "#include <cstdio>\n#include \"Queue.h\"\nint main() { printf(\"%d\", Queue().front()); }";
const QUEUE_H: &str = "#pragma once\nstruct Queue { int front(); };";
const QUEUE_CPP: &str = "#include \"Queue.h\"\nint Queue::front() { return 7; }";
const PRINT_7_SOURCE: &str = "#include <stdio.h>\nint main() { puts(\"7\"); }";

fn create_fixture(files: &[(&str, &str)]) -> Fixture {
    let fixture = Fixture::new();
    for (name, text) in files {
        fixture.write_file(name, text);
    }
    fixture
}

/// Formats each solution as its verdict followed by its files, without the `class/` prefix.
fn format_rows(solutions: &[Value]) -> Vec<String> {
    let format_row = |solution: &Value| {
        let files = solution["files"].as_array().unwrap().iter();
        let files: Vec<_> = files.map(|file| file.as_str().unwrap().replace("class/", "")).collect();
        format!("{} {}", solution["verdict"].as_str().unwrap(), files.join(" "))
    };
    solutions.iter().map(format_row).collect()
}

fn judge_class(files: &[(&str, &str)]) -> Vec<String> {
    let fixture = Fixture::new();
    for (name, text) in files {
        fixture.write_file(format!("class/{name}"), text);
    }
    format_rows(&fixture.run_report(&["sample", "class"]).0)
}

#[test]
fn resolves_c_and_cpp_dependencies() {
    if !is_installed("g++") {
        return;
    }
    let cpp_including_source = MAIN_CPP.replace("Queue.h", "Queue.cpp");
    let actual_rows = judge_class(&[
        ("ann/main.cpp", MAIN_CPP),
        ("ann/Queue.h", QUEUE_H),
        ("ann/Queue.cpp", QUEUE_CPP),
        ("ann/old queue.cpp", &QUEUE_CPP.replace('7', "8")),
        ("ann/broken.cpp", "int unused( {"),
        ("bob/src/solve.cpp", MAIN_CPP),
        ("bob/src/-impl.cpp", &QUEUE_CPP.replace("\"Queue.h\"", "<queue.h>")),
        ("bob/include/queue.h", QUEUE_H),
        ("cat/main/main.cpp", &cpp_including_source),
        ("cat/Queue.h", QUEUE_H),
        ("cat/Queue.cpp", QUEUE_CPP),
        ("dan/a.c", "extern int six;\nint main() { printf(\"%d\", six + one()); }"),
        ("dan/b.c", "int six = 6;"),
        ("dan/c.c", "int one() { return 1; }"),
        ("dan/d.c", PRINT_7_SOURCE),
    ]);
    let expected_rows = [
        "AC ann/main.cpp ann/Queue.h ann/Queue.cpp",
        "AC bob/src/solve.cpp bob/include/queue.h bob/src/-impl.cpp",
        "AC cat/main/main.cpp cat/Queue.cpp cat/Queue.h",
        "AC dan/a.c dan/b.c dan/c.c",
        "AC dan/d.c",
    ];
    assert_eq!(actual_rows, expected_rows);
}

/// Defines `seven` through a macro, so only the linker can tell that it does.
const MACRO_SEVEN_SOURCE: &str = "#define DEFINE(name) int name(void) { return 7; }\nDEFINE(seven)";
const SEVEN_MAIN_SOURCE: &str = "#include <stdio.h>\nint seven(void);\nint main() { printf(\"%d\", seven()); }";

#[test]
fn linker_selects_needed_sources_and_reports_their_errors() {
    let header_main_source = SEVEN_MAIN_SOURCE.replace("int seven(void);", "#include \"n.h\"");
    let fixture = create_fixture(&[
        ("class/ann/main.c", SEVEN_MAIN_SOURCE),
        ("class/ann/macro.c", MACRO_SEVEN_SOURCE),
        ("class/ann/broken.c", "int unused( {"),
        ("class/ann/noisy.c", "__attribute__((constructor)) static void print(void) { puts(\"8\"); }"),
        ("class/bob/main.c", SEVEN_MAIN_SOURCE),
        ("class/bob/broken.c", "int unused( {"),
        ("class/bob/macro.c", &MACRO_SEVEN_SOURCE.replace('7', "missing")),
        ("class/cat/main.c", SEVEN_MAIN_SOURCE),
        ("class/cat/broken.c", "int unused( { // seven"),
        ("class/dan/main.c", &header_main_source),
        ("class/dan/n.h", "int seven(void);"),
        ("class/dan/n.c", "int seven(void) { return missing; }"),
        ("class/dan/old.c", "#include \"n.h\"\nint seven(void) { return 7; }"),
    ]);
    let (solutions, _) = fixture.run_report(&["sample", "class"]);
    assert_eq!(format_rows(&solutions)[0], "AC ann/main.c ann/macro.c");
    let expected_errors = ["macro.c:1: error", "undefined reference", "n.c:1: error"];
    for (message, expected_error) in get_column(&solutions[1..], "message").into_iter().zip(expected_errors) {
        assert!(message.contains(expected_error) && !message.contains("broken.c"), "{message}");
    }
    assert_eq!(get_column(&solutions, "verdict"), ["AC", "CE", "CE", "CE"]);
}

#[test]
fn builds_c_with_cpp_and_runs_static_initializers() {
    if !is_installed("g++") {
        return;
    }
    let c_only_source = "int seven(void) { int class = 7; return class; }";
    let print_source = "#include <stdio.h>\n#include \"n.h\"\nint n;\nint main() { printf(\"%d\", n); }";
    let actual_rows = judge_class(&[
        ("ann/main.cpp", &SEVEN_MAIN_SOURCE.replace("int seven", "extern \"C\" int seven")),
        ("ann/seven.c", c_only_source),
        ("bob/main.c", SEVEN_MAIN_SOURCE),
        ("bob/seven.C", "extern \"C\" int seven() { try { throw 7; } catch (int n) { return n; } }"),
        ("cat/main.cpp", SEVEN_MAIN_SOURCE),
        ("cat/seven.c", "int seven(void) { return 7; }"),
        ("dan/main.cpp", print_source),
        ("dan/n.h", "extern int n;"),
        ("dan/plugin.cpp", "#include \"n.h\"\nstatic int registered = n = 7;"),
        ("dan/stale.cpp", "#include \"n.h\"\nint n; static int registered = n = 8;"),
        ("eve/main.C", &format!("{SEVEN_MAIN_SOURCE}\n{c_only_source}")),
        ("fay/main.C", &format!("{SEVEN_MAIN_SOURCE}\nint seven() {{ return *new int(7); }}")),
    ]);
    let expected_rows = [
        "AC ann/main.cpp ann/seven.c",
        "AC bob/main.c bob/seven.C",
        "AC cat/main.cpp cat/seven.c",
        "AC dan/main.cpp dan/n.h dan/plugin.cpp",
        "AC eve/main.C",
        "AC fay/main.C",
    ];
    assert_eq!(actual_rows, expected_rows);
}

#[test]
fn excludes_files_of_other_students() {
    let format_source = |path| format!("#include \"{path}\"\nint main() {{ printf(\"%d\", SEVEN); }}");
    let actual_rows = judge_class(&[
        ("ann/bfs.h", "#define SEVEN 7"),
        ("ann/main.c", &format_source("bfs.h")),
        ("bob/main.c", &format_source("../ann/bfs.h")),
        ("eve.c", &format_source("ann/bfs.h")),
    ]);
    assert_eq!(actual_rows, ["AC ann/main.c ann/bfs.h", "CE bob/main.c", "CE eve.c"]);
}

#[test]
fn isolates_solutions_passed_as_arguments() {
    let fixture = create_fixture(&[
        ("class/ann/bfs.h", PRINT_7_SOURCE),
        ("class/ann/main.c", "#include \"bfs.h\""),
        ("class/bob.c", "int seven(void) { return 7; }"),
        ("class/eve.c", "#include \"ann/bfs.h\""),
        ("class/mal.c", "int seven(void);\nint main() { printf(\"%d\", seven()); }"),
    ]);
    let (solutions, _) = fixture.run_report(&["sample", "class/ann", "class/bob.c", "class/eve.c", "class/mal.c"]);
    assert_eq!(get_column(&solutions, "verdict"), ["AC", "CE", "CE", "CE"]);
}

#[test]
fn resolves_python_modules_and_packages() {
    if !is_installed("python3") {
        return;
    }
    let main_guard_source = "def seven():\n    return 7\nif __name__ == '__main__':\n    print(seven())";
    let actual_rows = judge_class(&[
        ("ann/main.py", "from queue import (\n    seven)\nprint(seven())"),
        ("ann/queue.py", main_guard_source),
        ("ann/unused.py", "def broken(:"),
        ("bob/src/run.py", "from lib.maze import N\nprint(N)"),
        ("bob/lib/maze.py", "from . import six\nN = six.N + 1"),
        ("bob/lib/six.py", "# coding: gbk\nN = len('解救小哈迷宫')"),
        ("cat/heapq.py", "import heapq\nprint(heapq.nlargest(1, [7])[0])"),
        ("dan/solve.py", main_guard_source),
        ("dan/test.py", "import solve\nprint(solve.seven() + 1)"),
        ("eve/maze.py", "print(7)"),
        ("eve/test_maze.py", "import maze\nprint(8)"),
        ("fay/gen.py", "print(8)"),
        ("fay/maze.py", "def solve():\n    print(7)\nanswer = solve()"),
    ]);
    let expected_rows = [
        "AC ann/main.py ann/queue.py",
        "AC bob/src/run.py bob/lib/maze.py bob/lib/six.py",
        "AC cat/heapq.py",
        "AC dan/solve.py",
        "WA dan/test.py dan/solve.py",
        "AC eve/maze.py",
        "WA eve/test_maze.py eve/maze.py",
        "WA fay/gen.py",
        "AC fay/maze.py",
    ];
    assert_eq!(actual_rows, expected_rows);
}

#[test]
fn resolves_java_classes_and_entry_point() {
    if !is_installed("javac") {
        return;
    }
    let format_main = |value| format!("public static void main(String[] a) {{ System.out.print({value}); }}");
    let actual_rows = judge_class(&[
        (
            "ann/src/app/Main.java",
            &format!("package app; import util.*; public class Main {{ {} }}", format_main("Six.N + One.N")),
        ),
        ("ann/src/app/One.java", &format!("package app; class One {{ static int N = 1; {} }}", format_main("0"))),
        ("ann/src/util/Six.java", "package util; public class Six { public static int N = 6; }"),
        ("ann/src/old/Six.java", "package old; public class Six { broken }"),
        ("bob/maze.java", &format!("class Helper {{ {} }} class Main {{ {} }}", format_main("0"), format_main("7"))),
    ]);
    let multi_file_row = "AC ann/src/app/Main.java ann/src/app/One.java ann/src/util/Six.java";
    assert_eq!(actual_rows, [multi_file_row, "AC bob/maze.java"]);
}

#[test]
fn resolves_rust_go_and_javascript_modules() {
    if !["rustc", "go", "node"].into_iter().all(is_installed) {
        return;
    }
    let go_main_source = "package main\nimport (\n\"fmt\"\n\"maze/six\"\n)\nfunc main() { fmt.Print(six.N + one()) }";
    let actual_rows = judge_class(&[
        ("ann/src/main.rs", "fn id<'a>(a: &'a str) {} mod maze;\nfn main() { print!(\"{}\", maze::n::N); }"),
        ("ann/src/maze.rs", "pub mod n;"),
        ("ann/src/maze/n.rs", "pub const N: u8 = 7;"),
        ("bob/solve.go", go_main_source),
        ("bob/one.go", "package main\nfunc one() int { return 1 }"),
        ("bob/broken.go", "package main\nfunc unused( {"),
        ("bob/six/six.go", "package six\nconst N = 6"),
        ("cat/solve.js", "console.log(require('./lib').n)"),
        ("cat/lib/index.js", "exports.n = 7"),
        ("dan/solve.mjs", "import { n } from './n.mjs'\nconsole.log(n)"),
        ("dan/n.mjs", "export const n = 7"),
    ]);
    let expected_rows = [
        "AC ann/src/main.rs ann/src/maze.rs ann/src/maze/n.rs",
        "AC bob/solve.go bob/six/six.go bob/one.go",
        "AC cat/solve.js cat/lib/index.js",
        "AC dan/solve.mjs dan/n.mjs",
    ];
    assert_eq!(actual_rows, expected_rows);
}

#[test]
fn resolves_file_dependencies_within_its_directory_only() {
    let fixture = create_fixture(&[
        ("work/mine.c", "#include \"lib/n.h\"\nint main() { printf(\"%d\", seven()); }"),
        ("work/lib/n.h", "int seven(void);"),
        ("work/n.c", "int seven(void) { return 7; }"),
        ("work/other.c", "int seven(void) { return 8; } int main() {}"),
        ("work/above.c", "#include \"../seven.h\"\nint main() { printf(\"%d\", N); }"),
        ("work/answer.c", "int main() { printf(\"%d\",\n#include \"1.out\"\n); }"),
        ("work/1.out", "7"),
        ("work/copy.c", "#include \"mine.c\""),
        ("seven.h", "#define N 7"),
    ]);
    let (solutions, _) = fixture.run_report(&["sample", "work/mine.c", "work/above.c", "work/answer.c", "work/copy.c"]);
    let expected_rows =
        ["AC work/mine.c work/lib/n.h work/n.c", "CE work/above.c", "CE work/answer.c", "CE work/copy.c"];
    assert_eq!(format_rows(&solutions), expected_rows);
}

#[test]
fn jury_program_directory_includes_problem_files() {
    let _snapshot = Snapshot::start();
    let fixture = create_fixture(&[
        ("problem/1.in", ""),
        ("problem/problem.toml", "oracle = 'jury/model'"),
        ("problem/params.h", "#define N 7"),
        ("problem/jury/model/solve.c", "int n(void);\nint main() { printf(\"%d\", n()); }"),
        ("problem/jury/model/n.c", "#include \"../../params.h\"\nint n(void) { return N; }"),
        ("mine.c", PRINT_7_SOURCE),
    ]);
    fixture.run_runner(&["problem", "mine.c"]).assert_exit(0);
    fixture.write_file("problem/jury/model/second.c", PRINT_7_SOURCE);
    fixture.run_runner(&["problem", "mine.c"]).record_error();
}

#[test]
#[cfg(unix)]
fn jury_program_directory_uses_build_and_run_scripts() {
    let fixture = create_fixture(&[
        ("problem/1.in", ""),
        ("problem/problem.toml", "oracle = 'model'"),
        ("problem/model/build", "set -e\ncc print.c -o print\nchmod +x print"),
        ("problem/model/run", "#!/bin/sh\n\"$(dirname \"$0\")/print\" | tr 7 8"),
        ("problem/model/print.c", PRINT_7_SOURCE),
        ("mine.c", &PRINT_7_SOURCE.replace('7', "8")),
    ]);
    fixture.run_runner(&["problem", "mine.c"]).assert_exit(0);
    fixture.write_file("problem/model/print.c", "broken");
    fixture.run_runner(&["problem", "mine.c"]).assert_error_contains(&["model", "print.c:1: error"]);
}

#[test]
fn diagnostics_use_original_file_names() {
    let fixture = create_fixture(&[
        ("class/ann/solve.c", "#include \"domain.h\"\nint main() { domain.c; } // main.c:1"),
        ("class/ann/domain.h", "\nint broken = missing;"),
    ]);
    let (solutions, _) = fixture.run_report(&["sample", "class"]);
    let substrings = ["domain.h:2: error", "solve.c:2: error", "{ domain.c; } // main.c:1"];
    assert_contains(get_column(&solutions, "message")[0], &substrings);
}
