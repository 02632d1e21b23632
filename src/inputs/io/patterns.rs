//! Checks `matches`, `balanced` and the grid form of `connected`, in linear time.

use super::violation::{PatternViolation, ViolationKind};
use crate::model::{Automaton, Brackets, DEAD_STATE, Format, Grid, Input, Pattern, PatternKind, START_STATE, TableId};

/// Checks `pattern` at each row of `scope`. Returns the table, row and kind of the first violation.
pub(super) fn find_pattern_violation(
    format: &Format,
    input: &Input,
    pattern: &Pattern,
    scope: TableId,
) -> Option<(TableId, usize, ViolationKind)> {
    let var = pattern.var;
    let (row, violation) = (0..input.count_rows(scope)).find_map(|row| match &pattern.kind {
        PatternKind::Regex(automaton) => Some((row, find_regex_violation(automaton, &input.texts(var)[row])?)),
        PatternKind::Balanced(brackets) => Some((row, find_bracket_violation(brackets, &input.texts(var)[row])?)),
        PatternKind::Connected(values) => {
            let grid = Grid::from_input(format, input, var, (scope, row));
            let cells = find_disconnected_cells(&grid, values)?;
            let positions = cells.map(|cell| grid.get_position(cell));
            let offset = if format.vars[var].is_text() { positions[1].0 } else { cells[1] };
            Some((grid.rows.start + offset, PatternViolation::Disconnected(positions)))
        }
    })?;
    Some((format.vars[var].table, row, ViolationKind::Pattern(violation)))
}

fn find_regex_violation(automaton: &Automaton, text: &str) -> Option<PatternViolation> {
    let mut state = START_STATE;
    for (index, character) in text.chars().enumerate() {
        state = automaton.get_next_state(state, character);
        if state == DEAD_STATE {
            return Some(PatternViolation::UnexpectedChar(index, character));
        }
    }
    (!automaton.can_accept(state, 0)).then_some(PatternViolation::UnexpectedEnd)
}

fn find_bracket_violation(brackets: &Brackets, text: &str) -> Option<PatternViolation> {
    let mut stack = Vec::new();
    for (index, character) in text.chars().enumerate() {
        match brackets.find_pair(character) {
            Some([opener, _]) if opener == character => stack.push((index, opener)),
            Some([opener, _]) if stack.pop().is_none_or(|(_, bracket)| bracket != opener) => {
                return Some(PatternViolation::UnmatchedBracket(index, character));
            }
            _ => {}
        }
    }
    stack.pop().map(|(index, bracket)| PatternViolation::UnmatchedBracket(index, bracket))
}

/// Returns the first cell with one of `values`, and the first such cell that is unreachable from it.
fn find_disconnected_cells(grid: &Grid, values: &[i64]) -> Option<[usize; 2]> {
    let mut is_pending = Vec::from_iter(grid.cells.iter().map(|value| values.binary_search(value).is_ok()));
    let root = is_pending.iter().position(|&is_member| is_member)?;
    for (cell, _) in grid.build_search_tree(root, |cell| is_pending[cell].then_some(true)) {
        is_pending[cell as usize] = false;
    }
    Some([root, is_pending.iter().position(|&is_member| is_member)?])
}
