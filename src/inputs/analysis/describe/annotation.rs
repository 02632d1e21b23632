//! Labels an input with the format's variable names.

use crate::analysis::roles::VariableRoles;
use crate::io;
use crate::model::{Format, Input, Item, List, ROOT, Statement, VarId};

/// Inputs that exceed either limit are not annotated.
const MAX_LINES: usize = 40;
const MAX_LINE_CHARS: usize = 60;

/// Summarizes the size of `input` by its counts, such as `n = 5000, q = 3`, or by its values if it has no counts. A
/// variable with several values is represented by its maximum.
pub(crate) fn describe_size(format: &Format, roles: &VariableRoles, input: &Input) -> String {
    let is_size = |&var: &VarId| {
        let definition = &format.vars[var];
        let is_count = definition.is_number() && roles.vars[var].is_count;
        is_count || (definition.is_text() && definition.table == ROOT)
    };
    let mut size_vars: Vec<_> = (0..format.vars.len()).filter(is_size).collect();
    if size_vars.is_empty() {
        size_vars.extend((0..format.vars.len()).filter(|&var| !format.vars[var].is_hidden()));
    }
    let describe_var = |var: VarId| {
        let (definition, numbers) = (&format.vars[var], input.numbers(var));
        let row = (0..numbers.len()).max_by_key(|&row| numbers[row])?;
        let operator = if numbers.len() == 1 { "=" } else { "<=" };
        Some(match definition.is_text() {
            true => format!("|{}| {operator} {}", definition.name, numbers[row]),
            false => format!("{} {operator} {}", definition.name, io::write_value(format, input, var, row)),
        })
    };
    size_vars.into_iter().filter_map(describe_var).take(3).collect::<Vec<_>>().join(", ")
}

/// Appends to each line of `input` its layout line, such as `u v w`. Returns `None` for a large input.
pub(crate) fn annotate_input(format: &Format, input: &Input) -> Option<String> {
    let text = String::from_utf8(io::write_input(format, input)).ok()?;
    let width = text.lines().map(|line| line.chars().count()).max()?;
    if width > MAX_LINE_CHARS || text.lines().count() > MAX_LINES {
        return None;
    }
    let mut labels = Vec::new();
    collect_line_labels(format, input, &format.layout, 0, &mut labels);
    let annotate_line = |(line, label)| format!("{line:width$}   {label}").trim_end().to_owned() + "\n";
    Some(text.lines().zip(labels).map(annotate_line).collect())
}

fn collect_line_labels(format: &Format, input: &Input, statements: &[Statement], row: usize, labels: &mut Vec<String>) {
    for statement in statements {
        if let Statement::Line(items) = statement {
            labels.push(format_items(format, items));
        }
        for List { table, body } in statement.as_lists() {
            input.get_rows(*table, row).for_each(|row| collect_line_labels(format, input, body, row, labels));
        }
    }
}

fn format_items(format: &Format, items: &[Item]) -> String {
    let format_item = |item: &Item| match item {
        Item::Value(var) => format.vars[*var].name.clone(),
        Item::Quoted(text) => format!("\"{text}\""),
        Item::Array(List { table, body }) => {
            let (body_text, count) = (format_items(format, body), format.get_source(&format.tables[*table].span));
            if body.len() == 1 { format!("{body_text}[{count}]") } else { format!("({body_text})[{count}]") }
        }
    };
    items.iter().map(format_item).collect::<Vec<_>>().join(" ")
}
