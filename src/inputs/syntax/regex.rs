//! Compiles regular expressions to an [`Automaton`], by Thompson's construction and the subset construction.

use std::collections::{BTreeMap, BTreeSet};

use regex_syntax::hir::{Class, Hir, HirKind, Look};

use crate::model::{Automaton, FormatError, Result, Span, ensure};

const MAX_REGEX_BYTES: usize = 1000;
const MAX_NESTING_DEPTH: u32 = 50;
const MAX_STATES: usize = 2000;
/// Bounds the time and memory of one compilation.
const MAX_STEPS: usize = 10_000_000;
/// The steps charged for each subexpression, which limits the NFA to 20,000 nodes.
const STEPS_PER_NODE: usize = 500;

/// Inclusive character ranges.
type CharSet = Vec<(char, char)>;

pub(super) fn parse_regex(text: &str, span: &Span) -> Result<Hir> {
    let message = format!("the regular expression is longer than {MAX_REGEX_BYTES} bytes");
    ensure(text.len() <= MAX_REGEX_BYTES, span, &message, "shorten it, or check it with --validator")?;
    let mut builder = regex_syntax::ParserBuilder::new();
    builder.unicode(false).utf8(false).nest_limit(MAX_NESTING_DEPTH).build().parse(text).map_err(|error| {
        let reason = match &error {
            regex_syntax::Error::Parse(error) => error.kind().to_string(),
            regex_syntax::Error::Translate(error) => error.kind().to_string(),
            _ => error.to_string(),
        };
        FormatError::new(span, format!("invalid regular expression: {reason}")).with_help(
            "use `.`, `[a-z]` with ASCII characters, `|`, `( )`, `*`, `+`, `?` and `{1,5}`; escape with `\\`",
        )
    })
}

/// Returns the characters of `regex`. `.` and negated classes contribute only visible ASCII characters.
pub(super) fn derive_class(regex: &Hir, span: &Span) -> Result<Vec<char>> {
    let mut class = BTreeSet::new();
    for char_set in Nfa::new(std::slice::from_ref(regex), span)?.char_sets {
        let is_negated = char_set.last().is_some_and(|range| range.1 == char::MAX);
        for (first, last) in char_set {
            let range = if is_negated { first.max('!')..=last.min('~') } else { first..=last };
            class.extend(range.take(256).filter(|&c| c == ' ' || !c.is_whitespace() && !c.is_control()));
        }
    }
    let help = "a string consists of visible characters and spaces";
    ensure(!class.is_empty(), span, "the regular expression contains no character", help)?;
    Ok(class.into_iter().collect())
}

/// Builds the automaton of the strings over `class` that match all of `regexes` in full.
pub(super) fn build_automaton(regexes: &[Hir], class: &[char], span: &Span) -> Result<Automaton> {
    let mut nfa = Nfa::new(regexes, span)?;
    nfa.consume_steps(class.len() * nfa.char_sets.len())?;
    // Characters that belong to the same sets are one symbol.
    let mut groups: BTreeMap<Vec<bool>, Vec<char>> = BTreeMap::new();
    for &character in class {
        let contains_char = |set: &CharSet| set.iter().any(|&(first, last)| (first..=last).contains(&character));
        groups.entry(nfa.char_sets.iter().map(contains_char).collect()).or_default().push(character);
    }
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|(_, characters)| characters[0]);

    let mut states = vec![Vec::new(), nfa.compute_closure(nfa.start_nodes.clone())?];
    let mut state_indices = BTreeMap::from([(Vec::new(), 0), (states[1].clone(), 1)]);
    let mut transitions: Vec<Vec<usize>> = Vec::new();
    while let Some(nodes) = states.get(transitions.len()).cloned() {
        let mut next_states = Vec::new();
        for (is_in_set, _) in &groups {
            nfa.consume_steps(nodes.len())?;
            let targets = nodes.iter().filter_map(|&node| match nfa.nodes[node] {
                Node::Char { set_index, next } if is_in_set[set_index] => Some(next),
                _ => None,
            });
            let closure = nfa.compute_closure(targets.collect())?;
            next_states.push(*state_indices.entry(closure).or_insert_with_key(|closure| {
                states.push(closure.clone());
                states.len() - 1
            }));
        }
        transitions.push(next_states);
        nfa.consume_steps(if states.len() > MAX_STATES { usize::MAX } else { 0 })?;
    }

    let count_accepting = |nodes: &[usize]| nodes.iter().filter(|&&id| matches!(nfa.nodes[id], Node::Accept)).count();
    let mut is_live = Vec::from_iter(states.iter().map(|nodes| count_accepting(nodes) == regexes.len()));
    let successors = Vec::from_iter(transitions.iter().map(|row| Vec::from_iter(BTreeSet::from_iter(row.clone()))));
    let edge_count = successors.iter().map(Vec::len).sum();
    let (mut live_states, mut lengths) = (Vec::new(), BTreeMap::new());
    let cycle_start = loop {
        if let Some(length) = lengths.insert(is_live.clone(), live_states.len()) {
            break length;
        }
        nfa.consume_steps(edge_count)?;
        let next_is_live = successors.iter().map(|row| row.iter().any(|&state| is_live[state])).collect();
        live_states.push(std::mem::replace(&mut is_live, next_is_live));
    };
    let symbols = Vec::from_iter(groups.into_iter().map(|(_, characters)| characters));
    let entries = symbols.iter().enumerate().flat_map(|(index, symbol)| symbol.iter().map(move |&c| (c, index)));
    let symbol_indices = Vec::from_iter(BTreeSet::from_iter(entries));
    Ok(Automaton { symbols, symbol_indices, transitions, live_states, cycle_start })
}

