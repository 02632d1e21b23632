//! Chooses the target of each sum and count before its terms are solved.

use super::builder::{Columns, Failure, InputBuilder, Pass, Result};
use super::numbers::scale_to_sum;
use super::random::SeededRng;
use crate::analysis::VariableRoles;
use crate::model::{Expr, TotalId};
use crate::solver::{Evaluator, Unknown};

/// The number of targets tried for a total that needs an exact value.
const MAX_TARGET_ATTEMPTS: usize = 12;

/// Assumes a range for each total that keeps the conditions of the evaluator's current row satisfiable.
/// A total is fixed to one value unless its whole range satisfies the conditions.
///
/// `totals` pairs each total with its initial value, if known.
pub(super) fn choose_totals(
    evaluator: &mut Evaluator,
    roles: &VariableRoles,
    totals: &[(TotalId, Option<i128>)],
    rng: &mut SeededRng,
) -> Option<()> {
    let [(total, initial_value), later_totals @ ..] = totals else { return Some(()) };
    let format = evaluator.format;
    let (unknown, scope) = (Unknown::from_total(format, *total), format.totals[*total].scope);
    let uses_total = |condition: &&Expr| condition.contains_leaf(&unknown.leaf);
    let conditions: Vec<_> = roles.tables[scope].conditions.iter().filter(uses_total).collect();
    let has_nested_use =
        roles.tables[scope + 1..].iter().any(|table| table.conditions.iter().any(|condition| uses_total(&condition)));
    let full_bounds = evaluator.eval(&unknown.leaf)?.to_bounds(unknown.unit);
    let bounds @ (lo, hi) = evaluator.narrow_bounds(&conditions, &unknown, full_bounds)?;
    if lo == hi || !has_nested_use && conditions.iter().all(|condition| evaluator.is_true(condition)) {
        return choose_totals(evaluator, roles, later_totals, rng);
    }
    for attempt in 0..MAX_TARGET_ATTEMPTS {
        let estimate = match (attempt, initial_value) {
            (0, Some(initial_value)) => *initial_value,
            // Try an equal split among two, three or four counts.
            (1..4, _) => full_bounds.1 / (attempt as i128 + 1),
            _ => rng.sample_range(bounds),
        };
        let target = evaluator.find_nearest(&conditions, &unknown, bounds, estimate)?;
        evaluator.assume_bounds(&unknown, (target, target));
        if choose_totals(evaluator, roles, later_totals, rng).is_some() {
            return Some(());
        }
        later_totals.iter().for_each(|(other, _)| evaluator.assumptions[format.vars.len() + other] = None);
        if evaluator.is_exhausted() {
            break;
        }
    }
    None
}

impl InputBuilder<'_> {
    /// Stores the target range of each of `totals` for every row of its scope.
    pub fn plan_totals(&mut self, totals: &[TotalId]) -> Result {
        let format = self.format;
        let mut pending_totals = Vec::from_iter(totals.iter().copied().filter(|&id| self.totals[id].is_empty()));
        while let Some(&first_total) = pending_totals.first() {
            let scope = format.totals[first_total].scope;
            let batch: Vec<_> = pending_totals.extract_if(.., |&mut id| format.totals[id].scope == scope).collect();
            let mut ranges = vec![Vec::new(); batch.len()];
            let mut evaluator = Evaluator::new(format, &self.input, &self.totals);
            evaluator.max_steps = self.remaining_steps;
            for row in 0..self.input.count_rows(scope) {
                evaluator.assumptions.fill(None);
                let mut initial_values = Vec::new();
                for &total in &batch {
                    let has_rows = format.totals[total].parts.iter().all(|part| self.input.has_row_offsets(part.table));
                    let unit = Unknown::from_total(format, total).unit;
                    let sum = has_rows.then(|| evaluator.sum_terms(total, row));
                    initial_values.push((total, sum.and_then(|sum| Some(sum.as_point()?.floor_scaled(unit)))));
                }
                choose_totals(evaluator.seek(scope, row), self.roles, &initial_values, self.rng)
                    .ok_or_else(|| Failure::from_total(format, first_total))?;
                for (row_ranges, &total) in ranges.iter_mut().zip(&batch) {
                    row_ranges.extend(evaluator.eval(&Expr::Total(total)));
                }
            }
            let step_count = evaluator.step_count;
            batch.into_iter().zip(ranges).for_each(|(total, ranges)| self.totals[total] = ranges);
            self.consume_steps(step_count, scope)?;
        }
        Ok(())
    }

    /// Scales the initial values of each single-variable sum into its planned range, within one partition.
    pub fn scale_sums(&mut self, pass: &Pass, columns: &mut Columns) {
        let (format, roles, table) = (self.format, self.roles, pass.table);
        for &id in pass.totals {
            let total = &format.totals[id];
            let [part] = &total.parts[..] else { continue };
            let Expr::Var(var) = part.terms[0] else { continue };
            if format.vars[var].table != table || roles.vars[var].is_size {
                continue;
            }
            let mut groups = roles.tables[table].groups.iter().filter(|group| group.terms == part.terms);
            let is_distinct =
                groups.any(|group| group.scope <= total.scope && group.shapes.iter().any(|shape| shape.is_distinct()));
            for row in self.get_rows(total.scope, pass.partition) {
                let values = &mut columns[var][self.get_rows(table, (total.scope, row))];
                let (min, max) = self.totals[id][row].to_bounds(format.vars[var].get_unit());
                let sum: i128 = values.iter().map(|&value| i128::from(value)).sum();
                if !(min..=max).contains(&sum) {
                    let bounds = self.compute_bounds(var, (total.scope, row));
                    scale_to_sum(values, bounds, sum.min(max).max(min), is_distinct);
                }
            }
        }
    }
}
