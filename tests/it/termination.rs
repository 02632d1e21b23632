//! Cleanup of processes and temp files after timeouts, signals and crashes.

use std::fs;
use std::process::{Child, Command};

use crate::fixture::{Fixture, assert_contains, wait_until};
use crate::process::spawn_piped;
use crate::snapshot::{Snapshot, record_stderr_text};

/// Returns the PID and name of each process whose working directory is inside the fixture's temp directory.
fn list_processes(fixture: &Fixture) -> Vec<(String, String)> {
    let temp_directory = fixture.get_path(".tmp").canonicalize().unwrap();
    let entries = fs::read_dir("/proc").unwrap().flatten();
    let matching_entries = entries
        .filter(|entry| fs::read_link(entry.path().join("cwd")).is_ok_and(|cwd| cwd.starts_with(&temp_directory)));
    let read_pid_and_name = |entry: fs::DirEntry| {
        Some((entry.file_name().into_string().ok()?, fs::read_to_string(entry.path().join("comm")).ok()?))
    };
    matching_entries.filter_map(read_pid_and_name).collect()
}

fn spawn_sleeping_runner(fixture: &Fixture, args: &[&str]) -> Child {
    let runner = spawn_piped(&mut fixture.create_runner(args));
    wait_until("both sleep processes are running", || {
        list_processes(fixture).iter().filter(|(_, name)| name == "sleep\n").count() >= 2
    });
    runner
}

fn send_signal(signal_name: &str, pid: impl ToString) {
    assert!(
        Command::new("sh").args(["-c", "kill -s $0 $1", signal_name, &pid.to_string()]).status().unwrap().success()
    );
}

const SLEEP_SCRIPT: &str = "sleep 50 & sleep 50";

#[test]
fn timeout_kills_child_processes() {
    let fixture = Fixture::new();
    fixture
        .run_runner(&["sample", &fixture.write_script("sleepers", SLEEP_SCRIPT), "--time-limit=100ms"])
        .assert_exit(1);
    fixture
        .run_runner(&[
            "sample",
            &fixture.write_script("new-session", "setsid sleep 50 & sleep 0.1; echo 7"),
            "--no-sandbox",
        ])
        .assert_exit(0);
    assert_eq!(list_processes(&fixture), []);
}

#[test]
fn sigint_exits_130_and_preserves_existing_report() {
    let fixture = Fixture::new();
    fixture.write_script("sleepers", SLEEP_SCRIPT);
    fixture.write_file(
        "slow.toml",
        format!(
            "[slow]\nextensions = ['slow']\ncompile = \"sh -c '{SLEEP_SCRIPT}'\"\ncompile_time = '100s'\nrun = 'true'"
        ),
    );
    fixture.write_file("never.slow", "");
    fixture.write_file("old.json", "old");
    for stage_args in [
        &["sample", "./sleepers"][..],
        &["stress", "./sleepers"],
        &["sample", "never.slow", "--languages=slow.toml"],
        &["sample", "--command=true", "--oracle=sleepers"],
    ] {
        let runner = spawn_sleeping_runner(&fixture, &[stage_args, &["--time-limit=30s", "--json=old.json"]].concat());
        send_signal("INT", runner.id());
        assert_eq!(runner.wait_with_output().unwrap().status.code(), Some(130), "{stage_args:?}");
        assert!(list_processes(&fixture).is_empty() && fixture.is_temp_empty(), "{stage_args:?}");
        assert_eq!(fixture.read_file("old.json"), "old");
    }
}

#[test]
fn sigint_reports_completed_searches() {
    let fixture = Fixture::new();
    let (wrong_solution, sleeping_solution) =
        (fixture.write_script("wrong", "echo 8"), fixture.write_script("sleepers", SLEEP_SCRIPT));
    let runner = spawn_sleeping_runner(&fixture, &["stress", &wrong_solution, &sleeping_solution, "--time-limit=30s"]);
    send_signal("INT", runner.id());
    let output = runner.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    assert_contains(&String::from_utf8_lossy(&output.stdout), &[&wrong_solution, "WA", "\n1 1\n0\n1 1 1 1\n"]);
}

#[test]
fn killing_runner_cleans_up_processes_and_temp_files() {
    let fixture = Fixture::new();
    let mut runner = spawn_sleeping_runner(
        &fixture,
        &["sample", &fixture.write_script("sleepers", SLEEP_SCRIPT), "--time-limit=100s"],
    );
    runner.kill().unwrap();
    runner.wait().unwrap();
    let start_time = std::time::Instant::now();
    wait_until("no process or temp file remains", || list_processes(&fixture).is_empty() && fixture.is_temp_empty());
    assert!(start_time.elapsed().as_secs() < 40, "the sleep processes exited without being killed");
}

#[test]
fn launcher_crash_is_internal_error() {
    let _snapshot = Snapshot::start().with_filter(r"(?m)^([^-].*) \(.*\)$", "$1 ([I/O error])");
    let fixture = Fixture::new();
    let run_output = fixture.run_runner(&[
        "sample",
        "--no-sandbox",
        &fixture.write_script("kill-parent", "sleep 50 & kill -9 $PPID; wait"),
    ]);
    run_output.record_error();
    assert_eq!(list_processes(&fixture), []);
}

#[test]
fn closed_stdout_is_silent_and_preserves_exit_code() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    let mut runner = spawn_piped(&mut fixture.create_runner(&["sample", "--command", "echo 8"]));
    drop(runner.stdout.take());
    let output = runner.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    record_stderr_text("stderr", &String::from_utf8_lossy(&output.stderr));
}
