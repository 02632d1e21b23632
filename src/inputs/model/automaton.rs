//! A deterministic finite automaton that also knows from which states a string of a given length is accepted.

/// The state without a path to an accepting state.
pub const DEAD_STATE: usize = 0;
pub const START_STATE: usize = 1;

#[derive(Debug)]
pub struct Automaton {
    /// A partition of the character class: the characters of one symbol have the same transitions.
    pub symbols: Vec<Vec<char>>,
    /// Each character with the index of its symbol, sorted.
    pub symbol_indices: Vec<(char, usize)>,
    /// Indexed by state, then by symbol.
    pub transitions: Vec<Vec<usize>>,
    /// Indexed by length, then by state: whether a string of that length leads to an accepting state.
    pub live_states: Vec<Vec<bool>>,
    /// For greater lengths, `live_states[cycle_start..]` repeats.
    pub cycle_start: usize,
}

impl Automaton {
    pub fn get_next_state(&self, state: usize, character: char) -> usize {
        let index = self.symbol_indices.binary_search_by_key(&character, |entry| entry.0);
        index.map_or(DEAD_STATE, |index| self.transitions[state][self.symbol_indices[index].1])
    }

    /// Whether some string of exactly `length` characters leads from `state` to an accepting state.
    pub fn can_accept(&self, state: usize, length: usize) -> bool {
        let index = match length.checked_sub(self.cycle_start) {
            Some(offset) => self.cycle_start + offset % self.get_period(),
            None => length,
        };
        self.live_states[index][state]
    }

    pub fn get_period(&self) -> usize {
        self.live_states.len() - self.cycle_start
    }
}
