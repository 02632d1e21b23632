//! Passes that move values toward zero, individually or in groups of possibly related values.

use std::collections::BTreeSet;
use std::sync::Arc;

use dashu_int::ops::Gcd;

use super::candidate::Candidate;
use super::repair::repair_input;
use super::search::{Bisection, EditSearch, Halving};
use super::values::Values;
use crate::model::{Input, Kind};

/// The maximum value counts for which all pairs, and neighboring pairs, are tried.
const MAX_LEN_FOR_ALL_PAIRS: usize = 10;
const MAX_LEN_FOR_NEIGHBORS: usize = 40;

/// Creates a bisection over a number of steps.
type BisectionFactory = fn(u64) -> Bisection;

pub fn reset_halves<'a>(candidate: &Candidate<'a>) -> Vec<EditSearch<'a>> {
    reset_values(candidate, Halving::new_fast)
}

pub fn reset_ranges<'a>(candidate: &Candidate<'a>) -> Vec<EditSearch<'a>> {
    reset_values(candidate, |len| Halving::new_full(len, candidate.get_search_width()))
}

/// Sets contiguous ranges of each variable to its simplest value.
fn reset_values<'a>(candidate: &Candidate<'a>, create_halving: impl Fn(usize) -> Halving) -> Vec<EditSearch<'a>> {
    let values = Values::from_candidate(candidate);
    let create_search = |indices| {
        let (indices, values) = (values.filter_reducible_indices(indices), values.clone());
        EditSearch::from_halving(create_halving(indices.len()), move |keep_mask| {
            let reset_indices = indices.iter().zip(keep_mask).filter(|(_, is_kept)| !**is_kept);
            values.apply_changes(reset_indices.map(|(&index, _)| (index, values.get_simplest_value(index))))
        })
    };
    values.iter_var_ranges().map(create_search).collect()
}

/// Preserves only the order and signs of the values: `907 -52 88` becomes `2 -1 1`.
pub fn compress_values<'a>(candidate: &Candidate<'a>) -> Vec<EditSearch<'a>> {
    map_groups(candidate, |values, indices| {
        EditSearch::from_edit(move || {
            let (sorted_values, unit) = (values.list_distinct_values(&indices), values.get_var(indices[0]).get_unit());
            let get_rank = |number| sorted_values.partition_point(|&other| other < number) as i64;
            let min = indices.iter().map(|&index| values.get_simplest_value(index)).min()?;
            values.map_numbers(&indices, |number| {
                let (base_value, base_rank) = if number > 0 { (min.max(unit), get_rank(1)) } else { (0, get_rank(0)) };
                base_value.saturating_add((get_rank(number) - base_rank).saturating_mul(unit))
            })
        })
    })
}

/// Reduces counts that row removal cannot handle, such as the `n` of `a[2^n]`. Lists are truncated.
pub fn reduce_counts<'a>(candidate: &Candidate<'a>) -> Vec<EditSearch<'a>> {
    let format = candidate.format;
    let mut searches = Vec::new();
    for (var, definition) in format.vars.iter().enumerate() {
        if definition.kind != Kind::Integer || !candidate.roles.vars[var].is_count {
            continue;
        }
        for row in candidate.sample_evenly(0..candidate.input.count_rows(definition.table)) {
            let (input, min) = (candidate.input.clone(), definition.range.0);
            let step_count = input.numbers(var)[row].abs_diff(min);
            searches.push(EditSearch::from_bisection(Bisection::new_full(step_count), move |steps_left| {
                let mut new_input = Input::clone(&input);
                new_input.numbers_mut(var)[row] = min.saturating_add_unsigned(steps_left);
                repair_input(format, new_input).ok()
            }));
        }
    }
    searches
}

/// Rounds reals to fewer decimal digits.
pub fn round_reals<'a>(candidate: &Candidate<'a>) -> Vec<EditSearch<'a>> {
    let values = Values::from_candidate(candidate);
    let singletons = candidate.sample_evenly(0..values.numbers.len()).map(|index| vec![index]);
    let create_search = |indices: Vec<usize>| {
        let (values, unit) = (values.clone(), values.get_var(indices[0]).get_unit());
        let decimal_count = (unit / find_min_precision(&values, &indices)).ilog10();
        EditSearch::from_bisection(Bisection::new_full(decimal_count.into()), move |decimal_count| {
            let precision = unit / 10_i64.pow(decimal_count as u32);
            let add_half = |number: i64| number.saturating_add(number.signum() * (precision / 2));
            values.map_numbers(&indices, |number| add_half(number) / precision * precision)
        })
    };
    values.list_groups().into_iter().chain(singletons).map(create_search).collect()
}

