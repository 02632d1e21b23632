//! The `maze show` subcommand.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use common::files::AtomicFile;
use maze::{draw, oracle};

use crate::input::{self, InputArgs};

/// Draw the maze, its start and target, and a shortest path
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  maze show cases/001.in
  gen --seed 7 --n 50 --m 50 | maze show --svg maze.svg")]
pub struct ShowArgs {
    #[command(flatten)]
    input: InputArgs,
    /// Write an SVG image to this file instead; - is stdout
    #[arg(long, value_name = "OUT")]
    svg: Option<PathBuf>,
}

/// Returns whether the target is reachable.
pub fn run_show(ShowArgs { input, svg }: ShowArgs) -> Result<bool> {
    // `maze show --svg 001.in` is a likely usage error, and would overwrite the input file.
    if let Some(output_path) = svg.as_ref().filter(|output_path| output_path.is_file()) {
        let file_name = output_path.display();
        ensure!(
            input::read_file(output_path).is_err(),
            "--svg would replace the maze in {file_name}; to draw it, run `maze show {file_name} --svg maze.svg`"
        );
    }
    let maze = input.read_maze()?;
    let write_svg = |writer: &mut dyn Write| writeln!(writer, "{}", draw::render_svg(&maze));
    match svg {
        None => anstream::stdout().write_all(draw::render_text(&maze).as_bytes())?,
        Some(output_path) if output_path == *"-" => write_svg(&mut io::stdout())?,
        Some(output_path) => AtomicFile::open(&output_path)
            .and_then(|file| file.write_with(&Default::default(), |writer| write_svg(writer)))
            .with_context(|| format!("cannot write {}; pass another path to --svg", output_path.display()))?,
    }
    Ok(oracle::find_shortest_distance(&maze).is_some())
}
