//! Greedy descent through the shrink candidates of an input.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use common::Progress;
use common::event::Stage;
use harness::problem::{InputDomain, ShrinkCandidate, ShrinkCandidates, ValidatedInput};
use harness::workers::Workers;

use crate::config::MinimizationConfig;
use crate::error::{Error, Result};
use crate::findings::ShrinkStatus;

#[derive(Clone, Copy)]
pub struct ShrinkStats {
    pub status: ShrinkStatus,
    pub run_count: usize,
}

/// The sequence of steps does not depend on the number of workers.
pub struct Shrinker<'a> {
    config: &'a MinimizationConfig,
    /// The candidates of the current input. `None` once shrinking has ended.
    candidates: Option<ShrinkCandidates<'a>>,
    input_bytes: usize,
    deadline: Instant,
    tested_hashes: HashSet<blake3::Hash>,
    status: ShrinkStatus,
    progress: Option<Progress>,
}

impl<'a> Shrinker<'a> {
    pub fn new(config: &'a MinimizationConfig, domain: &'a dyn InputDomain, input: &[u8], budget: Duration) -> Self {
        Self {
            config,
            deadline: Instant::now() + budget,
            candidates: domain.generate_shrink_candidates(input),
            input_bytes: input.len(),
            tested_hashes: HashSet::new(),
            status: ShrinkStatus::Unsupported,
            progress: None,
        }
    }

    pub fn into_stats(self) -> ShrinkStats {
        ShrinkStats { status: self.status, run_count: self.tested_hashes.len() }
    }

    /// Moves to the first candidate for which `test_candidate` returns a value. Returns `None` at a local minimum
    /// or at the deadline.
    pub fn shrink_once<W: Send, T: Send>(
        &mut self,
        workers: &mut Workers<W>,
        test_candidate: impl Fn(&mut W, ValidatedInput) -> Result<Option<T>> + Sync,
    ) -> Result<Option<T>> {
        let Some(candidates) = self.candidates.take() else { return Ok(None) };
        let context = workers.context;
        let progress = &*self.progress.get_or_insert_with(|| context.start_stage(Stage::Shrinking, None));
        let (mut is_expired, mut new_hashes) = (false, Vec::new());
        let unexpired_candidates = candidates.take_while(|_| {
            is_expired = Instant::now() >= self.deadline;
            !is_expired
        });
        let new_candidates = unexpired_candidates.filter(|candidate| {
            let hash = blake3::hash(&candidate.input.bytes);
            self.tested_hashes.insert(hash).then(|| new_hashes.push(hash)).is_some()
        });
        let worker_count = if self.input_bytes > self.config.max_parallel_input_bytes { 1 } else { workers.pool.len() };
        let mut workers = Workers { context, pool: &mut workers.pool[..worker_count] };
        let step = workers.find(new_candidates, |worker, ShrinkCandidate { input, next_candidates }| {
            progress.complete_step();
            let input_bytes = input.bytes.len();
            Ok::<_, Error>(test_candidate(worker, input)?.map(|value| (value, input_bytes, next_candidates)))
        })?;
        context.check_cancelled()?;
        let Some((index, (value, input_bytes, generate_candidates))) = step else {
            self.status = if is_expired { ShrinkStatus::TimedOut } else { ShrinkStatus::Minimal };
            return Ok(None);
        };
        // Other workers may have started later candidates, whose results were discarded.
        for hash in &new_hashes[index + 1..] {
            self.tested_hashes.remove(hash);
        }
        (self.candidates, self.input_bytes) = (Some(generate_candidates()), input_bytes);
        Ok(Some(value))
    }
}

/// A jury program's failure on a candidate only excludes that candidate. Every other error propagates.
pub fn skip_on_jury_failure<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.is_jury_failure() => Ok(None),
        result => result.map(Some),
    }
}
