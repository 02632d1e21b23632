//! Locates the `judge` executable of this build, never a stale binary or a `PATH` entry.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::error::{EnvironmentError, Result};

pub fn find_judge() -> Result<PathBuf> {
    let runner_path = env::current_exe()?.canonicalize()?;
    let manifest_directory = env!("CARGO_MANIFEST_DIR");
    if let Some(cargo) = env::var_os("CARGO")
        && env::var_os("CARGO_MANIFEST_DIR").is_some_and(|directory| directory == manifest_directory)
    {
        return build_judge(&cargo, manifest_directory.as_ref(), &runner_path);
    }
    let judge_path = runner_path.with_file_name("judge").with_extension(env::consts::EXE_EXTENSION);
    if judge_path.is_file() { Ok(judge_path) } else { Err(EnvironmentError::JudgeMissing(judge_path).into()) }
}

/// Builds `judge` with the profile of `runner_path`, since `cargo run` builds only one binary.
fn build_judge(cargo: &OsStr, manifest_directory: &Path, runner_path: &Path) -> Result<PathBuf> {
    let profile_directory = runner_path.parent().and_then(Path::file_name).unwrap_or_default();
    let profile = if profile_directory == "debug" { "dev".as_ref() } else { profile_directory };
    let output = Command::new(cargo)
        .args(["build", "--quiet", "--bin=judge", "--message-format=json-render-diagnostics", "--profile"])
        .arg(profile)
        .current_dir(manifest_directory)
        .stderr(Stdio::inherit())
        .output()
        .map_err(EnvironmentError::CargoUnavailable)?;
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<serde_json::Value>();
    let executable = messages.flatten().find_map(|message| message["executable"].as_str().map(PathBuf::from));
    Ok(executable.filter(|_| output.status.success()).ok_or(EnvironmentError::JudgeBuild(output.status))?)
}
