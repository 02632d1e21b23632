//! Reads a statement file and converts it to the formats that judges accept.

use std::path::{Component, Path};

use common::text;
use harness::problem::cases;
use regex_lite::Regex;

use super::latex;
use crate::error::{ExportError, Result};

#[derive(Default)]
pub struct Statement {
    /// A language code, such as "en".
    pub language: String,
    pub title: String,
    pub(super) markdown: Option<String>,
    pub(super) latex: Option<String>,
    /// A PDF or an HTML page, with its extension.
    pub(super) document: Option<(&'static str, Vec<u8>)>,
    /// Image paths relative to the statement's directory, with their contents.
    pub(super) images: Vec<(String, Vec<u8>)>,
}

impl Statement {
    pub fn from_markdown(language: &str, title: &str, markdown: &str) -> Self {
        Self {
            language: language.into(),
            title: title.into(),
            markdown: Some(format!("{}\n", markdown.trim())),
            latex: Some(latex::render_statement(title, markdown)),
            ..Self::default()
        }
    }

    /// The title is `title`, or else the title in the file, or else `default_title`.
    pub fn read(path: &Path, title: Option<&str>, default_title: &str) -> Result<Self> {
        let bytes = cases::read_file(path)?;
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let text = if extension == "pdf" { "".into() } else { text::decode(&bytes).replace("\r\n", "\n") };
        let path_language = find_captures(r"\.([a-z]{2}(?:-[A-Z]{2})?)\.\w+$", &path.to_string_lossy()).next();
        let language = path_language.unwrap_or(if latex::has_chinese(&text) { "zh" } else { "en" }.into());
        let create_statement = |parsed_title: Option<&str>| {
            let title = title.or(parsed_title).unwrap_or(default_title).trim().into();
            Self { language: language.clone(), title, ..Self::default() }
        };
        let mut statement = match &*extension {
            "md" | "markdown" | "txt" => {
                let heading = text.trim_start().strip_prefix("# ").and_then(|line| line.split_once('\n'));
                let (parsed_title, body) = heading.unzip();
                Self::from_markdown(&language, &create_statement(parsed_title).title, body.unwrap_or(&text))
            }
            "tex" => {
                let parsed_title = find_captures(r"\\problemname\{([^{}\n]+)\}", &text).next();
                let statement = create_statement(parsed_title.as_deref());
                let header = latex::render_title(&statement.title);
                let header = if text.contains("\\problemname") { "" } else { &header };
                Self { latex: Some(format!("{header}{text}")), ..statement }
            }
            "pdf" => Self { document: Some(("pdf", bytes)), ..create_statement(None) },
            "html" | "htm" => Self { document: Some(("html", bytes)), ..create_statement(None) },
            _ => return Err(ExportError::UnsupportedStatement(path.into()).into()),
        };
        statement.images = read_images(path, &text).map_err(ExportError::StatementImages)?;
        Ok(statement)
    }

    pub(super) fn get_pdf(&self) -> Option<&[u8]> {
        self.document.as_ref().filter(|(extension, _)| *extension == "pdf").map(|(_, bytes)| &bytes[..])
    }

    /// Returns the source text with common LaTeX math commands replaced by Unicode symbols.
    pub(super) fn to_plain_text(&self) -> String {
        let source = self.markdown.as_ref().or(self.latex.as_ref()).map_or("", String::as_str);
        let formula_regex = Regex::new(r"\$+([^$\n]+)\$+").expect("the pattern is valid");
        let command_regex = Regex::new(r"\\[a-z]+|\\,").expect("the pattern is valid");
        let replace_command = |captures: &regex_lite::Captures| match &captures[0] {
            r"\le" | r"\leq" => "≤".into(),
            r"\ge" | r"\geq" => "≥".into(),
            r"\ne" | r"\neq" => "≠".into(),
            r"\times" | r"\cdot" => "×".into(),
            r"\dots" | r"\ldots" => "…".into(),
            r"\," => " ".into(),
            command_text => command_text.to_owned(),
        };
        let replace_formula =
            |captures: &regex_lite::Captures| command_regex.replace_all(&captures[1], replace_command).into_owned();
        format!("{}\n\n{}", self.title, formula_regex.replace_all(source, replace_formula))
    }
}

/// Returns capture group 1 of each match.
fn find_captures(pattern: &str, text: &str) -> impl Iterator<Item = String> + use<> {
    let pattern = Regex::new(pattern).expect("the pattern is valid");
    pattern.captures_iter(text).map(|captures| captures[1].to_owned()).collect::<Vec<_>>().into_iter()
}

/// Reads the images that `text` references under the directory of `path`. LaTeX may omit the extension.
fn read_images(path: &Path, text: &str) -> Result<Vec<(String, Vec<u8>)>, harness::Error> {
    const EXTENSIONS: [&str; 6] = ["png", "jpg", "jpeg", "svg", "gif", "pdf"];
    let mut names = Vec::new();
    for reference in find_captures(r"(?:\]\(|\{)([^(){}\s\\]+)", text) {
        let has_extension = |extension: &&str| reference.to_lowercase().ends_with(&format!(".{extension}"));
        if EXTENSIONS.iter().any(has_extension) {
            names.push(reference);
        } else {
            names.extend(EXTENSIONS.map(|extension| format!("{reference}.{extension}")));
        }
    }
    names.sort();
    names.dedup();
    let is_descendant = |name: &str| Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
    names.retain(|name| is_descendant(name) && path.with_file_name(name).is_file());
    let read_image = |name: String| Ok((name.clone(), cases::read_file(&path.with_file_name(name))?));
    names.into_iter().map(read_image).collect()
}
