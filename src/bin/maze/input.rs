//! The input arguments of every subcommand: the maze file and the endpoints.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use maze::format::{self, Layout, MAX_FILE_BYTES};
use maze::{Cell, Maze};

#[derive(clap::Args)]
pub struct InputArgs {
    /// A maze in the book format, or an array of -1 and 0 [default: stdin]
    file: Option<PathBuf>,
    /// Start at this row and column, counted from 1
    #[arg(long, value_name = "R,C", value_parser = parse_cell)]
    from: Option<Cell>,
    /// End at this row and column, counted from 1
    #[arg(long, value_name = "R,C", value_parser = parse_cell)]
    to: Option<Cell>,
}

impl InputArgs {
    pub fn read_maze(&self) -> Result<Maze> {
        let Layout { grid, start, target } = match &self.file {
            Some(path) if path != "-" => read_file(path)?,
            _ => read_stdin()?,
        };
        let (row_count, col_count) = grid.dimensions();
        let validate_endpoint = |flag, cell: Option<Cell>| {
            let cell = cell.with_context(|| {
                format!("a {row_count}x{col_count} array has no default start or target; pass --from R,C and --to R,C")
            })?;
            ensure!(
                cell.row < row_count && cell.col < col_count,
                "{flag} {cell} is out of bounds; pass a row from 1 to {row_count} and a column from 1 to {col_count}"
            );
            Ok(cell)
        };
        let start = validate_endpoint("--from", self.from.or(start))?;
        let target = validate_endpoint("--to", self.to.or(target))?;
        Ok(Maze { grid, start, target })
    }
}

pub fn read_file(path: &Path) -> Result<Layout> {
    read_layout(File::open(path), &path.display().to_string())
}

fn read_stdin() -> Result<Layout> {
    if io::stdin().is_terminal() {
        anstream::eprintln!("Type or paste a maze, then press Ctrl-D on a new line.");
    }
    read_layout(Ok(io::stdin()), "stdin")
}

fn read_layout(source: io::Result<impl Read>, source_name: &str) -> Result<Layout> {
    let mut bytes = Vec::new();
    source
        .and_then(|source| source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| anyhow!("cannot read {source_name}: {error}; pass a maze file, or pipe one in"))?;
    ensure!(
        bytes.len() as u64 <= MAX_FILE_BYTES,
        "{source_name} exceeds the limit of {} MiB for a maze; check the file name",
        MAX_FILE_BYTES >> 20
    );
    format::parse_layout(&bytes).context(source_name.to_owned())
}

fn parse_cell(text: &str) -> Result<Cell, &'static str> {
    let parse_index = |number: &str| number.trim().parse::<usize>().ok()?.checked_sub(1);
    text.trim_matches(['(', ')'])
        .split_once([',', '，'])
        .and_then(|(row, col)| Some(Cell::new(parse_index(row)?, parse_index(col)?)))
        .ok_or("expected a row and a column, such as 2,3; positions count from 1")
}
