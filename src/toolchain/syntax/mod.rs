//! Scans a source for its dependencies, without a full parse. The compiler reports syntax errors.

mod c;
mod dispatch;
mod freopen;
mod go;
mod java;
mod javascript;
mod outline;
mod preprocessor;
mod python;
mod rust;
mod tokens;

pub use dispatch::Syntax;
pub use freopen::Redirections;
pub use java::JavaNames;
pub use outline::{Edit, EntryPoint, Import, Outline};
pub use preprocessor::list_header_directives;
