//! Describes a failed test case.

use common::message::{BlockKind, Message};
use common::text::format_size;
use harness::judging::{Cause, Failure, Hint};
use harness::problem::RejectionReason;
use harness::problem::compare::Difference;
use sandbox::Side;
use similar::{ChangeTag, TextDiff};
use toolchain::AbnormalExit;

/// Summarizes `failure` in one line, for a table cell.
pub fn summarize_failure(failure: &Failure) -> String {
    match failure.cause {
        Cause::Rejected(RejectionReason::Mismatch(Difference::Token { line: 1 })) if failure.hints.is_empty() => {
            let [expected, actual] = [&failure.expected, &failure.actual].map(|text| text.lines().next().unwrap_or(""));
            format!("expected {expected}, actual {actual}")
        }
        _ => describe_cause(failure).get_first_line().into(),
    }
}

/// The cause, then a diff or the interaction log, then the last lines of stderr.
pub fn describe_failure(failure: &Failure) -> Message {
    let mut message = describe_cause(failure);
    // A sanitizer report is not a sentence: it starts with a file name and ends with a source line.
    if let ([sentence], false) = (&mut message.blocks[..], matches!(failure.cause, Cause::Sanitizer(_))) {
        sentence.text[..1].make_ascii_uppercase();
        sentence.text.push('.');
    }
    if !failure.transcript.is_empty() {
        message.push_paragraph("Last lines of the interaction:");
        format_transcript(failure).for_each(|line| message.push(BlockKind::Quote, &line));
    } else if !failure.actual.is_empty() || !failure.expected.is_empty() && !is_timeout(&failure.cause) {
        message.append(diff_outputs(failure));
    }
    if !failure.stderr.is_empty() {
        message.push_paragraph("Last lines of stderr:");
        failure.stderr.lines().for_each(|line| message.push(BlockKind::Quote, line));
    }
    message
}

/// After a timeout, empty output is expected, so the diff is omitted.
fn is_timeout(cause: &Cause) -> bool {
    use AbnormalExit::{CpuLimit, IdleLimit, WallLimit};
    matches!(cause, Cause::AbnormalExit(CpuLimit(_) | IdleLimit(_) | WallLimit(_)))
}

pub fn format_transcript(failure: &Failure) -> impl Iterator<Item = String> {
    failure.transcript.iter().map(|(side, line)| match side {
        Side::Solution => format!("solution:   {line}"),
        Side::Interactor => format!("interactor: {line}"),
    })
}

fn diff_outputs(failure: &Failure) -> Message {
    let [expected, actual] = [&failure.expected, &failure.actual].map(|excerpt| match &**excerpt {
        "" => "(empty)\n".to_owned(),
        excerpt => format!("{excerpt}\n"),
    });
    let diff = TextDiff::from_lines(&expected, &actual);
    let lines = diff.iter_all_changes().map(|change| {
        let kind = match change.tag() {
            ChangeTag::Delete => BlockKind::Expected,
            ChangeTag::Insert => BlockKind::Actual,
            ChangeTag::Equal => BlockKind::Unchanged,
        };
        Message::new(kind, change.value().trim_end_matches('\n'))
    });
    lines.collect()
}

/// Describes the cause and the hints of `failure`, in lower case and without a trailing period.
pub fn describe_cause(failure: &Failure) -> Message {
    let mut message = format_cause(&failure.cause);
    if let Some(block) = message.blocks.last_mut() {
        block.text.extend(failure.hints.iter().map(describe_hint));
    }
    message
}

fn format_cause(cause: &Cause) -> Message {
    Message::from_paragraph(&match cause {
        Cause::Rejected(RejectionReason::Mismatch(difference)) => describe_difference(difference),
        Cause::Rejected(RejectionReason::JuryMessage(role, comment)) if comment.is_empty() => {
            format!("the {role} rejected the output")
        }
        Cause::Rejected(RejectionReason::JuryMessage(role, comment)) => format!("the {role} reported: {comment}"),
        Cause::Rejected(RejectionReason::EarlyExit) => "exited while the interactor expected more output".into(),
        Cause::ThreadCrash => "a thread crashed, and the output is wrong".into(),
        Cause::NoOutputFile { name } => format!("did not create the output file {name}"),
        Cause::AbnormalExit(exit @ AbnormalExit::MemoryLimit(_)) => {
            format!("{exit} (check for a very large array or infinite recursion)")
        }
        Cause::AbnormalExit(exit) => exit.to_string(),
        Cause::UnboundedOutput { bytes } => {
            format!("printed {} and was still printing at the time limit", format_size(*bytes))
        }
        Cause::OutOfMemory { limit, marker } => format!("needs more than {} of memory ({marker})", format_size(*limit)),
        Cause::StackHardLimit { bytes } => {
            format!("exceeded the stack limit of {}, which `ulimit -Hs` sets on this machine", format_size(*bytes))
        }
        Cause::Sanitizer(site) => return site.describe(),
        Cause::Deadlock => {
            "deadlock: the solution and the interactor are waiting for each other; flush the output after \
            every line, with fflush(stdout), endl or print(flush=True)"
                .into()
        }
    })
}

fn describe_difference(difference: &Difference) -> String {
    match difference {
        Difference::Token { line: 1 } => "the answer is wrong".into(),
        Difference::Token { line } => format!("the answer is wrong on line {line}"),
        Difference::EmptyOutput => "the output is empty".into(),
        Difference::MissingTokens => "the output is shorter than expected".into(),
        Difference::ExtraTokens { line } => format!("extra output follows the answer, on line {line}"),
        Difference::LabeledAnswer { answer } => {
            format!("the answer {answer} is correct, but the output has extra text; remove all prompts and labels")
        }
        Difference::LabeledWrongAnswer { actual } => {
            format!("the answer {actual} is wrong, and the output also has extra text")
        }
        Difference::Whitespace => "only the spaces or line breaks differ, but the output must match exactly".into(),
        Difference::LetterCase => "only the letter case differs; if the problem allows that, add --ignore-case".into(),
        Difference::Rounding { tolerance } => {
            format!("only the rounding differs; if the problem allows that, add --tolerance {tolerance:e}")
        }
    }
}

fn describe_hint(hint: &Hint) -> String {
    match hint {
        Hint::ReturnZero => ", although the output is correct; `main` must return 0".into(),
        Hint::OutputWasCorrect => ", after printing the correct answer".into(),
        Hint::OutputWasWrong => ", and the output is also wrong".into(),
        Hint::RemoveFreopen => "; remove `freopen`: this problem requires reading stdin and writing stdout".into(),
        Hint::UseFiles { input, output } => {
            let [input, output] =
                [(input, "stdin"), (output, "stdout")].map(|(file, stream)| file.as_deref().unwrap_or(stream));
            format!("; this problem requires reading {input} and writing {output}")
        }
    }
}
