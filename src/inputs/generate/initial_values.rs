//! Initial values for a table's rows. The values follow the planned style and satisfy the common structures;
//! the row solver fixes any other violated condition.

use std::ops::Range;

use super::builder::{Columns, InputBuilder, Scope};
use super::numbers::Distribution::{self, Derived, Extremes, High, LogUniform, Low, Small, SmallPerVar, Uniform};
use super::numbers::{ListPattern, apply_pattern, narrow_around_zero};
use super::plan::SizeMode;
use crate::analysis::{AllowedValues, VariableGroup};
use crate::model::{Expr, Kind, ROOT, Shape, TableId, VarId};
use crate::solver::{Bounds, is_prime};

/// The number of values retained for [`Distribution::Derived`].
const MAX_RECENT_VALUES: usize = 24;

/// The allowed values of a variable, mapped to contiguous indices.
struct Domain<'a> {
    indices: Bounds,
    step: i64,
    offset: i64,
    allowed_values: &'a AllowedValues,
}

impl Domain<'_> {
    fn len(&self) -> i128 {
        self.indices.1 - self.indices.0 + 1
    }

    fn to_values(&self, mut indices: Vec<i64>) -> Vec<i64> {
        match self.allowed_values {
            AllowedValues::List(values) => indices.iter_mut().for_each(|index| *index = values[*index as usize]),
            AllowedValues::Primes => round_to_primes(&mut indices, self.indices.1 as i64),
            _ if self.step == 1 => {}
            _ => indices.iter_mut().for_each(|i| *i = i.wrapping_mul(self.step).wrapping_add(self.offset)),
        }
        indices
    }
}

impl<'a> InputBuilder<'a> {
    /// Generates initial values for the rows of `table` under `partition`.
    pub fn initialize_rows(&mut self, table: TableId, partition: Scope, columns: &mut Columns) {
        let (format, roles) = (self.format, self.roles);
        let mut free_vars: Vec<VarId> =
            format.tables[table].vars.iter().copied().filter(|&var| !roles.vars[var].is_size).collect();
        for group in &roles.tables[table].groups {
            if group.shapes.is_empty() && (self.plan.size_mode == SizeMode::Max || self.rng.sample_percent(50)) {
                continue;
            }
            let vars: Vec<_> = group.terms.iter().filter_map(Expr::as_var).collect();
            let scope = group.scope.max(partition.0);
            for row in self.get_rows(scope, partition) {
                for (&var, values) in vars.iter().zip(self.generate_group_columns(group, table, (scope, row))) {
                    write_rows(&mut columns[var], self.get_rows(table, (scope, row)), values);
                }
            }
            free_vars.retain(|var| !vars.contains(var));
        }
        for &var in &free_vars {
            let scope = self.choose_style_scope(var).max(partition.0);
            for row in self.get_rows(scope, partition) {
                let rows = self.get_rows(table, (scope, row));
                let values = self.generate_list(var, (scope, row), rows.len());
                write_rows(&mut columns[var], rows, values);
            }
        }
        self.correlate_columns(table, &free_vars, partition, columns);
    }

    /// Chooses the table whose rows each sample a style for `var`: the parent of its list, or an outer table.
    pub fn choose_style_scope(&mut self, var: VarId) -> TableId {
        let (format, var) = (self.format, &self.format.vars[var]);
        let min_scope = format.get_expr_table(&var.lower).max(format.get_expr_table(&var.upper));
        let list_table = format.skip_blocks(var.table);
        if self.rng.sample_percent(50) { min_scope } else { format.tables[list_table].parent.max(min_scope) }
    }

    fn choose_value_style(&mut self, var: VarId) -> (Distribution, ListPattern) {
        let style = self.choose_style();
        let distribution = match style.distribution.unwrap_or_else(|| Distribution::sample(self.rng)) {
            SmallPerVar => Distribution::sample_small(self.rng),
            // With large ranges, an independently sampled query value rarely matches an earlier value.
            Uniform | LogUniform if !self.recent_values.is_empty() && self.should_correlate(15) => Derived,
            distribution => distribution,
        };
        let pattern = style.pattern.unwrap_or_else(|| ListPattern::sample(self.rng));
        // An input with only one query type rarely produces output.
        let uniform_percent = if self.plan.size_mode == SizeMode::Max { 100 } else { 70 };
        match self.format.vars[var].kind {
            Kind::Integer if self.plan.maximizes_scalars && self.format.vars[var].table == ROOT => (High(0), pattern),
            Kind::Choice if self.rng.sample_percent(uniform_percent) => (Uniform, ListPattern::None),
            Kind::Enum(_) if self.rng.sample_percent(uniform_percent) => (Uniform, pattern),
            _ => (distribution, pattern),
        }
    }

