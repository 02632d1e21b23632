//! Error messages for invalid inputs.

use super::parse::Mismatch;
use crate::io::elements::describe_elements;
use crate::io::violation::{PatternViolation, Violation, ViolationKind};
use crate::model::{Expr, Format, Input, Item, Kind, Rule, Statement, TableId, TableKind, VarId, get_first_item};
use crate::solver::{Evaluator, Totals};

/// Returns `text` in backticks, escaped and truncated to 40 characters.
fn quote_excerpt(text: &str) -> String {
    let escape_char = |character: char| match character {
        '"' | '\'' | '\\' => character.to_string(),
        _ => character.escape_debug().to_string(),
    };
    let excerpt: String = text.chars().take(40).map(escape_char).collect();
    format!("`{excerpt}{}`", if text.chars().nth(40).is_some() { "..." } else { "" })
}

/// Returns the name of `var`, followed in a counted list by the position of `row`.
fn format_value_name(format: &Format, input: &Input, var: VarId, row: usize) -> String {
    let var = &format.vars[var];
    if format.tables[var.table].kind != TableKind::Counted {
        return format!("`{}`", var.name);
    }
    let rows = input.get_rows(var.table, input.get_parent_row(var.table, row));
    format!("`{}` (element {} of {})", var.name, row - rows.start + 1, rows.len())
}

/// Whether `var` is an array element, so that a line number alone does not identify its value.
fn is_in_array(statements: &[Statement], var: VarId) -> bool {
    fn contains_var(item: &Item, var: VarId) -> bool {
        let Item::Array(list) = item else { return false };
        list.body.iter().any(|item| *item == Item::Value(var) || contains_var(item, var))
    }
    statements.iter().any(|statement| match statement {
        Statement::Line(items) => items.iter().any(|item| contains_var(item, var)),
        _ => statement.as_lists().iter().any(|list| is_in_array(&list.body, var)),
    })
}

/// `is_at_eof` is set if only whitespace remains in the input.
pub(super) fn describe_mismatch(format: &Format, input: &Input, mismatch: &Mismatch, is_at_eof: bool) -> String {
    let format_expected = |expected: String, actual: &str| match actual {
        "" if is_at_eof => format!("expected {expected}, but the input ends"),
        "" => format!("expected {expected}, but the line ends"),
        _ => format!("expected {expected}, but found {}", quote_excerpt(actual)),
    };
    match *mismatch {
        Mismatch::Value { var, row, actual } => {
            let name = format_value_name(format, input, var, row);
            let (min, max) = format.vars[var].range;
            let is_digits = actual.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit());
            let expected_kind = match &format.vars[var].kind {
                _ if actual.is_empty() => return format_expected(name, actual),
                Kind::Enum(tokens) => format!("one of {}", quote_excerpt(&tokens.join(", "))),
                Kind::Real { decimals, min_decimals } => match min_decimals {
                    0 => format!("a number with at most {decimals} decimal places"),
                    min if min == decimals => format!("a number with {decimals} decimal places"),
                    min => format!("a number with {min} to {decimals} decimal places"),
                },
                _ if is_digits && actual != "-" => format!("an integer from {min} to {max}"),
                _ => "an integer".into(),
            };
            format_expected(format!("{expected_kind} for {name}"), actual)
        }
        Mismatch::InvalidChar { var, character } => {
            let (name, class) = (&format.vars[var].name, format_class(format.vars[var].as_class().unwrap_or_default()));
            let defines_class = |rule: &&Rule| rule.as_pattern().is_some_and(|p| p.var == var && p.defines_class);
            let rule = format.rules.iter().find(defines_class);
            let constraint = rule.map_or(format!("{name} in [{class}]"), |rule| format.get_source(&rule.span).into());
            format!("`{name}` contains {}, which violates `{constraint}`", quote_excerpt(&character.to_string()))
        }
        Mismatch::Literal { expected, actual } => format_expected(quote_excerpt(expected), actual),
        Mismatch::NoMatchingBlock { blocks, actual } => {
            let alternatives = blocks.iter().filter_map(|block| match get_first_item(&block.body)? {
                Item::Quoted(text) => Some(quote_excerpt(text)),
                Item::Value(var) => Some(format!("a value for `{}`", format.vars[*var].name)),
                Item::Array(_) => None,
            });
            format_expected(alternatives.collect::<Vec<_>>().join(" or "), actual)
        }
        Mismatch::InvalidCount { table, parent_row } => {
            let table = &format.tables[table];
            let count = format_number(Evaluator::new(format, input, &[]).seek(table.parent, parent_row), &table.count);
            format!("the count `{}` is {count}, which is not a valid list length", format.get_source(&table.span))
        }
        Mismatch::ListLength { table, row_count } => {
            let range = format.get_source(&format.tables[table].span);
            format!("the list length reaches {row_count}, which violates `{range}`")
        }
        Mismatch::ExtraToken(actual) => format_expected("the end of the line".into(), actual),
        Mismatch::ExtraLine(actual) => format_expected("the end of the input".into(), actual),
    }
}

/// Formats `class` with ranges, such as `a-z_`.
fn format_class(class: &[char]) -> String {
    let runs = class.chunk_by(|&a, &b| u32::from(a) + 1 == u32::from(b));
    runs.map(|run| match run {
        [first, _, _, .., last] => format!("{first}-{last}"),
        _ => run.iter().collect(),
    })
    .collect()
}

