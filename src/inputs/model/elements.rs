//! Rules on individual elements, such as `a[i] != a[i+1]`, `count(distinct s) = 2` and `x in a`.
//!
//! An [`Expr`](super::Expr) reads the current row of each table. A [`Formula`] instead addresses every value by a full
//! path of subscripts. A name without subscripts gets an unnamed index for each enclosing table.

use super::expr::Comparison;
use super::ids::{TableId, VarId};
use super::number::{Number, Op};

/// The maximum number of named and unnamed indices in one rule.
pub const MAX_INDICES: usize = 16;

/// An index into [`ElementRule::index_names`].
pub type IndexId = usize;
/// A set of indices, with bit `id` set for each member.
pub type IndexSet = u32;
/// The 1-based value of each index. 0 means unbound.
pub type Binding = [u32; MAX_INDICES];

/// What a subscript selects.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Level {
    Rows(TableId),
    Chars(VarId),
}

/// Subscripts from the outermost table inward.
pub type Path = Vec<(Level, Formula)>;

/// A condition that must be true for every binding of `ranges`.
#[derive(Clone, Debug)]
pub struct ElementRule {
    pub ranges: Vec<IndexRange>,
    pub condition: Formula,
    /// Empty for an unnamed index.
    pub index_names: Vec<String>,
    pub aggregate_count: usize,
}