    /// Returns a domain within `plan.limit`, widened to at least `min_count` values if the bounds allow.
    fn choose_domain(&mut self, var: VarId, scope: Scope, distribution: Distribution, min_count: usize) -> Domain<'a> {
        let (unit, role) = (self.format.vars[var].get_unit(), &self.roles.vars[var]);
        let full_bounds = self.compute_bounds(var, scope);
        let mut magnitude = if role.has_magnitude { self.plan.get_max_magnitude(var) } else { u64::MAX };
        if let SizeMode::UpTo(max_size) = self.plan.size_mode
            && role.is_limit
            && self.rng.sample_percent(50)
        {
            magnitude = magnitude.min(max_size + 1);
        }
        let bounds = limit_magnitude(full_bounds, i128::from(magnitude) * i128::from(unit));
        let coarse_step = match distribution {
            Uniform | Low(_) | High(_) | Extremes => self.rng.choose_weighted(&[(1, unit), (3, 1)]),
            _ => self.rng.choose_weighted(&[(11, unit), (3, unit / 2), (2, unit / 10), (4, 1)]),
        };
        let uses_min_step = self.plan.size_mode == SizeMode::Max && !matches!(distribution, Small(_));
        let coarse_step = if uses_min_step { 1 } else { coarse_step.max(1) };
        let build_domain = |((lo, hi), step): (Bounds, i64)| match role.allowed_values {
            AllowedValues::List(ref allowed_values) => {
                let count_below = |end: i128| allowed_values.partition_point(|&value| i128::from(value) < end) as i128;
                let indices = (count_below(lo), count_below(hi + 1) - 1);
                Domain { indices, step: 1, offset: 0, allowed_values: &role.allowed_values }
            }
            AllowedValues::Progression { step, offset } => build_stepped_domain((lo, hi), step, offset),
            AllowedValues::Primes => {
                Domain { indices: (lo, hi), step: 1, offset: 0, allowed_values: &role.allowed_values }
            }
            AllowedValues::All => build_stepped_domain((lo, hi), step, 0),
        };
        let wide_bounds = narrow_around_zero(full_bounds, bounds.1.abs().max(bounds.0.abs()) + min_count as i128);
        let options = [(bounds, coarse_step), (bounds, 1), (wide_bounds, 1), (full_bounds, 1)];
        let domain = options.into_iter().map(build_domain).find(|domain| domain.len() >= min_count.max(1) as i128);
        domain.unwrap_or(build_stepped_domain(full_bounds, 1, 0))
    }

    fn generate_list(&mut self, var: VarId, scope: Scope, count: usize) -> Vec<i64> {
        if count == 0 {
            return Vec::new();
        }
        let (distribution, pattern) = self.choose_value_style(var);
        let domain = self.choose_domain(var, scope, distribution, 1);
        let indices = self.create_number_generator().sample_list(distribution, pattern, domain.indices, count);
        if self.format.vars[var].is_number() && (scope.0 == ROOT || self.recent_values.len() < MAX_RECENT_VALUES) {
            self.recent_values.extend((0..count.min(4)).map(|_| self.rng.choose(&indices)));
        }
        domain.to_values(indices)
    }

    /// Returns the values in `table` of each variable of `group`.
    fn generate_group_columns(&mut self, group: &VariableGroup, table: TableId, scope: Scope) -> Vec<Vec<i64>> {
        if group.parts.len() == 1 || !group.parts.iter().all(|part| self.input.has_row_offsets(part.table)) {
            let count = self.get_rows(table, scope).len();
            return self.generate_group(group, table, scope, count);
        }
        // A variable shared by several `either` blocks is generated once for all blocks.
        let members = self.input.list_members(self.format, &group.parts, scope.0, scope.1);
        let key = (group.parts[0].terms[0].as_var(), group.terms.len(), scope.1);
        if !self.shared_values.contains_key(&key) {
            let columns = self.generate_group(group, table, scope, members.len());
            self.shared_values.insert(key, columns);
        }
        let select_rows = |values: &Vec<i64>| {
            let entries = values.iter().zip(&members).filter(|(_, (part, _))| group.parts[*part].table == table);
            entries.map(|(&value, _)| value).collect()
        };
        self.shared_values[&key].iter().map(select_rows).collect()
    }

    fn generate_group(&mut self, group: &VariableGroup, table: TableId, scope: Scope, count: usize) -> Vec<Vec<i64>> {
        let vars: Vec<_> = group.terms.iter().filter_map(Expr::as_var).collect();
        if count == 0 {
            return vec![Vec::new(); vars.len()];
        }
        match (&group.vertices, &vars[..]) {
            (Some(vertices), _) => self.generate_graph(group, vertices, table, scope.1, count),
            (None, &[var]) => vec![self.generate_sequence(var, &group.shapes, scope, count)],
            _ => self.generate_tuples(&vars, scope, count),
        }
    }

    fn generate_sequence(&mut self, var: VarId, shapes: &[Shape], scope: Scope, count: usize) -> Vec<i64> {
        let (distribution, mut pattern) = self.choose_value_style(var);
        let mut values = if shapes.iter().any(|shape| shape.is_distinct()) {
            let domain = self.choose_domain(var, scope, distribution, count);
            domain.to_values(self.create_number_generator().sample_distinct(distribution, domain.indices, count))
        } else {
            let mut values = self.generate_list(var, scope, count);
            values.sort_unstable();
            values
        };
        if let Some(order) = shapes.iter().find(|shape| shape.is_order()) {
            pattern = if order.is_descending() { ListPattern::Descending } else { ListPattern::Ascending };
        }
        apply_pattern(self.rng, pattern, &mut values);
        values
    }

    /// Samples `count` distinct tuples from the Cartesian product of one value set per variable.
    fn generate_tuples(&mut self, vars: &[VarId], scope: Scope, count: usize) -> Vec<Vec<i64>> {
        let (distribution, pattern) = self.choose_value_style(vars[0]);
        let count = count as i128;
        let bounds = vars.iter().map(|&var| self.compute_bounds(var, scope));
        let sizes: Vec<_> = bounds.map(|(lo, hi)| (hi - lo + 1).min(count)).collect();
        let (mut cell_count, mut axes) = (1, Vec::new());
        for (index, &var) in vars.iter().enumerate() {
            let later_product = sizes[index + 1..].iter().fold(1, |product, size| count.min(product * size));
            let min_count = ((count - 1) / (cell_count * later_product) + 1).min(sizes[index]);
            let domain = self.choose_domain(var, scope, distribution, min_count as usize);
            let max_count = domain.len().min(count).min((1 << 62) / cell_count).max(min_count);
            let axis_len = match distribution {
                Uniform => max_count,
                _ if self.rng.sample_percent(50) => (count.isqrt() + 1).clamp(min_count, max_count),
                _ => min_count + self.rng.sample_log_uniform(max_count - min_count),
            };
            let axis_len = axis_len.min(domain.len()) as usize;
            let indices = self.create_number_generator().sample_distinct(distribution, domain.indices, axis_len);
            axes.push(domain.to_values(indices));
            cell_count *= axes[index].len() as i128;
        }
        let mut cells = self.create_number_generator().sample_distinct(Uniform, (0, cell_count - 1), count as usize);
        apply_pattern(self.rng, pattern, &mut cells);
        let decode_column = |axis: &Vec<i64>| {
            cell_count /= axis.len() as i128;
            cells.iter().map(|&cell| axis[(cell / cell_count as i64 % axis.len() as i64) as usize]).collect()
        };
        axes.iter().map(decode_column).collect()
    }
}

