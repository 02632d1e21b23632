//! Finds the problem whose cases include those of a subdirectory.

use std::env;
use std::path::{self, Path, PathBuf};

use common::event::Notice;
use common::{RunContext, files, text};
use harness::problem::Problem;
use harness::problem::cases::Cases;
use package::Package;
use package::foreign::is_shared_directory;

use crate::error::{Result, SettingsError};
use crate::settings::{FILE_NAME, Settings};

/// Returns the nearest ancestor of `directory` that has a `problem.toml` and lists the cases of `directory`, or `None`
/// if `directory` has its own file. `directory` need not exist.
pub fn find_parent_problem(directory: &Path) -> Option<PathBuf> {
    let resolved_path = resolve_path(directory)?;
    for (ancestor, parent) in resolved_path.ancestors().zip(resolved_path.ancestors().skip(1)) {
        let is_unlisted = ancestor.file_name().is_some_and(files::is_hidden) || Package::exists_at(parent);
        if ancestor.join(FILE_NAME).exists() || is_unlisted || is_shared_directory(parent) {
            break;
        }
        if parent.join(FILE_NAME).exists() {
            return Some(relativize_like(parent, directory));
        }
    }
    None
}

/// Fails if a subdirectory's `problem.toml` says how its `cases` are judged or hidden, and `settings` disagree.
/// `overrides` are the flags, which replace that file's keys too.
pub fn reject_nested_settings(
    cases: &Cases,
    settings: &Settings,
    overrides: &Settings,
    context: &RunContext,
) -> Result<()> {
    let Problem { time_limit, memory_limit, .. } = Problem::default();
    let defaults = Settings { time_limit: Some(time_limit), memory_limit: Some(memory_limit), ..Settings::default() };
    let applied_values = list_judging_values(&settings.clone().merge_over(defaults));
    let override_values = list_judging_values(overrides);
    for directory in cases.list_subdirectories() {
        let (file, nested_settings) = (directory.join(FILE_NAME), Settings::read(&directory)?);
        // Version 0.2.0 copied the settings to each subdirectory that it generated cases for. A copy may be outdated.
        let may_be_copy = nested_settings.input_format.is_some() || nested_settings.generator.is_some();
        for (index, (key, value)) in list_judging_values(&nested_settings).into_iter().enumerate() {
            let applied_value = &applied_values[index].1;
            if value.is_none() || value == *applied_value || override_values[index].1.is_some() {
                continue;
            } else if !may_be_copy || applied_value.is_none() && key != "output_limit" {
                return Err(SettingsError::NestedKey { file, key }.into());
            }
            let [file, root] = [&file, &cases.directory].map(|path| text::format_path(path));
            let note = format!("`{key}` in {file} is overridden by the settings of {root}");
            context.notify(Notice::PackageFeatureIgnored(note));
        }
    }
    Ok(())
}

/// Returns each key that applies to individual cases, with a comparable form of its value if it is set.
fn list_judging_values(settings: &Settings) -> [(&'static str, Option<String>); 12] {
    let format_flag = |flag: Option<bool>| (flag == Some(true)).then(String::new);
    let format_program = |path: &Option<PathBuf>| Some(resolve_path(path.as_ref()?)?.display().to_string());
    [
        ("time_limit", settings.time_limit.map(|limit| limit.as_micros().to_string())),
        ("memory_limit", settings.memory_limit.map(|limit| limit.to_string())),
        ("output_limit", settings.output_limit.map(|limit| limit.to_string())),
        ("tolerance", settings.tolerance.map(|tolerance| tolerance.to_string())),
        ("ignore_case", format_flag(settings.ignore_case)),
        ("exact", format_flag(settings.exact)),
        ("compare_lines", format_flag(settings.compare_lines)),
        ("checker", format_program(&settings.checker)),
        ("interactor", format_program(&settings.interactor)),
        ("input_file", settings.input_file.clone()),
        ("output_file", settings.output_file.clone()),
        // The patterns are relative to different directories.
        ("hidden", settings.hidden.as_ref().map(|_| String::new())),
    ]
}

/// Fails if `cases` are beside a `checker.cpp`, as in Luogu's test data, and neither a `problem.toml` nor `settings`
/// say how to check an output.
pub fn reject_unused_checker(cases: &Cases, settings: &Settings) -> Result<()> {
    let has_program = settings.checker.is_some() || settings.interactor.is_some();
    let has_comparison = settings.tolerance.is_some()
        || [settings.ignore_case, settings.exact, settings.compare_lines].iter().any(Option::is_some);
    if has_program || has_comparison || cases.list.is_empty() {
        return Ok(());
    }
    for directory in [cases.directory.clone()].into_iter().chain(cases.list_subdirectories()) {
        let (file, settings_file) = (directory.join("checker.cpp"), directory.join(FILE_NAME));
        if file.is_file() && !settings_file.exists() && find_parent_problem(&directory).is_none() {
            return Err(SettingsError::UnusedChecker { file, settings_file }.into());
        }
    }
    Ok(())
}

/// Whether `directory` is an ICPC package, or is within the `data/` of one.
pub fn is_in_package(directory: &Path) -> bool {
    let Some(path) = resolve_path(directory) else { return false };
    path.ancestors().filter(|&root| root == path || path.starts_with(root.join("data"))).any(Package::exists_at)
}

/// If `path` is an ICPC package's `data/`, or a group or a case in it, returns the package's directory and `path` as a
/// case name, which is empty for `data/`. A `problem.toml` in between defines a separate problem.
pub fn find_parent_package(path: &Path) -> Option<(PathBuf, PathBuf)> {
    // A case may be a link to one of another group, so only its directory is resolved.
    let resolved_path = match path.file_stem() {
        Some(stem) if path.is_file() => resolve_path(&path.with_file_name("."))?.join(stem),
        _ => resolve_path(path)?,
    };
    let mut directories = resolved_path.ancestors().take_while(|directory| !directory.join(FILE_NAME).exists());
    let data_directory = directories
        .find(|directory| directory.ends_with("data") && directory.parent().is_some_and(Package::exists_at))?;
    let name = resolved_path.strip_prefix(data_directory).ok()?;
    let is_test_data = name == "" || name.starts_with("sample") || name.starts_with("secret");
    is_test_data.then_some((relativize_like(data_directory.parent()?, path), name.into()))
}

/// Returns `absolute_path`, relative to the current directory if `user_path` is relative.
fn relativize_like(absolute_path: &Path, user_path: &Path) -> PathBuf {
    let base = env::current_dir().ok().filter(|_| user_path.is_relative());
    let path = base.and_then(|base| pathdiff::diff_paths(absolute_path, base)).unwrap_or(absolute_path.into());
    if path == Path::new("") { ".".into() } else { path }
}

/// Canonicalizes the part of `path` that exists.
fn resolve_path(path: &Path) -> Option<PathBuf> {
    let path = path::absolute(path).ok()?;
    path.ancestors().find_map(|prefix| Some(dunce::canonicalize(prefix).ok()?.join(path.strip_prefix(prefix).ok()?)))
}
