//! Converts Markdown to the LaTeX of an ICPC statement.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

/// The default problemtools fonts have no Chinese glyphs, and silently render blanks.
const CHINESE_FONTS: &str = r"\ifplastex\else
\IfFontExistsTF{Noto Serif CJK SC}{\setmainfont{Noto Serif CJK SC}\setsansfont{Noto Sans CJK SC}}{}
\IfFontExistsTF{FandolSong-Regular.otf}{\setmainfont{FandolSong-Regular.otf}\setsansfont{FandolHei-Regular.otf}}{}
\normalfont\raggedright
\fi
";

pub fn has_chinese(text: &str) -> bool {
    text.contains(|character| ('\u{4e00}'..='\u{9fff}').contains(&character))
}

pub fn render_statement(title: &str, markdown: &str) -> String {
    let fonts = if has_chinese(title) || has_chinese(markdown) { CHINESE_FONTS } else { "" };
    format!("{fonts}{}{}\n", render_title(title), render_body(markdown).trim())
}

pub fn render_title(title: &str) -> String {
    let title = title.replace(['\n', '\r'], " ");
    let escaped_title = escape_text(&title);
    let plain_title_line = if escaped_title == title { "".into() } else { format!("%% plainproblemname: {title}\n") };
    format!("\\problemname{{{escaped_title}}}\n{plain_title_line}\n")
}

fn render_body(markdown: &str) -> String {
    let mut latex = String::new();
    let (mut is_verbatim, mut is_in_image, mut is_first_cell) = (false, false, false);
    for event in Parser::new_ext(markdown, Options::ENABLE_MATH | Options::ENABLE_TABLES) {
        match &event {
            Event::Start(Tag::CodeBlock(_)) => is_verbatim = true,
            Event::End(TagEnd::CodeBlock) => is_verbatim = false,
            Event::Start(Tag::TableHead | Tag::TableRow) => is_first_cell = true,
            Event::Start(Tag::TableCell) if !std::mem::take(&mut is_first_cell) => latex += " & ",
            Event::End(TagEnd::Image) => is_in_image = false,
            _ if is_in_image => continue,
            Event::Start(Tag::Image { .. }) => is_in_image = true,
            _ => {}
        }
        latex += &match event {
            Event::Start(tag) => render_start_tag(tag),
            Event::End(tag) => render_end_tag(tag).into(),
            Event::Text(text) if is_verbatim => text.replace("\\end{verbatim}", "\\end {verbatim}"),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => escape_text(&text),
            Event::Code(text) => render_code(&text),
            Event::InlineMath(formula) => format!("${formula}$"),
            Event::DisplayMath(formula) => format!("\\[{formula}\\]"),
            Event::HardBreak => "\\\\{}\n".into(),
            _ => "\n".into(),
        };
    }
    latex
}

fn render_start_tag(tag: Tag) -> String {
    match tag {
        Tag::Heading { level: HeadingLevel::H1 | HeadingLevel::H2, .. } => "\\section*{",
        Tag::Heading { .. } => "\\subsection*{",
        Tag::BlockQuote(_) => "\\begin{quote}\n",
        Tag::CodeBlock(_) => "\\begin{verbatim}\n",
        Tag::List(None) => "\\begin{itemize}\n",
        Tag::List(Some(_)) => "\\begin{enumerate}\n",
        Tag::Item => "\\item{} ",
        Tag::Emphasis => "\\emph{",
        Tag::Strong => "\\textbf{",
        Tag::Table(columns) => return format!("\\begin{{tabular}}{{{}}}\n", "l".repeat(columns.len())),
        Tag::Image { dest_url, .. } if !dest_url.contains([':', '{', '}', '\\', '%']) => {
            return format!("\\includegraphics[width=0.6\\textwidth]{{{dest_url}}}");
        }
        _ => "",
    }
    .into()
}

fn render_end_tag(tag: TagEnd) -> &'static str {
    match tag {
        TagEnd::Paragraph | TagEnd::HtmlBlock => "\n\n",
        TagEnd::Heading(_) => "}\n\n",
        TagEnd::BlockQuote(_) => "\\end{quote}\n\n",
        TagEnd::CodeBlock => "\\end{verbatim}\n\n",
        TagEnd::List(false) => "\\end{itemize}\n\n",
        TagEnd::List(true) => "\\end{enumerate}\n\n",
        TagEnd::Item => "\n",
        TagEnd::Emphasis | TagEnd::Strong => "}",
        TagEnd::Table => "\\end{tabular}\n\n",
        TagEnd::TableHead => " \\\\ \\hline\n",
        TagEnd::TableRow => " \\\\\n",
        _ => "",
    }
}

/// Escapes special characters, and adds break points after Chinese punctuation (LaTeX breaks only at spaces).
fn escape_text(text: &str) -> String {
    let escape_char = |character: char| match character {
        '\\' | '{' | '}' | '$' | '&' | '#' | '^' | '_' | '%' | '~' | '`' => {
            format!("\\symbol{{{}}}", character as u32)
        }
        '，' | '。' => format!("{character}\\hspace{{0pt}}"),
        _ => character.into(),
    };
    text.chars().map(escape_char).collect()
}

/// Renders inline code, inserting `{}` to prevent ligatures.
fn render_code(text: &str) -> String {
    let escape_char = |character: char| match character {
        '-' | '<' | '>' | ',' | '\'' => format!("{character}{{}}"),
        _ => escape_text(&character.to_string()),
    };
    format!("\\texttt{{{}}}", text.chars().map(escape_char).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_text_and_preserves_math() {
        let markdown = "## Input\n\n*50%* of $a_i \\le 9$ is `--x_`.\n\n| a | b |\n|-|-|\n| 1 | 2 |\n\n![alt](a.png)";
        let expected = "\\section*{Input}\n\n\\emph{50\\symbol{37}} of $a_i \\le 9$ is \
            \\texttt{-{}-{}x\\symbol{95}}.\n\n\\begin{tabular}{ll}\na & b \\\\ \\hline\n1 & 2 \\\\\n\
            \\end{tabular}\n\n\\includegraphics[width=0.6\\textwidth]{a.png}\n\n";
        assert_eq!(render_body(markdown), expected);
    }
}
