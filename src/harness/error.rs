//! Failures of the harness, the test data or the jury. A solution's failure is never an error.

use std::io;
use std::path::PathBuf;

use common::Cancelled;
use common::files::FileError;
use common::text::{self, format_error, format_path, format_size};
use toolchain::AbnormalExit;

use crate::role::Role;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// An error type defined by an implementation of [`InputDomain`](crate::problem::InputDomain).
pub type DomainError = Box<dyn std::error::Error + Send + Sync>;

/// A cancellation is always the `Cancelled` variant, never the source of another variant.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    #[error(transparent)]
    Io(io::Error),
    #[error(transparent)]
    Toolchain(Box<toolchain::Error>),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Case(#[from] CaseError),
    #[error(transparent)]
    Subtask(#[from] SubtaskError),
    #[error(transparent)]
    Jury(#[from] JuryError),
    #[error(transparent)]
    InvalidInput(#[from] InvalidInput),
    #[error(transparent)]
    JuryProgram(#[from] JuryProgramError),
    #[error(transparent)]
    InvalidTestData(#[from] InvalidTestData),
    #[error("--command runs in the current directory and cannot use input_file or output_file; pass the program")]
    CommandWithNamedFiles,
    #[error("the built program {0}. Set XIAOHA_CACHE to a directory that allows executing programs")]
    BuildNotExecutable(AbnormalExit),
    #[error("cannot use {title}")]
    BuildJuryProgram { title: String, source: Box<Error> },
    #[error("{}", format_path(input_path))]
    SolveCase { input_path: PathBuf, source: Box<Error> },
    #[error("on case {name}")]
    JudgeCase { name: String, source: Box<Error> },
}

impl Error {
    /// Makes `self` the source of the error that `wrap_error` returns. A cancellation is returned unchanged.
    pub(crate) fn add_context(self, wrap_error: impl FnOnce(Box<Self>) -> Self) -> Self {
        if matches!(self, Self::Cancelled(_)) { self } else { wrap_error(Box::new(self)) }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        error.downcast().map_or_else(Self::Io, Self::Cancelled)
    }
}

impl From<toolchain::Error> for Error {
    fn from(error: toolchain::Error) -> Self {
        match error {
            toolchain::Error::Cancelled(cancelled) => Self::Cancelled(cancelled),
            toolchain::Error::Io(error) => error.into(),
            error => Self::Toolchain(Box::new(error)),
        }
    }
}

/// Cases cannot be listed, selected or read, or a case has no usable answer.
#[derive(Debug, thiserror::Error)]
pub enum CaseError {
    #[error("{} is not a case; pass the cases first, then the solutions: runner cases/ mine.c", format_path(.0))]
    NotCaseFile(PathBuf),
    #[error("cannot find {}", format_path(.0))]
    NotFound(PathBuf),
    #[error("no cases in data/sample or data/secret")]
    EmptyPackage,
    #[error("cannot list the cases at {}: {}; fix or remove it", format_path(.0), .1)]
    List(PathBuf, io::Error),
    #[error("cannot list the cases at {}: symlink loop; fix or remove it", format_path(.0))]
    SymlinkLoop(PathBuf),
    #[error("{} is not a regular file; remove it", format_path(.0))]
    NotRegularFile(PathBuf),
    #[error("{} is {}, over the limit of {}; remove it", format_path(file), format_size(*bytes), format_size(*limit))]
    FileTooLarge { file: PathBuf, bytes: u64, limit: u64 },
    #[error("this shard contains none of the {}; use fewer shards", text::format_count(*case_count, "case"))]
    EmptyShard { case_count: usize },
    #[error("{} has no case `{name}`; use its path relative to that directory, without .in", format_path(directory))]
    UnknownName { directory: PathBuf, name: String },
    #[error("no .out or .ans file; add one, or pass --oracle PROGRAM")]
    NoAnswerFile,
    #[error("the answer is {}, over the output limit of {}; raise output_limit", format_size(*bytes), format_size(*limit))]
    AnswerTooLarge { bytes: u64, limit: u64 },
    #[error("the answer is `{expected}`, but {} contains `{actual}`; fix that file", format_path(file))]
    WrongAnswerFile { file: PathBuf, expected: String, actual: String },
}

/// An invalid subtask. `title` comes from [`Subtask::format_title`](crate::problem::subtasks::Subtask::format_title).
#[derive(Debug, thiserror::Error)]
pub enum SubtaskError {
    #[error("{title} is defined twice; use unique names")]
    DuplicateName { title: String },
    #[error("{title} must have a score from 0 to 1e9")]
    ScoreOutOfRange { title: String },
    #[error("{title} must have exactly one of `cases` and `where`")]
    AmbiguousSelection { title: String },
    #[error("in {title}")]
    Pattern { title: String, source: glob::PatternError },
    #[error("{title} lists `{}`, which matches no case in {}", text::escape_control_chars(pattern.as_bytes()), format_path(directory))]
    UnmatchedPattern { title: String, pattern: String, directory: PathBuf },
    #[error("{title}: `where` requires an input_format; set one, or list the subtask's `cases`")]
    ConditionWithoutFormat { title: String },
    #[error("{title}")]
    Condition { title: String, source: DomainError },
    #[error("{title} has no cases; add one")]
    Empty { title: String },
}

/// An invalid [`NamePattern`](crate::problem::NamePattern).
#[derive(Debug, thiserror::Error)]
pub enum PatternError {
    #[error("`{}`", text::truncate_line(.0.as_bytes(), 80))]
    Syntax(String, #[source] glob::PatternError),
    #[error("`{}` has too many alternatives", text::truncate_line(.0.as_bytes(), 80))]
    TooManyAlternatives(String),
}

const EXIT_CODE_HINT: &str = "it must reject with an exit code such as 1, not only print a verdict or a score";

/// A jury program is missing, does not build, or violates its protocol. Example `title`: "the checker check.cpp".
#[derive(Debug, thiserror::Error)]
pub enum JuryError {
    #[error("the problem has no generator")]
    NoGenerator,
    #[error("reject_answer requires the answer of each input; pass --oracle PROGRAM")]
    RejectAnswerWithoutOracle,
    #[error("the problem has no built-in answers")]
    NoBuiltInAnswers,
    #[error("{title} does not build:\n{diagnostics}")]
    Build { title: String, diagnostics: String },
    #[error("the interactor rejects {title}; fix one of them")]
    OracleRejected { title: String },
    #[error("{title} exited with code 0; it must exit with 42 to accept or 43 to reject")]
    ExpectedIcpcExitCode { title: String },
    #[error("{title} uses the exit codes of an ICPC output validator; add --protocol icpc")]
    UnexpectedIcpcExitCode { title: String },
    #[error("{title} reported the score `{score}`; expected a number from 0 to {max_score}")]
    InvalidScore { title: String, score: String, max_score: f64 },
    #[error("{title} must write {expected} for an accepted output; see `score_mode` in test_group.yaml")]
    WrongScoreFile { title: String, expected: &'static str },
    #[error("{title} printed `{message}` for a wrong output, but exited with code 0; {EXIT_CODE_HINT}")]
    OnlyPrintsVerdict { title: String, message: String },
    #[error(
        "{title} reported both {} and {} points, so its maximum is unknown; it must give every right answer the same \
         points, such as 100",
        points[0], points[1]
    )]
    AmbiguousScale { title: String, points: [f64; 2] },
    #[error(
        "{title} reported `points {points}`, and no right answer shows its maximum; add answer files or an oracle, or \
         make it exit with code 0 for full marks and report other scores as fractions below 1"
    )]
    UnknownScale { title: String, points: f64 },
    #[error(
        "{title} printed nothing on every input; check that it calls its main function and does not redirect stdout"
    )]
    OraclePrintsNothing { title: String },
    #[error("{title} never reads its input; check that it does not redirect stdin, or set input_file")]
    OracleIgnoresInput { title: String },
    #[error("cannot store the oracle's answers in a temporary file; free disk space or set TMPDIR")]
    StoreAnswer(#[source] io::Error),
    #[error("{title} only records the solution's output; pass a --checker to judge that output")]
    InteractorNeedsChecker { title: String },
    #[error("{title} accepted every test output, including invalid ones; {EXIT_CODE_HINT}")]
    NeverRejects { title: String },
}

#[derive(Debug, thiserror::Error)]
pub enum InvalidInput {
    #[error(transparent)]
    Malformed(DomainError),
    /// `output` is the last lines that the validator printed.
    #[error("{}", format!("rejected by {title}\n{output}").trim_end())]
    RejectedByValidator { title: String, output: String },
    #[error("the answer is `{}`, which reject_answer declares invalid", text::truncate_line(.0.as_bytes(), 80))]
    RejectedAnswer(String),
}

/// A jury program crashed or exceeded a limit.
#[derive(Debug, thiserror::Error)]
#[error("{}", format!("{title} {abnormal_exit}; fix it and run again\n{stderr}").trim_end())]
pub struct JuryProgramError {
    pub role: Role,
    pub abnormal_exit: AbnormalExit,
    /// Whether the program ran out of heap or stack before the sandbox stopped it.
    pub is_out_of_memory: bool,
    pub title: String,
    /// The last lines of the program's stderr.
    pub stderr: String,
}

/// The errors of the first few cases that are invalid or on which a jury program failed.
#[derive(Debug, thiserror::Error)]
#[error(
    "invalid test data or jury program, so nothing was judged:{}{}",
    errors.iter().take(Self::MAX_LISTED_ERRORS).map(|error| format!("\n{}", format_error(error))).collect::<String>(),
    if errors.len() > Self::MAX_LISTED_ERRORS { "\n… and more" } else { "" }
)]
pub struct InvalidTestData {
    pub errors: Vec<Error>,
    pub has_no_valid_case: bool,
}

impl InvalidTestData {
    pub(crate) const MAX_LISTED_ERRORS: usize = 5;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sandbox_cancellation_is_never_wrapped() {
        let wrap_error =
            |error: io::Error| Error::from(error).add_context(|source| Error::JudgeCase { name: "1".into(), source });
        assert!(matches!(wrap_error(Cancelled.into()), Error::Cancelled(_)));
        assert_eq!(format_error(&wrap_error(io::Error::other("disk full"))), "on case 1: disk full");
    }
}
