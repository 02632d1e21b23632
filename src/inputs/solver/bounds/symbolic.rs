//! Bounds as expressions in outer values, such as `n - 1` for `u` in `1 <= u < v <= n`.

use super::ranges::Ranges;
use crate::model::{Comparison, Expr, Format, Input, Op, Predicate, Rule, TableId, Total, VarId};
use crate::solver::evaluator::Evaluator;
use crate::solver::interval::Interval;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Side {
    Lower,
    Upper,
}

impl Side {
    fn flip(self) -> Self {
        if self == Self::Lower { Self::Upper } else { Self::Lower }
    }

    /// Returns the operation that selects the tighter of two bounds on this side.
    fn get_tightening_op(self) -> Op {
        if self == Self::Lower { Op::Max } else { Op::Min }
    }
}

/// A symbolic bound with more leaves than this is replaced by a constant.
const MAX_LEAVES: usize = 24;

pub(crate) struct BoundDeriver<'a> {
    /// Assumes the global range of every variable and total.
    pub evaluator: Evaluator<'a>,
    /// Derived bounds may reference the variables of this table and its ancestors.
    pub scope: Option<TableId>,
    /// Whether derived bounds may also reference totals. Must be `false` for the bounds of a total.
    pub allows_totals: bool,
    /// The bounds already expanded, which prevents infinite recursion on `a <= b <= a`.
    pub visited_bounds: Vec<(VarId, Side)>,
}

