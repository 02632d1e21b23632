//! The syntax tree of a format, before names are resolved.

use crate::model::{Comparison, Number, Op, Span};

#[derive(Debug)]
pub(crate) enum Statement {
    /// The items of one input line.
    Line(Vec<Item>),
    /// `repeat count as counter { body }`.
    Repeat { count: Count, counter: Option<Name>, body: Vec<Statement> },
    /// The body and source span of each block.
    Either(Vec<(Vec<Statement>, Span)>),
    /// The comma-separated parts of a constraint, and the index ranges that follow them.
    Constraint(Vec<Node>, Vec<Node>),
}

#[derive(Debug)]
pub(crate) enum Item {
    Value(Name),
    Quoted(String, Span),
    Array(Vec<Item>, Count),
}

#[derive(Debug)]
pub(crate) struct Name {
    pub text: String,
    pub span: Span,
}

/// A list length: an expression such as `n - 1`, or a range such as `1..100`.
#[derive(Debug)]
pub(crate) struct Count {
    pub start: Node,
    pub end: Option<Node>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub term: Term,
    pub span: Span,
}

/// Equality ignores `span`.
impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.term == other.term
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Term {
    Number(Number),
    /// An identifier and its bracketed subscripts.
    Name(String, Vec<Node>),
    Quoted(String),
    All(Box<Node>),
    Bars(Box<Node>),
    Call(String, Vec<Node>),
    Binary(Op, Box<Node>, Box<Node>),
    /// Operands, and the relation between each adjacent pair.
    Chain(Vec<Node>, Vec<Relation>),
    In(Box<Node>, SetLiteral),
    /// A tuple of values, and the lists among whose rows it occurs.
    InList(Vec<Node>, Vec<Node>),
    /// Notation that is rewritten before names are resolved.
    Notation(Notation, Vec<Node>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Notation {
    Tuple,
    Ellipsis,
    /// A constraint or the term of a sum, followed by its index ranges.
    Ranges,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Relation {
    Forward(Comparison),
    /// `>` or `>=`: the comparison with its operands swapped.
    Reversed(Comparison),
}

/// The right operand of `in`. Characters and numbers are sorted.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum SetLiteral {
    Class(Vec<char>),
    Tokens(Vec<String>),
    Numbers(Vec<Number>),
    /// The strings that match this regular expression. The tokenizer converts `matches` to `in`.
    Regex(String),
}

impl Relation {
    /// Normalizes `>` and `>=` to `<` and `<=` by swapping `left` and `right`.
    pub(super) fn to_comparison<T>(self, left: T, right: T) -> (Comparison, T, T) {
        match self {
            Self::Forward(comparison) => (comparison, left, right),
            Self::Reversed(comparison) => (comparison, right, left),
        }
    }
}

impl Node {
    /// Returns the direct operands, without subscripts.
    pub fn list_operands_mut(&mut self) -> Vec<&mut Self> {
        match &mut self.term {
            Term::All(operand) | Term::Bars(operand) | Term::In(operand, _) => vec![operand],
            Term::Call(_, nodes) | Term::Chain(nodes, _) | Term::Notation(_, nodes) => nodes.iter_mut().collect(),
            Term::InList(values, lists) => values.iter_mut().chain(lists).collect(),
            Term::Binary(_, left, right) => vec![left, right],
            Term::Number(_) | Term::Name(..) | Term::Quoted(_) => Vec::new(),
        }
    }

    /// Calls `visit` on this node and its descendants, in preorder.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        match &self.term {
            Term::All(operand) | Term::Bars(operand) | Term::In(operand, _) => operand.walk(visit),
            Term::Call(_, nodes) | Term::Chain(nodes, _) | Term::Notation(_, nodes) => {
                nodes.iter().for_each(|node| node.walk(visit))
            }
            Term::InList(values, lists) => values.iter().chain(lists).for_each(|node| node.walk(visit)),
            Term::Binary(_, left, right) => [left, right].into_iter().for_each(|node| node.walk(visit)),
            Term::Number(_) | Term::Name(..) | Term::Quoted(_) => {}
        }
    }
}
