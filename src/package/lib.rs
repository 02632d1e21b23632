//! Problem packages of other judges.
//!
//! - [`import`]: reads an ICPC package.
//! - [`foreign`]: reads Polygon's, Hydro's and Luogu's configurations, and rejects other judges'.
//! - [`verification`]: checks the verdicts that an imported package declares for its submissions.
//! - [`export`]: writes a problem for ICPC, DOMjudge, Hydro or Luogu.

mod error;
pub mod export;
mod file_type;
pub mod foreign;
mod foreign_error;
pub mod import;
pub mod verification;

pub use error::{
    DeclarationError, Error, ExpectedScalar, ExportError, GroupError, LayoutError, MetadataError, ScoringError,
};
pub use foreign_error::{ConfigError, ForeignError};
pub use import::{Derivation, Package};
