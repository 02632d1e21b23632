//! Input provision: maps input IDs to valid inputs with their answers.

mod calibration;
mod corpus;
mod oracle;
mod provider;
mod source;

pub use corpus::SeedCorpus;
pub use provider::InputProvider;
pub use source::{GenerationResult, InputId, InputSource};
