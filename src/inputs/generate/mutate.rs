//! Mutation: initializes values from an existing input, then applies random changes.

use std::iter;
use std::ops::Range;

use super::builder::{Columns, InputBuilder};
use super::plan::{Extension, Transform};
use super::random::SeededRng;
use super::string_columns::PresetTexts;
use super::text_generator::TextGenerator;
use crate::model::{Input, TableId, TableKind, VarId};

impl InputBuilder<'_> {
    /// Maps each new row of `table` to a row of `base`, or to `None`.
    pub fn map_base_rows(&mut self, table: TableId, base: &Input) {
        let definition = &self.format.tables[table];
        let mut base_rows = Vec::with_capacity(self.input.count_rows(table));
        for (parent_row, base_row) in self.base_rows[definition.parent].iter().enumerate() {
            let count = self.input.get_rows(table, parent_row).len();
            let old_rows = base_row.map_or(0..0, |base_row| base.get_rows(table, base_row));
            let (start, excess_count) = (base_rows.len(), old_rows.len().saturating_sub(count));
            // Removed rows are contiguous. Added rows are copies or newly generated.
            let offset = self.rng.sample_index(old_rows.len() - excess_count + 1);
            let gap_start = old_rows.start + self.rng.choose(&[offset, offset, old_rows.len() - excess_count]);
            base_rows.extend((old_rows.start..gap_start).chain(gap_start + excess_count..old_rows.end).map(Some));
            if let Some(Transform::Resize { extension, .. }) = self.plan.transform {
                if extension == Extension::Run && !old_rows.is_empty() {
                    let index = self.rng.sample_index(old_rows.len());
                    let copies = iter::repeat_n(Some(old_rows.start + index), count.saturating_sub(old_rows.len()));
                    let position = base_rows.len().min(start + index);
                    base_rows.splice(position..position, copies);
                    continue;
                }
                let copied_rows = if extension == Extension::Cycle { old_rows.clone() } else { 0..0 };
                let new_rows = copied_rows.cycle().map(Some).chain(iter::repeat(None));
                base_rows.extend(new_rows.take(count.saturating_sub(old_rows.len())));
                continue;
            }
            if self.plan.transform == Some(Transform::Rearrange(table)) {
                rearrange_items(self.rng, &mut base_rows[start..]);
            }
            for _ in old_rows.len()..count {
                let is_copy =
                    !old_rows.is_empty() && definition.kind != TableKind::Block && self.rng.sample_percent(60);
                base_rows.push(is_copy.then(|| old_rows.start + self.rng.sample_index(old_rows.len())));
            }
            if count > old_rows.len() && self.rng.sample_percent(50) {
                base_rows[start + offset..].rotate_right(count - old_rows.len());
            }
        }
        self.base_rows[table] = base_rows;
    }

    /// Samples how many of the plan's mutations apply to `var`.
    fn sample_mutation_count(&mut self, var: VarId) -> usize {
        let (var_count, mutation_count) = (self.format.vars.len(), self.plan.base.map_or(0, |(_, count)| count));
        let is_count = self.roles.vars[var].is_size && !self.format.vars[var].is_text();
        let count = (0..mutation_count).filter(|_| self.rng.sample_index(var_count) == 0).count();
        if is_count { count.min(1) } else { count }
    }

    /// Copies the column of `var` from `base`, then mutates the copy. Some mutations restore an initial value.
    pub fn mutate_numbers(&mut self, var: VarId, base: &Input, columns: &mut Columns) {
        let definition = &self.format.vars[var];
        let (column, is_size) = (&mut columns[var], self.roles.vars[var].is_size);
        let initial_values = column.clone();
        for (value, base_row) in column.iter_mut().zip(&self.base_rows[definition.table]) {
            let fallback =
                if is_size { base.numbers(var).first().copied().unwrap_or(definition.range.0) } else { *value };
            *value = base_row.map_or(fallback, |base_row| base.numbers(var)[base_row]);
        }
        self.transform_numbers(var, base, &initial_values, column);
        for _ in 0..self.sample_mutation_count(var) {
            let (row, other_row) = (self.rng.sample_index(column.len()), self.rng.sample_index(column.len()));
            let (old_value, step) = (column[row], self.rng.choose(&[1, definition.get_unit(), definition.get_unit()]));
            let new_value = match self.rng.sample_index(if is_size { 6 } else { 16 }) {
                0 | 1 => old_value.saturating_add(step),
                2 | 3 => old_value.saturating_sub(step),
                4 => old_value.saturating_mul(2),
                5 => old_value / 2,
                6 => std::mem::replace(&mut column[other_row], old_value),
                7 => column[other_row],
                8..11 => initial_values[row],
                11 => self.rng.choose(&[definition.range.0, definition.range.1, 0, old_value.saturating_neg()]),
                _ => self.derive_value(base, old_value, column),
            };
            column[row] = new_value.clamp(definition.range.0, definition.range.1);
        }
    }

    /// Returns a replacement for `old_value` of `column`: at or next to an operand, a sum, a product or a quotient.
    fn derive_value(&mut self, base: &Input, old_value: i64, column: &[i64]) -> i64 {
        let (a, b) = (self.sample_operand(base), self.sample_operand(base));
        let (old_value, offset) = (i128::from(old_value), self.rng.choose(&[0, 0, 0, -1, 1]));
        let others_sum = column.iter().map(|&value| i128::from(value)).sum::<i128>() - old_value;
        let quotient = a.checked_div(b).unwrap_or(a);
        let values =
            [a, a, a, old_value + a, old_value - a, old_value * a, a + b, a - b, a * b, quotient, a - others_sum];
        clamp_to_i64(self.rng.choose(&values) + offset)
    }

    /// Samples a literal, a value of `base`, or the sum of one of its variables.
    fn sample_operand(&mut self, base: &Input) -> i128 {
        let (literals, values) = (&self.plan.dictionary.numbers, base.numbers(self.rng.sample_index(base.var_count())));
        i128::from(match self.rng.sample_index(6) {
            0..3 if !literals.is_empty() => self.rng.choose(literals),
            3 | 4 if !values.is_empty() => self.rng.choose(values),
            _ => values.iter().copied().fold(0, i64::saturating_add),
        })
    }

    fn transform_numbers(&mut self, var: VarId, base: &Input, initial_values: &[i64], column: &mut [i64]) {
        let (definition, role) = (&self.format.vars[var], &self.roles.vars[var]);
        let clamp_value = |value: i128| clamp_to_i64(value).clamp(definition.range.0, definition.range.1);
        match self.plan.transform {
            Some(Transform::Affine { vars, factor, offset, is_partial }) if vars.contains(var) => {
                let rows = if is_partial { sample_run(self.rng, column.len()) } else { 0..column.len() };
                let map_value = |value: i64| clamp_value(i128::from(value) * i128::from(factor) + i128::from(offset));
                column[rows].iter_mut().for_each(|value| *value = map_value(*value));
            }
            Some(Transform::Resize { vars, percent, delta, .. }) if vars.contains(var) => {
                column.iter_mut().for_each(|size| *size = clamp_value(resize_value(*size, percent, delta)));
            }
            Some(Transform::Resize { .. }) if role.is_size => {}
            // Copies would violate the structure, which the initial values satisfy.
            Some(Transform::Resize { extension: Extension::Cycle | Extension::Run, .. })
                if column.len() > base.numbers(var).len()
                    && role.shapes.iter().any(|shape| shape.is_distinct() || shape.is_graph()) =>
            {
                column.copy_from_slice(initial_values);
            }
            Some(Transform::Resize { extension, .. }) if definition.is_number() => {
                let (table, old_values) = (definition.table, base.numbers(var));
                let Some((&min, &max)) = old_values.iter().min().zip(old_values.iter().max()) else { return };
                let new_rows = (0..column.len()).filter(|&row| self.base_rows[table][row].is_none());
                for (new_index, row) in new_rows.enumerate() {
                    let get_earlier = |distance: usize| Some(i128::from(column[row.checked_sub(distance)?]));
                    let value = match extension {
                        Extension::Pairs if new_index % 2 == 1 => get_earlier(1),
                        Extension::Shifted => {
                            get_earlier(old_values.len()).map(|value| value + i128::from(max) - i128::from(min) + 1)
                        }
                        Extension::Progression => {
                            // A new line of a matrix continues the columns.
                            let line = self.input.get_rows(table, self.input.get_parent_row(table, row));
                            let period = if self.base_rows[table][line.start].is_none() { line.len() } else { 1 };
                            get_earlier(period).map(|last| 2 * last - get_earlier(2 * period).unwrap_or(last))
                        }
                        _ => None,
                    };
                    column[row] = value.map_or(column[row], clamp_value);
                }
            }
            _ => {}
        }
    }

    fn transform_texts(&mut self, var: VarId, generator: &TextGenerator, presets: &mut PresetTexts) {
        let (definition, class) = (&self.format.vars[var], generator.class);
        let max_length = (self.plan.limit.value_count / presets.len() as u64).min(definition.range.1 as u64).max(1);
        let sizes = (0..=var).filter(|&size| size == var || self.roles.vars[size].sized_texts.contains(&var));
        let sizes: Vec<_> = sizes.collect();
        for text in presets.iter_mut().flatten().filter(|text| !text.is_empty()) {
            match self.plan.transform {
                Some(Transform::Affine { vars, offset, .. }) if vars.contains(var) => {
                    for character in text {
                        let index = class.binary_search(character).unwrap_or(0) as i128 + i128::from(offset);
                        *character = class[index.rem_euclid(class.len() as i128) as usize];
                    }
                }
                Some(Transform::Rearrange(table)) if table == definition.table && self.rng.sample_percent(50) => {
                    rearrange_items(self.rng, text);
                }
                Some(Transform::Resize { vars, percent, delta, extension })
                    if sizes.iter().any(|&size| vars.contains(size)) =>
                {
                    let length = resize_value(text.len() as i64, percent, delta).clamp(0, max_length.into());
                    extend_text(self.rng, generator, text, length as usize, extension);
                }
                _ => {}
            }
        }
    }

    pub fn mutate_texts(&mut self, var: VarId, base: &Input, generator: &TextGenerator) -> PresetTexts {
        let texts = base.texts(var);
        let copy_text = |base_row: &Option<usize>| Some(texts.get(base_row.unwrap_or(0))?.chars().collect());
        let mut presets: PresetTexts = self.base_rows[self.format.vars[var].table].iter().map(copy_text).collect();
        self.transform_texts(var, generator, &mut presets);
        for _ in 0..self.sample_mutation_count(var) {
            let (row, other_row) = (self.rng.sample_index(presets.len()), self.rng.sample_index(presets.len()));
            let old_text = String::from_iter(presets[self.rng.choose(&[row, row, row, other_row])].iter().flatten());
            presets[row] = Some(match self.rng.sample_index(6) {
                0 if !generator.words.is_empty() && !old_text.contains(' ') => self.rng.choose(generator.words),
                _ => generator.mutate_text(self.rng, &old_text),
            });
        }
        presets
    }
}

