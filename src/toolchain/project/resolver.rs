//! Resolves the dependencies of an entry file: imported files, and sources that define the symbols it references.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;

use super::source_index::{self, MAX_SOURCE_BYTES, ParsedFile, SourceIndex, get_parent};
use super::sources::{LinkPlan, Project, Source, Unit};
use crate::languages::Language;
use crate::syntax::{Edit, EntryPoint, Import, Syntax};

/// The minimum size added to `total_bytes` per file, which bounds the file count.
const MIN_FILE_BYTES: usize = 16 << 10;
/// The maximum number of sources offered to the linker besides the expected ones.
const MAX_LINK_CANDIDATES: usize = 64;

pub fn resolve_project(index: &SourceIndex, entry: Rc<ParsedFile>, language: &Language) -> Project {
    let project = Project { has_entry_point: entry.has_entry_point(), ..Project::new(&language.name, Vec::new()) };
    let mut resolver = Resolver { index, language, entry: entry.clone(), files: Vec::new(), project, total_bytes: 0 };
    resolver.add_source_with_imports(entry);
    while resolver.project.source_error.is_none()
        && let Some(parsed_file) = resolver.select_next_source()
    {
        resolver.add_source_with_imports(parsed_file);
    }
    if language.get_output_name().is_none() || resolver.project.source_error.is_some() {
        return resolver.project;
    }
    let project = resolver.project.clone();
    Project { link_plan: resolver.into_link_plan().map(Into::into), ..project }
}

struct Resolver<'a> {
    index: &'a SourceIndex<'a>,
    language: &'a Language,
    entry: Rc<ParsedFile>,
    /// Parallel to `project.sources`.
    files: Vec<Rc<ParsedFile>>,
    project: Project,
    total_bytes: usize,
}

