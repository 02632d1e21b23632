//! The language table, build cache and sandbox used to build and run programs.

use std::path::{Path, PathBuf};
use std::{env, io, thread};

use common::RunContext;
use common::units::parse_size;
use harness::problem::Problem;
use harness::workers::Workers;
use sandbox::{Sandbox, SandboxPolicy};
use toolchain::{Builder, Cache, Languages};

use crate::config::SessionConfig;
use crate::error::{EnvironmentError, Result};

const DEFAULT_CACHE_BYTES: u64 = 1 << 30;

pub struct BuildEnvironment {
    pub languages: Languages,
    /// Declared before `sandbox` so that `cache` is dropped first: the sandbox's temp directory may contain the cache.
    pub cache: Cache,
    pub cache_directory: Option<PathBuf>,
    sandbox: Sandbox,
    private_paths: Vec<PathBuf>,
    readable_paths: Vec<PathBuf>,
}

impl BuildEnvironment {
    /// No program may read `private_paths`. The sandbox is required only if `runs_user_solutions` is set or `problem`
    /// has jury programs.
    pub fn open(
        config: &SessionConfig,
        context: &RunContext,
        problem: &Problem,
        mut private_paths: Vec<PathBuf>,
        runs_user_solutions: bool,
    ) -> Result<Self> {
        let find_default_file =
            || Some(find_user_directory("XDG_CONFIG_HOME", ".config")?.join("xiaoha/languages.toml"));
        let languages_file = config.languages_file.clone().or_else(|| find_default_file().filter(|file| file.exists()));
        let languages = Languages::load(languages_file.as_deref())?;
        let cache_directory = (config.cache_directory.clone())
            .or_else(|| read_path_variable("XIAOHA_CACHE"))
            .or_else(|| Some(find_user_directory("XDG_CACHE_HOME", ".cache")?.join("xiaoha")));
        private_paths.extend(cache_directory.iter().cloned().chain(env::home_dir()));

        let max_landlock_version = env::var("XIAOHA_LANDLOCK").ok().map(|version| version.parse());
        let max_landlock_version = max_landlock_version.transpose().map_err(EnvironmentError::LandlockVersion)?;
        let policy = match SandboxPolicy::new(&private_paths, max_landlock_version) {
            _ if config.no_sandbox => None,
            Err(_) if !runs_user_solutions && problem.iter_program_paths().next().is_none() => None,
            policy => Some(policy.map_err(EnvironmentError::SandboxUnavailable)?),
        };
        let sandbox = Sandbox::new(count_jobs(config)?, policy, config.launcher.as_deref(), &context.cancellation)
            .map_err(EnvironmentError::TempDirectory)?;

        let cache_bytes = env::var("XIAOHA_CACHE_SIZE").map_or(Ok(DEFAULT_CACHE_BYTES), |size| parse_size(&size));
        let cache_bytes = cache_bytes.map_err(EnvironmentError::CacheSize)?;
        let cache = Cache::new(cache_directory.as_deref(), sandbox.temp_directory(), cache_bytes, context);
        Ok(Self {
            languages,
            cache,
            cache_directory,
            sandbox,
            private_paths,
            readable_paths: config.readable_paths.clone(),
        })
    }

    /// Returns a directory that is unreadable to sandboxed programs, and deleted even if this process is killed.
    pub fn temp_directory(&self) -> &Path {
        self.sandbox.temp_directory()
    }

    pub fn borrow_builder_and_workers(&mut self) -> Result<(Builder<'_>, Workers<'_>)> {
        let builder = Builder::new(&self.languages, &self.cache, &self.private_paths, &self.readable_paths)?;
        Ok((builder, Workers { context: self.cache.context(), pool: self.sandbox.workers() }))
    }
}

pub fn count_jobs(config: &SessionConfig) -> io::Result<usize> {
    config.job_count.map_or_else(|| Ok(thread::available_parallelism()?.get()), |count| Ok(count.max(1)))
}

fn read_path_variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// Returns the environment variable `variable`, or else `home_subdirectory` under the home directory.
fn find_user_directory(variable: &str, home_subdirectory: &str) -> Option<PathBuf> {
    read_path_variable(variable).or_else(|| Some(env::home_dir().filter(|home| home.is_dir())?.join(home_subdirectory)))
}
