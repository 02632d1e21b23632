//! Converts a run to a verdict. An `Err` is a failure of the harness or the jury.

use common::text;
use common::verdict::Verdict;
use sandbox::{ExitReason, Limit, Limits, Run, Usage, Worker};
use toolchain::{AbnormalExit, MemoryFailure, Runnable};

use super::failure::{Cause, Failure, Hint};
use crate::error::{Error, Result};
use crate::problem::cases::MAX_FILE_BYTES;
use crate::problem::compare::{self, Comparison};
use crate::problem::{Checker, Jury, Rejection, RunOutput, TestCase};

pub struct TestResult {
    pub verdict: Verdict,
    /// The fraction of the case's score, from 0 to 1. An ICPC output validator may accept with less than 1.
    pub credit: f64,
    pub usage: Usage,
    pub failure: Option<Failure>,
    pub output: Vec<u8>,
}

/// Judges one solution on individual test cases.
#[derive(Clone, Copy)]
pub struct Judge<'a> {
    pub jury: &'a Jury<'a>,
    pub solution: &'a Runnable,
    pub limits: Limits,
    /// False if the answer is unknown; every run that exits normally is then accepted.
    pub checks_output: bool,
}

impl<'a> Judge<'a> {
    pub fn new(jury: &'a Jury<'a>, solution: &'a Runnable) -> Self {
        Self { jury, solution, limits: solution.limits, checks_output: true }
    }

    pub fn run(&self, worker: &mut Worker, test: &TestCase) -> Result<TestResult> {
        let limits = self.compute_limits(test);
        let RunOutput { run, output, mut interaction } = self.jury.run_solution(worker, self.solution, limits, test)?;
        let missing_file = self.jury.problem.get_named_files()[1].filter(|_| output.is_none());
        let output = output.unwrap_or_default();
        let is_deadlocked = interaction.as_ref().is_some_and(|interaction| interaction.is_deadlocked);
        let mut rejection = interaction.as_mut().and_then(|interaction| interaction.rejection.take());
        let mut reduced_score = rejection.take_if(|rejection| rejection.is_accepted);

        let (verdict, cause) = match (AbnormalExit::from_run(&run, &limits), missing_file) {
            _ if is_deadlocked => (Verdict::TimeLimit, Cause::Deadlock),
            (Some(exit), _) if rejection.is_none() => self.classify_abnormal_exit(exit, &run, test, output.len())?,
            (_, Some(name)) => {
                (Verdict::WrongAnswer, Cause::NoOutputFile { name: text::escape_control_chars(name.as_bytes()) })
            }
            _ => {
                if rejection.is_none() && self.checks_output {
                    rejection = self.jury.check_output(worker, test, &output)?;
                    reduced_score = rejection.take_if(|rejection| rejection.is_accepted).or(reduced_score);
                }
                let Some(Rejection { reason, .. }) = &rejection else {
                    let (verdict, usage) = (Verdict::Accepted, run.usage);
                    let credit = reduced_score.map_or(1.0, |reduced_score| reduced_score.credit);
                    return Ok(TestResult { verdict, credit, usage, failure: None, output });
                };
                (Verdict::WrongAnswer, Cause::Rejected(reason.clone()))
            }
        };

        worker.check_disk_space(&run, &limits)?;
        let credit = rejection.as_ref().map_or(0.0, |rejection| rejection.credit);
        let has_thread_crashed =
            verdict == Verdict::WrongAnswer && credit == 0.0 && self.solution.has_thread_crashed(&run);
        let (verdict, cause) =
            if has_thread_crashed { (Verdict::RuntimeError, Cause::ThreadCrash) } else { (verdict, cause) };
        let [expected, actual] = match rejection {
            _ if interaction.is_some() || !self.checks_output => Default::default(),
            Some(Rejection { expected, actual, .. }) => [expected, actual],
            None => [&test.answer, &output].map(|bytes| compare::format_excerpt(bytes, 0, false)),
        };
        let has_answer = interaction.is_none() && self.checks_output;
        let is_correct = has_answer.then(|| Comparison::default().compare(&test.answer, &output).is_none());
        let hints = self.collect_hints(&cause, &run, is_correct, output.is_empty());
        let crash_site = (verdict != Verdict::WrongAnswer).then(|| self.solution.parse_crash_site(&run)).flatten();
        // `cause` already contains the sanitizer report, whose tail is only a table of addresses.
        let is_sanitizer_report = crash_site.as_ref().is_some_and(|crash_site| crash_site.is_sanitizer_report);
        let stderr = if is_sanitizer_report { String::new() } else { self.solution.format_stderr_tail(&run) };
        let lines = interaction.into_iter().flat_map(|interaction| interaction.last_lines);
        let transcript = lines.map(|line| (line.sender, text::truncate_line(&line.text, 80))).collect();
        let failure = Some(Failure { cause, crash_site, hints, expected, actual, stderr, transcript });
        Ok(TestResult { verdict, credit, usage: run.usage, failure, output })
    }

