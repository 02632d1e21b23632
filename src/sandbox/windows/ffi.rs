//! Conversions of Win32 arguments and return values.

use std::ffi::OsStr;
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{FromRawHandle, OwnedHandle};

use windows_sys::Win32::Foundation::HANDLE;
use windows_sys::core::BOOL;

/// Encodes `text` as null-terminated UTF-16.
pub fn encode_wide(text: impl AsRef<OsStr>) -> Vec<u16> {
    text.as_ref().encode_wide().chain([0]).collect()
}

pub fn check_success(status: BOOL) -> io::Result<()> {
    if status == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// # Safety
///
/// `handle` must be the return value of a Win32 call: null, or an open handle that has no other owner.
pub unsafe fn take_handle(handle: HANDLE) -> io::Result<OwnedHandle> {
    check_success((!handle.is_null()).into())?;
    // SAFETY: the caller guarantees exclusive ownership of `handle`.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}
