//! Polls a running program and kills it when it exceeds a limit.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::fd::{AsFd, BorrowedFd};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::Dir;
use rustix::io::Errno;
use rustix::process::Pid;

use super::protocol::{Channel, LauncherResult, Mode, Reply, Request};
use super::stderr::StderrCapture;
use super::{platform, reap};
use crate::executor::{Activity, ExecutorConfig, RunReport};
use crate::usage_tracker::{Sample, UsageTracker};
use crate::{DiskUse, ExitReason, Limit, Limits, Usage, temp_directory};

pub struct Monitor {
    sigchld: platform::SigchldFd,
    stderr: StderrCapture,
    pub syscall_listener: Option<platform::SyscallListener>,
    pub temp_directory: PathBuf,
    /// The temp directory, kept open for a cheap check of the common case that it is empty.
    temp_entries: Dir,
    /// The modification time of the temp directory when the run started. `None` once the run has called `tmpfile`.
    initial_mtime: Option<(i64, i64)>,
    pub spawns_children: bool,
    workers_per_core: u32,
}

pub enum Event {
    Exited,
    ResponseReady,
    PollDue,
}

impl Monitor {
    pub fn new(config: &ExecutorConfig, spawns_children: bool) -> io::Result<Self> {
        Ok(Self {
            sigchld: platform::SigchldFd::new()?,
            temp_entries: Dir::new(File::open(&config.temp_directory)?)?,
            initial_mtime: None,
            stderr: StderrCapture::install()?,
            syscall_listener: None,
            temp_directory: config.temp_directory.clone().into(),
            spawns_children: spawns_children || config.policy.is_none(),
            workers_per_core: config.workers_per_core,
        })
    }

    /// Returns when the whole process group has exited.
    pub fn monitor_run(
        &mut self,
        leader: Pid,
        start_time: Instant,
        request: &Request,
        channel: &mut Channel,
    ) -> io::Result<LauncherResult> {
        let mut tracker = self.create_tracker(request.limits, start_time);
        let stop_result = self.poll_until_stop(leader, request.mode, channel, &mut tracker);
        let wall_time = start_time.elapsed();
        let (exit_reason, usage) = reap::kill_group(leader);
        reap::kill_orphans();

        let mut result = self.build_result(tracker, exit_reason, Usage { wall_time, ..usage })?;
        if let Some(limit) = stop_result? {
            result.report.run.mark_exceeded(limit);
        }
        Ok(result)
    }

    /// Polls the program until `leader` exits or a limit is exceeded.
    fn poll_until_stop(
        &mut self,
        leader: Pid,
        mode: Mode,
        channel: &mut Channel,
        tracker: &mut UsageTracker,
    ) -> io::Result<Option<Limit>> {
        while let Event::PollDue = self.wait_for_event(leader, tracker.get_poll_deadline(), channel, None)? {
            let pids = platform::list_group_pids(leader, self.spawns_children);
            let sample =
                self.add_file_sizes(platform::sample_processes(&pids, &self.temp_directory), &tracker.limits)?;
            tracker.add_sample(sample, tracker.start_time.elapsed());
            let mut limit = tracker.find_exceeded_limit();
            if limit.is_none() && mode == Mode::Pipes {
                let activity = if sample.is_busy { Activity::Busy } else { platform::query_activity(&pids) };
                channel.send(&Reply::Polled(activity))?;
                limit = channel.receive()?;
            }
            if limit.is_some() {
                return Ok(limit);
            }
        }
        Ok(None)
    }

