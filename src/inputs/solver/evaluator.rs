//! Evaluates expressions at one row of a possibly incomplete input.

use super::interval::Interval;
use super::overflow::has_power;
use crate::model::{Comparison, Expr, Format, Input, Kind, MAX_DEPTH, Number, Op, ROOT, TableId, TotalId, VarId};

/// The value of each total at each row of its scope. Missing entries are unknown.
pub(crate) type Totals = Vec<Vec<Interval>>;

/// A cursor on one row and its ancestor rows. A missing value evaluates to its bounds, so the same code validates a
/// complete input and does lookahead in a partial one.
pub(crate) struct Evaluator<'a> {
    pub format: &'a Format,
    pub input: &'a Input,
    totals: &'a [Vec<Interval>],
    /// The table and its row at each depth, down to `depth`.
    path: [(TableId, usize); MAX_DEPTH + 1],
    depth: usize,
    /// Intervals that override the input's values, indexed by slot: variables first, then totals.
    pub assumptions: Vec<Option<Interval>>,
    /// The number of conditions evaluated by the solver, used to abort a search at `max_steps`.
    pub step_count: usize,
    pub max_steps: usize,
}

impl<'a> Evaluator<'a> {
    /// Creates an evaluator positioned at the root row.
    pub fn new(format: &'a Format, input: &'a Input, totals: &'a [Vec<Interval>]) -> Self {
        let assumptions = vec![None; format.vars.len() + format.totals.len()];
        let path = [(ROOT, 0); MAX_DEPTH + 1];
        Self { format, input, totals, path, depth: 0, assumptions, step_count: 0, max_steps: usize::MAX }
    }

    /// Whether a search must stop, because of `max_steps` or a cancellation.
    pub fn is_exhausted(&self) -> bool {
        self.step_count > self.max_steps || self.format.cancellation.is_cancelled()
    }

    pub fn seek(&mut self, table: TableId, row: usize) -> &mut Self {
        let (table_def, current_depth) = (&self.format.tables[table], self.depth);
        if table != ROOT {
            let (parent, parent_row) = self.path[table_def.depth - 1];
            let is_same_parent = table_def.depth <= current_depth + 1
                && parent == table_def.parent
                && self.input.row_offsets[table].get(parent_row + 1).is_some_and(|&end| row < end)
                && self.input.row_offsets[table][parent_row] <= row;
            if !is_same_parent {
                self.seek(table_def.parent, self.input.get_parent_row(table, row));
            }
        }
        self.depth = table_def.depth;
        self.path[table_def.depth] = (table, row);
        self
    }

    /// Returns the current row of `table`, which must be the current table or an ancestor; otherwise `None`.
    #[inline]
    pub fn get_row(&self, table: TableId) -> Option<usize> {
        let depth = self.format.tables[table].depth;
        (depth <= self.depth && self.path[depth].0 == table).then_some(self.path[depth].1)
    }

