//! Inputs that realize every ordering of a few values, including ties, followed by every input of a small domain.

use std::collections::HashSet;

use super::enumerate::enumerate_inputs;
use super::numbers::Distribution;
use super::plan::{Plan, SizeMode, Style};
use super::search::{Search, Stream};
use crate::analysis::Size;
use crate::io;
use crate::model::{Input, VarId};

/// Six values have 4,683 orderings.
const MAX_VALUES: usize = 6;
/// The maximum if the format has lists, whose longer inputs need the time. Five values have 541 orderings.
const MAX_LIST_VALUES: usize = 5;
/// Bounds the memory of one template's orderings, which each copy its strings.
const MAX_TOTAL_VALUES: u64 = 5_000_000;
/// A domain of up to this size is listed, since random rounds would leave some of its inputs untested.
const MAX_LISTED_INPUTS: usize = 25_000;
/// The lowest value and the distance between consecutive values, tried in turn until the constraints hold.
const SPACINGS: [(i64, i64); 6] = [(1, 1), (i64::MIN, 1), (7, 1), (2, 2), (1, 7), (i64::MIN, 100)];

impl Search {
    pub(super) fn list_orderings(&self) -> &[Input] {
        self.orderings.get_or_init(|| {
            let mut seen_cells = HashSet::new();
            let templates = (1..=MAX_VALUES as u64).filter_map(|value_count| {
                let mut plan = Plan::new(SizeMode::Max, Size { value_count, ..Size::UNLIMITED }, &self.dictionary);
                plan.style = Style { distribution: Some(Distribution::Small(5)), ..Style::UNIFORM };
                Some(self.generate_from_plan(plan, &mut self.create_rng(Stream::Variant, value_count))?.input)
            });
            let templates = templates.filter_map(|template| Some((self.list_cells(&template)?, template)));
            let templates = templates.filter(|(cells, _)| seen_cells.insert(cells.clone()));
            let inputs = templates.flat_map(|(cells, template)| {
                let max_count = MAX_TOTAL_VALUES / self.measure_size(&template).value_count;
                let rankings = list_rankings(cells.len()).into_iter().take(max_count as usize);
                rankings.filter_map(move |ranks| self.apply_ranks(&template, &cells, &ranks))
            });
            let mut domain = enumerate_inputs(&self.format, &self.roles, MAX_LISTED_INPUTS).unwrap_or_default();
            self.create_rng(Stream::Order, 0).shuffle(&mut domain);
            inputs.chain(domain).collect()
        })
    }

    /// Returns the variable and row of each number that is not a size, or `None` if there are too many.
    fn list_cells(&self, input: &Input) -> Option<Vec<(VarId, usize)>> {
        let (format, roles) = (&self.format, &self.roles);
        let max_count = if roles.vars.iter().any(|role| role.is_count) { MAX_LIST_VALUES } else { MAX_VALUES };
        let vars = (0..format.vars.len()).filter(|&var| format.vars[var].is_number() && !roles.vars[var].is_size);
        let cells = vars.flat_map(|var| (0..input.numbers(var).len()).map(move |row| (var, row)));
        Some(Vec::from_iter(cells.take(max_count + 1))).filter(|cells| (2..=max_count).contains(&cells.len()))
    }

    /// Returns a valid input in which `cells` are ordered like `ranks`.
    fn apply_ranks(&self, template: &Input, cells: &[(VarId, usize)], ranks: &[usize]) -> Option<Input> {
        SPACINGS.into_iter().find_map(|(mut value, step)| {
            let mut input = template.clone();
            for rank in 0..ranks.len() {
                let members = cells.iter().zip(ranks).filter(|(_, other)| **other == rank).map(|(&cell, _)| cell);
                value = members.clone().map(|(var, _)| self.format.vars[var].range.0).fold(value, i64::max);
                members.for_each(|(var, row)| input.numbers_mut(var)[row] = value);
                value = value.saturating_add(step);
            }
            let is_in_range = |&(var, row): &(VarId, usize)| input.numbers(var)[row] <= self.format.vars[var].range.1;
            (cells.iter().all(is_in_range) && io::validate_input(&self.format, &input).is_ok()).then_some(input)
        })
    }
}

/// Returns every weak ordering of `count` items, as each item's rank among the distinct values.
fn list_rankings(count: usize) -> Vec<Vec<usize>> {
    let decode_ranks = |code: usize| Vec::from_iter((0..count as u32).map(|digit| code / count.pow(digit) % count));
    let has_no_gap = |ranks: &Vec<usize>| ranks.iter().all(|&rank| rank == 0 || ranks.contains(&(rank - 1)));
    (0..count.pow(count as u32)).map(decode_ranks).filter(has_no_gap).collect()
}
