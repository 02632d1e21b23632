//! Number distributions and list patterns that commonly expose bugs.

use super::random::SeededRng;
use crate::solver::Bounds;

/// How a value is sampled from its range.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Distribution {
    Uniform,
    /// Within this distance of zero, or of the bound nearest to zero.
    Small(i128),
    /// Like `Small`, with a separate random distance for each variable.
    SmallPerVar,
    /// Within this distance of the lower bound.
    Low(i128),
    High(i128),
    Extremes,
    /// Every bit length is equally likely.
    LogUniform,
    /// At or next to powers of two and ten, squares and cubes.
    Boundary,
    /// At or next to numbers extracted from the cases and programs.
    Dictionary,
    /// Within this distance of one random value.
    Cluster(i128),
    /// At or next to earlier values of the input, and their sums and differences.
    Derived,
    /// Small multiples of one number.
    Multiples,
    Mixed,
}

/// How the values of a list relate to each other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ListPattern {
    None,
    Constant,
    /// No duplicates, if the range is large enough.
    Distinct,
    /// At most this many distinct values.
    FewDistinct(usize),
    /// All values are equal except one.
    Outlier,
    Periodic,
    /// Each value occurs twice.
    Pairs,
    Progression,
    Palindrome,
    Ascending,
    Descending,
    NearlySorted,
    Zigzag,
    Bitonic,
}

impl Distribution {
    pub fn sample_small(rng: &mut SeededRng) -> Self {
        Self::Small(rng.choose(&[1, 2, 2, 3, 3, 5, 5, 5, 10, 10, 10, 20, 20, 30, 100, 100, 1000, 100_000]))
    }

    pub fn sample(rng: &mut SeededRng) -> Self {
        let small_range = Self::sample_small(rng);
        let width = rng.choose(&[0, 0, 1, 2, 5, 20]);
        rng.choose_weighted(&[
            (36, small_range),
            (16, Self::SmallPerVar),
            (14, Self::Uniform),
            (3, Self::Low(width)),
            (7, Self::High(width)),
            (6, Self::Extremes),
            (7, Self::LogUniform),
            (6, Self::Boundary),
            (4, Self::Dictionary),
            (3, Self::Cluster(width + 1)),
            (4, Self::Derived),
            (2, Self::Multiples),
            (7, Self::Mixed),
        ])
    }
}

impl ListPattern {
    pub fn sample(rng: &mut SeededRng) -> Self {
        let distinct_count = 2 + rng.sample_index(3);
        rng.choose_weighted(&[
            (54, Self::None),
            (6, Self::Distinct),
            (5, Self::Constant),
            (10, Self::FewDistinct(distinct_count)),
            (3, Self::Outlier),
            (2, Self::Periodic),
            (3, Self::Pairs),
            (3, Self::Progression),
            (2, Self::Palindrome),
            (6, Self::Ascending),
            (5, Self::Descending),
            (3, Self::NearlySorted),
            (2, Self::Zigzag),
            (2, Self::Bitonic),
        ])
    }
}

/// Restricts a range to within `width` of its value nearest to zero.
pub(crate) fn narrow_around_zero((lo, hi): Bounds, width: i128) -> Bounds {
    let center = 0.clamp(lo, hi);
    (lo.max(center - width), hi.min(center + width))
}

pub(crate) struct NumberGenerator<'a> {
    pub rng: &'a mut SeededRng,
    pub dictionary: &'a [i64],
    /// A sample of the values generated so far.
    pub recent_values: &'a [i64],
}

