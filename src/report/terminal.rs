//! Writes the report as text with ANSI colour codes, which the caller strips if necessary.

use std::io::{Result, Write};

use anstyle::{AnsiColor, Style};
use common::message::{BlockKind, Message};
use common::text::{self, format_count, format_duration, format_size};
use common::verdict::Verdict;
use harness::judging::{CaseResult, SubmissionResult};
use harness::problem::InputPreview;
use harness::problem::subtasks::Subtask;
use unicode_width::UnicodeWidthStr;

use crate::messages::{self, describe_pass_count, format_verdict_counts};
use crate::model::{Report, ReportKind, Solution};

const SUCCESS_STYLE: Style = AnsiColor::Green.on_default();
const FAILURE_STYLE: Style = AnsiColor::Red.on_default();
const HEADER_STYLE: Style = Style::new().dimmed();

/// The maximum number of one-line summaries after the first failure of each verdict. Further failures are counted.
const MAX_SUMMARIZED_FAILURES: usize = 4;
/// The number of lines shown of a counterexample that is too large to print.
const MAX_PREVIEW_LINES: usize = 4;
/// An IDE project may contain dozens of skipped files.
const MAX_LISTED_FILES: usize = 10;

/// `terminal_width` is `None` if the output is not a terminal.
pub fn write_report(report: &Report, terminal_width: Option<usize>, out: &mut impl Write) -> Result<()> {
    if !report.verifications.is_empty() {
        write_table(report, terminal_width.unwrap_or(usize::MAX), out)?;
        write_skipped_files(report, out)?;
        return write_verification_summary(report, out);
    }
    if let [solution] = &report.solutions[..] {
        write_details(report, solution, out)?;
        write_subtasks(report, solution, out)?;
        write_search_stats(report, out)?;
        write_skipped_files(report, out)?;
        return write_summary(report, solution, out);
    }
    // Counterexamples are the main result of a stress test, so they are printed even for several solutions.
    if report.kind != ReportKind::Grading {
        let has_counterexample = |solution: &&Solution| !solution.findings.counterexamples.is_empty();
        for solution in report.solutions.iter().filter(has_counterexample) {
            write_details(report, solution, out)?;
        }
    }
    write_table(report, terminal_width.unwrap_or(usize::MAX), out)?;
    write_search_stats(report, out)?;
    write_skipped_files(report, out)?;
    write_class_summary(report, out)
}

fn write_details(report: &Report, solution: &Solution, out: &mut impl Write) -> Result<()> {
    let result = &solution.result;
    if let Some(build_failure) = &result.build_failure {
        writeln!(out, "{} while building the solution\n", colorize_verdict(build_failure.verdict))?;
        write_message(&build_failure.message, out)?;
    }
    let first_results = result.find_first_per_verdict();
    first_results.iter().try_for_each(|result| write_failed_case(report, solution, result, out))?;
    write_other_failures(report, solution, out)?;
    if report.kind != ReportKind::Grading {
        write_counterexamples(report, solution, out)?;
    }
    if result.verdict != Verdict::Accepted && !solution.warnings.is_empty() {
        writeln!(out, "Compiler warnings:\n")?;
        write_message(&solution.warnings.iter().cloned().collect(), out)?;
    }
    solution.notes.iter().try_for_each(|note| writeln!(out, "Note: {note}"))
}

fn write_counterexamples(report: &Report, solution: &Solution, out: &mut impl Write) -> Result<()> {
    let (counterexamples, noun) = (&solution.findings.counterexamples, report.input_noun);
    if counterexamples.len() > 1 {
        let (name, fault_count) = (&solution.name, counterexamples.len());
        writeln!(out, "{name} fails in {fault_count} different ways, listed from most to least frequent.\n")?;
    }
    for (number, counterexample) in (1..).zip(counterexamples) {
        let verdict = colorize_verdict(counterexample.verdict);
        match counterexamples.len() {
            1 => writeln!(out, "{verdict} {} fails on this {noun}:\n", solution.name)?,
            _ => writeln!(out, "{number}. {verdict} on this {noun}:\n")?,
        }
        let InputPreview { input, visualization } = &counterexample.preview;
        if counterexample.is_large() {
            let preview = input.lines().take(MAX_PREVIEW_LINES).map(|line| text::truncate_line(line.as_bytes(), 76));
            let preview = preview.collect::<Vec<_>>().join("\n");
            let size = &counterexample.size_description;
            write_preformatted(&format!("The input is too large to show ({size}). Its first lines:\n{preview}"), out)?;
        } else {
            visualization.iter().try_for_each(|visualization| write_preformatted(&visualization.text, out))?;
            // The input is not indented, so that it can be copied unchanged.
            writeln!(out, "  Input:\n{input}\n")?;
        }
        let is_last = number == counterexamples.len();
        let rerun_command = is_last.then_some(&*solution.command);
        write_message(&messages::describe_counterexample(report, counterexample, rerun_command), out)?;
    }
    Ok(())
}

