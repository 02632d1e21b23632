//! Pipes with the same buffer capacity as on Linux.

use std::io::{self, PipeReader, PipeWriter};
use std::ptr::{null, null_mut};

use windows_sys::Win32::System::Pipes::CreatePipe;

use super::ffi::{check_success, take_handle};

/// With the default capacity of 4 KiB, two programs that write in batches would deadlock.
const CAPACITY_BYTES: u32 = 64 << 10;

pub fn pipe() -> io::Result<(PipeReader, PipeWriter)> {
    let (mut reader, mut writer) = (null_mut(), null_mut());
    // SAFETY: `CreatePipe` returns two new handles that have no other owner.
    unsafe {
        check_success(CreatePipe(&mut reader, &mut writer, null(), CAPACITY_BYTES))?;
        Ok((take_handle(reader)?.into(), take_handle(writer)?.into()))
    }
}
