//! Finds, minimizes and explains inputs on which a solution fails.
//!
//! `pipeline` runs the phases: input `provision`, `search` with its `cold_check`, failure `sampling`, `clustering`,
//! `minimization` and `explanation`. The caller then runs `saving`. [`config`] defines the budgets and thresholds.

mod clustering;
mod cold_check;
pub mod config;
mod error;
mod execution;
mod explanation;
#[cfg(test)]
mod fake_executor;
mod findings;
mod grading;
mod minimization;
mod oracle_limits;
mod pipeline;
mod provision;
mod sampling;
mod saving;
mod search;
mod statistics;
#[cfg(test)]
mod tests;

pub use config::StressConfig;
pub use error::Error;
pub use explanation::Target;
pub use findings::{
    Correlation, Counterexample, ErrorPattern, FailureFrequency, Findings, GrowthRate, Measurement, SearchStats,
    ShrinkStatus, TimingAnalysis,
};
pub use grading::explain_failed_cases;
pub use pipeline::run_stress_test;
pub use provision::SeedCorpus;
pub use saving::CaseWriter;