fn write_failed_case(report: &Report, solution: &Solution, result: &CaseResult, out: &mut impl Write) -> Result<()> {
    let CaseResult { case_index, verdict, .. } = *result;
    let purpose = report.purposes.get(&case_index).map(|purpose| format!(": {purpose}"));
    let (verdict, purpose) = (colorize_verdict(verdict), purpose.unwrap_or_default());
    writeln!(out, "{verdict} on case {}{purpose}\n", report.case_names[case_index])?;
    match report.previews.get(&case_index) {
        Some(InputPreview { visualization: Some(visualization), .. }) => write_preformatted(&visualization.text, out)?,
        Some(InputPreview { input, .. }) => {
            write_preformatted(&format!("Input:\n{}", text::format_head(input.as_bytes())), out)?
        }
        None => {}
    }
    write_message(&messages::describe_case(report, solution, case_index), out)
}

/// Uses the first accepted solution, since all accepted solutions ran on nearly the same inputs.
fn write_search_stats(report: &Report, out: &mut impl Write) -> Result<()> {
    let accepted_solution = report.solutions.iter().find(|solution| solution.result.verdict == Verdict::Accepted);
    let stats = accepted_solution.and_then(|solution| solution.findings.search_stats.as_ref());
    let mut lines = stats.into_iter().flat_map(|stats| messages::describe_search_stats(report.input_noun, stats));
    lines.try_for_each(|line| writeln!(out, "{line}"))
}

fn write_subtasks(report: &Report, solution: &Solution, out: &mut impl Write) -> Result<()> {
    let results = &solution.result.subtasks;
    for (Subtask { name, score: max_score, .. }, result) in report.subtasks.iter().zip(results) {
        let (verdict, score) = (colorize_verdict(result.verdict), result.score);
        let summary = format!("passed {} of {}", result.passed, format_count(result.total, "case"));
        writeln!(out, "{verdict} on subtask {name}: {score} of {max_score} points; {summary}")?;
    }
    if results.is_empty() { Ok(()) } else { writeln!(out) }
}

/// Writes `message` indented, with its diff lines coloured, and then a blank line.
fn write_message(message: &Message, out: &mut impl Write) -> Result<()> {
    for block in &message.blocks {
        let style = match block.kind {
            BlockKind::Expected => SUCCESS_STYLE,
            BlockKind::Actual => FAILURE_STYLE,
            _ => Style::new(),
        };
        writeln!(out, "{}", format!("  {style}{block}{style:#}").trim_end())?;
    }
    writeln!(out)
}

fn write_preformatted(text: &str, out: &mut impl Write) -> Result<()> {
    write_message(&text.lines().map(|line| Message::new(BlockKind::Preformatted, line)).collect(), out)
}

fn write_other_failures(report: &Report, solution: &Solution, out: &mut impl Write) -> Result<()> {
    let first_results = solution.result.find_first_per_verdict();
    let is_other_failure =
        |result: &&CaseResult| first_results.iter().all(|first_result| first_result.case_index != result.case_index);
    let mut other_results = solution.iter_failed_cases().filter(is_other_failure).peekable();
    if other_results.peek().is_none() {
        return Ok(());
    }
    for CaseResult { case_index, verdict, .. } in other_results.by_ref().take(MAX_SUMMARIZED_FAILURES) {
        let get_summary = || solution.result.failures.get(case_index).map(messages::summarize_failure);
        let description = report.purposes.get(case_index).cloned().or_else(get_summary).unwrap_or_default();
        writeln!(out, "{} on case {}: {description}", colorize_verdict(*verdict), report.case_names[*case_index])?;
    }
    let verdict_counts = format_verdict_counts(other_results.map(|case_result| case_result.verdict));
    if !verdict_counts.is_empty() {
        writeln!(out, "… other failed cases: {verdict_counts}")?;
    }
    writeln!(out)
}

fn write_summary(report: &Report, solution: &Solution, out: &mut impl Write) -> Result<()> {
    write!(out, "{} {}: ", colorize_verdict(solution.result.verdict), solution.name)?;
    match report.kind {
        _ if solution.result.build_failure.is_some() => write!(out, "not run")?,
        ReportKind::Stress { seed } => write!(out, "{} (seed {seed})", describe_pass_count(report, solution))?,
        ReportKind::Grading => write!(out, "{}", describe_pass_count(report, solution))?,
    }
    let has_partial_credit = |case_result: &CaseResult| case_result.credit > 0.0 && case_result.credit < 1.0;
    if let Some(score) = solution.result.score
        && (!report.subtasks.is_empty() || solution.result.results.iter().any(has_partial_credit))
    {
        write!(out, "; {score} of {} points", report.max_score)?;
    }
    if let Some(standard) = &solution.standard {
        write!(out, "; built as {standard}")?;
    }
    if let Some(usage) = messages::describe_usage(solution) {
        write!(out, "; {usage}")?;
    }
    writeln!(out)
}

