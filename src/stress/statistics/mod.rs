//! The statistics of sampled runs, which sampling, clustering and explanation share.

mod correlation;
mod error_pattern;
mod sample;

pub use correlation::{ContingencyTable, Evidence};
pub use sample::{FailureSample, Observation, evaluate_flags, hash_input};
