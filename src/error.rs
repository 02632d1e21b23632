//! Errors returned by [`Session`](crate::Session) methods. A solution's failure is never an error.

use std::io;
use std::path::PathBuf;
use std::process::ExitStatus;

use common::text::format_path;
use maze::MAX_SUPPORTED_SIDE;
use submissions::SkippedFile;

pub type Result<T, E = Error> = std::result::Result<T, E>;

pub(crate) fn reject_if(is_invalid: bool, error: impl Into<Error>) -> Result<()> {
    if is_invalid { Err(error.into()) } else { Ok(()) }
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Cancelled(#[from] common::Cancelled),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Toolchain(#[from] toolchain::Error),
    #[error(transparent)]
    Submissions(#[from] submissions::Error),
    #[error(transparent)]
    Harness(#[from] harness::Error),
    #[error(transparent)]
    Stress(#[from] stress::Error),
    #[error(transparent)]
    Package(#[from] package::Error),
    #[error(transparent)]
    Report(#[from] report::Error),
    #[error(transparent)]
    File(#[from] common::files::FileError),
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error(transparent)]
    Maze(#[from] MazeError),
    #[error(transparent)]
    Environment(#[from] EnvironmentError),
    #[error(transparent)]
    CaseDirectory(#[from] CaseDirectoryError),
    #[error(transparent)]
    Usage(#[from] UsageError),
    #[error(transparent)]
    Generation(#[from] GenerationError),
    #[error(
        "{0}\nIf these cases are not mazes, add --no-oracle to judge by their answer files, or pass --oracle PROGRAM or --checker PROGRAM."
    )]
    NoValidMaze(Box<Error>),
    #[error("cannot judge {name}")]
    Build { name: String, source: Box<Error> },
    #[error("cannot stress-test {name}")]
    Search { name: String, source: Box<Error> },
    #[error("the reports have every verdict and score, but some failures are not explained")]
    ExplanationsIncomplete(#[source] Box<Error>),
    #[error("some solutions were not judged")]
    SolutionsSkipped(#[source] Box<Error>),
    #[error("cannot write the results")]
    PrintReport(#[source] io::Error),
}

impl Error {
    pub(crate) fn into_boxed(source: impl Into<Self>) -> Box<Self> {
        Box::new(source.into())
    }
}

/// An invalid `problem.toml`, or invalid flags that override it.
#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
    #[error("cannot read {}", format_path(.0))]
    Read(PathBuf, #[source] io::Error),
    #[error("invalid settings in {}", format_path(.0))]
    Parse(PathBuf, #[source] Box<toml::de::Error>),
    #[error(transparent)]
    Serialize(#[from] toml::ser::Error),
    #[error("cannot find {}", format_path(.0))]
    PathNotFound(PathBuf, #[source] io::Error),
    #[error("invalid input format")]
    InputFormat(#[source] inputs::FormatError),
    #[error("max_side is {0}; it must be from 1 to {MAX_SUPPORTED_SIDE}")]
    MaxSideOutOfRange(usize),
    #[error("no_path is blank; set it to the expected output, as in --no-path 'No Way!'")]
    BlankNoPath,
    #[error("hidden has the invalid pattern {0:?}")]
    HiddenPattern(String, #[source] Box<dyn std::error::Error + Send + Sync>),
    #[error("hidden has the pattern {0:?}, which matches no case; correct or remove it")]
    UnmatchedHiddenPattern(String),
    #[error(
        "{} sets `{key}`, which would be ignored; pass that file's directory, or give all of the cases the same `{key}`",
        format_path(file)
    )]
    NestedKey { file: PathBuf, key: &'static str },
    #[error(
        "{} would be ignored; write `checker = \"checker.cpp\"` or `interactor = \"checker.cpp\"` in {}, or create \
         that file empty to compare outputs with the answers",
        format_path(file),
        format_path(settings_file)
    )]
    UnusedChecker { file: PathBuf, settings_file: PathBuf },
    #[error("reject_answer is blank; set it to the answer of invalid inputs, as in --reject-answer -1")]
    BlankRejectAnswer,
    #[error("reject_answer cannot be combined with an interactor; use a validator")]
    RejectAnswerWithInteractor,
    #[error("{0} does not apply to the maze problem; remove it, or describe the problem with input_format and oracle")]
    UnsupportedByMaze(&'static str),
    #[error("generator_args has an unclosed quote")]
    UnclosedQuote,
    #[error("tolerance must be from 0 to 1, such as 1e-6")]
    ToleranceOutOfRange,
    #[error("`tolerance` and `ignore_case` cannot be combined with a checker; remove them")]
    ComparisonWithChecker,
    #[error("input_file and output_file must be file names without a directory, such as maze.in; found {0:?}")]
    InvalidFileName(String),
    #[error("input_file and output_file must be different")]
    SameFileName,
    #[error("input_file and output_file cannot be combined with an interactor")]
    FileWithInteractor,
    #[error("cannot write cases outside this package: problem.toml has no key for its output validator's flags")]
    ValidatorFlagsNotPortable,
}

/// An input that is not a valid maze.
#[derive(Debug, thiserror::Error)]
pub enum MazeError {
    #[error(transparent)]
    Malformed(maze::format::ParseError),
    #[error("{0}; --max-side allows larger mazes")]
    SideOverLimit(maze::format::ParseError),
}

/// The machine cannot build or run programs.
#[derive(Debug, thiserror::Error)]
pub enum EnvironmentError {
    #[error("XIAOHA_LANDLOCK must be a number")]
    LandlockVersion(#[source] std::num::ParseIntError),
    #[error("invalid XIAOHA_CACHE_SIZE: {0}")]
    CacheSize(String),
    #[error(
        "cannot create the sandbox: {0}. To run programs that you trust, add --no-sandbox, or set it permanently: {command}",
        command = if cfg!(windows) { "setx XIAOHA_NO_SANDBOX 1" } else { "export XIAOHA_NO_SANDBOX=1" }
    )]
    SandboxUnavailable(io::Error),
    #[error("cannot create a temporary directory in {}; free disk space or set TMPDIR", format_path(&std::env::temp_dir()))]
    TempDirectory(#[source] io::Error),
    #[error("cannot write a temporary file; free disk space or set TMPDIR")]
    TempFile(#[source] io::Error),
    #[error("{} is missing; install or build all four commands together", format_path(.0))]
    JudgeMissing(PathBuf),
    #[error("cargo could not build the judge ({0}); fix src/bin/judge.rs")]
    JudgeBuild(ExitStatus),
    #[error("cannot run cargo to build the judge")]
    CargoUnavailable(#[source] io::Error),
}

/// New cases cannot be written to a directory.
#[derive(Debug, thiserror::Error)]
pub enum CaseDirectoryError {
    #[error("cannot create {} (choose another directory)", format_path(.0))]
    Create(PathBuf, #[source] io::Error),
    #[error("{} belongs to an ICPC package, whose cases have another layout; choose another directory", format_path(.0))]
    IsPackage(PathBuf),
    #[error("{} has another judge's configuration, which would not list new cases; choose another directory", format_path(.0))]
    IsForeignPackage(PathBuf),
    #[error("{} contains cases that are not mazes; choose another directory, or pass that problem's --input-format or --generator", format_path(.0))]
    HasOtherProblem(PathBuf),
    #[error("{} contains mazes, but the new cases are not mazes; choose another directory", format_path(.0))]
    HasMazes(PathBuf),
    #[error(
        "{} conflicts with the flags; choose another directory, or set these keys in it:\n{required_toml}",
        format_path(file)
    )]
    SettingsConflict { file: PathBuf, required_toml: String },
    #[error(
        "{} sets `{key}`, which the new cases may violate; use that problem's settings, or choose another directory",
        format_path(file)
    )]
    UncheckedSetting { file: PathBuf, key: &'static str },
    #[error("{} is judged by its answer files, and the new cases have none; pass --oracle PROGRAM", format_path(.0))]
    AnswersRequired(PathBuf),
    #[error("{} would not be a case beside .in files; rename it to NAME.in, or choose another directory", format_path(.0))]
    CaseShadowed(PathBuf),
    #[error("{} has a side of {side}; use --max-side {side}, or choose another directory", format_path(file))]
    MazeTooLarge { file: PathBuf, side: usize },
    #[error("{} does not match no_path = {no_path:?}; fix it, or choose another directory", format_path(file))]
    NoPathConflict { file: PathBuf, no_path: String },
}

/// A configuration with invalid paths or incompatible parameters.
#[derive(Debug, thiserror::Error)]
pub enum UsageError {
    #[error("cannot find {path}; `gen --suite --out {path}` writes cases there", path = format_path(.0))]
    CasesNotFound(PathBuf),
    #[error("{path} contains no cases (NAME.in); `gen --suite --out {path}` generates cases", path = format_path(.0))]
    NoCases(PathBuf),
    #[error("found no solution; pass a source, an executable or a directory of them, or use --command{}", format_skipped_files(.0))]
    NoSolutions(Vec<SkippedFile>),
    #[error(
        "{} may be one author's project, or a class in which a program uses a classmate's file; for a class, add \
         --roster or pass all of its files; for a project, pass only its programs",
        format_path(.0)
    )]
    AmbiguousAuthors(PathBuf),
    #[error("the built-in judge solves only mazes; pass a solution of this problem after the cases")]
    JudgeRequiresMaze,
    #[error("`-` is not a report path; use a file name, such as /dev/stdout")]
    ReportPathIsDash,
    #[error("a report would overwrite the source {}; put the report's file name after its flag", format_path(.0))]
    ReportReplacesSource(PathBuf),
    #[error("{} is an input of this run; choose another path for the report", format_path(.0))]
    ReportReplacesInput(PathBuf),
    #[error("{} is the path of two reports; choose a different path for each", format_path(.0))]
    DuplicateReportPath(PathBuf),
    #[error("this shard contains no rounds; use fewer shards or more --iterations")]
    EmptyShard,
    #[error("--problem {} is not a directory", format_path(.0))]
    ProblemNotDirectory(PathBuf),
    #[error("{} is a file; expected a directory", format_path(.0))]
    ExpectedDirectory(PathBuf),
    #[error("a stress test needs an oracle to compute the answers of new inputs; pass --oracle PROGRAM")]
    OracleRequired,
    #[error("--n and --m must be from 1 to {max_side}; --max-side allows larger mazes")]
    SearchSideOutOfRange { max_side: usize },
    #[error("a side of {side} exceeds the limit of {max_side}; raise it with --max-side {side}")]
    GeneratedSideTooLarge { side: usize, max_side: usize },
    #[error("--{flag} applies only {scope}")]
    FlagOutOfScope { flag: &'static str, scope: &'static str },
    #[error(
        "the checker or the interactor gives a right answer {max_points} points, which other judges read as a \
         percentage; scale its points to 1"
    )]
    ScaleNotExportable { max_points: f64 },
    #[error("--suite requires --input-format; with a generator, use --count N")]
    SuiteWithoutFormat,
    #[error("this problem is not the maze; pass its --input-format TEXT or --generator PROGRAM")]
    NoInputSource,
    #[error("the package's files would become cases of {}; choose an --out path outside it", format_path(.0))]
    ExportInsideCases(PathBuf),
}

/// An input format or a generator produced no usable input.
#[derive(Debug, thiserror::Error)]
pub enum GenerationError {
    #[error("invalid --where")]
    Constraints(#[source] inputs::FormatError),
    #[error("{title}")]
    SubtaskConstraints { title: String, source: inputs::FormatError },
    #[error("on the input of seed {seed}")]
    AtSeed { seed: u64, source: Box<Error> },
    #[error("on case {number} ({purpose})")]
    AtSuiteCase { number: usize, purpose: String, source: Box<Error> },
    #[error("the generator printed the same input for all {seed_count} seeds; it must use its seed argument")]
    ConstantGenerator { seed_count: usize },
    #[error("found no input that satisfies the format; add constraints with --where, or pass --generator")]
    Unsatisfiable,
    #[error("all {attempt_count} generated inputs are invalid; add constraints to the format or with --where")]
    AllInputsRejected { attempt_count: u64, source: Box<Error> },
    #[error("found no valid input; add constraints to the format, or put a sample case in the --problem directory")]
    EmptySuite,
    #[error(
        "the validator accepts only tiny inputs; add its constraints to the format, or put a large case in the --problem directory"
    )]
    OnlyTinyCases,
}

fn format_skipped_files(files: &[SkippedFile]) -> String {
    files.iter().take(10).map(|file| format!("\n{}: {}", file.name, file.reason)).collect()
}
