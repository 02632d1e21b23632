//! Finds the configuration that applies to a path, and reads it.

use std::fs::File;
use std::iter;
use std::path::{Path, PathBuf};

use common::{CancellationToken, text};
use harness::problem::Problem;
use harness::problem::cases::Cases;
use tempfile::TempDir;

use super::builder::ProblemBuilder;
use super::detection::{self, ConfigFile, Format, find_configs};
use super::{hydro, luogu, polygon};
use crate::error::{LayoutError, Result};
use crate::file_type::is_zip;
use crate::foreign_error::{ConfigError, ForeignError};

/// The data of another judge's problem that is not part of its [`Problem`].
pub struct ForeignPackage {
    pub cases: Cases,
    pub model_solution: Option<PathBuf>,
    /// Contains the files of a zip.
    _temp_directory: Option<TempDir>,
}

impl ForeignPackage {
    /// `path` is a problem's directory, a zip of one, or a part of its cases. Returns `None` if no configuration
    /// applies, or if it is unusable and a file called `settings_name` replaces it. Appends to `notes` what is ignored.
    pub fn open(
        path: &Path,
        settings_name: &str,
        notes: &mut Vec<String>,
        cancellation: &CancellationToken,
    ) -> Result<Option<(Self, Problem)>> {
        let mut temp_directory = None;
        let root = if is_zip(path) && path.is_file() {
            if !contains_config(path) {
                return Ok(None);
            }
            let directory = temp_directory.insert(tempfile::tempdir().map_err(LayoutError::TempDirectory)?);
            extract_problem(path, &directory.path().join("unpacked"), cancellation)?
        } else {
            find_root(path, settings_name)
        };
        let Some(root) = root else { return Ok(None) };
        let configs = find_configs(&root);
        let Some(config @ ConfigFile { format, .. }) = configs.first() else { return Ok(None) };
        // A zip's files are named as if it were a directory.
        let to_display_path = |file: &Path| match (&temp_directory, file.strip_prefix(&root)) {
            (Some(_), Ok(relative_path)) => path.join(relative_path),
            _ => file.to_owned(),
        };
        let (file, settings_file) = (to_display_path(&config.path), root.join(settings_name));
        let result = match configs.get(1).filter(|other| !matches!(other.format, Format::Unsupported(_))) {
            Some(other_config) => Err(ForeignError::Conflict(file.clone(), to_display_path(&other_config.path))),
            None => read_problem(config, &root, cancellation)?.map_err(|cause| {
                // The user may have passed a subdirectory, which its own settings file separates from the problem.
                let directory = if path.is_dir() && *format != Format::Polygon { path } else { &root };
                let settings_file = to_display_path(&directory.join(settings_name));
                ForeignError::Config { judge: format.get_judge_name(), file: file.clone(), settings_file, cause }
            }),
        };
        let ProblemBuilder { problem, mut cases, model_solution, notes: config_notes, .. } = match result {
            Err(_) if settings_file.is_file() => {
                notes.push(format!("{} is not applied; {settings_name} defines the problem", text::format_path(&file)));
                return Ok(None);
            }
            result => result.map_err(Box::new)?,
        };
        if temp_directory.is_none() && path != root {
            cases.retain_under(path);
            if cases.list.is_empty() {
                if settings_file.is_file() || path.is_dir() && Cases::find(path, cancellation)?.list.is_empty() {
                    return Ok(None);
                }
                return Err(Box::new(ForeignError::UnlistedCase { config_file: file, case_file: path.into() }).into());
            }
        }
        notes.extend(config_notes);
        Ok(Some((Self { cases, model_solution, _temp_directory: temp_directory }, problem)))
    }
}

/// Returns an error if a subdirectory that contains some of `cases` has its own configuration.
pub fn reject_nested_configs(cases: &Cases, settings_name: &str) -> Result<()> {
    if cases.directory.join(settings_name).is_file() {
        return Ok(());
    }
    match cases.list_subdirectories().iter().flat_map(|directory| find_configs(directory)).next() {
        Some(ConfigFile { format, path }) => {
            Err(Box::new(ForeignError::Nested { judge: format.get_judge_name(), file: path }).into())
        }
        None => Ok(()),
    }
}

