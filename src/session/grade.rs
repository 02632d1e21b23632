//! [`Session::grade`]: judges solutions on existing cases.

use std::collections::BTreeSet;
use std::{mem, slice};

use common::event::Stage;
use common::{CancellationToken, RunContext, text};
use harness::judging::{self, SubmissionResult};
use harness::problem::cases::{Case, Cases};
use harness::problem::compare::Comparison;
use harness::problem::{AnswerSource, Channel, Checker, InputPreview, Jury, Problem, TestData};
use harness::workers::Workers;
use maze::Rules;
use package::verification::{PROVISIONAL_TIME_LIMIT, Verifier};
use report::{Report, ReportKind};
use stress::{Findings, StressConfig, Target};

use super::Session;
use super::builtin_judge::find_judge;
use super::judging::{Builds, JudgingRequest, JudgingRun};
use super::test_data::{load_with_cases, validate_cases};
use super::time_limit::{derive_time_limit, pair_with_declarations};
use crate::config::GradeConfig;
use crate::error::{Error, Result, UsageError};
use crate::flags;
use crate::problem::hidden_cases::validate_hidden_patterns;
use crate::problem::{InputKind, LoadedProblem, MazeDomain};

impl Session {
    /// Judges each solution on each case, and writes the report files.
    pub fn grade(&self, config: &GradeConfig, cancellation: &CancellationToken) -> Result<Report> {
        self.run_pipeline(cancellation, |context| grade_solutions(self, config, context))
    }
}

fn grade_solutions(session: &Session, config: &GradeConfig, context: &RunContext) -> Result<Report> {
    let GradeConfig { cases_path, case_names, judging: config } = config;
    let (mut loaded_problem, mut cases) = load_with_cases(cases_path, &config.settings, context)?;
    if config.feedback_directory.is_some() {
        validate_hidden_patterns(&cases, &loaded_problem.settings, &config.settings)?;
    }
    if !case_names.is_empty() {
        cases.retain_named(case_names)?;
    }
    if let Some(shard) = config.shard {
        cases.retain_shard(shard)?;
    }
    let verifies_package = !config.has_solutions() && loaded_problem.package.is_some();
    let uses_builtin_judge = !config.has_solutions() && !verifies_package;
    let mut original_problem = None;
    if uses_builtin_judge {
        flags::check_builtin_judge_flags(&config.settings)?;
        original_problem = apply_book_rules(&mut loaded_problem, &mut cases)?;
    }
    // If all cases are selected, the runs that derive the time limit also produce the verdicts.
    let package = loaded_problem.package.as_mut();
    let derivation = package.and_then(|package| package.derivation.take_if(|_| verifies_package && cases.is_complete));

    let builtin_judge = uses_builtin_judge.then(find_judge).transpose()?;
    let (loaded_problem, kind) = (&loaded_problem, ReportKind::Grading);
    let request =
        JudgingRequest { session, context, config, loaded_problem, kind, save_directory: None, builtin_judge };
    // The verdicts are still reported if a failure cannot be explained, so `explanation_result` is returned last.
    let mut explanation_result = Ok(());
    let report = request.execute(|mut run| {
        if let Some((problem, cases)) = &original_problem {
            let jury = Jury::build(problem, run.builder, &mut run.workers)?;
            validate_cases(loaded_problem, cases, &jury, &mut run.workers)?;
        }
        let data = validate_cases(loaded_problem, &cases, run.jury, &mut run.workers)?;
        if derivation.is_some() {
            run.options.limits = loaded_problem.problem.compute_limits(PROVISIONAL_TIME_LIMIT);
        }
        let mut builds = run.build_submissions()?;
        let (submission_results, verifications) = match loaded_problem.package.as_ref().filter(|_| verifies_package) {
            Some(package) => {
                let mut submissions = pair_with_declarations(package, run.submissions, &mut builds);
                if let Some(derivation) = derivation {
                    derive_time_limit(&data, &mut submissions, derivation, &mut run.workers)?;
                }
                Verifier::new(&data).verify_submissions(submissions, &mut run.workers)?.into_iter().unzip()
            }
            None => (judging::grade_programs(&data, &builds, config.fail_fast, &mut run.workers)?, Vec::new()),
        };
        let mut results: Vec<_> = submission_results.into_iter().map(|result| (result, Findings::default())).collect();
        if config.has_html_output() && !verifies_package {
            let has_feedback = config.feedback_directory.is_some();
            explanation_result = add_counterexamples(&mut run, &data, &builds, has_feedback, &mut results);
        }

        let command = format!("runner {}", text::quote_path(cases_path));
        let mut report = run.create_report(&builds, results, |solution| {
            let solution = if uses_builtin_judge { String::new() } else { format!(" {solution}") };
            format!("{command}{solution}{}", config.rerun_flags)
        });
        report.verifications = verifications;
        if let Err(error) = add_case_details(&mut report, &data, config.has_html_output(), &mut run.workers) {
            explanation_result = Err(error);
        }
        context.check_cancelled()?;
        Ok(report)
    })?;
    explanation_result.map(|()| report).map_err(|error| Error::ExplanationsIncomplete(error.into()))
}

