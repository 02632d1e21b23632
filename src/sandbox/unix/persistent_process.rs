//! The launcher's side of warm runs: a driver process that persists between runs. See [`crate::persistent`].

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsFd, AsRawFd};
use std::time::{Duration, Instant};

use rustix::fs::{OFlags, fcntl_setfl};
use rustix::io::{FdFlags, fcntl_setfd};
use rustix::process::Pid;

use super::monitor::{Event, Monitor, poll_readable};
use super::platform::{self, PreparedProgram, Spawner};
use super::protocol::{Channel, Reply, Request};
use super::reap;
use super::rlimits::KernelLimits;
use crate::usage_tracker::{POLL_INTERVAL, Sample};
use crate::{ExitReason, Limit, Limits, MAX_TASKS, Usage};

/// The largest atomic pipe write (`PIPE_BUF`).
const MAX_REQUEST_BYTES: usize = 4096;
/// The timeout for a driver's startup, and for an idle driver, which is killed to free memory.
const DRIVER_TIMEOUT: Duration = Duration::from_secs(3);
/// The `RLIMIT_CPU` allowance for all of a driver's runs, added to the limit of one run.
const LIFETIME_CPU_TIME: Duration = Duration::from_secs(60);

pub struct PersistentProcess {
    leader: Pid,
    is_forking: bool,
    slot: usize,
    limits: Limits,
    request_writer: PipeWriter,
    /// Prevents SIGPIPE after the driver exits.
    _request_reader: PipeReader,
    response_reader: PipeReader,
}

impl PersistentProcess {
    /// Returns `None` if the driver does not report that it is ready.
    pub fn start(
        spawner: &mut Spawner,
        driver: &PreparedProgram,
        request: &Request,
        monitor: &mut Monitor,
        channel: &Channel,
    ) -> io::Result<Option<Self>> {
        let ((request_reader, request_writer), (response_reader, response_writer)) = (io::pipe()?, io::pipe()?);
        fcntl_setfl(&request_writer, OFlags::NONBLOCK)?;
        let mut args = Vec::new();
        for fd in [request_reader.as_fd(), response_writer.as_fd()] {
            fcntl_setfd(fd, FdFlags::empty())?;
            args.push(fd.as_raw_fd().to_string());
        }
        args.push(platform::compile_fork_filter()?.iter().map(|byte| format!("{byte:02x}")).collect());

        let limits = Limits { cpu_time: request.limits.cpu_time + LIFETIME_CPU_TIME, ..request.limits };
        let Ok(leader) = spawner.spawn(driver, &args, KernelLimits::new(&limits))? else { return Ok(None) };
        drop(response_writer);
        let process = Self {
            leader,
            is_forking: monitor.spawns_children,
            slot: request.slot,
            limits,
            request_writer,
            _request_reader: request_reader,
            response_reader,
        };
        let startup_limits = Limits { cpu_time: DRIVER_TIMEOUT, idle_time: DRIVER_TIMEOUT, output_bytes: 0, ..limits };
        Ok(process.send_and_wait(&[], startup_limits, monitor, channel)?.1)
    }

    /// Returns whether the driver was started for the program of `request`, with the same size limits.
    pub fn can_serve(&self, request: &Request) -> bool {
        let get_size_limits = |limits: Limits| (limits.memory_bytes, limits.output_bytes, limits.disk_bytes);
        self.slot == request.slot && get_size_limits(self.limits) == get_size_limits(request.limits)
    }

    /// Also returns `self` if the driver can be reused.
    pub fn run(self, request: &Request, monitor: &mut Monitor, channel: &Channel) -> io::Result<(Reply, Option<Self>)> {
        let mut message = vec![0];
        message.extend(request.args.iter().flat_map(|arg| arg.bytes().chain([0])));
        if message.len() > MAX_REQUEST_BYTES || request.args.iter().any(|arg| arg.contains('\0')) {
            return Ok((Reply::Declined, Some(self)));
        }
        self.send_and_wait(&message, request.limits, monitor, channel)
    }