impl Resolver<'_> {
    fn find_file_index(&self, parsed_file: &Rc<ParsedFile>) -> Option<usize> {
        self.files.iter().position(|other| Rc::ptr_eq(other, parsed_file))
    }

    /// Adds each source without an entry point. A source that is unreadable or over the size limit is omitted.
    fn into_link_plan(mut self) -> Option<LinkPlan> {
        let expected_count = self.files.len();
        let expected_indexes = (1..expected_count).filter(|&index| self.project.sources[index].is_linked);
        let create_unit = |source_index| Unit { source_index, is_expected: true, shares_header: false };
        let mut units: Vec<Unit> = expected_indexes.map(create_unit).collect();
        let mut candidates = self.index.load_sources(&self.entry.file.name, self.language);
        let has_entry_point = self.files.iter().any(|parsed_file| parsed_file.has_entry_point());
        candidates.retain(|candidate| {
            let is_expected = |index: usize| index == 0 || self.project.sources[index].is_linked;
            has_entry_point && !candidate.has_entry_point() && !self.find_file_index(candidate).is_some_and(is_expected)
        });
        candidates.sort_by_key(|candidate| get_path_distance(get_parent(&self.entry.file.name), &candidate.file.name));
        for candidate in candidates.into_iter().take(MAX_LINK_CANDIDATES) {
            let (file_count, total_bytes) = (self.files.len(), self.total_bytes);
            let source_index = self.find_file_index(&candidate).unwrap_or(file_count);
            if source_index == file_count {
                self.add_source_with_imports(candidate);
            }
            if self.project.source_error.take().is_none() {
                units.push(Unit { source_index, is_expected: false, shares_header: false });
            } else {
                self.files.truncate(file_count);
                self.project.sources.truncate(file_count);
                self.total_bytes = total_bytes;
            }
        }
        for unit in &mut units {
            let source = &self.project.sources[unit.source_index];
            let is_header = |&index: &usize| {
                index < expected_count && !self.language.is_linkable_file(&self.files[index].file.name)
            };
            unit.shares_header =
                self.index.is_listed(&source.file.name) && !source.is_imported && source.imports.iter().any(is_header);
        }
        (!units.is_empty()).then_some(LinkPlan { sources: self.project.sources, units })
    }

    fn add_source_with_imports(&mut self, parsed_file: Rc<ParsedFile>) {
        let mut next_index = self.files.len();
        self.add_source(parsed_file, true);
        while self.project.source_error.is_none()
            && let Some(parsed_file) = self.files.get(next_index).cloned()
        {
            self.follow_imports(next_index, &parsed_file);
            next_index += 1;
        }
    }

    fn add_source(&mut self, parsed_file: Rc<ParsedFile>, is_linked: bool) {
        let text = parsed_file.text.clone().unwrap_or_else(|error| {
            self.project.source_error = Some(error);
            "".into()
        });
        self.total_bytes += text.len().max(MIN_FILE_BYTES);
        if self.total_bytes > MAX_SOURCE_BYTES {
            self.project.set_source_error(source_index::TOO_LARGE_ERROR);
        }
        let (file, edits) = (parsed_file.file.clone(), parsed_file.outline.edits.clone());
        self.project.sources.push(Source { is_linked, edits, ..Source::new(file, text) });
        self.files.push(parsed_file);
    }

    fn follow_imports(&mut self, source_index: usize, parsed_file: &Rc<ParsedFile>) {
        for import in &parsed_file.outline.imports {
            let (dependencies, edit) = self.resolve_import(parsed_file, import);
            self.project.sources[source_index].edits.extend(edit);
            // `from queue import Queue` in queue.py refers to the standard library.
            for dependency in dependencies.into_iter().filter(|dependency| !Rc::ptr_eq(dependency, parsed_file)) {
                let file_index = self.find_file_index(&dependency).unwrap_or_else(|| {
                    self.add_source(dependency, self.language.syntax == Syntax::Java);
                    self.files.len() - 1
                });
                self.project.sources[source_index].imports.push(file_index);
                let source = &mut self.project.sources[file_index];
                source.is_imported = true;
                // A source included by `#include "queue.cpp"` must not also be linked.
                source.is_linked &= file_index == 0 || !self.language.syntax.is_c_family();
            }
            if self.project.source_error.is_some() {
                return;
            }
        }
    }

    /// Returns the files that `import` refers to, and an edit of its path if the compiler would not find them.
    fn resolve_import(&self, parsed_file: &ParsedFile, import: &Import) -> (Vec<Rc<ParsedFile>>, Option<Edit>) {
        let base_directory = get_parent(&parsed_file.file.name);
        let load_file = |directory: &Path, name: &str| self.index.load_file(&directory.join(name), self.language);
        let dependency = match import {
            Import::Header { .. } if self.language.header_extensions.is_empty() => None,
            Import::Header { path, span, is_quoted } => {
                // Outside a single submission, a source with a `main` may be another author's solution.
                let is_includable = |candidate: &Rc<ParsedFile>| {
                    let is_program = candidate.outline.entry_point == EntryPoint::Declared
                        && self.language.is_linkable_file(&candidate.file.name);
                    self.index.is_single_submission() || !is_program
                };
                let exact_match = load_file(base_directory, path).filter(|_| *is_quoted).filter(is_includable);
                if exact_match.is_none()
                    && let Some(header) = self.find_header_fuzzy(&parsed_file.file.name, path, *is_quoted)
                {
                    let edit =
                        (span.clone(), format!("\"{}\"", format_relative_path(base_directory, &header.file.name)));
                    return (vec![header], Some(edit));
                }
                exact_match
            }
            Import::Relative(candidates) => candidates.iter().find_map(|name| load_file(base_directory, name)),
            Import::FromEntry(name) => {
                let directories = get_parent(&self.entry.file.name).ancestors();
                let max_depth = if name.contains('/') { usize::MAX } else { 1 };
                directories.take(max_depth).find_map(|directory| load_file(directory, name))
            }
            Import::Submodule(name) => {
                let module_directory = parsed_file.file.name.with_extension("");
                let is_root = parsed_file.file == self.entry.file || module_directory.ends_with("mod");
                let directory = if is_root { base_directory } else { &module_directory };
                [".rs", "/mod.rs"].iter().find_map(|suffix| load_file(directory, &format!("{name}{suffix}")))
            }
            Import::Package { path, span } => {
                let package = self.find_package_sources(path);
                let directory =
                    package.first().map(|source| format_relative_path(base_directory, get_parent(&source.file.name)));
                return (package, directory.map(|directory| (span.clone(), format!("\"./{directory}\""))));
            }
        };
        (dependency.into_iter().collect(), None)
    }

    /// Resolves `include_path` case-insensitively and in other directories, such as `include/`, as an IDE may.
    fn find_header_fuzzy(&self, includer: &Path, include_path: &str, is_quoted: bool) -> Option<Rc<ParsedFile>> {
        let include_path = include_path.to_lowercase();
        let include_components: Vec<&str> = include_path.rsplit(['/', '\\']).collect();
        let count_matches = |name: &Path| {
            let components = name.iter().rev().map(|component| component.to_string_lossy().to_lowercase());
            components.zip(&include_components).take_while(|(component, expected)| component == *expected).count()
        };
        // `<time.h>` is the system header, even if the source's directory contains a `time.h`.
        let is_searchable = |name: &Path| is_quoted || name.iter().any(|component| component == "include");
        let names = self.index.iter_files().map(|file| &file.name).filter(|name| *name != includer);
        let best_match = names
            .filter(|name| count_matches(name) > 0 && is_searchable(name))
            .min_by_key(|name| (Reverse(count_matches(name)), get_path_distance(get_parent(includer), name)))?;
        self.index.load_file(best_match, self.language)
    }

    /// Returns the sources in the directory named by the last component of a Go import path, such as `maze/queue`.
    fn find_package_sources(&self, path: &str) -> Vec<Rc<ParsedFile>> {
        const STANDARD_PACKAGES: [&str; 9] =
            ["container", "crypto", "encoding", "hash", "io", "math", "os", "text", "unicode"];
        let Some((_, subpath)) = path.split_once('/').filter(|(root, _)| !STANDARD_PACKAGES.contains(root)) else {
            return Vec::new();
        };
        let package_name = subpath.rsplit('/').next().unwrap_or(subpath);
        let mut sources = self.index.load_sources(&self.entry.file.name, self.language);
        sources.retain(|source| get_parent(&source.file.name).ends_with(package_name) && !source.has_entry_point());
        sources
    }

    /// Returns the source that best resolves the undefined names. For C and C++, the result is an estimate.
    fn select_next_source(&self) -> Option<Rc<ParsedFile>> {
        let iter_outlines = || self.files.iter().map(|parsed_file| &parsed_file.outline);
        let defined_names: BTreeSet<&String> = iter_outlines().flat_map(|outline| &outline.definitions).collect();
        let mut undefined_names: BTreeSet<&String> = iter_outlines().flat_map(|outline| &outline.references).collect();
        if self.index.is_single_submission() {
            undefined_names.extend(iter_outlines().flat_map(|outline| &outline.implicit_references));
        }
        undefined_names.retain(|name| !defined_names.contains(name));
        let headers = self.files.iter().filter(|source| !self.language.is_linkable_file(&source.file.name));
        let headers: Vec<_> = headers.filter(|header| !header.outline.references.is_empty()).collect();
        if undefined_names.is_empty() && headers.is_empty() {
            return None;
        }

        let base_directory = get_parent(&self.entry.file.name);
        let compute_rank = |parsed_file: &Rc<ParsedFile>| {
            let (name, definitions) = (&parsed_file.file.name, &parsed_file.outline.definitions);
            let is_linkable = match self.language.syntax {
                // Only Java allows a second `main` in a program.
                Syntax::Java => true,
                Syntax::Go => !parsed_file.has_entry_point() && get_parent(name) == base_directory,
                _ => !parsed_file.has_entry_point(),
            };
            let resolved_count = definitions.iter().filter(|name| undefined_names.contains(name)).count();
            let duplicate_count = definitions.iter().filter(|name| defined_names.contains(name)).count();
            let has_header = headers.iter().any(|header| has_same_stem(&header.file.name, name));
            // The parser misses overloads and definitions in macros, so queue.h also selects queue.cpp.
            let is_needed = resolved_count > 0 || has_header && !self.has_source_with_stem(name);
            let is_candidate = is_linkable && is_needed && self.find_file_index(parsed_file).is_none();
            is_candidate.then(|| {
                let (distance, is_foreign) =
                    (get_path_distance(base_directory, name), !self.language.is_source_file(name));
                (!has_header, is_foreign, duplicate_count, distance, Reverse(resolved_count))
            })
        };
        let sources = self.index.load_sources(&self.entry.file.name, self.language).into_iter();
        let candidates = sources.filter_map(|parsed_file| Some((compute_rank(&parsed_file)?, parsed_file)));
        candidates.min_by_key(|(rank, _)| *rank).map(|(_, parsed_file)| parsed_file)
    }

    /// Whether the project already has a source with the file stem of `name`, in any directory.
    fn has_source_with_stem(&self, name: &Path) -> bool {
        self.project.files().any(|file| self.language.is_linkable_file(&file.name) && has_same_stem(&file.name, name))
    }
}

fn has_same_stem(a: &Path, b: &Path) -> bool {
    a.file_stem().zip(b.file_stem()).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b))
}

/// Returns the number of levels up from `directory` to the common ancestor, and down from there to `name`.
fn get_path_distance(directory: &Path, name: &Path) -> (usize, usize) {
    let common_count = directory.iter().zip(name).take_while(|(a, b)| a == b).count();
    (directory.iter().count() - common_count, name.iter().count() - common_count)
}

/// Returns the path of `name` relative to `directory`.
fn format_relative_path(directory: &Path, name: &Path) -> String {
    let (up_count, down_count) = get_path_distance(directory, name);
    let components = name.iter().skip(name.iter().count() - down_count).map(|component| component.to_string_lossy());
    "../".repeat(up_count) + &components.collect::<Vec<_>>().join("/")
}
