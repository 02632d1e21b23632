//! Reads process state from `/proc`. A process can exit at any time, so read errors are ignored.

use std::collections::HashMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

use rustix::process::{Pid, getpid};

use crate::executor::Activity;
use crate::usage_tracker::Sample;
use crate::{MAX_TASKS, Usage};

/// Returns the processes in the group of `leader`, at most `MAX_TASKS + 1`.
pub fn list_group_pids(leader: Pid, with_children: bool) -> Vec<Pid> {
    if !with_children {
        return vec![leader];
    }
    // SAFETY: the call takes no pointer. rustix's wrapper asserts a nonzero group, which kernel threads lack.
    let is_in_group = |pid: &i32| unsafe { libc::getpgid(*pid) } == leader.as_raw_pid();
    list_ids("/proc").filter(is_in_group).take(MAX_TASKS + 1).filter_map(Pid::from_raw).collect()
}

/// Returns the children of `leader`, which must be single-threaded and have no grandchildren.
pub fn list_forks(leader: Pid) -> Vec<Pid> {
    let leader_pid = leader.as_raw_pid();
    match fs::read_to_string(format!("/proc/{leader_pid}/task/{leader_pid}/children")) {
        Ok(pids) => pids.split_whitespace().filter_map(|pid| Pid::from_raw(pid.parse().ok()?)).collect(),
        // Some kernels are built without the `children` file.
        Err(_) => list_group_pids(leader, true).into_iter().filter(|&pid| pid != leader).collect(),
    }
}

/// The sample's `disk_bytes` counts the bytes that `pids` wrote, including deleted files that are still open.
pub fn sample_processes(pids: &[Pid], temp_directory: &Path) -> Sample {
    // Return early, because a fork bomb keeps growing during measurement.
    if pids.len() > MAX_TASKS {
        return Sample { task_count: pids.len(), ..Sample::default() };
    }

    let mut sample = Sample::default();
    let mut written_bytes = 0;
    let mut deleted_file_sizes = HashMap::new();
    for pid in pids.iter().map(|pid| pid.as_raw_pid()) {
        let Some(mut process) = Stat::read(&format!("/proc/{pid}")) else { continue };
        // The main thread may be waiting for other threads, or may have exited and report no memory.
        if process.thread_count > 1 && !process.is_busy {
            for tid in list_ids(&format!("/proc/{pid}/task")).take(MAX_TASKS) {
                let Some(thread) = Stat::read(&format!("/proc/{pid}/task/{tid}")) else { continue };
                process.page_count = process.page_count.max(thread.page_count);
                if thread.is_busy {
                    process.is_busy = true;
                    break;
                }
            }
        }
        // Shared pages stay allocated after they are unmapped or dropped, but leave the resident count.
        // A process with shared memory is therefore charged for every page fault.
        if process.fault_count > process.page_count && has_shared_memory(pid) {
            process.page_count = process.fault_count;
        }
        sample.cpu_time += Duration::from_secs(process.cpu_ticks) / rustix::param::clock_ticks_per_second() as u32;
        sample.memory_bytes += process.page_count * rustix::param::page_size() as u64;
        sample.task_count += process.thread_count as usize;
        sample.is_busy |= process.is_busy;
        written_bytes += query_written_bytes(pid).unwrap_or(0);
        deleted_file_sizes.extend(list_deleted_files(pid, temp_directory));
    }
    // An in-memory file system reports no writes, and a deleted file may be mapped but not open.
    sample.disk_bytes = (written_bytes.max(0) as u64).max(deleted_file_sizes.values().sum());
    sample
}

/// Returns the exact CPU time and current resident memory of the running process `pid`.
pub fn query_usage(pid: Pid) -> Usage {
    // SAFETY: both calls write only to their arguments, which contain only integers.
    let cpu_time = unsafe {
        let (mut clock, mut cpu_time) = (0, std::mem::zeroed::<libc::timespec>());
        if libc::clock_getcpuclockid(pid.as_raw_pid(), &mut clock) == 0 {
            libc::clock_gettime(clock, &mut cpu_time);
        }
        cpu_time
    };
    let statm = fs::read_to_string(format!("/proc/{}/statm", pid.as_raw_pid()));
    let page_count = statm.ok().and_then(|statm| statm.split(' ').nth(1)?.parse::<u64>().ok());
    Usage {
        cpu_time: Duration::new(cpu_time.tv_sec as u64, cpu_time.tv_nsec as u32),
        memory_bytes: page_count.unwrap_or(0) * rustix::param::page_size() as u64,
        ..Usage::default()
    }
}

