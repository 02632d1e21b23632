//! The verdict, score and per-case results of one solution.

use std::collections::BTreeMap;

use common::verdict::Verdict;
use sandbox::Usage;
use toolchain::BuildFailure;

use super::failure::Failure;
use super::score::{Score, SubtaskResult};
use crate::problem::TestData;
use crate::problem::subtasks::Scoring;

pub struct SubmissionResult {
    pub verdict: Verdict,
    pub passed_count: usize,
    pub case_count: usize,
    /// `None` in a stress test, or if too few cases ran to determine the score.
    pub score: Option<Score>,
    /// In the order of the problem's subtasks. Empty if `score` is `None`.
    pub subtasks: Vec<SubtaskResult>,
    /// `Some` if the solution could not be built.
    pub build_failure: Option<BuildFailure>,
    /// Sorted by case index. Skipped cases are absent.
    pub results: Vec<CaseResult>,
    /// The details of the first 200 failures, keyed by case index.
    pub failures: BTreeMap<usize, Failure>,
}

#[derive(Clone, Copy)]
pub struct CaseResult {
    pub case_index: usize,
    pub verdict: Verdict,
    /// The fraction of the case's score, from 0 to 1.
    pub credit: f64,
    pub usage: Usage,
}

impl CaseResult {
    /// False for an accepted case with a score of 0, and for a case with a checker's partial credit.
    pub fn is_rejected(&self) -> bool {
        self.verdict != Verdict::Accepted && self.credit == 0.0
    }
}

impl SubmissionResult {
    pub fn new(verdict: Verdict, passed_count: usize, case_count: usize) -> Self {
        let (score, subtasks, build_failure, results, failures) = Default::default();
        Self { verdict, passed_count, case_count, score, subtasks, build_failure, results, failures }
    }

    pub fn from_build_failure(build_failure: &BuildFailure, case_count: usize) -> Self {
        Self { build_failure: Some(build_failure.clone()), ..Self::new(build_failure.verdict, 0, case_count) }
    }

    /// Returns only the per-case results and failures of the cases for which `is_selected` is true.
    pub fn select_cases(&self, is_selected: impl Fn(usize) -> bool) -> Self {
        let mut selection = Self::new(self.verdict, self.passed_count, self.case_count);
        selection.results.extend(self.results.iter().filter(|result| is_selected(result.case_index)));
        let failures = self.failures.iter().filter(|&(&case_index, _)| is_selected(case_index));
        selection.failures.extend(failures.map(|(&case_index, failure)| (case_index, failure.clone())));
        selection
    }

    /// Returns `None` if the case was skipped.
    pub fn find_result(&self, case_index: usize) -> Option<&CaseResult> {
        let index = self.results.binary_search_by_key(&case_index, |result| result.case_index).ok()?;
        Some(&self.results[index])
    }

    pub fn find_first_failure(&self) -> Option<(usize, &Failure)> {
        self.failures.first_key_value().map(|(&case_index, failure)| (case_index, failure))
    }

    /// Returns the first result in `failures` for each distinct verdict, in case order.
    pub fn find_first_per_verdict(&self) -> Vec<&CaseResult> {
        let mut first_results: Vec<&CaseResult> = Vec::new();
        for result in self.failures.keys().filter_map(|&case_index| self.find_result(case_index)) {
            if first_results.iter().all(|first_result| first_result.verdict != result.verdict) {
                first_results.push(result);
            }
        }
        first_results
    }

    /// Returns the maximum CPU time, wall time and memory over all cases.
    pub fn compute_peak_usage(&self) -> Option<Usage> {
        let merge_usage = |a: Usage, b: Usage| Usage {
            cpu_time: a.cpu_time.max(b.cpu_time),
            wall_time: a.wall_time.max(b.wall_time),
            memory_bytes: a.memory_bytes.max(b.memory_bytes),
        };
        self.results.iter().map(|result| result.usage).reduce(merge_usage)
    }

    /// Sets `score` and `subtasks`. A skipped case has zero credit.
    pub(super) fn compute_score(&mut self, data: &TestData) {
        let subtasks = &data.jury.problem.subtasks;
        if subtasks.is_empty() {
            let credit: f64 = self.results.iter().map(|result| result.credit).sum();
            self.score = Some(Score::from_points((100.0 * credit / self.case_count as f64 + 1e-9).floor()));
            return;
        }
        let mut total_points = 0.0;
        for ((subtask, cases), required_cases) in subtasks.iter().zip(&data.subtask_cases).zip(&data.required_cases) {
            let iter_results = || cases.iter().map(|&case_index| self.find_result(case_index));
            let credits = iter_results().map(|result| result.map_or(0.0, |result| result.credit));
            let mut required_results = required_cases.iter().map(|&case_index| self.find_result(case_index));
            let failed_requirement =
                required_results.find(|result| result.is_none_or(|result| result.verdict != Verdict::Accepted));
            let credit = match subtask.scoring {
                _ if failed_requirement.is_some() => 0.0,
                Scoring::All => credits.fold(1.0, f64::min),
                Scoring::Each => credits.sum::<f64>() / cases.len() as f64,
                Scoring::Sum => credits.sum(),
            };
            let points = subtask.score * credit;
            let iter_verdicts = || iter_results().flatten().map(|result| result.verdict);
            let build_verdict = self.build_failure.as_ref().map(|build_failure| build_failure.verdict);
            let failure_verdict = iter_verdicts().find(|&verdict| verdict != Verdict::Accepted).or(build_verdict);
            let failure_verdict = failure_verdict.or(failed_requirement.flatten().map(|result| result.verdict));
            self.subtasks.push(SubtaskResult {
                score: Score::from_points(points),
                verdict: failure_verdict.unwrap_or(Verdict::Accepted),
                passed: iter_verdicts().filter(|&verdict| verdict == Verdict::Accepted).count(),
                total: cases.len(),
            });
            total_points += points;
        }
        self.score = Some(Score::from_points(total_points));
    }
}
