//! Checks element rules, and describes the elements that violate one.

use super::violation::ViolationKind;
use crate::model::{
    AggregateKind, Binding, ElementRule, Format, Formula, Input, Level, ROOT, Reference, TableId, TableKind,
};
use crate::solver::{AggregateCache, Cell, ElementEvaluator, Value};

/// Returns the table, row and kind of the first violation of `rule`, located at
/// the last value in the layout that it depends on.
pub(super) fn find_element_violation(
    format: &Format,
    input: &Input,
    rule: &ElementRule,
) -> Option<(TableId, usize, ViolationKind)> {
    let mut evaluator = ElementEvaluator { format, input, cache: &mut AggregateCache::new(rule) };
    let binding = evaluator.find_violation(rule)?;
    let mut cells = evaluator.list_cells(&rule.condition, &binding);
    rule.condition.walk(&mut |node| {
        let Some(aggregate) = node.as_aggregate() else { return };
        let mut last_binding = None;
        evaluator.visit_terms(aggregate, &binding, |_, binding| last_binding = Some(*binding));
        for (term, binding) in aggregate.terms.iter().filter_map(|term| Some((term, last_binding?))) {
            cells.extend(evaluator.list_cells(term, &binding));
        }
    });
    let get_row = |cell: &Cell| (format.vars[cell.var].table, cell.row);
    let last_cell = cells.into_iter().max();
    let (table, row) = last_cell.as_ref().map_or((ROOT, 0), get_row);
    let kind = ViolationKind::Elements { binding: binding.into(), var: last_cell.map(|cell| cell.var) };
    Some((table, row, kind))
}

/// Lists the values that `rule` reads at `binding`, such as "`a[2]` is 5 and `a[3]` is 5".
pub(super) fn describe_elements(
    format: &Format,
    input: &Input,
    rule: &ElementRule,
    binding: &Binding,
    quote_text: fn(&str) -> String,
) -> String {
    let mut evaluator = ElementEvaluator { format, input, cache: &mut AggregateCache::new(rule) };
    let (mut descriptions, mut has_membership) = (Vec::new(), false);
    // The values of scalars in subscripts are evident from the element's name.
    let mut subscript_nodes = Vec::new();
    rule.condition.walk(&mut |node| {
        let value = match evaluator.eval(node, binding) {
            Ok(Value::Number(number)) => Some(number.to_string()),
            Ok(Value::Text(text)) => Some(quote_text(text)),
            Err(_) => None,
        };
        let description = match (node, value) {
            (Formula::Element(reference) | Formula::Length(reference), value) => {
                let name = format_name(&mut evaluator, rule, reference, binding);
                reference.path.iter().for_each(|(_, subscript)| subscript.walk(&mut |node| subscript_nodes.push(node)));
                if name == format.vars[reference.var].name && subscript_nodes.contains(&node) {
                    return;
                }
                let verb = if matches!(node, Formula::Length(_)) { "has length" } else { "is" };
                value.map_or_else(|| format!("`{name}` does not exist"), |value| format!("`{name}` {verb} {value}"))
            }
            (Formula::Aggregate(aggregate), value) => {
                let name = match aggregate.kind {
                    AggregateKind::Contains => return has_membership = true,
                    AggregateKind::DistinctCount => "number of distinct values",
                    AggregateKind::Sum if aggregate.terms[0].is_condition() => "count",
                    AggregateKind::Sum => "sum",
                };
                format!("the {name} is {}", value.as_deref().unwrap_or("undefined"))
            }
            _ => return,
        };
        if !descriptions.contains(&description) {
            descriptions.push(description);
        }
    });
    match (descriptions.is_empty(), has_membership) {
        (true, true) => "the list does not contain the value".into(),
        (true, false) => "this line is present".into(),
        (false, _) => descriptions.join(" and "),
    }
}

/// Returns the name of `reference` with the values of its written subscripts.
fn format_name<'a>(
    evaluator: &mut ElementEvaluator<'a, '_>,
    rule: &ElementRule,
    reference: &'a Reference,
    binding: &Binding,
) -> String {
    let format = evaluator.format;
    let is_unnamed = |subscript: &Formula| matches!(subscript, Formula::Index(id) if rule.index_names[*id].is_empty());
    let is_block = |level: &Level| matches!(level, Level::Rows(id) if format.tables[*id].kind == TableKind::Block);
    let steps = reference.path.iter().filter(|(level, _)| !is_block(level));
    let subscripts = steps.skip_while(|(_, subscript)| is_unnamed(subscript)).map(|(_, subscript)| {
        evaluator.eval_number(subscript, binding).map_or("[undefined]".into(), |value| format!("[{value}]"))
    });
    format.vars[reference.var].name.clone() + &subscripts.collect::<String>()
}
