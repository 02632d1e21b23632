//! Runs one generation attempt. Tables are built from outermost to innermost, all rows of a table at once.

use super::builder::{Columns, Failure, InputBuilder, Pass, Result};
use crate::io;
use crate::model::{Expr, Kind, Part, ROOT, Rule, TableId, TableKind, TotalId, VarId};
use crate::solver::{self, Evaluator};

/// The maximum number of initializations of one partition, such as the rows of one test.
const MAX_PARTITION_ATTEMPTS: usize = 24;
/// The solver steps that each value adds to the attempt's budget.
const STEPS_PER_VALUE: usize = 600;

impl InputBuilder<'_> {
    pub fn build(&mut self) -> Result {
        let format = self.format;
        for (table, definition) in format.tables.iter().enumerate() {
            if table != ROOT && definition.kind != TableKind::Block {
                self.allocate_rows(table)?;
            }
            self.check_cancelled(table)?;
            self.fill_table(table)?;
            // Allocate all blocks together, so that a variable shared by the blocks is initialized as one list.
            let blocks = definition.children.iter().filter(|&&child| format.tables[child].kind == TableKind::Block);
            blocks.copied().try_for_each(|block| self.allocate_rows(block))?;
        }
        Ok(())
    }

    fn check_value_limit(&self, table: TableId, value_count: i128) -> Result {
        let is_too_large = value_count > self.max_values.into();
        if is_too_large { Err(Failure { is_too_large, ..Failure::from_table(table) }) } else { Ok(()) }
    }

    fn allocate_rows(&mut self, table: TableId) -> Result {
        let definition = &self.format.tables[table];
        let mut evaluator = Evaluator::new(self.format, &self.input, &self.totals);
        let (mut offsets, mut end) = (vec![0], 0);
        for row in 0..self.input.count_rows(definition.parent) {
            let count =
                evaluator.seek(definition.parent, row).eval_exact(&definition.count).and_then(|count| count.to_i64());
            end += i128::from(count.filter(|&count| count >= 0).ok_or(Failure::from_table(definition.parent))?);
            self.check_value_limit(table, end)?;
            offsets.push(end as usize);
        }
        self.input.row_offsets[table] = offsets;
        self.remaining_steps += STEPS_PER_VALUE * end as usize * definition.vars.len();
        if let Some((base, _)) = self.plan.base {
            self.map_base_rows(table, base);
        }
        Ok(())
    }

    fn fill_table(&mut self, table: TableId) -> Result {
        let (format, row_count) = (self.format, self.input.count_rows(table));
        let (vars, constraints) = (&format.tables[table].vars, &self.roles.tables[table]);
        if row_count > 0 {
            let mut columns: Columns = vec![Vec::new(); format.vars.len()];
            vars.iter().for_each(|&var| columns[var] = vec![0; row_count]);
            self.initialize_rows(table, (ROOT, 0), &mut columns);
            let mut free_sizes: Vec<_> = vars.iter().copied().filter(|&var| self.roles.vars[var].is_size).collect();
            let mut strings = Vec::new();
            for &var in vars {
                if format.vars[var].is_text() {
                    let generator = self.create_text_generator(var);
                    let presets = match self.plan.base {
                        Some((base, _)) => self.mutate_texts(var, base, &generator),
                        None => self.choose_presets(var, &generator),
                    };
                    for (length, preset) in columns[var].iter_mut().zip(&presets) {
                        *length = preset.as_ref().map_or(1, |preset| preset.len() as i64);
                    }
                    free_sizes.retain(|&other_var| other_var != var || presets.is_empty());
                    strings.push((var, generator, presets));
                } else if let Some((base, _)) = self.plan.base {
                    self.mutate_numbers(var, base, &mut columns);
                    free_sizes.retain(|&other_var| other_var != var);
                }
            }
            self.solve_table(table, &free_sizes, columns)?;
            for (var, generator, presets) in strings {
                self.check_value_limit(table, self.input.numbers(var).iter().map(|&length| i128::from(length)).sum())?;
                self.generate_strings(var, generator, presets)?;
            }
            self.connect_grids(table);
        }
        let is_complete = |&&total: &&TotalId| format.totals[total].parts.iter().all(|part| part.table <= table);
        for &total in constraints.totals.iter().filter(is_complete) {
            self.totals[total] = solver::compute_total(format, &self.input, &self.totals, total);
        }
        Ok(())
    }

    /// Swaps the number columns of `table` between `columns` and the input.
    fn swap_columns(&mut self, table: TableId, columns: &mut Columns) {
        for &var in &self.format.tables[table].vars {
            std::mem::swap(&mut self.input.columns[var].numbers, &mut columns[var]);
        }
    }

    /// Solves `columns` and stores the final numbers in the input.
    fn solve_table(&mut self, table: TableId, free_sizes: &[VarId], mut columns: Columns) -> Result {
        let (format, constraints) = (self.format, &self.roles.tables[table]);
        let is_numeric = |&total: &TotalId| {
            let is_string = |leaf: &Expr| matches!(leaf, Expr::Text(var) if format.vars[*var].is_text());
            let is_text_leaf = |leaf: &Expr| matches!(leaf, Expr::CharCount(..)) || is_string(leaf);
            !format.totals[total].parts.iter().any(|part| part.terms[0].any_leaf(&mut |leaf| is_text_leaf(leaf)))
        };
        let totals: Vec<_> = constraints.totals.iter().copied().filter(is_numeric).collect();
        if free_sizes.is_empty() {
            self.swap_columns(table, &mut columns);
            if self.verify_initial_values(table, &totals) {
                return Ok(());
            }
        }
        self.plan_totals(&totals)?;
        if free_sizes.is_empty() {
            self.swap_columns(table, &mut columns);
        }
        // Rows that share no structure or total form partitions that are retried independently.
        let structures = constraints.structures.iter().map(|&rule| format.rules[rule].table);
        let partition = structures.chain(totals.iter().map(|&total| format.totals[total].scope)).min();
        let (attempt_limit, partition) = partition.map_or((1, ROOT), |partition| (MAX_PARTITION_ATTEMPTS, partition));
        for partition in (0..self.input.count_rows(partition)).map(|row| (partition, row)) {
            let rows = self.get_rows(table, partition);
            let pass = Pass { table, partition, rows, totals: &totals, free_sizes, enforce_order: false };
            if !pass.rows.is_empty() {
                let max_attempts = attempt_limit.min(2 + 50_000 / pass.rows.len());
                self.solve_partition(pass, max_attempts, &mut columns)?;
            }
        }
        self.swap_columns(table, &mut columns);
        Ok(())
    }

    fn solve_partition(&mut self, pass: Pass, max_attempts: usize, columns: &mut Columns) -> Result {
        let (style_percent, mut attempts_left) = (self.plan.style_percent, max_attempts);
        loop {
            self.scale_sums(&pass, columns);
            let result = self.resolve_constraints(&pass, columns).and_then(|()| self.enforce_order(&pass, columns));
            attempts_left -= 1;
            if result.is_ok() || attempts_left == 0 || self.remaining_steps == 0 {
                self.plan.style_percent = style_percent;
                return result;
            }
            self.used_steps += 4 * pass.rows.len();
            self.plan.style_percent = style_percent * u64::from(attempts_left + 2 > max_attempts);
            self.initialize_rows(pass.table, pass.partition, columns);
        }
    }

    /// Sorts the columns that have an ordering constraint, then solves the rows again with the order enforced.
    fn enforce_order(&mut self, pass: &Pass, columns: &mut Columns) -> Result {
        let (format, table) = (self.format, pass.table);
        let mut has_order = false;
        let structures = self.roles.tables[table].iter_structures(format);
        for (scope, structure) in structures.filter(|(_, structure)| structure.shape.is_order()) {
            has_order = true;
            let [Part { terms, .. }] = &structure.parts[..] else { continue };
            let Some(var) = terms[0].as_var().filter(|&var| !columns[var].is_empty()) else { continue };
            for row in self.get_rows(scope, pass.partition) {
                let values = &mut columns[var][self.get_rows(table, (scope, row))];
                match &format.vars[var].kind {
                    Kind::Enum(tokens) => values.sort_by_key(|&index| &tokens[index as usize]),
                    _ if terms[0].is_text() => continue,
                    _ => values.sort_unstable(),
                }
                if structure.shape.is_descending() {
                    values.reverse();
                }
            }
        }
        let pass = Pass { rows: pass.rows.clone(), free_sizes: &[], enforce_order: true, ..*pass };
        if has_order { self.resolve_constraints(&pass, columns) } else { Ok(()) }
    }

    /// Fast path: whether the initial values already satisfy every constraint of `table`, which is the common case.
    fn verify_initial_values(&mut self, table: TableId, totals: &[TotalId]) -> bool {
        let (format, constraints) = (self.format, &self.roles.tables[table]);
        let has_sizes = format.tables[table].vars.iter().any(|&var| self.roles.vars[var].is_size);
        let has_single_part =
            |&rule: &usize| format.rules[rule].as_structure().is_some_and(|structure| structure.parts.len() == 1);
        if has_sizes
            || constraints.has_exact_totals
            || self.count_limits.iter().any(|(parent, _)| *parent == table)
            || !constraints.structures.iter().all(has_single_part)
            || !totals.iter().all(|&total| format.totals[total].parts.len() == 1)
        {
            return false;
        }
        for &total in totals {
            self.totals[total] = solver::compute_total(format, &self.input, &self.totals, total);
        }
        let mut evaluator = Evaluator::new(format, &self.input, &self.totals);
        let mut is_satisfied = |condition, table| evaluator.find_violating_row(condition, table).is_none();
        let is_violated = |&rule: &usize| io::find_violation(format, rule, &self.input, &self.totals).is_some();
        let is_valid = constraints.conditions.iter().all(|condition| is_satisfied(condition, table))
            && totals.iter().all(|&total| {
                let (scope, leaf) = (format.totals[total].scope, Expr::Total(total));
                let mut conditions = self.roles.tables[scope].conditions.iter();
                conditions.all(|condition| !condition.contains_leaf(&leaf) || is_satisfied(condition, scope))
            })
            && !constraints.structures.iter().any(is_violated);
        if is_valid {
            let is_verified =
                |rule: &Rule| rule.table == table && rule.as_condition().is_some_and(|expr| !expr.has_total());
            self.verified_rules.extend((0..format.rules.len()).filter(|&rule| is_verified(&format.rules[rule])));
            self.verified_rules.extend(&constraints.structures);
        } else {
            totals.iter().for_each(|&total| self.totals[total].clear());
        }
        is_valid
    }
}
