//! The `maze walk` subcommand.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use anyhow::Result;
use clap::ArgGroup;
use maze::walk::{Walk, WalkMethod};

use crate::animate;
use crate::input::InputArgs;

/// Run a classroom depth-first search, and print its arrays
#[derive(clap::Args)]
#[command(group = ArgGroup::new("method").required(true), after_help = "\
In the arrays, -1 is a wall, 0 was not visited, 1 is a dead end and 2 is on the path.

Examples:
  maze walk --recursive cases/002.in
  maze walk --stack --animate cases/002.in")]
pub struct WalkArgs {
    #[command(flatten)]
    input: InputArgs,
    /// Search down, up, right, left, and do not mark the target
    #[arg(long, group = "method")]
    recursive: bool,
    /// Search right, down, left, up, and mark the target
    #[arg(long, group = "method")]
    stack: bool,
    /// First replay the walk on the terminal, move by move
    #[arg(long)]
    animate: bool,
    /// The delay after each move, such as 500ms [default: 150ms, or less to end in 30s]
    #[arg(long, value_name = "TIME", requires = "animate")]
    #[arg(value_parser = common::units::parse_duration)]
    delay: Option<Duration>,
}

/// Returns whether the target is reachable.
pub fn run_walk(args: WalkArgs) -> Result<bool> {
    let maze = args.input.read_maze()?;
    let mut walk = Walk::new(&maze, if args.stack { WalkMethod::Stack } else { WalkMethod::Recursive });
    if args.animate && io::stdout().is_terminal() {
        animate::replay_walk(&maze, &mut walk, args.delay)?;
    } else if args.animate {
        anstream::eprintln!("note: stdout is not a terminal, so the walk is not replayed");
    }
    io::stdout().write_all(walk.render_report().as_bytes())?;
    Ok(walk.has_reached_target())
}
