//! The settings of a problem. Each is both a key of `problem.toml` and a flag.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, RangedU64ValueParser, TypedValueParser};
use common::text;
use common::units::{self, parse_duration, parse_size};
use harness::problem::Protocol;
use harness::problem::subtasks::Subtask;
use maze::MAX_SUPPORTED_SIDE;
use merge::Merge;
use serde::{Deserialize, Serialize, Serializer};

use crate::error::{Result, SettingsError};

pub const FILE_NAME: &str = "problem.toml";

/// `None` selects the default.
#[derive(Debug, Default, Clone, PartialEq, clap::Args, Deserialize, Serialize, Merge)]
#[command(about = None, long_about = None)]
#[command(next_help_heading = "Problem")]
#[serde(default, deny_unknown_fields)]
#[merge(strategy = merge::option::overwrite_none)]
pub struct Settings {
    /// Input layout, as in 'n; a[n]; 1 <= n, a <= 100'
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub input_format: Option<String>,
    /// A correct solution, such as a brute force
    #[arg(long, value_name = "PROGRAM")]
    pub oracle: Option<PathBuf>,
    /// Judge by the answer files; the problem is not the maze
    #[arg(long, num_args = 0, default_missing_value = "true", conflicts_with = "oracle")]
    pub no_oracle: Option<bool>,

    /// CPU time per case; x2 for Java and JavaScript, x3 for Python [default: 1s]
    #[arg(long, value_name = "TIME", value_parser = parse_duration, help_heading = "Limits")]
    #[serde(deserialize_with = "units::deserialize_duration", serialize_with = "serialize_duration")]
    pub time_limit: Option<Duration>,
    /// Memory per case, including the stack [default: 256M]
    #[arg(long, value_name = "SIZE", value_parser = parse_size, help_heading = "Limits")]
    #[serde(deserialize_with = "units::deserialize_size", serialize_with = "serialize_size")]
    pub memory_limit: Option<u64>,
    /// Output size per case [default: 8M, or twice the answer]
    #[arg(long, value_name = "SIZE", value_parser = parse_size, help_heading = "Limits")]
    #[serde(deserialize_with = "units::deserialize_size", serialize_with = "serialize_size")]
    pub output_limit: Option<u64>,

    /// Accept numbers with at most this absolute or relative error
    #[arg(long, value_name = "ERROR", help_heading = "Output checking")]
    pub tolerance: Option<f64>,
    /// Compare case-insensitively, so that YES matches yes
    #[arg(long, num_args = 0, default_missing_value = "true", help_heading = "Output checking")]
    pub ignore_case: Option<bool>,
    /// Require whitespace to match too
    #[arg(long, num_args = 0, default_missing_value = "true", help_heading = "Output checking")]
    pub exact: Option<bool>,
    /// Require line breaks and inner spaces to match, but not trailing whitespace
    #[arg(long, num_args = 0, default_missing_value = "true", help_heading = "Output checking")]
    pub compare_lines: Option<bool>,
    /// Decides whether an output is correct; by default called with INPUT OUTPUT ANSWER
    #[arg(long, value_name = "PROGRAM", help_heading = "Output checking")]
    pub checker: Option<PathBuf>,
    /// Communicates with the solution in an interactive problem
    #[arg(long, value_name = "PROGRAM", help_heading = "Output checking")]
    pub interactor: Option<PathBuf>,
    /// How the checker or the interactor is called
    #[arg(long, value_name = "NAME", value_parser = create_protocol_parser(), help_heading = "Output checking")]
    pub protocol: Option<Protocol>,
    /// Reads an input on stdin, and exits with 0 or 42 if it is valid
    #[arg(long, value_name = "PROGRAM")]
    pub validator: Option<PathBuf>,
    /// Inputs with this answer are invalid, as in --reject-answer -1
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub reject_answer: Option<String>,
    /// Whether inputs end with a line break [default: true]
    #[arg(long, value_name = "BOOL", hide_possible_values = true)]
    pub final_newline: Option<bool>,
    /// Prints one input for the seed in its arguments
    #[arg(long, value_name = "PROGRAM")]
    pub generator: Option<PathBuf>,
    /// The generator's arguments [default: {seed}]
    #[arg(long, value_name = "ARGS", allow_hyphen_values = true)]
    pub generator_args: Option<String>,
    /// Solutions read this file instead of stdin
    #[arg(long, value_name = "NAME")]
    pub input_file: Option<String>,
    /// Solutions write this file instead of stdout
    #[arg(long, value_name = "NAME")]
    pub output_file: Option<String>,