impl NumberGenerator<'_> {
    pub fn sample_values(&mut self, distribution: Distribution, bounds: Bounds, count: usize) -> Vec<i64> {
        let (lo, hi) = match distribution {
            Distribution::Uniform => bounds,
            Distribution::Small(width) => narrow_around_zero(bounds, width),
            Distribution::SmallPerVar => narrow_around_zero(bounds, 10),
            Distribution::Low(width) => (bounds.0, bounds.1.min(bounds.0 + width)),
            Distribution::High(width) => (bounds.0.max(bounds.1 - width), bounds.1),
            Distribution::Cluster(width) => {
                let center = self.rng.sample_range(bounds);
                (bounds.0.max(center - width), bounds.1.min(center + width))
            }
            _ => {
                let factor = 2 + self.rng.sample_log_uniform(bounds.0.abs().max(bounds.1.abs()) / 4);
                return (0..count).map(|_| self.sample_nonuniform(distribution, bounds, factor) as i64).collect();
            }
        };
        let (lo, width) = (lo as i64, (hi - lo) as u64);
        (0..count).map(|_| lo.wrapping_add_unsigned(self.rng.sample_up_to(width))).collect()
    }

    pub fn sample_value(&mut self, distribution: Distribution, bounds: Bounds) -> i128 {
        self.sample_values(distribution, bounds, 1)[0].into()
    }

    fn sample_nonuniform(&mut self, distribution: Distribution, bounds @ (lo, hi): Bounds, factor: i128) -> i128 {
        let rng = &mut *self.rng;
        let (max_magnitude, offset) = (lo.abs().max(hi.abs()), rng.choose(&[0, 0, -1, 1]));
        let magnitude = match distribution {
            Distribution::Extremes => return rng.choose(&[lo, hi, lo, hi, lo + 1, hi - 1, 0, offset]).clamp(lo, hi),
            Distribution::Mixed => {
                let distribution = Distribution::sample(rng);
                return self.sample_value(distribution, bounds);
            }
            Distribution::Dictionary if !self.dictionary.is_empty() => i128::from(rng.choose(self.dictionary)) + offset,
            Distribution::Derived if !self.recent_values.is_empty() => {
                let (a, b) = (i128::from(rng.choose(self.recent_values)), i128::from(rng.choose(self.recent_values)));
                let derived_value = rng.choose(&[a, a, a, -a, a + b, a - b, 2 * a, a / 2, a * b]) + offset;
                return if (lo..=hi).contains(&derived_value) { derived_value } else { a.clamp(lo, hi) };
            }
            Distribution::Multiples => factor * rng.sample_range((0, (max_magnitude / factor).min(12))),
            Distribution::Boundary | Distribution::Dictionary => sample_boundary(rng, max_magnitude) + offset,
            _ => rng.sample_log_uniform(max_magnitude),
        };
        let value = if lo < 0 && rng.sample_percent(50) { -magnitude } else { magnitude };
        let valid_value = [value, -value].into_iter().find(|value| (lo..=hi).contains(value));
        valid_value.unwrap_or_else(|| lo + rng.sample_log_uniform(hi - lo))
    }

    /// Samples `count` values that follow `pattern`.
    pub fn sample_list(
        &mut self,
        distribution: Distribution,
        pattern: ListPattern,
        bounds: Bounds,
        count: usize,
    ) -> Vec<i64> {
        let pool_size = match pattern {
            _ if count < 2 => return self.sample_values(distribution, bounds, count),
            ListPattern::Distinct if bounds.1 - bounds.0 >= count as i128 - 1 => {
                let mut values = self.sample_distinct(distribution, bounds, count);
                self.rng.shuffle(&mut values);
                return values;
            }
            ListPattern::Constant => 1,
            ListPattern::FewDistinct(distinct_count) => distinct_count,
            ListPattern::Outlier | ListPattern::Progression => 2,
            ListPattern::Periodic => 2 + self.rng.sample_index(4),
            ListPattern::Pairs | ListPattern::Palindrome => count.div_ceil(2),
            _ => count,
        };
        let mut pool = self.sample_values(distribution, bounds, pool_size);
        let rng = &mut *self.rng;
        match pattern {
            ListPattern::Constant | ListPattern::FewDistinct(_) => (0..count).map(|_| rng.choose(&pool)).collect(),
            ListPattern::Outlier => {
                let random_index = rng.sample_index(count);
                let outlier_index = rng.choose(&[0, count - 1, random_index]);
                pool[1] = if rng.sample_percent(50) { pool[1] } else { rng.choose(&[bounds.0, bounds.1]) as i64 };
                (0..count).map(|index| pool[usize::from(index == outlier_index)]).collect()
            }
            ListPattern::Periodic | ListPattern::Pairs => {
                pool = pool.into_iter().cycle().take(count).collect();
                if pattern == ListPattern::Pairs {
                    rng.shuffle(&mut pool);
                }
                pool
            }
            ListPattern::Palindrome => (0..count).map(|index| pool[index.min(count - 1 - index)]).collect(),
            ListPattern::Progression => {
                let (first, last) = (i128::from(pool[0]), i128::from(pool[1]));
                let step = (last - first) / (count as i128 - 1);
                let step = if step == 0 { (last - first).signum() } else { step };
                (0..count as i128).map(|index| (first + index * step).clamp(bounds.0, bounds.1) as i64).collect()
            }
            ListPattern::None | ListPattern::Distinct => pool,
            _ => {
                pool.sort_unstable();
                apply_pattern(rng, pattern, &mut pool);
                pool
            }
        }
    }

    /// Samples `count` distinct values in ascending order. The range must contain at least `count` values.
    pub fn sample_distinct(&mut self, distribution: Distribution, (lo, hi): Bounds, count: usize) -> Vec<i64> {
        if hi - lo < count as i128 {
            return (0..count as i128).map(|index| hi.min(lo + index) as i64).collect();
        }
        use Distribution::{High, Low, Small, SmallPerVar, Uniform};
        // Sampling with duplicates from a shorter range and adding each value's rank preserves these distributions.
        let adds_rank = matches!(distribution, Uniform | Small(_) | SmallPerVar | Low(_) | High(_));
        let max = if adds_rank { hi - (count as i128 - 1) } else { hi };
        let mut values = self.sample_values(distribution, (lo, max), count);
        values.sort_unstable();
        let mut lower_bound = lo;
        for (index, value) in values.iter_mut().enumerate() {
            let target = i128::from(*value) + if adds_rank { index as i128 } else { 0 };
            lower_bound = target.clamp(lower_bound, hi - (count - 1 - index) as i128) + 1;
            *value = (lower_bound - 1) as i64;
        }
        values
    }
}

