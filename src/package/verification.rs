//! Judges a package's submissions to derive the time limit and to verify their declared verdicts.

use std::fmt;
use std::time::Duration;

use common::text;
use common::verdict::Verdict;
use harness::judging::{CaseResult, GradingPlan, Score, SubmissionResult, grade_plans};
use harness::problem::TestData;
use harness::workers::Workers;

use toolchain::{BuildFailure, Runnable};

use crate::error::{Error, Result};
use crate::import::Derivation;
use crate::import::declarations::{Declaration, ExpectedScore, PackageVerdict, Rule};

/// The time limit used until the actual limit is derived.
pub const PROVISIONAL_TIME_LIMIT: Duration = Duration::from_secs(60);

pub struct DeclaredSubmission<'a> {
    pub name: &'a str,
    pub program: &'a mut Result<Runnable, BuildFailure>,
    pub declaration: Declaration,
    pub result: Option<SubmissionResult>,
}

/// A derived time limit, with the name and CPU time of the slowest submission.
pub struct DerivedTimeLimit {
    pub limit: Duration,
    pub slowest_name: String,
    pub cpu_time: Duration,
}

/// A difference between a submission's results and its declaration.
#[derive(Debug, Clone, PartialEq)]
pub enum Violation {
    /// The submission did not compile.
    BuildFailed,
    /// The `verdict` on `case` is not among the `permitted` verdicts.
    ForbiddenVerdict { case: String, verdict: Verdict, permitted: Vec<PackageVerdict> },
    /// `cases` is the rule's case pattern, if it has one.
    MissingVerdict { required: Vec<PackageVerdict>, cases: Option<String> },
    /// The total score does not match the declared score.
    WrongScore { actual: Score, expected: ExpectedScore },
}

pub struct Verifier<'a> {
    data: &'a TestData<'a>,
    case_names: Vec<String>,
}

impl<'a> Verifier<'a> {
    pub fn new(data: &'a TestData<'a>) -> Self {
        Self { data, case_names: data.cases.list.iter().map(|case_index| case_index.name()).collect() }
    }

    /// Replaces each program's [`PROVISIONAL_TIME_LIMIT`] with the derived limit. A submission that was timed on all
    /// cases keeps its `result`.
    pub fn derive_time_limit(
        &self,
        submissions: &mut [DeclaredSubmission],
        derivation: Derivation,
        workers: &mut Workers,
    ) -> Result<DerivedTimeLimit> {
        let is_timed = |declaration: &Declaration, case_index: usize| {
            declaration.rules.iter().any(|rule| rule.sets_time_limit && rule.applies_to(&self.case_names[case_index]))
        };
        let iter_cases = || 0..self.case_names.len();
        let mut timed_submissions: Vec<_> = submissions.iter_mut().collect();
        timed_submissions.retain(|submission| iter_cases().any(|index| is_timed(&submission.declaration, index)));
        let submission_results = self.grade_submissions(&timed_submissions, is_timed, workers)?;

        // Divide by the language's time multiplier here, and reapply it to the derived limit below.
        let get_multiplier = |program: &Runnable| program.limits.cpu_time.div_duration_f64(PROVISIONAL_TIME_LIMIT);
        let is_measurable = |result: &&CaseResult| !PackageVerdict::Tle.matches(result.verdict);
        let mut timings = Vec::new();
        for (submission, submission_result) in timed_submissions.into_iter().zip(submission_results) {
            let max_time =
                submission_result.results.iter().filter(is_measurable).map(|result| result.usage.cpu_time).max();
            if let (Ok(program), Some(cpu_time)) = (&submission.program, max_time) {
                timings.push((cpu_time.div_f64(get_multiplier(program)), cpu_time, submission.name));
            }
            if iter_cases().all(|index| is_timed(&submission.declaration, index)) {
                submission.result = Some(submission_result);
            }
        }
        let (base_time, cpu_time, slowest_name) = timings.into_iter().max().ok_or(Error::NoTimeLimit)?;
        let limit = derivation.compute_limit(base_time);
        let idle_time = self.data.jury.problem.compute_limits(limit).idle_time;
        for program in submissions.iter_mut().filter_map(|submission| submission.program.as_mut().ok()) {
            (program.limits.cpu_time, program.limits.idle_time) = (limit.mul_f64(get_multiplier(program)), idle_time);
        }
        Ok(DerivedTimeLimit { limit, slowest_name: slowest_name.into(), cpu_time })
    }

    /// Runs each submission only until its declaration is confirmed or violated.
    pub fn verify_submissions(
        &self,
        mut submissions: Vec<DeclaredSubmission>,
        workers: &mut Workers,
    ) -> Result<Vec<(SubmissionResult, Result<(), Violation>)>> {
        let pending_submissions: Vec<_> =
            submissions.iter_mut().filter(|submission| submission.result.is_none()).collect();
        let submission_results = self.grade_submissions(&pending_submissions, |_, _| true, workers)?;
        for (submission, result) in pending_submissions.into_iter().zip(submission_results) {
            submission.result = Some(result);
        }
        let verifications = submissions.into_iter().map(|DeclaredSubmission { declaration, result, .. }| {
            let result = result.expect("every submission was graded");
            let violation = self.find_violation(&declaration.rules, &result);
            (result, violation.map_or(Ok(()), Err))
        });
        Ok(verifications.collect())
    }

