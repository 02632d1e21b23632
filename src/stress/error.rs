//! Errors that abort a stress test. A solution's failure is never an error.

use std::io;
use std::path::PathBuf;

use common::text::{self, format_error};
use harness::problem::{InvalidInput, Role};
use harness::{CaseError, DomainError};
use toolchain::AbnormalExit;

pub type Result<T, E = Error> = std::result::Result<T, E>;

const SEED_HINT: &str = "seed its random number generator from the first argument, as in srand(atoi(argv[1])) or random.seed(int(sys.argv[1]))";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Cancelled(#[from] common::Cancelled),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    File(#[from] common::files::FileError),
    #[error(transparent)]
    Harness(#[from] harness::Error),
    #[error("cannot generate inputs for this problem; use --input-format TEXT or --generator PROGRAM")]
    NoInputSource,
    #[error("no case in the directory has a valid input: {}", text::format_path(case_path))]
    NoValidCase { case_path: PathBuf, source: DomainError },
    #[error("with seed {seed}")]
    Generator { seed: u64, source: Box<harness::Error> },
    #[error("the generator printed the same input for {seed_count} seeds; {SEED_HINT}")]
    ConstantGenerator { seed_count: u64 },
    #[error("the generator's output changes only with the current time; {SEED_HINT}")]
    ClockSeededGenerator,
    #[error("the generator printed an invalid input")]
    InvalidGeneratedInput(#[source] DomainError),
    #[error(
        "the validator or reject_answer rejected {rejected_count} of {total_count} inputs, so too few were tested; add constraints to the input format, or pass --problem a directory with valid cases"
    )]
    TooFewValidInputs { rejected_count: usize, total_count: usize },
    #[error(
        "only tiny inputs are valid, up to {size_description}; add the missing constraints to the input format, or pass --problem a directory with a large case"
    )]
    OnlyTinyInputs { size_description: String },
    #[error("the oracle is too slow for every input; use smaller inputs")]
    OracleTooSlow,
    #[error("could not generate a valid input; use --generator PROGRAM")]
    NoValidInput,
    #[error("{0}\nIf this input is invalid, add the constraint to the input format, or use --validator")]
    OracleCrash(Box<Error>),
    #[error("{}\nThe {input_noun}:\n{input}", format_error(error))]
    WithInput { error: Box<Error>, input_noun: &'static str, input: String },
    #[error("{}\nThe {input_noun} is saved in {}", format_error(error), text::format_path(path))]
    WithInputFile { error: Box<Error>, input_noun: &'static str, path: PathBuf },
    #[error("on {}", text::format_path(path))]
    AtCase { path: PathBuf, source: Box<Error> },
    #[error("on the {input_noun} generated with seed {seed}, round {round}")]
    AtRound { input_noun: &'static str, seed: u64, round: u64, source: Box<Error> },
    #[error("on the {input_noun} generated with seed {seed}")]
    AtVariant { input_noun: &'static str, seed: u64, source: Box<Error> },
    #[error("on a large {input_noun} generated with seed {seed}")]
    AtMaxInput { input_noun: &'static str, seed: u64, source: Box<Error> },
    #[error("cannot save to {}; choose another directory", text::format_path(.0))]
    DirectoryNotWritable(PathBuf, #[source] io::Error),
    #[error(
        "{} contains another problem's cases; pass --save another directory\n{}",
        text::format_path(directory),
        text::format_path(case_path)
    )]
    IncompatibleDirectory { directory: PathBuf, case_path: PathBuf, source: Box<Error> },
    #[error("cannot write {}", text::format_path(.0))]
    WriteDescription(PathBuf, #[source] io::Error),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum OracleFailure {
    /// The oracle exceeded a time or memory limit, which is normal for a brute force.
    LimitExceeded,
    Crash(AbnormalExit),
}

impl Error {
    pub(crate) fn as_oracle_failure(&self) -> Option<OracleFailure> {
        use AbnormalExit::{CpuLimit, MemoryLimit, WallLimit};
        let Self::Harness(harness::Error::JuryProgram(error)) = self else { return None };
        let exceeds_limit =
            error.is_out_of_memory || matches!(error.abnormal_exit, CpuLimit(_) | WallLimit(_) | MemoryLimit(_));
        let failure =
            if exceeds_limit { OracleFailure::LimitExceeded } else { OracleFailure::Crash(error.abnormal_exit) };
        (error.role == Role::Oracle).then_some(failure)
    }

    pub(crate) fn is_rejected_answer(&self) -> bool {
        matches!(self, Self::Harness(harness::Error::InvalidInput(InvalidInput::RejectedAnswer(_))))
    }

    /// Whether a jury program failed on one input by a crash, a protocol violation, exceeding the output limit or
    /// printing the rejected answer.
    pub(crate) fn is_jury_failure(&self) -> bool {
        use harness::Error::{Case, Jury, JuryProgram};
        matches!(self, Self::Harness(JuryProgram(_) | Jury(_) | Case(CaseError::AnswerTooLarge { .. })))
            || self.is_rejected_answer()
    }
}