/// Samples a power, square, cube or overflow threshold, typically at most `max`.
fn sample_boundary(rng: &mut SeededRng, max: i128) -> i128 {
    const LIMITS: [i128; 8] = [127, 255, 32_767, 46_341, 65_536, 1 << 31, 3_037_000_500, 1 << 53];
    let magnitude_limit =
        if rng.sample_percent(40) { rng.sample_range((0, max)) } else { rng.sample_log_uniform(max) }.max(1);
    match rng.sample_index(8) {
        0..3 => 1 << magnitude_limit.ilog2(),
        3 => 10_i128.pow(magnitude_limit.ilog10()),
        4 | 5 => magnitude_limit.isqrt().pow(2),
        6 => (1..=200).map(|root| root * root * root).take_while(|&cube| cube <= magnitude_limit).last().unwrap_or(1),
        _ => rng.choose(&LIMITS),
    }
}

/// Reorders ascending `values` by `pattern`. A pattern that defines no order shuffles them.
pub(crate) fn apply_pattern<T: Copy>(rng: &mut SeededRng, pattern: ListPattern, values: &mut [T]) {
    let count = values.len();
    let interleave_index = |index: usize| if index.is_multiple_of(2) { index / 2 } else { count - 1 - index / 2 };
    match pattern {
        _ if count < 2 => {}
        ListPattern::Ascending | ListPattern::Progression => {}
        ListPattern::Descending => values.reverse(),
        ListPattern::NearlySorted if rng.sample_percent(30) => values.rotate_left(rng.sample_index(count)),
        ListPattern::NearlySorted => values.swap(rng.sample_index(count), rng.sample_index(count)),
        ListPattern::Zigzag => {
            let sorted_values = values.to_vec();
            values.iter_mut().enumerate().for_each(|(index, value)| *value = sorted_values[interleave_index(index)]);
        }
        ListPattern::Bitonic => {
            let (sorted_values, is_valley) = (values.to_vec(), rng.sample_percent(40));
            for (index, value) in sorted_values.into_iter().enumerate() {
                values[interleave_index(if is_valley { count - 1 - index } else { index })] = value;
            }
        }
        _ => rng.shuffle(values),
    }
}

/// Scales `values` toward one bound until their sum is `target`, preserving order and, if `is_distinct`, distinctness.
pub(crate) fn scale_to_sum(values: &mut [i64], (lo, hi): Bounds, target: i128, is_distinct: bool) -> Option<()> {
    let sum: i128 = values.iter().map(|&value| i128::from(value)).sum();
    let (bound, direction) = if sum > target { (lo, 1) } else { (hi, -1) };
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by_key(|&index| i128::from(values[index]) * direction);
    let get_baseline = |rank: usize| bound + direction * if is_distinct { rank as i128 } else { 0 };
    let baseline_sum: i128 = (0..values.len()).map(get_baseline).sum();
    let (current_excess, target_excess) = ((sum - baseline_sum) * direction, (target - baseline_sum) * direction);
    if sum == target || target_excess < 0 || target_excess.checked_mul(hi - lo).is_none() {
        return None;
    }
    let mut remainder = target_excess;
    for (rank, &index) in order.iter().enumerate() {
        let distance =
            ((i128::from(values[index]) - get_baseline(rank)) * direction).checked_mul(target_excess)? / current_excess;
        values[index] = (get_baseline(rank) + distance * direction) as i64;
        remainder -= distance;
    }
    for &index in order.iter().rev().take(remainder.max(0) as usize) {
        values[index] = values[index].saturating_add(direction as i64);
    }
    Some(())
}
