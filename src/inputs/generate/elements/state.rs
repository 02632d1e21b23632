//! The input under repair. Every write keeps the cached aggregates up to date.

use foldhash::HashMap;

use super::dependencies::{Use, list_uses};
use super::{Goal, find_distinct_var};
use crate::generate::random::SeededRng;
use crate::model::{Binding, ElementRule, Format, Input, Kind, TableId, VarId};
use crate::solver::{AggregateCache, Cell, ElementEvaluator, Evaluator, locate_char};

/// The content of a cell: a stored number, the index of a character in its class, or a whole string.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Content {
    Number(i64),
    Text(String),
}

/// Writes that are applied together.
pub(super) type Move = Vec<(Cell, Content)>;

/// One binding of one rule.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Instance {
    pub rule: usize,
    pub binding: Binding,
}

pub(super) struct Repairer<'a> {
    pub format: &'a Format,
    pub input: &'a mut Input,
    pub rules: &'a [ElementRule],
    pub rng: &'a mut SeededRng,
    pub goal: Goal,
    /// Indexed by rule.
    pub caches: Vec<AggregateCache>,
    /// Indexed by variable, like `is_mutable` and `distinct_scopes`.
    pub uses: Vec<Vec<Use<'a>>>,
    pub is_mutable: Vec<bool>,
    /// The table under each row of which the variable's values differ.
    distinct_scopes: Vec<Option<TableId>>,
    /// The row of each value of a distinct variable, keyed by variable, scope row and value.
    value_rows: HashMap<(VarId, usize, i64), usize>,
    pub value_count: usize,
    pub step_count: usize,
    /// Whether the current sweep runs from the last binding to the first.
    pub is_backward: bool,
    /// Whether a new value is sampled from beyond the nearest one that would do.
    pub spreads_values: bool,
}

impl<'a> Repairer<'a> {
    pub fn new(
        format: &'a Format,
        input: &'a mut Input,
        rules: &'a [ElementRule],
        is_mutable: Vec<bool>,
        rng: &'a mut SeededRng,
        goal: Goal,
    ) -> Self {
        let mut distinct_scopes = vec![None; format.vars.len()];
        for (var, rule) in format.rules.iter().filter_map(|rule| Some((find_distinct_var(format, rule)?, rule))) {
            distinct_scopes[var] = Some(rule.table.min(distinct_scopes[var].unwrap_or(rule.table)));
        }
        let count_values = |var| input.numbers(var).len() + input.texts(var).iter().map(String::len).sum::<usize>();
        Self {
            value_count: (0..format.vars.len()).map(count_values).sum(),
            caches: rules.iter().map(AggregateCache::new).collect(),
            uses: list_uses(format, rules),
            value_rows: HashMap::default(),
            spreads_values: rng.sample_percent(70),
            step_count: 0,
            is_backward: false,
            format,
            input,
            rules,
            rng,
            goal,
            is_mutable,
            distinct_scopes,
        }
    }

    pub fn create_evaluator(&mut self, rule: usize) -> ElementEvaluator<'_, '_> {
        ElementEvaluator { format: self.format, input: self.input, cache: &mut self.caches[rule] }
    }

    pub fn is_violated(&mut self, Instance { rule, binding }: &Instance) -> bool {
        let condition = &self.rules[*rule].condition;
        self.create_evaluator(*rule).is_violated(condition, binding)
    }

    pub fn read(&self, cell: Cell) -> Content {
        match (self.format.vars[cell.var].as_class(), cell.char_index) {
            (Some(class), Some(index)) => {
                let text = &self.input.texts(cell.var)[cell.row][locate_char(self.format, self.input, cell, index)];
                Content::Number(class.partition_point(|&other| Some(other) < text.chars().next()) as i64)
            }
            (Some(_), None) => Content::Text(self.input.texts(cell.var)[cell.row].clone()),
            (None, _) => Content::Number(self.input.numbers(cell.var)[cell.row]),
        }
    }

