//! Tracks the external files that a build read, so that a change to such a file invalidates the build.

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
#[cfg(unix)]
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use common::text;
use serde::{Deserialize, Serialize};

/// The file to which the compiler writes the paths of the included headers.
pub const HEADER_LIST_FILE: &str = ".headers";

/// Environment variables that make gcc (first entry) and clang write `HEADER_LIST_FILE` with any `compile` command.
pub const HEADER_LIST_VARIABLES: [&str; 3] =
    ["SUNPRO_DEPENDENCIES=.headers", "CC_PRINT_HEADERS=1", "CC_PRINT_HEADERS_FILE=.headers"];

const LIBRARY_EXTENSIONS: [&str; 7] = ["a", "so", "dylib", "lib", "rlib", "jar", "class"];

/// Maps each path to its fingerprint at build time.
#[derive(Default, Serialize, Deserialize)]
pub struct Dependencies(BTreeMap<String, String>);

impl Dependencies {
    /// Adds the absolute paths in `header_list`. Relative paths belong to the project.
    pub fn add_headers(&mut self, header_list: &[u8], start_time: SystemTime) {
        let header_list = text::decode(header_list);
        // gcc writes a make rule; clang writes one path per line.
        let make_rule = header_list.replace("\\ ", "\0").replace("\\#", "#").replace("$$", "$");
        let tokens = make_rule.split_ascii_whitespace().map(|token| token.replace('\0', " "));
        for path in tokens.chain(header_list.lines().map(Into::into)) {
            if Path::new(&path).is_absolute() && Path::new(&path).is_file() {
                self.add_file(path, start_time);
            }
        }
    }

    /// Adds a file or directory from the language's settings; call after `add_headers`. In a directory, only files
    /// that can affect a build are tracked, because it may be the user's working directory.
    pub fn add_library_path(&mut self, path: &Path, start_time: SystemTime) {
        let Ok(entries) = fs::read_dir(path) else {
            return self.add_file(path.to_string_lossy().into(), start_time);
        };
        let is_library =
            |file: &PathBuf| LIBRARY_EXTENSIONS.iter().any(|extension| file.extension() == Some(extension.as_ref()));
        let libraries = entries.flatten().map(|entry| entry.path()).filter(is_library);
        // A new file in `path` would shadow a header that was found in another directory.
        let names = self.0.keys().filter_map(|header| Path::new(header).file_name());
        let files: Vec<PathBuf> = names.map(|name| path.join(name)).chain(libraries).collect();
        for file in files.iter().filter(|file| !file.is_dir()) {
            self.add_file(file.to_string_lossy().into(), start_time);
        }
    }

    pub fn extend_from(&mut self, other: &Self) {
        self.0.extend(other.0.clone());
    }

    fn add_file(&mut self, path: String, start_time: SystemTime) {
        let metadata = fs::metadata(&path).ok();
        // If the file was modified during compilation, the version that the compiler read is unknown.
        let modified_time = metadata.as_ref().and_then(|metadata| metadata.modified().ok());
        let is_racy = modified_time.is_some_and(|time| (start_time..SystemTime::now()).contains(&time));
        self.0.insert(path, if is_racy { "?".into() } else { format_fingerprint(metadata) });
    }

    /// Returns the paths and new fingerprints of the changed files, or `None` if no file changed.
    pub fn detect_changes(&self) -> Option<String> {
        let changed_lines = self.0.iter().filter_map(|(path, old_fingerprint)| {
            let new_fingerprint = format_fingerprint(fs::metadata(path).ok());
            (new_fingerprint != *old_fingerprint).then(|| format!("{path} {new_fingerprint}\n"))
        });
        Some(changed_lines.collect::<String>()).filter(|changes| !changes.is_empty())
    }
}

fn format_fingerprint(metadata: Option<Metadata>) -> String {
    let Some(metadata) = metadata else { return String::new() };
    // Unlike mtime, ctime cannot be reset by a copy or a restore.
    #[cfg(unix)]
    let change_time = (metadata.ctime(), metadata.ctime_nsec());
    #[cfg(not(unix))]
    let change_time = metadata.modified().ok();
    format!("{} {change_time:?}", metadata.len())
}
