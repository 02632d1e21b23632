//! Enumerates the values that the unary conditions on a variable allow.

use super::evaluator::Evaluator;
use super::propagation::Unknown;
use crate::model::{Comparison, Expr, Format, Input, VarId};

const MAX_DOMAIN_SIZE: i64 = 2_000_000;

/// Returns the allowed stored numbers of `var`. Returns `None` if its unary conditions are only bounds, or if its range
/// is too large to enumerate within `max_size` evaluations.
pub(crate) fn list_allowed_values(format: &Format, var: VarId, max_size: i64) -> Option<Vec<i64>> {
    let var_def = &format.vars[var];
    let is_bound = |condition: &Expr| {
        matches!(condition, Expr::Compare(Comparison::Less | Comparison::LessEqual | Comparison::Equal, left, right)
            if [left, right].iter().all(|operand| matches!(***operand, Expr::Var(_) | Expr::Number(_))))
    };
    let is_filter = |condition: &&Expr| condition.collect_leaves() == [&Expr::Var(var)] && !is_bound(condition);
    let filters: Vec<_> = format.iter_conditions(var_def.table).filter(is_filter).collect();
    let (lo, hi) = var_def.range;
    let set = filters.iter().find_map(|filter| match filter {
        Expr::OneOf(operand, numbers) if **operand == Expr::Var(var) => Some(numbers),
        _ => None,
    });
    let is_enumerable = || hi.saturating_sub(lo) <= max_size.min(MAX_DOMAIN_SIZE) / filters.len() as i64;
    let mut values: Vec<i64> = match set {
        Some(numbers) => numbers.iter().filter_map(|number| (number * &var_def.get_unit().into()).to_i64()).collect(),
        None if !filters.is_empty() && is_enumerable() => (lo..=hi).collect(),
        None => return None,
    };
    values.retain(|value| (lo..=hi).contains(value));
    let empty_input = Input::empty(format);
    let mut evaluator = Evaluator::new(format, &empty_input, &[]);
    let unknown = Unknown::from_var(format, var);
    values.retain(|&value| evaluator.is_feasible(&filters, &unknown, (value.into(), value.into())));
    Some(values)
}
