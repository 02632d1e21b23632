//! Index ranges such as `(1 <= i <= n)`. A range over a whole list is redundant; any other becomes a condition.

use super::{build_binary, build_comparison, build_node};
use crate::model::Comparison::{Equal, Less, LessEqual, NotEqual};
use crate::model::{FormatError, Op, ROOT, Result, ensure};
use crate::syntax::ast::{Node, Notation, Relation, Term};
use crate::syntax::resolve::elements::as_plain_name;
use crate::syntax::resolve::resolver::Resolver;

/// An expression as a non-constant term plus an integer.
#[derive(Clone, PartialEq)]
pub(super) struct Sum {
    pub base: Option<Node>,
    pub offset: i128,
}

impl Sum {
    pub fn from_node(node: &Node) -> Self {
        let as_integer = |node: &Node| if let Term::Number(number) = &node.term { number.to_i64() } else { None };
        match &node.term {
            _ if let Some(value) = as_integer(node) => Self { base: None, offset: value.into() },
            Term::Binary(op @ (Op::Add | Op::Sub), left, right) if let Some(value) = as_integer(right) => {
                Self::from_node(left).with_offset(if *op == Op::Add { value.into() } else { -i128::from(value) })
            }
            _ => Self { base: Some(node.clone()), offset: 0 },
        }
    }

    pub fn with_offset(self, offset: i128) -> Self {
        Self { offset: self.offset + offset, ..self }
    }
}

/// The inclusive ends of a range.
pub(super) struct Limits {
    pub first: Sum,
    pub last: Sum,
}

impl Limits {
    /// Splits `first <= i < j <= last` into its limits and its indices.
    pub fn from_chain(range: &Node) -> Option<(Self, Vec<&str>)> {
        let Term::Chain(operands, relations) = &range.term else { return None };
        let [first, indices @ .., last] = &operands[..] else { return None };
        let get_gap = |relation: &Relation| [LessEqual, Less].iter().position(|&c| *relation == Relation::Forward(c));
        let gaps = relations.iter().map(get_gap).collect::<Option<Vec<_>>>()?;
        let first = Sum::from_node(first).with_offset(gaps[0] as i128);
        let last = Sum::from_node(last).with_offset(-(gaps[gaps.len() - 1] as i128));
        Some((Self { first, last }, indices.iter().map(as_plain_name).collect::<Option<_>>()?))
    }

    /// Whether the range has `missing_count` fewer values than a list of `length` elements.
    pub fn has_length(&self, length: &Node, missing_count: i128) -> bool {
        self.first.base.is_none()
            && self.last.clone().with_offset(1 - self.first.offset + missing_count) == Sum::from_node(length)
    }
}

/// A subscript that is an index plus `offset`.
struct IndexUse<'s> {
    offset: i128,
    /// The length of the list; `None` for the characters of a string.
    length: Option<&'s Node>,
    /// The number of later subscripts of the same name.
    depth: usize,
}

