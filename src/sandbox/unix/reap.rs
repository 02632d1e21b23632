//! Kills and reaps processes, and collects their resource usage.

use std::time::Duration;
use std::{io, mem};

use rustix::process::{self, Pid, Signal, WaitId, WaitIdOptions, WaitOptions};

use super::platform;
use crate::{ExitReason, Usage};

/// Does not reap `leader`, so its PID cannot be reused before [`kill_group`].
pub fn has_exited(leader: Pid) -> io::Result<bool> {
    let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    Ok(process::waitid(WaitId::Pid(leader), options)?.is_some())
}

/// Kills and reaps the process group of `leader`. The returned `wall_time` is zero.
pub fn kill_group(leader: Pid) -> (ExitReason, Usage) {
    // On macOS, the call fails if the group contains only zombies.
    let _ = process::kill_process_group(leader, Signal::KILL);
    let mut exit_reason = ExitReason::Signalled(libc::SIGKILL);
    let mut total_usage = Usage::default();
    while let Some((pid, status, rusage)) = wait_in_group(leader) {
        total_usage.cpu_time += to_duration(rusage.ru_utime) + to_duration(rusage.ru_stime);
        total_usage.memory_bytes = total_usage.memory_bytes.max(rusage.ru_maxrss as u64 * platform::MAXRSS_UNIT);
        if pid == leader.as_raw_pid() {
            exit_reason = if libc::WIFEXITED(status) {
                ExitReason::Exited(libc::WEXITSTATUS(status))
            } else {
                ExitReason::Signalled(libc::WTERMSIG(status))
            };
        }
    }
    (exit_reason, total_usage)
}

/// Kills every child, including reparented processes that left their group or whose launcher exited.
pub fn kill_orphans() {
    while process::wait(WaitOptions::NOHANG).is_ok() {
        let orphans = platform::list_children();
        if orphans.is_empty() {
            break;
        }
        for orphan in orphans {
            let _ = process::kill_process_group(orphan, Signal::KILL);
            let _ = process::kill_process(orphan, Signal::KILL);
            let _ = process::waitpid(Some(orphan), WaitOptions::empty());
        }
    }
}

fn wait_in_group(leader: Pid) -> Option<(libc::pid_t, libc::c_int, libc::rusage)> {
    let mut status = 0;
    // SAFETY: `rusage` contains only integers, and both pointers are valid for the call.
    // No signal interrupts `wait4`, so an error means that no child remains.
    unsafe {
        let mut rusage = mem::zeroed();
        let pid = libc::wait4(-leader.as_raw_pid(), &mut status, 0, &mut rusage);
        (pid > 0).then_some((pid, status, rusage))
    }
}

fn to_duration(time: libc::timeval) -> Duration {
    Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000)
}
