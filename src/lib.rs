//! Grades solutions, stress-tests them, generates test data and exports problems.
//!
//! Each method of [`Session`] takes a value from [`config`] and a [`CancellationToken`], and reports progress to an
//! [`Observer`]. This is the only crate that combines the harness with the maze and with input formats.
//!
//! The caller's `main` must begin with [`sandbox::serve_if_launcher`], unless [`config::SessionConfig::launcher`] is set.

pub mod cli;
pub mod config;
pub mod error;
mod flags;
mod problem;
mod session;
pub mod settings;

pub use common::CancellationToken;
pub use error::Error;
pub use session::{ExportSummary, GenerationOutput, Observer, Session};
