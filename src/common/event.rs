//! Typed events that a run emits. The `report` crate converts the events to text.

use std::error::Error;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use crate::verdict::Verdict;

#[derive(Debug)]
pub enum Event {
    StageStarted { id: StageId, stage: Stage, step_count: Option<u64> },
    StepCompleted(StageId),
    StageFinished(StageId),
    Notice(Notice),
}

/// Distinguishes stages that overlap in time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct StageId(pub(crate) u64);

#[derive(Debug, Clone, PartialEq)]
pub enum Stage {
    Building,
    CheckingCases,
    GeneratingCases,
    Judging { solution_count: usize, case_count: usize },
    Searching { solution_name: String, seed: u64 },
    SamplingFailures { fail_fast: bool },
    Shrinking,
    ShrinkingFailedCases,
    MeasuringTime,
    RunningSanitizers,
}

/// A non-fatal error from a dependent crate.
pub type RecoveredError = Box<dyn Error + Send + Sync>;

/// Information for the user that is not part of the result.
#[derive(Debug)]
pub enum Notice {
    CacheUnavailable(io::Error),
    PrecompilingLibrary { name: String },
    ValidatorUnavailable(RecoveredError),
    UnscoredCases { count: usize, first_name: String },
    InvalidCasesSkipped { count: usize, first_reason: String },
    FailureFound { verdict: Verdict, fail_fast: bool },
    LimitExceededOnLargeInput(Verdict),
    SearchInterrupted { solution_name: String, pass_count: usize, input_noun: &'static str },
    SamplingStopped(RecoveredError),
    SanitizersUnavailable(RecoveredError),
    DerivingTimeLimit,
    TimeLimitDerived { limit: Duration, slowest_solution: String, slowest_time: Duration },
    SeedChosen(u64),
    GeneratorIgnoresSeed,
    InputsExhausted { count: usize, requested_count: usize },
    CasesWithoutAnswers,
    PackageFeatureIgnored(String),
    ClassWarning(String),
    GradebookBackedUp(PathBuf),
    ReportNotWritten(RecoveredError),
    SandboxedCommandCrashed,
    StackLimited { stack_bytes: u64, memory_bytes: u64 },
}
