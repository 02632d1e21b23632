//! Verifies that an oracle reads its input and prints an answer. An oracle that redirects a stream with `freopen`, or
//! never calls its `main`, agrees with every solution that has the same mistake.

use std::time::{Duration, Instant};

use common::Size;
use sandbox::Worker;

use super::cases::Cases;
use super::input_domain::GeneratorHints;
use super::jury::Jury;
use super::jury_program::StartMode;
use super::test_case::TestCase;
use crate::error::{Error, JuryError, Result};
use crate::role::Role;

/// The budget for additional inputs, on which an oracle whose answers were all empty may still print one.
const PROBE_ROUNDS: u64 = 5000;
const PROBE_DURATION: Duration = Duration::from_secs(2);
const PROBE_SIZE: Size = Size { value_count: 1000, magnitude: u64::MAX };

/// The facts that the oracle's runs have established so far.
#[derive(Default)]
pub(super) struct OracleEvidence {
    /// Whether an answer was used that no answer file confirms.
    pub has_unconfirmed_answer: bool,
    has_printed: bool,
    has_read: bool,
    /// The first run that left a nonblank input unread.
    unread_test: Option<TestCase>,
    /// Whether another such run gave a different answer.
    has_other_answer: bool,
}

impl OracleEvidence {
    pub fn has_read(&self) -> bool {
        self.has_read
    }

    pub fn record_run(&mut self, input: &[u8], answer: &[u8], has_read: bool) {
        self.has_printed |= !answer.trim_ascii().is_empty();
        self.has_read |= has_read;
        match &self.unread_test {
            _ if self.has_read || input.trim_ascii().is_empty() => {}
            Some(test) => self.has_other_answer |= test.answer != answer,
            None => self.unread_test = Some(TestCase { input: input.into(), answer: answer.into() }),
        }
    }
}

impl Jury<'_> {
    /// Returns an error if the oracle's answers so far cannot be trusted. Starts no process for a working oracle.
    pub fn verify_oracle(&self, worker: &mut Worker) -> Result<()> {
        let Some(oracle) = self.find_program(Role::Oracle) else { return Ok(()) };
        if !self.lock_oracle_evidence().has_unconfirmed_answer {
            return Ok(());
        }
        let mut jury = self.clone();
        (jury.start_mode, jury.oracle_timeout) = (StartMode::Warm, Some(PROBE_DURATION));
        if !jury.find_nonempty_answer(worker)? {
            return Err(JuryError::OraclePrintsNothing { title: oracle.title.clone() }.into());
        }
        if !self.is_input_used(worker)? {
            return Err(JuryError::OracleIgnoresInput { title: oracle.title.clone() }.into());
        }
        Ok(())
    }

    /// The right answer may be empty for all inputs so far, so this tries every stored case and generated inputs.
    fn find_nonempty_answer(&self, worker: &mut Worker) -> Result<bool> {
        let has_printed = || self.lock_oracle_evidence().has_printed;
        if has_printed() {
            return Ok(true);
        }
        let deadline = Instant::now() + PROBE_DURATION;
        let should_continue = || !has_printed() && Instant::now() < deadline;
        if let Some(directory) = &self.problem.directory
            && let Some(cases) = discard_jury_error(Cases::find(directory, worker.cancellation()))?
        {
            for case in cases.list.iter().take_while(|_| should_continue()) {
                discard_jury_error(self.solve_case(worker, &cases, case))?;
            }
        }
        let generator = self.problem.input_domain.create_generator(1, GeneratorHints::default());
        for round in (0..PROBE_ROUNDS).take_while(|_| should_continue()) {
            let input = match (self.find_program(Role::Generator), &generator) {
                (Some(_), _) => discard_jury_error(self.generate_input(worker, round))?,
                (None, Some(generator)) => generator.generate_input(round, PROBE_SIZE).map(|input| input.bytes),
                (None, None) => break,
            };
            if let Some(input) = input {
                discard_jury_error(self.solve_input(worker, input, &[]))?;
            }
        }
        Ok(has_printed())
    }

    /// Some file systems do not record reads, so a reproducible answer that changes with the input counts too.
    fn is_input_used(&self, worker: &mut Worker) -> Result<bool> {
        let (test, has_other_answer) = match &*self.lock_oracle_evidence() {
            OracleEvidence { has_read: false, unread_test: Some(test), has_other_answer, .. } => {
                (test.clone(), *has_other_answer)
            }
            _ => return Ok(true),
        };
        let mut gives_same_answer = |probe: &TestCase| -> Result<bool> {
            Ok(discard_jury_error(self.run_oracle(worker, probe))?.as_ref() == Some(&test.answer))
        };
        let empty_test = TestCase { input: Vec::new(), answer: Vec::new() };
        // An uninitialized variable can repeat its value by chance, so the answer is reproduced twice.
        Ok((has_other_answer || !gives_same_answer(&empty_test)?)
            && gives_same_answer(&test)?
            && gives_same_answer(&test)?)
    }
}

/// A probe may be invalid or too large for the oracle. A cancellation or an error of the machine is returned.
fn discard_jury_error<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error @ (Error::Cancelled(_) | Error::Io(_))) => Err(error),
        result => Ok(result.ok()),
    }
}
