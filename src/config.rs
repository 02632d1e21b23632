//! The parameters of a [`Session`](crate::Session) and of its methods.

use std::path::PathBuf;

use harness::problem::cases::Shard;
use maze::generate::{Density, EndpointPlacement, Style};

use crate::settings::Settings;

/// How programs are built and run.
#[derive(Clone, Default)]
pub struct SessionConfig {
    /// Programs still run with resource limits and usage measurement.
    pub no_sandbox: bool,
    /// Defaults to the number of cores.
    pub job_count: Option<usize>,
    /// Defaults to `xiaoha/languages.toml` in the user's configuration directory.
    pub languages_file: Option<PathBuf>,
    /// Additional paths that programs and compilers may read.
    pub readable_paths: Vec<PathBuf>,
    /// Defaults to `$XIAOHA_CACHE`, then to `xiaoha` in the user's cache directory.
    pub cache_directory: Option<PathBuf>,
    /// An executable whose `main` begins with [`sandbox::serve_if_launcher`]. Defaults to the current executable.
    pub launcher: Option<PathBuf>,
}

/// The parameters that grading and stress testing share.
#[derive(Clone, Default)]
pub struct JudgingConfig {
    /// Sources, executables, directories or zip files.
    pub solutions: Vec<PathBuf>,
    /// Command lines that are judged as solutions.
    pub commands: Vec<String>,
    /// Overrides `problem.toml`.
    pub settings: Settings,
    pub fail_fast: bool,
    pub shard: Option<Shard>,
    pub sanitize: bool,
    /// Pinned language standards, such as "c++14".
    pub standards: Vec<String>,
    pub roster: Option<PathBuf>,
    pub report_files: Vec<(report::Format, PathBuf)>,
    pub feedback_directory: Option<PathBuf>,
    /// Appended to a report's command for reproducing a failure. Each flag has a leading space.
    pub rerun_flags: String,
}

impl JudgingConfig {
    pub(crate) fn has_solutions(&self) -> bool {
        !self.solutions.is_empty() || !self.commands.is_empty()
    }

    /// Whether an HTML report or feedback page is written. HTML output visualizes every failure.
    pub(crate) fn has_html_output(&self) -> bool {
        self.feedback_directory.is_some() || self.report_files.iter().any(|(format, _)| *format == report::Format::Html)
    }
}

/// Without solutions, a package's own submissions are graded, or else the built-in `judge`.
#[derive(Clone, Default)]
pub struct GradeConfig {
    /// A case directory, one case, or an ICPC package.
    pub cases_path: PathBuf,
    /// Empty selects all cases.
    pub case_names: Vec<String>,
    pub judging: JudgingConfig,
}

#[derive(Clone, Default)]
pub struct StressTestConfig {
    /// `judging` overrides `stress.search.shard` and `stress.fail_fast`.
    pub stress: stress::StressConfig,
    /// Restricts the search to mazes with this many rows.
    pub row_count: Option<usize>,
    /// Restricts the search to mazes with this many columns.
    pub column_count: Option<usize>,
    /// Additional constraints on the input format, which restrict the stored cases, the search and shrinking.
    pub constraints: Option<String>,
    pub problem_directory: Option<PathBuf>,
    /// The case directory to which new counterexamples are added.
    pub save_directory: Option<PathBuf>,
    pub judging: JudgingConfig,
}

#[derive(Clone, Default)]
pub struct GenerateConfig {
    /// Defaults to a random seed, which is reported as a notice.
    pub seed: Option<u64>,
    /// Defaults to 1.
    pub case_count: Option<usize>,
    pub is_suite: bool,
    /// `None` generates one input and writes no file.
    pub output_directory: Option<PathBuf>,
    /// The directory that contains `problem.toml`. Defaults to `output_directory`.
    pub problem_directory: Option<PathBuf>,
    /// Additional constraints on the input format.
    pub constraints: Option<String>,
    pub maze: MazeConfig,
    /// Overrides `problem.toml`.
    pub settings: Settings,
}

/// `None` selects the default.
#[derive(Clone, Default)]
pub struct MazeConfig {
    pub row_count: Option<usize>,
    pub column_count: Option<usize>,
    pub style: Option<Style>,
    pub density: Option<Density>,
    pub placement: Option<EndpointPlacement>,
}

#[derive(Clone)]
pub struct ExportConfig {
    /// A case directory or an ICPC package.
    pub cases_path: PathBuf,
    pub format: package::export::Format,
    /// A new directory, or a zip file if the name ends in `.zip`.
    pub output_path: PathBuf,
    /// Overrides `problem.toml`.
    pub settings: Settings,
}
