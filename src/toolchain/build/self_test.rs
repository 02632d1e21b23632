//! Builds and runs a test program to detect unsupported flags, and to distinguish toolchain errors from compile errors.

use common::text;
use sandbox::{Job, Limits, Resource, Worker};

use super::compiler::{Compiler, check_disk_space};
use crate::abnormal_exit::AbnormalExit;
use crate::error::BuildError::{BuiltinCompileFailed, BuiltinRunFailed};
use crate::error::{BuildError, Error, Result};
use crate::languages::{Language, Standard};
use crate::project::{Layout, Project};

/// The standards and flags of a language, minus those that the self-test found unsupported.
#[derive(Clone)]
pub struct CompilerConfig {
    /// Never empty. The first element is the default.
    pub standards: Vec<Standard>,
    /// Passed to every build.
    pub flags: Vec<String>,
    pub optional_flags: Vec<String>,
    /// Flags that only reduce a program's start-up time.
    pub preferred_flags: Vec<String>,
    pub uses_sanitizers: bool,
}

impl CompilerConfig {
    /// `pinned_standard`, or else a standard in the user's flags, replaces the language's list of standards.
    pub fn new(language: &Language, pinned_standard: Option<&Standard>, sanitize: bool) -> Self {
        let mut flags = language.flags.0.clone();
        let user_standard = language.standards.first().and_then(|standard| take_standard(&mut flags, standard));
        let mut standards = match pinned_standard.cloned().or(user_standard) {
            Some(standard) => vec![standard],
            None => language.standards.clone(),
        };
        if standards.is_empty() {
            standards.push(Standard::default());
        }
        let sanitizer_flags = language.sanitizer_flags.as_ref().filter(|_| sanitize);
        flags.extend(sanitizer_flags.iter().flat_map(|arguments| arguments.0.clone()));
        let (optional_flags, uses_sanitizers) = (language.optional_flags.0.clone(), sanitizer_flags.is_some());
        Self { standards, flags, optional_flags, preferred_flags: Vec::new(), uses_sanitizers }
    }

    /// Excludes `preferred_flags`.
    pub fn get_flags(&self, standard: &Standard) -> Vec<String> {
        [&standard.flags.0[..], &self.flags, &self.optional_flags].concat()
    }

    /// Removes flags and standards until the test program builds and runs within `memory_bytes`.
    pub fn run_self_test(mut self, compiler: &Compiler, worker: &mut Worker, memory_bytes: u64) -> Result<Self> {
        let (language, uses_sanitizers) = (compiler.commands.language, self.uses_sanitizers);
        let flag_sets = language.preferred_flags.iter().filter(|_| !uses_sanitizers);
        let mut flag_sets = flag_sets.map(|flags| flags.0.clone()).chain([Vec::new()]);
        self.preferred_flags = flag_sets.next().unwrap_or_default();
        let cause = loop {
            let Err(error) = self.run_test_program(compiler, worker, memory_bytes) else { return Ok(self) };
            worker.cancellation().check()?;
            if let Error::Build(BuiltinCompileFailed { output, .. } | BuiltinRunFailed { output, .. }) = &error
                && self.remove_rejected_flags(output)
            {
                continue;
            }
            let Some(preferred_flags) = flag_sets.next() else { break Box::new(error) };
            self.preferred_flags = preferred_flags;
        };
        check_disk_space(worker)?;
        let ulimits = find_low_ulimits(&compiler.get_limits(1));
        if !ulimits.is_empty() {
            return Err(BuildError::UlimitTooLow { language: language.name.clone(), ulimits, cause }.into());
        }
        let package = language.package.as_deref().unwrap_or("its toolchain").into();
        Err(BuildError::BrokenToolchain { language: language.name.clone(), package, uses_sanitizers, cause }.into())
    }

    /// Removes the default standard or optional flags named by an error in `output`. Returns whether any was removed.
    fn remove_rejected_flags(&mut self, output: &str) -> bool {
        // A flag that only causes a warning is kept.
        let errors: String = output.lines().filter(|line| line.contains("error")).collect();
        let is_rejected = |flag: &String| errors.contains(flag.rsplit('=').next().unwrap_or(flag));
        if self.standards.len() > 1 && self.standards[0].flags.0.iter().any(is_rejected) {
            self.standards.remove(0);
            return true;
        }
        let original_count = self.optional_flags.len();
        self.optional_flags.retain(|flag| !is_rejected(flag));
        self.optional_flags.len() < original_count
    }

    fn run_test_program(&self, compiler: &Compiler, worker: &mut Worker, memory_bytes: u64) -> Result<()> {
        let Compiler { commands, cache } = compiler;
        let language = commands.language;
        let Some(test_source) = &language.test_source else { return Ok(()) };
        let name = format!("hello.{}", language.extensions.first().map_or("", String::as_str));
        let layout = Layout::new(&Project::from_text(&language.name, &name, test_source), language);
        let flags = [self.get_flags(&self.standards[0]), self.preferred_flags.clone()].concat();
        let build = match compiler.find_cached_build(&layout.files, &format!("hello {flags:?}")) {
            Ok(build) => build,
            Err(vacant_entry) if language.compile.0.is_empty() => cache.store_files(&vacant_entry, &layout.files)?,
            Err(vacant_entry) => {
                let command = commands.create_compile_command(&language.compile, &flags, &layout.linked_files, 0);
                compiler.build_builtin(worker, &vacant_entry, &command, &layout.files)?
            }
        };
        let program = commands.create_run_command(&build.directory, &layout, memory_bytes);
        let limits = compiler.get_limits(1);
        let run = worker.run(Job::new(&program, limits))?;
        let Some(exit) = AbnormalExit::from_run(&run, &limits) else { return Ok(()) };
        Err(BuildError::BuiltinRunFailed { exit, output: text::format_head(&[run.stdout, run.stderr].concat()) }.into())
    }
}

/// Returns the inherited `ulimit` settings that are low enough to prevent a runtime from starting.
pub fn find_low_ulimits(limits: &Limits) -> Vec<String> {
    let mut ulimits = sandbox::find_hard_limits(limits);
    ulimits.retain(|ulimit| matches!(ulimit.resource, Resource::AddressSpace | Resource::Data | Resource::Tasks));
    ulimits.iter().map(ToString::to_string).collect()
}

/// Removes from `flags` each use of the option that selects `default_standard`, such as `-std=c++20` or
/// `--edition 2018`, and returns the standard that the last use selects.
fn take_standard(flags: &mut Vec<String>, default_standard: &Standard) -> Option<Standard> {
    let (option, default_value) = default_standard.flags.0.first()?.split_once('=')?;
    let mut last_flag = None;
    while let Some(index) = flags.iter().position(|flag| flag.split('=').next() == Some(option)) {
        let end = if flags[index] == option { flags.len().min(index + 2) } else { index + 1 };
        last_flag = Some(flags.drain(index..end).collect::<Vec<_>>().join("="));
    }
    let flag = last_flag?;
    let value = flag.rsplit('=').next()?;
    let name = format!("{}{value}", default_standard.name.strip_suffix(default_value).unwrap_or_default());
    let mut standard = Standard { name: name.replace("gnu", "c"), ..Standard::default() };
    standard.flags.0.push(flag);
    Some(standard)
}
