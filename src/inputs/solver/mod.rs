//! Interval evaluation, constraint propagation, and the bounds of variables.

mod bounds;
mod domain;
mod elements;
mod evaluator;
mod interval;
mod overflow;
mod prime;
mod propagation;

pub(crate) use bounds::{infer_bounds, infer_hints};
pub(crate) use domain::list_allowed_values;
pub(crate) use elements::{AggregateCache, Cell, ElementEvaluator, NoValue, Value, locate_char, restrict_binding};
pub(crate) use evaluator::{Evaluator, Totals, compute_total, compute_totals, compute_totals_for, evaluate_at_row};
pub(crate) use interval::Bounds;
pub(crate) use overflow::require_exact_arithmetic;
pub(crate) use prime::is_prime;
pub(crate) use propagation::{MAX_SCAN_STEPS, ScanResult, Unknown, find_range, update_counts};
