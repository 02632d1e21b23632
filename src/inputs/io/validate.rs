//! Validates an input that was built in memory: its counts, kinds and constraints.

use super::constraints::find_violation;
use super::violation::{Violation, ViolationKind};
use super::write::write_input;
use crate::model::{CharClass, Format, Input, Item, Kind, Statement, TableKind, get_first_item};
use crate::solver::{self, Evaluator, Totals};

/// Checks `input` against the layout and every constraint.
pub(crate) fn validate_input(format: &Format, input: &Input) -> Result<(), Violation> {
    validate_input_except(format, input, &[])
}

pub(crate) fn validate_input_except(format: &Format, input: &Input, skipped_rules: &[usize]) -> Result<(), Violation> {
    let totals = solver::compute_totals(format, input);
    let violation = find_invalid_count(format, input, &totals).or_else(|| find_invalid_value(format, input));
    let mut rules = (0..format.rules.len()).filter(|rule| !skipped_rules.contains(rule));
    let violation = violation.or_else(|| rules.find_map(|rule| find_violation(format, rule, input, &totals)));
    if violation.is_none() && may_be_ambiguous(format, &format.layout) {
        let reparsed_input = super::read::parse_layout(format, &write_input(format, input));
        if reparsed_input.is_none_or(|reparsed_input| reparsed_input.row_offsets != input.row_offsets) {
            return Err(Violation { rule: None, table: 0, row: 0, kind: ViolationKind::Layout });
        }
    }
    violation.map_or(Ok(()), Err)
}

fn find_invalid_count(format: &Format, input: &Input, totals: &Totals) -> Option<Violation> {
    let mut evaluator = Evaluator::new(format, input, totals);
    format.tables.iter().enumerate().skip(1).find_map(|(id, table)| {
        let row = (0..input.count_rows(table.parent)).find(|&row| {
            let count = evaluator.seek(table.parent, row).eval_exact(&table.count);
            count != Some((input.get_rows(id, row).len() as i64).into())
        })?;
        Some(Violation { rule: None, table: table.parent, row, kind: ViolationKind::Layout })
    })
}

fn find_invalid_value(format: &Format, input: &Input) -> Option<Violation> {
    format.vars.iter().enumerate().find_map(|(id, var)| {
        let mut numbers = input.numbers(id).iter();
        let row = match &var.kind {
            Kind::Integer | Kind::Real { .. } => None,
            Kind::Enum(tokens) => numbers.position(|&index| index as usize >= tokens.len()),
            Kind::Count | Kind::Choice => numbers.position(|n| !(var.range.0..=var.range.1).contains(n)),
            Kind::Text(class) => {
                let class = CharClass::new(class);
                input.texts(id).iter().position(|text| class.find_invalid_char(text).is_some())
            }
        }?;
        Some(Violation { rule: None, table: var.table, row, kind: ViolationKind::Layout })
    })
}

/// Whether parsing depends on values as well as counts, so that written text could parse differently.
fn may_be_ambiguous(format: &Format, statements: &[Statement]) -> bool {
    format.tables.iter().any(|table| matches!(table.kind, TableKind::Open { .. }))
        || statements.iter().any(|statement| match statement {
            Statement::Line(_) => false,
            Statement::Repeat(list) => may_be_ambiguous(format, &list.body),
            Statement::Either { blocks, .. } => blocks.iter().any(|block| {
                matches!(get_first_item(&block.body), Some(Item::Value(_))) || may_be_ambiguous(format, &block.body)
            }),
        })
}
