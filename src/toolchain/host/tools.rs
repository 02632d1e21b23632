//! Locates compilers and interpreters, and the paths that they must read.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};
use std::{env, fs};

use common::text;

use super::executable::{is_native, read_header};
use crate::error::ToolError;
use crate::languages::Language;

/// The paths under `PREFIX` that a tool installed in `PREFIX/bin` may read.
const PREFIX_READ_PATHS: [&str; 6] = ["bin", "include", "lib", "lib64", "libexec", VENV_CONFIG_FILE];
/// Python looks for this file in the parent directories of `argv[0]`.
const VENV_CONFIG_FILE: &str = "pyvenv.cfg";

#[derive(Clone)]
pub struct Tool {
    pub path: PathBuf,
    pub read_paths: Vec<PathBuf>,
    /// Changes when the tool is replaced.
    pub fingerprint: String,
}

/// Caches the result of each lookup, including failures.
#[derive(Default)]
pub struct ToolCache(Mutex<HashMap<ToolKey, Result<Tool, Arc<ToolError>>>>);

/// The tool name and the language name.
type ToolKey = (String, Option<String>);

impl ToolCache {
    /// Searches the user's `PATH` for `name`, then for its `alternatives` in `language`.
    pub fn find(&self, name: &str, language: Option<&Language>) -> Result<Tool, Arc<ToolError>> {
        let find_tool = || {
            let alternatives = language.and_then(|language| language.alternatives.get(name));
            Tool::find(name, language).or_else(|error| {
                let mut alternatives = alternatives.into_iter().flatten();
                alternatives.find_map(|alternative| Tool::find(alternative, language).ok()).ok_or(Arc::new(error))
            })
        };
        let key = (name.into(), language.map(|language| language.name.clone()));
        self.0.lock().unwrap().entry(key).or_insert_with(find_tool).clone()
    }
}

impl Tool {
    fn find(name: &str, language: Option<&Language>) -> Result<Self, ToolError> {
        let package = language.and_then(|language| language.package.as_deref()).unwrap_or("it");
        let mut path =
            which::which(name).map_err(|_| ToolError::NotOnPath { name: name.into(), package: package.into() })?;
        let name = name.rsplit(['/', '\\']).next().unwrap_or(name);
        let has_same_name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().contains(name);
        // Windows cannot resolve the aliases of Microsoft Store apps.
        let resolve_path = |path: &Path| dunce::canonicalize(path).unwrap_or_else(|_| path.into());
        let mut canonical_path = resolve_path(&path);
        let is_system_package = canonical_path.starts_with("/usr/bin") || canonical_path.starts_with("/usr/lib");
        if let Some(locate_command) = language.and_then(|language| language.locate_command.as_ref())
            && !(is_system_package && has_same_name(&canonical_path) && is_native(&read_header(&canonical_path)))
        {
            let wrap_error = |source| ToolError::BrokenShim { name: name.into(), package: package.into(), source };
            path = resolve_shim(&path, name, locate_command).map_err(|error| wrap_error(error.into()))?;
            canonical_path = resolve_path(&path);
        }
        let venv = find_venv(&path).map(Path::to_owned);
        // A symlink with a different name is kept, because `argv[0]` can select a mode, as with `clang++` and `clang`.
        if has_same_name(&canonical_path) && venv.is_none() {
            path = canonical_path.clone();
        }

        let mut read_paths = vec![canonical_path.clone()];
        let prefix = canonical_path.parent().filter(|parent| parent.ends_with("bin")).and_then(Path::parent);
        let venv_base = venv.as_deref().and_then(find_venv_base);
        let prefixes = [prefix, venv.as_deref(), venv_base.as_deref()].into_iter().flatten();
        for prefix in prefixes.filter(|&prefix| Some(prefix) != env::home_dir().as_deref()) {
            read_paths.extend(PREFIX_READ_PATHS.map(|subpath| prefix.join(subpath)));
        }
        if let Some(language) = language {
            read_paths.extend(expand_read_patterns(language, prefix)?);
        }
        let metadata = fs::symlink_metadata(&canonical_path)?;
        let fingerprint = format!("{canonical_path:?} {} {:?}", metadata.len(), metadata.modified()?);
        Ok(Self { path, read_paths, fingerprint })
    }

    /// On Windows, the Python of a virtual environment is a launcher that spawns the base interpreter.
    pub fn spawns_child(&self) -> bool {
        cfg!(windows) && find_venv(&self.path).is_some()
    }
}

fn find_venv(tool: &Path) -> Option<&Path> {
    tool.parent()?.parent().filter(|prefix| prefix.join(VENV_CONFIG_FILE).is_file())
}

/// Returns the prefix of the Python installation from which `venv` was created.
fn find_venv_base(venv: &Path) -> Option<PathBuf> {
    let config = fs::read_to_string(venv.join(VENV_CONFIG_FILE)).ok()?;
    let bin_directory = config.lines().find_map(|line| line.strip_prefix("home = "))?;
    Path::new(bin_directory).parent().map(Path::to_owned)
}

/// Expands the `read_patterns` globs, which are absolute, relative to `~/`, or relative to `prefix`.
fn expand_read_patterns(language: &Language, prefix: Option<&Path>) -> Result<Vec<PathBuf>, ToolError> {
    let mut paths = Vec::new();
    for pattern in &language.read_patterns {
        let (base_path, pattern) = match pattern.strip_prefix("~/") {
            Some(remainder) => (env::home_dir(), remainder),
            None if Path::new(pattern).is_absolute() => (Some(PathBuf::new()), &**pattern),
            None => (prefix.map(Path::to_owned), &**pattern),
        };
        let Some(base_path) = base_path else { continue };
        let base_path = PathBuf::from(glob::Pattern::escape(&base_path.to_string_lossy()));
        paths.extend(glob::glob(&base_path.join(pattern).to_string_lossy())?.flatten());
    }
    Ok(paths)
}

/// Runs `locate_command`, which prints the target of a version manager's `shim`, or its installation directory.
fn resolve_shim(shim: &Path, name: &str, locate_command: &str) -> Result<PathBuf, ToolError> {
    let argv: Vec<OsString> = if cfg!(windows) {
        let argv = shlex::split(locate_command).ok_or(ToolError::UnclosedQuoteInLocate)?;
        argv.into_iter().map(|argument| if argument == "$0" { shim.into() } else { argument.into() }).collect()
    } else {
        ["/bin/sh", "-c", locate_command].map(Into::into).into_iter().chain([shim.into()]).collect()
    };
    let (program, args) = argv.split_first().ok_or(ToolError::EmptyLocate)?;
    // The command is not sandboxed, so it runs in `/`, where no submitted `rust-toolchain.toml` can affect it.
    let output = Command::new(program).args(args).current_dir("/").stdin(Stdio::piped()).output()?;
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| text::decode(bytes));
    // Java prints its home directory only as part of its property list.
    let java_home = stderr.lines().find_map(|line| line.trim().strip_prefix("java.home = "));
    let reported_path = Path::new(java_home.unwrap_or(stdout.trim()));
    if !output.status.success() || !reported_path.is_absolute() {
        return Err(ToolError::LocateFailed { stderr: text::format_head(&output.stderr) });
    }
    if !reported_path.is_dir() {
        return Ok(reported_path.into());
    }
    // Up to Java 8, `java.home` is the `jre` directory inside the JDK.
    let mut homes = reported_path.ancestors().take(2);
    let tool = homes.find_map(|home| which::which(home.join("bin").join(name)).ok());
    tool.ok_or_else(|| ToolError::NotInDirectory(reported_path.into()))
}
