//! Errors of the configuration, the host or a tool. A compile error in a solution is a result, not an error.

use std::io;
use std::path::{PathBuf, StripPrefixError};
use std::sync::Arc;

use common::text::{escape_control_chars, format_path, format_size};

use crate::abnormal_exit::AbnormalExit;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Cancelled(#[from] common::Cancelled),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Language(#[from] LanguageError),
    #[error(transparent)]
    Source(#[from] SourceError),
    /// Shared, because each tool is looked up once and the result is cached.
    #[error(transparent)]
    Tool(#[from] Arc<ToolError>),
    #[error(transparent)]
    Command(#[from] CommandError),
    #[error(transparent)]
    Build(#[from] BuildError),
    /// The cached error of a toolchain's self-test.
    #[error(transparent)]
    SelfTest(Arc<Error>),
}

/// An invalid language table, or an unknown language or standard.
#[derive(Debug, thiserror::Error)]
pub enum LanguageError {
    #[error("cannot read {}", format_path(.0))]
    Read(PathBuf, #[source] io::Error),
    #[error("invalid language file {}", format_path(.0))]
    InvalidFile(PathBuf, #[source] Box<LanguageError>),
    #[error(transparent)]
    Parse(#[from] toml::de::Error),
    #[error("`run` of `{language}` is empty")]
    EmptyRunCommand { language: String },
    #[error("`time_factor` of `{language}` must be from 0.1 to 100")]
    TimeFactorOutOfRange { language: String },
    #[error("unknown standard `{}`; choose from {}", escape_control_chars(name.as_bytes()), known_standards.join(", "))]
    UnknownStandard { name: String, known_standards: Vec<String> },
    #[error("unknown language")]
    UnknownLanguage,
    #[error("the language has no standard")]
    NoStandard,
}

/// A path does not identify exactly one readable program.
#[derive(Debug, thiserror::Error)]
pub enum SourceError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Walk(#[from] walkdir::Error),
    #[error(transparent)]
    OutsideRoot(#[from] StripPrefixError),
    #[error("cannot find {}", format_path(.0))]
    NotFound(PathBuf, #[source] io::Error),
    #[error("cannot read {display_path}")]
    Read { display_path: String, source: Box<SourceError> },
    #[error("{} is not a regular file", format_path(.0))]
    NotRegularFile(PathBuf),
    #[error(
        "{} is neither a source (.{}) nor an executable (a script needs a #! line and chmod +x); rename it, or use --command",
        format_path(file),
        extensions.join(" .")
    )]
    UnsupportedFileType { file: PathBuf, extensions: Vec<String> },
    #[error("the file extension matches no supported language")]
    UnknownExtension,
    #[error("not a source file")]
    NotSource,
    #[error("the source is larger than {}", format_size(*limit as u64))]
    TooLarge { limit: usize },
    #[error("the source size is {}, but the problem's limit is {}", format_size(*size), format_size(*limit))]
    ExceedsProblemLimit { size: u64, limit: u64 },
    #[error("the program's data files exceed the limit of {} at {display_path}", common::text::format_size(*limit))]
    DataTooLarge { display_path: String, limit: u64 },
    #[error("the problem allows only these languages: {}", escape_control_chars(.0.join(", ").as_bytes()))]
    LanguageNotAllowed(Vec<String>),
    #[error("{} contains no source in a supported language", format_path(.0))]
    NoProgram(PathBuf),
    #[error("{} contains multiple programs: {}", format_path(directory), entry_files.join(", "))]
    MultiplePrograms { directory: PathBuf, entry_files: Vec<String> },
    #[error("`{script}` is a symlink to a file outside the problem directory")]
    ScriptOutsideRoot { script: &'static str },
}

/// A compiler or an interpreter cannot be located. `package` is the language's `install` key.
#[derive(Debug, thiserror::Error)]
pub enum ToolError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    InvalidGlob(#[from] glob::PatternError),
    #[error("`{name}` is not on PATH: install {package}")]
    NotOnPath { name: String, package: String },
    #[error("`{name}` does not work: install {package}")]
    BrokenShim { name: String, package: String, source: Box<ToolError> },
    #[error("unclosed quote in `locate`")]
    UnclosedQuoteInLocate,
    #[error("`locate` is empty")]
    EmptyLocate,
    #[error("{stderr}")]
    LocateFailed { stderr: String },
    #[error("the executable is not in {}", format_path(.0))]
    NotInDirectory(PathBuf),
}

/// An executable, a script or a `--command` line cannot be started.
#[derive(Debug, thiserror::Error)]
pub enum CommandError {
    #[error(
        "it is {}, and needs {}, which is not installed",
        if *is_32_bit { "a 32-bit executable" } else { "built for another system" },
        format_path(loader)
    )]
    LoaderNotFound { loader: PathBuf, is_32_bit: bool },
    #[error(
        "the script's #! line names `{}`, which is not installed in /usr/bin or at that path; install it, or use --command",
        escape_control_chars(.0.as_bytes())
    )]
    InterpreterNotFound(String),
    #[error(
        "the script's #! line names {}, which the sandbox blocks; add --allow-read with its installation directory",
        format_path(.0)
    )]
    InterpreterDenied(PathBuf),
    #[error("unclosed quote in --command")]
    UnclosedQuote,
    #[error("--command is empty")]
    Empty,
    #[error("--command starts with `{0}`, which is not an executable file or on PATH")]
    ExecutableNotFound(String),
}

/// A build failed for a reason other than the solution's source.
#[derive(Debug, thiserror::Error)]
pub enum BuildError {
    #[error("cannot write to {}; free disk space or set TMPDIR", format_path(.0))]
    WriteCache(PathBuf, #[source] io::Error),
    #[error("the disk of {} is full; free disk space or set TMPDIR", format_path(.0))]
    DiskFull(PathBuf),
    #[error("the build cache was deleted during the run, so no verdict is reported; run the command again")]
    CacheDeleted,
    #[error("the archiver {exit}\n{output}")]
    ArchiverFailed { exit: AbnormalExit, output: String },
    #[error("{} {exit}", format_path(compiler))]
    CompilerNotStarted { compiler: PathBuf, exit: AbnormalExit },
    #[error("{output}\nthe compiler {exit}")]
    BuiltinCompileFailed { exit: AbnormalExit, output: String },
    #[error("the test program {exit}\n{output}")]
    BuiltinRunFailed { exit: AbnormalExit, output: String },
    #[error(
        "a minimal {language} test program fails on this machine. Install {package}{}, or fix the language's settings (`reads`, if a file was denied). Details:\n{}",
        if *uses_sanitizers { " with its sanitizers" } else { "" },
        common::text::format_error(&**cause)
    )]
    BrokenToolchain { language: String, package: String, uses_sanitizers: bool, cause: Box<Error> },
    #[error(
        "a minimal {language} test program fails on this machine, most likely because of `{}`; raise that limit. Details:\n{}",
        ulimits.join("` or `"),
        common::text::format_error(&**cause)
    )]
    UlimitTooLow { language: String, ulimits: Vec<String>, cause: Box<Error> },
}
