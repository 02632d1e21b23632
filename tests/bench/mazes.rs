//! Benchmarks of native programs on the maze problem.

use std::fs::{self, File};

use anyhow::Result;

use crate::benchmark::Candidate;
use crate::benchmark::Target::{self, MaxSlowdown, MinSpeedup};
use crate::workspace::{Workspace, get_core_count};

pub fn prepare_mazes(workspace: &Workspace) -> Result<()> {
    let solution = fs::read_to_string(workspace.resolve_path("bfs.cpp"))?;
    fs::write(workspace.resolve_path("streams.cpp"), format!("#define USE_IOSTREAM\n{solution}"))?;
    for command_line in [
        "gen --seed 2027 --n 50 --m 50 --count 1000 --out cases",
        "gen --suite --out suite",
        "g++ -O2 -std=gnu++17 bfs.cpp -o dynamic",
        "g++ -O2 -std=gnu++17 bfs.cpp -static -o static",
        "g++ -O2 -std=gnu++17 streams.cpp -o streams",
        "cc -O2 generate_maze.c -o generate_maze",
    ] {
        workspace.run_command(command_line)?;
    }
    Ok(())
}

const OJ_WITHOUT_LIMITS: (&str, &str) = ("oj, with no limits", "--gnu-time /nonexistent");
const OJ_WITH_LIMITS: (&str, &str) = ("oj, with limits", "-t 1 --mle 256");

fn build_oj_baseline<'a>(workspace: &'a Workspace, program: &str, (name, flags): (&'a str, &str)) -> Candidate<'a> {
    let output_flags = "-s --no-print-input --ignore-spaces-and-newlines";
    let command_line = format!("oj test -c {program} -d cases -j {} {flags} {output_flags}", get_core_count());
    workspace.build_candidate(name, &command_line, "test success: 1000 cases").with_probe(workspace, "oj --version")
}

fn run_executable_benchmark(workspace: &Workspace, title: &str, name: &str, oj_target: Target) -> Result<usize> {
    let subject = workspace.build_candidate("runner", &format!("runner cases {name}"), "passed 1000 of 1000");
    let spawn_loop = workspace.build_spawn_loop(&format!("./{name}"), "cases")?;
    let oj_baseline = build_oj_baseline(workspace, &format!("./{name}"), OJ_WITHOUT_LIMITS);
    workspace.run_benchmark(title, 5, subject, &[(spawn_loop, MaxSlowdown(1.3)), (oj_baseline, oj_target)])
}

pub fn bench_executable(workspace: &Workspace) -> Result<usize> {
    run_executable_benchmark(workspace, "1,000 cases, given an executable", "dynamic", MinSpeedup(2.5))
}

/// Loading the C++ standard library dominates this program's run time under any harness.
pub fn bench_executable_iostream(workspace: &Workspace) -> Result<usize> {
    let title = "1,000 cases, given an executable that reads with <iostream>";
    run_executable_benchmark(workspace, title, "streams", Target::None)
}

pub fn bench_source(workspace: &Workspace) -> Result<usize> {
    for package in ["kattis", "bapc"] {
        workspace.run_command(&format!("runner export cases --format icpc --out {package}"))?;
        let accepted_directory = workspace.resolve_path(package).join("submissions/accepted");
        fs::remove_dir_all(&accepted_directory)?;
        fs::create_dir(&accepted_directory)?;
        fs::copy(workspace.resolve_path("bfs.cpp"), accepted_directory.join("bfs.cpp"))?;
    }
    let command_line = format!("verifyproblem kattis -p submissions -j {}", get_core_count());
    let verifyproblem = workspace.build_candidate("verifyproblem", &command_line, "OK: AC");
    let command_line = format!("bt run --problem bapc --no-bar --no-generate -j {}", get_core_count());
    let bapctools = workspace.build_candidate("bt run", &command_line, "bfs.cpp:  AC");
    let subject = workspace.build_candidate("runner", "runner cases bfs.cpp", "passed 1000 of 1000");
    let baselines = [
        (workspace.build_spawn_loop("./static", "cases")?, MaxSlowdown(1.3)),
        (build_oj_baseline(workspace, "./dynamic", OJ_WITH_LIMITS), MinSpeedup(12.0)),
        (verifyproblem.with_probe(workspace, "verifyproblem --help"), Target::None),
        (bapctools.with_probe(workspace, "bt upgrade --problem bapc"), Target::None),
    ];
    workspace.run_benchmark("1,000 cases, given the source, build cached", 5, subject, &baselines)
}

/// Returns two candidates: `runner stress` on `source`, and the `stressed` tool on the executable `program`.
fn build_stress_candidates<'a>(workspace: &'a Workspace, source: &str, program: &str) -> [Candidate<'a>; 2] {
    let command_line = format!("runner stress {source} --n 50 --m 50 --iterations 1000");
    let subject = workspace.build_candidate("runner stress", &command_line, "passed 1000 mazes");
    let command_line = format!("stressed {program} -s ./generate_maze -c {program} -n 1000 --no-progress");
    let stressed_tool = workspace.build_candidate("stressed, with no limits", &command_line, "Tests passed");
    [subject, stressed_tool.with_probe(workspace, "stressed --help")]
}