/// `index` takes each positive value for which `path` exists. The last subscript is linear in `index`, and all other
/// indices in `path` are bound earlier.
#[derive(Clone, Debug, PartialEq)]
pub struct IndexRange {
    pub index: IndexId,
    pub path: Path,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reference {
    pub var: VarId,
    pub path: Path,
    /// Whether a subscript uses a named index. If such an element is missing, the binding is skipped; any other missing
    /// element makes its comparison false.
    pub is_optional: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Formula {
    Number(Number),
    Quoted(String),
    Index(IndexId),
    /// A number, a token, a string or a character.
    Element(Reference),
    Length(Reference),
    Abs(Box<Formula>),
    Prime(Box<Formula>),
    /// Membership in a sorted list of `Number` or `Quoted` constants.
    OneOf(Box<Formula>, Vec<Formula>),
    Binary(Op, Box<Formula>, Box<Formula>),
    Compare(Comparison, Box<Formula>, Box<Formula>),
    Aggregate(Box<Aggregate>),
}

/// A function of `terms` over every binding of `ranges`, whose indices shadow those outside the aggregate.
#[derive(Clone, Debug, PartialEq)]
pub struct Aggregate {
    /// Unique within the rule, and less than [`ElementRule::aggregate_count`].
    pub id: usize,
    pub kind: AggregateKind,
    pub ranges: Vec<IndexRange>,
    pub terms: Vec<Formula>,
    /// The tuple that [`AggregateKind::Contains`] looks up; otherwise empty.
    pub probe: Vec<Formula>,
    /// The indices in `terms` that `ranges` does not bind.
    pub outer_indices: IndexSet,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AggregateKind {
    /// The sum of the only term. A condition counts as 0 or 1.
    Sum,
    DistinctCount,
    Contains,
}

pub fn collect_indices(ranges: &[IndexRange]) -> IndexSet {
    ranges.iter().fold(0, |indices, range| indices | 1 << range.index)
}

impl Reference {
    pub fn is_char(&self) -> bool {
        matches!(self.path.last(), Some((Level::Chars(_), _)))
    }
}

impl Formula {
    pub fn apply_op(self, op: Op, other: Self) -> Self {
        if let (Self::Number(left), Self::Number(right)) = (&self, &other)
            && let Some(result) = left.apply_op(op, right)
        {
            return Self::Number(result);
        }
        Self::Binary(op, Box::new(self), Box::new(other))
    }

    pub fn compare(self, comparison: Comparison, other: Self) -> Self {
        Self::Compare(comparison, Box::new(self), Box::new(other))
    }

    pub fn as_reference(&self) -> Option<&Reference> {
        if let Self::Element(reference) | Self::Length(reference) = self { Some(reference) } else { None }
    }

    pub fn as_aggregate(&self) -> Option<&Aggregate> {
        if let Self::Aggregate(aggregate) = self { Some(aggregate) } else { None }
    }

    pub fn is_condition(&self) -> bool {
        matches!(self, Self::Compare(..) | Self::Prime(_) | Self::OneOf(..) | Self::Binary(Op::And | Op::Or, ..))
            || self.as_aggregate().is_some_and(|aggregate| aggregate.kind == AggregateKind::Contains)
    }

    /// Calls `visit` on this node and its descendants in preorder, except for the terms of aggregates.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        match self {
            Self::Number(_) | Self::Quoted(_) | Self::Index(_) => {}
            Self::Element(reference) | Self::Length(reference) => {
                reference.path.iter().for_each(|(_, subscript)| subscript.walk(visit));
            }
            Self::Abs(operand) | Self::Prime(operand) | Self::OneOf(operand, _) => operand.walk(visit),
            Self::Binary(_, left, right) | Self::Compare(_, left, right) => {
                left.walk(visit);
                right.walk(visit);
            }
            Self::Aggregate(aggregate) => aggregate.probe.iter().for_each(|operand| operand.walk(visit)),
        }
    }

    /// Returns the direct operands, except for the terms of an aggregate.
    pub fn list_operands_mut(&mut self) -> Vec<&mut Self> {
        match self {
            Self::Number(_) | Self::Quoted(_) | Self::Index(_) => Vec::new(),
            Self::Element(reference) | Self::Length(reference) => {
                reference.path.iter_mut().map(|(_, subscript)| subscript).collect()
            }
            Self::Abs(operand) | Self::Prime(operand) | Self::OneOf(operand, _) => vec![operand],
            Self::Binary(_, left, right) | Self::Compare(_, left, right) => vec![left, right],
            Self::Aggregate(aggregate) => aggregate.probe.iter_mut().collect(),
        }
    }

    /// Returns every reference, including those in the terms of aggregates.
    pub fn list_references(&self) -> Vec<&Reference> {
        let mut references = Vec::new();
        self.walk(&mut |node| {
            references.extend(node.as_reference());
            let terms = node.as_aggregate().into_iter().flat_map(|aggregate| &aggregate.terms);
            references.extend(terms.flat_map(Self::list_references));
        });
        references
    }

    /// Returns the indices that must be bound to evaluate this formula.
    pub fn find_free_indices(&self) -> IndexSet {
        let mut indices = 0;
        self.walk(&mut |node| match node {
            Self::Index(index) => indices |= 1 << index,
            Self::Aggregate(aggregate) => indices |= aggregate.outer_indices,
            _ => {}
        });
        indices
    }

    /// Whether the formula has the form `slope * index + intercept`.
    pub fn is_linear_in(&self, index: IndexId) -> bool {
        let is_constant = |operand: &Self| operand.find_free_indices() >> index & 1 == 0;
        match self {
            Self::Index(_) => true,
            Self::Binary(Op::Add | Op::Sub, left, right) => left.is_linear_in(index) && right.is_linear_in(index),
            Self::Binary(Op::Mul, left, right) => {
                is_constant(left) && right.is_linear_in(index) || is_constant(right) && left.is_linear_in(index)
            }
            _ => is_constant(self),
        }
    }

    /// Returns the index and offset of a subscript such as `i`, `i + 1` or `i - 1`.
    pub fn as_offset_index(&self) -> Option<(IndexId, i64)> {
        let Self::Binary(op, left, right) = self else {
            return if let Self::Index(index) = self { Some((*index, 0)) } else { None };
        };
        match (op, &**left, &**right) {
            (Op::Add, Self::Index(index), Self::Number(offset)) => Some((*index, offset.to_i64()?)),
            (Op::Sub, Self::Index(index), Self::Number(offset)) => Some((*index, offset.to_i64()?.checked_neg()?)),
            _ => None,
        }
    }
}
