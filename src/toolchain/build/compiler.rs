//! Runs a compiler and caches its output files.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use common::text;
use sandbox::{Job, Limits, Program, Worker};

use super::invocation::CommandFactory;
use crate::abnormal_exit::AbnormalExit;
use crate::cache::dependencies::{self, Dependencies};
use crate::cache::{BuildMetadata, Cache, CacheEntry, VacantEntry};
use crate::error::{BuildError, Result};

pub const DEFAULT_COMPILE_TIME: Duration = Duration::from_secs(15);
pub const COMPILER_MEMORY_BYTES: u64 = 2 << 30;

pub struct Compiler<'a> {
    pub commands: CommandFactory<'a>,
    pub cache: &'a Cache,
}

/// The result of one compiler run. The output files are in the worker's temp directory.
pub struct CompilerRun {
    pub exit: Option<AbnormalExit>,
    pub output: String,
    header_list: Vec<u8>,
    start_time: SystemTime,
    /// The build inherits the dependencies of the prelude.
    pub prelude: Option<Arc<CacheEntry>>,
    /// The indexes of the sources that the linker selected from a `LinkPlan`.
    pub linked_indexes: Vec<usize>,
}

impl CompilerRun {
    /// Adds the warnings and dependencies of `object_run`, which compiled an input of this run.
    pub fn merge_from(&mut self, object_run: &Self) {
        self.output += &object_run.output;
        self.header_list.extend([b"\n", &object_run.header_list[..]].concat());
        self.start_time = self.start_time.min(object_run.start_time);
        self.prelude = self.prelude.take().or_else(|| object_run.prelude.clone());
    }
}

impl Compiler<'_> {
    /// The cache key covers `files`, the language's fingerprint and the caller's extra `settings`.
    pub fn find_cached_build(&self, files: &[(PathBuf, Vec<u8>)], settings: &str) -> Result<CacheEntry, VacantEntry> {
        let sizes: Vec<_> = files.iter().map(|(name, bytes)| (name, bytes.len())).collect();
        let mut hasher = blake3::Hasher::new();
        hasher.update(format!("{:?}", (self.commands.compute_fingerprint(), settings, sizes)).as_bytes());
        for (_, bytes) in files {
            hasher.update(bytes);
        }
        self.cache.find_valid_entry(&hasher.finalize())
    }

    /// `time_multiplier` scales the CPU and idle limits.
    pub fn get_limits(&self, time_multiplier: u32) -> Limits {
        let cpu_time = self.commands.language.compile_time.unwrap_or(DEFAULT_COMPILE_TIME) * time_multiplier;
        let idle_time = cpu_time / 3;
        Limits {
            cpu_time,
            idle_time,
            memory_bytes: COMPILER_MEMORY_BYTES,
            output_bytes: 4 << 20,
            disk_bytes: 512 << 20,
        }
    }

    pub fn run(
        &self,
        worker: &mut Worker,
        command: &Program,
        files: &[(PathBuf, Vec<u8>)],
        time_multiplier: u32,
    ) -> Result<CompilerRun> {
        let (limits, start_time) = (self.get_limits(time_multiplier), SystemTime::now());
        let output_files = &[dependencies::HEADER_LIST_FILE.into()];
        let mut run = worker.run(Job { files, output_files, merges_streams: true, ..Job::new(command, limits) })?;
        let exit = AbnormalExit::from_run(&run, &limits);
        let output = String::from_utf8_lossy(&run.stdout).into_owned();
        match exit {
            None | Some(AbnormalExit::DiskLimit(_)) => {}
            Some(exit @ AbnormalExit::NotStarted(_)) => {
                return Err(BuildError::CompilerNotStarted { compiler: command.argv[0].clone().into(), exit }.into());
            }
            // A compiler deletes its partial output, so the disk may no longer be full. A source can forge the message.
            Some(_) if output.contains("No space left on device") && !worker.has_free_bytes(limits.disk_bytes) => {
                return Err(BuildError::DiskFull(worker.temp_directory().into()).into());
            }
            Some(_) => check_disk_space(worker)?,
        }
        let header_list = run.output_files.remove(0).unwrap_or_default();
        Ok(CompilerRun { exit, output, header_list, start_time, prelude: None, linked_indexes: Vec::new() })
    }

    /// Caches the output files of the last run of `worker`.
    pub fn store_build(
        &self,
        worker: &Worker,
        vacant_entry: &VacantEntry,
        compiler_run: &CompilerRun,
        metadata: BuildMetadata,
    ) -> Result<CacheEntry> {
        let mut dependencies = Dependencies::default();
        dependencies.add_headers(&compiler_run.header_list, compiler_run.start_time);
        for library in &self.commands.libraries {
            dependencies.add_library_path(library, compiler_run.start_time);
        }
        if let Some(prelude) = &compiler_run.prelude {
            dependencies.extend_from(&prelude.metadata.dependencies);
        }
        let metadata = BuildMetadata { dependencies, linked_indexes: compiler_run.linked_indexes.clone(), ..metadata };
        self.cache.store_entry(&vacant_entry.0, worker.temp_directory(), &metadata)
    }

    /// Builds a built-in source into `vacant_entry`. A compile error is returned as a `BuildError`.
    pub fn build_builtin(
        &self,
        worker: &mut Worker,
        vacant_entry: &VacantEntry,
        command: &Program,
        files: &[(PathBuf, Vec<u8>)],
    ) -> Result<CacheEntry> {
        let compiler_run = self.run(worker, command, files, 4)?;
        if let Some(exit) = compiler_run.exit {
            let output = text::format_head(compiler_run.output.as_bytes());
            return Err(BuildError::BuiltinCompileFailed { exit, output }.into());
        }
        self.store_build(worker, vacant_entry, &compiler_run, BuildMetadata::default())
    }
}

/// Returns an error if the disk is full, so that the failure is not attributed to the source or the toolchain.
pub fn check_disk_space(worker: &Worker) -> Result<()> {
    if worker.is_disk_full() { Err(BuildError::DiskFull(worker.temp_directory().into()).into()) } else { Ok(()) }
}
