//! Membership tests on a character class.

/// A sorted character class, with a bit mask for constant-time ASCII lookup.
pub(crate) struct CharClass<'a> {
    characters: &'a [char],
    ascii_mask: u128,
}

impl<'a> CharClass<'a> {
    pub fn new(characters: &'a [char]) -> Self {
        let ascii_chars = characters.iter().take_while(|character| character.is_ascii());
        Self { characters, ascii_mask: ascii_chars.fold(0, |mask, &character| mask | 1 << u32::from(character)) }
    }

    pub fn contains(&self, character: char) -> bool {
        if character.is_ascii() {
            self.ascii_mask >> u32::from(character) & 1 == 1
        } else {
            self.characters.binary_search(&character).is_ok()
        }
    }

    /// Returns the first character of `text` that is not in the class.
    pub fn find_invalid_char(&self, text: &str) -> Option<char> {
        text.chars().find(|&character| !self.contains(character))
    }
}
