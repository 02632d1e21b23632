//! Utilities shared by all crates: text, units, atomic files, events and cancellation.

mod cancellation;
mod context;
pub mod event;
pub mod files;
mod input_property;
mod input_request;
mod input_size;
pub mod message;
pub mod text;
pub mod units;
pub mod verdict;

pub use cancellation::{Cancel, CancellationToken, Cancelled};
pub use context::{Progress, RunContext};
pub use input_property::InputProperty;
pub use input_request::{InputFamily, InputRequest, VariableSet};
pub use input_size::Size;
