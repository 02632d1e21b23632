//! Windows-specific tests.

use std::fs::{self, File};
use std::os::windows::fs::OpenOptionsExt;
use std::process::Command;

use crate::fixture::{Fixture, assert_contains, get_column, get_failure_reason, get_solution_path, wait_until};
use crate::process::spawn_piped;
use crate::{LONG_TIME_LIMIT, write_c_program};

/// Compiles `body` to the executable `name` without the runner's flags, as an IDE would.
fn compile_with_gcc(fixture: &Fixture, name: &str, body: &str) {
    fixture.write_file("prebuilt.c", format!("#include <windows.h>\n#include <stdio.h>\n{body}"));
    let mut gcc = Command::new("gcc");
    gcc.current_dir(fixture.get_path("")).env("TMP", env!("CARGO_TARGET_TMPDIR"));
    assert!(gcc.args(["-w", "prebuilt.c", "-o", name]).output().unwrap().status.success());
}

#[test]
fn reports_crash_reasons() {
    let fixture = Fixture::new();
    write_c_program(&fixture, "pointer.c", "*(volatile int *)8 = 1;");
    write_c_program(&fixture, "division.c", "volatile int zero = 0; return 7 / zero;");
    write_c_program(&fixture, "negative.c", "return -1;");
    fixture.write_file("throws.cpp", "int main() { throw 1; }");
    let expected_reasons = [
        ("pointer.c", "an invalid index or pointer"),
        ("division.c", "a division by zero"),
        ("negative.c", " -1"),
        ("throws.cpp", "uncaught exception"),
    ];
    let (solutions, _) = fixture.run_command_report(
        fixture.create_runner(&["sample", LONG_TIME_LIMIT]).args(expected_reasons.map(|case| case.0)),
    );
    for (solution, (_, reason)) in solutions.iter().zip(expected_reasons) {
        assert_eq!(solution["verdict"], "RE");
        assert_contains(get_failure_reason(solution), &[reason]);
    }
}

#[test]
fn stack_size_equals_memory_limit() {
    let fixture = Fixture::new();
    let recursive_source = "#include <stdio.h>\n\
        int down(int n) { volatile char a[1000]; a[0] = 0; return n ? down(n - 1) + a[0] : 7; }\n\
        int main() { printf(\"%d\\n\", down(30000)); return 0; }";
    fixture.write_file("deep.c", recursive_source);
    let infinite_recursion_path = get_solution_path("mle/endless_recursion.c");
    let (solutions, _) =
        fixture.run_report(&["sample", "deep.c", &infinite_recursion_path, "--memory-limit=64M", LONG_TIME_LIMIT]);
    assert_eq!(get_column(&solutions, "verdict"), ["AC", "MLE"]);
    // A prebuilt executable keeps its link-time stack size.
    compile_with_gcc(&fixture, "own.exe", "int main() { volatile char a[9000000]; a[0] = 1; }");
    assert_contains(
        get_failure_reason(&fixture.judge_solution(&["sample", "own.exe", LONG_TIME_LIMIT])),
        &["a stack overflow"],
    );
}

#[test]
fn final_pause_neither_blocks_nor_prints() {
    let fixture = Fixture::new();
    write_c_program(&fixture, "pause.c", "puts(\"7\"); system(\"pause\"); return 0;");
    write_c_program(&fixture, "key.c", "int _getch(void); puts(\"7\"); _getch(); return 0;");
    fixture.write_file("pause.py", "import os\nprint(7)\nos.system('pause')");
    compile_with_gcc(&fixture, "pause.exe", "int main() { puts(\"7\"); system(\"pause\"); return 0; }");
    fixture.run_runner(&["sample", "pause.c", "key.c", "pause.py", "pause.exe", LONG_TIME_LIMIT]).assert_exit(0);
}

#[test]
fn closes_message_box_and_reports_its_text() {
    let fixture = Fixture::new();
    compile_with_gcc(&fixture, "debug.exe", "int main() { MessageBoxA(0, \"out of range\", \"\", 0); }");
    let (solutions, stdout) = fixture.run_report(&["sample", "debug.exe", LONG_TIME_LIMIT]);
    assert_eq!(solutions[0]["verdict"], "RE");
    assert_contains(&stdout, &["out of range"]);
}

#[test]
fn supports_wildcards_and_shell_commands() {
    let fixture = Fixture::new();
    fixture.write_file("a.py", "print(7)");
    fixture.write_file("b c.py", "print(8)");
    assert_eq!(get_column(&fixture.run_report(&["sample", "*.py", LONG_TIME_LIMIT]).0, "verdict"), ["AC", "WA"]);
    fixture
        .run_runner(&["sample", "--command", r#"python "b c.py" > nul && python a.py"#, LONG_TIME_LIMIT])
        .assert_exit(0);
}

#[test]
fn rejects_locked_report_file_before_judging() {
    let fixture = Fixture::new();
    fixture.write_file("grades.csv", "old");
    let read_share_mode = 1;
    let _locked_file = File::options().read(true).share_mode(read_share_mode).open(fixture.get_path("grades.csv"));
    fixture.run_runner(&["sample", "--csv", "grades.csv"]).assert_error_contains(&["grades.csv", "Excel"]);
    assert_eq!(fixture.read_file("grades.csv"), "old");
}

/// Spawns a child that locks a file for 30 s. If `STAY` is nonzero, the parent also runs for 30 s.
const PARENT_SOURCE: &str = r#"int main(int argc, char **argv) {
    if (argc > 1) return CreateFileA("held", GENERIC_WRITE, 0, 0, CREATE_NEW, 0, 0), Sleep(30000), 0;
    STARTUPINFOA startup = {sizeof startup};
    PROCESS_INFORMATION child;
    CreateProcessA("parent.exe", "parent child", 0, 0, 0, DETACHED_PROCESS, 0, 0, &startup, &child);
    for (int n = 0; n < 3000 && (STAY || GetFileAttributesA("held") == -1); n++) Sleep(10);
    return puts("7") < 0;
}"#;

#[test]
fn kills_child_processes_after_run() {
    let fixture = Fixture::new();
    compile_with_gcc(&fixture, "parent.exe", &PARENT_SOURCE.replace("STAY", "0"));
    fixture.run_runner(&["sample", "--command", "./parent.exe", LONG_TIME_LIMIT]).assert_exit(0);
    fs::remove_file(fixture.get_path("held")).unwrap();
}

#[test]
fn killing_runner_kills_descendants() {
    let fixture = Fixture::new();
    compile_with_gcc(&fixture, "parent.exe", &PARENT_SOURCE.replace("STAY", "1"));
    let args = ["sample", "--command", "./parent.exe", LONG_TIME_LIMIT];
    let (mut runner, lock_path) = (spawn_piped(&mut fixture.create_runner(&args)), fixture.get_path("held"));
    wait_until("the child has started", || lock_path.exists());
    assert!(fs::remove_file(&lock_path).is_err());
    runner.kill().unwrap();
    runner.wait().unwrap();
    let kill_time = std::time::Instant::now();
    wait_until("the child has exited", || fs::remove_file(&lock_path).is_ok());
    assert!(kill_time.elapsed().as_secs() < 20, "the child was not killed within 20 s");
}