    fn grade_submissions(
        &self,
        submissions: &[&mut DeclaredSubmission],
        should_run: impl Fn(&Declaration, usize) -> bool + Sync,
        workers: &mut Workers,
    ) -> Result<Vec<SubmissionResult>> {
        if submissions.is_empty() {
            return Ok(Vec::new());
        }
        let should_run = &should_run;
        let callbacks = submissions.iter().map(|submission| &submission.declaration).map(|declaration| {
            let should_stop = move |result: &CaseResult| self.is_decisive(&declaration.rules, result);
            (move |index| should_run(declaration, index), should_stop)
        });
        let callbacks: Vec<_> = callbacks.collect();
        let plans = submissions.iter().zip(&callbacks);
        let plans = plans.map(|(submission, (should_run, should_stop))| GradingPlan {
            program: submission.program,
            should_run,
            should_stop,
            skips_failed_subtasks: !submission.declaration.rules.iter().any(Rule::needs_every_case),
        });
        Ok(grade_plans(self.data, &plans.collect::<Vec<_>>(), workers)?)
    }

    fn is_decisive(&self, rules: &[Rule], result: &CaseResult) -> bool {
        let is_met =
            |rule: &Rule| rule.stops_on_first_match && rule.score.is_none() && self.satisfies_rule(rule, result);
        rules.iter().any(|rule| self.violates_rule(rule, result)) || rules.iter().all(is_met)
    }

    fn violates_rule(&self, rule: &Rule, result: &CaseResult) -> bool {
        rule.applies_to(&self.case_names[result.case_index])
            && rule.permitted.as_ref().is_some_and(|verdicts| !matches_any(result, verdicts))
    }

    fn satisfies_rule(&self, rule: &Rule, result: &CaseResult) -> bool {
        rule.applies_to(&self.case_names[result.case_index])
            && rule.required.as_ref().is_some_and(|verdicts| matches_any(result, verdicts))
    }

    fn find_violation(&self, rules: &[Rule], submission_result: &SubmissionResult) -> Option<Violation> {
        let iter_results = || submission_result.results.iter();
        if let Some(BuildFailure { verdict, .. }) = &submission_result.build_failure {
            // A build failure for oversized globals is equivalent to a crash on every case.
            let allows_verdict = |allowed: &Vec<PackageVerdict>| allowed.iter().any(|entry| entry.matches(*verdict));
            let verdict_lists = rules.iter().flat_map(|rule| [&rule.permitted, &rule.required]);
            let is_allowed = *verdict != Verdict::CompileError && verdict_lists.flatten().all(allows_verdict);
            return (!is_allowed).then_some(Violation::BuildFailed);
        }
        let forbidden_verdict = iter_results().find_map(|result| {
            let permitted = rules.iter().find(|rule| self.violates_rule(rule, result))?.permitted.clone()?;
            let case_name = self.case_names[result.case_index].clone();
            Some(Violation::ForbiddenVerdict { case: case_name, verdict: result.verdict, permitted })
        });
        // A subset of the cases cannot prove that a required verdict is missing.
        if forbidden_verdict.is_some() || !self.data.cases.is_complete {
            return forbidden_verdict;
        }
        let missing_verdict = rules.iter().find_map(|rule| {
            let required = rule.required.clone()?;
            let cases = rule.cases.as_ref().map(|glob| text::escape_control_chars(glob.text.as_bytes()));
            let is_met = iter_results().any(|result| self.satisfies_rule(rule, result));
            (!is_met).then_some(Violation::MissingVerdict { required, cases })
        });
        missing_verdict.or_else(|| rules.iter().find_map(|rule| self.check_score(rule, submission_result)))
    }

    fn check_score(&self, rule: &Rule, result: &SubmissionResult) -> Option<Violation> {
        let expected = rule.score.clone()?;
        let subtask_results = result.subtasks.iter().zip(&self.data.subtask_cases);
        let matching_results =
            subtask_results.filter(|(_, cases)| cases.iter().all(|&index| rule.applies_to(&self.case_names[index])));
        let actual = match rule.cases {
            Some(_) => Score::from_points(matching_results.map(|(result, _)| result.score.to_points()).sum()),
            None => result.score?,
        };
        let is_expected = match &expected {
            ExpectedScore::Range(range) => {
                (Score::from_points(*range.start())..=Score::from_points(*range.end())).contains(&actual)
            }
            ExpectedScore::Partial => {
                Score::default() < actual && actual < Score::max_for_problem(self.data.jury.problem)
            }
        };
        (!is_expected).then_some(Violation::WrongScore { actual, expected })
    }
}

/// A testlib checker's partial credit counts as accepted, as an output validator's does.
fn matches_any(result: &CaseResult, verdicts: &[PackageVerdict]) -> bool {
    let verdict = if result.credit > 0.0 { Verdict::Accepted } else { result.verdict };
    verdicts.iter().any(|candidate| candidate.matches(verdict))
}

/// Formats a verb phrase to print after the submission's name.
impl fmt::Display for Violation {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let join_verdicts = |verdicts: &[PackageVerdict]| {
            verdicts.iter().map(|verdict| verdict.as_str()).collect::<Vec<_>>().join(" or ")
        };
        match self {
            Self::BuildFailed => write!(formatter, "does not build"),
            Self::ForbiddenVerdict { case, verdict, permitted } => {
                write!(formatter, "gets {verdict} on {case}, but only {} is permitted", join_verdicts(permitted))
            }
            Self::MissingVerdict { required, cases } => {
                write!(formatter, "must get {} on at least one case", join_verdicts(required))?;
                cases.iter().try_for_each(|cases| write!(formatter, " of {cases}"))?;
                write!(formatter, ", but never does")
            }
            Self::WrongScore { actual, expected } => {
                write!(formatter, "scores {actual}, but must score ")?;
                match expected {
                    ExpectedScore::Partial => write!(formatter, "more than 0 and less than the maximum"),
                    ExpectedScore::Range(range) if range.start() == range.end() => range.end().fmt(formatter),
                    ExpectedScore::Range(range) => write!(formatter, "from {} to {}", range.start(), range.end()),
                }
            }
        }
    }
}
