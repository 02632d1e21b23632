//! Assembles the class page and a feedback page.

use std::io::{Result, Write};

use common::text;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::context::ClassPage;
use super::{cases, failure_groups, overview, students, submission};
use crate::gradebook::{self, Entry};
use crate::model::{Report, ReportKind};

pub const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";
/// Identifies a feedback page, which a later run may overwrite.
pub const FEEDBACK_MARKER: &str = "Xiaoha feedback page";

pub fn write_class_page(report: &Report, writer: &mut impl Write) -> Result<()> {
    let page = ClassPage::new(report);
    let class_size = page.format_record_count(page.records.len());
    let title = match report.kind {
        ReportKind::Stress { seed } => format!("Stress test of {class_size}, seed {seed}"),
        ReportKind::Grading => format!("{class_size} on {}", text::format_count(report.case_names.len(), "case")),
    };
    let ranked_cases = cases::rank_cases(&page);
    let sections = [
        ("declared", "Declared verdicts", overview::render_verification(&page)),
        ("overview", "Overview", Some(overview::render_statistics(&page))),
        ("check", "Needs manual review", overview::render_review_items(&page)),
        ("students", "Individual results", Some(students::render_table(&page))),
        ("mistakes", "Common bugs", failure_groups::render_groups(&page)),
        ("cases", "Most frequently failed cases", cases::render_table(&page, &ranked_cases)),
    ];
    let sections: Vec<_> = sections.into_iter().filter_map(|(id, title, body)| Some((id, title, body?))).collect();
    let body = html! {
        main {
            h1 { (title) }
            nav aria-label="Sections" { @for (id, title, _) in &sections[1..] { a href={ "#" (id) } { (title) } } }
            @for (id, title, body) in &sections { section id=(id) { h2 { (title) } (body) } }
            (overview::render_skipped_files(report))
        }
        (students::render_dialogs(&page))
        (cases::render_dialogs(&page, &ranked_cases))
    };
    let style = concat!(include_str!("page.css"), include_str!("class.css"));
    writer.write_all(render_document(&title, "Xiaoha", style, body, Some(include_str!("class.js"))).as_bytes())
}

/// Renders only `entry`, so that the page contains no other student's data. It contains no hidden case either.
pub fn render_feedback_page(report: &Report, entry: Entry) -> String {
    let title = format!("Feedback for {}", gradebook::get_student_name(report, entry));
    let file_name = entry.metadata.map(|metadata| &*metadata.file_name).filter(|name| !name.is_empty());
    let body = html! {
        main.feedback {
            h1 { (title) }
            p.muted { (text::escape_control_chars(file_name.unwrap_or(entry.name).as_bytes())) }
            (submission::render_result(report, entry))
            @if let Ok(solution) = entry.solution { (submission::render_public_faults(report, solution)) (submission::render_failed_cases(report, solution)) }
        }
    };
    render_document(&title, FEEDBACK_MARKER, include_str!("page.css"), body, None)
}

fn render_document(title: &str, generator: &str, style: &str, body: Markup, script: Option<&str>) -> String {
    // The body cannot contain its own hash, so an injected script cannot have the nonce.
    let nonce = blake3::hash(body.0.as_bytes()).to_hex();
    let policy = script
        .map_or(CONTENT_SECURITY_POLICY.into(), |_| format!("{CONTENT_SECURITY_POLICY}; script-src 'nonce-{nonce}'"));
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="generator" content=(generator);
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(policy);
                title { (title) }
                style { (PreEscaped(style)) }
            }
            body {
                (body)
                @if let Some(script) = script { script type="module" nonce=(nonce) { (PreEscaped(script)) } }
            }
        }
    };
    page.0
}
