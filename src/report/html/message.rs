//! Renders messages and input previews. Paragraphs wrap, and preformatted text does not.

use common::message::{Block, BlockKind, Message};
use harness::problem::InputPreview;
use maud::{Markup, PreEscaped, html};
use unicode_width::UnicodeWidthStr;

/// An input with more columns is a list of numbers rather than a grid, and is wrapped.
const MAX_GRID_COLUMNS: usize = 120;
/// A longer input is collapsed if it has a visualization.
const MAX_EXPANDED_INPUT_BYTES: usize = 400;
/// An input that exceeds either limit is truncated in print.
const MAX_PRINTED_INPUT_BYTES: usize = 2000;
const MAX_PRINTED_INPUT_LINES: usize = 40;

/// Consecutive blocks with the same layout share one container element.
#[derive(PartialEq)]
enum Layout {
    Paragraphs,
    Preformatted,
    Diff,
}

fn get_layout(block: &Block) -> Layout {
    match block.kind {
        BlockKind::Paragraph => Layout::Paragraphs,
        BlockKind::Preformatted | BlockKind::Quote => Layout::Preformatted,
        BlockKind::Expected | BlockKind::Actual | BlockKind::Unchanged => Layout::Diff,
    }
}

pub fn render_message(message: &Message) -> Markup {
    html! {
        @for blocks in message.blocks.chunk_by(|a, b| get_layout(a) == get_layout(b)) {
            @match get_layout(&blocks[0]) {
                Layout::Paragraphs => @for block in blocks { @if !block.text.is_empty() { p { (render_inline(&block.text)) } } },
                Layout::Preformatted => (render_preformatted(&Message { blocks: blocks.to_vec() }.to_string())),
                Layout::Diff => div.diff { @for block in blocks { (render_diff_line(block)) } },
            }
        }
    }
}

/// Renders the text of a paragraph. Backticks delimit inline code if their count is even.
pub fn render_inline(text: &str) -> Markup {
    let has_paired_backticks = text.matches('`').count().is_multiple_of(2);
    let segments = text.splitn(if has_paired_backticks { usize::MAX } else { 1 }, '`');
    html! { @for (index, segment) in segments.enumerate() { @if index % 2 == 1 { code { (segment) } } @else { (segment) } } }
}

fn render_diff_line(block: &Block) -> Markup {
    let label = match block.kind {
        BlockKind::Expected => "expected",
        BlockKind::Actual => "actual",
        _ => "in both",
    };
    html! { div class=(label) { b { (label) } " " samp { (block.text) } } }
}

/// The print stylesheet uses the column count to scale the font until the widest line fits.
fn render_preformatted(text: &str) -> Markup {
    html! { pre style={ "--column-count:" (count_columns(text)) } { (text) } }
}

fn count_columns(text: &str) -> usize {
    text.lines().map(UnicodeWidthStr::width).max().unwrap_or(0).max(1)
}

pub fn render_preview(InputPreview { input, visualization }: &InputPreview) -> Markup {
    let is_long = input.len() > MAX_PRINTED_INPUT_BYTES || input.lines().count() > MAX_PRINTED_INPUT_LINES;
    html! {
        div.figure {
            @if let Some(visualization) = visualization { @match &visualization.svg {
                Some(svg) => (PreEscaped(svg)),
                None => (render_preformatted(&anstream::adapter::strip_str(&visualization.text).to_string())),
            } }
            details.long-input[is_long] open[visualization.is_none() || input.len() <= MAX_EXPANDED_INPUT_BYTES] {
                summary { "Input" }
                @if count_columns(input) > MAX_GRID_COLUMNS { pre.pre-wrap { (input) } } @else { (render_preformatted(input)) }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn block_kind_selects_the_element_regardless_of_text() {
        let mut message = Message::from_paragraph("- expected  `a | b`");
        message.push(BlockKind::Actual, "<b>");
        message.push(BlockKind::Quote, "x\n^");
        let expected = concat!(
            "<p>- expected  <code>a | b</code></p>",
            r#"<div class="diff"><div class="actual"><b>actual</b> <samp>&lt;b&gt;</samp></div></div>"#,
            "<pre style=\"--column-count:3\">| x\n| ^</pre>",
        );
        assert_eq!(render_message(&message).0, expected);
    }
}
