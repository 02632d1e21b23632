//! The launcher process. Programs inherit its stdin and stdout; its initial stderr is the socket to the worker.

use std::ffi::OsString;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};
use std::{env, fs, io, process, thread};

use rustix::process::{Pid, WaitOptions};

use super::monitor::Monitor;
use super::persistent_process::PersistentProcess;
use super::platform::{self, PreparedProgram, Spawner};
use super::protocol::{Channel, LauncherResult, Mode, Reply, Request};
use super::reap;
use super::rlimits::{self, KernelLimits};
use crate::executor::{ExecutorConfig, RunReport};
use crate::{ExitReason, Run, temp_directory};

pub const PROCESS_NAME: &str = "xiaoha-launcher";

/// Returns immediately, unless this process was started as a launcher, in which case it never returns.
/// Must be called first in `main`, before any thread is spawned.
pub fn serve_if_launcher() {
    if env::args_os().next().is_some_and(|name| name == PROCESS_NAME) {
        process::exit(if fork_and_serve().is_ok() { 0 } else { 1 });
    }
}

/// The child serves requests, and the parent cleans up after it. Forking also drops the pages that were touched while
/// loading this executable, which would count toward every program's peak memory.
fn fork_and_serve() -> io::Result<()> {
    platform::close_inherited_files();
    let mut channel = Channel::new(UnixStream::from(duplicate_fd(io::stderr())?));
    let (config, spawns_children): (ExecutorConfig, bool) = channel.receive()?;
    platform::become_subreaper()?;
    let session_lock = fs::File::open(&config.session_directory)?;
    // On a file system without locks, cleanup still runs, but unsynchronized.
    let _ = session_lock.lock_shared();
    // SAFETY: this process has one thread.
    match unsafe { libc::fork() } {
        -1 => Err(io::Error::last_os_error()),
        0 => serve(&config, spawns_children, channel),
        server_pid => {
            rustix::process::waitpid(Pid::from_raw(server_pid), WaitOptions::empty())?;
            reap::kill_orphans();
            // The last launcher to exit deletes the session directory, when no program can modify it.
            let _ = session_lock.unlock();
            if let Err(fs::TryLockError::WouldBlock) = session_lock.try_lock() {
                return Ok(());
            }
            temp_directory::clear_directory(config.session_directory.as_ref())?;
            fs::remove_dir(&config.session_directory)
        }
    }
}

/// Returns an error when the worker closes its socket.
fn serve(config: &ExecutorConfig, spawns_children: bool, mut channel: Channel) -> io::Result<()> {
    let mut server = Server::new(config, spawns_children);
    loop {
        let request: Request = channel.receive()?;
        let pipes = (request.mode == Mode::Pipes).then(|| channel.receive_fds()).transpose()?;
        let to_error_reply = |error: &io::Error| Reply::Failed(error.to_string());
        let reply = match &mut server {
            Ok(server) => server.run(request, pipes, &mut channel).unwrap_or_else(|error| to_error_reply(&error)),
            Err(error) => to_error_reply(error),
        };
        channel.send(&reply)?;
        if let Ok(server) = &mut server
            && let Some(driver) = server.driver.take()
        {
            server.driver = driver.wait_for_request(&server.monitor, &channel)?;
        }
    }
}

struct Server {
    spawner: Spawner,
    monitor: Monitor,
    temp_env: [OsString; 2],
    programs: Vec<PreparedProgram>,
    driver: Option<PersistentProcess>,
}

