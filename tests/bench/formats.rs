//! Benchmarks of input format generation, validation and shrinking.

use std::fs;

use anyhow::{Context, Result};

use crate::benchmark::Candidate;
use crate::benchmark::Target::{MaxSlowdown, MinSpeedup};
use crate::workspace::Workspace;

const ARRAY_FORMAT: &str = "n; a[n]; 1 <= n <= 2e5; -1e9 <= a <= 1e9";
const NUMBERS_FORMAT: &str = "n; a[n]; 1 <= n <= 1e6; 1 <= a <= 1e9";
const TREE_FORMAT: &str = "n; repeat n-1 { u v w }; 2 <= n <= 2e5; 1 <= u, v <= n; tree(u, v); 1 <= w <= 1e9";

/// The minimal input on which the wrong solution fails.
const MIN_COUNTEREXAMPLE: &str = "2\n0 0\n";

pub fn bench_counterexample(workspace: &Workspace) -> Result<usize> {
    workspace.run_command("cc -O2 -static longest_increasing.c -o correct")?;
    workspace.run_command("cc -O2 -static -DNON_STRICT longest_increasing.c -o wrong")?;
    let command_line = format!("runner stress wrong --oracle correct --input-format '{ARRAY_FORMAT}' --fail-fast");
    let subject = workspace.build_candidate("runner stress", &command_line, MIN_COUNTEREXAMPLE);
    let command_line = format!("{} find_counterexample.py", workspace.find_python()?);
    let hypothesis = workspace.build_candidate("Hypothesis", &command_line, "counterexample");
    let baselines = [(hypothesis.with_probe(workspace, "python3 -m pip show hypothesis"), MinSpeedup(5.0))];
    workspace.run_benchmark("From a wrong program to its shrunk counterexample", 5, subject, &baselines)
}

/// Shrinks a case of 200,000 numbers to the three that cause a failure. The target is under `MAX_RUNS` runs.
pub fn bench_shrink_run_count(workspace: &Workspace) -> Result<usize> {
    const MAX_RUNS: u64 = 200;
    let input = workspace.run_command(&format!("gen --input-format '{ARRAY_FORMAT}' --seed 1"))?;
    let mut numbers: Vec<&str> = input.split_whitespace().skip(1).collect();
    for (index, trigger_value) in [(31_415, "777000111"), (92_653, "777000222"), (158_979, "777000333")] {
        numbers[index] = trigger_value;
    }
    fs::create_dir_all(workspace.resolve_path("large_case"))?;
    fs::write(workspace.resolve_path("large_case/1.in"), format!("{}\n{}\n", numbers.len(), numbers.join(" ")))?;
    workspace.run_command("cc -O2 -static find_subsequence.c -o find_subsequence")?;
    workspace.run_command("cc -O2 -static -DALWAYS_ZERO find_subsequence.c -o always_zero")?;
    let command_line = format!(
        "runner stress find_subsequence --oracle always_zero --input-format '{ARRAY_FORMAT}' \
         --problem large_case --fail-fast --json shrunk.json"
    );
    workspace.build_command(&command_line).output()?;

    let report: serde_json::Value = serde_json::from_slice(&fs::read(workspace.resolve_path("shrunk.json"))?)?;
    let counterexample = &report["solutions"][0]["counterexample"];
    let run_count = counterexample["shrink_runs"].as_u64().context("no counterexample was found")?;
    let meets_target = run_count < MAX_RUNS && counterexample["input"] == "3\n777000111 777000222 777000333\n";
    let suffix = if meets_target { "" } else { "  MISSED" };
    println!("\nShrink 200,000 numbers to three\n  {run_count} runs (under {MAX_RUNS}){suffix}");
    Ok(usize::from(!meets_target))
}

pub fn bench_explain_timeout(workspace: &Workspace) -> Result<usize> {
    workspace.run_command("cc -O2 -static count_inversions.c -o merge_sort")?;
    workspace.run_command("cc -O2 -static -DQUADRATIC count_inversions.c -o quadratic")?;
    let command_line =
        format!("runner stress quadratic --oracle merge_sort --input-format '{ARRAY_FORMAT}' --time-limit 1s");
    let subject = workspace.build_candidate("runner stress", &command_line, "by about 4");
    let baselines = [(workspace.build_candidate("the time limit", "sleep 1", ""), MaxSlowdown(5.0))];
    workspace.run_benchmark("Explain a quadratic solution at n = 200,000", 3, subject, &baselines)
}

/// Returns an output check for exactly `token_count` tokens.
fn expect_tokens(token_count: usize) -> impl Fn(&str) -> bool + Copy {
    move |output| output.split_whitespace().count() == token_count
}

