//! `gen`: prints one input, or writes cases to a directory.

mod args;

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use args::Args;
use common::text;
use xiaoha::cli::{self, Console};
use xiaoha::{CancellationToken, GenerationOutput, Session};

fn main() -> ExitCode {
    sandbox::serve_if_launcher();
    cli::run_command(|cancellation| {
        generate_and_print(Args::from_command_line(), cancellation).map(|()| ExitCode::SUCCESS)
    })
}

fn generate_and_print(args: Args, cancellation: &CancellationToken) -> Result<()> {
    if args.completions.print_script::<Args>()? {
        return Ok(());
    }
    let (session_config, config) = args.into_configs();
    if config.output_directory.is_some() {
        cli::cancel_on_interrupt(cancellation)?;
    }
    let console = Arc::new(Console::default());
    match Session::new(session_config, console.clone()).generate(&config, cancellation)? {
        GenerationOutput::Input(input) => io::stdout().write_all(&input)?,
        GenerationOutput::FormatInput { format, input } => format.write_to(&input, &mut io::stdout().lock())?,
        GenerationOutput::Cases { count } => {
            let directory = text::format_path(&config.output_directory.unwrap_or_default());
            console.print_line(&format!("wrote {} to {directory}", text::format_count(count, "case")));
        }
    }
    Ok(())
}
