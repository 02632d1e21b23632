//! Converts a `ProgramSource` into a `Runnable`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use common::message::Message;
use common::verdict::Verdict;
use common::{RunContext, text};
use sandbox::{Limits, Worker};

use super::compiler::Compiler;
use super::invocation::{AccessRules, CommandFactory};
use super::linker::Linker;
use super::pipeline::{CompileRequest, Toolchain};
use super::prebuilt::{CommandResolver, PrebuiltProgram};
use super::self_test::find_low_ulimits;
use crate::cache::{Cache, CacheEntry};
use crate::diagnostics::{BuildFailure, compile_hints};
use crate::error::{Error, LanguageError, Result, SourceError};
use crate::host::executable::Elf;
use crate::host::tools::ToolCache;
use crate::languages::{Fallback, Language, Languages, Standard, matches_trigger};
use crate::persistent::PersistentRuntime;
use crate::project::{Layout, LinkPlan, ProgramSource, Project, Unit};
use crate::runnable::Runnable;
use crate::syntax::Redirections;

#[derive(Clone, Copy)]
pub struct BuildOptions<'a> {
    pub limits: Limits,
    pub sanitize: bool,
    /// Multiplies the compile time limit.
    pub time_multiplier: u32,
    /// Standards pinned by the user, such as "c++14". Each applies to the language that defines it.
    pub standards: &'a [String],
}

/// The outer error is an internal or host error; the inner `BuildFailure` is caused by the source.
type BuildResult = Result<Result<Runnable, BuildFailure>>;

/// The language name, the pinned standard, and whether sanitizers are enabled.
type ToolchainKey<'a> = (&'a str, Option<&'a str>, bool);

pub struct Builder<'a> {
    languages: &'a Languages,
    cache: &'a Cache,
    access: AccessRules,
    tools: ToolCache,
    toolchains: Mutex<HashMap<ToolchainKey<'a>, Arc<Toolchain<'a>>>>,
}

impl<'a> Builder<'a> {
    /// Naming one of `private_directories` in a command grants no access. Every program may read `allowed_paths`.
    pub fn new(
        languages: &'a Languages,
        cache: &'a Cache,
        private_directories: &[PathBuf],
        allowed_paths: &[PathBuf],
    ) -> Result<Self> {
        let resolve_path =
            |path: &PathBuf| path.canonicalize().map_err(|error| SourceError::NotFound(path.clone(), error));
        let access = AccessRules {
            private_directories: private_directories.iter().flat_map(resolve_path).collect(),
            allowed_paths: allowed_paths.iter().map(resolve_path).collect::<Result<_, _>>()?,
        };
        let (tools, toolchains) = Default::default();
        Ok(Self { languages, cache, access, tools, toolchains })
    }

