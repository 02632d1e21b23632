//! Shrinks a parsed input by repeating small passes until no pass makes progress.
//!
//! A pass returns edits. Each edit is an [`EditSearch`] for the largest change that preserves the failure.
//! Only candidates that are valid, and smaller according to [`order`], are yielded.

mod axis;
mod candidate;
mod labels;
mod order;
mod patterns;
mod perturb;
mod remove;
mod repair;
mod search;
mod simplify;
#[cfg(test)]
mod tests;
mod values;

use std::sync::Arc;

use self::candidate::Candidate;
use self::search::EditSearch;
use crate::analysis::VariableRoles;
use crate::model::{Format, Input};

type Pass = for<'a> fn(&Candidate<'a>) -> Vec<EditSearch<'a>>;

/// Ordered by expected reduction, largest first.
const PASSES: &[Pass] = &[
    remove::remove_pattern_units,
    remove::remove_halves,
    simplify::reset_halves,
    simplify::compress_values,
    remove::remove_ranges,
    remove::remove_and_compensate,
    simplify::reduce_counts,
    simplify::round_reals,
    simplify::reset_ranges,
    simplify::equalize_values,
    simplify::reduce_equal_values,
    simplify::scale_values,
    simplify::shift_values,
    simplify::reduce_each_value,
    remove::remove_subsets,
    simplify::drop_digits,
    simplify::try_small_values,
    simplify::reduce_pairs,
    simplify::swap_values,
    remove::swap_rows,
    perturb::remove_and_perturb,
];

/// An iterator over valid inputs smaller than a failing input, the most promising first.
///
/// Each item is itself a shrinker. If the item's [`input`](Self::input) also fails, continue with that item;
/// otherwise call `next` again. The input is minimal when the iterator ends. Inputs may repeat.
#[derive(Clone)]
pub struct Shrinker<'a> {
    best: Candidate<'a>,
    pass_index: usize,
    /// The cached edits of the current pass; `None` after `best` changes.
    edits: Option<Arc<[EditSearch<'a>]>>,
    edit_index: usize,
    search: Option<EditSearch<'a>>,
    size_before_pass: usize,
    /// Whether a candidate was accepted since the first pass began.
    made_progress: bool,
}

impl<'a> Shrinker<'a> {
    pub(crate) fn new(format: &'a Format, roles: &'a VariableRoles, input: Input) -> Self {
        let best = Candidate::new(format, roles, input);
        let size_before_pass = best.weight.size;
        Self { best, pass_index: 0, edits: None, edit_index: 0, search: None, size_before_pass, made_progress: false }
    }

    pub fn input(&self) -> &Input {
        &self.best.input
    }

    /// Returns [`Self::input`] with every second index of its longest lists removed, or `None` if that is invalid.
    pub fn halve_lists(&self) -> Option<Input> {
        remove::halve_long_axes(&self.best)
    }

    fn next_search(&mut self) -> Option<EditSearch<'a>> {
        loop {
            let pass = PASSES.get(self.pass_index)?;
            let edits = self.edits.get_or_insert_with(|| pass(&self.best).into());
            if let Some(edit) = edits.get(self.edit_index) {
                self.edit_index += 1;
                return Some(edit.clone());
            }
            (self.pass_index, self.edits, self.edit_index) = (self.pass_index + 1, None, 0);
            // Restart after a size reduction, which often enables further reductions and speeds up later passes.
            let has_shrunk = self.best.weight.size < self.size_before_pass;
            if has_shrunk || (self.pass_index == PASSES.len() && self.made_progress) {
                (self.pass_index, self.made_progress) = (0, false);
            }
            self.size_before_pass = self.best.weight.size;
        }
    }
}

impl Iterator for Shrinker<'_> {
    type Item = Self;

    fn next(&mut self) -> Option<Self> {
        loop {
            if let Some((best, search)) = self.search.as_mut().and_then(|search| search.next_candidate(&self.best)) {
                return Some(Self { best, search: Some(search), edits: None, made_progress: true, ..*self });
            }
            self.search = Some(self.next_search()?);
        }
    }
}
