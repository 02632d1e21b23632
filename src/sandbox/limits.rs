//! The limits of a run.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// The maximum total count of threads and processes per run.
pub const MAX_TASKS: usize = 512;

/// The maximum nesting depth in the temp directory.
pub const MAX_DIRECTORY_DEPTH: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    pub cpu_time: Duration,
    /// Time during which no thread is runnable. Waiting for a CPU core does not count.
    pub idle_time: Duration,
    /// Resident memory. Address space is not limited, because runtimes reserve far more than they use.
    pub memory_bytes: u64,
    pub output_bytes: u64,
    /// The total size of the temp directory.
    pub disk_bytes: u64,
}

/// In priority order: a run that exceeds several limits reports the first. Time limits are last, because exceeding a
/// memory or size limit also takes time and is the more specific cause.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Limit {
    Tasks,
    Memory,
    Output,
    /// The temp directory is too large, or nested too deeply to measure.
    Disk,
    Cpu,
    Idle,
    /// The fallback for a program that is not idle and whose CPU time is not reported.
    Wall,
}