/// The built-in judge ignores `problem.toml`, so its expected outputs are the book's answers. If `no_path` is set,
/// returns the original problem and cases, for validating the answer files.
fn apply_book_rules(loaded_problem: &mut LoadedProblem, cases: &mut Cases) -> Result<Option<(Problem, Cases)>> {
    // The cases must be mazes, so the parser's errors are more useful than `JudgeRequiresMaze`.
    if loaded_problem.settings.allows_maze() {
        loaded_problem.use_maze_domain()?;
    }
    let (InputKind::Maze(rules), Checker::Compare(_)) = (&loaded_problem.input_kind, &loaded_problem.problem.checker)
    else {
        return Err(UsageError::JudgeRequiresMaze.into());
    };
    let problem = &mut loaded_problem.problem;
    problem.checker = Checker::Compare(Comparison { exact: true, ..Comparison::default() });
    problem.channel = Channel::STDIO;
    if rules.no_path_output.is_none() {
        return Ok(None);
    }
    let book_domain = MazeDomain::new(Rules { no_path_output: None, ..rules.clone() });
    let input_domain = mem::replace(&mut problem.input_domain, Box::new(book_domain));
    let original_data =
        (Problem { input_domain, answer_source: AnswerSource::BuiltIn, ..Problem::default() }, cases.clone());
    cases.clear_answers();
    Ok(Some(original_data))
}

/// Minimizes each distinct fault of each solution that failed a case. Feedback needs a separate pass without the
/// hidden cases, since the statistics of a fault also depend on them.
fn add_counterexamples(
    run: &mut JudgingRun,
    data: &TestData,
    builds: &Builds,
    has_feedback: bool,
    results: &mut [(SubmissionResult, Findings)],
) -> Result<()> {
    let failing_solutions: Vec<_> = (run.submissions.iter().zip(builds).zip(results))
        .filter(|(_, (result, _))| !result.failures.is_empty())
        .filter_map(|((submission, build), result)| {
            let solution = build.as_ref().ok()?;
            Some((Target { submission, solution, builder: run.builder, options: run.options }, result))
        })
        .collect();
    let (context, config) = (run.workers.context, StressConfig::for_grading());
    let needs_public_pass = has_feedback && data.cases.list.iter().any(|case| case.is_hidden);
    let progress = context.start_stage(Stage::ShrinkingFailedCases, Some(failing_solutions.len() as u64));
    run.workers.for_each(failing_solutions.into_iter(), |worker, (target, (result, findings))| {
        let single_worker = &mut Workers { context, pool: slice::from_mut(worker) };
        findings.counterexamples = stress::explain_failed_cases(&config, data, target, result, single_worker)?;
        if needs_public_pass {
            let result = result.select_cases(|case_index| !data.cases.list[case_index].is_hidden);
            findings.public_counterexamples =
                stress::explain_failed_cases(&config, data, target, &result, single_worker)?;
        }
        progress.complete_step();
        Ok(())
    })
}

/// Adds every case's name, and the description and preview of failed cases. Unless `previews_all_failures` is set, only
/// the first case of each verdict has a preview.
fn add_case_details(
    report: &mut Report,
    data: &TestData,
    previews_all_failures: bool,
    workers: &mut Workers,
) -> Result<()> {
    let cases = data.cases;
    report.case_names = cases.list.iter().map(Case::name).collect();
    report.hidden_cases = cases.list_hidden_names();
    let submission_results = report.solutions.iter().map(|solution| &solution.result);
    let failed_cases: BTreeSet<_> =
        submission_results.clone().flat_map(|result| result.failures.keys().copied()).collect();
    let first_failures =
        submission_results.flat_map(SubmissionResult::find_first_per_verdict).map(|result| result.case_index);
    let preview_cases = if previews_all_failures { failed_cases.clone() } else { first_failures.collect() };

    let read_purpose = |index: usize| Some((index, cases.read_description(&cases.list[index])?));
    report.purposes = failed_cases.into_iter().filter_map(read_purpose).collect();
    let previews = workers.map(preview_cases.into_iter().collect(), |worker, index| -> Result<_> {
        Ok((index, InputPreview::new(&*data.jury.problem.input_domain, &data.load_test(index, worker)?.input)))
    })?;
    report.previews = previews.into_iter().collect();
    Ok(())
}