/// Sets each group to its value of smallest magnitude, so that one search can reduce the whole group.
pub fn equalize_values<'a>(candidate: &Candidate<'a>) -> Vec<EditSearch<'a>> {
    map_groups(candidate, |values, indices| {
        EditSearch::from_edit(move || {
            let indices = values.filter_reducible_indices(indices.iter().copied());
            let numbers = indices.iter().map(|&index| values.numbers[index]);
            let min = numbers.min_by_key(|number| number.unsigned_abs())?;
            values.map_numbers(&indices, |_| min)
        })
    })
}

pub fn reduce_equal_values<'a>(candidate: &Candidate<'a>) -> Vec<EditSearch<'a>> {
    let values = Values::from_candidate(candidate);
    let mut sets: Vec<Vec<usize>> = Vec::new();
    for group in values.list_groups() {
        let mut indices = values.filter_reducible_indices(group);
        indices.sort_by_key(|&index| values.numbers[index]);
        let equal_sets = indices.chunk_by(|&a, &b| values.numbers[a] == values.numbers[b]);
        let equal_sets: Vec<_> = equal_sets.filter(|set| set.len() > 1).collect();
        for set in candidate.sample_evenly(equal_sets.into_iter()) {
            if !sets.iter().any(|other_set| other_set == set) {
                sets.push(set.to_vec());
            }
        }
    }
    sets.iter().map(|set| move_toward_zero(&values, set, Bisection::new_full)).collect()
}

/// Scales each group toward zero, preserving ratios.
pub fn scale_values<'a>(candidate: &Candidate<'a>) -> Vec<EditSearch<'a>> {
    map_groups(candidate, |values, indices| {
        let precision = find_min_precision(&values, &indices);
        let magnitudes = indices.iter().map(|&index| (values.numbers[index] / precision).unsigned_abs());
        let max = magnitudes.clone().max().unwrap_or(0);
        let divisor = magnitudes.filter(|&magnitude| magnitude > 0).reduce(Gcd::gcd).unwrap_or(1);
        let bisection = Bisection::with_probes(max, [max / divisor, max / 10, max / 2]);
        EditSearch::from_bisection(bisection, move |new_max| {
            let scale_number = |number| i128::from(number / precision) * i128::from(new_max) / i128::from(max);
            values.map_numbers(&indices, |number| scale_number(number) as i64 * precision)
        })
    })
}

/// Shifts each group toward zero, preserving differences.
pub fn shift_values<'a>(candidate: &Candidate<'a>) -> Vec<EditSearch<'a>> {
    map_groups(candidate, |values, indices| {
        let direction = -indices.iter().map(|&index| values.numbers[index].signum()).sum::<i64>();
        let moves = indices.iter().map(|&index| (index, direction.signum()));
        move_values(&values, moves.collect(), Bisection::new_fast)
    })
}

pub fn reduce_each_value<'a>(candidate: &Candidate<'a>) -> Vec<EditSearch<'a>> {
    map_values(candidate, |values, index| vec![move_toward_zero(values, &[index], Bisection::new_full)])
}

/// Tries the last digit, a tenth and the absolute value, for failures that depend on a remainder or ignore the sign.
pub fn drop_digits<'a>(candidate: &Candidate<'a>) -> Vec<EditSearch<'a>> {
    map_values(candidate, |values, index| {
        let number = values.numbers[index];
        let last_digit = number % values.get_var(index).get_unit().saturating_mul(10);
        let probes = [last_digit, number / 10, number.saturating_abs()].into_iter().filter(|&probe| probe != number);
        probes.map(|probe| assign_values(values, vec![(index, probe)])).collect()
    })
}

/// Tries small values directly, because bisection misses non-monotonic failures (factors, bit patterns).
pub fn try_small_values<'a>(candidate: &Candidate<'a>) -> Vec<EditSearch<'a>> {
    if candidate.started_large || candidate.weight.size > MAX_LEN_FOR_ALL_PAIRS {
        return Vec::new();
    }
    map_values(candidate, |values, index| {
        let (number, precision) = (values.numbers[index], values.get_precision(index));
        let magnitude = (number / precision).saturating_abs();
        let powers = (2..19).map(|exponent| 10_i64.pow(exponent));
        let suffixes = powers.clone().map(|power| magnitude % power);
        let small_values = 3..100 / candidate.weight.size as i64;
        let probes: BTreeSet<_> = small_values.chain(powers).chain(suffixes).collect();
        let probes = probes.range(..magnitude).map(|probe| number.signum() * probe * precision);
        probes.map(|probe| assign_values(values, vec![(index, probe)])).collect()
    })
}

