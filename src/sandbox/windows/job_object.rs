//! A job object: the processes of one run, accounted and terminated as a group.

use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::ptr::{null, null_mut};
use std::time::Duration;

use windows_sys::Win32::Foundation::{HANDLE, INVALID_HANDLE_VALUE, STATUS_QUOTA_EXCEEDED};
use windows_sys::Win32::System::IO::{CreateIoCompletionPort, GetQueuedCompletionStatus};
use windows_sys::Win32::System::JobObjects::*;
use windows_sys::Win32::System::SystemServices::JOB_OBJECT_MSG_JOB_MEMORY_LIMIT;

use super::ffi::{check_success, take_handle};
use super::process::Process;
use crate::{Limits, MAX_TASKS};

/// Added to `Limits::memory_bytes` for the job's commit limit. The monitor limits resident memory; the job limits
/// committed memory, of which runtimes request far more than they touch.
const COMMIT_HEADROOM_BYTES: u64 = 2 << 30;

/// One above `MAX_TASKS`, so the monitor detects the excess before process creation fails.
const MAX_PROCESSES: usize = MAX_TASKS + 1;

pub struct JobObject {
    handle: OwnedHandle,
    /// Receives the job's notifications.
    completion_port: OwnedHandle,
}

/// `JOBOBJECT_BASIC_PROCESS_ID_LIST`, with capacity for `MAX_PROCESSES` IDs.
#[repr(C)]
struct ProcessIds {
    assigned_count: u32,
    listed_count: u32,
    ids: [usize; MAX_PROCESSES],
}

impl JobObject {
    pub fn new(limits: &Limits) -> io::Result<Self> {
        // SAFETY: both calls return a new handle or null, and their pointer arguments are optional.
        let job = unsafe {
            Self {
                handle: take_handle(CreateJobObjectW(null(), null()))?,
                completion_port: take_handle(CreateIoCompletionPort(INVALID_HANDLE_VALUE, null_mut(), 0, 1))?,
            }
        };
        let basic_limits = JOBOBJECT_BASIC_LIMIT_INFORMATION {
            LimitFlags: JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
                | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION
                | JOB_OBJECT_LIMIT_ACTIVE_PROCESS
                | JOB_OBJECT_LIMIT_JOB_MEMORY,
            ActiveProcessLimit: MAX_PROCESSES as u32,
            ..Default::default()
        };
        let commit_limit = limits.memory_bytes.saturating_add(COMMIT_HEADROOM_BYTES);
        let extended_limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION {
            BasicLimitInformation: basic_limits,
            JobMemoryLimit: commit_limit.try_into().unwrap_or(usize::MAX),
            ..Default::default()
        };
        job.set_information(JobObjectExtendedLimitInformation, &extended_limits)?;
        let association = JOBOBJECT_ASSOCIATE_COMPLETION_PORT {
            CompletionKey: null_mut(),
            CompletionPort: job.completion_port.as_raw_handle(),
        };
        job.set_information(JobObjectAssociateCompletionPortInformation, &association)?;
        Ok(job)
    }

    pub fn handle(&self) -> HANDLE {
        self.handle.as_raw_handle()
    }

    /// Includes the processes that have exited.
    pub fn query_cpu_time(&self) -> io::Result<Duration> {
        let mut accounting = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        self.query_information(JobObjectBasicAccountingInformation, &mut accounting)?;
        Ok(Duration::from_nanos((accounting.TotalUserTime + accounting.TotalKernelTime) as u64 * 100))
    }

    pub fn list_processes(&self) -> io::Result<Vec<Process>> {
        let mut id_list = ProcessIds { assigned_count: 0, listed_count: 0, ids: [0; MAX_PROCESSES] };
        // If `ids` is too short, the query fails but still returns a prefix of the list.
        self.query_information(JobObjectBasicProcessIdList, &mut id_list)
            .or_else(|error| if id_list.listed_count > 0 { Ok(()) } else { Err(error) })?;
        let ids = id_list.ids.iter().take(id_list.listed_count as usize);
        // A process may have exited since the query, and its ID may have been reused outside the job.
        Ok(ids.flat_map(|&id| Process::open(id as u32)).filter(|process| self.contains_process(process)).collect())
    }

    /// Returns whether an allocation failed because of the job's commit limit.
    pub fn exceeded_memory_limit(&self) -> bool {
        let poll_message = || {
            let (completion_port, mut message) = (self.completion_port.as_raw_handle(), 0);
            // SAFETY: the pointers are valid for the call.
            let status =
                unsafe { GetQueuedCompletionStatus(completion_port, &mut message, &mut 0, &mut null_mut(), 0) };
            (status != 0).then_some(message)
        };
        std::iter::from_fn(poll_message).any(|message| message == JOB_OBJECT_MSG_JOB_MEMORY_LIMIT)
    }

    /// Terminates every process, and waits until all have exited and closed their files.
    pub fn terminate_processes(&self) -> io::Result<()> {
        // SAFETY: the handle is open.
        check_success(unsafe { TerminateJobObject(self.handle(), STATUS_QUOTA_EXCEEDED as u32) })?;
        self.list_processes()?.iter().try_for_each(Process::wait_for_termination)
    }

    fn contains_process(&self, process: &Process) -> bool {
        let mut is_member = 0;
        // SAFETY: both handles are open, and the pointer is valid for the call.
        unsafe { IsProcessInJob(process.handle(), self.handle(), &mut is_member) };
        is_member != 0
    }

    fn set_information<T>(&self, class: JOBOBJECTINFOCLASS, value: &T) -> io::Result<()> {
        let (value, size) = (std::ptr::from_ref(value).cast(), size_of::<T>() as u32);
        // SAFETY: the call reads at most `size` bytes.
        check_success(unsafe { SetInformationJobObject(self.handle(), class, value, size) })
    }

    /// `T` must contain only integers, so that any bit pattern is valid.
    fn query_information<T>(&self, class: JOBOBJECTINFOCLASS, value: &mut T) -> io::Result<()> {
        let (value, size) = (std::ptr::from_mut(value).cast(), size_of::<T>() as u32);
        // SAFETY: the call writes at most `size` bytes.
        check_success(unsafe { QueryInformationJobObject(self.handle(), class, value, size, null_mut()) })
    }
}
