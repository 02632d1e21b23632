//! Edits of strings that preserve `matches` and `balanced`.

use std::ops::Range;

use crate::model::{Format, Input, MatchBuilder, Pattern, PatternKind, START_STATE, TableId};

/// Two ranges of characters whose removal from a match leaves a match.
pub type RemovableUnit = [Range<usize>; 2];

/// Returns each pair of brackets, or each substring that leads back to the same automaton state, ordered by its end.
pub fn list_removable_units(pattern: &Pattern, text: &str) -> Vec<RemovableUnit> {
    let mut units = Vec::new();
    match &pattern.kind {
        PatternKind::Balanced(brackets) => {
            let mut stack = Vec::new();
            for (index, character) in text.chars().enumerate() {
                match brackets.find_pair(character) {
                    Some([opener, _]) if opener == character => stack.push(index),
                    Some(_) => units.extend(stack.pop().map(|start| [start..start + 1, index..index + 1])),
                    None => units.push([index..index + 1, 0..0]),
                }
            }
        }
        PatternKind::Regex(automaton) => {
            // The path without its cycles: each state, and the length of the prefix after which it was last visited.
            let (mut path, mut state) = (vec![(START_STATE, 0)], START_STATE);
            let mut path_indices = vec![0; automaton.transitions.len()];
            for (end, character) in (1..).zip(text.chars()) {
                state = automaton.get_next_state(state, character);
                if let Some(&(_, start)) = path.get(path_indices[state]).filter(|entry| entry.0 == state) {
                    units.push([start..end, 0..0]);
                    path.truncate(path_indices[state]);
                }
                path_indices[state] = path.len();
                path.push((state, end));
            }
        }
        PatternKind::Connected(_) => {}
    }
    units
}

/// Replaces the characters of the strings of `table` that prevent a match. Lengths are unchanged.
pub fn repair_patterns(format: &Format, input: &mut Input, table: TableId) {
    for pattern in format.tables[table].vars.iter().flat_map(|&var| format.iter_text_patterns(var)) {
        for text in &mut input.columns[pattern.var].texts {
            let mut builder = MatchBuilder::new(pattern, text.chars().count());
            let result = text.chars().try_for_each(|character| {
                let character = Some(builder.adapt_char(character)).filter(|&character| builder.can_push(character));
                let character = character.or_else(|| Some(builder.iter_allowed_symbols().next()?[0]))?;
                builder.push(character);
                Some(())
            });
            if result.is_some() {
                *text = builder.text;
            }
        }
    }
}
