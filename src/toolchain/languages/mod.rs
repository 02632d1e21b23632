//! The language table: the built-in `languages.toml`, and the user's overrides.

mod language;
mod table;

pub use language::{
    Arguments, Driver, Fallback, JAVA_LAUNCHER_CLASS, JAVA_LAUNCHER_SOURCE, Language, Pattern, Standard,
    matches_trigger,
};
pub use table::Languages;
