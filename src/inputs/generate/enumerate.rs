//! Exhaustive enumeration for formats with few valid inputs.

use crate::analysis::VariableRoles;
use crate::io;
use crate::model::{Expr, Format, Input, MatchBuilder, ROOT, TableId};
use crate::solver::{Evaluator, Unknown};

/// Bounds the work for each allowed input, since many candidates may be invalid.
const STEPS_PER_INPUT: usize = 10;
/// Lists or strings that can exceed this length have too many values or are too slow to enumerate.
const MAX_LENGTH: i128 = 14;

/// Returns every valid input, or `None` if there are more than `max_inputs` or they take too many steps.
pub(super) fn enumerate_inputs(format: &Format, roles: &VariableRoles, max_inputs: usize) -> Option<Vec<Input>> {
    let mut enumerator =
        Enumerator { format, roles, input: Input::empty(format), inputs: Vec::new(), step_count: 0, max_inputs };
    let evaluator = Evaluator::new(format, &enumerator.input, &[]);
    let is_short = evaluator.eval(&roles.tables[ROOT].weight)?.hi.floor_scaled(1) <= MAX_LENGTH;
    if !is_short || format.vars.len() > 20 {
        return None;
    }
    enumerator.enumerate_values(ROOT, 0)?;
    Some(enumerator.inputs)
}

struct Enumerator<'a> {
    format: &'a Format,
    roles: &'a VariableRoles,
    input: Input,
    inputs: Vec<Input>,
    step_count: usize,
    max_inputs: usize,
}

impl Enumerator<'_> {
    /// Allocates the rows of `table`, then enumerates their values.
    fn enumerate_table(&mut self, table: TableId) -> Option<()> {
        let Some(definition) = self.format.tables.get(table) else {
            self.inputs.extend(io::validate_input(self.format, &self.input).is_ok().then(|| self.input.clone()));
            return (self.inputs.len() <= self.max_inputs).then_some(());
        };
        let mut offsets = vec![0];
        let mut evaluator = Evaluator::new(self.format, &self.input, &[]);
        for row in 0..self.input.count_rows(definition.parent) {
            let count = evaluator.seek(definition.parent, row).eval_exact(&definition.count)?.to_i64()?;
            offsets.push(offsets[row] + usize::try_from(count).ok()?);
        }
        self.input.row_offsets[table] = offsets;
        self.enumerate_values(table, 0)?;
        self.input.row_offsets[table] = vec![0];
        Some(())
    }

    /// Recursively tries each value for the cell of `table` at row-major `index`.
    fn enumerate_values(&mut self, table: TableId, index: usize) -> Option<()> {
        let (format, vars) = (self.format, &self.format.tables[table].vars);
        if index == vars.len() * self.input.count_rows(table) {
            return self.enumerate_table(table + 1);
        }
        let (var, row) = (vars[index % vars.len()], index / vars.len());
        let conditions: Vec<&Expr> = self.roles.tables[table].conditions.iter().collect();
        let (unknown, (lo, hi)) = (Unknown::from_var(format, var), format.vars[var].range);
        let mut evaluator = Evaluator::new(format, &self.input, &[]);
        let bounds = evaluator.seek(table, row).narrow_bounds(&conditions, &unknown, (lo.into(), hi.into()));
        let Some((lo, hi)) = bounds else { return Some(()) };
        if hi - lo > self.max_inputs as i128 {
            return None;
        }
        let numbers: Vec<_> =
            (lo..=hi).filter(|&number| evaluator.is_feasible(&conditions, &unknown, (number, number))).collect();
        self.step_count += (hi - lo) as usize;
        for number in numbers {
            let class = format.vars[var].as_class();
            let mut matches = Vec::new();
            let text_count = match format.iter_text_patterns(var).next_back() {
                Some(pattern) => {
                    MatchBuilder::new(pattern, number as usize).collect_completions(&mut matches, self.max_inputs)?;
                    matches.len()
                }
                None => class.map_or(Some(1), |class| class.len().checked_pow(number as u32))?,
            };
            self.input.columns[var].numbers.push(number as i64);
            for text_index in 0..text_count {
                self.step_count += 1;
                if self.step_count > self.max_inputs * STEPS_PER_INPUT || text_count > self.max_inputs {
                    return None;
                }
                let positions = (0..number as u32).rev();
                let build_text =
                    |class: &[char]| positions.map(|i| class[text_index / class.len().pow(i) % class.len()]).collect();
                let text = matches.get(text_index).cloned().or_else(|| class.map(build_text));
                self.input.columns[var].texts.extend(text);
                self.enumerate_values(table, index + 1)?;
                self.input.columns[var].texts.truncate(row);
            }
            self.input.columns[var].numbers.pop();
        }
        Some(())
    }
}
