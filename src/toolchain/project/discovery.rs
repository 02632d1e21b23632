//! Creates a `Project` from a submission's files, a single path, or a jury program's directory.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use common::{files, text};
use walkdir::WalkDir;

use super::resolver::resolve_project;
use super::source_index::{self, ParsedFile, SearchRoot, SourceIndex, get_parent};
use super::sources::{Project, Source, SourceFile};
use crate::error::SourceError;
use crate::languages::{Language, Languages};
use crate::syntax::{EntryPoint, Syntax};

/// A directory that contains any of these scripts defines custom build and run commands.
const SCRIPT_NAMES: [&str; 2] = ["run", "build"];

impl Project {
    /// Returns the programs in one submission. Opens only `files`.
    /// If no source has an entry point, each source is a program, so that the compiler reports the error.
    pub fn find_programs(files: Vec<SourceFile>, languages: &Languages) -> Vec<Self> {
        find_programs(&SourceIndex::new(files, None), languages)
    }

    /// Loads the source at `path`, which may depend on files under `root` but not under the canonical `excluded_paths`.
    pub fn from_file_excluding(
        excluded_paths: &HashSet<PathBuf>,
        path: &Path,
        root: Option<&Path>,
        languages: &Languages,
    ) -> Result<Self, SourceError> {
        let canonical_path = path.canonicalize()?;
        let mut search_root = select_search_root(get_parent(path), get_parent(&canonical_path), root);
        search_root.excluded_paths = Some(excluded_paths);
        // The symlink's file name, not the target's, selects the language.
        let file_name = languages.find_source_name(path).ok_or(SourceError::UnknownExtension)?;
        let name = canonical_path.strip_prefix(&search_root.canonical_path)?.with_file_name(file_name);
        let entry = SourceFile { name: name.clone(), path: path.into(), display_path: text::format_path(path) };
        let index = SourceIndex::new([entry], Some(search_root));
        let language = languages.find_by_file(&name).ok_or(SourceError::UnknownExtension)?;
        let entry = index.load_file(&name, language).ok_or(SourceError::NotSource)?;
        Ok(resolve_project(&index, entry, language))
    }

    /// Loads the only program in the jury directory `path`, which may depend on files under `root`.
    pub(crate) fn from_directory(path: &Path, root: &Path, languages: &Languages) -> Result<Self, SourceError> {
        let canonical_path = path.canonicalize()?;
        let search_root = select_search_root(path, &canonical_path, Some(root));
        let mut listed_files = Vec::new();
        let walker = WalkDir::new(&canonical_path).min_depth(1).into_iter();
        for entry in walker.filter_entry(|entry| !files::is_hidden(entry.file_name())) {
            let file = entry?.into_path();
            // Problem packages use symlinks to share a header between programs.
            if file.canonicalize().is_ok_and(|target| search_root.contains_file(&target)) {
                listed_files.push(search_root.to_source_file(file.strip_prefix(&search_root.canonical_path)?));
            }
        }
        if let Some(script) = SCRIPT_NAMES.iter().find(|script| canonical_path.join(script).is_file()) {
            let mut project = load_scripted_project(&canonical_path, listed_files, script)?;
            project.load_data_files("".as_ref(), &project.files().cloned().collect::<Vec<_>>(), languages)?;
            return Ok(project);
        }
        let directory_name = canonical_path.strip_prefix(&search_root.canonical_path)?.to_owned();
        let mut projects = find_programs(&SourceIndex::new(listed_files.clone(), Some(search_root)), languages);
        if projects.iter().any(is_main) {
            projects.retain(is_main);
        }
        let names: Vec<String> = projects.iter().map(|project| project.entry_file().display_path.clone()).collect();
        match names.len() {
            0 => Err(SourceError::NoProgram(path.into())),
            1 => projects[0].load_data_files(&directory_name, &listed_files, languages).map(|()| projects.remove(0)),
            _ => Err(SourceError::MultiplePrograms { directory: path.into(), entry_files: names }),
        }
    }
}

