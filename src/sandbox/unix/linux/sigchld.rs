//! Detects child exits through a `signalfd`, which is cheaper than a signal handler.

use std::os::fd::{AsFd, BorrowedFd, FromRawFd, OwnedFd};
use std::{io, mem, ptr};

use super::syscalls::check_result;

/// Readable after a SIGCHLD.
pub struct SigchldFd(OwnedFd);

impl SigchldFd {
    pub fn new() -> io::Result<Self> {
        let signals = set_signal_mask(&[libc::SIGCHLD])?;
        // SAFETY: `signals` is a valid set, and the returned descriptor has no other owner.
        unsafe {
            let fd = libc::signalfd(-1, &signals, libc::SFD_CLOEXEC);
            check_result(fd.into()).map(|()| Self(OwnedFd::from_raw_fd(fd)))
        }
    }

    pub fn consume_signal(&self) -> io::Result<()> {
        rustix::io::read(&self.0, &mut [0; size_of::<libc::signalfd_siginfo>()])?;
        Ok(())
    }
}

impl AsFd for SigchldFd {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

pub fn set_signal_mask(signals: &[libc::c_int]) -> io::Result<libc::sigset_t> {
    // SAFETY: `sigset_t` contains only integers, and all zeros is the empty set.
    unsafe {
        let mut signal_set = mem::zeroed();
        for &signal in signals {
            libc::sigaddset(&mut signal_set, signal);
        }
        check_result(libc::sigprocmask(libc::SIG_SETMASK, &signal_set, ptr::null_mut()).into()).map(|()| signal_set)
    }
}
