//! A test case for the solution, and the record of a failure on that case.

use common::verdict::Verdict;
use harness::judging::{Failure, TestResult};
use harness::problem::TestCase;
use harness::problem::cases::Case;
use sandbox::Usage;

use super::signature::FailureSignature;

const MAX_OUTPUT_BYTES: usize = 4 << 10;

#[derive(Clone)]
pub struct GeneratedCase {
    pub test: TestCase,
    /// Without an answer, the solution is checked only for crashes, time and memory.
    pub has_answer: bool,
    /// Set for a case from the problem's directory, which is judged with the settings of its group.
    pub stored_case: Option<Case>,
}

#[derive(Clone)]
pub struct FailedCase {
    pub case: GeneratedCase,
    pub verdict: Verdict,
    pub signature: FailureSignature,
    pub failure: Failure,
    pub usage: Usage,
    pub output: Vec<u8>,
}

impl GeneratedCase {
    pub fn with_answer(test: TestCase) -> Self {
        Self { test, has_answer: true, stored_case: None }
    }

    pub fn without_answer(input: Vec<u8>) -> Self {
        Self { test: TestCase { input, answer: Vec::new() }, has_answer: false, stored_case: None }
    }
}

impl FailedCase {
    /// Returns `None` if `test_result` has no failure.
    pub fn from_result(case: GeneratedCase, test_result: TestResult) -> Option<Self> {
        let TestResult { verdict, usage, failure, output, .. } = test_result;
        let (failure, output) = (failure?, output[..output.len().min(MAX_OUTPUT_BYTES)].to_vec());
        Some(Self { case, verdict, signature: FailureSignature::new(verdict, &failure), failure, usage, output })
    }

    pub fn input(&self) -> &[u8] {
        &self.case.test.input
    }

    pub fn is_timeout(&self) -> bool {
        self.signature == FailureSignature::Timeout
    }

    /// Compares the signature and the crash site.
    pub fn is_same_failure(&self, other: &Self) -> bool {
        self.signature == other.signature && self.failure.crash_site == other.failure.crash_site
    }
}
