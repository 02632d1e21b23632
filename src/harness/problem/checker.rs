//! Invokes checkers and interactors, and parses their verdicts.

use std::path::PathBuf;

use common::text;
use sandbox::{ExitReason, InteractiveRun, Job, Run, Worker};

use super::compare::{self, Difference, Mismatch};
use super::definition::Protocol;
use super::groups::{CaseScoring, Group};
use super::jury_program::{JuryProgram, StartMode};
use super::test_case::TestCase;
use crate::error::{Error, JuryError, Result};
use crate::role::Role;

const ICPC_ACCEPT_CODE: i32 = 42;
const ICPC_REJECT_CODE: i32 = 43;
const ICPC_FEEDBACK_FILES: [&str; 3] = ["judgemessage.txt", "score.txt", "score_multiplier.txt"];
/// Wrong answer, presentation error, extra output, and unexpected EOF.
const TESTLIB_REJECT_CODES: [i32; 4] = [1, 2, 4, 8];
const TESTLIB_POINTS_CODE: i32 = 7;
const TESTLIB_VERDICT_PREFIXES: [&str; 7] =
    ["ok", "wrong answer", "wrong output format", "unexpected eof", "FAIL", "points", "partially correct"];

/// The reason why an output did not get full credit.
#[derive(Debug, PartialEq)]
pub struct Rejection {
    pub reason: RejectionReason,
    /// The fraction of the case's score, in `0.0..1.0`.
    pub credit: f64,
    /// Whether an ICPC output validator accepted the output, so that only the score is reduced.
    pub is_accepted: bool,
    pub expected: String,
    pub actual: String,
}

#[derive(Debug, Clone, PartialEq)]
pub enum RejectionReason {
    Mismatch(Difference),
    /// The checker's or interactor's message, which may be empty.
    JuryMessage(Role, String),
    /// The solution's output ended while the interactor expected more.
    EarlyExit,
}

impl From<Mismatch> for Rejection {
    fn from(Mismatch { difference, expected, actual }: Mismatch) -> Self {
        Self { reason: RejectionReason::Mismatch(difference), credit: 0.0, is_accepted: false, expected, actual }
    }
}

/// The score that a testlib program reports.
#[derive(Debug, PartialEq)]
pub(super) enum TestlibScore {
    /// A fraction of the case's score.
    Credit(f64),
    /// The argument of `quitp`, on the program's own scale.
    Points(f64),
}

/// The arguments and files for running a checker or an interactor on one test case.
pub(super) struct CheckerInvocation<'a> {
    program: &'a JuryProgram,
    pub protocol: Protocol,
    test: &'a TestCase,
    output: &'a [u8],
    scoring: Option<CaseScoring>,
    args: Vec<String>,
    files: Vec<(PathBuf, Vec<u8>)>,
    directories: Vec<PathBuf>,
    output_files: Vec<PathBuf>,
}

impl<'a> CheckerInvocation<'a> {
    pub fn new(program: &'a JuryProgram, group: Option<&Group>, test: &'a TestCase, output: &'a [u8]) -> Self {
        Self::with_protocol(program.get_protocol(), program, group, test, output)
    }

    pub fn with_protocol(
        protocol: Protocol,
        program: &'a JuryProgram,
        group: Option<&Group>,
        test: &'a TestCase,
        output: &'a [u8],
    ) -> Self {
        let mut files = vec![("input".into(), test.input.clone()), ("answer".into(), test.answer.clone())];
        let (args, directories, output_files) = match (protocol, program.role) {
            (Protocol::Icpc, _) => {
                let feedback_files = ICPC_FEEDBACK_FILES.map(|name| format!("feedback/{name}").into());
                (["input", "answer", "feedback/"], vec!["feedback".into()], feedback_files.into())
            }
            (Protocol::Testlib, Role::Interactor) => (["input", "output", "answer"], Vec::new(), vec!["output".into()]),
            (Protocol::Testlib, _) => {
                files.push(("output".into(), output.to_vec()));
                (["input", "output", "answer"], Vec::new(), Vec::new())
            }
        };
        let args = args.map(String::from).into_iter().chain(program.get_args(group).to_vec()).collect();
        let scoring = group.and_then(|group| group.scoring);
        Self { program, protocol, test, output, scoring, args, files, directories, output_files }
    }

