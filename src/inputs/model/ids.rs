//! Indices into a format's tables, variables, totals and text.

use std::ops::Range;

/// An index into `Format::tables`.
pub type TableId = usize;
/// An index into `Format::vars`.
pub type VarId = usize;
/// An index into `Format::totals`.
pub type TotalId = usize;
/// A byte range in `Format::text`.
pub type Span = Range<usize>;

/// The single-row table of top-level variables.
pub const ROOT: TableId = 0;
