//! Imports an ICPC package (legacy or 2025-09) as a [`Problem`](harness::problem::Problem). Every setting that affects
//! verdicts is either applied or rejected by name.

mod constants;
pub mod declarations;
mod directory;
mod group_settings;
mod metadata;
mod package;
mod scoring;
mod source_rules;
mod submissions;
mod temp_directory;
mod yaml;

pub use metadata::Derivation;
pub(crate) use metadata::{DOMJUDGE_FILE, METADATA_FILE};
pub use package::Package;
