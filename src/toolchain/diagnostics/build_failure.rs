//! Converts a failed compiler run into a verdict and a message.

use common::message::Message;
use common::text;
use common::verdict::Verdict;

use super::compile_hints;
use super::compiler_output::{Diagnostics, parse_compiler_output};
use crate::abnormal_exit::AbnormalExit;
use crate::languages::Language;
use crate::project::{Project, SourceMap};

const UNDEFINED_PREFIX: &str = "undefined reference to";

/// A failed compiler run with its parsed output.
pub struct CompilerFailure {
    pub exit: AbnormalExit,
    pub output: String,
    pub diagnostics: Diagnostics,
}

impl CompilerFailure {
    /// Whether the compiler exited with a non-zero code and printed a message.
    pub fn is_normal_failure(&self) -> bool {
        matches!(self.exit, AbnormalExit::Exited(_)) && !self.output.trim().is_empty()
    }

    /// Whether another object file could fix the failure. Errors of linkers other than GNU's are not parsed.
    pub fn may_lack_symbols(&self) -> bool {
        self.is_normal_failure()
            && self.diagnostics.iter_error_messages().all(|error| error.starts_with(UNDEFINED_PREFIX))
    }

    /// Returns the unqualified names of the undefined symbols.
    pub fn iter_undefined_names(&self) -> impl Iterator<Item = &str> {
        self.diagnostics.iter_error_messages().filter_map(|error| {
            let symbol = error.strip_prefix(UNDEFINED_PREFIX)?.split(['(', '<', '[']).next()?;
            symbol.rsplit(|next: char| !next.is_alphanumeric() && next != '_').find(|name| !name.is_empty())
        })
    }
}

/// `CE`, or `MLE` if the global variables are too large to link.
#[derive(Debug, Clone)]
pub struct BuildFailure {
    pub verdict: Verdict,
    pub message: Message,
    /// The first line of `message` without the compiler's `file:line: error: ` prefix.
    pub cause: String,
}

impl BuildFailure {
    pub fn new(verdict: Verdict, message: String) -> Self {
        let message = Message::from_paragraph(&message);
        Self { verdict, cause: message.get_first_line().into(), message }
    }

    pub(crate) fn from_compiler_failure(
        failure: &CompilerFailure,
        project: &Project,
        language: &Language,
        source_map: &SourceMap,
    ) -> Self {
        let CompilerFailure { exit, output: raw_output, diagnostics } = failure;
        if language.too_large_markers.iter().any(|marker| source_map.has_marker(raw_output, marker)) {
            return Self::new(Verdict::MemoryLimit, "the global arrays are too large to link".into());
        }
        if matches!(exit, AbnormalExit::DiskLimit(_)) || source_map.has_marker(raw_output, "File size limit exceeded") {
            let message = "the executable would be hundreds of MiB, which no judge allows\n\
                 hint: a global array with an initializer, as in `int a[N] = {1};`, is stored in the executable; \
                 write `int a[N];`, and set `a[0] = 1;` in `main`";
            return Self::new(Verdict::CompileError, message.into());
        }

        let (mut message, mut cause) = diagnostics.describe_errors(source_map).unwrap_or_else(|| {
            let output = text::format_head(source_map.restore_file_names(raw_output).as_bytes());
            let output = if failure.is_normal_failure() { output.trim_start() } else { &output };
            let first_line = output.lines().next().unwrap_or_default();
            let cause = first_line.split_once("error: ").map_or(first_line, |(_, cause)| cause);
            (parse_compiler_output(output), cause.into())
        });
        if !failure.is_normal_failure() {
            cause = format!("the compiler {exit}");
            message = Message::from_iter([Message::from_paragraph(&cause), message]);
        }
        message.trim_end();
        let errors: Vec<&str> = diagnostics.iter_error_messages().collect();
        let hints = compile_hints::find_hints(project, language, &errors.join("\n"));
        message.extend_paragraphs(hints.iter().map(|hint| format!("hint: {hint}")));
        Self { verdict: Verdict::CompileError, message, cause }
    }
}
