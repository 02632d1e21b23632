//! Quotes the arguments of a command that the user may paste into a shell.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::path::Path;

use super::escape::{escape_control_chars, format_path};

/// Quotes `argument` if a shell requires it.
pub fn quote_string(argument: &str) -> Cow<'_, str> {
    // shlex would also quote non-ASCII letters, such as a Chinese name.
    let punctuation = if cfg!(windows) { r"./_-+\:" } else { "./_-+" };
    let is_safe_char = |character: char| character.is_alphanumeric() || punctuation.contains(character);
    if !argument.is_empty() && argument.chars().all(is_safe_char) {
        return argument.into();
    }
    // Double quotes are the only form that both cmd and PowerShell accept.
    if cfg!(windows) {
        return format!("\"{}\"", argument.replace('"', "\"\"")).into();
    }
    shlex::try_quote(argument).unwrap_or("''".into())
}

/// Like [`quote_string`], but uses the `$'…'` syntax of bash and zsh if `argument` is not printable.
pub fn quote_argument(argument: &OsStr) -> String {
    let display_text = format_path(argument.as_ref());
    if argument == display_text.as_str() {
        return quote_string(&display_text).into();
    }
    format!("$'{}'", escape_control_chars(argument.as_encoded_bytes().escape_ascii().to_string().as_bytes()))
}

/// Like [`quote_argument`], but prefixes `./` if `file` starts with `-`.
pub fn quote_path(file: &Path) -> String {
    let prefix = if file.as_os_str().as_encoded_bytes().starts_with(b"-") { "./" } else { "" };
    format!("{prefix}{}", quote_argument(file.as_os_str()))
}
