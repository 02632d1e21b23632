//! Accumulates usage samples of a running program and detects exceeded limits.

use std::time::{Duration, Instant};

use crate::{ExitReason, Limit, Limits, MAX_TASKS, Run, Usage};

/// The interval between usage samples. Most programs exit before the first poll.
pub const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// The usage of a program and its children at one poll.
#[derive(Clone, Copy, Default)]
pub struct Sample {
    pub cpu_time: Duration,
    pub memory_bytes: u64,
    pub task_count: usize,
    /// Whether any thread is running, runnable or blocked on disk I/O.
    pub is_busy: bool,
    pub disk_bytes: u64,
    pub output_bytes: u64,
}

pub struct UsageTracker {
    pub limits: Limits,
    pub start_time: Instant,
    workers_per_core: u32,
    wall_time: Duration,
    idle_time: Duration,
    /// The latest sample, except that CPU time, memory and output size are the maximum so far.
    sample: Sample,
    /// The CPU time at which the output last grew.
    last_output_time: Duration,
}

impl UsageTracker {
    pub fn new(limits: Limits, start_time: Instant, workers_per_core: u32) -> Self {
        let (wall_time, idle_time, sample, last_output_time) = Default::default();
        Self { limits, start_time, workers_per_core, wall_time, idle_time, sample, last_output_time }
    }

    pub fn get_poll_deadline(&self) -> Instant {
        self.start_time + self.wall_time + POLL_INTERVAL
    }

    /// Records `sample`, taken `wall_time` after `start_time`.
    pub fn add_sample(&mut self, mut sample: Sample, wall_time: Duration) {
        if !sample.is_busy {
            // Cap the interval: a poll delayed by a system suspend does not show that the program was idle.
            self.idle_time += (wall_time - self.wall_time).min(5 * POLL_INTERVAL);
        }
        sample.cpu_time = sample.cpu_time.max(self.sample.cpu_time);
        sample.memory_bytes = sample.memory_bytes.max(self.sample.memory_bytes);
        sample.output_bytes = sample.output_bytes.max(self.sample.output_bytes);
        if sample.output_bytes > self.sample.output_bytes {
            self.last_output_time = sample.cpu_time;
        }
        (self.sample, self.wall_time) = (sample, wall_time);
    }

    pub fn find_exceeded_limit(&self) -> Option<Limit> {
        let Self { limits, sample, .. } = self;
        let wall_limit = (limits.cpu_time + limits.idle_time) * 10 * self.workers_per_core;
        let checks = [
            (Limit::Tasks, sample.task_count > MAX_TASKS),
            (Limit::Memory, sample.memory_bytes > limits.memory_bytes),
            (Limit::Output, sample.output_bytes > limits.output_bytes),
            (Limit::Disk, sample.disk_bytes > limits.disk_bytes),
            (Limit::Cpu, sample.cpu_time > limits.cpu_time),
            (Limit::Idle, self.idle_time > limits.idle_time),
            (Limit::Wall, self.wall_time > wall_limit),
        ];
        checks.into_iter().find_map(|(limit, is_exceeded)| is_exceeded.then_some(limit))
    }

    /// Merges the OS's `final_usage` and the final sizes of the temp directory and stdout. The run's streams are empty.
    pub fn into_run(mut self, exit_reason: ExitReason, final_usage: Usage, disk_bytes: u64, output_bytes: u64) -> Run {
        let was_printing = self.sample.output_bytes > 0 && self.last_output_time >= self.sample.cpu_time * 3 / 4;
        let cpu_time = self.sample.cpu_time.max(final_usage.cpu_time);
        let memory_bytes = self.sample.memory_bytes.max(final_usage.memory_bytes);
        let disk_bytes = self.sample.disk_bytes.max(disk_bytes);
        self.sample = Sample { cpu_time, memory_bytes, disk_bytes, output_bytes, ..self.sample };
        self.wall_time = final_usage.wall_time;
        let usage = Usage { cpu_time, memory_bytes, ..final_usage };
        Run { exceeded_limit: self.find_exceeded_limit(), usage, was_printing, ..Run::new(exit_reason) }
    }
}
