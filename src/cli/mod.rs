//! Code shared by the binaries and unused by a session: common flags, Ctrl-C, exit codes and console output.

mod console;

use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;
use std::process::{self, ExitCode};

use anyhow::Context;
use clap::builder::FalseyValueParser;
use clap::{Command, CommandFactory};
use clap_complete::Shell;
use common::CancellationToken;
pub use console::Console;

use crate::config::SessionConfig;

/// A solution failed, or a maze has no path.
pub const EXIT_FAILED: u8 = 1;
/// Invalid usage or input, or an error in the jury or the harness.
pub const EXIT_ERROR: u8 = 2;
pub const EXIT_INTERRUPTED: u8 = 130;

#[derive(clap::Args)]
pub struct CompletionArgs {
    /// Print a completion script for this shell
    #[arg(long, value_name = "SHELL", exclusive = true, hide_short_help = true)]
    completions: Option<Shell>,
}

impl CompletionArgs {
    /// Prints the completion script of the command `Args`. Returns false if none was requested.
    pub fn print_script<Args: CommandFactory>(&self) -> io::Result<bool> {
        let Some(shell) = self.completions else { return Ok(false) };
        let mut command = Args::command();
        let name = command.get_name().to_owned();
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut command, name, &mut script);
        io::stdout().write_all(&script)?;
        Ok(true)
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Execution")]
pub struct SessionArgs {
    /// Run programs without the sandbox; they are still limited and measured
    #[arg(long, env = "XIAOHA_NO_SANDBOX", hide_env = true, value_parser = FalseyValueParser::new())]
    no_sandbox: bool,
    /// Number of programs to run in parallel [default: one per core]
    #[arg(long, short, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Overrides for the language table [default: ~/.config/xiaoha/languages.toml]
    #[arg(long, value_name = "FILE")]
    languages: Option<PathBuf>,
    /// Let programs and compilers read this file or directory too; may be repeated
    #[arg(long, value_name = "PATH")]
    allow_read: Vec<PathBuf>,
}

impl From<SessionArgs> for SessionConfig {
    fn from(args: SessionArgs) -> Self {
        Self {
            no_sandbox: args.no_sandbox,
            job_count: args.jobs.map(usize::from),
            languages_file: args.languages,
            readable_paths: args.allow_read,
            ..Self::default()
        }
    }
}

/// Hides from `-h` every flag of `command` that is not in `long_names`, so that `-h` fits on one screen.
pub fn limit_short_help(command: Command, long_names: &[&str]) -> Command {
    command.mut_args(|arg| {
        let is_hidden = arg.get_long().is_some_and(|name| !long_names.contains(&name));
        arg.hide_short_help(is_hidden)
    })
}

/// Makes Ctrl-C cancel `cancellation`. A second Ctrl-C exits immediately, and the launchers clean up.
pub fn cancel_on_interrupt(cancellation: &CancellationToken) -> anyhow::Result<()> {
    let cancellation = cancellation.clone();
    let handler = move || {
        if cancellation.is_cancelled() {
            process::exit(EXIT_INTERRUPTED.into());
        }
        cancellation.cancel();
    };
    ctrlc::set_handler(handler).context("cannot handle Ctrl-C")
}

/// Runs a binary's `command`, prints its error, and returns its exit code.
pub fn run_command(command: impl FnOnce(&CancellationToken) -> anyhow::Result<ExitCode>) -> ExitCode {
    let cancellation = CancellationToken::default();
    let result = command(&cancellation);
    // Errors in writing to stderr are ignored: the exit code still reports the result.
    if cancellation.is_cancelled() {
        let _ = writeln!(io::stderr(), "interrupted");
        return EXIT_INTERRUPTED.into();
    }
    result.unwrap_or_else(|error| match error.root_cause().downcast_ref().map(io::Error::kind) {
        Some(ErrorKind::BrokenPipe) => ExitCode::SUCCESS,
        _ => {
            let _ = writeln!(io::stderr(), "error: {error:#}");
            EXIT_ERROR.into()
        }
    })
}
