//! The result types of a stress test.

use std::time::Duration;

use common::verdict::Verdict;
use harness::judging::Failure;
use harness::problem::{InputPreview, TestCase};
use serde::Serialize;
use toolchain::CrashSite;

/// The results of searching or minimizing for one solution.
#[derive(Default)]
pub struct Findings {
    /// One counterexample per distinct fault, in descending order of frequency.
    pub counterexamples: Vec<Counterexample>,
    /// Found without any hidden case. Set only for feedback on a problem that has hidden cases.
    pub public_counterexamples: Vec<Counterexample>,
    /// `None` when grading, which does not search.
    pub search_stats: Option<SearchStats>,
}

/// Counts the distinct inputs that a search ran before its first failure.
#[derive(Debug, Default, Serialize)]
pub struct SearchStats {
    /// Inputs on which the output was compared with the answer.
    #[serde(rename = "compared")]
    pub compared_count: usize,
    /// Inputs too large for the oracle, checked only for crashes, time and memory.
    #[serde(rename = "only_run")]
    pub unchecked_count: usize,
    /// Generated inputs that a validator or `reject_answer` rejected.
    #[serde(rename = "rejected")]
    pub rejected_count: usize,
    /// Size descriptions, set only if `unchecked_count` is not 0.
    #[serde(rename = "largest_compared")]
    pub max_compared_size: Option<String>,
    #[serde(rename = "largest_only_run")]
    pub max_unchecked_size: Option<String>,
    /// Every valid input was compared.
    #[serde(rename = "exhaustive")]
    pub is_exhaustive: bool,
    /// The search ended because its rounds only repeated earlier inputs.
    #[serde(rename = "exhausted")]
    pub is_exhausted: bool,
    /// The generator mutates existing cases, but there were none.
    #[serde(skip)]
    pub lacks_samples: bool,
}

pub struct Counterexample {
    pub verdict: Verdict,
    pub test: TestCase,
    /// False if the input is too large for the oracle.
    pub has_answer: bool,
    /// The first 4 KiB of the solution's output.
    pub output: Vec<u8>,
    pub failure: Failure,
    pub preview: InputPreview,
    /// A description of the input's size, such as "7×6".
    pub size_description: String,
    pub shrink_status: ShrinkStatus,
    /// The number of shrink candidates that were tested.
    pub shrink_run_count: usize,
    /// Whether a final run in a new process reproduced the failure.
    pub is_deterministic: bool,
    /// Counts the sampled inputs, excluding those that other faults mask. A sampled timeout only exceeded the short
    /// timeout.
    pub frequency: FailureFrequency,
    /// Whether the sample contains no other fault.
    pub is_only_fault: bool,
    /// A property of this input that correlates with failure.
    pub correlation: Option<Correlation>,
    pub error_pattern: Option<ErrorPattern>,
    pub timing: Option<TimingAnalysis>,
    /// The sanitizers' diagnosis.
    pub crash_site: Option<CrashSite>,
    /// The path of the new or existing case in the `--save` directory.
    pub case_path: Option<String>,
    /// The path of the file written for an input that is large or cannot be regenerated.
    pub input_path: Option<String>,
    /// False if the generator ignores its seed argument.
    pub can_regenerate: bool,
}

/// Why minimization ended.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ShrinkStatus {
    Minimal,
    #[serde(rename = "out_of_time")]
    TimedOut,
    /// The problem cannot generate shrink candidates.
    #[serde(rename = "smallest_met")]
    Unsupported,
    /// A timeout whose much smaller inputs finish within the limit.
    #[serde(rename = "near_the_limit")]
    NearTimeLimit,
}

/// The result of rerunning a timeout with the extended `cpu_limit`.
pub struct TimingAnalysis {
    pub cpu_limit: Duration,
    /// `None` if the rerun exceeded `cpu_limit` too.
    pub cpu_time: Option<Duration>,
    /// The times of smaller inputs, in ascending order of size.
    pub measurements: Vec<Measurement>,
    pub growth: Option<GrowthRate>,
}

#[derive(Clone)]
pub struct Measurement {
    /// A description of the input's size.
    pub size_description: String,
    pub cpu_time: Duration,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum GrowthRate {
    /// Every smaller input finishes immediately, which suggests an infinite loop.
    #[serde(rename = "sudden")]
    InfiniteLoop,
    /// The time grows exponentially with the size.
    #[serde(rename = "explosive")]
    Exponential,
    /// The factor by which the time grows when the size doubles.
    #[serde(rename = "doubling")]
    Polynomial(f64),
}

/// The failure counts of fresh inputs with and without a property, which played no part in selecting that property.
#[derive(Debug, Serialize)]
pub struct Correlation {
    pub property: String,
    #[serde(rename = "with")]
    pub with_property: FailureFrequency,
    #[serde(rename = "without")]
    pub without_property: FailureFrequency,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize)]
pub struct FailureFrequency {
    #[serde(rename = "failed")]
    pub failure_count: usize,
    #[serde(rename = "tried")]
    pub sample_count: usize,
}

impl FailureFrequency {
    pub(crate) fn compute_rate(self) -> f64 {
        self.failure_count as f64 / self.sample_count.max(1) as f64
    }

    pub fn is_near_total(self) -> bool {
        self.sample_count >= 10 && self.compute_rate() >= 0.9
    }

    pub(crate) fn is_total(self) -> bool {
        self.sample_count >= 2 && self.failure_count == self.sample_count
    }
}

/// A pattern that all wrong answers of one fault match.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorPattern {
    /// A constant output, which may be empty.
    #[serde(rename = "prints")]
    ConstantOutput(String),
    /// The actual number minus the expected number.
    #[serde(rename = "off_by")]
    Offset(i64),
    TooLarge,
    TooSmall,
}
