//! Formats, expressions and inputs, as plain data.

mod automaton;
mod char_class;
mod element_builder;
mod elements;
mod error;
mod expr;
mod format;
mod grid;
mod ids;
mod input;
mod number;
mod pattern;

pub(crate) use automaton::{Automaton, DEAD_STATE, START_STATE};
pub(crate) use char_class::CharClass;
pub(crate) use element_builder::{RuleBuilder, advance_cursor, is_at_cursor};
pub(crate) use elements::{
    Aggregate, AggregateKind, Binding, ElementRule, Formula, IndexId, IndexRange, IndexSet, Level, MAX_INDICES,
    Reference, collect_indices,
};
pub use error::FormatError;
pub(crate) use error::{Result, ensure};
pub(crate) use expr::{Comparison, Expr};
pub(crate) use format::{
    Format, Item, Kind, List, MAX_DEPTH, MAX_VALUES, Part, Predicate, Rule, Shape, Statement, Structure, Table,
    TableKind, Total, Var, get_first_item,
};
pub(crate) use grid::Grid;
pub(crate) use ids::{ROOT, Span, TableId, TotalId, VarId};
pub use input::Input;
pub(crate) use number::MAX_BITS;
pub(crate) use number::{Number, Op};
pub(crate) use pattern::{Brackets, MatchBuilder, Pattern, PatternKind};