/// Restricts a range to `-magnitude..=magnitude`, or to its nearest endpoint if the two are disjoint.
pub(super) fn limit_magnitude((lo, hi): Bounds, magnitude: i128) -> Bounds {
    ((-magnitude).clamp(lo, hi), magnitude.clamp(lo, hi))
}

fn build_stepped_domain<'a>((lo, hi): Bounds, step: i64, offset: i64) -> Domain<'a> {
    let to_index = |value: i128| (value - i128::from(offset)).div_euclid(step.into());
    Domain { indices: (to_index(lo - 1) + 1, to_index(hi)), step, offset, allowed_values: &AllowedValues::All }
}

/// Replaces each value with the next prime, or with the last prime up to `max`. Strictly ascending values remain so.
fn round_to_primes(values: &mut [i64], max: i64) {
    let is_ascending = values.is_sorted_by(|left, right| left < right);
    let is_prime_value = |value: &i64| is_prime(*value as u64);
    let find_previous_prime = |limit: i64| (2..=limit).rev().find(is_prime_value).unwrap_or(2);
    // The last value and its prime, which is 0 if there is none up to `max`.
    let mut previous: (i64, i64) = (0, 0);
    for value in values.iter_mut() {
        if *value != previous.0 {
            let start = if is_ascending { previous.1.saturating_add(1).max(*value) } else { *value };
            previous = (*value, (start.max(2)..=max).find(is_prime_value).unwrap_or(0));
        }
        *value = previous.1;
    }
    let (mut limit, last_prime) = (max, std::cell::LazyCell::new(|| find_previous_prime(max)));
    for value in values.iter_mut().rev() {
        if *value == 0 || *value > limit {
            *value = if is_ascending { find_previous_prime(limit) } else { *last_prime };
        }
        limit = if is_ascending { *value - 1 } else { max };
    }
}

fn write_rows(column: &mut Vec<i64>, rows: Range<usize>, values: Vec<i64>) {
    if rows.len() == column.len() {
        *column = values;
    } else {
        column[rows].copy_from_slice(&values);
    }
}