    /// Raises the output limit to twice the answer size, unless the user set `output_limit`.
    fn compute_limits(&self, test: &TestCase) -> Limits {
        let default_bytes = if self.checks_output { 2 * test.answer.len() as u64 } else { MAX_FILE_BYTES };
        let min_output_bytes = self.jury.problem.output_limit.map_or(default_bytes, |_| 0);
        let output_bytes = self.limits.output_bytes.max(min_output_bytes);
        let disk_bytes = self.limits.disk_bytes.max(output_bytes + test.input.len() as u64);
        Limits { output_bytes, disk_bytes, ..self.limits }
    }

    /// An exceeded limit takes precedence over the exit reason, because the sandbox kills with a signal.
    fn classify_abnormal_exit(
        &self,
        abnormal_exit: AbnormalExit,
        run: &Run,
        test: &TestCase,
        output_bytes: usize,
    ) -> Result<(Verdict, Cause)> {
        // A loop that prints short lines times out long before it reaches the output limit.
        let has_unbounded_output =
            self.checks_output && run.was_printing && output_bytes > 2 * test.answer.len() + (16 << 10);
        let verdict = match run.exceeded_limit {
            Some(Limit::Cpu | Limit::Idle | Limit::Wall) if has_unbounded_output => {
                return Ok((Verdict::OutputLimit, Cause::UnboundedOutput { bytes: output_bytes as u64 }));
            }
            Some(Limit::Cpu | Limit::Idle | Limit::Wall) => Verdict::TimeLimit,
            Some(Limit::Memory) => Verdict::MemoryLimit,
            Some(Limit::Output | Limit::Disk) => Verdict::OutputLimit,
            Some(_) => Verdict::RuntimeError,
            None => return self.classify_exit_reason(abnormal_exit, run),
        };
        Ok((verdict, Cause::AbnormalExit(abnormal_exit)))
    }

    fn classify_exit_reason(&self, abnormal_exit: AbnormalExit, run: &Run) -> Result<(Verdict, Cause)> {
        if let Some(memory_failure) = self.solution.find_memory_failure(run) {
            let cause = match memory_failure {
                MemoryFailure::Reported { marker } => Cause::OutOfMemory { limit: self.limits.memory_bytes, marker },
                MemoryFailure::StackOverflow => Cause::AbnormalExit(abnormal_exit),
                MemoryFailure::StackHardLimit { bytes } => Cause::StackHardLimit { bytes },
            };
            return Ok((Verdict::MemoryLimit, cause));
        }
        if let Some(site) = self.solution.parse_crash_site(run).filter(|site| site.is_sanitizer_report) {
            return Ok((Verdict::RuntimeError, Cause::Sanitizer(site)));
        }
        if matches!(run.exit_reason, ExitReason::NotStarted(_)) && self.solution.is_built_from_source() {
            return Err(Error::BuildNotExecutable(abnormal_exit));
        }
        Ok((Verdict::RuntimeError, Cause::AbnormalExit(abnormal_exit)))
    }

    fn collect_hints(&self, cause: &Cause, run: &Run, is_correct: Option<bool>, is_output_empty: bool) -> Vec<Hint> {
        let mut hints = Vec::new();
        if !is_output_empty && run.exceeded_limit.is_none() && matches!(cause, Cause::AbnormalExit(_)) {
            let has_exited_silently = matches!(run.exit_reason, ExitReason::Exited(_)) && run.stderr.is_empty();
            // With a custom checker or a tolerance, an output that differs from the answer may be correct.
            let is_exact = self.jury.problem.checker == Checker::Compare(Comparison::default());
            match is_correct {
                Some(true) if has_exited_silently => hints.push(Hint::ReturnZero),
                Some(true) => hints.push(Hint::OutputWasCorrect),
                Some(false) if has_exited_silently && is_exact => hints.push(Hint::OutputWasWrong),
                _ => {}
            }
        }
        match self.jury.problem.get_named_files() {
            [None, None] if self.solution.redirections.has_redirection() => hints.push(Hint::RemoveFreopen),
            [None, None] => {}
            [input, output] if is_output_empty || output.is_none() && !self.solution.redirections.has_redirection() => {
                let escape_name = |name: Option<&str>| name.map(|name| text::escape_control_chars(name.as_bytes()));
                hints.push(Hint::UseFiles { input: escape_name(input), output: escape_name(output) });
            }
            _ => {}
        }
        hints
    }
}
