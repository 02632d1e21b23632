//! The worker's side of the launcher protocol.

use std::fs::File;
use std::io::{self, Seek};
use std::net::Shutdown;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::Arc;

use common::Cancel;
use rustix::fs::{OFlags, fcntl_setfl};

use super::protocol::{Channel, LauncherResult, Mode, Reply, Request};
use super::{launcher, platform};
use crate::executor::{Execute, ExecutorConfig, Pipes, PollCallback, RunReport};
use crate::{Job, Program, read_tracking};

struct Socket(UnixStream);

impl Cancel for Socket {
    /// A launcher kills its program when its socket closes.
    fn cancel(&self) {
        let _ = self.0.shutdown(Shutdown::Write);
    }
}

pub struct Executor {
    config: ExecutorConfig,
    /// Indexed by `spawns_children`: an installed seccomp filter cannot be relaxed, so each value needs a launcher.
    launchers: [Option<Launcher>; 2],
}

impl Executor {
    fn get_launcher(&mut self, program: &Program) -> io::Result<&mut Launcher> {
        Ok(match &mut self.launchers[usize::from(program.spawns_children)] {
            Some(launcher) => launcher,
            empty_slot => empty_slot.insert(Launcher::start(&self.config, program.spawns_children)?),
        })
    }
}

impl Execute for Executor {
    fn new(config: ExecutorConfig) -> Self {
        Self { config, launchers: [None, None] }
    }

    fn run(&mut self, job: Job) -> io::Result<RunReport> {
        let launcher = self.get_launcher(job.program)?;
        launcher.send_request(job, if job.merges_streams { Mode::Merged } else { Mode::Files })?;
        Ok(launcher.wait_for_report(job, &mut |_| None)?.expect("only warm runs are declined"))
    }

    fn run_piped(&mut self, job: Job, pipes: Pipes, on_poll: PollCallback) -> io::Result<RunReport> {
        let launcher = self.get_launcher(job.program)?;
        launcher.send_request(Job { input: &[], ..job }, Mode::Pipes)?;
        launcher.channel.send_fds([pipes.stdin.as_fd(), pipes.stdout.as_fd()]).map_err(to_launcher_error)?;
        drop(pipes);
        Ok(launcher.wait_for_report(job, on_poll)?.expect("only warm runs are declined"))
    }

    fn run_warm(&mut self, job: Job) -> io::Result<Option<RunReport>> {
        let launcher = self.get_launcher(job.program)?;
        launcher.send_request(job, Mode::Warm)?;
        launcher.wait_for_report(job, &mut |_| None)
    }

    fn disconnect(&mut self) {
        self.launchers.iter().flatten().for_each(Launcher::disconnect);
    }
}

struct Launcher {
    process: Child,
    channel: Channel,
    /// The cancellation token holds a weak reference to this socket.
    socket: Arc<Socket>,
    input_file: File,
    output_file: File,
    /// The programs that the launcher has prepared, indexed by slot.
    programs: Vec<Program>,
}

impl Launcher {
    /// The program cache capacity: sufficient for a solution and all jury programs.
    const SLOT_COUNT: usize = 8;

    fn start(config: &ExecutorConfig, spawns_children: bool) -> io::Result<Self> {
        let (input_file, output_file) = (platform::create_anonymous_file()?, platform::create_anonymous_file()?);
        let (worker_end, launcher_end) = UnixStream::pair()?;
        let socket = Arc::new(Socket(worker_end.try_clone()?));
        config.cancellation.add_listener(Arc::<Socket>::downgrade(&socket))?;
        let get_current_exe = || platform::get_current_exe().map(Into::into);
        let process = Command::new(config.launcher_path.clone().map_or_else(get_current_exe, Ok)?)
            .arg0(launcher::PROCESS_NAME)
            .env_clear()
            .current_dir(&config.temp_directory)
            .stdin(input_file.try_clone()?)
            .stdout(output_file.try_clone()?)
            .stderr(OwnedFd::from(launcher_end))
            .process_group(0)
            .spawn()?;
        let mut channel = Channel::new(worker_end);
        channel.send(&(config, spawns_children)).map_err(to_launcher_error)?;
        Ok(Self { process, channel, socket, input_file, output_file, programs: Vec::new() })
    }

    fn send_request(&mut self, job: Job, mode: Mode) -> io::Result<()> {
        overwrite_file(&self.input_file, job.input)?;
        overwrite_file(&self.output_file, &[])?;
        if job.tracks_reads {
            read_tracking::mark_unread(&self.input_file);
        }

        let cached_slot = self.programs.iter().position(|program| program == job.program);
        let slot = cached_slot.unwrap_or_else(|| {
            if self.programs.len() == Self::SLOT_COUNT {
                self.programs.clear();
            }
            self.programs.push(job.program.clone());
            self.programs.len() - 1
        });
        let program = cached_slot.is_none().then(|| job.program.clone());
        let request = Request { slot, program, args: job.args.to_vec(), limits: job.limits, mode };
        self.channel.send(&request).map_err(to_launcher_error)
    }

    fn wait_for_report(&mut self, job: Job, on_poll: PollCallback) -> io::Result<Option<RunReport>> {
        loop {
            match self.channel.receive().map_err(to_launcher_error)? {
                Reply::Polled(activity) => self.channel.send(&on_poll(activity)).map_err(to_launcher_error)?,
                Reply::Failed(message) => return Err(io::Error::other(message)),
                Reply::Declined => return Ok(None),
                Reply::Finished(LauncherResult { mut report, output_bytes }) => {
                    report.run.stdout = vec![0; output_bytes.min(job.limits.output_bytes) as usize];
                    self.output_file.read_exact_at(&mut report.run.stdout, 0)?;
                    report.run.has_read_input = job.tracks_reads && read_tracking::was_read(&self.input_file);
                    return Ok(Some(report));
                }
            }
        }
    }

    fn disconnect(&self) {
        let _ = self.socket.0.shutdown(Shutdown::Both);
    }
}

impl Drop for Launcher {
    fn drop(&mut self) {
        self.disconnect();
        let _ = self.process.wait();
    }
}

/// Also resets the offset and flags of `file`, which the previous program shared and may have changed.
fn overwrite_file(mut file: &File, bytes: &[u8]) -> io::Result<()> {
    fcntl_setfl(file, OFlags::empty())?;
    file.write_all_at(bytes, 0)?;
    file.set_len(bytes.len() as u64)?;
    file.rewind()
}

/// Discards the kind of `error`, so that callers do not mistake this broken pipe for a closed stdout.
fn to_launcher_error(error: io::Error) -> io::Error {
    io::Error::other(format!("the launcher process exited unexpectedly ({error})"))
}