    /// Returns an interval that contains every possible value of `expr`, or `None` if `expr` is undefined.
    pub fn eval(&self, expr: &Expr) -> Option<Interval> {
        Some(match expr {
            Expr::Number(number) => Interval::from_number(number.clone()),
            Expr::Var(var) => self.eval_var(*var)?,
            Expr::Total(total) => self.eval_total(*total)?,
            Expr::Index(table) => self.eval_index(*table)?,
            Expr::CharCount(var, character) => self.eval_char_count(*var, *character)?,
            Expr::Text(_) | Expr::Quoted(_) => return None,
            Expr::Abs(operand) => self.eval(operand)?.abs(),
            Expr::Prime(operand) => self.eval(operand).map_or_else(build_false, |operand| operand.test_primality()),
            Expr::OneOf(operand, numbers) => self.eval(operand).map_or_else(build_false, |operand| {
                let first_member = numbers.get(numbers.partition_point(|number| *number < operand.lo));
                let is_possible = first_member.is_some_and(|first_member| *first_member <= operand.hi);
                Interval::from_truth(is_possible && operand.as_point().is_some(), is_possible)
            }),
            Expr::Binary(Op::Or, left, right) => match self.eval(left)? {
                left if !left.lo.is_zero() => left,
                left => left.apply_op(Op::Or, &self.eval(right)?)?,
            },
            Expr::Binary(Op::Rem, left, right) if has_power(left) => self.eval_power_remainder(left, right)?,
            Expr::Binary(op, left, right) => self.eval(left)?.apply_op(*op, &self.eval(right)?)?,
            Expr::Compare(comparison, left, right) if left.is_text() => {
                let texts = self.eval_text(left).zip(self.eval_text(right));
                let result = texts.map(|(left, right)| comparison.is_satisfied(left, right));
                Interval::from_truth(result == Some(true), result != Some(false))
            }
            Expr::Compare(comparison, left, right) => match (self.eval(left), self.eval(right)) {
                (Some(left), Some(right)) => left.compare(*comparison, &right),
                _ => build_false(),
            },
        })
    }

    /// Evaluates `dividend % modulus` without the powers in `dividend`, which may saturate.
    fn eval_power_remainder(&self, dividend: &Expr, modulus: &Expr) -> Option<Interval> {
        let modulus = self.eval(modulus)?.abs();
        let is_known = |leaf: &&Expr| self.eval_exact(leaf).is_some();
        if modulus.as_point().is_none() || !dividend.collect_leaves().iter().all(is_known) {
            return Interval::new(0.into(), modulus.hi);
        }
        let residue = modulus.hi.is_integer().then(|| self.eval_residue(dividend, &modulus.hi)).flatten();
        residue.or_else(|| self.eval_exact(dividend)?.rem_euclid(&modulus.hi)).map(Interval::from_number)
    }

    /// Returns `None` unless every operand is an integer and every exponent is non-negative.
    fn eval_residue(&self, expr: &Expr, modulus: &Number) -> Option<Number> {
        match expr {
            Expr::Binary(op @ (Op::Add | Op::Sub | Op::Mul), left, right) => self
                .eval_residue(left, modulus)?
                .apply_op(*op, &self.eval_residue(right, modulus)?)?
                .rem_euclid(modulus),
            Expr::Binary(Op::Pow, base, exponent) => {
                self.eval_residue(base, modulus)?.pow_modulo(&self.eval_exact(exponent)?, modulus)
            }
            _ => self.eval_exact(expr).filter(Number::is_integer)?.rem_euclid(modulus),
        }
    }

    pub fn eval_exact(&self, expr: &Expr) -> Option<Number> {
        self.eval(expr)?.as_point().cloned()
    }

    pub fn can_be_true(&self, condition: &Expr) -> bool {
        self.eval(condition).is_some_and(|result| !result.hi.is_zero())
    }

    pub fn is_true(&self, condition: &Expr) -> bool {
        self.eval(condition).is_some_and(|result| !result.lo.is_zero())
    }

    /// Returns the interval from the minimum of `lower` to the maximum of `upper`.
    pub fn eval_between(&self, lower: &Expr, upper: &Expr) -> Option<Interval> {
        Interval::new(self.eval(lower)?.lo, self.eval(upper)?.hi)
    }

    #[inline]
    fn eval_var(&self, var: VarId) -> Option<Interval> {
        if let Some(assumption) = &self.assumptions[var] {
            return Some(assumption.clone());
        }
        let var_def = &self.format.vars[var];
        match self.get_row(var_def.table).and_then(|row| self.input.numbers(var).get(row)) {
            Some(&number) => Some(Interval::from_number(Number::from_ratio(number.into(), var_def.get_unit().into()))),
            None => self.eval_bounds(var),
        }
    }

