//! Disambiguates top-level commas, which separate either names (`1 <= n, m <= 9`) or constraints.

use crate::model::{Op, Result, ensure};
use crate::syntax::ast::{Node, Term};

/// Converts the comma-separated `parts` to individual constraints, also splitting at `and`.
pub(super) fn expand_commas(text: &str, parts: &[Node]) -> Result<Vec<Node>> {
    let mut constraints = Vec::new();
    let mut pending_parts = parts;
    while let [first_part, tail @ ..] = pending_parts {
        // A name group extends over bare names and ends at the first part that is not a bare name.
        let mut group_end = 0;
        while ends_in_first_name(&pending_parts[group_end]) && tail.get(group_end).is_some_and(starts_with_name) {
            group_end += 1;
            if !is_name(&pending_parts[group_end]) {
                break;
            }
        }
        match group_end {
            0 => split_at_and(first_part.clone(), &mut constraints),
            _ => constraints.extend(expand_name_group(&pending_parts[..=group_end])?),
        }
        pending_parts = &pending_parts[group_end + 1..];
    }
    // `1 <= n <= 2,500` yields `500` as a separate constraint.
    let is_number = |node: &&Node| matches!(node.term, Term::Number(_));
    if let Some(Node { span, .. }) = constraints.iter().find(is_number) {
        ensure(!text[..span.start].ends_with(','), span, "a number cannot contain commas", "write `2500`")?;
    }
    Ok(constraints)
}

pub(super) fn split_at_and(node: Node, constraints: &mut Vec<Node>) {
    match node.term {
        Term::Binary(Op::And, left, right) => {
            split_at_and(*left, constraints);
            split_at_and(*right, constraints);
        }
        _ => constraints.push(node),
    }
}

/// Whether `node` has the form `x`, `|x|` or `decimals(x)`.
fn is_name(node: &Node) -> bool {
    match &node.term {
        Term::Bars(operand) => matches!(operand.term, Term::Name(..)),
        term => matches!(term, Term::Name(..)) || super::kinds::as_decimals_call(node).is_some(),
    }
}

fn get_operands(node: &Node) -> &[Node] {
    if let Term::Chain(operands, _) = &node.term { operands } else { std::slice::from_ref(node) }
}

fn ends_in_first_name(node: &Node) -> bool {
    get_operands(node).iter().position(is_name) == Some(get_operands(node).len() - 1)
}

fn starts_with_name(node: &Node) -> bool {
    match &node.term {
        Term::In(member, _) => is_name(member),
        Term::InList(values, _) => matches!(&values[..], [value] if is_name(value)),
        Term::Binary(Op::And, left, _) => starts_with_name(left),
        _ => is_name(&get_operands(node)[0]),
    }
}

/// Expands the parts `1 <= n`, `m`, `k <= 9` to one complete chain per name.
fn expand_name_group(parts: &[Node]) -> Result<Vec<Node>> {
    let mut tail = Vec::new();
    split_at_and(parts[parts.len() - 1].clone(), &mut tail);
    let (first_part, last_part) = (&parts[0], tail.remove(0));
    let span = first_part.span.start..last_part.span.end;
    let (first_name, prefix) = get_operands(first_part).split_last().expect("a chain has operands");
    let get_relations = |node: &Node| match &node.term {
        Term::Chain(_, relations) => relations.clone(),
        _ => Vec::new(),
    };
    let last_name = match &last_part.term {
        Term::In(member, _) => member,
        Term::InList(values, _) => &values[0],
        _ => &get_operands(&last_part)[0],
    };
    let names = [first_name].into_iter().chain(&parts[1..parts.len() - 1]).chain([last_name]);
    let build_constraint = |name: &Node| {
        let term = match &last_part.term {
            Term::In(_, members) => {
                ensure(prefix.is_empty(), &span, "this comma is ambiguous", "put `;` between two constraints")?;
                Term::In(Box::new(name.clone()), members.clone())
            }
            Term::InList(_, lists) => {
                ensure(prefix.is_empty(), &span, "this comma is ambiguous", "put `;` between two constraints")?;
                Term::InList(vec![name.clone()], lists.clone())
            }
            _ if prefix.is_empty() && is_name(&last_part) => name.term.clone(),
            _ => Term::Chain(
                [prefix, std::slice::from_ref(name), &get_operands(&last_part)[1..]].concat(),
                [get_relations(first_part), get_relations(&last_part)].concat(),
            ),
        };
        Ok(Node { term, span: span.clone() })
    };
    names.map(build_constraint).chain(tail.into_iter().map(Ok)).collect()
}
