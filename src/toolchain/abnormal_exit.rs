//! Classifies why a run failed.

use std::time::Duration;
use std::{fmt, io};

use common::text::{format_duration, format_size};
use sandbox::{Crash, CrashKind, ExitReason, Limit, Limits, MAX_DIRECTORY_DEPTH, MAX_TASKS, Run};

/// Each limit variant contains the exceeded limit. `Display` writes a verb phrase, such as "exited with code 1".
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AbnormalExit {
    CpuLimit(Duration),
    IdleLimit(Duration),
    /// The wall time at which the process was killed.
    WallLimit(Duration),
    MemoryLimit(u64),
    OutputLimit(u64),
    DiskLimit(u64),
    TaskLimit,
    /// The non-zero exit code.
    Exited(i32),
    Crashed(ExitReason),
    /// The `errno` of the failed `exec`.
    NotStarted(i32),
}

impl AbnormalExit {
    /// Returns `None` on success. An exceeded limit takes precedence, because the sandbox then kills the process.
    pub fn from_run(run: &Run, limits: &Limits) -> Option<Self> {
        Some(match (run.exceeded_limit, run.exit_reason) {
            (Some(Limit::Cpu), _) => Self::CpuLimit(limits.cpu_time),
            (Some(Limit::Idle), _) => Self::IdleLimit(limits.idle_time),
            (Some(Limit::Wall), _) => Self::WallLimit(run.usage.wall_time),
            (Some(Limit::Memory), _) => Self::MemoryLimit(limits.memory_bytes),
            (Some(Limit::Output), _) => Self::OutputLimit(limits.output_bytes),
            (Some(Limit::Disk), _) => Self::DiskLimit(limits.disk_bytes),
            (Some(Limit::Tasks), _) => Self::TaskLimit,
            (None, ExitReason::Exited(0)) => return None,
            (None, ExitReason::Exited(code)) => Self::Exited(code),
            (None, ExitReason::NotStarted(errno)) => Self::NotStarted(errno),
            (None, reason) => Self::Crashed(reason),
        })
    }
}

impl fmt::Display for AbnormalExit {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&match *self {
            Self::CpuLimit(limit) => format!("used more than {} of CPU time", format_duration(limit)),
            Self::IdleLimit(limit) => format!("stayed idle for {}, sleeping or waiting", format_duration(limit)),
            Self::WallLimit(elapsed) => format!("was still running after {}", format_duration(elapsed)),
            Self::MemoryLimit(limit) => format!("used more than {} of memory", format_size(limit)),
            Self::OutputLimit(limit) => format!("printed more than {}", format_size(limit)),
            Self::DiskLimit(limit) => {
                let size = format_size(limit);
                format!("wrote more than {size} of files, or nested directories over {MAX_DIRECTORY_DEPTH} deep")
            }
            Self::TaskLimit => format!("started more than {MAX_TASKS} threads or processes"),
            Self::Exited(code) => format!("exited with code {code}"),
            Self::NotStarted(errno) => format!("could not be started: {}", io::Error::from_raw_os_error(errno)),
            Self::Crashed(reason) => describe_crash(reason),
        })
    }
}

fn describe_crash(reason: ExitReason) -> String {
    let crash = reason.to_crash().unwrap_or(Crash { kind: CrashKind::Other, name: None });
    let cause = match crash.kind {
        CrashKind::BadMemoryAccess => " (an invalid index or pointer)",
        CrashKind::Abort => " (a failed assertion or an uncaught exception)",
        CrashKind::DivisionByZero => " (a division by zero)",
        CrashKind::StackOverflow => " (an oversized local array, or infinite recursion)",
        CrashKind::IllegalInstruction => " (often a function with a missing `return`)",
        CrashKind::ForbiddenSyscall => " (32-bit code cannot be sandboxed: submit the source, or a 64-bit build)",
        CrashKind::Other => "",
    };
    match (crash.name, reason) {
        (Some(name), _) => format!("terminated with {name}{cause}"),
        (None, ExitReason::Signalled(code)) if cfg!(windows) => format!("crashed with code {code:#X}"),
        (None, ExitReason::Signalled(signal)) => format!("terminated with signal {signal}"),
        (None, _) => "crashed".into(),
    }
}
