//! A pass that escapes local minima: it removes indices and changes the remaining values in the same step.

use std::sync::Arc;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::candidate::Candidate;
use super::remove::list_removals;
use super::search::EditSearch;
use super::values::Values;

/// The input sizes for which the pass runs. A random change rarely preserves the failure of a larger input.
const SIZE_RANGE: std::ops::RangeInclusive<usize> = 5..=200;
const TRIALS_PER_VALUE: usize = 12;
const MAX_TRIALS: usize = 300;

/// For failures that depend on a relation between the removed and the remaining values, such as a sum that equals `k`.
pub fn remove_and_perturb<'a>(candidate: &Candidate<'a>) -> Vec<EditSearch<'a>> {
    if candidate.started_large || !SIZE_RANGE.contains(&candidate.weight.size) {
        return Vec::new();
    }
    let removals: Arc<[_]> = list_removals(candidate).filter(|removal| removal.axis.len > 1).collect();
    let original_values = Values::from_candidate(candidate);
    let create_search = |trial: usize| {
        let (removals, original_values) = (removals.clone(), original_values.clone());
        EditSearch::from_edit(move || {
            let (rng, original) = (&mut ChaCha8Rng::seed_from_u64(trial as u64), &original_values.candidate);
            let removal = removals.choose(rng)?;
            let len = removal.axis.len;
            let mut keep_mask = vec![true; len];
            for _ in 0..*[1, 1, 2, len].choose(rng)? {
                keep_mask[rng.random_range(0..len)] = false;
            }
            let values = Values::from_candidate(&original.accept_if_smaller(removal.apply_mask(&keep_mask)?)?);
            // Variables are equally likely, so that a scalar beside a long list changes often.
            let var_ranges: Vec<_> = values.iter_var_ranges().collect();
            let mut changes = Vec::new();
            for _ in 0..*[1, 1, 2, 3].choose(rng)? {
                let indices = var_ranges.choose(rng)?.clone();
                let index = rng.random_range(indices);
                let other_number = *original_values.numbers.choose(rng)?;
                changes.push((index, perturb_value(&values, index, other_number, rng)));
            }
            values.apply_changes(changes)
        })
    };
    (0..MAX_TRIALS.min(TRIALS_PER_VALUE * candidate.weight.size)).map(create_search).collect()
}

fn perturb_value(values: &Values, index: usize, other_number: i64, rng: &mut ChaCha8Rng) -> i64 {
    let (number, (min, max)) = (values.numbers[index], values.get_range(index));
    let step = values.get_precision(index).saturating_mul(rng.random_range(1..=2));
    match rng.random_range(0..9) {
        0 => number.saturating_add(step),
        1 => number.saturating_sub(step),
        2 => number.saturating_add(other_number),
        3 => number.saturating_sub(other_number),
        4 => other_number,
        5 => number.saturating_mul(2),
        6 => number / 2,
        7 => [min, max][rng.random_range(0..2)],
        _ => rng.random_range(min..=max),
    }
}
