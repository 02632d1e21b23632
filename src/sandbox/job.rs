//! The specification of a program and of one run.

use std::ffi::OsString;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::Limits;

/// Paths are `OsString`s because serde rejects a `PathBuf` that is not UTF-8.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Program {
    /// The executable's absolute path, then its arguments.
    pub argv: Vec<OsString>,
    /// `NAME=value` entries. `HOME` and `TMPDIR` are added, set to the temp directory.
    pub env: Vec<OsString>,
    /// The files and directories that the program may read and execute. Missing paths are ignored.
    pub readable_paths: Vec<OsString>,
    /// `None` means the temp directory.
    pub working_directory: Option<OsString>,
    pub spawns_children: bool,
    /// Whether the program may read `/proc/self`, which runtimes and sanitizers require. Slows each spawn.
    pub reads_proc_self: bool,
}

/// The parameters of one run.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub program: &'a Program,
    pub limits: Limits,
    /// Appended to `program.argv`.
    pub args: &'a [String],
    pub input: &'a [u8],
    /// Written to the otherwise empty temp directory.
    pub files: &'a [(PathBuf, Vec<u8>)],
    /// The program's own files, written to the temp directory before `files`.
    pub data_files: &'a [(PathBuf, Vec<u8>)],
    /// Empty directories to create in the temp directory.
    pub directories: &'a [PathBuf],
    /// Files to read from the temp directory after the run, into [`Run::output_files`](crate::Run::output_files).
    pub output_files: &'a [PathBuf],
    /// Whether stderr is redirected to stdout, so that its middle is not truncated.
    pub merges_streams: bool,
    /// Whether to compute [`Run::has_read_input`](crate::Run::has_read_input).
    pub tracks_reads: bool,
}

impl<'a> Job<'a> {
    pub fn new(program: &'a Program, limits: Limits) -> Self {
        Self {
            program,
            limits,
            args: &[],
            input: &[],
            files: &[],
            data_files: &[],
            directories: &[],
            output_files: &[],
            merges_streams: false,
            tracks_reads: false,
        }
    }
}