impl<'s> Resolver<'s> {
    /// Returns the lengths of the lists around `name` within one test, from the innermost.
    pub(super) fn list_lengths(&self, name: &str) -> Vec<&'s Node> {
        let Some(var) = self.format.find_var(name) else { return Vec::new() };
        let get_parent = |&table: &usize| (table != ROOT).then(|| self.format.tables[table].parent);
        let tables = std::iter::successors(Some(self.format.vars[var].table), get_parent);
        let counts = tables.filter_map(|table| self.counts.iter().find(|pending| pending.table == table));
        let mut counts: Vec<_> = counts.collect();
        // A string's subscript selects a character, but a test's number can have the test's index as a subscript.
        if counts.len() > 1 {
            counts.retain(|pending| Some(pending.table) != self.format.find_test_table());
        }
        counts.iter().map(|pending| pending.count.end.as_ref().unwrap_or(&pending.count.start)).collect()
    }

    /// Returns the uses of `index` in `node`, and whether it has any subscript that is not a name plus an integer.
    fn find_index_uses(&self, node: &Node, index: &str) -> (Vec<IndexUse<'s>>, bool) {
        let (names, mut uses, mut has_other_subscript) = (self.list_names(node), Vec::new(), false);
        for name in &names {
            let (subscripts, lengths) = (name.subscripts.as_deref().unwrap_or_default(), self.list_lengths(&name.base));
            for (depth, Sum { base, offset }) in subscripts.iter().rev().map(Sum::from_node).enumerate() {
                match base.as_ref().and_then(as_plain_name) {
                    Some(base) if base == index => {
                        let length = lengths.get(depth).copied().filter(|_| subscripts.len() <= lengths.len());
                        uses.push(IndexUse { offset, length, depth });
                    }
                    base => has_other_subscript |= base.is_none_or(|base| self.format.find_var(base).is_some()),
                }
            }
        }
        // Without any subscript, the index runs over the innermost lists.
        if names.iter().all(|name| !name.is_in_subscript) {
            let lengths = names.iter().filter_map(|name| self.list_lengths(&name.base).first().copied());
            uses.extend(lengths.map(|length| IndexUse { offset: 0, length: Some(length), depth: 0 }));
        }
        (uses, has_other_subscript)
    }

    /// If `range` covers whole lists, returns `node` with the index counted from the range's first value.
    fn remove_whole_range(&self, node: &Node, range: &Node) -> Option<Node> {
        let (limits, indices) = Limits::from_chain(range)?;
        let [index] = indices[..] else { return None };
        let (uses, has_other_subscript) = self.find_index_uses(node, index);
        let iter_offsets = || uses.iter().map(|index_use| index_use.offset);
        let (min_offset, max_offset) = (iter_offsets().min()?, iter_offsets().max()?);
        let is_covered = |length| limits.has_length(length, max_offset - min_offset);
        let shift = i64::try_from(limits.first.offset + min_offset - 1).ok()?;
        let is_index = self.format.find_var(index).is_none()
            || matches!(index, "i" | "j") && shift == 0 && !self.is_element_constraint(node);
        let is_whole = uses.iter().all(|index_use| index_use.length.is_some_and(is_covered));
        let mut node = (is_index && is_whole && !(has_other_subscript && shift != 0)).then(|| node.clone())?;
        if shift != 0 && !self.is_declared(index) {
            shift_index(&mut node, index, shift);
        }
        Some(node)
    }

    /// Returns a constraint that requires `node` wherever all of `ranges` hold.
    pub(super) fn apply_ranges(&self, mut node: Node, ranges: &[Node]) -> Result<Node> {
        let mut exemptions = Vec::new();
        for range in ranges {
            if let Some(whole_node) = self.remove_whole_range(&node, range) {
                node = whole_node;
            } else if self.check_partial_range(&node, range)? {
                let Term::Chain(operands, relations) = &range.term else {
                    let error = FormatError::new(&range.span, "expected an index range");
                    return Err(error.with_help("write a comparison, as in `(1 <= i <= n)`"));
                };
                let pairs = operands.windows(2).zip(relations);
                exemptions.extend(
                    pairs.map(|(pair, &relation)| build_comparison(&pair[0], negate(relation), &pair[1], &node.span)),
                );
            }
        }
        Ok(exemptions.into_iter().rfold(node, |node, exemption| build_binary(Op::Or, exemption, node)))
    }

    /// Returns whether `range` restricts `node`. Fails if the elements that it selects are ambiguous.
    fn check_partial_range(&self, node: &Node, range: &Node) -> Result<bool> {
        let Some((Limits { first, last }, indices)) = Limits::from_chain(range) else { return Ok(true) };
        let (names, mut is_relevant) = (self.list_names(node), indices.is_empty());
        for index in indices {
            let is_mentioned = names.iter().any(|name| name.base == index);
            let is_value = self.format.find_var(index).is_some();
            let uses = self.find_index_uses(node, index).0;
            is_relevant |= is_mentioned || is_value || !uses.is_empty();
            let is_inside = |IndexUse { offset, length, .. }: &IndexUse| {
                let length = length.map(Sum::from_node).filter(|length| length.base == last.base);
                (first.base.is_some() || first.offset + offset >= 1)
                    && length.is_none_or(|length| last.offset + offset <= length.offset)
            };
            let is_subscript = names.iter().any(|name| name.is_in_subscript && name.base == index);
            let is_clear = if is_value { !is_subscript } else { uses.iter().all(is_inside) };
            let help = "use an undeclared index, and count the elements of a part of a list from 1";
            ensure(is_clear, &range.span, "this range does not match the list", help)?;
        }
        Ok(is_relevant)
    }

    /// Returns the indices in the terms of sums with limits that none of those limits binds.
    pub(super) fn list_free_sum_indices(&self, node: &Node) -> Vec<String> {
        let (mut indices, mut limit_names) = (Vec::new(), Vec::new());
        node.walk(&mut |node| {
            if let Term::Notation(Notation::Ranges, operands) = &node.term {
                indices.extend(self.list_index_names(&operands[0]));
                limit_names.extend(self.list_names(&operands[1]).into_iter().map(|name| name.base));
            }
        });
        indices.retain(|index| !limit_names.contains(index));
        indices.sort_unstable();
        indices.dedup();
        indices
    }

    /// Returns `node` for each value of `indices`. An element constraint would otherwise sum over them.
    pub(super) fn quantify_indices(&self, node: Node, mut indices: Vec<String>) -> Node {
        indices.retain(|_| self.is_element_constraint(&node));
        indices.into_iter().fold(node, |node, index| {
            let [index, one] =
                [Term::Name(index, Vec::new()), Term::Number(1.into())].map(|term| build_node(term, &node.span));
            build_binary(Op::Or, build_comparison(&index, Relation::Forward(Less), &one, &node.span), node)
        })
    }

    /// Returns the `term` of a sum without its `range`, which is a chain or only the index.
    pub(super) fn apply_sum_limits(&self, term: &Node, range: &Node) -> Result<Node> {
        let mut inner_sum_count = 0;
        term.walk(&mut |node| {
            inner_sum_count += usize::from(matches!(&node.term, Term::Call(name, _) if name == "sum"))
        });
        let (index, whole_term) = match as_plain_name(range) {
            Some(index) => (Some(index), Some(term.clone())),
            None => (
                Limits::from_chain(range).and_then(|(_, indices)| indices.first().copied()),
                self.remove_whole_range(term, range),
            ),
        };
        let uses = index.map(|index| self.find_index_uses(term, index).0).unwrap_or_default();
        let is_innermost = !uses.is_empty() && uses.iter().all(|index_use| index_use.depth <= inner_sum_count);
        whole_term.filter(|_| is_innermost).ok_or_else(|| Notation::Ranges.build_error(&term.span))
    }
}

