//! Enforcement and measurement of time, memory, output, disk and process limits.

use crate::fixture::{Fixture, assert_contains, get_case_verdicts, get_column, get_repo_path, get_solution_path};
use crate::snapshot::{Snapshot, record_text};
#[cfg(target_os = "linux")]
use crate::{fixture::get_failure_reason, snapshot::record_report};

fn get_probe_path() -> String {
    get_repo_path("tests/probes/consume_resources.c")
}

/// Runs the probe on each `(input, verdict)`, and records the reason of each failure.
#[track_caller]
fn assert_verdicts(fixture: &Fixture, args: &[&str], test_cases: &[(&str, &str)]) {
    fixture.write_cases("cases", &test_cases.iter().map(|row| row.0).collect::<Vec<_>>(), "done");
    let result = fixture.judge_solution(&[&["cases", "--no-oracle"], args].concat());
    for ((input, verdict), case) in test_cases.iter().zip(result["cases"].as_array().unwrap()) {
        assert_eq!(case["verdict"], *verdict, "{input}: {case}");
        if let Some(reason) = case["failure"]["reason"].as_str() {
            record_text(input, reason);
        }
    }
}

#[test]
fn enforces_each_limit_at_its_threshold() {
    let _snapshot = Snapshot::start();
    assert_verdicts(
        &Fixture::new(),
        &[&get_probe_path(), "--time-limit=2s", "--memory-limit=64M", "--output-limit=4M"],
        &[
            ("allocate 50", "AC"),
            ("allocate 80", "MLE"),
            ("madvise-shared 40", "AC"),
            ("madvise-shared 200", "MLE"),
            ("munmap-shared 200", "MLE"),
            ("map-unmap 200", "AC"),
            ("nested-dirs 30", "AC"),
            ("nested-dirs 40", "OLE"),
            ("recurse 50", "AC"),
            ("recurse 200", "MLE"),
            ("spaces 3", "AC"),
            ("spaces 5", "OLE"),
            ("stderr 40", "AC"),
            ("files 10", "AC"),
            ("files 200", "OLE"),
            ("empty-files 20000", "OLE"),
            ("threads 700", "RE"),
        ],
    );
    assert_verdicts(
        &Fixture::new(),
        &[&get_probe_path(), "--time-limit=300ms"],
        &[("cpu 200", "AC"), ("cpu 400", "TLE")],
    );
}

