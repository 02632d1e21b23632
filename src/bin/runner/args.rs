//! The command line, and its conversion to configuration values.

use std::path::PathBuf;
use std::time::Duration;

use clap::{CommandFactory, Parser};
use common::units::parse_duration;
use harness::problem::cases::Shard;
use report::Format;
use stress::config::{MinimizationConfig, SearchConfig, StressConfig};
use xiaoha::cli::{CompletionArgs, SessionArgs, limit_short_help};
use xiaoha::config::{ExportConfig, GradeConfig, JudgingConfig, SessionConfig, StressTestConfig};
use xiaoha::settings::Settings;

use crate::rerun::RerunFlags;

const EXAMPLES: &str = "\
Examples:
  runner cases/ mine.cpp --time-limit 2s   judge a solution of the maze problem
  runner tests/ mine.cpp                   judge any problem by its answer files
  runner stress mine.cpp                   find a minimal maze on which it fails
  runner cases/ class.zip --csv grades.csv grade a class

Exit codes: 0 passed, 1 failed, 2 usage or jury error, 130 interrupted";

/// Returns the parser of the command line. `-h` shows only the most used flags of each subcommand.
pub fn build_command() -> clap::Command {
    let stress_flags = ["seed", "duration", "save", "problem", "input-format", "oracle"];
    limit_short_help(Args::command(), &[])
        .mut_subcommand("stress", |command| limit_short_help(command, &stress_flags))
        .mut_subcommand("export", |command| limit_short_help(command, &["format", "out", "title", "statement"]))
}

/// Judges solutions of "Rescue Xiaoha" or any other problem, and finds their bugs
#[derive(Parser)]
#[command(name = "runner", version, after_help = EXAMPLES)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
#[command(arg_required_else_help = true, disable_help_subcommand = true)]
pub struct Args {
    #[command(subcommand)]
    pub subcommand: Option<Subcommand>,
    #[command(flatten)]
    pub completions: CompletionArgs,
    #[command(flatten)]
    pub grade: GradeArgs,
}

#[derive(clap::Subcommand)]
pub enum Subcommand {
    Stress(Box<StressArgs>),
    Export(Box<ExportArgs>),
}

