//! The immutable problem definition, built from a directory and flags or from a package.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use sandbox::Limits;
use serde::{Deserialize, Serialize};

use super::compare::Comparison;
use super::groups::Groups;
use super::input_domain::{InputDomain, UnconstrainedDomain};
use super::subtasks::Subtask;
use crate::error::InvalidInput;
use crate::role::Role;

pub struct Problem {
    /// Jury programs may include any file under this directory.
    pub directory: Option<PathBuf>,
    pub input_domain: Box<dyn InputDomain>,
    /// The generator's `args` contain the placeholder `{seed}`.
    pub generator: Option<JuryProgramSpec>,
    /// An input is valid only if every validator accepts it.
    pub validators: Vec<JuryProgramSpec>,
    pub answer_source: AnswerSource,
    /// An input is invalid if its answer has the same tokens as this text.
    pub rejected_answer: Option<String>,
    pub checker: Checker,
    pub channel: Channel,
    /// Whether the problem's judge reads points up to 1 as a fraction and others as a percentage, which applies if no
    /// right answer shows the scale.
    pub has_default_scale: bool,
    pub time_limit: Duration,
    /// Whether `time_limit` is multiplied for slow languages.
    pub has_time_multipliers: bool,
    /// Another judge's multipliers by language name, which apply unless `has_time_multipliers` is set.
    pub time_factors: BTreeMap<String, f64>,
    pub memory_limit: u64,
    /// `None` derives the limit from the answer size.
    pub output_limit: Option<u64>,
    /// The minimum CPU time limit of each jury program.
    pub jury_time_limit: Duration,
    pub jury_memory_limit: u64,
    pub subtasks: Vec<Subtask>,
    /// An upper bound on the total score, which may be less than the sum over `subtasks`.
    pub max_score: Option<f64>,
    pub groups: Groups,
    pub title: Option<String>,
    pub statement: Option<PathBuf>,
}

/// The source of the expected outputs.
#[derive(Debug, Clone, PartialEq)]
pub enum AnswerSource {
    /// The problem's [`InputDomain`] computes the answers.
    BuiltIn,
    Oracle(JuryProgramSpec),
    Files,
    /// The checker or interactor needs no answer, but receives the answer file if one exists.
    Optional,
}

/// The method for checking an output.
#[derive(Debug, Clone, PartialEq)]
pub enum Checker {
    Compare(Comparison),
    Program(JuryProgramSpec),
}

/// The I/O method of a solution.
#[derive(Debug, Clone, PartialEq)]
pub enum Channel {
    /// Stdin and stdout, each optionally replaced by a named file.
    Direct { input_file: Option<String>, output_file: Option<String> },
    /// Stdin and stdout are piped to this interactor.
    Interactor(JuryProgramSpec),
}

/// The path (source file, executable or source directory) and calling convention of a jury program.
#[derive(Debug, Clone, PartialEq)]
pub struct JuryProgramSpec {
    pub path: PathBuf,
    /// Appended to the protocol's arguments.
    pub args: Vec<String>,
    /// `None` if unspecified. Only a package sets a validator's protocol.
    pub protocol: Option<Protocol>,
}

/// The two conventions for checkers and interactors.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    /// Called with INPUT OUTPUT ANSWER; exits with 0 to accept and 1 to reject
    Testlib,
    /// Called with INPUT ANSWER FEEDBACK_DIR/; exits with 42 to accept and 43 to reject
    Icpc,
}

impl JuryProgramSpec {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), args: Vec::new(), protocol: None }
    }
}

impl Channel {
    pub const STDIO: Self = Self::Direct { input_file: None, output_file: None };
}

