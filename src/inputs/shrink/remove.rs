//! Passes that remove tests, elements, vertices, rows, columns and characters, and update their count.

use std::ops::Range;
use std::sync::Arc;

use super::axis::Axis;
use super::candidate::Candidate;
use super::labels::Labels;
use super::patterns::list_removable_units;
use super::repair::repair_input;
use super::search::{EditSearch, Halving};
use crate::model::{Input, ROOT, TableId};
use crate::{generate, solver};

/// The maximum axis lengths for which every short run, and every pair, of indices is tried.
const MAX_LEN_FOR_RUNS: usize = 32;
const MAX_LEN_FOR_PAIRS: usize = 10;

pub fn remove_halves<'a>(candidate: &Candidate<'a>) -> Vec<EditSearch<'a>> {
    list_removals(candidate).map(|removal| removal.into_search(Halving::new_fast)).collect()
}

pub fn remove_ranges<'a>(candidate: &Candidate<'a>) -> Vec<EditSearch<'a>> {
    let create_halving = |len| Halving::new_full(len, candidate.get_search_width());
    list_removals(candidate).map(|removal| removal.into_search(create_halving)).collect()
}

/// Removes rows and increases the remaining values, for failures that depend on a sum or a large result.
pub fn remove_and_compensate<'a>(candidate: &Candidate<'a>) -> Vec<EditSearch<'a>> {
    let create_halving = |len| Halving::new_full(len, candidate.get_search_width() / 4);
    let list_searches = |compensation| {
        let removals = list_removals(candidate)
            .filter(|removal| removal.policy == LabelPolicy::Merge && !removal.axis.tables.is_empty());
        removals.map(move |removal| Removal { compensation: Some(compensation), ..removal }.into_search(create_halving))
    };
    [Compensation::Sum, Compensation::Max].into_iter().flat_map(list_searches).collect()
}

/// Removes indices that are only removable together, such as a pair of brackets.
pub fn remove_subsets<'a>(candidate: &Candidate<'a>) -> Vec<EditSearch<'a>> {
    let mut searches = Vec::new();
    for removal in list_removals(candidate).filter(|removal| removal.axis.len <= MAX_LEN_FOR_RUNS).map(Arc::new) {
        let len = removal.axis.len;
        let runs = (2..=3.min(len))
            .flat_map(|run_len| (0..=len - run_len).map(move |start| Vec::from_iter(start..start + run_len)));
        let pairs = (2..if len <= MAX_LEN_FOR_PAIRS { len } else { 0 })
            .flat_map(|last| (0..last - 1).map(move |first| vec![first, last]));
        searches.extend(runs.chain(pairs).map(|indices| {
            let keep_mask: Vec<_> = (0..len).map(|index| !indices.contains(&index)).collect();
            let removal = removal.clone();
            EditSearch::from_edit(move || removal.apply_mask(&keep_mask))
        }));
    }
    searches.truncate(4 * candidate.get_search_width());
    searches
}

/// Removes pairs of brackets, and repetitions within a match of a regular expression.
pub fn remove_pattern_units<'a>(candidate: &Candidate<'a>) -> Vec<EditSearch<'a>> {
    let Candidate { format, input, .. } = candidate;
    if format.iter_patterns().next().is_none() {
        return Vec::new();
    }
    let create_search = |removal: Removal<'a>| {
        let pattern = removal.axis.texts.iter().find_map(|&var| format.iter_text_patterns(var).next_back())?;
        let row = removal.axis.get_rows(format, input, format.vars[pattern.var].table).next()?;
        let units = list_removable_units(pattern, &input.texts(pattern.var)[row]);
        let halving = Halving::new_full(units.len(), candidate.get_search_width());
        Some(EditSearch::from_halving(halving, move |unit_mask| {
            let mut keep_mask = vec![true; removal.axis.len];
            for range in units.iter().zip(unit_mask).filter(|(_, is_kept)| !**is_kept).flat_map(|(unit, _)| unit) {
                keep_mask.get_mut(range.clone())?.fill(false);
            }
            removal.apply_mask(&keep_mask)
        }))
    };
    list_removals(candidate).filter_map(create_search).collect()
}

