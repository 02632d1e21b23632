//! Renders the student table, and a dialog for each submission.

use std::collections::HashSet;

use common::text;
use common::verdict::Verdict;
use harness::judging::CaseResult;
use maud::{Markup, html};

use super::components::{render_badge, render_bar, render_dialog};
use super::context::ClassPage;
use super::{message, submission};
use crate::gradebook::{self, Entry, StudentRecord};
use crate::messages;
use crate::model::{Report, ReportKind, Solution};

/// The maximum number of listed failed cases whose details were not recorded.
const MAX_NAMED_FAILURES: usize = 100;

pub fn render_table(page: &ClassPage) -> Markup {
    let report = page.report;
    let is_graded = report.kind == ReportKind::Grading;
    html! {
        div.toolbar hidden {
            input type="search" placeholder="Search by name" aria-label="Search by name";
            select aria-label="Sort order" {
                option value="lowest" { "Lowest first" }
                option value="highest" { "Highest first" }
                option value="name" { "By name" }
            }
            span.muted role="status" {}
        }
        table.students.graded[is_graded] {
            thead { tr {
                th { "Name" }
                th { @if is_graded { "Score" } @else { "Passed" } }
                th { "Verdict" }
                @if let (Some(first_case), Some(last_case)) = (report.case_names.first(), report.case_names.last()) {
                    th { "Cases " span.muted { (first_case) @if report.case_names.len() > 1 { " to " (last_case) } } }
                }
                th { "First failure" }
            } }
            tbody { @for record in &page.records { (render_row(page, record)) } }
        }
    }
}

fn render_row(page: &ClassPage, record: &StudentRecord) -> Markup {
    let report = page.report;
    let best_entry = record.entries.first().copied();
    let roster_name = report.class.roster().zip(record.row_index).map(|(roster, index)| roster.format_name(index));
    html! {
        tr.unjudged[record.get_best_solution().is_none()] {
            th scope="row" {
                @if let Some(entry) = best_entry {
                    a href={ "#s" (entry.index) } { (roster_name.unwrap_or_else(|| gradebook::get_student_name(report, entry))) }
                    @if let Some(metadata) = entry.metadata {
                        " " small { (text::truncate_line(metadata.file_name.as_bytes(), 60)) @if metadata.is_late { ", late" } }
                    }
                } @else { (roster_name.unwrap_or_default()) }
            }
            @if let Some(solution) = record.get_best_solution() {
                @let result = &solution.result;
                td.points { @match result.score {
                    Some(score) => { b { (score) } (render_bar(score.to_points(), report.max_score.to_points())) },
                    None if report.kind == ReportKind::Grading => "–",
                    None => b { (result.passed_count) },
                } }
                td { (render_badge(result.verdict)) }
                @if report.kind == ReportKind::Grading { td.verdict-cell { (submission::render_verdict_bar(report, result)) } }
                td.failure-reason { (message::render_inline(&text::truncate_line(messages::summarize_solution(report, solution).as_bytes(), 100))) }
            } @else {
                td.failure-reason colspan=(if report.kind == ReportKind::Grading { 4 } else { 3 }) {
                    @match best_entry.and_then(|entry| entry.solution.err()) {
                        Some(file) => { "Not judged: " (file.reason) },
                        None => (gradebook::describe_unassigned_row(report, record).unwrap_or("No submission found".into())),
                    }
                }
            }
        }
    }
}

pub fn render_dialogs(page: &ClassPage) -> Markup {
    let report = page.report;
    let duplicates = gradebook::describe_duplicates(report);
    let render_body = |record: &StudentRecord, entry: Entry| {
        html! {
            p.muted { (entry.name) }
            // Hidden in print, since the student may receive the printout.
            @for warning in gradebook::describe_roster_mismatch(report, entry).iter().chain(duplicates.get(entry.name).map(|duplicate| format!("is {duplicate}")).iter()) {
                p.note.screen-only { "This submission " (warning) "." }
            }
            @if record.entries.len() > 1 {
                ul.name-list.screen-only { @for other_entry in record.entries.iter().filter(|other_entry| other_entry.index != entry.index).take(10) {
                    li { "Also submitted: " a href={ "#s" (other_entry.index) } { (other_entry.name) } }
                } }
            }
            (submission::render_result(report, entry))
            @if let Ok(solution) = entry.solution {
                div.screen-only[!report.hidden_cases.is_empty()] {
                    (submission::render_faults(report, solution, &solution.result, &solution.findings.counterexamples))
                    (render_failures(report, solution))
                }
                @if solution.result.verdict != Verdict::Accepted {
                    div.screen-only {
                        h3 { @if report.kind == ReportKind::Grading { "To judge only this solution" } @else { "To reproduce this test" } }
                        pre.pre-wrap { (solution.command) }
                    }
                }
            }
        }
    };
    // The members of a team share their entries.
    let mut rendered_indices = HashSet::new();
    html! {
        @for record in &page.records { @for &entry in record.entries.iter().filter(|entry| rendered_indices.insert(entry.index)) {
            (render_dialog(format!("s{}", entry.index), &gradebook::get_student_name(report, entry), render_body(record, entry)))
        } }
    }
}

/// `class.js` inserts the case's input preview when the user expands a failure.
fn render_failures(report: &Report, solution: &Solution) -> Markup {
    let result = &solution.result;
    let has_details = |case_result: &&CaseResult| result.failures.contains_key(&case_result.case_index);
    let (detailed_results, other_results) = solution.iter_failed_cases().partition::<Vec<&CaseResult>, _>(has_details);
    html! {
        @if !detailed_results.is_empty() { h3 { "Failed " (text::format_count(detailed_results.len() + other_results.len(), "case")) } }
        @for case_result in &detailed_results {
            details.failure data-case=(case_result.case_index) {
                summary { (render_badge(case_result.verdict)) " " (submission::render_case_title(report, case_result.case_index)) }
                div.flex-row { div { (message::render_message(&messages::describe_failure(&result.failures[&case_result.case_index]))) } }
            }
        }
        @if !other_results.is_empty() {
            p.note.unexplained tabindex="-1" {
                "Only the first " (detailed_results.len()) " failures have details. The solution also failed "
                @for case_result in other_results.iter().take(MAX_NAMED_FAILURES) { (report.case_names[case_result.case_index]) " (" (case_result.verdict) "), " }
                @if other_results.len() > MAX_NAMED_FAILURES { "and " (other_results.len() - MAX_NAMED_FAILURES) " more, " }
                "and you can see their details by adding --case NAME to the command below."
            }
        }
    }
}