fn read_problem(
    ConfigFile { format, path }: &ConfigFile,
    root: &Path,
    cancellation: &CancellationToken,
) -> Result<Result<ProblemBuilder, ConfigError>> {
    let mut builder = ProblemBuilder::new(root, path.parent().unwrap_or(root));
    // Hydro and Luogu may leave the cases implicit.
    let discovered_cases = Cases::find(&builder.base_directory, cancellation)?;
    let result = detection::read_config(path).and_then(|text| match format {
        Format::Polygon => polygon::read_config(&text, &mut builder),
        Format::Hydro => hydro::read_config(&text, &discovered_cases, &mut builder),
        Format::Luogu => luogu::read_config(&text, &discovered_cases, &mut builder),
        Format::Unsupported(_) => Err(ConfigError::UnsupportedFormat),
    });
    Ok(result.map(|()| builder))
}

/// Returns the directory of the problem that `path` belongs to, if it has a configuration.
fn find_root(path: &Path, settings_name: &str) -> Option<PathBuf> {
    let to_directory = |path: &Path| if path == "" { PathBuf::from(".") } else { path.to_owned() };
    let get_parent = |path: &PathBuf| match path.file_name() {
        Some(_) => path.parent().map(to_directory),
        None => Some(path.join("..")),
    };
    let mut directories = iter::successors(Some(path.to_owned()), get_parent).skip(usize::from(path.is_file()));
    let directory = directories.next().filter(|directory| !crate::Package::exists_at(directory))?;
    if !find_configs(&directory).is_empty() {
        return Some(directory);
    } else if directory.join(settings_name).is_file() {
        return None;
    }
    let depth = directory.canonicalize().ok()?.components().count();
    for (ancestor, distance) in directories.take_while(|ancestor| !is_shared_directory(ancestor)).zip(1..depth) {
        if find_configs(&ancestor).first().is_some_and(|config| applies_to_subdirectory(config, distance)) {
            return Some(ancestor);
        } else if ancestor.join(settings_name).is_file() {
            break;
        }
    }
    None
}

/// Whether `config` applies to the cases that are `distance` levels below the problem's directory.
fn applies_to_subdirectory(config: &ConfigFile, distance: usize) -> bool {
    // Many other tools use the same file names, so a matching key is not enough for an ancestor.
    let has_schema =
        |is_valid: fn(&str) -> bool| detection::read_config(&config.path).is_ok_and(|text| is_valid(&text));
    match config.format {
        Format::Polygon => true,
        Format::Hydro => has_schema(hydro::has_valid_schema),
        Format::Luogu => has_schema(luogu::has_valid_schema),
        // Lemon's cases are in `data/TASK/`.
        Format::Unsupported(name) => (name, distance) == ("Lemon", 2),
    }
}

/// Whether `directory` has the sticky bit, like `/tmp`, where a configuration may belong to another user.
#[cfg(unix)]
pub fn is_shared_directory(directory: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    directory.metadata().is_ok_and(|metadata| metadata.mode() & 0o1000 != 0)
}

#[cfg(not(unix))]
pub fn is_shared_directory(_directory: &Path) -> bool {
    false
}

/// Returns whether the zip at `path` may have a configuration. It is cheaper than extracting the zip.
fn contains_config(path: &Path) -> bool {
    let archive = File::open(path).ok().and_then(|file| zip::ZipArchive::new(file).ok());
    let is_config = |name: &[u8]| detection::has_config_name(String::from_utf8_lossy(name).replace('\\', "/").as_ref());
    archive.is_some_and(|archive| archive.file_names_raw().any(is_config))
}

/// Returns the problem's directory, which is `directory` or one of its subdirectories.
fn extract_problem(path: &Path, directory: &Path, cancellation: &CancellationToken) -> Result<Option<PathBuf>> {
    submissions::extract_zip(path, directory, cancellation)?;
    let entries = directory.read_dir().map_err(|error| LayoutError::List(directory.into(), error))?;
    let mut roots = vec![directory.to_owned()];
    if !crate::Package::exists_at(directory) && find_configs(directory).is_empty() {
        roots = entries.flatten().map(|entry| entry.path()).collect();
    }
    roots.retain(|root| !crate::Package::exists_at(root) && !find_configs(root).is_empty());
    if roots.len() > 1 {
        return Err(LayoutError::MultiplePackagesInZip(roots.len()).into());
    }
    Ok(roots.pop())
}
