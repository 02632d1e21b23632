//! The result of running a program.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Limit, system};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub exit_reason: ExitReason,
    /// Set whether the program was killed for exceeding the limit or had already exited.
    pub exceeded_limit: Option<Limit>,
    pub usage: Usage,
    /// Whether stdout grew during the last quarter of the program's CPU time.
    pub was_printing: bool,
    /// Whether the program read stdin or one of the job's `files`. False unless the job sets `tracks_reads`.
    pub has_read_input: bool,
    /// Truncated at the output limit.
    pub stdout: Vec<u8>,
    /// The first and last 8 KiB of stderr.
    pub stderr: Vec<u8>,
    /// The contents of each file in [`Job::output_files`](crate::Job::output_files), truncated at the output limit.
    /// `None` if the file is missing, is not a regular file, or has a symlink in its path.
    pub output_files: Vec<Option<Vec<u8>>>,
    pub disk_use: DiskUse,
}

impl Run {
    /// Creates a run with no usage and no output.
    pub(crate) fn new(exit_reason: ExitReason) -> Self {
        Self {
            exit_reason,
            exceeded_limit: None,
            usage: Usage::default(),
            was_printing: false,
            has_read_input: false,
            stdout: Vec::new(),
            stderr: Vec::new(),
            output_files: Vec::new(),
            disk_use: DiskUse::None,
        }
    }

    /// Records `limit`, unless a limit of higher priority is already recorded.
    pub(crate) fn mark_exceeded(&mut self, limit: Limit) {
        self.exceeded_limit = Some(self.exceeded_limit.map_or(limit, |previous_limit| previous_limit.min(limit)));
    }
}

/// How a run used the temp directory.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum DiskUse {
    None,
    /// The run left files, or was expected to.
    KeptFiles,
    /// The run created files and left none. Not detected on Windows.
    DeletedFiles,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum ExitReason {
    Exited(i32),
    /// Terminated by this signal or, on Windows, exception code. See [`Self::to_crash`].
    Signalled(i32),
    /// The OS failed to execute the program, with this error code.
    NotStarted(i32),
}

impl ExitReason {
    pub fn to_crash(self) -> Option<Crash> {
        match self {
            Self::Signalled(code) => Some(system::classify_crash(code)),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Crash {
    pub kind: CrashKind,
    /// The platform's name for the crash, such as `SIGSEGV` or "an access violation".
    pub name: Option<&'static str>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CrashKind {
    BadMemoryAccess,
    Abort,
    DivisionByZero,
    /// Only Windows distinguishes this from `BadMemoryAccess`.
    StackOverflow,
    IllegalInstruction,
    /// A system call of another architecture, as in a 32-bit executable, which the seccomp filter cannot check.
    /// Other denied calls return an error instead.
    ForbiddenSyscall,
    Other,
}

/// Includes the program's child processes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    pub cpu_time: Duration,
    pub wall_time: Duration,
    /// Peak resident memory.
    pub memory_bytes: u64,
}
