//! Describes a counterexample and the statistics of its search.

use common::message::{Block, Message};
use common::text::format_count;
use common::verdict::Verdict;
use harness::judging::Cause;
use stress::{Correlation, Counterexample, ErrorPattern, FailureFrequency, SearchStats, ShrinkStatus};

use super::failure::describe_failure;
use super::timing::describe_timing;
use crate::model::{Report, ReportKind};

/// Returns `describe_fault`, the path of the saved input, and `rerun_command` if the input can be regenerated.
pub fn describe_counterexample(
    report: &Report,
    counterexample: &Counterexample,
    rerun_command: Option<&str>,
) -> Message {
    let mut message = describe_fault(report, counterexample);
    if let Some(path) = counterexample.case_path.as_ref().or(counterexample.input_path.as_ref()) {
        let reason = if counterexample.can_regenerate {
            ""
        } else {
            "; it cannot be regenerated, because the generator ignores its seed argument"
        };
        message.push_paragraph(&format!("The {} is saved in {path}{reason}", report.input_noun));
    }
    let rerun_command = rerun_command.filter(|_| counterexample.can_regenerate);
    message.extend_paragraphs(rerun_command.map(|command| format!("To reproduce: {command}")));
    message
}

/// Describes the failure and its analysis without paths or commands, for feedback to the solution's author.
pub fn describe_fault(report: &Report, counterexample: &Counterexample) -> Message {
    let noun = report.input_noun;
    let mut message = describe_failure(&counterexample.failure);
    message.push_paragraph("");
    if let Some(site) = &counterexample.crash_site {
        let mut description = site.describe();
        if let Some(Block { text, .. }) = description.blocks.first_mut() {
            *text = match site.source_line {
                Some(_) => format!("Runtime checks (sanitizers) report {text}"),
                None => format!("With runtime checks (sanitizers): {text}."),
            };
        }
        message.append(description);
        message.push_paragraph("");
    }
    if let Some(timing) = &counterexample.timing {
        message.append(describe_timing(noun, counterexample, timing));
    }
    message.extend_paragraphs(describe_frequency(noun, counterexample));
    message.extend_paragraphs(counterexample.error_pattern.as_ref().map(describe_error_pattern));
    if !counterexample.is_deterministic && counterexample.timing.is_none() {
        let reason = format!("a second run on this {noun} produced a different result");
        message.push_paragraph(&format!("The solution is not deterministic: {reason}."));
    }
    message.extend_paragraphs(match counterexample.shrink_status {
        ShrinkStatus::Minimal => {
            Some(format!("This {noun} is minimal: no smaller candidate that was tested fails in the same way."))
        }
        ShrinkStatus::TimedOut if report.kind == ReportKind::Grading => None,
        ShrinkStatus::TimedOut => {
            Some(format!("Shrinking timed out; a longer --shrink-time may find a smaller {noun}."))
        }
        ShrinkStatus::Unsupported => Some(format!("This is the smallest failing {noun} that the search found.")),
        ShrinkStatus::NearTimeLimit => None,
    });
    message.trim_end();
    message
}

fn describe_frequency(noun: &str, counterexample: &Counterexample) -> Option<String> {
    // Failure sampling stops a slow run before the time limit, so the run is not known to fail.
    let is_slow = counterexample.verdict == Verdict::TimeLimit && counterexample.failure.cause != Cause::Deadlock;
    let verb = match (is_slow, counterexample.is_only_fault) {
        (true, _) => "is slow",
        (false, true) => "fails",
        (false, false) => "fails in this way",
    };
    let format_ratio =
        |frequency: FailureFrequency| format!("{} of {}", frequency.failure_count, frequency.sample_count);
    let frequency @ FailureFrequency { failure_count, sample_count } = counterexample.frequency;
    let ratio = format_ratio(frequency);
    let inputs = match &counterexample.correlation {
        Some(Correlation { property, with_property, without_property }) => {
            let [ratio, other_ratio] = [*with_property, *without_property].map(format_ratio);
            format!("{ratio} {noun}s {property}, and on {other_ratio} others")
        }
        None if sample_count < 10 => return None,
        None if failure_count == sample_count => format!("all {sample_count} {noun}s tested"),
        None if frequency.is_near_total() => format!("nearly all {noun}s tested: {ratio}"),
        None if failure_count > 0 && !is_slow => format!("{ratio} {noun}s tested"),
        None => return None,
    };
    Some(format!("The solution {verb} on {inputs}."))
}

fn describe_error_pattern(pattern: &ErrorPattern) -> String {
    let description = match pattern {
        ErrorPattern::ConstantOutput(output) if output.is_empty() => "output is empty".into(),
        ErrorPattern::ConstantOutput(output) => format!("output is {output}"),
        ErrorPattern::Offset(offset @ 0..) => format!("printed number is too large by {offset}"),
        ErrorPattern::Offset(offset) => format!("printed number is too small by {}", offset.unsigned_abs()),
        ErrorPattern::TooLarge => "printed number is too large".into(),
        ErrorPattern::TooSmall => "printed number is too small".into(),
    };
    format!("In each of these failures, the {description}.")
}

/// Describes a search without a failure: the counts of unchecked and rejected inputs, and exhaustiveness.
pub fn describe_search_stats(noun: &str, stats: &SearchStats) -> Vec<String> {
    let &SearchStats { compared_count, unchecked_count, rejected_count, is_exhaustive, .. } = stats;
    let mut lines = Vec::new();
    if let (Some(compared_size), Some(unchecked_size)) = (&stats.max_compared_size, &stats.max_unchecked_size) {
        let compared_inputs = format_count(compared_count, noun);
        lines.push(format!("The output was checked on {compared_inputs}, up to {compared_size}."));
        lines.push(format!(
            "The oracle is too slow for {unchecked_count} more, up to {unchecked_size}; those were checked only for crashes, time and memory."
        ));
    }
    if rejected_count > compared_count + unchecked_count {
        lines.push(format!(
            "The validator or reject_answer rejected {rejected_count} more; add constraints to the input format to test more inputs."
        ));
    }
    lines.extend(stats.lacks_samples.then(|| {
        "No sample case was available to mutate. To find more bugs, save one as DIR/1.in and pass --problem DIR.".into()
    }));
    lines.extend(is_exhaustive.then(|| format!("Every possible {noun} was tested.")));
    lines
        .extend(stats.is_exhausted.then(|| format!("The search ended because further rounds produced no new {noun}.")));
    lines
}
