//! Matches wrong answers against error patterns.

use harness::judging::{Cause, Failure};
use harness::problem::RejectionReason;
use harness::problem::compare::Difference;

use crate::findings::ErrorPattern;

impl ErrorPattern {
    /// The patterns that a one-line output matches, the most specific first.
    pub(super) fn list_matches(failure: &Failure) -> Vec<Self> {
        let Cause::Rejected(RejectionReason::Mismatch(difference)) = &failure.cause else { return Vec::new() };
        let actual = match difference {
            Difference::Token { line: 1 } | Difference::EmptyOutput => &failure.actual,
            Difference::LabeledWrongAnswer { actual } => actual,
            _ => return Vec::new(),
        };
        if actual.contains(['\n', '…']) {
            return Vec::new();
        }
        let mut patterns = vec![Self::ConstantOutput(actual.clone())];
        if let (Ok(actual), Ok(expected)) = (actual.parse::<i64>(), failure.expected.parse::<i64>()) {
            patterns.extend(actual.checked_sub(expected).map(Self::Offset));
            patterns.push(if actual > expected { Self::TooLarge } else { Self::TooSmall });
        }
        patterns
    }

    pub(crate) fn is_match(&self, failure: &Failure) -> bool {
        Self::list_matches(failure).contains(self)
    }

    pub(super) fn count_matches(&self, failures: &[&Failure]) -> usize {
        failures.iter().filter(|failure| self.is_match(failure)).count()
    }
}
