//! Constraints on the characters of a string or the cells of a grid: `matches`, `balanced` and `connected`.

use std::sync::Arc;

use super::automaton::{Automaton, START_STATE};
use super::ids::VarId;

#[derive(Clone, Debug)]
pub struct Pattern {
    pub var: VarId,
    pub kind: PatternKind,
    /// Whether the character class of `var` is derived from this pattern instead of being declared.
    pub defines_class: bool,
}

#[derive(Clone, Debug)]
pub enum PatternKind {
    /// Accepts the strings that match this and every earlier regular expression of the variable.
    Regex(Arc<Automaton>),
    Balanced(Brackets),
    /// The cell values of the region, as stored in a `Grid`. The rule's table has one grid per row.
    Connected(Vec<i64>),
}

#[derive(Clone, Debug)]
pub struct Brackets {
    /// Each opening bracket with its closing bracket.
    pub pairs: Vec<[char; 2]>,
    /// A partition of the character class: each closing bracket, each opening bracket, and all other characters.
    pub symbols: Vec<Vec<char>>,
}

impl Brackets {
    pub fn find_pair(&self, character: char) -> Option<[char; 2]> {
        self.pairs.iter().find(|pair| pair.contains(&character)).copied()
    }
}

impl Pattern {
    pub fn is_grid(&self) -> bool {
        matches!(self.kind, PatternKind::Connected(_))
    }
}

/// Builds a string of a fixed length from left to right, and permits only prefixes that can be completed to a match.
#[derive(Clone)]
pub struct MatchBuilder<'a> {
    kind: &'a PatternKind,
    state: usize,
    /// The closing bracket of each unclosed bracket.
    stack: Vec<char>,
    remaining_len: usize,
    pub text: String,
}

impl<'a> MatchBuilder<'a> {
    pub fn new(pattern: &'a Pattern, length: usize) -> Self {
        let text = String::with_capacity(length);
        Self { kind: &pattern.kind, state: START_STATE, stack: Vec::new(), remaining_len: length, text }
    }

    /// Yields the groups of equivalent characters that may come next.
    pub fn iter_allowed_symbols(&self) -> impl Iterator<Item = &'a [char]> {
        let symbols = match self.kind {
            PatternKind::Regex(automaton) => &automaton.symbols[..],
            PatternKind::Balanced(brackets) => &brackets.symbols,
            PatternKind::Connected(_) => &[],
        };
        symbols.iter().map(Vec::as_slice).filter(|symbol| self.can_push(symbol[0]))
    }

    pub fn can_push(&self, character: char) -> bool {
        let Some(remaining_len) = self.remaining_len.checked_sub(1) else { return false };
        match self.kind {
            PatternKind::Regex(automaton) => {
                automaton.can_accept(automaton.get_next_state(self.state, character), remaining_len)
            }
            PatternKind::Balanced(brackets) => match brackets.find_pair(character) {
                Some([opener, _]) if opener == character => self.stack.len() < remaining_len,
                Some(_) => self.stack.last() == Some(&character),
                None => self.stack.len() <= remaining_len,
            },
            PatternKind::Connected(_) => true,
        }
    }

    /// Replaces a closing bracket by the one that is expected, or by its opening bracket if none is.
    pub fn adapt_char(&self, character: char) -> char {
        let PatternKind::Balanced(brackets) = self.kind else { return character };
        match brackets.find_pair(character) {
            Some([opener, closer]) if closer == character => self.stack.last().copied().unwrap_or(opener),
            _ => character,
        }
    }

    /// `character` must satisfy [`Self::can_push`].
    pub fn push(&mut self, character: char) {
        match self.kind {
            PatternKind::Regex(automaton) => self.state = automaton.get_next_state(self.state, character),
            PatternKind::Balanced(brackets) => match brackets.find_pair(character) {
                Some([opener, closer]) if opener == character => self.stack.push(closer),
                Some(_) => _ = self.stack.pop(),
                None => {}
            },
            PatternKind::Connected(_) => {}
        }
        self.remaining_len -= 1;
        self.text.push(character);
    }

    /// Appends every completion to `texts`. Returns `None` once `texts` is longer than `max_count`.
    pub fn collect_completions(self, texts: &mut Vec<String>, max_count: usize) -> Option<()> {
        if self.remaining_len == 0 {
            texts.push(self.text);
            return (texts.len() <= max_count).then_some(());
        }
        self.iter_allowed_symbols().flatten().try_for_each(|&character| {
            let mut builder = self.clone();
            builder.push(character);
            builder.collect_completions(texts, max_count)
        })
    }
}
