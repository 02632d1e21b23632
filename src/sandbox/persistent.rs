//! Warm runs: a language's runtime starts once, and a *driver* inside it runs a program repeatedly.
//!
//! A driver receives three extra arguments: the file descriptors of a request pipe and a response pipe, and a seccomp
//! filter in hexadecimal.
//!
//! - A request is one write of at most 4,096 bytes: a null byte, then each argument, null-terminated. Stdin and
//!   stdout have already been rewritten and rewound.
//! - A response is one line, `CODE MICROSECONDS KIBIBYTES`: the exit code, and the CPU time and peak memory of the
//!   child that ran the program, or zeros. The first response signals that the driver is ready.
//! - A driver that cannot guarantee the result exits. The caller then falls back to a cold start.
//!
//! A driver with `spawns_children` must run each input in a forked child, which closes the pipes and installs the
//! filter before any user code runs. In other drivers, user code runs in a process that outlives the run, so the temp
//! directory is read-only.
//!
//! Each driver has its own temp directory, streams and sandbox rules.

use std::io;

use crate::executor::{Execute, ExecutorConfig};
use crate::workspace::Workspace;
use crate::{Job, Program, Run};

/// Capacity per `spawns_children` value: sufficient for a solution and all jury programs.
const MAX_DRIVERS_PER_KIND: usize = 6;

/// A worker's drivers, least recently used first.
pub(crate) struct DriverPool {
    config: ExecutorConfig,
    entries: Vec<PoolEntry>,
}

struct PoolEntry {
    driver: Program,
    workspace: Workspace,
    hit_count: u64,
    miss_count: u64,
}

impl DriverPool {
    pub fn new(config: ExecutorConfig) -> Self {
        Self { config, entries: Vec::new() }
    }

    pub fn is_supported(&self) -> bool {
        cfg!(target_os = "linux") && self.config.policy.is_some()
    }

    /// Returns `None` if the program needs a cold start.
    pub fn run(&mut self, driver: &Program, job: Job) -> io::Result<Option<Run>> {
        if !self.is_supported() || job.merges_streams {
            return Ok(None);
        }
        let PoolEntry { workspace, hit_count, miss_count, .. } = self.get_or_insert(driver);
        // A miss costs a driver start and a run, so stop using a driver with a high miss rate.
        if *miss_count >= 2 && *miss_count * 4 > *hit_count {
            return Ok(None);
        }
        workspace.prepare_directory(job)?;
        let report = workspace.executor.run_warm(Job { program: driver, ..job })?;
        *(if report.is_some() { hit_count } else { miss_count }) += 1;
        report.map(|report| workspace.finish_run(job, report)).transpose()
    }

    fn get_or_insert(&mut self, driver: &Program) -> &mut PoolEntry {
        let create_entry = |workspace| PoolEntry { driver: driver.clone(), workspace, hit_count: 0, miss_count: 0 };
        // A workspace is reused only for the same `spawns_children`, so its launcher kills the evicted driver.
        let is_same_kind = |entry: &PoolEntry| entry.driver.spawns_children == driver.spawns_children;
        let entry = if let Some(index) = self.entries.iter().position(|entry| entry.driver == *driver) {
            self.entries.remove(index)
        } else if self.entries.iter().filter(|entry| is_same_kind(entry)).count() == MAX_DRIVERS_PER_KIND {
            let oldest_index = self.entries.iter().position(is_same_kind).expect("the pool is full for this kind");
            create_entry(self.entries.remove(oldest_index).workspace)
        } else {
            create_entry(Workspace::new(&self.config, &format!("-warm-{}", self.entries.len())))
        };
        self.entries.push(entry);
        self.entries.last_mut().expect("an entry was just pushed")
    }

    pub fn disconnect(&mut self) {
        self.entries.iter_mut().for_each(|entry| entry.workspace.executor.disconnect());
    }
}
