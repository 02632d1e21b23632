//! Writes one HTML page per submission, mirroring the directory structure of the submissions.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use common::CancellationToken;
use common::files::{self, AtomicFile};
use submissions::{SubmissionMetadata, Submissions};
use walkdir::WalkDir;

use crate::error::{Error, Result};
use crate::model::Report;
use crate::page_signature::{Scope, Signature, read_signature, sign_page};
use crate::report_file::read_file_prefix;
use crate::{gradebook, html};

/// File systems allow 255 bytes, which must include the extension.
const MAX_COMPONENT_BYTES: usize = 200;
const MAX_PATH_DEPTH: usize = 12;

struct Page {
    /// Relative to the feedback directory.
    path: PathBuf,
    /// A later run that grades one of these replaces or removes the page.
    scopes: Vec<Scope>,
}

pub struct FeedbackWriter {
    directory: PathBuf,
    /// The key is the name of a solution or of a skipped file.
    pages: HashMap<String, Page>,
    /// This run grades every submission in these scopes.
    graded_scopes: HashSet<Scope>,
}

impl FeedbackWriter {
    /// Checks, before any solution runs, that every page is writable and would replace only an unedited feedback page.
    /// `submissions` were read from `solution_paths`.
    pub fn open(directory: &Path, solution_paths: &[PathBuf], submissions: &Submissions) -> Result<Self> {
        let skipped_names = submissions.skipped_files.iter().filter(|file| file.needs_row).map(|file| &file.name);
        let names = submissions.programs.iter().map(|submission| &submission.name).chain(skipped_names);
        let canonical_paths = solution_paths.iter().flat_map(|path| path.canonicalize());
        let mut graded_scopes: HashSet<_> = canonical_paths.map(|path| Scope::from_path(&path)).collect();
        let mut used_paths = HashSet::new();
        let mut pages = HashMap::new();
        for name in names {
            let metadata = submissions.class.get_metadata(name);
            let path =
                allocate_page_path(metadata.map_or("command", |metadata| &metadata.relative_path), &mut used_paths);
            check_page_path(directory, &path)?;
            let mut scopes = Vec::new();
            if let Some(SubmissionMetadata { argument, author, .. }) = metadata {
                let root = solution_paths.iter().find(|root| argument.starts_with(root)).unwrap_or(argument);
                scopes.push(Scope::from_student(&author.name, &path));
                // A path that selects one program does not include the author's other programs.
                if root != argument && root.exists() {
                    graded_scopes.extend(scopes.clone());
                }
                let existing_root = root.ancestors().find_map(|ancestor| ancestor.canonicalize().ok());
                scopes.extend(existing_root.iter().flat_map(|root| root.ancestors()).map(Scope::from_path));
            }
            pages.insert(name.clone(), Page { path, scopes });
        }
        let existing_ancestor = directory.ancestors().find(|directory| directory.exists()).unwrap_or(Path::new("."));
        tempfile::tempfile_in(existing_ancestor).map_err(|error| Error::WriteFeedback(directory.into(), error))?;
        Ok(Self { directory: directory.into(), pages, graded_scopes })
    }

    pub fn has_only_pages(directory: &Path) -> bool {
        WalkDir::new(directory).into_iter().flatten().all(|entry| {
            let is_page = entry.path().extension().is_some_and(|extension| extension == "html");
            is_page || entry.file_type().is_dir() || files::is_hidden(entry.file_name())
        })
    }

    /// Attempts every page, and returns the first error. If there is none, removes the outdated pages.
    pub fn write(&self, report: &Report, cancellation: &CancellationToken) -> Result<()> {
        let mut combined_result = Ok(());
        for entry in gradebook::list_entries(report) {
            let Some(Page { path: page_path, scopes }) = self.pages.get(entry.name) else { continue };
            let path = self.directory.join(page_path);
            let write_page = || {
                fs::create_dir_all(path.parent().unwrap_or(&path))?;
                let page = sign_page(&html::render_feedback_page(report, entry), page_path, scopes);
                AtomicFile::open(&path)?.write_with(cancellation, |writer| writer.write_all(page.as_bytes()))
            };
            let result = check_page_path(&self.directory, page_path)
                .and_then(|()| write_page().map_err(|error| Error::WriteFeedback(path.clone(), error)));
            combined_result = combined_result.and(result);
        }
        combined_result.and_then(|()| self.remove_outdated_pages(cancellation))
    }

