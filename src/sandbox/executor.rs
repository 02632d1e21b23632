//! The interface that each platform implements to run programs, and its parameter and result types.

use std::ffi::OsString;
use std::io::{self, PipeReader, PipeWriter};

use common::CancellationToken;
use serde::{Deserialize, Serialize};

use crate::{Job, Limit, Run};

pub type PollCallback<'a> = &'a mut dyn FnMut(Activity) -> Option<Limit>;

/// Runs one program at a time in one temp directory, which the caller populates and clears.
///
/// When a run returns, all of its processes have exited. An `Err` is an internal error, not a program failure.
pub trait Execute: Send {
    /// Must be inexpensive, because many executors are never used.
    fn new(config: ExecutorConfig) -> Self;

    /// Runs the program with `job.input` as stdin and captures its output.
    fn run(&mut self, job: Job) -> io::Result<RunReport>;

    /// Runs the program with `pipes` as stdin and stdout, and closes this process's copies after the spawn.
    /// Calls `on_poll` about every `POLL_INTERVAL`, and kills the program if it returns a limit.
    fn run_piped(&mut self, job: Job, pipes: Pipes, on_poll: PollCallback) -> io::Result<RunReport>;

    /// Requests one run from the driver `job.program`. Returns `None` if the driver cannot serve the run.
    fn run_warm(&mut self, _job: Job) -> io::Result<Option<RunReport>> {
        Ok(None)
    }

    /// Called on all executors before any is dropped, so that they shut down concurrently.
    fn disconnect(&mut self) {}
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ExecutorConfig {
    /// The sandbox's top-level temp directory.
    pub session_directory: OsString,
    pub temp_directory: OsString,
    /// The launcher executable. `None` means the current executable.
    pub launcher_path: Option<OsString>,
    /// `None` when programs are not sandboxed.
    pub policy: Option<AccessRules>,
    /// The worker count divided by the CPU core count, rounded up.
    pub workers_per_core: u32,
    /// Not sent to the launcher, which exits when its socket closes.
    #[serde(skip)]
    pub cancellation: CancellationToken,
}

pub struct Pipes {
    pub stdin: PipeReader,
    pub stdout: PipeWriter,
}

/// A program's scheduling state at one poll.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Activity {
    Busy,
    /// Blocked on stdin or stdout, and on nothing else.
    Blocked,
    /// Blocked in a sleep call.
    Sleeping,
    /// Not runnable, for a reason that the OS does not report.
    Waiting,
}

#[derive(Serialize, Deserialize)]
pub struct RunReport {
    pub run: Run,
    /// Whether the temp directory may be non-empty.
    pub has_leftover_files: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct AccessRules {
    pub landlock_version: i32,
    pub private_paths: Vec<OsString>,
}
