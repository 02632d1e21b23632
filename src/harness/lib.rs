//! Defines a problem and judges programs against it. Inputs are opaque bytes.
//!
//! - [`problem`]: the problem definition, and the jury built from its programs.
//! - [`judging`]: converts runs to verdicts and scores.
//!
//! An `Err` is always a failure of the harness or of the jury. A solution's failure is a value.

mod error;
pub mod judging;
pub mod problem;
mod role;
pub mod workers;

pub use error::{CaseError, DomainError, Error, JuryError, PatternError, SubtaskError};