#[test]
#[cfg(target_os = "linux")]
fn limits_include_child_processes() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    let executable = fixture.compile_c(&get_probe_path(), "probe");
    for sandbox_flag in ["--jobs=2", "--no-sandbox"] {
        assert_verdicts(
            &Fixture::new(),
            &[&executable, "--time-limit=200ms", sandbox_flag],
            &[("cpu-children 140", "TLE")],
        );
        assert_verdicts(
            &fixture,
            &[&executable, "--memory-limit=400M", sandbox_flag],
            &[("allocating-children 120", "MLE"), ("children 700", "RE"), ("orphans 3", "AC")],
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn disk_limit_includes_deleted_files() {
    let fixture = Fixture::new();
    fixture.write_cases("cases", &["deleted-files 300", "tmpfiles 300", "tmpfiles 10"], "done");
    // The kernel's I/O accounting covers disk writes but not tmpfs writes, so test both.
    let tmpfs_directory = tempfile::tempdir_in("/dev/shm").unwrap();
    for directory in [env!("CARGO_TARGET_TMPDIR").as_ref(), tmpfs_directory.path()] {
        let mut command = fixture.create_runner(&["cases", "--no-oracle", &get_probe_path()]);
        let (solutions, _) = fixture.run_command_report(command.env("TMPDIR", directory));
        assert_eq!(get_case_verdicts(&solutions[0]), ["OLE", "OLE", "AC"], "{directory:?}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn deeply_nested_directories_do_not_affect_next_run() {
    let fixture = Fixture::new();
    fixture.write_cases("cases", &["nested-long-dirs 4000", "allocate 0", "nested-dirs 4000"], "done");
    let mut command =
        create_runner_with_ulimit(&fixture, "-n 256", &["cases", "--no-oracle", "--jobs=1", &get_probe_path()]);
    let (solutions, _) = fixture.run_command_report(&mut command);
    assert_eq!(get_case_verdicts(&solutions[0]), ["OLE", "AC", "OLE"]);
    assert!(solutions[0]["cases"][1]["memory_kib"].as_u64().unwrap() < 6 << 10);
}

#[test]
#[cfg(target_os = "linux")]
fn allows_common_standard_library_calls() {
    let fixture = Fixture::new();
    fixture.write_cases("cases", &[""], "done");
    let probes = [
        "standard_library.c",
        "standard_library.cpp",
        "standard_library.py",
        "StandardLibrary.java",
        "standard_library.js",
    ];
    let probes = probes.map(|name| get_repo_path(&format!("tests/probes/{name}")));
    let mut command = fixture.create_runner(&["cases", "--no-oracle", "--time-limit=5s"]);
    command.args(probes.iter().filter(|probe| crate::fixture::can_build(probe)));
    for result in fixture.run_command_report(&mut command).0 {
        assert_eq!(result["verdict"], "AC", "{result:#}");
    }
}

#[test]
fn scheduler_wait_does_not_count_toward_time_limit() {
    let fixture = Fixture::new();
    let job_count = 12 * std::thread::available_parallelism().unwrap().get().min(8);
    fixture.write_cases("cases", &vec!["cpu 100"; job_count], "done");
    let result = fixture.judge_solution(&[
        "cases",
        "--no-oracle",
        &get_probe_path(),
        "--time-limit=200ms",
        &format!("--jobs={job_count}"),
    ]);
    assert_eq!(result["verdict"], "AC");
    let expected_names: Vec<String> = (0..job_count).map(|index| index.to_string()).collect();
    assert_eq!(get_column(result["cases"].as_array().unwrap(), "name"), expected_names);
}

#[test]
fn reports_idle_limit_for_sleeping_solution() {
    let _snapshot = Snapshot::start();
    Fixture::new().run_runner(&["sample", &get_solution_path("tle/sleeper.c"), "--time-limit=100ms"]).record_stdout(1);
}

#[test]
fn memory_usage_excludes_runner() {
    let fixture = Fixture::new();
    // The runner keeps this input in memory, and the probe reads only its first two tokens.
    let large_input = format!("allocate 0{}", " ".repeat(100 << 20));
    fixture.write_cases("cases", &[&*large_input, "allocate 40", "spaces 7", "allocate 0"], "done");
    let result = fixture.judge_solution(&["cases", "--no-oracle", "--jobs=1", &get_probe_path()]);
    assert_eq!(result["verdict"], "AC");
    let memory_mib: Vec<u64> =
        (0..4).map(|case_index| result["cases"][case_index]["memory_kib"].as_u64().unwrap() >> 10).collect();
    assert!(matches!(memory_mib[..], [0..=5, 39..=45, 0..=5, 0..=5]), "{memory_mib:?}");
}

#[test]
fn stream_changes_do_not_affect_next_run() {
    let fixture = Fixture::new();
    fixture.write_cases("cases", &["set-stream-flags 0", "stderr 2", "cpu 0"], "done");
    let result = fixture.judge_solution(&["cases", "--no-oracle", "--jobs=1", &get_probe_path()]);
    assert_eq!(get_case_verdicts(&result), ["AC"; 3]);
}

#[test]
fn reports_crash_reason() {
    let fixture = Fixture::new();
    let _snapshot = Snapshot::start().without_quoted_lines();
    assert_contains(
        &fixture.run_runner(&["sample", &get_solution_path("re/assertion.c")]).record_stdout(1).stdout,
        &["ssertion"],
    );
    fixture.run_runner(&["sample", &get_solution_path("re/exit_code.c")]).record_stdout(1);
}

#[test]
fn truncates_and_escapes_output_excerpt() {
    let fixture = Fixture::new();
    for script_body in [
        r"printf '\377\376\033[2J\033]0;title\007\r\302\233'",
        "head -c 10000000 /dev/zero | tr '\\0' x",
        "seq 1000000",
        "echo '::error::forged'; echo ' ::stop-commands::x' >&2; echo 'a ##[group]b' >&2",
    ] {
        let script = fixture.write_script("print-output", script_body);
        let run_output = fixture.run_runner(&["sample", &script, "--output-limit=20M"]);
        let displayed_text = run_output.stderr.clone() + &run_output.assert_exit(1);
        assert!(displayed_text.len() < 2500 && displayed_text.contains("WA"), "{displayed_text}");
        assert!(
            !displayed_text.contains(|character: char| character.is_control() && character != '\n'),
            "{displayed_text:?}"
        );
        assert!(
            !displayed_text.contains("##[")
                && !displayed_text.contains("::error")
                && !displayed_text.contains("::stop"),
            "{displayed_text}"
        );
    }
}

/// Creates a `runner` command under `ulimit LIMIT`. Drops `CAP_SYS_RESOURCE` so that root cannot raise a hard limit.
#[cfg(target_os = "linux")]
fn create_runner_with_ulimit(fixture: &Fixture, limit: &str, args: &[&str]) -> std::process::Command {
    let script = format!(
        r#"ulimit {limit} || exit 9
        [ "$(id -u)" != 0 ] || set -- setpriv --bounding-set=-sys_resource "$@"
        exec "$@""#
    );
    let mut shell = fixture.create_command("sh");
    shell.args(["-c", &script, "sh", crate::fixture::RUNNER]).args(args);
    shell
}

#[test]
#[cfg(target_os = "linux")]
fn raises_soft_ulimits() {
    let fixture = Fixture::new();
    fixture.write_cases("cases", &["recurse 30", "allocate 150", "spaces 2", "cpu 1100"], "done");
    let limits = ["-s 8192", "-v 120000", "-d 120000", "-f 1000", "-t 1"];
    let ulimit_args = limits.map(|limit| format!("-S {limit}")).join(" && ulimit ");
    let args = ["cases", "--no-oracle", "--time-limit=5s", &get_probe_path()];
    let (solutions, _) = fixture.run_command_report(&mut create_runner_with_ulimit(&fixture, &ulimit_args, &args));
    assert_eq!(get_case_verdicts(&solutions[0]), ["AC"; 4]);
}

#[test]
#[cfg(target_os = "linux")]
fn reports_hard_stack_ulimit() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    fixture.write_cases("cases", &["recurse 30"], "done");
    let mut command = create_runner_with_ulimit(&fixture, "-s 8192", &["cases", "--no-oracle", &get_probe_path()]);
    let (solutions, stdout) = fixture.run_command_report(&mut command);
    record_text("reason", get_failure_reason(&solutions[0]));
    record_report("stdout", &stdout);
}
