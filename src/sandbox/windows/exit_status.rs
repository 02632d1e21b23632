//! Classifies exit codes. Windows reports a crash as an exit with the exception code.

use windows_sys::Win32::Foundation::*;

use crate::{Crash, CrashKind, ExitReason};

pub const ABORT: NTSTATUS = STATUS_FATAL_APP_EXIT;

/// The exception code of a Visual C++ `throw`.
const CPP_EXCEPTION: NTSTATUS = 0xE06D7363_u32 as NTSTATUS;

/// The older C runtime's `abort` exits with code 3, so it is identified by one of these messages on stderr.
const ABORT_MESSAGES: [&str; 3] = ["Assertion failed", "terminate called", "requested the Runtime to terminate it"];

pub fn classify_exit_code(code: i32, stderr: &[u8]) -> ExitReason {
    let is_in_stderr = |message: &&str| String::from_utf8_lossy(stderr).contains(message);
    match code {
        3 if ABORT_MESSAGES.iter().any(is_in_stderr) => ExitReason::Signalled(ABORT),
        // Loader errors.
        STATUS_DLL_NOT_FOUND => ExitReason::NotStarted(ERROR_MOD_NOT_FOUND as i32),
        STATUS_ENTRYPOINT_NOT_FOUND => ExitReason::NotStarted(ERROR_PROC_NOT_FOUND as i32),
        STATUS_INVALID_IMAGE_FORMAT => ExitReason::NotStarted(ERROR_INVALID_DLL as i32),
        _ if code as u32 >> 16 == 0xC000 || classify_crash(code).name.is_some() => ExitReason::Signalled(code),
        _ => ExitReason::Exited(code),
    }
}

pub fn classify_crash(code: i32) -> Crash {
    use CrashKind::*;

    let (kind, name) = match code {
        STATUS_ACCESS_VIOLATION => (BadMemoryAccess, "an access violation"),
        STATUS_GUARD_PAGE_VIOLATION => (BadMemoryAccess, "a guard page violation"),
        STATUS_HEAP_CORRUPTION => (BadMemoryAccess, "heap corruption"),
        STATUS_STACK_OVERFLOW => (StackOverflow, "a stack overflow"),
        STATUS_INTEGER_DIVIDE_BY_ZERO => (DivisionByZero, "an arithmetic fault"),
        STATUS_INTEGER_OVERFLOW => (Other, "a division that overflows"),
        STATUS_ILLEGAL_INSTRUCTION | STATUS_PRIVILEGED_INSTRUCTION => (IllegalInstruction, "an illegal instruction"),
        STATUS_BREAKPOINT => (IllegalInstruction, "a breakpoint"),
        // The newer C runtime exits with this code on `abort` and on a failed stack check.
        STATUS_STACK_BUFFER_OVERRUN => (Abort, "abort() or an overrun of a local array"),
        ABORT | CPP_EXCEPTION => (Abort, "abort()"),
        _ => return Crash { kind: Other, name: None },
    };
    Crash { kind, name: Some(name) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn crash_is_distinguished_from_exit() {
        let get_kind = |code: u32, stderr| Some(classify_exit_code(code as i32, stderr).to_crash()?.kind);
        assert_eq!(get_kind(0xC0000005, b""), Some(CrashKind::BadMemoryAccess));
        assert_eq!(get_kind(0xC0000ABC, b""), Some(CrashKind::Other));
        assert_eq!(get_kind(3, b"Assertion failed: n > 0"), Some(CrashKind::Abort));
        assert_eq!(classify_exit_code(3, b"n = 0"), ExitReason::Exited(3));
        assert_eq!(classify_exit_code(-1, b""), ExitReason::Exited(-1));
    }
}
