//! Renders the table of the most frequently failed cases, and a dialog for each case.

use std::cmp::Reverse;

use common::verdict::Verdict;
use maud::{Markup, html};

use super::components::{render_badge, render_bar, render_dialog};
use super::context::ClassPage;
use super::message;
use crate::gradebook::Entry;

const MAX_LISTED_CASES: usize = 10;
/// Bounds the size of the HTML file.
const MAX_CASE_DIALOGS: usize = 500;

/// A case index, and the entries that failed that case.
pub type CaseFailures<'a> = (usize, Vec<(Verdict, Entry<'a>)>);

/// Returns the cases in descending order of failure count.
pub fn rank_cases<'a>(page: &ClassPage<'a>) -> Vec<CaseFailures<'a>> {
    let mut cases: Vec<CaseFailures> = (0..page.report.case_names.len()).map(|index| (index, Vec::new())).collect();
    for (entry, solution) in page.iter_best_solutions() {
        solution.iter_failed_cases().for_each(|result| cases[result.case_index].1.push((result.verdict, entry)));
    }
    cases.retain(|(case_index, failures)| !failures.is_empty() || page.report.previews.contains_key(case_index));
    cases.sort_by_key(|(_, failures)| Reverse(failures.len()));
    cases.truncate(MAX_CASE_DIALOGS);
    cases
}

pub fn render_table(page: &ClassPage, ranked_cases: &[CaseFailures]) -> Option<Markup> {
    let report = page.report;
    let run_count = page.iter_best_solutions().filter(|(_, solution)| solution.result.build_failure.is_none()).count();
    let top_cases: Vec<_> =
        ranked_cases.iter().filter(|(_, failures)| !failures.is_empty()).take(MAX_LISTED_CASES).collect();
    (!top_cases.is_empty()).then(|| html! {
        table.data-table.case-stats {
            thead { tr { th { "Case" } th.number { "Failed by" } td {} th { @if !report.purposes.is_empty() { "What it tests" } } } }
            @for (case_index, failures) in top_cases { tr {
                th { a href={ "#c" (case_index) } { (report.case_names[*case_index]) } }
                td.number { (failures.len()) " of " (run_count) }
                td { (render_bar(failures.len() as f64, run_count as f64)) }
                td { @if let Some(purpose) = report.purposes.get(case_index) { (purpose) } }
            } }
        }
    })
}

pub fn render_dialogs(page: &ClassPage, ranked_cases: &[CaseFailures]) -> Markup {
    let report = page.report;
    let render_body = |(case_index, failures): &CaseFailures| {
        let mut failures = failures.clone();
        failures.sort_by_key(|&(verdict, _)| verdict);
        html! {
            @if let Some(purpose) = report.purposes.get(case_index) { p.muted { (purpose) } }
            @if let Some(figure) = report.previews.get(case_index) { (message::render_preview(figure)) }
            h3 { "Failed by " (page.format_record_count(failures.len())) }
            @for group in failures.chunk_by(|a, b| a.0 == b.0) {
                div.verdict-group data-case=(case_index) { (render_badge(group[0].0)) (page.render_links(group.iter().map(|&(_, entry)| entry))) }
            }
        }
    };
    html! {
        @for case_failures in ranked_cases { (render_dialog(format!("c{}", case_failures.0), &format!("Case {}", report.case_names[case_failures.0]), render_body(case_failures))) }
    }
}
