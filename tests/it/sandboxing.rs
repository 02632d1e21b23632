//! Sandbox restrictions, tested only against files, listeners and processes that these tests create.

mod file_collection;
mod interactive;
pub mod sandbox_fixture;

use std::fs;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::net::UnixDatagram;
use std::process::{Child, Command};

use crate::fixture::{Fixture, RUNNER, assert_contains, get_case_verdicts, get_repo_path, get_solution_path};
use crate::snapshot::Snapshot;

/// Resources that the sandbox must protect, with one case per forbidden operation.
struct AccessTargets {
    fixture: Fixture,
    operations: Vec<String>,
    target_process: Child,
    _listeners: (TcpListener, UdpSocket, UnixDatagram),
}

impl AccessTargets {
    fn new() -> Self {
        let fixture = Fixture::new();
        let target_process = Command::new("sleep").arg("120").spawn().unwrap();
        let (tcp_listener, udp_socket) =
            (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
        let unix_socket = UnixDatagram::bind(fixture.get_path("socket")).unwrap();
        let format_path = |name: &str| fixture.get_path(name).display().to_string();

        let mut operations = Vec::new();
        let file_actions =
            "read write truncate truncate-rdonly truncate-accmode chmod chown touch delete move link read-by-symlink";
        for action in file_actions.split(' ') {
            operations.push(format!("{action} {}", fixture.write_file(format!("home/{action}"), "mine")));
        }
        for action in "signal signal-thread signal-setown prlimit setpriority".split(' ') {
            operations.push(format!("{action} {}", target_process.id()));
        }
        operations.extend([
            format!("read {}", format_path("operations/0.out")),
            format!("read /proc/{}/environ", target_process.id()),
            format!("list {}", format_path("home")),
            format!("list {}/cache/builds", env!("CARGO_TARGET_TMPDIR")),
            format!("create {}", format_path("home/new")),
            format!("mkdir {}", format_path("home/directory")),
            format!("tcp {}", tcp_listener.local_addr().unwrap().port()),
            format!("udp {}", udp_socket.local_addr().unwrap().port()),
            format!("unix {}", format_path("socket")),
        ]);
        operations.extend(
            ["list ..", "signal-parent -", "new-session -", "new-group -", "clear-pdeathsig -", "memfd -"]
                .map(String::from),
        );
        fixture.write_cases("operations", &operations, "denied");
        Self { fixture, operations, target_process, _listeners: (tcp_listener, udp_socket, unix_socket) }
    }

    /// Returns the operations whose case has `verdict`. `AC` means that the operation was denied.
    fn find_operations_with_verdict(&self, verdict: &str, command: &mut Command) -> Vec<&str> {
        let (solutions, _) = self.fixture.run_command_report(command);
        let operation_verdicts = self.operations.iter().zip(get_case_verdicts(&solutions[0]));
        operation_verdicts
            .filter(|(_, actual_verdict)| *actual_verdict == verdict)
            .map(|(operation, _)| operation.as_str())
            .collect()
    }
}

impl Drop for AccessTargets {
    fn drop(&mut self) {
        self.target_process.kill().unwrap();
        self.target_process.wait().unwrap();
    }
}

fn get_probe_path() -> String {
    get_repo_path("tests/probes/attempt_access.c")
}

#[test]
fn denies_every_operation_on_each_landlock_version() {
    let mut targets = AccessTargets::new();
    // Without the sandbox these two operations are machine-dependent, so only this test includes them.
    targets.operations.extend([format!("trace {}", targets.target_process.id()), "getenv XIAOHA_CACHE".into()]);
    targets.fixture.write_cases("operations", &targets.operations, "denied");
    let executable = targets.fixture.compile_c(&get_probe_path(), "probe");
    for landlock_version in ["1", "2", "3", "5", "99"] {
        for program in [&[&*get_probe_path()][..], &[&executable], &["--command", "exec ./probe"]] {
            let mut command = targets.fixture.create_runner(&["operations", "--no-oracle"]);
            let denied_operations = targets
                .find_operations_with_verdict("AC", command.args(program).env("XIAOHA_LANDLOCK", landlock_version));
            assert_eq!(denied_operations, targets.operations, "{program:?} with Landlock {landlock_version}");
        }
    }
    for entry in fs::read_dir(targets.fixture.get_path("home")).unwrap() {
        assert_eq!(fs::read_to_string(entry.unwrap().path()).unwrap(), "mine");
    }
}

#[test]
fn allows_every_operation_without_sandbox() {
    let targets = AccessTargets::new();
    let mut command = targets.fixture.create_runner(&["operations", "--no-oracle", "--no-sandbox", &get_probe_path()]);
    assert_eq!(targets.find_operations_with_verdict("WA", &mut command), targets.operations);
}

#[test]
fn source_may_use_threads_and_working_directory_but_not_fork() {
    let fixture = Fixture::new();
    // `create note` runs twice to check that each run starts with an empty working directory.
    fixture.write_cases(
        "cases",
        &["thread -", "create note", "create note", "mkdir box", "fork -", "system -"],
        "done",
    );
    let source_result = fixture.judge_solution(&["cases", "--no-oracle", "--jobs=1", &get_probe_path()]);
    assert_eq!(get_case_verdicts(&source_result), ["AC", "AC", "AC", "AC", "WA", "WA"]);
    let executable_result =
        fixture.judge_solution(&["cases", "--no-oracle", &fixture.compile_c(&get_probe_path(), "probe")]);
    assert_eq!(executable_result["verdict"], "AC");
}

#[test]
fn closes_inherited_file_descriptors() {
    let fixture = Fixture::new();
    fixture.write_cases("cases", &["read-descriptor 7"], "denied");
    let mut shell = fixture.create_command("sh");
    shell.args(["-c", r#"exec "$@" 7< cases/0.out"#, "sh", RUNNER, "cases", "--no-oracle", &get_probe_path()]);
    fixture.run_command(&mut shell).assert_exit(0);
}

#[test]
fn compiler_cannot_read_answers_or_other_solutions() {
    let fixture = Fixture::new();
    fixture.write_file("sample/001.out", "7");
    fixture.copy_file(&get_solution_path("ac/解救 小哈.c"), "class/ann.c");
    let secret_path = fixture.write_file("home/secret.h", "7");
    std::os::unix::fs::symlink(&secret_path, fixture.get_path("class/link.h")).unwrap();
    let format_source = |include_path: &str| {
        format!("#include <stdio.h>\nint main() {{ printf(\"%d\",\n#include \"{include_path}\"\n); }}")
    };
    fixture.write_file("class/answer.c", format_source(&fixture.get_path("sample/001.out").to_string_lossy()));
    fixture.write_file("class/copy.c", "#include \"ann.c\"");
    fixture.write_file("class/linked.c", format_source("link.h"));
    fixture.write_file("class/outside.c", format_source("../home/secret.h"));
    let (solutions, _) = fixture.run_report(&["sample", "class"]);
    assert_eq!(crate::fixture::get_column(&solutions, "verdict"), ["AC", "CE", "CE", "CE", "CE"]);
}

#[test]
fn denies_reading_cases_inside_allowed_directory() {
    let fixture = Fixture::new();
    let (library_path, answer_path) = (fixture.write_file("library/data", ""), fixture.get_path("cases/0.out"));
    fixture.write_cases("cases", &[format!("read {library_path}"), format!("read {}", answer_path.display())], "done");
    let result = fixture.judge_solution(&["cases", "--no-oracle", "--allow-read", ".", &get_probe_path()]);
    assert_eq!(get_case_verdicts(&result), ["AC", "WA"]);
    let stdout = fixture.run_runner(&["cases", "--no-oracle", "--command", "cat cases/0.out"]).assert_exit(1);
    assert_contains(&stdout, &["Permission denied"]);
}

#[test]
fn runs_only_bundled_judge_without_landlock() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    let run_without_landlock =
        |args: &[&str]| fixture.run_command(fixture.create_runner(args).env("XIAOHA_LANDLOCK", "0"));
    run_without_landlock(&["sample", "--command", "echo 7"]).record_error();
    run_without_landlock(&["sample", "--command", "echo 7", "--no-sandbox"]).assert_exit(0);
    run_without_landlock(&["sample"]).assert_exit(0);
}
