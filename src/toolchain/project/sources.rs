//! The `Project` type and its source files.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::data_files::DataFiles;
use crate::error::SourceError;
use crate::syntax::Edit;

/// A submitted file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SourceFile {
    /// The path relative to the submission root, against which imports are resolved.
    pub name: PathBuf,
    /// The path on disk.
    pub path: PathBuf,
    /// The path shown in reports.
    pub display_path: String,
}

#[derive(Debug, Clone)]
pub struct Source {
    pub file: SourceFile,
    pub text: Arc<str>,
    /// Whether the file is on the command line of a build with one compiler call, which finds headers and modules itself.
    pub(crate) is_linked: bool,
    /// Whether another source imports this file by name.
    pub(crate) is_imported: bool,
    /// The indexes of the sources that this file imports.
    pub(super) imports: Vec<usize>,
    /// Replacements applied before compiling, in ascending order. They preserve line numbers.
    pub(super) edits: Vec<Edit>,
}

impl Source {
    pub(super) fn new(file: SourceFile, text: Arc<str>) -> Self {
        Self { file, text, is_linked: true, is_imported: false, imports: Vec::new(), edits: Vec::new() }
    }

    pub(crate) fn apply_edits(&self) -> String {
        let (mut edited_text, mut offset) = (String::new(), 0);
        for (span, replacement) in &self.edits {
            edited_text.extend([&self.text[offset..span.start], replacement]);
            offset = span.end;
        }
        edited_text + &self.text[offset..]
    }
}

/// One program in one language.
#[derive(Debug, Clone)]
pub struct Project {
    pub(super) language: String,
    /// Never empty.
    pub(super) sources: Vec<Source>,
    pub(super) data_files: DataFiles,
    pub(super) has_entry_point: bool,
    /// Why the project cannot be built, such as an unreadable file or oversized sources.
    pub(crate) source_error: Option<Arc<SourceError>>,
    /// `None` unless the project is C or C++ and there are other sources that it could be linked with.
    pub(crate) link_plan: Option<Arc<LinkPlan>>,
}

/// The sources from which the linker selects those that a C or C++ program needs.
#[derive(Debug)]
pub struct LinkPlan {
    /// The program's sources, followed by the other candidates and their headers.
    pub(super) sources: Vec<Source>,
    /// Excludes the entry file. If two units define a symbol, the earlier is preferred.
    pub units: Vec<Unit>,
}

/// A source that can be compiled to an object file.
#[derive(Debug)]
pub struct Unit {
    pub source_index: usize,
    /// Whether the source appears to define a name that the program declares.
    pub is_expected: bool,
    /// Whether the source includes one of the program's headers, and is not included itself.
    pub shares_header: bool,
}

impl Unit {
    pub fn is_related(&self) -> bool {
        self.is_expected || self.shares_header
    }
}

impl LinkPlan {
    pub fn get_source(&self, unit: &Unit) -> &Source {
        &self.sources[unit.source_index]
    }

    /// Returns the display paths of the entry file, of the sources at `linked_indexes`, and of all that they include.
    pub fn list_display_paths(&self, linked_indexes: &[usize]) -> Vec<String> {
        let (mut used_indexes, mut pending_indexes) = (BTreeSet::new(), [&[0], linked_indexes].concat());
        while let Some(index) = pending_indexes.pop() {
            if used_indexes.insert(index) {
                pending_indexes.extend(&self.sources[index].imports);
            }
        }
        used_indexes.into_iter().map(|index| self.sources[index].file.display_path.clone()).collect()
    }
}

impl Project {
    pub(super) fn new(language: &str, sources: Vec<Source>) -> Self {
        Self {
            language: language.into(),
            sources,
            data_files: DataFiles::default(),
            has_entry_point: true,
            source_error: None,
            link_plan: None,
        }
    }

    /// Creates a single-file project from `text`.
    pub(crate) fn from_text(language: &str, name: &str, text: &str) -> Self {
        let file = SourceFile { name: name.into(), path: name.into(), display_path: name.into() };
        Self::new(language, vec![Source::new(file, text.into())])
    }

    /// Returns the project with every source that the linker may select.
    pub fn with_link_candidates(&self) -> Self {
        let sources = self.link_plan.as_ref().map_or(&self.sources, |plan| &plan.sources);
        Self { sources: sources.clone(), ..self.clone() }
    }

    /// Makes the build fail with `error` as a compile error.
    pub fn set_source_error(&mut self, error: SourceError) {
        self.source_error = Some(error.into());
    }

    /// The name of the language in the language table.
    pub fn language(&self) -> &str {
        &self.language
    }

    /// The entry file comes first.
    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    pub fn files(&self) -> impl Iterator<Item = &SourceFile> {
        self.sources.iter().map(|source| &source.file)
    }

    /// If false, the project is built only so that the compiler reports the missing entry point.
    pub fn has_entry_point(&self) -> bool {
        self.has_entry_point
    }

    pub fn entry_file(&self) -> &SourceFile {
        &self.sources[0].file
    }
}