    /// Returns the range of `var` given the values in the ancestor rows.
    pub fn eval_bounds(&self, var: VarId) -> Option<Interval> {
        let var_def = &self.format.vars[var];
        let global_range = Interval::from_bounds((var_def.range.0.into(), var_def.range.1.into()), var_def.get_unit());
        match (&var_def.lower, &var_def.upper) {
            (Expr::Number(_), Expr::Number(_)) if var_def.range.0 <= var_def.range.1 => Some(global_range),
            (lower, upper) => self.eval_between(lower, upper)?.intersect(global_range),
        }
    }

    fn eval_total(&self, total: TotalId) -> Option<Interval> {
        let total_def = &self.format.totals[total];
        let get_cached = || self.totals.get(total)?.get(self.get_row(total_def.scope)?);
        let cached_range = self.assumptions[self.format.vars.len() + total].as_ref().or_else(get_cached);
        cached_range.cloned().or_else(|| self.eval_between(&total_def.lower, &total_def.upper))
    }

    fn eval_index(&self, table: TableId) -> Option<Interval> {
        let table_def = &self.format.tables[table];
        match self.get_row(table).zip(self.get_row(table_def.parent)) {
            Some((row, parent_row)) => {
                let offset = row - self.input.row_offsets[table][parent_row];
                Some(Interval::from_number((offset as i64 + 1).into()))
            }
            None => Interval::new(1.into(), self.eval(&table_def.count)?.hi),
        }
    }

    fn eval_char_count(&self, var: VarId, character: char) -> Option<Interval> {
        if let Some(text) = self.eval_text(&Expr::Text(var)) {
            let count = text.chars().filter(|&c| c == character).count();
            return Some(Interval::from_number((count as i64).into()));
        }
        let length = self.eval_var(var)?;
        match &self.format.vars[var].kind {
            Kind::Text(class) if class[..] == [character] => Some(length),
            _ => Interval::new(0.into(), length.hi),
        }
    }

    /// Computes `total` at `scope_row` from its terms. Moves the cursor.
    pub fn sum_terms(&mut self, total: TotalId, scope_row: usize) -> Interval {
        let (format, input) = (self.format, self.input);
        let total_def = &format.totals[total];
        let sum = total_def.parts.iter().try_fold(Interval::from_number(0.into()), |sum, part| {
            let mut rows = input.get_descendant_rows(format, part.table, total_def.scope, scope_row);
            if let Expr::Var(var) = part.terms[0]
                && format.vars[var].table == part.table
                && let Some(numbers) = input.numbers(var).get(rows.clone())
            {
                let raw_sum = numbers.iter().map(|&number| i128::from(number)).sum();
                return sum.apply_op(Op::Add, &Interval::from_bounds((raw_sum, raw_sum), format.vars[var].get_unit()));
            }
            rows.try_fold(sum, |sum, row| sum.apply_op(Op::Add, &self.seek(part.table, row).eval(&part.terms[0])?))
        });
        sum.unwrap_or_else(Interval::new_unbounded)
    }

    /// Returns the value of a string, enum or literal, or `None` if it is unknown.
    pub fn eval_text<'b>(&'b self, expr: &'b Expr) -> Option<&'b str> {
        let var = match expr {
            Expr::Quoted(text) => return Some(text),
            _ => expr.as_var()?,
        };
        let var_def = &self.format.vars[var];
        match (&var_def.kind, &self.assumptions[var]) {
            (Kind::Enum(tokens), Some(index)) => Some(tokens.get(index.as_point()?.to_i64()? as usize)?),
            (_, Some(_)) => None,
            (_, None) => self.input.get_text(self.format, var, self.get_row(var_def.table)?),
        }
    }