/// Removes every second index of each axis that has at least an eighth of the longest axis's length.
pub fn halve_long_axes(original: &Candidate) -> Option<Input> {
    let axes = Axis::list_axes(original);
    let max_len = axes.iter().map(|axis| axis.len).max()?;
    let mut candidate = original.clone();
    for Axis { count_var, scope, len, .. } in axes.into_iter().filter(|axis| axis.len * 8 >= max_len.max(16)) {
        // An earlier removal may have shortened this axis too.
        let is_same_axis = |axis: &Axis| (axis.count_var, axis.scope, axis.len) == (count_var, scope, len);
        let keep_mask: Vec<_> = (0..len).map(|index| index % 2 == 0).collect();
        let input = (list_removals(&candidate).filter(|removal| is_same_axis(&removal.axis)))
            .find_map(|removal| removal.apply_mask(&keep_mask));
        candidate = input.and_then(|input| candidate.accept_if_smaller(input)).unwrap_or(candidate);
    }
    (candidate.weight < original.weight).then(|| Arc::unwrap_or_clone(candidate.input))
}

/// Swaps adjacent rows so that the simpler row comes first.
pub fn swap_rows<'a>(candidate: &Candidate<'a>) -> Vec<EditSearch<'a>> {
    let Candidate { format, input, .. } = candidate.clone();
    let mut searches = Vec::new();
    for table in (0..format.tables.len()).filter(|&id| id != ROOT && input.count_rows(id) <= MAX_LEN_FOR_RUNS) {
        for row in 1..input.count_rows(table) {
            if input.get_parent_row(table, row - 1) == input.get_parent_row(table, row) {
                let input = input.clone();
                searches.push(EditSearch::from_edit(move || {
                    let mut rows = Vec::from_iter(0..input.count_rows(table));
                    rows.swap(row - 1, row);
                    repair_input(format, input.with_rows(format, table, &rows)).ok()
                }));
            }
        }
    }
    searches
}

/// How to handle a label whose index is removed. The format does not define a label's meaning, so each policy is tried.
#[derive(Clone, Copy, PartialEq)]
enum LabelPolicy {
    /// Redirect the label to a neighboring index.
    Merge,
    /// Remove the edge or query that contains the label.
    Drop,
    /// Leave the label unchanged if its value is still valid.
    Keep,
}

/// How the remaining values are increased: to preserve their sum, or to their maximum.
#[derive(Clone, Copy)]
enum Compensation {
    Sum,
    Max,
}

pub struct Removal<'a> {
    candidate: Candidate<'a>,
    pub axis: Axis,
    policy: LabelPolicy,
    compensation: Option<Compensation>,
}

pub fn list_removals<'a>(candidate: &Candidate<'a>) -> impl Iterator<Item = Removal<'a>> {
    Axis::list_axes(candidate).into_iter().flat_map(move |axis| {
        let labels = Labels { format: candidate.format, input: &candidate.input, axis: &axis };
        let can_drop = axis.labels.iter().any(|&var| labels.find_enclosing_list(var).is_some());
        let can_keep = !axis.labels.is_empty() && labels.iter_graphs().next().is_none();
        let policies = [(LabelPolicy::Merge, true), (LabelPolicy::Drop, can_drop), (LabelPolicy::Keep, can_keep)];
        let create_removal =
            move |(policy, _)| Removal { candidate: candidate.clone(), axis: axis.clone(), policy, compensation: None };
        policies.into_iter().filter(|policy| policy.1).map(create_removal)
    })
}

