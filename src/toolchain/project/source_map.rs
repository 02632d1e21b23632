//! Maps file names in compiler output and crash reports back to the original sources.

use std::path::Path;
use std::sync::Arc;

use regex_lite::Regex;
use serde::{Deserialize, Serialize};

/// The entry file comes first.
#[derive(Default)]
pub struct SourceMap(pub Vec<MappedFile>);

pub struct MappedFile {
    pub compiled_name: String,
    pub original_name: String,
    pub text: Arc<str>,
}

/// A line in an original source file.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct SourceLocation {
    pub file: String,
    pub line: usize,
}

/// A location with a file index instead of a name, because authors who share a cached build use different names.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct SourcePosition {
    #[serde(rename = "file")]
    file_index: usize,
    pub line: usize,
}

impl SourceMap {
    /// Replaces each `compiled_name` that `message` uses as a file name with its `original_name`.
    pub fn restore_file_names(&self, message: &str) -> String {
        let mut message = message.to_owned();
        for file in self.0.iter().filter(|file| file.compiled_name != file.original_name) {
            // A file name starts a line, or is followed by a line number.
            let name = regex_lite::escape(&file.compiled_name);
            let pattern = format!(r#"(?m)^(?:\./)?{name}(:)|(^|[\s("/]){name}(:\d|", line )"#);
            let Ok(pattern) = Regex::new(&pattern) else { continue };
            let original_name = file.original_name.replace('$', "$$");
            message = pattern.replace_all(&message, format!("${{2}}{original_name}${{1}}${{3}}")).into();
        }
        message
    }

    /// Whether the compiler's `output` contains `marker`, other than by quoting a comment or a string of the sources.
    pub fn has_marker(&self, output: &str, marker: &str) -> bool {
        let is_quotation = |output_line: &str| {
            let mut source_lines = self.0.iter().flat_map(|file| file.text.lines().zip(1..));
            source_lines.any(|(line, number)| {
                line.contains(marker)
                    && (output_line.contains(line.trim()) || output_line.contains(&format!(":{number}:")))
            })
        };
        output.lines().filter(|line| line.contains(marker)).take(20).any(|line| !is_quotation(line))
    }

    /// Returns `None` if `path` is not one of the project's files.
    pub fn find_position(&self, path: &str, line: usize) -> Option<SourcePosition> {
        let path = path.replace('\\', "/");
        let has_suffix = |path: &str, suffix: &str| Path::new(path).ends_with(suffix);
        let iter_names = || self.0.iter().map(|file| &file.compiled_name).enumerate();
        let suffix_matches = iter_names().filter(|(_, name)| has_suffix(&path, name));
        // Java prints a file name without its directory.
        let find_by_base_name = || iter_names().find(|(_, name)| has_suffix(name, &path));
        let (file_index, _) = suffix_matches.max_by_key(|(_, name)| name.len()).or_else(find_by_base_name)?;
        Some(SourcePosition { file_index, line })
    }

    pub fn to_location(&self, SourcePosition { file_index, line }: SourcePosition) -> SourceLocation {
        SourceLocation { file: self.0.get(file_index).map(|file| file.original_name.clone()).unwrap_or_default(), line }
    }

    pub fn get_source_line(&self, SourcePosition { file_index, line }: SourcePosition) -> Option<&str> {
        self.0.get(file_index)?.text.lines().nth(line.checked_sub(1)?)
    }
}
