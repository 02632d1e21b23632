//! Runs the project's binaries and captures their output.

use std::ffi::OsStr;
use std::io::Write;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread;

pub const GEN: &str = env!("CARGO_BIN_EXE_gen");
pub const JUDGE: &str = env!("CARGO_BIN_EXE_judge");
pub const MAZE: &str = env!("CARGO_BIN_EXE_maze");

/// The book's sample, whose answer is 7.
pub const SAMPLE: &str = "5 4\n0 0 1 0\n0 0 0 0\n0 0 1 0\n0 1 0 0\n0 0 0 1\n1 1 4 3\n";

#[derive(Debug)]
pub struct RunOutput {
    /// The command in shell syntax, followed by its stdin if shorter than 100 bytes.
    pub command_line: String,
    /// `None` if a signal killed the process.
    pub exit_code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl RunOutput {
    /// Asserts that the process exited with `exit_code`, and returns stdout.
    #[track_caller]
    pub fn assert_exit(self, exit_code: i32) -> String {
        assert_eq!(self.exit_code, Some(exit_code), "{self:#?}");
        self.stdout
    }

    /// Asserts exit code 2 and that stderr contains each of `tokens`: file names, flags or third-party text.
    #[track_caller]
    pub fn assert_error_contains(&self, tokens: &[&str]) {
        assert_eq!(self.exit_code, Some(2), "{self:#?}");
        for token in tokens {
            assert!(self.stderr.contains(token), "{token:?} not found in {self:#?}");
        }
    }
}

pub fn run_program(program: &str, args: &[impl AsRef<OsStr>], stdin: impl AsRef<[u8]>) -> RunOutput {
    run_command(Command::new(program).args(args), stdin)
}

/// Runs `command` with `stdin`, and captures its output.
pub fn run_command(command: &mut Command, stdin: impl AsRef<[u8]>) -> RunOutput {
    let mut child = spawn_piped(command);
    let (mut stdin_pipe, stdin_bytes) = (child.stdin.take().unwrap(), stdin.as_ref());
    let output = thread::scope(|scope| {
        // Ignore write errors: the program may exit before reading all of stdin.
        scope.spawn(move || stdin_pipe.write_all(stdin_bytes).ok());
        child.wait_with_output().unwrap()
    });
    let decode_utf8 = |bytes| String::from_utf8_lossy(bytes).into_owned();
    let command_line = format_command_line(command, stdin_bytes);
    RunOutput {
        command_line,
        exit_code: output.status.code(),
        stdout: decode_utf8(&output.stdout),
        stderr: decode_utf8(&output.stderr),
    }
}

fn format_command_line(command: &Command, stdin: &[u8]) -> String {
    let quote_argument = |argument: &OsStr| {
        let argument = argument.to_string_lossy();
        if argument.contains(char::is_whitespace) { format!("{argument:?}") } else { argument.into_owned() }
    };
    let program = Path::new(command.get_program()).file_name().unwrap();
    let mut tokens: Vec<_> = [program].into_iter().chain(command.get_args()).map(quote_argument).collect();
    if (1..100).contains(&stdin.len()) {
        tokens.push(format!("<<< $'{}'", stdin.escape_ascii()));
    }
    tokens.join(" ")
}

/// Spawns `command` with stdin, stdout and stderr piped.
pub fn spawn_piped(command: &mut Command) -> Child {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}