impl<'a> Removal<'a> {
    fn into_search(self, create_halving: impl Fn(usize) -> Halving) -> EditSearch<'a> {
        EditSearch::from_halving(create_halving(self.axis.len), move |keep_mask| self.apply_mask(keep_mask))
    }

    pub fn apply_mask(&self, keep_mask: &[bool]) -> Option<Input> {
        let (Candidate { format, input, .. }, axis) = (&self.candidate, &self.axis);
        let indices: Vec<_> = (0..keep_mask.len()).filter(|&index| keep_mask[index]).collect();
        let mut new_input = Input::clone(input);
        if let Some(count_var) = axis.count_var {
            if (indices.len() as i64) < format.vars[count_var].range.0 {
                return None;
            }
            new_input.numbers_mut(count_var)[axis.scope.1] = indices.len() as i64;
        }
        for &var in &axis.texts {
            for row in axis.get_rows(format, input, format.vars[var].table) {
                let characters = input.texts(var)[row].chars().enumerate();
                let kept_chars = characters.filter(|&(index, _)| keep_mask.get(index) != Some(&false));
                new_input.set_text(var, row, kept_chars.map(|(_, character)| character).collect());
            }
        }

        let labels = Labels { format, input, axis };
        let mut dropped_rows = Vec::new();
        if self.policy != LabelPolicy::Keep && !axis.labels.is_empty() {
            labels.renumber_labels(keep_mask, &mut new_input);
            if self.policy == LabelPolicy::Drop {
                dropped_rows = labels.find_dangling_rows(keep_mask);
            }
            dropped_rows.extend(labels.find_degenerate_rows(&new_input));
        }
        let changes_other_counts = dropped_rows.iter().any(|(table, _)| !axis.tables.contains(table));
        for &table in axis.tables.iter().filter(|&&table| labels.iter_graphs().all(|graph| graph.table != table)) {
            for parent_row in axis.get_rows(format, input, format.tables[table].parent) {
                let rows = list_dropped_rows(input.get_rows(table, parent_row), keep_mask, &indices);
                dropped_rows.extend(rows.map(|row| (table, row)));
            }
        }
        // Process inner tables first, so that the row indices of outer tables stay valid.
        for table in (0..format.tables.len()).rev() {
            let mut row_mask = vec![true; input.count_rows(table)];
            dropped_rows.iter().filter(|row| row.0 == table).for_each(|row| row_mask[row.1] = false);
            if row_mask.contains(&false) {
                let rows: Vec<_> = (0..row_mask.len()).filter(|&row| row_mask[row]).collect();
                new_input = new_input.with_rows(format, table, &rows);
            }
        }
        if changes_other_counts {
            solver::update_counts(format, &mut new_input);
        }
        if let Some(compensation) = self.compensation {
            let first_removed_index = keep_mask.iter().take_while(|&&is_kept| is_kept).count();
            axis.tables
                .iter()
                .for_each(|&table| self.compensate_values(&mut new_input, table, first_removed_index, compensation));
        }
        // Totals such as `count(s, "(") = n / 2` need new values, which only the generator can produce.
        repair_input(format, new_input)
            .map_or_else(|new_input| generate::repair_with_generator(format, self.candidate.roles, &new_input), Some)
    }

    /// Increases the remaining values of `table`, starting with the value before `first_removed_index`.
    fn compensate_values(
        &self,
        new_input: &mut Input,
        table: TableId,
        first_removed_index: usize,
        compensation: Compensation,
    ) {
        let (Candidate { format, input, .. }, axis) = (&self.candidate, &self.axis);
        for &var in &format.tables[table].vars {
            let definition = &format.vars[var];
            if !definition.is_number() || axis.labels.contains(&var) || self.candidate.roles.vars[var].is_count {
                continue;
            }
            let compute_sum = |input: &Input| -> i128 {
                let numbers = &input.numbers(var)[axis.get_rows(format, input, table)];
                numbers.iter().map(|&number| i128::from(number)).sum()
            };
            let mut deficit = match compensation {
                Compensation::Sum => compute_sum(input) - compute_sum(new_input),
                Compensation::Max => i128::MAX / 2,
            };
            let rows = axis.get_rows(format, new_input, table);
            let first_removed_index = first_removed_index.min(rows.len());
            let (prefix, suffix) = new_input.numbers_mut(var)[rows].split_at_mut(first_removed_index);
            for number in prefix.iter_mut().rev().chain(suffix) {
                let target = i128::from(*number) + deficit;
                *number = target.clamp(definition.range.0.into(), definition.range.1.into()) as i64;
                deficit = target - i128::from(*number);
            }
        }
    }
}

/// Returns the `rows` of one list that correspond to removed indices.
fn list_dropped_rows(rows: Range<usize>, keep_mask: &[bool], indices: &[usize]) -> impl Iterator<Item = usize> {
    let (start, row_count) = (rows.start, rows.len());
    rows.filter(move |row| match keep_mask.len().checked_sub(row_count) {
        // With `n - 1` rows, the first kept index has no row.
        Some(missing_count) => {
            let index = row - start + missing_count;
            !keep_mask[index] || indices.get(missing_count).is_none_or(|&first| index < first)
        }
        // With `2 * n` rows each index has two rows; with `n + 1` rows the last row has no index.
        None => keep_mask.get((row - start) / (row_count / keep_mask.len())) == Some(&false),
    })
}
