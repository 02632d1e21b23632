//! Renders the class statistics, and the submissions that need manual review.

use std::collections::BTreeMap;

use common::text;
use common::verdict::Verdict;
use harness::judging::Score;
use maud::{Markup, html};

use super::components::{describe_verdict, render_badge, render_bar};
use super::context::ClassPage;
use crate::gradebook::{self, Entry};
use crate::model::Report;

/// Histogram bins for partial scores. Zero and the maximum score each have an additional bin.
const BIN_COUNT: usize = 5;

pub fn render_statistics(page: &ClassPage) -> Markup {
    let results = page.iter_best_solutions().map(|(_, solution)| &solution.result);
    let mut scores: Vec<f64> = results.clone().filter_map(|result| Some(result.score?.to_points())).collect();
    scores.sort_by(f64::total_cmp);
    // The legend also lists verdicts that occur only on individual cases, with a count of 0.
    let case_verdicts = results.clone().flat_map(|result| &result.results).map(|case_result| (case_result.verdict, 0));
    let mut verdict_counts = BTreeMap::new();
    verdict_counts.extend(case_verdicts);
    results.clone().for_each(|result| *verdict_counts.entry(result.verdict).or_insert(0) += 1);
    let (judged_count, accepted_count) = (results.count(), verdict_counts.get(&Verdict::Accepted).unwrap_or(&0));
    html! {
        dl.stats {
            div { dt { "Accepted" } dd { (accepted_count) small { " of " (judged_count) } } }
            @if !scores.is_empty() {
                @let median = (scores[(scores.len() - 1) / 2] + scores[scores.len() / 2]) / 2.0;
                div { dt { "Median score" } dd { (floor_score(median)) small { " of " (page.report.max_score) } } }
                div { dt { "Mean score" } dd { (floor_score(compute_mean(&scores))) } }
            }
            @if judged_count < page.records.len() { div { dt { "Without a score" } dd { (page.records.len() - judged_count) } } }
        }
        div.two-columns {
            @if !scores.is_empty() { (render_histogram(&scores, page.report.max_score.to_points())) }
            table.data-table.verdicts {
                caption { "Verdicts, from each solution's first failure" }
                @for (&verdict, count) in &verdict_counts { tr {
                    td.number { b { (count) } }
                    td { (render_badge(verdict)) }
                    td { (describe_verdict(verdict).0) span.muted { ": " (describe_verdict(verdict).1) } }
                } }
            }
        }
        @if !scores.is_empty() && !page.report.subtasks.is_empty() { (render_subtasks(page)) }
    }
}

fn compute_mean(numbers: &[f64]) -> f64 {
    numbers.iter().sum::<f64>() / numbers.len().max(1) as f64
}

/// Rounds down to one decimal, so that a mean shows the maximum score only if every score is the maximum.
fn floor_score(points: f64) -> Score {
    Score::from_points((points * 10.0 + 1e-6).floor() / 10.0)
}

fn render_histogram(scores: &[f64], max_score: f64) -> Markup {
    let mut bin_counts = [0; BIN_COUNT + 2];
    for &score in scores {
        let bin = match score {
            _ if score >= max_score => BIN_COUNT + 1,
            ..=0.0 => 0,
            _ => 1 + (BIN_COUNT as f64 * score / max_score) as usize,
        };
        bin_counts[bin] += 1;
    }
    let max_count = bin_counts.iter().max().map_or(1, |&max_count| max_count);
    let is_percent = max_score == 100.0 && scores.iter().all(|score| score.fract() == 0.0);
    let format_label = |bin: usize| match bin {
        0 => "0".into(),
        1..=BIN_COUNT if is_percent => format!("{}–{}", (20 * bin - 20).max(1), 20 * bin - 1),
        1..=BIN_COUNT => format!("<{}", Score::from_points(max_score * bin as f64 / BIN_COUNT as f64)),
        _ => Score::from_points(max_score).to_string(),
    };
    html! {
        figure.spread {
            figcaption { "Score distribution" }
            ol { @for (bin, count) in bin_counts.iter().enumerate() { li.full[bin > BIN_COUNT] {
                b { (count) } span style=(format!("--fill-amount:{:.3}", *count as f64 / max_count as f64)) {} (format_label(bin))
            } } }
        }
    }
}