impl BoundDeriver<'_> {
    fn eval_range(&self, expr: &Expr) -> Interval {
        self.evaluator.eval(expr).unwrap_or_else(|| Interval::from_number(0.into()))
    }

    fn get_constant_bound(&self, expr: &Expr, side: Side) -> Expr {
        let range = self.eval_range(expr);
        Expr::Number(if side == Side::Lower { range.lo } else { range.hi })
    }

    fn is_outer(&self, expr: &Expr) -> bool {
        let format = self.evaluator.format;
        !expr.any_leaf(&mut |leaf| match leaf {
            Expr::Number(_) => false,
            Expr::Total(_) if !self.allows_totals => true,
            Expr::CharCount(..) => true,
            _ => !self.scope.is_some_and(|scope| format.contains_table(format.get_leaf_table(leaf), scope)),
        })
    }

    /// Returns a bound on `side` of `expr` that references only values in `scope`.
    pub fn derive_bound(&mut self, expr: &Expr, side: Side) -> Expr {
        self.visited_bounds.clear();
        self.expand_bound(expr, side)
    }

    fn expand_bound(&mut self, expr: &Expr, side: Side) -> Expr {
        if self.is_outer(expr) {
            return expr.clone();
        }
        let format = self.evaluator.format;
        let is_nonnegative = |expr: &Expr| !self.eval_range(expr).lo.is_negative();
        let bound = match expr {
            Expr::Var(var) => self.derive_var_bound(*var, side),
            Expr::Index(table) if side == Side::Upper => self.expand_bound(&format.tables[*table].count, side),
            Expr::CharCount(var, _) if side == Side::Upper => self.expand_bound(&Expr::Var(*var), side),
            Expr::Binary(op, left, right) => {
                let right_side = match op {
                    Op::Add | Op::Min | Op::Max => side,
                    Op::Mul if is_nonnegative(left) && is_nonnegative(right) => side,
                    Op::Mul | Op::Div if self.is_outer(right) && self.eval_range(right).lo > 0.into() => side,
                    Op::Sub => side.flip(),
                    _ => return self.get_constant_bound(expr, side),
                };
                self.expand_bound(left, side).apply_op(*op, self.expand_bound(right, right_side))
            }
            _ => self.get_constant_bound(expr, side),
        };
        let mut leaf_count = 0;
        let is_too_large = bound.any_leaf(&mut |_| (leaf_count += 1, leaf_count > MAX_LEAVES).1);
        if is_too_large { self.get_constant_bound(expr, side) } else { bound }
    }

    fn derive_var_bound(&mut self, var: VarId, side: Side) -> Expr {
        let (format, leaf) = (self.evaluator.format, Expr::Var(var));
        let constant = self.get_constant_bound(&leaf, side);
        if self.visited_bounds.contains(&(var, side)) || self.visited_bounds.len() > 4 * MAX_LEAVES {
            return constant;
        }
        self.visited_bounds.push((var, side));
        let mut bounds = Vec::new();
        for condition in format.iter_conditions(format.vars[var].table) {
            let Some(limit) = isolate_leaf(format, condition, &leaf, side) else { continue };
            let mut bound = self.expand_bound(&limit, side);
            if format.is_integer(&leaf) && !format.is_integer(&bound) {
                bound = round_bound(bound, side);
            }
            if !matches!(bound, Expr::Number(_)) && !bounds.contains(&bound) {
                bounds.push(bound);
            }
        }
        // Add the constant unless a symbolic bound is always at least as tight.
        if bounds.iter().all(|bound| self.get_constant_bound(bound, side) != constant) {
            bounds.push(constant);
        }
        bounds.into_iter().reduce(|a, b| a.apply_op(side.get_tightening_op(), b)).expect("`bounds` is not empty")
    }

    /// Returns a bound on the number of rows of `table` per row of `scope`.
    pub fn derive_row_bound(&mut self, table: TableId, side: Side) -> Expr {
        let table_def = &self.evaluator.format.tables[table];
        if Some(table) == self.scope {
            return 1.into();
        }
        let mut count = self.derive_bound(&table_def.count, side);
        if self.eval_range(&count).lo.is_negative() {
            count = count.apply_op(Op::Max, 0);
        }
        self.derive_row_bound(table_def.parent, side).apply_op(Op::Mul, count)
    }

    fn derive_total_bound(&mut self, total: &Total, side: Side) -> Expr {
        let format = self.evaluator.format;
        let mut sum = Expr::from(0);
        for part in &total.parts {
            let term = self.derive_bound(&part.terms[0], side);
            let [min_rows, max_rows] = [Side::Lower, Side::Upper].map(|side| self.derive_row_bound(part.table, side));
            // `k` distinct integers differ from the bound by at least `0 + 1 + ... + (k - 1)` in total.
            let rules = format.rules.iter().filter(|rule| rule.table == total.scope);
            let mut structures = rules.filter_map(Rule::as_structure);
            let is_distinct = structures.any(|other| other.shape.is_distinct() && other.parts == [part.clone()]);
            if is_distinct && min_rows == max_rows && format.is_integer(&part.terms[0]) {
                let offset =
                    min_rows.clone().apply_op(Op::Mul, min_rows.clone().apply_op(Op::Sub, 1)).apply_op(Op::Div, 2);
                sum = sum.apply_op(if side == Side::Lower { Op::Add } else { Op::Sub }, offset);
            }
            let [min_product, max_product] = [min_rows, max_rows].map(|count| count.apply_op(Op::Mul, term.clone()));
            sum = sum.apply_op(Op::Add, min_product.apply_op(side.flip().get_tightening_op(), max_product));
        }
        sum
    }

    /// Returns a lower and an upper bound that are valid for all of `exprs`.
    pub fn derive_hull<'e>(&mut self, exprs: impl Iterator<Item = &'e Expr>) -> (Expr, Expr) {
        let bounds = exprs.map(|expr| (self.derive_bound(expr, Side::Lower), self.derive_bound(expr, Side::Upper)));
        let merge_bounds = |(a, b): (Expr, Expr), (c, d)| (a.apply_op(Op::Min, c), b.apply_op(Op::Max, d));
        bounds.reduce(merge_bounds).expect("a structure has terms")
    }
}

