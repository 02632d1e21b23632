//! Finds the rules that an input violates.

use super::elements::find_element_violation;
use super::patterns::find_pattern_violation;
use super::structure::find_structure_violation;
use super::violation::{Violation, ViolationKind};
use crate::model::{Expr, Format, Input, Predicate};
use crate::solver::{Evaluator, Totals};

/// Returns the first violation of each violated rule.
pub fn find_violations(format: &Format, input: &Input, totals: &Totals) -> impl Iterator<Item = Violation> {
    (0..format.rules.len()).filter_map(move |index| find_violation(format, index, input, totals))
}

pub(crate) fn find_violation(format: &Format, rule_index: usize, input: &Input, totals: &Totals) -> Option<Violation> {
    let rule = &format.rules[rule_index];
    let mut evaluator = Evaluator::new(format, input, totals);
    let (table, row, kind) = match &rule.predicate {
        Predicate::Condition(condition) => {
            (rule.table, evaluator.find_violating_row(condition, rule.table)?, ViolationKind::Condition)
        }
        Predicate::Pattern(pattern) => find_pattern_violation(format, input, pattern, rule.table)?,
        Predicate::Elements(rule) => find_element_violation(format, input, rule)?,
        Predicate::Structure(structure) => (0..input.count_rows(rule.table))
            .find_map(|row| find_structure_violation(&mut evaluator, structure, rule.table, row))?,
    };
    Some(Violation { rule: Some(rule_index), table, row, kind })
}

pub(crate) fn find_violated_vars(format: &Format, violation: &Violation) -> Vec<usize> {
    match violation.rule.map(|index| &format.rules[index].predicate) {
        None => Vec::new(),
        Some(Predicate::Elements(rule)) => match violation.kind {
            ViolationKind::Elements { var: Some(var), .. } => vec![var],
            _ => rule.condition.list_references().iter().map(|reference| reference.var).collect(),
        },
        Some(Predicate::Condition(condition)) => format.collect_all_vars(condition),
        Some(Predicate::Pattern(pattern)) => vec![pattern.var],
        Some(Predicate::Structure(structure)) => {
            let nested_parts = structure.parts.iter().filter(|part| format.contains_table(violation.table, part.table));
            nested_parts.flat_map(|part| &part.terms).flat_map(Expr::collect_vars).collect()
        }
    }
}
