//! Searches for the largest edit that preserves a failure, using few runs.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use super::candidate::Candidate;
use crate::model::Input;

/// Returns the edited input, or `None` if the result is invalid.
type Edit<'a, T> = Arc<dyn Fn(&T) -> Option<Input> + Send + Sync + 'a>;

#[derive(Clone)]
pub enum EditSearch<'a> {
    /// The edit receives a mask of the indices to leave unchanged.
    Subset(Halving, Edit<'a, [bool]>),
    /// The edit receives the remaining distance to its target, in steps.
    Distance(Bisection, Edit<'a, u64>),
}

impl<'a> EditSearch<'a> {
    pub fn from_edit(edit: impl Fn() -> Option<Input> + Send + Sync + 'a) -> Self {
        Self::from_bisection(Bisection::new_fast(1), move |_| edit())
    }

    pub fn from_halving(halving: Halving, edit: impl Fn(&[bool]) -> Option<Input> + Send + Sync + 'a) -> Self {
        Self::Subset(halving, Arc::new(edit))
    }

    pub fn from_bisection(bisection: Bisection, edit: impl Fn(u64) -> Option<Input> + Send + Sync + 'a) -> Self {
        Self::Distance(bisection, Arc::new(move |&steps_left| edit(steps_left)))
    }

    /// Returns the next candidate and the search to continue with if the candidate fails. Otherwise `self` continues.
    pub fn next_candidate(&mut self, best: &Candidate<'a>) -> Option<(Candidate<'a>, Self)> {
        let accept_input = |input: Option<Input>| best.accept_if_smaller(input?);
        loop {
            match self {
                Self::Subset(halving, edit) => {
                    let next_search = halving.next_trial()?;
                    if let Some(candidate) = accept_input(edit(&next_search.to_keep_mask())) {
                        return Some((candidate, Self::Subset(next_search, edit.clone())));
                    }
                }
                Self::Distance(bisection, edit) => {
                    let (probe, Range { start, end }) = (bisection.next_probe()?, bisection.step_range.clone());
                    // Valid values may be sparse, as primes are, so also test the values after `probe`.
                    for steps_left in (probe..end).take(best.get_search_width() / 2) {
                        bisection.step_range.start = steps_left + 1;
                        if let Some(candidate) = accept_input(edit(&steps_left)) {
                            let next_search = Bisection { step_range: start..probe, probes: None };
                            return Some((candidate, Self::Distance(next_search, edit.clone())));
                        }
                    }
                }
            }
        }
    }
}

/// Applies an edit to all indices, then to each half, recursively.
#[derive(Clone)]
pub struct Halving {
    len: usize,
    applied_ranges: Vec<Range<usize>>,
    /// Ranges to which the edit cannot be applied in full, longest first.
    pending_ranges: VecDeque<Range<usize>>,
    next_step: HalvingStep,
    /// The maximum length of `pending_ranges`.
    max_pending: usize,
    /// Whether exceeding `max_pending` ends the search instead of dropping the excess ranges.
    stops_early: bool,
}

#[derive(Clone, Copy)]
enum HalvingStep {
    All,
    SecondHalf,
    FirstHalf,
}

impl Halving {
    /// Creates a search that ends once `pending_ranges` reaches 5 entries.
    pub fn new_fast(len: usize) -> Self {
        Self { stops_early: true, ..Self::new_full(len, 5) }
    }

    pub fn new_full(len: usize, max_pending: usize) -> Self {
        let (applied_ranges, pending_ranges) = Default::default();
        Self { len, applied_ranges, pending_ranges, next_step: HalvingStep::All, max_pending, stops_early: false }
    }

    fn to_keep_mask(&self) -> Vec<bool> {
        let mut keep_mask = vec![true; self.len];
        self.applied_ranges.iter().for_each(|range| keep_mask[range.clone()].fill(false));
        keep_mask
    }

    /// Returns the search with one more range applied, and updates `self` for the case that this trial is rejected.
    fn next_trial(&mut self) -> Option<Self> {
        if let HalvingStep::All = self.next_step {
            self.next_step = HalvingStep::SecondHalf;
            let next_search = self.with_applied_range(0..self.len, 0..0);
            self.push_pending(0..self.len);
            return (self.len > 0).then_some(next_search);
        }
        let Range { start, end } = self.pending_ranges.pop_front()?;
        let middle = start.midpoint(end);
        if let HalvingStep::SecondHalf = self.next_step {
            let next_search = self.with_applied_range(middle..end, start..middle);
            self.next_step = HalvingStep::FirstHalf;
            self.pending_ranges.push_front(start..end);
            return Some(next_search);
        }
        self.next_step = HalvingStep::SecondHalf;
        let next_search = self.with_applied_range(start..middle, middle..end);
        self.push_pending(start..middle);
        if self.pending_ranges.len() < self.max_pending {
            self.push_pending(middle..end);
        } else if self.stops_early {
            self.pending_ranges.clear();
        }
        Some(next_search)
    }

    /// Applies `half`. The whole range was rejected, so `other_half` is queued without a trial.
    fn with_applied_range(&self, half: Range<usize>, other_half: Range<usize>) -> Self {
        let mut next_search = self.clone();
        next_search.applied_ranges.push(half);
        next_search.push_pending(other_half);
        next_search
    }

    fn push_pending(&mut self, range: Range<usize>) {
        if range.len() > 1 {
            self.pending_ranges.push_back(range);
        }
    }
}

/// Tests each of `probes`, then bisects below the first accepted probe.
#[derive(Clone)]
pub struct Bisection {
    /// The step counts not yet excluded.
    step_range: Range<u64>,
    /// In descending order. `None` after a probe is accepted.
    probes: Option<Vec<u64>>,
}

impl Bisection {
    pub fn with_probes(step_count: u64, probes: impl Into<Vec<u64>>) -> Self {
        let mut probes = probes.into();
        probes.sort_unstable_by(|a, b| b.cmp(a));
        Self { step_range: 0..step_count, probes: Some(probes) }
    }

    /// Probes the full `step_count`, then a single step.
    pub fn new_fast(step_count: u64) -> Self {
        Self::with_probes(step_count, [0, step_count.saturating_sub(1)])
    }

    /// Adds intermediate probes, including a two-step move, which preserves parity.
    pub fn new_full(step_count: u64) -> Self {
        let probes = [0, 1, 2, step_count / 2, step_count.saturating_sub(2), step_count.saturating_sub(1)];
        Self::with_probes(step_count, probes)
    }

    fn next_probe(&mut self) -> Option<u64> {
        let Range { start, end } = self.step_range;
        let probe = match &mut self.probes {
            Some(probes) => std::iter::from_fn(|| probes.pop()).find(|&probe| probe >= start)?,
            // Small values are more likely, so use the geometric mean to find the magnitude first.
            None if end / 4 > start => start.max(1).isqrt() * end.isqrt(),
            None => start.midpoint(end),
        };
        self.step_range.contains(&probe).then_some(probe)
    }
}
