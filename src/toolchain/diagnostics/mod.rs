//! Parses compiler output and crash reports, and maps them to lines of the original sources.

mod build_failure;
pub mod compile_hints;
mod compiler_output;
mod crash_site;

pub use build_failure::{BuildFailure, CompilerFailure};
pub use compiler_output::{Diagnostic, Diagnostics};
pub use crash_site::{CrashSite, remove_quoted_source};
