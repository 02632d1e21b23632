//! Temp directory for running `runner`, isolated from the user's cache and settings.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::{Duration, Instant};
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;

use crate::process::{RunOutput, SAMPLE, run_command};

pub const RUNNER: &str = env!("CARGO_BIN_EXE_runner");
/// The build cache that all tests share.
pub const CACHE_DIRECTORY: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/cache");

/// `PATH`, preceded by the Python interpreter's directory if `python3` is a shim, which is slow to start.
pub static SEARCH_PATH: LazyLock<OsString> = LazyLock::new(|| {
    let mut directories: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap()).collect();
    if let Ok(output) = Command::new("python3").args(["-c", "import sys; print(sys.executable)"]).output()
        && let Some(directory) = Path::new(String::from_utf8_lossy(&output.stdout).trim()).parent()
        && !directories.iter().any(|entry| entry == directory)
    {
        directories.insert(0, directory.into());
    }
    env::join_paths(directories).unwrap()
});

/// Resolves `path` against the repository root.
pub fn get_repo_path(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}

pub fn get_solution_path(path: &str) -> String {
    get_repo_path(&format!("tests/solutions/{path}"))
}

/// Returns whether `tool` is in `PATH`. A missing tool panics if `XIAOHA_TEST_ALL` is set, and prints a note otherwise.
pub fn is_installed(tool: &str) -> bool {
    let is_on_path = Command::new("sh").args(["-c", "command -v \"$0\"", tool]).output().unwrap().status.success();
    assert!(is_on_path || env::var_os("XIAOHA_TEST_ALL").is_none(), "{tool} is not installed");
    if !is_on_path {
        // Write to stderr directly, because the test harness captures `eprintln!`.
        std::io::Write::write_all(&mut std::io::stderr(), format!("skipped: {tool} is not installed\n").as_bytes())
            .unwrap();
    }
    is_on_path
}

/// Returns whether the toolchain for the extension of `source` is installed.
pub fn can_build(source: impl AsRef<Path>) -> bool {
    is_installed(match source.as_ref().extension().unwrap().to_str().unwrap() {
        "c" => "gcc",
        "cpp" => "g++",
        "rs" => "rustc",
        "py" => "python3",
        "java" => "javac",
        "js" => "node",
        extension => extension,
    })
}

#[track_caller]
pub fn assert_contains(text: &str, substrings: &[&str]) {
    for substring in substrings {
        assert!(text.contains(substring), "{substring:?} not found in:\n{text}");
    }
}

