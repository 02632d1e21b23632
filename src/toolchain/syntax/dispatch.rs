//! Dispatches to the scanner selected by a language's `syntax` key.

use serde::Deserialize;

use super::outline::{EntryPoint, Outline};
use super::preprocessor::{self, PreprocessedSource};
use super::tokens::{Lexer, get_span, is_literal, split_lines};
use super::{c, go, java, javascript, python, rust};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Syntax {
    C,
    Cpp,
    Go,
    Java,
    JavaScript,
    Python,
    Rust,
    /// Each file is a program, and may `#include` headers.
    #[default]
    Other,
}

impl Syntax {
    pub fn parse_outline(self, text: &str) -> Outline {
        match self {
            Self::C => c::parse_outline(text),
            Self::Cpp => Outline { implicit_references: Default::default(), ..c::parse_outline(text) },
            Self::Go => go::parse_outline(text),
            Self::Java => java::parse_outline(text),
            Self::JavaScript => javascript::parse_outline(text),
            Self::Python => python::parse_outline(text),
            Self::Rust => rust::parse_outline(text),
            Self::Other => {
                let imports = c::parse_outline(text).imports;
                Outline { entry_point: EntryPoint::Declared, imports, ..Outline::default() }
            }
        }
    }

    fn get_lexer(self) -> &'static Lexer {
        match self {
            Self::C | Self::Cpp | Self::Other => &preprocessor::LEXER,
            Self::Go => &go::LEXER,
            Self::Java => &java::LEXER,
            Self::JavaScript => &javascript::LEXER,
            Self::Python => &python::LEXER,
            Self::Rust => &rust::LEXER,
        }
    }

    /// Returns the tokens of `text`, without comments and Python's docstrings.
    pub fn list_tokens(self, text: &str) -> Vec<&str> {
        let tokens: Vec<&str> = self.get_lexer().tokenize(text).collect();
        let is_docstring = |line: &&[&str]| {
            self == Self::Python && matches!(line, [token] if token.ends_with("\"\"\"") || token.ends_with("'''"))
        };
        split_lines(text, &tokens).filter(|line| !is_docstring(line)).flatten().copied().collect()
    }

    /// Returns `text` with its comments blanked and its string literals emptied. A `#!` line is kept.
    pub fn strip_comments_and_literals(self, text: &str) -> String {
        let mut offset = text.lines().next().filter(|line| line.starts_with("#!")).map_or(0, str::len);
        let mut code = text[..offset].to_owned();
        for token in self.get_lexer().tokenize(&text[offset..]) {
            let span = get_span(text, token);
            code.extend(text[offset..span.start].chars().map(|next| if next.is_whitespace() { next } else { ' ' }));
            code += if is_literal(token) { "\"\"" } else { token };
            offset = span.end;
        }
        code
    }

    /// Returns the text that compile hints match: tokens separated by spaces, with string literals emptied.
    /// Omits the headers for which `is_project_header` is true.
    pub fn normalize_code(self, text: &str, is_project_header: impl Fn(&str) -> bool) -> String {
        let mask_literal = |token: &&str| if is_literal(token) { "\"\"" } else { token }.to_owned();
        let format_line = |tokens: &[&str]| tokens.iter().map(mask_literal).collect::<Vec<_>>().join(" ") + "\n";
        match self {
            Self::C | Self::Cpp => {
                let mut source = PreprocessedSource::new(text, &["ONLINE_JUDGE"]);
                source.code.retain(|token| !source.macros.contains_key(token));
                let headers = source.iter_active_headers().filter(|header| !is_project_header(header));
                headers.map(|header| format!("include {header}\n")).chain([format_line(&source.code)]).collect()
            }
            Self::Python => {
                let tokens: Vec<&str> = python::LEXER.tokenize(text).collect();
                split_lines(text, &tokens).map(format_line).collect()
            }
            _ => format_line(&self.get_lexer().tokenize(text).collect::<Vec<_>>()),
        }
    }

    /// Whether `text` contains `marker` with no macro defined before it, since a macro can change an included header.
    pub fn can_use_prelude(self, text: &str, marker: &str) -> bool {
        let prefix = text.split_once(marker).map(|(prefix, _)| prefix);
        prefix.is_some_and(|prefix| !self.is_c_family() || PreprocessedSource::new(prefix, &[]).macros.is_empty())
    }

    pub fn is_c_family(self) -> bool {
        matches!(self, Self::C | Self::Cpp)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::{JavaNames, Redirections};

    #[test]
    fn comments_and_literals_neither_add_nor_hide_code() {
        use Syntax::*;
        let cpp_code = "#include \"a.h\"\nint main() {}";
        let rust_code = "mod a; fn main() {}";
        for (syntax, code, wrapper) in [
            (Cpp, cpp_code, "auto s = R\"x()\"\nCODE\n/*)x\";"),
            (Cpp, cpp_code, "auto s = u8R\"(\nCODE\n)\";"),
            (C, "int main() {}", "// C:\\\r\nCODE"),
            (C, "int main() {}", "char *s = \"\\\r\nCODE /*\";"),
            (Rust, rust_code, "/* /* */ CODE */"),
            (Rust, rust_code, "const S: &'static str = \"\nCODE /*\n\";"),
            (Rust, rust_code, "const S: [&str; 2] = [r\"\\\", r##\"\"# CODE \"##]; const C: char = '\"';"),
            (Python, "import a\nprint(1)", "r\"\"\"\\\"\"\"\nCODE\n\"\"\""),
            (Java, "class A { void main() {} }", "class B { String s = \"\"\"\n\\\"\"\"\nCODE\n\"\"\"; }"),
            (JavaScript, "require('./a')", "s = `\\`\nCODE`; r = /[/*`]/; n = a / 2 // CODE"),
            (Go, "func main() {}", "var s = `\nCODE\n\\`"),
        ] {
            let summarize = |text: &str| {
                let outline = syntax.parse_outline(text);
                (outline.entry_point, outline.imports.len())
            };
            let wrapped_code = wrapper.replace("CODE", code);
            assert_ne!(summarize(code), summarize(""), "{code}");
            assert_eq!(summarize(&wrapped_code), summarize(""), "{wrapped_code}");
            assert_eq!(summarize(&format!("{wrapped_code}\n{code}")), summarize(code), "{wrapped_code}");
        }
    }

    #[test]
    fn strips_comments_and_literals_but_not_shebang() {
        let code = Syntax::Python.strip_comments_and_literals("#!python\nf('g()') # h\nk()");
        assert_eq!(code, "#!python\nf(\"\")    \nk()");
    }

    /// Sources are scanned before they are compiled, so the input is arbitrary.
    #[test]
    fn parsers_do_not_panic_on_random_tokens() {
        let fragments: Vec<&str> = "\n|\n#|include|if|else|endif|define|\"|'|\\|<|>|(|)|{|}|;|,|.|:|=|*|/*|//|`|步|\
            main|void|class|import|from|func|var|mod|package|freopen|operator|extern|namespace|coding:| |1|R\"|r#|/|["
            .split('|')
            .collect();
        let mut rng = blake3::Hasher::new().finalize_xof();
        for _ in 0..2000 {
            let mut random_bytes = [0; 24];
            rng.fill(&mut random_bytes);
            let select_fragment =
                |&byte: &u8| [fragments[usize::from(byte) % fragments.len()], &" "[..usize::from(byte & 1)]];
            let text: String = random_bytes.iter().flat_map(select_fragment).collect();
            use Syntax::*;
            for syntax in [C, Go, Java, JavaScript, Python, Rust] {
                let edits = syntax.parse_outline(&text).edits;
                assert!(edits.into_iter().all(|(span, _)| text.get(span).is_some()), "{text}");
                syntax.normalize_code(&text, |_| false);
                syntax.strip_comments_and_literals(&text);
            }
            assert!(!JavaNames::parse(&text).main_class.is_empty(), "{text}");
            Redirections::parse(&text, &[]);
        }
    }
}
