//! The sources of a program: the entry file and its dependencies.

mod data_files;
mod discovery;
mod layout;
mod program_source;
mod resolver;
mod source_index;
mod source_map;
mod sources;

pub use data_files::DataFiles;
pub use layout::Layout;
pub use program_source::ProgramSource;
pub use source_map::{SourceLocation, SourceMap, SourcePosition};
pub use sources::{LinkPlan, Project, Source, SourceFile, Unit};
