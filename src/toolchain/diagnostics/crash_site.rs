//! Parses the kind and location of a crash from the stderr of a runtime or a sanitizer.

use std::fmt;
use std::sync::LazyLock;

use common::message::{BlockKind, Message};
use common::text;
use regex_lite::Regex;

use crate::project::{SourceLocation, SourceMap};

/// Equality compares only `kind` and `location`, because `message` depends on the input.
#[derive(Debug, Clone)]
pub struct CrashSite {
    /// An input-independent category, such as `IndexError` or "bad memory access".
    pub kind: String,
    /// The innermost stack frame in the project's sources.
    pub location: Option<SourceLocation>,
    /// The error message, including input-specific values.
    pub message: String,
    /// The text of the line at `location`.
    pub source_line: Option<String>,
    /// If true, the rest of stderr is a memory dump, which reports omit.
    pub is_sanitizer_report: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Reporter {
    AddressSanitizer,
    UndefinedSanitizer,
    Assertion,
    /// An uncaught C++ exception.
    Terminate,
    /// Prints the innermost frame last.
    Python,
    Runtime,
}

/// Patterns from most to least specific. Group 1 is the message; the optional group 2 is the kind.
const REPORT_PATTERNS: [(Reporter, &str); 9] = [
    (Reporter::Runtime, r"(?m)^(?:panic|fatal error): (?:runtime error: )?(.+)"),
    (Reporter::UndefinedSanitizer, r": runtime error: (.+)"),
    (Reporter::Assertion, r"(?m)(?:: |^)Assertion (.+)"),
    (Reporter::Terminate, r"terminate called after throwing an instance of '((.+))'"),
    (Reporter::AddressSanitizer, r"SUMMARY: AddressSanitizer: (\S+)"),
    (Reporter::Python, r#"(?s).*\n +File "[^\n]*\n(?: [^\n]*\n)*(([\w.]+)[^\n]*)"#),
    (Reporter::Runtime, r#"Exception in thread ".*" (?:\w+\.)*(([\w$]+).*)"#),
    (Reporter::Runtime, r"panicked at .*\n(.+)"),
    (Reporter::Runtime, r"(?m)^((\w*Error)\b.*)\n +at "),
];

/// Sanitizers report small and large buffer overflows differently; all these markers map to one kind.
const BAD_ACCESS_MARKERS: [&str; 7] =
    ["buffer-", "SEGV", "out of bounds", "null pointer", "insufficient space", "misaligned", "use-after"];

impl CrashSite {
    pub(crate) fn parse(stderr: &[u8], source_map: &SourceMap) -> Option<Self> {
        static PATTERNS: LazyLock<[(Reporter, Regex); 9]> =
            LazyLock::new(|| REPORT_PATTERNS.map(|(reporter, pattern)| (reporter, Regex::new(pattern).unwrap())));
        static LOCATION_PATTERN: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"([^\s"(:]+):(\d+)|File "(.+)", line (\d+)"#).unwrap());
        if stderr.is_empty() {
            return None;
        }
        let stderr = String::from_utf8_lossy(stderr);
        let (reporter, captures) =
            PATTERNS.iter().find_map(|(reporter, pattern)| Some((*reporter, pattern.captures(&stderr)?)))?;
        let raw_message = captures[1].trim_end();

        let mut positions = LOCATION_PATTERN.captures_iter(&stderr).filter_map(|frame| {
            let mut groups = frame.iter().skip(1).flatten().map(|group| group.as_str());
            source_map.find_position(groups.next()?, groups.next()?.parse().ok()?)
        });
        let position = if reporter == Reporter::Python { positions.last() } else { positions.next() };
        let source_line = position.and_then(|position| source_map.get_source_line(position));

        let is_sanitizer = matches!(reporter, Reporter::AddressSanitizer | Reporter::UndefinedSanitizer);
        let is_bad_access = is_sanitizer && BAD_ACCESS_MARKERS.iter().any(|marker| raw_message.contains(marker));
        let kind = match captures.get(2) {
            Some(kind) => kind.as_str().into(),
            None if is_bad_access => "bad memory access".into(),
            None if reporter == Reporter::Assertion => "assertion".into(),
            None => strip_values(raw_message),
        };
        let message = match reporter {
            Reporter::Terminate => format!("an uncaught {raw_message}"),
            Reporter::Assertion => format!("assertion {raw_message}"),
            Reporter::AddressSanitizer => raw_message.replace("SEGV", "an invalid pointer").replace("ABRT", "an abort"),
            _ => raw_message.into(),
        };
        let truncate_text = |text: &str| text::truncate_line(text.trim().as_bytes(), 160);
        Some(Self {
            kind: truncate_text(&kind),
            message: truncate_text(&message),
            source_line: source_line.map(truncate_text),
            location: position.map(|position| source_map.to_location(position)),
            is_sanitizer_report: is_sanitizer || stderr.contains("SUMMARY: AddressSanitizer: "),
        })
    }

    /// The message, with its location and source line if they are known.
    pub fn describe(&self) -> Message {
        let message = &self.message;
        match (&self.location, &self.source_line) {
            (Some(SourceLocation { file, line }), Some(source_line)) => Message::from_iter([
                Message::from_paragraph(&format!("{file}:{line}: {message}")),
                Message::new(BlockKind::Preformatted, &format!("{line:>5} | {source_line}")),
            ]),
            _ if self.is_sanitizer_report => Message::from_paragraph(&format!("the sanitizers found {message}")),
            _ => Message::from_paragraph(message),
        }
    }
}

/// Returns `stderr` without the source lines that a crash report quotes: the indented line after a Python frame, and
/// the line that carets underline.
pub fn remove_quoted_source(stderr: &str) -> String {
    let lines: Vec<&str> = stderr.lines().collect();
    let is_underline = |line: &&str| line.contains('^') && line.chars().all(|character| " \t^~".contains(character));
    let is_quoted = |index: usize| {
        let follows_frame = index > 0 && lines[index - 1].starts_with("  File \"") && lines[index].starts_with(' ');
        follows_frame || lines.get(index + 1).is_some_and(is_underline)
    };
    (0..lines.len()).filter(|&index| !is_quoted(index)).flat_map(|index| [lines[index], "\n"]).collect()
}

/// Returns the text of `message` before the first `:` or `[`, without the tokens that contain a digit.
fn strip_values(message: &str) -> String {
    let prefix = message.split([':', '[']).next().unwrap_or(message);
    let tokens = prefix.split_whitespace().filter(|token| !token.contains(|c: char| c.is_ascii_digit()));
    tokens.collect::<Vec<_>>().join(" ")
}

impl PartialEq for CrashSite {
    fn eq(&self, other: &Self) -> bool {
        (&self.kind, &self.location) == (&other.kind, &other.location)
    }
}

impl Eq for CrashSite {}

impl fmt::Display for CrashSite {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.describe().fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::languages::Languages;
    use crate::project::{Layout, Project};

    fn parse_site(name: &str, stderr: &str) -> CrashSite {
        let languages = Languages::load(None).unwrap();
        let language = languages.find_by_file(name.as_ref()).unwrap();
        let project = Project::from_text(&language.name, name, "one\n  two\nthree");
        CrashSite::parse(stderr.as_bytes(), &Layout::new(&project, language).source_map).unwrap()
    }

    #[test]
    fn parses_kind_and_innermost_user_frame() {
        for (name, stderr, kind) in [
            ("a.c", "main.c:2:9: runtime error: signed integer overflow: 1 + 2", "signed integer overflow"),
            ("a.c", "main: main.c:2: main: Assertion `n > 0' failed.", "assertion"),
            (
                "a.py",
                "Traceback (most recent call last):\n  File \"main.py\", line 3, in <module>\n    f()\n  \
                 File \"main.py\", line 2, in f\n  File \"/lib/heapq.py\", line 9, in g\n    x\nKeyError: 5\n",
                "KeyError",
            ),
            (
                "a.java",
                "Exception in thread \"main\" java.util.NoSuchElementException\n\
                 \tat java.util.Scanner.next(Scanner.java:9)\n\tat Main.f(Main.java:2)\n\tat Main.main(Main.java:3)",
                "NoSuchElementException",
            ),
            (
                "a.rs",
                "thread 'main' (7) panicked at main.rs:2:5:\nindex out of bounds: the len is 3",
                "index out of bounds",
            ),
            (
                "a.go",
                "panic: runtime error: index out of range [5] with length 3\n\nmain.main()\n\t/tmp/w/main.go:2 +0x1d",
                "index out of range",
            ),
            (
                "a.js",
                "/b/main.js:2\nx\n^\n\nTypeError: no\n    at f (/b/main.js:2:1)\n    at /b/main.js:3:1",
                "TypeError",
            ),
        ] {
            let site = parse_site(name, stderr);
            assert_eq!(site.kind, kind);
            assert_eq!(site.location, Some(SourceLocation { file: name.into(), line: 2 }), "{stderr}");
            assert!(site.to_string().ends_with("\n    2 | two"), "{site}");
        }
    }

    #[test]
    fn removes_only_quoted_source_lines() {
        let python = "  File \"a.py\", line 1\n    f() # MemoryError\n  File \"<string>\", line 2\nKeyError\n";
        assert_eq!(remove_quoted_source(python), python.replace("    f() # MemoryError\n", ""));
        assert_eq!(remove_quoted_source("a.js:1\nf() // heap\n^\nTypeError"), "a.js:1\n^\nTypeError\n");
    }

    #[test]
    fn equates_buffer_overflows_on_same_line() {
        let small_overflow = parse_site("a.c", "main.c:2:9: runtime error: index 51 out of bounds for type 'int [51]'");
        let large_overflow = "#0 0x1 in f /usr/domain.c:3\n#1 0x2 in main /w/main.c:2\nSUMMARY: AddressSanitizer: SEGV";
        assert_eq!(small_overflow, parse_site("a.c", large_overflow));
        assert_ne!(small_overflow, parse_site("a.c", &large_overflow.replace("c:2", "c:3")));
        assert_ne!(small_overflow, parse_site("a.c", "main.c:2:9: runtime error: division by zero"));
    }
}
