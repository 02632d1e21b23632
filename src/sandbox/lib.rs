//! Spawns, sandboxes, limits and measures programs. Reports measurements, never verdicts.
//!
//! A [`Sandbox`] is a pool of [`Worker`]s; a worker executes a [`Job`] and returns a [`Run`]. The top-level modules are
//! portable. Platform code is in `system`, which is `unix/` or `windows/`; `unix/mod.rs` defines its interface.
//!
//! The caller's `main` must begin with [`serve_if_launcher`].

#![allow(unsafe_code)]

mod disk_space;
mod executor;
mod inherited_limits;
mod interactive;
mod job;
mod limits;
mod persistent;
mod read_tracking;
mod run;
mod sandbox;
mod stderr;
mod temp_directory;
mod usage_tracker;
mod worker;
mod workspace;

#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod system;

pub use inherited_limits::{HardLimit, Resource, find_hard_limits};
pub use interactive::{InteractiveRun, Side, TranscriptLine};
pub use job::{Job, Program};
pub use limits::{Limit, Limits, MAX_DIRECTORY_DEPTH, MAX_TASKS};
pub use run::{Crash, CrashKind, DiskUse, ExitReason, Run, Usage};
pub use sandbox::{Sandbox, SandboxPolicy};
pub use system::{query_max_stack_bytes, serve_if_launcher};
pub use worker::Worker;
