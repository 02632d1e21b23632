//! A built program that is ready to run.

use common::message::Message;
use common::text;
use sandbox::{CrashKind, ExitReason, Job, Limits, Program, Run, Worker};

use crate::cache::CacheEntry;
use crate::diagnostics::{CrashSite, remove_quoted_source};
use crate::error::Result;
use crate::persistent::PersistentRuntime;
use crate::project::{DataFiles, SourceMap};
use crate::syntax::Redirections;

/// How a program ran out of memory before the sandbox stopped it.
#[derive(Debug, PartialEq)]
pub enum MemoryFailure {
    /// The program's runtime printed `marker`.
    Reported {
        marker: String,
    },
    StackOverflow,
    /// The stack reached the hard limit inherited from the user's shell.
    StackHardLimit {
        bytes: u64,
    },
}

/// A program with its limits, and the data needed to interpret its stderr.
pub struct Runnable {
    pub program: Program,
    pub limits: Limits,
    /// The language standard, such as "c++20", if the language has standards.
    pub standard: Option<String>,
    /// Compiler warnings that almost always indicate a bug, each with its source line.
    pub warnings: Vec<Message>,
    /// Notes for the author, shown after the solution's name even if it passes.
    pub notes: Vec<String>,
    /// The display paths of the sources, if the linker selected them.
    pub linked_files: Option<Vec<String>>,
    pub redirections: Redirections,
    /// Substrings of stderr that indicate a failed allocation.
    pub(crate) out_of_memory_markers: Vec<String>,
    /// Prefixes of stderr lines that indicate a crash, regardless of the exit code.
    pub crash_markers: Vec<String>,
    /// Prefixes of stderr lines that indicate the crash of a thread.
    pub(crate) thread_crash_markers: Vec<String>,
    /// Whether the language's integers have arbitrary precision.
    pub has_unbounded_integers: bool,
    pub(crate) is_sanitized: bool,
    pub runtime: Option<PersistentRuntime>,
    pub(crate) data_files: DataFiles,
    pub(crate) source_map: SourceMap,
    /// Prevents eviction of the build from the cache.
    pub(crate) build: Option<CacheEntry>,
}

impl Runnable {
    /// Creates a runnable without build metadata.
    pub(crate) fn new(program: Program, limits: Limits) -> Self {
        Self {
            program,
            limits,
            standard: None,
            warnings: Vec::new(),
            notes: Vec::new(),
            linked_files: None,
            redirections: Redirections::default(),
            out_of_memory_markers: Vec::new(),
            crash_markers: Vec::new(),
            thread_crash_markers: Vec::new(),
            has_unbounded_integers: false,
            is_sanitized: false,
            runtime: None,
            data_files: DataFiles::default(),
            source_map: SourceMap::default(),
            build: None,
        }
    }

    /// Returns a job with the program's limits and data files, and no input.
    pub fn create_job(&self) -> Job<'_> {
        Job { data_files: &self.data_files.files, ..Job::new(&self.program, self.limits) }
    }

    /// Returns how `run` ran out of memory, if it failed that way without exceeding a limit of the sandbox.
    pub fn find_memory_failure(&self, run: &Run) -> Option<MemoryFailure> {
        if run.exceeded_limit.is_some() || run.exit_reason == ExitReason::Exited(0) {
            return None;
        }
        let stderr = String::from_utf8_lossy(&run.stderr);
        let lines = remove_quoted_source(&stderr);
        let is_reported = |marker: &&String| lines.contains(*marker);
        if let Some(marker) = self.out_of_memory_markers.iter().find(is_reported) {
            return Some(MemoryFailure::Reported { marker: marker.trim().into() });
        }
        match run.exit_reason.to_crash()?.kind {
            CrashKind::StackOverflow => Some(MemoryFailure::StackOverflow),
            CrashKind::BadMemoryAccess => {
                let bytes = sandbox::query_max_stack_bytes().filter(|&bytes| run.usage.memory_bytes >= bytes)?;
                Some(MemoryFailure::StackHardLimit { bytes })
            }
            _ => None,
        }
    }

    /// Returns whether `run` exited with code 0, although its runtime reported the crash of a thread.
    pub fn has_thread_crashed(&self, run: &Run) -> bool {
        let is_report =
            |line: &[u8]| self.thread_crash_markers.iter().any(|marker| line.starts_with(marker.as_bytes()));
        run.exit_reason == ExitReason::Exited(0) && run.stderr.split(|&byte| byte == b'\n').any(is_report)
    }

    /// Equivalent to `worker.run(job)` if `job` runs `self.program`. The measured times exclude the runtime's
    /// start-up, so a final verdict must come from a cold start.
    pub fn run_persistent(&self, worker: &mut Worker, job: Job) -> Result<Run> {
        match self.try_run_persistent(worker, job)? {
            Some(run) => Ok(run),
            None => Ok(worker.run(job)?),
        }
    }

    /// Returns `None` if the program needs a cold start.
    pub fn try_run_persistent(&self, worker: &mut Worker, job: Job) -> Result<Option<Run>> {
        let runtime = self.runtime.as_ref().filter(|_| worker.supports_warm_runs());
        let Some(driver) = runtime.and_then(|runtime| runtime.get_driver(&self.program, worker)) else {
            return Ok(None);
        };
        Ok(worker.run_warm(driver, job)?)
    }

    pub fn is_built_from_source(&self) -> bool {
        self.build.is_some()
    }

    /// Parses the crash report in the stderr of a failed `run`.
    pub fn parse_crash_site(&self, run: &Run) -> Option<CrashSite> {
        CrashSite::parse(&run.stderr, &self.source_map)
    }

    /// Returns the last lines of the stderr of `run`, escaped, with the original file names.
    pub fn format_stderr_tail(&self, run: &Run) -> String {
        let (Some(build), Ok(stderr)) = (&self.build, str::from_utf8(&run.stderr)) else {
            return text::format_tail(&run.stderr);
        };
        let stderr = stderr.replace(&*build.directory.join("").to_string_lossy(), "");
        // Python tracebacks start with a frame of the `-c` loader code.
        let is_loader_frame = |line: &&str| line.starts_with("  File \"<string>\"");
        let lines: Vec<&str> = stderr.lines().filter(|line| !is_loader_frame(line)).collect();
        text::format_tail(self.source_map.restore_file_names(&lines.join("\n")).as_bytes())
    }
}