#[track_caller]
pub fn wait_until(description: &str, mut condition: impl FnMut() -> bool) {
    let start_time = Instant::now();
    while !condition() {
        assert!(start_time.elapsed() < Duration::from_secs(60), "timed out after 60 s waiting until {description}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub struct Fixture(TempDir);

impl Fixture {
    /// Creates a fixture that contains the book's sample as `sample/001.in`.
    pub fn new() -> Self {
        let fixture = Self(tempfile::tempdir().unwrap());
        fixture.write_file("sample/001.in", SAMPLE);
        fs::create_dir(fixture.get_path(".tmp")).unwrap();
        fixture
    }

    pub fn get_path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write_file(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> String {
        let path = self.get_path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path.to_string_lossy().into()
    }

    pub fn read_file(&self, name: &str) -> String {
        fs::read_to_string(self.get_path(name)).unwrap()
    }

    pub fn copy_file(&self, source_path: &str, name: &str) -> String {
        self.write_file(name, fs::read(source_path).unwrap())
    }

    #[cfg(unix)]
    pub fn write_script(&self, name: &str, body: &str) -> String {
        use std::os::unix::fs::PermissionsExt;

        let path = self.write_file(name, format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        path
    }

    /// Compiles the C file `source` with `cc`, and returns the executable's path.
    pub fn compile_c(&self, source: &str, name: &str) -> String {
        let status = Command::new("cc").args(["-O1", "-w", "-pthread", source, "-o"]).arg(self.get_path(name)).status();
        assert!(status.unwrap().success());
        self.get_path(name).to_string_lossy().into()
    }

    /// Writes `inputs` as numbered cases in `directory`, each with the same `answer`.
    pub fn write_cases(&self, directory: &str, inputs: &[impl AsRef<[u8]>], answer: &str) {
        for (index, input) in inputs.iter().enumerate() {
            self.write_file(format!("{directory}/{index}.in"), input);
            self.write_file(format!("{directory}/{index}.out"), answer);
        }
    }

    pub fn create_command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .current_dir(self.0.path())
            .env("PATH", &*SEARCH_PATH)
            .env("XIAOHA_CACHE", CACHE_DIRECTORY)
            .env("XDG_CONFIG_HOME", self.get_path(".config"))
            .env(if cfg!(windows) { "TMP" } else { "TMPDIR" }, self.get_path(".tmp"))
            .env_remove("CARGO");
        command
    }

    pub fn create_runner(&self, args: &[&str]) -> Command {
        let mut command = self.create_command(RUNNER);
        command.args(args);
        if cfg!(not(target_os = "linux")) && args[0] != "export" {
            command.arg("--no-sandbox");
        }
        command
    }

    pub fn run_runner(&self, args: &[&str]) -> RunOutput {
        self.run_command(&mut self.create_runner(args))
    }

    /// Runs `command`, and asserts that no temp files remain.
    pub fn run_command(&self, command: &mut Command) -> RunOutput {
        let run_output = run_command(command, "");
        assert!(self.is_temp_empty(), "temp files remain after {run_output:#?}");
        run_output
    }

    pub fn is_temp_empty(&self) -> bool {
        fs::read_dir(self.get_path(".tmp")).unwrap().next().is_none()
    }

    /// Runs `runner` with `args`. Returns the JSON report's `solutions` array, and stdout.
    #[track_caller]
    pub fn run_report(&self, args: &[&str]) -> (Vec<Value>, String) {
        self.run_command_report(&mut self.create_runner(args))
    }

    #[track_caller]
    pub fn run_command_report(&self, command: &mut Command) -> (Vec<Value>, String) {
        let run_output = self.run_command(command.args(["--json", ".report.json"]));
        assert!(matches!(run_output.exit_code, Some(0 | 1)), "{run_output:#?}");
        let report: Value = serde_json::from_str(&self.read_file(".report.json")).unwrap();
        let solutions = report["solutions"].as_array().unwrap().clone();
        let has_failure = solutions.iter().any(|solution| solution["verdict"] != "AC");
        (solutions, run_output.assert_exit(has_failure.into()))
    }

    /// Runs `runner` with `args`, and returns the JSON result of the single solution.
    #[track_caller]
    pub fn judge_solution(&self, args: &[&str]) -> Value {
        let (mut solutions, _) = self.run_report(args);
        assert_eq!(solutions.len(), 1);
        solutions.remove(0)
    }
}

/// Returns the string `field` of each object in `rows`.
pub fn get_column<'a>(rows: impl IntoIterator<Item = &'a Value>, field: &str) -> Vec<&'a str> {
    rows.into_iter().map(|row| row[field].as_str().unwrap()).collect()
}

pub fn get_case_verdicts(solution: &Value) -> Vec<&str> {
    get_column(solution["cases"].as_array().unwrap(), "verdict")
}

/// Returns the `reason` of the first failed case.
pub fn get_failure_reason(solution: &Value) -> &str {
    let cases = solution["cases"].as_array().unwrap();
    cases.iter().find_map(|case| case["failure"]["reason"].as_str()).unwrap()
}

/// Returns the arguments of each `runner` command line in `report`.
pub fn find_suggested_commands(report: &str) -> Vec<&str> {
    report.lines().filter_map(|line| Some(line.rsplit_once(" runner ")?.1)).collect()
}