fn clamp_to_i64(value: i128) -> i64 {
    value.clamp(i64::MIN.into(), i64::MAX.into()) as i64
}

fn resize_value(size: i64, percent: i64, delta: i64) -> i128 {
    i128::from(size) * i128::from(100 + percent) / 100 + i128::from(delta)
}

/// Samples a non-empty range within `0..length`.
fn sample_run(rng: &mut SeededRng, length: usize) -> Range<usize> {
    let (first, last) = (rng.sample_index(length), rng.sample_index(length));
    first.min(last)..first.max(last) + 1
}

/// Swaps two items, or reverses, rotates, fills or overwrites a run.
fn rearrange_items<T: Copy>(rng: &mut SeededRng, items: &mut [T]) {
    if items.len() < 2 {
        return;
    }
    let run = if rng.sample_percent(25) { 0..items.len() } else { sample_run(rng, items.len()) };
    let (length, item) = (run.len(), rng.choose(items));
    match rng.sample_index(6) {
        0 | 1 => items.swap(run.start, run.end - 1),
        2 => items[run].reverse(),
        3 => items[run].rotate_left(rng.sample_index(length)),
        4 => items[run].fill(item),
        _ => items.copy_within(run, rng.sample_index(items.len() - length + 1)),
    }
}

/// Extends or truncates the non-empty `text` to `length` characters.
fn extend_text(rng: &mut SeededRng, generator: &TextGenerator, text: &mut Vec<char>, length: usize, mode: Extension) {
    let old_length = text.len();
    let (position, run_length) = match mode {
        Extension::Shifted => (0, length.saturating_sub(old_length) / 2),
        Extension::Run => (rng.sample_index(old_length), length.saturating_sub(old_length)),
        _ => (0, 0),
    };
    text.splice(position..position, iter::repeat_n(text[position], run_length));
    for index in text.len()..length {
        text.push(match mode {
            Extension::Pairs if (index - old_length) % 2 == 1 => text[index - 1],
            Extension::Random | Extension::Pairs => generator.sample_char(rng),
            Extension::Cycle => text[index - old_length],
            Extension::Shifted | Extension::Progression | Extension::Run => text[index - 1],
        });
    }
    text.truncate(length);
}