pub fn bench_stress(workspace: &Workspace) -> Result<usize> {
    let [subject, stressed_tool] = build_stress_candidates(workspace, "bfs.cpp", "./dynamic");
    let baselines =
        [(stressed_tool, Target::None), (workspace.build_spawn_loop("./static", "cases")?, MaxSlowdown(1.3))];
    workspace.run_benchmark("1,000 stress rounds at 50×50", 5, subject, &baselines)
}

pub fn bench_stress_iostream(workspace: &Workspace) -> Result<usize> {
    let [subject, stressed_tool] = build_stress_candidates(workspace, "streams.cpp", "./streams");
    let title = "1,000 stress rounds at 50×50, reading with <iostream>";
    workspace.run_benchmark(title, 5, subject, &[(stressed_tool, Target::None)])
}

pub fn bench_edit(workspace: &Workspace) -> Result<usize> {
    let source = fs::read_to_string(workspace.resolve_path("bfs.cpp"))?;
    let wrong_source = source.replace("<cstdio>", "<bits/stdc++.h>").replace("x > m", "x > n");
    let build_command = move |repetition| {
        fs::write(workspace.resolve_path("edited.cpp"), format!("{wrong_source}int edit = {repetition};\n"))?;
        let _ = fs::remove_file(workspace.resolve_path("edited"));
        Ok(workspace.build_command("runner stress edited.cpp --fail-fast"))
    };
    let subject = Candidate::new("runner stress", build_command, |output| output.contains("\n1 2\n0 0\n"));
    let compiler = workspace.build_candidate("g++ -O2 alone", "g++ -O2 -std=gnu++17 edited.cpp -o edited", "");
    let baselines = [(compiler.with_output_check(|_| workspace.resolve_path("edited").exists()), MinSpeedup(2.0))];
    workspace.run_benchmark("Edit a <bits/stdc++.h> solution, get its shrunk counterexample", 5, subject, &baselines)
}

pub fn bench_gen(workspace: &Workspace) -> Result<usize> {
    let output_directory = &workspace.resolve_path("written");
    let build_candidate = |name, command_line: &'static str, extension| {
        let build_command = move |repetition| {
            // Rename instead of deleting: ext4 is slow to reuse recently freed inodes.
            let _ = fs::rename(output_directory, workspace.resolve_path(format!("written-{name}-{repetition}")));
            fs::create_dir(output_directory)?;
            Ok(workspace.build_command(command_line))
        };
        Candidate::new(name, build_command, move |_| workspace.list_files("written", extension).len() == 1000)
    };
    let command_line = "gen --seed 5 --n 50 --m 50 --count 1000 --out written";
    let subject = build_candidate("gen, answers included", command_line, "out");
    let cyaron = build_candidate("cyaron, inputs only", "python3 generate_mazes.py written", "in");
    let baselines = [(cyaron.with_probe(workspace, "python3 -m pip show cyaron"), MinSpeedup(12.0))];
    workspace.run_benchmark("1,000 mazes to files", 5, subject, &baselines)
}

pub fn bench_path_count(workspace: &Workspace) -> Result<usize> {
    const PATH_COUNT: &str = "182413291514248049241470885236";
    fs::write(workspace.resolve_path("open.in"), format!("12 12\n{}\n1 1 12 12\n", "0 ".repeat(144)))?;
    let subject = workspace.build_candidate("maze paths --count", "maze paths --count open.in", PATH_COUNT);
    let graphillion = workspace.build_candidate("graphillion", "python3 count_paths.py", PATH_COUNT);
    let baselines = [(graphillion.with_probe(workspace, "python3 -m pip show graphillion"), MinSpeedup(10.0))];
    workspace.run_benchmark("Count the paths on an open 12×12 grid", 5, subject, &baselines)
}

pub fn bench_judge(workspace: &Workspace) -> Result<usize> {
    fs::write(workspace.resolve_path("empty.rs"), "fn main() {}")?;
    workspace.run_command("rustc -O -C lto -C panic=abort -C strip=symbols empty.rs")?;
    // The maze with the longest path needs the most search passes.
    let mut answers = Vec::new();
    for path in workspace.list_files("suite", "out") {
        answers.push((fs::read_to_string(&path)?.parse::<u32>()?, path.with_extension("in")));
    }
    let (answer, maze_path) = answers.into_iter().max().unwrap_or_default();
    let build_candidate = |name, command_line, expected: String| {
        let maze_path = maze_path.clone();
        let build_command = move |_| {
            let mut command = workspace.build_command(command_line);
            command.stdin(File::open(&maze_path)?);
            Ok(command)
        };
        Candidate::new(name, build_command, move |output| output == expected)
    };
    let subject = build_candidate("judge", "judge", answer.to_string());
    let baselines = [(build_candidate("an empty Rust program", "./empty", String::new()), MaxSlowdown(1.15))];
    workspace.run_benchmark("The judge on the 50×50 maze with the longest path", 2001, subject, &baselines)
}
