//! Renders one submission, for both its feedback page and its dialog on the class page.

use std::fmt::Write;

use common::text;
use common::verdict::Verdict;
use harness::judging::{CaseResult, Score, SubmissionResult};
use maud::{Markup, html};
use stress::Counterexample;

use super::components::{describe_verdict, render_badge, render_bar};
use super::message;
use crate::gradebook::Entry;
use crate::messages;
use crate::model::{Report, ReportKind, Solution, iter_unminimized_cases};

/// A feedback page counts any further failed cases instead of listing them.
const MAX_LISTED_CASES: usize = 12;

/// Renders the score, the verdict, the subtasks and the notes.
pub fn render_result(report: &Report, entry: Entry) -> Markup {
    let solution = match entry.solution {
        Ok(solution) => solution,
        Err(file) => {
            return html! { div.result { p { b { "Not judged" } ", so there is no score: " (file.reason) "." } } };
        }
    };
    let result = &solution.result;
    let (name, description) = describe_verdict(result.verdict);
    html! {
        div.result {
            @if let Some(score) = result.score { p.score { b { (score) } " / " (report.max_score) } }
            div {
                p { (render_badge(result.verdict)) " " b { (name) } ": " (description) "." }
                @if result.build_failure.is_none() { p.muted { (summarize_runs(report, solution)) } }
            }
        }
        (render_verdict_bar(report, result))
        @if result.results.len() > 1 { p { small { "One segment per case, in order. Green means passed." } } }
        @if !result.subtasks.is_empty() { (render_subtasks(report, result)) }
        @for note in &solution.notes { p.note { "Note: " (message::render_inline(note)) } }
    }
}

fn summarize_runs(report: &Report, solution: &Solution) -> String {
    let mut summary = messages::describe_pass_count(report, solution);
    summary[..1].make_ascii_uppercase();
    summary.extend(messages::describe_usage(solution).map(|usage| format!("; {usage}")));
    summary + "."
}

fn render_subtasks(report: &Report, result: &SubmissionResult) -> Markup {
    html! {
        table.data-table {
            thead { tr { th { "Subtask" } th { "Verdict" } th.number { "Passed" } th.number { "Score" } td {} } }
            @for (subtask, subtask_result) in report.subtasks.iter().zip(&result.subtasks) { tr {
                th { (subtask.name) }
                td { (render_badge(subtask_result.verdict)) }
                td.number { (subtask_result.passed) " / " (subtask_result.total) }
                td.number { (subtask_result.score) " / " (Score::from_points(subtask.score)) }
                td { (render_bar(subtask_result.score.to_points(), subtask.score)) }
            } }
        }
    }
}

/// Renders one segment per case, coloured by verdict. The segment of a skipped case is blank.
pub fn render_verdict_bar(report: &Report, result: &SubmissionResult) -> Markup {
    let mut svg_paths = std::collections::BTreeMap::<Verdict, String>::new();
    for span in result.results.chunk_by(|a, b| a.verdict == b.verdict && a.case_index + 1 == b.case_index) {
        let (start_index, case_count) = (span[0].case_index, span.len());
        let _ = write!(svg_paths.entry(span[0].verdict).or_default(), "M{start_index} 0h{case_count}v1h-{case_count}z");
    }
    let label = messages::format_verdict_counts(result.results.iter().map(|case_result| case_result.verdict));
    html! {
        @if !svg_paths.is_empty() {
            svg.strip role="img" aria-label=(label) viewBox={ "0 0 " (report.case_names.len()) " 1" } preserveAspectRatio="none" {
                @for (verdict, path) in svg_paths { path class=(verdict) d=(path) {} }
            }
        }
    }
}

/// Renders the faults of `solution` without any data of a hidden case.
pub fn render_public_faults(report: &Report, solution: &Solution) -> Markup {
    let Solution { result, findings, .. } = solution;
    if report.hidden_cases.is_empty() {
        return render_faults(report, solution, result, &findings.counterexamples);
    }
    let public_result = result.select_cases(|case_index| !report.is_hidden_case(case_index));
    let has_hidden_failure = match report.kind {
        ReportKind::Grading => solution.iter_failed_cases().any(|result| report.is_hidden_case(result.case_index)),
        ReportKind::Stress { .. } => findings.public_counterexamples.is_empty() && !findings.counterexamples.is_empty(),
    };
    html! {
        (render_faults(report, solution, &public_result, &findings.public_counterexamples))
        @if has_hidden_failure { p.note { "The details of a failure on a hidden case are not shown." } }
    }
}

/// Renders the build failure, or each distinct fault in `result` and `counterexamples` with an input that reproduces it.
pub fn render_faults(
    report: &Report,
    solution: &Solution,
    result: &SubmissionResult,
    counterexamples: &[Counterexample],
) -> Markup {
    let counterexample_faults = counterexamples.iter().map(|counterexample| {
        (counterexample.verdict, None, Some(&counterexample.preview), messages::describe_fault(report, counterexample))
    });
    let case_faults =
        iter_unminimized_cases(result, counterexamples).map(|CaseResult { case_index, verdict, .. }| {
            let explanation = messages::describe_failure(&result.failures[case_index]);
            (*verdict, Some(*case_index), report.previews.get(case_index), explanation)
        });
    let faults: Vec<_> = counterexample_faults.chain(case_faults).collect();
    html! {
        @if let Some(build_failure) = &solution.result.build_failure {
            section { h3 { "Build error" } div.compiler { (message::render_message(&build_failure.message)) } }
        }
        @for (index, (verdict, case_index, preview, explanation)) in faults.iter().enumerate() {
            section.fault {
                h3 {
                    @if faults.len() > 1 { "Bug " (index + 1) " of " (faults.len()) ": " }
                    (describe_verdict(*verdict).0) " on "
                    @match case_index { Some(case_index) => { "case " (report.case_names[*case_index]) }, None => { "this " (report.input_noun) } }
                }
                @if let Some(purpose) = case_index.and_then(|case_index| report.purposes.get(&case_index)) { p.muted { (purpose) } }
                div.flex-row { @if let Some(preview) = preview { (message::render_preview(preview)) } div { (message::render_message(explanation)) } }
            }
        }
        @if result.verdict != Verdict::Accepted && !solution.warnings.is_empty() {
            section { h3 { "Compiler warnings" } div.compiler { (message::render_message(&solution.warnings.iter().cloned().collect())) } }
        }
    }
}

pub fn render_case_title(report: &Report, case_index: usize) -> Markup {
    html! { (report.case_names[case_index]) @if let Some(purpose) = report.purposes.get(&case_index) { " " span.muted { (purpose) } } }
}

pub fn render_failed_cases(report: &Report, solution: &Solution) -> Markup {
    let failed_results: Vec<_> = solution.iter_failed_cases().collect();
    let (listed_results, other_results) = failed_results.split_at(failed_results.len().min(MAX_LISTED_CASES));
    html! {
        @if !failed_results.is_empty() {
            section {
                h3 { "Failed " (text::format_count(failed_results.len(), "case")) }
                ul.cases { @for case_result in listed_results { li { (render_badge(case_result.verdict)) span {
                    @let case_index = case_result.case_index;
                    @if report.is_hidden_case(case_index) { (report.case_names[case_index]) " " span.muted { "hidden" } } @else { (render_case_title(report, case_index)) }
                } } } }
                @if !other_results.is_empty() { p.muted { "Other failed cases: " (messages::format_verdict_counts(other_results.iter().map(|case_result| case_result.verdict))) "." } }
            }
        }
    }
}
