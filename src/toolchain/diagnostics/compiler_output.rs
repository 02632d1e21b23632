//! Parses compiler output into errors and warnings, with positions in the project's sources.

use std::sync::LazyLock;

use common::message::{BlockKind, Message};
use common::text;
use regex_lite::Regex;
use serde::{Deserialize, Serialize};

use crate::project::{SourceMap, SourcePosition};

/// Later errors are usually caused by the first error.
const MAX_ERRORS: usize = 3;
const MAX_WARNINGS: usize = 5;
const MAX_DETAIL_LINES: usize = 12;

/// Matches the warnings that almost always indicate a bug.
const SERIOUS_WARNING_PATTERN: &str = r"(?x)
    assignment\ used\ as\ truth | assignment\ as\ a\ condition | comparisons\ like
    | comparison\ in\ operand\ of\ .[&|^] | is\ used\ uninitialized | is\ uninitialized\ when
    | no\ return\ statement | reaches\ end\ of\ non-void
    | \[-Wformat=?\] | (has|with)\ no\ effect | empty\ body\ in\ an\ .if
    | cannot\ return\ without\ recursing | with\ a\ literal
    | \[-W(array-bounds|aggressive-loop|div-by-zero|division-by-zero|overflow|infinite-recursion
        |return-local-addr|return-stack-address|sizeof-|memset-|sequence-point|int-conversion
        |shift-count|bool-compare|tautological-compare|stringop-overflow|address\])";

#[derive(Clone, Serialize, Deserialize)]
pub struct Diagnostic {
    is_error: bool,
    #[serde(rename = "spot")]
    position: Option<SourcePosition>,
    message: String,
    /// The quoted source lines, caret lines and notes.
    detail: Vec<String>,
}

pub struct Diagnostics(Vec<Diagnostic>);

/// A path and a line number, as printed by the compiler.
type RawLocation<'t> = (&'t str, usize);