    pub fn context(&self) -> &'a RunContext {
        self.cache.context()
    }

    pub fn cache(&self) -> &'a Cache {
        self.cache
    }

    pub fn languages(&self) -> &'a Languages {
        self.languages
    }

    pub fn get_language(&self, source: &ProgramSource) -> Option<&'a Language> {
        let ProgramSource::Project(project) = source else { return None };
        self.languages.find_by_name(project.language())
    }

    /// Returns the language that `project` must be built in: its own, or the fallback that is among the pinned
    /// `standards` or that its `#!` line names.
    fn select_language(&self, project: &Project, standards: &[String]) -> Result<&'a Language> {
        let language = self.languages.find_by_name(project.language()).ok_or(LanguageError::UnknownLanguage)?;
        let Some((fallback, fallback_language)) = self.find_fallback(language, standards) else { return Ok(language) };
        let shebang = project.sources()[0].text.lines().next().filter(|line| line.starts_with("#!"));
        let is_required = fallback_language.find_pinned_standard(standards).is_some()
            || shebang.is_some_and(|line| matches_trigger(line, &fallback.shebang, &None));
        Ok(if is_required { fallback_language } else { language })
    }

    fn find_fallback(&self, language: &'a Language, standards: &[String]) -> Option<(&'a Fallback, &'a Language)> {
        let fallback = language.fallback.as_ref().filter(|_| language.find_pinned_standard(standards).is_none())?;
        Some((fallback, self.languages.find_by_name(&fallback.language)?))
    }

    /// Whether `source` must be built in a language that few machines have, such as Python 2.
    pub fn requires_fallback(&self, source: &ProgramSource) -> bool {
        let ProgramSource::Project(project) = source else { return false };
        self.select_language(project, &[]).is_ok_and(|language| self.languages.is_fallback(language))
    }

    /// Returns an error if a tool that `source` requires with the pinned `standards` is not installed.
    pub fn check_tools(&self, source: &ProgramSource, standards: &[String]) -> Result<()> {
        match source {
            ProgramSource::Project(project) => {
                let linked_sources = project.sources().iter().skip(1).filter(|source| source.is_linked);
                let language = self.select_language(project, standards)?;
                let foreign_sources = linked_sources.filter(|source| {
                    language.is_linkable_file(&source.file.name) && !language.is_source_file(&source.file.name)
                });
                let mut languages = foreign_sources.filter_map(|source| self.languages.find_by_file(&source.file.name));
                self.get_toolchain(language, None, false)?;
                languages.try_for_each(|language| self.get_toolchain(language, None, false).map(drop))
            }
            ProgramSource::Executable(path) => self.create_resolver().resolve_executable(path).map(drop),
            ProgramSource::Command(_) => Ok(()),
        }
    }

    pub fn build(&self, worker: &mut Worker, source: &ProgramSource, options: BuildOptions) -> BuildResult {
        for standard in options.standards {
            self.languages.check_standard(standard)?;
        }
        let (resolver, limits) = (self.create_resolver(), options.limits);
        let result = match source {
            ProgramSource::Project(project) => self.compile(worker, project, options)?,
            ProgramSource::Executable(path) => {
                Ok(self.wrap_prebuilt(worker, resolver.resolve_executable(path)?, limits)?)
            }
            ProgramSource::Command(line) => {
                Ok(self.wrap_prebuilt(worker, resolver.resolve_command_line(line)?, limits)?)
            }
        };
        Ok(result.map(|mut runnable| {
            if source.path().is_some() {
                apply_elf_properties(&mut runnable);
            }
            runnable.program.readable_paths.extend(self.access.allowed_paths.iter().map(Into::into));
            runnable
        }))
    }

    fn create_resolver(&self) -> CommandResolver<'a, '_> {
        CommandResolver { languages: self.languages, tools: &self.tools, access: &self.access }
    }

    fn get_toolchain(
        &self,
        language: &'a Language,
        standard: Option<&'a Standard>,
        sanitize: bool,
    ) -> Result<Arc<Toolchain<'a>>> {
        let tools = language.iter_tool_names().map(|name| self.tools.find(name, Some(language)));
        let tools = tools.collect::<Result<_, _>>()?;
        let create_toolchain = || {
            let commands = CommandFactory::new(language, tools, &self.access);
            Arc::new(Toolchain::new(Compiler { commands, cache: self.cache }, standard, sanitize))
        };
        let key = (&*language.name, standard.map(|standard| &*standard.name), sanitize);
        Ok(self.toolchains.lock().unwrap().entry(key).or_insert_with(create_toolchain).clone())
    }

    /// Uses the stderr markers of the languages whose runtimes `prebuilt` starts or contains.
    fn wrap_prebuilt(&self, worker: &mut Worker, prebuilt: PrebuiltProgram<'a>, limits: Limits) -> Result<Runnable> {
        prebuilt.check_interpreters(worker, &self.access, limits)?;
        for language in prebuilt.languages.iter().filter(|_| !find_low_ulimits(&limits).is_empty()) {
            if let Ok(toolchain) = self.get_toolchain(language, None, false) {
                toolchain.run_self_test(worker, limits.memory_bytes)?;
            }
        }
        let languages = prebuilt.detect_languages(self.languages);
        let collect_markers = |get_markers: fn(&Language) -> &Vec<String>| {
            languages.iter().flatten().flat_map(|language| get_markers(language)).cloned().collect()
        };
        Ok(Runnable {
            out_of_memory_markers: collect_markers(|language| &language.out_of_memory_markers),
            thread_crash_markers: collect_markers(|language| &language.thread_crash_markers),
            crash_markers: match languages {
                Some(_) => collect_markers(|language| &language.crash_markers),
                // A shell script can start any runtime, and a checker's crash must not count as a rejection.
                None => self.languages.iter().flat_map(|language| language.crash_markers.clone()).collect(),
            },
            ..Runnable::new(prebuilt.program, limits)
        })
    }

    /// Builds `project` in its language, or else in that language's fallback, if the fallback is installed.
    fn compile(&self, worker: &mut Worker, project: &Project, options: BuildOptions) -> BuildResult {
        if let Some(error) = &project.source_error {
            return Ok(Err(BuildFailure::new(Verdict::CompileError, text::format_error(&**error))));
        }
        let language = self.select_language(project, options.standards)?;
        if let Some(c_language) = self.languages.find_c_fallback(&project.entry_file().name) {
            let result = self.compile_as(language, worker, project, options)?;
            return if result.is_ok() {
                Ok(result)
            } else {
                Ok(self.compile_as(c_language, worker, project, options)?.or(result))
            };
        }
        let Some((fallback, fallback_language)) = self.find_fallback(language, options.standards) else {
            return self.compile_as(language, worker, project, options);
        };
        let try_fallback = |worker: &mut Worker, reason: &str| {
            let mut runnable = match self.compile_as(fallback_language, worker, project, options) {
                Ok(Ok(runnable)) => runnable,
                Ok(Err(_)) | Err(Error::Tool(_) | Error::SelfTest(_)) => return Ok(None),
                Err(error) => return Err(error),
            };
            let name = &fallback_language.name;
            runnable.notes.push(format!("it was judged as {name}, which many judges do not support{reason}"));
            Ok(Some(runnable))
        };
        let code = language.syntax.strip_comments_and_literals(&project.sources()[0].text);
        let prefers_fallback = matches_trigger(&code, &fallback.trigger, &fallback.exclusion);
        if prefers_fallback && let Some(runnable) = try_fallback(worker, "")? {
            return Ok(Ok(runnable));
        }
        Ok(match self.compile_as(language, worker, project, options)? {
            Err(failure) if !prefers_fallback => {
                try_fallback(worker, &format!(", because of {}", failure.message.get_first_line()))?.ok_or(failure)
            }
            // The source compiles but will fail at run time.
            Ok(mut runnable) if prefers_fallback => {
                let hints = compile_hints::find_hints(project, language, "");
                runnable.warnings.extend(hints.iter().map(|hint| Message::from_paragraph(hint)));
                Ok(runnable)
            }
            result => result,
        })
    }

    fn compile_as(
        &self,
        language: &'a Language,
        worker: &mut Worker,
        project: &Project,
        options: BuildOptions,
    ) -> BuildResult {
        let BuildOptions { limits, sanitize, time_multiplier, standards } = options;
        let toolchain = self.get_toolchain(language, language.find_pinned_standard(standards), sanitize)?;
        if !find_low_ulimits(&limits).is_empty() {
            toolchain.run_self_test(worker, limits.memory_bytes)?;
        }
        let link_plan = project.link_plan.as_deref().filter(|_| language.get_output_name().is_some());
        let mut link_failure = None;
        if let Some(plan) = link_plan.filter(|plan| plan.units.iter().any(Unit::is_related)) {
            match self.link(&toolchain, worker, project, plan, options)? {
                // A user's command may be unable to produce or link object files.
                Err(failure) if language.is_customized => link_failure = Some(failure),
                result => return Ok(result),
            }
        }
        let layout = Layout::new(project, language);
        let request = CompileRequest { layout: &layout, memory_bytes: limits.memory_bytes, time_multiplier };
        Ok(match (toolchain.compile(worker, request)?, link_failure, link_plan) {
            (Ok(build), ..) => Ok(create_runnable(&toolchain, project, layout, build, limits)),
            (Err(_), Some(link_failure), _) => Err(link_failure),
            (Err(failure), _, Some(plan)) if failure.may_lack_symbols() => {
                self.link(&toolchain, worker, project, plan, options)?
            }
            (Err(failure), ..) => {
                Err(BuildFailure::from_compiler_failure(&failure, project, language, &layout.source_map))
            }
        })
    }

    /// Builds `project` from the units of `plan` that the linker selects.
    fn link(
        &self,
        toolchain: &Arc<Toolchain<'a>>,
        worker: &mut Worker,
        project: &Project,
        plan: &LinkPlan,
        BuildOptions { limits, sanitize, time_multiplier, standards }: BuildOptions,
    ) -> BuildResult {
        let (language, mut toolchains) = (toolchain.language(), vec![toolchain.clone()]);
        for unit in &plan.units {
            let name = &plan.get_source(unit).file.name;
            for other in [self.languages.find_by_file(name), self.languages.find_c_fallback(name)].into_iter().flatten()
            {
                let is_known = toolchains.iter().any(|toolchain| toolchain.language().name == other.name);
                if is_known || other.get_output_name() != language.get_output_name() {
                    continue;
                }
                match self.get_toolchain(other, other.find_pinned_standard(standards), sanitize) {
                    Err(_) if !unit.is_expected => {}
                    result => toolchains.push(result?),
                }
            }
        }
        let layout = Layout::new(&project.with_link_candidates(), language);
        let request = CompileRequest { layout: &layout, memory_bytes: limits.memory_bytes, time_multiplier };
        let linker = Linker { toolchains: &toolchains, tools: &self.tools, plan, request };
        Ok(match linker.build(worker)? {
            Ok(build) => {
                let linked_files = Some(plan.list_display_paths(&build.metadata.linked_indexes));
                Ok(Runnable { linked_files, ..create_runnable(toolchain, project, layout, build, limits) })
            }
            Err(failure) => Err(BuildFailure::from_compiler_failure(&failure, project, language, &layout.source_map)),
        })
    }
}