enum Node {
    Char {
        set_index: usize,
        next: usize,
    },
    /// Epsilon transitions.
    Split(Vec<usize>),
    Accept,
}

/// A nondeterministic automaton with one start node and one accepting node for each regular expression.
struct Nfa<'a> {
    nodes: Vec<Node>,
    start_nodes: Vec<usize>,
    char_sets: Vec<CharSet>,
    remaining_steps: usize,
    span: &'a Span,
}

impl<'a> Nfa<'a> {
    fn new(regexes: &[Hir], span: &'a Span) -> Result<Self> {
        let (nodes, start_nodes, char_sets) = Default::default();
        let mut nfa = Self { nodes, start_nodes, char_sets, remaining_steps: MAX_STEPS, span };
        for regex in regexes {
            let accept_node = nfa.add_node(Node::Accept)?;
            let start_node = nfa.add_regex(regex, accept_node, [true, true])?;
            nfa.start_nodes.push(start_node);
        }
        Ok(nfa)
    }

    fn consume_steps(&mut self, step_count: usize) -> Result<()> {
        self.remaining_steps = self.remaining_steps.checked_sub(step_count).ok_or_else(|| {
            FormatError::new(self.span, "the regular expression is too complex").with_help(format!(
                "its automaton is limited to {MAX_STATES} states; instead of `{{1,5000}}`, write `+` and `|s| <= 5000`"
            ))
        })?;
        Ok(())
    }

    fn add_node(&mut self, node: Node) -> Result<usize> {
        self.consume_steps(STEPS_PER_NODE)?;
        self.nodes.push(node);
        Ok(self.nodes.len() - 1)
    }

    fn add_char_set(&mut self, char_set: CharSet, next: usize) -> Result<usize> {
        let set_index = self.char_sets.iter().position(|other| *other == char_set).unwrap_or_else(|| {
            self.char_sets.push(char_set);
            self.char_sets.len() - 1
        });
        self.add_node(Node::Char { set_index, next })
    }

    /// Returns the node that matches `regex` and continues at `next`. The flags tell which anchors are redundant.
    fn add_regex(&mut self, regex: &Hir, mut next: usize, [is_first, is_last]: [bool; 2]) -> Result<usize> {
        match regex.kind() {
            HirKind::Empty => self.add_node(Node::Split(vec![next])),
            HirKind::Look(Look::Start) if is_first => Ok(next),
            HirKind::Look(Look::End) if is_last => Ok(next),
            HirKind::Look(_) => Err(FormatError::new(self.span, "the regular expression contains an assertion")
                .with_help("remove `^`, `$` and `\\b`: the whole string must match; write `\\^` for the character")),
            HirKind::Literal(literal) => (String::from_utf8_lossy(&literal.0).chars().rev())
                .try_fold(next, |next, character| self.add_char_set(vec![(character, character)], next)),
            HirKind::Class(Class::Unicode(class)) => {
                self.add_char_set(class.iter().map(|range| (range.start(), range.end())).collect(), next)
            }
            HirKind::Class(Class::Bytes(class)) => {
                // A class that extends to the last byte is negated, so it contains every non-ASCII character.
                let to_char = |byte| if byte == u8::MAX { char::MAX } else { char::from(byte) };
                let ranges = class.iter().map(|range| (char::from(range.start()), to_char(range.end())));
                self.add_char_set(ranges.collect(), next)
            }
            HirKind::Capture(capture) => self.add_regex(&capture.sub, next, [is_first, is_last]),
            HirKind::Concat(parts) => parts.iter().enumerate().try_rfold(next, |next, (index, part)| {
                self.add_regex(part, next, [is_first && index == 0, is_last && index + 1 == parts.len()])
            }),
            HirKind::Alternation(parts) => {
                let starts = parts.iter().map(|part| self.add_regex(part, next, [is_first, is_last]));
                let starts = starts.collect::<Result<_>>()?;
                self.add_node(Node::Split(starts))
            }
            HirKind::Repetition(repetition) => {
                let exit_node = next;
                for _ in 0..repetition.max.map_or(1, |max| max - repetition.min) {
                    let split_node = self.add_node(Node::Split(Vec::new()))?;
                    let target = if repetition.max.is_some() { next } else { split_node };
                    let body = self.add_regex(&repetition.sub, target, [false, false])?;
                    (self.nodes[split_node], next) = (Node::Split(vec![body, exit_node]), split_node);
                }
                (0..repetition.min).try_fold(next, |next, _| self.add_regex(&repetition.sub, next, [false, false]))
            }
        }
    }

    /// Returns the nodes other than splits that epsilon transitions reach from `pending_nodes`, sorted.
    fn compute_closure(&mut self, mut pending_nodes: Vec<usize>) -> Result<Vec<usize>> {
        let mut visited_nodes = BTreeSet::new();
        while let Some(node) = pending_nodes.pop() {
            self.consume_steps(4)?;
            if let (true, Node::Split(targets)) = (visited_nodes.insert(node), &self.nodes[node]) {
                pending_nodes.extend(targets);
            }
        }
        Ok(visited_nodes.into_iter().filter(|&node| !matches!(self.nodes[node], Node::Split(_))).collect())
    }
}
