//! Reads, validates and writes inputs, and exports validators.

mod checktestdata;
mod constraints;
mod elements;
mod patterns;
mod read;
mod structure;
mod validate;
mod violation;
mod write;

pub use checktestdata::Checktestdata;
pub(crate) use checktestdata::export_checktestdata;
pub(crate) use constraints::{find_violated_vars, find_violation};
pub use read::ReadError;
pub(crate) use read::{normalize_input, read_input};
pub(crate) use structure::DisjointSets;
pub(crate) use validate::{validate_input, validate_input_except};
pub(crate) use write::{stream_input, write_input, write_value};
