//! Rewrites the notation of problem statements as plain constraints: tuples, ellipses, index ranges and `\sum`.

mod index_ranges;
mod sequences;

use super::commas::{expand_commas, split_at_and};
use super::resolver::{Constraint, Resolver};
use crate::model::{Comparison, FormatError, Op, Result, Span};
use crate::syntax::ast::{Node, Notation, Relation, Term};

const EQUAL: Relation = Relation::Forward(Comparison::Equal);
const NOT_EQUAL: Relation = Relation::Forward(Comparison::NotEqual);

fn build_node(term: Term, span: &Span) -> Node {
    Node { term, span: span.clone() }
}

fn build_comparison(left: &Node, relation: Relation, right: &Node, span: &Span) -> Node {
    build_node(Term::Chain(vec![left.clone(), right.clone()], vec![relation]), span)
}

fn build_binary(op: Op, left: Node, right: Node) -> Node {
    let span = left.span.clone();
    build_node(Term::Binary(op, left.into(), right.into()), &span)
}

/// Returns the members of a tuple, or else `node` alone.
fn get_members(node: &Node) -> &[Node] {
    if let Term::Notation(Notation::Tuple, members) = &node.term { members } else { std::slice::from_ref(node) }
}

/// Returns the individual constraints of the comma-separated `parts`, each with all the index ranges of `groups`.
pub(super) fn attach_ranges(text: &str, parts: &[Node], groups: &[Node]) -> Result<Vec<Node>> {
    let expand_group = |members| match index_ranges::convert_enumeration(members) {
        Some(range) => Ok(vec![range]),
        None => expand_commas(text, members),
    };
    let ranges = groups.iter().map(get_members).map(expand_group).collect::<Result<Vec<_>>>()?.concat();
    let mut nodes = expand_commas(text, parts)?;
    for node in nodes.iter_mut().filter(|_| !ranges.is_empty()) {
        node.term = Term::Notation(Notation::Ranges, [std::slice::from_ref(node), &ranges].concat());
    }
    Ok(nodes)
}

impl Resolver<'_> {
    /// Requires the layout, and the counts before their resolution.
    pub fn expand_notation(&self, constraints: Vec<Constraint>) -> Result<Vec<Constraint>> {
        let mut plain_constraints = Vec::new();
        for Constraint { node, block } in constraints {
            let (node, ranges) = match &node.term {
                Term::Notation(Notation::Ranges, operands) => (&operands[0], &operands[1..]),
                _ => (&node, &[][..]),
            };
            let mut plain_nodes = Vec::new();
            match self.find_distinct_lists(node, ranges) {
                Some(call) => plain_nodes.push(call),
                None => {
                    for mut node in self.expand_sequence(node)? {
                        let free_indices = self.list_free_sum_indices(&node);
                        self.expand_operands(&mut node)?;
                        node = self.quantify_indices(self.apply_ranges(node, ranges)?, free_indices);
                        // A range may compare tuples too.
                        self.expand_operands(&mut node)?;
                        split_at_and(node, &mut plain_nodes);
                    }
                }
            }
            plain_constraints.extend(plain_nodes.into_iter().map(|node| Constraint { node, block }));
        }
        Ok(plain_constraints)
    }

    /// Rewrites the tuple comparisons and the limits of sums in `node`.
    fn expand_operands(&self, node: &mut Node) -> Result<()> {
        node.list_operands_mut().into_iter().try_for_each(|operand| self.expand_operands(operand))?;
        match &node.term {
            Term::Notation(Notation::Ranges, operands) => *node = self.apply_sum_limits(&operands[0], &operands[1])?,
            Term::Chain(operands, relations) if get_members(&operands[0]).len() > 1 => {
                let (left, right) = (get_members(&operands[0]), get_members(&operands[1]));
                let op = match relations[..] {
                    [EQUAL] if left.len() == right.len() => Op::And,
                    [NOT_EQUAL] if left.len() == right.len() => Op::Or,
                    _ => return Err(Notation::Tuple.build_error(&node.span)),
                };
                let pairs = left.iter().zip(right).map(|(a, b)| build_comparison(a, relations[0], b, &node.span));
                *node = pairs.reduce(|a, b| build_binary(op, a, b)).expect("a tuple has members");
            }
            _ => {}
        }
        Ok(())
    }
}

impl Notation {
    /// Returns the error for a use of this notation that has no meaning.
    pub fn build_error(self, span: &Span) -> FormatError {
        let (message, help) = match self {
            Self::Tuple => ("this tuple is not compared with an equally long one", "write `(x, y) != (1, 1)`"),
            Self::Ellipsis => (
                "an ellipsis is allowed only in the order of a whole list",
                "write `a_1 < ... < a_n`, `1 <= a <= 100` for every element, `sum(a)`, or neighbors: `r[i] < l[i+1]`",
            ),
            Self::Ranges => (
                "a sum with limits must run over a whole list",
                "write `sum(a) - a[1]` for a part of a list, `sum(all A)` for a matrix, or `sum(A[i][j]) = c[j]` for \
                 its columns",
            ),
        };
        FormatError::new(span, message).with_help(help)
    }
}
