//! Constraint propagation: finds the feasible values of one unknown at the evaluator's current row.

use std::cell::LazyCell;

use super::evaluator::{Evaluator, compute_totals_for};
use super::interval::{Bounds, Interval};
use crate::model::{Comparison, Expr, Format, Input, Op, TableId, TotalId, VarId};

/// The step limit of a scan for a value. Scanning the longest 64-bit prime gap takes 3,100 steps.
pub(crate) const MAX_SCAN_STEPS: u32 = 3200;
/// The step limit of a scan for a bound. Exceeding the limit only yields a looser bound.
const MAX_NARROW_STEPS: u32 = 280;

/// A variable or total to solve for. Its values are integer multiples of `1 / unit`.
#[derive(Clone, Debug)]
pub(crate) struct Unknown {
    pub leaf: Expr,
    /// The index into [`Evaluator::assumptions`].
    pub slot: usize,
    pub unit: i64,
}

impl Unknown {
    pub fn from_var(format: &Format, var: VarId) -> Self {
        Self { leaf: Expr::Var(var), slot: var, unit: format.vars[var].get_unit() }
    }

    pub fn from_total(format: &Format, total: TotalId) -> Self {
        let terms = format.totals[total].parts.iter().map(|part| &part.terms[0]);
        let get_unit = |term: &Expr| match term {
            _ if format.is_integer(term) => 1,
            Expr::Var(var) => format.vars[*var].get_unit(),
            _ => 1_000_000_000_000,
        };
        let unit = terms.map(get_unit).max().unwrap_or(1);
        Self { leaf: Expr::Total(total), slot: format.vars.len() + total, unit }
    }
}

pub(crate) enum ScanResult {
    Found(i128),
    /// The scan reached its step limit at this value. All earlier values are infeasible.
    StepLimit(i128),
    NotFound,
}

impl Evaluator<'_> {
    #[inline]
    pub fn assume_bounds(&mut self, unknown: &Unknown, bounds: Bounds) {
        self.assumptions[unknown.slot] = Some(Interval::from_bounds(bounds, unknown.unit));
    }

    /// Assumes `bounds` for `unknown` and returns whether all `conditions` can be true. The assumption persists.
    pub fn is_feasible(&mut self, conditions: &[&Expr], unknown: &Unknown, bounds: Bounds) -> bool {
        self.assume_bounds(unknown, bounds);
        self.step_count += conditions.len().max(1);
        conditions.iter().all(|condition| self.can_be_true(condition))
    }

    /// Returns the first feasible value from `range.0` to `range.1`. Skips infeasible ranges by exponential search.
    pub fn scan_range(&mut self, conditions: &[&Expr], unknown: &Unknown, range: Bounds, max_steps: u32) -> ScanResult {
        let (mut start, stop) = range;
        let direction = if start <= stop { 1 } else { -1 };
        let (mut width, mut is_growing) = (1, true);
        for _ in 0..max_steps {
            width = width.min((stop - start).abs() + 1);
            let last = start + (width - 1) * direction;
            if !self.is_feasible(conditions, unknown, (start.min(last), start.max(last))) {
                if last == stop {
                    return ScanResult::NotFound;
                }
                start = last + direction;
                is_growing |= width == 1;
                width *= if is_growing { 2 } else { 1 };
            } else if width == 1 {
                return ScanResult::Found(start);
            } else {
                (width, is_growing) = (width / 2, false);
            }
        }
        ScanResult::StepLimit(start)
    }

    /// Returns a feasible value at or above `target`, or else a feasible value below `target`.
    pub fn find_nearest(
        &mut self,
        conditions: &[&Expr],
        unknown: &Unknown,
        (lo, hi): Bounds,
        target: i128,
    ) -> Option<i128> {
        let target = target.clamp(lo, hi);
        let scan_ranges = [(target, hi), (target, lo), (lo, target)];
        scan_ranges.into_iter().find_map(|range| match self.scan_range(conditions, unknown, range, MAX_SCAN_STEPS) {
            ScanResult::Found(value) => Some(value),
            _ => None,
        })
    }

    /// Trims infeasible values from both ends of `bounds`, and assumes the result for `unknown`.
    pub fn narrow_bounds(&mut self, conditions: &[&Expr], unknown: &Unknown, bounds: Bounds) -> Option<Bounds> {
        let (mut lo, mut hi) = self.propagate_conditions(conditions, unknown, bounds)?;
        for _ in 0..2 {
            match self.scan_range(conditions, unknown, (lo, hi), MAX_NARROW_STEPS) {
                ScanResult::Found(end) | ScanResult::StepLimit(end) => (lo, hi) = (hi, end),
                ScanResult::NotFound => return None,
            }
        }
        self.assume_bounds(unknown, (lo, hi));
        Some((lo, hi))
    }

    /// Narrows `bounds` by inverting the arithmetic around `unknown`. Fast, but the result may not be tight.
    fn propagate_conditions(&mut self, conditions: &[&Expr], unknown: &Unknown, mut bounds: Bounds) -> Option<Bounds> {
        for condition in conditions {
            if bounds.0 > bounds.1 {
                return None;
            }
            self.assume_bounds(unknown, bounds);
            self.propagate_backward(condition, Interval::from_truth(true, true), unknown, &mut bounds)?;
        }
        (bounds.0 <= bounds.1).then_some(bounds)
    }

    /// Narrows `bounds` to the values of `unknown` for which `expr` can be within `target`.
    fn propagate_backward(&self, expr: &Expr, target: Interval, unknown: &Unknown, bounds: &mut Bounds) -> Option<()> {
        if *expr == unknown.leaf {
            let (lo, hi) = target.to_bounds(unknown.unit);
            *bounds = (bounds.0.max(lo), bounds.1.min(hi));
            return Some(());
        }
        let (left, right) = match expr {
            Expr::Abs(operand) => {
                return self.propagate_backward(operand, Interval::new(-&target.hi, target.hi)?, unknown, bounds);
            }
            Expr::Compare(_, left, right) if !left.is_text() => (left, right),
            Expr::Binary(_, left, right) => (left, right),
            _ => return Some(()),
        };
        for (operand, other, is_left) in [(left, right, true), (right, left, false)] {
            if operand.contains_leaf(&unknown.leaf) {
                // Evaluating `operand` at every level of a deep expression would take quadratic time.
                let range = LazyCell::new(|| self.eval(operand));
                let new_range = invert_op(expr, is_left, &target, || range.clone(), self.eval(other)?);
                let is_implied = |new_range: &Interval| {
                    let old_range = LazyCell::get(&range).and_then(Option::as_ref);
                    old_range.is_some_and(|range| new_range.lo <= range.lo && range.hi <= new_range.hi)
                };
                if let Some(Interval { lo, hi }) = new_range.filter(|range| !is_implied(range)) {
                    self.propagate_backward(operand, Interval::new(lo, hi)?, unknown, bounds)?;
                }
            }
        }
        Some(())
    }
}

