//! Decodes and escapes untrusted bytes, and formats quantities.
//!
//! All text in a report has already passed through [`escape_control_chars`], so report writers need not call it.

mod encoding;
mod error;
mod escape;
mod excerpt;
mod quantity;
mod shell;

pub use encoding::{decode, decode_spreadsheet, decode_unicode, has_byte_order_mark};
pub use error::format_error;
pub use escape::{escape_control_chars, format_path};
pub use excerpt::{format_head, format_tail, truncate_line};
pub use quantity::{format_count, format_duration, format_size};
pub use shell::{quote_argument, quote_path, quote_string};

/// Removes every `\n` at the end of `bytes`.
pub fn remove_final_newlines(bytes: &mut Vec<u8>) {
    while bytes.pop_if(|byte| *byte == b'\n').is_some() {}
}
