//! Generates valid inputs by construction.
//!
//! Each table is *initialized* in the style that a `Plan` specifies, such as a path or sorted values, and then
//! *solved*: a value that violates a condition is replaced by a value within the bounds that the conditions imply.
//! Every input is validated before it is returned.

mod adversarial;
mod builder;
mod constrained_edges;
mod constraint_state;
mod correlations;
mod dictionary;
mod edges;
mod elements;
mod enumerate;
mod families;
mod feasibility;
mod generator;
mod graphs;
mod grids;
mod growth;
mod initial_values;
mod mutate;
mod numbers;
mod orderings;
mod patterns;
mod plan;
mod quotas;
mod random;
mod row_solver;
mod row_values;
mod rows;
mod scalar_chains;
mod search;
mod sizes;
mod string_columns;
mod styles;
mod suite;
mod tables;
mod text_generator;
mod totals;

pub(crate) use elements::{require_feasible_elements, simplify_elements};
pub(crate) use feasibility::{require_satisfiable, require_size_limit};
pub(crate) use generator::{generate_max_input, repair_with_generator};
pub(crate) use scalar_chains::list_orderings;
pub use search::Search;
pub use suite::{Case, MAX_CASES, Suite};
