//! Escapes bytes for safe output to a terminal or a log.

use std::fmt::Write;
use std::path::Path;

use super::encoding::decode;

pub fn format_path(path: &Path) -> String {
    let path = dunce::simplified(path);
    let text = path.to_str().map_or_else(|| decode(path.as_os_str().as_encoded_bytes()), Into::into);
    escape_control_chars(text.as_bytes())
}

/// Returns `bytes` as one line, escaping control characters, invisible characters and CI log commands.
pub fn escape_control_chars(bytes: &[u8]) -> String {
    let mut line = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '\n' | '\r' | '\t' => line.extend(character.escape_default()),
                '\0'..' ' | '\x7f' => write!(line, "\\x{:02x}", character as u8).unwrap(),
                '\u{80}'..='\u{a0}'
                | '\u{200b}'..='\u{200f}'
                | '\u{2028}'..='\u{202e}'
                | '\u{2060}'..='\u{2069}'
                | '\u{feff}'
                | '\u{fffe}'
                | '\u{ffff}' => line.extend(character.escape_unicode()),
                _ => line.push(character),
            }
        }
        line.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    // GitHub Actions, Azure Pipelines and TeamCity execute commands that appear in their logs.
    if line.trim_start().starts_with("::") {
        line = line.replacen("::", ":\\x3a", 1);
    }
    if line.contains("##") {
        for service in ["", "vso", "teamcity"] {
            line = line.replace(&format!("##{service}["), &format!("##{service}\\x5b"));
        }
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_control_chars_and_log_commands() {
        assert_eq!(escape_control_chars(b"\x1b[2J\r\xff\xc2\x9b"), r"\x1b[2J\r\xff\u{9b}");
        assert_eq!(escape_control_chars(b"  ::error::x ###[group]"), r"  :\x3aerror::x ###\x5bgroup]");
        assert_eq!(escape_control_chars("解救 std::vector ####".as_bytes()), "解救 std::vector ####");
    }
}
