//! Runs a program in a job object and terminates it when it exceeds a limit.

use std::fs::File;
use std::io::{self, PipeReader, Read, Seek, Write};
use std::os::windows::io::OwnedHandle;
use std::thread;
use std::time::{Duration, Instant};

use super::command::Command;
use super::job_object::JobObject;
use super::process::Process;
use super::threads::ThreadStats;
use super::{exit_status, message_box, pipe};
use crate::executor::{Activity, Execute, ExecutorConfig, Pipes, PollCallback, RunReport};
use crate::stderr::HeadTailBuffer;
use crate::usage_tracker::{Sample, UsageTracker};
use crate::{ExitReason, Job, Limit, Limits, Run, Usage, temp_directory};

/// Querying thread states is too expensive to do on every poll.
const THREAD_QUERY_INTERVAL: Duration = Duration::from_millis(100);

pub struct Executor {
    config: ExecutorConfig,
    /// Stdin and stdout. They are regular files, as on most judges, and are reused for every run.
    stream_files: Option<[File; 2]>,
}

enum StopReason {
    Exited,
    Exceeded(Limit),
    MessageBox(String),
}

impl Execute for Executor {
    fn new(config: ExecutorConfig) -> Self {
        Self { config, stream_files: None }
    }

    fn run(&mut self, job: Job) -> io::Result<RunReport> {
        let create_file = || tempfile::tempfile_in(&self.config.session_directory);
        let [stdin_file, mut stdout_file] = match self.stream_files.take() {
            Some(stream_files) => stream_files,
            None => [create_file()?, create_file()?],
        };
        overwrite_file(&stdin_file, job.input)?;
        overwrite_file(&stdout_file, &[])?;
        if job.tracks_reads {
            crate::read_tracking::mark_unread(&stdin_file);
        }
        let streams = [stdin_file.try_clone()?.into(), stdout_file.try_clone()?.into()];
        let mut report = self.run_with_streams(job, streams, Some(&stdout_file), &mut |_| None)?;
        report.run.has_read_input = job.tracks_reads && crate::read_tracking::was_read(&stdin_file);
        stdout_file.rewind()?;
        (&stdout_file).take(job.limits.output_bytes).read_to_end(&mut report.run.stdout)?;
        self.stream_files = Some([stdin_file, stdout_file]);
        Ok(report)
    }

    fn run_piped(&mut self, job: Job, pipes: Pipes, on_poll: PollCallback) -> io::Result<RunReport> {
        self.run_with_streams(job, [pipes.stdin.into(), pipes.stdout.into()], None, on_poll)
    }
}

impl Executor {
    fn run_with_streams(
        &self,
        job: Job,
        [stdin, stdout]: [OwnedHandle; 2],
        stdout_file: Option<&File>,
        on_poll: PollCallback,
    ) -> io::Result<RunReport> {
        let (stderr_reader, stderr) = pipe()?;
        let stderr = match OwnedHandle::from(stderr) {
            _unused if job.merges_streams => stdout.try_clone()?,
            stderr => stderr,
        };
        let stderr_thread = thread::Builder::new().spawn(|| drain_pipe(stderr_reader))?;
        let job_object = JobObject::new(&job.limits)?;
        let (command, streams) = (Command::new(job, self.config.temp_directory.as_ref()), [stdin, stdout, stderr]);
        let main_process = match Process::spawn(command, job_object.handle(), streams, job.program.spawns_children)? {
            Ok(main_process) => main_process,
            Err(error) => {
                return Ok(RunReport { run: Run::new(ExitReason::NotStarted(error)), has_leftover_files: true });
            }
        };

        let mut tracker = UsageTracker::new(job.limits, Instant::now(), self.config.workers_per_core);
        let monitor =
            Monitor { config: &self.config, job_object: &job_object, main_process: &main_process, stdout_file };
        let stop_reason = monitor.wait_for_stop(&mut tracker, on_poll);
        let wall_time = tracker.start_time.elapsed();
        job_object.terminate_processes()?;
        main_process.wait_for_termination()?;
        let stop_reason = stop_reason?;

        let mut stderr = stderr_thread.join().expect("reading stderr panicked");
        let mut exit_code = main_process.query_exit_code()?;
        if let StopReason::MessageBox(message) = &stop_reason {
            stderr.push(message.as_bytes());
            exit_code = exit_status::ABORT;
        }
        let stderr = stderr.into_bytes();
        let final_usage = Usage {
            cpu_time: job_object.query_cpu_time()?,
            wall_time,
            memory_bytes: main_process.query_memory_usage().peak_bytes,
        };
        let (disk_bytes, stdout_bytes) = monitor.measure_written_bytes(&job.limits)?;
        let exit_reason = exit_status::classify_exit_code(exit_code, &stderr);
        let mut run = tracker.into_run(exit_reason, final_usage, disk_bytes, stdout_bytes);
        run.stderr = stderr;
        if let StopReason::Exceeded(limit) = stop_reason {
            run.mark_exceeded(limit);
        }
        if exit_code != 0 && job_object.exceeded_memory_limit() {
            run.mark_exceeded(Limit::Memory);
        }
        Ok(RunReport { run, has_leftover_files: disk_bytes > 0 })
    }
}

