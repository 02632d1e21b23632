//! Warm runs, which skip the start-up of a language's runtime, for searches over many small inputs.
//!
//! A persistent *driver* process runs the program once per input, under the program's sandbox policy.
//! If the driver cannot reproduce the behaviour of a cold start, the caller falls back to a cold start.

mod driver;

pub use driver::PersistentRuntime;
