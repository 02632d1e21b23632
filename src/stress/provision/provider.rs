//! Distributes a batch of inputs over the workers.

use std::collections::{HashMap, HashSet};
use std::hash::BuildHasher;
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::time::Instant;

use common::{Progress, RunContext};
use foldhash::quality::FixedState;
use harness::problem::AnswerFile;
use harness::workers::Workers;

use super::oracle::{AdaptiveOracle, OracleIssue};
use super::source::{GenerationResult, InputId, InputSource};
use crate::config::StressConfig;
use crate::error::{Error, Result};
use crate::execution::GeneratedCase;

pub struct InputProvider<'a, W> {
    pub source: InputSource<'a, W>,
    pub oracle: AdaptiveOracle<'a, W>,
    /// The hashes of the inputs for which `run_batch` has returned a result.
    seen_hashes: HashSet<u64, FixedState>,
}

/// Why the workers stopped before the end of a batch.
enum Interruption {
    Break,
    Oracle(OracleIssue),
}

impl<'a, W: Send> InputProvider<'a, W> {
    pub fn new(config: &'a StressConfig, source: InputSource<'a, W>) -> Self {
        Self { oracle: AdaptiveOracle::new(config, &source), source, seen_hashes: HashSet::default() }
    }

    /// Starts a new phase, in which the inputs of earlier batches are not duplicates.
    pub fn clear_seen_inputs(&mut self) {
        self.seen_hashes.clear();
    }

    /// Maps `run_case` over the valid, distinct inputs of `batch`. Ends after the first `Break`, or before the first
    /// input whose deadline has passed. The results are in the order of `batch`, and do not depend on the worker count.
    pub fn run_batch<T: Send>(
        &mut self,
        batch: &[(InputId, Option<Instant>)],
        progress: Option<&Progress>,
        workers: &mut Workers<W>,
        run_case: impl Fn(&mut W, GeneratedCase) -> Result<ControlFlow<T, T>> + Sync,
    ) -> Result<Vec<GenerationResult<T>>> {
        let (context, mut results) = (workers.context, Vec::new());
        loop {
            let (pending_inputs, batch_results) = (&batch[results.len()..], Mutex::new(Vec::new()));
            let unexpired_inputs =
                pending_inputs.iter().take_while(|(_, deadline)| deadline.is_none_or(|time| Instant::now() < time));
            let first_indexes = Mutex::new(HashMap::<u64, usize, FixedState>::default());
            let interruption = workers.find(unexpired_inputs.enumerate(), |worker, (index, &(id, _))| {
                let mut input_hash = None;
                let is_new = |input: &[u8]| {
                    let hash = *input_hash.insert(self.hash_input(id, input));
                    let mut first_indexes = first_indexes.lock().unwrap();
                    !self.seen_hashes.contains(&hash) && index <= *first_indexes.entry(hash).or_insert(index)
                };
                let (result, interruption) = (self.run_input(worker, context, id, is_new, &run_case))
                    .map_err(|error| self.source.attach_id(error, id))?;
                if let Some(result) = result {
                    let is_duplicate = matches!(result, GenerationResult::Duplicate);
                    progress.filter(|_| !is_duplicate).inspect(|progress| progress.complete_step());
                    batch_results.lock().unwrap().push((index, input_hash, result));
                }
                Ok::<_, Error>(interruption)
            })?;
            let last_index = interruption.as_ref().map_or(usize::MAX, |(index, _)| *index);
            let mut batch_results = batch_results.into_inner().unwrap();
            batch_results.sort_unstable_by_key(|(index, ..)| *index);
            for (index, hash, result) in batch_results.into_iter().take_while(|(index, ..)| *index <= last_index) {
                // A duplicate has run if its worker overtook the original's. Only a `Break` keeps that result.
                let is_duplicate = hash.is_some_and(|hash| !self.seen_hashes.insert(hash)) && index != last_index;
                results.push(if is_duplicate { GenerationResult::Duplicate } else { result });
            }
            let Some((index, Interruption::Oracle(issue))) = interruption else { return Ok(results) };
            self.oracle.adjust_limits(pending_inputs[index].0, issue, workers)?;
        }
    }

    /// With per-group settings, one input can be a different test in each stored case.
    fn hash_input(&self, id: InputId, input: &[u8]) -> u64 {
        let is_grouped_case = matches!(id, InputId::Case(_)) && !self.source.executor.problem().groups.is_empty();
        FixedState::default().hash_one((input, is_grouped_case.then_some(id)))
    }

    fn run_input<T>(
        &self,
        worker: &mut W,
        context: &RunContext,
        id: InputId,
        is_new: impl FnOnce(&[u8]) -> bool,
        run_case: impl Fn(&mut W, GeneratedCase) -> Result<ControlFlow<T, T>>,
    ) -> Result<(Option<GenerationResult<T>>, Option<Interruption>)> {
        use GenerationResult::{Duplicate, InvalidCase, Rejected, Skipped, Valid};
        let input = match self.source.generate_input(worker, context, id, &self.oracle.limits, is_new)? {
            Valid(input) => input,
            Rejected => return Ok((Some(Rejected), None)),
            InvalidCase(reason) => return Ok((Some(InvalidCase(reason)), None)),
            Duplicate => return Ok((Some(Duplicate), None)),
            Skipped => return Ok((Some(Skipped), None)),
        };
        let (mut stored_case, mut answer_files) = (None, Vec::new());
        if let Some((cases, case)) = self.source.find_stored_case(id) {
            (stored_case, answer_files) = (Some(case), AnswerFile::read_all(cases, case)?);
        }
        let case = match self.oracle.create_case(worker, id, input, stored_case.map(|case| (case, &answer_files[..]))) {
            Err(error) if error.is_rejected_answer() => return Ok((Some(self.source.reject_input(id, &error)), None)),
            case => case?,
        };
        Ok(match case {
            Ok(Some(case)) => match run_case(worker, GeneratedCase { stored_case: stored_case.cloned(), ..case })? {
                ControlFlow::Continue(value) => (Some(Valid(value)), None),
                ControlFlow::Break(value) => (Some(Valid(value)), Some(Interruption::Break)),
            },
            Ok(None) => (Some(Skipped), None),
            Err(issue) => (None, Some(Interruption::Oracle(issue))),
        })
    }
}
