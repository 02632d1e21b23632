//! Detects message boxes. A Visual Studio Debug build opens one on an out-of-range index and blocks until it is closed.

use std::ptr::{null, null_mut};

use windows_sys::Win32::UI::WindowsAndMessaging::{
    FindWindowExW, GetDlgItem, GetWindowThreadProcessId, InternalGetWindowText,
};
use windows_sys::w;

use super::process::Process;

/// The control ID of the label that contains the message text.
const MESSAGE_LABEL_ID: i32 = 0xFFFF;

/// Returns the text of an open message box that belongs to one of `processes`.
pub fn find_text(processes: &[Process]) -> Option<String> {
    let mut dialog = null_mut();
    loop {
        let (mut owner_id, mut text) = (0, [0; 2048]);
        // SAFETY: these calls return an error for a destroyed window, and receive the length of `text`.
        unsafe {
            dialog = FindWindowExW(null_mut(), dialog, w!("#32770"), null());
            if dialog.is_null() {
                return None;
            }
            GetWindowThreadProcessId(dialog, &mut owner_id);
            if processes.iter().any(|process| process.id == owner_id) {
                let label = GetDlgItem(dialog, MESSAGE_LABEL_ID);
                let length = InternalGetWindowText(label, text.as_mut_ptr(), text.len() as i32);
                if length > 0 {
                    return Some(String::from_utf16_lossy(&text[..length as usize]));
                }
            }
        }
    }
}
