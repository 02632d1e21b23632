//! Converts each student's files to report rows: programs and skipped files.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

use common::{CancellationToken, text};
use serde::Serialize;
use toolchain::{Languages, ProgramSource, Project, SourceFile, executable};

use crate::class::Class;
use crate::entries::{self, ArchiveError, EntryKind, SkipReason};
use crate::error::{Error, Result};
use crate::file_names;
use crate::file_tree::File;
use crate::grouping::Upload;
use crate::lms;
use crate::metadata::SubmissionMetadata;

pub struct Submission {
    /// The program's path or command line.
    pub name: String,
    pub source: ProgramSource,
}

impl Submission {
    pub fn from_command(command_line: &str) -> Self {
        let name = text::escape_control_chars(command_line.as_bytes());
        Self { name, source: ProgramSource::Command(command_line.into()) }
    }
}

#[derive(Debug, Serialize)]
pub struct SkippedFile {
    pub name: String,
    pub reason: String,
    /// Whether the file represents a student's whole upload, so that the gradebook must list it.
    #[serde(rename = "handed_in")]
    pub needs_row: bool,
}

#[derive(Default)]
pub struct Submissions {
    pub programs: Vec<Submission>,
    pub skipped_files: Vec<SkippedFile>,
    pub class: Class,
    /// Whether a directory or zip was read as one author's project, but could equally be a class.
    pub has_ambiguous_authors: bool,
}

/// A directory or zip given on the command line.
pub struct Root<'a> {
    path: &'a Path,
    pub name: String,
    /// The relative path to judge. Empty selects everything.
    subpath: &'a str,
    has_siblings: bool,
}

impl<'a> Root<'a> {
    pub fn new(path: &'a Path, subpath: &'a str, has_siblings: bool) -> Self {
        let canonical_path = path.canonicalize().unwrap_or(path.into());
        let name = entries::to_entry_name(path.file_name().or(canonical_path.file_name()).unwrap_or_default().as_ref());
        Self { path, name, subpath, has_siblings }
    }

    fn join_path(&self, name: &str) -> PathBuf {
        if name.is_empty() { self.path.into() } else { self.path.join(name) }
    }

    /// Returns whether `path` is inside the root directory, rather than extracted from a zip.
    fn contains_path(&self, path: &Path) -> bool {
        path.starts_with(self.path) && self.path.is_dir()
    }

    fn is_selected(&self, row: &Row) -> bool {
        let name = &row.file.entry.name;
        // An entry with an empty name means that the whole zip is unreadable.
        name.is_empty()
            || file_names::is_within(name, self.subpath)
            || row.upload.directory.as_deref() == Some(self.subpath)
    }

    fn format_name(&self, file: &File) -> String {
        let name = text::format_path(&self.join_path(&file.entry.name));
        // Reports use the same separator on every platform.
        if cfg!(windows) { name.replace('\\', "/") } else { name }
    }

    fn build_metadata(&self, upload: &Upload, file: &File) -> SubmissionMetadata {
        let entry_name = &file.entry.name;
        let mut relative_path = entry_name.clone();
        if self.has_siblings || entry_name.is_empty() {
            relative_path = format!("{}/{entry_name}", self.name).trim_end_matches('/').into();
        }
        let name = self.format_name(file);
        let argument = match &file.entry.kind {
            // The path on disk may have a different encoding from the displayed name.
            EntryKind::Source(path) | EntryKind::Executable(path) if self.contains_path(path) => path.clone(),
            _ => self.join_path(entry_name),
        };
        let (file_name, author) = (file.name.clone(), upload.author.clone());
        let upload_path = upload.directory.as_ref().unwrap_or(entry_name).clone();
        SubmissionMetadata { name, argument, relative_path, file_name, author, upload_path, ..Default::default() }
    }
}

struct Row<'a> {
    upload: &'a Upload<'a>,
    file: &'a File<'a>,
    result: Result<ProgramSource, SkipReason>,
    needs_row: bool,
}

