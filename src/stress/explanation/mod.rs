//! Explanation: describes each fault by its correlations, its timing and the sanitizers' diagnosis.

mod complexity;
mod counterexample;
mod sanitizers;
mod timeout;
mod verification;

pub use counterexample::explain_failures;
pub use sanitizers::Target;