struct Monitor<'a> {
    config: &'a ExecutorConfig,
    job_object: &'a JobObject,
    main_process: &'a Process,
    stdout_file: Option<&'a File>,
}

impl Monitor<'_> {
    fn wait_for_stop(&self, tracker: &mut UsageTracker, on_poll: PollCallback) -> io::Result<StopReason> {
        let mut thread_stats = ThreadStats { is_busy: true, ..ThreadStats::default() };
        let mut next_thread_query = THREAD_QUERY_INTERVAL;
        while !self.main_process.wait_with_timeout(tracker.get_poll_deadline().duration_since(Instant::now()))? {
            self.config.cancellation.check()?;
            let (wall_time, processes) = (tracker.start_time.elapsed(), self.job_object.list_processes()?);
            if let Some(message) = message_box::find_text(&processes) {
                return Ok(StopReason::MessageBox(message));
            }
            if wall_time >= next_thread_query {
                let previous_cpu_time = thread_stats.cpu_time;
                thread_stats = ThreadStats::collect(&processes)?;
                thread_stats.is_busy |= thread_stats.cpu_time != previous_cpu_time;
                next_thread_query = wall_time + THREAD_QUERY_INTERVAL;
            }
            let (mut total_bytes, mut peak_bytes) = (0, 0);
            for memory_usage in processes.iter().map(Process::query_memory_usage) {
                (total_bytes, peak_bytes) =
                    (total_bytes + memory_usage.current_bytes, memory_usage.peak_bytes.max(peak_bytes));
            }
            let (disk_bytes, output_bytes) = self.measure_written_bytes(&tracker.limits)?;
            let sample = Sample {
                cpu_time: self.job_object.query_cpu_time()?.max(thread_stats.cpu_time),
                memory_bytes: total_bytes.max(peak_bytes),
                task_count: thread_stats.thread_count.max(processes.len()),
                is_busy: thread_stats.is_busy,
                disk_bytes,
                output_bytes,
            };
            tracker.add_sample(sample, wall_time);
            let activity = if sample.is_busy { Activity::Busy } else { Activity::Waiting };
            if let Some(limit) = tracker.find_exceeded_limit().or_else(|| on_poll(activity)) {
                return Ok(StopReason::Exceeded(limit));
            }
        }
        Ok(StopReason::Exited)
    }

    /// Returns the sizes of the temp directory and of stdout, in bytes.
    fn measure_written_bytes(&self, limits: &Limits) -> io::Result<(u64, u64)> {
        let stdout_bytes = self.stdout_file.map(File::metadata).transpose()?.map_or(0, |file| file.len());
        Ok((temp_directory::measure_size(self.config.temp_directory.as_ref(), limits.disk_bytes), stdout_bytes))
    }
}

/// Replaces the contents of `file` with `bytes`. Rewinds first, because the previous program shared the file offset.
fn overwrite_file(mut file: &File, bytes: &[u8]) -> io::Result<()> {
    file.rewind()?;
    file.write_all(bytes)?;
    file.set_len(bytes.len() as u64)?;
    file.rewind()
}

fn drain_pipe(mut pipe: PipeReader) -> HeadTailBuffer {
    let (mut buffer, mut chunk) = (HeadTailBuffer::default(), [0; 16 << 10]);
    while let Ok(byte_count @ 1..) = pipe.read(&mut chunk) {
        buffer.push(&chunk[..byte_count]);
    }
    buffer
}
