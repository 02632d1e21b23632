//! `cargo bench [FILTER]`: compares the release binaries with minimal baselines and installed third-party tools.

mod benchmark;
mod formats;
mod mazes;
mod runtimes;
mod workspace;

use std::env;
use std::process::ExitCode;

use anyhow::Result;

use workspace::Workspace;

/// Returns the number of missed targets.
type Benchmark = fn(&Workspace) -> Result<usize>;

const BENCHMARKS: &[(&str, Benchmark)] = &[
    ("executable", mazes::bench_executable),
    ("executable", mazes::bench_executable_iostream),
    ("source", mazes::bench_source),
    ("stress", mazes::bench_stress),
    ("stress", mazes::bench_stress_iostream),
    ("edit", mazes::bench_edit),
    ("gen", mazes::bench_gen),
    ("count", mazes::bench_path_count),
    ("judge", mazes::bench_judge),
    ("python", runtimes::bench_python),
    ("java", runtimes::bench_java),
    ("jury", runtimes::bench_jury),
    ("shrink", formats::bench_counterexample),
    ("timeout", formats::bench_explain_timeout),
    ("numbers", formats::bench_generate_numbers),
    ("numbers", formats::bench_validate_numbers),
    ("tree", formats::bench_generate_tree),
    ("tree", formats::bench_validate_tree),
    ("constraints", formats::bench_constraint_cost),
    ("shrink", formats::bench_shrink_run_count),
];

fn main() -> Result<ExitCode> {
    let workspace = Workspace::new()?;
    workspace.run_command("cc -O2 spawn_loop.c -o spawn_loop")?;
    mazes::prepare_mazes(&workspace)?;
    let filters: Vec<String> = env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let is_selected = |name| filters.is_empty() || filters.iter().any(|arg| arg == name);
    let mut missed_count = 0;
    for (_, run_benchmark) in BENCHMARKS.iter().filter(|(name, _)| is_selected(*name)) {
        missed_count += run_benchmark(&workspace)?;
    }
    println!("\ntargets missed: {missed_count}");
    Ok(if missed_count == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
