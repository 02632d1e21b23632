//! Selects the distinct inputs of a generated sequence.

use std::collections::HashSet;
use std::hash::Hash;

use harness::workers::Workers;

use crate::error::Result;

/// The inputs are exhausted after this many consecutive duplicates, or two per distinct input if that is more.
pub const MIN_DUPLICATE_STREAK: usize = 100;
const MAX_BATCH_SIZE: usize = 4096;

/// Returns the first `count` indexes for which `generate_input` returns a new hash, each with its hash and value.
/// Returns fewer if the inputs are exhausted. An input in `existing_hashes` is returned too, but is not counted.
pub fn select_distinct_inputs<W: Send, H: Hash + Eq + Copy + Send, T: Send>(
    mut count: usize,
    existing_hashes: &HashSet<H>,
    workers: &mut Workers<W>,
    generate_input: impl Fn(&mut W, usize) -> Result<(H, T)> + Sync,
) -> Result<Vec<(usize, H, T)>> {
    let (mut inputs, mut seen_hashes, mut start_index) = (Vec::new(), HashSet::new(), 0);
    // The index at which the inputs are exhausted, unless a new input comes first.
    let mut end_index = MIN_DUPLICATE_STREAK;
    while inputs.len() < count && start_index < end_index {
        let batch = start_index..end_index.min(start_index + MAX_BATCH_SIZE.min(count - inputs.len()));
        start_index = batch.end;
        for (index, (hash, value)) in batch.clone().zip(workers.map(batch.collect(), &generate_input)?) {
            if seen_hashes.insert(hash) {
                count = count.saturating_add(existing_hashes.contains(&hash).into());
                inputs.push((index, hash, value));
                end_index = index + 1 + MIN_DUPLICATE_STREAK.max(2 * inputs.len());
            }
        }
    }
    Ok(inputs)
}

#[cfg(test)]
mod tests {
    use common::RunContext;

    use super::*;

    fn select_indexes(count: usize, worker_count: usize, compute_hash: fn(usize) -> usize) -> Vec<usize> {
        let workers = &mut Workers { context: &RunContext::default(), pool: &mut vec![(); worker_count] };
        let inputs =
            select_distinct_inputs(count, &HashSet::new(), workers, |_, index| Ok((compute_hash(index), ()))).unwrap();
        inputs.into_iter().map(|(index, ..)| index).collect()
    }

    #[test]
    fn skips_duplicates_until_inputs_are_exhausted() {
        for worker_count in [1, 4] {
            assert_eq!(select_indexes(3, worker_count, |index| index / 100), [0, 100, 200]);
            assert_eq!(select_indexes(3, worker_count, |index| index / 101), [0]);
            assert_eq!(select_indexes(1000, worker_count, |index| index % 3), [0, 1, 2]);
            assert_eq!(select_indexes(10_000, worker_count, |index| index), Vec::from_iter(0..10_000));
        }
    }
}
