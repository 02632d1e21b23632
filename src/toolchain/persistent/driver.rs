//! Builds the driver of each language, and the command that starts the driver.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use sandbox::{ExitReason, Job, Limits, Program, Worker};

use crate::cache::{Cache, CacheEntry};
use crate::languages::{Driver, JAVA_LAUNCHER_CLASS};

const PYTHON_DRIVER: &str = include_str!("driver.py");
const JAVA_DRIVER_FILES: [(&str, &str); 3] = [
    ("Driver.java", include_str!("java/Driver.java")),
    ("ClassVerifier.java", include_str!("java/ClassVerifier.java")),
    ("StandardStreams.java", include_str!("java/StandardStreams.java")),
];

/// Delays the optimizing compiler until code is hot within one large input. At the default thresholds, it takes over a
/// third of the CPU time of a search of small inputs.
const JAVA_DRIVER_FLAGS: [&str; 4] = [
    "-XX:Tier4InvocationThreshold=2000000",
    "-XX:Tier4MinInvocationThreshold=500000",
    "-XX:Tier4CompileThreshold=4000000",
    "-XX:Tier4BackEdgeThreshold=1000000",
];

/// The state that a `Runnable` needs for warm runs.
pub struct PersistentRuntime {
    driver: Driver,
    cache: Cache,
    /// Initialised by the first warm run. `None` if the command does not support a driver.
    prepared_driver: OnceLock<Option<PreparedDriver>>,
}

struct PreparedDriver {
    program: Program,
    /// Prevents eviction of the compiled driver from the cache.
    _build: Option<CacheEntry>,
}

impl PersistentRuntime {
    /// Initialisation is lazy. A compiled driver is stored in `cache`.
    pub(crate) fn new(driver: Driver, cache: Cache) -> Self {
        Self { driver, cache, prepared_driver: OnceLock::new() }
    }

    /// Returns the driver command for `cold_program`, or `None` if that command is not supported.
    pub(crate) fn get_driver(&self, cold_program: &Program, worker: &mut Worker) -> Option<&Program> {
        let prepared_driver = self.prepared_driver.get_or_init(|| match self.driver {
            Driver::Python => prepare_python_driver(cold_program),
            Driver::Java => prepare_java_driver(cold_program, &self.cache, worker),
        });
        prepared_driver.as_ref().map(|prepared_driver| &prepared_driver.program)
    }
}

/// Requires `python … -c CODE BUILD`, where `CODE` runs no user code before the `exec` on its last line.
/// The driver replaces the empty first line of `CODE`, so tracebacks keep their line numbers.
fn prepare_python_driver(cold_program: &Program) -> Option<PreparedDriver> {
    let index = cold_program.argv.iter().position(|arg| arg == "-c")? + 1;
    let code = cold_program.argv.get(index)?.to_str()?;
    code.lines().last()?.strip_prefix("exec(")?;
    let code = code.strip_prefix('\n').unwrap_or(code);
    let code = format!("exec(__import__('sys').argv.pop(1), {{}})\n{code}\n__import__('sys')._try_fast_exit()");
    let mut program = Program { spawns_children: true, ..cold_program.clone() };
    program.argv.splice(index..=index, [code.into(), PYTHON_DRIVER.into()]);
    Some(PreparedDriver { program, _build: None })
}

/// Requires `java … -cp BUILD LAUNCHER CLASS`. The driver replaces the launcher.
fn prepare_java_driver(cold_program: &Program, cache: &Cache, worker: &mut Worker) -> Option<PreparedDriver> {
    let index = cold_program.argv.iter().position(|arg| arg == "-cp")? + 1;
    let build = compile_java_driver(cold_program, cache, worker)?;
    let mut program = cold_program.clone();
    program.argv.retain(|arg| arg != JAVA_LAUNCHER_CLASS);
    program.argv.splice(index..index, [build.directory.clone().into(), "xiaoha.Driver".into()]);
    program.argv.splice(1..1, JAVA_DRIVER_FLAGS.map(OsString::from));
    program.readable_paths.push(build.directory.clone().into());
    Some(PreparedDriver { program, _build: Some(build) })
}

fn compile_java_driver(cold_program: &Program, cache: &Cache, worker: &mut Worker) -> Option<CacheEntry> {
    /// Prevents concurrent callers from compiling the driver more than once.
    static COMPILE_LOCK: Mutex<()> = Mutex::new(());

    let javac = Path::new(&cold_program.argv[0]).with_file_name("javac");
    let fingerprint = format!("{:?}", (JAVA_DRIVER_FILES, &javac, javac.metadata().ok()?.modified().ok()?));
    let key = blake3::hash(fingerprint.as_bytes()).to_hex();
    let _guard = COMPILE_LOCK.lock().unwrap();
    if let Some(build) = cache.find_entry(&key) {
        return Some(build);
    }

    let flags = "-J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1 -J-XX:-UsePerfData \
        -XDstringConcat=inline -proc:none -d .";
    let args = flags.split_whitespace().chain(JAVA_DRIVER_FILES.map(|(name, _)| name));
    let argv = [javac.into()].into_iter().chain(args.map(OsString::from)).collect();
    let compiler = Program { argv, ..cold_program.clone() };
    let files = JAVA_DRIVER_FILES.map(|(name, text)| (PathBuf::from(name), text.into()));
    let [cpu_time, idle_time] = [Duration::from_secs(30); 2];
    let limits = Limits { cpu_time, idle_time, memory_bytes: 1 << 30, output_bytes: 1 << 20, disk_bytes: 16 << 20 };
    let run = worker.run(Job { files: &files, ..Job::new(&compiler, limits) }).ok()?;
    (run.exit_reason == ExitReason::Exited(0)).then(|| cache.store_directory(&key, worker.temp_directory()).ok())?
}