    fn create_job(&self) -> Job<'_> {
        let Self { args, files, directories, output_files, .. } = self;
        Job { args, files, directories, output_files, ..self.program.create_job() }
    }

    /// Runs the program non-interactively on the complete `output`.
    pub fn run(&self, worker: &mut Worker, start_mode: StartMode) -> Result<Run> {
        let reads_output_file = (self.protocol, self.program.role) == (Protocol::Testlib, Role::Checker);
        let job = Job { input: if reads_output_file { &[] } else { self.output }, ..self.create_job() };
        start_mode.run(&self.program.runnable, worker, job)
    }

    pub fn run_interactive(&self, worker: &mut Worker, solution: Job) -> Result<InteractiveRun> {
        // After a rejection the verdict is final, so the solution can be killed.
        let has_rejected = |run: &Run| match run.exit_reason {
            ExitReason::Exited(code) => code == ICPC_REJECT_CODE || TESTLIB_REJECT_CODES.contains(&code),
            _ => false,
        };
        Ok(worker.run_interactive_until(solution, self.create_job(), has_rejected)?)
    }

    /// Like [`Self::parse_verdict`], but an interactor that fails only because the output of `solution` ended rejects it.
    pub fn judge_interaction(&self, worker: &mut Worker, solution: Job, run: &Run) -> Result<Option<Rejection>> {
        let verdict = self.parse_verdict(run);
        if matches!(verdict, Err(Error::JuryProgram(_))) && worker.detect_missing_input(solution, self.create_job())? {
            let (credit, is_accepted, expected, actual) = Default::default();
            return Ok(Some(Rejection { reason: RejectionReason::EarlyExit, credit, is_accepted, expected, actual }));
        }
        verdict
    }

    /// Returns the output file that a testlib interactor wrote for the checker.
    pub fn get_interactor_output<'run>(&self, run: &'run Run) -> &'run [u8] {
        if self.protocol == Protocol::Testlib { get_first_output_file(run) } else { &[] }
    }

    fn get_message(&self, run: &Run) -> String {
        let feedback = if self.protocol == Protocol::Icpc { get_first_output_file(run) } else { &[] };
        let stdout = if self.program.role == Role::Checker { &run.stdout[..] } else { &[] };
        let message = [feedback, &run.stderr, stdout].into_iter().find(|message| !message.is_empty());
        skip_to_verdict(String::from_utf8_lossy(message.unwrap_or_default()).trim()).into()
    }

    /// Whether `run` exited with 42 or 43, other than by testlib's `_pc(42)` or `_pc(43)`.
    pub fn has_icpc_exit_code(&self, run: &Run) -> bool {
        matches!(run.exit_reason, ExitReason::Exited(code @ (ICPC_ACCEPT_CODE | ICPC_REJECT_CODE))
            if parse_partial_credit(code, &self.get_message(run)).is_none())
    }

    /// Returns `None` if the program itself failed.
    pub fn parse_testlib_score(&self, run: &Run) -> Option<TestlibScore> {
        let (None, ExitReason::Exited(code)) = (run.exceeded_limit, run.exit_reason) else { return None };
        // An uncaught exception has the exit code of a wrong answer.
        let crash_markers = &self.program.runnable.crash_markers;
        let is_crash = |line: &[u8]| crash_markers.iter().any(|marker| line.starts_with(marker.as_bytes()));
        let has_crashed = code != 0 && run.stderr.split(|&byte| byte == b'\n').any(is_crash);
        parse_testlib_verdict(code, &self.get_message(run)).filter(|_| !has_crashed)
    }

    /// Sets a testlib interactor's scale from `run`, in which it judged the oracle.
    pub fn record_oracle_score(&self, run: &Run) -> Result<()> {
        let points = match self.parse_testlib_score(run) {
            _ if self.protocol != Protocol::Testlib || self.scoring.is_some() => return Ok(()),
            Some(TestlibScore::Points(points)) if points > 0.0 => Some(points),
            Some(TestlibScore::Credit(1.0)) => None,
            _ => return Ok(()),
        };
        let result = self.program.scale.lock().unwrap().add_oracle_points(points);
        result.map_err(|points| JuryError::AmbiguousScale { title: self.program.title.clone(), points }.into())
    }

    /// Returns `None` if the output is accepted.
    pub fn parse_verdict(&self, run: &Run) -> Result<Option<Rejection>> {
        let JuryProgram { role, runnable, title, scale, .. } = self.program;
        let credit = match (run.exceeded_limit, run.exit_reason, self.protocol) {
            (None, ExitReason::Exited(ICPC_ACCEPT_CODE), Protocol::Icpc) => Some(self.parse_icpc_credit(run)?),
            (None, ExitReason::Exited(ICPC_REJECT_CODE), Protocol::Icpc) => Some(0.0),
            (None, ExitReason::Exited(0), Protocol::Icpc) => {
                return Err(JuryError::ExpectedIcpcExitCode { title: title.clone() }.into());
            }
            (None, _, Protocol::Testlib) if self.has_icpc_exit_code(run) => {
                return Err(JuryError::UnexpectedIcpcExitCode { title: title.clone() }.into());
            }
            (_, _, Protocol::Testlib) => match self.parse_testlib_score(run) {
                Some(TestlibScore::Points(points)) if let Some(scoring) = self.scoring => {
                    Some((points / scoring.max_points).min(1.0))
                }
                Some(TestlibScore::Points(points)) => {
                    let mut scale = scale.lock().unwrap();
                    if scale.is_undecided(points) && !(points <= 100.0 && self.program.has_default_scale) {
                        return Err(JuryError::UnknownScale { title: title.clone(), points }.into());
                    }
                    let credit = scale.compute_credit(points);
                    Some(credit.map_err(|points| JuryError::AmbiguousScale { title: title.clone(), points })?)
                }
                Some(TestlibScore::Credit(credit)) => Some(credit),
                None => None,
            },
            _ => None,
        };
        let Some(credit) = credit else {
            return self.program.require_success(run, &runnable.limits).map(|()| None).map_err(Into::into);
        };
        Ok((credit < 1.0).then(|| {
            let [expected, actual] =
                [&self.test.answer, self.output].map(|bytes| compare::format_excerpt(bytes, 0, false));
            let reason =
                RejectionReason::JuryMessage(*role, text::truncate_line(self.get_message(run).as_bytes(), 200));
            let is_accepted =
                self.protocol == Protocol::Icpc && run.exit_reason == ExitReason::Exited(ICPC_ACCEPT_CODE);
            Rejection { reason, credit, is_accepted, expected, actual }
        }))
    }

    /// Returns the credit for an output that an ICPC validator accepted.
    fn parse_icpc_credit(&self, run: &Run) -> Result<f64> {
        let (Some(scoring), [_, score, multiplier]) = (self.scoring, &run.output_files[..]) else { return Ok(1.0) };
        Ok(scoring.compute_credit(&self.program.title, score.as_deref(), multiplier.as_deref())?)
    }
}

