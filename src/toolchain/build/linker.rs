//! Builds a C or C++ program of several sources. Each source is compiled in its own language, and the entry point is
//! linked against an archive of the other objects, from which the linker takes only those that it needs.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use common::text;
use sandbox::Worker;

use super::compiler::CompilerRun;
use super::pipeline::{CompileRequest, CompileResult, CompileStep, Toolchain};
use crate::abnormal_exit::AbnormalExit;
use crate::cache::CacheEntry;
use crate::diagnostics::CompilerFailure;
use crate::error::{BuildError, Result};
use crate::host::tools::ToolCache;
use crate::languages::Standard;
use crate::project::{LinkPlan, Unit};
use crate::syntax::Syntax;

/// Hidden, like the object files, so that the cache does not store it.
const ARCHIVE_NAME: &str = ".units.a";
/// The sections that list static initializers in ELF, COFF and Mach-O.
const INITIALIZER_SECTIONS: [&str; 3] = [".init_array", ".ctors", "__mod_init_func"];

#[derive(Clone, Copy)]
pub struct Linker<'a> {
    /// The toolchain of the entry file comes first.
    pub toolchains: &'a [Arc<Toolchain<'a>>],
    pub tools: &'a ToolCache,
    pub plan: &'a LinkPlan,
    /// Its layout has all sources of `plan`.
    pub request: CompileRequest<'a>,
}

struct Object<'a> {
    source_index: usize,
    toolchain: &'a Toolchain<'a>,
    bytes: Vec<u8>,
    compiler_run: CompilerRun,
}

impl Object<'_> {
    fn format_name(&self) -> String {
        format!(".unit{}.o", self.source_index)
    }

    fn to_file(&self) -> (PathBuf, Vec<u8>) {
        (self.format_name().into(), self.bytes.clone())
    }

    fn has_static_initializer(&self) -> bool {
        let has_section = |name: &&str| memchr::memmem::find(&self.bytes, name.as_bytes()).is_some();
        INITIALIZER_SECTIONS.iter().any(has_section)
    }
}

impl<'a> Linker<'a> {
    pub fn build(&self, worker: &mut Worker) -> CompileResult<CacheEntry> {
        let describe_toolchain = |toolchain: &Arc<Toolchain>| {
            format!("{} {:?}", toolchain.compiler.commands.compute_fingerprint(), toolchain.initial_config.standards)
        };
        let key = format!("{:?}", (&self.plan.units, Vec::from_iter(self.toolchains.iter().map(describe_toolchain))));
        let primary = &*self.toolchains[0];
        primary.build_cached(worker, self.request, &key, |worker, standard| {
            let entry = match self.compile_object(worker, primary, standard, 0)? {
                Ok(entry) => entry,
                Err(failure) => return Ok(Err(failure)),
            };
            let result = self.link_units(worker, standard, &entry)?;
            if result.is_ok() || self.toolchains.len() == 1 || primary.language().syntax != Syntax::Cpp {
                return Ok(result);
            }
            // `g++ main.cpp add.c` compiles both files as C++, so their header needs no `extern "C"`.
            let cpp_linker = Self { toolchains: &self.toolchains[..1], ..*self };
            Ok(cpp_linker.link_units(worker, standard, &entry)?.or(result))
        })
    }

    /// Compiles the unrelated units only if the related ones do not suffice.
    fn link_units(&self, worker: &mut Worker, standard: &Standard, entry: &Object<'a>) -> CompileResult<CompilerRun> {
        let (mut units, mut remaining_units): (Vec<_>, Vec<_>) =
            self.plan.units.iter().partition(|unit| unit.is_related());
        let (mut objects, mut failures) = (Vec::new(), Vec::new());
        loop {
            for unit in units {
                let used_bytes = objects.iter().map(|object: &Object| object.bytes.len() as u64).sum::<u64>();
                match self.compile_unit(worker, standard, unit, used_bytes)? {
                    Ok(object) => objects.push(object),
                    Err(failure) => failures.push((unit, failure)),
                }
            }
            let archive = self.create_archive(worker, &objects)?;
            let link = |worker: &mut Worker, roots: &[&Object]| self.link(worker, standard, roots, &objects, &archive);
            let result = link(worker, &[entry])?;
            if let Some(index) = failures.iter().position(|(unit, _)| self.is_needed(unit, &result)) {
                return Ok(Err(failures.swap_remove(index).1));
            }
            match result {
                Ok(link_run) => return self.add_initializers(worker, link_run, entry, &objects, link),
                Err(failure) if remaining_units.is_empty() || !failure.may_lack_symbols() => return Ok(Err(failure)),
                Err(_) => units = std::mem::take(&mut remaining_units),
            }
        }
    }

