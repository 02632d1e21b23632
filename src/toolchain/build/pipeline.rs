//! Compiles a source to a cached build with one language's toolchain, selecting a standard that accepts the source.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::slice;
use std::sync::{Arc, Mutex, OnceLock};

use common::event::Notice;
use sandbox::Worker;

use super::compiler::{Compiler, CompilerRun};
use super::invocation::get_stack_bytes;
use super::self_test::CompilerConfig;
use crate::cache::{BuildMetadata, CacheEntry};
use crate::diagnostics::{CompilerFailure, Diagnostics};
use crate::error::{Error, LanguageError, Result};
use crate::languages::{Language, Standard, matches_trigger};
use crate::project::Layout;

pub struct Toolchain<'a> {
    pub compiler: Compiler<'a>,
    pub initial_config: CompilerConfig,
    /// The result of the self-test, which runs at most once.
    tested_config: OnceLock<Result<CompilerConfig, Arc<Error>>>,
    /// Keyed by standard name.
    preludes: Mutex<HashMap<String, Option<Arc<CacheEntry>>>>,
}

#[derive(Clone, Copy)]
pub struct CompileRequest<'a> {
    pub layout: &'a Layout,
    /// The program's memory limit.
    pub memory_bytes: u64,
    /// Multiplies the compile time limit.
    pub time_multiplier: u32,
}

/// The outer error is an internal or host error; the inner `CompilerFailure` is caused by the source.
pub type CompileResult<T> = Result<Result<T, CompilerFailure>>;

/// One call of a language's `compile` command.
pub struct CompileStep<'a> {
    /// The arguments that replace `{source}`.
    pub inputs: &'a [String],
    pub files: &'a [(PathBuf, Vec<u8>)],
    /// The text that selects the prelude.
    pub source_text: &'a str,
    /// False if the call only produces an object file.
    pub is_linking: bool,
}

impl CompileRequest<'_> {
    pub fn check_run(&self, compiler_run: CompilerRun) -> Result<CompilerRun, CompilerFailure> {
        let Some(exit) = compiler_run.exit else { return Ok(compiler_run) };
        let diagnostics = Diagnostics::parse(&compiler_run.output, &self.layout.source_map);
        Err(CompilerFailure { exit, output: compiler_run.output, diagnostics })
    }
}

impl<'a> Toolchain<'a> {
    pub fn new(compiler: Compiler<'a>, pinned_standard: Option<&Standard>, sanitize: bool) -> Self {
        let initial_config = CompilerConfig::new(compiler.commands.language, pinned_standard, sanitize);
        Self { compiler, initial_config, tested_config: OnceLock::new(), preludes: Mutex::default() }
    }

