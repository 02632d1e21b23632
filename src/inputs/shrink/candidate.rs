//! An input being shrunk, with its weight.

use std::sync::Arc;

use super::order::{Weight, iter_ranks};
use crate::analysis::VariableRoles;
use crate::model::{Format, Input};

/// The input to which a pass is applied.
#[derive(Clone)]
pub struct Candidate<'a> {
    pub format: &'a Format,
    pub roles: &'a VariableRoles,
    pub input: Arc<Input>,
    pub weight: Weight,
    /// Whether the original input was large and so already needs many runs. If set, low-yield passes are skipped.
    pub started_large: bool,
}

impl<'a> Candidate<'a> {
    pub fn new(format: &'a Format, roles: &'a VariableRoles, input: Input) -> Self {
        let weight = Weight::from_input(format, &input);
        Self { format, roles, input: Arc::new(input), weight, started_large: weight.size > 10_000 }
    }

    /// Returns `input` as a candidate if it is strictly smaller than `self`.
    pub fn accept_if_smaller(&self, input: Input) -> Option<Self> {
        let candidate = Self { started_large: self.started_large, ..Self::new(self.format, self.roles, input) };
        candidate.is_smaller_than(self).then_some(candidate)
    }

    /// Returns the maximum number of positions per pass. The limit decreases with `weight.size`, because large inputs
    /// are slow to run and their individual values are less informative.
    pub fn get_search_width(&self) -> usize {
        (20_000 / self.weight.size.max(1)).clamp(4, 64)
    }

    /// Returns at most [`Self::get_search_width`] evenly spaced `items`.
    pub fn sample_evenly<T>(&self, items: impl ExactSizeIterator<Item = T>) -> impl Iterator<Item = T> {
        let step = items.len().div_ceil(self.get_search_width()).max(1);
        items.step_by(step)
    }

    /// Compares by weight, then lexicographically by value rank.
    fn is_smaller_than(&self, other: &Self) -> bool {
        let compare_ranks = || iter_ranks(self.format, &self.input).cmp(iter_ranks(other.format, &other.input));
        self.weight.cmp(&other.weight).then_with(compare_ranks).is_lt()
    }
}
