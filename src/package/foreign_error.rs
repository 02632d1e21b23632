//! Errors from reading another judge's configuration.

use std::io;
use std::path::PathBuf;

use common::text::{self, format_path};

pub type Result<T, E = ConfigError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum ForeignError {
    #[error(
        "cannot apply {}, {judge}'s configuration: {cause}\n\
         To judge without it, write its settings in {}: `time_limit`, `memory_limit`, a [[subtask]] with `name`, \
         `score` and `cases` for each subtask, any `checker` or `interactor`, and `no_oracle = true`.",
        format_path(file),
        format_path(settings_file)
    )]
    Config { judge: &'static str, file: PathBuf, settings_file: PathBuf, cause: ConfigError },
    #[error("{} configures its own directory for {judge}; pass that directory", format_path(file))]
    Nested { judge: &'static str, file: PathBuf },
    #[error(
        "{} is not among the cases of {}; list it there, or give its cases a directory with a problem.toml",
        format_path(case_file),
        format_path(config_file)
    )]
    UnlistedCase { config_file: PathBuf, case_file: PathBuf },
    #[error("{} and {} both configure these cases; remove one", format_path(.0), format_path(.1))]
    Conflict(PathBuf, PathBuf),
}

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("this format is not supported")]
    UnsupportedFormat,
    #[error("the file cannot be read: {0}")]
    Read(io::Error),
    #[error("the file exceeds the limit of {}", text::format_size(*.0))]
    TooLarge(u64),
    #[error("{}", text::truncate_line(.0.to_string().as_bytes(), 400))]
    Yaml(#[from] serde_norway::Error),
    #[error("{}", text::truncate_line(.0.to_string().as_bytes(), 400))]
    Xml(#[from] roxmltree::Error),
    #[error("`{0}` is missing")]
    MissingKey(&'static str),
    #[error("`{0}` is not supported")]
    UnsupportedKey(&'static str),
    #[error("`{0}` has the unsupported value {value}", value = quote_token(.1))]
    UnsupportedValue(&'static str, String),
    #[error("`{0}` has the invalid value {value}", value = quote_token(.1))]
    InvalidValue(&'static str, String),
    #[error("`{0}` differs between cases, but a problem has one limit")]
    PerCaseLimit(&'static str),
    #[error("{} is not a file in the problem's directory", quote_token(.0))]
    MissingFile(String),
    #[error("the input {} is missing; download the full package, which has the generated tests", quote_token(.0))]
    MissingGeneratedTest(String),
    #[error("the case {} has more than one input file or answer file", quote_token(.0))]
    AmbiguousCase(String),
    #[error("the case {} has no `score`, although other cases have one", quote_token(.0))]
    MissingScore(String),
    #[error("it has no cases")]
    NoCases,
    #[error(
        "Luogu stores on the problem page whether the subtask {0} scores the sum or the minimum of its cases; \
         add the line `# subtask {0}: sum` or `# subtask {0}: min` to the file"
    )]
    AmbiguousScoring(u32),
}

fn quote_token(token: &str) -> String {
    format!("`{}`", text::truncate_line(token.as_bytes(), 80))
}