impl Default for Problem {
    /// Accepts any input and compares outputs with the answer files.
    fn default() -> Self {
        Self {
            directory: None,
            input_domain: Box::new(UnconstrainedDomain::default()),
            generator: None,
            validators: Vec::new(),
            answer_source: AnswerSource::Files,
            rejected_answer: None,
            checker: Checker::Compare(Comparison::default()),
            channel: Channel::STDIO,
            has_default_scale: false,
            time_limit: Duration::from_secs(1),
            has_time_multipliers: true,
            time_factors: BTreeMap::new(),
            memory_limit: 256 << 20,
            output_limit: None,
            jury_time_limit: Duration::from_secs(10),
            jury_memory_limit: 1 << 30,
            subtasks: Vec::new(),
            max_score: None,
            groups: Groups::new(),
            title: None,
            statement: None,
        }
    }
}

impl Problem {
    /// Returns a solution's limits before language adjustments. `time_limit` is a parameter because a package may
    /// derive it.
    pub fn compute_limits(&self, time_limit: Duration) -> Limits {
        Limits {
            cpu_time: time_limit,
            idle_time: (time_limit * 2).max(Duration::from_millis(500)),
            memory_bytes: self.memory_limit,
            output_bytes: self.output_limit.unwrap_or(8 << 20),
            disk_bytes: 64 << 20,
        }
    }

    pub fn get_oracle(&self) -> Option<&JuryProgramSpec> {
        if let AnswerSource::Oracle(oracle) = &self.answer_source { Some(oracle) } else { None }
    }

    pub fn get_checker(&self) -> Option<&JuryProgramSpec> {
        if let Checker::Program(checker) = &self.checker { Some(checker) } else { None }
    }

    pub fn get_interactor(&self) -> Option<&JuryProgramSpec> {
        if let Channel::Interactor(interactor) = &self.channel { Some(interactor) } else { None }
    }

    /// Fails if `answer` is the `rejected_answer`.
    pub fn check_answer(&self, answer: &[u8]) -> Result<(), InvalidInput> {
        let Some(text) = &self.rejected_answer else { return Ok(()) };
        let ignore_case = matches!(self.checker, Checker::Compare(comparison) if comparison.ignore_case);
        match (Comparison { ignore_case, ..Comparison::default() }).compare(text.as_bytes(), answer) {
            None => Err(InvalidInput::RejectedAnswer(text.clone())),
            Some(_) => Ok(()),
        }
    }

    /// Whether an input of the `input_domain` may still be invalid.
    pub fn can_reject_inputs(&self) -> bool {
        !self.validators.is_empty() || self.rejected_answer.is_some()
    }

    /// Whether a solution can run only on an input with a known answer, which an interactor may read and on which
    /// validity may depend.
    pub fn requires_answer(&self) -> bool {
        self.get_interactor().is_some() || self.rejected_answer.is_some()
    }

    /// Returns the names of the input file and the output file. `None` means stdin or stdout.
    pub fn get_named_files(&self) -> [Option<&str>; 2] {
        let Channel::Direct { input_file, output_file } = &self.channel else { return [None, None] };
        [input_file.as_deref(), output_file.as_deref()]
    }

    /// Iterates over the comparisons of all groups and of the problem.
    pub fn comparisons_mut(&mut self) -> impl Iterator<Item = &mut Comparison> {
        let comparison = if let Checker::Compare(comparison) = &mut self.checker { Some(comparison) } else { None };
        self.groups.values_mut().filter_map(|group| group.comparison.as_mut()).chain(comparison)
    }

    /// Iterates over all jury programs except the validators.
    pub(super) fn iter_main_programs(&self) -> impl Iterator<Item = (Role, &JuryProgramSpec)> {
        let roles = [Role::Oracle, Role::Generator, Role::Checker, Role::Interactor];
        let specs = [self.get_oracle(), self.generator.as_ref(), self.get_checker(), self.get_interactor()];
        roles.into_iter().zip(specs).filter_map(|(role, spec)| Some((role, spec?)))
    }

    pub fn iter_program_paths(&self) -> impl Iterator<Item = &Path> {
        self.iter_main_programs().map(|(_, spec)| spec).chain(&self.validators).map(|spec| spec.path.as_path())
    }
}
