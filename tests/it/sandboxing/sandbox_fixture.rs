//! Fixture that calls `Sandbox` and `Builder` directly, without the CLI.

use std::path::Path;
use std::time::Duration;

use sandbox::{Limits, Sandbox, SandboxPolicy, Worker};
use toolchain::{BuildOptions, Builder, Cache, Languages, ProgramSource, Runnable};

use crate::fixture::{CACHE_DIRECTORY, Fixture, RUNNER};

pub const LIMITS: Limits = Limits {
    cpu_time: Duration::from_secs(2),
    idle_time: Duration::from_secs(5),
    memory_bytes: 128 << 20,
    output_bytes: 4 << 20,
    disk_bytes: 16 << 20,
};

pub struct SandboxFixture {
    pub fixture: Fixture,
    sandbox: Sandbox,
}

impl SandboxFixture {
    pub fn new() -> Self {
        Self::with_landlock(None)
    }

    pub fn with_landlock(version: Option<i32>) -> Self {
        let policy = SandboxPolicy::new(&[], version).unwrap();
        let sandbox = Sandbox::new(1, Some(policy), Some(RUNNER.as_ref()), &Default::default()).unwrap();
        Self { fixture: Fixture::new(), sandbox }
    }

    pub fn get_worker(&mut self) -> &mut Worker {
        &mut self.sandbox.workers()[0]
    }

    #[track_caller]
    pub fn build_file(&mut self, path: impl AsRef<Path>) -> Runnable {
        let languages = Languages::load(None).unwrap();
        let cache =
            Cache::new(Some(CACHE_DIRECTORY.as_ref()), self.sandbox.temp_directory(), u64::MAX, &Default::default());
        let builder = Builder::new(&languages, &cache, &[], &[]).unwrap();
        let source = ProgramSource::from_file(path.as_ref(), &languages).unwrap();
        let options = BuildOptions { limits: LIMITS, sanitize: false, time_multiplier: 4, standards: &[] };
        builder.build(self.get_worker(), &source, options).unwrap().unwrap()
    }

    pub fn build_source(&mut self, name: &str, text: &str) -> Runnable {
        let path = self.fixture.write_file(name, text);
        self.build_file(path)
    }
}
