//! A multi-line message as typed blocks, which each output format renders differently.

use std::fmt;

use serde::{Serialize, Serializer};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum BlockKind {
    /// Prose that may wrap. Backticks delimit inline code, and empty text is a blank line.
    Paragraph,
    /// A line whose columns must stay aligned, such as source code or a table row.
    Preformatted,
    /// A line that a program printed.
    Quote,
    /// A diff line that occurs only in the expected output.
    Expected,
    /// A diff line that occurs only in the actual output.
    Actual,
    /// A diff line that occurs in both outputs.
    Unchanged,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Block {
    pub kind: BlockKind,
    /// One line, without a line terminator.
    pub text: String,
}

/// `Display` and `Serialize` render the blocks as plain text, without a final newline.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Message {
    pub blocks: Vec<Block>,
}

impl Message {
    pub fn new(kind: BlockKind, text: &str) -> Self {
        let mut message = Self::default();
        message.push(kind, text);
        message
    }

    pub fn from_paragraph(text: &str) -> Self {
        Self::new(BlockKind::Paragraph, text)
    }

    /// Appends one block of `kind` for each line of `text`.
    pub fn push(&mut self, kind: BlockKind, text: &str) {
        self.blocks.extend(text.split('\n').map(|line| Block { kind, text: line.into() }));
    }

    pub fn push_paragraph(&mut self, text: &str) {
        self.push(BlockKind::Paragraph, text);
    }

    pub fn extend_paragraphs(&mut self, texts: impl IntoIterator<Item = String>) {
        texts.into_iter().for_each(|text| self.push_paragraph(&text));
    }

    pub fn append(&mut self, other: Self) {
        self.blocks.extend(other.blocks);
    }

    /// Removes trailing blank lines and whitespace.
    pub fn trim_end(&mut self) {
        while self.blocks.pop_if(|block| block.kind == BlockKind::Paragraph && block.text.is_empty()).is_some() {}
        if let Some(Block { text, .. }) = self.blocks.last_mut() {
            text.truncate(text.trim_end().len());
        }
    }

    pub fn get_first_line(&self) -> &str {
        self.blocks.first().map_or("", |block| &block.text)
    }
}

impl FromIterator<Message> for Message {
    fn from_iter<I: IntoIterator<Item = Message>>(messages: I) -> Self {
        Self { blocks: messages.into_iter().flat_map(|message| message.blocks).collect() }
    }
}

impl fmt::Display for Block {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let prefix = match self.kind {
            BlockKind::Paragraph | BlockKind::Preformatted => "",
            BlockKind::Quote => "| ",
            BlockKind::Expected => "- expected  ",
            BlockKind::Actual => "+ actual    ",
            BlockKind::Unchanged => "  in both   ",
        };
        write!(formatter, "{prefix}{}", self.text)
    }
}

impl fmt::Display for Message {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.blocks.iter().map(Block::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl Serialize for Message {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
