//! A temp directory and the executor that runs programs in it.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::executor::{Execute, ExecutorConfig, RunReport};
use crate::system::Executor;
use crate::{DiskUse, Job, Run, disk_space, temp_directory};

pub(crate) struct Workspace {
    pub executor: Executor,
    pub temp_directory: PathBuf,
    /// Whether `temp_directory` is known to exist and be empty.
    is_clean: bool,
}

impl Workspace {
    pub fn new(config: &ExecutorConfig, suffix: &str) -> Self {
        let mut config = config.clone();
        config.temp_directory.push(suffix);
        let temp_directory = config.temp_directory.clone().into();
        Self { executor: Executor::new(config), temp_directory, is_clean: false }
    }

    pub fn run(&mut self, job: Job, execute: impl FnOnce(&mut Executor) -> io::Result<RunReport>) -> io::Result<Run> {
        self.prepare_directory(job)?;
        let report = execute(&mut self.executor)?;
        self.finish_run(job, report)
    }

    /// The parent of `temp_directory`, which exists before the first run.
    pub fn session_directory(&self) -> &Path {
        self.temp_directory.parent().expect("the temp directory is in the session directory")
    }

    /// Clears the temp directory and writes the files of `job` to it.
    pub fn prepare_directory(&mut self, job: Job) -> io::Result<()> {
        self.write_files(job).map_err(|error| disk_space::explain_error(self.session_directory(), error))
    }

    fn write_files(&mut self, job: Job) -> io::Result<()> {
        if !std::mem::take(&mut self.is_clean) {
            fs::create_dir_all(&self.temp_directory)?;
            temp_directory::clear_directory(&self.temp_directory)?;
        }
        temp_directory::write_job_files(&self.temp_directory, job)
    }

    /// Returns an error if the files that the run left may be incomplete because the disk is full.
    pub fn finish_run(&mut self, job: Job, RunReport { mut run, has_leftover_files }: RunReport) -> io::Result<Run> {
        self.is_clean = !has_leftover_files;
        temp_directory::read_output_files(&self.temp_directory, job, &mut run)?;
        if run.disk_use == DiskUse::None && (has_leftover_files || !job.output_files.is_empty()) {
            run.disk_use = DiskUse::KeptFiles;
        }
        disk_space::check_kept_files(self.session_directory(), &run)?;
        #[cfg(windows)]
        crate::system::undo_text_mode(&mut run);
        Ok(run)
    }
}
