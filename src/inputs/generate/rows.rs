//! Resolves constraints row by row, keeping each initial value that is feasible.
//!
//! Counts and lengths have no initial value. They are chosen here, where their exact bounds are known.

use super::builder::{Columns, Failure, InputBuilder, Pass, Result};
use super::constraint_state::ConstraintState;
use super::constraint_state::SumAllocation::{Even, Greedy, Randomized};
use super::plan::{AspectRatio, SizeMode, TestCount};
use super::row_solver::RowSolver;
use crate::model::TableId;
use crate::solver::{Evaluator, Unknown};

impl InputBuilder<'_> {
    pub fn resolve_constraints(&mut self, pass: &Pass, columns: &mut Columns) -> Result {
        let (format, table) = (self.format, pass.table);
        let allocation = match self.plan.style.test_count {
            TestCount::Skewed => Greedy,
            _ if self.plan.size_mode == SizeMode::Max && !pass.free_sizes.is_empty() => Even,
            _ if pass.free_sizes.is_empty() && self.are_sums_in_range(pass, columns) => Greedy,
            _ => self.rng.choose(&[Greedy, Even, Randomized, Randomized]),
        };
        let count_limits =
            self.count_limits.iter().filter(|(parent, _)| *parent == table).map(|(_, condition)| condition);
        let mut var_order = format.tables[table].vars.clone();
        if self.plan.style.aspect_ratio == AspectRatio::LastLong {
            var_order.reverse();
        }
        let mut solver = RowSolver {
            evaluator: Evaluator::new(format, &self.input, &self.totals),
            roles: self.roles,
            plan: &self.plan,
            rng: self.rng,
            table,
            free_sizes: pass.free_sizes,
            size_slack: self.size_slack,
            value_budget: 0,
            allocation,
            vertex_order: self.vertex_order,
            states: Vec::new(),
            var_order,
            conditions: self.roles.tables[table].conditions.iter().chain(count_limits).collect(),
        };
        solver.evaluator.max_steps = self.remaining_steps;
        let result = solver.run(pass, columns);
        self.used_steps += solver.evaluator.step_count;
        self.remaining_steps = self.remaining_steps.saturating_sub(solver.evaluator.step_count);
        result
    }

    /// Whether each total is a single-variable sum whose initial values are already within its planned range.
    fn are_sums_in_range(&self, pass: &Pass, columns: &Columns) -> bool {
        let format = self.format;
        pass.totals.iter().all(|&id| {
            let total = &format.totals[id];
            let [part] = &total.parts[..] else { return false };
            let Some(var) = part.terms[0].as_var().filter(|&var| !columns[var].is_empty()) else { return false };
            let row = self.input.get_ancestor_row(format, pass.table, pass.rows.start, total.scope);
            let values = &columns[var][self.get_rows(pass.table, (total.scope, row))];
            let (min, max) = self.totals[id][row].to_bounds(format.vars[var].get_unit());
            (min..=max).contains(&values.iter().map(|&value| i128::from(value)).sum())
        })
    }
}

impl RowSolver<'_> {
    fn run(&mut self, pass: &Pass, columns: &mut Columns) -> Result {
        let (format, input, table) = (self.evaluator.format, self.evaluator.input, self.table);
        let (vars, constraints) = (&format.tables[table].vars, &self.roles.tables[table]);
        let has_sizes = vars.iter().any(|&var| self.roles.vars[var].is_size);
        let mut value_budget = (u128::from(self.plan.limit.value_count) * pass.rows.len() as u128
            / input.count_rows(table) as u128) as i64;
        let mut next_scope_start = pass.rows.start;
        for row in pass.rows.clone() {
            format.cancellation.check().map_err(|_| Failure::from_table(table))?;
            self.clear_assumptions();
            if row == next_scope_start {
                next_scope_start = self.create_states(pass, row);
            }
            self.states.iter_mut().for_each(|state| state.begin_row(row, self.rng));
            let later_row_count = (pass.rows.end - row) as i64 - 1;
            let is_skewed = self.plan.style.test_count == TestCount::Skewed;
            self.value_budget =
                if is_skewed { value_budget - later_row_count } else { value_budget / (later_row_count + 1) }.max(1);
            self.evaluator.seek(table, row);
            if !self.try_initial_values(row, columns, has_sizes) {
                self.choose_row(row, columns)?;
            }
            self.states.iter_mut().for_each(|state| state.commit_row(&self.evaluator));
            if has_sizes && let Some(weight) = self.evaluator.eval(&constraints.weight) {
                value_budget -= weight.lo.floor_scaled(1).min(1 << 32) as i64;
            }
        }
        Ok(())
    }

    /// Creates the constraint states whose scope starts at `row`. Returns the next row at which a scope can start.
    fn create_states(&mut self, pass: &Pass, row: usize) -> usize {
        let (format, input, table) = (self.evaluator.format, self.evaluator.input, self.table);
        self.states.retain(|state| state.rows.contains(&row));
        let mut next_start = pass.rows.end;
        let mut enter_scope = |scope: TableId| {
            let scope_row = input.get_ancestor_row(format, table, row, scope);
            let rows = input.get_descendant_rows(format, table, scope, scope_row);
            next_start = next_start.min(rows.end);
            (rows.start == row).then_some((scope, scope_row))
        };
        let Self { evaluator, states, allocation, vertex_order, .. } = self;
        for (scope, structure) in self.roles.tables[table].iter_structures(format) {
            let Some(scope) = enter_scope(scope) else { continue };
            let state =
                ConstraintState::from_structure(evaluator, structure, scope, table, pass.enforce_order, *vertex_order);
            states.extend(state);
        }
        for &total in pass.totals {
            let Some((_, scope_row)) = enter_scope(format.totals[total].scope) else { continue };
            states.extend(ConstraintState::from_total(evaluator, total, scope_row, table, *allocation));
        }
        next_start
    }

    fn try_initial_values(&mut self, row: usize, columns: &Columns, has_sizes: bool) -> bool {
        let format = self.evaluator.format;
        if !self.free_sizes.is_empty() {
            return false;
        }
        for &var in &format.tables[self.table].vars {
            let (value, (lo, hi)) = (columns[var][row], format.vars[var].range);
            if !(lo..=hi).contains(&value) {
                return false;
            }
            self.evaluator.assume_bounds(&Unknown::from_var(format, var), (value.into(), value.into()));
        }
        let limits = self.states.iter().flat_map(|state| state.limits.iter().chain(&state.quota));
        self.conditions.iter().copied().chain(limits).all(|condition| self.evaluator.can_be_true(condition))
            && (!has_sizes
                || self.evaluator.can_be_true(&self.roles.tables[self.table].weight.clone().le(self.value_budget)))
            && self.states.iter_mut().all(|state| state.accepts_row(&self.evaluator))
            && self.are_totals_feasible()
    }
}