/// Judges an empty program, so that validating the input dominates the time.
fn build_validation_candidate<'a>(workspace: &'a Workspace, format: &str, directory: &str) -> Result<Candidate<'a>> {
    workspace.run_command(&format!("gen --input-format '{format}' --seed 5 --out {directory}"))?;
    fs::write(workspace.resolve_path(directory).join("001.out"), "")?;
    fs::write(workspace.resolve_path("noop.c"), "int main(void) { return 0; }")?;
    workspace.run_command("cc -O2 -static noop.c -o noop")?;
    Ok(workspace.build_candidate("runner", &format!("runner {directory} noop"), "passed 1 of 1"))
}

pub fn bench_generate_numbers(workspace: &Workspace) -> Result<usize> {
    workspace.run_command("cc -O2 print_or_scan.c -o print_or_scan")?;
    let is_valid_output = expect_tokens(1_000_001);
    let subject = workspace.build_candidate("gen", &format!("gen --input-format '{NUMBERS_FORMAT}' --seed 5"), "");
    let printf_loop = workspace.build_candidate("a C loop of printf", "./print_or_scan", "");
    let baselines = [(printf_loop.with_output_check(is_valid_output), MinSpeedup(3.0))];
    workspace.run_benchmark("Generate a million numbers", 9, subject.with_output_check(is_valid_output), &baselines)
}

pub fn bench_validate_numbers(workspace: &Workspace) -> Result<usize> {
    workspace.run_command("cc -O2 print_or_scan.c -o print_or_scan")?;
    let subject = build_validation_candidate(workspace, NUMBERS_FORMAT, "numbers")?;
    let scanf_loop = workspace.build_candidate("a C loop of scanf", "./print_or_scan numbers/001.in", "valid");
    workspace.run_benchmark("Validate a million numbers", 9, subject, &[(scanf_loop, MinSpeedup(2.0))])
}

pub fn bench_generate_tree(workspace: &Workspace) -> Result<usize> {
    let is_valid_output = expect_tokens(1 + 3 * 199_999);
    let subject = workspace.build_candidate("gen", &format!("gen --input-format '{TREE_FORMAT}' --seed 5"), "");
    let cyaron = workspace.build_candidate("CYaRon", &format!("{} generate_tree.py", workspace.find_python()?), "");
    let cyaron = cyaron.with_output_check(is_valid_output).with_probe(workspace, "python3 -m pip show cyaron");
    let title = "Generate a weighted tree of 200,000 vertices";
    workspace.run_benchmark(title, 5, subject.with_output_check(is_valid_output), &[(cyaron, MinSpeedup(20.0))])
}

/// Compares the largest input of each format with and without one constraint.
pub fn bench_constraint_cost(workspace: &Workspace) -> Result<usize> {
    let tree = "n; repeat n-1 { u v }; 2 <= n <= 2e5; 1 <= u < v <= n; tree(u, v)";
    let products = "k; repeat k { n d e }; 1 <= k <= 1e5; 1 <= n, d, e <= 1e18; e*d <= 1e18";
    let mut missed_count = 0;
    for (format, constraint, token_count) in [
        (tree, "v - u <= 10", 399_999),
        (products, "1 <= n - e*d + 2 <= 1e9", 300_001),
        ("n; repeat n { s }; 1 <= n <= 4e5; s in [a-z]; 1 <= |s| <= 4", "distinct(s)", 400_001),
        ("n; a[n]; 1 <= n <= 1e5; 2 <= a <= 1e18", "prime(a)", 100_001),
    ] {
        let build_candidate = |name, format: &str| {
            let command_line = format!("gen --input-format '{format}' --seed 5");
            workspace.build_candidate(name, &command_line, "").with_output_check(expect_tokens(token_count))
        };
        let subject = build_candidate("gen", &format!("{format}; {constraint}"));
        let baselines = [(build_candidate("gen without the constraint", format), MaxSlowdown(5.0))];
        missed_count += workspace.run_benchmark(&format!("Generate with `{constraint}`"), 5, subject, &baselines)?;
    }
    Ok(missed_count)
}

pub fn bench_validate_tree(workspace: &Workspace) -> Result<usize> {
    let subject = build_validation_candidate(workspace, TREE_FORMAT, "tree")?;
    let command_line = "pyctd validate_tree.ctd tree/001.in";
    let pyctd = workspace.build_candidate("checktestdata, bounds only", command_line, "testdata ok");
    let baselines = [(pyctd.with_probe(workspace, "python3 -m pip show checktestdata"), MinSpeedup(20.0))];
    workspace.run_benchmark("Validate a weighted tree of 200,000 vertices", 5, subject, &baselines)
}
