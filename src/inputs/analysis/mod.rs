//! The role of each variable, and descriptions of inputs.

mod describe;
mod graphs;
mod groups;
mod roles;
mod size;
mod tables;

pub use common::Size;
pub(crate) use describe::annotation::{annotate_input, describe_size};
pub(crate) use describe::describe_input;
pub(crate) use describe::svg::render_svg;
pub(crate) use groups::VariableGroup;
pub(crate) use roles::{AllowedValues, LabelStructure, VariableRoles};
pub(crate) use size::{measure_magnitude, measure_size};
