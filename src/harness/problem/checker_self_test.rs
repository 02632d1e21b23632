//! Observes a checker or an interactor before it judges: its protocol, its full marks, and whether it rejects by exit
//! code. A checker that only prints a verdict or a score, as for CMS or Lemon, would accept every solution.

use std::borrow::Cow;
use std::collections::BTreeSet;

use sandbox::{ExitReason, Worker};

use super::checker::{self, CheckerInvocation, TestlibScore};
use super::definition::{AnswerSource, Protocol};
use super::jury::Jury;
use super::jury_program::JuryProgram;
use super::point_scale::PointScale;
use super::test_case::TestCase;
use crate::error::{JuryError, Result};
use crate::role::Role;

const INVALID_OUTPUTS: [&str; 3] = ["", "-987654321\n-987654321\n-987654321\n", "nonsense\n"];
/// Words that contradict exit code 0.
const REJECTION_WORDS: [&str; 4] = ["wa", "wrong", "incorrect", "rejected"];

enum CheckerResponse {
    Accepted(Acceptance),
    Rejected,
    /// Not counted as an acceptance. The crash is reported later if a solution triggers it.
    Crashed,
    /// Ends the self-test, because every further probe could take the full time limit.
    ExceededLimit,
}

struct Acceptance {
    /// What a checker printed, from its testlib verdict on if it has one.
    message: String,
    /// The number that is a checker's whole stdout.
    printed_score: Option<f64>,
    /// The lowercase words that a checker printed, except those of the output.
    words: BTreeSet<String>,
    interactor_output: Vec<u8>,
}

impl Jury<'_> {
    /// Measures the checker's scale on `tests`. Returns an error if it does not reject wrong outputs by exit code.
    pub fn verify_checker(&self, worker: &mut Worker, tests: &[TestCase]) -> Result<()> {
        self.measure_scale(worker, tests.len(), |_, index| Ok(Cow::Borrowed(&tests[index])))?;
        self.verify_rejection(worker, tests)
    }

    /// The second step of [`Self::verify_checker`].
    pub(super) fn verify_rejection(&self, worker: &mut Worker, tests: &[TestCase]) -> Result<()> {
        if let (Some(interactor), Some(test)) = (self.find_program(Role::Interactor), tests.first()) {
            self.detect_protocol(worker, interactor, test)?;
        }
        // An ICPC validator accepts with exit code 42, which is never accidental.
        let Some(checker) = self.find_checker().filter(|checker| checker.get_protocol() != Protocol::Icpc) else {
            return Ok(());
        };
        let title = checker.title.clone();
        let (mut has_accepted, mut has_rejected_mutant, mut printed_verdict) = (false, false, None);
        for test in tests {
            let mutants = mutate_answer(test, tests);
            let mut acceptances = Vec::new();
            for output in &mutants {
                match self.probe_checker(worker, checker, test, output)? {
                    CheckerResponse::Accepted(acceptance) => acceptances.push(acceptance),
                    CheckerResponse::Rejected => has_rejected_mutant = true,
                    CheckerResponse::Crashed => {}
                    CheckerResponse::ExceededLimit => return Ok(()),
                }
            }
            has_accepted |= !acceptances.is_empty();
            if !has_rejected_mutant
                && acceptances.windows(2).any(|pair| pair[0].interactor_output != pair[1].interactor_output)
            {
                return Err(JuryError::InteractorNeedsChecker { title }.into());
            }
            if !acceptances.is_empty()
                && let CheckerResponse::Accepted(right) = self.probe_checker(worker, checker, test, &test.answer)?
            {
                if let Some(wrong) = acceptances.iter().find(|wrong| wrong.states_rejection(&right)) {
                    return Err(JuryError::OnlyPrintsVerdict { title, message: wrong.message.clone() }.into());
                }
                printed_verdict = printed_verdict.or(find_other_verdict(&right, &acceptances));
            }
            if has_rejected_mutant {
                return Ok(());
            }
        }
        if let Some(message) = printed_verdict {
            return Err(JuryError::OnlyPrintsVerdict { title, message }.into());
        }
        // Every well-formed output may be correct, but some malformed one must be rejected.
        for (test, output) in tests.iter().flat_map(|test| INVALID_OUTPUTS.map(|output| (test, output))) {
            match self.probe_checker(worker, checker, test, output.as_bytes())? {
                CheckerResponse::Rejected | CheckerResponse::ExceededLimit => return Ok(()),
                response => has_accepted |= matches!(response, CheckerResponse::Accepted(_)),
            }
        }
        if has_accepted { Err(JuryError::NeverRejects { title }.into()) } else { Ok(()) }
    }

    /// Sets a testlib checker's scale from the points that it gives the answers of `test_count` tests. Stops at the
    /// first `ok`, so a checker without points runs once.
    pub(super) fn measure_scale<'t>(
        &self,
        worker: &mut Worker,
        test_count: usize,
        load_test: impl Fn(&mut Worker, usize) -> Result<Cow<'t, TestCase>>,
    ) -> Result<()> {
        let checker = self.find_program(Role::Checker).filter(|checker| checker.get_protocol() == Protocol::Testlib);
        // A Polygon package states each case's maximum.
        let has_case_scales = self.problem.groups.values().any(|group| group.scoring.is_some());
        let Some(checker) = checker.filter(|_| !has_case_scales) else { return Ok(()) };
        let (mut answer_points, mut has_accepted) = (Vec::new(), false);
        for index in 0..test_count {
            let test = load_test(worker, index)?;
            // The empty placeholder for a missing answer is no right answer.
            if self.problem.answer_source == AnswerSource::Optional && test.answer.is_empty() {
                continue;
            }
            let invocation = CheckerInvocation::new(checker, self.group, &test, &test.answer);
            let run = invocation.run(worker, self.start_mode)?;
            match invocation.parse_testlib_score(&run) {
                Some(TestlibScore::Points(points)) if points > 0.0 => answer_points.push(points),
                Some(TestlibScore::Credit(1.0)) => has_accepted = true,
                _ => {}
            }
            if has_accepted || run.exceeded_limit.is_some() {
                break;
            }
        }
        let scale = PointScale::from_right_answers(&answer_points, has_accepted);
        *checker.scale.lock().unwrap() =
            scale.map_err(|points| JuryError::AmbiguousScale { title: checker.title.clone(), points })?;
        Ok(())
    }

    /// Calls an interactor without a declared protocol as ICPC does, once, to see if it exits with ICPC's codes.
    pub(super) fn detect_protocol(&self, worker: &mut Worker, interactor: &JuryProgram, test: &TestCase) -> Result<()> {
        let mut is_probed = interactor.is_protocol_probed.lock().unwrap();
        if std::mem::replace(&mut *is_probed, true) || interactor.protocol.get().is_some() {
            return Ok(());
        }
        // An interactor may crash on a reply that it cannot parse, so several are tried.
        let repeated_replies = ["1\n", "1 1\n"].map(|reply| reply.repeat(1000));
        for replies in INVALID_OUTPUTS.into_iter().chain(repeated_replies.iter().map(String::as_str)) {
            let invocation =
                CheckerInvocation::with_protocol(Protocol::Icpc, interactor, self.group, test, replies.as_bytes());
            let run = invocation.run(worker, self.start_mode)?;
            if invocation.has_icpc_exit_code(&run) {
                interactor.protocol.get_or_init(|| Protocol::Icpc);
                break;
            } else if run.exceeded_limit.is_some() || run.exit_reason == ExitReason::Exited(0) {
                break;
            }
        }
        Ok(())
    }

    fn probe_checker(
        &self,
        worker: &mut Worker,
        checker: &JuryProgram,
        test: &TestCase,
        output: &[u8],
    ) -> Result<CheckerResponse> {
        let invocation = CheckerInvocation::new(checker, self.group, test, output);
        let run = invocation.run(worker, self.start_mode)?;
        Ok(match invocation.parse_verdict(&run) {
            Ok(Some(_)) => CheckerResponse::Rejected,
            Ok(None) => {
                // An interactor's stdout is addressed to the solution.
                let stdout = String::from_utf8_lossy(if checker.role == Role::Checker { &run.stdout } else { &[] });
                let printed_text = format!("{stdout}\n{}", String::from_utf8_lossy(&run.stderr));
                let message = checker::skip_to_verdict(printed_text.trim());
                CheckerResponse::Accepted(Acceptance {
                    message: common::text::truncate_line(message.as_bytes(), 80),
                    printed_score: stdout.trim().parse().ok(),
                    words: &collect_words(message) - &collect_words(&String::from_utf8_lossy(output)),
                    interactor_output: invocation.get_interactor_output(&run).to_vec(),
                })
            }
            Err(_) if run.exceeded_limit.is_some() => CheckerResponse::ExceededLimit,
            Err(_) => CheckerResponse::Crashed,
        })
    }
}