impl Submissions {
    pub(super) fn add_file(&mut self, path: &Path, source: ProgramSource) {
        // For a path outside the working directory, keep only the last two components.
        let components = Vec::from_iter(path.components().filter(|part| matches!(part, Component::Normal(_))));
        let is_descendant = components.len() == path.components().count();
        let tail = &components[if is_descendant { 0 } else { components.len().saturating_sub(2) }..];
        let relative_path = entries::to_entry_name(&PathBuf::from_iter(tail));
        // The author of `ann/main.c` is `ann`.
        let file_name = file_names::get_base_name(&relative_path).to_owned();
        let stem = file_names::get_stem(&file_name);
        let name = relative_path.rsplit('/').nth(1).filter(|_| file_names::is_generic(stem)).unwrap_or(stem);
        let directory = text::format_path(path.parent().unwrap_or(path));
        let author = lms::identify_author(name, &directory);
        let (name, argument, upload_path) = (text::format_path(path), path.into(), file_name.clone());
        let metadata =
            SubmissionMetadata { name, argument, relative_path, file_name, author, upload_path, ..Default::default() };
        self.add_program(metadata, source);
    }

    pub(super) fn add_uploads(
        &mut self,
        root: &Root,
        uploads: Vec<Upload>,
        languages: &Languages,
        cancellation: &CancellationToken,
    ) -> Result<()> {
        self.has_ambiguous_authors |= root.subpath.is_empty() && uploads.iter().any(|upload| upload.may_be_class);
        let mut rows = Vec::new();
        for upload in &uploads {
            cancellation.check()?;
            rows.extend(build_rows(upload, root, languages));
        }
        // A standalone header or library is a separate upload, but other uploads may use it.
        let programs = rows.iter().flat_map(|row| &row.result);
        let used_files: HashSet<String> =
            programs.flat_map(|source| source.list_display_paths().into_iter().skip(1)).collect();
        rows.retain_mut(|row| {
            let is_standalone = row.upload.directory.is_none();
            if !(used_files.contains(&root.format_name(row.file)) && (row.result.is_err() || is_standalone)) {
                return true;
            }
            (row.result, row.needs_row) = (Err(SkipReason::Module), false);
            // A file classified as a module may be a student's whole upload, so it is still reported.
            (is_standalone || uploads.len() == 1 && !row.file.name.contains('/'))
                && matches!(row.file.entry.kind, EntryKind::Source(_))
                && !file_names::is_generic(file_names::get_stem(&row.file.name))
        });
        if !root.subpath.is_empty() {
            rows.retain(|row| root.is_selected(row));
            if rows.is_empty() {
                return Err(Error::ProgramNotFound { root: root.path.into(), subpath: root.subpath.into() });
            }
        }
        rows.sort_by(|a, b| entries::compare_names(&a.file.entry.name, &b.file.entry.name));

        for Row { upload, file, result, needs_row } in rows {
            let mut metadata = root.build_metadata(upload, file);
            let display_paths = result.as_ref().map(ProgramSource::list_display_paths).unwrap_or_default();
            let mut late_names = upload.late_files.iter().map(|file| root.format_name(file));
            metadata.is_late = late_names.any(|name| name == metadata.name || display_paths.contains(&name));
            match result {
                Ok(source) => {
                    if let (ProgramSource::Project(project), Some(directory)) = (&source, &upload.directory)
                        && root.contains_path(&project.entry_file().path)
                        && !is_reachable_from_entry(project)
                    {
                        metadata.argument = root.join_path(directory);
                    }
                    self.add_program(metadata, source);
                }
                Err(reason) => {
                    let name = metadata.name.clone();
                    metadata.is_attachment = upload.directory.is_none() && reason >= SkipReason::Unused;
                    if !needs_row || self.class.insert(metadata) {
                        self.skipped_files.push(SkippedFile { name, reason: reason.to_string(), needs_row });
                    }
                }
            }
        }
        Ok(())
    }

    pub(super) fn compute_digests(&mut self) {
        if self.programs.len() > 1 {
            for Submission { name, source } in &self.programs {
                self.class.set_digest(name, compute_digest(source));
            }
        }
    }

    fn add_program(&mut self, metadata: SubmissionMetadata, source: ProgramSource) {
        let name = metadata.name.clone();
        if self.class.insert(metadata) {
            self.programs.push(Submission { name, source });
        }
    }
}

