//! The `maze paths` subcommand.

use std::io::{self, BufWriter, Write};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use maze::paths::PathEnumerator;
use maze::{count, oracle};

use crate::input::InputArgs;

/// List or count the simple paths, which visit no cell twice
#[derive(clap::Args)]
#[command(after_help = "\
A path is a line of R, D, L and U. Paths are in depth-first order: right, down, left, up.
Counting is exact, and refuses a maze that would take over 1 GiB or a few minutes.

Examples:
  maze paths cases/001.in
  gen --seed 7 --n 50 --m 50 | maze paths --shortest --count")]
pub struct PathsArgs {
    #[command(flatten)]
    input: InputArgs,
    /// Include only the shortest paths
    #[arg(long)]
    shortest: bool,
    /// Print only the number of paths
    #[arg(long)]
    count: bool,
    /// Stop after N paths
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
}

/// Returns whether the target is reachable.
pub fn run_paths(args: PathsArgs) -> Result<bool> {
    let maze = args.input.read_maze()?;
    let create_enumerator = || {
        if args.shortest { PathEnumerator::for_shortest_paths(&maze) } else { PathEnumerator::for_simple_paths(&maze) }
    };
    match (args.count, args.limit) {
        (false, limit) => print_paths(create_enumerator(), limit.unwrap_or(u64::MAX))?,
        (true, Some(limit)) => {
            let mut enumerator = create_enumerator();
            let path_count = (0..limit).map_while(|_| enumerator.next_path().map(drop)).count();
            writeln!(io::stdout(), "{path_count}")?;
        }
        (true, None) if args.shortest => writeln!(io::stdout(), "{}", count::count_shortest_paths(&maze))?,
        (true, None) => {
            let path_count = count::count_simple_paths(&maze)
                .map_err(|error| anyhow!("{error}; add --shortest to count the shortest, or --limit N to stop at N"))?;
            writeln!(io::stdout(), "{path_count}")?;
        }
    }
    Ok(oracle::find_shortest_distance(&maze).is_some())
}

fn print_paths(mut enumerator: PathEnumerator, limit: u64) -> io::Result<()> {
    // In a large maze, short paths could take a minute to fill the buffer.
    const FLUSH_INTERVAL: Duration = Duration::from_millis(20);
    let mut stdout = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let mut last_flush = Instant::now();
    for _ in 0..limit {
        let Some(path) = enumerator.next_path() else { break };
        writeln!(stdout, "{path}")?;
        if last_flush.elapsed() > FLUSH_INTERVAL {
            stdout.flush()?;
            last_flush = Instant::now();
        }
    }
    stdout.flush()
}