impl Acceptance {
    fn has_ok_verdict(&self) -> bool {
        self.message.split(|character: char| !character.is_alphanumeric()).next().unwrap().eq_ignore_ascii_case("ok")
    }

    /// Whether the checker printed a score of 0 or a rejection, which it does not for the `right` answer.
    fn states_rejection(&self, right: &Self) -> bool {
        let has_rejection_word = self.words.difference(&right.words).any(|word| REJECTION_WORDS.contains(&&**word));
        !self.has_ok_verdict() && has_rejection_word
            || self.printed_score == Some(0.0) && right.printed_score > Some(0.0)
    }
}

/// Returns the message for `mutants` if it distinguishes them from the `right` answer by more than quoting them.
fn find_other_verdict(right: &Acceptance, mutants: &[Acceptance]) -> Option<String> {
    let first = mutants.first().filter(|first| !first.has_ok_verdict() && first.interactor_output.is_empty())?;
    let is_constant = mutants.len() > 1 && mutants.iter().all(|mutant| mutant.message == first.message);
    let has_other_words = mutants.iter().all(|mutant| mutant.words != right.words);
    (first.message != right.message && (is_constant || has_other_words)).then(|| first.message.clone())
}

fn collect_words(text: &str) -> BTreeSet<String> {
    let tokens = text.split(|character: char| !character.is_alphanumeric());
    tokens.filter(|token| !token.is_empty() && !token.contains(char::is_numeric)).map(str::to_lowercase).collect()
}

/// Returns outputs in the format of `test.answer` that are probably wrong, because a checker may reject only
/// unparsable output.
fn mutate_answer(test: &TestCase, all_tests: &[TestCase]) -> Vec<Vec<u8>> {
    let answer = String::from_utf8_lossy(&test.answer);
    let is_digit = |character: char| character.is_ascii_digit();
    let mut mutants = if let Some(index) = test.answer.iter().rposition(u8::is_ascii_digit) {
        let mut nearest_mutant = test.answer.clone();
        nearest_mutant[index] ^= 1;
        vec![nearest_mutant, answer.replace(is_digit, "0").into(), answer.replace(is_digit, "97").into()]
    } else if let Some(other_test) =
        all_tests.iter().find(|other| other.answer.trim_ascii() != test.answer.trim_ascii())
    {
        vec![other_test.answer.clone()]
    } else {
        ["x", "y"].map(|replacement| answer.replace(char::is_alphabetic, replacement).into()).into()
    };
    mutants.dedup();
    mutants.retain(|output| *output != test.answer);
    mutants
}
