//! Groups students whose solutions fail in the same way.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use common::text;
use common::verdict::Verdict;
use harness::judging::{CaseResult, Cause, Failure};
use harness::problem::compare::Difference;
use harness::problem::{InputPreview, RejectionReason};
use maud::{Markup, html};
use stress::{Counterexample, ErrorPattern};

use super::components::render_badge;
use super::context::ClassPage;
use super::{message, submission};
use crate::gradebook::Entry;
use crate::messages;
use crate::model::{Report, Solution, iter_unminimized_cases};

const MAX_LISTED_GROUPS: usize = 8;

/// Failures with the same verdict and the same key form one group.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum GroupKey<'a> {
    /// The compiler's first error, or a failure cause that is more specific than the verdict.
    Reason(String),
    /// An input property that correlates with failure.
    Property(&'a str),
    /// The constant difference between the actual and the expected answer.
    Offset(i64),
    /// The minimized input, and the solution's output on it.
    Input(&'a [u8], &'a str),
    /// The indices of all cases with this verdict.
    Cases(Vec<usize>),
}

struct ClassifiedFailure<'a> {
    verdict: Verdict,
    key: GroupKey<'a>,
    example: Option<(&'a InputPreview, &'a Failure)>,
}

pub fn render_groups(page: &ClassPage) -> Option<Markup> {
    let mut groups = BTreeMap::<_, (Option<(&InputPreview, &Failure)>, Vec<Entry>)>::new();
    for (entry, solution) in page.iter_best_solutions() {
        for ClassifiedFailure { verdict, key, example } in classify_failures(page.report, solution) {
            let (min_example, entries) = groups.entry((verdict, key)).or_default();
            *min_example = min_example.iter().copied().chain(example).min_by_key(|(preview, _)| preview.input.len());
            if entries.last().is_none_or(|last_entry| last_entry.index != entry.index) {
                entries.push(entry);
            }
        }
    }
    let mut groups: Vec<_> = groups.into_iter().filter(|(_, (_, entries))| entries.len() > 1).collect();
    groups.sort_by_key(|(_, (_, entries))| Reverse(entries.len()));
    (!groups.is_empty()).then(|| {
        html! {
            div.failure-groups { @for ((verdict, key), (example, entries)) in groups.into_iter().take(MAX_LISTED_GROUPS) {
                article {
                    h3 { (render_badge(verdict)) " " (page.format_record_count(entries.len())) " " (describe_group(page.report, &key)) }
                    @match &key {
                        GroupKey::Reason(reason) => p.group-reason { (message::render_inline(reason)) },
                        GroupKey::Cases(case_indices) => p { "Case " (submission::render_case_title(page.report, case_indices[0])) },
                        _ => {}
                    }
                    div.flex-row {
                        @if let Some((preview, _)) = example { (message::render_preview(preview)) }
                        div {
                            @if let Some((_, failure)) = example.filter(|_| !matches!(key, GroupKey::Reason(_))) {
                                p.muted { "Example: " (message::render_inline(&messages::summarize_failure(failure))) }
                            }
                            (page.render_links(entries))
                        }
                    }
                }
            } }
        }
    })
}

/// Returns the verb phrase that follows the student count in a group's heading.
fn describe_group(report: &Report, key: &GroupKey) -> String {
    match key {
        GroupKey::Reason(_) => "have the same error".into(),
        GroupKey::Property(property) => format!("fail on {}s {property}", report.input_noun),
        GroupKey::Offset(offset @ 0..) => format!("print answers that are too large by {offset}"),
        GroupKey::Offset(offset) => format!("print answers that are too small by {}", offset.unsigned_abs()),
        GroupKey::Input(..) => format!("fail in the same way on this {}", report.input_noun),
        GroupKey::Cases(case_indices) if case_indices.len() == report.case_names.len() => "fail every case".into(),
        GroupKey::Cases(case_indices) => format!("fail the same {}", text::format_count(case_indices.len(), "case")),
    }
}

fn classify_failures<'a>(report: &'a Report, solution: &'a Solution) -> Vec<ClassifiedFailure<'a>> {
    let result = &solution.result;
    if let Some(build_failure) = &result.build_failure {
        let key = GroupKey::Reason(build_failure.cause.clone());
        return vec![ClassifiedFailure { verdict: build_failure.verdict, key, example: None }];
    }
    let counterexample_failures = solution.findings.counterexamples.iter().map(|counterexample| {
        let Counterexample { verdict, test, failure, preview, correlation, error_pattern, .. } = counterexample;
        let key = find_specific_reason(failure).unwrap_or(match (correlation, error_pattern) {
            (Some(correlation), _) => GroupKey::Property(&correlation.property),
            (_, Some(ErrorPattern::Offset(offset))) => GroupKey::Offset(*offset),
            _ => GroupKey::Input(&test.input, &failure.actual),
        });
        ClassifiedFailure { verdict: *verdict, key, example: Some((preview, failure)) }
    });
    let unminimized_cases = iter_unminimized_cases(&solution.result, &solution.findings.counterexamples);
    let case_failures = unminimized_cases.map(|&CaseResult { case_index, verdict, .. }| {
        let failure = &result.failures[&case_index];
        let indices = result.results.iter().filter(|other| other.verdict == verdict).map(|other| other.case_index);
        let key = find_specific_reason(failure).unwrap_or_else(|| GroupKey::Cases(indices.collect()));
        ClassifiedFailure { verdict, key, example: report.previews.get(&case_index).map(|preview| (preview, failure)) }
    });
    counterexample_failures.chain(case_failures).collect()
}

fn find_specific_reason<'a>(failure: &Failure) -> Option<GroupKey<'a>> {
    let reason = match &failure.cause {
        Cause::Rejected(RejectionReason::Mismatch(Difference::LabeledAnswer { .. })) => {
            "the answer is correct, but the output has extra prompts or labels".into()
        }
        Cause::Rejected(RejectionReason::Mismatch(
            Difference::Whitespace | Difference::LetterCase | Difference::Rounding { .. },
        ))
        | Cause::NoOutputFile { .. }
        | Cause::Deadlock => messages::describe_cause(failure).to_string(),
        _ if !failure.hints.is_empty() => messages::describe_cause(failure).to_string(),
        _ => return None,
    };
    Some(GroupKey::Reason(reason))
}
