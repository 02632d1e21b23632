//! Integer keys that collide in the hash tables of libstdc++ and CPython. Both hash an integer to itself.

use std::collections::HashSet;

/// The first bucket count above 500 of an `unordered_map`, and its successors, in three ranges of GCC versions.
pub(super) const BUCKET_COUNTS: [[i64; 10]; 3] = [
    [541, 1109, 2357, 5087, 10_273, 20_753, 42_043, 85_229, 172_933, 351_061],
    [709, 1493, 3209, 6427, 12_983, 26_267, 53_201, 107_897, 218_971, 444_487],
    [823, 1741, 3739, 7517, 15_173, 30_727, 62_233, 126_271, 256_279, 520_241],
];

/// Common values of `n`, each with the bucket count after `reserve(n)`.
pub(super) const RESERVED_BUCKET_COUNTS: [(i64, i64); 5] =
    [(50_000, 53_201), (100_000, 107_897), (200_000, 202_409), (300_000, 324_503), (500_000, 520_241)];

/// The sizes that CPython's `dict` and `set` both have when they are between a third and a half full.
const PYTHON_TABLE_SIZES: [i64; 3] = [1 << 17, 1 << 15, 1 << 13];
/// The number of adjacent slots that a `set` probes before each jump. A `dict` probes one.
const PYTHON_SET_RUN: i64 = 10;

/// Returns the largest of `bucket_counts` to which the table grows in the first half of `length` colliding keys.
pub(super) fn choose_bucket_count(bucket_counts: &[i64], length: usize, (lo, hi): (i64, i64)) -> Option<i64> {
    let is_reached = |pair: &&[i64]| ((hi - lo.max(0)) / pair[1] - 1).min(length as i64 / 2) > pair[0];
    bucket_counts.windows(2).rfind(is_reached).map(|pair| pair[1])
}

/// Returns multiples of `bucket_count`. When they are exhausted, distinct keys continue in the next bucket; otherwise
/// the keys repeat, so that the table does not grow.
pub(super) fn build_bucket_collisions(
    bucket_count: i64,
    length: usize,
    (lo, hi): (i64, i64),
    is_distinct: bool,
) -> Option<Vec<i64>> {
    let first_factor = (lo.max(1) - 1) / bucket_count + 1;
    let chain_length = (hi / bucket_count - first_factor).min(if is_distinct { i64::MAX } else { bucket_count - 1 });
    let get_key = |index: i64| match index / chain_length {
        bucket if is_distinct || bucket == 0 => (first_factor + index % chain_length) * bucket_count + bucket,
        // A new key is inserted at the front of its bucket, so the oldest keys are the slowest to find.
        _ => (first_factor + index % (chain_length / 4 + 1)) * bucket_count,
    };
    let has_enough_keys = chain_length > 0 && (!is_distinct || length as i64 / chain_length < bucket_count);
    has_enough_keys.then(|| (0..length as i64).map(get_key).collect())
}

/// Returns distinct keys, each of which collides at the bucket count that the table has when it is inserted.
pub(super) fn build_phased_collisions(bucket_counts: &[i64], length: usize, bounds: (i64, i64)) -> Option<Vec<i64>> {
    let (mut keys, mut used_keys) = (Vec::new(), HashSet::new());
    for &bucket_count in bucket_counts {
        let missing_count = length.min(bucket_count as usize) - keys.len();
        let candidates = build_bucket_collisions(bucket_count, missing_count, bounds, true).unwrap_or_default();
        keys.extend(candidates.into_iter().filter(|&key| used_keys.insert(key)));
    }
    keys.extend((bounds.0..=bounds.1).filter(|key| !used_keys.contains(key)).take(length - keys.len()));
    (keys.len() == length).then_some(keys)
}

/// Returns keys that occupy the probe sequence of one more key, followed by repetitions of that key.
pub(super) fn build_python_collisions(length: usize, (lo, hi): (i64, i64)) -> Option<Vec<i64>> {
    let size = PYTHON_TABLE_SIZES.into_iter().find(|&size| lo <= 1 && size < hi && size * 3 / 4 <= length as i64)?;
    let (key_count, repeated_key) = ((size as usize).min(length) / 2, size + 1);
    let (mut keys, mut is_occupied) = (Vec::new(), vec![false; size as usize]);
    let (mut slot, mut perturbation) = (1, repeated_key);
    while keys.len() < key_count {
        let run_length = if keys.len() < key_count / 2 { PYTHON_SET_RUN } else { 1 };
        let slots = (slot..size.min(slot + run_length))
            .filter(|&slot| !std::mem::replace(&mut is_occupied[slot as usize], true));
        keys.extend(slots.map(|slot| if slot == 0 { size } else { slot }));
        perturbation >>= 5;
        slot = (5 * slot + perturbation + 1) % size;
    }
    keys.resize(length, repeated_key);
    Some(keys)
}