/// Whether all dependencies are under the entry file's directory with unchanged names, as a file argument requires.
fn is_reachable_from_entry(project: &Project) -> bool {
    let entry_directory = project.entry_file().name.parent().unwrap_or(Path::new(""));
    let is_reachable = |file: &SourceFile| file.name.starts_with(entry_directory) && file.path.ends_with(&file.name);
    project.files().skip(1).all(is_reachable)
}

/// Returns one row per file in `upload`.
fn build_rows<'a>(upload: &'a Upload<'a>, root: &Root, languages: &Languages) -> Vec<Row<'a>> {
    // A skipped attempt is still judged if the command line selects it.
    if let Some(reason) = upload.skip_reason
        && !upload.directory.as_ref().is_some_and(|directory| root.subpath.contains(directory))
    {
        let create_row = |(index, file)| Row {
            upload,
            file,
            result: Err(reason),
            needs_row: index == 0 && reason == SkipReason::UnorderedAttempts,
        };
        return upload.files.iter().enumerate().map(create_row).collect();
    }
    // No program is judged, since each could depend on the ambiguous file.
    if let Some(file) = upload.files.iter().find(|file| file.entry.kind.is_duplicate_name()) {
        return vec![Row {
            upload,
            file,
            result: Err(SkipReason::Archive(ArchiveError::DuplicateName)),
            needs_row: true,
        }];
    }
    let reachable_files = upload.files.iter().chain(&upload.shared_files);
    let sources = reachable_files.filter_map(|file| file.to_source_file(root.format_name(file)));
    let projects = Project::find_programs(sources.collect(), languages);
    let build_stems: HashSet<_> = projects.iter().map(|project| project.entry_file().name.with_extension("")).collect();
    let mut projects: HashMap<_, _> =
        projects.into_iter().map(|project| (project.entry_file().path.clone(), project)).collect();
    let is_build_output = |file: &File| {
        build_stems.contains(&Path::new(&file.name).with_extension(""))
            || !build_stems.is_empty() && file_names::is_build_artifact(&file.name)
    };
    let create_row = |file: &'a File| {
        let result = match &file.entry.kind {
            EntryKind::Source(path) | EntryKind::Header(path) => {
                projects.remove(path).map(ProgramSource::Project).ok_or(SkipReason::Unused)
            }
            EntryKind::Executable(_) if is_build_output(file) => Err(SkipReason::BuildOutput),
            EntryKind::Executable(path) if is_foreign_executable(path) => Err(SkipReason::ForeignExecutable),
            EntryKind::Executable(path) => Ok(ProgramSource::Executable(path.clone())),
            EntryKind::Skipped(reason) => Err(*reason),
        };
        Row { upload, file, result, needs_row: false }
    };
    let mut rows: Vec<Row> = upload.files.iter().map(create_row).collect();
    // The file with the most informative skip reason represents the upload.
    let primary_row = rows.iter_mut().min_by_key(|row| row.result.as_ref().err().copied());
    if let Some(row) = primary_row.filter(|row| row.result.is_err()) {
        row.needs_row = upload.is_from_student;
    }
    rows.retain(|row| row.needs_row || !row.file.entry.kind.is_hidden());
    rows
}

/// Detects, for example, a macOS executable when judging on Linux.
fn is_foreign_executable(path: &Path) -> bool {
    let magic = executable::read_header(path);
    let is_elf = magic.starts_with(b"\x7fELF");
    cfg!(unix) && executable::is_native(&magic) && is_elf == cfg!(target_os = "macos")
}

/// Returns `None` for an empty program, which is not evidence of copying.
fn compute_digest(source: &ProgramSource) -> Option<blake3::Hash> {
    let ProgramSource::Project(project) = source else {
        let file = fs::File::open(source.path()?).ok()?;
        return Some(blake3::Hasher::new().update_reader(file).ok()?.finalize());
    };
    let normalize_text = |text: &str| text.trim().lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
    let mut texts: Vec<_> = project.sources().iter().map(|source| normalize_text(&source.text)).collect();
    texts.sort();
    let joined_text = texts.join("\0");
    (!joined_text.is_empty()).then(|| blake3::hash(joined_text.as_bytes()))
}
