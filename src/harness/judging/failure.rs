//! Structured reasons for a failed run. The report layer formats them.

use sandbox::Side;
use toolchain::{AbnormalExit, CrashSite};

use crate::problem::RejectionReason;

/// All strings are truncated, with control characters escaped.
#[derive(Debug, Clone)]
pub struct Failure {
    pub cause: Cause,
    /// The crash location, if stderr reports one.
    pub crash_site: Option<CrashSite>,
    pub hints: Vec<Hint>,
    pub expected: String,
    pub actual: String,
    /// The last lines of the solution's stderr.
    pub stderr: String,
    /// The last lines exchanged between the solution and the interactor.
    pub transcript: Vec<(Side, String)>,
}

impl Failure {
    /// Creates a failure with every field except `cause` empty.
    pub fn new(cause: Cause) -> Self {
        let (crash_site, hints, expected, actual, stderr, transcript) = Default::default();
        Self { cause, crash_site, hints, expected, actual, stderr, transcript }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Cause {
    /// The solution exited normally, but its output was rejected.
    Rejected(RejectionReason),
    /// The solution did not create the problem's output file `name`.
    NoOutputFile { name: String },
    /// The solution crashed, returned a nonzero exit code or exceeded a limit.
    AbnormalExit(AbnormalExit),
    /// The solution timed out after printing far more bytes than the answer has.
    UnboundedOutput { bytes: u64 },
    /// The solution exited with code 0 and a wrong output, after its runtime reported the crash of a thread.
    ThreadCrash,
    /// `marker` is the runtime's out-of-memory message.
    OutOfMemory { limit: u64, marker: String },
    /// The stack reached the hard limit inherited from the user's shell.
    StackHardLimit { bytes: u64 },
    /// A sanitizer report, with the source line.
    Sanitizer(CrashSite),
    /// The solution and the interactor were both blocked on reading.
    Deadlock,
}

/// Additional diagnostics for the solution's author.
#[derive(Debug, Clone, PartialEq)]
pub enum Hint {
    /// The output was correct, but the exit code was nonzero.
    ReturnZero,
    /// The output was correct, but the solution then crashed.
    OutputWasCorrect,
    /// The output was wrong, and the exit code was nonzero.
    OutputWasWrong,
    /// The solution redirects stdin or stdout to a file that the problem does not use.
    RemoveFreopen,
    /// The problem uses named I/O files, but the solution appears not to open them.
    UseFiles { input: Option<String>, output: Option<String> },
}
