//! macOS: enforces resource limits and measures usage, without access restrictions.

use std::ffi::OsStr;
use std::fs::File;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io, mem};

use rustix::process::{Pid, Resource, Rlimit};

use super::rlimits::KernelLimits;
use crate::executor::{Activity, ExecutorConfig};
use crate::usage_tracker::Sample;
use crate::{Program, Usage};

pub const MAXRSS_UNIT: u64 = 1;

pub fn query_landlock_version(_max_version: i32) -> io::Result<i32> {
    Err(io::Error::other("sandboxing requires Linux"))
}

pub fn create_anonymous_file() -> io::Result<File> {
    tempfile::tempfile()
}

pub fn get_current_exe() -> io::Result<PathBuf> {
    env::current_exe()
}

/// No-op: without access restrictions, a program can open the inherited files anyway.
pub fn close_inherited_files() {}

/// No-op: orphans are reparented to `launchd`, so only the process group is killed.
pub fn become_subreaper() -> io::Result<()> {
    Ok(())
}

pub fn list_children() -> Vec<Pid> {
    Vec::new()
}

/// Returns only `leader`; its children are not monitored.
pub fn list_group_pids(leader: Pid, _with_children: bool) -> Vec<Pid> {
    vec![leader]
}

pub fn query_activity(_pids: &[Pid]) -> Activity {
    Activity::Waiting
}

/// Does not sample CPU time, which `RLIMIT_CPU` enforces.
pub fn sample_processes(pids: &[Pid], _temp_directory: &Path) -> Sample {
    let size = size_of::<libc::proc_taskinfo>() as i32;
    // SAFETY: `proc_taskinfo` contains only integers, and the call writes at most `size` bytes to it.
    let task_info = unsafe {
        let mut task_info: libc::proc_taskinfo = mem::zeroed();
        libc::proc_pidinfo(pids[0].as_raw_pid(), libc::PROC_PIDTASKINFO, 0, (&raw mut task_info).cast(), size);
        task_info
    };
    Sample {
        memory_bytes: task_info.pti_resident_size,
        task_count: task_info.pti_threadnum as usize,
        is_busy: task_info.pti_numrunning > 0,
        ..Sample::default()
    }
}

/// Unsupported: persistent runtimes are not used on macOS.
pub fn compile_fork_filter() -> io::Result<Vec<u8>> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn list_forks(_leader: Pid) -> Vec<Pid> {
    Vec::new()
}

pub fn query_usage(_pid: Pid) -> Usage {
    Usage::default()
}

pub fn set_limit(resource: Resource, limit: Rlimit) -> io::Result<()> {
    Ok(rustix::process::setrlimit(resource, limit)?)
}

/// A socket that becomes readable after a SIGCHLD.
pub struct SigchldFd(UnixStream);

impl SigchldFd {
    pub fn new() -> io::Result<Self> {
        let (reader, writer) = UnixStream::pair()?;
        signal_hook::low_level::pipe::register(libc::SIGCHLD, writer)?;
        Ok(Self(reader))
    }

    pub fn consume_signal(&self) -> io::Result<()> {
        rustix::io::read(&self.0, &mut [0; 64])?;
        Ok(())
    }
}

impl AsFd for SigchldFd {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

/// Uninhabited: without access restrictions, a program makes all of its own system calls.
pub enum SyscallListener {}

impl SyscallListener {
    pub fn handle_request(&self, _temp_directory: &Path) -> bool {
        match *self {}
    }
}

impl AsFd for SyscallListener {
    fn as_fd(&self) -> BorrowedFd<'_> {
        match *self {}
    }
}

pub struct Spawner {
    pub syscall_listener: Option<SyscallListener>,
}

pub struct PreparedProgram(Program);

impl Spawner {
    pub fn new(_config: &ExecutorConfig, _spawns_children: bool) -> io::Result<Self> {
        Ok(Self { syscall_listener: None })
    }

    pub fn prepare_program(&self, program: Program, _is_writable: bool) -> io::Result<PreparedProgram> {
        Ok(PreparedProgram(program))
    }

    pub fn spawn(
        &mut self,
        PreparedProgram(program): &PreparedProgram,
        args: &[String],
        limits: KernelLimits,
    ) -> io::Result<Result<Pid, i32>> {
        let mut command = Command::new(&program.argv[0]);
        command.args(&program.argv[1..]).args(args).process_group(0);
        command.current_dir(program.working_directory.as_deref().unwrap_or(".".as_ref()));
        for entry in &program.env {
            let mut name_and_value = entry.as_bytes().splitn(2, |&byte| byte == b'=').map(OsStr::from_bytes);
            command.env(name_and_value.next().unwrap_or_default(), name_and_value.next().unwrap_or_default());
        }
        // SAFETY: the closure only makes system calls.
        unsafe { command.pre_exec(move || limits.apply()) };
        Ok(match command.spawn() {
            Ok(child) => Ok(Pid::from_child(&child)),
            Err(error) => Err(error.raw_os_error().ok_or(error)?),
        })
    }
}
