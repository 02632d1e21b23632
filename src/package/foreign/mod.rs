//! Reads the configuration of a judge other than ICPC's as a [`Problem`](harness::problem::Problem). Every key that
//! affects verdicts is either applied or rejected by name, and so is every format in `detection`.

mod builder;
mod detection;
mod hydro;
mod luogu;
mod package;
mod polygon;

pub(crate) use hydro::LANGUAGES as HYDRO_LANGUAGES;
pub(crate) use luogu::format_scoring_comment;
pub use package::{ForeignPackage, is_shared_directory, reject_nested_configs};