    fn send_and_wait(
        self,
        message: &[u8],
        limits: Limits,
        monitor: &mut Monitor,
        channel: &Channel,
    ) -> io::Result<(Reply, Option<Self>)> {
        let (start_time, usage_before) = (Instant::now(), self.query_driver_usage());
        if (&self.request_writer).write_all(message).is_err() {
            return Ok((Reply::Declined, None));
        }
        let mut tracker = monitor.create_tracker(limits, start_time);
        let response = loop {
            let deadline = tracker.get_poll_deadline();
            match monitor.wait_for_event(self.leader, deadline, channel, Some(self.response_reader.as_fd()))? {
                Event::Exited => break None,
                Event::ResponseReady => break self.read_response(),
                Event::PollDue => {
                    let sample = monitor.add_file_sizes(self.sample_usage(monitor, usage_before.cpu_time), &limits)?;
                    tracker.add_sample(sample, start_time.elapsed());
                    if tracker.find_exceeded_limit().is_some() {
                        break None;
                    }
                }
            }
        };

        let wall_time = start_time.elapsed();
        let usage_after = self.query_driver_usage();
        let driver_usage =
            Usage { cpu_time: usage_after.cpu_time.saturating_sub(usage_before.cpu_time), ..usage_after };
        let (exit_reason, child_usage) = response.unwrap_or((ExitReason::Signalled(libc::SIGKILL), driver_usage));
        let usage = Usage { wall_time, ..if self.is_forking { child_usage } else { driver_usage } };
        let has_result = response.is_some() || tracker.find_exceeded_limit().is_some();
        // Dropping a driver that has not responded kills it, so its output stops growing.
        let process = response.and(Some(self));
        let result = monitor.build_result(tracker, exit_reason, usage)?;
        Ok(match result.report.run.exceeded_limit {
            _ if !has_result => (Reply::Declined, None),
            // The driver itself, or state from earlier runs, may have exceeded these limits.
            Some(Limit::Memory | Limit::Tasks) => (Reply::Declined, None),
            Some(_) => (Reply::Finished(result), None),
            None => (Reply::Finished(result), process),
        })
    }

    /// Returns zero usage for a forking driver, whose children are measured instead.
    fn query_driver_usage(&self) -> Usage {
        if self.is_forking { Usage::default() } else { platform::query_usage(self.leader) }
    }

    fn sample_usage(&self, monitor: &Monitor, start_cpu_time: Duration) -> Sample {
        let driver_sample = platform::sample_processes(&[self.leader], &monitor.temp_directory);
        if !self.is_forking {
            return Sample { cpu_time: driver_sample.cpu_time.saturating_sub(start_cpu_time), ..driver_sample };
        }
        let child_sample = platform::sample_processes(&platform::list_forks(self.leader), &monitor.temp_directory);
        Sample { is_busy: driver_sample.is_busy || child_sample.is_busy, ..child_sample }
    }

    fn read_response(&self) -> Option<(ExitReason, Usage)> {
        let mut line = [0; 64];
        let byte_count = (&self.response_reader).read(&mut line).ok()?;
        let tokens = str::from_utf8(&line[..byte_count]).ok()?.split_whitespace();
        let numbers: Vec<u32> = tokens.map(|token| token.parse().ok()).collect::<Option<_>>()?;
        let [exit_code, microseconds, kibibytes] = numbers[..] else { return None };
        let (cpu_time, memory_bytes) = (Duration::from_micros(microseconds.into()), u64::from(kibibytes) << 10);
        Some((ExitReason::Exited(exit_code as i32), Usage { cpu_time, memory_bytes, ..Usage::default() }))
    }

    /// Polls the driver until the next request. Returns `None`, killing it, on timeout or if it exceeds a limit.
    pub fn wait_for_request(self, monitor: &Monitor, channel: &Channel) -> io::Result<Option<Self>> {
        let idle_start = Instant::now();
        while poll_readable([Some(channel.socket().as_fd())], 10 * POLL_INTERVAL)? == [false] {
            let sample = platform::sample_processes(&[self.leader], &monitor.temp_directory);
            let exceeds_limits = sample.memory_bytes > self.limits.memory_bytes || sample.task_count > MAX_TASKS;
            if exceeds_limits || idle_start.elapsed() > DRIVER_TIMEOUT {
                return Ok(None);
            }
        }
        Ok(Some(self))
    }
}

impl Drop for PersistentProcess {
    fn drop(&mut self) {
        reap::kill_group(self.leader);
        reap::kill_orphans();
    }
}