impl Server {
    fn new(config: &ExecutorConfig, spawns_children: bool) -> io::Result<Self> {
        // Without a controlling terminal, programs cannot read the keyboard or receive Ctrl-C.
        rustix::process::setsid()?;
        rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o077));
        platform::become_subreaper()?;
        rlimits::set_common_limits()?;
        // SAFETY: no handler is installed. Rust ignores SIGPIPE, and programs would inherit that.
        unsafe { libc::signal(libc::SIGPIPE, libc::SIG_DFL) };
        let mut monitor = Monitor::new(config, spawns_children)?;
        let mut spawner = Spawner::new(config, spawns_children)?;
        monitor.syscall_listener = spawner.syscall_listener.take();
        let temp_env = ["HOME=", "TMPDIR="].map(|name| OsString::from_iter([name.as_ref(), &*config.temp_directory]));
        Ok(Self { spawner, monitor, temp_env, programs: Vec::new(), driver: None })
    }

    fn run(&mut self, mut request: Request, pipes: Option<[OwnedFd; 2]>, channel: &mut Channel) -> io::Result<Reply> {
        if let Some(mut program) = request.program.take() {
            program.env.extend(self.temp_env.clone());
            self.programs.truncate(request.slot);
            let is_writable = request.mode != Mode::Warm || program.spawns_children;
            self.programs.push(self.spawner.prepare_program(program, is_writable)?);
            self.driver = None;
        }
        self.monitor.record_directory_state();
        if request.mode == Mode::Warm {
            return self.run_warm(&request, channel);
        }
        let streams = match pipes {
            Some([stdin, stdout]) => Some([stdin, stdout, duplicate_fd(io::stderr())?]),
            None if request.mode == Mode::Merged => {
                Some([duplicate_fd(io::stdin())?, duplicate_fd(io::stdout())?, duplicate_fd(io::stdout())?])
            }
            None => None,
        };
        let saved_streams = streams.map(replace_streams).transpose()?;
        let spawn_result = self.spawn_program(&request);
        saved_streams.map(replace_streams).transpose()?;
        Ok(Reply::Finished(match spawn_result? {
            Ok((leader, start_time)) => self.monitor.monitor_run(leader, start_time, &request, channel)?,
            Err(errno) => {
                let run = Run::new(ExitReason::NotStarted(errno));
                LauncherResult { report: RunReport { run, has_leftover_files: true }, output_bytes: 0 }
            }
        }))
    }

    fn run_warm(&mut self, request: &Request, channel: &Channel) -> io::Result<Reply> {
        let Self { spawner, monitor, programs, driver, .. } = self;
        let process = match driver.take().filter(|driver| driver.can_serve(request)) {
            None => PersistentProcess::start(spawner, &programs[request.slot], request, monitor, channel)?,
            process => process,
        };
        let Some(process) = process else { return Ok(Reply::Declined) };
        let reply;
        (reply, *driver) = process.run(request, monitor, channel)?;
        Ok(reply)
    }

    fn spawn_program(&mut self, request: &Request) -> io::Result<Result<(Pid, Instant), i32>> {
        let mut retry_count = 0;
        loop {
            let start_time = Instant::now();
            let limits = KernelLimits::new(&request.limits);
            match self.spawner.spawn(&self.programs[request.slot], &request.args, limits)? {
                // A launcher that is being spawned can briefly hold a newly written executable open.
                Err(libc::ETXTBSY) if retry_count < 100 => thread::sleep(Duration::from_millis(5)),
                result => return Ok(result.map(|leader| (leader, start_time))),
            }
            retry_count += 1;
        }
    }
}

/// Installs three file descriptors as this process's standard streams, and returns the previous streams.
fn replace_streams([stdin, stdout, stderr]: [OwnedFd; 3]) -> io::Result<[OwnedFd; 3]> {
    let old_streams = [duplicate_fd(io::stdin())?, duplicate_fd(io::stdout())?, duplicate_fd(io::stderr())?];
    rustix::stdio::dup2_stdin(stdin)?;
    rustix::stdio::dup2_stdout(stdout)?;
    rustix::stdio::dup2_stderr(stderr)?;
    Ok(old_streams)
}

fn duplicate_fd(stream: impl AsFd) -> io::Result<OwnedFd> {
    stream.as_fd().try_clone_to_owned()
}
