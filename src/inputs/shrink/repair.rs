//! Repairs the values that depend on a reduced value or a removed row.

use super::order::get_char_rank;
use super::patterns::repair_patterns;
use crate::model::{Format, Input, ROOT, Rule, Shape, Structure, TableId, VarId};
use crate::solver::{self, Evaluator};
use crate::{generate, io};

/// Repairs can cascade: reducing `n` reduces `r`, which reduces `l`.
const MAX_ROUNDS: usize = 3;

/// Makes `input` valid with minimal changes. `Err` contains the partially repaired, invalid input.
pub fn repair_input(format: &Format, mut input: Input) -> Result<Input, Input> {
    for _ in 0..MAX_ROUNDS {
        if io::validate_input(format, &input).is_ok() {
            return Ok(input);
        }
        let old_input = input.clone();
        // Process outer tables first, because their values determine the counts and bounds of inner tables.
        for table in 0..format.tables.len() {
            if table != ROOT {
                let Some(rows) = truncate_to_count(format, &input, table) else { return Err(input) };
                input = input.with_rows(format, table, &rows);
            }
            renumber_permutations(format, &mut input, table);
            for rule in format.rules.iter().filter(|rule| rule.table == table) {
                enforce_rule(format, &mut input, rule);
            }
            repair_patterns(format, &mut input, table);
        }
        generate::simplify_elements(format, &mut input, get_char_rank);
        if input == old_input {
            return Err(input);
        }
    }
    if io::validate_input(format, &input).is_ok() { Ok(input) } else { Err(input) }
}

/// Returns the rows of `table` with each list truncated to its count, or `None` if a list is too short.
fn truncate_to_count(format: &Format, input: &Input, table: TableId) -> Option<Vec<usize>> {
    let definition = &format.tables[table];
    let totals = solver::compute_totals_for(format, input, &[&definition.count]);
    let mut evaluator = Evaluator::new(format, input, &totals);
    let mut kept_rows = Vec::new();
    for parent_row in 0..input.count_rows(definition.parent) {
        let rows = input.get_rows(table, parent_row);
        let count = evaluator.seek(definition.parent, parent_row).eval_exact(&definition.count)?.to_i64()?;
        let count = usize::try_from(count).ok().filter(|&count| count <= rows.len())?;
        kept_rows.extend(rows.take(count));
    }
    Some(kept_rows)
}

/// Renumbers the remaining values of each permutation from 1, preserving their relative order.
fn renumber_permutations(format: &Format, input: &mut Input, table: TableId) {
    for rule in &format.rules {
        if let Some(Structure { shape: Shape::Permutation, parts, .. }) = rule.as_structure()
            && let [part] = &parts[..]
            && part.table == table
            && let Some(var) = part.terms[0].as_var()
        {
            for scope_row in 0..input.count_rows(rule.table) {
                let rows = input.get_descendant_rows(format, table, rule.table, scope_row);
                let mut numbers: Vec<_> = input.numbers_mut(var)[rows].iter_mut().collect();
                numbers.sort();
                numbers.into_iter().zip(1..).for_each(|(number, rank)| *number = rank);
            }
        }
    }
}

/// In each row that violates `rule`, clamps one value into range, preferring a move toward zero.
fn enforce_rule(format: &Format, input: &mut Input, rule: &Rule) {
    let Some(condition) = rule.as_condition() else { return };
    let mut vars = condition.collect_vars();
    vars.retain(|&var| format.vars[var].table == rule.table);
    let totals = solver::compute_totals_for(format, input, &[condition]);
    let mut evaluator = Evaluator::new(format, input, &totals);
    let Some(first_row) = evaluator.find_violating_row(condition, rule.table) else { return };
    let rows = first_row..input.count_rows(rule.table);
    let violations = rows.filter(|&row| !evaluator.seek(rule.table, row).is_true(condition));
    // Each repair recomputes the totals, so limit the row count.
    for row in Vec::from_iter(violations.take(if condition.has_total() { 16 } else { usize::MAX })) {
        let fixes = vars.iter().filter_map(|&var| {
            let old_value = input.numbers(var)[row];
            let (min, max) = find_allowed_range(format, input, var, row)?;
            let new_value = old_value.min(max).max(min);
            (new_value != old_value).then_some((new_value.unsigned_abs() > old_value.unsigned_abs(), var, new_value))
        });
        match fixes.min() {
            Some((_, var, len)) if format.vars[var].is_text() => {
                let text = input.texts(var)[row].chars().take(len as usize).collect();
                input.set_text(var, row, text);
            }
            Some((_, var, number)) => input.numbers_mut(var)[row] = number,
            None => {}
        }
    }
}

/// Returns the allowed range of `var`. If other values of `row` are also invalid, only outer tables' bounds apply.
fn find_allowed_range(format: &Format, input: &Input, var: VarId, row: usize) -> Option<(i64, i64)> {
    let definition = &format.vars[var];
    solver::find_range(format, input, var, row).or_else(|| {
        let evaluate_bound = |expr| {
            let value = solver::evaluate_at_row(format, input, expr, definition.table, row)?;
            value.to_i64()?.checked_mul(definition.get_unit())
        };
        evaluate_bound(&definition.lower).zip(evaluate_bound(&definition.upper))
    })
}