/// Converts the `members` of `(i = 1, 2, ..., n)` to `1 <= i <= n`.
pub(super) fn convert_enumeration(members: &[Node]) -> Option<Node> {
    let [start, next_values @ .., ellipsis, last] = members else { return None };
    let (Term::Chain(operands, relations), Term::Notation(Notation::Ellipsis, _)) = (&start.term, &ellipsis.term)
    else {
        return None;
    };
    let ([index, first], [Relation::Forward(Equal)]) = (&operands[..], &relations[..]) else { return None };
    let is_consecutive = |(value, offset)| Sum::from_node(value) == Sum::from_node(first).with_offset(offset);
    let term = Term::Chain(vec![first.clone(), index.clone(), last.clone()], vec![Relation::Forward(LessEqual); 2]);
    next_values.iter().zip(1..).all(is_consecutive).then(|| build_node(term, &(start.span.start..last.span.end)))
}

/// Adds `shift` to each occurrence of `index` outside subscripts.
fn shift_index(node: &mut Node, index: &str, shift: i64) {
    if as_plain_name(node) == Some(index) {
        *node = build_binary(Op::Add, node.clone(), build_node(Term::Number(shift.into()), &node.span));
    } else {
        node.list_operands_mut().into_iter().for_each(|operand| shift_index(operand, index, shift));
    }
}

fn negate(relation: Relation) -> Relation {
    let get_opposite = |comparison| match comparison {
        Less => LessEqual,
        LessEqual => Less,
        Equal => NotEqual,
        NotEqual => Equal,
    };
    match relation {
        Relation::Forward(comparison @ (Less | LessEqual)) => Relation::Reversed(get_opposite(comparison)),
        Relation::Forward(comparison) | Relation::Reversed(comparison) => Relation::Forward(get_opposite(comparison)),
    }
}
