//! The command line, and its conversion to configuration values.

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, RangedU64ValueParser, TypedValueParser};
use clap::{ArgGroup, CommandFactory, FromArgMatches, Parser};
use maze::generate::{Density, EndpointPlacement, Style};
use xiaoha::cli::{CompletionArgs, SessionArgs, limit_short_help};
use xiaoha::config::{GenerateConfig, MazeConfig, SessionConfig};
use xiaoha::settings::{Settings, create_side_parser};

const SHORT_EXAMPLES: &str = "\
Examples:
  gen --seed 7 --n 5 --m 8
  gen --input-format 'a b; 1 <= a, b <= 1e9' --oracle sum.c --suite --out data";

const EXAMPLES: &str = "\
Examples:
  gen --seed 7 --n 5 --m 8                            print one maze
  gen --seed 7 --style caves --ends farthest          a 50x50 cave with a long answer
  gen --seed 7 --count 1000 --out random              0001.in, 0001.out, ... 1000.out
  gen --suite --out cases                             the curated suite
  gen --input-format 'n; a[n]; 1 <= n, a <= 1e5' --where 'n <= 10'
  gen --input-format 'n; a[n]; 1 <= n, a <= 1e5' --oracle model.cpp --suite --out data
  gen --problem data --count 100 --out more           use data/problem.toml";

/// Generates inputs and their answers: mazes, or those of any problem
#[derive(Parser)]
#[command(name = "gen", version, after_help = SHORT_EXAMPLES, after_long_help = EXAMPLES)]
#[command(group(ArgGroup::new("directory").multiple(true)))]
pub struct Args {
    /// Random seed [default: random, printed on stderr]
    #[arg(long)]
    seed: Option<u64>,
    /// Number of cases to write [default: 1]
    #[arg(long, value_name = "N", requires = "directory", conflicts_with = "suite")]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=100_000_000))]
    count: Option<usize>,
    /// Write a suite of cases, with purposes in NAME.desc
    #[arg(long, requires = "directory")]
    suite: bool,
    /// Directory for the cases [default: --problem]
    #[arg(long, value_name = "DIR", group = "directory")]
    out: Option<PathBuf>,
    /// Read this directory's problem.toml; flags override it [default: the --out directory]
    #[arg(long, value_name = "DIR", group = "directory")]
    problem: Option<PathBuf>,
    /// Add constraints to the input format, as in 'n <= 10'
    #[arg(long = "where", value_name = "CONSTRAINTS", allow_hyphen_values = true)]
    constraints: Option<String>,
    #[command(flatten)]
    pub completions: CompletionArgs,
    #[command(flatten)]
    maze: MazeArgs,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    session: SessionArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Mazes")]
#[group(conflicts_with = "suite")]
struct MazeArgs {
    /// Number of rows [default: --max-side]
    #[arg(long = "n", short = 'n', value_name = "ROWS", value_parser = create_side_parser())]
    row_count: Option<usize>,
    /// Number of columns [default: --max-side]
    #[arg(long = "m", short = 'm', value_name = "COLUMNS", value_parser = create_side_parser())]
    column_count: Option<usize>,
    /// Wall layout [default: scatter]
    #[arg(long, value_name = "NAME")]
    #[arg(value_parser = create_choice_parser(&Style::ALL, |style| (style.name, style.summary)))]
    style: Option<Style>,
    /// From 0 to 1; the meaning and default depend on --style
    #[arg(long, value_name = "P", allow_negative_numbers = true)]
    density: Option<Density>,
    /// Placement of the start and the target [default: random]
    #[arg(long, value_parser = create_choice_parser(&EndpointPlacement::ALL, |placement| (placement.name(), placement.summary())))]
    ends: Option<EndpointPlacement>,
}

/// Creates a parser for the names of `choices`. `describe_choice` returns a choice's name and help text.
fn create_choice_parser<T: Copy + Send + Sync>(
    choices: &'static [T],
    describe_choice: fn(&T) -> (&'static str, &'static str),
) -> impl TypedValueParser<Value = T> {
    let names = choices.iter().map(describe_choice).map(|(name, help)| PossibleValue::new(name).help(help));
    PossibleValuesParser::new(names).try_map(move |name| {
        choices.iter().copied().find(|choice| describe_choice(choice).0 == name).ok_or("see --help")
    })
}

impl Args {
    /// Parses the command line. `-h` shows only the most used flags.
    pub fn from_command_line() -> Self {
        let main_flags = ["seed", "count", "suite", "out", "n", "m", "input-format", "oracle"];
        let matches = limit_short_help(Self::command(), &main_flags).get_matches();
        Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
    }

    pub fn into_configs(self) -> (SessionConfig, GenerateConfig) {
        let Self { seed, count, suite, out, problem, constraints, maze, settings, session, .. } = self;
        let MazeArgs { row_count, column_count, style, density, ends } = maze;
        let config = GenerateConfig {
            seed,
            case_count: count,
            is_suite: suite,
            output_directory: out.or(problem.clone().filter(|_| suite || count.is_some())),
            problem_directory: problem,
            constraints,
            maze: MazeConfig { row_count, column_count, style, density, placement: ends },
            settings,
        };
        (session.into(), config)
    }
}
