//! Thread count, scheduling state and CPU time of a set of processes.

use std::io;
use std::time::Duration;

use windows_sys::Wdk::System::SystemInformation::{NtQuerySystemInformation, SystemProcessInformation};
use windows_sys::Win32::Foundation::STATUS_INFO_LENGTH_MISMATCH;
use windows_sys::Win32::System::WindowsProgramming::{SYSTEM_PROCESS_INFORMATION, SYSTEM_THREAD_INFORMATION};

use super::process::Process;

/// The thread states Ready, Running, Standby, Transition and DeferredReady.
const RUNNABLE_STATES: [u32; 5] = [1, 2, 3, 6, 7];
const WAITING_STATE: u32 = 5;
/// The wait reasons of a thread that is blocked on reading a page from disk.
const PAGE_IN_WAIT_REASONS: [u32; 2] = [2, 9];

#[derive(Default)]
pub struct ThreadStats {
    pub thread_count: usize,
    /// Whether any thread is running, runnable or blocked on a page-in.
    pub is_busy: bool,
    /// Total CPU time of the live threads. Wine reports this, although it has no job accounting.
    pub cpu_time: Duration,
}

impl ThreadStats {
    /// Takes a few milliseconds, because the query returns every thread on the system.
    pub fn collect(processes: &[Process]) -> io::Result<Self> {
        let buffer = query_system_processes()?;
        let mut stats = Self::default();
        let mut entry = buffer.as_ptr().cast::<SYSTEM_PROCESS_INFORMATION>();
        loop {
            // SAFETY: `buffer` has at least one entry, and each entry has the offset of the next.
            let process = unsafe { entry.read_unaligned() };
            if processes.iter().any(|candidate| candidate.id as usize == process.UniqueProcessId.addr()) {
                let first_thread = entry.wrapping_add(1).cast::<SYSTEM_THREAD_INFORMATION>();
                for index in 0..process.NumberOfThreads as usize {
                    // SAFETY: each process entry is followed by `NumberOfThreads` thread entries.
                    stats.add_thread(&unsafe { first_thread.add(index).read_unaligned() });
                }
            }
            if process.NextEntryOffset == 0 {
                return Ok(stats);
            }
            entry = entry.wrapping_byte_add(process.NextEntryOffset as usize);
        }
    }

    fn add_thread(&mut self, thread: &SYSTEM_THREAD_INFORMATION) {
        let [kernel_time, user_time, _creation_time] = thread.Reserved1;
        self.thread_count += 1;
        self.cpu_time += Duration::from_nanos((kernel_time + user_time) as u64 * 100);
        self.is_busy |= RUNNABLE_STATES.contains(&thread.ThreadState)
            || thread.ThreadState == WAITING_STATE && PAGE_IN_WAIT_REASONS.contains(&thread.WaitReason);
    }
}

fn query_system_processes() -> io::Result<Vec<u64>> {
    let mut buffer_size = 1u32 << 20;
    loop {
        let mut buffer = vec![0u64; buffer_size as usize / 8];
        // SAFETY: the call writes at most `buffer_size` bytes.
        let status = unsafe {
            NtQuerySystemInformation(SystemProcessInformation, buffer.as_mut_ptr().cast(), buffer_size, &mut 0)
        };
        match status {
            0.. => return Ok(buffer),
            STATUS_INFO_LENGTH_MISMATCH if buffer_size < 1 << 30 => buffer_size *= 2,
            _ => return Err(io::Error::other(format!("cannot list threads ({status:#X})"))),
        }
    }
}
