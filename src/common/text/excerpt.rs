//! Truncates long text for display.

use super::escape::escape_control_chars;

/// The maximum characters per line of compiler output or stderr.
const MAX_LINE_WIDTH: usize = 200;

/// Escapes `bytes` with [`escape_control_chars`], and truncates the result to `width` characters plus an ellipsis.
pub fn truncate_line(bytes: &[u8], width: usize) -> String {
    let prefix = &bytes[..bytes.len().min(4 * width)];
    let line = escape_control_chars(prefix);
    match line.char_indices().nth(width) {
        Some((offset, _)) => format!("{}…", &line[..offset]),
        None if prefix.len() < bytes.len() => line + "…",
        None => line,
    }
}

/// Returns the first lines of `bytes`, escaped and truncated.
pub fn format_head(bytes: &[u8]) -> String {
    const MAX_LINES: usize = 30;
    let mut lines: Vec<String> = split_lines(bytes).take(MAX_LINES + 1).map(format_line).collect();
    if let Some(excess_line) = lines.get_mut(MAX_LINES) {
        *excess_line = "…".into();
    }
    lines.join("\n")
}

/// Returns the last 10 lines of `bytes`, escaped and truncated.
pub fn format_tail(bytes: &[u8]) -> String {
    let mut lines: Vec<String> = split_lines(bytes).rev().take(10).map(format_line).collect();
    lines.reverse();
    lines.join("\n")
}

fn split_lines(bytes: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    bytes.trim_ascii_end().split(|&byte| byte == b'\n')
}

fn format_line(line: &[u8]) -> String {
    let bytes = line.trim_ascii_end().iter().map(|&byte| if byte == b'\t' { b' ' } else { byte });
    truncate_line(&bytes.collect::<Vec<_>>(), MAX_LINE_WIDTH)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn truncates_long_messages() {
        assert_eq!(truncate_line("步".repeat(9).as_bytes(), 3), "步步步…");
        assert_eq!(format_head("x\n".repeat(1000).as_bytes()).lines().count(), 31);
        assert!(format_tail(format!("{}last\n", "x\n".repeat(1000)).as_bytes()).ends_with("x\nlast"));
    }
}
