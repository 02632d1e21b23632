//! A sandbox: a temp directory and a pool of workers.

use std::path::{Path, PathBuf};
use std::{io, thread};

use common::CancellationToken;
use tempfile::TempDir;

use crate::executor::{AccessRules, ExecutorConfig};
use crate::{Worker, system};

/// Access rules for programs. [`Self::new`] fails unless the OS supports sandboxing.
pub struct SandboxPolicy(AccessRules);

impl SandboxPolicy {
    /// `private_paths` stay unreadable even inside a readable directory.
    /// `max_landlock_version` caps the Landlock ABI version, to emulate an older kernel.
    pub fn new(private_paths: &[PathBuf], max_landlock_version: Option<i32>) -> io::Result<Self> {
        let landlock_version = system::query_landlock_version(max_landlock_version.unwrap_or(i32::MAX))?;
        let private_paths = private_paths.iter().filter_map(|path| path.canonicalize().ok());
        Ok(Self(AccessRules { landlock_version, private_paths: private_paths.map(Into::into).collect() }))
    }
}

pub struct Sandbox {
    workers: Vec<Worker>,
    session_directory: TempDir,
}

impl Sandbox {
    /// If `policy` is `None`, programs are still limited and measured.
    ///
    /// `launcher_path` is an executable whose `main` begins with [`serve_if_launcher`](crate::serve_if_launcher). It
    /// defaults to the current executable. `cancellation` kills every running program and fails all later runs.
    pub fn new(
        worker_count: usize,
        mut policy: Option<SandboxPolicy>,
        launcher_path: Option<&Path>,
        cancellation: &CancellationToken,
    ) -> io::Result<Self> {
        let session_directory = system::create_session()?;
        let directory = session_directory.path();
        if let Some(SandboxPolicy(rules)) = &mut policy {
            rules.private_paths.push(directory.into());
        }
        let workers_per_core = worker_count.div_ceil(thread::available_parallelism()?.get()) as u32;
        let create_worker = |index| {
            Worker::new(ExecutorConfig {
                session_directory: directory.into(),
                temp_directory: directory.join(format!("worker-{index}")).into(),
                launcher_path: launcher_path.map(Into::into),
                policy: policy.as_ref().map(|policy| policy.0.clone()),
                workers_per_core,
                cancellation: cancellation.clone(),
            })
        };
        Ok(Self { workers: (0..worker_count).map(create_worker).collect(), session_directory })
    }

    pub fn workers(&mut self) -> &mut [Worker] {
        &mut self.workers
    }

    /// On Unix, the directory is deleted even if this process is killed.
    pub fn temp_directory(&self) -> &Path {
        self.session_directory.path()
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        self.workers.iter_mut().for_each(Worker::disconnect);
    }
}
