//! Benchmarks whose baselines are dominated by Python or Java startup time.

use anyhow::Result;

use crate::benchmark::Candidate;
use crate::benchmark::Target::MinSpeedup;
use crate::workspace::Workspace;

/// Returns the candidates `runner stress` on `source` and a spawn loop of `command_line`, both on 5×5 mazes.
fn build_candidates<'a>(workspace: &'a Workspace, source: &str, command_line: &str) -> Result<[Candidate<'a>; 2]> {
    workspace.run_command("gen --seed 2027 --n 5 --m 5 --count 1000 --out small")?;
    let spawn_loop = workspace.build_spawn_loop(command_line, "small")?;
    let command_line = format!("runner stress {source} --n 5 --m 5 --iterations 1000");
    Ok([workspace.build_candidate("runner stress", &command_line, "passed 1000 mazes"), spawn_loop])
}

pub fn bench_python(workspace: &Workspace) -> Result<usize> {
    let command_line = format!("{} -S bfs.py", workspace.find_python()?);
    let [subject, spawn_loop] = build_candidates(workspace, "bfs.py", &command_line)?;
    workspace.run_benchmark("1,000 stress rounds at 5×5, in Python", 3, subject, &[(spawn_loop, MinSpeedup(4.0))])
}

pub fn bench_java(workspace: &Workspace) -> Result<usize> {
    workspace.run_command("javac -d classes Bfs.java")?;
    let java_path = workspace.run_command("sh -c 'command -v java'")?;
    let command_line = format!("{} -XX:+UseSerialGC -XX:-UsePerfData -cp classes Bfs", java_path.trim());
    let [subject, spawn_loop] = build_candidates(workspace, "Bfs.java", &command_line)?;
    // The baseline takes about 30 s per repetition.
    workspace.run_benchmark("1,000 stress rounds at 5×5, in Java", 1, subject, &[(spawn_loop, MinSpeedup(15.0))])
}

pub fn bench_jury(workspace: &Workspace) -> Result<usize> {
    let command_line = "runner stress static --generator generate_small_maze.py --oracle bfs.py --iterations 1000";
    let subject = workspace.build_candidate("runner stress", command_line, "passed 1000 inputs");
    let command_line = format!("sh stress_loop.sh {}", workspace.find_python()?);
    let shell_loop = workspace.build_candidate("a shell loop with diff", &command_line, "all outputs match");
    let title = "1,000 stress rounds with a generator and an oracle in Python";
    workspace.run_benchmark(title, 1, subject, &[(shell_loop, MinSpeedup(8.0))])
}