    /// Removes each unedited page in `graded_scopes` that this run did not write, and the directories that become empty.
    fn remove_outdated_pages(&self, cancellation: &CancellationToken) -> Result<()> {
        // Paths are canonical, because a file system may ignore case.
        let current_paths: HashSet<_> =
            self.pages.values().flat_map(|page| self.directory.join(&page.path).canonicalize()).collect();
        let entries = WalkDir::new(&self.directory).max_depth(MAX_PATH_DEPTH).into_iter().flatten();
        for entry in entries.take_while(|_| !cancellation.is_cancelled()) {
            let (path, page_path) = (entry.path(), entry.path().strip_prefix(&self.directory).unwrap_or(entry.path()));
            if entry.file_type().is_file()
                && path.extension().is_some_and(|extension| extension == "html")
                && path.canonicalize().is_ok_and(|path| !current_paths.contains(&path))
                && let Some(Signature::Valid(scopes)) = read_page_signature(&self.directory, page_path)
                && scopes.iter().any(|scope| self.graded_scopes.contains(scope))
            {
                fs::remove_file(path).map_err(|error| Error::WriteFeedback(path.into(), error))?;
                let mut directories = path.ancestors().skip(1).take(entry.depth() - 1);
                // Fails at the first directory that is not empty.
                let _ = directories.try_for_each(fs::remove_dir);
            }
        }
        Ok(())
    }
}

/// Returns `None` if the file at `page_path` in `directory` is not a feedback page.
fn read_page_signature(directory: &Path, page_path: &Path) -> Option<Signature> {
    let path = directory.join(page_path);
    read_file_prefix(&path).ok().filter(|prefix| prefix.contains(html::FEEDBACK_MARKER))?;
    Some(read_signature(&String::from_utf8_lossy(&fs::read(path).ok()?), page_path))
}

/// Fails unless `page_path` is absent from `directory` or is an unedited page. Symbolic links are rejected.
fn check_page_path(directory: &Path, page_path: &Path) -> Result<()> {
    let mut prefixes: Vec<&Path> = page_path.ancestors().filter(|prefix| *prefix != "").collect();
    prefixes.reverse();
    for prefix in prefixes {
        let path = directory.join(prefix);
        let metadata = match path.symlink_metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => break,
            result => result.map_err(|error| Error::WriteFeedback(directory.into(), error))?,
        };
        let is_unedited = || !matches!(read_page_signature(directory, page_path), None | Some(Signature::Invalid));
        let is_replaceable = if prefix == page_path { metadata.is_file() && is_unedited() } else { metadata.is_dir() };
        if !is_replaceable {
            return Err(Error::FeedbackPathConflict(path));
        }
    }
    Ok(())
}

/// Returns a portable relative path that is not in `used_paths`, ignoring case, and adds it to that set.
fn allocate_page_path(submission_path: &str, used_paths: &mut HashSet<String>) -> PathBuf {
    let mut components: Vec<String> = submission_path.split('/').map(sanitize_component).collect();
    if components.len() > MAX_PATH_DEPTH {
        components.drain(MAX_PATH_DEPTH - 1..components.len() - 1);
    }
    let path = components.join("/");
    let mut candidates =
        [format!("{path}.html")].into_iter().chain((2..).map(|number| format!("{path}-{number}.html")));
    candidates.find(|page_path| used_paths.insert(page_path.to_lowercase())).unwrap_or_default().into()
}

fn sanitize_component(component: &str) -> String {
    const DEVICE_NAMES: [&str; 6] = ["con", "prn", "aux", "nul", "com", "lpt"];
    let component = component[..component.floor_char_boundary(MAX_COMPONENT_BYTES)].trim_end_matches(['.', ' ']);
    let component =
        component.replace(|character: char| character.is_control() || r#"<>:"\|?*"#.contains(character), "_");
    let stem = component.split('.').next().unwrap_or_default().trim_end_matches(char::is_numeric);
    let is_device = cfg!(windows) && DEVICE_NAMES.iter().any(|device| stem.eq_ignore_ascii_case(device));
    if component.is_empty() || is_device { format!("_{component}") } else { component }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn page_paths_are_relative_unique_and_bounded() {
        let mut used_paths = HashSet::new();
        let page_paths = ["/../C:\\a?.c", "ann/main.c", "Ann/Main.c"]
            .map(|submission_path| allocate_page_path(submission_path, &mut used_paths));
        assert_eq!(page_paths, ["_/_/C__a_.c.html", "ann/main.c.html", "Ann/Main.c-2.html"].map(Path::new));
        let long_path =
            allocate_page_path(&format!("{}main.c", format!("{}/", "迷".repeat(99)).repeat(99)), &mut used_paths);
        assert!(long_path.as_os_str().len() < 3000 && long_path.ends_with("main.c.html"));
    }
}