/// The classification of one line of compiler output.
enum OutputLine<'t> {
    /// The first line of an error or a warning. `location` is `None` if another line contains the location.
    Start { is_error: bool, location: Option<RawLocation<'t>>, message: &'t str },
    /// A note that belongs to the previous diagnostic.
    Note { location: RawLocation<'t>, message: &'t str },
    /// An instantiation or include trace line, such as "required from here".
    Context(Option<RawLocation<'t>>),
    /// Python and Node.js print the location and the source first, and the message last.
    SourceHeader(RawLocation<'t>),
    /// Rust prints the location after the message.
    Location(RawLocation<'t>),
    /// Any other line, such as quoted source.
    Detail,
}

impl<'t> OutputLine<'t> {
    fn parse(line: &'t str) -> Self {
        static PATTERNS: LazyLock<[Regex; 7]> = LazyLock::new(|| {
            [
                r"^(?:\S.*: )?((?:undefined reference to|multiple definition of) [^;]*)",
                r"^(?:In file included| +inlined| +) from |^\S.*: (?:In|At) |^ +at |^collect2|^compilation term|^Node\.js v|^\d+ (?:error|warning)s?\b|^Note: |^# ",
                r"^(\S.*?):(\d+)(?::\d+)?: (?:(fatal error|error|\w*[Ww]arning|note): )?(.*)",
                r"^(error|warning)(?:\[\w+\])?: (.*)",
                r"^(\w*Error: .*)",
                r#"^(?: +File "(.+)", line |(\S+\.[cm]?js):)(\d+)$"#,
                r"^ *--> (.+?):(\d+)",
            ]
            .map(|pattern| Regex::new(pattern).unwrap())
        });
        // Quoted source lines are the most common, and could match any pattern.
        let suffix = line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
        if suffix.trim_start().starts_with('|') {
            return Self::Detail;
        }
        let first_match = PATTERNS.iter().zip(0..).find_map(|(pattern, index)| Some((index, pattern.captures(line)?)));
        let Some((pattern_index, captures)) = first_match else { return Self::Detail };
        let groups: Vec<&str> = captures.iter().skip(1).flatten().map(|group| group.as_str()).collect();
        let (location, fields) = match (pattern_index, &groups[..]) {
            (2 | 5 | 6, [path, line_number, fields @ ..]) => (Some((*path, line_number.parse().unwrap_or(0))), fields),
            (_, fields) => (None, fields),
        };
        match (pattern_index, location, fields) {
            (2, Some(location), &["note", message]) => Self::Note { location, message },
            (2, _, [context]) if context.starts_with(' ') => Self::Context(location),
            (3, _, [_, text]) if text.starts_with("aborting due") || text.ends_with("emitted") => Self::Context(None),
            (2 | 3, _, &[level, message]) => Self::Start { is_error: level.ends_with("error"), location, message },
            // Linkers, Go and exceptions print no severity.
            (0 | 2 | 4, _, &[message]) => Self::Start { is_error: true, location, message },
            (5, Some(location), []) => Self::SourceHeader(location),
            (6, Some(location), []) => Self::Location(location),
            _ => Self::Context(None),
        }
    }
}

impl Diagnostics {
    pub fn parse(output: &str, source_map: &SourceMap) -> Self {
        /// Bounds the parse time for very long output.
        const MAX_LINES: usize = 5000;
        let find_position = |(path, line): (&str, usize)| source_map.find_position(path, line);
        let mut diagnostics: Vec<Diagnostic> = Vec::new();
        // The last position in the project's sources, used for errors inside library headers.
        let mut context = None;
        let mut quoted_lines: Option<Vec<String>> = None;
        // Whether the following detail lines are appended to the last diagnostic.
        let mut accepts_detail = false;
        for line in output.lines().take(MAX_LINES) {
            let line = &line[..line.floor_char_boundary(2000)];
            match (OutputLine::parse(line), diagnostics.last_mut()) {
                (OutputLine::Start { is_error, location, message }, _) => {
                    let source_position = location.and_then(find_position);
                    accepts_detail = source_position.is_some() || location.is_none() && quoted_lines.is_none();
                    let (position, detail) = (source_position.or(context), quoted_lines.take().unwrap_or_default());
                    diagnostics.push(Diagnostic { is_error, position, message: message.into(), detail });
                }
                (OutputLine::Note { location, message }, Some(diagnostic)) => {
                    let position = find_position(location);
                    diagnostic.position = diagnostic.position.or(position);
                    accepts_detail = position.is_some() && is_relevant_note(message) && diagnostic.is_error;
                    if accepts_detail {
                        let location = source_map.restore_file_names(&format!("{}:{}", location.0, location.1));
                        diagnostic.detail.push(format!("{location}: note: {message}"));
                    }
                }
                (OutputLine::Location(location), Some(diagnostic)) if diagnostic.position.is_none() => {
                    diagnostic.position = find_position(location)
                }
                (OutputLine::Location(location), _) => accepts_detail &= find_position(location).is_some(),
                (OutputLine::SourceHeader(location), _) => {
                    (context, quoted_lines) = (find_position(location), Some(Vec::new()))
                }
                (OutputLine::Context(location), _) => {
                    (context, accepts_detail) = (location.and_then(find_position).or(context), false)
                }
                (OutputLine::Detail, _) if line.trim().is_empty() => accepts_detail = false,
                (OutputLine::Detail, diagnostic) => match (&mut quoted_lines, diagnostic) {
                    (Some(quoted_lines), _) => quoted_lines.push(line.into()),
                    (None, Some(diagnostic)) if accepts_detail => diagnostic.detail.push(line.into()),
                    _ => {}
                },
                _ => {}
            }
        }
        Self(diagnostics)
    }

    pub fn iter_error_messages(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|diagnostic| diagnostic.is_error).map(|error| &*error.message)
    }

    /// Describes the first `MAX_ERRORS` errors, one per source line. Also returns the first error's message without
    /// its `file:line: error: ` prefix. `None` if no error was recognised.
    pub fn describe_errors(&self, source_map: &SourceMap) -> Option<(Message, String)> {
        let mut errors: Vec<&Diagnostic> = Vec::new();
        for error in self.0.iter().filter(|diagnostic| diagnostic.is_error) {
            let is_duplicate = |other: &&Diagnostic| {
                other.message == error.message || other.position.is_some() && other.position == error.position
            };
            if !errors.iter().any(is_duplicate) {
                errors.push(error);
            }
        }
        let first_error = errors.first()?;
        let mut message: Message = errors.iter().take(MAX_ERRORS).map(|error| error.describe(source_map)).collect();
        if let omitted_count @ 1.. = errors.len().saturating_sub(MAX_ERRORS) {
            let noun = if omitted_count == 1 { "error" } else { "errors" };
            message.push_paragraph(&format!("and {omitted_count} more {noun}, possibly caused by the errors above"));
        }
        let prefix_bytes = if first_error.is_exception() { 0 } else { first_error.format_prefix(source_map).len() };
        let cause = message.get_first_line().get(prefix_bytes..).unwrap_or_default().into();
        Some((message, cause))
    }

    pub fn select_serious_warnings(&self) -> Vec<Diagnostic> {
        static PATTERN: LazyLock<Regex> = LazyLock::new(|| Regex::new(SERIOUS_WARNING_PATTERN).unwrap());
        let warnings = self.0.iter().filter(|diagnostic| !diagnostic.is_error && diagnostic.position.is_some());
        // Printing a `size_t` with `%d` works in practice.
        let is_serious = |message: &str| PATTERN.is_match(message) && !message.contains("size_t");
        let mut serious_warnings: Vec<_> = warnings.filter(|warning| is_serious(&warning.message)).cloned().collect();
        serious_warnings.dedup_by(|a, b| (a.position, &a.message) == (b.position, &b.message));
        serious_warnings.truncate(MAX_WARNINGS);
        // Without `detail`, `describe` prints only the source line.
        serious_warnings.iter_mut().for_each(|warning| warning.detail.clear());
        serious_warnings
    }
}

impl Diagnostic {
    /// The location, severity and message, then the quoted source. Control characters are escaped.
    pub fn describe(&self, source_map: &SourceMap) -> Message {
        let summary = simplify_template_types(&(self.format_prefix(source_map) + &self.message));
        let mut message = Message::from_paragraph(&text::format_head(summary.as_bytes()));
        if !self.detail.is_empty() {
            let detail = self.detail[..self.detail.len().min(MAX_DETAIL_LINES)].join("\n");
            message.append(parse_compiler_output(&text::format_head(detail.as_bytes())));
        } else if let Some(position) = self.position
            && let Some(code) = source_map.get_source_line(position)
        {
            let source_line = format!("{:>5} | {}", position.line, code.trim());
            message.push(BlockKind::Preformatted, &text::format_head(source_line.as_bytes()));
        }
        message
    }

    /// Whether `message` names an exception type, such as `SyntaxError`, which replaces the severity.
    fn is_exception(&self) -> bool {
        self.is_error && self.message.contains("Error: ")
    }

    fn format_prefix(&self, source_map: &SourceMap) -> String {
        let severity = match self.is_error {
            _ if self.is_exception() => "",
            true => "error: ",
            false => "warning: ",
        };
        let location = self.position.map(|position| source_map.to_location(position));
        location.map_or(severity.into(), |location| format!("{}:{}: {severity}", location.file, location.line))
    }
}

/// Marks the source and caret lines of `output` as preformatted, so that a caret stays under its column.
pub fn parse_compiler_output(output: &str) -> Message {
    let lines: Vec<&str> = output.split('\n').collect();
    let is_caret_line = |line: &&str| line.contains('^') && !line.contains(char::is_alphabetic);
    let parse_line = |(index, line): (usize, &&str)| {
        let is_source =
            line.starts_with([' ', '|']) || line.contains(" | ") || lines[index..].iter().take(2).any(is_caret_line);
        Message::new(if is_source { BlockKind::Preformatted } else { BlockKind::Paragraph }, line)
    };
    lines.iter().enumerate().map(parse_line).collect()
}

/// Excludes notes such as the list of rejected overload candidates.
fn is_relevant_note(note: &str) -> bool {
    let markers = ["previous", "to match this", "did you forget", "declared here", "in expansion of macro"];
    markers.iter().any(|marker| note.contains(marker))
}

fn simplify_template_types(message: &str) -> String {
    static TEMPLATE_DETAILS: LazyLock<Regex> = LazyLock::new(|| {
        let argument = r"<(?:[^<>]|<(?:[^<>]|<[^<>]*>)*>)*> ?";
        let default_arguments = format!(", std::(?:allocator|less|char_traits|hash|equal_to){argument}");
        Regex::new(&format!(r" \{{aka [^}}]*\}}| \[with .*\]|__cxx11::|__1::|{default_arguments}")).unwrap()
    });
    let message = TEMPLATE_DETAILS.replace_all(message, "").replace("basic_string<char> >", "string>");
    message.replace("basic_string<char>", "string").replace("basic_ostream<char>", "ostream")
}