fn write_table(report: &Report, terminal_width: usize, out: &mut impl Write) -> Result<()> {
    const USAGE_HEADER: &str = "       Time     Memory";
    let name_width = report.solutions.iter().map(|solution| solution.name.width()).max().unwrap_or(0).max(8);
    let is_graded = report.kind == ReportKind::Grading;
    let count_header = if is_graded { "Score     Passed" } else { "Passed" };
    let mut header = format!("Verdict  {:name_width$}  {count_header}", "Solution");
    // On a narrow terminal, the failure column takes priority over the time and memory columns.
    let shows_usage = is_graded && header.len() + USAGE_HEADER.len() + 40 <= terminal_width;
    header += if shows_usage { USAGE_HEADER } else { "" };
    let failure_width = terminal_width.saturating_sub(header.len() + 3).clamp(20, 70);
    writeln!(out, "{HEADER_STYLE}{header}  First failure{HEADER_STYLE:#}")?;

    for solution @ Solution { name, result, .. } in &report.solutions {
        let SubmissionResult { verdict, passed_count, case_count, .. } = *result;
        let (verdict_padding, name_padding) = (9 - verdict.code().len(), name_width - name.width());
        write!(out, "{}{:verdict_padding$}{name}{:name_padding$}  ", colorize_verdict(verdict), "", "")?;
        if is_graded {
            let score = result.score.map_or("-".into(), |score| score.to_string());
            write!(out, "{score:>5}  {:>9}", format!("{passed_count}/{case_count}"))?;
        } else {
            write!(out, "{passed_count:>6}")?;
        }
        if shows_usage {
            let usage = result.compute_peak_usage();
            let time = usage.map_or("-".into(), |usage| format_duration(usage.cpu_time));
            let memory = usage.map_or("-".into(), |usage| format_size(usage.memory_bytes));
            write!(out, "  {time:>9}  {memory:>9}")?;
        }
        let summary = text::truncate_line(messages::summarize_solution(report, solution).as_bytes(), failure_width);
        writeln!(out, "{}", format!("  {summary}").trim_end())?;
    }
    writeln!(out)
}

fn write_skipped_files(report: &Report, out: &mut impl Write) -> Result<()> {
    if report.skipped_files.is_empty() {
        return Ok(());
    }
    let (submitted_files, other_files): (Vec<_>, Vec<_>) = report.skipped_files.iter().partition(|file| file.needs_row);
    for file in submitted_files {
        writeln!(out, "{FAILURE_STYLE}Not judged{FAILURE_STYLE:#} {}: {}", file.name, file.reason)?;
    }
    for file in other_files.iter().take(MAX_LISTED_FILES) {
        writeln!(out, "Skipped {}: {}", file.name, file.reason)?;
    }
    if let Some(omitted_count @ 1..) = other_files.len().checked_sub(MAX_LISTED_FILES) {
        writeln!(out, "… and {omitted_count} more; --json lists every skipped file")?;
    }
    writeln!(out)
}

fn write_class_summary(report: &Report, out: &mut impl Write) -> Result<()> {
    let failed_solution = report.solutions.iter().find(|solution| !solution.result.failures.is_empty());
    if let Some(solution) = failed_solution {
        writeln!(out, "For the details of a failure, judge only that solution: {}", solution.command)?;
    }
    let verdict_counts = format_verdict_counts(report.solutions.iter().map(|solution| solution.result.verdict));
    write!(out, "{}: {verdict_counts}", format_count(report.solutions.len(), "solution"))?;
    match report.skipped_files.iter().filter(|file| file.needs_row).count() {
        0 => writeln!(out),
        unjudged_count => writeln!(out, "; {unjudged_count} not judged"),
    }
}

fn write_verification_summary(report: &Report, out: &mut impl Write) -> Result<()> {
    for (solution, verification) in report.solutions.iter().zip(&report.verifications) {
        if let Err(mismatch) = verification {
            writeln!(out, "{FAILURE_STYLE}Not as declared:{FAILURE_STYLE:#} {} {mismatch}", solution.name)?;
            writeln!(out, "  For details: {}\n", solution.command)?;
        }
    }
    let match_count = report.verifications.iter().filter(|verification| verification.is_ok()).count();
    writeln!(out, "As declared: {match_count} of {}", format_count(report.verifications.len(), "submission"))
}

fn colorize_verdict(verdict: Verdict) -> String {
    let style = if verdict == Verdict::Accepted { SUCCESS_STYLE } else { FAILURE_STYLE }.bold();
    format!("{style}{verdict}{style:#}")
}