fn render_subtasks(page: &ClassPage) -> Markup {
    html! {
        table.data-table {
            thead { tr { th { "Subtask" } th.number { "Passed by" } th.number { "Mean score" } td {} } }
            @for (index, subtask) in page.report.subtasks.iter().enumerate() {
                @let results = page.iter_best_solutions().filter_map(|(_, solution)| solution.result.subtasks.get(index));
                @let points: Vec<f64> = results.clone().map(|result| result.score.to_points()).collect();
                tr {
                    th { (subtask.name) }
                    td.number { (results.filter(|result| result.verdict == Verdict::Accepted).count()) " of " (points.len()) }
                    td.number { (floor_score(compute_mean(&points))) " / " (Score::from_points(subtask.score)) }
                    td { (render_bar(compute_mean(&points), subtask.score)) }
                }
            }
        }
    }
}

/// Lists the package's submissions that did not get their declared verdicts.
pub fn render_verification(page: &ClassPage) -> Option<Markup> {
    let verifications = gradebook::list_entries(page.report).zip(&page.report.verifications);
    let mismatches: Vec<_> =
        verifications.filter_map(|(entry, verification)| Some((entry, verification.as_ref().err()?))).collect();
    (!page.report.verifications.is_empty()).then(|| {
        html! {
            @if mismatches.is_empty() { p { "Every solution gets the verdict that the package declares." } }
            @for (entry, mismatch) in mismatches { p.note { a href={ "#s" (entry.index) } { (entry.name) } " " (mismatch) "." } }
        }
    })
}

pub fn render_review_items(page: &ClassPage) -> Option<Markup> {
    let report = page.report;
    let entries: Vec<Entry> = gradebook::list_entries(report).collect();
    let entries_by_name: BTreeMap<&str, Entry> = entries.iter().map(|entry| (entry.name, *entry)).collect();
    let mut review_items = Vec::new();
    for &entry in &entries {
        if let Err(file) = entry.solution {
            let file_name = entry.metadata.map(|metadata| metadata.file_name.rsplit('/').next().unwrap_or_default());
            let name = text::escape_control_chars(file_name.unwrap_or(entry.name).as_bytes());
            let item = html! { (page.render_link(entry)) " " span.muted { (name) } ": " (file.reason) };
            review_items.push(("Not judged", item));
        }
    }
    for &entry in &entries {
        if let Some(reason) = gradebook::describe_roster_mismatch(report, entry) {
            review_items.push(("Unmatched in the roster", html! { (page.render_link(entry)) " " (reason) }));
        }
    }
    let names = gradebook::list_absent_students(report);
    if !names.is_empty() {
        review_items.push(("No submission found", html! { ul.name-list { @for name in names { li { (name) } } } }));
    }
    for group in report.class.group_duplicates() {
        let duplicates = group.iter().filter_map(|metadata| entries_by_name.get(&*metadata.name).copied());
        review_items.push(("Identical programs", page.render_links(duplicates)));
    }
    (!review_items.is_empty()).then(|| {
        html! {
            dl.review-items { @for category in review_items.chunk_by(|a, b| a.0 == b.0) {
                dt { (category[0].0) }
                @for (_, review_item) in category { dd { (review_item) } }
            } }
        }
    })
}

pub fn render_skipped_files(report: &Report) -> Markup {
    let files: Vec<_> = report.skipped_files.iter().filter(|file| !file.needs_row).collect();
    html! {
        @if !files.is_empty() {
            details.screen-only {
                summary { "Skipped " (text::format_count(files.len(), "other file")) }
                ul { @for file in files { li { (file.name) span.muted { ": " (file.reason) } } } }
            }
        }
    }
}
