//! Chooses counts and lengths.

use super::feasibility::find_limited_totals;
use super::numbers::Distribution;
use super::plan::{AspectRatio, SizeMode, TestCount};
use super::row_solver::RowSolver;
use crate::model::{Expr, VarId};
use crate::solver::{Bounds, Unknown};

impl RowSolver<'_> {
    /// Returns the soft constraints on a row's sizes: `limits`, `quotas` and the value budget.
    pub fn build_soft_limits(&self, limits: &[Expr], quotas: &[Expr]) -> Vec<Expr> {
        let budget_limit = self.roles.tables[self.table].weight.clone().le(self.value_budget);
        limits.iter().chain(quotas).cloned().chain([budget_limit]).collect()
    }

    /// Returns the unassigned free sizes other than `var`.
    fn list_unassigned_sizes(&self, var: VarId) -> Vec<VarId> {
        let is_unassigned = |&other: &VarId| other != var && self.evaluator.eval_exact(&Expr::Var(other)).is_none();
        self.free_sizes.iter().copied().filter(is_unassigned).collect()
    }

    /// Narrows `bounds` so that `var` and its dependent sizes satisfy `soft_limits`.
    pub fn narrow_to_budget(&mut self, var: VarId, bounds: Bounds, soft_limits: &[Expr]) -> Option<Bounds> {
        let unknown = Unknown::from_var(self.evaluator.format, var);
        if self.free_sizes == [var] {
            return self.evaluator.narrow_bounds(&Vec::from_iter(soft_limits), &unknown, bounds);
        }
        let assumptions = self.evaluator.assumptions.clone();
        self.evaluator.assume_bounds(&unknown, bounds);
        let mut size_vars = self.list_unassigned_sizes(var).into_iter().chain([var]);
        let bounds = size_vars.try_fold(bounds, |_, size_var| self.narrow_bounds(size_var, soft_limits));
        self.evaluator.assumptions = assumptions;
        bounds
    }

    /// Returns the upper bound of each of `other_sizes` when `var` equals `value`.
    fn compute_max_sizes(&mut self, var: VarId, value: i128, other_sizes: &[VarId], soft_limits: &[Expr]) -> Vec<i128> {
        let assumptions = self.evaluator.assumptions.clone();
        self.evaluator.assume_bounds(&Unknown::from_var(self.evaluator.format, var), (value, value));
        let maxima = other_sizes.iter().map(|&size| self.narrow_bounds(size, soft_limits).map_or(0, |(_, max)| max));
        let maxima = maxima.collect();
        self.evaluator.assumptions = assumptions;
        maxima
    }

    /// Returns the largest value of `var` that forces no other size below `var`: 1000 for `n * m <= 1e6`.
    fn find_balanced_size(&mut self, var: VarId, (mut lo, mut hi): Bounds, soft_limits: &[Expr]) -> i128 {
        let other_sizes = self.list_unassigned_sizes(var);
        if other_sizes.is_empty() {
            return hi;
        }
        let upper_limits = self.compute_max_sizes(var, lo, &other_sizes, soft_limits);
        let mut is_balanced = |value: i128| {
            let maxima = self.compute_max_sizes(var, value, &other_sizes, soft_limits);
            maxima.iter().zip(&upper_limits).all(|(&max, &limit)| max >= limit.min(value))
        };
        if is_balanced(hi) {
            return hi;
        }
        while lo + 1 < hi {
            let middle = lo.midpoint(hi);
            (lo, hi) = if is_balanced(middle) { (middle, hi) } else { (lo, middle) };
        }
        lo
    }

    /// Chooses a size within `soft_bounds`. After failed attempts the size may deviate within `hard_bounds`.
    pub fn choose_size(
        &mut self,
        var: VarId,
        soft_bounds @ (lo, hi): Bounds,
        hard_bounds: Bounds,
        attempt: usize,
        soft_limits: &[Expr],
    ) -> i128 {
        let (format, style) = (self.evaluator.format, self.plan.style);
        let role = &self.roles.vars[var];
        // // Each added test can violate a constraint, so usually apply no slack to the test count.
        let slack = if role.counts_tests && self.rng.sample_percent(70) { 0 } else { self.size_slack };
        let deviation = slack + (attempt * attempt / 4) as i128;
        let deviation = if deviation > 0 { self.rng.sample_range((slack / 2, deviation)) } else { 0 };
        let min = hard_bounds.1.min(lo + deviation);
        // Approximately the vertex count of a complete graph with the maximum edge count.
        let dense_size = role.edge_table.filter(|_| style.is_dense).map(|edge_table| {
            let max = self.evaluator.eval(&format.tables[edge_table].count).map_or(0, |count| count.hi.floor_scaled(1));
            (2 * max.clamp(0, self.value_budget.into())).isqrt() + 2
        });
        let size = match self.plan.size_mode {
            SizeMode::Min => lo,
            SizeMode::UpTo(_) if role.counts_tests && style.test_count == TestCount::Few => {
                self.rng.sample_range((lo, hi.min(lo + 1)))
            }
            SizeMode::UpTo(max_size) => {
                let counts_edges = role.edge_table.is_none()
                    && self.free_sizes.iter().any(|&var| self.roles.vars[var].edge_table.is_some());
                let max_size = i128::from(max_size) * if counts_edges { 2 } else { 1 };
                let hi = hi.min(max_size.max(lo + max_size / 2));
                let start = self.rng.choose_weighted(&[(4, hi), (3, lo.midpoint(hi)), (3, lo)]);
                self.rng.sample_range((start, hi)).min(dense_size.unwrap_or(hi))
            }
            SizeMode::Max => match (dense_size, style.test_count) {
                (Some(dense_size), _) => dense_size,
                (_, TestCount::Few) if role.counts_tests => 1,
                (_, TestCount::Medium) if role.counts_tests => hi.max(0).isqrt(),
                (_, TestCount::Skewed) if role.counts_tests => hi / 2,
                _ if style.aspect_ratio == AspectRatio::Square && !role.counts_tests => {
                    self.find_balanced_size(var, soft_bounds, soft_limits) - deviation
                }
                _ => hi - deviation,
            },
        };
        size.min(hi).max(min)
    }

    /// Reduces a row count that would force the terms of a limited sum to their minimum, as `t = 2500` does in
    /// `repeat t { n }; n >= 1; sum(n) <= 2500`. The style of the lowest values keeps the maximum count.
    pub fn reserve_sum_slack(&mut self, limits: &[Expr]) {
        let (format, style) = (self.evaluator.format, self.plan.style);
        if style.test_count != TestCount::Few || matches!(style.distribution, Some(Distribution::Low(_))) {
            return;
        }
        for (total, limit) in find_limited_totals(format).map(|(total, limit)| (&format.totals[total], limit)) {
            let [part] = &total.parts[..] else { continue };
            let is_free_count = |var: &VarId| self.free_sizes.contains(var) && !self.roles.vars[*var].counts_tests;
            let Some(var) = format.tables[part.table].count.as_var().filter(is_free_count) else { continue };
            let unknown = Unknown::from_var(format, var);
            let values = [&unknown.leaf, &total.lower, limit].map(|expr| self.evaluator.eval_exact(expr));
            let [Some(count), Some(min_sum), Some(limit)] = values else { continue };
            let is_free_term = |var: &VarId| !self.roles.vars[*var].is_size && self.roles.vars[*var].shapes.is_empty();
            if min_sum <= 0.into() || !part.terms[0].collect_vars().iter().all(is_free_term) {
                continue;
            }
            let count = count.floor_scaled(unknown.unit);
            // The size of a multi-test input is its sum, whereas the size of a list is its length.
            let range = match self.roles.test_table == Some(part.table) {
                true if &min_sum + &min_sum > limit => (count / 8, count / 2),
                false if min_sum >= limit => (count - count / 10, count - count / 20),
                _ => continue,
            };
            let (conditions, target) = (self.list_conditions(var, limits), self.rng.sample_range(range));
            let min_count = i128::from(format.vars[var].range.0).max(1).min(count);
            let count = self.evaluator.find_nearest(&conditions, &unknown, (min_count, count), target).unwrap_or(count);
            self.evaluator.assume_bounds(&unknown, (count, count));
        }
    }

    /// Increases each free size to the maximum that the other sizes allow, without shortening inner lists.
    pub fn maximize_sizes(&mut self, soft_limits: &[Expr]) {
        let format = self.evaluator.format;
        let constraints = &self.roles.tables[self.table];
        for &var in self.free_sizes {
            let (role, unknown) = (&self.roles.vars[var], Unknown::from_var(format, var));
            let is_fixed = self.plan.style.is_dense && role.edge_table.is_some()
                || self.free_sizes.len() == 1 && !role.counts_tests;
            let Some(old_size) = self.evaluator.eval_exact(&unknown.leaf).filter(|_| !is_fixed) else { continue };
            let (old_size, budget_limit) =
                (old_size.floor_scaled(unknown.unit), constraints.max_weight.clone().le(self.value_budget));
            let mut conditions = self.list_conditions(var, soft_limits);
            if role.counts_tests {
                conditions.extend(constraints.worst_case_limits.iter().chain([&budget_limit]));
            }
            let max = self.evaluator.eval_bounds(var).map_or(old_size, |bounds| bounds.to_bounds(unknown.unit).1);
            let new_size = self.evaluator.narrow_bounds(&conditions, &unknown, (old_size, max)).map(|(_, hi)| hi);
            let new_size =
                new_size.filter(|&hi| self.evaluator.is_feasible(&conditions, &unknown, (hi, hi))).unwrap_or(old_size);
            self.evaluator.assume_bounds(&unknown, (new_size, new_size));
        }
    }
}
