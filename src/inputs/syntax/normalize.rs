//! Normalizes the Unicode operators and punctuation of problem statements to ASCII.

use crate::model::Span;

/// Normalized text, with a mapping back to source offsets.
pub(super) struct NormalizedText<'a> {
    source: &'a str,
    pub text: String,
    /// The source offset of each byte of `text`, followed by the source length.
    source_offsets: Vec<usize>,
}

const SUPERSCRIPTS: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹";

impl<'a> NormalizedText<'a> {
    pub fn new(source: &'a str) -> Self {
        let mut result = Self { source, text: String::new(), source_offsets: Vec::new() };
        let mut in_superscript = false;
        for (offset, character) in source.char_indices() {
            let superscript = SUPERSCRIPTS.chars().position(|digit| digit == character);
            match (character, superscript) {
                (_, Some(digit)) if in_superscript => result.text += &digit.to_string(),
                (_, Some(digit)) => result.text += &format!("^{digit}"),
                ('≤' | '≦' | '⩽', _) => result.text += "<=",
                ('≥' | '≧' | '⩾', _) => result.text += ">=",
                ('≠', _) => result.text += "!=",
                ('∈', _) => result.text += " in ",
                ('…' | '⋯', _) => result.text += "...",
                // Thin spaces are thousands separators, like LaTeX's `\,`.
                ('\u{2009}' | '\u{202f}' | '\u{2006}', _) => result.text += "\\,",
                _ => result.text.push(normalize_char(character)),
            }
            in_superscript = superscript.is_some();
            result.source_offsets.resize(result.text.len(), offset);
        }
        result.source_offsets.push(source.len());
        result
    }

    /// Maps `span` in the normalized text to the source text.
    pub fn to_source_span(&self, span: Span) -> Span {
        self.source_offsets[span.start]..self.source_offsets[span.end]
    }

    pub fn get_source(&self, span: Span) -> &'a str {
        &self.source[self.to_source_span(span)]
    }
}

fn normalize_char(character: char) -> char {
    match character {
        '−' | '–' => '-',
        '×' | '·' | '⋅' | '∗' => '*',
        '∣' => '|',
        '“' | '”' => '"',
        '、' => ',',
        '。' => ';',
        '【' => '[',
        '】' => ']',
        '\r' | '\n' => '\n',
        '\u{feff}' | '\u{200b}' => ' ',
        '！'..='～' => char::from((u32::from(character) - 0xfee0) as u8),
        _ if character.is_whitespace() => ' ',
        _ => character,
    }
}
