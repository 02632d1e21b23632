//! Renders the class page and the feedback pages. Each is one HTML file with no external resources.
//!
//! `maud` escapes everything except the embedded CSS, JavaScript and generated SVG.

mod cases;
mod components;
mod context;
mod failure_groups;
mod message;
mod overview;
mod pages;
mod students;
mod submission;

pub use pages::{CONTENT_SECURITY_POLICY, FEEDBACK_MARKER, render_feedback_page, write_class_page};
