//! Rejects element constraints that are too slow to check, or that no first element can satisfy.

use crate::model::{
    ElementRule, Expr, Format, FormatError, Formula, IndexRange, Input, Level, MAX_VALUES, Result, collect_indices,
};
use crate::solver::Evaluator;

pub(crate) fn require_feasible_elements(format: &Format) -> Result<()> {
    let empty_input = Input::empty(format);
    let evaluator = Evaluator::new(format, &empty_input, &[]);
    for rule in format.indexed_rules.iter().map(|&rule| &format.rules[rule]) {
        let replace_index = |leaf: &Expr| (*leaf == Expr::Index(rule.table)).then(|| 1.into());
        let Some(condition) = rule.as_condition() else { continue };
        if evaluator.can_be_true(condition) && !evaluator.can_be_true(&condition.replace_leaves(&replace_index)) {
            return Err(FormatError::new(&rule.span, "no first element satisfies this constraint").with_help(
                "an index counts from 1 in every list; for a list that a statement numbers from 2, add 1 to the index \
                 outside subscripts, as in `1 <= p[i] < i + 1`",
            ));
        }
    }
    for rule in &format.rules {
        let Some(ElementRule { ranges, condition, .. }) = rule.as_elements() else { continue };
        let count = count_combinations(&evaluator, &Vec::from_iter(ranges), std::slice::from_ref(condition));
        if count > MAX_VALUES.into() {
            let message = format!("this constraint could compare {count} combinations; the limit is {MAX_VALUES}");
            let help = "write it with `distinct(a)`, `simple(u, v)`, `x in a`, `count(b in a) = 0` or neighbors such \
                        as `a[i] < a[i+1]`, or check it with --validator";
            return Err(FormatError::new(&rule.span, message).with_help(help));
        }
    }
    Ok(())
}

/// Returns the maximum number of bindings in one test, or 0 if they are at most as many as the values of one variable.
fn count_combinations(evaluator: &Evaluator, ranges: &[&IndexRange], formulas: &[Formula]) -> i128 {
    let format = evaluator.format;
    let mut max_count = 0;
    for formula in formulas {
        formula.walk(&mut |node| {
            let Some(aggregate) = node.as_aggregate() else { return };
            let outer_indices = aggregate.outer_indices & !collect_indices(&aggregate.ranges);
            let outer_ranges = ranges.iter().copied().filter(|range| outer_indices >> range.index & 1 == 1);
            let ranges = Vec::from_iter(outer_ranges.chain(&aggregate.ranges));
            max_count = max_count.max(count_combinations(evaluator, &ranges, &aggregate.terms));
        });
    }
    let is_nested =
        |pair: &[&IndexRange]| pair[0].path.len() < pair[1].path.len() && pair[1].path.starts_with(&pair[0].path);
    let get_length = |range: &&IndexRange| match range.path.last() {
        Some(&(Level::Rows(table), _)) if Some(table) != format.find_test_table() => {
            evaluator.eval(&format.tables[table].count).map_or(0, |count| count.hi.floor_scaled(1))
        }
        Some(&(Level::Chars(var), _)) => format.vars[var].range.1.into(),
        _ => 1,
    };
    match ranges.windows(2).all(is_nested) {
        true => max_count,
        false => max_count.max(ranges.iter().map(get_length).fold(1, i128::saturating_mul)),
    }
}
