//! A problem with its jury programs built. Validates inputs, computes answers and checks outputs.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use common::event::Notice;
use common::text;
use sandbox::{ExitReason, InteractiveRun, Job, Limits, Run, Side, Worker};
use toolchain::{AbnormalExit, Builder, Runnable};

use super::cases::{self, Case, Cases};
use super::checker::{CheckerInvocation, Rejection};
use super::compare::Comparison;
use super::definition::{AnswerSource, Channel, Checker, JuryProgramSpec, Problem, Protocol};
use super::groups::{self, Group};
use super::input_domain::ValidatedInput;
use super::jury_program::{JuryProgram, StartMode};
use super::oracle_self_test::OracleEvidence;
use super::point_scale::PointScale;
use super::test_case::{AnswerFile, TestCase};
use crate::error::{CaseError, Error, InvalidInput, JuryError, Result};
use crate::role::Role;
use crate::workers::Workers;

/// A problem and its built jury programs, which clones share. No returned error is caused by a solution.
#[derive(Clone)]
pub struct Jury<'a> {
    pub problem: &'a Problem,
    /// Applies to the jury programs and to solutions.
    pub start_mode: StartMode,
    /// Overrides the oracle's CPU time limit.
    pub oracle_timeout: Option<Duration>,
    programs: Arc<[JuryProgram]>,
    oracle_evidence: Arc<Mutex<OracleEvidence>>,
    /// The settings of the current case's group.
    pub(super) group: Option<&'a Group>,
}

/// The result of running a program on a test case.
pub struct RunOutput {
    pub run: Run,
    /// `None` if the program did not create the required output file.
    pub output: Option<Vec<u8>>,
    pub interaction: Option<Interaction>,
}

pub struct Interaction {
    /// `None` if the interactor accepted or the solution failed first.
    pub rejection: Option<Rejection>,
    pub is_deadlocked: bool,
    pub last_lines: Vec<sandbox::TranscriptLine>,
}

impl<'a> Jury<'a> {
    pub fn build(problem: &'a Problem, builder: &Builder, workers: &mut Workers) -> Result<Self> {
        Self::with_validators(problem, &problem.validators, builder, workers)
    }

    pub fn with_validators(
        problem: &'a Problem,
        validators: &[JuryProgramSpec],
        builder: &Builder,
        workers: &mut Workers,
    ) -> Result<Self> {
        let specs = problem.iter_main_programs();
        let validators = validators.iter().map(|spec| (Role::Validator, spec));
        let programs = workers.map(specs.chain(validators).collect(), |worker, (role, spec)| {
            match JuryProgram::build(role, spec, problem, builder, worker) {
                // A package's input validator may use an unavailable language, and affects no verdict.
                Err(error) if role == Role::Validator && spec.protocol.is_some() => {
                    builder.context().check_cancelled()?;
                    builder.context().notify(Notice::ValidatorUnavailable(error.into()));
                    Ok(None)
                }
                jury_program => jury_program.map(Some),
            }
        })?;
        let programs = programs.into_iter().flatten().collect();
        Ok(Self {
            problem,
            start_mode: StartMode::Cold,
            oracle_timeout: None,
            programs,
            oracle_evidence: Arc::default(),
            group: None,
        })
    }

    /// Returns a clone that uses the group settings of `case`.
    pub fn for_case(&self, case: &Case) -> Self {
        let all_groups = &self.problem.groups;
        let name = (!all_groups.is_empty()).then(|| case.name());
        let group = name.and_then(|name| groups::iter_ancestors(&name).find_map(|name| all_groups.get(name)));
        Self { group, ..self.clone() }
    }

    pub(super) fn find_program(&self, role: Role) -> Option<&JuryProgram> {
        self.programs.iter().find(|jury_program| jury_program.role == role)
    }

    pub fn find_runnable(&self, role: Role) -> Option<&Runnable> {
        self.find_program(role).map(|jury_program| &jury_program.runnable)
    }

    /// Returns the checker, or else the interactor.
    pub(super) fn find_checker(&self) -> Option<&JuryProgram> {
        self.find_program(Role::Checker).or(self.find_program(Role::Interactor))
    }

