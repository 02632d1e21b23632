//! Rejects formats whose inputs are too large or for which no valid input is found.

use super::builder::Failure;
use super::generator::generate_example;
use crate::analysis::VariableRoles;
use crate::model::{
    Comparison, Expr, Format, FormatError, Input, MAX_VALUES, Op, ROOT, Result, Rule, Span, TableId, TableKind, VarId,
};
use crate::solver::{Evaluator, Unknown};

pub(crate) fn require_satisfiable(format: &Format, roles: &VariableRoles) -> Result<()> {
    let Err(failure @ Failure { is_too_large: false, .. }) = generate_example(format, roles) else { return Ok(()) };
    let mut vars = if failure.vars.is_empty() { format.tables[failure.table].vars.clone() } else { failure.vars };
    vars.extend(find_rules_using(format, &vars).flat_map(|rule| format.collect_rule_vars(rule)).collect::<Vec<_>>());
    vars.extend(format.tables[failure.table].count.collect_vars());
    let spans = find_rules_using(format, &vars).map(|rule| rule.span.clone());
    Err(FormatError::from_spans(spans, "found no input that satisfies these constraints").with_help(
        "check for contradictory constraints; if there are none, move the most restrictive constraint to --validator",
    ))
}

fn find_rules_using<'a>(format: &'a Format, vars: &'a [VarId]) -> impl Iterator<Item = &'a Rule> {
    format.rules.iter().filter(|rule| format.collect_rule_vars(rule).iter().any(|var| vars.contains(var)))
}

pub(crate) fn require_size_limit(format: &Format, roles: &VariableRoles) -> Result<()> {
    let lists = (0..format.tables.len()).map(|table| (table, None));
    let string_vars = (0..format.vars.len()).filter(|&var| format.vars[var].is_text());
    for (table, string_var) in lists.chain(string_vars.map(|var| (format.vars[var].table, Some(var)))) {
        let factors = find_size_factors(format, roles, table, string_var);
        let value_count = estimate_max_product(format, roles, &factors);
        if value_count <= MAX_VALUES.into() {
            continue;
        }
        let vars: Vec<_> = factors.iter().flat_map(|(factor, _)| format.collect_all_vars(factor)).collect();
        let is_size = |&var: &VarId| roles.vars[var].is_size;
        let is_bound =
            |rule: &&Rule| rule.as_condition().is_some() && format.collect_rule_vars(rule).iter().all(is_size);
        let bounds = find_rules_using(format, &vars).filter(is_bound).map(|rule| rule.span.clone());
        let spans = bounds.chain(factors.iter().map(|(_, span)| span.clone()));
        let help = match factors.len() {
            1 => "reduce the upper bound",
            _ => "reduce an upper bound, or limit the total size, as in `sum(n) <= 2e5` or `n * m <= 1e6`",
        };
        let message = format!("an input could contain {value_count} values; the limit is {MAX_VALUES}");
        return Err(FormatError::from_spans(spans, message).with_help(help));
    }
    Ok(())
}

/// Returns the counts whose product is the row count of `table`, or the character count of `string`.
/// The lists covered by a bounded sum count as one row.
fn find_size_factors(
    format: &Format,
    roles: &VariableRoles,
    mut table: TableId,
    string_var: Option<VarId>,
) -> Vec<(Expr, Span)> {
    let mut factors = Vec::from_iter(string_var.map(|var| (Expr::Var(var), format.vars[var].span.clone())));
    let mut sum_scope = table;
    while table != ROOT {
        let definition = &format.tables[table];
        let size_vars =
            find_related_vars(roles, factors.iter().flat_map(|(factor, _)| factor.collect_vars()).collect());
        for total in find_limited_totals(format).map(|(total, _)| &format.totals[total]) {
            let mut terms = total.parts.iter().filter(|part| part.table == table).map(|part| &part.terms[0]);
            if terms.any(|term| term.collect_vars().iter().any(|var| size_vars.contains(var))) {
                sum_scope = sum_scope.min(total.scope);
            }
        }
        if definition.kind != TableKind::Block && format.contains_table(table, sum_scope) {
            factors.push((definition.count.clone(), definition.span.clone()));
        }
        table = definition.parent;
    }
    factors
}

