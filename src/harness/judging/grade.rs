//! Runs every solution on every case.

use std::collections::BTreeMap;
use std::iter::zip;
use std::mem::take;
use std::sync::Mutex;

use common::event::Stage;
use common::verdict::Verdict;
use toolchain::{BuildFailure, Runnable};

use super::failure::Failure;
use super::judge::{Judge, TestResult};
use super::submission_result::{CaseResult, SubmissionResult};
use crate::error::{Error, Result};
use crate::problem::TestData;
use crate::problem::subtasks::Scoring;
use crate::workers::Workers;

/// The limit per solution. Later failures keep their verdict but not their [`Failure`].
const MAX_DETAILED_FAILURES: usize = 200;

/// A solution, with predicates that select the cases to run.
pub struct GradingPlan<'a> {
    pub program: &'a Result<Runnable, BuildFailure>,
    pub should_run: &'a (dyn Fn(usize) -> bool + Sync),
    /// Returns whether all cases after this result can be skipped.
    pub should_stop: &'a (dyn Fn(&CaseResult) -> bool + Sync),
    /// Whether the remaining cases of an all-or-nothing subtask are skipped after a rejected case.
    pub skips_failed_subtasks: bool,
}

/// With `fail_fast`, each solution stops at its first failing case.
pub fn grade_programs(
    data: &TestData,
    programs: &[Result<Runnable, BuildFailure>],
    fail_fast: bool,
    workers: &mut Workers,
) -> Result<Vec<SubmissionResult>> {
    let should_stop = |result: &CaseResult| fail_fast && result.verdict != Verdict::Accepted;
    let create_plan = |program| GradingPlan {
        program,
        should_run: &|_| true,
        should_stop: &should_stop,
        skips_failed_subtasks: true,
    };
    grade_plans(data, &programs.iter().map(create_plan).collect::<Vec<_>>(), workers)
}

pub fn grade_plans(data: &TestData, plans: &[GradingPlan], workers: &mut Workers) -> Result<Vec<SubmissionResult>> {
    let case_count = data.cases.list.len();
    let collectors: Vec<_> = plans.iter().map(|plan| Mutex::new(ResultCollector::new(data, plan))).collect();
    let built_solutions: Vec<_> = zip(plans, &collectors)
        .filter_map(|(plan, collector)| Some((plan.program.as_ref().ok()?, collector)))
        .collect();
    let stage = Stage::Judging { solution_count: plans.len(), case_count };
    let run_count = built_solutions.len() * case_count;
    let progress = workers.context.start_stage(stage, Some(run_count as u64));

    workers.for_each(0..run_count, |worker, run_index| {
        let ((solution, collector), case_index) = (built_solutions[run_index / case_count], run_index % case_count);
        if collector.lock().unwrap().should_run_case(case_index) {
            let (case, test) = (&data.cases.list[case_index], data.load_test(case_index, worker)?);
            let add_case_name = |source| Error::JudgeCase { name: case.name(), source };
            let test_result = Judge::new(&data.jury.for_case(case), solution).run(worker, &test);
            let test_result = test_result.map_err(|error| error.add_context(add_case_name))?;
            collector.lock().unwrap().add_result(case_index, test_result);
        }
        progress.complete_step();
        Ok::<_, Error>(())
    })?;

    Ok(collectors.into_iter().map(|collector| collector.into_inner().unwrap().finish()).collect())
}

/// Collects one solution's results, which arrive in any order, and decides which later cases can be skipped.
struct ResultCollector<'a> {
    data: &'a TestData<'a>,
    plan: &'a GradingPlan<'a>,
    /// The lowest case index for which `should_stop` returned true.
    stop_index: usize,
    /// For each all-or-nothing subtask, the lowest index of a rejected case.
    subtask_stop_indexes: Vec<usize>,
    results: Vec<CaseResult>,
    failures: BTreeMap<usize, Failure>,
}

impl<'a> ResultCollector<'a> {
    fn new(data: &'a TestData<'a>, plan: &'a GradingPlan<'a>) -> Self {
        let (stop_index, subtask_stop_indexes) = (usize::MAX, vec![usize::MAX; data.subtask_cases.len()]);
        Self { data, plan, stop_index, subtask_stop_indexes, results: Vec::new(), failures: BTreeMap::new() }
    }

    fn should_run_case(&self, case_index: usize) -> bool {
        let max_stop_index = self.data.find_subtasks(case_index).map(|index| self.subtask_stop_indexes[index]).max();
        (self.plan.should_run)(case_index) && case_index <= self.stop_index.min(max_stop_index.unwrap_or(usize::MAX))
    }

    fn add_result(&mut self, case_index: usize, TestResult { verdict, credit, usage, failure, .. }: TestResult) {
        let result = CaseResult { case_index, verdict, credit, usage };
        if (self.plan.should_stop)(&result) {
            self.stop_index = self.stop_index.min(case_index);
        }
        if result.is_rejected() && self.plan.skips_failed_subtasks {
            let subtasks = &self.data.jury.problem.subtasks;
            for index in self.data.find_subtasks(case_index).filter(|&index| subtasks[index].scoring == Scoring::All) {
                self.subtask_stop_indexes[index] = self.subtask_stop_indexes[index].min(case_index);
            }
        }
        self.results.push(result);
        self.failures.extend(failure.map(|failure| (case_index, failure)));
        if self.failures.len() > MAX_DETAILED_FAILURES {
            self.failures.pop_last();
        }
    }

    fn finish(mut self) -> SubmissionResult {
        let (mut results, mut failures) = (take(&mut self.results), take(&mut self.failures));
        // Drop results past the stop index, so that the report does not depend on worker scheduling.
        results.retain(|result| self.should_run_case(result.case_index));
        failures.retain(|&case_index, _| self.should_run_case(case_index));
        results.sort_unstable_by_key(|result| result.case_index);
        let iter_verdicts = || results.iter().map(|result| result.verdict);
        let build_failure = self.plan.program.as_ref().err().cloned();
        let verdict = iter_verdicts().find(|&verdict| verdict != Verdict::Accepted);
        let verdict = verdict.or(build_failure.as_ref().map(|failure| failure.verdict)).unwrap_or(Verdict::Accepted);
        let passed_count = iter_verdicts().filter(|&verdict| verdict == Verdict::Accepted).count();
        let case_count = self.data.cases.list.len();
        let is_incomplete = self.stop_index < case_count && results.len() < case_count;
        let summary = SubmissionResult::new(verdict, passed_count, case_count);
        let mut result = SubmissionResult { build_failure, results, failures, ..summary };
        if !is_incomplete && self.data.cases.is_complete {
            result.compute_score(self.data);
        }
        result
    }
}
