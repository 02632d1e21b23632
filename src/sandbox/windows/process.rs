//! Spawns a process in a job object and queries its state.

use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::ptr::{null, null_mut};
use std::time::Duration;

use windows_sys::Win32::Foundation::{HANDLE, HANDLE_FLAG_INHERIT, SetHandleInformation, WAIT_OBJECT_0, WAIT_TIMEOUT};
use windows_sys::Win32::System::ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::Threading::*;
use windows_sys::Win32::UI::WindowsAndMessaging::SW_HIDE;

use super::command::Command;
use super::ffi::{check_success, take_handle};

pub struct Process {
    handle: OwnedHandle,
    pub id: u32,
}

/// Resident set size.
pub struct MemoryUsage {
    pub current_bytes: u64,
    pub peak_bytes: u64,
}

impl Process {
    /// Creates the process atomically in the job `job_handle`, so it can never outlive this process. It inherits only
    /// `streams`, and no handle of another run. The inner error is the OS error code of `CreateProcessW`.
    pub fn spawn(
        mut command: Command,
        job_handle: HANDLE,
        streams: [OwnedHandle; 3],
        spawns_children: bool,
    ) -> io::Result<Result<Self, i32>> {
        let (job_handles, handles) = ([job_handle], streams.each_ref().map(AsRawHandle::as_raw_handle));
        for handle in handles {
            // SAFETY: the handle is open.
            check_success(unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) })?;
        }
        let mut attributes = AttributeList::new(&[
            (PROC_THREAD_ATTRIBUTE_JOB_LIST, &job_handles),
            (PROC_THREAD_ATTRIBUTE_HANDLE_LIST, &handles),
        ])?;
        let startup_info = STARTUPINFOEXW {
            StartupInfo: STARTUPINFOW {
                cb: size_of::<STARTUPINFOEXW>() as u32,
                dwFlags: STARTF_USESTDHANDLES | STARTF_USESHOWWINDOW | STARTF_FORCEOFFFEEDBACK,
                wShowWindow: SW_HIDE as u16,
                hStdInput: handles[0],
                hStdOutput: handles[1],
                hStdError: handles[2],
                ..Default::default()
            },
            lpAttributeList: attributes.as_mut_ptr(),
        };
        // Without a console, `getch()` does not block, but each child would open a console window. So with
        // `spawns_children` the program shares this process's console. Neither mode receives Ctrl-C.
        let console_flags = if spawns_children { CREATE_NEW_PROCESS_GROUP } else { DETACHED_PROCESS };
        let mut process_info = PROCESS_INFORMATION::default();
        // SAFETY: the strings are null-terminated, and every pointee outlives the call.
        let result = check_success(unsafe {
            CreateProcessW(
                command.executable.as_ptr(),
                command.command_line.as_mut_ptr(),
                null(),
                null(),
                true.into(),
                console_flags | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT,
                command.environment.as_ptr().cast(),
                command.directory.as_ptr(),
                (&raw const startup_info).cast(),
                &mut process_info,
            )
        });
        if let Err(error) = result {
            return error.raw_os_error().map(Err).ok_or(error);
        }
        // SAFETY: `CreateProcessW` returned two new handles that have no other owner.
        let (handle, _thread) = unsafe { (take_handle(process_info.hProcess)?, take_handle(process_info.hThread)?) };
        Ok(Ok(Self { handle, id: process_info.dwProcessId }))
    }

    pub fn open(id: u32) -> io::Result<Self> {
        let rights = PROCESS_QUERY_INFORMATION | PROCESS_SYNCHRONIZE;
        // SAFETY: `OpenProcess` returns a new handle or null.
        Ok(Self { handle: unsafe { take_handle(OpenProcess(rights, false.into(), id))? }, id })
    }

    pub fn handle(&self) -> HANDLE {
        self.handle.as_raw_handle()
    }

    pub fn wait_with_timeout(&self, timeout: Duration) -> io::Result<bool> {
        // SAFETY: the handle is open.
        match unsafe { WaitForSingleObject(self.handle(), timeout.as_micros().div_ceil(1000) as u32) } {
            WAIT_OBJECT_0 => Ok(true),
            WAIT_TIMEOUT => Ok(false),
            _ => Err(io::Error::last_os_error()),
        }
    }

    /// Waits up to 60 s for a process whose termination has been requested.
    pub fn wait_for_termination(&self) -> io::Result<()> {
        let has_exited = self.wait_with_timeout(Duration::from_secs(60))?;
        has_exited.then_some(()).ok_or_else(|| io::Error::other("a terminated process did not exit within 60 s"))
    }

    pub fn query_exit_code(&self) -> io::Result<i32> {
        let mut exit_code = 0;
        // SAFETY: the handle is open, and the pointer is valid for the call.
        check_success(unsafe { GetExitCodeProcess(self.handle(), &mut exit_code) })?;
        Ok(exit_code as i32)
    }

    /// `peak_bytes` remains available after exit. Both fields are 0 if the query fails.
    pub fn query_memory_usage(&self) -> MemoryUsage {
        let mut counters = PROCESS_MEMORY_COUNTERS::default();
        let size = size_of_val(&counters) as u32;
        // SAFETY: the call writes at most `size` bytes.
        unsafe { K32GetProcessMemoryInfo(self.handle(), &mut counters, size) };
        MemoryUsage { current_bytes: counters.WorkingSetSize as u64, peak_bytes: counters.PeakWorkingSetSize as u64 }
    }
}

/// A `PROC_THREAD_ATTRIBUTE_LIST` for a new process. It borrows the handle lists that it points to.
struct AttributeList<'a> {
    buffer: Vec<usize>,
    _lists: std::marker::PhantomData<&'a [HANDLE]>,
}

impl<'a> AttributeList<'a> {
    fn new(lists: &[(u32, &'a [HANDLE])]) -> io::Result<Self> {
        let (list_count, mut size) = (lists.len() as u32, 0);
        // SAFETY: the first call only queries `size`, and the second receives a buffer of `size` bytes.
        let mut attributes = unsafe {
            InitializeProcThreadAttributeList(null_mut(), list_count, 0, &mut size);
            let mut buffer = vec![0usize; size.div_ceil(size_of::<usize>())];
            check_success(InitializeProcThreadAttributeList(buffer.as_mut_ptr().cast(), list_count, 0, &mut size))?;
            Self { buffer, _lists: Default::default() }
        };
        for &(key, list) in lists {
            let (attribute_list, value, size) = (attributes.as_mut_ptr(), list.as_ptr().cast(), size_of_val(list));
            // SAFETY: `list` outlives `attributes`.
            check_success(unsafe {
                UpdateProcThreadAttribute(attribute_list, 0, key as usize, value, size, null_mut(), null())
            })?;
        }
        Ok(attributes)
    }

    fn as_mut_ptr(&mut self) -> LPPROC_THREAD_ATTRIBUTE_LIST {
        self.buffer.as_mut_ptr().cast()
    }
}

impl Drop for AttributeList<'_> {
    fn drop(&mut self) {
        // SAFETY: the buffer was initialised.
        unsafe { DeleteProcThreadAttributeList(self.as_mut_ptr()) }
    }
}
