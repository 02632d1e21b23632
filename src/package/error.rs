//! Errors from importing, verifying or exporting a package.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use common::Cancelled;
use common::text::{self, format_duration, format_path, format_size};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A cancellation is always the `Cancelled` variant, never the source of another variant.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    #[error(transparent)]
    Harness(harness::Error),
    #[error(transparent)]
    Unzip(submissions::ExtractError),
    #[error(transparent)]
    Layout(#[from] LayoutError),
    #[error(transparent)]
    Metadata(#[from] MetadataError),
    #[error(transparent)]
    Group(#[from] GroupError),
    #[error(transparent)]
    Scoring(#[from] ScoringError),
    #[error(transparent)]
    Export(#[from] ExportError),
    #[error(transparent)]
    Foreign(#[from] Box<crate::foreign_error::ForeignError>),
    #[error("cannot use the package {}", format_path(.0))]
    Open(PathBuf, #[source] Box<Error>),
    #[error("invalid {}: {}", format_path(.0), text::truncate_line(.1.to_string().as_bytes(), 400))]
    Yaml(PathBuf, serde_norway::Error),
    #[error("{}", format_path(.0))]
    MetadataFile(PathBuf, #[source] MetadataError),
    #[error("{}", format_path(.0))]
    GroupFile(PathBuf, #[source] GroupError),
    #[error("invalid {}", format_path(.0))]
    DeclarationFile(PathBuf, #[source] DeclarationError),
    #[error("the package has no time limit, and no runnable accepted submission to derive one from; pass --time-limit")]
    NoTimeLimit,
}

impl From<harness::Error> for Error {
    fn from(error: harness::Error) -> Self {
        match error {
            harness::Error::Cancelled(cancelled) => Self::Cancelled(cancelled),
            error => Self::Harness(error),
        }
    }
}

impl From<submissions::ExtractError> for Error {
    fn from(error: submissions::ExtractError) -> Self {
        match error {
            submissions::ExtractError::Cancelled(cancelled) => Self::Cancelled(cancelled),
            error => Self::Unzip(error),
        }
    }
}

impl From<toolchain::Error> for Error {
    fn from(error: toolchain::Error) -> Self {
        harness::Error::from(error).into()
    }
}

/// A package's files cannot be read, or are not the files that the format requires.
#[derive(Debug, thiserror::Error)]
pub enum LayoutError {
    #[error("cannot list {}", format_path(.0))]
    List(PathBuf, #[source] io::Error),
    #[error(transparent)]
    Walk(walkdir::Error),
    #[error("cannot copy {}", format_path(.0))]
    Copy(PathBuf, #[source] io::Error),
    #[error("cannot create a temp directory; set TMPDIR")]
    TempDirectory(#[source] io::Error),
    #[error("the zip has no problem.yaml next to a data/ directory; if it contains only cases, extract it")]
    NoPackageInZip,
    #[error("the zip contains {0} packages; extract it and pass one of them")]
    MultiplePackagesInZip(usize),
    #[error("the output validator is missing")]
    NoOutputValidator,
    #[error("the output validator conflicts with `validation: default`; remove one of them")]
    UnexpectedOutputValidator,
    #[error("found {0} output validators; only one is supported")]
    MultipleOutputValidators(usize),
    #[error("`{key}` names a program that exists only on the original DOMjudge server")]
    DomjudgeProgram { key: &'static str },
    #[error("per-case files are not supported: data/{case_name}.files")]
    CaseFiles { case_name: String },
    #[error("cannot add the files of include/default to {0}, which is not source code; pass its source")]
    IncludesWithoutSource(String),
    #[error("cannot export the files in include/, without which solutions would get other verdicts")]
    IncludesInExport,
    #[error(transparent)]
    IncludedFiles(toolchain::SourceError),
}

/// An invalid or unsupported value in `problem.yaml`, or in DOMjudge's files beside it.
#[derive(Debug, thiserror::Error)]
pub enum MetadataError {
    #[error("unsupported format version {}; expected legacy or 2025-09", quote_token(.0))]
    UnknownVersion(String),
    #[error("unknown key {}; fix or remove it", quote_token(.0))]
    UnknownKey(String),
    #[error("unsupported problem type {}", quote_token(.0))]
    UnsupportedType(String),
    #[error("`objective: min` is not supported; higher scores must be better")]
    MinObjective,
    #[error("`compilation_memory` exceeds the compiler's limit of {}", format_size(toolchain::COMPILER_MEMORY_BYTES))]
    CompilationMemoryTooLarge,
    #[error("the time multiplier must be from 1 to 1000")]
    MultiplierOutOfRange,
    #[error("{} sets the time limit to {}, but {} sets it to {}; remove one", first.0, format_duration(first.1), second.0, format_duration(second.1))]
    ConflictingTimeLimits { first: (&'static str, Duration), second: (&'static str, Duration) },
    #[error("invalid {setting}: {reason}")]
    InvalidDuration { setting: String, reason: String },
    #[error("invalid `{key}` in problem.yaml: {reason}")]
    InvalidSize { key: &'static str, reason: String },
    #[error("invalid constant {}", quote_token(.0))]
    InvalidConstant(String, #[source] ExpectedScalar),
}

#[derive(Debug, thiserror::Error)]
#[error("expected a string or a number")]
pub struct ExpectedScalar;

/// An invalid or unsupported setting of a group under `data/`.
#[derive(Debug, thiserror::Error)]
pub enum GroupError {
    #[error("unsupported key {}", quote_token(.0))]
    UnsupportedKey(String),
    #[error("custom graders (`grading: custom`) are not supported")]
    CustomGrader,
    #[error("a nonzero `reject_score` is not supported; a failed case must score 0")]
    RejectScore,
    #[error(transparent)]
    InputValidatorArgs(ExpectedScalar),
    #[error("`{flag}` must be followed by a number")]
    MissingTolerance { flag: String },
    #[error("the default output validator has no flag {}", quote_token(.0))]
    UnknownValidatorFlag(String),
}

/// Scoring that a flat list of subtasks cannot express. Example `title`: "the group `data/secret`".
#[derive(Debug, thiserror::Error)]
pub enum ScoringError {
    #[error("a scoring problem must have cases in data/secret")]
    NoSecretCases,
    #[error("data/secret has both cases and groups")]
    MixedCasesAndGroups,
    #[error("unbounded scores are not supported; set `{key}` for {title}")]
    UnboundedScore { title: String, key: &'static str },
    #[error("{title} uses the unsupported grader flag `max`")]
    MaxAggregation { title: String },
    #[error("{title} sums scores up to the first failure, which is not supported; set `on_reject: continue`")]
    SumUntilFailure { title: String },
    #[error(
        "{title} takes the minimum of several sums, or of partial scores on different scales, which is not supported"
    )]
    MinOfSums { title: String },
    #[error(
        "{title} runs its later groups only if any case of {} is accepted, which is not supported; set `on_reject: continue`",
        quote_token(name)
    )]
    BreakAfterAnyAccepted { title: String, name: String },
    #[error("`{key}` is not valid for {} in this version of the format", quote_token(&format!("data/{name}")))]
    MisplacedKey { key: &'static str, name: String },
    #[error("the groups' `max_score` values add up to {sum}, but data/secret has the `max_score` {max_score}")]
    SumExceedsMaxScore { sum: f64, max_score: f64 },
    #[error("{title} has the unknown grader flag {}", quote_token(flag))]
    UnknownGraderFlag { title: String, flag: String },
    #[error("invalid `accept_score` in {title}")]
    InvalidAcceptScore { title: String },
}

/// An invalid entry in `submissions.yaml`.
#[derive(Debug, thiserror::Error)]
pub enum DeclarationError {
    #[error("`use_for_time_limit` must be true, false, lower or upper")]
    InvalidUseForTimeLimit,
    #[error("`score` must be a number or a list of two numbers")]
    InvalidScore,
    #[error(transparent)]
    Pattern(#[from] harness::PatternError),
}

#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    #[error("cannot write {}; free disk space or choose another --out", format_path(.0))]
    Write(PathBuf, #[source] io::Error),
    #[error("{} already exists with different content; remove it or choose another --out", format_path(.0))]
    DifferentContent(PathBuf),
    #[error("the zip exceeds this judge's limit of {}; export fewer cases", format_size(*limit))]
    ZipTooLarge { limit: u64 },
    #[error("the cases exceed Luogu's limit of 100 MB; export fewer cases")]
    TooLargeForLuogu,
    /// `feature` is a noun phrase, and `reason` a clause.
    #[error("cannot export {feature}: {reason}; verdicts or scores would differ on this judge")]
    Unsupported { feature: String, reason: String },
    #[error("the statement {} must be a .md, .tex, .pdf or .html file", format_path(.0))]
    UnsupportedStatement(PathBuf),
    #[error("cannot read the statement's images")]
    StatementImages(#[source] harness::Error),
    #[error(transparent)]
    Yaml(serde_norway::Error),
    #[error(transparent)]
    Zip(zip::result::ZipError),
}

/// Truncates, escapes and quotes an untrusted `token` for a message.
pub(crate) fn quote_token(token: &str) -> String {
    format!("`{}`", text::truncate_line(token.as_bytes(), 80))
}
