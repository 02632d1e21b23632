//! Classifies a failure independently of the values of its input.

use common::verdict::Verdict;
use harness::judging::{Cause, Failure, Hint};
use harness::problem::RejectionReason::Mismatch;
use harness::problem::compare::Difference;
use toolchain::AbnormalExit;

#[derive(Debug, Clone, PartialEq)]
pub enum FailureSignature {
    /// The answer itself is correct, so the run counts as a pass for other faults.
    Presentation(PresentationError),
    WrongAnswer,
    /// A wrong answer and a nonzero exit code.
    WrongAnswerAndExitCode,
    /// Exceeded a time limit while computing, idle or printing.
    Timeout,
    Deadlock,
    MemoryLimit,
    OutputLimit,
    /// An exception type or a sanitizer's error kind, without the line: one fault may crash on several lines.
    DiagnosedCrash(String),
    /// A crash without a diagnostic in stderr.
    AbnormalExit(Option<AbnormalExit>),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum PresentationError {
    Labels,
    Whitespace,
    LetterCase,
    Rounding,
    ExitCode,
}

impl FailureSignature {
    pub fn new(verdict: Verdict, Failure { cause, crash_site, hints, .. }: &Failure) -> Self {
        match (verdict, cause) {
            (_, Cause::Rejected(Mismatch(difference))) => match difference {
                Difference::LabeledAnswer { .. } => Self::Presentation(PresentationError::Labels),
                Difference::Whitespace => Self::Presentation(PresentationError::Whitespace),
                Difference::LetterCase => Self::Presentation(PresentationError::LetterCase),
                Difference::Rounding { .. } => Self::Presentation(PresentationError::Rounding),
                _ => Self::WrongAnswer,
            },
            (Verdict::WrongAnswer, _) => Self::WrongAnswer,
            (_, Cause::Deadlock) => Self::Deadlock,
            (Verdict::TimeLimit, _) | (_, Cause::UnboundedOutput { .. }) => Self::Timeout,
            (Verdict::MemoryLimit, _) => Self::MemoryLimit,
            (Verdict::OutputLimit, _) => Self::OutputLimit,
            _ if hints.contains(&Hint::ReturnZero) => Self::Presentation(PresentationError::ExitCode),
            _ if hints.contains(&Hint::OutputWasWrong) => Self::WrongAnswerAndExitCode,
            _ => match (crash_site, cause) {
                (Some(site), _) => Self::DiagnosedCrash(site.kind.clone()),
                (None, Cause::AbnormalExit(abnormal_exit)) => Self::AbnormalExit(Some(*abnormal_exit)),
                (None, _) => Self::AbnormalExit(None),
            },
        }
    }

    /// Whether this is a presentation error that `failure` has in addition to its wrong answer.
    pub fn is_secondary_error_of(&self, failure: &Failure) -> bool {
        match self {
            Self::Presentation(PresentationError::Labels) => {
                matches!(failure.cause, Cause::Rejected(Mismatch(Difference::LabeledWrongAnswer { .. })))
            }
            Self::Presentation(PresentationError::ExitCode) => failure.hints.contains(&Hint::OutputWasWrong),
            _ => false,
        }
    }

    /// Whether detecting this failure requires the expected answer.
    pub fn needs_answer(&self) -> bool {
        !matches!(self, Self::Timeout | Self::MemoryLimit | Self::DiagnosedCrash(_) | Self::AbnormalExit(_))
    }
}
