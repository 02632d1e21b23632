//! The state of name resolution.

use crate::model::{Expr, Format, Result, Span, TableId};
use crate::syntax::ast::{Count, Node};

pub(super) struct Resolver<'s> {
    pub format: Format,
    pub names: Vec<Declaration>,
    /// The unresolved count of each list table.
    pub counts: Vec<PendingCount<'s>>,
    pub constraints: Vec<Constraint>,
}

pub(super) struct Constraint {
    pub node: Node,
    /// The innermost `either` block that contains the constraint, or `ROOT`.
    pub block: TableId,
}

pub(super) struct Declaration {
    pub name: String,
    /// A variable, or the row index that `as i` declares.
    pub target: Candidate,
    pub span: Span,
}

/// A list's count expression, resolved after the variable kinds are inferred.
pub(super) struct PendingCount<'s> {
    pub table: TableId,
    pub count: &'s Count,
}

pub(super) type Resolution = Result<Vec<Candidate>>;

/// One resolution candidate of an expression. A name declared in several `either` blocks yields one per block.
#[derive(Clone)]
pub(super) struct Candidate<T = Expr> {
    pub value: T,
    /// The innermost table that `value` references.
    pub table: TableId,
}