    /// Drains stderr and handles forwarded system calls while waiting.
    pub fn wait_for_event(
        &mut self,
        leader: Pid,
        deadline: Instant,
        channel: &Channel,
        response_fd: Option<BorrowedFd>,
    ) -> io::Result<Event> {
        loop {
            let [has_sigchld, is_disconnected, has_stderr, has_syscall_request, has_response] = poll_readable(
                [
                    Some(self.sigchld.as_fd()),
                    Some(channel.socket().as_fd()),
                    Some(self.stderr.pipe.as_fd()),
                    self.syscall_listener.as_ref().map(AsFd::as_fd),
                    response_fd,
                ],
                deadline.saturating_duration_since(Instant::now()),
            )?;
            if is_disconnected {
                return Err(ErrorKind::ConnectionAborted.into());
            }
            if has_stderr {
                self.stderr.read_chunk();
            }
            if has_syscall_request
                && let Some(listener) = &self.syscall_listener
                && listener.handle_request(&self.temp_directory)
            {
                self.initial_mtime = None;
            }
            if has_sigchld {
                self.sigchld.consume_signal()?;
                if reap::has_exited(leader)? {
                    return Ok(Event::Exited);
                }
            }
            if has_response {
                return Ok(Event::ResponseReady);
            }
            if Instant::now() >= deadline {
                return Ok(Event::PollDue);
            }
        }
    }

    /// Must be called before each run starts, for [`Run::disk_use`](crate::Run::disk_use).
    pub fn record_directory_state(&mut self) {
        self.initial_mtime = self.query_directory_mtime();
    }

    fn query_directory_mtime(&self) -> Option<(i64, i64)> {
        self.temp_entries.stat().ok().map(|stat| (stat.st_mtime as _, stat.st_mtime_nsec as _))
    }

    pub fn create_tracker(&self, limits: Limits, start_time: Instant) -> UsageTracker {
        UsageTracker::new(limits, start_time, self.workers_per_core)
    }

    /// Adds the sizes of the temp directory and of stdout to `sample`.
    pub fn add_file_sizes(&mut self, sample: Sample, limits: &Limits) -> io::Result<Sample> {
        self.temp_entries.rewind();
        let measure_directory = |_| temp_directory::measure_size(&self.temp_directory, limits.disk_bytes);
        // The first two entries are `.` and `..`.
        let directory_bytes = self.temp_entries.nth(2).map_or(0, measure_directory);
        // Programs inherit the launcher's stdout.
        let output_bytes = rustix::fs::fstat(io::stdout())?.st_size as u64;
        Ok(Sample { disk_bytes: sample.disk_bytes.max(directory_bytes), output_bytes, ..sample })
    }

    /// Builds the result from `tracker`, the final file sizes and stderr.
    pub fn build_result(
        &mut self,
        tracker: UsageTracker,
        exit_reason: ExitReason,
        usage: Usage,
    ) -> io::Result<LauncherResult> {
        let final_sample = self.add_file_sizes(Sample::default(), &tracker.limits)?;
        let mut run = tracker.into_run(exit_reason, usage, final_sample.disk_bytes, final_sample.output_bytes);
        run.stderr = self.stderr.take_bytes()?;
        if final_sample.disk_bytes == 0 && self.initial_mtime != self.query_directory_mtime() {
            run.disk_use = DiskUse::DeletedFiles;
        }
        let report = RunReport { run, has_leftover_files: final_sample.disk_bytes > 0 };
        Ok(LauncherResult { report, output_bytes: final_sample.output_bytes })
    }
}

/// Waits until one of `fds` is readable, a signal arrives or `timeout` expires.
pub fn poll_readable<const N: usize>(fds: [Option<BorrowedFd>; N], timeout: Duration) -> io::Result<[bool; N]> {
    let timeout = Timespec::try_from(timeout).map_err(io::Error::other)?;
    let mut poll_fds: Vec<_> = fds.iter().flatten().map(|fd| PollFd::new(fd, PollFlags::IN)).collect();
    match poll(&mut poll_fds, Some(&timeout)) {
        Ok(_) | Err(Errno::INTR) => {}
        Err(error) => return Err(error.into()),
    }
    let mut ready_flags = poll_fds.iter().map(|fd| !fd.revents().is_empty());
    Ok(fds.map(|fd| fd.is_some() && ready_flags.next() == Some(true)))
}