    /// Feedback shows only the verdicts of these cases; may be repeated [default: an ICPC package's secret/]
    #[arg(long, value_name = "PATTERN")]
    pub hidden: Option<Vec<String>>,

    /// The maximum number of rows and columns, at most 1000 [default: 50]
    #[arg(long, value_name = "N", value_parser = create_side_parser(), help_heading = "Mazes")]
    pub max_side: Option<usize>,
    /// Include mazes without a path, with this text as their answer
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help_heading = "Mazes")]
    pub no_path: Option<String>,

    /// The problem's name, for export
    #[arg(long, value_name = "TEXT", help_heading = "Export")]
    pub title: Option<String>,
    /// The problem's statement, for export
    #[arg(long, value_name = "FILE", help_heading = "Export")]
    pub statement: Option<PathBuf>,

    #[arg(skip)]
    pub subtask: Option<Vec<Subtask>>,
}

impl Settings {
    /// Reads `directory/problem.toml`. Returns the default settings if the file is missing.
    pub fn read(directory: &Path) -> Result<Self> {
        let path = directory.join(FILE_NAME);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Self::default()),
            result => result.map_err(|error| SettingsError::Read(path.clone(), error))?,
        };
        let mut settings: Self =
            toml::from_str(&text::decode(&bytes)).map_err(|error| SettingsError::Parse(path, error.into()))?;
        settings.paths_mut().for_each(|path| *path = directory.join(&path));
        Ok(settings)
    }

    /// Fills the unset fields of `self` from the settings in `defaults`.
    pub fn merge_over(mut self, mut defaults: Self) -> Self {
        // `oracle` and `no_oracle` are mutually exclusive, so either flag overrides both keys.
        if self.no_oracle.is_some() || self.oracle.is_some() {
            (defaults.no_oracle, defaults.oracle) = (None, None);
        }
        self.merge(defaults);
        self
    }

    /// Returns false if a setting declares that the problem is not the maze.
    pub fn allows_maze(&self) -> bool {
        self.input_format.is_none()
            && self.oracle.is_none()
            && self.no_oracle != Some(true)
            && self.interactor.is_none()
    }

    /// Serializes to a `problem.toml` with paths relative to `directory`, which must exist.
    pub fn to_toml(mut self, directory: &Path) -> Result<String> {
        let directory = directory.canonicalize()?;
        for path in self.paths_mut() {
            let canonical_path =
                path.canonicalize().map_err(|error| SettingsError::PathNotFound(path.clone(), error))?;
            *path = pathdiff::diff_paths(&canonical_path, &directory).unwrap_or(canonical_path);
            if cfg!(windows) {
                // Forward slashes work on every operating system.
                *path = dunce::simplified(path).to_string_lossy().replace('\\', "/").into();
            }
        }
        Ok(toml::to_string(&self).map_err(SettingsError::Serialize)?)
    }

    pub fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let Self { oracle, checker, interactor, validator, generator, statement, .. } = self;
        [oracle, checker, interactor, validator, generator, statement].into_iter().flatten()
    }
}

pub fn create_side_parser() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=MAX_SUPPORTED_SIDE as u64)
}

fn serialize_duration<S: Serializer>(duration: &Option<Duration>, serializer: S) -> Result<S::Ok, S::Error> {
    duration.map(|duration| format!("{}s", duration.as_secs_f64())).serialize(serializer)
}

fn serialize_size<S: Serializer>(size: &Option<u64>, serializer: S) -> Result<S::Ok, S::Error> {
    size.map(units::format_exact_size).serialize(serializer)
}

fn create_protocol_parser() -> impl TypedValueParser<Value = Protocol> {
    let values = [
        PossibleValue::new("testlib").help("Called with INPUT OUTPUT ANSWER; exits with 0 to accept and 1 to reject"),
        PossibleValue::new("icpc")
            .help("Called with INPUT ANSWER FEEDBACK_DIR/; exits with 42 to accept and 43 to reject"),
    ];
    PossibleValuesParser::new(values).map(|name| if name == "icpc" { Protocol::Icpc } else { Protocol::Testlib })
}
