//! The results of a run as one `Report`, and its terminal, JSON, CSV, JUnit and HTML writers.

mod csv;
mod error;
mod feedback;
mod gradebook;
mod gradebook_backup;
mod html;
mod json;
mod junit;
mod messages;
mod model;
mod page_signature;
mod report_file;
pub mod terminal;

pub use error::Error;
pub use feedback::FeedbackWriter;
pub use gradebook::list_class_warnings;
pub use messages::event::{describe_notice, describe_stage};
pub use model::{Report, ReportKind, Solution};
pub use report_file::{Format, ReportFile};
