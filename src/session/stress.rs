//! [`Session::stress`]: finds, minimizes and analyzes failing inputs.

use std::path::Path;

use common::{CancellationToken, RunContext, text};
use harness::judging::SubmissionResult;
use harness::problem::AnswerSource;
use harness::problem::cases::{Cases, Shard};
use report::{Report, ReportKind};
use stress::{CaseWriter, Counterexample, Findings, SeedCorpus, StressConfig, Target};

use super::Session;
use super::case_directory::{CaseDirectory, find_problem_directory};
use super::judging::JudgingRequest;
use crate::config::StressTestConfig;
use crate::error::{Error, GenerationError, Result, UsageError, reject_if};
use crate::flags;
use crate::problem::hidden_cases::validate_hidden_patterns;
use crate::problem::{InputKind, LoadedProblem, MazeDomain};

impl Session {
    /// Stress-tests the solutions sequentially, and writes the report files.
    pub fn stress(&self, config: &StressTestConfig, cancellation: &CancellationToken) -> Result<Report> {
        self.run_pipeline(cancellation, |context| stress_solutions(self, config, context))
    }
}

fn stress_solutions(session: &Session, config: &StressTestConfig, context: &RunContext) -> Result<Report> {
    let (judging, seed) = (&config.judging, config.stress.seed);
    let loaded_problem = &load_problem(config, context)?;
    let mut stress_config = StressConfig { fail_fast: judging.fail_fast, ..config.stress.clone() };
    stress_config.search.shard = judging.shard.unwrap_or(Shard::ALL);
    reject_if(stress_config.search.iter_rounds().next().is_none(), UsageError::EmptyShard)?;
    let save_directory = config.save_directory.as_deref();
    let mut rerun_flags = format!(" --seed {seed}{}", judging.rerun_flags);
    if let (None, Some(directory)) = (&config.problem_directory, save_directory) {
        rerun_flags += &format!(" --problem {}", text::quote_path(directory));
    }
    let format_command = |solution: &str| format!("runner stress {solution}{rerun_flags}");

    // A counterexample that cannot be saved is still reported, so `save_result` is returned last.
    let mut save_result = Ok(());
    let kind = ReportKind::Stress { seed };
    let request =
        JudgingRequest { session, context, config: judging, loaded_problem, kind, save_directory, builtin_judge: None };
    let report = request.execute(|mut run| {
        let select_cases = |cases: &Cases| {
            if config.constraints.is_some() { loaded_problem.select_cases(cases) } else { cases.clone() }
        };
        let mut case_writer = None;
        if let Some(path) = save_directory {
            CaseDirectory { path, loaded_problem, context }.create()?;
            case_writer = Some(CaseWriter::open(
                path,
                &stress_config.saving,
                run.jury,
                run.workers.first_worker_mut(),
                select_cases,
            )?);
        }
        // The problem's cases may not have the requested number of rows or columns.
        let uses_cases = config.problem_directory.is_some() && config.row_count.or(config.column_count).is_none();
        let cases = loaded_problem.cases.as_ref().filter(|_| uses_cases);
        let allowed_cases = cases.map(select_cases);
        let corpus =
            SeedCorpus::load(&stress_config, run.jury, allowed_cases.as_ref(), run.workers.first_worker_mut())?;
        // Feedback needs a separate search, which neither runs nor mutates a hidden case.
        let hidden_cases = cases.map(Cases::list_hidden_names).unwrap_or_default();
        let mut public_cases = cases.filter(|_| judging.feedback_directory.is_some()).cloned();
        if let Some(cases) = &mut public_cases {
            validate_hidden_patterns(cases, &loaded_problem.settings, &judging.settings)?;
            cases.retain(|case| !case.is_hidden);
            *cases = select_cases(cases);
        }
        let public_corpus = public_cases.as_ref().filter(|_| !hidden_cases.is_empty()).and_then(|cases| {
            SeedCorpus::load(&stress_config, run.jury, Some(cases), run.workers.first_worker_mut()).ok()
        });
        let builds = run.build_submissions()?;

        let mut results = Vec::new();
        for (submission, build) in run.submissions.iter().zip(&builds) {
            let search_result = match build {
                Ok(solution) => {
                    let target = Target { submission, solution, builder: run.builder, options: run.options };
                    let mut search =
                        |corpus| stress::run_stress_test(&stress_config, run.jury, corpus, target, &mut run.workers);
                    search(&corpus).map(|(result, mut findings)| {
                        // The public cases may be too few for a search, and then the feedback has only the verdict.
                        let public_corpus = public_corpus.as_ref().filter(|_| !findings.counterexamples.is_empty());
                        if let Some(Ok((_, public_findings))) = public_corpus.map(search) {
                            findings.public_counterexamples = public_findings.counterexamples;
                        }
                        (result, findings)
                    })
                }
                Err(build_failure) => Ok((SubmissionResult::from_build_failure(build_failure, 0), Findings::default())),
            };
            let (result, mut findings) = match search_result {
                Ok(result) => result,
                Err(error) => {
                    // After a cancellation or an error, the searches that finished are still shown.
                    if !results.is_empty() {
                        let _ = session.observer.handle_report(&run.create_report(&builds, results, format_command));
                    }
                    return Err(Error::Search { name: submission.name.clone(), source: Error::into_boxed(error) });
                }
            };
            for counterexample in &mut findings.counterexamples {
                if let Err(error) = save_counterexample(counterexample, case_writer.as_mut(), save_directory) {
                    save_result = Err(error);
                }
            }
            results.push((result, findings));
        }
        Ok(Report { hidden_cases, ..run.create_report(&builds, results, format_command) })
    })?;
    save_result.map(|()| report)
}

