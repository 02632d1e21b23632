//! A worker executes one job at a time, each in a clean temp directory.

use std::io;
use std::path::Path;

use common::CancellationToken;

use crate::executor::{Execute, ExecutorConfig};
use crate::interactive::{self, EofMode, InteractiveRun};
use crate::persistent::DriverPool;
use crate::workspace::Workspace;
use crate::{Job, Limits, Program, Run, disk_space, system};

pub struct Worker {
    workspace: Workspace,
    interactor: Workspace,
    drivers: DriverPool,
    cancellation: CancellationToken,
}

impl Worker {
    pub(crate) fn new(config: ExecutorConfig) -> Self {
        Self {
            workspace: Workspace::new(&config, ""),
            interactor: Workspace::new(&config, "-interactor"),
            cancellation: config.cancellation.clone(),
            drivers: DriverPool::new(config),
        }
    }

    pub fn cancellation(&self) -> &CancellationToken {
        &self.cancellation
    }

    /// Contains the files from the last [`Self::run`] until the next run.
    pub fn temp_directory(&self) -> &Path {
        &self.workspace.temp_directory
    }

    /// Returns whether free disk space is low enough to have caused a program's failure.
    pub fn is_disk_full(&self) -> bool {
        disk_space::is_low(self.workspace.session_directory())
    }

    /// Returns whether the disk of the temp directory has `byte_count` bytes free, or its free space is unknown.
    pub fn has_free_bytes(&self, byte_count: u64) -> bool {
        system::query_free_bytes(self.workspace.session_directory()).is_none_or(|free_bytes| free_bytes >= byte_count)
    }

    /// Returns an error if the failure of `run`, which had `limits`, may be caused by a lack of disk space.
    pub fn check_disk_space(&self, run: &Run, limits: &Limits) -> io::Result<()> {
        disk_space::check_failed_run(self.workspace.session_directory(), run, limits)
    }

    pub fn run(&mut self, job: Job) -> io::Result<Run> {
        self.cancellation.run_unless_cancelled(|| self.workspace.run(job, |executor| executor.run(job)))
    }

    /// Returns whether [`Self::run_warm`] is available, which requires a sandbox policy.
    pub fn supports_warm_runs(&self) -> bool {
        self.drivers.is_supported()
    }

    /// Like [`Self::run`], but reuses the persistent runtime of `driver`. Returns `None` if the driver cannot serve
    /// this run. `persistent.rs` specifies the driver protocol.
    pub fn run_warm(&mut self, driver: &Program, job: Job) -> io::Result<Option<Run>> {
        self.cancellation.run_unless_cancelled(|| self.drivers.run(driver, job))
    }

    /// Runs both programs concurrently, each with its own temp directory and its stdout connected to the other's stdin.
    /// Ignores each job's `input`.
    pub fn run_interactive(&mut self, solution: Job, interactor: Job) -> io::Result<InteractiveRun> {
        self.run_interactive_until(solution, interactor, |_| false)
    }

    /// Like [`Self::run_interactive`], but kills the solution with [`Limit::Wall`](crate::Limit::Wall) once the
    /// interactor exits with a run that satisfies `is_decisive`.
    pub fn run_interactive_until(
        &mut self,
        solution: Job,
        interactor: Job,
        is_decisive: fn(&Run) -> bool,
    ) -> io::Result<InteractiveRun> {
        let sides = [(&mut self.workspace, solution), (&mut self.interactor, interactor)];
        self.cancellation.run_unless_cancelled(|| interactive::run_interactive(sides, is_decisive, EofMode::Forward))
    }

    /// Like [`Self::run_interactive`], but withholds the end of the solution's output from the interactor. Returns
    /// whether the interactor then waits for more input.
    pub fn detect_missing_input(&mut self, solution: Job, interactor: Job) -> io::Result<bool> {
        let sides = [(&mut self.workspace, solution), (&mut self.interactor, interactor)];
        let run_sides = || interactive::run_interactive(sides, |_| true, EofMode::Withhold);
        Ok(self.cancellation.run_unless_cancelled(run_sides)?.is_input_missing)
    }

    pub(crate) fn disconnect(&mut self) {
        self.workspace.executor.disconnect();
        self.interactor.executor.disconnect();
        self.drivers.disconnect();
    }
}
