//! Converts a `Job` to the arguments of `CreateProcessW`: a command line and an environment block.

use std::collections::BTreeMap;
use std::env;
use std::ffi::{OsStr, OsString};
use std::os::windows::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use windows_sys::Win32::Storage::FileSystem::GetShortPathNameW;

use super::ffi::encode_wide;
use crate::{Job, Program};

/// Environment variables that programs need to start, and that compilers need to locate their components.
#[rustfmt::skip]
const INHERITED_VARIABLES: &[&str] = &[
    "APPDATA", "COMSPEC", "INCLUDE", "LIB", "LOCALAPPDATA", "NUMBER_OF_PROCESSORS", "OS", "PATHEXT",
    "PROCESSOR_ARCHITECTURE", "PROGRAMDATA", "PROGRAMFILES", "PROGRAMFILES(X86)", "PROGRAMW6432",
    "SYSTEMDRIVE", "SYSTEMROOT", "USERPROFILE", "VCINSTALLDIR", "WINDIR",
];

/// Each field is null-terminated UTF-16.
pub struct Command {
    pub executable: Vec<u16>,
    pub command_line: Vec<u16>,
    pub environment: Vec<u16>,
    pub directory: Vec<u16>,
}

impl Command {
    pub fn new(job: Job, temp_directory: &Path) -> Self {
        let Program { argv, working_directory, .. } = job.program;
        let executable = resolve_exe_extension(strip_verbatim_prefix(&argv[0]).replace('/', r"\").into());
        let args: Vec<_> = argv[1..].iter().map(strip_verbatim_prefix).chain(job.args.iter().cloned()).collect();
        Self {
            command_line: encode_wide(build_command_line(&executable, &args)),
            environment: build_environment_block(job.program, &executable, temp_directory),
            directory: encode_wide(strip_verbatim_prefix(
                working_directory.as_deref().unwrap_or(temp_directory.as_os_str()),
            )),
            executable: encode_wide(executable),
        }
    }
}

/// Removes the `\\?\` prefix of canonical paths, which gcc, Java and `cmd` do not support.
fn strip_verbatim_prefix(argument: impl AsRef<OsStr>) -> String {
    argument.as_ref().to_string_lossy().replace(r"\\?\UNC\", r"\\").replace(r"\\?\", "")
}

/// Appends `.exe` if that file exists: given the output name `main`, some linkers write `main.exe`.
fn resolve_exe_extension(executable: PathBuf) -> PathBuf {
    Some(executable.with_added_extension("exe")).filter(|path| path.is_file()).unwrap_or(executable)
}

fn is_cmd(executable: &Path) -> bool {
    executable.file_name().is_some_and(|name| name.eq_ignore_ascii_case("cmd.exe"))
}

fn is_batch_file(executable: &Path) -> bool {
    let extension = executable.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("bat") || extension.eq_ignore_ascii_case("cmd")
}

fn build_command_line(executable: &Path, args: &[String]) -> String {
    let join_arguments =
        |args: &[String]| String::from_iter(args.iter().map(|arg| format!(" {}", quote_argument(arg))));
    let name = executable.display();
    match args {
        // `cmd` has different quoting rules. With `/s`, it takes the text between the outer quotes verbatim.
        [flag, script, script_args @ ..] if is_cmd(executable) && flag == "/c" => {
            format!("\"{name}\" /d /s /c \"{script}{}\"", join_arguments(script_args))
        }
        _ => format!("\"{name}\"{}", join_arguments(args)),
    }
}

/// Quotes `arg` for the C runtime's command-line parser. Backslashes are special only before a quote.
fn quote_argument(arg: &str) -> String {
    if !arg.is_empty() && !arg.contains([' ', '\t', '\n', '"']) {
        return arg.into();
    }
    let double_trailing_backslashes =
        |segment: &str| format!("{segment}{}", &segment[segment.trim_end_matches('\\').len()..]);
    format!("\"{}\"", Vec::from_iter(arg.split('"').map(double_trailing_backslashes)).join("\\\""))
}

/// Variable names are case-insensitive, and the block must be sorted by name.
fn build_environment_block(program: &Program, executable: &Path, temp_directory: &Path) -> Vec<u16> {
    let read_variable = |name: &&str| Some((name.to_string(), env::var_os(name)?));
    let mut variables: BTreeMap<String, OsString> = INHERITED_VARIABLES.iter().filter_map(read_variable).collect();
    let temp_directory = get_short_path(temp_directory);
    variables.extend(["HOME", "TEMP", "TMP", "TMPDIR"].map(|name| (name.into(), temp_directory.clone())));
    for entry in program.env.iter().map(strip_verbatim_prefix) {
        let (name, value) = entry.split_once('=').unwrap_or((&entry, ""));
        variables.insert(name.to_uppercase(), value.into());
    }
    // `system("pause")` would add a line to the output. If `COMSPEC` is a non-executable file, the call fails silently,
    // as on Linux. If it were a missing file, the C runtime would search for `cmd` itself.
    if !is_cmd(executable) && !is_batch_file(executable) {
        let system_root = PathBuf::from(env::var_os("SYSTEMROOT").unwrap_or_default());
        variables.insert("COMSPEC".into(), system_root.join(r"System32\kernel32.dll").into());
    }

    let encode_entry =
        |(name, value): (String, OsString)| encode_wide(OsString::from_iter([name.as_ref(), "=".as_ref(), &*value]));
    variables.into_iter().flat_map(encode_entry).chain([0]).collect()
}

/// Returns the 8.3 path of `directory`, if it has one. gcc cannot write to a path with characters outside the system
/// code page, and the temporary directory's path contains the user name.
fn get_short_path(directory: &Path) -> OsString {
    if directory.as_os_str().is_ascii() {
        return directory.into();
    }
    let (long_path, mut short_path) = (encode_wide(directory), [0; 1024]);
    // SAFETY: `long_path` is null-terminated, and the call receives the length of `short_path`.
    let length = unsafe { GetShortPathNameW(long_path.as_ptr(), short_path.as_mut_ptr(), short_path.len() as u32) };
    match short_path.get(..length as usize) {
        None | Some([]) => directory.into(),
        Some(wide_path) => OsString::from_wide(wide_path),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_are_quoted_for_the_c_runtime() {
        let args = ["plain\\", "", "a b", r"C:\a b\", r#"say "hi""#, r#"a\"b"#].map(String::from);
        assert_eq!(
            build_command_line(r"C:\a b\main.exe".as_ref(), &args),
            r#""C:\a b\main.exe" plain\ "" "a b" "C:\a b\\" "say \"hi\"" "a\\\"b""#
        );
    }

    #[test]
    fn shell_command_is_passed_verbatim() {
        let args = ["/c", r#""a b.exe" | sort"#].map(String::from);
        assert_eq!(build_command_line("CMD.EXE".as_ref(), &args), r#""CMD.EXE" /d /s /c ""a b.exe" | sort""#);
    }

    #[test]
    fn verbatim_prefix_is_stripped() {
        assert_eq!(strip_verbatim_prefix(r"-I\\?\C:\作业"), r"-IC:\作业");
        assert_eq!(strip_verbatim_prefix(r"\\?\UNC\server\share"), r"\\server\share");
    }
}