fn create_runnable(
    toolchain: &Toolchain,
    project: &Project,
    layout: Layout,
    build: CacheEntry,
    mut limits: Limits,
) -> Runnable {
    let commands = &toolchain.compiler.commands;
    let (language, is_sanitized) = (commands.language, toolchain.initial_config.uses_sanitizers);
    let program = commands.create_run_command(&build.directory, &layout, limits.memory_bytes);
    limits.cpu_time = limits.cpu_time.mul_f64(language.time_factor.unwrap_or(1.0));
    limits.disk_bytes += project.data_files().disk_bytes;
    limits.memory_bytes += language.extra_memory.unwrap_or(0);
    if is_sanitized {
        // An unoptimised build with sanitizers needs several times more CPU time and memory.
        (limits.cpu_time, limits.memory_bytes) = (limits.cpu_time * 5, limits.memory_bytes * 2 + (256 << 20));
    }
    let mut redirections = Redirections::default();
    if language.syntax.is_c_family() {
        let flags = language.flags.0.iter().chain(&language.compile.0);
        let macros = flags.filter_map(|flag| flag.strip_prefix("-D")?.split('=').next());
        redirections = Redirections::parse(&project.sources()[0].text, &macros.collect::<Vec<_>>());
    }
    let driver = language.driver.filter(|_| !is_sanitized);
    Runnable {
        standard: build.metadata.standard.clone(),
        warnings: build.metadata.warnings.iter().map(|warning| warning.describe(&layout.source_map)).collect(),
        redirections,
        out_of_memory_markers: language.out_of_memory_markers.clone(),
        crash_markers: language.crash_markers.clone(),
        thread_crash_markers: language.thread_crash_markers.clone(),
        has_unbounded_integers: language.has_unbounded_integers,
        is_sanitized,
        runtime: driver.map(|driver| PersistentRuntime::new(driver, toolchain.compiler.cache.clone())),
        data_files: project.data_files().clone(),
        source_map: layout.source_map,
        build: Some(build),
        ..Runnable::new(program, limits)
    }
}

/// Restricts the sandbox policy of an ELF executable to reduce start-up time, and notes oversized globals.
fn apply_elf_properties(runnable: &mut Runnable) {
    let program = &mut runnable.program;
    let [file] = &program.argv[..] else { return };
    let Some(elf) = Elf::read(Path::new(file)) else { return };
    if elf.globals_bytes > runnable.limits.memory_bytes {
        let [globals_size, limit] = [elf.globals_bytes, runnable.limits.memory_bytes].map(text::format_size);
        runnable.notes.push(format!(
            "the global arrays total {globals_size}. Only the accessed part counts here, as on most judges, \
             but some judges count all of it against the memory limit of {limit}"
        ));
    }
    program.reads_proc_self = elf.is_sanitized || runnable.is_sanitized;
    if elf.loader.is_none() && !program.spawns_children {
        // `std::locale("")` throws if it cannot load the locale.
        program.readable_paths = vec![file.clone(), "/usr/lib/locale".into()];
    }
}
