//! Saving: writes failing inputs to a case directory or to a separate file.

mod case_writer;
mod input_file;

pub use case_writer::CaseWriter;
pub use input_file::attach_input;
