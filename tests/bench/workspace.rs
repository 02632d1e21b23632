//! Temp directory and command construction for the benchmarks.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Result, ensure};
use tempfile::TempDir;

use crate::benchmark::Candidate;

const PROGRAMS_DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/bench/programs");

pub fn get_core_count() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

pub struct Workspace(TempDir);

impl Workspace {
    pub fn new() -> Result<Self> {
        let workspace = Self(tempfile::tempdir()?);
        for entry in fs::read_dir(PROGRAMS_DIRECTORY)? {
            let entry = entry?;
            if entry.file_type()?.is_file() {
                fs::copy(entry.path(), workspace.resolve_path(entry.file_name()))?;
            }
        }
        // An unexpired version cache prevents `oj` from checking the network for updates.
        let timestamp = SystemTime::now().duration_since(UNIX_EPOCH)?.as_secs();
        let version_entry = serde_json::json!({"time": timestamp, "version": "0.0.0"});
        let versions =
            serde_json::json!({"online-judge-tools": version_entry, "online-judge-api-client": version_entry});
        fs::create_dir_all(workspace.resolve_path("cache/online-judge-tools"))?;
        fs::write(workspace.resolve_path("cache/online-judge-tools/pypi.json"), versions.to_string())?;
        Ok(workspace)
    }

    pub fn resolve_path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    /// Splits `command_line` by shell rules. Xiaoha's commands resolve to this build's binaries.
    pub fn build_command(&self, command_line: &str) -> Command {
        let mut args = shlex::Shlex::new(command_line);
        let program: PathBuf = match args.next().unwrap_or_default().as_str() {
            "gen" => env!("CARGO_BIN_EXE_gen").into(),
            "maze" => env!("CARGO_BIN_EXE_maze").into(),
            "runner" => env!("CARGO_BIN_EXE_runner").into(),
            "judge" => env!("CARGO_BIN_EXE_judge").into(),
            relative_path if relative_path.starts_with("./") => self.resolve_path(relative_path),
            name => name.into(),
        };
        let mut command = Command::new(program);
        command.args(args).current_dir(self.0.path()).stdin(Stdio::null());
        // Cargo's `LD_LIBRARY_PATH` would slow the startup of dynamically linked baselines.
        command.env_remove("LD_LIBRARY_PATH").env_remove("XIAOHA_CACHE");
        command.env("XDG_CACHE_HOME", self.resolve_path("cache"));
        command
    }

    /// Runs `command_line`, which must succeed, and returns its stdout.
    pub fn run_command(&self, command_line: &str) -> Result<String> {
        let output = self.build_command(command_line).output()?;
        ensure!(output.status.success(), "`{command_line}` failed:\n{}", String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8(output.stdout)?)
    }

    /// Returns a candidate whose output must contain `expected`.
    pub fn build_candidate<'a>(&'a self, name: &'a str, command_line: &str, expected: &'a str) -> Candidate<'a> {
        let command_line = command_line.to_owned();
        Candidate::new(name, move |_| Ok(self.build_command(&command_line)), move |output| output.contains(expected))
    }

    /// Returns a baseline that only spawns `command_line` on each case in `directory`, using all cores.
    pub fn build_spawn_loop(&self, command_line: &str, directory: &'static str) -> Result<Candidate<'_>> {
        let sum_numbers =
            |text: &str| text.split_whitespace().filter_map(|token| token.parse::<u64>().ok()).sum::<u64>();
        let answers = self.list_files(directory, "out").into_iter().map(fs::read_to_string);
        let expected_sum = sum_numbers(&answers.collect::<Result<Vec<_>, _>>()?.join(" "));
        let command_line = format!("./spawn_loop '{command_line}' {}", get_core_count());
        let build_command = move |_| {
            let mut command = self.build_command(&command_line);
            command.args(self.list_files(directory, "in"));
            Ok(command)
        };
        Ok(Candidate::new("a bare vfork-and-exec loop", build_command, move |output| {
            sum_numbers(output) == expected_sum
        }))
    }

    /// Returns the interpreter's real path, because a version manager's shim would slow the baselines.
    pub fn find_python(&self) -> Result<String> {
        Ok(self.run_command("python3 -c 'import sys; print(sys.executable)'")?.trim().into())
    }

    pub fn list_files(&self, directory: &str, extension: &str) -> Vec<PathBuf> {
        let paths =
            fs::read_dir(self.resolve_path(directory)).into_iter().flatten().flatten().map(|entry| entry.path());
        paths.filter(|path| path.extension().is_some_and(|actual_extension| actual_extension == extension)).collect()
    }
}
