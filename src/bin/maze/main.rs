//! The `maze` command: rendering, the two classroom depth-first searches, and path enumeration.

mod animate;
mod input;
mod paths;
mod show;
mod walk;

use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::{Parser, Subcommand};
use xiaoha::cli::{CompletionArgs, EXIT_FAILED, run_command};

/// Draw a Rescue Xiaoha maze, replay a search, or list and count its paths
#[derive(Parser)]
#[command(
    name = "maze",
    version,
    arg_required_else_help = true,
    after_help = "\
Examples:
  maze show cases/001.in
  gen --seed 7 --n 10 --m 10 | maze walk --stack --animate
  maze paths --count cases/001.in

Exit codes: 0 a path exists, 1 no path, 2 usage or input error, 130 interrupted"
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    completions: CompletionArgs,
}

#[derive(Subcommand)]
enum Command {
    Show(show::ShowArgs),
    Walk(walk::WalkArgs),
    Paths(paths::PathsArgs),
}

fn main() -> ExitCode {
    run_command(|_| run_subcommand(Cli::parse()))
}

fn run_subcommand(cli: Cli) -> Result<ExitCode> {
    if cli.completions.print_script::<Cli>()? {
        return Ok(ExitCode::SUCCESS);
    }
    let has_path = match cli.command {
        Some(Command::Show(args)) => show::run_show(args)?,
        Some(Command::Walk(args)) => walk::run_walk(args)?,
        Some(Command::Paths(args)) => paths::run_paths(args)?,
        None => bail!("choose show, walk or paths; `maze --help` has examples"),
    };
    if has_path {
        return Ok(ExitCode::SUCCESS);
    }
    anstream::eprintln!("the target is unreachable from the start");
    Ok(EXIT_FAILED.into())
}