pub(super) fn describe_violation(format: &Format, input: &Input, totals: &Totals, violation: &Violation) -> String {
    let rule = &format.rules[violation.rule.expect("a parsed input has no layout violation")];
    let mut evaluator = Evaluator::new(format, input, totals);
    let parts = rule.as_structure().map_or(&[][..], |structure| &structure.parts);
    let mut format_member = |table: TableId, row: usize| {
        evaluator.seek(table, row);
        let terms = parts.iter().filter(|part| part.table == table).flat_map(|part| &part.terms);
        let values = terms.map(|term| match evaluator.eval_text(term) {
            Some(text) if term.is_text() => text.into(),
            _ => format_number(&evaluator, term),
        });
        quote_excerpt(&values.collect::<Vec<_>>().join(" "))
    };
    let member = format_member(violation.table, violation.row);
    let description = match violation.kind {
        ViolationKind::Duplicate(table, row) => match format_member(table, row) {
            earlier_member if earlier_member == member => format!("{member} occurs twice"),
            earlier_member => format!("{member} duplicates {earlier_member}"),
        },
        ViolationKind::OutOfOrder(table, row) => format!("{member} comes after {}", format_member(table, row)),
        ViolationKind::Pattern(kind) if let Some(pattern) = rule.as_pattern() => {
            describe_pattern_violation(format, input, pattern.var, violation.row, kind)
        }
        ViolationKind::Elements { ref binding, .. } if let Some(rule) = rule.as_elements() => {
            describe_elements(format, input, rule, binding, quote_excerpt)
        }
        ViolationKind::SelfLoop => format!("the edge {member} is a self-loop"),
        ViolationKind::Cycle => format!("the edge {member} creates a cycle"),
        ViolationKind::UnreachableVertex(vertex) => format!("vertex {vertex} is unreachable from the first vertex"),
        ViolationKind::TooFewEdges { edge_count, vertex_count } => {
            format!("{vertex_count} vertices need {} edges, not {edge_count}", vertex_count - 1)
        }
        _ => match rule.as_condition() {
            Some(condition) => {
                evaluator.seek(violation.table, violation.row);
                let mut leaves = condition.collect_leaves();
                leaves.sort_by_key(|leaf| std::cmp::Reverse(format.get_leaf_table(leaf)));
                let descriptions = Vec::from_iter(leaves.iter().map(|leaf| describe_leaf(&evaluator, leaf)));
                if descriptions.is_empty() { "this line is present".into() } else { descriptions.join(" and ") }
            }
            None => format!("the edge {member} has an out-of-range vertex"),
        },
    };
    format!("{description}, which violates `{}`", format.get_source(&rule.span))
}

fn describe_pattern_violation(
    format: &Format,
    input: &Input,
    var: VarId,
    row: usize,
    kind: PatternViolation,
) -> String {
    let name = &format.vars[var].name;
    let text = quote_excerpt(input.get_text(format, var, row).unwrap_or_default());
    let (adjective, index, character) = match kind {
        PatternViolation::UnexpectedChar(index, character) => ("unexpected", index, character),
        PatternViolation::UnmatchedBracket(index, character) => ("unmatched", index, character),
        PatternViolation::UnexpectedEnd => return format!("`{name}` is {text} and ends too early"),
        PatternViolation::Disconnected(cells) => {
            let [first, second] = cells.map(|(line, column)| format!("row {}, column {}", line + 1, column + 1));
            return format!("the cell at {second} is unreachable from {first}");
        }
    };
    format!(
        "`{name}` is {text}, with an {adjective} {} at position {}",
        quote_excerpt(&character.to_string()),
        index + 1
    )
}

fn format_number(evaluator: &Evaluator, expr: &Expr) -> String {
    evaluator.eval_exact(expr).map_or("undefined".into(), |number| number.to_string())
}

/// Describes the value of `leaf` (a variable, index or total) at the evaluator's current row.
fn describe_leaf(evaluator: &Evaluator, leaf: &Expr) -> String {
    let (format, value) = (evaluator.format, format_number(evaluator, leaf));
    let format_name = |var: VarId| match evaluator.get_row(format.vars[var].table) {
        Some(row) if is_in_array(&format.layout, var) => format_value_name(format, evaluator.input, var, row),
        _ => format!("`{}`", format.vars[var].name),
    };
    match *leaf {
        Expr::Var(var) if format.vars[var].is_hidden() => format!("the list length is {value}"),
        Expr::Var(var) if format.vars[var].is_text() => format!("{} has length {value}", format_name(var)),
        Expr::Var(var) => format!("{} is {value}", format_name(var)),
        Expr::Text(var) => {
            format!("{} is {}", format_name(var), quote_excerpt(evaluator.eval_text(leaf).unwrap_or_default()))
        }
        Expr::Total(total) => match format.totals[total].parts[0].terms[0] {
            Expr::CharCount(_, character) => format!("the count of `{character}` is {value}"),
            ref term if term.is_condition() => format!("the count is {value}"),
            _ => format!("the sum is {value}"),
        },
        _ => format!("the index is {value}"),
    }
}
