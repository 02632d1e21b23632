//! `runner`: grades solutions, stress-tests them, and exports problems.

mod args;
mod rerun;

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, bail};
use args::{Args, Subcommand};
use clap::FromArgMatches;
use common::text;
use rerun::RerunFlags;
use xiaoha::cli::{self, Console};
use xiaoha::{CancellationToken, ExportSummary, Session};

fn main() -> ExitCode {
    sandbox::serve_if_launcher();
    let mut command = args::build_command();
    // Windows shells do not expand `*.cpp`.
    let matches = command.try_get_matches_from_mut(wild::args_os()).unwrap_or_else(|error| error.exit());
    let args = Args::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    cli::run_command(|cancellation| run_subcommand(args, &RerunFlags::new(&command, &matches), cancellation))
}

fn run_subcommand(args: Args, rerun_flags: &RerunFlags, cancellation: &CancellationToken) -> Result<ExitCode> {
    if args.completions.print_script::<Args>()? {
        return Ok(ExitCode::SUCCESS);
    }
    cli::cancel_on_interrupt(cancellation)?;
    let console = Arc::new(Console::default());
    let report = match args.subcommand {
        None => {
            let (session_config, config) = args.grade.into_configs(rerun_flags);
            if (config.cases_path == *"stress" || config.cases_path == *"export") && !config.cases_path.exists() {
                bail!("put `{}` first, before any option", config.cases_path.display());
            }
            Session::new(session_config, console).grade(&config, cancellation)?
        }
        Some(Subcommand::Stress(args)) => {
            let (session_config, config) = args.into_configs(rerun_flags);
            Session::new(session_config, console).stress(&config, cancellation)?
        }
        Some(Subcommand::Export(args)) => {
            let (session_config, config) = args.into_configs();
            let ExportSummary { case_count, warnings } =
                Session::new(session_config, console.clone()).export(&config, cancellation)?;
            console.print_line(&format!(
                "exported {} to {}",
                text::format_count(case_count, "case"),
                text::format_path(&config.output_path)
            ));
            warnings.omissions.iter().for_each(|omission| console.print_line(&format!("omitted: {omission}")));
            warnings.hints.iter().for_each(|hint| console.print_line(&format!("note: {hint}")));
            return Ok(ExitCode::SUCCESS);
        }
    };
    Ok(if report.is_success() { ExitCode::SUCCESS } else { cli::EXIT_FAILED.into() })
}