/// Extends `vars` with the variables that share a condition with them, such as `n` for `|s|` in `|s| = n`.
fn find_related_vars(roles: &VariableRoles, mut vars: Vec<VarId>) -> Vec<VarId> {
    let conditions = roles.tables.iter().flat_map(|table| &table.conditions);
    let mut groups: Vec<_> = conditions.map(Expr::collect_vars).filter(|group| group.len() > 1).collect();
    while let Some(index) = groups.iter().position(|group| group.iter().any(|var| vars.contains(var))) {
        vars.extend(groups.swap_remove(index).into_iter().filter(|var| !vars.contains(var)).collect::<Vec<_>>());
    }
    vars
}

/// Returns each total that has an upper limit, paired with that limit.
pub(super) fn find_limited_totals(format: &Format) -> impl Iterator<Item = (usize, &Expr)> {
    format.rules.iter().filter_map(|rule| match rule.as_condition()? {
        Expr::Compare(Comparison::NotEqual, ..) => None,
        Expr::Compare(comparison, left, right) => match (&**left, &**right) {
            (Expr::Total(total), limit) => Some((*total, limit)),
            (limit, Expr::Total(total)) if *comparison == Comparison::Equal => Some((*total, limit)),
            _ => None,
        },
        _ => None,
    })
}

/// Estimates the maximum product of `factors` from several greedy size assignments.
fn estimate_max_product(format: &Format, roles: &VariableRoles, factors: &[(Expr, Span)]) -> i128 {
    let product = factors.iter().fold(Expr::from(1), |product, (factor, _)| product.apply_op(Op::Mul, factor.clone()));
    let empty_input = Input::empty(format);
    let evaluate_max = |evaluator: &Evaluator| evaluator.eval(&product).map_or(0, |product| product.hi.floor_scaled(1));
    if evaluate_max(&Evaluator::new(format, &empty_input, &[])) <= MAX_VALUES.into() {
        return 0;
    }
    let limits = find_limited_totals(format).map(|(total, limit)| (&format.totals[total].parts, limit));
    let terms = limits.flat_map(|(parts, limit)| parts.iter().map(|part| part.terms[0].clone().le(limit.clone())));
    let terms: Vec<_> = terms.collect();
    let conditions: Vec<_> = roles.tables.iter().flat_map(|table| &table.conditions).chain(&terms).collect();
    let mut vars = product.collect_vars();
    vars.extend(vars.clone().into_iter().flat_map(|var| format.vars[var].upper.collect_vars()));
    vars.sort_unstable();
    vars.dedup();
    let strategies: [fn(i128) -> i128; 3] = [|max| max, |max| max / 2, |max| max.max(0).isqrt()];
    let assign_sizes = |choose_size: fn(i128) -> i128| {
        let mut evaluator = Evaluator::new(format, &empty_input, &[]);
        for (index, &var) in vars.iter().chain(vars.iter().rev()).enumerate() {
            let (unknown, (lo, hi)) = (Unknown::from_var(format, var), format.vars[var].range);
            let var_conditions: Vec<_> =
                conditions.iter().copied().filter(|condition| condition.collect_vars().contains(&var)).collect();
            let bounds = evaluator.narrow_bounds(&var_conditions, &unknown, (lo.into(), hi.into()));
            let Some((lo, hi)) = bounds else { return 0 };
            let size = if index < vars.len() { choose_size(hi).clamp(lo, hi) } else { hi };
            evaluator.assume_bounds(&unknown, (size, size));
        }
        // A count that is itself a sum is bounded by the limit of that sum.
        for (total, limit) in find_limited_totals(format) {
            evaluator.assumptions[format.vars.len() + total] =
                evaluator.eval_between(&format.totals[total].lower, limit);
        }
        evaluate_max(&evaluator)
    };
    strategies.into_iter().map(assign_sizes).max().unwrap_or(0)
}