/// Reduces pairs of values while preserving their difference or sum, or swaps them.
pub fn reduce_pairs<'a>(candidate: &Candidate<'a>) -> Vec<EditSearch<'a>> {
    let values = Values::from_candidate(candidate);
    let len = values.numbers.len();
    if len > MAX_LEN_FOR_NEIGHBORS {
        return Vec::new();
    }
    let mut searches = Vec::new();
    for first_index in values.filter_reducible_indices(0..len) {
        let definition = values.get_var(first_index);
        // The next value of the same variable, and the next variable in the same row.
        let neighbors = [first_index + 1, first_index + candidate.input.count_rows(definition.table)];
        for second_index in first_index + 1..len {
            let is_near = len <= MAX_LEN_FOR_ALL_PAIRS || neighbors.contains(&second_index);
            if !is_near || definition.kind != values.get_var(second_index).kind {
                continue;
            }
            let (lhs, rhs) = (values.numbers[first_index], values.numbers[second_index]);
            searches.push(move_toward_zero(&values, &[first_index, second_index], Bisection::new_fast));
            searches.push(assign_values(&values, vec![(first_index, rhs), (second_index, lhs)]));
            if definition.is_number() {
                let moves = vec![(first_index, -lhs.signum()), (second_index, lhs.signum())];
                searches.push(move_values(&values, moves, Bisection::new_fast));
            }
        }
    }
    searches
}

/// Swaps all occurrences of two values, which relabels two vertices or characters.
pub fn swap_values<'a>(candidate: &Candidate<'a>) -> Vec<EditSearch<'a>> {
    let values = Values::from_candidate(candidate);
    let mut searches = Vec::new();
    for indices in values.list_groups().iter().filter(|indices| indices.len() <= MAX_LEN_FOR_NEIGHBORS) {
        for &[lhs, rhs] in values.list_distinct_values(indices).array_windows() {
            let changes = indices.iter().filter_map(|&index| match values.numbers[index] {
                number if number == lhs => Some((index, rhs)),
                number if number == rhs => Some((index, lhs)),
                _ => None,
            });
            searches.push(assign_values(&values, changes.collect()));
        }
    }
    searches
}

fn map_groups<'a>(
    candidate: &Candidate<'a>,
    create_search: impl Fn(Arc<Values<'a>>, Vec<usize>) -> EditSearch<'a>,
) -> Vec<EditSearch<'a>> {
    let values = Values::from_candidate(candidate);
    let groups = values.list_groups().into_iter().filter(|indices| indices.len() > 1);
    groups.map(|indices| create_search(values.clone(), indices)).collect()
}

/// Applies `create_searches` to a sample of each variable's values, or to all values of a small input.
fn map_values<'a>(
    candidate: &Candidate<'a>,
    create_searches: impl Fn(&Arc<Values<'a>>, usize) -> Vec<EditSearch<'a>>,
) -> Vec<EditSearch<'a>> {
    let values = Values::from_candidate(candidate);
    let sample_indices = |indices| candidate.sample_evenly(values.filter_reducible_indices(indices).into_iter());
    values.iter_var_ranges().flat_map(sample_indices).flat_map(|index| create_searches(&values, index)).collect()
}

fn assign_values<'a>(values: &Arc<Values<'a>>, changes: Vec<(usize, i64)>) -> EditSearch<'a> {
    let values = values.clone();
    EditSearch::from_edit(move || values.apply_changes(changes.iter().copied()))
}

fn move_toward_zero<'a>(
    values: &Arc<Values<'a>>,
    indices: &[usize],
    create_bisection: BisectionFactory,
) -> EditSearch<'a> {
    let moves = indices.iter().map(|&index| (index, -values.numbers[index].signum()));
    move_values(values, moves.collect(), create_bisection)
}

/// Moves values up (1) or down (-1) by a common amount, until a value reaches zero or a bound.
fn move_values<'a>(
    values: &Arc<Values<'a>>,
    moves: Vec<(usize, i64)>,
    create_bisection: BisectionFactory,
) -> EditSearch<'a> {
    let indices: Vec<_> = moves.iter().map(|&(index, _)| index).collect();
    let (values, precision) = (values.clone(), find_min_precision(values, &indices));
    let count_steps = |&(index, direction): &(usize, i64)| {
        let (number, (min, max)) = (values.numbers[index], values.get_range(index));
        let end = match direction {
            0 => number,
            _ if direction == -number.signum() => 0.clamp(min, max),
            1 => max,
            _ => min,
        };
        number.abs_diff(end) / precision.unsigned_abs()
    };
    let step_count = moves.iter().map(count_steps).min().unwrap_or(0);
    EditSearch::from_bisection(create_bisection(step_count), move |steps_left| {
        let delta = i128::from(step_count - steps_left) * i128::from(precision);
        let move_value = |index: usize, sign: i64| i128::from(values.numbers[index]) + i128::from(sign) * delta;
        values.apply_changes(moves.iter().map(|&(index, direction)| (index, move_value(index, direction) as i64)))
    })
}

fn find_min_precision(values: &Values, indices: &[usize]) -> i64 {
    indices.iter().map(|&index| values.get_precision(index)).min().unwrap_or(1)
}
