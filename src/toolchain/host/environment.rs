//! The environment variables and system paths that every program receives.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use sandbox::Program;

use super::tools::Tool;
use crate::languages::Language;

const SYSTEM_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

/// Installed software. Excludes `/usr/src` and most of `/usr/local`, which may contain user files.
#[rustfmt::skip]
const SYSTEM_READ_PATHS: &[&str] = &[
    "/bin", "/lib", "/lib64", "/usr/bin", "/usr/include", "/usr/lib", "/usr/lib64", "/usr/libexec",
    "/usr/share", "/usr/local/bin", "/usr/local/include", "/usr/local/lib", "/usr/local/libexec",
    "/nix/store", "/etc/ld.so.cache", "/etc/localtime", "/sys/devices/system/cpu",
];

const DEFAULT_VARIABLES: [&str; 3] = [
    "LANG=C.UTF-8",
    // Node.js exits if it cannot read the system's OpenSSL configuration.
    "OPENSSL_CONF=/dev/null",
    // A memory leak is not a failure, and leak detection requires `ptrace`.
    "ASAN_OPTIONS=detect_leaks=0:handle_abort=1:handle_sigill=1:print_legend=0",
];

/// Returns a program that can read the installed software and `tools`, but no user files or variables.
pub fn create_program(argv: Vec<OsString>, tools: &[Tool], extra_variables: Vec<OsString>) -> Program {
    let system_directories: Vec<PathBuf> = get_system_path();
    let directories = tools.iter().filter_map(|tool| tool.path.parent()).map(Path::to_owned);
    let directories: Vec<PathBuf> = directories.filter(|directory| !system_directories.contains(directory)).collect();
    let path = env::join_paths(directories.iter().chain(&system_directories)).unwrap_or(SYSTEM_PATH.into());

    let mut variables: Vec<OsString> = DEFAULT_VARIABLES.map(Into::into).into();
    variables.push(format_variable("PATH", path));
    variables.extend(extra_variables);
    let tool_read_paths = tools.iter().flat_map(|tool| &tool.read_paths).map(Into::into);
    Program {
        argv,
        env: variables,
        readable_paths: SYSTEM_READ_PATHS.iter().map(Into::into).chain(tool_read_paths).collect(),
        spawns_children: true,
        reads_proc_self: true,
        ..Program::default()
    }
}

/// Windows uses the user's `PATH`: it has no fixed program directories, and also finds DLLs through `PATH`.
pub fn get_system_path() -> Vec<PathBuf> {
    let path = env::var_os("PATH").filter(|_| cfg!(windows)).unwrap_or(SYSTEM_PATH.into());
    env::split_paths(&path).collect()
}

pub fn is_system_path(path: &Path) -> bool {
    path.canonicalize().is_ok_and(|path| SYSTEM_READ_PATHS.iter().any(|prefix| path.starts_with(prefix)))
}

pub fn format_variable(name: &str, value: OsString) -> OsString {
    let mut variable = OsString::from(format!("{name}="));
    variable.push(value);
    variable
}

/// Returns the `env` of `language`, expanding a leading `~/` in a value to the user's home directory.
pub fn expand_variables(language: &Language) -> Vec<OsString> {
    let expand_home = |variable: &String| match (variable.split_once("=~/"), env::home_dir()) {
        (Some((name, remainder)), Some(home)) => format_variable(name, home.join(remainder).into()),
        _ => variable.into(),
    };
    language.env.iter().map(expand_home).collect()
}
