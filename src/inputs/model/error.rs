//! Format errors, rendered as compiler-style diagnostics.

use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::ids::Span;

/// An error in a format. Displays as a message, the annotated source lines, and a suggested fix.
#[derive(Clone, Debug)]
pub struct FormatError(Box<ErrorDetails>);

#[derive(Clone, Debug)]
struct ErrorDetails {
    message: String,
    spans: Vec<Span>,
    help: Option<String>,
    text: String,
}

pub(crate) type Result<T> = std::result::Result<T, FormatError>;

impl FormatError {
    pub(crate) fn new(span: &Span, message: impl Into<String>) -> Self {
        Self::from_spans([span.clone()], message)
    }

    pub(crate) fn from_spans(spans: impl IntoIterator<Item = Span>, message: impl Into<String>) -> Self {
        let mut spans: Vec<_> = spans.into_iter().collect();
        spans.sort_by_key(|span| (span.start, span.end));
        spans.dedup();
        Self(Box::new(ErrorDetails { message: message.into(), spans, help: None, text: String::new() }))
    }

    pub(crate) fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    pub(crate) fn with_source(mut self, text: &str) -> Self {
        self.0.text = text.into();
        self
    }

    /// Returns the suggested fix, which is rendered as the `help` line.
    pub fn get_help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// Returns the source text of each span that the error annotates.
    pub fn get_snippets(&self) -> Vec<&str> {
        self.0.spans.iter().map(|span| &self.0.text[span.clone()]).collect()
    }
}

/// Returns an error at `span` unless `condition` is true.
pub(crate) fn ensure(condition: bool, span: &Span, message: &str, help: &str) -> Result<()> {
    if condition { Ok(()) } else { Err(FormatError::new(span, message).with_help(help)) }
}

impl fmt::Display for FormatError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ErrorDetails { message, spans, help, text } = &*self.0;
        let mut report = Group::with_title(Level::ERROR.no_name().primary_title(message));
        if !spans.is_empty() {
            let annotations = spans.iter().map(|span| AnnotationKind::Primary.span(span.clone()));
            report = report.element(Snippet::source(text).path("input format").annotations(annotations));
        }
        // `annotate_snippets` strips control characters from the title, but not from the help message.
        let help = help.as_ref().map(|help| help.replace(char::is_control, " "));
        let report = report.elements(help.map(|help| Level::HELP.message(help)));
        f.write_str(&Renderer::plain().render(&[report]))
    }
}

impl std::error::Error for FormatError {}
