//! Expressions over a format's variables. A condition evaluates to 1 (true) or 0 (false).

use super::ids::{TableId, TotalId, VarId};
use super::number::{Number, Op};

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Number(Number),
    /// A variable's numeric value; for a string, its length.
    Var(VarId),
    /// The text of a string or enum variable. Valid only as an operand of a comparison or structure.
    Text(VarId),
    Quoted(String),
    /// The number of occurrences of a character in a string.
    CharCount(VarId, char),
    /// The 1-based index of the row within its parent row.
    Index(TableId),
    Total(TotalId),
    Abs(Box<Expr>),
    Prime(Box<Expr>),
    /// Membership in a sorted list of numbers.
    OneOf(Box<Expr>, Vec<Number>),
    Binary(Op, Box<Expr>, Box<Expr>),
    Compare(Comparison, Box<Expr>, Box<Expr>),
}

/// `a > b` is normalized to `b < a`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Less,
    LessEqual,
    Equal,
    NotEqual,
}

impl Comparison {
    pub fn is_satisfied<T: Ord + ?Sized>(self, left: &T, right: &T) -> bool {
        match self {
            Self::Less => left < right,
            Self::LessEqual => left <= right,
            Self::Equal => left == right,
            Self::NotEqual => left != right,
        }
    }
}

impl From<i64> for Expr {
    fn from(value: i64) -> Self {
        Self::Number(value.into())
    }
}

impl Expr {
    /// Builds `self op other`, folding constants and identity operations.
    pub fn apply_op(self, op: Op, other: impl Into<Self>) -> Self {
        let other = other.into();
        if let (Self::Number(left), Self::Number(right)) = (&self, &other)
            && let Some(result) = left.apply_op(op, right)
        {
            return Self::Number(result);
        }
        match op {
            Op::Add | Op::Sub if other == 0.into() => self,
            Op::Add if self == 0.into() => other,
            Op::Mul if other == 1.into() => self,
            Op::Mul if self == 1.into() => other,
            Op::Min | Op::Max if self == other => self,
            _ => Self::Binary(op, Box::new(self), Box::new(other)),
        }
    }

    pub fn compare(self, comparison: Comparison, other: impl Into<Self>) -> Self {
        Self::Compare(comparison, Box::new(self), Box::new(other.into()))
    }

    pub fn le(self, other: impl Into<Self>) -> Self {
        self.compare(Comparison::LessEqual, other)
    }

    /// Returns the variable if the expression is a single variable reference.
    pub fn as_var(&self) -> Option<VarId> {
        match *self {
            Self::Var(var) | Self::Text(var) => Some(var),
            _ => None,
        }
    }

    pub fn is_condition(&self) -> bool {
        matches!(self, Self::Compare(..) | Self::Prime(_) | Self::OneOf(..) | Self::Binary(Op::And | Op::Or, ..))
    }

    pub fn is_text(&self) -> bool {
        matches!(self, Self::Text(_) | Self::Quoted(_))
    }

    /// Whether any leaf satisfies `predicate`. Does not descend into totals.
    pub fn any_leaf<'a>(&'a self, predicate: &mut impl FnMut(&'a Self) -> bool) -> bool {
        match self {
            Self::Abs(operand) | Self::Prime(operand) | Self::OneOf(operand, _) => operand.any_leaf(predicate),
            Self::Binary(_, left, right) | Self::Compare(_, left, right) => {
                left.any_leaf(predicate) || right.any_leaf(predicate)
            }
            leaf => predicate(leaf),
        }
    }

    /// Returns the non-constant leaves (variables, indices and totals), without duplicates.
    pub fn collect_leaves(&self) -> Vec<&Self> {
        let mut leaves = Vec::new();
        self.any_leaf(&mut |leaf| {
            if !matches!(leaf, Self::Number(_) | Self::Quoted(_)) && !leaves.contains(&leaf) {
                leaves.push(leaf);
            }
            false
        });
        leaves
    }

    /// Returns the referenced variables, excluding those inside totals.
    pub fn collect_vars(&self) -> Vec<VarId> {
        let get_var = |leaf: &Self| match *leaf {
            Self::CharCount(var, _) => Some(var),
            _ => leaf.as_var(),
        };
        self.collect_leaves().into_iter().filter_map(get_var).collect()
    }

    /// Returns a copy with each leaf replaced by the result of `replace_leaf`. A `None` result keeps the leaf.
    pub(crate) fn replace_leaves(&self, replace_leaf: &dyn Fn(&Self) -> Option<Self>) -> Self {
        let map_operand = |operand: &Self| Box::new(operand.replace_leaves(replace_leaf));
        match self {
            Self::Abs(operand) => Self::Abs(map_operand(operand)),
            Self::Prime(operand) => Self::Prime(map_operand(operand)),
            Self::OneOf(operand, numbers) => Self::OneOf(map_operand(operand), numbers.clone()),
            Self::Binary(op, left, right) => Self::Binary(*op, map_operand(left), map_operand(right)),
            Self::Compare(comparison, left, right) => Self::Compare(*comparison, map_operand(left), map_operand(right)),
            leaf => replace_leaf(leaf).unwrap_or_else(|| leaf.clone()),
        }
    }

    pub fn has_total(&self) -> bool {
        self.any_leaf(&mut |leaf| matches!(leaf, Self::Total(_)))
    }

    pub fn contains_leaf(&self, target: &Self) -> bool {
        self.any_leaf(&mut |leaf| leaf == target)
    }
}
