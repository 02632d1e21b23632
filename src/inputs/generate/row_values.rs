//! Chooses the values of one row, each within the bounds implied by the values chosen before.

use super::builder::{Columns, Failure, Result};
use super::constraint_state::ConstraintState;
use super::initial_values::limit_magnitude;
use super::numbers::{Distribution, NumberGenerator};
use super::plan::SizeMode;
use super::row_solver::RowSolver;
use crate::model::{Expr, VarId};
use crate::solver::{Bounds, MAX_SCAN_STEPS, ScanResult, Unknown};

const MAX_ROW_ATTEMPTS: usize = 40;
/// The number of values adjacent to the target that are probed before random probing and a full scan.
const NEARBY_PROBE_COUNT: i128 = 6;

impl RowSolver<'_> {
    pub fn choose_row(&mut self, row: usize, columns: &mut Columns) -> Result {
        let format = self.evaluator.format;
        // Order: sizes that have an initial value, then free sizes, then all other variables.
        let mut order = self.var_order.clone();
        order.sort_by_key(|var| {
            let role = &self.roles.vars[*var];
            (!role.is_size, self.free_sizes.contains(var), !(self.plan.style.is_dense && role.edge_table.is_some()))
        });
        // Move the conditions out of `states`, which are mutated while the conditions are borrowed.
        let limits: Vec<Expr> = self.states.iter_mut().flat_map(|state| std::mem::take(&mut state.limits)).collect();
        let quotas: Vec<Expr> = self.states.iter_mut().filter_map(|state| state.quota.take()).collect();
        let mut failed_var = order.first().copied();
        for attempt in 0..MAX_ROW_ATTEMPTS {
            self.clear_assumptions();
            if attempt > 1 {
                self.rng.shuffle(&mut order);
            } else if attempt == 1 {
                // The variable that had no feasible value is chosen first, after the sizes.
                order.sort_by_key(|&var| !self.roles.vars[var].is_size && Some(var) != failed_var);
            }
            let quotas = if attempt < 2 { &quotas[..] } else { &[] };
            let row_attempt = RowAttempt { limits: &limits, quotas, attempt, columns, row_index: row };
            if let Err(var) = self.choose_values(&order, &row_attempt) {
                failed_var = Some(var);
            } else if self.conditions.iter().all(|condition| self.evaluator.can_be_true(condition))
                && self.are_totals_feasible()
            {
                for &var in &order {
                    let value = self.evaluator.eval_exact(&Expr::Var(var)).expect("every variable is assigned");
                    columns[var][row] = value.floor_scaled(format.vars[var].get_unit()) as i64;
                }
                if attempt > 0 {
                    self.var_order.retain(|&var| self.roles.vars[var].is_size);
                    self.var_order.extend(order.iter().filter(|&&var| !self.roles.vars[var].is_size));
                }
                return Ok(());
            }
            if self.evaluator.is_exhausted() {
                break;
            }
        }
        Err(failed_var.map_or_else(|| Failure::from_table(self.table), |var| Failure::from_var(format, var)))
    }

    /// Assumes a value for each variable in `order`. The error is the variable with no feasible value.
    fn choose_values(&mut self, order: &[VarId], row_attempt: &RowAttempt) -> Result<(), VarId> {
        for (index, &var) in order.iter().enumerate() {
            // Propagate the chosen values to the later variables, whose bounds then narrow `var`.
            if row_attempt.attempt > 0 {
                for &later_var in order[index + 1..].iter().rev().chain(&order[index + 1..]) {
                    self.narrow_bounds(later_var, row_attempt.limits).ok_or(later_var)?;
                }
            }
            self.choose_value(var, row_attempt, index + 1 == self.free_sizes.len()).ok_or(var)?;
        }
        Ok(())
    }

    fn choose_value(&mut self, var: VarId, row: &RowAttempt, is_last_size: bool) -> Option<()> {
        let format = self.evaluator.format;
        let (unknown, role) = (Unknown::from_var(format, var), &self.roles.vars[var]);
        let initial_value = i128::from(row.columns[var][row.row_index]);
        if row.attempt == 0 && !role.is_size && row.quotas.is_empty() && self.try_value(var, initial_value, row.limits)
        {
            return Some(());
        }
        let hard_bounds = self.narrow_bounds(var, row.limits)?;
        let mut soft_bounds = hard_bounds;
        for quota in row.quotas.iter().filter(|quota| quota.collect_vars().contains(&var)) {
            soft_bounds = self.evaluator.narrow_bounds(&[quota], &unknown, soft_bounds).unwrap_or(soft_bounds);
        }
        let mut soft_limits = Vec::new();
        if role.is_size {
            soft_limits = self.build_soft_limits(row.limits, row.quotas);
            soft_bounds =
                self.narrow_to_budget(var, soft_bounds, &soft_limits).unwrap_or((soft_bounds.0, soft_bounds.0));
        }
        let target = if self.free_sizes.contains(&var) {
            self.choose_size(var, soft_bounds, hard_bounds, row.attempt, &soft_limits)
        } else if row.attempt < 2
            && ((soft_bounds.0..=soft_bounds.1).contains(&initial_value) || role.is_size || soft_bounds != hard_bounds)
        {
            initial_value.clamp(soft_bounds.0, soft_bounds.1)
        } else {
            self.resample_value(var, soft_bounds, initial_value, row.attempt)
        };
        self.assume_nearest(&self.list_conditions(var, row.limits), &unknown, hard_bounds, target)?;
        let is_max = self.plan.size_mode == SizeMode::Max && self.size_slack == 0 && row.attempt < 2;
        if is_last_size && is_max && self.states.iter().all(ConstraintState::is_sum) {
            self.maximize_sizes(&soft_limits);
            self.reserve_sum_slack(row.limits);
        }
        Some(())
    }

    /// Assumes `value` if it is feasible, which is much cheaper to check than narrowing the bounds of `var`.
    fn try_value(&mut self, var: VarId, value: i128, limits: &[Expr]) -> bool {
        let unknown = Unknown::from_var(self.evaluator.format, var);
        let bounds = self.evaluator.eval_bounds(var).map(|bounds| bounds.to_bounds(unknown.unit));
        let is_feasible = bounds.is_some_and(|(lo, hi)| (lo..=hi).contains(&value))
            && self.evaluator.is_feasible(&self.list_conditions(var, limits), &unknown, (value, value))
            && self.states.iter_mut().all(|state| state.accepts_row(&self.evaluator));
        if !is_feasible {
            self.evaluator.assumptions[unknown.slot] = None;
        }
        is_feasible
    }

    /// Samples a replacement for a rejected `initial_value`.
    fn resample_value(&mut self, var: VarId, bounds: Bounds, initial_value: i128, attempt: usize) -> i128 {
        let format = self.evaluator.format;
        let magnitude = i128::from(self.plan.get_max_magnitude(var)) * i128::from(format.vars[var].get_unit());
        let is_limited = self.roles.vars[var].has_magnitude && attempt < MAX_ROW_ATTEMPTS / 2;
        let bounds = if is_limited { limit_magnitude(bounds, magnitude) } else { bounds };
        let distribution = match self.plan.style.distribution {
            Some(distribution) if attempt < 2 && self.rng.sample_percent(self.plan.style_percent) => distribution,
            _ if self.rng.sample_percent(20) => return initial_value.clamp(bounds.0, bounds.1),
            _ if self.rng.sample_percent(50) => Distribution::Uniform,
            _ => Distribution::sample(self.rng),
        };
        NumberGenerator { rng: self.rng, dictionary: &[], recent_values: &[] }.sample_value(distribution, bounds)
    }

    /// Assumes a value at or near `target` that satisfies `conditions` and every constraint state.
    fn assume_nearest(&mut self, conditions: &[&Expr], unknown: &Unknown, bounds: Bounds, target: i128) -> Option<()> {
        let (lo, hi) = bounds;
        let try_value = |solver: &mut Self, value: i128| {
            solver.evaluator.assume_bounds(unknown, (value, value));
            solver.states.iter_mut().all(|state| state.accepts_row(&solver.evaluator))
        };
        let row_count = self.evaluator.input.count_rows(self.table) as i128;
        let probe_count =
            if hi - lo < NEARBY_PROBE_COUNT { 1 } else { 2 * NEARBY_PROBE_COUNT + row_count.min(hi - lo) };
        for probe in 0..probe_count {
            // The radius doubles with each probe, so that small values stay small.
            let radius = (1 << probe.min(70)) / 8;
            let start = match probe {
                ..NEARBY_PROBE_COUNT => target + (probe + 1) / 2 * if probe % 2 == 0 { -1 } else { 1 },
                _ => self.rng.sample_range((lo.max(target - radius), hi.min(target + radius))),
            };
            let value = self.evaluator.find_nearest(conditions, unknown, bounds, start)?;
            if try_value(self, value) {
                return Some(());
            }
            if self.evaluator.is_exhausted() {
                return None;
            }
        }
        let mut start = lo;
        while start <= hi && !self.evaluator.is_exhausted() {
            let result = self.evaluator.scan_range(conditions, unknown, (start, hi), MAX_SCAN_STEPS);
            let ScanResult::Found(value) = result else { break };
            if try_value(self, value) {
                return Some(());
            }
            start = value + 1;
        }
        None
    }
}

/// The parameters of one attempt to solve a row.
struct RowAttempt<'r> {
    limits: &'r [Expr],
    quotas: &'r [Expr],
    attempt: usize,
    columns: &'r Columns,
    row_index: usize,
}
