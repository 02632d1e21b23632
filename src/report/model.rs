//! The results of a run.
//!
//! Every `String` is already truncated and has its control characters escaped; raw bytes are `Vec<u8>`.

use common::message::Message;
use common::text::escape_control_chars;
use common::verdict::Verdict;
use harness::judging::{CaseResult, Score, SubmissionResult};
use harness::problem::subtasks::Subtask;
use harness::problem::{InputPreview, Problem};
use package::verification::Violation;
use sandbox::Limits;
use std::collections::{BTreeMap, HashSet};
use std::time::Duration;
use submissions::{Class, SkippedFile};

pub struct Report {
    pub kind: ReportKind,
    /// The term for one input in messages, such as "maze".
    pub input_noun: &'static str,
    /// Every case index in the report refers to this list.
    pub case_names: Vec<String>,
    /// The names of the cases for which `Case::is_hidden` is set.
    pub hidden_cases: HashSet<String>,
    pub subtasks: Vec<Subtask>,
    pub max_score: Score,
    /// The stated purpose of each case that has a recorded failure, by case index.
    pub purposes: BTreeMap<usize, String>,
    /// By case index. Covers the cases that the terminal shows and, for HTML output, every recorded failure.
    pub previews: BTreeMap<usize, InputPreview>,
    pub solutions: Vec<Solution>,
    pub skipped_files: Vec<SkippedFile>,
    /// The submissions' metadata and the roster.
    pub class: Class,
    /// Whether each submission in a package matched its declared verdict. Empty for other submissions.
    pub verifications: Vec<Result<(), Violation>>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ReportKind {
    /// Results on stored cases.
    Grading,
    /// A stress report has no cases and no scores.
    Stress { seed: u64 },
}

impl Report {
    pub fn new(kind: ReportKind, problem: &Problem, solutions: Vec<Solution>) -> Self {
        let escape_name =
            |subtask: &Subtask| Subtask { name: escape_control_chars(subtask.name.as_bytes()), ..subtask.clone() };
        let subtasks = problem.subtasks.iter().filter(|_| kind == ReportKind::Grading);
        Self {
            kind,
            input_noun: problem.input_domain.get_input_noun(),
            case_names: Vec::new(),
            hidden_cases: HashSet::new(),
            subtasks: subtasks.map(escape_name).collect(),
            max_score: Score::max_for_problem(problem),
            purposes: BTreeMap::new(),
            previews: BTreeMap::new(),
            solutions,
            skipped_files: Vec::new(),
            class: Class::default(),
            verifications: Vec::new(),
        }
    }

    pub fn is_all_accepted(&self) -> bool {
        self.solutions.iter().all(|solution| solution.result.verdict == Verdict::Accepted)
    }

    /// Whether every submission was judged, and got its expected verdict.
    pub fn is_success(&self) -> bool {
        let is_verified = self.verifications.iter().all(Result::is_ok);
        let is_as_expected = if self.verifications.is_empty() { self.is_all_accepted() } else { is_verified };
        is_as_expected && !self.skipped_files.iter().any(|file| file.needs_row)
    }

    pub(crate) fn is_hidden_case(&self, case_index: usize) -> bool {
        self.hidden_cases.contains(&self.case_names[case_index])
    }
}

pub struct Solution {
    pub name: String,
    /// The names of the source files.
    pub files: Vec<String>,
    pub language: Option<String>,
    /// The language standard that the build used.
    pub standard: Option<String>,
    /// Compiler warnings that nearly always indicate a bug. Shown only if the solution fails.
    pub warnings: Vec<Message>,
    /// Portability notes: why another judge may treat this solution differently.
    pub notes: Vec<String>,
    /// Includes the language's extra time and memory. `None` if the solution did not run.
    pub limits: Option<Limits>,
    /// The command line that judges only this solution, with the same settings.
    pub command: String,
    pub result: SubmissionResult,
    pub findings: stress::Findings,
}

impl Solution {
    pub(crate) fn iter_failed_cases(&self) -> impl Iterator<Item = &CaseResult> {
        self.result.results.iter().filter(|result| result.verdict != Verdict::Accepted)
    }
}

/// Yields the first failed case in `result` of each verdict that none of `counterexamples` has.
pub fn iter_unminimized_cases<'a>(
    result: &'a SubmissionResult,
    counterexamples: &'a [stress::Counterexample],
) -> impl Iterator<Item = &'a CaseResult> {
    let has_counterexample = |verdict| counterexamples.iter().any(|other| other.verdict == verdict);
    result.find_first_per_verdict().into_iter().filter(move |result| !has_counterexample(result.verdict))
}

pub fn to_milliseconds(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}