    /// Returns the range of the numbers that `cell` may contain.
    pub fn get_bounds(&self, cell: Cell) -> (i64, i64) {
        let var = &self.format.vars[cell.var];
        if let Kind::Text(class) = &var.kind {
            return (0, class.len() as i64 - 1);
        }
        if var.lower.collect_vars().is_empty() && var.upper.collect_vars().is_empty() {
            return var.range;
        }
        let bounds = Evaluator::new(self.format, self.input, &[]).seek(var.table, cell.row).eval_bounds(cell.var);
        let bounds = bounds.map(|bounds| bounds.to_bounds(var.get_unit())).filter(|(lo, hi)| lo <= hi);
        bounds.map_or(var.range, |(lo, hi)| (lo as i64, hi as i64))
    }

    /// Writes `content` without updating any cache.
    pub fn store(&mut self, cell: Cell, content: Content) {
        match (content, self.format.vars[cell.var].as_class().zip(cell.char_index)) {
            (Content::Text(text), _) => self.input.set_text(cell.var, cell.row, text),
            (Content::Number(number), Some((class, index))) => {
                let (range, mut buffer) = (locate_char(self.format, self.input, cell, index), [0; 4]);
                let character = class[number as usize].encode_utf8(&mut buffer);
                self.input.columns[cell.var].texts[cell.row].replace_range(range, character);
            }
            (Content::Number(number), None) => {
                self.input.numbers_mut(cell.var)[cell.row] = number;
                self.input.columns[cell.var].decimals.clear();
            }
        }
    }

    /// Recomputes everything that is derived from the input. Required after direct calls to [`Self::store`].
    pub fn reset_caches(&mut self) {
        self.caches = self.rules.iter().map(AggregateCache::new).collect();
        self.value_rows.clear();
        for var in (0..self.format.vars.len()).filter(|&var| self.is_mutable[var]) {
            for (row, &number) in self.input.numbers(var).iter().enumerate() {
                let Some(key) = self.get_value_key(Cell { var, row, char_index: None }, number) else { break };
                self.value_rows.insert(key, row);
            }
        }
    }

    fn get_value_key(&self, Cell { var, row, .. }: Cell, number: i64) -> Option<(VarId, usize, i64)> {
        let scope = self.distinct_scopes[var]?;
        Some((var, self.input.get_ancestor_row(self.format, self.format.vars[var].table, row, scope), number))
    }

    /// Adds the writes that keep distinct values distinct: a row that has a new value already receives the old one.
    pub fn add_swaps(&self, writes: &mut Move) {
        for index in 0..writes.len() {
            if let (cell, Content::Number(number)) = writes[index]
                && let Some(&row) = self.get_value_key(cell, number).and_then(|key| self.value_rows.get(&key))
                && writes.iter().all(|(other, _)| *other != Cell { row, ..cell })
            {
                writes.push((Cell { row, ..cell }, self.read(cell)));
            }
        }
    }

    /// Replaces the content of `cell`, and returns the old content.
    pub fn write(&mut self, cell: Cell, content: Content) -> Content {
        let old_content = self.read(cell);
        if let (Content::Number(old_number), Content::Number(number)) = (&old_content, &content)
            && let Some(old_key @ (var, scope_row, _)) = self.get_value_key(cell, *old_number)
        {
            if self.value_rows.get(&old_key) == Some(&cell.row) {
                self.value_rows.remove(&old_key);
            }
            self.value_rows.insert((var, scope_row, *number), cell.row);
        }
        let (terms, stale_aggregates) = self.find_dependent_terms(cell);
        let update_terms = |repairer: &mut Self, sign| {
            for &(Instance { rule, binding }, aggregate) in &terms {
                repairer.create_evaluator(rule).update_aggregate(aggregate, &binding, sign);
            }
        };
        update_terms(self, -1);
        self.store(cell, content);
        stale_aggregates.into_iter().for_each(|(rule, aggregate)| self.caches[rule].invalidate(aggregate));
        update_terms(self, 1);
        old_content
    }

    /// Applies `writes`, and turns it into the move that undoes them.
    pub fn toggle_move(&mut self, writes: &mut Move) {
        for (cell, content) in writes.iter_mut() {
            *content = self.write(*cell, std::mem::replace(content, Content::Number(0)));
        }
        writes.reverse();
    }
}