/// Returns the range of one operand, possibly empty, that keeps `expr` within `target`; `None` if unconstrained.
fn invert_op(
    expr: &Expr,
    is_left: bool,
    target: &Interval,
    eval_operand: impl FnOnce() -> Option<Interval>,
    other: Interval,
) -> Option<Interval> {
    match *expr {
        Expr::Compare(..) if target.lo <= 0.into() => None,
        Expr::Compare(Comparison::NotEqual, ..) => None,
        Expr::Compare(Comparison::Equal, ..) => Some(other),
        Expr::Compare(..) if is_left => Some(Interval { lo: eval_operand()?.lo, hi: other.hi }),
        Expr::Compare(..) => Some(Interval { lo: other.lo, hi: eval_operand()?.hi }),
        Expr::Binary(Op::Add, ..) => target.apply_op(Op::Sub, &other),
        Expr::Binary(Op::Sub, ..) if is_left => target.apply_op(Op::Add, &other),
        Expr::Binary(Op::Sub, ..) => other.apply_op(Op::Sub, target),
        Expr::Binary(Op::Mul, ..) if !other.contains_zero() => target.apply_op(Op::Div, &other),
        Expr::Binary(Op::Div, ..) if is_left => target.apply_op(Op::Mul, &other),
        Expr::Binary(Op::Max | Op::Or, ..) if other.hi < target.lo => Some(target.clone()),
        Expr::Binary(Op::Max, ..) => Some(Interval { lo: eval_operand()?.lo, hi: target.hi.clone() }),
        Expr::Binary(Op::Min | Op::And, ..) => Some(Interval { lo: target.lo.clone(), hi: eval_operand()?.hi }),
        _ => None,
    }
}

/// Returns the minimum and maximum stored number of `var` at `row` that its table's conditions allow, with all other
/// values fixed.
///
/// The range may contain infeasible values. Structures, totals over `var` and rules of inner tables are not checked.
pub(crate) fn find_range(format: &Format, input: &Input, var: VarId, row: usize) -> Option<(i64, i64)> {
    let var_def = &format.vars[var];
    let uses_var = |condition: &&Expr| condition.collect_vars().contains(&var);
    let conditions: Vec<_> = format.iter_conditions(var_def.table).filter(uses_var).collect();
    let totals = compute_totals_for(format, input, &conditions);
    let global_bounds = (var_def.range.0.into(), var_def.range.1.into());
    let mut evaluator = Evaluator::new(format, input, &totals);
    let unknown = Unknown::from_var(format, var);
    let (lo, hi) = evaluator.seek(var_def.table, row).narrow_bounds(&conditions, &unknown, global_bounds)?;
    Some((lo as i64, hi as i64))
}

/// Updates the count variables, such as `n` in `p[n-1]`, to match the row counts of `input`.
pub(crate) fn update_counts(format: &Format, input: &mut Input) {
    for table in 1..format.tables.len() {
        for parent_row in 0..input.count_rows(format.tables[table].parent) {
            update_count(format, input, table, parent_row);
        }
    }
}

fn update_count(format: &Format, input: &mut Input, table: TableId, parent_row: usize) {
    let table_def = &format.tables[table];
    let row_count = Expr::from(input.get_rows(table, parent_row).len() as i64);
    let equality = table_def.count.clone().compare(Comparison::Equal, row_count);
    for var in table_def.count.collect_vars().into_iter().rev().filter(|&var| !format.vars[var].is_text()) {
        let mut evaluator = Evaluator::new(format, input, &[]);
        if evaluator.seek(table_def.parent, parent_row).can_be_true(&equality) {
            return;
        }
        let (lo, hi) = format.vars[var].range;
        let (unknown, bounds) = (Unknown::from_var(format, var), (lo.into(), hi.into()));
        let result = evaluator.scan_range(&[&equality], &unknown, bounds, MAX_NARROW_STEPS);
        if let (ScanResult::Found(number), Some(row)) = (result, evaluator.get_row(format.vars[var].table)) {
            input.numbers_mut(var)[row] = number as i64;
        }
    }
}
