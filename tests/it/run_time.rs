//! Verdicts that depend on the runtime, the interactor or the machine, and not on a solution's output.

use std::fs;
use std::os::unix::fs::MetadataExt;

use crate::fixture::{
    Fixture, RUNNER, assert_contains, can_build, get_case_verdicts, get_column, get_failure_reason, is_installed,
};

#[test]
fn program_changes_mode_and_times_of_own_files() {
    let fixture = Fixture::new();
    fixture.write_cases("cases", &[""], "ran 750 1000 700");
    let commands = "set -e; echo 'echo ran' > a; chmod +x a; install -m 750 a b; touch -d @1000 b; cp -p b c; ./c
        mkdir box; chmod 0 box; stat -c '%a %Y' c; stat -c %a box";
    let solution = fixture.judge_solution(&["cases", "--no-oracle", &fixture.write_script("own", commands)]);
    assert_eq!(solution["verdict"], "AC", "{solution}");
}

#[test]
fn program_cannot_change_metadata_of_other_files() {
    let fixture = Fixture::new();
    fixture.write_cases("cases", &[""], "done");
    let target = fixture.write_file("home/target", "mine");
    let commands = format!(
        "ln -s {target} alias; exec 3< {target}
        for path in {target} alias /proc/self/fd/3; do chmod 777 $path; touch -c -d @1 $path; done; echo done"
    );
    let script = fixture.write_script("other", &commands);
    let query_state = || fs::metadata(&target).map(|file| (file.mode(), file.mtime())).unwrap();
    let initial_state = query_state();
    let args = ["cases", "--no-oracle", "--allow-read", &target, &script];
    assert_eq!(fixture.judge_solution(&args)["verdict"], "AC");
    assert_eq!(query_state(), initial_state);
    fixture.judge_solution(&[&args[..], &["--no-sandbox"]].concat());
    assert_eq!(query_state(), (0o100777, 1));
}

#[test]
fn full_disk_is_error_unless_program_exceeds_own_limit() {
    let fixture = Fixture::new();
    let can_mount = is_installed("unshare")
        && fixture
            .create_command("unshare")
            .args(["-rm", "mount", "-t", "tmpfs", "none", ".tmp"])
            .output()
            .unwrap()
            .status
            .success();
    if !can_mount {
        return;
    }
    fixture.write_cases("cases", &[""], "1");
    // The file system of 256 KiB exists only in a private mount namespace.
    let run_on_small_disk = |commands: &str, output_limit: &str| {
        let mount_and_run = r#"mount -t tmpfs -o size=256k none .tmp && exec "$@""#;
        let mut command = fixture.create_command("unshare");
        command.args(["-rm", "sh", "-c", mount_and_run, "sh", RUNNER, "cases", "--no-oracle", "--output-file=out"]);
        fixture.run_command(command.args(["--output-limit", output_limit, &fixture.write_script("write", commands)]))
    };
    run_on_small_disk("head -c 300000 /dev/zero > filler; echo 1 > out; true", "1M").assert_exit(2);
    run_on_small_disk("head -c 300000 /dev/zero > filler || { rm filler; exit 1; }", "1M").assert_exit(2);
    assert_contains(&run_on_small_disk("head -c 300000 /dev/zero > out", "100K").assert_exit(1), &["OLE"]);
    assert_contains(&run_on_small_disk("echo 2 > out", "1M").assert_exit(1), &["WA"]);
}

#[test]
fn uncaught_exception_in_thread_is_runtime_error() {
    let python = "import threading, traceback
def solve():
    print(1)
    try:
        raise KeyError
    except KeyError:
        traceback.print_exc()
        if input() == 'uncaught':
            raise
threading.Thread(target=solve).start()";
    let java = r#"class Main { public static void main(String[] args) { new Thread() { public void run() {
        System.out.println(1);
        new Error().printStackTrace();
        if (new java.util.Scanner(System.in).next().equals("uncaught")) throw new Error();
    } }.start(); } }"#;
    let fixture = Fixture::new();
    fixture.write_cases("cases", &["caught", "uncaught"], "1");
    for (name, source) in [("a.py", python), ("a.java", java)].into_iter().filter(|(name, _)| can_build(name)) {
        let solution = fixture.judge_solution(&["cases", "--no-oracle", &fixture.write_file(name, source)]);
        assert_eq!(get_case_verdicts(&solution), ["AC", "RE"], "{name}");
    }
}

#[test]
fn interactor_crash_fails_solution_only_at_end_of_input() {
    let fixture = Fixture::new();
    fixture.write_cases("cases", &["1"], "");
    let solutions = [fixture.write_script("correct", "echo 1"), fixture.write_script("early", "true")];
    let args = ["cases", &solutions[0], &solutions[1], "--interactor", "./interactor"];
    fixture.write_script("interactor", r#"read line || exit 9; [ "$line" = 1 ]"#);
    let (results, _) = fixture.run_report(&args);
    assert_eq!(get_column(&results, "verdict"), ["AC", "WA"]);
    assert_contains(get_failure_reason(&results[1]), &["expected more output"]);
    fixture.write_script("interactor", r#"read line && [ "$line" = 1 ] || exit 1; sleep 0.05; exit 9"#);
    fixture.run_runner(&args).assert_exit(2);
}

#[test]
fn out_of_memory_text_counts_only_for_own_runtime() {
    let fixture = Fixture::new();
    fixture.write_cases("cases", &[""], "1");
    let source =
        "#include <stdio.h>\nint main(void) { return fputs(\"MemoryError: heap out of memory\", stderr) != EOF; }";
    let executable = fixture.compile_c(&fixture.write_file("text.c", source), "text");
    let script = fixture.write_script("script", "echo MemoryError >&2; exit 1");
    let (solutions, _) = fixture.run_report(&["cases", "--no-oracle", &executable, &script]);
    assert_eq!(get_column(&solutions, "verdict"), ["RE", "RE"]);
}