/// The flags that grading and stress testing share.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
struct CommonArgs {
    /// Sources or executables, or directories or zips of them
    #[arg(value_name = "SOLUTION")]
    solutions: Vec<PathBuf>,
    /// Judge this command line as a solution; may be repeated
    #[arg(long = "command", value_name = "LINE", help_heading = "Judging")]
    commands: Vec<String>,
    /// Stop each solution at its first failure
    #[arg(long, help_heading = "Judging")]
    fail_fast: bool,
    /// Run only shard I of N of the cases or stress rounds
    #[arg(long, value_name = "I/N", help_heading = "Judging")]
    shard: Option<Shard>,
    /// Build C and C++ with the address and undefined-behaviour sanitizers
    #[arg(long, help_heading = "Judging")]
    sanitize: bool,
    /// Build solutions under this standard only, such as c++14; may be repeated
    #[arg(long = "std", value_name = "NAME", help_heading = "Judging")]
    standards: Vec<String>,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    reports: ReportArgs,
    #[command(flatten)]
    session: SessionArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reports")]
struct ReportArgs {
    /// Write all results as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write JUnit XML, for GitLab or Jenkins
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write a gradebook
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Read the list of students from a CSV file; the gradebook keeps its rows and columns
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// Write one HTML page for the whole class, with every failure drawn
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write an HTML feedback page for each submission
    #[arg(long, value_name = "DIR")]
    feedback: Option<PathBuf>,
}

impl CommonArgs {
    fn into_configs(self, rerun_flags: String) -> (SessionConfig, JudgingConfig) {
        let Self { solutions, commands, fail_fast, shard, sanitize, standards, settings, reports, session } = self;
        let ReportArgs { json, junit, csv, roster, html, feedback } = reports;
        let report_files = [(Format::Json, json), (Format::Junit, junit), (Format::Csv, csv), (Format::Html, html)];
        let config = JudgingConfig {
            solutions,
            commands,
            settings,
            fail_fast,
            shard,
            sanitize,
            standards,
            roster,
            report_files: report_files.into_iter().filter_map(|(format, path)| Some((format, path?))).collect(),
            feedback_directory: feedback,
            rerun_flags,
        };
        (session.into(), config)
    }
}

#[derive(clap::Args)]
pub struct GradeArgs {
    /// A directory of NAME.in and NAME.out files, or an ICPC package
    #[arg(required = true)]
    cases: Option<PathBuf>,
    /// Run only this case; may be repeated
    #[arg(long = "case", value_name = "NAME", help_heading = "Judging")]
    case_names: Vec<String>,
    #[command(flatten)]
    common: CommonArgs,
}

impl GradeArgs {
    pub fn into_configs(self, rerun_flags: &RerunFlags) -> (SessionConfig, GradeConfig) {
        let (session, judging) = self.common.into_configs(rerun_flags.format_without(&["shard", "fail-fast"]));
        let cases = self.cases.expect("clap requires CASES without a subcommand");
        (session, GradeConfig { cases_path: cases, case_names: self.case_names, judging })
    }
}

/// Find, shrink and explain inputs on which a solution fails
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runner stress mine.cpp
  runner stress mine.cpp --oracle slow.py --input-format 'a b; 1 <= a, b <= 1e9'")]
#[command(after_long_help = "\
Examples:
  runner stress mine.cpp
  runner stress mine.c --sanitize --duration 30s
  runner stress class/ --save cases/
  runner stress mine.cpp --oracle brute.cpp --input-format 'n; a[n]; 1 <= n, a <= 1e5'
  runner stress mine.cpp --problem DIR
  runner stress mine.py --generator gen.py --oracle slow.py")]
pub struct StressArgs {
    /// Random seed of the search
    #[arg(long, value_name = "S", default_value_t = 1, help_heading = "Search")]
    seed: u64,
    /// Number of inputs to try [default: up to 5000, or 30000 for an input format]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..), help_heading = "Search")]
    iterations: Option<u64>,
    /// Search time per solution
    #[arg(long, value_name = "TIME", value_parser = parse_duration, help_heading = "Search")]
    duration: Option<Duration>,
    /// Shrinking time per bug [default: 20s for the first, 5s for later ones, 3s for a timeout]
    #[arg(long, value_name = "TIME", value_parser = parse_duration, help_heading = "Search")]
    shrink_time: Option<Duration>,
    /// Search only mazes with this many rows
    #[arg(long = "n", value_name = "N", conflicts_with = "generator", help_heading = "Mazes")]
    row_count: Option<usize>,
    /// Search only mazes with this many columns
    #[arg(long = "m", value_name = "M", conflicts_with = "generator", help_heading = "Mazes")]
    column_count: Option<usize>,
    /// Search only inputs that also satisfy these constraints, as in 'n <= 10'
    #[arg(long = "where", value_name = "CONSTRAINTS", allow_hyphen_values = true, help_heading = "Search")]
    constraints: Option<String>,
    /// Add each new counterexample to this case directory
    #[arg(long = "save", value_name = "DIR", help_heading = "Search")]
    save_directory: Option<PathBuf>,
    /// Use this problem's or ICPC package's settings and cases
    #[arg(long = "problem", value_name = "DIR", help_heading = "Search")]
    problem_directory: Option<PathBuf>,
    #[command(flatten)]
    common: CommonArgs,
}

impl StressArgs {
    pub fn into_configs(self, rerun_flags: &RerunFlags) -> (SessionConfig, StressTestConfig) {
        let Self {
            seed,
            iterations,
            duration,
            shrink_time,
            row_count,
            column_count,
            constraints,
            save_directory,
            problem_directory,
            ..
        } = self;
        let (session, judging) = self.common.into_configs(rerun_flags.format_without(&["seed"]));
        let search = SearchConfig { iterations, duration, ..SearchConfig::default() };
        let minimization = shrink_time.map(MinimizationConfig::with_time).unwrap_or_default();
        let stress = StressConfig { seed, search, minimization, ..StressConfig::default() };
        (
            session,
            StressTestConfig {
                stress,
                row_count,
                column_count,
                constraints,
                problem_directory,
                save_directory,
                judging,
            },
        )
    }
}

/// Export cases, statement, limits and checker to an online judge
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runner export cases/ --format icpc --out xiaoha
  runner export knapsack/ --format hydro --out ks.zip --statement ks.md
  runner export cases/ --format luogu --out data.zip --time-limit 500ms")]
pub struct ExportArgs {
    /// A case directory or an ICPC package
    cases: PathBuf,
    /// The judge
    #[arg(long)]
    format: package::export::Format,
    /// A new directory, or a zip if the name ends in .zip
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    session: SessionArgs,
}

impl ExportArgs {
    pub fn into_configs(self) -> (SessionConfig, ExportConfig) {
        let Self { cases, format, out, settings, session } = self;
        (session.into(), ExportConfig { cases_path: cases, format, output_path: out, settings })
    }
}
