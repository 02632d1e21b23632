//! Performs the system calls that a seccomp filter forwards to the launcher: changes of a file's metadata, and C's
//! `tmpfile`, which ignores `TMPDIR` and opens an unnamed file in `/tmp`, where programs cannot write.

use std::mem;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::path::Path;

use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;

use super::file_metadata;
use super::syscalls::FilterKey;

pub struct SyscallListener {
    pub(super) fd: OwnedFd,
    pub(super) filter_key: FilterKey,
}

impl SyscallListener {
    /// Handles one request, and returns whether it was for an unnamed file. The ioctls fail only if the program has
    /// exited or has too many open files.
    pub fn handle_request(&self, temp_directory: &Path) -> bool {
        // SAFETY: the struct contains only integers.
        let mut request: libc::seccomp_notif = unsafe { mem::zeroed() };
        // SAFETY: the ioctl receives the struct type that it expects.
        if unsafe { libc::ioctl(self.fd.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &mut request) } < 0 {
            return false;
        }
        let is_tmpfile = libc::c_long::from(request.data.nr) == libc::SYS_openat;
        let result = match is_tmpfile {
            true => self.create_tmpfile(request.id, temp_directory),
            false => file_metadata::change_metadata(&request, temp_directory, self.filter_key).map(|()| 0),
        };
        let (val, error) = result.map_or_else(|errno| (0, -errno.raw_os_error()), |value| (value.into(), 0));
        let response = libc::seccomp_notif_resp { id: request.id, val, error, flags: 0 };
        // SAFETY: the ioctl receives the struct type that it expects.
        unsafe { libc::ioctl(self.fd.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &response) };
        is_tmpfile
    }

    /// Returns the file's descriptor in the program.
    fn create_tmpfile(&self, request_id: u64, temp_directory: &Path) -> Result<i32, Errno> {
        // Omit `O_EXCL`, or the filter would forward this call to the listener too.
        let flags = OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC;
        let file = rustix::fs::open(temp_directory, flags, Mode::RUSR | Mode::WUSR)?;
        // SAFETY: the struct contains only integers, and is the type that the ioctl expects.
        let fd = unsafe {
            let request = libc::seccomp_notif_addfd { id: request_id, srcfd: file.as_raw_fd() as u32, ..mem::zeroed() };
            libc::ioctl(self.fd.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_ADDFD, &request)
        };
        if fd < 0 { Err(Errno::MFILE) } else { Ok(fd) }
    }
}

impl AsFd for SyscallListener {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.fd.as_fd()
    }
}
