//! Generates the random input that a family overwrites, and validates each change to that input.

use std::ops::Range;

use crate::analysis::{Size, VariableRoles};
use crate::generate::dictionary::Dictionary;
use crate::generate::generator::{Budget, generate_input};
use crate::generate::plan::{Plan, SizeMode, Style};
use crate::generate::random::SeededRng;
use crate::io;
use crate::model::{Expr, Format, Input, ROOT, TableId, VarId};
use crate::solver::Evaluator;

/// Quadratic time is too slow at this list length, so longer lists only cost generation time.
const MAX_LENGTH: i64 = 500_000;

#[derive(Clone)]
pub(super) struct Template<'a> {
    pub format: &'a Format,
    pub roles: &'a VariableRoles,
    /// `format` with narrower ranges for the sizes.
    narrowed_format: Format,
}

impl<'a> Template<'a> {
    pub fn new(format: &'a Format, roles: &'a VariableRoles) -> Self {
        Self { format, roles, narrowed_format: format.clone() }
    }

    /// Restricts `var` to the part of its range that is nearest to `min..=max`.
    pub fn narrow_range(&mut self, var: VarId, min: i64, max: i64) {
        let (lo, hi) = self.format.vars[var].range;
        self.narrowed_format.vars[var].range = (min.clamp(lo, hi), max.clamp(lo, hi));
    }

    /// Restricts the row count of `table`, if that count is a variable.
    pub fn narrow_length(&mut self, table: TableId, min: i64, max: i64) {
        if let Expr::Var(var) = self.format.tables[table].count {
            self.narrow_range(var, min, max);
        }
    }

    /// Requests one row of each list around the list of `table`, so that one test has the whole size budget.
    pub fn select_single_test(&mut self, table: TableId) {
        let mut scope = get_scope(self.format, table);
        while scope != ROOT {
            self.narrow_length(scope, 1, 1);
            scope = self.format.tables[scope].parent;
        }
    }

    pub fn generate_input(&self, size_mode: SizeMode, rng: &mut SeededRng) -> Option<Input> {
        let (dictionary, limit) = (Dictionary::default(), Size { value_count: MAX_LENGTH as u64, ..Size::UNLIMITED });
        let plan = Plan { style: Style::UNIFORM, ..Plan::new(size_mode, limit, &dictionary) };
        Some(generate_input(&self.narrowed_format, self.roles, plan, rng, Budget::DEFAULT).ok()?.input)
    }

    /// Applies `update` to `input` if the result is valid. Returns whether it was applied.
    pub fn try_update(&self, input: &mut Input, update: impl FnOnce(&mut Input) -> Option<()>) -> bool {
        let mut candidate = input.clone();
        let is_valid = update(&mut candidate).is_some() && io::validate_input(self.format, &candidate).is_ok();
        if is_valid {
            *input = candidate;
        }
        is_valid
    }

    /// Returns the rows of the first list of `table`.
    pub fn get_first_list(&self, input: &Input, table: TableId) -> Option<Range<usize>> {
        let scope = get_scope(self.format, table);
        let rows = (input.count_rows(scope) > 0).then(|| input.get_descendant_rows(self.format, table, scope, 0));
        rows.filter(|rows| !rows.is_empty())
    }

    /// Returns the bounds of `var` in its first list, which must exist.
    pub fn compute_bounds(&self, input: &Input, var: VarId) -> Option<(i64, i64)> {
        let (definition, mut evaluator) = (&self.format.vars[var], Evaluator::new(self.format, input, &[]));
        let bounds = evaluator.seek(get_scope(self.format, definition.table), 0).eval_bounds(var)?;
        let (lo, hi) = bounds.to_bounds(definition.get_unit());
        (lo <= hi).then_some((lo as i64, hi as i64))
    }
}

/// Returns the parent of the list that contains the rows of `table`.
pub(super) fn get_scope(format: &Format, table: TableId) -> TableId {
    format.tables[format.skip_blocks(table)].parent
}

/// Returns the maximum length, up to `MAX_LENGTH`, of the list that contains the rows of `table`.
pub(super) fn compute_max_length(format: &Format, table: TableId) -> i64 {
    let count =
        Evaluator::new(format, &Input::empty(format), &[]).eval(&format.tables[format.skip_blocks(table)].count);
    count.map_or(0, |count| count.hi.floor_scaled(1).clamp(0, MAX_LENGTH.into()) as i64)
}