/// Classifies non-runnable processes by the system calls that their threads are blocked in.
pub fn query_activity(pids: &[Pid]) -> Activity {
    let (mut is_blocked, mut is_sleeping) = (false, false);
    for pid in pids.iter().map(|pid| pid.as_raw_pid()) {
        for tid in list_ids(&format!("/proc/{pid}/task")).take(MAX_TASKS) {
            let syscall = fs::read_to_string(format!("/proc/{pid}/task/{tid}/syscall"));
            let mut tokens = syscall.as_deref().unwrap_or_default().split_whitespace();
            match (tokens.next().and_then(|number| number.parse().ok()), tokens.next()) {
                (Some(libc::SYS_read | libc::SYS_readv), Some("0x0"))
                | (Some(libc::SYS_write | libc::SYS_writev), Some("0x1")) => is_blocked = true,
                (Some(libc::SYS_nanosleep | libc::SYS_clock_nanosleep), _) => is_sleeping = true,
                _ => {}
            }
        }
    }
    match (is_blocked, is_sleeping) {
        (true, false) => Activity::Blocked,
        (false, true) => Activity::Sleeping,
        _ => Activity::Waiting,
    }
}

pub fn list_children() -> Vec<Pid> {
    let self_pid = getpid().as_raw_pid() as u64;
    let is_child = |pid: &i32| Stat::read(&format!("/proc/{pid}")).is_some_and(|stat| stat.parent_pid == self_pid);
    list_ids("/proc").filter(is_child).filter_map(Pid::from_raw).collect()
}

fn list_ids(directory: &str) -> impl Iterator<Item = i32> + use<> {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

struct Stat {
    is_busy: bool,
    parent_pid: u64,
    /// Includes the CPU time of reaped children.
    cpu_ticks: u64,
    /// Includes the page faults of reaped children.
    fault_count: u64,
    thread_count: u64,
    page_count: u64,
}

impl Stat {
    fn read(directory: &str) -> Option<Self> {
        let line = fs::read(format!("{directory}/stat")).ok()?;
        // The program controls the name before the last `)`, which may contain any bytes.
        let after_name = line.rsplit(|&byte| byte == b')').next()?;
        let fields: Vec<&str> = str::from_utf8(after_name).ok()?.split_whitespace().collect();
        // `number` is the field number in proc_pid_stat(5).
        let parse_field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        Some(Self {
            is_busy: matches!(*fields.first()?, "R" | "D"),
            parent_pid: parse_field(4)?,
            cpu_ticks: (14..=17).map(parse_field).sum::<Option<u64>>()?,
            fault_count: parse_field(10)? + parse_field(11)?,
            thread_count: parse_field(20)?,
            page_count: parse_field(24)?,
        })
    }
}

/// Returns whether `pid` has a shared mapping that is anonymous or of a deleted file other than stdin and stdout.
fn has_shared_memory(pid: i32) -> bool {
    // All threads report the same mappings, but an exited thread reports none.
    let maps = list_ids(&format!("/proc/{pid}/task"))
        .filter_map(|tid| fs::read(format!("/proc/{pid}/task/{tid}/maps")).ok())
        .find(|maps| !maps.is_empty());
    String::from_utf8_lossy(&maps.unwrap_or_default()).lines().any(|line| {
        let mut fields = line.split_whitespace();
        fields.nth(1).is_some_and(|permissions| permissions.ends_with('s'))
            && line.ends_with("(deleted)")
            && fields.nth(3) != Some("/memfd:xiaoha")
    })
}

/// Returns the inode and size of each deleted file that `pid` has open on the device of `temp_directory`.
fn list_deleted_files(pid: i32, temp_directory: &Path) -> impl Iterator<Item = (u64, u64)> {
    let files =
        list_ids(&format!("/proc/{pid}/fd")).filter_map(move |fd| fs::metadata(format!("/proc/{pid}/fd/{fd}")).ok());
    let device = temp_directory.metadata().map(|directory| directory.dev()).ok();
    files
        .filter(move |file| file.nlink() == 0 && Some(file.dev()) == device)
        .map(|file| (file.ino(), file.blocks() * 512))
}

/// Negative if `pid` deleted data that another process wrote.
fn query_written_bytes(pid: i32) -> Option<i64> {
    let counters = fs::read_to_string(format!("/proc/{pid}/io")).ok()?;
    let parse_counter = |name| counters.lines().find_map(|line| line.strip_prefix(name)?.parse::<i64>().ok());
    Some(parse_counter("write_bytes: ")? - parse_counter("cancelled_write_bytes: ")?)
}