    /// Returns the first row of `table` at which `condition` is not true.
    pub(crate) fn find_violating_row(&mut self, condition: &Expr, table: TableId) -> Option<usize> {
        let (format, input, vars) = (self.format, self.input, &self.format.vars);
        let get_column = |operand: &Expr| match *operand {
            Expr::Var(var) if vars[var].table == table => Some((input.numbers(var), vars[var].get_unit())),
            _ => None,
        };
        // Fast path: most rules compare a column with another column or with an outer value.
        if let Expr::Compare(comparison, left, right) = condition {
            match (get_column(left), get_column(right)) {
                (Some((left, unit)), Some((right, right_unit))) if unit == right_unit => {
                    return left.iter().zip(right).position(|(a, b)| !comparison.is_satisfied(a, b));
                }
                (Some(column), None) if format.get_expr_table(right) != table => {
                    return self.find_row_outside_limit(column, table, *comparison, right, true);
                }
                (None, Some(column)) if format.get_expr_table(left) != table => {
                    return self.find_row_outside_limit(column, table, *comparison, left, false);
                }
                _ => {}
            }
        }
        (0..input.count_rows(table)).find(|&row| !self.seek(table, row).is_true(condition))
    }

    fn find_row_outside_limit(
        &mut self,
        (numbers, unit): (&[i64], i64),
        table: TableId,
        comparison: Comparison,
        limit: &Expr,
        is_left: bool,
    ) -> Option<usize> {
        let limit_table = self.format.get_expr_table(limit);
        (0..self.input.count_rows(limit_table)).find_map(|limit_row| {
            let rows = self.input.get_descendant_rows(self.format, table, limit_table, limit_row);
            let Some(limit) = self.seek(limit_table, limit_row).eval_exact(limit) else { return rows.min() };
            let (floor, ceil) = (limit.floor_scaled(unit), limit.ceil_scaled(unit));
            let (lo, hi) = match (comparison, is_left) {
                (Comparison::Less, true) => (i128::MIN, ceil - 1),
                (Comparison::Less, false) => (floor + 1, i128::MAX),
                (Comparison::LessEqual, true) => (i128::MIN, floor),
                (Comparison::LessEqual, false) => (ceil, i128::MAX),
                (Comparison::Equal | Comparison::NotEqual, _) => (ceil, floor),
            };
            let (lo, hi) = (lo.max(i64::MIN.into()), hi.min(i64::MAX.into()));
            let (lo, hi) = if lo <= hi { (lo as i64, hi as i64) } else { (1, 0) };
            let expects_inside = comparison != Comparison::NotEqual;
            let is_violation = |&number: &i64| ((lo <= number) & (number <= hi)) != expects_inside;
            Some(rows.start + numbers[rows].iter().position(is_violation)?)
        })
    }
}

fn build_false() -> Interval {
    Interval::from_truth(false, false)
}

/// Computes `total` at every row of its scope. `totals` must contain the totals that its terms reference.
pub(crate) fn compute_total(format: &Format, input: &Input, totals: &Totals, total: TotalId) -> Vec<Interval> {
    let mut evaluator = Evaluator::new(format, input, totals);
    (0..input.count_rows(format.totals[total].scope)).map(|row| evaluator.sum_terms(total, row)).collect()
}

pub(crate) fn compute_totals(format: &Format, input: &Input) -> Totals {
    let mut totals = Totals::new();
    for total in 0..format.totals.len() {
        totals.push(compute_total(format, input, &totals, total));
    }
    totals
}

/// Computes all totals if any of `exprs` references one; otherwise returns an empty list.
pub(crate) fn compute_totals_for(format: &Format, input: &Input, exprs: &[&Expr]) -> Totals {
    if exprs.iter().any(|expr| expr.has_total()) { compute_totals(format, input) } else { Totals::new() }
}

/// Evaluates `expr` at `row` of `table`. Returns `None` for text or an undefined value.
///
/// Takes time linear in the size of `input` if `expr` contains a total.
pub(crate) fn evaluate_at_row(
    format: &Format,
    input: &Input,
    expr: &Expr,
    table: TableId,
    row: usize,
) -> Option<Number> {
    Evaluator::new(format, input, &compute_totals_for(format, input, &[expr])).seek(table, row).eval_exact(expr)
}
