//! The state for solving the rows of one table, one row at a time.

use super::constraint_state::{ConstraintState, SumAllocation};
use super::graphs::TopologicalOrder;
use super::plan::Plan;
use super::random::SeededRng;
use super::totals::choose_totals;
use crate::analysis::VariableRoles;
use crate::model::{Expr, TableId, VarId};
use crate::solver::{Bounds, Evaluator, Unknown};

pub(super) struct RowSolver<'a> {
    pub evaluator: Evaluator<'a>,
    pub roles: &'a VariableRoles,
    pub plan: &'a Plan<'a>,
    pub rng: &'a mut SeededRng,
    pub table: TableId,
    /// The size variables that have no initial value.
    pub free_sizes: &'a [VarId],
    /// The maximum deviation of a size from the plan; nonzero after failed attempts.
    pub size_slack: i128,
    /// The maximum number of values nested under the current row.
    pub value_budget: i64,
    pub allocation: SumAllocation,
    pub vertex_order: TopologicalOrder,
    /// The order in which values are chosen. A changed order that solves a row is kept, so that later rows avoid the
    /// same backtracking: in `0 <= n - e * d <= 9`, `n` must come last.
    pub var_order: Vec<VarId>,
    pub states: Vec<ConstraintState<'a>>,
    /// The table's conditions, followed by the builder's `count_limits`.
    pub conditions: Vec<&'a Expr>,
}

impl<'a> RowSolver<'a> {
    pub fn clear_assumptions(&mut self) {
        self.evaluator.assumptions.fill(None);
    }

    /// Returns the conditions that constrain `var`, followed by `limits`.
    pub fn list_conditions<'c>(&self, var: VarId, limits: &'c [Expr]) -> Vec<&'c Expr>
    where
        'a: 'c,
    {
        let roles = self.roles;
        let var_conditions = roles.vars[var].conditions.iter().map(|&index| self.conditions[index]);
        let count_limits = self.conditions[roles.tables[self.table].conditions.len()..].iter().copied();
        var_conditions.chain(count_limits).chain(limits).collect()
    }

    /// Narrows the bounds of `var` by its conditions and `limits`, and assumes the result.
    pub fn narrow_bounds(&mut self, var: VarId, limits: &[Expr]) -> Option<Bounds> {
        let unknown = Unknown::from_var(self.evaluator.format, var);
        let bounds = self.evaluator.eval(&unknown.leaf)?.to_bounds(unknown.unit);
        self.evaluator.narrow_bounds(&self.list_conditions(var, limits), &unknown, bounds)
    }

    pub fn are_totals_feasible(&mut self) -> bool {
        let format = self.evaluator.format;
        if !self.roles.tables[self.table].has_exact_totals {
            return true;
        }
        let totals = (0..format.totals.len()).filter(|&total| format.totals[total].scope == self.table);
        let totals: Vec<_> = totals.map(|total| (total, None)).collect();
        let is_feasible = choose_totals(&mut self.evaluator, self.roles, &totals, self.rng).is_some();
        self.evaluator.assumptions[format.vars.len()..].fill(None);
        is_feasible
    }
}
