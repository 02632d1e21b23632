//! Recognizes `a_1 < ... < a_n` as an order, and `a_i != a_j` as `distinct(a)`.

use super::index_ranges::{Limits, Sum};
use super::{EQUAL, NOT_EQUAL, build_comparison, build_node, get_members};
use crate::model::Comparison::{Less, LessEqual};
use crate::model::Result;
use crate::syntax::ast::Relation::{Forward, Reversed};
use crate::syntax::ast::{Node, Notation, Term};
use crate::syntax::resolve::elements::as_plain_name;
use crate::syntax::resolve::resolver::Resolver;

impl Resolver<'_> {
    /// Returns the list and the subscript of a name with one subscript.
    fn parse_element(&self, node: &Node) -> Option<(String, Node)> {
        let Term::Name(name, brackets) = &node.term else { return None };
        let name = self.parse_name(name, brackets);
        let [subscript] = <[Node; 1]>::try_from(name.subscripts?).ok()?;
        Some((name.base, subscript))
    }

    /// Returns a call of `distinct` if `node` compares all pairs of elements, or of tuples, under `ranges`.
    pub(super) fn find_distinct_lists(&self, node: &Node, ranges: &[Node]) -> Option<Node> {
        let Term::Chain(operands, relations) = &node.term else { return None };
        let ([left, right], [NOT_EQUAL]) = (&operands[..], &relations[..]) else { return None };
        let [left, right] = [left, right].map(|side| {
            let elements = get_members(side).iter().map(|member| self.parse_element(member));
            let (lists, mut subscripts): (Vec<_>, Vec<_>) = elements.collect::<Option<_>>()?;
            subscripts.dedup();
            let index =
                as_plain_name(&subscripts[0]).filter(|index| subscripts.len() == 1 && !self.is_declared(index))?;
            Some((lists, index.to_string()))
        });
        let ((lists, left_index), (right_lists, right_index)) = (left?, right?);
        let length = *self.list_lengths(&lists[0]).first()?;
        let is_pair_index = |name: &str| name == left_index || name == right_index;
        let is_whole = |range: &Node| match (&range.term, Limits::from_chain(range)) {
            (Term::Chain(operands, relations), _) if operands.len() == 2 => {
                relations[0] != EQUAL
                    && operands.iter().all(|operand| as_plain_name(operand).is_some_and(is_pair_index))
            }
            (_, Some((limits, indices))) => indices.into_iter().all(is_pair_index) && limits.has_length(length, 0),
            _ => false,
        };
        // In a test, a subscript may select a character of a string.
        let is_in_list =
            self.format.find_var(&lists[0]).map(|var| self.format.vars[var].table) != self.format.find_test_table();
        let is_distinct =
            is_in_list && lists == right_lists && left_index != right_index && ranges.iter().all(is_whole);
        let names = lists.into_iter().map(|list| build_node(Term::Name(list, Vec::new()), &node.span));
        is_distinct.then(|| build_node(Term::Call("distinct".into(), names.collect()), &node.span))
    }

    /// Returns the constraints that `node` abbreviates with an ellipsis, or else only `node`.
    pub(super) fn expand_sequence(&self, node: &Node) -> Result<Vec<Node>> {
        let is_ellipsis = |operand: &Node| matches!(operand.term, Term::Notation(Notation::Ellipsis, _));
        match &node.term {
            Term::Chain(operands, _) if let Some(position) = operands.iter().position(is_ellipsis) => {
                self.expand_order(node, position).ok_or_else(|| Notation::Ellipsis.build_error(&node.span))
            }
            _ => Ok(vec![node.clone()]),
        }
    }

    fn expand_order(&self, node: &Node, position: usize) -> Option<Vec<Node>> {
        let (Term::Chain(operands, relations), span) = (&node.term, &node.span) else { return None };
        let (list, _) = self.parse_element(operands.get(position + 1)?)?;
        let get_subscript =
            |operand: &Node| Some(Sum::from_node(&self.parse_element(operand).filter(|(name, _)| *name == list)?.1));
        let mut leading = Vec::from_iter(operands[..position].iter().rev().map_while(get_subscript));
        leading.reverse();
        let trailing = Vec::from_iter(operands[position + 1..].iter().map_while(get_subscript));
        let (start, end, order) = (position - leading.len(), position + trailing.len(), relations[position]);
        let (function, weak_order) = match order {
            Forward(Less) => ("increasing", Forward(LessEqual)),
            Forward(LessEqual) => ("nondecreasing", order),
            Reversed(Less) => ("decreasing", Reversed(LessEqual)),
            Reversed(LessEqual) => ("nonincreasing", order),
            _ => return None,
        };
        let length = *self.list_lengths(&list).first()?;
        let limits = Limits { first: leading.first()?.clone(), last: trailing.last()?.clone() };
        let is_consecutive =
            |subscripts: &[Sum]| subscripts.windows(2).all(|pair| pair[0].clone().with_offset(1) == pair[1]);
        let is_uniform = relations[start..end].iter().all(|&relation| relation == order);
        (is_uniform && is_consecutive(&leading) && is_consecutive(&trailing) && limits.has_length(length, 0))
            .then_some(())?;

        let whole_list = build_node(Term::Name(list.clone(), Vec::new()), span);
        let mut nodes = vec![build_node(Term::Call(function.into(), vec![whole_list.clone()]), span)];
        for (index, (pair, &relation)) in operands.windows(2).zip(relations).enumerate() {
            let compare_end = |relation, operand: &Node| match index < start {
                true => build_comparison(&pair[0], relation, operand, span),
                false => build_comparison(operand, relation, &pair[1], span),
            };
            // A bound in the direction of the order applies to every element, and any other only to the list's end.
            let is_bound =
                matches!((relation, order), (Forward(Less | LessEqual), Forward(_)) | (Reversed(_), Reversed(_)));
            if index + 1 < start || index > end {
                nodes.push(build_comparison(&pair[0], relation, &pair[1], span));
            } else if (index + 1 == start || index == end) && is_bound {
                nodes.push(compare_end(relation, &whole_list));
            } else if index + 1 == start || index == end {
                let subscript = if index < start { build_node(Term::Number(1.into()), span) } else { length.clone() };
                nodes.push(compare_end(relation, &build_node(Term::Name(list.clone(), vec![subscript]), span)));
                nodes.extend((relation == EQUAL).then(|| compare_end(weak_order, &whole_list)));
            }
        }
        Some(nodes)
    }
}
