//! The results of a failing solution on many inputs.

use std::collections::HashSet;
use std::hash::BuildHasher;

use common::InputProperty;
use foldhash::quality::FixedState;
use harness::problem::TestCase;

use crate::config::SamplingConfig;
use crate::execution::{Executor, FailedCase, FailureSignature, GeneratedCase};

pub struct Observation {
    pub input_hash: u64,
    /// In the order of [`Executor::evaluate_properties`].
    pub properties: Vec<bool>,
    pub has_answer: bool,
    pub failed_case: Option<FailedCase>,
}

#[derive(Default)]
pub struct FailureSample {
    pub observations: Vec<Observation>,
    /// Inputs that were skipped because nearly all similar inputs had timed out.
    pub predicted_timeout_count: usize,
}

pub fn hash_input(input: &[u8]) -> u64 {
    FixedState::default().hash_one(input)
}

/// Returns whether `test` has each property.
pub fn evaluate_flags<W>(executor: &dyn Executor<W>, test: &TestCase) -> Vec<bool> {
    executor.evaluate_properties(test).into_iter().map(|InputProperty { is_satisfied, .. }| is_satisfied).collect()
}

impl Observation {
    /// The caller sets `failed_case` after running the solution.
    pub fn new<W>(executor: &dyn Executor<W>, GeneratedCase { test, has_answer, .. }: &GeneratedCase) -> Self {
        let (input_hash, properties) = (hash_input(&test.input), evaluate_flags(executor, test));
        Self { input_hash, properties, has_answer: *has_answer, failed_case: None }
    }

    /// Whether the run failed with `signature`. Returns `None` if that failure was not detectable.
    pub fn has_signature(&self, signature: &FailureSignature) -> Option<bool> {
        let is_detectable = self.has_answer || !signature.needs_answer();
        match self.failed_case.as_ref().map(|case| (&case.signature, &case.failure)) {
            Some((actual, failure)) if actual == signature || signature.is_secondary_error_of(failure) => Some(true),
            // A run with a wrong answer neither crashed nor exceeded a limit.
            Some((FailureSignature::WrongAnswer, _)) if !signature.needs_answer() => Some(false),
            None | Some((FailureSignature::Presentation(_), _)) if is_detectable => Some(false),
            _ => None,
        }
    }
}

impl FailureSample {
    pub fn collect_input_hashes(&self) -> HashSet<u64> {
        self.observations.iter().map(|observation| observation.input_hash).collect()
    }

    pub fn iter_failures(&self) -> impl Iterator<Item = &FailedCase> {
        self.observations.iter().filter_map(|observation| observation.failed_case.as_ref())
    }

    pub fn count_timeouts(&self) -> usize {
        self.iter_failures().filter(|failed_case| failed_case.is_timeout()).count()
    }

    pub fn has_frequent_timeouts(&self, config: &SamplingConfig) -> bool {
        self.count_timeouts() >= config.frequent_timeout_count
    }
}
