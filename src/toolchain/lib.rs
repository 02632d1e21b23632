//! Turns sources, executables and command lines into runnable programs.
//!
//! Each module uses only those listed before it:
//!
//! 1. `abnormal_exit`, `error`: why a process or an operation failed.
//! 2. `syntax`: scans a source for its imports, definitions and entry point.
//! 3. `languages`: the language table.
//! 4. `host`: executable formats, installed tools and environment variables.
//! 5. `project`: finds the files of a program, and names them for the compiler.
//! 6. `diagnostics`: parses compiler output and crash reports.
//! 7. `cache`: stores finished builds.
//! 8. `persistent`: drivers that reuse a Python or Java runtime between runs.
//! 9. `runnable`: a built program with its limits.
//! 10. `build`: [`Builder`], which turns a [`ProgramSource`] into a [`Runnable`].

mod abnormal_exit;
mod build;
mod cache;
mod diagnostics;
mod error;
mod host;
mod languages;
mod persistent;
mod project;
mod runnable;
mod syntax;

pub use abnormal_exit::AbnormalExit;
pub use build::{BuildOptions, Builder, COMPILER_MEMORY_BYTES, DEFAULT_COMPILE_TIME};
pub use cache::Cache;
pub use diagnostics::{BuildFailure, CrashSite};
pub use error::{BuildError, CommandError, Error, LanguageError, SourceError, ToolError};
pub use host::executable;
pub use languages::{Language, Languages};
pub use persistent::PersistentRuntime;
pub use project::{ProgramSource, Project, Source, SourceFile, SourceLocation};
pub use runnable::{MemoryFailure, Runnable};
pub use syntax::{Redirections, list_header_directives};