    /// A source that only registers itself in a static initializer defines no symbol that the program needs. It is
    /// added if it includes one of the program's headers and links without a conflict.
    fn add_initializers(
        &self,
        worker: &mut Worker,
        link_run: CompilerRun,
        entry: &Object<'a>,
        objects: &[Object<'a>],
        link: impl Fn(&mut Worker, &[&Object]) -> CompileResult<CompilerRun>,
    ) -> CompileResult<CompilerRun> {
        let mut candidates: Vec<&Object> = objects.iter().collect();
        candidates.retain(|object| {
            !link_run.linked_indexes.contains(&object.source_index)
                && self.plan.units.iter().any(|unit| unit.source_index == object.source_index && unit.shares_header)
                && object.has_static_initializer()
        });
        let (linked_indexes, mut roots, mut result) = (link_run.linked_indexes.clone(), vec![entry], Ok(link_run));
        // The selected objects become explicit inputs, so that a candidate cannot replace one of them.
        roots.extend(objects.iter().filter(|object| linked_indexes.contains(&object.source_index)));
        for object in candidates {
            roots.push(object);
            result = link(worker, &roots)?;
            roots.pop_if(|_| result.is_err());
        }
        if result.is_ok() { Ok(result) } else { link(worker, &roots) }
    }

    /// Whether the program needs `unit`, which does not compile.
    fn is_needed(&self, unit: &Unit, link_result: &Result<CompilerRun, CompilerFailure>) -> bool {
        let text = &self.plan.get_source(unit).text;
        match link_result {
            Err(failure) => {
                let code = Syntax::Cpp.strip_comments_and_literals(text);
                let has_name =
                    |name| code.split(|next: char| !next.is_alphanumeric() && next != '_').any(|word| word == name);
                unit.is_expected || failure.iter_undefined_names().take(20).any(has_name)
            }
            // An outdated copy must not replace the source that does not compile.
            Ok(link_run) => {
                let definitions = Syntax::Cpp.parse_outline(text).definitions;
                let is_replacement = |other: &Unit| {
                    !other.is_expected
                        && link_run.linked_indexes.contains(&other.source_index)
                        && !Syntax::Cpp
                            .parse_outline(&self.plan.get_source(other).text)
                            .definitions
                            .is_disjoint(&definitions)
                };
                unit.is_expected && self.plan.units.iter().any(is_replacement)
            }
        }
    }

    /// `standard` applies to the language of the entry file. `used_bytes` is the size of the earlier objects.
    fn compile_unit(
        &self,
        worker: &mut Worker,
        standard: &Standard,
        unit: &Unit,
        used_bytes: u64,
    ) -> CompileResult<Object<'a>> {
        let name = &self.plan.get_source(unit).file.name;
        let compile_with = |worker: &mut Worker, index: usize| {
            let toolchain = &*self.toolchains[index];
            let compile = |worker: &mut Worker, standard: &Standard| {
                self.compile_object(worker, toolchain, standard, unit.source_index)
            };
            match index {
                0 => compile(worker, standard),
                _ => Ok(toolchain.try_standards(worker, self.request.memory_bytes, compile)?.map(|(_, object)| object)),
            }
        };
        // Both languages accept a `.C` file.
        let mut indexes =
            (0..self.toolchains.len()).filter(|&index| self.toolchains[index].language().is_source_file(name));
        let mut result = compile_with(worker, indexes.next().unwrap_or(0))?;
        if let (Err(_), Some(index)) = (&result, indexes.next()) {
            result = compile_with(worker, index)?.or(result);
        }
        // The objects and their archive must fit in the disk limit together.
        let max_bytes = self.toolchains[0].compiler.get_limits(1).disk_bytes / 2;
        Ok(result.and_then(|mut object| {
            let is_too_large = used_bytes + object.bytes.len() as u64 > max_bytes;
            object.compiler_run.exit = is_too_large.then_some(AbnormalExit::DiskLimit(max_bytes));
            Ok(Object { compiler_run: self.request.check_run(object.compiler_run)?, ..object })
        }))
    }