/// Returns a project of all `files` under their original names, which `script` builds or runs.
fn load_scripted_project(
    directory: &Path,
    files: Vec<SourceFile>,
    script: &'static str,
) -> Result<Project, SourceError> {
    let (mut sources, mut total_bytes) = (Vec::new(), 0);
    for file in files {
        let file = SourceFile { name: file.path.strip_prefix(directory)?.into(), ..file };
        let text = source_index::read_source(&file)?;
        total_bytes += text.len();
        if total_bytes > source_index::MAX_SOURCE_BYTES {
            return Err(source_index::TOO_LARGE_ERROR);
        }
        sources.push(Source { is_imported: true, ..Source::new(file, text) });
    }
    sources.sort_by_key(|source| source.file.name != Path::new(script));
    if sources.is_empty() {
        return Err(SourceError::ScriptOutsideRoot { script });
    }
    Ok(Project::new("scripts", sources))
}

/// Returns `root` if it contains `canonical_path`, and otherwise `canonical_path`.
fn select_search_root(display_path: &Path, canonical_path: &Path, root: Option<&Path>) -> SearchRoot<'static> {
    // The parent of a bare file name is the empty path, which cannot be canonicalized.
    let outer_root = root.and_then(|root| Some((root, root.join(".").canonicalize().ok()?)));
    let outer_root = outer_root.filter(|(_, root)| canonical_path.starts_with(root));
    let (display_path, canonical_path) = outer_root.unwrap_or((display_path, canonical_path.into()));
    SearchRoot { canonical_path, display_path: display_path.into(), excluded_paths: None }
}

fn find_programs(index: &SourceIndex, languages: &Languages) -> Vec<Project> {
    let parse_file = |file: &SourceFile| {
        let language = languages.find_by_file(&file.name)?;
        Some((index.load_file(&file.name, language)?, language))
    };
    let mut sources: Vec<_> = index.iter_files().filter_map(parse_file).collect();
    if sources.iter().any(|(file, _)| file.has_entry_point()) {
        sources.retain(|(parsed_file, language)| is_entry_candidate(parsed_file, language));
    }
    let resolve_entry =
        |(file, language): (Rc<ParsedFile>, _)| (file.outline.entry_point, resolve_project(index, file, language));
    let projects: Vec<(EntryPoint, Project)> = sources.into_iter().map(resolve_entry).collect();

    let importers: Vec<&Project> =
        projects.iter().map(|(_, project)| project).filter(|importer| importer.sources.len() > 1).collect();
    let depends_on =
        |importer: &Project, module: &Project| importer.files().skip(1).any(|file| file == module.entry_file());
    // An imported module may have a `main` for testing, but a solution may also be imported by its test.
    let is_module = |entry_point: EntryPoint, project: &Project| {
        importers.iter().any(|importer| {
            let has_priority = is_main(importer) && !is_main(project);
            depends_on(importer, project)
                && (has_priority || entry_point != EntryPoint::Declared && !depends_on(project, importer))
        })
    };
    let programs = projects.iter().filter(|(entry_point, project)| !is_module(*entry_point, project));
    programs.map(|(_, project)| project.clone()).collect()
}

/// A `main.py` may contain only a call to an imported module, as in `answer = maze.solve()`.
fn is_entry_candidate(parsed_file: &ParsedFile, language: &Language) -> bool {
    let is_python_main = language.syntax == Syntax::Python && parsed_file.file.name.ends_with("main.py");
    parsed_file.has_entry_point() || is_python_main && !parsed_file.outline.imports.is_empty()
}

fn is_main(project: &Project) -> bool {
    let stem = project.entry_file().name.file_stem().unwrap_or_default();
    stem.eq_ignore_ascii_case("main") || stem == "__main__"
}
