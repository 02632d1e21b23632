//! Grows a suite's cases by mutation, if a validator rejects every large generated input.

use super::search::{Search, Stream};
use super::suite::{Case, MAX_CASES};
use crate::analysis::Size;
use crate::io;

/// Growth ends after this many consecutive attempts without a larger valid input.
const MAX_FAILED_ATTEMPTS: usize = 300;
/// Growth also ends after generating this many values in total.
const MAX_TOTAL_VALUES: u64 = 20_000_000;
/// How many of the largest grown inputs become cases.
const GROWN_CASE_COUNT: usize = 8;

impl Search {
    /// Adds grown inputs to `cases`, which are sorted by length, if all of them have under a tenth of the maximum size.
    /// Returns false if the largest case is still tiny.
    pub fn grow_cases<E>(
        &self,
        cases: &mut Vec<Case>,
        mut is_accepted: impl FnMut(&[u8]) -> Result<bool, E>,
    ) -> Result<bool, E> {
        let inputs = cases.iter().filter_map(|case| io::read_input(&self.format, &case.bytes).ok());
        let largest_input = inputs.max_by_key(|input| self.measure_size(input));
        let Some((mut parent, max_input)) = largest_input.zip(self.generate_max_input(0, Size::UNLIMITED)) else {
            return Ok(true);
        };
        let (mut size, max_size) = (self.measure_size(&parent), self.measure_size(&max_input));
        if size.value_count >= max_size.value_count / 10 {
            return Ok(true);
        }
        let (mut grown_cases, mut failure_count, mut total_values) = (Vec::new(), 0, 0);
        let mut rng = self.create_rng(Stream::Variant, 0);
        while failure_count < MAX_FAILED_ATTEMPTS
            && total_values < MAX_TOTAL_VALUES
            && size.value_count < max_size.value_count / 10 * 9
        {
            failure_count += 1;
            total_values += size.value_count;
            let Some(input) = self.grow_input(&parent, Size::UNLIMITED, &mut rng) else { continue };
            let (new_size, bytes) = (self.measure_size(&input), io::write_input(&self.format, &input));
            if new_size.value_count > size.value_count && is_accepted(&bytes)? {
                let purpose = format!("grown from a smaller case ({} values)", new_size.value_count);
                grown_cases.push(Case { bytes, purpose });
                grown_cases.drain(..grown_cases.len().saturating_sub(GROWN_CASE_COUNT));
                (parent, size, failure_count) = (input, new_size, 0);
            }
        }
        // The grown cases replace small cases at even intervals.
        let excess_count = (cases.len() + grown_cases.len()).saturating_sub(MAX_CASES);
        let interval = cases.len() / (excess_count + 1);
        (1..=excess_count).rev().for_each(|index| drop(cases.remove(index * interval)));
        cases.append(&mut grown_cases);
        cases.sort_by_key(|case| case.bytes.len());
        Ok(!size.is_tiny_for(max_size))
    }
}
