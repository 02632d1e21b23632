//! Builds the messages that all report formats share from typed results.

mod counterexample;
pub mod event;
mod failure;
mod timing;

use std::collections::BTreeMap;

use common::message::Message;
use common::text::{self, format_count, format_duration, format_size};
use common::verdict::Verdict;
pub use counterexample::{describe_counterexample, describe_fault, describe_search_stats};
pub use failure::{describe_cause, describe_failure, format_transcript, summarize_failure};

use crate::model::{Report, ReportKind, Solution};

/// The first failure of `solution` in one line. Empty if it has no failure.
pub fn summarize_solution(report: &Report, solution: &Solution) -> String {
    let result = &solution.result;
    match (&result.build_failure, result.find_first_failure(), solution.findings.counterexamples.first()) {
        (Some(build_failure), ..) => build_failure.message.get_first_line().into(),
        (_, Some((index, failure)), _) => format!("case {}: {}", report.case_names[index], summarize_failure(failure)),
        (.., Some(counterexample)) => summarize_failure(&counterexample.failure),
        _ => String::new(),
    }
}

/// Returns a phrase such as "passed 40 of 43 cases".
pub fn describe_pass_count(report: &Report, Solution { result, .. }: &Solution) -> String {
    let inputs = format_count(result.passed_count, report.input_noun);
    match report.kind {
        ReportKind::Grading => format!("passed {} of {}", result.passed_count, format_count(result.case_count, "case")),
        _ if result.verdict == Verdict::Accepted => format!("passed {inputs}"),
        _ => format!("failed after passing {inputs}"),
    }
}

/// The peak CPU time and memory, with their limits. Returns `None` if no case ran.
pub fn describe_usage(solution: &Solution) -> Option<String> {
    let (usage, limits) = (solution.result.compute_peak_usage()?, solution.limits?);
    let [time, time_limit] = [usage.cpu_time, limits.cpu_time].map(format_duration);
    let [memory, memory_limit] = [usage.memory_bytes, limits.memory_bytes].map(format_size);
    Some(format!("peak time {time} of {time_limit}, peak memory {memory} of {memory_limit}"))
}

/// Returns a list such as "40 AC, 3 WA".
pub fn format_verdict_counts(verdicts: impl Iterator<Item = Verdict>) -> String {
    let mut counts = BTreeMap::new();
    verdicts.for_each(|verdict| *counts.entry(verdict).or_insert(0) += 1);
    counts.iter().map(|(verdict, count)| format!("{count} {verdict}")).collect::<Vec<_>>().join(", ")
}

/// The failure of `solution` on `case_index`, if it was recorded, and the command that reruns that case.
pub fn describe_case(report: &Report, solution: &Solution, case_index: usize) -> Message {
    let mut message = solution.result.failures.get(&case_index).map(describe_failure).unwrap_or_default();
    let case_name = text::quote_string(&report.case_names[case_index]);
    message.push_paragraph(&format!("To reproduce: {} --case={case_name}", solution.command));
    message
}