fn get_first_output_file(run: &Run) -> &[u8] {
    run.output_files.first().and_then(Option::as_deref).unwrap_or_default()
}

/// Returns `message` from its last testlib verdict line on, skipping any debug output.
pub(super) fn skip_to_verdict(message: &str) -> &str {
    let mut line_suffixes = message.rmatch_indices('\n').map(|(newline, _)| &message[newline + 1..]);
    let is_verdict = |suffix: &&str| {
        let remainder = TESTLIB_VERDICT_PREFIXES.iter().find_map(|prefix| suffix.strip_prefix(prefix));
        remainder.is_some_and(|remainder| !remainder.starts_with(char::is_alphanumeric))
    };
    line_suffixes.find(is_verdict).unwrap_or(message)
}

/// Returns `None` if the checker itself failed.
fn parse_testlib_verdict(code: i32, verdict: &str) -> Option<TestlibScore> {
    // `_pc(n)` exits with code n, so only the message distinguishes partial credit from other verdicts.
    if let Some(credit) = parse_partial_credit(code, verdict) {
        return Some(TestlibScore::Credit(credit));
    }
    match code {
        0 => Some(TestlibScore::Credit(1.0)),
        TESTLIB_POINTS_CODE => {
            let parse_number = |suffix: &str| suffix.split_whitespace().next()?.parse::<f64>().ok();
            let points = verdict.split("points ").skip(1).find_map(parse_number)?;
            (0.0..f64::INFINITY).contains(&points).then_some(TestlibScore::Points(points))
        }
        _ => TESTLIB_REJECT_CODES.contains(&code).then_some(TestlibScore::Credit(0.0)),
    }
}

/// `verdict` may quote the solution's output, so its score is used only if it equals the exit code.
fn parse_partial_credit(code: i32, verdict: &str) -> Option<f64> {
    let line = verdict.lines().next()?;
    let is_other_verdict = ["ok ", "wrong "].iter().any(|prefix| line.starts_with(prefix));
    if !is_other_verdict && line.contains(&format!("partially correct ({code})")) {
        return Some(f64::from(code.clamp(0, 100)) / 100.0);
    }
    line.starts_with("partially correct").then_some(0.0)
}

#[cfg(test)]
mod tests {
    use super::TestlibScore::{Credit, Points};
    use super::*;

    #[test]
    fn parses_last_testlib_verdict() {
        for (code, message, score) in [
            (0, "ok 3 numbers", Some(Credit(1.0))),
            (0, "points 3 and 4 are apart", Some(Credit(1.0))),
            (0, "partially correct so far\nok fine", Some(Credit(1.0))),
            (0, "checking\npartially correct (0) no", Some(Credit(0.0))),
            (1, "ok so far\nwrong answer 2 is not 3", Some(Credit(0.0))),
            (1, "wrong answer found partially correct (100)", Some(Credit(0.0))),
            (1, "wrong answer found partially correct (1)", Some(Credit(0.0))),
            (1, "found\npartially correct (100)", Some(Credit(0.0))),
            (3, "FAIL the answer is worse", None),
            (3, "n=5 partially correct (3) poor", Some(Credit(0.03))),
            (7, "points 1 all of it", Some(Points(1.0))),
            (7, "read 4 points here\npoints 100", Some(Points(100.0))),
            (7, "debug points 0.25 some", Some(Points(0.25))),
            (7, "points 40", Some(Points(40.0))),
            (7, "points nan", None),
            (100, "partially correct (100)", Some(Credit(1.0))),
        ] {
            assert_eq!(parse_testlib_verdict(code, skip_to_verdict(message)), score, "{message}");
        }
    }
}