fn round_bound(bound: Expr, side: Side) -> Expr {
    match side {
        Side::Upper => bound.clone().apply_op(Op::Sub, bound.apply_op(Op::Rem, 1)),
        Side::Lower => bound.clone().apply_op(Op::Add, Expr::from(0).apply_op(Op::Sub, bound).apply_op(Op::Rem, 1)),
    }
}

/// Solves `condition` for `leaf` and returns the bound on `side`, or `None` if `leaf` cannot be isolated.
fn isolate_leaf(format: &Format, condition: &Expr, leaf: &Expr, side: Side) -> Option<Expr> {
    let Expr::Compare(comparison, left, right) = condition else { return None };
    let (mut subexpr, mut limit, mut limit_side) = match (left.contains_leaf(leaf), right.contains_leaf(leaf)) {
        _ if *comparison == Comparison::NotEqual => return None,
        (true, false) => (&**left, (**right).clone(), Side::Upper),
        (false, true) => (&**right, (**left).clone(), Side::Lower),
        _ => return None,
    };
    if *comparison == Comparison::Less && format.is_integer(left) && format.is_integer(right) {
        limit = limit.apply_op(if limit_side == Side::Upper { Op::Sub } else { Op::Add }, 1);
    }
    while let Expr::Binary(op, left, right) = subexpr {
        let is_left = left.contains_leaf(leaf);
        let (operand, other) = if is_left { (left, (**right).clone()) } else { (right, (**left).clone()) };
        let is_positive = matches!(&other, Expr::Number(factor) if *factor > 0.into());
        limit = match op {
            _ if other.contains_leaf(leaf) => return None,
            Op::Add => limit.apply_op(Op::Sub, other),
            Op::Sub if is_left => limit.apply_op(Op::Add, other),
            Op::Sub => {
                limit_side = limit_side.flip();
                other.apply_op(Op::Sub, limit)
            }
            Op::Mul if is_positive => limit.apply_op(Op::Div, other),
            _ => return None,
        };
        subexpr = operand;
    }
    (subexpr == leaf && (limit_side == side || *comparison == Comparison::Equal)).then_some(limit)
}

impl Ranges {
    pub(super) fn build_deriver<'a>(&self, format: &'a Format, empty_input: &'a Input) -> BoundDeriver<'a> {
        let evaluator = self.build_evaluator(format, empty_input);
        BoundDeriver { evaluator, scope: None, allows_totals: true, visited_bounds: Vec::new() }
    }
}

/// Stores the symbolic bounds of variables and totals, and the vertex range of each graph.
pub(super) fn store_bounds(format: &mut Format, ranges: &Ranges) {
    let (snapshot, empty_input) = (format.clone(), Input::empty(format));
    let mut deriver = ranges.build_deriver(&snapshot, &empty_input);
    for (id, var) in format.vars.iter_mut().enumerate() {
        let table = &snapshot.tables[var.table];
        deriver.scope = (table.depth > 0).then_some(table.parent);
        var.lower = deriver.derive_bound(&Expr::Var(id), Side::Lower);
        var.upper = deriver.derive_bound(&Expr::Var(id), Side::Upper);
    }
    for rule in &mut format.rules {
        if let Predicate::Structure(structure) = &mut rule.predicate
            && structure.shape.is_graph()
        {
            deriver.scope = Some(rule.table);
            structure.vertices = Some(deriver.derive_hull(structure.parts.iter().flat_map(|part| &part.terms)));
        }
    }
    store_total_bounds(format, ranges);
}

pub(super) fn store_total_bounds(format: &mut Format, ranges: &Ranges) {
    let (snapshot, empty_input) = (format.clone(), Input::empty(format));
    let mut deriver = ranges.build_deriver(&snapshot, &empty_input);
    deriver.allows_totals = false;
    for total in &mut format.totals {
        deriver.scope = Some(total.scope);
        total.lower = deriver.derive_total_bound(total, Side::Lower);
        total.upper = deriver.derive_total_bound(total, Side::Upper);
    }
}