    fn compile_object(
        &self,
        worker: &mut Worker,
        toolchain: &'a Toolchain<'a>,
        standard: &Standard,
        source_index: usize,
    ) -> CompileResult<Object<'a>> {
        let (layout, language) = (self.request.layout, toolchain.language());
        let language_name = if language.syntax == Syntax::C { "c" } else { "c++" };
        let inputs = &["-c", "-x", language_name, &layout.format_argument(source_index)].map(String::from);
        let step =
            CompileStep { inputs, files: &layout.files, source_text: layout.get_text(source_index), is_linking: false };
        Ok(match self.request.check_run(toolchain.run_step(worker, self.request, standard, &step)?) {
            Ok(compiler_run) => {
                let bytes = fs::read(worker.temp_directory().join(language.get_output_name().unwrap_or_default()))?;
                Ok(Object { source_index, toolchain, bytes, compiler_run })
            }
            Err(failure) => Err(failure),
        })
    }

    /// Returns `None` if there are no `objects`.
    fn create_archive(&self, worker: &mut Worker, objects: &[Object]) -> Result<Option<Vec<u8>>> {
        if objects.is_empty() {
            return Ok(None);
        }
        let compiler = &self.toolchains[0].compiler;
        let args: Vec<_> =
            ["rcs".into(), ARCHIVE_NAME.into()].into_iter().chain(objects.iter().map(Object::format_name)).collect();
        let command = compiler.commands.create_archive_command(self.tools, &args)?;
        let files: Vec<_> = objects.iter().map(Object::to_file).collect();
        let archiver_run = compiler.run(worker, &command, &files, self.request.time_multiplier)?;
        if let Some(exit) = archiver_run.exit {
            return Err(
                BuildError::ArchiverFailed { exit, output: text::format_head(archiver_run.output.as_bytes()) }.into()
            );
        }
        Ok(Some(fs::read(worker.temp_directory().join(ARCHIVE_NAME))?))
    }

    /// Links all `roots`, the entry point first, and the needed members of `archive`, which contains `objects`.
    fn link(
        &self,
        worker: &mut Worker,
        standard: &Standard,
        roots: &[&Object],
        objects: &[Object],
        archive: &Option<Vec<u8>>,
    ) -> CompileResult<CompilerRun> {
        let mut files: Vec<_> = roots.iter().map(|object| object.to_file()).collect();
        files.extend(archive.clone().map(|bytes| (ARCHIVE_NAME.into(), bytes)));
        // `-t` prints each input of the link. GNU ld prints archive members only if the option is repeated.
        let names = files.iter().map(|(name, _)| name.to_string_lossy().into_owned());
        let inputs: Vec<String> = names.chain(["-Wl,-t,-t".into()]).collect();
        files.extend_from_slice(&self.request.layout.files);

        // Only the C++ driver links the C++ runtime.
        let cpp_object = objects.iter().find(|object| object.toolchain.language().syntax == Syntax::Cpp);
        let (driver, standard) = match cpp_object.filter(|_| roots[0].toolchain.language().syntax == Syntax::C) {
            Some(Object { toolchain, .. }) => {
                (*toolchain, &toolchain.get_config(worker, self.request.memory_bytes)?.standards[0])
            }
            None => (roots[0].toolchain, standard),
        };
        let step = CompileStep { inputs: &inputs, files: &files, source_text: "", is_linking: true };
        let mut link_run = driver.run_step(worker, self.request, standard, &step)?;
        let output = std::mem::take(&mut link_run.output);
        if link_run.exit.is_some() {
            let is_message =
                |line: &&str| line.contains(": ") || line.starts_with(' ') || line.trim_end().ends_with(':');
            link_run.output = output.split_inclusive('\n').filter(is_message).collect();
            return Ok(self.request.check_run(link_run));
        }
        link_run.merge_from(&roots[0].compiler_run);
        for object in objects.iter().filter(|object| output.contains(&object.format_name())) {
            link_run.merge_from(&object.compiler_run);
            link_run.linked_indexes.push(object.source_index);
        }
        Ok(Ok(link_run))
    }
}
