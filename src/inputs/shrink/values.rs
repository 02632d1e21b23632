//! Flattens an input's numbers, enum values and characters into one list, so that each pass handles all three.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use super::candidate::Candidate;
use super::order;
use super::repair::repair_input;
use crate::model::{Input, Var, VarId};

/// All values except counts. Enum values are stored as indices, characters as indices into [`order::build_alphabet`].
pub struct Values<'a> {
    pub candidate: Candidate<'a>,
    pub numbers: Vec<i64>,
    columns: Vec<Column>,
}

struct Column {
    var: VarId,
    indices: Range<usize>,
    alphabet: Vec<char>,
    range: (i64, i64),
}

impl<'a> Values<'a> {
    pub fn from_candidate(candidate: &Candidate<'a>) -> Arc<Self> {
        let Candidate { format, input, .. } = candidate;
        let (mut numbers, mut columns) = (Vec::new(), Vec::new());
        for (var, definition) in format.vars.iter().enumerate() {
            let (start, alphabet) = (numbers.len(), order::build_alphabet(definition));
            let mut range = definition.range;
            if definition.is_text() {
                range = (0, alphabet.len() as i64 - 1);
                let get_rank = |character| alphabet.partition_point(order::is_simpler_than(character));
                let characters = input.texts(var).iter().flat_map(|text| text.chars());
                numbers.extend(characters.map(|character| get_rank(character) as i64));
            } else if !definition.is_hidden() && !candidate.roles.vars[var].is_count {
                numbers.extend(input.numbers(var));
            }
            if numbers.len() > start {
                columns.push(Column { var, indices: start..numbers.len(), alphabet, range });
            }
        }
        Arc::new(Self { candidate: candidate.clone(), numbers, columns })
    }

    /// Applies `(index, value)` changes and repairs the input. Returns `None` if the result is invalid.
    pub fn apply_changes(&self, changes: impl IntoIterator<Item = (usize, i64)>) -> Option<Input> {
        let mut numbers = self.numbers.clone();
        for (index, number) in changes {
            let (min, max) = self.get_range(index);
            numbers[index] = number.clamp(min, max);
        }
        let mut input = Input::clone(&self.candidate.input);
        for Column { var, indices, alphabet, .. } in &self.columns {
            let new_values = &numbers[indices.clone()];
            if new_values == &self.numbers[indices.clone()] {
                continue;
            }
            if alphabet.is_empty() {
                input.numbers_mut(*var).copy_from_slice(new_values);
                input.columns[*var].decimals.clear();
                continue;
            }
            let mut characters = new_values.iter().map(|&rank| alphabet[rank as usize]);
            for (row, &len) in self.candidate.input.numbers(*var).iter().enumerate() {
                input.set_text(*var, row, characters.by_ref().take(len as usize).collect());
            }
        }
        repair_input(self.candidate.format, input).ok()
    }

    /// Replaces each number at `indices` with `transform(number)`, as [`Self::apply_changes`] does.
    pub fn map_numbers(&self, indices: &[usize], transform: impl Fn(i64) -> i64) -> Option<Input> {
        self.apply_changes(indices.iter().map(|&index| (index, transform(self.numbers[index]))))
    }

    fn get_column(&self, index: usize) -> &Column {
        &self.columns[self.columns.partition_point(|column| column.indices.end <= index)]
    }

    pub fn get_var(&self, index: usize) -> &'a Var {
        &self.candidate.format.vars[self.get_column(index).var]
    }

    pub fn get_range(&self, index: usize) -> (i64, i64) {
        self.get_column(index).range
    }

    /// Returns the positional value of the last digit of the number at `index`.
    pub fn get_precision(&self, index: usize) -> i64 {
        order::get_precision(self.numbers[index], self.get_var(index).get_unit())
    }

    /// Returns the in-range value nearest to zero, preferring an integer.
    pub fn get_simplest_value(&self, index: usize) -> i64 {
        let ((min, max), unit) = (self.get_range(index), self.get_var(index).get_unit());
        let nearest_value = 0.clamp(min, max);
        let integer = (nearest_value / unit + (nearest_value % unit).signum()).saturating_mul(unit);
        if (min..=max).contains(&integer) { integer } else { nearest_value }
    }

    /// Returns the `indices` whose value is not already the simplest.
    pub fn filter_reducible_indices(&self, indices: impl IntoIterator<Item = usize>) -> Vec<usize> {
        indices.into_iter().filter(|&index| self.numbers[index] != self.get_simplest_value(index)).collect()
    }

    /// Returns the index range of each variable.
    pub fn iter_var_ranges(&self) -> impl Iterator<Item = Range<usize>> {
        self.columns.iter().map(|column| column.indices.clone())
    }

    /// Returns groups of possibly related indices: by kind, bounding count, range, table and variable.
    pub fn list_groups(&self) -> Vec<Vec<usize>> {
        let format = self.candidate.format;
        let iter_vars = || self.columns.iter().map(|column| column.var);
        let group_vars_by = |is_related: fn(&Var, &Var) -> bool| {
            iter_vars().map(move |lhs| {
                let lhs = &format.vars[lhs];
                let is_member = |rhs: &Var| lhs.kind == rhs.kind && is_related(lhs, rhs);
                iter_vars().filter(|&rhs| is_member(&format.vars[rhs])).collect()
            })
        };
        let groups = group_vars_by(|_, _| true)
            .chain(self.candidate.roles.vars.iter().map(|role| role.labels.clone()))
            .chain(group_vars_by(|lhs, rhs| lhs.range == rhs.range))
            .chain(group_vars_by(|lhs, rhs| lhs.table == rhs.table))
            .chain(iter_vars().map(|var| vec![var]));
        let mut seen_groups = HashSet::new();
        let list_indices = |group: Vec<VarId>| {
            let columns = self.columns.iter().filter(|column| group.contains(&column.var));
            Vec::from_iter(columns.flat_map(|column| column.indices.clone()))
        };
        let groups = groups.filter(|group| seen_groups.insert(group.clone())).map(list_indices);
        groups.filter(|indices| !indices.is_empty()).collect()
    }

    /// Returns the distinct values at `indices`, in ascending order.
    pub fn list_distinct_values(&self, indices: &[usize]) -> Vec<i64> {
        let mut numbers: Vec<_> = indices.iter().map(|&index| self.numbers[index]).collect();
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    }
}