    pub fn language(&self) -> &'a Language {
        self.compiler.commands.language
    }

    /// Returns the working configuration, or an error if the test program fails with `memory_bytes`.
    pub fn run_self_test(&self, worker: &mut Worker, memory_bytes: u64) -> Result<&CompilerConfig> {
        let tested_config = self.tested_config.get_or_init(|| {
            let (config, memory_bytes) = (self.initial_config.clone(), memory_bytes.max(256 << 20));
            config.run_self_test(&self.compiler, worker, memory_bytes).map_err(Arc::new)
        });
        worker.cancellation().check()?;
        tested_config.as_ref().map_err(|error| Error::SelfTest(error.clone()))
    }

    pub fn get_config(&self, worker: &mut Worker, memory_bytes: u64) -> Result<&CompilerConfig> {
        // With no flags to select, the self-test is deferred until a build fails.
        let language = self.language();
        let has_flag_choices = !(language.preferred_flags.is_empty() && language.optional_flags.0.is_empty());
        match has_flag_choices || self.initial_config.uses_sanitizers {
            true => self.run_self_test(worker, memory_bytes),
            false => Ok(&self.initial_config),
        }
    }

    /// Builds the layout of `request` with one compiler call.
    pub fn compile(&self, worker: &mut Worker, request: CompileRequest) -> CompileResult<CacheEntry> {
        let Layout { linked_files, files, .. } = request.layout;
        let step =
            CompileStep { inputs: linked_files, files, source_text: request.layout.get_text(0), is_linking: true };
        self.build_cached(worker, request, "", |worker, standard| {
            Ok(request.check_run(self.run_step(worker, request, standard, &step)?))
        })
    }

    /// Returns the cached build, or caches the files that `build` leaves in the worker's temp directory.
    /// `extra_key` covers the inputs of `build` other than this toolchain and the layout's files.
    pub fn build_cached(
        &self,
        worker: &mut Worker,
        request: CompileRequest,
        extra_key: &str,
        build: impl FnMut(&mut Worker, &Standard) -> CompileResult<CompilerRun>,
    ) -> CompileResult<CacheEntry> {
        let CompileRequest { layout, memory_bytes, .. } = request;
        let stack_bytes = cfg!(windows).then(|| get_stack_bytes(memory_bytes));
        let CompilerConfig { standards, flags, .. } = &self.initial_config;
        let settings = format!("{:?}", (standards, flags, stack_bytes, extra_key));
        let vacant_entry = match self.compiler.find_cached_build(&layout.files, &settings) {
            Ok(build) => return Ok(Ok(build)),
            Err(vacant_entry) => vacant_entry,
        };
        if self.language().compile.0.is_empty() {
            return self.compiler.cache.store_files(&vacant_entry, &layout.files).map(Ok);
        }
        let (standard, compiler_run) = match self.try_standards(worker, memory_bytes, build)? {
            Ok(success) => success,
            Err(failure) => return self.run_self_test(worker, memory_bytes).map(|_| Err(failure)),
        };
        let standard = Some(standard.name.clone()).filter(|name| !name.is_empty());
        let warnings = Diagnostics::parse(&compiler_run.output, &layout.source_map).select_serious_warnings();
        let metadata = BuildMetadata { standard, warnings, ..BuildMetadata::default() };
        self.compiler.store_build(worker, &vacant_entry, &compiler_run, metadata).map(Ok)
    }

    /// Calls `build` with the default standard, then with each standard whose trigger matches an error. If all fail,
    /// returns the failure with the fewest errors.
    pub fn try_standards<T>(
        &self,
        worker: &mut Worker,
        memory_bytes: u64,
        mut build: impl FnMut(&mut Worker, &Standard) -> CompileResult<T>,
    ) -> CompileResult<(&Standard, T)> {
        let mut failures: Vec<(&str, CompilerFailure)> = Vec::new();
        for standard in &self.get_config(worker, memory_bytes)?.standards {
            let is_predecessor = |name: &str| standard.predecessor.as_ref().is_none_or(|expected| expected == name);
            let prior_failure = failures.iter().find(|(name, _)| is_predecessor(name));
            let should_retry = prior_failure.is_some_and(|(_, failure)| {
                let matches_standard = |error| matches_trigger(error, &standard.trigger, &standard.exclusion);
                failure.is_normal_failure() && failure.diagnostics.iter_error_messages().any(matches_standard)
            });
            if failures.is_empty() || should_retry {
                match build(worker, standard)? {
                    Ok(output) => return Ok(Ok((standard, output))),
                    Err(failure) => failures.push((&standard.name, failure)),
                }
            }
        }
        // Zero errors rank last: a compiler that does not support a standard reports no errors in the source.
        let count_errors = |failure: &CompilerFailure| failure.diagnostics.iter_error_messages().count();
        let compile_failures = failures.into_iter().map(|(_, failure)| failure);
        let best_failure = compile_failures.min_by_key(|failure| (count_errors(failure) == 0, count_errors(failure)));
        best_failure.map(Err).ok_or(LanguageError::NoStandard.into())
    }

    pub fn run_step(
        &self,
        worker: &mut Worker,
        CompileRequest { memory_bytes, time_multiplier, .. }: CompileRequest,
        standard: &Standard,
        step: &CompileStep,
    ) -> Result<CompilerRun> {
        let (language, config) = (self.language(), self.get_config(worker, memory_bytes)?);
        let mut flags = config.get_flags(standard);
        let prelude = self.get_prelude(worker, step.source_text, standard, &flags);
        if let Some((prelude_spec, build)) = language.prelude.as_ref().zip(prelude.as_ref()) {
            let directory = build.directory.to_string_lossy();
            flags.extend(prelude_spec.flags.0.iter().map(|flag| flag.replace("{prelude}", &directory)));
        }
        let mut run_compiler = |preferred_flags: &[String]| {
            let flags = [&flags, preferred_flags].concat();
            let commands = &self.compiler.commands;
            let mut command = commands.create_compile_command(&language.compile, &flags, step.inputs, memory_bytes);
            // With `-Werror`, clang rejects a linker flag that it does not use.
            command.argv.retain(|argument| step.is_linking || !is_linker_flag(&argument.to_string_lossy()));
            command.readable_paths.extend(prelude.iter().map(|build| build.directory.clone().into()));
            self.compiler.run(worker, &command, step.files, time_multiplier)
        };
        let preferred_flags = if step.is_linking { &config.preferred_flags[..] } else { &[] };
        let mut compiler_run = run_compiler(preferred_flags)?;
        if !preferred_flags.is_empty() && is_static_link_error(&compiler_run) {
            compiler_run = run_compiler(&[])?;
        }
        compiler_run.prelude = prelude;
        Ok(compiler_run)
    }

    /// Returns `None` if the prelude does not apply or fails to build, because a prelude is only an optimisation.
    fn get_prelude(
        &self,
        worker: &mut Worker,
        source_text: &str,
        standard: &Standard,
        flags: &[String],
    ) -> Option<Arc<CacheEntry>> {
        let language = self.language();
        let prelude = language.prelude.as_ref()?;
        if !language.syntax.can_use_prelude(source_text, &prelude.trigger) {
            return None;
        }
        let build_prelude = || {
            let source = slice::from_ref(&prelude.source);
            let command = self.compiler.commands.create_compile_command(&prelude.compile, flags, source, 0);
            // The tool is missing if the user configured another compiler or the system has no shell.
            let tool = Path::new(command.argv.first()?);
            if !(tool.is_absolute() && tool.exists()) {
                return None;
            }
            let files = [(prelude.source.clone().into(), prelude.text.clone().into())];
            let cached_build = self.compiler.find_cached_build(&files, &format!("prelude {flags:?}"));
            let result = cached_build.or_else(|vacant_entry| {
                let name = if standard.name.is_empty() { &language.name } else { &standard.name };
                self.compiler.cache.context().notify(Notice::PrecompilingLibrary { name: name.clone() });
                self.compiler.build_builtin(worker, &vacant_entry, &command, &files)
            });
            result.ok().map(Arc::new)
        };
        self.preludes.lock().unwrap().entry(standard.name.clone()).or_insert_with(build_prelude).clone()
    }
}

fn is_linker_flag(argument: &str) -> bool {
    ["-l", "-L", "-Wl,"].iter().any(|option| argument.strip_prefix(option).is_some_and(|value| !value.is_empty()))
}

/// Static linking fails if the program redefines a libc symbol, or uses a library that is only installed as shared.
fn is_static_link_error(compiler_run: &CompilerRun) -> bool {
    let output = &compiler_run.output;
    let is_redefinition = output.contains("multiple definition") && output.contains(".a(");
    compiler_run.exit.is_some() && (is_redefinition || output.contains("cannot find -l"))
}