    /// Returns the declared or observed protocol of the checker or the interactor.
    pub fn get_protocol(&self, role: Role) -> Option<Protocol> {
        self.find_program(role).map(JuryProgram::get_protocol)
    }

    /// Returns the points that the checker or the interactor gives a right answer, if it reports any.
    pub fn get_max_checker_points(&self) -> Option<f64> {
        let scale = *self.find_checker()?.scale.lock().unwrap();
        if let PointScale::Measured(max_points) = scale { Some(max_points) } else { None }
    }

    /// Returns whether the checker's `quitp(1)` means less than full marks.
    pub fn is_one_point_partial(&self) -> bool {
        let scale = self.find_checker().map(|checker| *checker.scale.lock().unwrap());
        scale.is_some_and(|mut scale| scale.compute_credit(1.0) != Ok(1.0))
    }

    pub(super) fn lock_oracle_evidence(&self) -> MutexGuard<'_, OracleEvidence> {
        self.oracle_evidence.lock().unwrap()
    }

    pub fn has_custom_checker(&self) -> bool {
        self.find_checker().is_some()
    }

    /// Returns the generator's unvalidated stdout for `seed`.
    pub fn generate_input(&self, worker: &mut Worker, seed: u64) -> Result<Vec<u8>> {
        let generator = self.find_program(Role::Generator).ok_or(JuryError::NoGenerator)?;
        let seed = seed.to_string();
        let args: Vec<_> = generator.args.iter().map(|arg| arg.replace("{seed}", &seed)).collect();
        let job = Job { args: &args, ..generator.create_job() };
        let run = self.start_mode.run(&generator.runnable, worker, job)?;
        generator.require_success(&run, &job.limits)?;
        Ok(run.stdout)
    }

    /// The outer `Err` means that a validator itself failed.
    pub fn validate_input(&self, worker: &mut Worker, input: Vec<u8>) -> Result<Result<ValidatedInput, InvalidInput>> {
        match self.problem.input_domain.parse_input(input) {
            Ok(validated_input) => Ok(self.run_validators(worker, &validated_input.bytes)?.map(|()| validated_input)),
            Err(error) => Ok(Err(InvalidInput::Malformed(error))),
        }
    }

    /// The second step of [`Self::validate_input`]. `input` must be normalized.
    pub fn run_validators(&self, worker: &mut Worker, input: &[u8]) -> Result<Result<(), InvalidInput>> {
        for validator in self.programs.iter().filter(|jury_program| jury_program.role == Role::Validator) {
            let job = Job { input, args: validator.get_args(self.group), ..validator.create_job() };
            let run = self.start_mode.run(&validator.runnable, worker, job)?;
            match (run.exceeded_limit, run.exit_reason) {
                (None, ExitReason::Exited(42)) => {}
                (None, ExitReason::Exited(0)) if validator.get_protocol() != Protocol::Icpc => {}
                // Many validators reject by a failed assertion, which raises a signal.
                (None, ExitReason::Exited(_) | ExitReason::Signalled(_)) => {
                    let output = text::format_tail(&[run.stdout, run.stderr].concat());
                    return Ok(Err(InvalidInput::RejectedByValidator { title: validator.title.clone(), output }));
                }
                _ => validator.require_success(&run, &job.limits)?,
            }
        }
        Ok(Ok(()))
    }

    /// Like [`Self::run_validators`], but discards the reason.
    pub fn is_valid(&self, worker: &mut Worker, input: &[u8]) -> Result<bool> {
        Ok(self.run_validators(worker, input)?.is_ok())
    }

    /// Runs the oracle if the validity of `input` depends on its answer. The outer `Err` means that the oracle failed.
    pub fn validate_answer(&self, worker: &mut Worker, input: &[u8]) -> Result<Result<(), InvalidInput>> {
        if self.problem.rejected_answer.is_none() {
            return Ok(Ok(()));
        }
        self.find_program(Role::Oracle).ok_or(JuryError::RejectAnswerWithoutOracle)?;
        Ok(self.problem.check_answer(&self.run_oracle(worker, &TestCase { input: input.into(), answer: Vec::new() })?))
    }

    pub(super) fn solve_case(&self, worker: &mut Worker, cases: &Cases, case: &Case) -> Result<TestCase> {
        let answer_files = AnswerFile::read_all(cases, case)?;
        let path = cases.get_input_path(case);
        let test = self.for_case(case).solve_input(worker, cases::read_file(&path)?, &answer_files);
        test.map_err(|error| error.add_context(|source| Error::SolveCase { input_path: path, source }))
    }

    /// Returns an error if `input` is invalid or one of `files` is not a correct answer.
    pub fn solve_input(&self, worker: &mut Worker, input: Vec<u8>, files: &[AnswerFile]) -> Result<TestCase> {
        let validated_input = self.validate_input(worker, input)??;
        self.compute_answer(worker, validated_input, files)
    }

    /// The second step of [`Self::solve_input`].
    pub fn compute_answer(&self, worker: &mut Worker, input: ValidatedInput, files: &[AnswerFile]) -> Result<TestCase> {
        let mut test = TestCase { input: input.bytes, answer: Vec::new() };
        test.answer = match (&self.problem.answer_source, files.first()) {
            (AnswerSource::Oracle(_), file) => {
                let answer = self.run_oracle(worker, &test)?;
                // An interactive oracle is verified by the interactor.
                self.lock_oracle_evidence().has_unconfirmed_answer |=
                    file.is_none() && self.problem.get_interactor().is_none();
                answer
            }
            // A custom checker with answer files overrides the built-in answers.
            (AnswerSource::BuiltIn, Some(file)) if self.has_custom_checker() => file.bytes.clone(),
            (AnswerSource::BuiltIn, _) => input.answer.ok_or(JuryError::NoBuiltInAnswers)?,
            (_, Some(file)) => file.bytes.clone(),
            (AnswerSource::Optional, None) if self.problem.rejected_answer.is_some() => {
                return Err(JuryError::RejectAnswerWithoutOracle.into());
            }
            (AnswerSource::Optional, None) => Vec::new(),
            (AnswerSource::Files, None) => return Err(CaseError::NoAnswerFile.into()),
        };
        self.problem.check_answer(&test.answer)?;
        if self.problem.get_interactor().is_none() {
            files.iter().try_for_each(|file| self.verify_answer_file(worker, &test, file))?;
        }
        let bytes = test.answer.trim_ascii().len() as u64;
        if let Some(limit) = self.problem.output_limit.filter(|&limit| bytes > limit && !self.has_custom_checker()) {
            return Err(CaseError::AnswerTooLarge { bytes, limit }.into());
        }
        Ok(test)
    }

    pub(super) fn run_oracle(&self, worker: &mut Worker, test: &TestCase) -> Result<Vec<u8>> {
        let oracle = self.find_program(Role::Oracle).expect("the oracle was built");
        let mut limits = oracle.runnable.limits;
        limits.cpu_time = self.oracle_timeout.unwrap_or(limits.cpu_time);
        // An oracle may use either the named files or stdin and stdout.
        let tracks_reads = !self.lock_oracle_evidence().has_read();
        let job = Job { limits, input: &test.input, tracks_reads, ..oracle.create_job() };
        let RunOutput { run, output, interaction } =
            self.run_with_channel(worker, &oracle.runnable, job, test, true)?;
        if interaction.is_some_and(|interaction| interaction.rejection.is_some_and(|rejection| !rejection.is_accepted))
        {
            return Err(JuryError::OracleRejected { title: oracle.title.clone() }.into());
        }
        oracle.require_success(&run, &limits)?;
        let answer = output.unwrap_or(run.stdout);
        self.lock_oracle_evidence().record_run(&test.input, &answer, run.has_read_input);
        Ok(answer)
    }

    /// Checks `file` against `test.answer` like a solution's output.
    fn verify_answer_file(&self, worker: &mut Worker, test: &TestCase, file: &AnswerFile) -> Result<()> {
        // Compare tokens first, so that a trailing newline passes even with `exact`.
        if Comparison::default().compare(&test.answer, &file.bytes).is_none() {
            return Ok(());
        }
        // The cases are verified before the checker's self-test.
        if self.find_program(Role::Checker).is_some_and(|checker| *checker.scale.lock().unwrap() == PointScale::Unknown)
        {
            self.measure_scale(worker, 1, |_, _| Ok(Cow::Borrowed(test)))?;
        }
        if let Some(Rejection { is_accepted: false, expected, actual, .. }) =
            self.check_output(worker, test, &file.bytes)?
        {
            return Err(CaseError::WrongAnswerFile { file: file.path.clone(), expected, actual }.into());
        }
        Ok(())
    }

    /// Runs `solution` on `test` through the problem's [`Channel`].
    pub(crate) fn run_solution(
        &self,
        worker: &mut Worker,
        solution: &Runnable,
        limits: Limits,
        test: &TestCase,
    ) -> Result<RunOutput> {
        let has_input_file = matches!(self.problem.channel, Channel::Direct { input_file: Some(_), .. });
        let input = if has_input_file { &[] } else { &test.input[..] };
        self.run_with_channel(worker, solution, Job { input, limits, ..solution.create_job() }, test, false)
    }

    fn run_with_channel(
        &self,
        worker: &mut Worker,
        program: &Runnable,
        job: Job,
        test: &TestCase,
        is_oracle: bool,
    ) -> Result<RunOutput> {
        let job = Job { args: self.group.map_or(job.args, |group| &group.solution_args), ..job };
        let Channel::Direct { input_file, output_file } = &self.problem.channel else {
            return self.run_interactive(worker, job, test, is_oracle);
        };
        let files: Vec<_> = input_file.iter().map(|name| (name.into(), test.input.clone())).collect();
        let output_files: Vec<_> = output_file.iter().map(PathBuf::from).collect();
        if job.program.working_directory.is_some() && files.len() + output_files.len() > 0 {
            return Err(Error::CommandWithNamedFiles);
        }
        let mut run =
            self.start_mode.run(program, worker, Job { files: &files, output_files: &output_files, ..job })?;
        let output = run.output_files.pop().unwrap_or_else(|| Some(std::mem::take(&mut run.stdout)));
        Ok(RunOutput { run, output, interaction: None })
    }

    fn run_interactive(
        &self,
        worker: &mut Worker,
        solution: Job,
        test: &TestCase,
        is_oracle: bool,
    ) -> Result<RunOutput> {
        let interactor = self.find_program(Role::Interactor).expect("the interactor was built");
        self.detect_protocol(worker, interactor, test)?;
        let (protocol, invocation) = (&interactor.protocol, CheckerInvocation::new(interactor, self.group, test, &[]));
        let InteractiveRun { solution: run, interactor, first_to_exit, is_deadlocked, last_lines, .. } =
            invocation.run_interactive(worker, solution)?;
        // An ICPC interactor that crashed on every probe reveals its protocol only now.
        if invocation.protocol == Protocol::Testlib
            && invocation.has_icpc_exit_code(&interactor)
            && *protocol.get_or_init(|| Protocol::Icpc) == Protocol::Icpc
        {
            return self.run_interactive(worker, solution, test, is_oracle);
        }
        if is_oracle {
            invocation.record_oracle_score(&interactor)?;
        }
        // If the solution failed first, the interactor's verdict reflects only the closed pipe.
        let solution_failed_first =
            first_to_exit == Side::Solution && AbnormalExit::from_run(&run, &solution.limits).is_some();
        let rejection =
            if solution_failed_first { None } else { invocation.judge_interaction(worker, solution, &interactor)? };
        let interaction = Some(Interaction { rejection, is_deadlocked, last_lines });
        Ok(RunOutput { run, output: Some(invocation.get_interactor_output(&interactor).to_vec()), interaction })
    }

    /// Checks a solution's output or an interactor's output file. Returns `None` if accepted.
    pub(crate) fn check_output(
        &self,
        worker: &mut Worker,
        test: &TestCase,
        output: &[u8],
    ) -> Result<Option<Rejection>> {
        match (&self.problem.checker, self.find_program(Role::Checker)) {
            (_, Some(checker)) => {
                let invocation = CheckerInvocation::new(checker, self.group, test, output);
                invocation.parse_verdict(&invocation.run(worker, self.start_mode)?)
            }
            (Checker::Compare(comparison), _) if self.problem.get_interactor().is_none() => {
                let comparison = self.group.and_then(|group| group.comparison).unwrap_or(*comparison);
                Ok(comparison.compare(&test.answer, output).map(Into::into))
            }
            _ => Ok(None),
        }
    }
}
