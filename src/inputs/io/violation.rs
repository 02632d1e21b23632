//! The location and kind of a validation failure.

use crate::model::{Binding, TableId, VarId};

/// The rule and row at which an input violates its format.
#[derive(Clone, Debug, PartialEq)]
pub struct Violation {
    /// An index into `Format::rules`. `None` for a layout or character class violation.
    pub rule: Option<usize>,
    pub table: TableId,
    pub row: usize,
    pub kind: ViolationKind,
}

/// Indices and positions are 0-based.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PatternViolation {
    UnexpectedChar(usize, char),
    UnexpectedEnd,
    UnmatchedBracket(usize, char),
    /// The line and column of two cells in different components.
    Disconnected([(usize, usize); 2]),
}

#[derive(Clone, Debug, PartialEq)]
pub enum ViolationKind {
    /// A row count or value is invalid for the layout, or the written input would be parsed differently.
    Layout,
    Condition,
    /// The row duplicates the earlier row with this table and index.
    Duplicate(TableId, usize),
    /// The row is out of order with its predecessor, which has this table and index.
    OutOfOrder(TableId, usize),
    Pattern(PatternViolation),
    /// An element rule is false at `binding`. The row is that of `var`, the last value that the rule reads.
    Elements {
        binding: Box<Binding>,
        var: Option<VarId>,
    },
    SelfLoop,
    Cycle,
    /// This vertex is not connected to the first vertex.
    UnreachableVertex(i64),
    /// The graph has too few edges to be connected.
    TooFewEdges {
        edge_count: usize,
        vertex_count: i128,
    },
}
