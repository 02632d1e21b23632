//! Minimization: reduces a failing input to a small one with the same failure.

mod minimizer;
mod restart;
mod shrink;

pub use minimizer::{FaultInvariant, Minimizer};
pub use restart::list_matching_failures;
pub use shrink::{ShrinkStats, Shrinker, skip_on_jury_failure};
