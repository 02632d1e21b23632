//! Generates a table's strings after their lengths are solved.

use foldhash::{HashMap, HashSet, HashSetExt};

use super::builder::{Failure, InputBuilder, Result, Scope};
use super::constraint_state::hash_terms;
use super::plan::SizeMode;
use super::text_generator::{TextGenerator, TextShape};
use crate::model::{Comparison, Expr, Kind, ROOT, TotalId, VarId};
use crate::solver::Evaluator;

/// The base number of regenerations per string; the limit increases with the row index.
const MAX_STRING_ATTEMPTS: usize = 200;
/// A prime, so that stepping by it visits the rank of every string of one length.
const RANK_STEP: u64 = 2_654_435_761;

/// For each row, an optional preselected string, which also determines the row's string length.
pub(super) type PresetTexts = Vec<Option<Vec<char>>>;

impl<'a> InputBuilder<'a> {
    pub fn create_text_generator(&mut self, var: VarId) -> TextGenerator<'a> {
        let Kind::Text(class) = &self.format.vars[var].kind else { unreachable!("`var` must be a string") };
        let shape = self.choose_style().text_shape.unwrap_or_else(|| TextShape::sample(self.rng));
        TextGenerator::new(self.rng, shape, class, self.plan.dictionary.get_words(var))
    }

    /// Preselects whole dictionary words if the generator's shape is `Dictionary`.
    pub fn choose_presets(&mut self, var: VarId, generator: &TextGenerator) -> PresetTexts {
        let (row_count, words) = (self.input.count_rows(self.format.vars[var].table), generator.words);
        let uses_presets = matches!(self.plan.size_mode, SizeMode::UpTo(_)) && !self.rng.sample_percent(25);
        if !uses_presets || generator.shape != TextShape::Dictionary || words.is_empty() {
            return Vec::new();
        }
        let first_word = &words[self.plan.word_index % words.len()];
        Vec::from_iter((0..row_count).map(|row| {
            let mut word =
                if row == 0 || self.rng.sample_percent(30) { first_word.clone() } else { self.rng.choose(words) };
            match self.rng.sample_index(10) {
                0 => word.extend(self.rng.choose(words)),
                1 => word.insert(self.rng.choose(&[0, word.len()]), generator.sample_char(self.rng)),
                2 if row_count > 1 => word = generator.mutate_text(self.rng, &String::from_iter(word)),
                _ => {}
            }
            Some(word)
        }))
    }

    pub fn generate_strings(&mut self, var: VarId, mut generator: TextGenerator<'a>, presets: PresetTexts) -> Result {
        let (format, table) = (self.format, self.format.vars[var].table);
        let scope = if self.rng.sample_percent(60) { ROOT } else { self.choose_style_scope(var) };
        let other_texts = (0..var).filter_map(|other_var| self.input.texts(other_var).last());
        let earlier_text = other_texts.max_by_key(|text| text.len()).cloned();
        let mut presets = presets.into_iter();
        let mut texts: Vec<String> = Vec::with_capacity(self.input.count_rows(table));
        for scope_row in 0..self.input.count_rows(scope) {
            if scope_row > 0 {
                generator = self.create_text_generator(var);
            }
            for row in self.get_rows(table, (scope, scope_row)) {
                let length = self.input.numbers(var)[row] as usize;
                let text = match presets.next().flatten() {
                    Some(mut preset) => {
                        generator.resize_text(self.rng, &mut preset, length);
                        preset
                    }
                    None => {
                        let recent_text = (row > 0).then(|| &texts[row - 1 - self.rng.sample_index(row.min(4))]);
                        let source = recent_text.or(earlier_text.as_ref());
                        generator.generate_text(self.rng, length, source.map(String::as_str))
                    }
                };
                texts.push(String::from_iter(text));
            }
        }
        self.input.columns[var].texts = texts;
        if self.plan.base.is_none() {
            self.apply_grid_patterns(var);
        }
        self.initialize_patterns(var, generator.shape);
        let totals = self.roles.tables[table].totals.iter().copied();
        let totals = totals.filter(|&total| self.get_counted_char(total, var).is_some());
        let (row_totals, outer_totals): (Vec<_>, Vec<_>) = totals.partition(|&id| format.totals[id].scope == table);
        self.plan_totals(&[&row_totals[..], &outer_totals].concat())?;
        self.repair_strings(var, &row_totals, &generator)?;
        let mut scopes: Vec<_> = outer_totals.iter().map(|&total| format.totals[total].scope).collect();
        scopes.dedup();
        // `connect_grids` restores the counts of a mutated grid without moving its walls.
        let mut grid_scopes = format.iter_patterns().filter(|(_, pattern)| pattern.var == var && pattern.is_grid());
        let grid_scope = grid_scopes.next().filter(|_| self.plan.base.is_some()).map(|(scope, _)| scope);
        scopes.retain(|&scope| Some(scope) != grid_scope);
        for scope in scopes {
            let totals = Vec::from_iter(outer_totals.iter().copied().filter(|&id| format.totals[id].scope == scope));
            for row in 0..self.input.count_rows(scope) {
                self.adjust_char_counts(var, &totals, (scope, row), generator.class);
                self.repair_patterns(var, (scope, row));
            }
        }
        self.sort_strings(var);
        Ok(())
    }

    /// Returns the character that `total` counts in `var`.
    fn get_counted_char(&self, total: TotalId, var: VarId) -> Option<char> {
        let [part] = &self.format.totals[total].parts[..] else { return None };
        let Expr::CharCount(counted_var, character) = part.terms[0] else { return None };
        (counted_var == var).then_some(character)
    }

    /// Regenerates each string until it satisfies the row's conditions and distinctness constraints.
    fn repair_strings(&mut self, var: VarId, totals: &[TotalId], generator: &TextGenerator) -> Result {
        let (format, table) = (self.format, self.format.vars[var].table);
        let (constraints, leaf) = (&self.roles.tables[table], Expr::Text(var));
        let conditions: Vec<_> = constraints.conditions.iter().filter(|expr| expr.contains_leaf(&leaf)).collect();
        let distinct_rules = constraints.structures.iter().map(|&rule| &format.rules[rule]).filter_map(|rule| {
            let structure = rule.as_structure().filter(|structure| structure.shape.is_distinct())?;
            let part = structure.parts.iter().find(|part| part.terms.contains(&leaf))?;
            Some((rule.table, &structure.parts, &part.terms))
        });
        let distinct_rules: Vec<_> = distinct_rules.collect();
        if conditions.is_empty() && distinct_rules.is_empty() && totals.is_empty() {
            return Ok(());
        }
        let mut seen_keys = HashSet::new();
        let mut evaluator = Evaluator::new(format, &self.input, &self.totals);
        for (index, &(scope, parts, _)) in distinct_rules.iter().enumerate() {
            for part in parts.iter().filter(|part| part.table < table) {
                for row in 0..self.input.count_rows(part.table) {
                    let evaluator = evaluator.seek(part.table, row);
                    seen_keys.insert((index, (evaluator.get_row(scope), hash_terms(evaluator, &part.terms))));
                }
            }
        }
        let fallback = TextGenerator::new(self.rng, TextShape::Random, generator.class, &[]);
        let mut next_ranks = HashMap::default();
        'rows: for row in 0..self.input.count_rows(table) {
            for attempt in 0..MAX_STRING_ATTEMPTS + 20 * row {
                self.adjust_char_counts(var, totals, (table, row), generator.class);
                self.repair_patterns(var, (table, row));
                let mut evaluator = Evaluator::new(format, &self.input, &self.totals);
                let evaluator = evaluator.seek(table, row);
                let rules = distinct_rules.iter();
                let keys = rules.map(|&(scope, _, terms)| (evaluator.get_row(scope), hash_terms(evaluator, terms)));
                let keys: Vec<_> = keys.enumerate().collect();
                let violated_condition = conditions.iter().find(|condition| !evaluator.can_be_true(condition));
                if violated_condition.is_none()
                    && !keys.iter().any(|key @ (_, (_, hash))| hash.is_some() && seen_keys.contains(key))
                {
                    seen_keys.extend(keys);
                    continue 'rows;
                }
                let length = self.input.numbers(var)[row] as usize;
                let required_text = violated_condition
                    .and_then(|condition| find_required_text(evaluator, condition, &leaf, self.rng.next_u64()));
                let mut text = match required_text {
                    Some(text) if attempt % 2 == 0 => text.chars().collect(),
                    _ if attempt < 3 => generator.mutate_text(self.rng, &self.input.texts(var)[row]),
                    // Unlike sampling, enumeration needs amortized constant time when few strings remain unused.
                    _ if violated_condition.is_none()
                        && let Some(count) = (generator.class.len() as u32).checked_pow(length as u32) =>
                    {
                        let rank = next_ranks.entry(length).or_insert_with(|| self.rng.sample_up_to(count.into()));
                        *rank = (*rank + RANK_STEP) % u64::from(count);
                        decode_rank(*rank, generator.class, length)
                    }
                    _ if attempt < 20 => fallback.sample_chars(self.rng, length),
                    _ => (0..length).map(|_| self.rng.choose(fallback.class)).collect(),
                };
                if attempt < 20 || text.len() != length {
                    generator.resize_text(self.rng, &mut text, length);
                }
                self.input.columns[var].texts[row] = String::from_iter(text);
                self.consume_steps(1 + length / 16, table)?;
            }
            return Err(Failure::from_var(format, var));
        }
        Ok(())
    }

    /// Replaces characters at random positions until each of `totals` is within its planned range.
    fn adjust_char_counts(&mut self, var: VarId, totals: &[TotalId], scope: Scope, class: &[char]) {
        if totals.is_empty() {
            return;
        }
        let rows = self.get_rows(self.format.vars[var].table, scope);
        let mut cells: Vec<char> = self.input.texts(var)[rows.clone()].iter().flat_map(|text| text.chars()).collect();
        // Entries are `(character, count, min, max)`.
        let counts = totals.iter().filter_map(|&total| {
            let (character, (min, max)) =
                (self.get_counted_char(total, var)?, self.totals[total][scope.1].to_bounds(1));
            Some((character, cells.iter().filter(|&&cell| cell == character).count() as i128, min, max))
        });
        let mut counts: Vec<_> = counts.collect();
        if counts.iter().all(|(_, count, min, max)| (min..=max).contains(&count)) {
            return;
        }
        let is_filler = |&character: &char| counts.iter().all(|entry| entry.0 != character);
        let mut fillers: Vec<char> = class.iter().copied().filter(is_filler).take(64).collect();
        let used_fillers: Vec<char> = cells.iter().copied().filter(|cell| fillers.contains(cell)).take(64).collect();
        fillers = if used_fillers.is_empty() { fillers } else { used_fillers };
        let mut indices: Vec<u32> = (0..cells.len() as u32).collect();
        self.rng.shuffle(&mut indices);
        // The first pass removes surplus characters; the second adds missing characters.
        let passes = [true, false].map(|is_removal| indices.iter().map(move |&index| (is_removal, index as usize)));
        for (is_removal, index) in passes.into_iter().flatten() {
            let old_entry = counts.iter().position(|entry| entry.0 == cells[index]);
            let get_limit = |entry: usize| if is_removal { counts[entry].3 } else { counts[entry].2 };
            let is_replaceable = old_entry.map_or(!is_removal, |entry| counts[entry].1 > get_limit(entry));
            let deficit_entry = counts.iter().position(|&(_, count, min, _)| count < min);
            let find_entry_below_max = || counts.iter().position(|&(_, count, _, max)| count < max);
            let new_entry = deficit_entry.or_else(|| find_entry_below_max().filter(|_| fillers.is_empty()));
            if !is_replaceable || !is_removal && deficit_entry.is_none() || new_entry.is_none() && fillers.is_empty() {
                continue;
            }
            cells[index] = new_entry.map_or_else(|| self.rng.choose(&fillers), |new_entry| counts[new_entry].0);
            old_entry.into_iter().for_each(|old_entry| counts[old_entry].1 -= 1);
            new_entry.into_iter().for_each(|new_entry| counts[new_entry].1 += 1);
        }
        let mut cells = cells.into_iter();
        for row in rows {
            let length = self.input.numbers(var)[row] as usize;
            self.input.columns[var].texts[row] = cells.by_ref().take(length).collect();
        }
    }

    /// Sorts whole rows by `var`, so that each string stays paired with the other values of its row.
    fn sort_strings(&mut self, var: VarId) {
        let (format, table) = (self.format, self.format.vars[var].table);
        for (scope, structure) in self.roles.tables[table].iter_structures(format) {
            if !structure.shape.is_order() || !structure.parts.iter().any(|part| part.terms == [Expr::Text(var)]) {
                continue;
            }
            let mut order: Vec<usize> = (0..self.input.count_rows(table)).collect();
            for scope_row in 0..self.input.count_rows(scope) {
                let rows = &mut order[self.get_rows(table, (scope, scope_row))];
                rows.sort_by_key(|&row| &self.input.texts(var)[row]);
                if structure.shape.is_descending() {
                    rows.reverse();
                }
            }
            for &other_var in &format.tables[table].vars {
                self.input.columns[other_var] = self.input.columns[other_var].select_rows(&order);
            }
        }
    }
}

/// Returns the string of `length` characters whose digits in base `class.len()` are `rank`.
fn decode_rank(rank: u64, class: &[char], length: usize) -> Vec<char> {
    let quotients = std::iter::successors(Some(rank as usize), |quotient| Some(quotient / class.len()));
    quotients.take(length).map(|quotient| class[quotient % class.len()]).collect()
}

/// Returns a text that `condition` equates with `leaf`, such as either alternative of `s = t or s = "none"`.
fn find_required_text(evaluator: &Evaluator, condition: &Expr, leaf: &Expr, random_bits: u64) -> Option<String> {
    match condition {
        Expr::Compare(Comparison::Equal, left, right) if **left == *leaf || **right == *leaf => {
            evaluator.eval_text(if **left == *leaf { right } else { left }).map(String::from)
        }
        Expr::Binary(_, left, right) => {
            let operands = if random_bits & 1 == 0 { [left, right] } else { [right, left] };
            operands.into_iter().find_map(|operand| find_required_text(evaluator, operand, leaf, random_bits >> 1))
        }
        _ => None,
    }
}