fn load_problem(config: &StressTestConfig, context: &RunContext) -> Result<LoadedProblem> {
    let &StressTestConfig { row_count, column_count, .. } = config;
    if let Some(path) = config.problem_directory.as_ref().filter(|path| !path.is_dir()) {
        return Err(UsageError::ProblemNotDirectory(path.clone()).into());
    }
    let directory =
        config.problem_directory.clone().or_else(|| find_problem_directory(config.save_directory.as_ref()?));
    let mut loaded_problem = LoadedProblem::open(directory.as_deref(), &config.judging.settings, context)?;
    flags::check_problem_flags(&config.judging.settings, &loaded_problem)?;
    flags::check_stress_flags(config, &loaded_problem)?;
    if let Some(constraints) = &config.constraints {
        loaded_problem.restrict_inputs(constraints).map_err(GenerationError::Constraints)?;
    }
    loaded_problem.use_model_solution_as_oracle();
    reject_if(loaded_problem.problem.answer_source == AnswerSource::Files, UsageError::OracleRequired)?;
    if let InputKind::Maze(rules) = &loaded_problem.input_kind {
        let is_in_range = [row_count, column_count].iter().flatten().all(|side| (1..=rules.max_side).contains(side));
        reject_if(!is_in_range, UsageError::SearchSideOutOfRange { max_side: rules.max_side })?;
        loaded_problem.problem.input_domain = Box::new(MazeDomain { rules: rules.clone(), row_count, column_count });
    }
    Ok(loaded_problem)
}

/// Adds `counterexample` to `case_writer` if `has_answer` is set, then writes an otherwise unsaved input to a file.
fn save_counterexample(
    counterexample: &mut Counterexample,
    case_writer: Option<&mut CaseWriter>,
    save_directory: Option<&Path>,
) -> Result<()> {
    let purpose = format!("found by a stress test, as {} for a solution", counterexample.verdict);
    let case_path =
        case_writer.filter(|_| counterexample.has_answer).map(|writer| writer.add_case(&counterexample.test, &purpose));
    let save_result = case_path.transpose().map(|path| counterexample.case_path = path);
    counterexample.write_input_if_needed(save_directory)?;
    Ok(save_result?)
}
